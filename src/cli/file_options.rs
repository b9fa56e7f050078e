//! How `render` writes its files. The other commands take these too, so that one line serves them all.

use std::path::Path;

use crate::{Export, Result};

use super::parse::given;

const FILE: &str = "File";

#[derive(clap::Args)]
pub struct FileOptions {
    /// Follow an engine's conventions for each kind of map, and refuse a file that it would not read whole
    #[arg(long = "for", value_name = "unreal|unity|godot|three", help_heading = FILE)]
    engine: Option<String>,
    /// With --for: take only the engine's grid and green, for a file that your own code reads
    #[arg(long, requires = "engine", help_heading = FILE)]
    any_format: bool,
    /// How values are stored, where the format has a choice [default: the map's choice; or u16 for a height, and the format's for the rest]
    #[arg(long, value_name = "u8|u16|f16|f32", help_heading = FILE)]
    pixel: Option<String>,
    /// Which way a normal map's green points: up for OpenGL, down for DirectX [default: up]
    #[arg(long, value_name = "up|down", help_heading = FILE)]
    green: Option<String>,
    /// For PNG, TIFF and EXR: none, fast or small, all lossless [default: fast]. For KTX2 and DDS: bc1, bc4, bc5, bc6h, bc7, or bc to pick by the map
    #[arg(long, value_name = "NAME", help_heading = FILE)]
    compression: Option<String>,
    /// Give a DDS file the DX10 header even where the legacy one would do
    #[arg(long, help_heading = FILE)]
    dx10: bool,
    /// Add every mip level to a KTX2 or DDS file
    #[arg(long, help_heading = FILE)]
    mips: bool,
    /// With --mips: keep the share of a cut-out that is at least this opaque the same in every level
    #[arg(long, value_name = "ALPHA", allow_hyphen_values = true, help_heading = FILE)]
    alpha_cutoff: Option<String>,
    /// Put your own recipe, comments and all, into a PNG or EXR; otherwise only a field or a bundled recipe goes in
    #[arg(long, help_heading = FILE)]
    embed_recipe: bool,
    /// Write an APNG, a GIF, a sheet, or with {frame} in the name a file each: over --loop, or at --fps
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = FILE)]
    frames: Option<String>,
    /// Frames a second [default: 30, or what fills the loop]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = FILE)]
    fps: Option<String>,
    /// Lay the frames, or a volume's slices, out as a flipbook; --size is one frame's
    #[arg(long, value_name = "CxR", help_heading = FILE)]
    sheet: Option<String>,
    /// Write tiles, with {x} and {y} in the name, and {z} for a volume's depth; --size is the whole image's
    #[arg(long, value_name = "CxR[xD]", help_heading = FILE)]
    split: Option<String>,
    /// Pixels that neighbouring tiles share [default: 1 with --align corner, or else 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = FILE)]
    overlap: Option<String>,
}

impl FileOptions {
    /// Whether `--size` is that of one frame among several.
    pub fn is_flipbook(&self) -> bool {
        self.frames.is_some() || self.fps.is_some() || self.sheet.is_some()
    }

    pub fn export(&self, path: impl AsRef<Path>) -> Result<Export> {
        let options = [
            ("for", &self.engine),
            ("pixel", &self.pixel),
            ("green", &self.green),
            ("compression", &self.compression),
            ("alpha_cutoff", &self.alpha_cutoff),
            ("frames", &self.frames),
            ("fps", &self.fps),
            ("sheet", &self.sheet),
            ("split", &self.split),
            ("overlap", &self.overlap),
        ];
        given(options).try_fold(
            Export::new(path.as_ref())
                .mips(self.mips)
                .embed_recipe(self.embed_recipe)
                .any_format(self.any_format)
                .dx10(self.dx10),
            |export, (name, text)| export.set(name, text),
        )
    }
}
