//! Rendered values in memory.

use crate::error::{Error, Result};
use crate::view::Region;

/// Rendered values: slice by slice, row by row from the top, with a pixel's channels together.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    size: [u32; 3],
    channels: usize,
    values: Vec<f32>,
}

impl Image {
    pub(crate) fn new(size: [u32; 3], channels: usize, values: Vec<f32>) -> Self {
        Self { size, channels, values }
    }

    /// Width, height and depth.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The number of values for each pixel.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// All the values.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// All the values, without a copy.
    pub fn into_values(self) -> Vec<f32> {
        self.values
    }
}

/// Zeros for a region, or an error if the system cannot spare them.
pub(crate) fn allocate(region: Region, channels: usize) -> Result<Vec<f32>> {
    let len = region.pixels() * channels as u64;
    let values = usize::try_from(len).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    values.ok_or_else(|| Error::Resources(format!("cannot allocate {} MiB for the image", len >> 18)))
}
