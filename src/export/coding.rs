//! Values into a file's bytes: channels, colour space, range and rounding.

use fearless_simd::{Level, dispatch};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use super::format::Format;
use crate::recipe::{Kind, Pixel};

/// Pixels that are worked on at once.
const RUN: usize = 1024;
const LANES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Coding {
    pub pixel: Pixel,
    pub kind: Kind,
    /// Of the plan.
    pub channels: usize,
    /// In the file, which may need more: a missing z is 0, and a missing fourth is full.
    pub stored: usize,
    pub range: [f64; 2],
    /// Colour is stored as linear light.
    pub is_linear: bool,
    /// A normal or a flow in a float file is stored from 0 to 1, since renderers decode every image as 2v − 1.
    is_unsigned: bool,
    /// Whether floats below zero cannot be stored.
    pub has_no_sign: bool,
    is_premultiplied: bool,
    is_big_endian: bool,
    flips_green: bool,
}

/// What was seen of some values.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    pub clipped: u64,
    pub extremes: [f32; 2],
}

impl Survey {
    pub const EMPTY: Self = Self { clipped: 0, extremes: [f32::INFINITY, f32::NEG_INFINITY] };

    pub fn and(self, other: Self) -> Self {
        let extremes = [self.extremes[0].min(other.extremes[0]), self.extremes[1].max(other.extremes[1])];
        Self { clipped: self.clipped + other.clipped, extremes }
    }

    #[inline(always)]
    pub fn of(values: &[f32], [low, high]: [f32; 2]) -> Self {
        let (mut least, mut most) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        let (whole, rest) = values.as_chunks::<LANES>();
        let mut see = |values: &[f32]| {
            for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(values) {
                (*least, *most) =
                    (if value < *least { value } else { *least }, if value > *most { value } else { *most });
            }
        };
        whole.iter().for_each(|values| see(values));
        see(rest);
        let extremes =
            [least.into_iter().fold(f32::INFINITY, f32::min), most.into_iter().fold(f32::NEG_INFINITY, f32::max)];
        let outside = || values.iter().map(|&value| u32::from((value < low) | (value > high))).sum::<u32>();
        Self { clipped: if extremes[0] < low || extremes[1] > high { outside().into() } else { 0 }, extremes }
    }
}

pub(crate) fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::powf((srgb + 0.055) / 1.055, 2.4) }
}

pub(super) fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

impl Coding {
    pub fn new(format: Format, pixel: Pixel, kind: Kind, channels: usize, range: [f64; 2], flips_green: bool) -> Self {
        let is_color = kind == Kind::Color;
        Self {
            pixel,
            kind,
            channels,
            stored: format.stored_channels(channels),
            range,
            is_linear: is_color && format.has_linear_color(pixel),
            is_unsigned: kind.is_direction() && pixel.is_float() && format != Format::Npy,
            has_no_sign: false,
            is_premultiplied: is_color && channels == 4 && format == Format::Exr,
            is_big_endian: matches!(format, Format::Png | Format::Apng),
            flips_green,
        }
    }

    pub fn value_bytes(&self) -> usize {
        match self.pixel {
            Pixel::U8 => 1,
            Pixel::U16 | Pixel::F16 => 2,
            Pixel::F32 => 4,
        }
    }

    pub fn pixel_bytes(&self) -> usize {
        self.stored * self.value_bytes()
    }

    /// The value that is stored as zero.
    pub fn blank(&self) -> f32 {
        match self.pixel {
            Pixel::U8 | Pixel::U16 => self.range[0] as f32,
            _ if self.is_unsigned => -1.0,
            _ => 0.0,
        }
    }

    /// The least and the most that can be stored.
    pub fn bounds(&self) -> [f32; 2] {
        match self.pixel {
            Pixel::F32 => [f32::MIN, f32::MAX],
            // Past this it skips whole numbers.
            Pixel::F16 if self.kind == Kind::Id => [-2048.0, 2048.0],
            Pixel::F16 if self.has_no_sign && !self.is_unsigned => [0.0, f16::MAX.into()],
            Pixel::F16 => [f16::MIN, f16::MAX].map(f32::from),
            Pixel::U8 | Pixel::U16 => self.range.map(|end| end as f32),
        }
    }

    /// Whether values between these two lose nothing but their rounding.
    pub fn holds(&self, [least, most]: [f64; 2]) -> bool {
        let [low, high] = self.bounds().map(f64::from);
        // Half a level of 8 bits. With 16, a little more than a backend may be off by.
        let slack = match self.pixel {
            _ if self.kind == Kind::Id => 0.0,
            Pixel::U8 => (high - low) / 510.0,
            Pixel::U16 => (high - low) * 2e-5,
            Pixel::F16 | Pixel::F32 => 0.0,
        };
        least >= low - slack && most <= high + slack
    }

    /// Replaces `bytes` with those of whole pixels, on the current rayon pool.
    pub fn encode(&self, values: &[f32], bytes: &mut Vec<u8>) -> Survey {
        const JOB: usize = 64 * RUN;
        bytes.resize(values.len() / self.channels * self.pixel_bytes(), 0);
        let level = Level::new();
        let jobs = values.par_chunks(JOB * self.channels).zip(bytes.par_chunks_mut(JOB * self.pixel_bytes()));
        jobs.map(|(values, bytes)| dispatch!(level, _simd => self.encode_job(values, bytes)))
            .reduce(|| Survey::EMPTY, Survey::and)
    }

    #[inline(always)]
    fn encode_job(&self, values: &[f32], bytes: &mut [u8]) -> Survey {
        let has_own_alpha = self.kind == Kind::Color && self.channels == 4 && self.range != [0.0, 1.0];
        let is_plain = self.stored == self.channels
            && self.kind != Kind::Weights
            && !(self.is_linear || self.is_unsigned || self.flips_green || has_own_alpha);
        let mut staged = Vec::new();
        for (values, bytes) in values.chunks(RUN * self.channels).zip(bytes.chunks_mut(RUN * self.pixel_bytes())) {
            if is_plain {
                self.pack(values, self.range, bytes);
            } else {
                let range = self.stage(values, &mut staged);
                self.pack(&staged, range, bytes);
            }
        }
        // What rounding alone put outside is not worth a word.
        let [low, high] = self.bounds();
        let slack = if self.pixel.is_float() { 0.0 } else { (high - low) * 1e-6 };
        Survey::of(values, [low - slack, high + slack])
    }

    /// Makes the channels what the file wants, and returns the range that they then have.
    #[inline(always)]
    fn stage(&self, values: &[f32], staged: &mut Vec<f32>) -> [f64; 2] {
        let (is_color, is_float) = (self.kind == Kind::Color, self.pixel.is_float());
        let [low, high] = if is_float { [0.0, 1.0] } else { self.bounds() };
        staged.resize(values.len() / self.channels * self.stored, 0.0);
        for (out, pixel) in staged.chunks_exact_mut(self.stored).zip(values.chunks_exact(self.channels)) {
            let full = match self.kind {
                Kind::Color => 1.0,
                Kind::Weights => 0.0,
                _ => high,
            };
            let mut texel: [f32; 4] =
                std::array::from_fn(|n| pixel.get(n).copied().unwrap_or(if n == 3 { full } else { 0.0 }));
            if self.kind == Kind::Weights && !is_float && self.range == [0.0, 1.0] {
                round_shares(&mut texel, if self.pixel == Pixel::U8 { 255.0 } else { 65535.0 });
            }
            if self.flips_green {
                texel[1] = -texel[1];
            }
            if self.is_unsigned {
                texel[..3].iter_mut().for_each(|part| *part = 0.5 * *part + 0.5);
            }
            if is_color {
                let weight = if self.is_premultiplied { texel[3] } else { 1.0 };
                for value in &mut texel[..3] {
                    let shown = (*value - low) / (high - low);
                    *value = if self.is_linear { to_linear(shown).min(f32::MAX) * weight } else { shown };
                }
            }
            out.iter_mut().zip(texel).for_each(|(out, value)| *out = value);
        }
        if is_color { [0.0, 1.0] } else { self.range }
    }

    #[inline(always)]
    fn pack(&self, values: &[f32], [low, high]: [f64; 2], bytes: &mut [u8]) {
        // Adding 2^52 leaves a whole number in the low bits. Unlike a cast, that vectorises.
        let level = |value: f32, top: f64| {
            let rounded = (((f64::from(value) - low) / (high - low)).clamp(0.0, 1.0) * top + 0.5).floor();
            (rounded + (1u64 << 52) as f64).to_bits() as u16
        };
        match self.pixel {
            Pixel::U8 => fill(bytes, values, |value| [level(value, 255.0) as u8]),
            Pixel::U16 if self.is_big_endian => fill(bytes, values, |value| level(value, 65535.0).to_be_bytes()),
            Pixel::U16 => fill(bytes, values, |value| level(value, 65535.0).to_le_bytes()),
            Pixel::F32 => fill(bytes, values, f32::to_le_bytes),
            Pixel::F16 => {
                let halves = &mut [f16::ZERO; 4 * RUN][..values.len()];
                halves.convert_from_f32_slice(values);
                // One below infinity is the largest finite half.
                fill(bytes, halves, |half| (half.to_bits() - u16::from(half.is_infinite())).to_le_bytes());
            }
        }
    }
}

/// Puts shares on whole levels that sum to the top one, by rounding their running total. A share of 0 stays 0.
#[inline(always)]
fn round_shares(shares: &mut [f32; 4], top: f32) {
    let (total, mut so_far, mut given) = (shares.iter().sum::<f32>().max(f32::MIN_POSITIVE), 0.0, 0.0);
    for share in shares {
        so_far += *share;
        let levels = (so_far / total * top).round();
        (*share, given) = ((levels - given) / top, levels);
    }
}

#[inline(always)]
fn fill<T: Copy, const N: usize>(bytes: &mut [u8], values: &[T], code: impl Fn(T) -> [u8; N]) {
    for (out, &value) in bytes.as_chunks_mut::<N>().0.iter_mut().zip(values) {
        *out = code(value);
    }
}
