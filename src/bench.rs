//! Times rendering alone, beside the store-only floor and, on the GPU, the one-invocation-per-pixel baseline.

use std::time::{Duration, Instant};

use crate::cpu;
use crate::error::Result;
use crate::plan::Plan;
use crate::render::{Engine, Renderer, allocate};
#[cfg(feature = "gpu")]
use crate::shader::Entry;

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

/// The speed of the median of about a second of runs, after one to warm up.
fn measure(plan: &Plan, mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    run()?;
    let (begun, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || begun.elapsed() < Duration::from_secs(1) {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(plan.grid.region.pixels() as f64 / 1e6 / times[times.len() / 2].as_secs_f64().max(1e-9))
}

impl Renderer {
    /// Times a plan of at most 2³⁰ pixels, into a reused buffer or texture, with GPU work awaited and not read back.
    pub fn bench(&mut self, plan: &Plan) -> Result<Speeds> {
        plan.check_pixels("a benchmark", 30)?;
        let region = plan.grid.region;
        match &mut self.engine {
            #[cfg(feature = "gpu")]
            Engine::Gpu(gpu) => {
                let mut time = |entry| measure(plan, || gpu.run(&plan.tape, entry, region));
                Ok(Speeds {
                    mpx_per_s: time(Entry::Tile)?,
                    floor_mpx_per_s: time(Entry::ConstantOnly)?,
                    baseline_mpx_per_s: Some(time(Entry::Baseline)?),
                })
            }
            Engine::Cpu(_) | Engine::Reference => {
                let mut values = allocate(region, plan.channels())?;
                let mpx_per_s = measure(plan, || self.render_into(plan, std::hint::black_box(&mut values)))?;
                let floor_mpx_per_s = measure(plan, || {
                    self.threads.run(|| cpu::store_constant(cpu::Level::new(), std::hint::black_box(&mut values)));
                    Ok(())
                })?;
                Ok(Speeds { mpx_per_s, floor_mpx_per_s, baseline_mpx_per_s: None })
            }
        }
    }
}
