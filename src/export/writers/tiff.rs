//! TIFF, in strips, and BigTIFF where 4 GiB may not be enough. The `tiff` crate writes the directory, but cannot
//! compress a strip at a time.

use std::io;

use tiff::encoder::{Rational, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::blocks::{pack_each, zlib};
use crate::disk::Sink;
use crate::export::format::Compression;
use crate::export::layout::{Layout, Strips};
use crate::threads::Threads;

const STRIP_BYTES: usize = 1 << 18;

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, threads: &Threads, strips: Strips) -> io::Result<()> {
    // The margin is for data that compressing makes longer.
    let written = if layout.pixels() * layout.coding.pixel_bytes() as u64 > 4_000_000_000 {
        write_as::<TiffKindBig>(layout, sink, threads, strips)
    } else {
        write_as::<TiffKindStandard>(layout, sink, threads, strips)
    };
    written.map_err(as_io)
}

fn as_io(error: TiffError) -> io::Error {
    if let TiffError::IoError(error) = error { error } else { io::Error::other(error) }
}

/// Each value less the one to its left. Floats are first spread into planes of bytes, the most significant first.
fn predict(layout: &Layout, row: &[u8], out: &mut Vec<u8>) {
    let (stored, size) = (layout.coding.stored, layout.coding.value_bytes());
    if size == 2 && !layout.coding.pixel.is_float() {
        let levels = row.as_chunks::<2>().0;
        let step =
            |(left, level): (&[u8; 2], &[u8; 2])| u16::from_le_bytes(*level).wrapping_sub(u16::from_le_bytes(*left));
        out.extend_from_slice(levels[..stored].as_flattened());
        out.extend(levels.iter().zip(&levels[stored..]).flat_map(|pair| step(pair).to_le_bytes()));
    } else {
        let mut planes = Vec::with_capacity(row.len());
        (0..size).rev().for_each(|byte| planes.extend(row.chunks_exact(size).map(|value| value[byte])));
        out.extend_from_slice(&planes[..stored]);
        out.extend(planes.iter().zip(&planes[stored..]).map(|(left, byte)| byte.wrapping_sub(*left)));
    }
}

pub(super) fn write_as<K: TiffKind>(
    layout: &Layout,
    sink: &mut dyn Sink,
    threads: &Threads,
    strips: Strips,
) -> TiffResult<()> {
    let (coding, compression) = (&layout.coding, layout.compression.unwrap_or_default());
    let rows = (STRIP_BYTES / layout.row_bytes()).clamp(1, layout.size[1] as usize);
    let pack = |rows: &[u8]| {
        if compression == Compression::None {
            return Ok(rows.to_vec());
        }
        let mut predicted = Vec::with_capacity(rows.len());
        rows.chunks(layout.row_bytes()).for_each(|row| predict(layout, row, &mut predicted));
        zlib(&predicted, compression)
    };
    let mut encoder = TiffEncoder::<_, K>::new_generic(sink)?;
    let mut directory = encoder.image_directory()?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    pack_each(strips, threads, rows * layout.row_bytes(), pack, |strip| {
        offsets.push(directory.write_data(&strip[..]).and_then(K::convert_offset).map_err(as_io)?);
        lengths.push(K::convert_offset(strip.len() as u64).map_err(as_io)?);
        // What follows must start on a word.
        directory.write_data(&[0u8][..strip.len() % 2]).map(drop).map_err(as_io)
    })?;

    let (is_packed, is_float) = (compression != Compression::None, coding.pixel.is_float());
    for (tag, value) in
        [(Tag::ImageWidth, layout.size[0]), (Tag::ImageLength, layout.size[1]), (Tag::RowsPerStrip, rows as u32)]
    {
        directory.write_tag(tag, value)?;
    }
    let shorts = [
        (Tag::SamplesPerPixel, vec![coding.stored as u16]),
        (Tag::BitsPerSample, vec![8 * coding.value_bytes() as u16; coding.stored]),
        (Tag::SampleFormat, vec![if is_float { 3 } else { 1 }; coding.stored]),
        // Grey with black at zero, or RGB.
        (Tag::PhotometricInterpretation, vec![if coding.stored == 1 { 1 } else { 2 }]),
        (Tag::PlanarConfiguration, vec![1]),
        (Tag::ResolutionUnit, vec![1]),
        (Tag::Compression, vec![if is_packed { 8 } else { 1 }]),
        (Tag::Predictor, Vec::from_iter(is_packed.then_some(if is_float { 3 } else { 2 }))),
        // Straight alpha, or unspecified data.
        (Tag::ExtraSamples, vec![if layout.is_color() { 2 } else { 0 }; coding.stored / 4]),
    ];
    for (tag, values) in shorts.iter().filter(|(_, values)| !values.is_empty()) {
        directory.write_tag(*tag, &values[..])?;
    }
    for tag in [Tag::XResolution, Tag::YResolution] {
        directory.write_tag(tag, Rational { n: 1, d: 1 })?;
    }
    directory.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    directory.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    directory.finish()
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use tiff::decoder::{Decoder, DecodingResult};

    use super::*;
    use crate::export::coding::Coding;
    use crate::export::format::Format;
    use crate::export::layout::Strip;
    use crate::recipe::{Kind, Pixel};

    #[test]
    fn a_big_tiff_reads_back() {
        let coding = Coding::new(Format::Tiff, Pixel::U8, Kind::Data, 1, [0.0, 1.0], false);
        let layout =
            Layout { compression: Some(Compression::None), ..Layout::still(Format::Tiff, [999, 600, 1], coding) };
        let strip = Strip { values: Vec::new(), bytes: (0..999 * 600).map(|n| (n % 251) as u8).collect() };
        let mut file = Cursor::new(Vec::new());
        write_as::<TiffKindBig>(&layout, &mut file, &Threads::SHARED, &mut |take| take(&strip)).unwrap();
        assert_eq!(file.get_ref()[..4], *b"II+\0");
        let read = Decoder::new(Cursor::new(file.into_inner())).unwrap().read_image().unwrap();
        assert!(matches!(read, DecodingResult::U8(bytes) if bytes == strip.bytes));
    }
}
