//! A field's files in `shaders/`, joined under the constants that its structure sets.

use super::specialise::Constants;
use super::tiling::{Tiling, cell_words};
use super::{Blueprint, Group, link};
use crate::fields::common::{Fade, Fractal, Hash, Metric, Output, Search};
use crate::fields::fbm::Basis;
use crate::fields::hex::Orientation;
use crate::tape::{Family, MAX_WARP_CELLS, Structure};

macro_rules! files {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl")), "\n"),+)
    };
}
pub(super) use files;

/// What the names in a group's code start with.
pub(super) fn prefix(group: usize) -> String {
    format!("f{group}_")
}

pub(super) fn pair([x, y]: [u32; 2]) -> String {
    format!("vec2({x}u, {y}u)")
}

/// The code of every group.
pub(super) fn source(blueprint: &Blueprint, groups: &[Group]) -> String {
    let (mut text, mut first_tap, mut first_plane) = (String::new(), 0, 0);
    for (index, Group { structure, unwarped, warped }) in groups.iter().enumerate() {
        let field = match structure.family {
            Family::Worley => files!("cellular", "border", "worley"),
            Family::Voronoi => files!("cellular", "voronoi"),
            Family::WorleyQ10 => files!("cellular", "worley_q10"),
            Family::Fbm(Basis::Simplex) => files!("lattice", "simplex", "fbm"),
            Family::Fbm(_) => files!("lattice", "blend", "fbm"),
            Family::Hex => files!("lattice", "blend", "hex"),
        };
        let mut constants = constants(structure, &blueprint.tiling.band(structure));
        constants.declare("TAPS", unwarped.len());
        constants.declare("FIRST_TAP", first_tap);
        constants.declare("FIRST_PLANE", first_plane);
        let own = constants.specialise(&[files!("place", "tile"), field, files!("octaves")].concat());
        text += &link::renamed(&own, |name| prefix(index) + name);
        (first_tap, first_plane) =
            (first_tap + unwarped.len() + warped.len(), first_plane + unwarped.len() * structure.channels);
    }
    text
}

fn constants(structure: &Structure, tiling: &Tiling) -> Constants {
    let mut constants = Constants::default();
    for (name, chosen, names) in [
        ("OUTPUT", structure.output as usize, Output::NAMES),
        ("HASH", structure.hash as usize, Hash::NAMES),
        ("SEARCH", structure.search as usize, Search::NAMES),
        ("METRIC", structure.metric as usize, Metric::NAMES),
        ("FRACTAL", structure.fractal as usize, Fractal::NAMES),
        ("FADE", structure.fade as usize, Fade::NAMES),
        ("ORIENTATION", structure.orientation as usize, Orientation::NAMES),
    ] {
        for (n, choice) in names.iter().enumerate() {
            constants.declare(&format!("{name}_{}", choice.to_uppercase()), n);
        }
        constants.declare(name, chosen);
    }
    constants.declare("DIMS", structure.dims);
    constants.declare("CHANNELS", structure.channels);
    constants.declare("CLAMPED", structure.is_clamped());
    constants.declare("EVOLVES", structure.evolves);
    constants.declare("WRAPS", structure.wraps);
    constants.declare("TURNS", structure.turns);
    constants.declare("MAX_WARP_CELLS", format!("{MAX_WARP_CELLS:?}"));
    constants.declare("POSITION_MASK", format!("{:#X}u", structure.position_mask()));

    constants.declare("SIDE", 3);
    constants.declare("KEPT", structure.distances_kept());
    constants.declare("TAGGED", structure.is_tagged());
    constants.declare("AXIS_SETS", (1 << structure.dims) - 1);
    constants.declare("METRIC_STRETCH", format!("{:?}", structure.metric_stretch()));

    constants.declare("SLOPED", matches!(structure.family, Family::Fbm(Basis::Perlin | Basis::Simplex)));
    constants.declare("IS_SIMPLEX", structure.family == Family::Fbm(Basis::Simplex));
    constants.declare("PARTS", if structure.output == Output::Gradient { 1 + structure.dims } else { 1 });
    constants.declare("FILLED", matches!(structure.output, Output::Color | Output::Noise));

    constants.declare("ROWS", tiling.rows);
    constants.declare("TILE", pair(tiling.tile()));
    constants.declare("CELL_WORDS", cell_words(structure));
    constants
}
