//! A tile's pixels: the planes that hold their values, and the tables that place its rows and columns on a lattice.

use std::ops::{Index, IndexMut, Range};

use fearless_simd::prelude::*;

use crate::fixed::{Axis, Fixed};
use crate::view::Region;

pub(super) const TILE_WIDTH: usize = 512;
pub(super) const TILE_HEIGHT: usize = 64;
/// The widest vector, in f32s.
pub(super) const MAX_LANES: usize = 16;

/// The padding keeps the rows of one column out of each other's cache sets.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Row(pub [f32; TILE_WIDTH + MAX_LANES]);

impl Default for Row {
    fn default() -> Self {
        Self([0.0; _])
    }
}

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, x: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.0[x..x + S::f32s::LEN])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, _: S, x: usize, value: S::f32s) {
        value.store_slice(&mut self.0[x..x + S::f32s::LEN]);
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, x: usize, value: S::f32s) {
        self.store(simd, x, self.load(simd, x) + value);
    }
}

/// One channel of a tile.
#[derive(Default)]
pub(super) struct Plane(Vec<Row>);

impl Plane {
    #[inline(always)]
    pub fn rows(&mut self, ys: Range<usize>) -> &mut [Row] {
        &mut self.0[ys]
    }

    /// Makes room for a tile, leaving its values as they happen to be.
    #[inline(always)]
    pub fn fit(&mut self, tile: Region) {
        if self.0.len() < tile.size[1] as usize {
            self.0.resize(tile.size[1] as usize, Row::default());
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, tile: Region, value: f32) {
        self.fit(tile);
        for row in &mut self.0[..tile.size[1] as usize] {
            row.0[..(tile.size[0] as usize).next_multiple_of(MAX_LANES)].fill(value);
        }
    }
}

impl Index<usize> for Plane {
    type Output = Row;

    #[inline(always)]
    fn index(&self, y: usize) -> &Row {
        &self.0[y]
    }
}

impl IndexMut<usize> for Plane {
    #[inline(always)]
    fn index_mut(&mut self, y: usize) -> &mut Row {
        &mut self.0[y]
    }
}

/// A number in units of 2⁻³², less ½. Numbers about zero keep more of their bits in an f32.
#[inline(always)]
pub(super) fn centred(bits: u32) -> f32 {
    (bits ^ 1 << 31) as i32 as f32 * (1.0 / 4_294_967_296.0)
}

/// Where a position is in its cell, from −½ to ½, keeping the fraction's bits that are in `mask`.
#[inline(always)]
pub(super) fn within(position: Fixed, mask: u32) -> f32 {
    centred((position.frac() >> 32) as u32 & mask)
}

/// A tile's rows, or columns, on a lattice.
pub(super) struct Placed<const N: usize> {
    pub len: usize,
    pub cell: [i64; N],
    pub within: [f32; N],
}

impl<const N: usize> Default for Placed<N> {
    fn default() -> Self {
        Self { len: 0, cell: [0; N], within: [0.0; N] }
    }
}

pub(super) type Rows = Placed<TILE_HEIGHT>;

impl<const N: usize> Placed<N> {
    #[inline(always)]
    pub fn place(&mut self, axis: Axis, first: i64, len: u32, mask: u32) {
        self.len = len as usize;
        let mut position = axis.at(first);
        for (cell, offset) in self.cell.iter_mut().zip(&mut self.within).take(self.len) {
            (*cell, *offset) = (position.cell(), within(position, mask));
            position = position + axis.step;
        }
    }

    /// Each cell that is crossed, with the rows or columns in it.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = (i64, Range<usize>)> {
        let mut end = 0;
        self.cell[..self.len].chunk_by(i64::eq).map(move |run| {
            end += run.len();
            (run[0], end - run.len()..end)
        })
    }
}

/// The cosine and sine of an angle in units of 2⁻³² turns, the same on every machine.
#[inline(always)]
pub(super) fn cos_sin(angle: u32) -> [f32; 2] {
    let quadrant = angle.wrapping_add(1 << 29) >> 30;
    let x = angle.wrapping_sub(quadrant << 30) as i32 as f32 * (std::f32::consts::TAU / 4_294_967_296.0);
    let z = x * x;
    let sin = x - x * z * (1.0 / 6.0 - z * (1.0 / 120.0 - z * (1.0 / 5040.0 - z * (1.0 / 362_880.0))));
    let cos = 1.0 - z * (0.5 - z * (1.0 / 24.0 - z * (1.0 / 720.0 - z * (1.0 / 40320.0 - z * (1.0 / 3_628_800.0)))));
    let (cos, sin) = if quadrant & 1 == 0 { (cos, sin) } else { (-sin, cos) };
    if quadrant & 2 == 0 { [cos, sin] } else { [-cos, -sin] }
}
