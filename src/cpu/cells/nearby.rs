//! The hashed cells around positions that lie on no grid.
//!
//! Warped and turned pixels, and a mesh's points, mostly stay close together. Then every cell of the box that holds them
//! is hashed once, into a table. Where that box has too many cells, each position's own neighbours are hashed into the
//! table, a row at a time. The kernels cannot tell which, so a value does not depend on it.

use fearless_simd::prelude::*;

use super::hasher::{Across, CellHasher, Cells, HashLine, LINE_LEN, Line};
use super::own::OwnCells;
use super::positions::Positions;
use crate::cpu::simd::shuffle::{GATHER_LEN, entry_of_lane, gather_fours, interleave, store_fours};
use crate::cpu::simd::tile::{MAX_LANES, TILE_WIDTH, end_block};

/// Beyond this the table would not stay in the second-level cache.
const MOST_CELLS: usize = 1 << 15;
/// The vectors in a row, when they have four lanes.
const MOST_VECTORS: usize = TILE_WIDTH / 4;
const TABLE_LEN: usize = MOST_CELLS + GATHER_LEN;

/// Which cells a kernel reads around each position's own.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// The offset of the first, along every axis.
    pub first: i64,
    /// How many along each axis: at most 3.
    pub count: [usize; 3],
    /// How many of a line's planes it reads.
    pub planes: usize,
}

pub(crate) struct Nearby {
    /// For each two planes.
    tables: [Box<[[f32; 2]; TABLE_LEN]>; 3],
    /// For each position of the row, the table's entry of its first neighbour.
    entries: Box<[u16; TILE_WIDTH]>,
    /// The row's vectors by number: first those whose positions share a cell.
    order: [u8; MOST_VECTORS],
    /// Whether the last row had enough of those to be worth looking for in the next.
    seeks_alike: bool,
    /// Entries from a neighbour to the next but one along x, and to the next along y and z.
    strides: [usize; 3],
    reach: Reach,
    /// If the table holds the whole box, the least cell of any position.
    corner: Option<[i32; 3]>,
    own: OwnCells,
    xs: Cells,
    ys: Cells,
    across: Across,
    line: Line,
}

impl Default for Nearby {
    fn default() -> Self {
        Self {
            tables: [(); 3].map(|()| bytemuck::zeroed_box()),
            entries: bytemuck::zeroed_box(),
            order: [0; _],
            seeks_alike: false,
            strides: [0; 3],
            reach: Reach { first: 0, count: [1; 3], planes: 0 },
            corner: None,
            own: OwnCells::default(),
            xs: Cells::default(),
            ys: Cells::default(),
            across: Across::default(),
            line: Line::default(),
        }
    }
}

impl Nearby {
    /// Starts on a tile of `height` rows, on which the positions have started.
    #[inline(never)]
    pub fn start<S: Simd>(
        &mut self,
        simd: S,
        hasher: &CellHasher,
        (positions, height): (&Positions, usize),
        reach: Reach,
        hash: HashLine,
    ) {
        let len = positions.len.next_multiple_of(MAX_LANES);
        (self.reach, self.corner, self.seeks_alike) = (reach, None, true);
        if let Some(bounds) = positions.bounds {
            let size = [0, 1, 2].map(|axis| bounds[axis][0].abs_diff(bounds[axis][1]) as usize + reach.count[axis]);
            let (cells, own) =
                (size.into_iter().fold(1, usize::saturating_mul), len * height * reach.count.iter().product::<usize>());
            if cells <= own.min(MOST_CELLS) && size[0].max(size[1]) <= LINE_LEN - MAX_LANES {
                (self.corner, self.strides) = (Some(bounds.map(|[least, _]| least)), [2, size[0], size[0] * size[1]]);
                let first = [0, 1, 2].map(|axis| positions.origin(axis) + i64::from(bounds[axis][0]) + reach.first);
                return simd.vectorize(
                    #[cfg_attr(optimised, inline(always))]
                    || self.hash_box(simd, hasher, first, size, hash),
                );
            }
        }
        // Each position has entries for two neighbours along x, in a run of such entries for each two that it reads.
        let (line, lanes) = (2 * len * reach.count[0].div_ceil(2), S::f32s::LEN);
        self.strides = [2 * len, line, line * reach.count[1]];
        for (x, entry) in self.entries[..len].iter_mut().enumerate() {
            *entry = (x / lanes * 2 * lanes + entry_of_lane::<S>(x % lanes)) as u16;
        }
        self.order = std::array::from_fn(|n| n as u8);
    }

    #[cfg_attr(optimised, inline(always))]
    fn hash_box<S: Simd>(&mut self, simd: S, hasher: &CellHasher, first: [i64; 3], size: [usize; 3], hash: HashLine) {
        self.xs.set(hasher, 0, size[0], |n| first[0] + n as i64);
        self.ys.set(hasher, 1, size[1], |n| first[1] + n as i64);
        let (at_once, mut entry) = ((LINE_LEN - MAX_LANES) / size[0], 0);
        for z in first[2]..first[2] + size[2] as i64 {
            for y in (0..size[1]).step_by(at_once) {
                let lines = hasher.lines(&self.xs, &self.ys, y..size[1].min(y + at_once), z, &mut self.across);
                hash(&lines, &mut self.line);
                for (table, [a, b]) in
                    self.tables.iter_mut().zip(self.line.0.as_chunks().0).take(self.reach.planes.div_ceil(2))
                {
                    interleave(
                        simd,
                        [a, b],
                        table[entry..][..lines.len.next_multiple_of(MAX_LANES)].as_flattened_mut(),
                    );
                }
                entry += lines.len;
            }
        }
    }

    /// Moves on to the row where the positions are.
    #[cfg_attr(optimised, inline(always))]
    pub fn row<'a, S: Simd>(
        &'a mut self,
        simd: S,
        hasher: &CellHasher,
        positions: &'a Positions,
        hash: HashLine,
    ) -> NearbyRow<'a> {
        let alike = self.prepare(simd, hasher, positions, hash);
        let Self { tables: [a, b, c], entries, strides, order, .. } = self;
        NearbyRow {
            positions,
            vectors: order[..positions.len.div_ceil(S::f32s::LEN)].split_at(alike).into(),
            is_alike: false,
            within: [positions.within(0), positions.within(1), positions.within(2)],
            tables: [a, b, c],
            entries,
            strides: *strides,
        }
    }

    /// Returns how many vectors have all their positions in one cell.
    #[inline(never)]
    fn prepare<S: Simd>(&mut self, simd: S, hasher: &CellHasher, positions: &Positions, hash: HashLine) -> usize {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || {
                let Some(corner) = self.corner else {
                    self.hash_own(simd, hasher, positions, hash);
                    return 0;
                };
                self.find_entries(positions, corner, hasher.field.structure.dims == 3);
                if !self.seeks_alike {
                    return 0;
                }
                let vectors = positions.len.div_ceil(S::f32s::LEN);
                let (mut alike, mut mixed) = (0, vectors);
                for (n, entries) in self.entries.chunks_exact(S::f32s::LEN).enumerate().take(vectors) {
                    let fours = entries.as_chunks::<4>().0.iter().map(|&four| bytemuck::cast::<_, u64>(four));
                    let all = u64::from(entries[0]) * 0x0001_0001_0001_0001;
                    let is_alike = fours.fold(0, |differ, four| differ | (four ^ all)) == 0;
                    // The list fills from both ends. Writing the number at both, and moving only one, takes no branch.
                    (self.order[alike % MOST_VECTORS], self.order[(mixed - 1) % MOST_VECTORS]) = (n as u8, n as u8);
                    (alike, mixed) = (alike + usize::from(is_alike), mixed - usize::from(!is_alike));
                }
                self.seeks_alike = 3 * alike > vectors;
                alike
            },
        )
    }

    #[cfg_attr(optimised, inline(always))]
    fn find_entries(&mut self, positions: &Positions, corner: [i32; 3], is_solid: bool) {
        let (xs, ys, zs) = (positions.near_cells(0), positions.near_cells(1), positions.near_cells(2));
        let (down, back) = (self.strides[1] as i32, self.strides[2] as i32);
        // An entry has 16 bits, so whatever overflows does not count.
        let entry = |[x, y, z]: [i32; 3]| x.wrapping_add(y.wrapping_mul(down)).wrapping_add(z.wrapping_mul(back));
        let (first, len) = (entry(corner), positions.len.next_multiple_of(MAX_LANES).min(TILE_WIDTH));
        for (n, entries) in self.entries[..len].as_chunks_mut::<MAX_LANES>().0.iter_mut().enumerate() {
            let mut found = [0; MAX_LANES];
            for (x, found) in (n * MAX_LANES..).zip(&mut found) {
                *found = entry([xs[x], ys[x], if is_solid { zs[x] } else { 0 }]).wrapping_sub(first) as u16;
            }
            *entries = found;
            end_block();
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn hash_own<S: Simd>(&mut self, simd: S, hasher: &CellHasher, positions: &Positions, hash: HashLine) {
        let (Reach { first, count, planes }, len) = (self.reach, positions.len.next_multiple_of(MAX_LANES));
        self.own.set(hasher, positions, 0..len, [first; 3], count);
        for line in 0..count[1] * count[2] {
            hash(&self.own.line(hasher, [line % count[1], line / count[1]], &mut self.across), &mut self.line);
            for (table, [a, b]) in self.tables.iter_mut().zip(self.line.0.as_chunks().0).take(planes.div_ceil(2)) {
                for dx in (0..count[0]).step_by(2) {
                    let (left, right) = (dx * len, (dx + 1).min(count[0] - 1) * len);
                    let rows = [&a[left..][..len], &b[left..][..len], &a[right..][..len], &b[right..][..len]];
                    let out = table[line * self.strides[1] + left..][..2 * len].chunks_exact_mut(2 * S::f32s::LEN);
                    for (x, out) in (0..len).step_by(S::f32s::LEN).zip(out) {
                        let mut vectors = [S::f32s::splat(simd, 0.0); 4];
                        for (vector, row) in vectors.iter_mut().zip(rows) {
                            *vector = S::f32s::from_slice(simd, &row[x..x + S::f32s::LEN]);
                        }
                        store_fours(simd, vectors, out);
                    }
                }
            }
        }
    }
}

/// A row of positions, and the cells around them. It is a copy of their addresses, which a loop can keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct NearbyRow<'a> {
    pub positions: &'a Positions,
    /// The vectors whose positions share a cell, and the others.
    vectors: [&'a [u8]; 2],
    /// Whether the vector in hand is one of the former.
    is_alike: bool,
    within: [&'a [i32; TILE_WIDTH]; 3],
    tables: [&'a [[f32; 2]; TABLE_LEN]; 3],
    entries: &'a [u16; TILE_WIDTH],
    strides: [usize; 3],
}

impl NearbyRow<'_> {
    /// Gives `draw` where each vector starts, and the row to read it from. It is compiled twice: a vector whose positions
    /// share a cell needs no gather.
    #[cfg_attr(optimised, inline(always))]
    pub fn each_vector<S: Simd>(self, _: S, mut draw: impl FnMut(&Self, usize)) {
        // The remainder changes nothing, but spares the checks.
        let start = |n: u8| usize::from(n) * S::f32s::LEN % TILE_WIDTH;
        for &n in self.vectors[0] {
            draw(&Self { is_alike: true, ..self }, start(n));
        }
        for &n in self.vectors[1] {
            draw(&Self { is_alike: false, ..self }, start(n));
        }
    }

    /// Where a vector is in its cells, from −½ to ½, keeping the fraction's bits that are in `mask`.
    #[cfg_attr(optimised, inline(always))]
    pub fn within<S: Simd>(&self, simd: S, axis: usize, x: usize, mask: u32) -> S::f32s {
        let bits = S::i32s::from_slice(simd, &self.within[axis][x..x + S::i32s::LEN]) & mask as i32;
        bits.to_float::<S::f32s>() * (1.0 / 4_294_967_296.0)
    }

    /// For the vector at `x`: planes `2 · pair` and the next of one neighbour, and then of the next along x. The
    /// neighbour is counted from the first, and `dx` is 0 or 2.
    #[cfg_attr(optimised, inline(always))]
    pub fn read<S: Simd>(&self, simd: S, pair: usize, [dx, dy, dz]: [usize; 3], x: usize) -> [S::f32s; 4] {
        let entry = dx / 2 * self.strides[0] + dy * self.strides[1] + dz * self.strides[2];
        // The bound changes nothing, but spares a check.
        let table: &[_; GATHER_LEN] =
            self.tables[pair][entry.min(MOST_CELLS)..].first_chunk().expect("it has room past its cells");
        if self.is_alike {
            let entry = usize::from(self.entries[x]);
            let ([a, b], [c, d]) = (table[entry], table[entry + 1]);
            return [
                S::f32s::splat(simd, a),
                S::f32s::splat(simd, b),
                S::f32s::splat(simd, c),
                S::f32s::splat(simd, d),
            ];
        }
        gather_fours(simd, table, &self.entries[x..x + S::u32s::LEN])
    }

    /// The same for the first two planes and, if `is_solid`, the third.
    #[cfg_attr(optimised, inline(always))]
    pub fn read_vectors<S: Simd>(&self, simd: S, neighbour: [usize; 3], x: usize, is_solid: bool) -> [[S::f32s; 3]; 2] {
        let [left_x, left_y, right_x, right_y] = self.read(simd, 0, neighbour, x);
        let [left_z, _, right_z, _] =
            if is_solid { self.read(simd, 1, neighbour, x) } else { [S::f32s::splat(simd, 0.0); 4] };
        [[left_x, left_y, left_z], [right_x, right_y, right_z]]
    }
}
