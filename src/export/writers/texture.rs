//! What KTX2 and DDS share: levels of tightly packed texels or blocks.

use std::borrow::Cow;
use std::io::{self, SeekFrom};

use super::bc::Compressor;
use crate::disk::Sink;
use crate::export::coverage::Coverage;
use crate::export::format::Compression;
use crate::export::layout::{Layout, Strips};
use crate::export::mips::{self, Halver};
use crate::recipe::Pixel;
use crate::threads::Threads;

impl Layout {
    fn level_sizes(&self) -> impl Iterator<Item = [u32; 3]> {
        mips::sizes(self.size).take(if self.mips { usize::MAX } else { 1 })
    }

    /// The bytes in a texel or a block, and the texels along its side.
    pub(super) fn unit(&self) -> (usize, u32) {
        self.blocks().and_then(Compression::block_bytes).map_or((self.coding.pixel_bytes(), 1), |bytes| (bytes, 4))
    }

    /// From the largest.
    pub(super) fn level_bytes(&self) -> Vec<u64> {
        let (bytes, side) = self.unit();
        let units =
            |[width, height, depth]: [u32; 3]| [width.div_ceil(side), height.div_ceil(side), depth].map(u64::from);
        self.level_sizes().map(|size| bytes as u64 * units(size).iter().product::<u64>()).collect()
    }

    pub(super) fn is_srgb(&self) -> bool {
        self.is_color() && self.coding.pixel == Pixel::U8
    }

    pub(super) fn texel_format<T: Copy>(&self, formats: &Formats<T>) -> T {
        match self.blocks() {
            Some(Compression::Bc1) => formats.bc1[usize::from(self.is_srgb())],
            Some(Compression::Bc4) => formats.bc4,
            Some(Compression::Bc5) => formats.bc5,
            Some(Compression::Bc6h) => formats.bc6h,
            Some(_) => formats.bc7[usize::from(self.is_srgb())],
            None if self.is_srgb() => formats.srgb,
            None => formats.plain[self.coding.pixel as usize][self.coding.stored / 2],
        }
    }
}

/// What a container calls each format of texel.
pub(super) struct Formats<T> {
    /// For u8, u16, f16 and f32: with 1, 2 and 4 channels.
    pub plain: [[T; 3]; 4],
    pub srgb: T,
    /// For data, and then for sRGB.
    pub bc1: [T; 2],
    pub bc7: [T; 2],
    pub bc4: T,
    pub bc5: T,
    pub bc6h: T,
}

/// Writes each level at its offset, a few rows at a time. Only an alpha cutoff holds the smaller ones in memory. With
/// `is_bgra`, the texels are four bytes, and the first and the third change places.
pub(super) fn write_levels(
    layout: &Layout,
    sink: &mut dyn Sink,
    threads: &Threads,
    offsets: &[u64],
    is_bgra: bool,
    strips: Strips,
) -> io::Result<()> {
    let (coding, mut ends, mut bytes) = (&layout.coding, offsets.to_vec(), Vec::new());
    let mut compressors: Vec<_> =
        layout.level_sizes().map(|size| layout.blocks().map(|blocks| Compressor::new(coding, blocks, size))).collect();
    let mut append = |level: usize, rows: &[u8]| {
        let bytes: Cow<_> = match &mut compressors[level] {
            Some(compressor) => threads.run(|| compressor.add(rows)).into(),
            None if is_bgra => rows.as_chunks().0.iter().flat_map(|&[r, g, b, a]| [b, g, r, a]).collect(),
            None => rows.into(),
        };
        sink.seek(SeekFrom::Start(ends[level]))?;
        ends[level] += bytes.len() as u64;
        sink.write_all(&bytes)
    };
    let mut halvers: Vec<_> =
        layout.level_sizes().take(offsets.len() - 1).map(|size| Halver::new(coding, size)).collect();
    let mut coverage = layout.alpha_cutoff.map(|cutoff| Coverage::new(cutoff, coding.pixel));
    let values = |size: [u32; 3]| size.iter().fold(coding.channels, |count, &side| count * side as usize);
    let smaller = layout.level_sizes().skip(1).filter(|_| coverage.is_some());
    let mut held: Vec<_> = smaller.map(|size| Vec::with_capacity(values(size))).collect();
    strips(&mut |strip| {
        append(0, &strip.bytes)?;
        coverage.iter_mut().for_each(|coverage| coverage.count(&strip.values));
        let mut rows = Cow::from(&strip.values);
        for (n, halver) in halvers.iter_mut().enumerate() {
            rows = halver.add(&rows).into();
            if coverage.is_some() {
                held[n].extend_from_slice(&rows);
            } else if !rows.is_empty() {
                coding.encode(&rows, &mut bytes);
                append(n + 1, &bytes)?;
            }
        }
        Ok(())
    })?;
    let Some(coverage) = coverage else { return Ok(()) };
    for (n, mut values) in held.into_iter().enumerate() {
        coverage.keep(&mut values);
        for values in values.chunks(coding.channels << 20) {
            coding.encode(values, &mut bytes);
            append(n + 1, &bytes)?;
        }
    }
    Ok(())
}
