//! Times rendering alone, beside the store-only floor and, on the GPU, the one-invocation-per-pixel baseline.

use std::time::{Duration, Instant};

use crate::cpu;
use crate::error::Result;
use crate::plan::{Circuit, Plan};
use crate::render::{Renderer, allocate};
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

/// The seconds that each of `count` jobs takes, from the median of about a second of runs, after one to warm up.
/// The jobs take turns, so that a machine whose speed wanders still gives fair ratios. A job may time itself.
fn measure(count: usize, mut run: impl FnMut(usize) -> Result<Option<Duration>>) -> Result<Vec<f64>> {
    let turn_length = Duration::from_millis(400) / count.max(4) as u32;
    (0..count).try_for_each(|job| run(job).map(drop))?;
    let (mut times, mut spent) = (vec![Vec::new(); count], vec![Duration::ZERO; count]);
    for turn in 1..=10 {
        for (job, (times, spent)) in times.iter_mut().zip(&mut spent).enumerate() {
            while *spent < turn_length * turn || times.len() < turn.min(3) as usize {
                let start = Instant::now();
                times.push(run(job)?.unwrap_or_else(|| start.elapsed()));
                *spent += start.elapsed();
            }
        }
    }
    let median = |mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_secs_f64().max(1e-9)
    };
    Ok(times.into_iter().map(median).collect())
}

impl Renderer {
    /// Times a plan of at most 2³⁰ pixels, into a reused buffer or texture, with GPU work awaited and not read back.
    /// An adapter that has timestamp queries is timed by those.
    pub fn bench(&mut self, plan: &Plan) -> Result<Speeds> {
        plan.check_pixels("a benchmark", 30)?;
        let (region, circuit) = (plan.region, &*plan.circuit);
        let parts: Vec<_> = circuit.parts().filter(|_| circuit.bare().is_none()).collect();
        let speeds = |own: &[f64], parts: &[f64]| {
            let speed = |seconds: f64| region.pixels() as f64 / 1e6 / seconds;
            Speeds {
                mpx_per_s: speed(own[0]),
                floor_mpx_per_s: speed(own[1]),
                baseline_mpx_per_s: own.get(2).copied().map(speed),
                fields_mpx_per_s: (!parts.is_empty()).then(|| speed(parts.iter().sum())),
            }
        };
        #[cfg(feature = "gpu")]
        if let Driver::Gpu(gpu) = &mut self.driver {
            let own = [Entry::Tile, Entry::ConstantOnly, Entry::Baseline].map(|entry| (circuit, entry));
            let jobs: Vec<_> = own.into_iter().chain(parts.iter().map(|part| (part, Entry::Tile))).collect();
            let times = measure(jobs.len(), |job| gpu.run(jobs[job].0, jobs[job].1, region))?;
            return Ok(speeds(&times[..3], &times[3..]));
        }
        let mut values = allocate(region, parts.iter().map(Circuit::channels).fold(plan.channels(), usize::max))?;
        let times = measure(2 + parts.len(), |job| {
            let circuit = job.checked_sub(2).map_or(circuit, |part| &parts[part]);
            let values = std::hint::black_box(&mut values[..region.pixels() as usize * circuit.channels()]);
            if job != 1 {
                return self.render_region(circuit, region, values).map(|()| None);
            }
            self.threads.run(|| cpu::store_constant(cpu::Level::new(), values));
            Ok(None)
        })?;
        Ok(speeds(&times[..2], &times[2..]))
    }
}
