//! Everything that a writer needs to know before the first pixel, checked against what its format can hold.

use std::io;

use super::coding::Coding;
use super::format::{Compression, Format};
use crate::error::{Result, refuse};
use crate::recipe::Kind;

const MAX_PIXELS: u64 = 1 << 36;
/// For formats that need a frame in memory, or that no GPU could load.
const MAX_HELD_PIXELS: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub format: Format,
    pub size: [u32; 3],
    pub is_volume: bool,
    /// Whether its six slices are a cubemap's faces.
    pub is_cube: bool,
    pub frames: u32,
    pub frame_seconds: f64,
    pub coding: Coding,
    pub compression: Option<Compression>,
    pub mips: bool,
    /// Only for a colour with alpha.
    pub alpha_cutoff: Option<f64>,
    pub recipe: Option<String>,
    /// For a DDS file whose reader needs one header or the other.
    pub has_dx10_header: Option<bool>,
}

/// Whole rows, as computed and as stored.
#[derive(Default)]
pub(super) struct Strip {
    pub values: Vec<f32>,
    pub bytes: Vec<u8>,
}

/// Hands every strip, in order, to the function that it is given.
pub(super) type Strips<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&Strip) -> io::Result<()>) -> io::Result<()>;

impl Layout {
    pub fn still(format: Format, size: [u32; 3], coding: Coding) -> Self {
        Self {
            format,
            size,
            is_volume: false,
            is_cube: false,
            frames: 1,
            frame_seconds: 0.0,
            coding,
            compression: None,
            mips: false,
            alpha_cutoff: None,
            recipe: None,
            has_dx10_header: None,
        }
    }

    fn frame_pixels(&self) -> u64 {
        self.size.iter().map(|&side| u64::from(side)).product()
    }

    pub fn pixels(&self) -> u64 {
        self.frame_pixels().saturating_mul(self.frames.into())
    }

    /// Roughly the most memory that writing it takes at once.
    pub fn memory_bytes(&self) -> u64 {
        const STRIPS_IN_FLIGHT: u64 = 5;
        let (channels, [width, height, depth]) = (self.coding.channels as u64, self.size.map(u64::from));
        let strip = (64 * width * channels).clamp(1 << 20, 1 << 22).min(self.pixels() * channels);
        let held = match self.format {
            _ if self.alpha_cutoff.is_some() => 8 * self.frame_pixels(),
            _ if self.mips && depth > 1 => 4 * width * height * channels,
            // Five or so PNGs.
            Format::Glb | Format::Tres => 12 * self.frame_pixels(),
            // Its palette is found from a copy.
            Format::Gif => 10 * self.frame_pixels(),
            _ if self.format == Format::Jpeg || self.frames > 1 => {
                2 * self.frame_pixels() * self.coding.pixel_bytes() as u64
            }
            _ => 0,
        };
        8 * STRIPS_IN_FLIGHT * strip + held
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.size[0] as usize * self.coding.pixel_bytes()
    }

    /// The block format, if it has one.
    pub(super) fn blocks(&self) -> Option<Compression> {
        self.compression.filter(|compression| compression.block_bytes().is_some())
    }

    pub(super) fn is_color(&self) -> bool {
        self.coding.kind == Kind::Color
    }

    pub fn check(&self) -> Result<()> {
        use Format::{Apng, Exr, Gif, Jpeg, Npy, Png, Tiff};
        let (format, channels, pixels) = (self.format, self.coding.channels, self.pixels());
        if pixels > MAX_PIXELS {
            refuse!("a file can have at most 2^36 pixels (262144x262144), not {pixels}: use a crop, or --split");
        }
        if self.size[2] > 1 && !(format == Npy || format.is_raw() || format.is_texture()) {
            refuse!(
                ".{format} holds one slice, not a volume: write .ktx2, .dds or .npy, or lay the slices out with --sheet"
            );
        }
        if self.frames > 1 && !matches!(format, Png | Apng | Gif) {
            refuse!(".{format} holds one frame: put {{frame}} in the name, use --sheet, or write .png or .gif");
        }
        if self.mips && !format.is_texture() {
            refuse!(".{format} holds no mips: write .ktx2 or .dds");
        }
        match self.compression.filter(|&compression| compression != Compression::None) {
            Some(blocks) if self.blocks().is_some() && !format.is_texture() => {
                refuse!(".{format} cannot hold {blocks}: write .ktx2 or .dds")
            }
            Some(level)
                if self.blocks().is_none() && !(matches!(format, Png | Apng | Tiff | Exr) || format.is_material()) =>
            {
                refuse!(
                    ".{format} has no compression called {level}: .png, .tif and .exr do, and .ktx2 and .dds have bc"
                )
            }
            _ => {}
        }
        if self.coding.kind == Kind::Id && (format == Jpeg || self.blocks().is_some()) {
            refuse!("JPEG and block compression would change ids: write .png, or leave out --compression");
        }
        if channels > 1 && format.is_raw() {
            refuse!(".{format} holds one channel, and this map has {channels}: write .png, .exr or .npy");
        }
        if channels == 4 && (format == Jpeg || format == Gif && !self.is_color()) {
            refuse!(".{format} has no room for this map's fourth channel: write .png");
        }
        if format == Gif && self.frames > 1 && !(0.02 - 1e-9..=655.0).contains(&self.frame_seconds) {
            refuse!(
                "a GIF's frame lasts from 0.02 to 655 s, not {:.4}: change --frames or --fps, or write .png",
                self.frame_seconds
            );
        }
        let is_held = matches!(format, Jpeg | Gif) || format.is_texture() || format.is_material() || self.frames > 1;
        if is_held && (self.frame_pixels() > MAX_HELD_PIXELS || self.size.iter().any(|&side| side > 65500)) {
            let what = if self.frames > 1 { "an animation's frame".into() } else { format!(".{format}") };
            refuse!(
                "{what} can have at most 2^28 pixels, and 65500 a side: use --split, or write a still .png or .npy"
            );
        }
        Ok(())
    }
}
