//! Records kernels into the caller's command encoder, on the caller's device.

use std::borrow::Borrow;
use std::collections::HashMap;

use super::destination::{Destination, bytes_of};
use super::pipeline::{BoundDispatch, Pipeline, record_pass};
use super::readback::Readback;
use super::recording::{Recording, check_binding, max_binding};
use super::stamps::Stamps;
use super::uploads::Uploads;
use crate::error::{Result, refuse};
use crate::plan::{Plan, PlanSet};
use crate::shader::{AdapterKind, Blueprint, Entry, Interleaved, Placement, Splitter, Target, joint_for_a_kernel};
use crate::view::Region;

/// The most that the buffer between a set's kernel and its destinations holds. More is drawn in strips.
const JOINT_BYTES: u64 = 32 << 20;

/// Writes plans into your own textures and buffers, on your own device, with no readback.
///
/// It only records: it never submits, polls or blocks, and leaves the device's error handler alone. WebGPU's default
/// limits suffice. It keeps a pipeline for each structure of plan that it has met, so changing a number or the chunk
/// compiles nothing, unless it starts or stops the evolving or the tiling. It uploads a plan's rasters once, and
/// [bakes](crate::Renderer::bake) them first if nothing has.
///
/// ```no_run
/// use noisekiln::{Plan, Recipe, Recorder, View, wgpu};
///
/// fn fill(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> noisekiln::Result<()> {
///     let plan = Plan::new(Recipe::open("marble")?, &View::new(texture.width(), texture.height()))?;
///     let mut encoder = device.create_command_encoder(&Default::default());
///     Recorder::new(device).record(&mut encoder, &plan, texture)?;
///     queue.submit([encoder.finish()]);
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Recorder {
    device: wgpu::Device,
    kind: AdapterKind,
    is_opengl: bool,
    pipelines: HashMap<Blueprint, Pipeline>,
    splitters: HashMap<Splitter, Pipeline>,
    joint_buffer: Option<wgpu::Buffer>,
    uploads: Uploads,
}

impl Recorder {
    /// Compiles nothing yet.
    pub fn new(device: &wgpu::Device) -> Self {
        let info = device.adapter_info();
        Self {
            device: device.clone(),
            kind: if info.device_type == wgpu::DeviceType::Cpu { AdapterKind::Software } else { AdapterKind::Hardware },
            is_opengl: info.backend == wgpu::Backend::Gl,
            pipelines: HashMap::new(),
            splitters: HashMap::new(),
            joint_buffer: None,
            uploads: Uploads::default(),
        }
    }

    /// Compiles, bakes and uploads now what [`record`](Self::record) would at its first use of this plan and kind of target.
    pub fn prepare(&mut self, plan: &Plan, target: Target) -> Result<()> {
        target.check(plan)?;
        self.uploads.of(&self.device, &plan.program)?;
        self.blueprint(plan, target).map(|blueprint| _ = self.pipeline(&blueprint))
    }

    /// How many pipelines it has compiled. Dropping the recorder frees them.
    pub fn pipeline_count(&self) -> usize {
        self.pipelines.len() + self.splitters.len()
    }

    /// Records a compute pass that writes the plan's pixels, and no others. Each call has parameters of its own, so
    /// one encoder can take many. Past a few hundred, use [`record_all`](Self::record_all).
    ///
    /// A destination that cannot take the plan is an [`Error::Target`](crate::Error::Target), and records nothing.
    pub fn record<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        to: impl Into<Destination<'a>>,
    ) -> Result<()> {
        self.record_all(encoder, [(plan, to.into())])
    }

    /// The same for any number of plans, in order and all in one pass. Metal loses the device when an encoder has more
    /// than about 2000 passes. If one plan is refused, none is recorded.
    pub fn record_all<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plans: impl IntoIterator<Item = (impl Borrow<Plan>, Destination<'a>)>,
    ) -> Result<()> {
        let mut recording = Recording::new(&self.device, self.is_opengl);
        for (plan, to) in plans {
            self.add(&mut recording, plan.borrow(), to)?;
        }
        recording.record(encoder);
        Ok(())
    }

    /// As [`prepare`](Self::prepare), for [`record_set`](Self::record_set) with a kind of target for each map.
    pub fn prepare_set(&mut self, set: &PlanSet, targets: &[Target]) -> Result<()> {
        set.check_count("targets", targets.len())?;
        let mut maps = set.plans().iter().zip(targets);
        let Some(joint) = joint_for_a_kernel(set) else {
            return maps.try_for_each(|(plan, &target)| self.prepare(plan, target));
        };
        maps.try_for_each(|(plan, &target)| target.check(plan).map(|()| _ = self.splitter(plan, target)))?;
        self.prepare(joint, Target::Buffer)
    }

    /// Records each map of a set into a destination of its own, with its own format and range, and computes what the
    /// maps share once. If one destination is refused, nothing is recorded.
    ///
    /// One kernel draws all the maps into a buffer of up to 32 MiB, which the recorder keeps, and a small one then fills
    /// each destination from that. So there can be any number of them, and several can be parts of one texture.
    pub fn record_set<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        set: &PlanSet,
        to: impl IntoIterator<Item = impl Into<Destination<'a>>>,
    ) -> Result<()> {
        let (plans, to) = (set.plans(), Vec::from_iter(to.into_iter().map(Into::into)));
        set.check_count("destinations", to.len())?;
        let Some(joint) = joint_for_a_kernel(set) else { return self.record_all(encoder, plans.iter().zip(to)) };
        let targets = plans.iter().zip(&to).map(|(plan, to)| to.check(plan)).collect::<Result<Vec<_>>>()?;
        let mut recording = Recording::new(&self.device, self.is_opengl);
        let pixels = JOINT_BYTES.min(max_binding(&self.device)) / 4 / joint.channels() as u64;
        for region in joint.region.strips(pixels as u32) {
            let (strip, mut first_channel) = (joint.of_region(region), 0);
            let drawn = self.joint_buffer(check_binding(&self.device, bytes_of(&strip))?);
            self.add(&mut recording, &strip, Destination::from(&drawn))?;
            for ((plan, to), &target) in plans.iter().zip(&to).zip(&targets) {
                let from = Interleaved { region, stride: joint.channels(), first_channel };
                let pipeline = self.splitter(plan, target);
                recording.add(
                    &plan.of_region(region),
                    (to.of_strip(plan, region), target),
                    |piece, image, placement| {
                        let (block, workgroups) = Splitter::dispatch(from, piece, &placement);
                        pipeline.bind(&self.device, &block, image, &[Some(&drawn)], workgroups)
                    },
                )?;
                first_channel += plan.channels();
            }
        }
        recording.record(encoder);
        Ok(())
    }

    /// Records the plan into a buffer of its own, to be read on the CPU some time after you submit the encoder.
    pub fn read(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) -> Result<Readback> {
        let bytes = check_binding(&self.device, bytes_of(plan))?;
        Target::Buffer.check(plan)?;
        let buffer = super::buffer(&self.device, bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        let (blueprint, placement) =
            (self.blueprint(plan, Target::Buffer)?, Placement::new(plan, Target::Buffer, [0; 3]));
        let (dispatch, stamps) = self.bind(&blueprint, plan, plan.region, buffer.as_entire_binding(), placement)?;
        record_pass(encoder, &[dispatch], None);
        Ok(Readback::new(&self.device, encoder, &buffer, stamps.expect("a buffer's kernel has stamps"), plan))
    }

    fn add(&mut self, recording: &mut Recording, plan: &Plan, to: Destination) -> Result<()> {
        let target = to.check(plan)?;
        let blueprint = self.blueprint(plan, target)?;
        recording.add(plan, (to, target), |piece, image, placement| {
            self.bind(&blueprint, plan, piece, image, placement).map(|(dispatch, _)| dispatch)
        })
    }

    /// What a kernel writes to on its way to this target.
    fn written(&self, target: Target) -> Target {
        match target {
            Target::Texture3d(format) if self.is_opengl => Target::Texture2d(format),
            _ => target,
        }
    }

    fn blueprint(&self, plan: &Plan, target: Target) -> Result<Blueprint> {
        let limits = self.device.limits();
        if limits.max_compute_invocations_per_workgroup < 128 || limits.max_compute_workgroup_storage_size < 16384 {
            refuse!(
                "the device must have compute shaders, with 128 invocations and 16 KiB a workgroup: ask for wgpu::Limits::default()"
            );
        }
        let target = self.written(target);
        let blueprint =
            Blueprint::for_engine(plan, self.kind, target, limits.max_uniform_buffer_binding_size as usize)?;
        // Only `read` looks at the stamps, but it shares its pipelines with any other buffer.
        Ok(if target == Target::Buffer { blueprint.stamped() } else { blueprint })
    }

    fn pipeline(&mut self, blueprint: &Blueprint) -> Pipeline {
        let compile = || Pipeline::new(&self.device, blueprint, Entry::Tile);
        self.pipelines.entry(blueprint.clone()).or_insert_with(compile).clone()
    }

    fn splitter(&mut self, plan: &Plan, target: Target) -> Pipeline {
        let splitter = Splitter::new(plan, self.written(target));
        self.splitters.entry(splitter).or_insert_with(|| Pipeline::of_splitter(&self.device, &splitter)).clone()
    }

    /// A buffer of at least this size. Dispatches run in order, so one serves every strip of every set.
    fn joint_buffer(&mut self, bytes: u64) -> wgpu::Buffer {
        let kept = self.joint_buffer.take().filter(|kept| kept.size() >= bytes);
        let buffer = kept.unwrap_or_else(|| super::buffer(&self.device, bytes, wgpu::BufferUsages::STORAGE));
        self.joint_buffer.insert(buffer).clone()
    }

    fn bind(
        &mut self,
        blueprint: &Blueprint,
        plan: &Plan,
        piece: Region,
        image: wgpu::BindingResource,
        placement: Placement,
    ) -> Result<(BoundDispatch, Option<Stamps>)> {
        let workgroups = blueprint.workgroups(Entry::Tile, piece);
        let stamps = blueprint.stamps.then(|| Stamps::new(&self.device, workgroups));
        let (stamp, buffer) = stamps.as_ref().map(|stamps| (stamps.number, &stamps.buffer)).unzip();
        let block = blueprint.block(&plan.program, piece, &Placement { stamp: stamp.unwrap_or(0), ..placement });
        let rasters = self.uploads.of(&self.device, &plan.program)?;
        Ok((
            self.pipeline(blueprint).bind(&self.device, &block, image, &[rasters.as_ref(), buffer], workgroups)?,
            stamps,
        ))
    }
}
