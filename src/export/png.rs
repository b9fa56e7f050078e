//! PNG. Colour is tagged sRGB; data has no colour chunk at all, since importers would act on it.

use std::io::{self, Write};

pub(super) struct Layout {
    pub size: [u32; 2],
    pub channels: usize,
    pub is_color: bool,
    pub is_16_bit: bool,
    pub range: [f64; 2],
}

/// `strips` is to hand whole rows, from the top, to the function that it is given.
pub(super) fn write(
    file: &mut dyn Write,
    layout: &Layout,
    strips: impl FnOnce(&mut dyn FnMut(&[f32]) -> io::Result<()>) -> io::Result<()>,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, layout.size[0], layout.size[1]);
    encoder.set_color(match layout.channels {
        1 => png::ColorType::Grayscale,
        4 => png::ColorType::Rgba,
        _ => png::ColorType::Rgb,
    });
    encoder.set_depth(if layout.is_16_bit { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fast);
    if layout.is_color {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 18)?;
    let (mut levels, mut bytes) = (Vec::new(), Vec::new());
    strips(&mut |values| {
        values.chunks(layout.size[0] as usize * layout.channels).try_for_each(|row| {
            layout.quantise(row, &mut levels);
            bytes.clear();
            if layout.is_16_bit {
                bytes.extend(levels.iter().flat_map(|level| level.to_be_bytes()));
            } else {
                bytes.extend(levels.iter().map(|&level| level as u8));
            }
            stream.write_all(&bytes)
        })
    })?;
    stream.finish()?;
    Ok(writer.finish()?)
}

impl Layout {
    fn quantise(&self, values: &[f32], levels: &mut Vec<u16>) {
        let ([low, high], top) = (self.range, if self.is_16_bit { 65535.0 } else { 255.0 });
        let level = |value: f32| (((f64::from(value) - low) / (high - low)).clamp(0.0, 1.0) * top + 0.5) as u16;
        levels.clear();
        if self.channels == 2 {
            // PNG's only two-channel form has alpha, so a 2D vector gets a z of 0.
            levels.extend(values.chunks(2).flat_map(|xy| [xy[0], xy[1], 0.0].map(level)));
        } else {
            levels.extend(values.iter().copied().map(level));
        }
    }
}
