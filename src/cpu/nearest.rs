//! The candidates for the nearest point in one block of pixels, and the search among them.
//!
//! A block is one vector of columns by the rows that share a cell. Lanes may be in different cells, so a candidate is
//! "each lane's neighbour at this offset". Distances are compared as keys: squared if Euclidean, else as they are.

use fearless_simd::prelude::*;

use crate::fields::common::Metric;

/// A metric as a const parameter.
pub(super) const EUCLIDEAN: u8 = Metric::Euclidean as u8;
pub(super) const MANHATTAN: u8 = Metric::Manhattan as u8;
pub(super) const CHEBYSHEV: u8 = Metric::Chebyshev as u8;

/// Beyond any real distance.
pub(super) const FAR: f32 = 1e9;
/// Added to a radius before anything outside it is skipped, to cover rounding.
pub(super) const SLACK: f32 = 1e-4;

#[inline(always)]
pub(super) fn to_key<S: Simd, const METRIC: u8>(distance: S::f32s) -> S::f32s {
    if METRIC == EUCLIDEAN { distance * distance } else { distance.abs() }
}

#[inline(always)]
pub(super) fn to_distance<S: Simd, const METRIC: u8>(key: S::f32s) -> S::f32s {
    if METRIC == EUCLIDEAN { key.sqrt() } else { key }
}

/// Adds one more axis to a key.
#[inline(always)]
pub(super) fn join<S: Simd, const METRIC: u8>(key: S::f32s, along: S::f32s) -> S::f32s {
    let more = to_key::<S, METRIC>(along);
    if METRIC == CHEBYSHEV { key.max(more) } else { key + more }
}

#[inline(always)]
fn insert<S: Simd, const KEPT: usize>(sorted: &mut [S::f32s; KEPT], mut key: S::f32s) {
    for slot in sorted {
        (*slot, key) = (slot.min(key), slot.max(key));
    }
}

#[derive(Clone, Copy)]
pub(super) struct Candidate<S: Simd> {
    /// The key of the distance in x and z, which is the same for every row.
    pub across: S::f32s,
    /// From the centre of the block's own cell.
    pub y: S::f32s,
    /// An index into `details`, if the output needs them.
    pub detail: usize,
}

/// What outputs need of an owner.
#[derive(Clone, Copy)]
pub(super) struct Detail<S: Simd> {
    /// Counted from the block's own cell.
    pub cell: [f32; 3],
    /// From that cell's centre.
    pub point: [S::f32s; 3],
    /// A random value or colour.
    pub tag: [S::f32s; 3],
}

pub(super) struct Candidates<S: Simd> {
    pub list: Vec<Candidate<S>>,
    pub details: Vec<Detail<S>>,
}

impl<S: Simd> Default for Candidates<S> {
    fn default() -> Self {
        Self { list: Vec::new(), details: Vec::new() }
    }
}

impl<S: Simd> Candidates<S> {
    /// The smallest keys for a row, in order.
    #[inline(always)]
    pub fn nearest<const METRIC: u8, const KEPT: usize>(&self, simd: S, y: f32) -> [S::f32s; KEPT] {
        let mut keys = [S::f32s::splat(simd, FAR); KEPT];
        for candidate in &self.list {
            insert::<S, KEPT>(&mut keys, join::<S, METRIC>(candidate.across, candidate.y - y));
        }
        keys
    }

    /// As `nearest` for four rows, which share the loads and the loop.
    #[inline(always)]
    pub fn nearest_four<const METRIC: u8, const KEPT: usize>(&self, simd: S, ys: [f32; 4]) -> [[S::f32s; KEPT]; 4] {
        let mut rows = [[S::f32s::splat(simd, FAR); KEPT]; 4];
        for candidate in &self.list {
            for (keys, y) in rows.iter_mut().zip(ys) {
                insert::<S, KEPT>(keys, join::<S, METRIC>(candidate.across, candidate.y - y));
            }
        }
        rows
    }

    /// As `nearest`, with what `pick` takes from the owner. In a tie the first candidate wins.
    #[inline(always)]
    pub fn owner<const METRIC: u8, const KEPT: usize, const N: usize>(
        &self,
        simd: S,
        y: f32,
        pick: impl Fn(&Detail<S>) -> [S::f32s; N],
    ) -> ([S::f32s; KEPT], [S::f32s; N]) {
        let (mut keys, mut picked) = ([S::f32s::splat(simd, FAR); KEPT], [S::f32s::splat(simd, 0.0); N]);
        for candidate in &self.list {
            let key = join::<S, METRIC>(candidate.across, candidate.y - y);
            let wins = key.simd_lt(keys[0]);
            for (best, this) in picked.iter_mut().zip(pick(&self.details[candidate.detail])) {
                *best = wins.select(this, *best);
            }
            insert::<S, KEPT>(&mut keys, key);
        }
        (keys, picked)
    }
}
