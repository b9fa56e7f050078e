//! A place in one of the caller's textures or buffers, and whether a plan fits there.

use crate::error::{Result, TargetError};
use crate::plan::Plan;
use crate::shader::{Format, Target};
use crate::view::Region;

/// Where a [`Recorder`](crate::Recorder) writes. A `&Texture` or a `&Buffer` converts into its own start.
#[derive(Clone, Copy, Debug)]
pub struct Destination<'a>(pub(super) Place<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Place<'a> {
    Texture { texture: &'a wgpu::Texture, mip_level: u32, corner: [u32; 3] },
    Buffer { buffer: &'a wgpu::Buffer, offset: u64 },
}

impl<'a> Destination<'a> {
    /// A box of a 2D or 3D texture's mip level, from this corner. In a 2D texture z is the layer, and a volume takes a
    /// layer for each slice.
    ///
    /// The texture needs `STORAGE_BINDING` and one of the [`Format`]s. On OpenGL, a 3D one needs `COPY_DST` too.
    pub fn texture(texture: &'a wgpu::Texture, mip_level: u32, corner: [u32; 3]) -> Self {
        Self(Place::Texture { texture, mip_level, corner })
    }

    /// A `STORAGE` buffer, from a multiple of 4 bytes on. It gets f32s, laid out as an [`Image`](crate::Image)'s are.
    pub fn buffer(buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self(Place::Buffer { buffer, offset })
    }

    /// Where some whole rows or slices of a plan go, if the plan goes here.
    pub(super) fn of_strip(self, plan: &Plan, strip: Region) -> Self {
        let within = [0, 1, 2].map(|axis| (strip.corner[axis] - plan.region.corner[axis]) as u32);
        match self.0 {
            Place::Texture { texture, mip_level, corner } => {
                Self::texture(texture, mip_level, [0, 1, 2].map(|axis| corner[axis] + within[axis]))
            }
            Place::Buffer { buffer, offset } => {
                let ([width, height, _], [_, y, z]) = (plan.size().map(u64::from), within.map(u64::from));
                Self::buffer(buffer, offset + 4 * (z * height + y) * width * plan.channels() as u64)
            }
        }
    }

    /// What the kernel will write to, if the plan fits.
    pub(super) fn check(&self, plan: &Plan) -> Result<Target> {
        let target = match self.0 {
            Place::Texture { texture, mip_level, corner } => check_texture(plan, texture, mip_level, corner)?,
            Place::Buffer { buffer, offset } => {
                let needed = offset.saturating_add(bytes_of(plan));
                if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
                    return Err(TargetError::Usage { needed: "BufferUsages::STORAGE" }.into());
                } else if needed > buffer.size() {
                    return Err(TargetError::Bytes { needed, found: buffer.size() }.into());
                } else if offset % 4 != 0 {
                    return Err(TargetError::Offset { found: offset }.into());
                }
                Target::Buffer
            }
        };
        target.check(plan).map(|()| target)
    }
}

pub(super) fn bytes_of(plan: &Plan) -> u64 {
    plan.region.pixels().saturating_mul(4 * plan.channels() as u64)
}

fn check_texture(plan: &Plan, texture: &wgpu::Texture, level: u32, corner: [u32; 3]) -> Result<Target, TargetError> {
    let formats = [Format::R32Float, Format::Rgba32Float, Format::Rgba16Float, Format::Rgba8Unorm];
    let format = formats.into_iter().find(|&format| texture.format() == format.into());
    let format = format.ok_or_else(|| TargetError::Format { found: format!("{:?}", texture.format()) })?;
    if !texture.usage().contains(wgpu::TextureUsages::STORAGE_BINDING) {
        return Err(TargetError::Usage { needed: "TextureUsages::STORAGE_BINDING" });
    } else if level >= texture.mip_level_count() {
        return Err(TargetError::Mip { level, found: texture.mip_level_count() });
    }
    let size = texture.size().mip_level_size(level, texture.dimension());
    let found = [size.width, size.height, size.depth_or_array_layers].map(u64::from);
    let needed = [0, 1, 2].map(|axis| u64::from(corner[axis]) + u64::from(plan.size()[axis]));
    match texture.dimension() {
        _ if (0..3).any(|axis| needed[axis] > found[axis]) => Err(TargetError::Size { needed, found }),
        wgpu::TextureDimension::D1 => Err(TargetError::Size { needed, found }),
        wgpu::TextureDimension::D2 => Ok(Target::Texture2d(format)),
        wgpu::TextureDimension::D3 => Ok(Target::Texture3d(format)),
    }
}

impl<'a> From<&'a wgpu::Texture> for Destination<'a> {
    fn from(texture: &'a wgpu::Texture) -> Self {
        Self::texture(texture, 0, [0; 3])
    }
}

impl<'a> From<&'a wgpu::Buffer> for Destination<'a> {
    fn from(buffer: &'a wgpu::Buffer) -> Self {
        Self::buffer(buffer, 0)
    }
}
