//! Times compute passes by the adapter's own clock, which leaves out the host's work.

use std::time::Duration;

use crate::error::{Error, Result};

pub(super) struct Stopwatch {
    queries: wgpu::QuerySet,
}

impl Stopwatch {
    /// `None` if the device has no timestamp queries, or too few for so many passes.
    pub fn new(device: &wgpu::Device, passes: usize) -> Option<Self> {
        let count = u32::try_from(2 * passes).ok().filter(|&count| count <= wgpu::QUERY_SET_MAX_QUERIES)?;
        let descriptor = wgpu::QuerySetDescriptor { label: Some("noisekiln"), ty: wgpu::QueryType::Timestamp, count };
        let has_clock = device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        has_clock.then(|| Self { queries: device.create_query_set(&descriptor) })
    }

    pub fn lap(&self, pass: usize) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * pass as u32),
            end_of_pass_write_index: Some(2 * pass as u32 + 1),
        }
    }

    /// The sum of the laps, if the clock ran. Each of their passes must have been submitted.
    pub fn total(&self, gpu: &super::Gpu) -> Result<Option<Duration>> {
        use wgpu::BufferUsages as Usage;
        let count = self.queries.count();
        let [resolved, readback] = [Usage::QUERY_RESOLVE | Usage::COPY_SRC, Usage::COPY_DST | Usage::MAP_READ]
            .map(|usage| super::buffer(&gpu.device, u64::from(count * wgpu::QUERY_SIZE), usage));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.queries, 0..count, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readback, 0, None);
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., drop);
        gpu.wait(Some(gpu.queue.submit([encoder.finish()])))?;
        let bytes = readback.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        let nanoseconds = |ticks| (ticks as f64 * f64::from(gpu.queue.get_timestamp_period())) as u64;
        Ok(ticks(&bytemuck::pod_collect_to_vec(&bytes)).map(nanoseconds).map(Duration::from_nanos))
    }
}

/// `None` if a timestamp is missing: Metal may give zeros.
fn ticks(laps: &[[u64; 2]]) -> Option<u64> {
    laps.iter().map(|&[start, end]| (0 < start && start < end).then(|| end - start)).sum()
}

#[cfg(test)]
mod tests {
    use super::ticks;

    #[test]
    fn a_lap_with_no_timestamp_spoils_the_total() {
        assert_eq!(ticks(&[[5, 8], [9, 13]]), Some(7));
        assert_eq!([[0, 0], [0, 13], [9, 0]].map(|lap| ticks(&[[5, 8], lap])), [None; 3]);
    }
}
