//! Value and Perlin noise: the weights that blend lattice points, and the form for scattered positions.
//!
//! A lattice point is a ramp, value + gradient · (position − point). Blending ramps along one axis leaves ramps in the
//! others, and is linear, so a derivative is the same pass with one axis's weights differentiated.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

use crate::cpu::cells::hasher::{CellHasher, Line, LineHasher};
use crate::cpu::cells::positions::Positions;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::simd::tile::Plane;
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
pub(crate) struct Weights<T> {
    pub value: [T; 2],
    pub slope: [T; 2],
}

/// Value noise between four corners, at one position.
#[inline(always)]
pub(crate) fn between_corners(corners: [[f32; 2]; 2], within: [f32; 2], orders: [u8; 3]) -> f32 {
    let [x, y] = [0, 1].map(|axis| weights(within[axis], Fade::Cubic, orders[axis]).value);
    let [top, bottom] = corners.map(|[left, right]| left * x[0] + right * x[1]);
    top * y[0] + bottom * y[1]
}

/// `t` runs from −½ to ½ between the ends. They are differentiated `order` times. Works on an f32 or a vector.
#[inline(always)]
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

/// Adds each pass, at scattered positions, to the first row of its plane. The passes share their hashes.
#[inline(always)]
pub(crate) fn add_scattered<S: Simd, const HAS_RAMPS: bool>(
    simd: S,
    passes: &[Pass],
    positions: &Positions,
    scratch: &mut Scratch,
    planes: &mut [Plane],
    hash: impl Fn(&LineHasher, &mut Line),
) {
    let Scratch { columns, runs, across, lines: [[top, bottom, _], ..], .. } = scratch;
    let Pass { hasher, fade, .. } = passes[0];
    let solid = hasher.field.structure.dims == 3;
    columns.scatter(simd, &hasher, positions, [0, 1], !0, runs);
    for back in 0..=usize::from(solid) {
        hash(&hasher.line_through(&columns.cells, runs.own(), [0, back as i64], across), top);
        hash(&hasher.line_through(&columns.cells, runs.own(), [1, back as i64], across), bottom);
        for (&Pass { orders, weight, .. }, plane) in passes.iter().zip(planes.iter_mut()) {
            let out = &mut plane[0];
            for x in columns.vectors(simd) {
                let along_x = weights(columns.within(simd, x), fade, orders[0]);
                let along_y = weights(runs.within[0].load(simd, x), fade, orders[1]);
                let (gather, zero) = (columns.gather(simd, x), S::f32s::splat(simd, 0.0));
                // The layer's value, and its slope in z.
                let (mut value, mut slope) = (zero, zero);
                for (down, line) in [&*top, &*bottom].into_iter().enumerate() {
                    if HAS_RAMPS {
                        value += gather.mix(&line.0, 0, along_x.slope) * along_y.value[down]
                            + gather.mix(&line.0, 1, along_x.value) * along_y.slope[down];
                    } else {
                        value += gather.mix(&line.0, 0, along_x.value) * along_y.value[down];
                    }
                    if HAS_RAMPS && solid {
                        slope += gather.mix(&line.0, 2, along_x.value) * along_y.value[down];
                    }
                }
                if solid {
                    let along_z = weights(runs.within[1].load(simd, x), fade, orders[2]);
                    value = value * along_z.value[back] + slope * along_z.slope[back];
                }
                out.add(simd, x, value * weight);
            }
        }
    }
}
