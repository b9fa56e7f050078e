//! Simplex noise as the sum of its lattice points' kernels, each swept over the rows that it can reach.

use fearless_simd::prelude::*;

use super::blend::Pass;
use super::corners::hash_gradients;
use crate::cpu::cells::columns::Gather;
use crate::cpu::cells::hasher::{CellHasher, Line};
use crate::cpu::cells::positions::Positions;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::simd::tile::{Plane, within};
use crate::fields::fbm::SIMPLEX_RADIUS_SQUARED;
use crate::fields::layers::SQRT_3;
use crate::fields::part::Part;
use crate::fixed::Fixed;

const RADIUS_SQUARED: f32 = SIMPLEX_RADIUS_SQUARED as f32;
const ROWS_AT_ONCE: usize = 16;

/// The half cells that take a position onto one of the two lattices. In 2D a kernel reaches half-way to its lattice's
/// next line, so only the nearest line counts.
fn halves(lattice: u32, solid: bool) -> [i64; 3] {
    [0, i64::from(!solid), 0].map(|halves| halves - i64::from(lattice))
}

/// A lattice point, as a vector of positions sees it in x and z.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    gradient: [S::f32s; 3],
    away: [S::f32s; 3],
    squared: S::f32s,
    /// The gradient's product with `away`.
    ramp: S::f32s,
}

/// The points to the left and right. In 2D there is no `dz`.
#[inline(always)]
fn sides<S: Simd>(simd: S, gather: &Gather<S>, line: &Line, within: S::f32s, dz: Option<S::f32s>) -> [Side<S>; 2] {
    let zero = S::f32s::splat(simd, 0.0);
    let mut sides = [Side { gradient: [zero; 3], away: [zero; 3], squared: zero, ramp: zero }; 2];
    for (n, side) in sides.iter_mut().enumerate() {
        let (dx, gx, gy) = (within + (0.5 - n as f32), gather.read(&line.0, 0, n), gather.read(&line.0, 1, n));
        *side = Side { gradient: [gx, gy, zero], away: [dx, zero, zero], squared: dx * dx, ramp: gx * dx };
        if let Some(dz) = dz {
            (side.gradient[2], side.away[2]) = (gather.read(&line.0, 2, n), dz);
            (side.squared, side.ramp) = (side.squared + dz * dz, side.ramp + side.gradient[2] * dz);
        }
    }
    sides
}

/// The sum of both points' kernels at `dy` from their line.
#[inline(always)]
fn both<S: Simd>([left, right]: &[Side<S>; 2], dy: S::f32s) -> S::f32s {
    let (a, b) = (left.radial(dy), right.radial(dy));
    (a.square * a.square).mul_add_precise(a.ramp, b.square * b.square * b.ramp)
}

/// Adds each channel of a part that has slopes to row `y` of its plane.
#[inline(always)]
fn add_sloped<S: Simd>(
    simd: S,
    sides: &[Side<S>; 2],
    dy: S::f32s,
    passes: &[Pass],
    planes: &mut [Plane],
    [x, y]: [usize; 2],
) {
    let part = passes[0].hasher.field.structure.part;
    let (left, right) = (sides[0].slopes(dy, part), sides[1].slopes(dy, part));
    let channels = [both(sides, dy), left[0] + right[0], left[1] + right[1], left[2] + right[2]];
    for ((plane, pass), value) in planes.iter_mut().zip(passes).zip(channels) {
        let (row, is_scattered) = (&mut plane[y], pass.hasher.positions.is_some());
        // The value rounds as it does with no slopes.
        let before = row.load(simd, x);
        row.store(
            simd,
            x,
            if is_scattered { before + value * pass.weight } else { value.mul_add_precise(pass.weight, before) },
        );
    }
}

/// A kernel is t⁴ · ramp, where t is what is left of the radius's square.
struct Radial<S: Simd> {
    t: S::f32s,
    square: S::f32s,
    ramp: S::f32s,
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn radial(&self, dy: S::f32s) -> Radial<S> {
        let (used, ramp) =
            (dy.mul_add_precise(dy, self.squared).min(RADIUS_SQUARED), dy.mul_add_precise(self.gradient[1], self.ramp));
        // t · t, expanded: squaring would double the rounding of t, which a high contrast shows.
        let square = used.mul_add_precise(used - 2.0 * RADIUS_SQUARED, RADIUS_SQUARED * RADIUS_SQUARED);
        Radial { t: -used + RADIUS_SQUARED, square, ramp }
    }

    #[inline(always)]
    fn slopes(&self, dy: S::f32s, part: Part) -> [S::f32s; 3] {
        let (Radial { t, square, ramp }, away, mut slopes) =
            (self.radial(dy), [self.away[0], dy, self.away[2]], self.gradient);
        let Part::Curved(first) = part else {
            let (of_gradient, of_away) = (square * square, square * t * ramp * -8.0);
            for (slope, away) in slopes.iter_mut().zip(away) {
                *slope = slope.mul_add_precise(of_gradient, away * of_away);
            }
            return slopes;
        };
        let pick = |[x, y, z]: [S::f32s; 3]| {
            if first == 0 {
                x
            } else if first == 1 {
                y
            } else {
                z
            }
        };
        let (own_gradient, own_away) = (pick(self.gradient), pick(away));
        for (axis, (slope, away)) in slopes.iter_mut().zip(away).enumerate() {
            let mixed = own_away * *slope + own_gradient * away + ramp * f32::from(axis == first);
            *slope = t * t * (ramp * own_away * away * 48.0 - t * mixed * 8.0);
        }
        slopes
    }
}

/// Adds one octave to a plane for each pass: two interleaved lattices, the second half a cell along every axis.
#[inline(always)]
pub(crate) fn add<S: Simd>(simd: S, passes: &[Pass], scratch: &mut Scratch, planes: &mut [Plane]) {
    let pass @ &Pass { weight, .. } = &passes[0];
    let Scratch { columns, rows, lines: [[line, ..], ..], .. } = scratch;
    let solid = pass.hasher.field.structure.dims == 3;
    for lattice in 0..2 {
        let mut octave = *pass.hasher.octave;
        for (axis, halves) in octave.mapping.axes.iter_mut().zip(halves(lattice, solid)) {
            *axis = axis.shifted(Fixed::HALF.times(halves));
        }
        let hasher = CellHasher::new(pass.hasher.field, &octave);
        columns.place(simd, &hasher, pass.tile, [0, 1], !0);
        rows.place(octave.mapping.axes[1], pass.tile.corner[1], pass.tile.size[1], !0);
        let z = octave.mapping.axes[2].at(pass.tile.corner[2]);

        for (cell_y, run) in rows.runs() {
            for corner in 0..if solid { 4 } else { 1 } {
                let (down, back) = (corner & 1, corner >> 1);
                let dz = solid.then(|| S::f32s::splat(simd, within(z, !0) + (0.5 - back as f32)));
                let (y_scale, y_shift) = if solid { (1.0, 0.5 - down as f32) } else { (SQRT_3 as f32, 0.0) };
                hash_gradients(simd, &hasher.line(&columns.cells, cell_y + down, z.cell() + back), line, lattice);

                // A few rows at a time, so that they stay in the first-level cache.
                for first in run.clone().step_by(ROWS_AT_ONCE) {
                    let ys = first..run.end.min(first + ROWS_AT_ONCE);
                    let mut down = [0.0; ROWS_AT_ONCE];
                    for (down, within) in down.iter_mut().zip(&rows.within[ys.clone()]) {
                        *down = within * y_scale + y_shift;
                    }
                    if let [only] = planes {
                        let out = only.rows(ys);
                        for x in columns.vectors(simd) {
                            let sides = sides(simd, &columns.gather(simd, x), line, columns.within(simd, x), dz);
                            for (row, &dy) in out.iter_mut().zip(&down) {
                                let value = both(&sides, S::f32s::splat(simd, dy));
                                row.store(simd, x, value.mul_add_precise(weight, row.load(simd, x)));
                            }
                        }
                        continue;
                    }
                    for x in columns.vectors(simd) {
                        let sides = sides(simd, &columns.gather(simd, x), line, columns.within(simd, x), dz);
                        for (y, &dy) in ys.clone().zip(&down) {
                            add_sloped(simd, &sides, S::f32s::splat(simd, dy), passes, planes, [x, y]);
                        }
                    }
                }
            }
        }
    }
}

/// The same for scattered positions, into the planes' first rows.
#[inline(always)]
pub(crate) fn add_scattered<S: Simd>(
    simd: S,
    passes: &[Pass],
    positions: &Positions,
    scratch: &mut Scratch,
    planes: &mut [Plane],
) {
    let pass = &passes[0];
    let Scratch { columns, runs, across, shifted, lines: [[line, ..], ..], .. } = scratch;
    let (hasher, solid) = (&pass.hasher, pass.hasher.field.structure.dims == 3);
    for lattice in 0..2 {
        shifted.shift_from(positions, halves(lattice, solid));
        columns.scatter(simd, hasher, shifted, [0, 1], !0, runs);
        for corner in 0..if solid { 4 } else { 1 } {
            let (down, back) = (corner & 1, corner >> 1);
            hash_gradients(simd, &hasher.line_through(&columns.cells, runs.own(), [down, back], across), line, lattice);
            for x in columns.vectors(simd) {
                let (gather, y, z) =
                    (columns.gather(simd, x), runs.within[0].load(simd, x), runs.within[1].load(simd, x));
                let (dy, dz) = if solid {
                    (y + (0.5 - down as f32), Some(z + (0.5 - back as f32)))
                } else {
                    (y * SQRT_3 as f32, None)
                };
                let sides = sides(simd, &gather, line, columns.within(simd, x), dz);
                match planes {
                    [only] => only[0].add(simd, x, both(&sides, dy) * pass.weight),
                    _ => add_sloped(simd, &sides, dy, passes, planes, [x, 0]),
                }
            }
        }
    }
}
