//! Hashes a line of cells once, and spreads the results over the tile's columns.
//!
//! This is where the grid form and the point form part. With cells of a pixel or more, a line holds each cell that
//! the tile touches. With smaller ones it holds only each column's own neighbours. The kernels cannot tell which.

use fearless_simd::prelude::*;

use super::tile::{MAX_LANES, Placed, Row, Rows, TILE_WIDTH, centred};
use crate::fields::common::Hash;
use crate::fixed::{Fixed, wrap};
use crate::hash::modern;
use crate::tape::{Octave, Tape};
use crate::view::Region;

const LINE_LEN: usize = 3 * TILE_WIDTH + MAX_LANES;

/// What each of a line's cells holds: up to five numbers, whose meaning is the field's.
pub(super) struct Line(pub Box<[[f32; LINE_LEN]; 5]>);

impl Default for Line {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

/// The x indices of the cells to hash along a line.
#[derive(Default)]
pub(super) struct Cells {
    indices: Vec<i64>,
    /// Their shares of the modern hash's keys.
    keys: Vec<u32>,
}

impl Cells {
    #[inline(always)]
    pub fn set(&mut self, source: &Source, indices: impl Iterator<Item = i64>) {
        let Source { octave, moved, .. } = source;
        self.indices.clear();
        indices.for_each(|x| self.indices.push(wrap(x, octave.period[0]).wrapping_add(moved[0])));
        self.keys.resize(self.indices.len(), 0);
        if source.needs_keys() {
            let axis = source.hashed_axes()[0];
            for (key, &x) in self.keys.iter_mut().zip(&self.indices) {
                *key = modern::axis_key(axis, x, octave.modern_seed);
            }
        }
    }
}

/// Whose cells are being hashed.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub tape: &'a Tape,
    pub octave: &'a Octave,
    /// Added to the cells' indices after wrapping.
    pub moved: [i64; 2],
}

impl<'a> Source<'a> {
    pub fn new(tape: &'a Tape, octave: &'a Octave) -> Self {
        Self { tape, octave, moved: [0; 2] }
    }

    fn needs_keys(&self) -> bool {
        self.tape.structure.hash == Hash::Modern || self.tape.numbers.variant != 0
    }

    fn hashed_axes(&self) -> [u32; 2] {
        self.tape.structure.orientation.swap([0, 1])
    }

    /// The line of cells at these y and z indices.
    #[inline(always)]
    pub fn line(&self, cells: &'a Cells, y: i64, z: i64) -> LineSource<'a> {
        let Octave { period, modern_seed, .. } = *self.octave;
        let y = wrap(y, period[1]).wrapping_add(self.moved[1]);
        let mut key = modern::axis_key(self.hashed_axes()[1], y, modern_seed);
        if self.tape.structure.dims == 3 {
            key ^= modern::axis_key(2, wrap(z, period[2]), modern_seed);
        }
        LineSource { tape: self.tape, octave: self.octave, cells, y, key }
    }
}

/// One line of cells, ready to be hashed. Each method fills a line's planes from `first` on.
pub(super) struct LineSource<'a> {
    pub tape: &'a Tape,
    octave: &'a Octave,
    cells: &'a Cells,
    y: i64,
    key: u32,
}

#[inline(always)]
fn fill<T: Copy, const N: usize>(line: &mut Line, first: usize, from: &[T], draw: impl Fn(T) -> [f32; N]) {
    let planes = &mut line.0[first..first + N];
    for (i, &cell) in (0..LINE_LEN).zip(from) {
        for (plane, value) in planes.iter_mut().zip(draw(cell)) {
            plane[i] = value;
        }
    }
}

impl LineSource<'_> {
    pub fn len(&self) -> usize {
        self.cells.indices.len()
    }

    pub fn is_modern(&self) -> bool {
        self.tape.structure.hash == Hash::Modern
    }

    /// Draws from each cell's x, y and the classic seed.
    #[inline(always)]
    pub fn classic<const N: usize>(&self, line: &mut Line, first: usize, draw: impl Fn(i64, i64, i64) -> [f32; N]) {
        fill(
            line,
            first,
            &self.cells.indices,
            #[inline(always)]
            |x| draw(x, self.y, self.octave.classic_seed),
        );
    }

    /// Draws from each cell's modern key.
    #[inline(always)]
    pub fn modern<const N: usize>(&self, line: &mut Line, first: usize, draw: impl Fn(u32) -> [f32; N]) {
        fill(
            line,
            first,
            &self.cells.keys,
            #[inline(always)]
            |key| draw(key ^ self.key),
        );
    }

    /// As `modern`, but blends two keyframes' draws if the field evolves.
    #[inline(always)]
    pub fn evolved<const N: usize>(&self, line: &mut Line, draw: impl Fn(u32) -> [f32; N]) {
        if !self.tape.structure.evolves {
            return self.modern(line, 0, draw);
        }
        let (keys, frac) = (self.octave.keyframes.keys, self.octave.keyframes.frac);
        self.modern::<N>(
            line,
            0,
            #[inline(always)]
            |key| {
                let (frac, carried) = frac.overflowing_add(modern::stream(key, modern::STAGGER_STREAM));
                let [before, after] = if carried { [keys[1], keys[2]] } else { [keys[0], keys[1]] };
                let (mut blend, after, t) = (draw(key ^ before), draw(key ^ after), centred(frac));
                let eased = t * (1.5 - 2.0 * t * t);
                for (before, after) in blend.iter_mut().zip(after) {
                    *before = *before * (0.5 - eased) + after * (0.5 + eased);
                }
                blend
            },
        );
    }
}

/// A tile's columns on a lattice, and where in a line each finds its cells.
pub(super) struct Columns {
    pub placed: Placed<TILE_WIDTH>,
    pub cells: Cells,
    /// For each column, the entry of its leftmost neighbour.
    entry: [u32; TILE_WIDTH],
    /// Entries from one neighbour to the next.
    stride: usize,
}

impl Default for Columns {
    fn default() -> Self {
        Self { placed: Placed::default(), cells: Cells::default(), entry: [0; _], stride: 1 }
    }
}

impl Columns {
    /// Each column will read the cells from `neighbours[0]` to `neighbours[1]` beside its own.
    #[inline(always)]
    pub fn place(&mut self, source: &Source, tile: Region, neighbours: [i64; 2], mask: u32) {
        let axis = source.octave.axes[0];
        self.placed.place(axis, tile.corner[0], tile.size[0], mask);
        let Placed { len, cell, within } = &mut self.placed;
        let (len, last) = (*len, *len - 1);
        if axis.step <= Fixed::whole(1) {
            self.cells.set(source, cell[0] + neighbours[0]..cell[last] + neighbours[1] + 1);
            self.entry.iter_mut().zip(&cell[..len]).for_each(|(entry, x)| *entry = (x - cell[0]) as u32);
            self.stride = 1;
        } else {
            let own = &cell[..len];
            self.cells.set(source, (neighbours[0]..=neighbours[1]).flat_map(|dx| own.iter().map(move |x| x + dx)));
            self.entry.iter_mut().zip(0..len as u32).for_each(|(entry, x)| *entry = x);
            self.stride = len;
        }
        // The last vector's spare lanes repeat the last column.
        for x in len..len.next_multiple_of(MAX_LANES) {
            (cell[x], within[x], self.entry[x]) = (cell[last], within[last], self.entry[last]);
        }
    }

    /// Where in a line a column's leftmost neighbour is.
    #[inline(always)]
    pub fn entry(&self, x: usize) -> usize {
        self.entry[x] as usize
    }

    /// Each vector of columns.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self, _: S) -> impl Iterator<Item = usize> + use<S> {
        (0..self.placed.len.div_ceil(S::f32s::LEN)).map(|n| n * S::f32s::LEN)
    }

    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, x: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.placed.within[x..x + S::f32s::LEN])
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, x: usize) -> Gather<S> {
        let lanes = S::u32s::from_slice(simd, &self.entry[x..x + S::u32s::LEN]) - self.entry[x];
        let bytes = lanes * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3]);
        Gather { simd, first: self.entry(x), stride: self.stride, bytes: bytes.to_bytes() }
    }
}

/// Reads a line for one vector of columns. Their entries are never more than a vector apart, so a shuffle does it.
pub(super) struct Gather<S: Simd> {
    simd: S,
    first: usize,
    stride: usize,
    bytes: S::u8s,
}

impl<S: Simd> Gather<S> {
    /// `neighbour` counts from the leftmost.
    #[inline(always)]
    pub fn read(&self, line: &Line, plane: usize, neighbour: usize) -> S::f32s {
        let entries = &line.0[plane][self.first + neighbour * self.stride..][..S::f32s::LEN];
        S::f32s::from_slice(self.simd, entries).swizzle_dyn(self.bytes)
    }
}

/// The tables of whichever octave is being drawn.
#[derive(Default)]
pub(super) struct Scratch {
    pub columns: Columns,
    pub rows: Rows,
    /// Three lines in y by three in z.
    pub lines: [[Line; 3]; 3],
    /// Two lattice lines, blended along x: their values and their slopes in y.
    pub blended: [[Row; 2]; 2],
}
