//! What each engine expects of each kind of map: its grid, its size and its scale.

use super::format::Format;
use crate::engine::Engine;
use crate::error::show;
use crate::plan::Plan;
use crate::recipe::{Green, Kind, Pixel};

/// Each applies only where the user has not chosen.
#[derive(Default)]
pub(super) struct Conventions {
    pub pixel: Option<Pixel>,
    pub green: Option<Green>,
    pub on_corners: bool,
    pub overlap: Option<u32>,
    pub bottom_first: bool,
}

fn has_map_of(plan: &Plan, kind: Kind) -> bool {
    plan.source().maps().iter().any(|map| map.kind == kind)
}

/// Whether the map lies on a terrain. It goes by the source's maps, so that a terrain's colour, and a normal map made from
/// a bare height, line up with that height. A source that tiles and has a colour or a normal is a material instead.
fn is_on_terrain(plan: &Plan) -> bool {
    let has = |kind| has_map_of(plan, kind);
    let is_material = (has(Kind::Color) || has(Kind::Normal)) && plan.program.view.seamless[..2] == [true; 2];
    (has(Kind::Mask) || has(Kind::Height)) && !plan.is_volume() && !is_material
}

/// Whether the engine takes it as part of a terrain, and not as a texture.
pub(super) fn is_terrain(plan: &Plan) -> bool {
    matches!(plan.kind(), Kind::Height | Kind::Mask) && is_on_terrain(plan)
}

impl Engine {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Unreal => "Unreal",
            Self::Unity => "Unity",
            Self::Godot => "Godot",
            Self::Three => "three.js",
        }
    }

    /// `is_still` is false for an animation or a sheet, which is a texture whatever its kind. `overlap` is the user's.
    pub(super) fn conventions(self, plan: &Plan, format: Format, is_still: bool, overlap: Option<u32>) -> Conventions {
        let (is_on_terrain, own_overlap) = (is_still && is_on_terrain(plan), (self == Self::Unity).into());
        // On corners, an image that tiles ends with its first row. Laid side by side, its copies would have that twice.
        let repeats_a_row = plan.program.view.seamless[..2].contains(&true) && overlap.unwrap_or(own_overlap) == 0;
        Conventions {
            pixel: match plan.kind() {
                Kind::Height if self == Self::Godot || self == Self::Three => Some(Pixel::F32),
                Kind::Height => Some(Pixel::U16),
                Kind::Mask => Some(Pixel::U8),
                _ => None,
            },
            green: Some(if self == Self::Unreal { Green::Down } else { Green::Up }),
            on_corners: is_on_terrain && !repeats_a_row,
            overlap: is_on_terrain.then_some(own_overlap),
            bottom_first: self == Self::Unity && is_on_terrain && plan.kind() == Kind::Height && format.is_raw(),
        }
    }

    /// What the user should know of a file of these pixels, which is one of so many tiles that share so many rows.
    pub(super) fn notes(
        self,
        plan: &Plan,
        format: Format,
        pixel: Pixel,
        is_still: bool,
        tiles: [u32; 2],
        overlap: u32,
    ) -> Vec<String> {
        let (is_terrain, tile) = (is_still && is_terrain(plan), [plan.size()[0], plan.size()[1]]);
        let is_height = is_terrain && plan.kind() == Kind::Height;
        // A terrain's other maps are made at the size of its height.
        let is_beside_height = is_still && !is_height && is_on_terrain(plan) && has_map_of(plan, Kind::Height);
        let size = match self {
            Self::Three => None,
            Self::Unreal if is_terrain && overlap > 0 && tiles != [1; 2] => Some(
                "Unreal lays tiles side by side, so it would have their shared rows twice: leave out --overlap".into(),
            ),
            Self::Unreal if is_terrain || is_beside_height => landscape_note(tile, tiles),
            _ => self.side_note(tile, [is_height, is_beside_height], tiles, overlap),
        };
        let shape = (self == Self::Unity && is_height && tile[0] != tile[1])
            .then(|| format!("Unity's heightmaps are square, and this is {}x{}", tile[0], tile[1]));
        let takes = match self {
            Self::Unreal if !(format == Format::Png || format.is_raw()) => Some(".png or .r16"),
            Self::Unity if format != Format::Raw => Some(".raw"),
            Self::Godot if !(format == Format::Exr || format.is_raw()) => Some(".exr or .r16"),
            _ => None,
        };
        let import = match takes {
            Some(formats) => Some(format!("{} takes a terrain's height as {formats}, not .{format}", self.title())),
            None => self.scale_note(plan, pixel),
        };
        [import.filter(|_| is_height), size, shape].into_iter().flatten().collect()
    }

    /// The nearest usual sides, if the tile has another.
    fn side_note(
        self,
        tile: [u32; 2],
        [is_height, is_beside_height]: [bool; 2],
        tiles: [u32; 2],
        overlap: u32,
    ) -> Option<String> {
        let sides = |is_height: bool| -> Vec<u32> {
            match self {
                Self::Unity if is_height => (5..=12).map(|power| (1 << power) + 1).collect(),
                _ => (0..=20).map(|power| 1 << power).collect(),
            }
        };
        let (sides, beside) = (sides(is_height), sides(is_height || is_beside_height));
        let axis = (0..2).find(|&axis| !sides.contains(&tile[axis]) && !beside.contains(&tile[axis]))?;
        let above = sides.partition_point(|&side| side < tile[axis]);
        let show =
            |&side: &u32| match u64::from(side.saturating_sub(overlap)) * u64::from(tiles[axis]) + u64::from(overlap) {
                whole if tiles[axis] > 1 => format!("{side} (a size of {whole} in all)"),
                _ => side.to_string(),
            };
        let nearest: Vec<_> = sides[above.saturating_sub(1)..sides.len().min(above + 1)].iter().map(show).collect();
        let what = if is_height { "terrain" } else { "texture" };
        Some(format!(
            "{} pixels is an unusual side for a {what} in {}: try {}",
            tile[axis],
            self.title(),
            nearest.join(" or ")
        ))
    }

    /// The scale to import a height with, so that its slopes are those that the recipe's normals have.
    fn scale_note(self, plan: &Plan, pixel: Pixel) -> Option<String> {
        // Terrain3D takes values as metres, so without a scale any land would be flat.
        let relief = plan.relief().or((self == Self::Godot).then_some(1.0))?;
        let ([low, high], metres) = (plan.range(), relief / plan.program.view.grid.step_cells);
        let round = |number: f64| show(format!("{number:.3e}").parse().unwrap_or(number));
        let setting = match self {
            Self::Unreal => format!("give the landscape a Z scale of {}", round((high - low) * metres * 100.0 / 512.0)),
            Self::Unity => format!("give the terrain a height of {}", round((high - low) * metres)),
            Self::Godot if pixel.is_float() => format!("give Terrain3D an import scale of {}", round(metres)),
            Self::Godot => format!("give Terrain3D a range of {} to {}", round(low * metres), round(high * metres)),
            Self::Three => return None,
        };
        let guess = if plan.relief().is_none() { ", and with a value of 1 as high as a cell is wide" } else { "" };
        Some(format!("at a metre a pixel{guess}, {setting}"))
    }
}

/// Unreal joins the tiles, and then cuts the whole into at most 256 components a side. It stretches what does not fit those.
fn landscape_note(tile: [u32; 2], tiles: [u32; 2]) -> Option<String> {
    const QUADS: [u64; 12] = [7, 14, 15, 30, 31, 62, 63, 126, 127, 254, 255, 510];
    let whole = [0, 1].map(|axis| u64::from(tile[axis]) * u64::from(tiles[axis]));
    let fits = |side: u64, quads: u64| side % quads == 1 && (1..=256).contains(&(side / quads));
    if QUADS.iter().any(|&quads| whole.iter().all(|&side| fits(side, quads))) {
        return None;
    }
    // Smaller components fit too, but are slow to draw.
    let good = |axis: usize, quads: u64| {
        (1..=256).map(move |count| count * quads + 1).filter(move |side| side % u64::from(tiles[axis]) == 0)
    };
    let nearest = |is_below: bool| {
        let side = |axis: usize, quads| match is_below {
            true => good(axis, quads).rfind(|&side| side <= whole[axis]),
            false => good(axis, quads).find(|&side| side >= whole[axis]),
        };
        let sizes = QUADS[6..].iter().filter_map(|&quads| side(0, quads).zip(side(1, quads)));
        let (width, height) =
            sizes.min_by_key(|(width, height)| width.abs_diff(whole[0]) + height.abs_diff(whole[1]))?;
        Some(if width == height { width.to_string() } else { format!("{width}x{height}") })
    };
    let sizes: Vec<_> = [true, false].into_iter().filter_map(nearest).collect();
    let cure = if sizes.is_empty() { "another --split".into() } else { format!("--size {}", sizes.join(" or ")) };
    Some(format!("{}x{} in all fits no landscape in Unreal, which would stretch it: try {cure}", whole[0], whole[1]))
}
