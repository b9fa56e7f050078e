//! Spreads a line of hashed cells over a tile's columns.
//!
//! With cells of a pixel or more, a line holds each cell that the tile touches. With smaller ones it holds only each
//! column's own neighbours. The kernels cannot tell which.

use fearless_simd::prelude::*;

use super::hasher::{CellHasher, Cells, LINE_LEN, Planes};
use crate::cpu::simd::shuffle::{further, pattern, pick};
use crate::cpu::simd::tile::{MAX_LANES, Row, TILE_WIDTH, centred, evenly_spaced, near_positions};
use crate::fixed::Fixed;
use crate::view::Region;

/// A tile's columns on a lattice, and where in a line each finds its cells.
pub(crate) struct Columns {
    pub len: usize,
    /// Where each is in its cell.
    pub within: Row,
    pub cells: Cells,
    /// For each column, the entry of its leftmost neighbour.
    pub entry: [u32; TILE_WIDTH],
    /// For each column, what picks it from a vector of entries that starts at its own vector's first.
    patterns: Shuffles,
    /// Entries from one neighbour to the next.
    stride: usize,
    /// Whether a vector of entries holds the next two neighbours too.
    pub is_compact: bool,
}

#[repr(align(64))]
struct Shuffles([u32; TILE_WIDTH]);

impl Default for Columns {
    fn default() -> Self {
        Self {
            len: 0,
            within: Row::default(),
            cells: Cells::default(),
            entry: [0; _],
            patterns: Shuffles([0; _]),
            stride: 1,
            is_compact: false,
        }
    }
}

impl Columns {
    /// Each column will read the cells from `neighbours[0]` to `neighbours[1]` beside its own.
    #[cfg_attr(optimised, inline(always))]
    pub fn place<S: Simd>(&mut self, simd: S, hasher: &CellHasher, tile: Region, neighbours: [i64; 2], mask: u32) {
        let axis = hasher.octave.mapping.axes[0];
        let (len, start) = (tile.size[0] as usize, axis.at(tile.corner[0]));
        let lanes = S::f32s::LEN as i128;
        (self.len, self.is_compact) = (len, axis.step.0 <= Fixed::whole(1).0 * (lanes - 3) / (lanes - 1));
        if axis.step <= Fixed::whole(1) {
            near_positions(
                simd,
                start,
                axis.step,
                len,
                mask,
                #[cfg_attr(optimised, inline(always))]
                |x, entry, within| {
                    entry.store_slice(&mut self.entry[x..x + S::u32s::LEN]);
                    self.within.store(simd, x, within);
                },
            );
            let (first, count) = (
                start.cell() + neighbours[0],
                axis.at(tile.corner[0] + len as i64 - 1).cell() - start.cell() + neighbours[1] - neighbours[0] + 1,
            );
            self.cells.set(hasher, 0, count as usize, |n| first + n as i64);
            self.stride = 1;
        } else {
            let mut own = [0; TILE_WIDTH];
            for (x, (cell, frac)) in evenly_spaced(start, axis.step).enumerate().take(len) {
                (own[x], self.within.0[x], self.entry[x]) = (cell, centred(frac & mask), x as u32);
            }
            // The last vector's spare lanes repeat the last column.
            for x in len..len.next_multiple_of(MAX_LANES) {
                (self.within.0[x], self.entry[x]) = (self.within.0[len - 1], self.entry[len - 1]);
            }
            self.cells.set_beside(hasher, 0, &own[..len], neighbours[0]..neighbours[1] + 1);
            self.stride = len;
        }
        self.find_patterns(simd);
    }

    #[cfg_attr(optimised, inline(always))]
    fn find_patterns<S: Simd>(&mut self, simd: S) {
        for x in self.vectors(simd) {
            let lanes = S::u32s::from_slice(simd, &self.entry[x..x + S::u32s::LEN]) - self.entry[x];
            pattern::<S>(lanes).store_slice(&mut self.patterns.0[x..x + S::u32s::LEN]);
        }
    }

    /// Where in a line a column's leftmost neighbour is.
    #[cfg_attr(optimised, inline(always))]
    pub fn entry(&self, x: usize) -> usize {
        self.entry[x] as usize
    }

    /// A column's own cell, wrapped, if it was placed with a neighbour on each side.
    #[cfg_attr(optimised, inline(always))]
    pub fn cell(&self, x: usize) -> i64 {
        self.cells.indices[self.entry(x) + self.stride]
    }

    /// Each vector of columns.
    #[cfg_attr(optimised, inline(always))]
    pub fn vectors<S: Simd>(&self, _: S) -> impl Iterator<Item = usize> + use<S> {
        (0..self.len.min(TILE_WIDTH).div_ceil(S::f32s::LEN)).map(|n| n * S::f32s::LEN)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn within<S: Simd>(&self, simd: S, x: usize) -> S::f32s {
        self.within.load(simd, x)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn gather<S: Simd>(&self, simd: S, x: usize) -> Gather<S> {
        let pattern = S::u32s::from_slice(simd, &self.patterns.0[x..x + S::u32s::LEN]);
        Gather { simd, first: self.entry(x), stride: self.stride, is_compact: false, pattern }
    }
}

/// Reads a line for one vector of columns. Their entries are never more than a vector apart, so a shuffle does it.
pub(crate) struct Gather<S: Simd> {
    simd: S,
    first: usize,
    stride: usize,
    is_compact: bool,
    pattern: S::u32s,
}

impl<S: Simd> Gather<S> {
    /// For a line that starts this far into its planes.
    #[cfg_attr(optimised, inline(always))]
    pub fn after(self, entries: usize) -> Self {
        Self { first: self.first + entries, ..self }
    }

    /// If the columns are compact, one load serves all of a plane's neighbours. Give a constant, from outside the loop.
    #[cfg_attr(optimised, inline(always))]
    pub fn compact(self, is_compact: bool) -> Self {
        Self { is_compact, ..self }
    }

    /// `neighbour` counts from the leftmost.
    #[cfg_attr(optimised, inline(always))]
    pub fn read(&self, line: &Planes, plane: usize, neighbour: usize) -> S::f32s {
        let (skip, pattern) = if self.is_compact {
            (0, further::<S>(self.pattern, neighbour as u32))
        } else {
            (neighbour * self.stride, self.pattern)
        };
        // The bound changes nothing, but spares a check.
        let first = (self.first + skip).min(LINE_LEN - S::f32s::LEN);
        pick(self.simd, S::f32s::from_slice(self.simd, &line[plane][first..][..S::f32s::LEN]), pattern)
    }

    /// A weighted sum of each lane's two cells.
    #[cfg_attr(optimised, inline(always))]
    pub fn mix(&self, line: &Planes, plane: usize, by: [S::f32s; 2]) -> S::f32s {
        self.read(line, plane, 0).mul_add_precise(by[0], self.read(line, plane, 1) * by[1])
    }
}
