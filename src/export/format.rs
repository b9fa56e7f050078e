//! The file formats: what each can hold.

use std::path::Path;

use crate::error::{Result, refuse};
use crate::names::named_enum;
use crate::recipe::{Kind, Pixel};

named_enum! {
    /// How a file is compressed. The first three are for PNG, TIFF and EXR, and lose nothing. The rest are the GPU's block
    /// formats, for DDS and KTX2, and are lossy.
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
        /// The block format that suits the map.
        Bc = "bc",
        /// Three channels, in 4 bits a pixel.
        Bc1 = "bc1",
        /// One channel, in 4 bits a pixel.
        Bc4 = "bc4",
        /// Two channels, or a normal's x and y, in 8 bits a pixel.
        Bc5 = "bc5",
        /// Three half floats that are not negative, in 8 bits a pixel.
        Bc6h = "bc6h",
        /// Four channels, in 8 bits a pixel.
        Bc7 = "bc7",
    }
}

impl Compression {
    /// The bytes in a block of 4×4 pixels, if it is a block format.
    pub(super) fn block_bytes(self) -> Option<usize> {
        match self {
            Self::None | Self::Fast | Self::Small => None,
            Self::Bc1 | Self::Bc4 => Some(8),
            Self::Bc | Self::Bc5 | Self::Bc6h | Self::Bc7 => Some(16),
        }
    }

    /// What `bc` stands for with this map, and the pixels that a block format is made from. Refuses a block format that
    /// would drop a channel.
    pub(super) fn fitted(self, kind: Kind, channels: usize, pixel: Option<Pixel>) -> Result<(Self, Option<Pixel>)> {
        let needed = if kind == Kind::Normal { 2 } else { channels };
        let usual = match needed {
            ..4 if pixel.is_some_and(Pixel::is_float) => Self::Bc6h,
            1 => Self::Bc4,
            2 => Self::Bc5,
            _ => Self::Bc7,
        };
        let blocks = if self == Self::Bc { usual } else { self };
        let (held, made_from) = match blocks {
            Self::None | Self::Fast | Self::Small => return Ok((self, pixel)),
            Self::Bc4 => (1, Pixel::U8),
            Self::Bc5 => (2, Pixel::U8),
            Self::Bc1 => (3, Pixel::U8),
            Self::Bc6h => (3, Pixel::F16),
            Self::Bc | Self::Bc7 => (4, Pixel::U8),
        };
        if needed > held {
            refuse!("{blocks} has no room for this map's {channels} channels: use --compression {usual}");
        }
        if let Some(pixel) = pixel.filter(|&pixel| pixel != made_from) {
            refuse!("{blocks} is made from {made_from}, not {pixel}: leave out --pixel or --compression");
        }
        Ok((blocks, Some(made_from)))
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
        Glb = "glb",
        Tres = "tres",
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

    /// Whether it is a material, with a texture for each of a recipe's maps.
    pub fn is_material(self) -> bool {
        matches!(self, Self::Glb | Self::Tres)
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
            Self::Jpeg | Self::Gif | Self::Glb | Self::Tres => &[U8],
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
