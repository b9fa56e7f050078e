//! Erosion by rivers. Each texel wears down at a rate of √(the rain that drains through it) × its slope, which is the
//! stream power law. That is solved implicitly up a drainage tree, in linear time (Braun and Willett, 2013).
//!
//! A divide moves only a texel in each step, so the large valleys are cut on coarse grids first. Lengths here are in shares
//! of the map's longer side, which makes the look the same at any resolution.

mod drainage;
mod noise;
mod resample;
mod scree;

use rayon::prelude::*;

use self::drainage::{Drainage, Outlets};
use self::resample::{around, halved, resampled};
use super::progress::Stretch;
use super::texels::{Domain, extremes};
use crate::error::Result;
use crate::hash::modern;

/// The longer side of the first grid is at most this.
const COARSEST: usize = 40;
/// Below this amount, the result is faded into the input.
const LEAST_AMOUNT: f32 = 0.25;
/// How fast rivers cut, against how fast the land is drawn back to the input, at an amount of 1.
const CUTTING: f32 = 4.0;
/// By what share of its height the highest ground is lifted meanwhile.
const UPLIFT: f32 = 1.7;
/// The length of a hillside that is too short to grow a gully.
const HILLSIDE: f32 = 0.003;
/// The slope of a plain, as a share of the land's whole height.
const PLAIN: f32 = 0.02;
/// A river has a valley floor if the ground that it drains would fill a square of this side.
const LEAST_RIVER: f32 = 0.012;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Erosion {
    /// The height, in cells, of an input of 1.
    pub relief: f64,
    pub amount: f64,
    /// In degrees.
    pub talus: f64,
    pub sea_level: f64,
    pub seed: u32,
}

/// The inputs at one level of detail.
struct Level {
    domain: Domain,
    ground: Vec<f32>,
    hardness: Vec<f32>,
    rain: Vec<f32>,
}

/// The land as it is being worn.
struct Land {
    heights: Vec<f32>,
    /// From −1 to 1. It makes the rock uneven, at every scale, so that valleys wander.
    grain: Vec<f32>,
}

/// What is the same at every level.
struct Laws {
    outlets: Outlets,
    /// From the base level to the highest point.
    span: f32,
    /// As a slope.
    talus: f32,
    amount: f32,
}

impl Erosion {
    /// From the height, hardness and rain, to the height, flow, sediment and wear.
    pub fn apply(&self, domain: Domain, inputs: [Vec<f32>; 3], progress: Stretch) -> Result<[Vec<f32>; 4]> {
        let [input, mut hardness, mut rain] = inputs;
        let side = (0..2).map(|axis| domain.size[axis] as f64 * domain.spacing[axis]).fold(0.0, f64::max);
        let domain = Domain { spacing: domain.spacing.map(|cells| cells / side), ..domain };
        let ([least, most], sea_level) = (extremes(&input), self.sea_level as f32);
        let base = least.max(sea_level);
        let laws = Laws {
            outlets: Outlets { sea_level, base },
            span: (most - base).max(1e-12),
            talus: (libm::tan(self.talus.to_radians()) * side / self.relief) as f32,
            amount: (self.amount as f32).max(LEAST_AMOUNT),
        };
        hardness.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
        rain.iter_mut().for_each(|value| *value = value.clamp(0.0, 1e6));
        let mut ground = input.clone();
        laws.add_scree(domain, &mut ground, self.seed);

        let finest = Level { domain, ground, hardness, rain };
        let mut rock = laws.wear(&finest, self.seed, progress.part(0.05, 0.85))?;
        let rain = finest.into_rain();
        let mut heights = rock.clone();
        laws.add_scree(domain, &mut heights, self.seed);
        progress.reach(0.9)?;
        let drainage = Drainage::new(domain, &heights, laws.outlets, self.seed);
        let flow = drainage.gather(rain);
        laws.fill_valleys(domain, &drainage, &flow, &mut heights);
        drop(drainage);

        let (share, mut sediment) = ((self.amount as f32 / LEAST_AMOUNT).min(1.0), vec![0.0; input.len()]);
        for (n, &before) in input.iter().enumerate() {
            let (after, bed) = (heights[n].clamp(least, most), rock[n].max(least).min(before));
            heights[n] = if share == 1.0 { after } else { before + share * (after - before) };
            (sediment[n], rock[n]) = (share * (after - bed).max(0.0), share * (before - bed));
        }
        Ok([heights, flow, sediment, rock])
    }
}

impl Level {
    fn halved(&self) -> Option<Self> {
        let domain = halved(self.domain);
        let smaller = |values: &[f32]| resampled(values, [self.domain, domain], |_| [0.0; 2]);
        // The spline overshoots at a step.
        let held = |values: &[f32], most: f32| smaller(values).iter().map(|value| value.clamp(0.0, most)).collect();
        self.domain.size.iter().any(|&side| side > COARSEST).then(|| Self {
            domain,
            ground: smaller(&self.ground),
            hardness: held(&self.hardness, 1.0),
            rain: held(&self.rain, f32::MAX),
        })
    }

    /// The steps that are taken on it. Fine levels have only to add their own detail.
    fn steps(&self) -> usize {
        match self.domain.size[0].max(self.domain.size[1]) {
            ..=300 => 30,
            301..=600 => 16,
            601..=1200 => 10,
            _ => 7,
        }
    }

    /// Each texel's share of all the rain.
    fn into_rain(self) -> Vec<f32> {
        let total = self.rain.iter().map(|&rain| f64::from(rain)).sum::<f64>().max(1e-30);
        self.rain.into_iter().map(|rain| (f64::from(rain) / total) as f32).collect()
    }
}

impl Laws {
    /// The height of the rock that is left.
    fn wear(&self, finest: &Level, seed: u32, progress: Stretch) -> Result<Vec<f32>> {
        let coarser: Vec<_> = std::iter::successors(finest.halved(), Level::halved).collect();
        let levels: Vec<_> = coarser.iter().rev().chain([finest]).collect();
        let (work, mut done) = (levels.iter().map(|level| level.steps() * level.domain.len()).sum::<usize>(), 0);
        let mut land = Land { heights: levels[0].ground.clone(), grain: noise::smooth(levels[0].domain, seed, 4.0) };
        for (n, level) in levels.iter().enumerate() {
            let seed = modern::stream(seed, n as u32);
            if n > 0 {
                land = self.refined(land, [levels[n - 1], level], seed);
            }
            for _ in 0..level.steps() {
                progress.reach(done as f64 / work as f64)?;
                self.step(level, &mut land, seed);
                done += level.domain.len();
            }
        }
        Ok(land.heights)
    }

    /// The land on the next grid, with some of the input's finer detail. Soft ground is bent a little, so that rivers
    /// meander and lose the old grid's directions.
    fn refined(&self, land: Land, [from, to]: [&Level; 2], seed: u32) -> Land {
        let (domains, noise) =
            ([from.domain, to.domain], |n, cell| noise::smooth(to.domain, modern::stream(seed, n), cell));
        let bends = [1, 2].map(|n| noise(n, 8.0));
        let bent = |n: usize| bends.each_ref().map(|bend| 1.6 * (1.0 - to.hardness[n]) * bend[n]);
        let (mut heights, mut grain) = (resampled(&land.heights, domains, bent), resampled(&land.grain, domains, bent));
        drop((land, bends));
        for (n, coarse) in resampled(&from.ground, domains, |_| [0.0; 2]).into_iter().enumerate() {
            let detail = 0.5 * (1.0 + to.hardness[n]) * (to.ground[n] - coarse);
            heights[n] = self.keeping_the_coast(to.ground[n], heights[n] + detail);
        }
        grain
            .iter_mut()
            .zip(noise(3, 4.0))
            .for_each(|(grain, more)| *grain = (0.8 * *grain + 0.6 * more).clamp(-1.0, 1.0));
        Land { heights, grain }
    }

    /// The sea's bed stays as it is, and land stays land.
    fn keeping_the_coast(&self, old: f32, new: f32) -> f32 {
        if old <= self.outlets.sea_level { old } else { new.max(self.outlets.sea_level.next_up()) }
    }

    /// One step of time, in which a hillside's face retreats by half a texel.
    fn step(&self, Level { domain, ground, hardness, rain }: &Level, Land { heights, grain }: &mut Land, seed: u32) {
        let (domain, Outlets { sea_level, base }) = (*domain, self.outlets);
        let area = (domain.spacing[0] * domain.spacing[1]) as f32;
        let drainage = Drainage::new(domain, heights, self.outlets, seed);
        let water = drainage.gather(rain.par_iter().map(|rain| rain * area).collect());
        let power = |water: f32| (water + HILLSIDE * HILLSIDE).sqrt();
        let retreat = 0.5 * area.sqrt() / power(area);
        let time = retreat / (CUTTING * self.amount);
        // For each texel: its height with no river, the river's pull, and the least and most that it can be above its receiver.
        let terms = domain.map(|x, y| {
            let n = y * domain.size[0] + x;
            let (run, soft) = (drainage.run(heights, x, y), 1.0 - 0.95 * hardness[n]);
            // The land is drawn back toward the input, and the highest is lifted, so that mountains stay where they were put.
            let above = (ground[n] - base).max(0.0);
            let target = ground[n] + UPLIFT * self.amount.min(1.0) * soft * above * (above / self.span);
            let pull = retreat * power(water[n]) * soft * (1.0 + 0.6 * grain[n]) / run;
            // A gully lies at a gentler angle than the face beside it.
            let steepest = self.talus * (0.75 + 0.25 / (1.0 + water[n].sqrt() / 0.004)) * (1.0 + 0.4 * grain[n]);
            let gentlest = PLAIN * self.span * (1.05 + grain[n]);
            [
                (heights[n] + time * target) / (1.0 + time + pull),
                pull / (1.0 + time + pull),
                gentlest * run,
                steepest * run / soft,
            ]
        });
        for texel in drainage.order.iter().rev().map(|&texel| texel as usize).filter(|&n| ground[n] > sea_level) {
            let (receiver, [own, pull, least, most]) = (drainage.receivers[texel] as usize, terms[texel]);
            let below = if receiver == texel { base } else { heights[receiver].max(sea_level) };
            let worn = (own + pull * below).min(below + most).min(ground[texel]);
            heights[texel] = if receiver == texel { worn } else { worn.max(below + least) };
        }
        drop((drainage, water, terms));
        // Soil creeps.
        *heights = domain.map(|x, y| {
            let n = y * domain.size[0] + x;
            let crept = 0.2 * (1.0 - hardness[n]) * (around(domain, heights, x, y) - heights[n]);
            self.keeping_the_coast(ground[n], heights[n] + crept)
        });
    }

    fn add_scree(&self, domain: Domain, heights: &mut [f32], seed: u32) {
        let piled = scree::piled(domain, heights, self.talus, seed);
        heights.iter_mut().zip(piled).for_each(|(height, piled)| *height = self.keeping_the_coast(*height, piled));
    }

    /// Lays a floor of sediment in each valley, deeper for a larger river. Every texel ends above its receiver.
    fn fill_valleys(&self, domain: Domain, drainage: &Drainage, flow: &[f32], heights: &mut Vec<f32>) {
        let (bed, Outlets { sea_level, base }) = (heights.clone(), self.outlets);
        let upstream = || {
            let pairs = drainage.order.iter().rev().map(|&n| (n as usize, drainage.receivers[n as usize] as usize));
            pairs.filter(|(texel, receiver)| texel != receiver)
        };
        for (texel, receiver) in upstream() {
            let river = flow[texel].sqrt();
            let depth = (0.3 * self.span * (river - LEAST_RIVER).clamp(0.0, 0.1)).min(0.5 * (bed[texel] - base));
            let rise = drainage.length(texel) * self.span * 0.004 / (river + 0.01);
            heights[texel] = (bed[texel] + depth).max(heights[receiver].max(sea_level) + rise);
        }
        // Neighbours that drain by different ways have come to different heights.
        for _ in 0..(domain.size[0].max(domain.size[1]) / 128).min(12) {
            *heights = domain.map(|x, y| {
                let n = y * domain.size[0] + x;
                let smoothed = 0.2 * heights[n] + 0.8 * around(domain, heights, x, y);
                if heights[n] > bed[n] { smoothed.max(bed[n]) } else { bed[n] }
            });
        }
        for (texel, receiver) in upstream() {
            let least = heights[receiver] + 0.005 * self.span * drainage.length(texel);
            heights[texel] = heights[texel].max(least.next_up());
        }
    }
}
