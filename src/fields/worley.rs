//! `worley`: distances to one random point in each cell.

use super::common::{self, Fractal, Metric, Octaves, Output, Search};
use super::layers::{Setting, Stack};
use super::node::{Node, Spec, steepness};
use super::param::{Bounds, Param, ParamKind, number};
use super::{Field, FieldInfo};
use crate::error::{Result, refuse};

/// `smooth` blends this many nearest points.
pub(crate) const SMOOTH_POINTS: usize = 6;
/// Added to a classic seed for each octave.
pub(crate) const OCTAVE_SEED_STEP: i64 = 0x9E37_79B9;
/// The modern hash's stream for `cell`; each variant takes one of those after it.
pub(crate) const CELL_STREAM: u32 = 3;

pub(super) const INFO: FieldInfo = FieldInfo {
    name: "worley",
    summary: "cellular noise: distances to scattered points, for stone, scales, cracks and caustics",
    default_scale: 8.0,
    has_3d: true,
    params: &[
        common::output(
            &["f1", "f2", "f3", "edge", "gap", "border", "smooth", "cell", "to_point", "gradient"],
            "f1, f2, f3: distance to the nearest points; edge: sqrt(f2^2 - f1^2); gap: f2 - f1; border: distance to \
             the cell's outline; smooth: f1 without creases; cell: a random value; to_point: vector to the nearest \
             point; gradient: slope of f1",
        ),
        common::JITTER,
        Param::new("metric", "euclidean", ParamKind::Choice(Metric::NAMES), "how distance is measured"),
        Param::new("smoothness", "0.3", number(0.001, 1.0), "for output=smooth: the width of the blend, in cells"),
        Param::new(
            "variant",
            "0",
            ParamKind::Integer(Bounds::new(0.0, 65535.0)),
            "for output=cell: picks another, independent value for the same cells",
        ),
        common::OCTAVES,
        common::LACUNARITY,
        common::GAIN.with_default("0.55"),
        common::FRACTAL,
        common::EVOLVE,
        common::PERIOD,
        Param::new(
            "search",
            "classic",
            common::SEARCH.kind,
            "classic looks at 3x3 cells and is now and then wrong; exact finds the true nearest points, and is the \
             default except for euclidean f1, f2, edge and cell in 2D",
        ),
        common::HASH,
    ],
    build,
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

fn build(field: &Field, setting: &mut Setting) -> Result<Node> {
    let (output, metric, dims) = (field.choice("output"), field.choice("metric"), setting.dims());
    let classic_form = matches!(output, Output::F1 | Output::F2 | Output::Edge | Output::Cell)
        && metric == Metric::Euclidean
        && dims == 2;
    let worley = Worley {
        jitter: field.number("jitter"),
        metric,
        search: if classic_form || field.is_set("search") { field.choice("search") } else { Search::Exact },
        smoothness: field.number_for("smoothness", Output::Smooth, setting),
        variant: field.number_for("variant", Output::Cell, setting) as u32,
        fractal: field.choice("fractal"),
    };
    if worley.fractal != Fractal::Plain && matches!(output, Output::ToPoint | Output::Gradient) {
        refuse!("fractal={} folds one number, and output={output} is a vector: use fractal=plain", worley.fractal);
    }
    let octaves = Octaves { count: field.number("octaves"), gain: field.number("gain") };
    let evolve = field.number("evolve");
    let layers = setting.layers(Stack {
        octaves: octaves.count,
        lacunarity: field.number("lacunarity"),
        period: field.vector("period"),
        evolve,
        ..Stack::PLAIN
    })?;
    let slope = steepness(octaves, &layers, dims) / octaves.total();
    // Manhattan distances run longer, most of all in 3D.
    let far = match (metric, dims) {
        (Metric::Manhattan, 2) => 1.5,
        (Metric::Manhattan, _) => 2.0,
        _ => 1.0,
    };
    Ok(Node {
        spec: Spec::Worley(worley),
        output,
        hash: field.hash(dims == 3 || evolve != 0.0, setting),
        seed: setting.view.seed,
        dims,
        octaves,
        layers,
        range: match output {
            Output::F1 | Output::Smooth | Output::Edge | Output::Gap => [0.0, far],
            Output::F2 | Output::F3 => [0.0, far + 0.5],
            Output::Border => [0.0, 0.75],
            Output::ToPoint => [-1.0, 1.0],
            Output::Gradient => [-slope, slope],
            _ => [0.0, 1.0],
        },
        mean: [0.0; 3],
    })
}
