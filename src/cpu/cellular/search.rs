//! Any outputs of a cellular field, a block of pixels at a time, with a search that widens where an exact one must.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::band::{Band, for_each_band};
use super::field::{Cellular, CellularCode};
use super::nearest::{Block, Candidates, SLACK, Values, join, to_key, with_metric};
use super::shortlist::Shortlist;
use crate::cpu::cells::hasher::{Cells, Line};
use crate::cpu::cells::workspace::{Outer, Workspace};
use crate::cpu::simd::tile::{Plane, TILE_HEIGHT};
use crate::fields::cell_search::CellSearch;
use crate::plan::lower::LoweredField;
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
            candidates: Candidates::new(simd),
            values: [[S::f32s::splat(simd, 0.0); TILE_HEIGHT]; 4],
            shortlist: Shortlist::new(simd),
            outer: Line::default(),
        }
    }
}

/// Is given each output's values for a block, in turn.
pub(super) type Take<'a, S> = &'a mut dyn FnMut(&LoweredField, &Values<S>);

/// Adds an output's values to its rows at column `x`, and leaves in `sum` the planes of the outputs after it.
#[cfg_attr(optimised, inline(always))]
pub(super) fn add_values<S: Simd>(
    simd: S,
    field: &LoweredField,
    k: usize,
    values: &Values<S>,
    (x, ys): (usize, Range<usize>),
    sum: &mut &mut [Plane],
) {
    let planes = sum.split_off_mut(..field.structure.channels).expect("each channel has a plane");
    for ((plane, values), weight) in planes.iter_mut().zip(values).zip(field.octaves[k].weight) {
        for (row, &value) in plane.rows(ys.clone()).iter_mut().zip(values) {
            row.add_times(simd, x, value, weight);
        }
    }
}

pub(super) fn add_grid<S: Simd>(
    simd: S,
    cellular: &Cellular<S>,
    tile: Region,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    let Workspace { scratch, outer: Outer { cells, .. }, searcher, .. } = space;
    let searcher = searcher.get(|| Searcher::new(simd));
    with_metric!(simd, cellular.search.metric, METRIC => {
        for_each_band(simd, cellular, tile, scratch, #[cfg_attr(optimised, inline(always))] |band| {
            for x in band.columns.vectors(simd) {
                let (mut sum, ys) = (&mut *sum, band.rows.clone());
                search::<S, METRIC>(simd, cellular, band, x, cells, searcher, &mut |field, values| {
                    let at = (x, ys.clone());
                    simd.vectorize(#[cfg_attr(optimised, inline(always))] || add_values(simd, field, cellular.k, values, at, &mut sum));
                });
            }
        });
    });
}

/// Searches the block at column `x`.
#[inline(never)]
pub(super) fn search<S: Simd, const METRIC: u8>(
    simd: S,
    cellular: &Cellular<S>,
    band: &mut Band,
    x: usize,
    cells: &mut Cells,
    searcher: &mut Searcher<S>,
    take: Take<S>,
) {
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            searcher.candidates.len = 0;
            let block = band.gather::<S, METRIC>(simd, x, &mut searcher.candidates);
            let hash_beside = |[dx, dy, dz]: [i64; 3], line: &mut Line| {
                cells.set(band.hasher, 0, S::f32s::LEN, |lane| band.columns.cell(x + lane % S::f32s::LEN) + dx);
                cellular.code.hash(simd, &band.hasher.line(cells, band.cell_y + dy, band.cell_z + dz), line);
            };
            each_output::<S, METRIC>(cellular, &block, searcher, hash_beside, take);
        },
    );
}

/// Evaluates each output from the block's candidates, which are the 3×3's.
#[cfg_attr(optimised, inline(always))]
pub(super) fn each_output<S: Simd, const METRIC: u8>(
    cellular: &Cellular<S>,
    block: &Block<S>,
    searcher: &mut Searcher<S>,
    mut hash_beside: impl FnMut([i64; 3], &mut Line),
    mut take: impl FnMut(&LoweredField, &Values<S>),
) {
    let inner = searcher.candidates.len;
    for field in cellular.outputs {
        let search = &CellSearch { output: field.structure.output, ..cellular.search };
        searcher.candidates.len = inner;
        settle::<S, METRIC>(cellular.code, &Block { field, search, ..*block }, searcher, &mut hash_beside);
        take(field, &searcher.values);
    }
}

/// Evaluates a block, again and with more candidates for as long as an exact search may have missed a point.
/// `hash_beside` fills a line with each lane's neighbour at an offset.
#[cfg_attr(optimised, inline(always))]
fn settle<S: Simd, const METRIC: u8>(
    code: &dyn CellularCode<S>,
    block: &Block<S>,
    Searcher { candidates, values: out, outer, .. }: &mut Searcher<S>,
    mut hash_beside: impl FnMut([i64; 3], &mut Line),
) {
    let (inner, mut searched) = (candidates.len, S::f32s::splat(block.simd, 0.0));
    loop {
        let radius = code.evaluate(block, candidates, out);
        if !block.search.is_exact || radius.simd_le(searched).all_true() {
            return;
        }
        searched = searched.max(radius);
        candidates.len = inner;
        widen::<S, METRIC>(block, searched + SLACK, outer, candidates, &mut hash_beside);
        if candidates.len == inner {
            return;
        }
    }
}

/// Adds the cells beyond the 3×3 whose points could be within `radius` of one of the block's pixels.
#[cfg_attr(optimised, inline(always))]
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
    let reach = radius + off_centre + spread;
    if reach.simd_lt(2.0).all_true() {
        return;
    }
    let reach = reach.reduce_max() as i64;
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
                    #[cfg_attr(optimised, inline(always))]
                    |plane| S::f32s::from_slice(simd, &line.0[plane][..S::f32s::LEN]),
                );
            }
        }
    }
}

/// The least distance, along one axis, from pixels between `low` and `high` to a point of the cell at `offset`.
#[cfg_attr(optimised, inline(always))]
fn gap<S: Simd>(offset: i64, low: S::f32s, high: S::f32s, spread: f32) -> S::f32s {
    ((-high + offset as f32).max(low - offset as f32) - spread).max(0.0)
}
