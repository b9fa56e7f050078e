//! A tiling dither mask, by void-and-cluster (Ulichney, 1993). Each texel's value is its rank: the texels below any
//! threshold are spread evenly.

use super::progress::Stretch;
use crate::error::Result;
use crate::hash::modern;

/// Of the Gaussian that measures crowding, in texels, and how far it is followed.
const SIGMA: f64 = 1.7;
const REACH: isize = 7;
/// Crowding is a whole number, so that it comes out the same everywhere. This is a texel's own.
const PEAK: f64 = (1 << 24) as f64;

/// Some texels that are set, and a tournament that finds the emptiest of the others.
#[derive(Clone)]
struct Pattern {
    side: usize,
    is_set: Vec<bool>,
    /// Negated, it is the texels that are set that compete, and the most crowded wins.
    is_negated: bool,
    crowding: Vec<i32>,
    /// A binary tree, whose leaves are the texels: each node has the least score below it, with the texel in its low bits.
    least: Vec<i64>,
    bell: Vec<i32>,
}

impl Pattern {
    fn new(side: usize, seed: u32) -> Self {
        let at = |n: isize| libm::exp(-0.5 * (n * n) as f64 / (SIGMA * SIGMA));
        let bell = (-REACH..=REACH).flat_map(|y| (-REACH..=REACH).map(move |x| (PEAK * at(x) * at(y)) as i32));
        // A little noise settles ties, which would otherwise go by the grid's order.
        let crowding = (0..side * side).map(|n| (modern::stream(seed, n as u32) >> 24) as i32).collect();
        let (is_set, least) = (vec![false; side * side], vec![i64::MAX; 2 * (side * side).next_power_of_two()]);
        Self { side, is_set, is_negated: false, crowding, least, bell: bell.collect() }
    }

    /// Plays the tournament again for a run of texels.
    fn replay(&mut self, mut first: usize, mut last: usize) {
        let leaves = self.least.len() / 2;
        for texel in first..=last {
            let score = i64::from(if self.is_negated { -self.crowding[texel] } else { self.crowding[texel] });
            let competes = self.is_set[texel] == self.is_negated;
            self.least[leaves + texel] = if competes { score << 32 | texel as i64 } else { i64::MAX };
        }
        (first, last) = (leaves + first, leaves + last);
        while first > 1 {
            (first, last) = (first / 2, last / 2);
            (first..=last).for_each(|node| self.least[node] = self.least[2 * node].min(self.least[2 * node + 1]));
        }
    }

    fn seeking_clusters(mut self, is_negated: bool) -> Self {
        self.is_negated = is_negated;
        self.replay(0, self.is_set.len() - 1);
        self
    }

    fn winner(&self) -> usize {
        self.least[1] as u32 as usize
    }

    fn flip(&mut self, texel: usize) {
        self.is_set[texel] ^= true;
        let (side, sign, across) = (self.side, if self.is_set[texel] { 1 } else { -1 }, 2 * REACH as usize + 1);
        let [left, top] =
            [texel % side, texel / side].map(|at| (at as isize - REACH).rem_euclid(side as isize) as usize);
        for (n, y) in (0..side).cycle().skip(top).take(across).enumerate() {
            for (x, weight) in (left..side).chain((0..side).cycle()).zip(&self.bell[n * across..][..across]) {
                self.crowding[y * side + x] += sign * weight;
            }
            self.replay(y * side + left, y * side + (left + across).min(side) - 1);
            if left + across > side {
                self.replay(y * side, y * side + (left + across - side).min(side) - 1);
            }
        }
    }
}

/// The values of a square, each of which is (rank + ½) / the number of texels.
pub(crate) fn blue_noise(side: usize, seed: u32, progress: Stretch) -> Result<Vec<f32>> {
    let (count, mut voids) = (side * side, Pattern::new(side, seed).seeking_clusters(false));
    // The first tenth is strewn at random, and then each of its most crowded texels moves to the largest void.
    let mut first = 0;
    for texel in (0..count.div_ceil(10)).map(|n| modern::stream(!seed, n as u32) as usize % count) {
        if !voids.is_set[texel] {
            voids.flip(texel);
            first += 1;
        }
    }
    let mut clusters = voids.clone().seeking_clusters(true);
    for _ in 0..count {
        progress.reach(0.0)?;
        let from = clusters.winner();
        [&mut voids, &mut clusters].into_iter().for_each(|pattern| pattern.flip(from));
        let to = voids.winner();
        [&mut voids, &mut clusters].into_iter().for_each(|pattern| pattern.flip(to));
        if from == to {
            break;
        }
    }

    let mut values = vec![0.0; count];
    for (done, rank) in (0..first).rev().chain(first..count).enumerate() {
        let pattern = if rank < first { &mut clusters } else { &mut voids };
        let texel = pattern.winner();
        pattern.flip(texel);
        values[texel] = (rank as f32 + 0.5) / count as f32;
        progress.reach(done as f64 / count as f64)?;
    }
    Ok(values)
}
