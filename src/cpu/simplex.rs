//! Simplex noise as the sum of its lattice points' kernels, each swept over the rows that it can reach.

use fearless_simd::prelude::*;

use super::blend::Pass;
use super::cells::{Scratch, Source};
use super::fbm::hash_gradients;
use super::spots::Spots;
use super::tile::{Plane, Row, within};
use crate::fields::fbm::SIMPLEX_RADIUS_SQUARED;
use crate::fields::layers::SQRT_3;
use crate::fixed::Fixed;

const RADIUS_SQUARED: f32 = SIMPLEX_RADIUS_SQUARED as f32;

/// The half cells that take a position onto one of the two lattices. In 2D a kernel reaches half-way to its lattice's
/// next line, so only the nearest line counts.
fn halves(lattice: u32, solid: bool) -> [i64; 3] {
    [0, i64::from(!solid), 0].map(|halves| halves - i64::from(lattice))
}

/// One lattice point's kernel, or its slope. `squared` is `away`'s length squared, and `ramp` its product with `gradient`.
#[inline(always)]
fn radial<S: Simd>(
    pass: &Pass,
    gradient: [S::f32s; 3],
    away: [S::f32s; 3],
    squared: S::f32s,
    ramp: S::f32s,
) -> S::f32s {
    let used = squared.min(RADIUS_SQUARED);
    // t · t, expanded: squaring would double the rounding of t, which a high contrast shows.
    let square = used * (used - 2.0 * RADIUS_SQUARED) + RADIUS_SQUARED * RADIUS_SQUARED;
    let Some(axis) = pass.slope_axis else { return square * square * ramp };
    let t = -used + RADIUS_SQUARED;
    square * t * (t * gradient[axis] - away[axis] * ramp * 8.0)
}

/// Adds one octave to a plane: two interleaved lattices, the second half a cell along every axis.
#[inline(always)]
pub(super) fn add<S: Simd>(simd: S, pass: &Pass, scratch: &mut Scratch, plane: &mut Plane) {
    let Scratch { columns, rows, lines: [[line, ..], ..], .. } = scratch;
    let solid = pass.source.tape.structure.dims == 3;
    for lattice in 0..2 {
        let mut octave = *pass.source.octave;
        for (axis, halves) in octave.mapping.axes.iter_mut().zip(halves(lattice, solid)) {
            *axis = axis.shifted(Fixed::HALF.times(halves));
        }
        let source = Source::new(pass.source.tape, &octave);
        columns.place(&source, pass.tile, [0, 1], !0);
        rows.place(octave.mapping.axes[1], pass.tile.corner[1], pass.tile.size[1], !0);
        let z = octave.mapping.axes[2].at(pass.tile.corner[2]);

        for (cell_y, run) in rows.runs() {
            for corner in 0..if solid { 4 } else { 1 } {
                let (down, back) = (corner & 1, corner >> 1);
                let dz = if solid { within(z, !0) + (0.5 - back as f32) } else { 0.0 };
                let (y_scale, y_shift) = if solid { (1.0, 0.5 - down as f32) } else { (SQRT_3 as f32, 0.0) };
                hash_gradients(simd, &source.line(&columns.cells, cell_y + down, z.cell() + back), line, lattice);

                for x in columns.vectors(simd) {
                    let gather = columns.gather(simd, x);
                    for side in 0..2 {
                        let dx = columns.within(simd, x) + (0.5 - side as f32);
                        let gz = if solid { gather.read(line, 2, side) } else { S::f32s::splat(simd, 0.0) };
                        let gradient = [gather.read(line, 0, side), gather.read(line, 1, side), gz];
                        let (across, ramp) = (dx * dx + dz * dz, gradient[0] * dx + gz * dz);
                        for y in run.clone() {
                            let dy = rows.within[y] * y_scale + y_shift;
                            let away = [dx, S::f32s::splat(simd, dy), S::f32s::splat(simd, dz)];
                            let value = radial::<S>(pass, gradient, away, across + dy * dy, ramp + gradient[1] * dy);
                            plane[y].add(simd, x, value * pass.weight);
                        }
                    }
                }
            }
        }
    }
}

/// The same for scattered positions, into one row.
#[inline(always)]
pub(super) fn add_scattered<S: Simd>(simd: S, pass: &Pass, spots: &Spots, scratch: &mut Scratch, out: &mut Row) {
    let Scratch { columns, runs, across, shifted, lines: [[line, ..], ..], .. } = scratch;
    let (source, solid, zero) = (&pass.source, pass.source.tape.structure.dims == 3, S::f32s::splat(simd, 0.0));
    for lattice in 0..2 {
        shifted.shift_from(spots, halves(lattice, solid));
        columns.scatter(source, shifted, [0, 1], !0, runs);
        for corner in 0..if solid { 4 } else { 1 } {
            let (down, back) = (corner & 1, corner >> 1);
            hash_gradients(simd, &source.line_through(&columns.cells, runs.own(), [down, back], across), line, lattice);
            for x in columns.vectors(simd) {
                let (gather, y, z) =
                    (columns.gather(simd, x), runs.within[0].load(simd, x), runs.within[1].load(simd, x));
                let (dy, dz) =
                    if solid { (y + (0.5 - down as f32), z + (0.5 - back as f32)) } else { (y * SQRT_3 as f32, zero) };
                let mut sum = zero;
                for side in 0..2 {
                    let dx = columns.within(simd, x) + (0.5 - side as f32);
                    let gz = if solid { gather.read(line, 2, side) } else { zero };
                    let gradient = [gather.read(line, 0, side), gather.read(line, 1, side), gz];
                    let ramp = gradient[0] * dx + gz * dz + gradient[1] * dy;
                    sum += radial::<S>(pass, gradient, [dx, dy, dz], dx * dx + dz * dz + dy * dy, ramp);
                }
                out.add(simd, x, sum * pass.weight);
            }
        }
    }
}
