//! Block compression: the rows of a texture's level into BC1 to BC7.

use block_compression::encode::{compress_rgba8, compress_rgba16};
use block_compression::{BC6HSettings, BC7Settings, CompressionVariant};
use half::f16;
use rayon::prelude::*;

use crate::export::coding::Coding;
use crate::export::format::Compression;

/// Takes a level's rows in order, and gives its blocks as each row of those is finished.
pub(super) struct Compressor<'a> {
    coding: &'a Coding,
    variant: CompressionVariant,
    size: [usize; 2],
    /// Rows that do not yet make a row of blocks.
    held: Vec<u8>,
    /// Where in its slice the first of those is.
    line: usize,
}

impl<'a> Compressor<'a> {
    pub fn new(coding: &'a Coding, blocks: Compression, [width, height, _]: [u32; 3]) -> Self {
        let variant = match blocks {
            Compression::Bc1 => CompressionVariant::BC1,
            Compression::Bc4 => CompressionVariant::BC4,
            Compression::Bc5 => CompressionVariant::BC5,
            Compression::Bc6h => CompressionVariant::BC6H(BC6HSettings::basic()),
            _ if coding.channels == 4 => CompressionVariant::BC7(BC7Settings::alpha_fast()),
            _ => CompressionVariant::BC7(BC7Settings::opaque_fast()),
        };
        Self { coding, variant, size: [width, height].map(|side| side as usize), held: Vec::new(), line: 0 }
    }

    /// Takes whole rows as `coding` stores them, and compresses on the current rayon pool.
    pub fn add(&mut self, rows: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(rows);
        let (row_bytes, mut rest, mut bands) = (self.size[0] * self.coding.pixel_bytes(), &self.held[..], Vec::new());
        // Each slice of a volume has blocks of its own.
        while let Some(band) = rest.split_off(..row_bytes * (self.size[1] - self.line).min(4)) {
            bands.push(band);
            self.line = (self.line + band.len() / row_bytes) % self.size[1];
        }
        let blocks: Vec<_> = bands.into_par_iter().map(|band| self.compress(band)).collect();
        self.held = rest.to_vec();
        blocks.concat()
    }

    /// One row of blocks, from up to four rows of pixels.
    fn compress(&self, band: &[u8]) -> Vec<u8> {
        let width = self.size[0].next_multiple_of(4) as u32;
        let mut blocks = vec![0; self.variant.blocks_byte_size(width, 4)];
        if self.coding.value_bytes() == 2 {
            let halves: Vec<_> =
                band.as_chunks().0.iter().map(|&bits| f16::from_le_bytes(bits).max(f16::ZERO)).collect();
            compress_rgba16(self.variant, &self.padded(&halves, f16::ONE), &mut blocks, width, 4, 4 * width);
        } else {
            compress_rgba8(self.variant, &self.padded(band, u8::MAX), &mut blocks, width, 4, 4 * width);
        }
        blocks
    }

    /// The band as whole blocks of RGBA. Its last row and column are repeated, which adds no new colour to a block. One
    /// channel becomes a grey.
    fn padded<T: Copy + Default>(&self, band: &[T], opaque: T) -> Vec<T> {
        let (stored, width) = (self.coding.stored, self.size[0]);
        let texel = |x: usize, y: usize| match band
            [(y.min(band.len() / stored / width - 1) * width + x.min(width - 1)) * stored..][..stored]
        {
            [grey] => [grey, grey, grey, opaque],
            [red, green] => [red, green, T::default(), opaque],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => unreachable!("a texture has 1, 2 or 4 channels"),
        };
        (0..4).flat_map(|y| (0..width.next_multiple_of(4)).flat_map(move |x| texel(x, y))).collect()
    }
}
