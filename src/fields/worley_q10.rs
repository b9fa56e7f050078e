//! `worley-q10`: Worley noise in integers, the same bytes on every backend and machine.

use super::common::{self, Metric, Octaves, Output, Search};
use super::distances::Points;
use super::layers::{Setting, Stack};
use super::node::{Node, Spec};
use super::{Field, FieldInfo};
use crate::error::Result;

pub(super) const INFO: FieldInfo = FieldInfo {
    name: "worley-q10",
    summary: "cellular noise in integers, identical on every backend and machine, for lockstep simulation",
    default_scale: 8.0,
    has_3d: false,
    params: &[
        common::output(
            &["f1", "f2", "f3", "band"],
            "f1, f2, f3: distance to the nearest points, in steps of 1/1024; band: f1 sorted into classes 0 to 4",
        ),
        common::PERIOD,
        common::SEARCH,
        common::HASH,
    ],
    build,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct WorleyQ10 {
    pub search: Search,
}

/// Rounds a band-limiting weight or mean to Q10, which keeps the blend exact in f32 and so the same everywhere.
pub(crate) fn quantise(value: f64) -> f64 {
    (value * 1024.0).round() / 1024.0
}

fn build(field: &Field, setting: &mut Setting) -> Result<Node> {
    let output = field.choice("output");
    let mut layers = setting.layers(Stack { period: field.vector("period"), ..Stack::PLAIN })?;
    layers[0].visibility = quantise(layers[0].visibility);
    let points = Points { dims: 2, metric: Metric::Euclidean, jitter: 1.0 };
    Ok(Node {
        spec: Spec::WorleyQ10(WorleyQ10 { search: field.choice("search") }),
        output,
        hash: field.choice("hash"),
        seed: setting.view.seed,
        dims: 2,
        octaves: Octaves::ONE,
        layers,
        range: match output {
            Output::F1 => [0.0, points.farthest(1)],
            Output::F2 => [0.0, points.farthest(2)],
            Output::F3 => [0.0, points.farthest(3)],
            _ => [0.0, 4.0],
        },
        classic_range: match output {
            Output::F1 => [0.0, 1.0],
            Output::Band => [0.0, 4.0],
            _ => [0.0, 1.5],
        },
        mean: [0.0; 3],
    })
}
