//! A position as users give it.

use super::MAX_POSITION_CELLS;
use crate::error::{Result, check_range};
use crate::fixed::Fixed;

/// A position in cells, in 2D or 3D.
///
/// Make one from floats with `From`, or from whole cells and a fraction to keep full precision far from the origin.
///
/// ```
/// use noisekiln::Point;
///
/// assert_eq!(Point::from([-1.75, 2.5]), Point::from_cell([-2, 2], [0.25, 0.5]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    cell: [i64; 3],
    frac: [f64; 3],
    dims: usize,
}

impl Point {
    /// The position `cell + frac` in 2D. The fraction may be any size.
    pub fn from_cell(cell: [i64; 2], frac: [f64; 2]) -> Self {
        Self { dims: 2, ..Self::from_cell_3d([cell[0], cell[1], 0], [frac[0], frac[1], 0.0]) }
    }

    /// The position `cell + frac` in 3D.
    pub fn from_cell_3d(mut cell: [i64; 3], mut frac: [f64; 3]) -> Self {
        // Move whole cells out of the fraction where that is exact, so that equal positions compare equal.
        for (cell, frac) in cell.iter_mut().zip(&mut frac) {
            let whole = frac.floor();
            if frac.abs() < MAX_POSITION_CELLS && (*frac - whole) + whole == *frac {
                (*cell, *frac) = (cell.saturating_add(whole as i64), *frac - whole);
            }
        }
        Self { cell, frac, dims: 3 }
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.dims
    }

    /// Each coordinate, rounded to f64.
    pub(super) fn coordinates(&self) -> impl Iterator<Item = f64> {
        (0..self.dims).map(|axis| self.cell[axis] as f64 + self.frac[axis])
    }

    /// The position in fixed point, unless a coordinate is beyond `limit` cells or not a number.
    pub(crate) fn checked(&self, name: &str, limit: f64) -> Result<[Fixed; 3]> {
        for (&cell, &frac) in self.cell.iter().zip(&self.frac) {
            check_range(name, cell as f64 + frac, -limit, limit)?;
        }
        Ok([0, 1, 2].map(|axis| Fixed::whole(self.cell[axis]) + Fixed::from_f64(self.frac[axis])))
    }
}

impl From<[f64; 2]> for Point {
    fn from(position: [f64; 2]) -> Self {
        Self::from_cell([0; 2], position)
    }
}

impl From<[f64; 3]> for Point {
    fn from(position: [f64; 3]) -> Self {
        Self::from_cell_3d([0; 3], position)
    }
}
