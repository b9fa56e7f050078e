//! Simplex noise as the sum of its lattice points' kernels, each swept over the rows that it can reach.

use fearless_simd::prelude::*;

use super::blend::Pass;
use super::cells::{Scratch, Source};
use super::fbm::hash_gradients;
use super::tile::{Plane, within};
use crate::fields::fbm::SIMPLEX_RADIUS_SQUARED;
use crate::fields::layers::SQRT_3;
use crate::fixed::Fixed;

const RADIUS_SQUARED: f32 = SIMPLEX_RADIUS_SQUARED as f32;

/// Adds one octave to a plane: two interleaved lattices, the second half a cell along every axis.
#[inline(always)]
pub(super) fn add<S: Simd>(simd: S, pass: &Pass, scratch: &mut Scratch, plane: &mut Plane) {
    let Scratch { columns, rows, lines: [[line, ..], ..], .. } = scratch;
    let solid = pass.source.tape.structure.dims == 3;
    for (lattice, shift) in [(0, Fixed::ZERO), (1, Fixed::ZERO - Fixed::HALF)] {
        let mut octave = *pass.source.octave;
        octave.axes = octave.axes.map(|axis| axis.shifted(shift));
        if !solid {
            // In 2D a kernel reaches half-way to its lattice's next line, so only the nearest line counts.
            octave.axes[1] = octave.axes[1].shifted(Fixed::HALF);
        }
        let source = Source::new(pass.source.tape, &octave);
        columns.place(&source, pass.tile, [0, 1], !0);
        rows.place(octave.axes[1], pass.tile.corner[1], pass.tile.size[1], !0);
        let z = octave.axes[2].at(pass.tile.corner[2]);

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
                            let (used, ramp) = ((across + dy * dy).min(RADIUS_SQUARED), ramp + gradient[1] * dy);
                            // t · t, expanded: squaring would double the rounding of t, which a high contrast shows.
                            let square = used * (used - 2.0 * RADIUS_SQUARED) + RADIUS_SQUARED * RADIUS_SQUARED;
                            let value = match pass.slope_axis {
                                None => square * square * ramp,
                                Some(axis) => {
                                    let from = [dx, S::f32s::splat(simd, dy), S::f32s::splat(simd, dz)][axis];
                                    let t = -used + RADIUS_SQUARED;
                                    square * t * (t * gradient[axis] - from * ramp * 8.0)
                                }
                            };
                            plane[y].add(simd, x, value * pass.weight);
                        }
                    }
                }
            }
        }
    }
}
