//! Chooses a backend, and drives it.

mod sampler;

use std::fmt;

pub use self::sampler::Sampler;
use crate::error::{Error, Result, refuse};
#[cfg(feature = "gpu")]
use crate::gpu::{AdapterInfo, Gpu};
use crate::image::{Image, allocate};
use crate::names::named_enum;
use crate::plan::{BoundProgram, Plan};
use crate::threads::Threads;
use crate::view::{Point, Region};
use crate::{cpu, reference};

const MAX_THREADS: usize = 1024;

named_enum! {
    /// What does the rendering.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Backend as "backend" {
        /// A hardware GPU if there is one, and otherwise the CPU.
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
pub struct RendererBuilder {
    backend: Backend,
    adapter: Option<String>,
    threads: Option<usize>,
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

    /// Takes the CPU for [`Backend::Auto`], if that would finish about as soon as a GPU could be opened. `effort` is the
    /// work's pixels times its program's effort.
    #[cfg(feature = "cli")]
    pub(crate) fn for_effort(self, effort: f64) -> Self {
        // One core does this in about the 0.2 s that finding an adapter takes.
        let is_small = effort < (1u64 << 28) as f64;
        let is_free = self.backend == Backend::Auto && self.adapter.is_none();
        if is_small && is_free { self.backend(Backend::Cpu) } else { self }
    }

    /// Opens the backend.
    pub fn build(self) -> Result<Renderer> {
        if let Some(count) = self.threads.filter(|count| !(1..=MAX_THREADS).contains(count)) {
            refuse!("threads must be from 1 to {MAX_THREADS}, not {count}");
        }
        let driver = match (self.backend, self.adapter.as_deref()) {
            (Backend::Auto, None) => match Driver::gpu(None, true) {
                Err(Error::NoAdapter(_)) => Driver::Cpu(cpu::Level::new()),
                opened => opened?,
            },
            (Backend::Auto | Backend::Gpu, name) => Driver::gpu(name, false)?,
            (backend, Some(_)) => refuse!("an adapter is for the gpu backend, not {backend}"),
            (Backend::Cpu, None) => Driver::Cpu(cpu::Level::new()),
            (Backend::Reference, None) => Driver::Reference,
        };
        let pool = self.threads.map(|count| rayon::ThreadPoolBuilder::new().num_threads(count).build()).transpose();
        let pool = pool.map_err(|error| Error::Resources(format!("cannot start threads: {error}")))?;
        Ok(Renderer { driver, threads: pool.map_or(Threads::SHARED, |pool| Threads(Some(pool))) })
    }
}

pub(crate) enum Driver {
    #[cfg(feature = "gpu")]
    Gpu(Box<Gpu>),
    Cpu(cpu::Level),
    Reference,
}

impl Driver {
    #[cfg(feature = "gpu")]
    fn gpu(name: Option<&str>, hardware_only: bool) -> Result<Self> {
        Ok(Self::Gpu(Box::new(Gpu::open(name, hardware_only)?)))
    }

    #[cfg(not(feature = "gpu"))]
    fn gpu(_: Option<&str>, _: bool) -> Result<Self> {
        Err(Error::NoAdapter("noisekiln was built without its `gpu` feature".into()))
    }
}

/// An open backend. Keep it: it holds the device and its compiled kernels.
///
/// Its `Display` names the backend, or the adapter.
pub struct Renderer {
    pub(crate) driver: Driver,
    pub(crate) threads: Threads,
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
        match self.driver {
            #[cfg(feature = "gpu")]
            Driver::Gpu(_) => Backend::Gpu,
            Driver::Cpu(_) => Backend::Cpu,
            Driver::Reference => Backend::Reference,
        }
    }

    /// The GPU backend's adapter.
    #[cfg(feature = "gpu")]
    pub fn adapter(&self) -> Option<&AdapterInfo> {
        if let Driver::Gpu(gpu) = &self.driver { Some(&gpu.info) } else { None }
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

    pub(crate) fn render_region(&mut self, program: &BoundProgram, region: Region, values: &mut [f32]) -> Result<()> {
        if let (&Driver::Cpu(level), 1) = (&self.driver, self.threads.count()) {
            // This thread would only wait for that one.
            cpu::render(level, program, region, values, None);
            return Ok(());
        }
        self.shared().render(program, region, values)
    }

    pub(crate) fn shared(&mut self) -> Shared<'_> {
        let level = if let Driver::Cpu(level) = self.driver { Some(level) } else { None };
        Shared {
            level,
            #[cfg(feature = "gpu")]
            gpu: if let Driver::Gpu(gpu) = &mut self.driver { Some(std::sync::Mutex::new(gpu)) } else { None },
            threads: &self.threads,
        }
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

/// A renderer that many threads can use at once. They take turns with a GPU.
pub(crate) struct Shared<'a> {
    #[cfg(feature = "gpu")]
    gpu: Option<std::sync::Mutex<&'a mut Gpu>>,
    /// The CPU backend's.
    level: Option<cpu::Level>,
    pub threads: &'a Threads,
}

impl Shared<'_> {
    pub fn render(&self, program: &BoundProgram, region: Region, values: &mut [f32]) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return gpu.lock().map_err(|error| Error::Gpu(error.to_string()))?.render(program, region, values);
        }
        match self.level {
            Some(level) => cpu::render(level, program, region, values, Some(self.threads)),
            None => self.threads.run(|| reference::render(program, region, values)),
        }
        Ok(())
    }

    #[cfg(feature = "export")]
    pub fn backend(&self) -> Backend {
        #[cfg(feature = "gpu")]
        if self.gpu.is_some() {
            return Backend::Gpu;
        }
        if self.level.is_some() { Backend::Cpu } else { Backend::Reference }
    }
}

impl fmt::Display for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.driver {
            #[cfg(feature = "gpu")]
            Driver::Gpu(gpu) => write!(f, "gpu {}", gpu.info),
            _ => self.backend().fmt(f),
        }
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
