//! `voronoi`: coloured cells whose points circle their cells' centres.

use super::cell_search::CellSearch;
use super::checked::CheckedField;
use super::common::{self, Metric, Output, Search};
use super::distances::Points;
use super::family::Family;
use super::field::{Field, FieldInfo};
use super::layers::{FitContext, Stack};
use super::param::{Bounds, Param, ParamKind, number, vector};
use super::part::Part;
use super::shader_code::{ShaderCode, Uniform, wgsl};
use crate::error::Result;
use crate::fixed::Fixed;

const INFO: FieldInfo = FieldInfo {
    name: "voronoi",
    summary: "stained glass: coloured cells with dark edges, whose points circle as time passes",
    default_scale: 8.0,
    has_3d: false,
    derivatives: 1,
    params: &[
        common::output!(
            [Color, F1, F2, Edge, Cell],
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
    pub kernel: KernelNumbers,
}

/// The parameters in the form that the CPU's and the GPU's kernels use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KernelNumbers {
    /// jitter · (cos, sin) of the angle.
    pub turn: [f32; 2],
    /// The farthest that a point is now from its cell's centre along an axis.
    pub spread: f32,
    /// a, b, c, and d with the palette's offset folded in.
    pub palette: [[f32; 3]; 4],
    /// 1 / edge_width, or 0 for no edge.
    pub sharpness: f32,
    /// Where `edge` stops.
    pub most_edge: f32,
}

impl Family for Voronoi {
    const FIELDS: &[FieldInfo] = &[INFO];

    fn check(field: &Field, context: &mut FitContext) -> Result<(Self, CheckedField)> {
        let output = field.choice("output");
        let (angle, spin) = context.angle("rotate_speed", field.number("rotate_speed"))?;
        let (jitter, search) = (field.number("jitter"), field.choice("search"));
        let points = Points { dims: 2, metric: Metric::Euclidean, jitter };
        // Turning takes a point as far from its cell's centre in any direction as a corner of its box is. The range must
        // hold at every moment, or the frames of an animation would not match.
        let second =
            if spin == Fixed::ZERO { points.farthest(2) } else { 1.0 + jitter * std::f64::consts::FRAC_1_SQRT_2 };
        // The classic formula stops it at 1.
        let most_edge = if search == Search::Exact { second } else { 1.0 };
        let highest = match output {
            Output::F1 => points.farthest(1),
            Output::F2 => second,
            Output::Edge => most_edge,
            _ => 1.0,
        };
        let (palette_offset, edge_width) = (field.number("palette_offset"), field.number("edge_width"));
        let palette @ [a, b, c, d] =
            ["palette_a", "palette_b", "palette_c", "palette_d"].map(|name| field.vector(name));
        let phase = [0, 1, 2].map(|channel| (c[channel] * palette_offset + d[channel]).rem_euclid(1.0));
        let (sin, cos) = libm::sincos(angle);
        let kernel = KernelNumbers {
            turn: [cos, sin].map(|part| (jitter * part) as f32),
            spread: (jitter * (sin.abs() + cos.abs()) / 2.0) as f32,
            palette: [a, b, c, phase].map(|row| row.map(|part| part as f32)),
            sharpness: if edge_width == 0.0 { 0.0 } else { (1.0 / edge_width) as f32 },
            most_edge: most_edge as f32,
        };
        let layers = context.layers(Stack { period: field.vector("period"), ..Stack::PLAIN })?;
        let checked = CheckedField {
            hash: field.choice("hash"),
            classic_range: [0.0, if output == Output::F2 { 1.5 } else { 1.0 }],
            has_shape: output != Output::Cell,
            ..CheckedField::new(field, context, layers, [0.0, highest])
        };
        Ok((Self { jitter, angle, spin, palette_offset, palette, edge_width, search, kernel }, checked))
    }

    fn shader_code(&self, field: &CheckedField, _: Part) -> ShaderCode {
        ShaderCode {
            numbers_follow_time: true,
            ..self.cell_search(field).shader_code(wgsl!["cellular/search", "fields/voronoi"])
        }
    }

    fn shader_numbers(&self, field: &CheckedField) -> Vec<(&'static str, Uniform)> {
        let KernelNumbers { turn, palette: [a, b, c, d], sharpness, most_edge, .. } = self.kernel;
        let own = [
            ("spin", self.spin.into()),
            ("palette_a", a.into()),
            ("palette_b", b.into()),
            ("palette_c", c.into()),
            ("palette_d", d.into()),
            ("jitter", (self.jitter as f32).into()),
            ("turn", turn.into()),
            ("sharpness", sharpness.into()),
            ("most_edge", most_edge.into()),
        ];
        [&own[..], &self.cell_search(field).shader_numbers()].concat()
    }
}

impl Voronoi {
    pub fn cell_search(&self, field: &CheckedField) -> CellSearch {
        CellSearch { spread: self.kernel.spread, ..CellSearch::new(field.output, 2, self.search) }
    }
}
