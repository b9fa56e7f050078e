//! A tile's pixels: the planes that hold their values, and the tables that place its rows and columns on a lattice.

use std::ops::{Index, IndexMut, Range};

use fearless_simd::prelude::*;

use crate::fixed::{Axis, Fixed};
use crate::view::Region;

pub(crate) const TILE_WIDTH: usize = 512;
pub(crate) const TILE_HEIGHT: usize = 64;
/// The widest vector, in f32s.
pub(crate) const MAX_LANES: usize = 16;

/// Ends each lap of a loop over blocks of [`MAX_LANES`] scalars, so that the compiler makes vectors of one block. With AVX-512
/// it would otherwise make them across the blocks, with gathers and scatters that take several times as long.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn end_block() {
    std::hint::black_box(());
}

/// The padding keeps the rows of one column out of each other's cache sets.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Row(pub [f32; TILE_WIDTH + MAX_LANES]);

impl Default for Row {
    fn default() -> Self {
        Self([0.0; _])
    }
}

impl Row {
    #[cfg_attr(optimised, inline(always))]
    pub fn load<S: Simd>(&self, simd: S, x: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.0[x..x + S::f32s::LEN])
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn store<S: Simd>(&mut self, _: S, x: usize, value: S::f32s) {
        value.store_slice(&mut self.0[x..x + S::f32s::LEN]);
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn add<S: Simd>(&mut self, simd: S, x: usize, value: S::f32s) {
        self.store(simd, x, self.load(simd, x) + value);
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn add_times<S: Simd>(&mut self, simd: S, x: usize, value: S::f32s, weight: f32) {
        self.store(simd, x, value.mul_add_precise(weight, self.load(simd, x)));
    }
}

/// Replaces up to a vector of values with `value` of the bias or, with none, of what is there.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn update<S: Simd>(simd: S, out: &mut [f32], bias: Option<f32>, value: impl Fn(S::f32s) -> S::f32s) {
    if let Some(out) = out.get_mut(..S::f32s::LEN) {
        return value(if let Some(bias) = bias { S::f32s::splat(simd, bias) } else { S::f32s::from_slice(simd, out) })
            .store_slice(out);
    }
    let mut part = [0.0; MAX_LANES];
    if bias.is_none() {
        copy_few(&mut part, out);
    }
    let part = &mut part[..S::f32s::LEN];
    value(if let Some(bias) = bias { S::f32s::splat(simd, bias) } else { S::f32s::from_slice(simd, part) })
        .store_slice(part);
    copy_few(out, part);
}

/// Copies as much as both hold, which is under a vector. A call to `memcpy` would spill every register around it.
#[cfg_attr(optimised, inline(always))]
fn copy_few(to: &mut [f32], from: &[f32]) {
    let (len, mut at) = (to.len().min(from.len()), 0);
    for size in [8, 4, 2, 1] {
        if len & size != 0 {
            to[at..at + size].copy_from_slice(&from[at..at + size]);
            at += size;
        }
    }
}

/// One channel of a tile.
#[derive(Default)]
pub(crate) struct Plane(Vec<Row>);

impl Plane {
    #[cfg_attr(optimised, inline(always))]
    pub fn rows(&mut self, ys: Range<usize>) -> &mut [Row] {
        &mut self.0[ys]
    }

    /// Makes room for a tile, leaving its values as they happen to be.
    #[cfg_attr(optimised, inline(always))]
    pub fn fit(&mut self, height: usize) {
        if self.0.len() < height {
            self.0.resize(height, Row::default());
        }
    }

    /// Lends out a tile's rows, each to the end of its last vector.
    #[cfg_attr(optimised, inline(always))]
    pub fn with_rows(&mut self, tile: Region, draw: impl FnOnce(&mut [&mut [f32]])) {
        self.fit(tile.size[1] as usize);
        let (mut own, len) = (self.0.iter_mut(), (tile.size[0] as usize).next_multiple_of(MAX_LANES));
        let mut rows: [_; TILE_HEIGHT] =
            std::array::from_fn(|_| own.next().map_or(&mut [][..], |row| &mut row.0[..len]));
        draw(&mut rows[..tile.size[1] as usize]);
    }

    /// Fills each row's last vector with its last value.
    pub fn repeat_last(&mut self, tile: Region) {
        let len = tile.size[0] as usize;
        for row in self.0[..tile.size[1] as usize].iter_mut().filter(|_| !len.is_multiple_of(MAX_LANES)) {
            let last = row.0[len - 1];
            row.0[len..len.next_multiple_of(MAX_LANES)].fill(last);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn fill(&mut self, tile: Region, value: f32) {
        self.fit(tile.size[1] as usize);
        for row in &mut self.0[..tile.size[1] as usize] {
            row.0[..(tile.size[0] as usize).next_multiple_of(MAX_LANES)].fill(value);
        }
    }
}

impl Index<usize> for Plane {
    type Output = Row;

    #[cfg_attr(optimised, inline(always))]
    fn index(&self, y: usize) -> &Row {
        &self.0[y]
    }
}

impl IndexMut<usize> for Plane {
    #[cfg_attr(optimised, inline(always))]
    fn index_mut(&mut self, y: usize) -> &mut Row {
        &mut self.0[y]
    }
}

/// A number in units of 2⁻³², less ½. Numbers about zero keep more of their bits in an f32.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn centred(bits: u32) -> f32 {
    (bits ^ 1 << 31) as i32 as f32 * (1.0 / 4_294_967_296.0)
}

/// Where a position is in its cell, from −½ to ½, keeping the fraction's bits that are in `mask`.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn within(position: Fixed, mask: u32) -> f32 {
    centred((position.frac() >> 32) as u32 & mask)
}

/// Evenly spaced positions' cells, and the top halves of their fractions. They are summed in 32-bit digits, which
/// vectorise as a 128-bit sum would not.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn evenly_spaced(start: Fixed, step: Fixed) -> impl Iterator<Item = (i64, u32)> {
    let digits = |at: Fixed| (at.cell(), at.frac() >> 32, at.frac() & 0xFFFF_FFFF);
    let (start, step) = (digits(start), digits(step));
    (0..TILE_WIDTH as u64).map(move |n| {
        let carried = start.1 + n * step.1 + ((start.2 + n * step.2) >> 32);
        (start.0.wrapping_add(step.0.wrapping_mul(n as i64)).wrapping_add((carried >> 32) as i64), carried as u32)
    })
}

/// The same a vector at a time, for steps of at most one cell: `take` gets the first index, the cells passed since
/// `start`, and where in its cell each position is. The digits are of 22 bits, to leave room for the sums.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn near_positions<S: Simd>(
    simd: S,
    start: Fixed,
    step: Fixed,
    len: usize,
    mask: u32,
    mut take: impl FnMut(usize, S::u32s, S::f32s),
) {
    const DIGIT: u32 = (1 << 22) - 1;
    let digits = |units: u128| [units as u32 & DIGIT, (units >> 22) as u32 & DIGIT, (units >> 44) as u32];
    let (start, step, lanes) =
        (digits(start.frac().into()), digits(step.0 as u128), S::u32s::from_fn(simd, |lane| lane as u32));
    for first in (0..len.next_multiple_of(MAX_LANES)).step_by(S::u32s::LEN) {
        // Spare lanes repeat the last position.
        let n = (lanes + first as u32).min(len as u32 - 1);
        let middle = n * step[1] + start[1] + ((n * step[0] + start[0]) >> 22);
        let high = n * step[2] + start[2] + (middle >> 22);
        let frac = (high << 12 | (middle & DIGIT) >> 10) & mask;
        take(first, high >> 20, (frac ^ 1 << 31).cast_signed().to_float::<S::f32s>() * (1.0 / 4_294_967_296.0));
    }
}

/// Asks the cache for a line that is about to be written, so that fetching it overlaps the work before. `at` need not
/// point to anything.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn prefetch<S: Simd>(simd: S, at: *const f32) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[cfg_attr(optimised, inline(always))]
            fn fetch(token: Sse2, at: *const f32) {
                _mm_prefetch::<_MM_HINT_T0>(at.cast());
            }
        );
        fetch(token, at);
    }
    _ = (simd, at);
}

/// How many values there are from one row's start to the next's.
pub(crate) fn row_stride(rows: &[&mut [f32]]) -> usize {
    if let [first, second, ..] = rows { (second.as_ptr().addr() - first.as_ptr().addr()) / size_of::<f32>() } else { 0 }
}

/// A tile's rows, or columns, on a lattice.
pub(crate) struct Placed<const N: usize> {
    pub len: usize,
    pub cell: [i64; N],
    pub within: [f32; N],
}

impl<const N: usize> Default for Placed<N> {
    fn default() -> Self {
        Self { len: 0, cell: [0; N], within: [0.0; N] }
    }
}

pub(crate) type Rows = Placed<TILE_HEIGHT>;

impl<const N: usize> Placed<N> {
    #[cfg_attr(optimised, inline(always))]
    pub fn place(&mut self, axis: Axis, first: i64, len: u32, mask: u32) {
        self.len = len as usize;
        let slots = self.cell.iter_mut().zip(&mut self.within).take(self.len.next_multiple_of(MAX_LANES));
        for ((cell, offset), (whole, frac)) in slots.zip(evenly_spaced(axis.at(first), axis.step)) {
            (*cell, *offset) = (whole, centred(frac & mask));
        }
    }

    /// Each cell that is crossed, with the rows or columns in it.
    #[cfg_attr(optimised, inline(always))]
    pub fn runs(&self) -> impl Iterator<Item = (i64, Range<usize>)> {
        let mut end = 0;
        self.cell[..self.len].chunk_by(i64::eq).map(move |run| {
            end += run.len();
            (run[0], end - run.len()..end)
        })
    }
}

/// The cosine and sine of an angle in units of 2⁻³² turns, the same on every machine.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn cos_sin(angle: u32) -> [f32; 2] {
    // From the nearest quarter turn. The coefficients are minimax ones for an eighth of a turn each way.
    let x = (angle << 2) as i32 as f32 * (std::f32::consts::FRAC_PI_2 / 4_294_967_296.0);
    let z = x * x;
    let sin = z.mul_add(-1.951_529_6e-4, 8.332_161e-3).mul_add(z, -0.166_666_55).mul_add(z * x, x);
    let cos = z.mul_add(2.443_315_7e-5, -1.388_731_6e-3).mul_add(z, 4.166_664_6e-2).mul_add(z, -0.5).mul_add(z, 1.0);
    // Its top two bits count the quarter turns.
    let turns = angle.wrapping_add(1 << 29);
    let (cos, sin) = if (turns << 1) as i32 >= 0 { (cos, sin) } else { (sin, cos) };
    let signed = |value: f32, sign: u32| f32::from_bits(value.to_bits() ^ sign & 1 << 31);
    [signed(cos, turns.wrapping_add(1 << 30)), signed(sin, turns)]
}
