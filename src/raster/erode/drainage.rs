//! Which way water leaves each texel: a tree whose roots are the sea and the border, and which leads out of every hollow.

use rayon::prelude::*;

use super::noise::random;
use crate::raster::texels::Domain;

/// The eight neighbours. The first four come later in memory.
const STEPS: [[isize; 2]; 8] = [[1, 0], [-1, 1], [0, 1], [1, 1], [-1, 0], [1, -1], [0, -1], [-1, -1]];
/// In place of one of those: water leaves the map here.
const OUTLET: u8 = 8;
/// The same for a hollow's lowest texel, until a way out is found.
const PIT: u8 = 9;

/// Where water may leave the map.
#[derive(Clone, Copy)]
pub(super) struct Outlets {
    pub sea_level: f32,
    /// The land beyond a border is taken to fall to this height, over [`BEYOND`](Self::BEYOND).
    pub base: f32,
}

impl Outlets {
    /// As a share of the map's longer side.
    pub const BEYOND: f32 = 0.12;
}

pub(super) struct Drainage {
    domain: Domain,
    /// For each texel, the step to its receiver.
    steps: Vec<u8>,
    /// An outlet is its own.
    pub receivers: Vec<u32>,
    /// Each texel comes before its receiver.
    pub order: Vec<u32>,
    lengths: [f32; 9],
}

/// The lowest way between two neighbouring texels of different basins.
#[derive(Clone, Copy)]
struct Pass {
    height: f32,
    from: u32,
    basins: [u32; 2],
    step: u8,
}

impl Domain {
    #[inline]
    fn beside(&self, [x, y]: [usize; 2], step: usize) -> Option<usize> {
        let [dx, dy] = STEPS[step];
        Some(self.inside(1, y as isize + dy)? * self.size[0] + self.inside(0, x as isize + dx)?)
    }

    fn is_border(&self, at: [usize; 2]) -> bool {
        (0..2).any(|axis| !self.wraps[axis] && (at[axis] == 0 || at[axis] + 1 == self.size[axis]))
    }
}

impl Drainage {
    /// The domain's spacing is in shares of the map's longer side.
    pub fn new(domain: Domain, heights: &[f32], outlets: Outlets, seed: u32) -> Self {
        let length = |[dx, dy]: [isize; 2]| libm::hypot(dx as f64 * domain.spacing[0], dy as f64 * domain.spacing[1]);
        let lengths = std::array::from_fn(|n| STEPS.get(n).map_or(Outlets::BEYOND, |&step| length(step) as f32));
        let mut drainage = Self { domain, steps: Vec::new(), receivers: Vec::new(), order: Vec::new(), lengths };
        drainage.descend(heights, outlets, seed);
        drainage.sort();
        if drainage.steps.contains(&PIT) {
            drainage.drain_hollows(heights);
            drainage.sort();
        }
        drainage
    }

    /// How far a texel's water goes to its receiver.
    #[inline]
    pub fn length(&self, texel: usize) -> f32 {
        self.lengths[usize::from(self.steps[texel])]
    }

    /// The same, measured down the slope. A step across the grid is seldom straight downhill, and to count all of it would make
    /// slopes along the grid's directions gentler than the others.
    #[inline]
    pub fn run(&self, heights: &[f32], x: usize, y: usize) -> f32 {
        let (domain, width) = (&self.domain, self.domain.size[0]);
        let (texel, own) = (y * width + x, heights[y * width + x]);
        let at = |dx, dy| heights[domain.held(1, y as isize + dy) * width + domain.held(0, x as isize + dx)];
        let [across, down] = [at(-1, 0).min(at(1, 0)), at(0, -1).min(at(0, 1))].map(|low| (own - low).max(0.0));
        let (fall, length) = (own - heights[self.receivers[texel] as usize], self.length(texel));
        let steepest = (across * across + down * down).sqrt();
        if fall > 0.0 && steepest > 0.0 {
            (fall / steepest * self.lengths[0]).clamp(0.7 * length, length)
        } else {
            length
        }
    }

    /// For each texel, the sum of a quantity over all that drain through it.
    pub fn gather(&self, mut amounts: Vec<f32>) -> Vec<f32> {
        for &texel in &self.order {
            let receiver = self.receivers[texel as usize];
            if receiver != texel {
                amounts[receiver as usize] += amounts[texel as usize];
            }
        }
        amounts
    }

    /// The steepest way down from each texel. A diagonal counts as from 1 to 2 texels long, at random, so that a stream
    /// keeps to its slope's direction on average and not to the grid's (Fairfield and Leymarie, 1991).
    fn descend(&mut self, heights: &[f32], outlets: Outlets, seed: u32) {
        let (domain, [width, height]) = (self.domain, self.domain.size);
        let offsets = STEPS.map(|[dx, dy]| dy * width as isize + dx);
        (self.steps, self.receivers) = (vec![0; domain.len()], vec![0; domain.len()]);
        let rows = self.steps.par_chunks_mut(width).zip(self.receivers.par_chunks_mut(width));
        rows.enumerate().for_each(|(y, (steps, receivers))| {
            for (x, (step, receiver)) in steps.iter_mut().zip(receivers).enumerate() {
                let (texel, own) = (y * width + x, heights[y * width + x]);
                (*step, *receiver) = (OUTLET, texel as u32);
                if own <= outlets.sea_level {
                    continue;
                }
                let is_inner = x > 0 && y > 0 && x + 1 < width && y + 1 < height;
                let beside = |n: usize| match is_inner {
                    true => texel.wrapping_add_signed(offsets[n]),
                    false => domain.beside([x, y], n).unwrap_or(texel),
                };
                let (mut steepest, mut best) = (0.0, PIT);
                if !is_inner && domain.is_border([x, y]) {
                    (steepest, best) = ((own - outlets.base).max(0.0) * self.lengths[0] / Outlets::BEYOND, OUTLET);
                }
                let per_length = [1.0, 1.0 / (2.0 - random(seed, texel))];
                for n in 0..STEPS.len() {
                    let slope = (own - heights[beside(n)]) * per_length[n % 2];
                    (steepest, best) = if slope > steepest { (slope, n as u8) } else { (steepest, best) };
                }
                (*step, *receiver) = (best, if best < OUTLET { beside(best.into()) } else { texel } as u32);
            }
        });
        // A map that wraps both ways and has no sea drains at its lowest point.
        if !self.steps.contains(&OUTLET) {
            let pits = (0..heights.len()).filter(|&texel| self.steps[texel] == PIT);
            let lowest = pits.min_by(|&a, &b| heights[a].total_cmp(&heights[b])).expect("the lowest texel is a pit");
            self.steps[lowest] = OUTLET;
        }
    }

    fn sort(&mut self) {
        const SORTED: u8 = u8::MAX;
        let mut donors = vec![0u8; self.receivers.len()];
        for (texel, &receiver) in self.receivers.iter().enumerate() {
            donors[receiver as usize] += u8::from(receiver as usize != texel);
        }
        self.order.clear();
        self.order.reserve_exact(donors.len());
        for first in 0..donors.len() {
            let mut texel = first;
            while donors[texel] == 0 {
                donors[texel] = SORTED;
                self.order.push(texel as u32);
                texel = self.receivers[texel] as usize;
                donors[texel] -= u8::from(donors[texel] != SORTED);
            }
        }
    }

    /// For each texel, the hollow that it drains to, from 1, or 0 if it reaches an outlet; and how many numbers that takes.
    fn basins(&self) -> (Vec<u32>, usize) {
        let (mut basins, mut count) = (vec![0; self.order.len()], 0);
        for texel in self.order.iter().rev().map(|&texel| texel as usize) {
            count += u32::from(self.steps[texel] == PIT);
            basins[texel] = if self.steps[texel] == PIT { count } else { basins[self.receivers[texel] as usize] };
        }
        (basins, count as usize + 1)
    }

    /// Of the passes between two basins that follow each other along a row, only the lowest is kept.
    fn passes(&self, heights: &[f32], basins: &[u32]) -> Vec<Vec<Pass>> {
        let [width, height] = self.domain.size;
        let of_row = |y: usize| {
            let mut passes = Vec::<Pass>::new();
            for (x, step) in (0..width).flat_map(|x| (0..4).map(move |step| (x, step))) {
                let from = y * width + x;
                let Some(to) = self.domain.beside([x, y], step).filter(|&to| basins[to] != basins[from]) else {
                    continue;
                };
                let (height, basins) = (heights[from].max(heights[to]), [basins[from], basins[to]]);
                let pass = Pass { height, from: from as u32, basins, step: step as u8 };
                match passes.iter_mut().rev().take(3).find(|other| other.basins == basins) {
                    Some(other) if height < other.height => *other = pass,
                    Some(_) => {}
                    None => passes.push(pass),
                }
            }
            passes.shrink_to_fit();
            passes
        };
        (0..height).into_par_iter().map(of_row).collect()
    }

    /// Joins each hollow to a neighbour over its lowest pass, until all reach an outlet. This is Borůvka's minimum spanning
    /// tree of the basins, as in Cordonnier, Bovy and Braun (2019).
    fn drain_hollows(&mut self, heights: &[f32]) {
        let (basins, mut count) = self.basins();
        let mut passes = self.passes(heights, &basins);
        drop(basins);
        while count > 1 {
            let mut lowest: Vec<Option<Pass>> = vec![None; count];
            for pass in passes.iter().flatten() {
                for basin in pass.basins {
                    let lowest = &mut lowest[basin as usize];
                    if lowest.is_none_or(|lowest| pass.height < lowest.height) {
                        *lowest = Some(*pass);
                    }
                }
            }
            // Each basin names the one that it has spilled into, or else itself.
            let mut into: Vec<u32> = (0..count as u32).collect();
            for (basin, pass) in (0..).zip(lowest).skip(1) {
                let pass = pass.expect("every hollow has a neighbour");
                let is_forward = pass.basins[0] == basin;
                let other = last_of(&mut into, pass.basins[usize::from(is_forward)]);
                if other != basin {
                    into[basin as usize] = other;
                    self.spill(pass, is_forward);
                }
            }
            let mut numbers = vec![0; count];
            count = 0;
            for basin in (0..numbers.len()).filter(|&basin| into[basin] as usize == basin) {
                (numbers[basin], count) = (count as u32, count + 1);
            }
            let numbers: Vec<_> = (0..into.len()).map(|n| numbers[last_of(&mut into, n as u32) as usize]).collect();
            passes.par_iter_mut().for_each(|row| {
                row.retain_mut(|pass| {
                    pass.basins = pass.basins.map(|basin| numbers[basin as usize]);
                    pass.basins[0] != pass.basins[1]
                });
            });
        }
    }

    /// Turns round the stream from a pass to the bottom of its hollow, so that it leaves by the pass.
    fn spill(&mut self, Pass { from, step, .. }: Pass, is_forward: bool) {
        let (width, opposite) = (self.domain.size[0], |step: u8| (step + 4) % 8);
        let to = self.domain.beside([from as usize % width, from as usize / width], step.into());
        let to = to.expect("a pass is between two texels") as u32;
        let (mut texel, mut receiver, mut step) =
            if is_forward { (from, to, step) } else { (to, from, opposite(step)) };
        loop {
            let next = std::mem::replace(&mut self.receivers[texel as usize], receiver);
            step = opposite(std::mem::replace(&mut self.steps[texel as usize], step));
            if next == texel {
                return;
            }
            (texel, receiver) = (next, texel);
        }
    }
}

/// The basin that one ends up in. The way there is shortened for the next time.
fn last_of(into: &mut [u32], mut basin: u32) -> u32 {
    while into[basin as usize] != basin {
        into[basin as usize] = into[into[basin as usize] as usize];
        basin = into[basin as usize];
    }
    basin
}
