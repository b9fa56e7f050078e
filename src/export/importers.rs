//! What each engine's importers read whole, and what they need beside a file. `docs/export.md` says which of this was tried.

use super::companion::{Companion, Role};
use super::engine::is_terrain;
use super::format::{Compression, Format};
use super::layout::Layout;
use super::picture::{Picture, Shape};
use super::places::Places;
use crate::engine::Engine;
use crate::error::{Result, refuse};
use crate::recipe::{Kind, Pixel};

const SHEET: &str = "lay it out with --sheet, in .png or .exr";

impl Engine {
    /// Refuses a file that the engine would not find, would not load, or would lose something of.
    pub(super) fn check(self, picture: &Picture, layout: &Layout, places: &Places) -> Result<()> {
        let is_terrain = picture.times.is_none() && picture.shape == Shape::Still && is_terrain(&picture.plan);
        let is_height = is_terrain && layout.coding.kind == Kind::Height;
        let has_spare_cells =
            matches!(picture.shape, Shape::Sheet { grid: [columns, rows], cells } if columns * rows > cells);
        let flaw = match self {
            _ if layout.format == Format::Tres && self != Self::Godot => Some(("a Godot material", "write .glb")),
            _ if layout.format.is_material() => None,
            _ if layout.frames > 1 => Some(("an animation", SHEET)),
            Self::Godot if has_spare_cells && picture.plan.is_volume() => {
                Some(("a volume with spare cells", "give a --sheet that has as many cells as it has slices"))
            }
            Self::Godot => godot(layout, is_height),
            Self::Three => three(layout),
            Self::Unity => unity(layout, is_height),
            Self::Unreal => unreal(layout, is_height),
        };
        if let Some((what, cure)) = flaw {
            let (title, format, map) = (self.title(), layout.format, &picture.plan.map().name);
            refuse!("map `{map}`: {title} does not read {what} in .{format}: {cure}; or add --any-format");
        }
        let tile = |slot: &str| Some(if slot == "x" { "1" } else { "2" }.to_owned());
        let has_tile_name =
            || places.name.fill(tile).path().file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("_x1_y2"));
        if self == Self::Unreal && is_terrain && places.tiles != [1; 2] && !has_tile_name() {
            refuse!(
                "Unreal finds a landscape's tiles only by their names: end them with _x{{x}}_y{{y}}.{}",
                layout.format
            );
        }
        Ok(())
    }

    /// What it needs beside a file whose name has `suffix` after its stem.
    pub(super) fn companion(self, picture: &Picture, layout: &Layout, suffix: &str) -> Option<Companion> {
        let import = |role| Some(Companion { suffix: format!("{suffix}.import"), role });
        match (self, layout.format, picture.shape) {
            (Self::Unreal, Format::Raw | Format::R16, _) => {
                Some(Companion { suffix: ".json".into(), role: Role::RawSize([layout.size[0], layout.size[1]]) })
            }
            (Self::Godot, Format::Png | Format::Exr, shape) => match shape {
                Shape::Sheet { grid, .. } if picture.plan.is_volume() => import(Role::VolumeImport(grid)),
                _ if layout.coding.channels == 4 && !layout.is_color() => import(Role::PackedImport),
                Shape::Still => import(Role::FlatImport),
                _ => None,
            },
            _ => None,
        }
    }
}

/// What an engine does not read, and what to do instead.
type Flaw = Option<(&'static str, &'static str)>;

fn godot(layout: &Layout, is_height: bool) -> Flaw {
    let (coding, has_blocks) = (&layout.coding, layout.blocks().is_some());
    match (layout.format, coding.pixel) {
        // It takes the second as alpha.
        (Format::Dds | Format::Ktx2, Pixel::U8) if coding.stored == 2 && !has_blocks => {
            Some(("two channels of u8", "give --pixel u16, or write .png"))
        }
        (Format::Dds, _) if !layout.is_volume || !(layout.mips || has_blocks) => None,
        _ if layout.is_volume => {
            Some(("this volume", "write .dds with no --mips or --compression, or lay it out with --sheet"))
        }
        // It refuses some, and turns the rest into 8 bits of linear light.
        (Format::Ktx2, Pixel::U8) if layout.is_color() || coding.stored == 4 && !has_blocks => {
            Some(("colours or normals of u8", "write .dds"))
        }
        (Format::Exr, _) if layout.is_color() && coding.channels == 4 => {
            Some(("premultiplied alpha", "write .png or .dds"))
        }
        (Format::R16 | Format::Raw, _) if is_height => None,
        (Format::Png, Pixel::U16) => Some(("more than 8 bits", "write .exr, or give --pixel u8")),
        (Format::Png | Format::Jpeg | Format::Exr | Format::Ktx2, _) => None,
        _ => Some(("a texture", "write .png, .exr or .dds")),
    }
}

fn three(layout: &Layout) -> Flaw {
    let (has_four, blocks) = (layout.coding.stored == 4, layout.blocks());
    match (layout.format, layout.coding.pixel) {
        (Format::Ktx2, _) if blocks == Some(Compression::Bc6h) => Some(("bc6h", "write .dds")),
        (Format::Ktx2, _) if layout.is_volume && (layout.mips || blocks.is_some()) => {
            Some(("a volume's mips or blocks", "leave out --mips and --compression"))
        }
        (Format::Ktx2, Pixel::U16) if !has_four => Some(("u16", "give --pixel f16 or f32")),
        (Format::Dds, _) if layout.is_volume => Some(("a volume", "write .ktx2")),
        (Format::Dds, _) if blocks == Some(Compression::Bc6h) => None,
        (Format::Dds, _) if layout.has_dx10_header == Some(true) => Some(("the DX10 header", "leave out --dx10")),
        (Format::Dds, _) if blocks == Some(Compression::Bc1) => None,
        (Format::Dds, Pixel::U8) if has_four && blocks.is_none() => None,
        (Format::Dds, _) => Some(("this format of texel", "write .ktx2")),
        (Format::Png, Pixel::U16) => Some(("more than 8 bits", "write .exr or .ktx2, or give --pixel u8")),
        (Format::Png | Format::Jpeg | Format::Exr | Format::Ktx2, _) => None,
        _ => Some(("a texture", "write .png, .exr or .ktx2")),
    }
}

fn unity(layout: &Layout, is_height: bool) -> Flaw {
    match layout.format {
        _ if layout.is_volume => Some(("a volume", SHEET)),
        Format::Raw if is_height => None,
        Format::R16 | Format::R32 | Format::Npy if is_height => Some(("a terrain", "write .raw")),
        Format::Png | Format::Jpeg | Format::Gif | Format::Exr | Format::Tiff | Format::Dds => None,
        _ => Some(("a texture", "write .png, .exr or .dds")),
    }
}

fn unreal(layout: &Layout, is_height: bool) -> Flaw {
    match layout.format {
        Format::R16 | Format::Raw if is_height => None,
        Format::Dds if layout.blocks().is_some() => Some(("blocks, which it makes itself,", "leave out --compression")),
        Format::Png | Format::Jpeg | Format::Exr | Format::Tiff | Format::Dds => None,
        _ if is_height => Some(("a landscape", "write .png or .r16")),
        _ => Some(("a texture", "write .png, .exr or .dds")),
    }
}
