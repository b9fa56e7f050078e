//! Each group's code: its field's files in `shaders/`, joined under the constants that its choices set.

use super::group::{Group, Member, prefix};
use super::link;
use super::specialise::Constants;
use super::tiling::Tiling;
use crate::fields::common::{Hash, Output};
use crate::fields::layers::MAX_WARP_CELLS;
use crate::fields::part::Part;
use crate::fields::shader_code::{Constant, WgslFile, wgsl};

pub(super) fn joined(files: &[WgslFile]) -> String {
    files.iter().flat_map(|file| [file.text, "\n"]).collect()
}

pub(super) fn pair([x, y]: [u32; 2]) -> String {
    format!("vec2({x}u, {y}u)")
}

/// The code of every group. Given a group's index, `reads` defines its `numbers_of` and `octave_of`, which find its numbers.
pub(super) fn source(groups: &[Group], tiling: Tiling, reads: impl Fn(usize) -> String) -> String {
    let (mut text, mut first_plane) = (String::new(), 0);
    for (index, group) in groups.iter().enumerate() {
        let band = tiling.band(group);
        let mut constants = constants(group, &band);
        constants.declare("ALL_BANDS", group.unwarped.len() as u32 * (tiling.rows / band.rows));
        constants.declare("FIRST_PLANE", first_plane);
        first_plane += group.planes();
        let members: String = group.members.iter().map(declaration).collect();
        let own = [
            format!("struct Numbers {{\n    sum: Sum,\n{members}}}\n"),
            reads(index),
            joined(wgsl!["shared/place", "shared/tile"]),
            joined(group.code.files),
            joined(wgsl!["shared/octaves"]),
        ];
        text += &link::renamed(&constants.specialise(&own.concat()), |name| prefix(index) + name);
    }
    text
}

fn declaration(&Member { name, is_float, len }: &Member) -> String {
    let scalar = if is_float { "f32" } else { "u32" };
    if len == 1 { format!("    {name}: {scalar},\n") } else { format!("    {name}: vec{len}<{scalar}>,\n") }
}

fn constants(Group { structure, code, .. }: &Group, tiling: &Tiling) -> Constants {
    let every_field_has = [
        ("OUTPUT", Constant::Choice(structure.output as usize, Output::NAMES)),
        ("HASH", Constant::Choice(structure.hash as usize, Hash::NAMES)),
        ("DIMS", Constant::Count(structure.dims)),
        ("CHANNELS", Constant::Count(structure.channels)),
        ("HAS_SLOPES", Constant::Flag(structure.part.has_slopes())),
        ("FIRST_CHANNEL", Constant::Count(structure.part.first_channel())),
        ("CLAMPED", Constant::Flag(structure.is_clamped)),
        ("EVOLVES", Constant::Flag(structure.evolves)),
        ("WRAPS", Constant::Flag(structure.wraps)),
        ("TURNS", Constant::Flag(structure.turns)),
        // The view's axis that the field's y runs along.
        ("DOWN", Constant::Count(structure.seen([0, 1, 2])[1])),
        ("ROWS", Constant::Count(tiling.rows as usize)),
        ("GRID_SETTLES_EVERY_PIXEL", Constant::Flag(code.grid.is_some_and(|grid| !grid.leaves_pixels))),
        ("GRID_LEAVES_PIXELS", Constant::Flag(code.grid.is_some_and(|grid| grid.leaves_pixels))),
        ("CELL_WORDS", Constant::Count(code.grid.map_or(0, |grid| grid.cell_words as usize))),
    ];
    let mut constants = Constants::default();
    for &(name, constant) in every_field_has.iter().chain(&code.constants) {
        match constant {
            Constant::Flag(flag) => constants.declare(name, flag),
            Constant::Count(count) => constants.declare(name, count),
            Constant::Choice(chosen, choices) => {
                constants.declare(name, chosen);
                for (n, choice) in choices.iter().enumerate() {
                    constants.declare(&format!("{name}_{}", choice.to_uppercase()), n);
                }
            }
        }
    }
    // 1 on the axis along which each slope is differentiated once more.
    let [x, y, z] = [0, 1, 2].map(|axis| i32::from(structure.part == Part::Curved(axis)));
    constants.declare("CURVE", format!("vec3({x}, {y}, {z})"));
    constants.declare("IS_CURVED", x + y + z > 0);
    constants.declare("MAX_WARP_CELLS", format!("{MAX_WARP_CELLS:?}"));
    constants.declare("POSITION_MASK", format!("{:#X}u", code.position_mask));
    constants.declare("TILE", pair(tiling.tile()));
    constants
}
