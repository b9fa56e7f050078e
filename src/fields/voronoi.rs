//! `voronoi`: coloured cells whose points circle their cells' centres.

use super::common::{self, Metric, Octaves, Output, Search};
use super::distances::Points;
use super::layers::{Setting, Stack};
use super::node::{Node, Spec};
use super::param::{Bounds, Param, ParamKind, number, vector};
use super::{Field, FieldInfo};
use crate::error::Result;
use crate::fixed::Fixed;

pub(super) const INFO: FieldInfo = FieldInfo {
    name: "voronoi",
    summary: "stained glass: coloured cells with dark edges, whose points circle as time passes",
    default_scale: 8.0,
    has_3d: false,
    params: &[
        common::output(
            &["color", "f1", "f2", "edge", "cell"],
            "color: the picture; f1, f2: distance to the nearest points; edge: f2 - f1; cell: the cell's hue",
        ),
        common::JITTER,
        Param::new("rotate_speed", "1", common::SPEED, "how fast points circle, in radians a second"),
        Param::new("palette_offset", "0", number(-16.0, 16.0), "added to every cell's hue"),
        Param::new("palette_a", "0.5,0.5,0.5", vector(3, 4.0), "the middle of a + b * cos(2 pi (c * hue + d))"),
        Param::new("palette_b", "0.5,0.5,0.5", vector(3, 4.0), "the palette's swing"),
        Param::new("palette_c", "1,1,1", vector(3, 16.0), "the palette's frequency"),
        Param::new("palette_d", "0,0.33,0.67", vector(3, 16.0), "the palette's phase"),
        Param::new(
            "edge_width",
            "0.06",
            ParamKind::Number(Bounds::new(0.001, 1.0).or_zero()),
            "the width of the dark edge; 0 for none",
        ),
        common::PERIOD,
        common::SEARCH,
        common::HASH,
    ],
    build,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Voronoi {
    pub jitter: f64,
    /// Radians.
    pub angle: f64,
    /// Turns a second.
    pub spin: Fixed,
    pub palette_offset: f64,
    /// a, b, c and d.
    pub palette: [[f64; 3]; 4],
    pub edge_width: f64,
    pub search: Search,
}

fn build(field: &Field, setting: &mut Setting) -> Result<Node> {
    let output = field.choice("output");
    let (angle, spin) = setting.angle("rotate_speed", field.number("rotate_speed"))?;
    let (jitter, search) = (field.number("jitter"), field.choice("search"));
    let points = Points { dims: 2, metric: Metric::Euclidean, jitter };
    // Turning takes a point as far from its cell's centre in any direction as a corner of its box is. The range must
    // hold at every moment, or the frames of an animation would not match.
    let second = if spin == Fixed::ZERO { points.farthest(2) } else { 1.0 + jitter * std::f64::consts::FRAC_1_SQRT_2 };
    let highest = match output {
        Output::F1 => points.farthest(1),
        Output::F2 => second,
        // The classic formula stops it at 1.
        Output::Edge if search == Search::Exact => second,
        _ => 1.0,
    };
    Ok(Node {
        spec: Spec::Voronoi(Voronoi {
            jitter,
            angle,
            spin,
            palette_offset: field.number("palette_offset"),
            palette: ["palette_a", "palette_b", "palette_c", "palette_d"].map(|name| field.vector(name)),
            edge_width: field.number("edge_width"),
            search,
        }),
        output,
        hash: field.choice("hash"),
        seed: setting.view.seed,
        dims: 2,
        octaves: Octaves::ONE,
        layers: setting.layers(Stack { period: field.vector("period"), ..Stack::PLAIN })?,
        range: [0.0, highest],
        classic_range: [0.0, if output == Output::F2 { 1.5 } else { 1.0 }],
        mean: [0.0; 3],
    })
}
