//! Joins the files in `shaders/` into one module, under the constants that a structure sets.

use super::specialise::Constants;
use super::{PIXEL_WORKGROUP, Tiling, cell_words};
use crate::fields::common::{Fade, Fractal, Hash, Metric, Output, Search};
use crate::fields::fbm::Basis;
use crate::fields::hex::Orientation;
use crate::tape::{Kernel, Structure};

macro_rules! files {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl")), "\n"),+)
    };
}

/// The WGSL module for a structure. It holds no number that a user can change.
pub(crate) fn source(structure: &Structure, tiling: &Tiling) -> String {
    let field = match structure.kernel {
        Kernel::Worley => files!("cellular", "border", "worley"),
        Kernel::Voronoi => files!("cellular", "voronoi"),
        Kernel::WorleyQ10 => files!("cellular", "worley_q10"),
        Kernel::Fbm(Basis::Simplex) => files!("lattice", "simplex", "fbm"),
        Kernel::Fbm(_) => files!("lattice", "blend", "fbm"),
        Kernel::Hex => files!("lattice", "blend", "hex"),
    };
    let format = if structure.channels == 1 { "r32float" } else { "rgba32float" };
    let text = [files!("fixed", "hash", "block", "tile"), field, &files!("kernel").replace("FORMAT", format)].concat();
    constants(structure, tiling).specialise(&text)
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
    let pair = |[x, y]: [u32; 2]| format!("vec2({x}u, {y}u)");
    constants.declare("DIMS", structure.dims);
    constants.declare("CHANNELS", structure.channels);
    constants.declare("CLAMPED", structure.is_clamped());
    constants.declare("EVOLVES", structure.evolves);
    constants.declare("WRAPS", structure.wraps);
    constants.declare("POSITION_MASK", format!("{:#X}u", structure.position_mask()));

    constants.declare("SIDE", 3);
    constants.declare("KEPT", structure.distances_kept());
    constants.declare("TAGGED", structure.is_tagged());
    constants.declare("AXIS_SETS", (1 << structure.dims) - 1);
    constants.declare("METRIC_STRETCH", format!("{:?}", structure.metric_stretch()));

    constants.declare("SLOPED", matches!(structure.kernel, Kernel::Fbm(Basis::Perlin | Basis::Simplex)));
    constants.declare("IS_SIMPLEX", structure.kernel == Kernel::Fbm(Basis::Simplex));
    constants.declare("PARTS", if structure.output == Output::Gradient { 1 + structure.dims } else { 1 });
    constants.declare("FILLED", matches!(structure.output, Output::Color | Output::Noise));

    constants.declare("WORKGROUP", pair(tiling.workgroup));
    constants.declare("LANES", "WORKGROUP.x * WORKGROUP.y");
    constants.declare("ROWS", tiling.rows);
    constants.declare("TILE", pair(tiling.tile()));
    constants.declare("PIXEL_WORKGROUP", pair(PIXEL_WORKGROUP));
    constants.declare("CELL_WORDS", cell_words(structure));
    constants.declare("CACHE_WORDS", tiling.cache_words(structure));
    constants
}
