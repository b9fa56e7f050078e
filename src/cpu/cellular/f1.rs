//! The commonest cellular output, a plain F1, straight into its rows. It gives the bytes that `search.rs` would.
//!
//! A few rows' smallest keys stay in registers while the candidates pass. Where cells are large, a shortlist is made
//! first, which leaves two or three of the nine.

use fearless_simd::prelude::*;

use super::band::{Band, for_each_band};
use super::field::Cellular;
use super::nearest::{EUCLIDEAN, FAR, SLACK, Values};
use super::search::{Searcher, search};
use super::shortlist::{Neighbourhood, Vectors};
use crate::cpu::cells::workspace::{Outer, Workspace};
use crate::cpu::simd::tile::{TILE_WIDTH, prefetch, row_stride, update};
use crate::fields::cell_search::CellSearch;
use crate::fields::common::{Metric, Output};
use crate::plan::lower::LoweredField;
use crate::view::Region;

/// Fewer rows load each candidate more often; more scatter the stores.
const ROWS_AT_ONCE: usize = 8;

/// With points outside their cells, too many blocks would need a wider search.
pub(crate) fn suits(search: &CellSearch) -> bool {
    (search.output, search.metric) == (Output::F1, Metric::Euclidean) && (!search.is_exact || search.spread <= 0.5)
}

/// For an exact search: the key beyond which a point outside the 3×3 could be nearer.
pub(super) fn sure_key(search: &CellSearch) -> Option<f32> {
    search.is_exact.then(|| (1.5 - search.spread - SLACK).powi(2))
}

/// How an octave joins the sum.
#[derive(Clone, Copy)]
struct Term {
    weight: f32,
    bias: Option<f32>,
    sure_key: Option<f32>,
    /// From a value to the one in the next group of rows.
    ahead: usize,
}

impl Term {
    /// The slow way, at column `x` of rows that may end within the vector.
    #[inline(never)]
    fn add<S: Simd>(self, simd: S, distances: &[S::f32s], x: usize, rows: &mut [&mut [f32]]) {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || {
                for (row, &distance) in rows.iter_mut().zip(distances) {
                    update(
                        simd,
                        &mut row[x..],
                        self.bias,
                        #[cfg_attr(optimised, inline(always))]
                        |before| distance.mul_add_precise(self.weight, before),
                    );
                }
            },
        );
    }
}

/// Draws every octave of the field that `cellular` is one of.
pub(crate) fn draw<S: Simd>(
    simd: S,
    mut cellular: Cellular<S>,
    tile: Region,
    space: &mut Workspace,
    rows: &mut [&mut [f32]],
) {
    let Workspace { scratch, outer: Outer { cells, .. }, searcher, .. } = space;
    let (searcher, field) = (searcher.get(|| Searcher::new(simd)), cellular.hasher.field);
    let sure_key = sure_key(&cellular.search);
    for (k, octave) in field.octaves.iter().enumerate() {
        cellular.hasher.octave = octave;
        let term = Term {
            weight: octave.weight[0],
            bias: (k == 0).then_some(field.bias[0]),
            sure_key,
            ahead: ROWS_AT_ONCE * row_stride(rows),
        };
        // Half a cell, in whole groups of rows.
        let listed_rows =
            ((0.5 / octave.mapping.axes[1].step.to_f64()) as usize).clamp(16, 64) / ROWS_AT_ONCE * ROWS_AT_ONCE;
        let mut draw_band = |band: &Band| {
            for (rows, ys) in rows[band.rows.clone()].chunks_mut(listed_rows).zip(band.ys.chunks(listed_rows)) {
                let is_listed = ys.len() > if field.structure.dims == 3 { 4 } else { 12 };
                if is_listed {
                    searcher.shortlist.fill(simd, band, [ys[0], ys[ys.len() - 1]]);
                }
                let mut done = 0;
                while done < ys.len() {
                    let count = 1 << (ys.len() - done).min(ROWS_AT_ONCE).ilog2();
                    let (rows, ys) = (&mut rows[done..][..count], &ys[done..][..count]);
                    let mut unsure = match is_listed {
                        true => draw_group(simd, &searcher.shortlist, term, ys, rows),
                        false => draw_group(simd, band, term, ys, rows),
                    };
                    while unsure != 0 {
                        let x = unsure.trailing_zeros() as usize * S::f32s::LEN;
                        let mut add = |_: &LoweredField, values: &Values<S>| term.add(simd, &values[0], x, rows);
                        search::<S, EUCLIDEAN>(simd, &cellular, &mut band.part(ys), x, cells, searcher, &mut add);
                        unsure &= unsure - 1;
                    }
                    done += count;
                }
            }
        };
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || for_each_band(simd, &cellular, tile, scratch, |band| draw_band(band)),
        );
    }
}

/// Draws 1, 2, 4 or 8 rows, but for the vectors that need a wider search, which it returns.
#[cfg_attr(optimised, inline(always))]
fn draw_group<S: Simd>(
    simd: S,
    from: &impl Neighbourhood<S>,
    term: Term,
    ys: &[f32],
    rows: &mut [&mut [f32]],
) -> Vectors {
    match ys.len() {
        1 => draw_rows::<S, 1>(simd, from, term, ys, rows),
        2 => draw_rows::<S, 2>(simd, from, term, ys, rows),
        4 => draw_rows::<S, 4>(simd, from, term, ys, rows),
        _ => draw_rows::<S, ROWS_AT_ONCE>(simd, from, term, ys, rows),
    }
}

#[inline(never)]
fn draw_rows<S: Simd, const ROWS: usize>(
    simd: S,
    from: &impl Neighbourhood<S>,
    term: Term,
    ys: &[f32],
    rows: &mut [&mut [f32]],
) -> Vectors {
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            let (ys, rows, mut unsure) = (std::array::from_fn::<_, ROWS, _>(|n| ys[n]), &mut rows[..ROWS], 0);
            let (width, mut last) = (rows[0].len(), None);
            for x in (0..from.columns().min(TILE_WIDTH)).step_by(S::f32s::LEN) {
                let mut keys = [S::f32s::splat(simd, FAR); ROWS];
                from.for_each(
                    simd,
                    x,
                    #[cfg_attr(optimised, inline(always))]
                    |candidate| {
                        for (key, y) in keys.iter_mut().zip(ys) {
                            *key = key.min(candidate.key(y));
                        }
                    },
                );
                if let Some(sure_key) = term.sure_key {
                    let mut most = keys[0];
                    for &key in &keys[1..] {
                        most = most.max(key);
                    }
                    if most.simd_gt(sure_key).any_true() {
                        unsure |= 1 << (x / S::f32s::LEN);
                        continue;
                    }
                }
                for key in &mut keys {
                    *key = key.sqrt();
                }
                if x + S::f32s::LEN > width {
                    last = Some((keys, x));
                    break;
                }
                for (row, &distance) in rows.iter_mut().zip(&keys) {
                    prefetch(simd, row.as_ptr().wrapping_add(x + term.ahead));
                    update(
                        simd,
                        &mut row[x..x + S::f32s::LEN],
                        term.bias,
                        #[cfg_attr(optimised, inline(always))]
                        |before| distance.mul_add_precise(term.weight, before),
                    );
                }
            }
            if let Some((distances, x)) = last {
                term.add(simd, &distances, x, rows);
            }
            unsure
        },
    )
}
