//! The grid form of value and Perlin noise. Each lattice line is blended along x once, and each row is then a weighted
//! sum of two lines from each octave. That is a matrix product, and is done as one, a block of registers at a time.

use fearless_simd::prelude::*;

use super::blend::Pass;
use super::lattice::{HEIGHT, Lattice};
use crate::cpu::cells::hasher::HashLine;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::simd::tile::{TILE_WIDTH, prefetch, row_stride, update};

/// What a sum starts from, and how it ends.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    /// With none, it adds to what the rows hold.
    pub bias: Option<f32>,
    /// Only with a bias.
    pub is_clamped: bool,
}

impl Ends {
    pub const ADDING: Self = Self { bias: None, is_clamped: false };
}

/// Rows that lie between the same two lines in every lattice.
#[derive(Clone, Copy)]
struct Stripe<'a> {
    lattices: &'a [Lattice],
    ends: Ends,
    /// From a value to the one four rows on.
    ahead: usize,
    /// Of the line above: 1, or 0 for a slope in y.
    base_weight: f32,
}

/// Sums passes over one tile, or one for each of several slices, into its rows. `hash` fills a line with
/// gradients if `HAS_RAMPS`, and otherwise with values.
#[inline(never)]
pub(crate) fn sum<S: Simd, const HAS_RAMPS: bool>(
    simd: S,
    passes: &[Pass],
    ends: Ends,
    Scratch { lattices, across, .. }: &mut Scratch,
    rows: &mut [&mut [f32]],
    hash: HashLine,
) {
    let (count, lattices) = (passes.len(), lattices.get(Vec::<Lattice>::new));
    if lattices.len() < count {
        lattices.resize_with(count, Lattice::default);
    }
    let (lattices, Pass { tile, orders, .. }, mut starts) = (&mut lattices[..count], passes[0], 0);
    for (lattice, pass) in lattices.iter_mut().zip(passes) {
        lattice.place::<S, HAS_RAMPS>(simd, pass);
        starts |= lattice.starts;
    }
    let ahead = 4 * row_stride(rows);
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            for (z, rows) in (tile.corner[2]..).zip(rows.chunks_mut(tile.size[1] as usize)) {
                let (mut y, mut left) = (0, starts);
                while y < rows.len() {
                    let here = left & left.wrapping_neg();
                    for (lattice, pass) in
                        lattices.iter_mut().zip(passes).filter(|(lattice, _)| lattice.starts & here != 0)
                    {
                        for line in lattice.advance(y) {
                            if line == 0 || !lattice.holds(line) {
                                lattice.load::<S, HAS_RAMPS>(simd, pass, (line, z), across, hash);
                            }
                            lattice.blend::<S, HAS_RAMPS>(simd, line);
                        }
                    }
                    left ^= here;
                    let end = rows.len().min(left.trailing_zeros() as usize);
                    Stripe { lattices, ends, ahead, base_weight: f32::from(orders[1] == 0) }.draw::<S, HAS_RAMPS>(
                        simd,
                        y,
                        &mut rows[y..end],
                    );
                    y = end;
                }
            }
        },
    );
}

impl Stripe<'_> {
    #[cfg_attr(optimised, inline(always))]
    fn draw<S: Simd, const HAS_RAMPS: bool>(&self, simd: S, mut y: usize, rows: &mut [&mut [f32]]) {
        let (fours, rest) = rows.as_chunks_mut::<4>();
        for rows in fours {
            self.draw_rows::<S, HAS_RAMPS, 4>(simd, y, rows);
            y += 4;
        }
        let (twos, rest) = rest.as_chunks_mut::<2>();
        if let [rows] = twos {
            self.draw_rows::<S, HAS_RAMPS, 2>(simd, y, rows);
            y += 2;
        }
        if let [rows] = rest.as_chunks_mut::<1>().0 {
            self.draw_rows::<S, HAS_RAMPS, 1>(simd, y, rows);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn draw_rows<S: Simd, const HAS_RAMPS: bool, const ROWS: usize>(
        &self,
        simd: S,
        y: usize,
        rows: &mut [&mut [f32]; ROWS],
    ) {
        let (width, lanes, mut x) = (rows[0].len().min(TILE_WIDTH), S::f32s::LEN, 0);
        // The widest vectors come with twice the registers.
        while lanes == 16 && x + 4 * lanes <= width {
            self.store(simd, self.block::<S, HAS_RAMPS, ROWS, 4>(simd, x, y), x, rows);
            x += 4 * lanes;
        }
        while lanes < 16 && x + 2 * lanes <= width {
            self.store(simd, self.block::<S, HAS_RAMPS, ROWS, 2>(simd, x, y), x, rows);
            x += 2 * lanes;
        }
        while x < width {
            let sums = self.block::<S, HAS_RAMPS, ROWS, 1>(simd, x, y);
            if x + lanes <= width {
                self.store(simd, sums, x, rows);
            } else {
                for y in 0..ROWS {
                    let sum = self.clamped::<S>(sums[y][0]);
                    update(
                        simd,
                        &mut rows[y][x..],
                        self.ends.bias,
                        #[cfg_attr(optimised, inline(always))]
                        |before| if self.ends.bias.is_some() { sum } else { sum + before },
                    );
                }
            }
            x += lanes;
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn clamped<S: Simd>(&self, sum: S::f32s) -> S::f32s {
        if self.ends.is_clamped { sum.max(0.0).min(1.0) } else { sum }
    }

    #[cfg_attr(optimised, inline(always))]
    fn store<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        mut sums: [[S::f32s; VECTORS]; ROWS],
        x: usize,
        rows: &mut [&mut [f32]; ROWS],
    ) {
        let (lanes, xs) = (S::f32s::LEN, x..x + VECTORS * S::f32s::LEN);
        if self.ends.bias.is_none() {
            for (sums, row) in sums.iter_mut().zip(rows.iter()) {
                for (sum, before) in sums.iter_mut().zip(row[xs.clone()].chunks_exact(lanes)) {
                    *sum += S::f32s::from_slice(simd, before);
                }
            }
        }
        if self.ends.is_clamped {
            for sum in sums.as_flattened_mut() {
                *sum = self.clamped::<S>(*sum);
            }
        }
        for (sums, row) in sums.iter().zip(rows) {
            for (sum, out) in sums.iter().zip(row[xs.clone()].chunks_exact_mut(lanes)) {
                prefetch(simd, out.as_ptr().wrapping_add(self.ahead));
                sum.store_slice(out);
            }
        }
    }

    /// The finest octave comes first, so that the sums are large, and round coarsely, only at the end.
    #[cfg_attr(optimised, inline(always))]
    fn block<S: Simd, const HAS_RAMPS: bool, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        x: usize,
        y: usize,
    ) -> [[S::f32s; VECTORS]; ROWS] {
        // These change nothing, but spare the loop its bounds checks.
        let (x, y) = (x.min(TILE_WIDTH - VECTORS * S::f32s::LEN), y.min(HEIGHT - ROWS));
        let zeros = [S::f32s::splat(simd, 0.0); VECTORS];
        let (mut sums, mut base) = ([zeros; ROWS], zeros);
        for lattice in self.lattices.iter().rev() {
            let [above, below] = lattice.around();
            for (term, by) in lattice.down.iter().enumerate().take(if HAS_RAMPS { 3 } else { 1 }) {
                let mut line = zeros;
                for (n, line) in line.iter_mut().enumerate() {
                    let x = x + n * S::f32s::LEN;
                    *line = [&below[0], &above[1], &below[1]][term].load(simd, x);
                    if term == 0 {
                        base[n] += above[0].load(simd, x);
                        *line -= above[0].load(simd, x);
                    }
                }
                for (sums, &by) in sums.iter_mut().zip(&by[y..y + ROWS]) {
                    for (sum, line) in sums.iter_mut().zip(&line) {
                        *sum = line.mul_add_precise(by, *sum);
                    }
                }
            }
        }
        let bias = self.ends.bias.unwrap_or(0.0);
        for (n, base) in base.into_iter().enumerate() {
            let base = base.mul_add_precise(self.base_weight, bias);
            for sums in &mut sums {
                sums[n] += base;
            }
        }
        sums
    }
}
