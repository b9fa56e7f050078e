//! The `hex` field's tiling as coordinates, so that a game can tell which hexagon was clicked.
//!
//! These describe the plain tiling: one that `seamless` or `period` stretches is scaled along each axis.
//!
//! ```
//! use noisekiln::hex::{Orientation, center, id};
//!
//! assert_eq!(id([0.6, 0.8], Orientation::Pointy)?, [0, 1]);
//! assert_eq!(center([2, 0], Orientation::Pointy), [2.0, 0.0]);
//! # Ok::<(), noisekiln::Error>(())
//! ```

use crate::error::{Result, refuse};
pub use crate::fields::hex::Orientation;
use crate::fields::layers::SQRT_3;
use crate::fixed::Factor;
use crate::formulas;
use crate::view::{MAX_POSITION_CELLS, Point};

/// The axial id (q, r) of the hexagon that holds a position.
pub fn id(position: impl Into<Point>, orientation: Orientation) -> Result<[i64; 2]> {
    let position = position.into();
    if position.dimensions() != 2 {
        refuse!("hex has no 3D form");
    }
    let [x, y, _] = position.checked("a position", MAX_POSITION_CELLS)?;
    let [x, y] = orientation.swap([x, y]);
    Ok(formulas::hex::nearest([x, y.scaled(Factor::INVERSE_SQRT_3)])[0].id([0; 2]))
}

/// The centre of the hexagon with an axial id (q, r), in cells.
pub fn center([q, r]: [i64; 2], orientation: Orientation) -> [f64; 2] {
    orientation.swap([q as f64 + r as f64 / 2.0, r as f64 * (SQRT_3 / 2.0)])
}
