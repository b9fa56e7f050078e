//! The three cellular fields, a block at a time: any output, with a search that widens where an exact one must.

use fearless_simd::prelude::*;

use super::band::{Band, for_each_band, hash};
use super::cells::{Cells, Line, Source};
use super::nearest::{Block, Candidates, EUCLIDEAN, SLACK, Values, join, to_key, with_metric};
use super::tile::TILE_HEIGHT;
use super::{Workspace, voronoi, worley, worley_q10};
use crate::fields::common::Search;
use crate::tape::Kernel;
use crate::view::Region;

pub(super) fn add_octave<S: Simd>(
    simd: S,
    source: &Source,
    tile: Region,
    space: &mut Workspace,
    candidates: &mut Candidates<S>,
) {
    let (Workspace { sum, scratch, outer, .. }, structure) = (space, &source.tape.structure);
    with_metric!(simd, structure.metric, METRIC => {
        let mut values = [[S::f32s::splat(simd, 0.0); TILE_HEIGHT]; 3];
        for_each_band(simd, source, tile, scratch, #[inline(always)] |band| {
            for x in band.columns.vectors(simd) {
                candidates.truncate(0);
                let block = band.gather::<S, METRIC>(simd, x, candidates);
                settle::<S, METRIC>(&block, band, x, outer, candidates, &mut values);
                for (channel, plane) in sum.iter_mut().enumerate().take(structure.channels) {
                    let weight = source.octave.weight[channel];
                    for (row, &value) in plane.rows(band.rows.clone()).iter_mut().zip(&values[channel]) {
                        row.add(simd, x, value * weight);
                    }
                }
            }
        });
    });
}

/// Evaluates a block, again and with more candidates for as long as an exact search may have missed a point.
#[inline(always)]
fn settle<S: Simd, const METRIC: u8>(
    block: &Block<S>,
    band: &Band,
    x: usize,
    outer: &mut (Cells, Line),
    candidates: &mut Candidates<S>,
    out: &mut Values<S>,
) {
    let (inner, mut searched) = (candidates.list.len(), S::f32s::splat(block.simd, 0.0));
    loop {
        // Every point within this radius must be a candidate for the values to be exact.
        let radius = match block.tape.structure.kernel {
            Kernel::Voronoi if METRIC == EUCLIDEAN => voronoi::evaluate(block, candidates, out),
            Kernel::WorleyQ10 if METRIC == EUCLIDEAN => worley_q10::evaluate(block, candidates, out),
            _ => worley::evaluate::<S, METRIC>(block, candidates, out),
        };
        if block.tape.structure.search == Search::Classic || radius.simd_le(searched).all_true() {
            return;
        }
        searched = searched.max(radius);
        candidates.truncate(inner);
        widen::<S, METRIC>(block, band, x, searched + SLACK, outer, candidates);
        if candidates.list.len() == inner {
            return;
        }
    }
}

/// Adds the cells beyond the 3×3 whose points could be within `radius` of one of the block's pixels.
#[inline(always)]
fn widen<S: Simd, const METRIC: u8>(
    block: &Block<S>,
    band: &Band,
    x: usize,
    radius: S::f32s,
    (cells, line): &mut (Cells, Line),
    candidates: &mut Candidates<S>,
) {
    let (simd, spread, [top, bottom]) = (block.simd, block.tape.numbers.spread, band.span());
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
                cells.set(band.source, band.columns.placed.cell[x..][..S::f32s::LEN].iter().map(|x| x + dx));
                hash(simd, &band.source.line(cells, band.cell_y + dy, band.cell_z + dz), line);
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
