//! A checked view's pixels as fixed-point positions.

use crate::fixed::{Axis, Factor, Fixed};

/// `cells / parts`: a length that stays exact for any aspect ratio.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    pub cells: Fixed,
    pub parts: u64,
}

impl Length {
    pub fn from_f64(cells: f64) -> Self {
        Self { cells: Fixed::from_f64(cells), parts: 1 }
    }

    pub fn to_f64(self) -> f64 {
        self.cells.to_f64() / self.parts as f64
    }
}

/// Where each pixel is: in the world, as a field node sees it, or on one of its lattices.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mapping {
    pub axes: [Axis; 3],
    /// Under a rotation: what a row adds to x, and a column to y.
    pub skew: [Fixed; 2],
}

impl Mapping {
    #[inline(always)]
    pub fn at(&self, [i, j, k]: [i64; 3]) -> [Fixed; 3] {
        [self.axes[0].at(i) + self.skew[0].times(j), self.axes[1].at(j) + self.skew[1].times(i), self.axes[2].at(k)]
    }

    /// Each position p taken to p · factor + shift.
    pub fn scaled(&self, factor: [Factor; 3], shift: [Fixed; 3]) -> Self {
        Self {
            axes: [0, 1, 2].map(|axis| self.axes[axis].scaled(factor[axis]).shifted(shift[axis])),
            skew: [0, 1].map(|axis| self.skew[axis].scaled(factor[axis])),
        }
    }

    /// The same steps, from a first pixel at exactly this position.
    pub fn moved_to(&self, position: [Fixed; 3]) -> Self {
        Self { axes: [0, 1, 2].map(|axis| Axis { start: position[axis], ..self.axes[axis] }), ..*self }
    }
}

/// The whole image, whatever the crop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub mapping: Mapping,
    /// The distance from the image to its next copy, were it tiled.
    pub extent: [Length; 3],
    /// The width of a pixel; along the axis where that is most, if they differ.
    pub step_cells: f64,
    /// How far from zero the farthest pixel is, along each axis.
    pub reach: [f64; 3],
}
