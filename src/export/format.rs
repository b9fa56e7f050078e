//! The file formats: what each can hold.

use std::path::Path;

use crate::error::{Result, refuse};
use crate::names::named_enum;
use crate::recipe::Pixel;

named_enum! {
    /// How hard a PNG, TIFF or EXR file is compressed. None loses anything.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Compression as "compression" {
        /// Not at all.
        None = "none",
        /// As quickly as is worth while.
        #[default]
        Fast = "fast",
        /// Several times slower, for smaller files.
        Small = "small",
    }
}

named_enum! {
    pub(super) enum Format as "file extension" {
        Png = "png",
        Exr = "exr",
        Tiff = "tif",
        Npy = "npy",
        R16 = "r16",
        Raw = "raw",
        R32 = "r32",
        Ktx2 = "ktx2",
        Dds = "dds",
        Jpeg = "jpg",
        Gif = "gif",
        Apng = "apng",
    }
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let Some(extension) = path.extension() else {
            refuse!("`{}` needs an extension to pick the format: {}", path.display(), Self::NAMES.join(", "));
        };
        match &*extension.to_string_lossy().to_lowercase() {
            "tiff" => Ok(Self::Tiff),
            "jpeg" => Ok(Self::Jpeg),
            other => other.parse(),
        }
    }

    pub fn is_raw(self) -> bool {
        matches!(self, Self::R16 | Self::Raw | Self::R32)
    }

    pub fn is_texture(self) -> bool {
        matches!(self, Self::Ktx2 | Self::Dds)
    }

    pub fn carries_recipe(self) -> bool {
        matches!(self, Self::Png | Self::Apng | Self::Exr)
    }

    /// The default comes first.
    fn pixels(self) -> &'static [Pixel] {
        use Pixel::{F16, F32, U8, U16};
        match self {
            Self::Png | Self::Apng => &[U8, U16],
            Self::Exr => &[F32, F16],
            Self::Tiff => &[U16, U8, F16, F32],
            Self::Npy | Self::R32 => &[F32],
            Self::R16 | Self::Raw => &[U16],
            Self::Ktx2 | Self::Dds => &[U8, U16, F16, F32],
            Self::Jpeg | Self::Gif => &[U8],
        }
    }

    /// The type that the user demands or else, as nearly as the format allows, the one that the map wishes for.
    pub fn pixel(self, demand: Option<Pixel>, wish: Option<Pixel>) -> Result<Pixel> {
        const BY_PRECISION: [Pixel; 4] = [Pixel::U8, Pixel::F16, Pixel::U16, Pixel::F32];
        let held = BY_PRECISION.into_iter().filter(|pixel| self.pixels().contains(pixel));
        if let Some(pixel) = demand.filter(|pixel| !self.pixels().contains(pixel)) {
            let others = match pixel {
                Pixel::U8 | Pixel::U16 => ".png, .tif, .ktx2 or .dds",
                Pixel::F16 => ".exr, .tif, .ktx2 or .dds",
                Pixel::F32 => ".exr, .tif, .npy, .r32, .ktx2 or .dds",
            };
            let held = held.map(|pixel| pixel.to_string()).collect::<Vec<_>>().join(" or ");
            refuse!(".{self} holds {held}, not {pixel}: write {others}");
        }
        let rank = |pixel| BY_PRECISION.iter().position(|other| *other == pixel);
        let nearest = |wish| held.clone().find(|&pixel| rank(pixel) >= rank(wish)).or(held.clone().next_back());
        Ok(demand.or(wish.and_then(nearest)).unwrap_or(self.pixels()[0]))
    }

    /// An image's second channel of two would be read as alpha, and GPUs have no formats of three.
    pub fn stored_channels(self, channels: usize) -> usize {
        match channels {
            3 if self.is_texture() => 4,
            2 if !self.is_texture() && self != Self::Npy => 3,
            _ => channels,
        }
    }

    /// A GPU decodes sRGB only from 8 bits, and other readers take floats as linear.
    pub fn has_linear_color(self, pixel: Pixel) -> bool {
        if self.is_texture() { pixel != Pixel::U8 } else { pixel.is_float() && self != Self::Npy }
    }
}
