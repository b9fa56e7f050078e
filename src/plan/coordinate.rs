//! A number that the backends compute from the position and the time in fixed point, and only then round to an f32.

use crate::error::{Result, refuse};
use crate::fixed::{Factor, Fixed};
use crate::graph::PLAIN_COORDINATES;
use crate::view::{MAX_POSITION_CELLS, Scene};

/// A term reads a coordinate that is not plain to 2⁻⁴⁴. So `3 * u - 1` is exactly 0 a third of the way across.
pub(super) const UNREAD_BITS: u32 = 20;

/// Σ factor · position + shift + Σ weight · floor(an earlier coordinate). The plain ones are x, y, z, u, v and w.
#[derive(Clone, Debug)]
pub(crate) struct Coordinate {
    pub factors: [Factor; 3],
    /// At the view's moment.
    pub shift: Fixed,
    /// For code that is given the time: what a second adds to the shift or, in a loop, what the whole loop does.
    pub rate: Fixed,
    /// Each earlier coordinate, with its floor's weight.
    pub floors: Vec<(usize, Fixed)>,
    /// Without the floors: its value at the image's first pixel, and what a pixel along each axis adds.
    pub start: Fixed,
    pub steps: [Fixed; 3],
    pub(super) size: Size,
}

/// A bound on a coordinate's magnitude: Σ per_cell · |position| + offset.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub per_cell: [f64; 3],
    pub offset: f64,
    /// Whether it grows as the view moves or time passes.
    pub is_endless: bool,
}

impl Size {
    /// Whether fixed point can hold it, for positions up to this far from zero.
    pub fn fits(&self, reach: [f64; 3]) -> bool {
        (0..3).map(|axis| self.per_cell[axis] * reach[axis].max(1.0)).sum::<f64>() + self.offset <= MAX_POSITION_CELLS
    }

    pub fn check(&self, reach: [f64; 3]) -> Result<()> {
        if !self.fits(reach) {
            refuse!("an expression over the position would pass 2^62 (4.6e18) here: use a place nearer to zero");
        }
        Ok(())
    }
}

impl Coordinate {
    pub(super) fn new(factors: [Factor; 3], shift: Fixed, view: &Scene) -> Self {
        let axes = view.grid.mapping.axes;
        let steps = [0, 1, 2].map(|axis| axes[axis].step.scaled(factors[axis]));
        let own =
            Self { factors, shift, rate: Fixed::ZERO, floors: Vec::new(), start: shift, steps, size: Size::default() };
        Self { start: own.at_point(axes.map(|axis| axis.start)), ..own }
    }

    pub(super) fn plain(n: usize, view: &Scene) -> Self {
        let extent = view.grid.extent[n % 3];
        let (factor, origin) = match n {
            0..3 => (Factor::ONE, Fixed::ZERO),
            _ => (Factor::ratio(1, extent.parts, extent.cells), view.origin[n % 3]),
        };
        let factors = [0, 1, 2].map(|axis| if axis == n % 3 { factor } else { Factor::ZERO });
        Self::new(factors, Fixed::ZERO - origin.scaled(factor), view)
    }

    /// Without the floors.
    #[inline(always)]
    pub fn at(&self, pixel: [i64; 3]) -> Fixed {
        (0..3).fold(self.start, |sum, axis| sum + self.steps[axis].times(pixel[axis]))
    }

    /// The same at any position.
    #[inline(always)]
    pub fn at_point(&self, position: [Fixed; 3]) -> Fixed {
        (0..3).fold(self.shift, |sum, axis| sum + position[axis].scaled(self.factors[axis]))
    }

    /// What a term reads, when the `n`th coordinate has this value.
    #[inline(always)]
    pub fn as_read(n: usize, value: Fixed) -> Fixed {
        if n < PLAIN_COORDINATES { value } else { Fixed(value.0 & (!0 << UNREAD_BITS)) }
    }
}
