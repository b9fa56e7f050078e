//! The commonest cellular output, a plain F1, straight into the image. It gathers the candidates of many blocks and
//! then runs along the rows, so that storing overlaps computing. Going through a plane takes twice as long.

use fearless_simd::prelude::*;

use super::band::for_each_band;
use super::cells::{Scratch, Source};
use super::nearest::{Candidate, Candidates, EUCLIDEAN, nearest_in_rows};
use crate::fields::common::{Fractal, Metric, Output, Search};
use crate::tape::{Kernel, Tape};
use crate::view::Region;

/// Keeps the candidates in the first-level cache.
const MOST_CANDIDATES: usize = 192;

pub(super) fn suits(tape: &Tape) -> bool {
    let structure = &tape.structure;
    matches!(structure.kernel, Kernel::Worley | Kernel::Voronoi)
        && (structure.output, structure.metric) == (Output::F1, Metric::Euclidean)
        && (structure.search, structure.fractal) == (Search::Classic, Fractal::Plain)
        && !tape.octaves.is_empty()
}

/// Blocks side by side that have the same number of candidates.
#[derive(Clone, Copy, Default)]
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
    let mut runs: Vec<Run> = Vec::new();
    simd.vectorize(
        #[inline(always)]
        || {
            for (k, octave) in tape.octaves.iter().enumerate() {
                let (weight, bias) = (octave.weight[0], (k == 0).then_some(tape.numbers.bias[0]));
                for_each_band(
                    simd,
                    &Source::new(tape, octave),
                    tile,
                    scratch,
                    #[inline(always)]
                    |band| {
                        let mut x = 0;
                        while x < tile.size[0] as usize {
                            let first_x = x;
                            candidates.truncate(0);
                            runs.clear();
                            while x < tile.size[0] as usize && candidates.list.len() < MOST_CANDIDATES {
                                let before = candidates.list.len();
                                band.gather::<S, EUCLIDEAN>(simd, x, candidates);
                                match (runs.last_mut(), candidates.list.len() - before) {
                                    (Some(run), count) if run.candidates == count => run.blocks += 1,
                                    (_, count) => runs.push(Run { candidates: count, blocks: 1 }),
                                }
                                x += S::f32s::LEN;
                            }
                            let stretch =
                                Stretch { simd, first_x, candidates: &candidates.list, runs: &runs, weight, bias };
                            let (rows, ys) = stretch.draw::<4>(&mut rows[band.rows.clone()], band.ys);
                            let (rows, ys) = stretch.draw::<2>(rows, ys);
                            stretch.draw::<1>(rows, ys);
                        }
                    },
                );
            }
        },
    );
}

impl<S: Simd> Stretch<'_, S> {
    /// Draws `ROWS` rows at a time, and returns those left over.
    #[inline(always)]
    fn draw<'a, 'b, const ROWS: usize>(
        &self,
        rows: &'a mut [&'b mut [f32]],
        ys: &'a [f32],
    ) -> (&'a mut [&'b mut [f32]], &'a [f32]) {
        let ((groups, rows_left), (group_ys, ys_left)) = (rows.as_chunks_mut::<ROWS>(), ys.as_chunks::<ROWS>());
        for (rows, &ys) in groups.iter_mut().zip(group_ys) {
            let (mut x, mut left) = (self.first_x, self.candidates);
            for run in self.runs {
                let (these, width);
                ((these, left), width) = (left.split_at(run.candidates * run.blocks), run.blocks * S::f32s::LEN);
                let rows = rows.each_mut().map(
                    #[inline(always)]
                    |row| &mut row[x..][..width],
                );
                // With the count known, the loop over the candidates disappears.
                match run.candidates {
                    1 => self.draw_run(these, 1, rows, ys),
                    2 => self.draw_run(these, 2, rows, ys),
                    3 => self.draw_run(these, 3, rows, ys),
                    count => self.draw_run(these, count, rows, ys),
                }
                x += width;
            }
        }
        (rows_left, ys_left)
    }

    #[inline(always)]
    fn draw_run<const ROWS: usize>(
        &self,
        mut candidates: &[Candidate<S>],
        count: usize,
        mut rows: [&mut [f32]; ROWS],
        ys: [f32; ROWS],
    ) {
        let Self { simd, weight, bias, .. } = *self;
        for block in 0..rows[0].len() / S::f32s::LEN {
            let these;
            (these, candidates) = candidates.split_at(count);
            for (row, [key]) in rows.iter_mut().zip(nearest_in_rows::<S, EUCLIDEAN, 1, ROWS>(simd, these, ys)) {
                let out = &mut row[block * S::f32s::LEN..][..S::f32s::LEN];
                let under =
                    if let Some(bias) = bias { S::f32s::splat(simd, bias) } else { S::f32s::from_slice(simd, out) };
                (key.sqrt() * weight + under).store_slice(out);
            }
        }
    }
}
