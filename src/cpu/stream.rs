//! The commonest cellular output, a plain F1, straight into the image. It gathers the candidates of many blocks and
//! then runs along the rows, so that storing overlaps computing. Going through a plane takes twice as long.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::band::{Band, for_each_band};
use super::cells::{Scratch, Source};
use super::nearest::{Candidate, Candidates, EUCLIDEAN, nearest_in_rows};
use crate::fields::common::{Fractal, Metric, Output, Search};
use crate::tape::{Family, Tape};
use crate::view::Region;

/// Keeps the candidates in the first-level cache.
const MOST_CANDIDATES: usize = 192;
/// Fewer rows repeat the work for each run; more scatter the stores.
const ROWS_AT_ONCE: usize = 8;

pub(super) fn suits(tape: &Tape) -> bool {
    let structure = &tape.structure;
    matches!(structure.family, Family::Worley | Family::Voronoi)
        && (structure.output, structure.metric) == (Output::F1, Metric::Euclidean)
        && (structure.search, structure.fractal) == (Search::Classic, Fractal::Plain)
        && !tape.octaves.is_empty()
        && !tape.is_turned
}

/// Blocks side by side that have the same candidates.
struct Run {
    candidates: usize,
    blocks: usize,
}

/// Runs side by side.
struct Stretch<'a, S: Simd> {
    simd: S,
    first_x: usize,
    candidates: &'a [Candidate<S>],
    runs: &'a [Run],
    weight: f32,
    /// What the first octave adds to. Later ones add to the image.
    bias: Option<f32>,
}

/// The tile must be a whole number of vectors wide. `rows` are its own part of the image.
pub(super) fn render<S: Simd>(
    simd: S,
    tape: &Tape,
    tile: Region,
    scratch: &mut Scratch,
    candidates: &mut Candidates<S>,
    rows: &mut [&mut [f32]],
) {
    let mut runs = Vec::new();
    for (k, octave) in tape.octaves.iter().enumerate() {
        let (weight, bias) = (octave.weight[0], (k == 0).then_some(tape.numbers.bias[0]));
        simd.vectorize(
            #[inline(always)]
            || {
                for_each_band(
                    simd,
                    &Source::new(tape, octave),
                    tile,
                    scratch,
                    #[inline(always)]
                    |band| {
                        let mut first_x = 0;
                        while first_x < band.columns.placed.len {
                            let end = gather_runs(simd, band, first_x, candidates, &mut runs);
                            let stretch =
                                Stretch { simd, first_x, candidates: &candidates.list, runs: &runs, weight, bias };
                            stretch.draw_band(&mut rows[band.rows.clone()], band.ys);
                            first_x = end;
                        }
                    },
                )
            },
        );
    }
}

/// Replaces `candidates` and `runs` with those of as many blocks from `x` as fit, and returns where they end.
#[inline(always)]
fn gather_runs<S: Simd>(
    simd: S,
    band: &mut Band,
    mut x: usize,
    candidates: &mut Candidates<S>,
    runs: &mut Vec<Run>,
) -> usize {
    candidates.truncate(0);
    runs.clear();
    while x < band.columns.placed.len && candidates.list.len() < MOST_CANDIDATES {
        let before = candidates.list.len();
        band.gather::<S, EUCLIDEAN>(simd, x, candidates);
        let (earlier, new) = candidates.list.split_at(before);
        let same = |(a, b): (&Candidate<S>, &Candidate<S>)| a.y.simd_eq(b.y).all_true();
        match runs.last_mut() {
            Some(run) if run.candidates == new.len() && earlier[before - new.len()..].iter().zip(new).all(same) => {
                run.blocks += 1
            }
            _ => runs.push(Run { candidates: new.len(), blocks: 1 }),
        }
        x += S::f32s::LEN;
    }
    x
}

impl<S: Simd> Stretch<'_, S> {
    #[inline(always)]
    fn draw_band(&self, rows: &mut [&mut [f32]], ys: &[f32]) {
        for (rows, ys) in rows.chunks_mut(ROWS_AT_ONCE).zip(ys.chunks(ROWS_AT_ONCE)) {
            self.draw(rows, ys);
        }
    }

    #[inline(always)]
    fn draw(&self, rows: &mut [&mut [f32]], ys: &[f32]) {
        let (mut x, mut left) = (self.first_x, self.candidates);
        for run in self.runs {
            let (these, xs);
            ((these, left), xs) = (left.split_at(run.candidates * run.blocks), x..x + run.blocks * S::f32s::LEN);
            x = xs.end;
            match run.candidates {
                1 => self.draw_few::<1>(these, rows, xs, ys),
                2 => self.draw_few::<2>(these, rows, xs, ys),
                3 => self.draw_few::<3>(these, rows, xs, ys),
                4 => self.draw_few::<4>(these, rows, xs, ys),
                count => {
                    for (rows, ys) in rows.chunks_mut(4).zip(ys.chunks(4)) {
                        match *ys {
                            [a] => self.draw_many(these, count, rows, xs.start, [a]),
                            [a, b] => self.draw_many(these, count, rows, xs.start, [a, b]),
                            [a, b, c] => self.draw_many(these, count, rows, xs.start, [a, b, c]),
                            _ => self.draw_many(these, count, rows, xs.start, [ys[0], ys[1], ys[2], ys[3]]),
                        }
                    }
                }
            }
        }
    }

    /// A row's distances in y stay in registers for the whole run.
    #[inline(always)]
    fn draw_few<const COUNT: usize>(
        &self,
        candidates: &[Candidate<S>],
        rows: &mut [&mut [f32]],
        xs: Range<usize>,
        ys: &[f32],
    ) {
        let blocks = candidates.as_chunks::<COUNT>().0;
        for (row, &y) in rows.iter_mut().zip(ys) {
            let mut down = [S::f32s::splat(self.simd, 0.0); COUNT];
            for (down, candidate) in down.iter_mut().zip(&blocks[0]) {
                *down = (candidate.y - y) * (candidate.y - y);
            }
            for (out, block) in row[xs.clone()].chunks_exact_mut(S::f32s::LEN).zip(blocks) {
                let mut key = block[0].across + down[0];
                for n in 1..COUNT {
                    key = key.min(block[n].across + down[n]);
                }
                self.store(key, out);
            }
        }
    }

    #[inline(always)]
    fn draw_many<const ROWS: usize>(
        &self,
        mut candidates: &[Candidate<S>],
        count: usize,
        rows: &mut [&mut [f32]],
        mut x: usize,
        ys: [f32; ROWS],
    ) {
        while let Some((block, rest)) = candidates.split_at_checked(count) {
            for (row, [key]) in rows.iter_mut().zip(nearest_in_rows::<S, EUCLIDEAN, 1, ROWS>(self.simd, block, ys)) {
                self.store(key, &mut row[x..][..S::f32s::LEN]);
            }
            (candidates, x) = (rest, x + S::f32s::LEN);
        }
    }

    #[inline(always)]
    fn store(&self, key: S::f32s, out: &mut [f32]) {
        let value = key.sqrt() * self.weight;
        match self.bias {
            Some(bias) => (value + bias).store_slice(out),
            None => (value + S::f32s::from_slice(self.simd, out)).store_slice(out),
        }
    }
}
