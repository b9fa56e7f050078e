//! Value and Perlin noise: the weights that blend lattice points.
//!
//! A lattice point is a ramp, value + gradient · (position − point). Blending ramps along one axis leaves ramps in the
//! others, and is linear, so a derivative is the same pass with one axis's weights differentiated.

use std::ops::{Add, Mul, Sub};

use crate::cpu::cells::hasher::CellHasher;
use crate::fields::common::Fade;
use crate::view::Region;

/// One sweep of a lattice over a tile.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub hasher: CellHasher<'a>,
    pub tile: Region,
    pub fade: Fade,
    /// How many times it is differentiated along each axis.
    pub orders: [u8; 3],
    pub weight: f32,
}

/// What multiplies the values and the slopes of the two ends.
#[derive(Clone, Copy)]
pub(crate) struct Weights<T> {
    pub value: [T; 2],
    pub slope: [T; 2],
}

/// Value noise between four corners, at one position.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn between_corners(corners: [[f32; 2]; 2], within: [f32; 2], orders: [u8; 3]) -> f32 {
    let [x, y] = [0, 1].map(|axis| weights(within[axis], Fade::Cubic, orders[axis]).value);
    let [top, bottom] = corners.map(|[left, right]| left * x[0] + right * x[1]);
    top * y[0] + bottom * y[1]
}

/// `t` runs from −½ to ½ between the ends. They are differentiated `order` times. Works on an f32 or a vector.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn weights<T>(t: T, fade: Fade, order: u8) -> Weights<T>
where
    T: Copy + Add<Output = T> + Mul<Output = T> + Add<f32, Output = T> + Sub<f32, Output = T> + Mul<f32, Output = T>,
{
    let square = t * t;
    let (eased, rate) = match fade {
        Fade::Cubic => (t * (square * -2.0 + 1.5), square * -6.0 + 1.5),
        Fade::Quintic => (t * ((square * 6.0 - 5.0) * square + 1.875), (square - 0.25) * (square - 0.25) * 30.0),
    };
    let (value, from) = ([eased * -1.0 + 0.5, eased + 0.5], [t + 0.5, t - 0.5]);
    match order {
        0 => Weights { value, slope: [value[0] * from[0], value[1] * from[1]] },
        1 => {
            Weights { value: [rate * -1.0, rate], slope: [rate * -1.0 * from[0] + value[0], rate * from[1] + value[1]] }
        }
        _ => {
            let bend = if fade == Fade::Cubic { t * -12.0 } else { t * (square - 0.25) * 120.0 };
            Weights {
                value: [bend * -1.0, bend],
                slope: [(bend * from[0] + rate * 2.0) * -1.0, bend * from[1] + rate * 2.0],
            }
        }
    }
}
