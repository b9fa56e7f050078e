//! Times rendering alone, beside the store-only floor and, on the GPU, a plain shader.

use std::time::{Duration, Instant};

use crate::cpu;
use crate::error::Result;
use crate::image::allocate;
use crate::plan::{Plan, PlanSet};
use crate::render::Renderer;
#[cfg(feature = "gpu")]
use crate::shader::{Baseline, Entry, joint_for_a_kernel};

/// Speeds, in millions of pixels a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speeds {
    /// The field or recipe.
    pub mpx_per_s: f64,
    /// Storing a constant into the same buffer or texture.
    pub floor_mpx_per_s: f64,
    /// On the GPU, a plain f32 shader of the same kind of noise. Only a bare `fbm`, `perlin`, `simplex` or F1 has one.
    pub baseline_mpx_per_s: Option<f64>,
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The seconds that each of `count` jobs takes in each of 11 rounds, after one run to warm up. Slow jobs get as few as
/// 3 rounds. A job may time itself.
fn measure(count: usize, mut run: impl FnMut(usize) -> Result<Option<Duration>>) -> Result<Vec<Vec<f64>>> {
    let turn = Duration::from_millis(90);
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
    /// Each round has the plan, the floor and perhaps the baseline. They are compared within each round, so that a
    /// machine whose speed wanders still gives fair ratios.
    fn of(rounds: &[Vec<f64>], pixels: u64) -> Self {
        let mpx_per_s = pixels as f64 / 1e6 / median(rounds.iter().map(|round| round[0]));
        let speed = |job: usize| mpx_per_s * median(rounds.iter().map(|round| round[0] / round[job]));
        Self { mpx_per_s, floor_mpx_per_s: speed(1), baseline_mpx_per_s: (rounds[0].len() > 2).then(|| speed(2)) }
    }
}

impl Renderer {
    /// Times a plan of at most 2³⁰ pixels, into a reused buffer or texture, with GPU work awaited and not read back.
    /// An adapter that has timestamp queries is timed by those.
    pub fn bench(&mut self, plan: &Plan) -> Result<Speeds> {
        self.bench_set(&PlanSet::of_joinable(vec![plan.clone()]))
    }

    /// The same for several maps together. A pixel counts once, however many maps it is in.
    pub fn bench_set(&mut self, set: &PlanSet) -> Result<Speeds> {
        let plans = set.plans();
        plans[0].check_pixels("a benchmark", 30)?;
        plans.iter().try_for_each(|plan| self.ready(&plan.program))?;
        let region = plans[0].region;
        #[cfg(feature = "gpu")]
        if let Some(mut gpu) = self.gpu().map(|driver| driver.lock()) {
            let baseline = Baseline::of(&plans[0].program).filter(|_| plans.len() == 1).map(Entry::Baseline);
            let jobs = Vec::from_iter([Entry::Tile, Entry::ConstantOnly].into_iter().chain(baseline));
            let kernels = joint_for_a_kernel(set).map_or(plans, std::slice::from_ref);
            let rounds = measure(jobs.len(), |job| {
                let times = kernels.iter().map(|plan| gpu.run(&plan.program, jobs[job], region));
                Ok(times.collect::<Result<Vec<_>>>()?.into_iter().sum())
            })?;
            return Ok(Speeds::of(&rounds, region.pixels()));
        }
        let mut maps = plans.iter().map(|plan| allocate(region, plan.channels())).collect::<Result<Vec<_>>>()?;
        let rounds = measure(2, |job| {
            let maps = std::hint::black_box(&mut maps[..]);
            if job == 0 {
                self.render_set_into(set, maps)?;
            } else {
                self.threads.run(|| maps.iter_mut().for_each(|values| cpu::store_constant(cpu::Level::new(), values)));
            }
            Ok(None)
        })?;
        Ok(Speeds::of(&rounds, region.pixels()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_pace_in_the_middle_of_a_round_moves_no_ratio() {
        let rounds = [vec![4.0, 1.0, 2.0], vec![4.0, 2.0, 4.0], vec![8.0, 2.0, 4.0]];
        let speeds = Speeds::of(&rounds, 4_000_000);
        assert_eq!((speeds.mpx_per_s, speeds.floor_mpx_per_s, speeds.baseline_mpx_per_s), (1.0, 4.0, Some(2.0)));
    }
}
