//! The grid form of value and Perlin noise: blend each lattice line along x once, then each row between two lines.
//!
//! A lattice point is a ramp, value + gradient · (position − point). Blending ramps along one axis leaves ramps in the
//! others, and is linear, so a derivative is the same pass with one axis's weights differentiated.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

use super::cells::{Gather, Line, LineSource, Scratch, Source};
use super::spots::Spots;
use super::tile::{Plane, Row, within};
use crate::fields::common::Fade;
use crate::view::Region;

/// One sweep of a lattice over a tile.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub source: Source<'a>,
    pub tile: Region,
    /// Adds the derivative along this axis instead of the value.
    pub slope_axis: Option<usize>,
    pub weight: f32,
}

/// What multiplies the values and the slopes of the two ends.
struct Weights<T> {
    value: [T; 2],
    slope: [T; 2],
}

/// Value noise between four corners, at one position.
#[inline(always)]
pub(super) fn between_corners(corners: [[f32; 2]; 2], within: [f32; 2]) -> f32 {
    let [x, y] = within.map(|t| weights(t, Fade::Cubic, false).value);
    let [top, bottom] = corners.map(|[left, right]| left * x[0] + right * x[1]);
    top * y[0] + bottom * y[1]
}

/// `t` runs from −½ to ½ between the ends. Works on an f32 or a vector of them.
#[inline(always)]
fn weights<T>(t: T, fade: Fade, differentiate: bool) -> Weights<T>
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

/// Adds one octave to a plane. `hash` fills a line with gradients if `SLOPED`, and otherwise with values.
#[inline(always)]
pub(super) fn add<S: Simd, const SLOPED: bool>(
    simd: S,
    pass: &Pass,
    scratch: &mut Scratch,
    plane: &mut Plane,
    hash: impl Fn(&LineSource, &mut Line),
) {
    let Scratch { columns, rows, lines: [[line, behind, _], ..], blended, .. } = scratch;
    let (structure, axes) = (&pass.source.tape.structure, &pass.source.octave.mapping.axes);
    let along = |axis: usize, t: f32| weights(t, structure.fade, pass.slope_axis == Some(axis));
    columns.place(&pass.source, pass.tile, [0, 1], !0);
    rows.place(axes[1], pass.tile.corner[1], pass.tile.size[1], !0);
    let z = axes[2].at(pass.tile.corner[2]);
    let solid = structure.dims == 3;

    let mut held = [None; 2];
    for (cell_y, run) in rows.runs() {
        for y in [cell_y, cell_y + 1] {
            if held[y as usize & 1].replace(y) == Some(y) {
                continue;
            }
            let source = pass.source.line(&columns.cells, y, z.cell());
            hash(&source, line);
            if solid {
                hash(&pass.source.line(&columns.cells, y, z.cell() + 1), behind);
                flatten::<SLOPED>(line, behind, source.len(), &along(2, within(z, !0)));
            }
            let [value, slope] = &mut blended[y as usize & 1];
            for x in columns.vectors(simd) {
                let (w, gather) = (
                    weights(columns.within(simd, x), structure.fade, pass.slope_axis == Some(0)),
                    columns.gather(simd, x),
                );
                if !SLOPED {
                    value.store(simd, x, between(&gather, line, 0, w.value));
                    continue;
                }
                let mut sum = between(&gather, line, 0, w.slope);
                if solid {
                    sum += between(&gather, line, 2, w.value);
                }
                value.store(simd, x, sum);
                slope.store(simd, x, between(&gather, line, 1, w.value));
            }
        }
        let (top, bottom) = (&blended[cell_y as usize & 1], &blended[!cell_y as usize & 1]);
        for y in run {
            let w = along(1, rows.within[y]);
            let value = [w.value[0] * pass.weight, w.value[1] * pass.weight];
            let slope = [w.slope[0] * pass.weight, w.slope[1] * pass.weight];
            let out: &mut Row = &mut plane[y];
            for x in columns.vectors(simd) {
                let mut sum = top[0].load(simd, x) * value[0] + bottom[0].load(simd, x) * value[1];
                if SLOPED {
                    sum += top[1].load(simd, x) * slope[0] + bottom[1].load(simd, x) * slope[1];
                }
                out.add(simd, x, sum);
            }
        }
    }
}

/// The same for scattered positions, into one row.
#[inline(always)]
pub(super) fn add_scattered<S: Simd, const SLOPED: bool>(
    simd: S,
    pass: &Pass,
    spots: &Spots,
    scratch: &mut Scratch,
    out: &mut Row,
    hash: impl Fn(&LineSource, &mut Line),
) {
    let Scratch { columns, runs, across, lines: [[top, bottom, _], ..], .. } = scratch;
    let (fade, solid) = (pass.source.tape.structure.fade, pass.source.tape.structure.dims == 3);
    columns.scatter(&pass.source, spots, [0, 1], !0, runs);
    for back in 0..=usize::from(solid) {
        hash(&pass.source.line_through(&columns.cells, runs.own(), [0, back as i64], across), top);
        hash(&pass.source.line_through(&columns.cells, runs.own(), [1, back as i64], across), bottom);
        for x in columns.vectors(simd) {
            let along_x = weights(columns.within(simd, x), fade, pass.slope_axis == Some(0));
            let along_y = weights(runs.within[0].load(simd, x), fade, pass.slope_axis == Some(1));
            let (gather, zero) = (columns.gather(simd, x), S::f32s::splat(simd, 0.0));
            // The layer's value, and its slope in z.
            let (mut value, mut slope) = (zero, zero);
            for (down, line) in [&*top, &*bottom].into_iter().enumerate() {
                if SLOPED {
                    value += between(&gather, line, 0, along_x.slope) * along_y.value[down]
                        + between(&gather, line, 1, along_x.value) * along_y.slope[down];
                } else {
                    value += between(&gather, line, 0, along_x.value) * along_y.value[down];
                }
                if SLOPED && solid {
                    slope += between(&gather, line, 2, along_x.value) * along_y.value[down];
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

/// One plane of a line, blended between each lane's two cells.
#[inline(always)]
fn between<S: Simd>(gather: &Gather<S>, line: &Line, plane: usize, by: [S::f32s; 2]) -> S::f32s {
    gather.read(line, plane, 0) * by[0] + gather.read(line, plane, 1) * by[1]
}

/// Blends two layers along z. A gradient's z becomes the ramp's value in the slice.
#[inline(always)]
fn flatten<const SLOPED: bool>(front: &mut Line, behind: &Line, len: usize, w: &Weights<f32>) {
    for (plane, by) in [w.value, w.value, w.slope].into_iter().enumerate().take(if SLOPED { 3 } else { 1 }) {
        for (front, behind) in front.0[plane][..len].iter_mut().zip(&behind.0[plane]) {
            *front = *front * by[0] + behind * by[1];
        }
    }
}
