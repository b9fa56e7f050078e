//! `hex`: finds each pixel's hexagon, then paints the hexagons one at a time, so that each is hashed once and its
//! fill takes the grid form of value noise.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::blend::Pass;
use super::cells::{Line, LineSource, Source};
use super::columns::Scratch;
use super::field::Workspace;
use super::sweep::{self, Ends};
use super::tile::{Placed, Plane, Rows, TILE_WIDTH, centred};
use crate::fields::common::{Hash, Output};
use crate::fields::hex::{Orientation, VARY_CELLS};
use crate::fixed::{Axis, Factor, Fixed, wrap};
use crate::hash::{modern, sine};
use crate::tape::{Numbers, Octave, Tape};
use crate::view::{Mapping, Region};

/// One of the two lattices of centres over a tile. Each of its cells has a centre in the middle.
#[derive(Default)]
struct Lattice {
    axes: [Axis; 2],
    columns: Placed<TILE_WIDTH>,
    rows: Rows,
}

/// The part of a tile that lies in one lattice cell.
struct Patch {
    cell: [i64; 2],
    /// The axial id, wrapped.
    id: [i64; 2],
    xs: Range<usize>,
    ys: Range<usize>,
}

/// The distance to the outline, from a position in the pointy tiling's lattice cell. It is negative outside.
#[inline(always)]
pub(super) fn edge([x, v]: [f32; 2]) -> f32 {
    0.5 - x.abs().max(1.5 * v.abs() + 0.5 * x.abs())
}

pub(super) fn add_octave<S: Simd>(
    simd: S,
    tape: &Tape,
    octave: &Octave,
    tile: Region,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let orientation = tape.structure.orientation;
            let mut lattices = [Lattice::default(), Lattice::default()];
            for (lattice, shift) in lattices.iter_mut().zip([Fixed::HALF, Fixed::ZERO]) {
                lattice.axes = [0, 1].map(|axis| octave.mapping.axes[axis].shifted(shift));
                lattice.columns.place(lattice.axes[0], tile.corner[0], tile.size[0], !0);
                lattice.rows.place(lattice.axes[1], tile.corner[1], tile.size[1], !0);
            }
            // Each pixel's distance to its outline, negated where the second lattice owns it.
            let signed_edges = &mut space.octave[0];
            signed_edges.fit(tile);
            for y in 0..tile.size[1] as usize {
                let [first, second] = &lattices;
                let columns = first.columns.within.iter().zip(&second.columns.within).take(tile.size[0] as usize);
                for (out, (&x0, &x1)) in signed_edges[y].0.iter_mut().zip(columns) {
                    let edge0 = edge(orientation.swap([x0, first.rows.within[y]]));
                    let edge1 = edge(orientation.swap([x1, second.rows.within[y]]));
                    *out = if edge0 >= edge1 { edge0.abs() } else { -edge1.abs() };
                }
                if tape.structure.output == Output::Edge {
                    let sums = sum[0][y].0.iter_mut().zip(&signed_edges[y].0).take(tile.size[0] as usize);
                    sums.for_each(|(sum, edge)| *sum += octave.weight[0] * edge.abs());
                }
            }
            if tape.structure.output == Output::Edge {
                return;
            }

            for (parity, lattice) in (0..).zip(&lattices) {
                for (cell_y, ys) in lattice.rows.runs() {
                    for (cell_x, xs) in lattice.columns.runs() {
                        let [i, j] = orientation.swap([wrap(cell_x, octave.period[0]), wrap(cell_y, octave.period[1])]);
                        let patch = Patch { cell: [cell_x, cell_y], id: [i - j, 2 * j + parity], xs, ys: ys.clone() };
                        let Workspace { octave: [signed_edges, noise], scratch, .. } = &mut *space;
                        let is_owned = |edge: &f32| edge.is_sign_negative() == (parity == 1);
                        if patch.ys.clone().any(|y| signed_edges[y].0[patch.xs.clone()].iter().any(is_owned)) {
                            draw_fill(simd, tape, lattice, tile, &patch, scratch, noise);
                            paint(tape, octave, &patch, signed_edges, noise, sum);
                        }
                    }
                }
            }
        },
    );
}

/// Draws a patch's fill at the top left of `noise`.
#[inline(always)]
fn draw_fill<S: Simd>(
    simd: S,
    tape: &Tape,
    lattice: &Lattice,
    tile: Region,
    patch: &Patch,
    scratch: &mut Scratch,
    noise: &mut Plane,
) {
    // Counted from the first pixel of the hexagon's cell, not the patch's, so that a crop rounds as the image does.
    let in_cell = [0, 1].map(|axis| {
        let Axis { start, step } = lattice.axes[axis];
        let here = [patch.xs.start, patch.ys.start][axis] as i64 + tile.corner[axis];
        let within = start + step.times(here) - Fixed::whole(patch.cell[axis]);
        (Axis { start: Fixed(within.0 % step.0), step }, (within.0 / step.0) as i64)
    });
    let corner = [in_cell[0].1, in_cell[1].1, 0];
    let tile = Region { corner, size: [patch.xs.len() as u32, patch.ys.len() as u32, 1] };
    noise.fill(tile, 0.5);
    for (k, fill) in tape.fill.iter().enumerate() {
        let onto = fill.mapping.axes;
        let axis = |axis: usize| in_cell[axis].0.scaled(Factor::ONE.times(onto[axis].step)).shifted(onto[axis].start);
        let octave = Octave { mapping: Mapping { axes: [axis(0), axis(1), Axis::default()], ..fill.mapping }, ..*fill };
        let moved = |axis: usize| patch.id[axis].wrapping_mul(VARY_CELLS[axis] << k) * i64::from(tape.numbers.vary);
        let source =
            Source { moved: tape.structure.orientation.swap([moved(0), moved(1)]), ..Source::new(tape, &octave) };
        let pass = Pass { source, tile, slope_axis: None, weight: fill.weight[0] };
        let hash = |source: &LineSource, line: &mut Line| {
            simd.vectorize(
                #[inline(always)]
                || hash(source, line),
            )
        };
        noise.with_rows(tile, |rows| sweep::sum::<S, false>(simd, &[pass], Ends::ADDING, scratch, rows, &hash));
    }
}

#[inline(always)]
pub(super) fn hash(source: &LineSource, line: &mut Line) {
    match source.tape.structure.orientation {
        _ if source.is_modern() => source.modern(line, 0, |key| [centred(modern::stream(key, 0))]),
        Orientation::Pointy => source.classic(line, 0, |x, y, seed| [centred(sine(x, y, seed))]),
        Orientation::Flat => source.classic(line, 0, |x, y, seed| [centred(sine(y, x, seed))]),
    }
}

/// What a hexagon shows in one channel.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    hue: f32,
    tint: f32,
}

impl Paint {
    /// For each channel of the hexagon with this wrapped id.
    #[inline(always)]
    pub fn of(tape: &Tape, octave: &Octave, id @ [q, r]: [i64; 2]) -> [Self; 3] {
        let [hue, vividness] = match tape.structure.hash {
            Hash::Classic => [sine(q, r, octave.classic_seed), sine(q + 17, r + 31, octave.classic_seed)],
            Hash::Modern => [0, 1].map(|n| modern::stream(modern::key(&id, octave.modern_seed), n)),
        }
        .map(|bits| centred(bits) + 0.5);
        [5.0, 3.0, 1.0].map(|start| {
            let sector = start + 6.0 * hue - if start + 6.0 * hue >= 6.0 { 6.0 } else { 0.0 };
            Self { hue, tint: 1.0 - (0.45 + 0.4 * vividness) * sector.min(4.0 - sector).clamp(0.0, 1.0) }
        })
    }

    #[inline(always)]
    pub fn at(self, output: Output, numbers: &Numbers, edge: f32, noise: f32) -> f32 {
        let inside = ((edge.abs() - numbers.half_line_width) * numbers.sharpness + 0.5).clamp(0.0, 1.0);
        match output {
            Output::Cell => self.hue,
            Output::Noise => noise,
            _ => self.tint * (0.25 + 0.75 * noise) * inside,
        }
    }
}

/// Adds the pixels of a patch that its hexagon owns.
#[inline(always)]
fn paint(tape: &Tape, octave: &Octave, patch: &Patch, signed_edges: &Plane, noise: &Plane, sum: &mut [Plane]) {
    let (output, numbers, is_second) = (tape.structure.output, &tape.numbers, patch.id[1] & 1 == 1);
    for (plane, paint) in sum.iter_mut().zip(Paint::of(tape, octave, patch.id)) {
        for (n, y) in patch.ys.clone().enumerate() {
            let pixels = signed_edges[y].0[patch.xs.clone()].iter().zip(&noise[n].0);
            for (sum, (&edge, &noise)) in plane[y].0[patch.xs.clone()].iter_mut().zip(pixels) {
                let value = octave.weight[0] * paint.at(output, numbers, edge, noise);
                *sum += if edge.is_sign_negative() == is_second { value } else { 0.0 };
            }
        }
    }
}
