//! OpenEXR, in scan lines. Colour is linear, premultiplied, and tagged with the Rec. 709 primaries; data is untagged.

use std::io::{self};

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::math::Vec2;
use exr::meta::BlockDescription;
use exr::meta::attribute::{AttributeValue, ChannelDescription, Chromaticities, LineOrder, SampleType, Text};
use exr::meta::header::Header;

use super::blocks::{pack_each, zlib};
use crate::disk::Sink;
use crate::export::format::Compression;
use crate::export::layout::{Layout, Strips};
use crate::recipe::RECIPE_KEY;
use crate::threads::Threads;

const REC_709: Chromaticities =
    Chromaticities { red: Vec2(0.64, 0.33), green: Vec2(0.3, 0.6), blue: Vec2(0.15, 0.06), white: Vec2(0.3127, 0.329) };

fn header(layout: &Layout) -> Header {
    // A file lists its channels in the order of their names.
    let names = if layout.coding.stored == 1 { &["Y"] } else { &["A", "B", "G", "R"][4 - layout.coding.stored..] };
    let sample = if layout.coding.value_bytes() == 2 { SampleType::F16 } else { SampleType::F32 };
    let channels = names.iter().map(|&name| ChannelDescription::named(name, sample)).collect();
    let compression = match layout.compression {
        Some(Compression::None) => exr::compression::Compression::Uncompressed,
        _ if layout.row_bytes() > 1 << 18 => exr::compression::Compression::ZIP1,
        _ => exr::compression::Compression::ZIP16,
    };
    let mut header = Header::new("".into(), (layout.size[0] as usize, layout.size[1] as usize), channels)
        .with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    header.shared_attributes.chromaticities = layout.is_color().then_some(REC_709);
    let text = |recipe: &String| AttributeValue::Text(Text::from_slice_unchecked(recipe.as_bytes()));
    header.own_attributes.other.extend(layout.recipe.iter().map(|recipe| (RECIPE_KEY.into(), text(recipe))));
    header
}

/// Each row has its channels one after another, the last first.
fn planes<const N: usize>(layout: &Layout, rows: &[u8]) -> Vec<u8> {
    let (stored, mut planes) = (layout.coding.stored, Vec::with_capacity(rows.len() / N));
    for row in rows.chunks(layout.row_bytes()) {
        for channel in (0..stored).rev() {
            planes.extend(row.as_chunks::<N>().0.chunks_exact(stored).map(|pixel| pixel[channel]));
        }
    }
    planes.into_flattened()
}

/// The `exr` crate's own ZIP has one level, and that is a slow one.
fn zip(planes: Vec<u8>, compression: Compression) -> io::Result<Vec<u8>> {
    let pairs = planes.as_chunks::<2>().0;
    let halves: Vec<_> = pairs.iter().map(|pair| pair[0]).chain(pairs.iter().map(|pair| pair[1])).collect();
    let steps = halves.iter().zip(&halves[1..]).map(|(before, byte)| byte.wrapping_sub(*before).wrapping_add(128));
    let packed = zlib(&std::iter::once(halves[0]).chain(steps).collect::<Vec<_>>(), compression)?;
    // A reader takes a block that is no shorter as not compressed.
    Ok(if packed.len() < planes.len() { packed } else { planes })
}

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, threads: &Threads, strips: Strips) -> io::Result<()> {
    let header = header(layout);
    let rows = header.compression.scan_lines_per_block();
    let pack = |rows: &[u8]| {
        let planes =
            if layout.coding.value_bytes() == 2 { planes::<2>(layout, rows) } else { planes::<4>(layout, rows) };
        match layout.compression.unwrap_or_default() {
            Compression::None => Ok(planes),
            compression => zip(planes, compression),
        }
    };
    let as_io = |error| if let exr::error::Error::Io(error) = error { error } else { io::Error::other(error) };
    // The crate rewords some I/O errors, and ours must come through as they are.
    let (mut blocks, mut outcome) = (0.., Ok(()));
    let written = exr::block::write(sink, [header].into_iter().collect(), true, |_, writer| {
        outcome = pack_each(strips, threads, rows * layout.row_bytes(), pack, |compressed_pixels_le| {
            let index = blocks.next().unwrap_or_default();
            let block = CompressedScanLineBlock { y_coordinate: (index * rows) as i32, compressed_pixels_le };
            writer
                .write_chunk(index, Chunk { layer_index: 0, compressed_block: CompressedBlock::ScanLine(block) })
                .map_err(as_io)
        });
        if outcome.is_ok() { Ok(()) } else { Err(exr::error::Error::Aborted) }
    });
    outcome.and(written.map_err(as_io))
}
