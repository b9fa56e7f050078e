//! Values on their way back from the caller's device.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::image::Image;
use crate::plan::Plan;

/// An image that the GPU has been asked for, by [`Recorder::read`](crate::Recorder::read).
#[derive(Debug)]
#[must_use]
pub struct Readback {
    buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
    plan: Plan,
}

impl Readback {
    /// Copies all of `from`, and asks for the copy to be mapped once the encoder has run.
    pub(super) fn new(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::Buffer,
        plan: &Plan,
    ) -> Self {
        let buffer = super::buffer(device, from.size(), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(from, 0, &buffer, 0, None);
        let mapped = Arc::new(OnceLock::new());
        let on_mapping = Arc::clone(&mapped);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| _ = on_mapping.set(outcome));
        Self { buffer, mapped, plan: plan.clone() }
    }

    /// The image, or `None` while the GPU is still at work. It never blocks or polls: it is ready after the submission
    /// or the poll, of your own, that finds the work done.
    pub fn image(&self) -> Result<Option<Image>> {
        let Some(outcome) = self.mapped.get() else { return Ok(None) };
        outcome.as_ref().map_err(|error| Error::Gpu(error.to_string()))?;
        let bytes = self.buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        Ok(Some(Image::new(self.plan.size(), self.plan.channels(), bytemuck::pod_collect_to_vec(&bytes))))
    }
}
