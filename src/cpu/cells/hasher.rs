//! Hashes many cells at once: a line of them, several lines, or the cells beside some positions.

use std::ops::Range;

use crate::cpu::simd::tile::{MAX_LANES, TILE_WIDTH, centred, end_block};
use crate::fields::common::Hash;
use crate::fixed::wrap;
use crate::hash::modern;
use crate::plan::lower::{Keyframes, LoweredField, Octave};

pub(crate) const LINE_LEN: usize = 3 * TILE_WIDTH + MAX_LANES;

/// What each of a line's cells holds: up to six numbers, whose meaning is the field's.
pub(crate) type Planes = [[f32; LINE_LEN]; 6];

pub(crate) struct Line(pub Box<Planes>);

/// Fills a line with what a field draws from some cells.
pub(crate) type HashLine<'a> = &'a dyn Fn(&LineHasher, &mut Line);

/// Loops over cells run on to the end of a vector, through whatever was there before, so as to need no scalar ending.
#[cfg_attr(optimised, inline(always))]
fn padded(len: usize) -> usize {
    len.next_multiple_of(MAX_LANES).min(LINE_LEN)
}

impl Default for Line {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

/// Cells' indices along one axis.
pub(crate) struct Cells {
    pub len: usize,
    pub indices: Box<[i64; LINE_LEN]>,
    /// Their shares of the modern hash's keys.
    keys: Box<[u32; LINE_LEN]>,
}

/// Cells that are not on one line.
pub(crate) struct Across {
    xs: Box<[i64; LINE_LEN]>,
    ys: Box<[i64; LINE_LEN]>,
    /// Whole keys.
    keys: Box<[u32; LINE_LEN]>,
}

impl Default for Cells {
    fn default() -> Self {
        Self { len: 0, indices: bytemuck::zeroed_box(), keys: bytemuck::zeroed_box() }
    }
}

impl Default for Across {
    fn default() -> Self {
        Self { xs: bytemuck::zeroed_box(), ys: bytemuck::zeroed_box(), keys: bytemuck::zeroed_box() }
    }
}

impl Cells {
    /// `len` cells along x or y, the `n`th of which is `index(n)`.
    #[cfg_attr(optimised, inline(always))]
    pub fn set(&mut self, hasher: &CellHasher, axis: usize, len: usize, index: impl Fn(usize) -> i64) {
        self.len = len;
        self.indices[..padded(len)].iter_mut().enumerate().for_each(|(n, out)| *out = index(n));
        self.finish(hasher, axis);
    }

    /// All of `own`, moved by each offset in turn.
    #[cfg_attr(optimised, inline(always))]
    pub fn set_beside(&mut self, hasher: &CellHasher, axis: usize, own: &[i64], offsets: Range<i64>) {
        self.len = 0;
        for offset in offsets {
            self.indices[self.len..].iter_mut().zip(own).for_each(|(out, x)| *out = x + offset);
            self.len += own.len();
        }
        self.finish(hasher, axis);
    }

    /// The same in 32-bit lanes, for cells that are counted from one origin and do not wrap. It gives only the keys.
    #[cfg_attr(optimised, inline(always))]
    pub fn set_keys_near(&mut self, hasher: &CellHasher, axis: usize, origin: i64, own: &[i32], offsets: Range<i64>) {
        assert!(hasher.moved == [0; 2] && hasher.hashed_axes == [0, 1], "only `set_beside` moves cells or swaps axes");
        self.len = 0;
        for offset in offsets {
            let (least, seed) = (origin + offset + i64::from(i32::MIN), hasher.octave.modern_seed);
            for (keys, own) in
                self.keys[self.len..].as_chunks_mut::<MAX_LANES>().0.iter_mut().zip(own.as_chunks::<MAX_LANES>().0)
            {
                let mut drawn = [0; MAX_LANES];
                for (key, &cell) in drawn.iter_mut().zip(own) {
                    let low = (least as u32).wrapping_add((cell ^ i32::MIN) as u32);
                    let high = ((least >> 32) as u32).wrapping_add(u32::from(low < least as u32));
                    *key = modern::axis_key_of_halves(axis as u32, [low, high], seed);
                }
                *keys = drawn;
                end_block();
            }
            self.len += own.len();
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn finish(&mut self, hasher: &CellHasher, axis: usize) {
        let (period, moved) = (hasher.octave.period[axis], *hasher.moved.get(axis).unwrap_or(&0));
        if period != 0 || moved != 0 {
            self.indices[..self.len].iter_mut().for_each(|index| *index = wrap(*index, period).wrapping_add(moved));
        }
        if hasher.needs_keys {
            let (axis, seed) = (*hasher.hashed_axes.get(axis).unwrap_or(&2), hasher.octave.modern_seed);
            for (keys, indices) in self.keys[..padded(self.len)]
                .as_chunks_mut::<MAX_LANES>()
                .0
                .iter_mut()
                .zip(self.indices.as_chunks::<MAX_LANES>().0)
            {
                let mut drawn = [0; MAX_LANES];
                for (key, &index) in drawn.iter_mut().zip(indices) {
                    *key = modern::axis_key(axis, index, seed);
                }
                *keys = drawn;
                end_block();
            }
        }
    }
}

/// Turns the indices of one octave's cells into what its hashes take.
#[derive(Clone, Copy)]
pub(crate) struct CellHasher<'a> {
    pub field: &'a LoweredField,
    pub octave: &'a Octave,
    /// Added to the cells' indices after wrapping.
    pub moved: [i64; 2],
    /// Whether anything is drawn from the modern hash's keys.
    pub needs_keys: bool,
    /// The axis that the modern hash takes x for, and y.
    pub hashed_axes: [u32; 2],
}

impl<'a> CellHasher<'a> {
    pub fn new(field: &'a LoweredField, octave: &'a Octave) -> Self {
        Self { field, octave, moved: [0; 2], needs_keys: field.structure.hash == Hash::Modern, hashed_axes: [0, 1] }
    }

    #[cfg_attr(optimised, inline(always))]
    fn layer_key(&self, z: i64) -> u32 {
        let Octave { period, modern_seed, .. } = self.octave;
        if self.field.structure.dims == 3 { modern::axis_key(2, wrap(z, period[2]), *modern_seed) } else { 0 }
    }

    /// The line of cells at these y and z indices.
    #[cfg_attr(optimised, inline(always))]
    pub fn line(&self, cells: &'a Cells, y: i64, z: i64) -> LineHasher<'a> {
        let Self { field, octave, .. } = *self;
        let y = wrap(y, octave.period[1]).wrapping_add(self.moved[1]);
        let key = modern::axis_key(self.hashed_axes[1], y, octave.modern_seed) ^ self.layer_key(z);
        LineHasher { field, octave, len: cells.len, xs: &cells.indices, ys: Ys::All(y), keys: &cells.keys, key }
    }

    /// Some of the lines at `ys`, end to end. Short lines would leave most of each vector idle.
    #[cfg_attr(optimised, inline(always))]
    pub fn lines(&self, xs: &Cells, ys: &Cells, lines: Range<usize>, z: i64, across: &'a mut Across) -> LineHasher<'a> {
        let (Self { field, octave, .. }, len) = (*self, lines.len() * xs.len);
        for (n, line) in lines.enumerate() {
            // Each line's padding is overwritten by the next.
            for x in (0..xs.len).step_by(MAX_LANES) {
                let (from, to) = (x..x + MAX_LANES, n * xs.len + x..n * xs.len + x + MAX_LANES);
                if self.needs_keys {
                    let (along, down) = (&xs.keys[from.clone()], ys.keys[line]);
                    across.keys[to.clone()]
                        .copy_from_slice(&std::array::from_fn::<_, MAX_LANES, _>(|n| along[n] ^ down));
                }
                if field.structure.hash != Hash::Modern {
                    across.xs[to.clone()].copy_from_slice(&xs.indices[from]);
                    across.ys[to].fill(ys.indices[line]);
                }
            }
        }
        let Across { xs, ys, keys } = across;
        LineHasher { field, octave, len, xs, ys: Ys::Each(ys), keys, key: self.layer_key(z) }
    }

    /// A line for `count` positions. It has all the cells along x, and takes `count` along y and z, from these places on,
    /// again for each of those.
    #[cfg_attr(optimised, inline(always))]
    pub fn line_through(
        &self,
        [xs, ys, zs]: &'a [Cells; 3],
        count: usize,
        [y, z]: [usize; 2],
        across: &'a mut Across,
    ) -> LineHasher<'a> {
        let Self { field, octave, .. } = *self;
        let is_solid = if field.structure.dims == 3 { !0 } else { 0 };
        for x in (0..xs.len).step_by(count) {
            if self.needs_keys {
                let shares = xs.keys[x..].iter().zip(ys.keys[y..].iter().zip(&zs.keys[z..]));
                across.keys[x..x + count]
                    .iter_mut()
                    .zip(shares)
                    .for_each(|(key, (x, (y, z)))| *key = x ^ y ^ z & is_solid);
            }
            if field.structure.hash != Hash::Modern {
                across.ys[x..x + count].copy_from_slice(&ys.indices[y..y + count]);
            }
        }
        LineHasher { field, octave, len: xs.len, xs: &xs.indices, ys: Ys::Each(&across.ys), keys: &across.keys, key: 0 }
    }
}

/// Cells that are ready to be hashed. Each method fills a line's planes from `first` on.
pub(crate) struct LineHasher<'a> {
    pub field: &'a LoweredField,
    octave: &'a Octave,
    pub len: usize,
    xs: &'a [i64; LINE_LEN],
    ys: Ys<'a>,
    /// Each cell's key is its own, xor the line's.
    keys: &'a [u32; LINE_LEN],
    key: u32,
}

#[derive(Clone, Copy)]
enum Ys<'a> {
    All(i64),
    Each(&'a [i64; LINE_LEN]),
}

/// Draws the first `len` cells, and on to the end of their last vector.
#[cfg_attr(optimised, inline(always))]
fn fill<const N: usize>(line: &mut Line, first: usize, len: usize, draw: impl Fn(usize) -> [f32; N]) {
    let planes = &mut line.0[first..first + N];
    for block in 0..padded(len) / MAX_LANES {
        let mut drawn = [[0.0; MAX_LANES]; N];
        for lane in 0..MAX_LANES {
            for (drawn, value) in drawn.iter_mut().zip(draw(block * MAX_LANES + lane)) {
                drawn[lane] = value;
            }
        }
        for (plane, drawn) in planes.iter_mut().zip(&drawn) {
            plane[block * MAX_LANES..][..MAX_LANES].copy_from_slice(drawn);
        }
        end_block();
    }
}

impl LineHasher<'_> {
    pub fn is_modern(&self) -> bool {
        self.field.structure.hash == Hash::Modern
    }

    /// Draws from each cell's x, y and the classic seed.
    #[cfg_attr(optimised, inline(always))]
    pub fn classic<const N: usize>(&self, line: &mut Line, first: usize, draw: impl Fn(i64, i64, i64) -> [f32; N]) {
        let seed = self.octave.classic_seed;
        match self.ys {
            Ys::All(y) => fill(
                line,
                first,
                self.len,
                #[cfg_attr(optimised, inline(always))]
                |n| draw(self.xs[n], y, seed),
            ),
            Ys::Each(ys) => fill(
                line,
                first,
                self.len,
                #[cfg_attr(optimised, inline(always))]
                |n| draw(self.xs[n], ys[n], seed),
            ),
        }
    }

    /// Draws from each cell's modern key.
    #[cfg_attr(optimised, inline(always))]
    pub fn modern<const N: usize>(&self, line: &mut Line, first: usize, draw: impl Fn(u32) -> [f32; N]) {
        fill(
            line,
            first,
            self.len,
            #[cfg_attr(optimised, inline(always))]
            |n| draw(self.keys[n] ^ self.key),
        );
    }

    /// As `modern`, but blends two keyframes' draws if the field evolves.
    #[cfg_attr(optimised, inline(always))]
    pub fn evolved<const N: usize>(&self, line: &mut Line, draw: impl Fn(u32) -> [f32; N]) {
        if !self.field.structure.evolves {
            return self.modern(line, 0, draw);
        }
        let Keyframes { keys, frac, sweep, .. } = self.octave.keyframes;
        self.modern::<N>(
            line,
            0,
            #[cfg_attr(optimised, inline(always))]
            |key| {
                let (frac, carried) = frac.overflowing_add(modern::stream(key, modern::STAGGER_STREAM));
                let [before, after] = if carried { [keys[1], keys[2]] } else { [keys[0], keys[1]] };
                let lean = if before < after { -0.5 } else { 0.5 } * (1.0 - sweep);
                let (mut blend, after, t) = (draw(key ^ before), draw(key ^ after), centred(frac));
                let eased = t * (1.5 - 2.0 * t * t) * sweep + lean;
                for (before, after) in blend.iter_mut().zip(after) {
                    *before = *before * (0.5 - eased) + after * (0.5 + eased);
                }
                blend
            },
        );
    }
}
