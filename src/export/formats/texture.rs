//! What KTX2 and DDS share: levels of tightly packed texels.

use std::io::{self, SeekFrom};

use super::Layout;
use super::layout::Strips;
use crate::export::atomic::Sink;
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

/// Writes each level at its offset. The largest is never held in memory.
pub(super) fn write_levels(layout: &Layout, sink: &mut dyn Sink, offsets: &[u64], strips: Strips) -> io::Result<()> {
    let mut halver = (offsets.len() > 1).then(|| Halver::new(&layout.coding, layout.size));
    sink.seek(SeekFrom::Start(offsets[0]))?;
    strips(&mut |strip| {
        halver.iter_mut().for_each(|halver| halver.add(&strip.values));
        sink.write_all(&strip.bytes)
    })?;
    let mut bytes = Vec::new();
    for (size, &offset) in layout.level_sizes().zip(offsets).skip(1) {
        let values = halver.take().map(Halver::finish).unwrap_or_default();
        halver.insert(Halver::new(&layout.coding, size)).add(&values);
        sink.seek(SeekFrom::Start(offset))?;
        for values in values.chunks(layout.coding.channels << 20) {
            layout.coding.encode(values, &mut bytes);
            sink.write_all(&bytes)?;
        }
    }
    Ok(())
}
