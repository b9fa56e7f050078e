//! Values on their way back from the caller's device.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use super::stamps::{CopiedStamps, Stamps};
use crate::error::{Error, Result};
use crate::image::Image;
use crate::plan::Plan;

/// An image that the GPU has been asked for, by [`Recorder::read`](crate::Recorder::read).
#[derive(Debug)]
#[must_use]
pub struct Readback {
    buffer: wgpu::Buffer,
    stamps: CopiedStamps,
    /// How many of the two buffers have been mapped, or have failed to be.
    mapped: Arc<AtomicU8>,
    plan: Plan,
}

impl Readback {
    /// Copies all of `from`, and asks for the copy to be mapped once the encoder has run.
    pub(super) fn new(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::Buffer,
        stamps: Stamps,
        plan: &Plan,
    ) -> Self {
        let buffer = super::buffer(device, from.size(), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(from, 0, &buffer, 0, None);
        let mapped = Arc::new(AtomicU8::new(0));
        let on_mapping = || {
            let mapped = Arc::clone(&mapped);
            move || _ = mapped.fetch_add(1, Ordering::Release)
        };
        let on_image = on_mapping();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| on_image());
        let stamps = stamps.record_copy(device, encoder, on_mapping());
        Self { buffer, stamps, mapped, plan: plan.clone() }
    }

    /// The image, or `None` while the GPU is still at work. It never blocks or polls: it is ready after the submission
    /// or the poll, of your own, that finds the work done. Work that the GPU dropped is an error.
    pub fn image(&self) -> Result<Option<Image>> {
        if self.mapped.load(Ordering::Acquire) < 2 {
            return Ok(None);
        }
        self.stamps.check()?;
        let bytes = self.buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        Ok(Some(Image::new(self.plan.size(), self.plan.channels(), bytemuck::pod_collect_to_vec(&bytes))))
    }
}
