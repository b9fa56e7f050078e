//! Proof that a dispatch ran. Metal reports an aborted command buffer as complete, and llvmpipe cuts long loops short without
//! a word. So each workgroup ends by writing a number that is new for each dispatch, and the host looks for them all.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::error::{Error, Result};

/// Where the stamps are written.
pub(super) struct Stamps {
    /// The kernel's binding 2.
    pub buffer: wgpu::Buffer,
    pub number: u32,
}

/// The same on their way back.
#[derive(Debug)]
pub(super) struct CopiedStamps {
    buffer: wgpu::Buffer,
    number: u32,
}

impl Stamps {
    pub fn new(device: &wgpu::Device, workgroups: [u32; 3]) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let bytes = 4 + 4 * workgroups.map(u64::from).iter().product::<u64>();
        let buffer = super::buffer(device, bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        // Always odd, so never the 0 that a new buffer holds.
        Self { buffer, number: NEXT.fetch_add(2, Ordering::Relaxed) }
    }

    /// Record this after the copy of the result, so that the stamps vouch for that too.
    pub fn record_copy(
        self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        on_mapping: impl FnOnce() + Send + 'static,
    ) -> CopiedStamps {
        let buffer =
            super::buffer(device, self.buffer.size(), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &buffer, 0, None);
        // A failure to map shows in `check`.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| on_mapping());
        CopiedStamps { buffer, number: self.number }
    }
}

impl CopiedStamps {
    pub fn check(&self) -> Result<()> {
        let bytes = self.buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        let why = match bytemuck::cast_slice::<u8, u32>(&bytes) {
            [cut_short, ..] if *cut_short == self.number => {
                "this recipe has more loops than a software adapter will run: use the cpu backend"
            }
            [_, workgroups @ ..] if workgroups.iter().all(|&stamp| stamp == self.number) => return Ok(()),
            _ => "it reported work as done that it had not done",
        };
        Err(Error::Gpu(why.into()))
    }
}
