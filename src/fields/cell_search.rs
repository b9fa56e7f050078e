//! What the CPU's and the GPU's search for the nearest points needs to know of a cellular field.

use super::common::{Metric, Output, Search};
use super::shader_code::{Constant, GridForm, ShaderCode, Sharing, Uniform, WgslFile};

/// `smooth` blends this many nearest points.
pub(crate) const SMOOTH_POINTS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CellSearch {
    pub output: Output,
    pub dims: usize,
    pub metric: Metric,
    pub is_exact: bool,
    /// The farthest that a point can be from its cell's centre along an axis.
    pub spread: f32,
    /// For `smooth`: the width of the blend.
    pub smoothness: f32,
    /// Which of the top 32 bits of a position's fraction count.
    pub position_mask: u32,
}

impl CellSearch {
    /// With the Euclidean metric, for points that may be anywhere in their cells.
    pub fn new(output: Output, dims: usize, search: Search) -> Self {
        let is_exact = search == Search::Exact;
        Self { output, dims, metric: Metric::Euclidean, is_exact, spread: 0.5, smoothness: 0.0, position_mask: !0 }
    }

    /// How many of the nearest distances it must keep.
    pub fn distances_kept(&self) -> usize {
        match self.output {
            Output::F2 | Output::Edge | Output::Gap | Output::Color => 2,
            Output::F3 => 3,
            Output::Smooth => SMOOTH_POINTS,
            _ => 1,
        }
    }

    /// Whether each cell has a random value, besides its point, that the output shows.
    pub fn is_tagged(&self) -> bool {
        matches!(self.output, Output::Cell | Output::Color)
    }

    /// The most that a distance in the metric changes for a Euclidean step of 1.
    pub fn metric_stretch(&self) -> f32 {
        if self.metric == Metric::Manhattan { (self.dims as f32).sqrt() } else { 1.0 }
    }

    /// For files that start with `cellular/search`.
    pub(super) fn shader_code(&self, files: &'static [WgslFile]) -> ShaderCode {
        ShaderCode {
            constants: vec![
                ("IS_EXACT", Constant::Flag(self.is_exact)),
                ("METRIC", Constant::Choice(self.metric as usize, Metric::NAMES)),
                ("SIDE", Constant::Count(3)),
                ("KEPT", Constant::Count(self.distances_kept())),
                ("TAGGED", Constant::Flag(self.is_tagged())),
                ("AXIS_SETS", Constant::Count((1 << self.dims) - 1)),
            ],
            grid: Some(GridForm {
                cell_words: self.dims as u32 + u32::from(self.is_tagged()),
                margin: 2,
                layers: if self.dims == 3 { 3 } else { 1 },
                leaves_pixels: self.is_exact,
            }),
            position_mask: self.position_mask,
            sharing: if self.distances_kept() == 1 && self.output != Output::Border {
                Sharing::Follows
            } else {
                Sharing::Leads
            },
            ..ShaderCode::new(files)
        }
    }

    pub(super) fn shader_numbers(&self) -> [(&'static str, Uniform); 2] {
        [("spread", self.spread.into()), ("smoothness", self.smoothness.into())]
    }
}
