//! How far the points of a cellular field can be from a position. The ranges of its outputs come from these bounds.

use super::common::Metric;

/// One point in each cell, anywhere in a box about the cell's centre.
#[derive(Clone, Copy)]
pub(super) struct Points {
    pub dims: usize,
    pub metric: Metric,
    /// The box's side, in cells.
    pub jitter: f64,
}

impl Points {
    /// The most that the distance to the `n`th nearest point can be, for `n` from 1 to 3.
    ///
    /// By symmetry, take the position's offset from its cell's centre to have ½ ≥ x ≥ y ≥ z ≥ 0. The worst case puts
    /// every point in the far corner of its box. The nearest three are then those of the position's own cell, the next
    /// along x, and the next along y. Each distance is convex in the offset, so it is greatest at one of the region's
    /// corners, where the first few coordinates are ½ and the rest are 0.
    pub fn farthest(self, n: usize) -> f64 {
        let at_corner = |halves: usize| {
            let along = |axis: usize| {
                let offset: f64 = if axis < halves { 0.5 } else { 0.0 };
                let cell = if axis + 2 == n { 1.0 } else { 0.0 };
                (cell - offset).abs() + self.jitter / 2.0
            };
            self.metric.length([0, 1, 2].map(|axis| if axis < self.dims { along(axis) } else { 0.0 }))
        };
        (0..=self.dims).map(at_corner).fold(0.0, f64::max)
    }

    /// The least that the distance to the `n`th nearest point can be. Two points are at least 1 − jitter apart, and
    /// among more cells than meet at a corner, some two are at least 2 − jitter apart.
    pub fn nearest(self, n: usize) -> f64 {
        match n {
            1 => 0.0,
            _ if n <= 1 << self.dims => (1.0 - self.jitter) / 2.0,
            _ => (2.0 - self.jitter) / 2.0,
        }
    }

    /// The most that the Euclidean distance b to the outline of the nearest point's cell can be.
    ///
    /// Toward the second point, the outline comes within (F1 + F2) / 2 in the metric. Away from the first, the distance
    /// to it grows by `climb` · b inside its cell, and so that plus F1 is no more than F1 can ever be. The second
    /// argument fails if the search can miss a point.
    pub fn farthest_border(self, is_search_exact: bool) -> f64 {
        let diagonal = (self.dims as f64).sqrt();
        let stretch = if self.metric == Metric::Chebyshev { diagonal } else { 1.0 };
        let climb = if self.metric == Metric::Manhattan { diagonal } else { 1.0 };
        let both = stretch * (self.farthest(1) + self.farthest(2));
        if is_search_exact { (both / (2.0 + stretch * climb)).min(self.farthest(1) / climb) } else { both / 2.0 }
    }
}
