//! DDS with the DX10 header, uncompressed, the largest level first.

use std::io;

use super::texture::write_levels;
use crate::disk::Sink;
use crate::export::layout::{Layout, Strips};

/// `DXGI_FORMAT`s.
const FORMATS: [[u32; 3]; 4] = [[61, 49, 28], [56, 35, 11], [54, 34, 10], [41, 16, 2]];
const R8G8B8A8_UNORM_SRGB: u32 = 29;

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, strips: Strips) -> io::Result<()> {
    let ([width, height, depth], lengths) = (layout.size, layout.level_bytes());
    let volume = |bits: u32| if layout.is_volume { bits } else { 0 };
    let mips = |bits: u32| if lengths.len() > 1 { bits } else { 0 };
    // Caps, height, width, pitch and pixel format; the mip count; the depth.
    let flags = 0x100F | mips(0x2_0000) | volume(0x80_0000);
    // A texture; with mips; of several surfaces.
    let caps = 0x1000 | mips(0x40_0008) | volume(0x8);
    // Straight, or else a channel of data.
    let alpha_mode = if layout.is_color() { 1 } else { 4 * u32::from(layout.coding.channels == 4) };
    let words: [&[u32]; 5] = [
        &[
            u32::from_le_bytes(*b"DDS "),
            124,
            flags,
            height,
            width,
            layout.row_bytes() as u32,
            volume(depth),
            lengths.len() as u32,
        ],
        &[0; 11],
        &[32, 0x4, u32::from_le_bytes(*b"DX10"), 0, 0, 0, 0, 0],
        &[caps, volume(0x20_0000), 0, 0, 0],
        &[layout.texel_format(FORMATS, R8G8B8A8_UNORM_SRGB), 3 + volume(1), 0, 1, alpha_mode],
    ];
    let header: Vec<_> = words.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    sink.write_all(&header)?;
    let offsets: Vec<_> =
        (0..lengths.len()).map(|level| header.len() as u64 + lengths[..level].iter().sum::<u64>()).collect();
    write_levels(layout, sink, &offsets, strips)
}
