//! The rasters that are on a device.

use std::sync::{Arc, Weak};

use super::recording::max_binding;
use crate::error::{Error, Result};
use crate::plan::BoundProgram;
use crate::raster::Slot;
use crate::shader::RasterBuffer;

#[derive(Clone, Debug)]
struct Upload {
    key: u128,
    slots: Vec<Weak<Slot>>,
    buffer: wgpu::Buffer,
}

/// A buffer is let go, at the next use, once nothing holds one of its rasters any more.
#[derive(Clone, Debug, Default)]
pub(super) struct Uploads(Vec<Upload>);

impl Uploads {
    /// The program's buffer, if it needs one. It is filled as it is made, so no queue or encoder has a part in that.
    pub fn of(&mut self, device: &wgpu::Device, program: &BoundProgram) -> Result<Option<wgpu::Buffer>> {
        self.0.retain(|upload| upload.slots.iter().all(|slot| slot.strong_count() > 0));
        let Some(contents) = RasterBuffer::of(program) else { return Ok(None) };
        let key = contents.key();
        if let Some(upload) = self.0.iter().find(|upload| upload.key == key) {
            return Ok(Some(upload.buffer.clone()));
        }
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("noisekiln"),
            size: contents.len_within(max_binding(device))?,
            usage: wgpu::BufferUsages::STORAGE,
            mapped_at_creation: true,
        });
        let (mut mapped, mut done) =
            (buffer.get_mapped_range_mut(..).map_err(|error| Error::Gpu(error.to_string()))?, 0);
        contents.write(|bytes| {
            mapped.slice(done..done + bytes.len()).copy_from_slice(bytes);
            done += bytes.len();
        })?;
        drop(mapped);
        buffer.unmap();
        let slots = program.rasters.iter().map(|raster| Arc::downgrade(&raster.slot)).collect();
        self.0.push(Upload { key, slots, buffer: buffer.clone() });
        Ok(Some(buffer))
    }
}
