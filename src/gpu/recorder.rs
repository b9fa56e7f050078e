//! Records kernels into the caller's command encoder, on the caller's device.

use std::collections::HashMap;

use super::destination::{Destination, Place, bytes_of};
use super::pipeline::Pipeline;
use super::readback::Readback;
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
        self.pipeline(plan, target).map(drop)
    }

    /// How many pipelines it has compiled. Dropping the recorder frees them.
    pub fn pipeline_count(&self) -> usize {
        self.pipelines.len()
    }

    /// Records a compute pass that writes the plan's pixels, and no others. Each call has parameters of its own, so
    /// one encoder can take any number.
    ///
    /// A destination that cannot take the plan is an [`Error::Target`](crate::Error::Target), and records nothing.
    pub fn record<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        to: impl Into<Destination<'a>>,
    ) -> Result<()> {
        let to = to.into();
        let target = to.check(plan)?;
        match (to.0, target) {
            (Place::Buffer { buffer, offset }, _) => {
                let limits = self.device.limits();
                let slack = offset % u64::from(limits.min_storage_buffer_offset_alignment);
                let size = self.check_binding(slack + bytes_of(plan))?;
                let binding = wgpu::BufferBinding { buffer, offset: offset - slack, size: wgpu::BufferSize::new(size) };
                let placement = Placement { corner_word: slack as u32 / 4, ..Placement::new(plan, target, [0; 3]) };
                self.dispatch(encoder, plan, plan.region, target, &placement, wgpu::BindingResource::Buffer(binding))
            }
            (Place::Texture { texture, mip_level, corner }, Target::Texture3d(format)) if self.is_opengl => {
                self.record_through_copies(encoder, plan, format, texture, mip_level, corner)
            }
            (Place::Texture { texture, mip_level, corner }, Target::Texture3d(_)) => {
                let (view, placement) = (view(texture, mip_level, 0), Placement::new(plan, target, corner));
                self.dispatch(encoder, plan, plan.region, target, &placement, wgpu::BindingResource::TextureView(&view))
            }
            (Place::Texture { texture, mip_level, corner: [x, y, z] }, _) => {
                (z..).zip(slices(plan)).try_for_each(|(layer, slice)| {
                    let (view, placement) = (view(texture, mip_level, layer), Placement::new(plan, target, [x, y, 0]));
                    self.dispatch(encoder, plan, slice, target, &placement, wgpu::BindingResource::TextureView(&view))
                })
            }
        }
    }

    /// Records the plan into a buffer of its own, to be read on the CPU some time after you submit the encoder.
    pub fn read(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) -> Result<Readback> {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let buffer = super::buffer(&self.device, self.check_binding(bytes_of(plan))?, usage);
        self.record(encoder, plan, &buffer)?;
        Ok(Readback::new(&self.device, encoder, &buffer, plan))
    }

    fn check_binding(&self, needed: u64) -> Result<u64, TargetError> {
        let found = self.device.limits().max_storage_buffer_binding_size.min(self.device.limits().max_buffer_size);
        if needed > found { Err(TargetError::Bytes { needed, found }) } else { Ok(needed) }
    }

    fn pipeline(&mut self, plan: &Plan, target: Target) -> Result<(Blueprint, Pipeline)> {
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
        let blueprint = Blueprint::for_engine(plan, self.kind, target, limits.max_uniform_buffer_binding_size as usize);
        let compile = || Pipeline::new(&self.device, &blueprint, Entry::Tile);
        let pipeline = self.pipelines.entry(blueprint.clone()).or_insert_with(compile).clone();
        Ok((blueprint, pipeline))
    }

    fn dispatch(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        piece: Region,
        target: Target,
        placement: &Placement,
        image: wgpu::BindingResource,
    ) -> Result<()> {
        let (blueprint, pipeline) = self.pipeline(plan, target)?;
        let block = blueprint.block(&plan.program, piece, placement);
        pipeline.record(&self.device, encoder, &block, image, blueprint.workgroups(Entry::Tile, piece), None)
    }

    /// OpenGL writes only the first slice of a 3D storage texture, so each goes by way of a 2D one and a buffer.
    fn record_through_copies(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        format: Format,
        texture: &wgpu::Texture,
        mip_level: u32,
        [x, y, z]: [u32; 3],
    ) -> Result<()> {
        if !texture.usage().contains(wgpu::TextureUsages::COPY_DST) {
            return Err(
                TargetError::Usage { needed: "TextureUsages::COPY_DST, since it is 3D and this is OpenGL" }.into()
            );
        }
        let ([width, height, _], target) = (plan.size(), Target::Texture2d(format));
        let flat = super::texture(&self.device, format, [width, height]);
        let texel_bytes = flat.format().block_copy_size(None).expect("each format is a plain colour");
        let row_bytes = (width * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let buffer = &super::buffer(&self.device, u64::from(row_bytes) * u64::from(height), usage);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let (view, placement) = (view(&flat, 0, 0), Placement::new(plan, target, [0; 3]));
        for (z, slice) in (z..).zip(slices(plan)) {
            self.dispatch(encoder, plan, slice, target, &placement, wgpu::BindingResource::TextureView(&view))?;
            encoder.copy_texture_to_buffer(
                flat.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                flat.size(),
            );
            let to =
                wgpu::TexelCopyTextureInfo { mip_level, origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() };
            encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer, layout }, to, flat.size());
        }
        Ok(())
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
