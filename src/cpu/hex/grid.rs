//! `hex`: finds each pixel's hexagon, then paints the hexagons one at a time, so that each is hashed once and its
//! fill takes the grid form of value noise.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::paint::{Paint, edge};
use crate::cpu::cells::hasher::{CellHasher, Line, LineHasher};
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::simd::tile::{Placed, Plane, Rows, TILE_WIDTH, centred};
use crate::cpu::smooth::blend::Pass;
use crate::cpu::smooth::sweep::{self, Ends};
use crate::fields::common::{Fade, Output};
use crate::fields::hex::{Hex, Orientation, VARY_CELLS};
use crate::fixed::{Axis, Factor, Fixed, wrap};
use crate::hash::{modern, sine};
use crate::plan::lower::{LoweredField, Octave};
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

pub(crate) fn add_octave<S: Simd>(
    simd: S,
    hex: &Hex,
    field: &LoweredField,
    octave: &Octave,
    tile: Region,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            let orientation = hex.orientation;
            let mut lattices = [Lattice::default(), Lattice::default()];
            for (lattice, shift) in lattices.iter_mut().zip([Fixed::HALF, Fixed::ZERO]) {
                lattice.axes = [0, 1].map(|axis| octave.mapping.axes[axis].shifted(shift));
                lattice.columns.place(lattice.axes[0], tile.corner[0], tile.size[0], !0);
                lattice.rows.place(lattice.axes[1], tile.corner[1], tile.size[1], !0);
            }
            // Each pixel's distance to its outline, negated where the second lattice owns it.
            let signed_edges = &mut space.octave[0];
            signed_edges.fit(tile.size[1] as usize);
            for y in 0..tile.size[1] as usize {
                let [first, second] = &lattices;
                let columns = first.columns.within.iter().zip(&second.columns.within).take(tile.size[0] as usize);
                for (out, (&x0, &x1)) in signed_edges[y].0.iter_mut().zip(columns) {
                    let edge0 = edge(orientation.swap([x0, first.rows.within[y]]));
                    let edge1 = edge(orientation.swap([x1, second.rows.within[y]]));
                    *out = if edge0 >= edge1 { edge0.abs() } else { -edge1.abs() };
                }
                if field.structure.output == Output::Edge {
                    let sums = sum[0][y].0.iter_mut().zip(&signed_edges[y].0).take(tile.size[0] as usize);
                    sums.for_each(|(sum, edge)| *sum += octave.weight[0] * edge.abs());
                }
            }
            if field.structure.output == Output::Edge {
                return;
            }

            for (parity, lattice) in (0..).zip(&lattices) {
                for (cell_y, ys) in lattice.rows.runs() {
                    for (cell_x, xs) in lattice.columns.runs() {
                        let [i, j] = orientation.swap([wrap(cell_x, octave.period[0]), wrap(cell_y, octave.period[1])]);
                        let patch = Patch { cell: [cell_x, cell_y], id: [i - j, 2 * j + parity], xs, ys: ys.clone() };
                        let Workspace { octave: [signed_edges, noise, ..], scratch, .. } = &mut *space;
                        let is_owned = |edge: &f32| edge.is_sign_negative() == (parity == 1);
                        if patch.ys.clone().any(|y| signed_edges[y].0[patch.xs.clone()].iter().any(is_owned)) {
                            draw_fill(simd, (hex, field), lattice, tile, &patch, scratch, noise);
                            paint(hex, field, octave, &patch, signed_edges, noise, sum);
                        }
                    }
                }
            }
        },
    );
}

/// Draws a patch's fill at the top left of `noise`.
#[cfg_attr(optimised, inline(always))]
fn draw_fill<S: Simd>(
    simd: S,
    (hex, field): (&Hex, &LoweredField),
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
    for (k, fill) in field.inner.iter().enumerate() {
        let onto = fill.mapping.axes;
        let axis = |axis: usize| in_cell[axis].0.scaled(Factor::ONE.times(onto[axis].step)).shifted(onto[axis].start);
        let octave = Octave { mapping: Mapping { axes: [axis(0), axis(1), Axis::default()], ..fill.mapping }, ..*fill };
        let moved = |axis: usize| patch.id[axis].wrapping_mul(VARY_CELLS[axis] << k) * i64::from(hex.vary);
        let hasher = CellHasher {
            moved: hex.orientation.swap([moved(0), moved(1)]),
            hashed_axes: hex.orientation.swap([0, 1]),
            ..CellHasher::new(field, &octave)
        };
        let pass = Pass { hasher, tile, fade: Fade::Cubic, orders: [0; 3], weight: fill.weight[0] };
        let hash = |hasher: &LineHasher, line: &mut Line| {
            simd.vectorize(
                #[cfg_attr(optimised, inline(always))]
                || hash(hex.orientation, hasher, line),
            )
        };
        noise.with_rows(tile, |rows| sweep::sum::<S, false>(simd, &[pass], Ends::ADDING, scratch, rows, &hash));
    }
}

#[cfg_attr(optimised, inline(always))]
fn hash(orientation: Orientation, hasher: &LineHasher, line: &mut Line) {
    match orientation {
        _ if hasher.is_modern() => hasher.modern(line, 0, |key| [centred(modern::stream(key, 0))]),
        Orientation::Pointy => hasher.classic(line, 0, |x, y, seed| [centred(sine(x, y, seed))]),
        Orientation::Flat => hasher.classic(line, 0, |x, y, seed| [centred(sine(y, x, seed))]),
    }
}

/// Adds the pixels of a patch that its hexagon owns.
#[cfg_attr(optimised, inline(always))]
fn paint(
    hex: &Hex,
    field: &LoweredField,
    octave: &Octave,
    patch: &Patch,
    signed_edges: &Plane,
    noise: &Plane,
    sum: &mut [Plane],
) {
    let (output, outline, is_second) = (field.structure.output, hex.outline(), patch.id[1] & 1 == 1);
    for (plane, paint) in sum.iter_mut().zip(Paint::of(field, octave, patch.id)) {
        for (n, y) in patch.ys.clone().enumerate() {
            let pixels = signed_edges[y].0[patch.xs.clone()].iter().zip(&noise[n].0);
            for (sum, (&edge, &noise)) in plane[y].0[patch.xs.clone()].iter_mut().zip(pixels) {
                let value = octave.weight[0] * paint.at(output, outline, edge, noise);
                *sum += if edge.is_sign_negative() == is_second { value } else { 0.0 };
            }
        }
    }
}
