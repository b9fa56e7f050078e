//! Times rendering alone, beside the store-only floor and, on the GPU, the one-invocation-per-pixel baseline.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::cpu;
use crate::error::Result;
use crate::plan::{Circuit, Plan};
use crate::render::{Backend, Renderer, allocate};
#[cfg(feature = "gpu")]
use crate::{render::Driver, shader::Entry};

/// Speeds, in millions of pixels a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speeds {
    /// The field or recipe.
    pub mpx_per_s: f64,
    /// Storing a constant into the same buffer or texture.
    pub floor_mpx_per_s: f64,
    /// On the GPU, the field's point form at one invocation per pixel.
    pub baseline_mpx_per_s: Option<f64>,
    /// For a recipe, each of its field evaluations rendered alone, one after another.
    pub fields_mpx_per_s: Option<f64>,
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The seconds that each of `count` jobs takes in each of 11 rounds, after one run to warm up. Slow jobs get as few as
/// 3 rounds. A job may time itself.
fn measure(count: usize, mut run: impl FnMut(usize) -> Result<Option<Duration>>) -> Result<Vec<Vec<f64>>> {
    let turn = Duration::from_millis(360) / count.max(4) as u32;
    (0..count).try_for_each(|job| run(job).map(drop))?;
    let mut take_turn = |job| {
        let (began, mut times) = (Instant::now(), Vec::new());
        while times.is_empty() || began.elapsed() < turn {
            let start = Instant::now();
            times.push(run(job)?.unwrap_or_else(|| start.elapsed()).as_secs_f64().max(1e-9));
        }
        Ok(median(times))
    };
    let (began, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < 11 && (rounds.len() < 3 || began.elapsed() < Duration::from_secs(12)) {
        rounds.push((0..count).map(&mut take_turn).collect::<Result<_>>()?);
    }
    Ok(rounds)
}

impl Speeds {
    /// Each round has the plan, the floor, perhaps the baseline, and from `own` on the fields. They are compared within
    /// each round, so that a machine whose speed wanders still gives fair ratios.
    fn of(rounds: &[Vec<f64>], own: usize, pixels: u64) -> Self {
        let mpx_per_s = pixels as f64 / 1e6 / median(rounds.iter().map(|round| round[0]));
        let speed = |jobs: Range<usize>| {
            mpx_per_s * median(rounds.iter().map(|round| round[0] / round[jobs.clone()].iter().sum::<f64>()))
        };
        Self {
            mpx_per_s,
            floor_mpx_per_s: speed(1..2),
            baseline_mpx_per_s: (own > 2).then(|| speed(2..3)),
            fields_mpx_per_s: (rounds[0].len() > own).then(|| speed(own..rounds[0].len())),
        }
    }
}

impl Renderer {
    /// Times a plan of at most 2³⁰ pixels, into a reused buffer or texture, with GPU work awaited and not read back.
    /// An adapter that has timestamp queries is timed by those.
    pub fn bench(&mut self, plan: &Plan) -> Result<Speeds> {
        plan.check_pixels("a benchmark", 30)?;
        let (region, circuit) = (plan.region, &*plan.circuit);
        let parts: Vec<_> = circuit.parts().filter(|_| circuit.bare().is_none()).collect();
        #[cfg(feature = "gpu")]
        if let Driver::Gpu(gpu) = &mut self.driver {
            let own = [Entry::Tile, Entry::ConstantOnly, Entry::Baseline].map(|entry| (circuit, entry));
            let jobs: Vec<_> = own.into_iter().chain(parts.iter().map(|part| (part, Entry::Tile))).collect();
            let rounds = measure(jobs.len(), |job| gpu.run(jobs[job].0, jobs[job].1, region))?;
            return Ok(Speeds::of(&rounds, own.len(), region.pixels()));
        }
        let mut values = allocate(region, parts.iter().map(Circuit::channels).fold(plan.channels(), usize::max))?;
        let rounds = measure(2 + parts.len(), |job| {
            let circuit = job.checked_sub(2).map_or(circuit, |part| &parts[part]);
            let values = std::hint::black_box(&mut values[..region.pixels() as usize * circuit.channels()]);
            if job > 1 && self.backend() == Backend::Cpu && plan.circuit.program.warps[job - 2].is_some() {
                return self.time_warped(plan, job - 2, values).map(Some);
            }
            if job != 1 {
                return self.render_region(circuit, region, values).map(|()| None);
            }
            self.threads.run(|| cpu::store_constant(cpu::Level::new(), values));
            Ok(None)
        })?;
        Ok(Speeds::of(&rounds, 2, region.pixels()))
    }

    /// Times a warped tap on the CPU, at the positions that it has in the plan. Finding those is not timed.
    fn time_warped(&mut self, plan: &Plan, tap: usize, mut values: &mut [f32]) -> Result<Duration> {
        let (channels, movers) = (plan.circuit.taps[tap].tape.structure.channels, plan.circuit.warp_of(tap));
        let (mut warp, mut spent) = (vec![Vec::new(); movers.len()], Duration::ZERO);
        for strip in plan.region.strips(1 << 20) {
            for (image, mover) in warp.iter_mut().zip(&movers) {
                image.resize(strip.pixels() as usize, 0.0);
                self.render_region(mover, strip, image)?;
            }
            let values =
                values.split_off_mut(..strip.pixels() as usize * channels).expect("the strips make the region");
            let start = Instant::now();
            cpu::render_warped(cpu::Level::new(), (&plan.circuit, tap), strip, &warp, values, &self.threads);
            spent += start.elapsed();
        }
        Ok(spent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_pace_in_the_middle_of_a_round_moves_no_ratio() {
        let rounds = [vec![4.0, 1.0, 1.0, 1.0], vec![4.0, 2.0, 2.0, 2.0], vec![8.0, 2.0, 2.0, 2.0]];
        let speeds = Speeds::of(&rounds, 2, 4_000_000);
        assert_eq!((speeds.mpx_per_s, speeds.floor_mpx_per_s, speeds.fields_mpx_per_s), (1.0, 4.0, Some(2.0)));
        assert_eq!(speeds.baseline_mpx_per_s, None);
    }
}
