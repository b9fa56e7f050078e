//! Hashes a line of cells once, and spreads the results over the tile's columns.
//!
//! This is where the grid form and the point form part. With cells of a pixel or more, a line holds each cell that
//! the tile touches. With smaller ones it holds only each column's own neighbours. Scattered positions are one row of
//! columns, and a line holds the neighbours of each run of them that shares a cell. The kernels cannot tell which.

use fearless_simd::prelude::*;

use super::spots::Spots;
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
pub(super) struct Cells {
    indices: Vec<i64>,
    /// Their shares of the modern hash's keys.
    keys: Vec<u32>,
}

/// The rest of each cell's indices, on a line through scattered positions.
pub(super) struct Across {
    ys: Vec<i64>,
    /// Whole keys.
    keys: Vec<u32>,
}

impl Default for Cells {
    fn default() -> Self {
        Self { indices: Vec::with_capacity(LINE_LEN), keys: Vec::with_capacity(LINE_LEN) }
    }
}

impl Default for Across {
    fn default() -> Self {
        Self { ys: Vec::with_capacity(LINE_LEN), keys: Vec::with_capacity(LINE_LEN) }
    }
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
    /// Scattered positions, to be drawn as one row in place of the tile's pixels.
    pub spots: Option<&'a Spots>,
}

impl<'a> Source<'a> {
    pub fn new(tape: &'a Tape, octave: &'a Octave) -> Self {
        Self { tape, octave, moved: [0; 2], spots: None }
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
        LineSource { tape: self.tape, octave: self.octave, xs: &cells.indices, ys: Ys::All(y), keys: &cells.keys, key }
    }

    /// The line whose cells are `dy` and `dz` from these. `cells` goes through them once for each neighbour in x.
    #[inline(always)]
    pub fn line_through(
        &self,
        cells: &'a Cells,
        own: [&[i64]; 2],
        [dy, dz]: [i64; 2],
        across: &'a mut Across,
    ) -> LineSource<'a> {
        let (Octave { period, modern_seed, .. }, count) = (*self.octave, own[0].len());
        across.ys.resize(count, 0);
        across.keys.resize(cells.keys.len(), 0);
        across.ys.iter_mut().zip(own[0]).for_each(|(out, y)| *out = y + dy);
        if period[1] != 0 {
            across.ys.iter_mut().for_each(|y| *y = wrap(*y, period[1]));
        }
        if self.needs_keys() {
            let (first, rest) = across.keys.split_at_mut(count);
            first.iter_mut().zip(&across.ys).for_each(|(key, &y)| *key = modern::axis_key(1, y, modern_seed));
            match self.tape.structure.dims {
                2 => {}
                _ if period[2] == 0 => {
                    first.iter_mut().zip(own[1]).for_each(|(key, z)| *key ^= modern::axis_key(2, z + dz, modern_seed))
                }
                _ => first
                    .iter_mut()
                    .zip(own[1])
                    .for_each(|(key, z)| *key ^= modern::axis_key(2, wrap(z + dz, period[2]), modern_seed)),
            }
            rest.chunks_mut(count).for_each(|keys| keys.copy_from_slice(first));
            across.keys.iter_mut().zip(&cells.keys).for_each(|(key, along)| *key ^= along);
        }
        while across.ys.len() < cells.indices.len() {
            across.ys.extend_from_within(..count);
        }
        LineSource {
            tape: self.tape,
            octave: self.octave,
            xs: &cells.indices,
            ys: Ys::Each(&across.ys),
            keys: &across.keys,
            key: 0,
        }
    }
}

/// One line of cells, ready to be hashed. Each method fills a line's planes from `first` on.
pub(super) struct LineSource<'a> {
    pub tape: &'a Tape,
    octave: &'a Octave,
    xs: &'a [i64],
    ys: Ys<'a>,
    /// Each cell's key is its own, xor the line's.
    keys: &'a [u32],
    key: u32,
}

#[derive(Clone, Copy)]
enum Ys<'a> {
    All(i64),
    Each(&'a [i64]),
}

#[inline(always)]
fn fill<T, const N: usize>(line: &mut Line, first: usize, from: impl Iterator<Item = T>, draw: impl Fn(T) -> [f32; N]) {
    let planes = &mut line.0[first..first + N];
    for (i, cell) in (0..LINE_LEN).zip(from) {
        for (plane, value) in planes.iter_mut().zip(draw(cell)) {
            plane[i] = value;
        }
    }
}

impl LineSource<'_> {
    pub fn len(&self) -> usize {
        self.xs.len()
    }

    pub fn is_modern(&self) -> bool {
        self.tape.structure.hash == Hash::Modern
    }

    /// Draws from each cell's x, y and the classic seed.
    #[inline(always)]
    pub fn classic<const N: usize>(&self, line: &mut Line, first: usize, draw: impl Fn(i64, i64, i64) -> [f32; N]) {
        let seed = self.octave.classic_seed;
        match self.ys {
            Ys::All(y) => fill(
                line,
                first,
                self.xs.iter(),
                #[inline(always)]
                |&x| draw(x, y, seed),
            ),
            Ys::Each(ys) => fill(
                line,
                first,
                self.xs.iter().zip(ys),
                #[inline(always)]
                |(&x, &y)| draw(x, y, seed),
            ),
        }
    }

    /// Draws from each cell's modern key.
    #[inline(always)]
    pub fn modern<const N: usize>(&self, line: &mut Line, first: usize, draw: impl Fn(u32) -> [f32; N]) {
        fill(
            line,
            first,
            self.keys.iter(),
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
        let axis = source.octave.mapping.axes[0];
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

    /// The same for scattered positions, whose runs and rows go to `runs`.
    #[inline(always)]
    pub fn scatter(&mut self, source: &Source, spots: &Spots, neighbours: [i64; 2], mask: u32, runs: &mut Runs) {
        let (len, solid) = (spots.len, source.tape.structure.dims == 3);
        let padded = len.next_multiple_of(MAX_LANES);
        let [ys, zs] = &mut runs.within;
        for (within, fracs) in [&mut self.placed.within[..], &mut ys.0, &mut zs.0].into_iter().zip(spots.frac.iter()) {
            within[..padded].iter_mut().zip(fracs).for_each(|(within, &frac)| *within = centred(frac & mask));
        }
        if !solid {
            zs.0[..padded].fill(0.0);
        }
        // Marking where runs start vectorises. Then every position writes its run's end, so there is no branch.
        self.entry[..len].fill(0);
        for cells in &spots.cell[..source.tape.structure.dims] {
            let pairs = cells[1..len].iter().zip(&cells[..len]);
            self.entry[1..]
                .iter_mut()
                .zip(pairs)
                .for_each(|(starts, (cell, before))| *starts |= u32::from(cell != before));
        }
        let (mut run, mut ends) = (0, [0u16; TILE_WIDTH]);
        for (x, entry) in (0..).zip(&mut self.entry[..len]) {
            run += *entry as usize;
            (*entry, ends[run % TILE_WIDTH]) = (run as u32, x);
        }
        for (own, cells) in runs.cell.iter_mut().zip(spots.cell.iter()).take(source.tape.structure.dims) {
            own.iter_mut().zip(&ends[..=run]).for_each(|(own, &x)| *own = cells[usize::from(x) % TILE_WIDTH]);
        }
        self.entry[len..padded].fill(run as u32);
        (self.placed.len, self.stride, runs.count) = (len, run + 1, run + 1);
        let own = &runs.cell[0][..=run];
        self.cells.set(source, (neighbours[0]..=neighbours[1]).flat_map(|dx| own.iter().map(move |x| x + dx)));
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

/// Scattered positions, in runs that share a cell.
pub(super) struct Runs {
    count: usize,
    cell: Box<[[i64; TILE_WIDTH]; 3]>,
    /// Where each position is in its cell, along y and z.
    pub within: [Row; 2],
}

impl Default for Runs {
    fn default() -> Self {
        Self { count: 0, cell: bytemuck::zeroed_box(), within: Default::default() }
    }
}

impl Runs {
    /// Each run's cell along y, and along z.
    #[inline(always)]
    pub fn own(&self) -> [&[i64]; 2] {
        [&self.cell[1][..self.count], &self.cell[2][..self.count]]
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
    pub runs: Runs,
    pub across: Across,
    /// Scattered positions on one of simplex's two lattices.
    pub shifted: Spots,
    /// Three lines in y by three in z.
    pub lines: [[Line; 3]; 3],
    /// Two lattice lines, blended along x: their values and their slopes in y.
    pub blended: [[Row; 2]; 2],
}
