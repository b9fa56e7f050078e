//! What Unreal, Unity and Godot expect of each kind of map.

use super::format::Format;
use crate::names::named_enum;
use crate::plan::Plan;
use crate::recipe::{Green, Kind, Pixel};

named_enum! {
    /// A game engine, for its conventions.
    #[non_exhaustive]
    pub enum Engine as "engine" {
        /// Unreal Engine 5.
        Unreal = "unreal",
        /// Unity.
        Unity = "unity",
        /// Godot 4, with Terrain3D.
        Godot = "godot",
    }
}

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
fn is_terrain(plan: &Plan) -> bool {
    matches!(plan.kind(), Kind::Height | Kind::Mask) && is_on_terrain(plan)
}

impl Engine {
    fn title(self) -> &'static str {
        ["Unreal", "Unity", "Godot"][self as usize]
    }

    /// `is_still` is false for an animation or a sheet, which is a texture whatever its kind. `overlap` is the user's.
    pub(super) fn conventions(self, plan: &Plan, format: Format, is_still: bool, overlap: Option<u32>) -> Conventions {
        let (is_on_terrain, own_overlap) = (is_still && is_on_terrain(plan), (self == Self::Unity).into());
        // On corners, an image that tiles ends with its first row. Laid side by side, its copies would have that twice.
        let repeats_a_row = plan.program.view.seamless[..2].contains(&true) && overlap.unwrap_or(own_overlap) == 0;
        Conventions {
            pixel: match plan.kind() {
                Kind::Height if self == Self::Godot => Some(Pixel::F32),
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

    /// The sides that it likes, in order.
    fn sides(self, is_terrain: bool, kind: Kind) -> Vec<u32> {
        match self {
            Self::Unreal if is_terrain => vec![127, 253, 505, 1009, 2017, 4033, 8129],
            Self::Unity if is_terrain && kind == Kind::Height => (5..=12).map(|power| (1 << power) + 1).collect(),
            _ => (0..=20).map(|power| 1 << power).collect(),
        }
    }

    /// What the engine will not like about files of this size. `whole` gives the image's side for a tile's.
    pub(super) fn notes(
        self,
        plan: &Plan,
        format: Format,
        is_still: bool,
        tile: [u32; 2],
        whole: impl Fn(usize, u32) -> u64,
    ) -> Vec<String> {
        let (is_terrain, title) = (is_still && is_terrain(plan), self.title());
        let sides = self.sides(is_terrain, plan.kind());
        // A terrain's other maps are made at the size of its height.
        let has_height = has_map_of(plan, Kind::Height);
        let beside =
            if has_height && plan.kind() != Kind::Height { self.sides(true, Kind::Height) } else { Vec::new() };
        let is_usual = |axis: usize| sides.contains(&tile[axis]) || beside.contains(&tile[axis]);
        let mut notes = Vec::new();
        if let Some(axis) = (0..2).find(|&axis| !is_usual(axis)) {
            let above = sides.partition_point(|&side| side < tile[axis]);
            let nearest = &sides[above.saturating_sub(1)..sides.len().min(above + 1)];
            let show = |&side: &u32| match whole(axis, side) {
                size if size == u64::from(side) => side.to_string(),
                size => format!("{side} (a size of {size} in all)"),
            };
            let what = if is_terrain { "terrain" } else { "texture" };
            let nearest = nearest.iter().map(show).collect::<Vec<_>>().join(" or ");
            notes.push(format!("{} pixels is an unusual side for a {what} in {title}: try {nearest}", tile[axis]));
        }
        if is_terrain && plan.kind() == Kind::Height {
            let (reads, advice): (&[_], _) = match self {
                Self::Unreal => (&[Format::Png, Format::R16, Format::Raw], ".png or .r16"),
                Self::Unity => (&[Format::Raw, Format::R16], ".raw"),
                Self::Godot => (&[Format::Exr, Format::R16, Format::Raw], ".exr or .r16"),
            };
            if !reads.contains(&format) {
                notes.push(format!("{title} takes a terrain's height as {advice}, not .{format}"));
            }
            if self == Self::Unity && tile[0] != tile[1] {
                notes.push(format!("Unity's heightmaps are square, and this is {}x{}", tile[0], tile[1]));
            }
        }
        notes
    }
}
