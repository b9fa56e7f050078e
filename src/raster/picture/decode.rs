//! The numbers in a PNG, JPEG, TIFF, EXR or NPY file. A file's first bytes say which it is.

use std::error::Error;
use std::io::{BufRead, Seek};

use exr::prelude::{ReadChannels, ReadLayers};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use tiff::decoder::DecodingResult;

use super::pixels::Pixels;

const MAX_SIDE: u64 = 1 << 16;
/// Pixels times channels: 16384² of one channel, or 8192² of four, and a little more, since a heightmap's side is often odd.
const MAX_VALUES: u64 = 300_000_000;

type Decoded<T = Pixels> = Result<T, Box<dyn Error>>;

pub(super) fn decode(mut source: impl BufRead + Seek) -> Decoded {
    let start = source.fill_buf()?;
    match image::guess_format(start) {
        Ok(ImageFormat::Png) => png_or_jpeg(&mut source, ImageFormat::Png),
        Ok(ImageFormat::Jpeg) => jpeg(source),
        Ok(ImageFormat::OpenExr) => exr(source),
        Ok(ImageFormat::Tiff) => tiff(source),
        // BigTIFF.
        _ if start.starts_with(b"II+\0") || start.starts_with(b"MM\0+") => tiff(source),
        _ if start.starts_with(b"\x93NUMPY") => npy(source),
        _ => Err("it is not a PNG, EXR, TIFF, JPEG or NPY file".into()),
    }
}

/// Refuses, before anything is allocated, a size that a raster cannot have.
fn checked([width, height]: [u64; 2], channels: u64) -> Decoded<[usize; 2]> {
    if !(1..=4).contains(&channels) {
        return Err(format!("it has {channels} channels, and can have 1 to 4").into());
    }
    if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) || width * height * channels > MAX_VALUES {
        return Err(format!(
            "it is {width}x{height} pixels, and can have 1 to {MAX_SIDE} a side, and 300 million values in all its channels"
        )
        .into());
    }
    Ok([width as usize, height as usize])
}

/// Numbers with no scale, alpha or gaps yet. `strides` are the steps through them for a column, a row and a channel.
fn gathered<T: Copy>(
    numbers: &[T],
    (size @ [width, height], channels): ([usize; 2], usize),
    strides: [usize; 3],
    convert: impl Fn(T) -> f32,
) -> Decoded {
    if numbers.len() != width * height * channels {
        return Err("its samples are not of 8, 16, 32 or 64 bits".into());
    }
    let channel = |channel: usize| {
        let mut values = Vec::with_capacity(width * height);
        for start in (0..height).map(|y| y * strides[1] + channel * strides[2]) {
            values.extend((0..width).map(|x| convert(numbers[start + x * strides[0]])));
        }
        values
    };
    Ok(Pixels { size, channels: (0..channels).map(channel).collect(), white: None, has_alpha: false, no_data: None })
}

fn png_or_jpeg(source: &mut (impl BufRead + Seek), format: ImageFormat) -> Decoded {
    let mut decoder = ImageReader::with_format(source, format).into_decoder()?;
    let (color, orientation) = (decoder.color_type(), decoder.orientation()?);
    let channels = usize::from(color.channel_count());
    checked(<[u32; 2]>::from(decoder.dimensions()).map(u64::from), channels as u64)?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let shape = ([image.width() as usize, image.height() as usize], channels);
    let strides = [channels, channels * image.width() as usize, 1];
    let (pixels, white) = if color.bytes_per_pixel() == color.channel_count() {
        (gathered(image.as_bytes(), shape, strides, f32::from)?, 255.0)
    } else {
        (gathered::<u16>(bytemuck::cast_slice(image.as_bytes()), shape, strides, f32::from)?, 65535.0)
    };
    Ok(Pixels { white: Some(white), has_alpha: color.has_alpha(), ..pixels })
}

fn jpeg(mut source: impl BufRead + Seek) -> Decoded {
    let pixels = png_or_jpeg(&mut source, ImageFormat::Jpeg)?;
    // `image` paints the rest of a truncated JPEG grey, and says nothing.
    source.rewind()?;
    let options = zune_jpeg::zune_core::options::DecoderOptions::default().set_strict_mode(true);
    let options = options.set_max_width(MAX_SIDE as usize).set_max_height(MAX_SIDE as usize);
    zune_jpeg::JpegDecoder::new_with_options(source, options).decode().map_err(|_| "it is cut short or damaged")?;
    Ok(pixels)
}

fn tiff(source: impl BufRead + Seek) -> Decoded {
    let mut limits = tiff::decoder::Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (usize::MAX, usize::MAX);
    let mut decoder = tiff::decoder::Decoder::new(source)?.with_limits(limits);
    let (sides, color) = (<[u32; 2]>::from(decoder.dimensions()?), decoder.colortype()?);
    use tiff::ColorType::{Gray, GrayA, Multiband, RGB, RGBA};
    if !matches!(color, Gray(_) | GrayA(_) | RGB(_) | RGBA(_) | Multiband { .. }) {
        return Err("it is neither grey nor RGB: save it as one of those".into());
    }
    let channels = usize::from(color.num_samples());
    let size @ [width, height] = checked(sides.map(u64::from), channels as u64)?;
    let mark = decoder.find_tag(tiff::tags::Tag::GdalNodata)?.and_then(|tag| tag.into_string().ok());
    let mut numbers = DecodingResult::U8(Vec::new());
    let is_planar = decoder.read_image_to_buffer(&mut numbers)?.planes > 1;
    let strides = if is_planar { [1, width, width * height] } else { [channels, channels * width, 1] };
    let shape = (size, channels);
    let (pixels, white) = match &numbers {
        DecodingResult::U8(numbers) => (gathered(numbers, shape, strides, f32::from), Some(255.0)),
        DecodingResult::U16(numbers) => (gathered(numbers, shape, strides, f32::from), Some(65535.0)),
        DecodingResult::U32(numbers) => (gathered(numbers, shape, strides, |it| it as f32), None),
        DecodingResult::U64(numbers) => (gathered(numbers, shape, strides, |it| it as f32), None),
        DecodingResult::I8(numbers) => (gathered(numbers, shape, strides, f32::from), None),
        DecodingResult::I16(numbers) => (gathered(numbers, shape, strides, elevation), None),
        DecodingResult::I32(numbers) => (gathered(numbers, shape, strides, |it| it as f32), None),
        DecodingResult::I64(numbers) => (gathered(numbers, shape, strides, |it| it as f32), None),
        DecodingResult::F16(numbers) => (gathered(numbers, shape, strides, f32::from), None),
        DecodingResult::F32(numbers) => (gathered(numbers, shape, strides, |it| it), None),
        DecodingResult::F64(numbers) => (gathered(numbers, shape, strides, |it| it as f32), None),
    };
    let no_data = mark.and_then(|mark| mark.trim().parse().ok());
    Ok(Pixels { white, has_alpha: matches!(color, GrayA(_) | RGBA(_)), no_data, ..pixels? })
}

/// Elevation models mark a void with the least 16-bit number.
fn elevation(metres: i16) -> f32 {
    if metres == i16::MIN { f32::NAN } else { metres.into() }
}

fn exr(mut source: impl BufRead + Seek) -> Decoded {
    for header in exr::meta::MetaData::read_from_buffered(&mut source, false)?.headers.iter().take(1) {
        checked([header.layer_size.0, header.layer_size.1].map(|side| side as u64), header.channels.list.len() as u64)?;
    }
    source.rewind()?;
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().pedantic().from_buffered(source)?.layer_data;
    // The file has them in the order of the alphabet.
    let mut channels = layer.channel_data.list;
    let letter = |name: &exr::prelude::Text| name.to_string().rsplit('.').next().unwrap_or_default().to_uppercase();
    channels
        .sort_by_key(|channel| ["R", "G", "B", "X", "Y", "Z", "A"].iter().position(|it| *it == letter(&channel.name)));
    let has_alpha = channels.len().is_multiple_of(2) && letter(&channels[channels.len() - 1].name) == "A";
    let channels = channels.into_iter().map(|channel| channel.sample_data.values_as_f32().collect()).collect();
    Ok(Pixels { size: [layer.size.0, layer.size.1], channels, white: None, has_alpha, no_data: None })
}

fn npy(source: impl BufRead + Seek) -> Decoded {
    use npyz::TypeChar::{Bool, Float, Int, Uint};

    let file = npyz::NpyFile::new(source)?;
    let (size, channels) = match *file.shape() {
        [height, width] => ([width, height], 1),
        [height, width, channels] => ([width, height], channels),
        ref other => {
            return Err(format!("its shape is {other:?}, and must be rows, columns and perhaps channels").into());
        }
    };
    let shape = (checked(size, channels)?, channels as usize);
    let strides = [1, 0, 2].map(|axis| file.strides().get(axis).map_or(0, |&stride| stride as usize));
    let npyz::DType::Plain(number) = file.dtype() else { return Err("it does not hold plain numbers".into()) };
    let (pixels, white) = match (number.type_char(), number.size_field()) {
        (Bool, _) => (gathered::<bool>(&file.into_vec()?, shape, strides, f32::from), None),
        (Uint, 1) => (gathered::<u8>(&file.into_vec()?, shape, strides, f32::from), Some(255.0)),
        (Uint, 2) => (gathered::<u16>(&file.into_vec()?, shape, strides, f32::from), Some(65535.0)),
        (Uint, 4) => (gathered(&file.into_vec()?, shape, strides, |it: u32| it as f32), None),
        (Uint, 8) => (gathered(&file.into_vec()?, shape, strides, |it: u64| it as f32), None),
        (Int, 1) => (gathered::<i8>(&file.into_vec()?, shape, strides, f32::from), None),
        (Int, 2) => (gathered(&file.into_vec()?, shape, strides, elevation), None),
        (Int, 4) => (gathered(&file.into_vec()?, shape, strides, |it: i32| it as f32), None),
        (Int, 8) => (gathered(&file.into_vec()?, shape, strides, |it: i64| it as f32), None),
        (Float, 2) => (gathered::<half::f16>(&file.into_vec()?, shape, strides, f32::from), None),
        (Float, 4) => (gathered(&file.into_vec()?, shape, strides, |it: f32| it), None),
        (Float, 8) => (gathered(&file.into_vec()?, shape, strides, |it: f64| it as f32), None),
        _ => return Err(format!("it holds {number}: save it as float32").into()),
    };
    Ok(Pixels { white, ..pixels? })
}
