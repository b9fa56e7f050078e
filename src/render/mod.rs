//! Chooses a backend, and drives it.

#[cfg(feature = "gpu")]
mod gpu_driver;
mod sampler;
mod sets;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod work;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

#[cfg(feature = "gpu")]
use self::gpu_driver::GpuDriver;
pub use self::sampler::Sampler;
use self::sets::SpareStrips;
pub(crate) use self::work::Work;
use crate::error::{Error, Result, refuse};
#[cfg(feature = "gpu")]
use crate::gpu::AdapterInfo;
use crate::image::{Image, allocate};
use crate::names::named_enum;
use crate::plan::{BoundProgram, BoundRaster, Plan};
use crate::threads::Threads;
use crate::view::{Point, Region};
use crate::{bake, cpu, reference};

const MAX_THREADS: usize = 1024;

/// Tells the user of a delay or a change of backend.
type Notify = fn(&str);
/// Shows the user which node is being baked and what share of the baking is done, or else that it has ended.
type ShowBake = fn(Option<(&str, f64)>);

named_enum! {
    /// What does the rendering.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Backend as "backend" {
        /// A hardware GPU if there is one, and otherwise the CPU. The CPU also takes over if the GPU fails, and stands in for
        /// one that would compile with FXC.
        #[default]
        Auto = "auto",
        /// A compute kernel, on a software adapter if there is no other. It never falls back to the CPU backend.
        Gpu = "gpu",
        /// SIMD kernels on all cores. The bytes are the same for any thread count and instruction set.
        Cpu = "cpu",
        /// The slow f64 definition that the others are held to.
        Reference = "reference",
    }
}

/// Options for a [`Renderer`].
#[derive(Clone, Debug, Default)]
#[must_use]
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub struct RendererBuilder {
    backend: Backend,
    adapter: Option<String>,
    threads: Option<usize>,
    work: Option<Work>,
    notify: Option<Notify>,
    show_bake: Option<ShowBake>,
}

impl RendererBuilder {
    /// Sets the backend.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Takes the GPU adapter whose description contains this text, ignoring case, even if it is a software one.
    pub fn adapter(self, name: impl Into<String>) -> Self {
        Self { adapter: Some(name.into()), ..self }
    }

    /// Uses this many threads of its own, instead of rayon's shared pool.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Tells [`Backend::Auto`] what is to be done, so that it takes the CPU if that would finish first.
    #[cfg(feature = "cli")]
    pub(crate) fn for_work(self, work: Work) -> Self {
        Self { work: Some(work), ..self }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn notifying(self, notify: Notify, show_bake: ShowBake) -> Self {
        Self { notify: Some(notify), show_bake: Some(show_bake), ..self }
    }

    /// Opens the backend.
    pub fn build(self) -> Result<Renderer> {
        if let Some(count) = self.threads.filter(|count| !(1..=MAX_THREADS).contains(count)) {
            refuse!("threads must be from 1 to {MAX_THREADS}, not {count}");
        }
        let pool = self.threads.map(|count| rayon::ThreadPoolBuilder::new().num_threads(count).build()).transpose();
        let pool = pool.map_err(|error| Error::Resources(format!("cannot start threads: {error}")))?;
        let threads = pool.map_or(Threads::SHARED, |pool| Threads(Some(pool)));
        let driver = match (self.backend, self.adapter.as_deref()) {
            #[cfg(feature = "gpu")]
            (Backend::Auto, None) => GpuDriver::open_if_faster(self.work.as_ref(), threads.count(), self.notify)?
                .map_or(Driver::Cpu, |gpu| Driver::Gpu(gpu.into())),
            #[cfg(feature = "gpu")]
            (Backend::Auto | Backend::Gpu, name) => Driver::Gpu(GpuDriver::open(name, self.notify)?.into()),
            #[cfg(not(feature = "gpu"))]
            (Backend::Auto, None) => Driver::Cpu,
            #[cfg(not(feature = "gpu"))]
            (Backend::Auto | Backend::Gpu, _) => {
                return Err(Error::NoAdapter("noisekiln was built without its `gpu` feature".into()));
            }
            (backend, Some(_)) => refuse!("an adapter is for the gpu backend, not {backend}"),
            (Backend::Cpu, None) => Driver::Cpu,
            (Backend::Reference, None) => Driver::Reference,
        };
        let (spare_strips, last_rasters, show_bake) = (SpareStrips::default(), Mutex::default(), self.show_bake);
        Ok(Renderer { driver, level: cpu::Level::new(), threads, spare_strips, last_rasters, show_bake })
    }
}

enum Driver {
    #[cfg(feature = "gpu")]
    Gpu(Box<GpuDriver>),
    Cpu,
    Reference,
}

/// An open backend. Keep it: it holds the device and its compiled kernels.
///
/// Its `Display` names the backend, or the adapter.
pub struct Renderer {
    driver: Driver,
    /// The CPU backend's instruction set.
    level: cpu::Level,
    pub(crate) threads: Threads,
    spare_strips: SpareStrips,
    /// Those of the last plan that had any, so that the next plan finds them baked.
    last_rasters: Mutex<Vec<Arc<BoundRaster<BoundProgram>>>>,
    show_bake: Option<ShowBake>,
}

impl Renderer {
    /// Opens a backend with the default options.
    pub fn new(backend: Backend) -> Result<Self> {
        Self::builder().backend(backend).build()
    }

    /// Starts choosing options.
    pub fn builder() -> RendererBuilder {
        RendererBuilder::default()
    }

    /// The backend in use, which is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        #[cfg(feature = "gpu")]
        if self.gpu().is_some() {
            return Backend::Gpu;
        }
        if matches!(self.driver, Driver::Reference) { Backend::Reference } else { Backend::Cpu }
    }

    /// The GPU backend's adapter.
    #[cfg(feature = "gpu")]
    pub fn adapter(&self) -> Option<&AdapterInfo> {
        self.gpu().map(|gpu| &gpu.info)
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn gpu(&self) -> Option<&GpuDriver> {
        if let Driver::Gpu(gpu) = &self.driver { (!gpu.is_replaced()).then_some(gpu) } else { None }
    }

    /// Bakes the plan's rasters now, telling `progress` now and then what share is done, from 0 to 1. If that breaks,
    /// the error is [`Error::Cancelled`].
    ///
    /// Whatever draws a plan bakes it first, so call this only to show the wait or to have it elsewhere. Plans share a raster
    /// if its input and settings are the same, for as long as one of them, or the renderer that drew it last, is kept.
    pub fn bake(&self, plan: &Plan, mut progress: impl FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        self.bake_program(&plan.program, &mut progress)
    }

    fn bake_program(&self, program: &BoundProgram, progress: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        if program.rasters.is_empty() {
            return Ok(());
        }
        self.last_rasters.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&program.rasters);
        let Some(show) = self.show_bake.filter(|_| !program.is_baked()) else {
            return bake::bake(program, self.threads.count(), &mut |_, share| progress(share));
        };
        let outcome = bake::bake(program, self.threads.count(), &mut |node, share| {
            show(Some((node, share)));
            progress(share)
        });
        show(None);
        outcome
    }

    /// Bakes whatever the program lacks.
    pub(crate) fn ready(&self, program: &BoundProgram) -> Result<()> {
        self.bake_program(program, &mut |_| ControlFlow::Continue(()))
    }

    /// Renders into a new image, of at most 2³² pixels.
    pub fn render(&mut self, plan: &Plan) -> Result<Image> {
        plan.check_pixels("an image in memory", 32)?;
        let mut values = allocate(plan.region, plan.channels())?;
        self.render_into(plan, &mut values)?;
        Ok(Image::new(plan.size(), plan.channels(), values))
    }

    /// Renders into a slice of exactly width × height × depth × channels values, laid out as an [`Image`]'s are.
    pub fn render_into(&mut self, plan: &Plan, values: &mut [f32]) -> Result<()> {
        plan.check_len(values.len())?;
        if matches!(self.driver, Driver::Cpu) && self.threads.count() == 1 {
            self.ready(&plan.program)?;
            // This thread would only wait for that one.
            cpu::render(self.level, &plan.program, plan.region, values, None);
            return Ok(());
        }
        self.render_region(&plan.program, plan.region, values)
    }

    /// The plan's value at one position in the world: what a pixel there would have. The view gives the seed, the time,
    /// any tiling, and the frame that a recipe's `u`, `v` and `w` run across.
    pub fn sample(&mut self, plan: &Plan, at: impl Into<Point>) -> Result<Sample> {
        let plan = plan.at(at.into())?;
        let owner = reference::owner(&plan.program, [0; 3]);
        let mut sample = Sample { values: [0.0; 4], channels: plan.channels(), owner };
        self.render_into(&plan, &mut sample.values[..plan.channels()])?;
        Ok(sample)
    }

    /// Many threads can call this at once. They take turns with a GPU.
    pub(crate) fn render_region(&self, program: &BoundProgram, region: Region, values: &mut [f32]) -> Result<()> {
        self.ready(program)?;
        match &self.driver {
            #[cfg(feature = "gpu")]
            Driver::Gpu(gpu) if gpu.render(program, region, values)? => {}
            Driver::Reference => self.threads.run(|| reference::render(program, region, values)),
            _ => cpu::render(self.level, program, region, values, Some(&self.threads)),
        }
        Ok(())
    }

    /// Renders in memory order, a strip of about `pixels` at a time, so that memory does not grow with the height.
    pub(crate) fn render_strips(
        &mut self,
        plan: &Plan,
        pixels: u32,
        mut take: impl FnMut(&Threads, Region, &mut [f32]) -> Result<()>,
    ) -> Result<()> {
        let mut values = Vec::new();
        for strip in plan.region.strips(pixels) {
            values.resize(strip.pixels() as usize * plan.channels(), 0.0);
            self.render_region(&plan.program, strip, &mut values)?;
            take(&self.threads, strip, &mut values)?;
        }
        Ok(())
    }
}

impl fmt::Display for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "gpu")]
        if let Some(adapter) = self.adapter() {
            return write!(f, "gpu {adapter}");
        }
        self.backend().fmt(f)
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Renderer({self})")
    }
}

/// A field at one position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    values: [f32; 4],
    channels: usize,
    owner: Option<[i64; 3]>,
}

impl Sample {
    /// A value for each channel.
    pub fn values(&self) -> &[f32] {
        &self.values[..self.channels]
    }

    /// For a bare cellular field, the cell whose point is nearest in the first octave; for `hex`, the axial id.
    /// In 2D the third number is 0. It is the same on every backend, and is not wrapped where the field repeats.
    pub fn owner(&self) -> Option<[i64; 3]> {
        self.owner
    }
}
