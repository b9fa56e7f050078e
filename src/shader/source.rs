//! Joins the files in `shaders/` into one module, under the constants that a structure sets.

use std::fmt::Write;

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
        Kernel::Voronoi => files!("cellular", "border", "voronoi"),
        Kernel::WorleyQ10 => files!("cellular", "border", "worley_q10"),
        Kernel::Fbm(Basis::Simplex) => files!("lattice", "simplex", "fbm"),
        Kernel::Fbm(_) => files!("lattice", "blend", "fbm"),
        Kernel::Hex => files!("lattice", "blend", "hex"),
    };
    let counts = [
        ("ROWS", tiling.rows),
        ("SIDE", 3),
        ("KEPT", structure.distances_kept() as u32),
        ("CELL_WORDS", cell_words(structure)),
        ("AXIS_SETS", (1 << structure.dims) - 1),
    ];
    let format = if structure.channels == 1 { "r32float" } else { "rgba32float" };
    let body = [files!("fixed", "hash", "block", "tile"), field, &files!("kernel").replace("FORMAT", format)].concat();
    let mut text = constants(structure, tiling, &counts);
    unroll(&body.lines().collect::<Vec<_>>(), &counts, &mut text);
    text
}

fn constants(structure: &Structure, tiling: &Tiling, counts: &[(&str, u32)]) -> String {
    let mut text = String::new();
    let mut declare = |name: &str, value: &dyn std::fmt::Display| {
        writeln!(text, "const {name} = {value};").expect("a String takes any text");
    };
    for (name, chosen, names) in [
        ("OUTPUT", structure.output as usize, Output::NAMES),
        ("HASH", structure.hash as usize, Hash::NAMES),
        ("SEARCH", structure.search as usize, Search::NAMES),
        ("METRIC", structure.metric as usize, Metric::NAMES),
        ("FRACTAL", structure.fractal as usize, Fractal::NAMES),
        ("FADE", structure.fade as usize, Fade::NAMES),
        ("ORIENTATION", structure.orientation as usize, Orientation::NAMES),
    ] {
        names.iter().enumerate().for_each(|(n, choice)| declare(&format!("{name}_{}", choice.to_uppercase()), &n));
        declare(name, &format!("{name}_{}", names[chosen].to_uppercase()));
    }
    counts.iter().for_each(|(name, count)| declare(name, count));
    let pair = |[x, y]: [u32; 2]| format!("vec2({x}u, {y}u)");
    declare("DIMS", &structure.dims);
    declare("CHANNELS", &structure.channels);
    declare("CLAMPED", &structure.is_clamped());
    declare("EVOLVES", &structure.evolves);
    declare("WRAPS", &structure.wraps);
    declare("TAGGED", &structure.is_tagged());
    declare("SLOPED", &matches!(structure.kernel, Kernel::Fbm(Basis::Perlin | Basis::Simplex)));
    declare("IS_SIMPLEX", &(structure.kernel == Kernel::Fbm(Basis::Simplex)));
    declare("METRIC_STRETCH", &format!("{:?}", structure.metric_stretch()));
    declare("POSITION_MASK", &format!("{:#X}u", structure.position_mask()));
    declare("WORKGROUP", &pair(tiling.workgroup));
    declare("LANES", &"WORKGROUP.x * WORKGROUP.y");
    declare("TILE", &pair(tiling.tile()));
    declare("PIXEL_WORKGROUP", &pair(PIXEL_WORKGROUP));
    declare("CACHE_WORDS", &tiling.cache_words(structure));
    text
}

/// Writes out each `for (var i = 0; i < COUNT; i++) {` loop whose bound is one of `counts`. The files mean the same
/// without this, but compilers leave such loops rolled, and an array indexed by a variable leaves the registers.
fn unroll(mut lines: &[&str], counts: &[(&str, u32)], text: &mut String) {
    while let [line, rest @ ..] = lines {
        lines = rest;
        let header = line.split_once("for (var ").and_then(|(indent, header)| {
            let name = header.split(' ').next()?;
            let (_, count) =
                counts.iter().find(|(bound, _)| header == format!("{name} = 0; {name} < {bound}; {name}++) {{"))?;
            Some((indent, name, *count, rest.iter().position(|line| line.strip_prefix(indent) == Some("}"))?))
        });
        let Some((indent, name, count, end)) = header else {
            text.extend([line, "\n"]);
            continue;
        };
        for n in 0..count {
            text.push_str(&format!("{indent}{{\n{indent}    const {name} = {n};\n"));
            unroll(&rest[..=end], counts, text);
        }
        lines = &rest[end + 1..];
    }
}
