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
        let size = if self.is_cube { [self.size[0], self.size[1], 1] } else { self.size };
        mips::sizes(size).take(if self.mips { usize::MAX } else { 1 })
    }

    pub(super) fn faces(&self) -> u64 {
        if self.is_cube { 6 } else { 1 }
    }

    /// The bytes in a texel or a block, and the texels along its side.
    pub(super) fn unit(&self) -> (usize, u32) {
        self.blocks().and_then(Compression::block_bytes).map_or((self.coding.pixel_bytes(), 1), |bytes| (bytes, 4))
    }

    /// Of one face, from the largest.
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

/// Writes each face's levels, a few rows at a time. `offset` says where a level of a face starts. With `is_bgra`, the
/// texels are four bytes, and the first and the third change places.
pub(super) fn write_levels(
    layout: &Layout,
    sink: &mut dyn Sink,
    threads: &Threads,
    offset: impl Fn(u64, usize) -> u64,
    is_bgra: bool,
    strips: Strips,
) -> io::Result<()> {
    let mut faces = (0..layout.faces()).map(|face| Face::new(layout, threads, |level| offset(face, level), is_bgra));
    let mut face = faces.next();
    strips(&mut |strip| {
        let (mut values, mut bytes) = (&strip.values[..], &strip.bytes[..]);
        while let Some(own) = face.as_mut().filter(|_| !values.is_empty()) {
            let pixels = own.pixels_left.min(values.len() / layout.coding.channels);
            let (own_values, own_bytes);
            (own_values, values) = values.split_at(pixels * layout.coding.channels);
            (own_bytes, bytes) = bytes.split_at(pixels * layout.coding.pixel_bytes());
            own.add(sink, own_values, own_bytes)?;
            if let Some(whole) = face.take_if(|face| face.pixels_left == 0) {
                whole.finish(sink)?;
                face = faces.next();
            }
        }
        Ok(())
    })
}

/// An image, a volume, or one face of a cubemap, while it is written. Only an alpha cutoff holds its smaller levels in memory.
struct Face<'a> {
    layout: &'a Layout,
    threads: &'a Threads,
    is_bgra: bool,
    pixels_left: usize,
    /// For each level: where its next bytes go, and what compresses them.
    levels: Vec<(u64, Option<Compressor<'a>>)>,
    halvers: Vec<Halver<'a>>,
    coverage: Option<Coverage>,
    held: Vec<Vec<f32>>,
}

impl<'a> Face<'a> {
    fn new(layout: &'a Layout, threads: &'a Threads, offset: impl Fn(usize) -> u64, is_bgra: bool) -> Self {
        let (coding, sizes) = (&layout.coding, Vec::from_iter(layout.level_sizes()));
        let pixels = |size: &[u32; 3]| size.iter().map(|&side| side as usize).product::<usize>();
        let coverage = layout.alpha_cutoff.map(|cutoff| Coverage::new(cutoff, coding.pixel));
        let level =
            |(level, &size)| (offset(level), layout.blocks().map(|blocks| Compressor::new(coding, blocks, size)));
        let held = sizes[1..]
            .iter()
            .filter(|_| coverage.is_some())
            .map(|size| Vec::with_capacity(pixels(size) * coding.channels));
        Self {
            layout,
            threads,
            is_bgra,
            pixels_left: pixels(&sizes[0]),
            levels: sizes.iter().enumerate().map(level).collect(),
            halvers: sizes[..sizes.len() - 1].iter().map(|&size| Halver::new(coding, size)).collect(),
            held: held.collect(),
            coverage,
        }
    }

    fn append(&mut self, sink: &mut dyn Sink, level: usize, rows: &[u8]) -> io::Result<()> {
        let (end, compressor) = &mut self.levels[level];
        let bytes: Cow<_> = match compressor {
            Some(compressor) => self.threads.run(|| compressor.add(rows)).into(),
            None if self.is_bgra => rows.as_chunks().0.iter().flat_map(|&[r, g, b, a]| [b, g, r, a]).collect(),
            None => rows.into(),
        };
        sink.seek(SeekFrom::Start(*end))?;
        *end += bytes.len() as u64;
        sink.write_all(&bytes)
    }

    /// Takes whole rows of the largest level, as computed and as stored.
    fn add(&mut self, sink: &mut dyn Sink, values: &[f32], stored: &[u8]) -> io::Result<()> {
        self.pixels_left -= values.len() / self.layout.coding.channels;
        self.append(sink, 0, stored)?;
        self.coverage.iter_mut().for_each(|coverage| coverage.count(values));
        let (mut rows, mut bytes) = (Cow::from(values), Vec::new());
        for n in 0..self.halvers.len() {
            rows = self.halvers[n].add(&rows).into();
            if self.coverage.is_some() {
                self.held[n].extend_from_slice(&rows);
            } else if !rows.is_empty() {
                self.layout.coding.encode(&rows, &mut bytes);
                self.append(sink, n + 1, &bytes)?;
            }
        }
        Ok(())
    }

    fn finish(mut self, sink: &mut dyn Sink) -> io::Result<()> {
        let (Some(coverage), coding, mut bytes) = (self.coverage.take(), &self.layout.coding, Vec::new()) else {
            return Ok(());
        };
        for (n, mut values) in std::mem::take(&mut self.held).into_iter().enumerate() {
            coverage.keep(&mut values);
            for values in values.chunks(coding.channels << 20) {
                coding.encode(values, &mut bytes);
                self.append(sink, n + 1, &bytes)?;
            }
        }
        Ok(())
    }
}
