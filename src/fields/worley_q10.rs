//! `worley-q10`: Worley noise in integers, the same bytes on every backend and machine.

use super::cell_search::CellSearch;
use super::checked::CheckedField;
use super::common::{self, Metric, Output, Search};
use super::distances::Points;
use super::family::Family;
use super::field::{Field, FieldInfo};
use super::layers::{FitContext, Stack};
use super::part::Part;
use super::shader_code::{ShaderCode, Uniform, wgsl};
use crate::error::Result;

const INFO: FieldInfo = FieldInfo {
    name: "worley-q10",
    summary: "cellular noise in integers, identical on every backend and machine, for lockstep simulation",
    default_scale: 8.0,
    has_3d: false,
    derivatives: 1,
    params: &[
        common::output!(
            [F1, F2, F3, Band],
            "f1, f2, f3: distance to the nearest points, in steps of 1/1024; band: f1 sorted into classes 0 to 4",
        ),
        common::PERIOD,
        common::SEARCH,
        common::HASH,
    ],
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct WorleyQ10 {
    pub search: Search,
}

/// Rounds a band-limiting weight or mean to Q10, which keeps the blend exact in f32 and so the same everywhere.
pub(crate) fn quantise(value: f64) -> f64 {
    (value * 1024.0).round() / 1024.0
}

impl Family for WorleyQ10 {
    const FIELDS: &[FieldInfo] = &[INFO];

    fn check(field: &Field, context: &mut FitContext) -> Result<(Self, CheckedField)> {
        let output = field.choice("output");
        let mut layers = context.layers(Stack { period: field.vector("period"), ..Stack::PLAIN })?;
        layers[0].visibility = quantise(layers[0].visibility);
        let points = Points { dims: 2, metric: Metric::Euclidean, jitter: 1.0 };
        let (highest, classic_highest) = match output {
            Output::F1 => (points.farthest(1), 1.0),
            Output::F2 => (points.farthest(2), 1.5),
            Output::F3 => (points.farthest(3), 1.5),
            _ => (4.0, 4.0),
        };
        let checked = CheckedField {
            hash: field.choice("hash"),
            classic_range: [0.0, classic_highest],
            ..CheckedField::new(field, context, layers, [0.0, highest])
        };
        Ok((Self { search: field.choice("search") }, checked))
    }

    fn shader_code(&self, field: &CheckedField, _: Part) -> ShaderCode {
        self.cell_search(field).shader_code(wgsl!["cellular/search", "fields/worley_q10"])
    }

    fn shader_numbers(&self, field: &CheckedField) -> Vec<(&'static str, Uniform)> {
        self.cell_search(field).shader_numbers().into()
    }
}

impl WorleyQ10 {
    /// A position counts to 10 bits of a cell.
    pub fn cell_search(&self, field: &CheckedField) -> CellSearch {
        CellSearch { position_mask: !0 << 22, ..CellSearch::new(field.output, 2, self.search) }
    }
}
