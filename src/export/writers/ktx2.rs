//! KTX 2.0. The index runs from the largest level, and the data from the smallest. Each level has every face.

use std::io;

use ktx2::{Format, Header, Index, LevelIndex, dfd};

use super::texture::{Formats, write_levels};
use crate::disk::Sink;
use crate::export::layout::{Layout, Strips};
use crate::threads::Threads;

const FORMATS: Formats<Format> = Formats {
    plain: [
        [Format::R8_UNORM, Format::R8G8_UNORM, Format::R8G8B8A8_UNORM],
        [Format::R16_UNORM, Format::R16G16_UNORM, Format::R16G16B16A16_UNORM],
        [Format::R16_SFLOAT, Format::R16G16_SFLOAT, Format::R16G16B16A16_SFLOAT],
        [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT],
    ],
    srgb: Format::R8G8B8A8_SRGB,
    bc1: [Format::BC1_RGB_UNORM_BLOCK, Format::BC1_RGB_SRGB_BLOCK],
    bc7: [Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK],
    bc4: Format::BC4_UNORM_BLOCK,
    bc5: Format::BC5_UNORM_BLOCK,
    bc6h: Format::BC6H_UFLOAT_BLOCK,
};

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, threads: &Threads, strips: Strips) -> io::Result<()> {
    let (format, of_face) = (layout.texel_format(&FORMATS), layout.level_bytes());
    let lengths: Vec<_> = of_face.iter().map(|bytes| bytes * layout.faces()).collect();
    let (mut basic, type_size) = dfd::Basic::from_format(format).map_err(io::Error::other)?;
    basic.color_primaries = basic.color_primaries.filter(|_| layout.is_color());
    let block = dfd::Block::Basic(basic).to_vec();
    let (dfd_byte_offset, dfd_byte_length) =
        ((Header::LENGTH + lengths.len() * LevelIndex::LENGTH) as u32, 4 + block.len() as u32);

    let (mut offsets, mut end) = (vec![0; lengths.len()], u64::from(dfd_byte_offset + dfd_byte_length));
    for (offset, length) in offsets.iter_mut().zip(&lengths).rev() {
        *offset = end.next_multiple_of(layout.unit().0.max(4) as u64);
        end = *offset + length;
    }
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: layout.size[0],
        pixel_height: layout.size[1],
        pixel_depth: if layout.is_volume { layout.size[2] } else { 0 },
        layer_count: 0,
        face_count: layout.faces() as u32,
        level_count: lengths.len() as u32,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset,
            dfd_byte_length,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    sink.write_all(&header.as_bytes())?;
    for (&byte_offset, &byte_length) in offsets.iter().zip(&lengths) {
        sink.write_all(&LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length }.as_bytes())?;
    }
    sink.write_all(&[&dfd_byte_length.to_le_bytes()[..], &block].concat())?;
    write_levels(layout, sink, threads, |face, level| offsets[level] + face * of_face[level], false, strips)
}
