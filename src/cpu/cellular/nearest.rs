//! The candidates for the nearest point in one block of pixels, and the search among them.
//!
//! A block is one vector of columns by the rows that share a cell. Lanes may be in different cells, so a candidate is
//! "each lane's neighbour at this offset". Distances are compared as keys: squared if Euclidean, else as they are.

use fearless_simd::prelude::*;

use crate::cpu::simd::tile::TILE_HEIGHT;
use crate::fields::cell_search::CellSearch;
use crate::fields::common::{Metric, Output};
use crate::plan::lower::{LoweredField, Structure};

/// A metric as a const parameter.
pub(crate) const EUCLIDEAN: u8 = Metric::Euclidean as u8;
pub(crate) const MANHATTAN: u8 = Metric::Manhattan as u8;
pub(crate) const CHEBYSHEV: u8 = Metric::Chebyshev as u8;

/// Runs `$body` with SIMD enabled, and with `$name` as the metric's const parameter.
macro_rules! with_metric {
    ($simd:expr, $metric:expr, $name:ident => $body:expr) => {
        with_metric!($simd, $metric, $name => $body; Euclidean Manhattan Chebyshev)
    };
    ($simd:expr, $metric:expr, $name:ident => $body:expr; $($variant:ident)+) => {
        match $metric {
            $($crate::fields::common::Metric::$variant => {
                const $name: u8 = $crate::fields::common::Metric::$variant as u8;
                $simd.vectorize(#[cfg_attr(optimised, inline(always))] || $body)
            })+
        }
    };
}
pub(crate) use with_metric;

/// Beyond any real distance.
pub(crate) const FAR: f32 = 1e9;
/// Added to a radius before anything outside it is skipped, to cover rounding.
pub(crate) const SLACK: f32 = 1e-4;

#[cfg_attr(optimised, inline(always))]
pub(crate) fn to_key<S: Simd, const METRIC: u8>(distance: S::f32s) -> S::f32s {
    if METRIC == EUCLIDEAN { distance * distance } else { distance.abs() }
}

#[cfg_attr(optimised, inline(always))]
pub(crate) fn to_distance<S: Simd, const METRIC: u8>(key: S::f32s) -> S::f32s {
    if METRIC == EUCLIDEAN { key.sqrt() } else { key }
}

/// Adds one more axis to a key.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn join<S: Simd, const METRIC: u8>(key: S::f32s, along: S::f32s) -> S::f32s {
    match METRIC {
        EUCLIDEAN => along.mul_add_precise(along, key),
        MANHATTAN => key + along.abs(),
        _ => key.max(along.abs()),
    }
}

#[cfg_attr(optimised, inline(always))]
fn insert<S: Simd, const KEPT: usize>(sorted: &mut [S::f32s; KEPT], mut key: S::f32s) {
    for slot in sorted {
        (*slot, key) = (slot.min(key), slot.max(key));
    }
}

/// Where a block's pixels are in their cells. A lane's y is `y` plus one of `ys`: a grid has only the latter, and
/// scattered positions only the former.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a, S: Simd> {
    pub simd: S,
    pub field: &'a LoweredField,
    pub search: &'a CellSearch,
    pub needs: Needs,
    pub x: S::f32s,
    pub y: S::f32s,
    pub ys: &'a [f32],
    pub z: S::f32s,
}

/// A block's results, by channel and row.
pub(crate) type Values<S> = [[<S as Simd>::f32s; TILE_HEIGHT]; 4];

impl<S: Simd> Block<'_, S> {
    /// Fills in the candidate of a cell. `read` gives its planes: the point's axes, then its tags.
    #[cfg_attr(optimised, inline(always))]
    pub fn describe<const METRIC: u8>(
        &self,
        dims: usize,
        mut cell: [f32; 3],
        read: impl Fn(usize) -> S::f32s,
        (candidate, detail): (&mut Candidate<S>, &mut Detail<S>),
    ) {
        let mut point = [read(0), read(1), S::f32s::splat(self.simd, 0.0)];
        let mut across = to_key::<S, METRIC>(point[0] + cell[0] - self.x);
        if dims == 3 {
            point[2] = read(2);
            across = join::<S, METRIC>(across, point[2] + cell[2] - self.z);
        } else {
            cell[2] = 0.0;
        }
        *candidate = Candidate { across, y: point[1] + cell[1] - self.y };
        if self.needs >= Needs::Point {
            (detail.cell, detail.point) = (cell, point);
        }
        if self.needs >= Needs::Tag {
            detail.tag = read(3);
        }
        if self.needs == Needs::Color {
            detail.color = [read(2), read(4), read(5)];
        }
    }

    /// Stores `row`'s channels for each row. It also gives a key or distance that the search had to reach, and this
    /// returns the largest.
    #[cfg_attr(optimised, inline(always))]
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
}

/// The smallest keys, in order, for several rows, which share the loads and the loop.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn nearest_in_rows<S: Simd, const METRIC: u8, const KEPT: usize, const ROWS: usize>(
    simd: S,
    candidates: &[Candidate<S>],
    ys: [f32; ROWS],
) -> [[S::f32s; KEPT]; ROWS] {
    let mut rows = [[S::f32s::splat(simd, FAR); KEPT]; ROWS];
    for candidate in candidates {
        for (keys, y) in rows.iter_mut().zip(ys) {
            insert::<S, KEPT>(keys, join::<S, METRIC>(candidate.across, candidate.y - y));
        }
    }
    rows
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate<S: Simd> {
    /// The key of the distance in x and z, which is the same for every row.
    pub across: S::f32s,
    /// From the block's `y`.
    pub y: S::f32s,
}

/// What outputs need of an owner.
#[derive(Clone, Copy)]
pub(crate) struct Detail<S: Simd> {
    /// Counted from the block's own cell.
    pub cell: [f32; 3],
    /// From that cell's centre.
    pub point: [S::f32s; 3],
    /// A random value.
    pub tag: S::f32s,
    pub color: [S::f32s; 3],
}

/// How much an output needs of each candidate. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Needs {
    Distance,
    Point,
    Tag,
    Color,
}

impl Needs {
    pub fn of(structure: &Structure) -> Self {
        match structure.output {
            Output::Color => Self::Color,
            Output::Cell => Self::Tag,
            Output::Border | Output::ToPoint => Self::Point,
            _ if structure.part.has_slopes() => Self::Point,
            _ => Self::Distance,
        }
    }

    /// How many of a line's planes that is.
    pub fn planes(self, dims: usize) -> usize {
        [dims, dims, 4, 6][self as usize]
    }
}

pub(crate) struct Candidates<S: Simd> {
    /// How many of each list count. The rest are left from other blocks.
    pub len: usize,
    list: Vec<Candidate<S>>,
    /// Only what the outputs need of each is kept up.
    details: Vec<Detail<S>>,
}

impl<S: Simd> Candidates<S> {
    pub fn new(simd: S) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let detail = Detail { cell: [0.0; 3], point: [zero; 3], tag: zero, color: [zero; 3] };
        // An exact search all but never reaches past 7×7×7 cells.
        Self { len: 0, list: vec![Candidate { across: zero, y: zero }; 343], details: vec![detail; 343] }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn list(&self) -> &[Candidate<S>] {
        &self.list[..self.len]
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn details(&self) -> &[Detail<S>] {
        &self.details[..self.len]
    }

    /// Adds `N` more, to be filled in.
    #[cfg_attr(optimised, inline(always))]
    pub fn extend<const N: usize>(&mut self) -> (&mut [Candidate<S>; N], &mut [Detail<S>; N]) {
        if self.len + N > self.list.len() {
            self.grow();
        }
        self.len += N;
        (
            self.list[..self.len].last_chunk_mut().expect("it has room"),
            self.details[..self.len].last_chunk_mut().expect("it has room"),
        )
    }

    #[cold]
    fn grow(&mut self) {
        self.list.extend_from_within(..);
        self.details.extend_from_within(..);
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn push<const METRIC: u8>(&mut self, block: &Block<S>, cell: [f32; 3], read: impl Fn(usize) -> S::f32s) {
        let ([candidate], [detail]) = self.extend();
        block.describe::<METRIC>(block.search.dims, cell, read, (candidate, detail));
    }

    /// The smallest keys for a row, in order.
    #[cfg_attr(optimised, inline(always))]
    pub fn nearest<const METRIC: u8, const KEPT: usize>(&self, simd: S, y: f32) -> [S::f32s; KEPT] {
        nearest_in_rows::<S, METRIC, KEPT, 1>(simd, self.list(), [y])[0]
    }

    /// As `nearest`, with what `pick` takes from the owner. In a tie the first candidate wins.
    #[cfg_attr(optimised, inline(always))]
    pub fn owner<const METRIC: u8, const KEPT: usize, const N: usize>(
        &self,
        simd: S,
        y: f32,
        pick: impl Fn(&Detail<S>) -> [S::f32s; N],
    ) -> ([S::f32s; KEPT], [S::f32s; N]) {
        let (mut keys, mut picked) = ([S::f32s::splat(simd, FAR); KEPT], [S::f32s::splat(simd, 0.0); N]);
        for (candidate, detail) in self.list().iter().zip(&self.details) {
            let key = join::<S, METRIC>(candidate.across, candidate.y - y);
            let wins = key.simd_lt(keys[0]);
            for (best, this) in picked.iter_mut().zip(pick(detail)) {
                *best = wins.select(this, *best);
            }
            insert::<S, KEPT>(&mut keys, key);
        }
        (keys, picked)
    }
}
