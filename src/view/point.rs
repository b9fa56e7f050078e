//! A position as users give it.

use std::fmt;
use std::str::FromStr;

use super::MAX_POSITION_CELLS;
use crate::error::{Error, Result, check_range, refuse};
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
#[derive(Clone, Copy, Debug)]
pub struct Point {
    cell: [i64; 3],
    /// From floats alone, this is the whole position: sampling many has no time to carry it into `cell`.
    frac: [f64; 3],
    dims: usize,
}

/// Moves whole cells out of a fraction where that is exact, so that equal positions compare equal.
#[inline(always)]
fn carried(cell: i64, frac: f64) -> (i64, f64) {
    if frac.abs() >= MAX_POSITION_CELLS {
        // It is a whole number. A sum that is too large is left as it is, to be refused.
        return i64::try_from(i128::from(cell).saturating_add(frac as i128)).map_or((cell, frac), |cell| (cell, 0.0));
    }
    // Casts, since `floor` is a call on plain x86-64.
    let trunc = frac as i64;
    let floor = trunc - i64::from(trunc as f64 > frac);
    let whole = if (frac - floor as f64) + floor as f64 == frac { floor } else { trunc };
    (cell.saturating_add(whole), frac - whole as f64)
}

impl Point {
    /// The position `cell + frac` in 2D. The fraction may be any size.
    #[inline]
    pub fn from_cell(cell: [i64; 2], frac: [f64; 2]) -> Self {
        let (x, y) = (carried(cell[0], frac[0]), carried(cell[1], frac[1]));
        Self { cell: [x.0, y.0, 0], frac: [x.1, y.1, 0.0], dims: 2 }
    }

    /// The position `cell + frac` in 3D.
    #[inline]
    pub fn from_cell_3d(mut cell: [i64; 3], mut frac: [f64; 3]) -> Self {
        for axis in 0..3 {
            (cell[axis], frac[axis]) = carried(cell[axis], frac[axis]);
        }
        Self { cell, frac, dims: 3 }
    }

    /// 2 or 3.
    #[inline]
    pub fn dimensions(&self) -> usize {
        self.dims
    }

    /// The whole cells of each coordinate, and what is left. In 2D, z is 0.
    pub fn to_cell(&self) -> ([i64; 3], [f64; 3]) {
        let Self { cell, frac, .. } = Self::from_cell_3d(self.cell, self.frac);
        (cell, frac)
    }

    pub(crate) fn from_fixed(position: [Fixed; 3], dims: usize) -> Self {
        let position: [_; 3] = std::array::from_fn(|axis| if axis < dims { position[axis] } else { Fixed::ZERO });
        Self { dims, ..Self::from_cell_3d(position.map(Fixed::cell), position.map(Fixed::frac_f64)) }
    }

    /// The position in fixed point, unless a coordinate is beyond `limit` cells or not a number.
    pub(crate) fn checked(&self, name: &str, limit: f64) -> Result<[Fixed; 3]> {
        for (&cell, &frac) in self.cell.iter().zip(&self.frac) {
            check_range(name, cell as f64 + frac, -limit, limit)?;
        }
        Ok([0, 1, 2].map(|axis| self.along(axis)))
    }

    #[inline(always)]
    pub(crate) fn is_within(&self, limit: f64) -> bool {
        self.cell.iter().zip(&self.frac).all(|(&cell, frac)| (cell as f64 + frac).abs() <= limit)
    }

    /// One coordinate of a point that is within the limits.
    #[inline(always)]
    pub(crate) fn along(&self, axis: usize) -> Fixed {
        let (cell, frac) = carried(self.cell[axis], self.frac[axis]);
        Fixed::whole(cell) + Fixed::from_f64(frac)
    }

    /// One coordinate, counted from a cell near it.
    #[inline(always)]
    pub(crate) fn offset_from(&self, axis: usize, cell: i64) -> f64 {
        self.cell[axis].saturating_sub(cell) as f64 + self.frac[axis]
    }
}

impl PartialEq for Point {
    fn eq(&self, other: &Self) -> bool {
        (self.to_cell(), self.dims) == (other.to_cell(), other.dims)
    }
}

impl From<[f64; 2]> for Point {
    #[inline]
    fn from([x, y]: [f64; 2]) -> Self {
        Self { cell: [0; 3], frac: [x, y, 0.0], dims: 2 }
    }
}

impl From<[f64; 3]> for Point {
    #[inline]
    fn from(position: [f64; 3]) -> Self {
        Self { cell: [0; 3], frac: position, dims: 3 }
    }
}

/// Reads `X,Y` or `X,Y,Z`. A plain decimal keeps its whole fraction, however many cells come before the point.
impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let coordinate = |text: &str| {
            let number: f64 = text.parse().ok()?;
            let apart = || {
                let (whole, digits) = text.split_once('.').unwrap_or((text, "0"));
                let frac: f64 = format!("0.{digits}").parse().ok().filter(|_| !digits.contains(['e', 'E']))?;
                Some((whole.parse().ok()?, frac.copysign(number)))
            };
            Some(apart().unwrap_or((0, number)))
        };
        match text.split(',').map(|part| coordinate(part.trim())).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y]) => Ok(Self::from_cell([x.0, y.0], [x.1, y.1])),
            Some(&[x, y, z]) => Ok(Self::from_cell_3d([x.0, y.0, z.0], [x.1, y.1, z.1])),
            _ => refuse!("expected X,Y or X,Y,Z in cells, as in 1.5,-2"),
        }
    }
}

/// As it is read.
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let coordinate = |axis: usize| match carried(self.cell[axis], self.frac[axis]) {
            (cell, 0.0) => cell.to_string(),
            (0, frac) => frac.to_string(),
            (cell, frac) if frac.is_nan() || frac.abs() >= 1.0 => (cell as f64 + frac).to_string(),
            (cell, frac) => {
                let (whole, part) = if (cell < 0) == (frac < 0.0) {
                    (cell, frac.abs())
                } else {
                    (cell - cell.signum(), 1.0 - frac.abs())
                };
                let sign = if cell < 0 { "-" } else { "" };
                // A fraction too small to take from 1 is dropped.
                if part == 1.0 {
                    cell.to_string()
                } else {
                    format!("{sign}{}{}", whole.unsigned_abs(), &part.to_string()[1..])
                }
            }
        };
        f.pad(&(0..self.dims).map(coordinate).collect::<Vec<_>>().join(","))
    }
}
