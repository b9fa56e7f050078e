//! Value and Perlin noise: the weights that blend lattice points, and the form for scattered positions.
//!
//! A lattice point is a ramp, value + gradient · (position − point). Blending ramps along one axis leaves ramps in the
//! others, and is linear, so a derivative is the same pass with one axis's weights differentiated.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

use crate::cpu::cells::hasher::{CellHasher, Line, LineHasher};
use crate::cpu::cells::positions::Positions;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::simd::tile::Row;
use crate::fields::common::Fade;
use crate::view::Region;

/// One sweep of a lattice over a tile.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub hasher: CellHasher<'a>,
    pub tile: Region,
    pub fade: Fade,
    /// Adds the derivative along this axis instead of the value.
    pub slope_axis: Option<usize>,
    pub weight: f32,
}

/// What multiplies the values and the slopes of the two ends.
pub(crate) struct Weights<T> {
    pub value: [T; 2],
    pub slope: [T; 2],
}

/// Value noise between four corners, at one position.
#[inline(always)]
pub(crate) fn between_corners(corners: [[f32; 2]; 2], within: [f32; 2]) -> f32 {
    let [x, y] = within.map(|t| weights(t, Fade::Cubic, false).value);
    let [top, bottom] = corners.map(|[left, right]| left * x[0] + right * x[1]);
    top * y[0] + bottom * y[1]
}

/// `t` runs from −½ to ½ between the ends. Works on an f32 or a vector of them.
#[inline(always)]
pub(crate) fn weights<T>(t: T, fade: Fade, differentiate: bool) -> Weights<T>
where
    T: Copy + Add<Output = T> + Mul<Output = T> + Add<f32, Output = T> + Sub<f32, Output = T> + Mul<f32, Output = T>,
{
    let square = t * t;
    let (eased, rate) = match fade {
        Fade::Cubic => (t * (square * -2.0 + 1.5), square * -6.0 + 1.5),
        Fade::Quintic => (t * ((square * 6.0 - 5.0) * square + 1.875), (square - 0.25) * (square - 0.25) * 30.0),
    };
    let (value, from) = ([eased * -1.0 + 0.5, eased + 0.5], [t + 0.5, t - 0.5]);
    if differentiate {
        Weights { value: [rate * -1.0, rate], slope: [rate * -1.0 * from[0] + value[0], rate * from[1] + value[1]] }
    } else {
        Weights { value, slope: [value[0] * from[0], value[1] * from[1]] }
    }
}

/// Adds one pass at scattered positions to a row.
#[inline(always)]
pub(crate) fn add_scattered<S: Simd, const SLOPED: bool>(
    simd: S,
    pass: &Pass,
    positions: &Positions,
    scratch: &mut Scratch,
    out: &mut Row,
    hash: impl Fn(&LineHasher, &mut Line),
) {
    let Scratch { columns, runs, across, lines: [[top, bottom, _], ..], .. } = scratch;
    let (fade, solid) = (pass.fade, pass.hasher.field.structure.dims == 3);
    columns.scatter(simd, &pass.hasher, positions, [0, 1], !0, runs);
    for back in 0..=usize::from(solid) {
        hash(&pass.hasher.line_through(&columns.cells, runs.own(), [0, back as i64], across), top);
        hash(&pass.hasher.line_through(&columns.cells, runs.own(), [1, back as i64], across), bottom);
        for x in columns.vectors(simd) {
            let along_x = weights(columns.within(simd, x), fade, pass.slope_axis == Some(0));
            let along_y = weights(runs.within[0].load(simd, x), fade, pass.slope_axis == Some(1));
            let (gather, zero) = (columns.gather(simd, x), S::f32s::splat(simd, 0.0));
            // The layer's value, and its slope in z.
            let (mut value, mut slope) = (zero, zero);
            for (down, line) in [&*top, &*bottom].into_iter().enumerate() {
                if SLOPED {
                    value += gather.mix(&line.0, 0, along_x.slope) * along_y.value[down]
                        + gather.mix(&line.0, 1, along_x.value) * along_y.slope[down];
                } else {
                    value += gather.mix(&line.0, 0, along_x.value) * along_y.value[down];
                }
                if SLOPED && solid {
                    slope += gather.mix(&line.0, 2, along_x.value) * along_y.value[down];
                }
            }
            if solid {
                let along_z = weights(runs.within[1].load(simd, x), fade, pass.slope_axis == Some(2));
                value = value * along_z.value[back] + slope * along_z.slope[back];
            }
            out.add(simd, x, value * pass.weight);
        }
    }
}
