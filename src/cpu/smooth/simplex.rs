//! Simplex noise as the sum of its lattice points' kernels, each swept over the rows that it can reach.

use fearless_simd::prelude::*;

use super::blend::Pass;
use super::corners::hash_gradients;
use crate::cpu::cells::columns::Gather;
use crate::cpu::cells::hasher::{CellHasher, Line, LineHasher};
use crate::cpu::cells::nearby::{Nearby, NearbyRow, Reach};
use crate::cpu::cells::places::Places;
use crate::cpu::cells::positions::Positions;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::simd::tile::{Plane, within};
use crate::fields::fbm::SIMPLEX_RADIUS_SQUARED;
use crate::fields::layers::SQRT_3;
use crate::fields::part::Part;
use crate::fixed::Fixed;
use crate::plan::lower::Octave;

const RADIUS_SQUARED: f32 = SIMPLEX_RADIUS_SQUARED as f32;
const ROWS_AT_ONCE: usize = 16;

/// An octave, moved by half cells onto one of the two lattices. In 2D a kernel reaches half-way to its lattice's next
/// line, so only the nearest line counts.
fn on_lattice(octave: &Octave, lattice: u32, solid: bool) -> Octave {
    let mut moved = *octave;
    for (axis, halves) in [0, i64::from(!solid), 0].into_iter().enumerate() {
        let by = Fixed::HALF.times(halves - i64::from(lattice));
        (moved.mapping.axes[axis], moved.shift[axis]) =
            (octave.mapping.axes[axis].shifted(by), octave.shift[axis] + by);
    }
    moved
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

/// The points to the left and right, given their gradients. In 2D there is no `dz`.
#[cfg_attr(optimised, inline(always))]
fn sides<S: Simd>(gradients: [[S::f32s; 3]; 2], within: S::f32s, dz: Option<S::f32s>) -> [Side<S>; 2] {
    [Side::new(gradients[0], within + 0.5, dz), Side::new(gradients[1], within - 0.5, dz)]
}

#[cfg_attr(optimised, inline(always))]
fn gradients<S: Simd>(simd: S, gather: &Gather<S>, line: &Line, solid: bool) -> [[S::f32s; 3]; 2] {
    let mut gradients = [[S::f32s::splat(simd, 0.0); 3]; 2];
    for (n, gradient) in gradients.iter_mut().enumerate() {
        (gradient[0], gradient[1]) = (gather.read(&line.0, 0, n), gather.read(&line.0, 1, n));
        if solid {
            gradient[2] = gather.read(&line.0, 2, n);
        }
    }
    gradients
}

/// The sum of both points' kernels at `dy` from their line.
#[cfg_attr(optimised, inline(always))]
fn both<S: Simd>([left, right]: &[Side<S>; 2], dy: S::f32s) -> S::f32s {
    let (a, b) = (left.radial(dy), right.radial(dy));
    (a.square * a.square).mul_add_precise(a.ramp, b.square * b.square * b.ramp)
}

/// Adds each channel of a part that has slopes to row `y` of its plane.
#[cfg_attr(optimised, inline(always))]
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
        plane[y].add_times(simd, x, value, pass.weight);
    }
}

/// A kernel is t⁴ · ramp, where t is what is left of the radius's square.
struct Radial<S: Simd> {
    t: S::f32s,
    square: S::f32s,
    ramp: S::f32s,
}

impl<S: Simd> Side<S> {
    #[cfg_attr(optimised, inline(always))]
    fn new(gradient: [S::f32s; 3], dx: S::f32s, dz: Option<S::f32s>) -> Self {
        let zero = S::f32s::splat(dx.token(), 0.0);
        let mut side =
            Self { gradient, away: [dx, zero, dz.unwrap_or(zero)], squared: dx * dx, ramp: gradient[0] * dx };
        if let Some(dz) = dz {
            (side.squared, side.ramp) = (side.squared + dz * dz, side.ramp + gradient[2] * dz);
        }
        side
    }

    #[cfg_attr(optimised, inline(always))]
    fn radial(&self, dy: S::f32s) -> Radial<S> {
        let (used, ramp) =
            (dy.mul_add_precise(dy, self.squared).min(RADIUS_SQUARED), dy.mul_add_precise(self.gradient[1], self.ramp));
        // t · t, expanded: squaring would double the rounding of t, which a high contrast shows.
        let square = used.mul_add_precise(used - 2.0 * RADIUS_SQUARED, RADIUS_SQUARED * RADIUS_SQUARED);
        Radial { t: -used + RADIUS_SQUARED, square, ramp }
    }

    #[cfg_attr(optimised, inline(always))]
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
#[cfg_attr(optimised, inline(always))]
pub(crate) fn add<S: Simd>(simd: S, passes: &[Pass], scratch: &mut Scratch, planes: &mut [Plane]) {
    let pass @ &Pass { weight, .. } = &passes[0];
    let Scratch { columns, rows, lines: [[line, ..], ..], .. } = scratch;
    let solid = pass.hasher.field.structure.dims == 3;
    for lattice in 0..2 {
        let octave = on_lattice(pass.hasher.octave, lattice, solid);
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
                            let sides = sides::<S>(
                                gradients(simd, &columns.gather(simd, x), line, solid),
                                columns.within(simd, x),
                                dz,
                            );
                            for (row, &dy) in out.iter_mut().zip(&down) {
                                row.add_times(simd, x, both(&sides, S::f32s::splat(simd, dy)), weight);
                            }
                        }
                        continue;
                    }
                    for x in columns.vectors(simd) {
                        let sides = sides::<S>(
                            gradients(simd, &columns.gather(simd, x), line, solid),
                            columns.within(simd, x),
                            dz,
                        );
                        for (y, &dy) in ys.clone().zip(&down) {
                            add_sloped(simd, &sides, S::f32s::splat(simd, dy), passes, planes, [x, y]);
                        }
                    }
                }
            }
        }
    }
}

/// The same in the point form.
pub(crate) fn add_at<S: Simd>(
    simd: S,
    passes: &[Pass],
    places: &Places,
    ([first, second], nearby): (&mut [Positions; 2], &mut [Nearby; 2]),
    planes: &mut [Plane],
) {
    let (field, dims) = (passes[0].hasher.field, passes[0].hasher.field.structure.dims);
    let (octave, hasher) = (on_lattice(passes[0].hasher.octave, 0, dims == 3), &passes[0].hasher);
    let hashes =
        [0, 1].map(|lattice| move |hasher: &LineHasher, line: &mut Line| hash_gradients(simd, hasher, line, lattice));
    let reach = Reach { first: 0, count: [2, dims - 1, dims - 1], planes: dims };
    first.start(&octave, field.structure.dims, places);
    second.start_half_back(first);
    for ((nearby, positions), hash) in nearby.iter_mut().zip([&*first, second]).zip(&hashes) {
        nearby.start(simd, hasher, (positions, places.height()), reach, hash);
    }
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            for y in 0..places.height() {
                first.place(simd, &octave, places, y);
                second.place_half_back(simd, first);
                for ((nearby, positions), hash) in nearby.iter_mut().zip([&*first, second]).zip(&hashes) {
                    let row = nearby.row(simd, hasher, positions, hash);
                    if dims == 2 {
                        add_line(simd, passes, row, None, y, planes);
                        continue;
                    }
                    for n in 0..4 {
                        add_line(simd, passes, row, Some([n % 2, n / 2]), y, planes);
                    }
                }
            }
        },
    );
}

/// Adds two points' kernels to row `y`. In 3D, `line` says which of the cell's lines they are on, along y and z.
#[cfg_attr(optimised, inline(always))]
fn add_line<S: Simd>(
    simd: S,
    passes: &[Pass],
    nearby: NearbyRow,
    line: Option<[usize; 2]>,
    y: usize,
    planes: &mut [Plane],
) {
    if let [only] = planes {
        let (row, weight) = (&mut only[y], passes[0].weight);
        return nearby.each_vector(
            simd,
            #[cfg_attr(optimised, inline(always))]
            |nearby, x| {
                let (sides, dy) = read_sides(simd, nearby, line, x);
                row.add_times(simd, x, both(&sides, dy), weight);
            },
        );
    }
    nearby.each_vector(
        simd,
        #[cfg_attr(optimised, inline(always))]
        |nearby, x| {
            let (sides, dy) = read_sides(simd, nearby, line, x);
            add_sloped(simd, &sides, dy, passes, planes, [x, y]);
        },
    );
}

/// With the distance from their line along y.
#[cfg_attr(optimised, inline(always))]
fn read_sides<S: Simd>(simd: S, nearby: &NearbyRow, line: Option<[usize; 2]>, x: usize) -> ([Side<S>; 2], S::f32s) {
    let [down, back] = line.unwrap_or([0; 2]);
    let (gradients, y) = (nearby.read_vectors(simd, [0, down, back], x, line.is_some()), nearby.within(simd, 1, x, !0));
    let (dy, dz) = match line {
        Some(_) => (y + (0.5 - down as f32), Some(nearby.within(simd, 2, x, !0) + (0.5 - back as f32))),
        None => (y * SQRT_3 as f32, None),
    };
    (sides(gradients, nearby.within(simd, 0, x, !0), dz), dy)
}
