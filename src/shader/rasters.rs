//! A program's rasters as one storage buffer, for `shaders/shared/raster.wgsl`.

use crate::error::{Result, refuse};
use crate::graph::{Program, Read};
use crate::plan::BoundProgram;

/// The words that describe one channel.
const HEADER: usize = 8;

/// Each raster and channel that a program reads, in the order that the buffer has them.
fn channels(program: &Program) -> Vec<[usize; 2]> {
    let mut channels: Vec<_> = program.reads().map(|read| [read.raster, read.channel]).collect();
    channels.sort_unstable();
    channels.dedup();
    channels
}

/// What `raster_read` is told of a read, beside its position.
pub(super) fn how(program: &Program, Read { raster, channel, reader, .. }: Read) -> usize {
    let place = channels(program).partition_point(|other| *other < [raster, channel]);
    reader.interpolation as usize | usize::from(reader.orders[0]) << 2 | usize::from(reader.orders[1]) << 4 | place << 6
}

/// The buffer for a program that has rasters.
pub(crate) struct RasterBuffer<'a> {
    program: &'a BoundProgram,
    channels: Vec<[usize; 2]>,
}

impl<'a> RasterBuffer<'a> {
    pub fn of(program: &'a BoundProgram) -> Option<Self> {
        (!program.rasters.is_empty()).then(|| Self { program, channels: channels(&program.shape) })
    }

    /// Equal for buffers with the same contents.
    #[cfg(feature = "gpu")]
    pub fn key(&self) -> u128 {
        let of_channel = |&[raster, channel]: &[usize; 2]| {
            let raster = &self.program.rasters[raster];
            (raster.slot.key, raster.shape.edges, channel)
        };
        crate::raster::digest(Vec::from_iter(self.channels.iter().map(of_channel)))
    }

    /// Its length in bytes, if that is at most so many.
    pub fn len_within(&self, most: u64) -> Result<u64> {
        let size = |&[raster, _]: &[usize; 2]| self.program.rasters[raster].shape.size;
        let bytes: u64 = self.channels.iter().map(size).map(|[x, y]| 4 * (HEADER as u64 + x as u64 * y as u64)).sum();
        if bytes > most {
            refuse!(
                "this map reads {} MiB of rasters, and the device can bind {} MiB: use the cpu backend, a lower resolution, or \
                 a device with a higher max_storage_buffer_binding_size",
                bytes.div_ceil(1 << 20),
                most >> 20
            );
        }
        Ok(bytes)
    }

    /// Bakes what is missing, and hands over the bytes in order.
    pub fn write(&self, mut take: impl FnMut(&[u8])) -> Result<()> {
        crate::bake::finish(self.program)?;
        let channels = || self.channels.iter().map(|&[raster, channel]| (&self.program.rasters[raster], channel));
        let mut first = HEADER * self.channels.len();
        for (raster, channel) in channels() {
            let ([width, height], [across, down]) = (raster.shape.size, raster.shape.edges);
            let [least, most] = raster.channel(channel).extremes.map(f32::to_bits);
            let header: [u32; HEADER] =
                [first as u32, width as u32, height as u32, across as u32, down as u32, least, most, 0];
            take(bytemuck::cast_slice(&header));
            first += width * height;
        }
        channels().for_each(|(raster, channel)| take(bytemuck::cast_slice(&raster.channel(channel).values)));
        Ok(())
    }
}
