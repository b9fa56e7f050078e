//! DDS, face by face, the largest level first. It has the legacy header, which every reader knows, unless only the DX10 one can say what
//! it holds.

use std::io;

use super::texture::{Formats, write_levels};
use crate::disk::Sink;
use crate::export::layout::{Layout, Strips};
use crate::threads::Threads;

/// `DXGI_FORMAT`s.
const FORMATS: Formats<u32> = Formats {
    plain: [[61, 49, 28], [56, 35, 11], [54, 34, 10], [41, 16, 2]],
    srgb: 29,
    bc1: [71, 72],
    bc7: [98, 99],
    bc4: 80,
    bc5: 83,
    bc6h: 95,
};

/// A `DDS_PIXELFORMAT` after its size: flags, a four-character code, the bits in a texel, and each channel's mask.
type PixelFormat = [u32; 7];

const fn code(code: u32) -> Option<PixelFormat> {
    Some([0x4, code, 0, 0, 0, 0, 0])
}

const fn named(name: &[u8; 4]) -> Option<PixelFormat> {
    code(u32::from_le_bytes(*name))
}

const BGRA: Option<PixelFormat> = Some([0x41, 0, 32, 0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]);

/// The codes that are numbers are `D3DFORMAT`s. One or two channels of integers would need masks or a luminance, which
/// some readers, Bevy's among them, do not take.
const LEGACY_FORMATS: Formats<Option<PixelFormat>> = Formats {
    plain: [
        [None, None, BGRA],
        [None, None, code(36)],
        [code(111), code(112), code(113)],
        [code(114), code(115), code(116)],
    ],
    srgb: BGRA,
    bc1: [named(b"DXT1"); 2],
    bc7: [None; 2],
    bc4: named(b"ATI1"),
    bc5: named(b"ATI2"),
    bc6h: None,
};

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, threads: &Threads, strips: Strips) -> io::Result<()> {
    let ([width, height, depth], lengths) = (layout.size, layout.level_bytes());
    let volume = |bits: u32| if layout.is_volume { bits } else { 0 };
    let cube = |bits: u32| if layout.is_cube { bits } else { 0 };
    let mips = |bits: u32| if lengths.len() > 1 { bits } else { 0 };
    // A row's bytes or, for blocks, the first level's.
    let (pitch_flag, pitch) =
        if layout.blocks().is_some() { (0x8_0000, lengths[0]) } else { (0x8, layout.row_bytes() as u64) };
    // Caps, height, width and pixel format; the mip count; the depth.
    let flags = 0x1007 | pitch_flag | mips(0x2_0000) | volume(0x80_0000);
    // A texture; with mips; of several surfaces.
    let caps = 0x1000 | mips(0x40_0008) | volume(0x8) | cube(0x8);
    let has_fourth_of_data = !layout.is_color() && layout.coding.channels == 4;
    let legacy = layout.texel_format(&LEGACY_FORMATS);
    let legacy = legacy.filter(|_| !layout.has_dx10_header.unwrap_or(layout.is_srgb() || has_fourth_of_data));
    // Straight, or else a channel of data.
    let alpha_mode = if layout.is_color() { 1 } else { 4 * u32::from(has_fourth_of_data) };
    let dx10 = [layout.texel_format(&FORMATS), 3 + volume(1), cube(0x4), 1, alpha_mode];
    let words: [&[u32]; 6] = [
        &[u32::from_le_bytes(*b"DDS "), 124, flags, height, width, pitch as u32, volume(depth), lengths.len() as u32],
        &[0; 11],
        &[32],
        &legacy.or(named(b"DX10")).unwrap_or_default(),
        &[caps, volume(0x20_0000) | cube(0xFE00), 0, 0, 0],
        if legacy.is_some() { &[] } else { &dx10 },
    ];
    let header: Vec<_> = words.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    sink.write_all(&header)?;
    let before = |level: usize| lengths[..level].iter().sum::<u64>();
    let offset = |face, level| header.len() as u64 + face * before(lengths.len()) + before(level);
    write_levels(layout, sink, threads, offset, legacy == BGRA, strips)
}
