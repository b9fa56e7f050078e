//! Times rendering alone, beside the store-only floor and, on the GPU, the one-invocation-per-pixel baseline.

use std::time::{Duration, Instant};

use crate::cpu;
use crate::error::Result;
use crate::plan::Plan;
use crate::render::{Renderer, allocate};
#[cfg(feature = "gpu")]
use crate::{render::Engine, shader::Entry};

/// Speeds, in millions of pixels a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speeds {
    /// The field.
    pub mpx_per_s: f64,
    /// Storing a constant into the same buffer or texture.
    pub floor_mpx_per_s: f64,
    /// On the GPU, the field's point form at one invocation per pixel.
    pub baseline_mpx_per_s: Option<f64>,
}

/// The speeds of `N` jobs, each from the median of about a second of runs, after one to warm up.
/// The jobs take turns, so that a machine whose speed wanders still gives fair ratios.
fn measure<const N: usize>(plan: &Plan, mut run: impl FnMut(usize) -> Result<()>) -> Result<[f64; N]> {
    const TURN: Duration = Duration::from_millis(100);
    (0..N).try_for_each(&mut run)?;
    let mut times = [const { Vec::new() }; N];
    for turn in 1..=10 {
        for (job, times) in times.iter_mut().enumerate() {
            let mut spent: Duration = times.iter().sum();
            while spent < TURN * turn || times.len() < turn.min(3) as usize {
                let start = Instant::now();
                run(job)?;
                times.push(start.elapsed());
                spent += start.elapsed();
            }
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        plan.grid.region.pixels() as f64 / 1e6 / times[times.len() / 2].as_secs_f64().max(1e-9)
    }))
}

impl Renderer {
    /// Times a plan of at most 2³⁰ pixels, into a reused buffer or texture, with GPU work awaited and not read back.
    pub fn bench(&mut self, plan: &Plan) -> Result<Speeds> {
        plan.check_pixels("a benchmark", 30)?;
        let region = plan.grid.region;
        #[cfg(feature = "gpu")]
        if let Engine::Gpu(gpu) = &mut self.engine {
            let entries = [Entry::Tile, Entry::ConstantOnly, Entry::Baseline];
            let [mpx_per_s, floor_mpx_per_s, baseline] =
                measure(plan, |job| gpu.run(&plan.tape, entries[job], region))?;
            return Ok(Speeds { mpx_per_s, floor_mpx_per_s, baseline_mpx_per_s: Some(baseline) });
        }
        let mut values = allocate(region, plan.channels())?;
        let [mpx_per_s, floor_mpx_per_s] = measure(plan, |job| {
            let values = std::hint::black_box(&mut values);
            if job == 0 {
                return self.render_into(plan, values);
            }
            self.threads.run(|| cpu::store_constant(cpu::Level::new(), values));
            Ok(())
        })?;
        Ok(Speeds { mpx_per_s, floor_mpx_per_s, baseline_mpx_per_s: None })
    }
}
