//! The commonest cellular output, a plain F1, straight into its rows. It gives the bytes that `cellular` would.
//!
//! A few rows' smallest keys stay in registers while the candidates pass. Where cells are large, a shortlist is made
//! first, which leaves two or three of the nine.

use fearless_simd::prelude::*;

use super::band::{Band, for_each_band};
use super::cells::Source;
use super::cellular::search;
use super::field::Workspace;
use super::nearest::{Candidate, EUCLIDEAN, FAR, SLACK};
use super::tile::{TILE_WIDTH, prefetch, row_stride, update};
use crate::fields::common::{Fractal, Metric, Output, Search};
use crate::tape::{Family, Tape};
use crate::view::Region;

/// Fewer rows load each candidate more often; more scatter the stores.
const ROWS_AT_ONCE: usize = 8;

pub(super) fn suits(tape: &Tape) -> bool {
    let structure = &tape.structure;
    matches!(structure.family, Family::Worley | Family::Voronoi)
        && (structure.output, structure.metric, structure.fractal) == (Output::F1, Metric::Euclidean, Fractal::Plain)
        // With points outside their cells, too many blocks would need a wider search.
        && (structure.search == Search::Classic || tape.numbers.spread <= 0.5)
}

/// How an octave joins the sum.
#[derive(Clone, Copy)]
struct Term {
    weight: f32,
    bias: Option<f32>,
    /// For an exact search: the key beyond which a point outside the 3×3 could be nearer.
    sure_key: Option<f32>,
    /// From a value to the one in the next group of rows.
    ahead: usize,
}

impl Term {
    /// The slow way, at column `x` of rows that may end within the vector.
    #[inline(never)]
    fn add<S: Simd>(self, simd: S, distances: &[S::f32s], x: usize, rows: &mut [&mut [f32]]) {
        simd.vectorize(
            #[inline(always)]
            || {
                for (row, &distance) in rows.iter_mut().zip(distances) {
                    update(
                        simd,
                        &mut row[x..],
                        self.bias,
                        #[inline(always)]
                        |before| distance.mul_add_precise(self.weight, before),
                    );
                }
            },
        );
    }
}

/// A bit for each vector of columns.
type Vectors = u128;

pub(super) fn draw<S: Simd>(simd: S, tape: &Tape, tile: Region, space: &mut Workspace, rows: &mut [&mut [f32]]) {
    let (scratch, (cells, _), searcher) = space.for_search(simd);
    let sure_key = (tape.structure.search == Search::Exact).then(|| (1.5 - tape.numbers.spread - SLACK).powi(2));
    for (k, octave) in tape.octaves.iter().enumerate() {
        let term = Term {
            weight: octave.weight[0],
            bias: (k == 0).then_some(tape.numbers.bias[0]),
            sure_key,
            ahead: ROWS_AT_ONCE * row_stride(rows),
        };
        // Half a cell, in whole groups of rows.
        let listed_rows =
            ((0.5 / octave.mapping.axes[1].step.to_f64()) as usize).clamp(16, 64) / ROWS_AT_ONCE * ROWS_AT_ONCE;
        let mut draw_band = |band: &Band| {
            for (rows, ys) in rows[band.rows.clone()].chunks_mut(listed_rows).zip(band.ys.chunks(listed_rows)) {
                let is_listed = ys.len() > if tape.structure.dims == 3 { 4 } else { 12 };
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
                        search::<S, EUCLIDEAN>(simd, &mut band.part(ys), x, cells, searcher);
                        term.add(simd, &searcher.values[0], x, rows);
                        unsure &= unsure - 1;
                    }
                    done += count;
                }
            }
        };
        simd.vectorize(
            #[inline(always)]
            || for_each_band(simd, &Source::new(tape, octave), tile, scratch, |band| draw_band(band)),
        );
    }
}

/// Where each vector of columns gets its candidates.
trait Neighbourhood<S: Simd> {
    fn columns(&self) -> usize;

    fn for_each(&self, simd: S, x: usize, take: impl FnMut(Candidate<S>));
}

impl<S: Simd> Neighbourhood<S> for Band<'_> {
    #[inline(always)]
    fn columns(&self) -> usize {
        self.columns.len
    }

    #[inline(always)]
    fn for_each(&self, simd: S, x: usize, mut take: impl FnMut(Candidate<S>)) {
        let (gather, within) = (self.columns.gather(simd, x), self.columns.within(simd, x));
        let solid = self.source.tape.structure.dims == 3;
        for (layer, dz) in [-1.0, 0.0, 1.0].into_iter().enumerate().take(if solid { 3 } else { 1 }) {
            for (lines, dy) in self.lines.iter().zip([-1.0, 0.0, 1.0]) {
                for (n, dx) in [-1.0, 0.0, 1.0].into_iter().enumerate() {
                    let along = gather.read(&lines[layer].0, 0, n) + dx - within;
                    let mut across = along * along;
                    if solid {
                        let deep = gather.read(&lines[layer].0, 2, n) + dz - self.z;
                        across = deep.mul_add_precise(deep, across);
                    }
                    take(Candidate { across, y: gather.read(&lines[layer].0, 1, n) + dy });
                }
            }
        }
    }
}

/// For each vector of columns, the candidates that may be the nearest somewhere in a span of rows.
pub(super) struct Shortlist<S: Simd> {
    candidates: Vec<Candidate<S>>,
    /// Where each vector's start, and after the last where they end.
    starts: [u16; Vectors::BITS as usize + 1],
    columns: usize,
}

impl<S: Simd> Shortlist<S> {
    pub fn new(simd: S) -> Self {
        let blank = Candidate { across: S::f32s::splat(simd, 0.0), y: S::f32s::splat(simd, 0.0) };
        Self { candidates: vec![blank; 27 * TILE_WIDTH / S::f32s::LEN], starts: [0; _], columns: 0 }
    }

    /// The difference of two candidates' keys is linear in y. So one that loses to the middle row's winner in both the
    /// first and the last row loses in all of them.
    #[inline(never)]
    fn fill(&mut self, simd: S, band: &Band, [top, bottom]: [f32; 2]) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut end, middle, far) = (0, 0.5 * (top + bottom), S::f32s::splat(simd, FAR));
                self.columns = band.columns.len;
                for (n, x) in band.columns.vectors(simd).enumerate() {
                    let (all, mut count) = (&mut self.candidates[end..][..27], 0);
                    let (mut least, mut winner) = (far, Candidate::<S> { across: far, y: far });
                    band.for_each(
                        simd,
                        x,
                        #[inline(always)]
                        |candidate| {
                            let key = candidate.key(middle);
                            let wins = key.simd_lt(least);
                            winner = Candidate {
                                across: wins.select(candidate.across, winner.across),
                                y: wins.select(candidate.y, winner.y),
                            };
                            (least, all[count], count) = (least.min(key), candidate, count + 1);
                        },
                    );
                    let (limits, mut kept) = ([winner.key(top) + SLACK, winner.key(bottom) + SLACK], 0);
                    for index in 0..count {
                        let candidate = all[index];
                        all[kept] = candidate;
                        kept += usize::from(
                            (candidate.key(top).simd_le(limits[0]) | candidate.key(bottom).simd_le(limits[1]))
                                .any_true(),
                        );
                    }
                    end += kept;
                    self.starts[n + 1] = end as u16;
                }
            },
        );
    }
}

impl<S: Simd> Neighbourhood<S> for Shortlist<S> {
    #[inline(always)]
    fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    fn for_each(&self, _: S, x: usize, mut take: impl FnMut(Candidate<S>)) {
        let n = x / S::f32s::LEN;
        for &candidate in &self.candidates[self.starts[n].into()..self.starts[n + 1].into()] {
            take(candidate);
        }
    }
}

impl<S: Simd> Candidate<S> {
    #[inline(always)]
    fn key(&self, y: f32) -> S::f32s {
        let down = self.y - y;
        down.mul_add_precise(down, self.across)
    }
}

/// Draws 1, 2, 4 or 8 rows, but for the vectors that need a wider search, which it returns.
#[inline(always)]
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
        #[inline(always)]
        || {
            let (ys, rows, mut unsure) = (std::array::from_fn::<_, ROWS, _>(|n| ys[n]), &mut rows[..ROWS], 0);
            let (width, mut last) = (rows[0].len(), None);
            for x in (0..from.columns().min(TILE_WIDTH)).step_by(S::f32s::LEN) {
                let mut keys = [S::f32s::splat(simd, FAR); ROWS];
                from.for_each(
                    simd,
                    x,
                    #[inline(always)]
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
                        #[inline(always)]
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
