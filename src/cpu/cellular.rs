//! The tile loop of the three cellular fields: gathers each block's candidates, widens the search where an exact
//! one must, and adds up what the field makes of them.

use fearless_simd::prelude::*;

use super::cells::{Cells, Columns, Line, LineSource, Scratch, Source};
use super::nearest::{CHEBYSHEV, Candidate, Candidates, Detail, EUCLIDEAN, MANHATTAN, SLACK, join, to_key};
use super::prune::{Band, patch_width};
use super::tile::{TILE_HEIGHT, within};
use super::{Workspace, voronoi, worley, worley_q10};
use crate::fields::common::{Metric, Output, Search};
use crate::tape::{Kernel, Octave, Tape};
use crate::view::Region;

/// For each bit of a set of neighbours: its place among the lines, and its offset. In 2D the offset's z is unused.
const NEIGHBOURS: [([u8; 3], [f32; 3]); 27] = {
    let (mut table, mut n) = ([([0; 3], [0.0; 3]); 27], 0);
    while n < 27 {
        let [x, y, z] = [n % 3, n / 3 % 3, n / 9];
        table[n as usize] = ([x, y, z], [x as f32 - 1.0, y as f32 - 1.0, z as f32 - 1.0]);
        n += 1;
    }
    table
};

/// Where a block's pixels are in their cells.
pub(super) struct Block<'a, S: Simd> {
    pub simd: S,
    pub tape: &'a Tape,
    pub x: S::f32s,
    pub ys: &'a [f32],
    pub z: f32,
}

/// A block's results, by channel and row.
pub(super) type Values<S> = [[<S as Simd>::f32s; TILE_HEIGHT]; 3];

impl<S: Simd> Block<'_, S> {
    /// Stores `row`'s channels for each row. It also gives a key or distance that the search had to reach, and this
    /// returns the largest.
    #[inline(always)]
    pub fn each_row<const N: usize>(
        &self,
        out: &mut Values<S>,
        row: impl Fn(f32) -> ([S::f32s; N], S::f32s),
    ) -> S::f32s {
        let mut most = S::f32s::splat(self.simd, 0.0);
        for (n, &y) in (0..TILE_HEIGHT).zip(self.ys) {
            let (channels, needed) = row(y);
            for (out, value) in out.iter_mut().zip(channels) {
                out[n] = value;
            }
            most = most.max(needed);
        }
        most
    }

    fn span(&self) -> [f32; 2] {
        [self.ys[0], self.ys[self.ys.len() - 1]]
    }

    /// `read` gives the cell's planes: the point's axes, then its tag.
    #[inline(always)]
    fn push<const METRIC: u8>(
        &self,
        candidates: &mut Candidates<S>,
        mut cell: [f32; 3],
        read: impl Fn(usize) -> S::f32s,
    ) {
        let structure = &self.tape.structure;
        let zero = S::f32s::splat(self.simd, 0.0);
        let mut point = [read(0), read(1), zero];
        let mut across = to_key::<S, METRIC>(point[0] + cell[0] - self.x);
        if structure.dims == 3 {
            point[2] = read(2);
            across = join::<S, METRIC>(across, point[2] + cell[2] - self.z);
        } else {
            cell[2] = 0.0;
        }
        candidates.list.push(Candidate { across, y: point[1] + cell[1], detail: candidates.details.len() });
        match structure.output {
            Output::Color => candidates.details.push(Detail { cell, point, tag: [read(2), read(3), read(4)] }),
            Output::Cell => candidates.details.push(Detail { cell, point, tag: [read(3), zero, zero] }),
            Output::Border | Output::ToPoint | Output::Gradient => {
                candidates.details.push(Detail { cell, point, tag: [zero; 3] });
            }
            _ => {}
        }
    }

    /// Returns the radius within which every point must be a candidate for the values to be exact.
    #[inline(always)]
    fn evaluate<const METRIC: u8>(&self, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s {
        match self.tape.structure.kernel {
            Kernel::Voronoi if METRIC == EUCLIDEAN => voronoi::evaluate(self, candidates, out),
            Kernel::WorleyQ10 if METRIC == EUCLIDEAN => worley_q10::evaluate(self, candidates, out),
            _ => worley::evaluate::<S, METRIC>(self, candidates, out),
        }
    }
}

fn hash<S: Simd>(simd: S, source: &LineSource, line: &mut Line) {
    simd.vectorize(
        #[inline(always)]
        || match source.tape.structure.kernel {
            Kernel::Voronoi => voronoi::hash(source, line),
            Kernel::WorleyQ10 => worley_q10::hash(source, line),
            _ => worley::hash(source, line),
        },
    );
}

pub(super) fn add_octave<S: Simd>(
    simd: S,
    tape: &Tape,
    octave: &Octave,
    tile: Region,
    space: &mut Workspace,
    candidates: &mut Candidates<S>,
) {
    let source = Source::new(tape, octave);
    simd.vectorize(
        #[inline(always)]
        || match tape.structure.metric {
            Metric::Euclidean => add::<S, EUCLIDEAN>(simd, &source, tile, space, candidates),
            Metric::Manhattan => add::<S, MANHATTAN>(simd, &source, tile, space, candidates),
            Metric::Chebyshev => add::<S, CHEBYSHEV>(simd, &source, tile, space, candidates),
        },
    );
}

#[inline(always)]
fn add<S: Simd, const METRIC: u8>(
    simd: S,
    source: &Source,
    tile: Region,
    space: &mut Workspace,
    candidates: &mut Candidates<S>,
) {
    let Workspace { sum, scratch: Scratch { columns, rows, lines, outer, .. }, .. } = space;
    let Source { tape, octave, .. } = *source;
    let mask = tape.structure.position_mask();
    columns.place(source, tile, [-1, 1], mask);
    rows.place(octave.axes[1], tile.corner[1], tile.size[1], mask);
    let z = octave.axes[2].at(tile.corner[2]);
    let (layers, z_within): (&[i64], _) =
        if tape.structure.dims == 3 { (&[-1, 0, 1], within(z, mask)) } else { (&[0], 0.0) };
    let mut values = [[S::f32s::splat(simd, 0.0); TILE_HEIGHT]; 3];

    let patch_width = patch_width(tape, octave.axes[0].step.to_f64());
    let mut held = [None; 3];
    for (cell_y, run) in rows.runs() {
        // Each line keeps its slot while the runs move down, so it is hashed once.
        let slots = [-1, 0, 1].map(|dy| (cell_y + dy).rem_euclid(3) as usize);
        for (y, slot) in (cell_y - 1..).zip(slots) {
            if held[slot].replace(y) != Some(y) {
                for (dz, line) in layers.iter().zip(&mut lines[slot]) {
                    hash(simd, &source.line(&columns.cells, y, z.cell() + dz), line);
                }
            }
        }
        let ys = &rows.within[run.clone()];
        let band =
            Band { tape, columns, lines: slots.map(|slot| &lines[slot]), ys: [ys[0], ys[ys.len() - 1]], z: z_within };
        let mut survivors = band.everyone();
        for x in columns.vectors(simd) {
            if let Some(width) = patch_width.filter(|width| x & (width - 1) == 0) {
                survivors = band.survivors::<METRIC>(x, width);
            }
            let block = Block { simd, tape, x: columns.within(simd, x), ys, z: z_within };
            let gather = columns.gather(simd, x);
            candidates.list.clear();
            candidates.details.clear();
            let mut left = survivors;
            while left != 0 {
                let ([dx, dy, dz], cell) = NEIGHBOURS[left.trailing_zeros() as usize];
                let line = &band.lines[usize::from(dy)][usize::from(dz)];
                block.push::<METRIC>(
                    candidates,
                    cell,
                    #[inline(always)]
                    |plane| gather.read(line, plane, dx.into()),
                );
                left &= left - 1;
            }
            let inner = candidates.list.len();
            let mut searched = S::f32s::splat(simd, 0.0);
            loop {
                let radius = block.evaluate::<METRIC>(candidates, &mut values);
                if tape.structure.search == Search::Classic || radius.simd_le(searched).all_true() {
                    break;
                }
                searched = searched.max(radius);
                candidates.list.truncate(inner);
                let place = Place { source, columns, x, cell_y, cell_z: z.cell() };
                widen::<S, METRIC>(&block, &place, searched + SLACK, outer, candidates);
                if candidates.list.len() == inner {
                    break;
                }
            }
            for ((plane, values), weight) in
                sum.iter_mut().zip(&values).zip(octave.weight).take(tape.structure.channels)
            {
                for (row, &value) in plane.rows(run.clone()).iter_mut().zip(values) {
                    row.add(simd, x, value * weight);
                }
            }
        }
    }
}

/// Which cells a block is in.
struct Place<'a> {
    source: &'a Source<'a>,
    columns: &'a Columns,
    x: usize,
    cell_y: i64,
    cell_z: i64,
}

/// Adds the cells beyond the 3×3 whose points could be within `radius` of one of the block's pixels.
#[inline(always)]
fn widen<S: Simd, const METRIC: u8>(
    block: &Block<S>,
    place: &Place,
    radius: S::f32s,
    (cells, line): &mut (Cells, Line),
    candidates: &mut Candidates<S>,
) {
    let (simd, spread, [top, bottom]) = (block.simd, block.tape.numbers.spread, block.span());
    let off_centre = block.x.abs().max(bottom.max(-top).max(block.z.abs()));
    let reach = ((radius + off_centre).reduce_max() + spread) as i64;
    if reach < 2 {
        return;
    }
    let gap = |offset: i64, low: f32, high: f32| {
        S::f32s::splat(simd, ((offset as f32 - high).max(low - offset as f32) - spread).max(0.0))
    };
    let limit = to_key::<S, METRIC>(radius);
    let depth = if block.tape.structure.dims == 3 { reach } else { 0 };
    for dz in -depth..=depth {
        for dy in -reach..=reach {
            let line_gap = join::<S, METRIC>(to_key::<S, METRIC>(gap(dz, block.z, block.z)), gap(dy, top, bottom));
            for dx in -reach..=reach {
                let key = join::<S, METRIC>(line_gap, ((block.x - dx as f32).abs() - spread).max(0.0));
                if dx.abs().max(dy.abs()).max(dz.abs()) < 2 || key.simd_gt(limit).all_true() {
                    continue;
                }
                cells.set(place.source, place.columns.placed.cell[place.x..][..S::f32s::LEN].iter().map(|x| x + dx));
                hash(simd, &place.source.line(cells, place.cell_y + dy, place.cell_z + dz), line);
                block.push::<METRIC>(
                    candidates,
                    [dx, dy, dz].map(|d| d as f32),
                    #[inline(always)]
                    |plane| S::f32s::from_slice(simd, &line.0[plane][..S::f32s::LEN]),
                );
            }
        }
    }
}
