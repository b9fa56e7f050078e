//! What KTX2 and DDS share: levels of tightly packed texels.

use std::borrow::Cow;
use std::io::{self, SeekFrom};

use crate::disk::Sink;
use crate::export::coverage::Coverage;
use crate::export::layout::{Layout, Strips};
use crate::export::mips::{self, Halver};
use crate::recipe::Pixel;

impl Layout {
    fn level_sizes(&self) -> impl Iterator<Item = [u32; 3]> {
        mips::sizes(self.size).take(if self.mips { usize::MAX } else { 1 })
    }

    /// From the largest.
    pub(super) fn level_bytes(&self) -> Vec<u64> {
        let texel = self.coding.pixel_bytes() as u64;
        self.level_sizes().map(|size| size.iter().fold(texel, |bytes, &side| bytes * u64::from(side))).collect()
    }

    /// Picks a format from those for 1, 2 and 4 channels of u8, u16, f16 and f32, or the one for sRGB.
    pub(super) fn texel_format<T: Copy>(&self, table: [[T; 3]; 4], srgb: T) -> T {
        let is_srgb = self.is_color() && self.coding.pixel == Pixel::U8;
        if is_srgb { srgb } else { table[self.coding.pixel as usize][self.coding.stored / 2] }
    }
}

/// Writes each level at its offset, a few rows at a time. Only an alpha cutoff holds the smaller ones in memory.
pub(super) fn write_levels(layout: &Layout, sink: &mut dyn Sink, offsets: &[u64], strips: Strips) -> io::Result<()> {
    let (coding, mut ends, mut bytes) = (&layout.coding, offsets.to_vec(), Vec::new());
    let mut append = |level: usize, bytes: &[u8]| {
        sink.seek(SeekFrom::Start(ends[level]))?;
        ends[level] += bytes.len() as u64;
        sink.write_all(bytes)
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
