//! PNG and APNG. Colour is tagged sRGB; data has no colour chunk at all, since importers would act on it.

use std::io::{self, Write};

use super::blocks::regroup;
use crate::disk::Sink;
use crate::export::format::Compression;
use crate::export::layout::{Layout, Strips};
use crate::recipe::RECIPE_KEY;

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, strips: Strips) -> io::Result<()> {
    let mut encoder = png::Encoder::new(sink, layout.size[0], layout.size[1]);
    encoder.set_color(match layout.coding.stored {
        1 => png::ColorType::Grayscale,
        4 => png::ColorType::Rgba,
        _ => png::ColorType::Rgb,
    });
    encoder.set_depth(if layout.coding.value_bytes() == 2 { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(match layout.compression.unwrap_or_default() {
        Compression::None => png::Compression::NoCompression,
        Compression::Small => png::Compression::Balanced,
        _ => png::Compression::Fast,
    });
    if layout.is_color() {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    }
    if let Some(recipe) = &layout.recipe {
        encoder.add_itxt_chunk(RECIPE_KEY.into(), recipe.clone())?;
    }
    if layout.frames > 1 {
        let [above, below] = fraction(layout.frame_seconds);
        encoder.set_animated(layout.frames, 0)?;
        encoder.set_frame_delay(above, below)?;
    }
    let mut writer = encoder.write_header()?;
    if layout.frames > 1 {
        // The stream writer numbers an animation's chunks wrongly.
        regroup(strips, layout.row_bytes() * layout.size[1] as usize, |frame| Ok(writer.write_image_data(frame)?))?;
    } else {
        let mut stream = writer.stream_writer_with_size(1 << 18)?;
        strips(&mut |strip| stream.write_all(&strip.bytes))?;
        stream.finish()?;
    }
    Ok(writer.finish()?)
}

/// The nearest ratio of two u16s.
fn fraction(seconds: f64) -> [u16; 2] {
    let ratio = |below: u16| [(seconds * f64::from(below)).round().max(1.0) as u16, below];
    // Ratios that are as good as exact tie, so that the simplest wins.
    let error = |[above, below]: &[u16; 2]| (f64::from(*above) / f64::from(*below) - seconds).abs().max(1e-12);
    (1..=u16::MAX).map(ratio).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or([1; 2])
}
