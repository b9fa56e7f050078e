//! Records kernels into the caller's command encoder, on the caller's device.

use std::borrow::Borrow;
use std::collections::HashMap;

use super::destination::{Destination, Place, bytes_of};
use super::pipeline::{BoundDispatch, Pipeline, record_pass};
use super::readback::Readback;
use super::stamps::Stamps;
use crate::error::{Result, TargetError, refuse};
use crate::plan::Plan;
use crate::shader::{AdapterKind, Blueprint, Entry, Format, Placement, Target};
use crate::view::Region;

/// Writes plans into your own textures and buffers, on your own device, with no readback.
///
/// It only records: it never submits, polls or blocks, and leaves the device's error handler alone. WebGPU's default
/// limits suffice. It keeps a pipeline for each structure of plan that it has met, so changing a number or the chunk
/// compiles nothing, unless it starts or stops the evolving or the tiling.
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
        }
    }

    /// Compiles now what [`record`](Self::record) would compile at its first use of this plan and kind of target.
    pub fn prepare(&mut self, plan: &Plan, target: Target) -> Result<()> {
        target.check(plan)?;
        self.blueprint(plan, target).map(|blueprint| _ = self.pipeline(&blueprint))
    }

    /// How many pipelines it has compiled. Dropping the recorder frees them.
    pub fn pipeline_count(&self) -> usize {
        self.pipelines.len()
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
        // Only a relay's copy ends a pass early.
        let (mut passes, mut dispatches) = (Vec::new(), Vec::new());
        for (plan, to) in plans {
            let (plan, target) = (plan.borrow(), to.check(plan.borrow())?);
            let blueprint = self.blueprint(plan, target)?;
            match (to.0, target) {
                (Place::Buffer { buffer, offset }, _) => {
                    dispatches.push(self.bind_buffer(&blueprint, plan, buffer, offset)?.0);
                }
                (Place::Texture { texture, mip_level, corner: [x, y, z] }, Target::Texture3d(format))
                    if self.is_opengl =>
                {
                    let relay = Relay::new(&self.device, texture, format, plan.size())?;
                    for (z, slice) in (z..).zip(slices(plan)) {
                        dispatches.push(self.bind_texture(
                            &blueprint,
                            plan,
                            slice,
                            &view(&relay.flat, 0, 0),
                            [0; 3],
                        )?);
                        let origin = wgpu::Origin3d { x, y, z };
                        let to = wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
                        passes.push((std::mem::take(&mut dispatches), relay.clone(), to));
                    }
                }
                (Place::Texture { texture, mip_level, corner }, Target::Texture3d(_)) => {
                    dispatches.push(self.bind_texture(
                        &blueprint,
                        plan,
                        plan.region,
                        &view(texture, mip_level, 0),
                        corner,
                    )?);
                }
                (Place::Texture { texture, mip_level, corner: [x, y, z] }, _) => {
                    for (layer, slice) in (z..).zip(slices(plan)) {
                        dispatches.push(self.bind_texture(
                            &blueprint,
                            plan,
                            slice,
                            &view(texture, mip_level, layer),
                            [x, y, 0],
                        )?);
                    }
                }
            }
        }
        for (dispatches, relay, to) in passes {
            record_pass(encoder, &dispatches, None);
            relay.record_copy(encoder, to);
        }
        record_pass(encoder, &dispatches, None);
        Ok(())
    }

    /// Records the plan into a buffer of its own, to be read on the CPU some time after you submit the encoder.
    pub fn read(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) -> Result<Readback> {
        let bytes = self.check_binding(bytes_of(plan))?;
        Target::Buffer.check(plan)?;
        let buffer = super::buffer(&self.device, bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        let (dispatch, stamps) = self.bind_buffer(&self.blueprint(plan, Target::Buffer)?, plan, &buffer, 0)?;
        record_pass(encoder, &[dispatch], None);
        Ok(Readback::new(&self.device, encoder, &buffer, stamps, plan))
    }

    fn check_binding(&self, needed: u64) -> Result<u64, TargetError> {
        let found = self.device.limits().max_storage_buffer_binding_size.min(self.device.limits().max_buffer_size);
        if needed > found { Err(TargetError::Bytes { needed, found }) } else { Ok(needed) }
    }

    fn blueprint(&self, plan: &Plan, target: Target) -> Result<Blueprint> {
        let limits = self.device.limits();
        if limits.max_compute_invocations_per_workgroup < 128 || limits.max_compute_workgroup_storage_size < 16384 {
            refuse!(
                "the device must have compute shaders, with 128 invocations and 16 KiB a workgroup: ask for wgpu::Limits::default()"
            );
        }
        let target = match target {
            Target::Texture3d(format) if self.is_opengl => Target::Texture2d(format),
            _ => target,
        };
        let blueprint =
            Blueprint::for_engine(plan, self.kind, target, limits.max_uniform_buffer_binding_size as usize)?;
        // Only `read` looks at the stamps, but it shares its pipelines with any other buffer.
        Ok(if target == Target::Buffer { blueprint.stamped() } else { blueprint })
    }

    fn pipeline(&mut self, blueprint: &Blueprint) -> Pipeline {
        let compile = || Pipeline::new(&self.device, blueprint, Entry::Tile);
        self.pipelines.entry(blueprint.clone()).or_insert_with(compile).clone()
    }

    fn bind_buffer(
        &mut self,
        blueprint: &Blueprint,
        plan: &Plan,
        buffer: &wgpu::Buffer,
        offset: u64,
    ) -> Result<(BoundDispatch, Stamps)> {
        let workgroups = blueprint.workgroups(Entry::Tile, plan.region);
        let stamps = Stamps::new(&self.device, workgroups);
        let slack = offset % u64::from(self.device.limits().min_storage_buffer_offset_alignment);
        let size = wgpu::BufferSize::new(self.check_binding(slack + bytes_of(plan))?);
        let image = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: offset - slack, size });
        let placement = Placement {
            corner_word: slack as u32 / 4,
            stamp: stamps.number,
            ..Placement::new(plan, Target::Buffer, [0; 3])
        };
        let block = blueprint.block(&plan.program, plan.region, &placement);
        Ok((self.pipeline(blueprint).bind(&self.device, &block, image, Some(&stamps), workgroups)?, stamps))
    }

    fn bind_texture(
        &mut self,
        blueprint: &Blueprint,
        plan: &Plan,
        piece: Region,
        view: &wgpu::TextureView,
        corner: [u32; 3],
    ) -> Result<BoundDispatch> {
        let block = blueprint.block(&plan.program, piece, &Placement::new(plan, blueprint.target, corner));
        let image = wgpu::BindingResource::TextureView(view);
        self.pipeline(blueprint).bind(&self.device, &block, image, None, blueprint.workgroups(Entry::Tile, piece))
    }
}

/// OpenGL writes only the first slice of a 3D storage texture, so each goes by way of a 2D one and a buffer.
#[derive(Clone)]
struct Relay {
    flat: wgpu::Texture,
    buffer: wgpu::Buffer,
    row_bytes: u32,
}

impl Relay {
    fn new(device: &wgpu::Device, to: &wgpu::Texture, format: Format, [width, height, _]: [u32; 3]) -> Result<Self> {
        if !to.usage().contains(wgpu::TextureUsages::COPY_DST) {
            return Err(
                TargetError::Usage { needed: "TextureUsages::COPY_DST, since it is 3D and this is OpenGL" }.into()
            );
        }
        let flat = super::texture(device, format, [width, height]);
        let texel_bytes = flat.format().block_copy_size(None).expect("each format is a plain colour");
        let row_bytes = (width * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        Ok(Self { flat, buffer: super::buffer(device, u64::from(row_bytes) * u64::from(height), usage), row_bytes })
    }

    fn record_copy(&self, encoder: &mut wgpu::CommandEncoder, to: wgpu::TexelCopyTextureInfo) {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.row_bytes), ..Default::default() };
        let between = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(self.flat.as_image_copy(), between, self.flat.size());
        encoder.copy_buffer_to_texture(between, to, self.flat.size());
    }
}

fn slices(plan: &Plan) -> impl Iterator<Item = Region> + use<> {
    plan.region.split([plan.size()[0], plan.size()[1], 1])
}

/// One mip level of a 3D texture, or of one layer of a 2D one.
fn view(texture: &wgpu::Texture, mip_level: u32, layer: u32) -> wgpu::TextureView {
    let is_solid = texture.dimension() == wgpu::TextureDimension::D3;
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(if is_solid { wgpu::TextureViewDimension::D3 } else { wgpu::TextureViewDimension::D2 }),
        usage: Some(wgpu::TextureUsages::STORAGE_BINDING),
        base_mip_level: mip_level,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}
