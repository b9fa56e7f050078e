//! Where a plain F1 gets its candidates: from all nine cells, or from a shortlist of those that can win.

use fearless_simd::prelude::*;

use super::band::Band;
use super::nearest::{Candidate, FAR, SLACK};
use crate::cpu::simd::tile::TILE_WIDTH;

/// A bit for each vector of columns.
pub(super) type Vectors = u128;

/// Where each vector of columns gets its candidates.
pub(super) trait Neighbourhood<S: Simd> {
    fn columns(&self) -> usize;

    fn for_each(&self, simd: S, x: usize, take: impl FnMut(Candidate<S>));
}

impl<S: Simd> Neighbourhood<S> for Band<'_> {
    #[cfg_attr(optimised, inline(always))]
    fn columns(&self) -> usize {
        self.columns.len
    }

    #[cfg_attr(optimised, inline(always))]
    fn for_each(&self, simd: S, x: usize, mut take: impl FnMut(Candidate<S>)) {
        let (gather, within) = (self.columns.gather(simd, x), self.columns.within(simd, x));
        let solid = self.search.dims == 3;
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
pub(crate) struct Shortlist<S: Simd> {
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
    pub fn fill(&mut self, simd: S, band: &Band, [top, bottom]: [f32; 2]) {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || {
                let (mut end, middle, far) = (0, 0.5 * (top + bottom), S::f32s::splat(simd, FAR));
                self.columns = band.columns.len;
                for (n, x) in band.columns.vectors(simd).enumerate() {
                    let (all, mut count) = (&mut self.candidates[end..][..27], 0);
                    let (mut least, mut winner) = (far, Candidate::<S> { across: far, y: far });
                    band.for_each(
                        simd,
                        x,
                        #[cfg_attr(optimised, inline(always))]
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
    #[cfg_attr(optimised, inline(always))]
    fn columns(&self) -> usize {
        self.columns
    }

    #[cfg_attr(optimised, inline(always))]
    fn for_each(&self, _: S, x: usize, mut take: impl FnMut(Candidate<S>)) {
        let n = x / S::f32s::LEN;
        for &candidate in &self.candidates[self.starts[n].into()..self.starts[n + 1].into()] {
            take(candidate);
        }
    }
}

impl<S: Simd> Candidate<S> {
    #[cfg_attr(optimised, inline(always))]
    pub fn key(&self, y: f32) -> S::f32s {
        let down = self.y - y;
        down.mul_add_precise(down, self.across)
    }
}
