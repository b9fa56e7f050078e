//! JPEG, for previews.

use std::io;

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageError};

use super::blocks::regroup;
use crate::disk::Sink;
use crate::export::layout::{Layout, Strips};

const QUALITY: u8 = 92;

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, strips: Strips) -> io::Result<()> {
    let [width, height, _] = layout.size;
    let color = if layout.coding.stored == 1 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
    regroup(strips, layout.row_bytes() * height as usize, |image| {
        let written = JpegEncoder::new_with_quality(&mut *sink, QUALITY).encode(image, width, height, color);
        written.map_err(|error| if let ImageError::IoError(error) = error { error } else { io::Error::other(error) })
    })
}
