//! The texture that a piece is rendered into, and its way back to the host.

use crate::error::{Error, Result};
use crate::shader::Format;
use crate::view::Region;

pub(super) struct Staging {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    readback: wgpu::Buffer,
    /// f32s in a texel.
    texel: usize,
}

fn texel(channels: usize) -> usize {
    if channels == 1 { 1 } else { 4 }
}

/// Slices are stacked in a 2D texture, since OpenGL writes only the first of a 3D one. Each four channels have a
/// slice of their own.
fn extent(piece: Region, channels: usize) -> wgpu::Extent3d {
    let layers = channels.div_ceil(4) as u32;
    wgpu::Extent3d { width: piece.size[0], height: piece.size[1] * piece.size[2] * layers, depth_or_array_layers: 1 }
}

fn row_bytes(piece: Region, texel: usize) -> u32 {
    (piece.size[0] * 4 * texel as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Staging {
    pub fn new(device: &wgpu::Device, piece: Region, channels: usize) -> Self {
        let texel = texel(channels);
        let format = if texel == 1 { Format::R32Float } else { Format::Rgba32Float };
        let texture = super::texture(device, format, [piece.size[0], extent(piece, channels).height]);
        let size = u64::from(row_bytes(piece, texel)) * u64::from(texture.height());
        let readback = super::buffer(device, size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        Self { view: texture.create_view(&Default::default()), texture, readback, texel }
    }

    pub fn fits(&self, piece: Region, channels: usize) -> bool {
        let needed = extent(piece, channels);
        self.texel == texel(channels) && needed.width <= self.texture.width() && needed.height <= self.texture.height()
    }

    pub fn record_copy(&self, encoder: &mut wgpu::CommandEncoder, piece: Region, channels: usize) {
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(piece, self.texel)), ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), to, extent(piece, channels));
        // A failure to map shows in `read`.
        encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, .., drop);
    }

    /// Copies a mapped piece to its place among a region's values.
    pub fn read(&self, piece: Region, region: Region, channels: usize, values: &mut [f32]) -> Result<()> {
        let mapped = self.readback.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        let [x, y, z] = [0, 1, 2].map(|axis| (piece.corner[axis] - region.corner[axis]) as usize);
        let [width, height, depth] = piece.size.map(|side| side as usize);
        let layers = channels.div_ceil(4);
        for (n, row) in mapped.chunks(row_bytes(piece, self.texel) as usize).take(height * depth * layers).enumerate() {
            let (slice, layer) = (n / height / layers, n / height % layers);
            let (skipped, count) = (4 * layer, (channels - 4 * layer).min(4));
            let first = ((z + slice) * region.size[1] as usize + y + n % height) * region.size[0] as usize + x;
            let (out, row) =
                (&mut values[first * channels..][..width * channels], bytemuck::cast_slice::<u8, f32>(row));
            if channels == 1 {
                out.copy_from_slice(&row[..width]);
            } else {
                out.chunks_exact_mut(channels)
                    .zip(row.chunks_exact(4))
                    .for_each(|(out, texel)| out[skipped..][..count].copy_from_slice(&texel[..count]));
            }
        }
        drop(mapped);
        self.readback.unmap();
        Ok(())
    }
}
