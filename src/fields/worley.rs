//! `worley`: distances to one random point in each cell.

use super::cell_search::{CellSearch, SMOOTH_POINTS};
use super::checked::{CheckedField, steepness};
use super::common::{self, Fractal, Metric, Octaves, Output, Search};
use super::distances::Points;
use super::family::{Family, Lowering};
use super::field::{Field, FieldInfo};
use super::layers::{FitContext, Stack};
use super::param::{Bounds, Param, ParamKind, number};
use super::part::Part;
use super::shader_code::{Constant, ShaderCode, Uniform, wgsl};
use crate::error::{Result, refuse};

/// Added to a classic seed for each octave.
pub(crate) const OCTAVE_SEED_STEP: i64 = 0x9E37_79B9;
/// The modern hash's stream for `cell`; each variant takes one of those after it.
pub(crate) const CELL_STREAM: u32 = 3;

const INFO: FieldInfo = FieldInfo {
    name: "worley",
    summary: "cellular noise: distances to scattered points, for stone, scales, cracks and caustics",
    default_scale: 8.0,
    has_3d: true,
    derivatives: 1,
    params: &[
        common::output!(
            [F1, F2, F3, Edge, Gap, Border, Smooth, Cell, ToPoint, Gradient],
            "f1, f2, f3: distance to the nearest points; edge: sqrt(f2^2 - f1^2); gap: f2 - f1; border: distance to \
             the cell's outline; smooth: f1 without creases; cell: a random value; to_point: vector to the nearest \
             point; gradient: slope of f1",
        ),
        common::JITTER,
        Param::new("metric", "euclidean", ParamKind::Choice(Metric::NAMES), "how distance is measured"),
        Param::new("smoothness", "0.3", number(0.001, 1.0), "for output=smooth: the width of the blend, in cells")
            .only_for(Output::Smooth.name()),
        Param::new(
            "variant",
            "0",
            ParamKind::Integer(Bounds::new(0.0, 65535.0)),
            "for output=cell: picks another, independent value for the same cells",
        )
        .only_for(Output::Cell.name()),
        common::OCTAVES,
        common::LACUNARITY,
        common::GAIN.with_default("0.55"),
        common::FRACTAL,
        common::EVOLVE,
        common::PERIOD,
        common::SEARCH,
        common::HASH,
    ],
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Worley {
    pub jitter: f64,
    pub metric: Metric,
    pub search: Search,
    pub smoothness: f64,
    pub variant: u32,
    pub fractal: Fractal,
}

impl Family for Worley {
    const FIELDS: &[FieldInfo] = &[INFO];

    fn check(field: &Field, context: &mut FitContext) -> Result<(Self, CheckedField)> {
        let (output, metric, dims) = (field.choice("output"), field.choice("metric"), context.dims());
        let worley = Self {
            jitter: field.number("jitter"),
            metric,
            search: field.choice("search"),
            smoothness: field.number("smoothness"),
            variant: field.number("variant") as u32,
            fractal: field.choice("fractal"),
        };
        if worley.fractal != Fractal::Plain && output == Output::ToPoint {
            refuse!("fractal={} folds one number, and output={output} is a vector: use fractal=plain", worley.fractal);
        }
        let octaves = Octaves::new(field.number("octaves"), field.number("gain"));
        let evolve = field.number("evolve");
        let layers = context.layers(Stack {
            octaves: octaves.count,
            lacunarity: field.number("lacunarity"),
            period: field.vector("period"),
            evolve,
            ..Stack::PLAIN
        })?;
        let folded = if worley.fractal == Fractal::Plain { 1.0 } else { 2.0 };
        let slope = folded * steepness(octaves, &layers, dims) / octaves.total();
        let classic_range = worley.classic_range(output, dims, slope);
        let [low, high] = worley.bounds(output, dims).unwrap_or(classic_range);
        // A fold is about the middle of the classic range, so a value beyond that range goes beyond it again.
        let top = classic_range[1];
        let folded = (2.0 * high - top).max(top - 2.0 * low);
        let range = match worley.fractal {
            _ if output == Output::Gradient => [low, high],
            Fractal::Plain => [low, high],
            Fractal::Billow => [0.0, folded],
            Fractal::Ridged => [top - folded, top],
        };
        let checked = CheckedField {
            hash: field.hash(dims == 3 || evolve != 0.0),
            octaves,
            classic_range,
            has_shape: output != Output::Cell,
            ..CheckedField::new(field, context, layers, range)
        };
        Ok((worley, checked))
    }

    fn shader_code(&self, field: &CheckedField, _: Part) -> ShaderCode {
        let mut code =
            self.cell_search(field).shader_code(wgsl!["cellular/search", "cellular/border", "fields/worley"]);
        code.constants.push(("FRACTAL", Constant::Choice(self.fractal as usize, Fractal::NAMES)));
        code
    }

    fn shader_numbers(&self, field: &CheckedField) -> Vec<(&'static str, Uniform)> {
        let own = [
            ("jitter", (self.jitter as f32).into()),
            ("variant", self.variant.into()),
            ("fold_top", (field.classic_range[1] as f32).into()),
        ];
        [&own[..], &self.cell_search(field).shader_numbers()].concat()
    }

    fn lowering(&self, field: &CheckedField) -> Lowering {
        Lowering { classic_seed_step: OCTAVE_SEED_STEP, ..Lowering::weighted_mean(field) }
    }
}

impl Worley {
    pub fn cell_search(&self, field: &CheckedField) -> CellSearch {
        CellSearch {
            metric: self.metric,
            spread: self.jitter as f32 / 2.0,
            smoothness: self.smoothness as f32,
            ..CellSearch::new(field.output, field.dims, self.search)
        }
    }

    /// The least and the most that one octave of a distance can be. Other outputs keep to their classic range.
    fn bounds(self, output: Output, dims: usize) -> Option<[f64; 2]> {
        let points = Points { dims, metric: self.metric, jitter: self.jitter };
        Some(match output {
            Output::F1 => [0.0, points.farthest(1)],
            Output::F2 => [points.nearest(2), points.farthest(2)],
            Output::F3 => [points.nearest(3), points.farthest(3)],
            Output::Edge | Output::Gap => [0.0, points.farthest(2)],
            Output::Border => [0.0, points.farthest_border(self.search == Search::Exact)],
            Output::ToPoint => [-points.farthest(1), points.farthest(1)],
            // It never falls as a distance grows, and never rises as another point is counted.
            Output::Smooth => [
                smooth_minimum(self.smoothness, &std::array::from_fn::<_, SMOOTH_POINTS, _>(|n| points.nearest(n + 1))),
                smooth_minimum(self.smoothness, &[1, 2, 3].map(|n| points.farthest(n))),
            ],
            _ => return None,
        })
    }

    fn classic_range(self, output: Output, dims: usize, slope: f64) -> [f64; 2] {
        // Manhattan distances run longer, most of all in 3D.
        let far = match (self.metric, dims) {
            (Metric::Manhattan, 2) => 1.5,
            (Metric::Manhattan, _) => 2.0,
            _ => 1.0,
        };
        match output {
            Output::F1 | Output::Smooth | Output::Edge | Output::Gap => [0.0, far],
            Output::F2 | Output::F3 => [0.0, far + 0.5],
            Output::Border => [0.0, 0.75],
            Output::ToPoint => [-1.0, 1.0],
            Output::Gradient => [-slope, slope],
            _ => [0.0, 1.0],
        }
    }
}

/// The least of Σ wᵢdᵢ + (width / 2)(Σ wᵢ² − 1) over weights that sum to 1: for two distances, the quadratic smooth
/// minimum. The distances are in rising order.
pub(crate) fn smooth_minimum(width: f64, distances: &[f64]) -> f64 {
    let level_of = |count: usize| (width + distances[..count].iter().sum::<f64>()) / count as f64;
    let level = (1..=distances.len()).map(level_of).fold(f64::INFINITY, f64::min);
    let term = |distance: &f64| {
        let weight = (level - distance).max(0.0) / width;
        weight * distance + width / 2.0 * weight * weight
    };
    distances.iter().map(term).sum::<f64>() - width / 2.0
}
