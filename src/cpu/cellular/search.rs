//! Any output of a cellular field, a block of pixels at a time, with a search that widens where an exact one must.

use fearless_simd::prelude::*;

use super::band::{Band, NEIGHBOURS, for_each_band};
use super::field::{Cellular, CellularCode, CellularField};
use super::nearest::{Block, Candidates, SLACK, Values, join, to_key, with_metric};
use super::shortlist::Shortlist;
use crate::cpu::cells::hasher::{Cells, Line};
use crate::cpu::cells::positions::Positions;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::kernel::FieldKernel;
use crate::cpu::simd::tile::{Plane, TILE_HEIGHT};
use crate::plan::lower::{LoweredField, Octave};
use crate::view::Region;

/// What a search keeps between blocks, so that it need not be made again.
pub(crate) struct Searcher<S: Simd> {
    pub candidates: Candidates<S>,
    pub values: Values<S>,
    pub shortlist: Shortlist<S>,
    /// For cells beyond the 3×3 that an exact search must look at.
    outer: Line,
}

impl<S: Simd> Searcher<S> {
    pub fn new(simd: S) -> Self {
        Self {
            candidates: Candidates::default(),
            values: [[S::f32s::splat(simd, 0.0); TILE_HEIGHT]; 4],
            shortlist: Shortlist::new(simd),
            outer: Line::default(),
        }
    }
}

impl<F: CellularField> FieldKernel for F {
    fn add_at<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        positions: &Positions,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        add_scattered(simd, &Cellular::new(self, field, octave), positions, space, sum);
    }

    fn add_over<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        tile: Region,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        add_grid(simd, &Cellular::new(self, field, octave), tile, space, sum);
    }
}

fn add_grid<S: Simd>(simd: S, cellular: &Cellular<S>, tile: Region, space: &mut Workspace, sum: &mut [Plane]) {
    let Workspace { scratch, outer: (cells, _), searcher, .. } = space;
    let (searcher, hasher) = (searcher.get(|| Searcher::new(simd)), &cellular.hasher);
    with_metric!(simd, cellular.search.metric, METRIC => {
        for_each_band(simd, cellular, tile, scratch, #[inline(always)] |band| {
            for x in band.columns.vectors(simd) {
                search::<S, METRIC>(simd, cellular.code, band, x, cells, searcher);
                for ((plane, values), weight) in sum.iter_mut().zip(&searcher.values).zip(hasher.octave.weight) {
                    for (row, &value) in plane.rows(band.rows.clone()).iter_mut().zip(values) {
                        row.store(simd, x, value.mul_add_precise(weight, row.load(simd, x)));
                    }
                }
            }
        });
    });
}

/// Leaves the values of the block at column `x` in the searcher.
#[inline(never)]
pub(crate) fn search<S: Simd, const METRIC: u8>(
    simd: S,
    code: &dyn CellularCode<S>,
    band: &mut Band,
    x: usize,
    cells: &mut Cells,
    searcher: &mut Searcher<S>,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            searcher.candidates.truncate(0);
            let block = band.gather::<S, METRIC>(simd, x, &mut searcher.candidates);
            settle::<S, METRIC>(code, &block, searcher, |[dx, dy, dz], line| {
                cells.set(band.hasher, 0, S::f32s::LEN, |lane| band.columns.cell(x + lane % S::f32s::LEN) + dx);
                code.hash(simd, &band.hasher.line(cells, band.cell_y + dy, band.cell_z + dz), line);
            });
        },
    );
}

fn add_scattered<S: Simd>(
    simd: S,
    &Cellular { code, ref search, ref hasher }: &Cellular<S>,
    positions: &Positions,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    let Workspace { scratch: Scratch { columns, runs, across, lines, .. }, outer: (cells, outer), searcher, .. } =
        space;
    let (searcher, field, layers) = (searcher.get(|| Searcher::new(simd)), hasher.field, 2 * search.dims - 3);
    with_metric!(simd, search.metric, METRIC => {
        columns.scatter(simd, hasher, positions, [-1, 1], search.position_mask, runs);
        for (dy, lines) in (-1..).zip(lines.iter_mut()) {
            for (dz, line) in (-1..).zip(&mut lines[..layers]) {
                code.hash(simd, &hasher.line_through(&columns.cells, runs.own(), [dy, dz], across), line);
            }
        }
        for x in columns.vectors(simd) {
            let (y, z) = (runs.within[0].load(simd, x), runs.within[1].load(simd, x));
            let (block, gather) = (Block { simd, field, search, x: columns.within(simd, x), y, ys: &[0.0], z }, columns.gather(simd, x));
            searcher.candidates.truncate(0);
            for &([dx, dy, dz], cell) in &NEIGHBOURS[..9 * layers] {
                let line = &lines[usize::from(dy)][usize::from(dz)];
                searcher.candidates.push::<METRIC>(&block, cell, #[inline(always)] |plane| gather.read(&line.0, plane, dx.into()));
            }
            settle::<S, METRIC>(code, &block, searcher, |[dx, dy, dz], line| {
                let [xs, ys, zs] = [0, 1, 2].map(|axis| &positions.cell[axis][x..][..S::f32s::LEN]);
                cells.set_beside(hasher, xs, dx..=dx);
                code.hash(simd, &hasher.line_through(cells, [ys, zs], [dy, dz], outer), line);
            });
            for ((plane, values), weight) in sum.iter_mut().zip(&searcher.values).zip(hasher.octave.weight) {
                plane[0].add(simd, x, values[0] * weight);
            }
        }
    });
}

/// Evaluates a block, again and with more candidates for as long as an exact search may have missed a point.
/// `hash_beside` fills a line with each lane's neighbour at an offset.
#[inline(always)]
fn settle<S: Simd, const METRIC: u8>(
    code: &dyn CellularCode<S>,
    block: &Block<S>,
    Searcher { candidates, values: out, outer, .. }: &mut Searcher<S>,
    mut hash_beside: impl FnMut([i64; 3], &mut Line),
) {
    let (inner, mut searched) = (candidates.list.len(), S::f32s::splat(block.simd, 0.0));
    loop {
        let radius = code.evaluate(block, candidates, out);
        if !block.search.is_exact || radius.simd_le(searched).all_true() {
            return;
        }
        searched = searched.max(radius);
        candidates.truncate(inner);
        widen::<S, METRIC>(block, searched + SLACK, outer, candidates, &mut hash_beside);
        if candidates.list.len() == inner {
            return;
        }
    }
}

/// Adds the cells beyond the 3×3 whose points could be within `radius` of one of the block's pixels.
#[inline(always)]
fn widen<S: Simd, const METRIC: u8>(
    block: &Block<S>,
    radius: S::f32s,
    line: &mut Line,
    candidates: &mut Candidates<S>,
    mut hash_beside: impl FnMut([i64; 3], &mut Line),
) {
    let (simd, spread) = (block.simd, block.search.spread);
    let (top, bottom) = (block.y + block.ys[0], block.y + block.ys[block.ys.len() - 1]);
    let off_centre = block.x.abs().max(bottom.max(-top).max(block.z.abs()));
    let reach = ((radius + off_centre).reduce_max() + spread) as i64;
    if reach < 2 {
        return;
    }
    let limit = to_key::<S, METRIC>(radius);
    let depth = if block.search.dims == 3 { reach } else { 0 };
    for dz in -depth..=depth {
        for dy in -reach..=reach {
            let line_gap = join::<S, METRIC>(
                to_key::<S, METRIC>(gap::<S>(dz, block.z, block.z, spread)),
                gap::<S>(dy, top, bottom, spread),
            );
            for dx in -reach..=reach {
                let key = join::<S, METRIC>(line_gap, gap::<S>(dx, block.x, block.x, spread));
                if dx.abs().max(dy.abs()).max(dz.abs()) < 2 || key.simd_gt(limit).all_true() {
                    continue;
                }
                hash_beside([dx, dy, dz], line);
                candidates.push::<METRIC>(
                    block,
                    [dx, dy, dz].map(|d| d as f32),
                    #[inline(always)]
                    |plane| S::f32s::from_slice(simd, &line.0[plane][..S::f32s::LEN]),
                );
            }
        }
    }
}

/// The least distance, along one axis, from pixels between `low` and `high` to a point of the cell at `offset`.
#[inline(always)]
fn gap<S: Simd>(offset: i64, low: S::f32s, high: S::f32s, spread: f32) -> S::f32s {
    ((-high + offset as f32).max(low - offset as f32) - spread).max(0.0)
}
