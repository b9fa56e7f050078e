//! The dispatches that fill the caller's textures and buffers, gathered so that either all are recorded or none.

use super::destination::{Destination, Place, bytes_of};
use super::pipeline::{BoundDispatch, record_pass};
use crate::error::{Result, TargetError};
use crate::plan::Plan;
use crate::shader::{Format, Placement, Target};
use crate::view::Region;

pub(super) struct Recording {
    device: wgpu::Device,
    is_opengl: bool,
    /// Only a relay's copy ends a pass early.
    passes: Vec<(Vec<BoundDispatch>, Relay, wgpu::TexelCopyTextureInfoBase<wgpu::Texture>)>,
    dispatches: Vec<BoundDispatch>,
}

impl Recording {
    pub fn new(device: &wgpu::Device, is_opengl: bool) -> Self {
        Self { device: device.clone(), is_opengl, passes: Vec::new(), dispatches: Vec::new() }
    }

    /// Adds what writes a plan to a destination that has been checked, and is this target. `bind` makes the dispatch for
    /// all the plan's pixels or for one slice of them.
    pub fn add(
        &mut self,
        plan: &Plan,
        (to, target): (Destination, Target),
        mut bind: impl FnMut(Region, wgpu::BindingResource, Placement) -> Result<BoundDispatch>,
    ) -> Result<()> {
        let mut bind_texture = |piece, view: wgpu::TextureView, corner| {
            bind(piece, wgpu::BindingResource::TextureView(&view), Placement::new(plan, target, corner))
        };
        match (to.0, target) {
            (Place::Buffer { buffer, offset }, _) => {
                let slack = offset % u64::from(self.device.limits().min_storage_buffer_offset_alignment);
                let size = wgpu::BufferSize::new(check_binding(&self.device, slack + bytes_of(plan))?);
                let image = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: offset - slack, size });
                let placement = Placement { corner_word: slack as u32 / 4, ..Placement::new(plan, target, [0; 3]) };
                self.dispatches.push(bind(plan.region, image, placement)?);
            }
            (Place::Texture { texture, mip_level, corner: [x, y, z] }, Target::Texture3d(format)) if self.is_opengl => {
                let relay = Relay::new(&self.device, texture, format, plan.size())?;
                for (z, slice) in (z..).zip(slices(plan)) {
                    self.dispatches.push(bind_texture(slice, view(&relay.flat, 0, 0), [0; 3])?);
                    let origin = wgpu::Origin3d { x, y, z };
                    let (texture, aspect) = (texture.clone(), wgpu::TextureAspect::All);
                    let to = wgpu::TexelCopyTextureInfoBase { texture, mip_level, origin, aspect };
                    self.passes.push((std::mem::take(&mut self.dispatches), relay.clone(), to));
                }
            }
            (Place::Texture { texture, mip_level, corner }, Target::Texture3d(_)) => {
                self.dispatches.push(bind_texture(plan.region, view(texture, mip_level, 0), corner)?);
            }
            (Place::Texture { texture, mip_level, corner: [x, y, z] }, _) => {
                for (layer, slice) in (z..).zip(slices(plan)) {
                    self.dispatches.push(bind_texture(slice, view(texture, mip_level, layer), [x, y, 0])?);
                }
            }
        }
        Ok(())
    }

    pub fn record(self, encoder: &mut wgpu::CommandEncoder) {
        for (dispatches, relay, wgpu::TexelCopyTextureInfoBase { texture, mip_level, origin, aspect }) in self.passes {
            record_pass(encoder, &dispatches, None);
            relay.record_copy(encoder, wgpu::TexelCopyTextureInfo { texture: &texture, mip_level, origin, aspect });
        }
        record_pass(encoder, &self.dispatches, None);
    }
}

/// The most bytes of a storage buffer that a kernel can be given.
pub(super) fn max_binding(device: &wgpu::Device) -> u64 {
    device.limits().max_storage_buffer_binding_size.min(device.limits().max_buffer_size)
}

pub(super) fn check_binding(device: &wgpu::Device, needed: u64) -> Result<u64, TargetError> {
    let found = max_binding(device);
    if needed > found { Err(TargetError::Bytes { needed, found }) } else { Ok(needed) }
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
