//! Places on one octave's lattice, a row at a time, in 32-bit lanes.
//!
//! A position is a cell and a 32-bit fraction. The cell is counted from an origin that the whole tile shares, unless
//! the tile is too wide for that, and each position has its own. Either way the fraction has the same bits.

use fearless_simd::prelude::*;

use super::places::{Places, Points};
use crate::cpu::simd::tile::{MAX_LANES, TILE_WIDTH, end_block};
use crate::fields::layers::MAX_WARP_CELLS;
use crate::fixed::Fixed;
use crate::plan::lower::Octave;

/// The most cells that a tile can cross and still share an origin.
const MOST_SHARED_CELLS: i64 = 1 << 29;
/// Added to this, a number within ±2¹⁹ ends in the f64's low bits, in units of 2⁻³².
const TO_FIXED: f64 = (3 << 19) as f64;
/// How far a point's offset may go on any lattice, in its cells, to be right to 2⁻³².
pub(crate) const MOST_OFFSET_CELLS: f64 = (1 << 18) as f64;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([i32; TILE_WIDTH]);

impl Lanes {
    #[cfg_attr(optimised, inline(always))]
    fn load<S: Simd>(&self, simd: S, x: usize) -> S::i32s {
        S::i32s::from_slice(simd, &self.0[x..x + S::i32s::LEN])
    }

    #[cfg_attr(optimised, inline(always))]
    fn store<S: Simd>(&mut self, x: usize, value: S::i32s) {
        value.store_slice(&mut self.0[x..x + S::i32s::LEN]);
    }
}

/// A fraction, less ½, so that fractions compare as signed numbers.
#[cfg_attr(optimised, inline(always))]
fn signed(bits: u32) -> i32 {
    (bits ^ 1 << 31) as i32
}

/// One axis of a row of positions.
struct Along {
    origin: i64,
    /// The tile's first pixel, from the origin.
    start: Fixed,
    /// From the origin, and from `own_origins` too where the tile is too wide to share one.
    cell: Lanes,
    own_origins: [i64; TILE_WIDTH],
    /// In units of 2⁻³², from the middle of the cell.
    within: Lanes,
    /// What each column adds to its row's position: cells, and the high and low halves of the fraction.
    columns: [Lanes; 3],
    /// For points that share an anchor.
    of_points: OfPoints,
}

/// The last position of a row is repeated to fill a vector.
pub(crate) struct Positions {
    pub len: usize,
    /// If the tile shares an origin, the least and the greatest cell from it along each axis.
    pub bounds: Option<[[i32; 2]; 3]>,
    dims: usize,
    axes: Box<[Along; 3]>,
}

impl Default for Positions {
    fn default() -> Self {
        let zeros = Lanes([0; _]);
        let along = |()| Along {
            origin: 0,
            start: Fixed::ZERO,
            cell: zeros,
            own_origins: [0; _],
            within: zeros,
            columns: [zeros; 3],
            of_points: OfPoints::default(),
        };
        Self { len: 0, bounds: None, dims: 2, axes: Box::new([(); 3].map(along)) }
    }
}

/// From one pixel of a row to the next, along an axis of the lattice.
fn step_across(octave: &Octave, axis: usize) -> Fixed {
    [octave.mapping.axes[0].step, octave.mapping.skew[1], Fixed::ZERO][axis]
}

fn step_down(octave: &Octave, axis: usize, places: &Places) -> Fixed {
    if places.repeats_a_row {
        Fixed::ZERO
    } else {
        [octave.mapping.skew[0], octave.mapping.axes[1].step, Fixed::ZERO][axis]
    }
}

/// One axis of a lattice, for points: an anchor's exact place, plus what the offsets add.
#[derive(Clone, Copy, Default)]
struct OfPoints {
    /// What multiplies the offset along this axis, and along the one beside it.
    by: [f64; 2],
    /// The anchor's fraction, plus [`TO_FIXED`].
    start: f64,
    origin: i64,
}

impl OfPoints {
    #[cfg_attr(optimised, inline(always))]
    fn new(octave: &Octave, points: &Points, axis: usize, anchor: usize) -> Self {
        let at = points.anchors[anchor][axis].scaled(octave.factor[axis]) + octave.shift[axis];
        let start = f64::from_bits(TO_FIXED.to_bits() + (at.frac() >> 32));
        Self {
            by: [axis, beside(axis)].map(|along| points.matrix[axis][along] * octave.scale[axis]),
            start,
            origin: at.cell(),
        }
    }

    /// The cell from the origin, and where it is in that.
    #[cfg_attr(optimised, inline(always))]
    fn at(&self, offsets: [f64; 2]) -> (i32, i32) {
        let bits = offsets[0].mul_add(self.by[0], offsets[1].mul_add(self.by[1], self.start)).to_bits();
        (((bits >> 32) as i32).wrapping_sub((TO_FIXED.to_bits() >> 32) as i32), signed(bits as u32))
    }
}

/// The axis that a rotation mixes with this one. Nothing is mixed with z.
fn beside(axis: usize) -> usize {
    usize::from(axis == 0)
}

impl Positions {
    /// Starts on a tile. Points must be as the node sees them.
    pub fn start(&mut self, octave: &Octave, dims: usize, places: &Places) {
        let mut bounds = Some([[0; 2]; 3]);
        (self.len, self.dims) = (places.width(), dims);
        for (axis, along) in self.axes[..dims].iter_mut().enumerate() {
            let cells = match &places.points {
                None => along.start_on_pixels(octave, axis, places),
                Some(points) => along.start_on_points(octave, axis, points),
            };
            let [back, forward] = places.warp.as_ref().map_or([0; 2], |warp| {
                let [least, greatest] =
                    warp[axis].span.map(|by| (by * octave.warp_scale(axis)).clamp(-MAX_WARP_CELLS, MAX_WARP_CELLS));
                [least.floor() as i32, greatest.ceil() as i32]
            });
            bounds = bounds.zip(cells).map(|(mut bounds, [low, high])| {
                bounds[axis] = [low + back, high + forward];
                bounds
            });
        }
        self.bounds = bounds;
    }

    /// Moves on to row `y` of that tile.
    #[inline(never)]
    pub fn place<S: Simd>(&mut self, simd: S, octave: &Octave, places: &Places, y: usize) {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || {
                for (axis, along) in self.axes[..self.dims].iter_mut().enumerate() {
                    match (&places.points, self.bounds) {
                        (None, Some(_)) => {
                            along.place_pixels(simd, octave, axis, places, y);
                            continue;
                        }
                        (Some(points), Some(_)) => along.place_points(axis, points, [self.len, y]),
                        (_, None) => along.place_apart(octave, axis, places, y),
                    }
                    if places.warp.is_some() {
                        along.finish(
                            simd,
                            (octave, axis, places, y),
                            #[cfg_attr(optimised, inline(always))]
                            |along, x| [along.cell.load(simd, x), along.within.load(simd, x)],
                        );
                    }
                }
            },
        );
    }

    /// Starts on the same tile as `other`, half a cell back along every axis.
    pub fn start_half_back(&mut self, other: &Self) {
        let widened = |bounds: [[i32; 2]; 3]| {
            [0, 1, 2].map(|axis| [bounds[axis][0] - i32::from(axis < other.dims), bounds[axis][1]])
        };
        (self.len, self.dims, self.bounds) = (other.len, other.dims, other.bounds.map(widened));
        self.axes.iter_mut().zip(other.axes.iter()).for_each(|(along, other)| along.origin = other.origin);
    }

    /// Moves on to the same row as `other`.
    #[cfg_attr(optimised, inline(always))]
    pub fn place_half_back<S: Simd>(&mut self, simd: S, other: &Self) {
        let len = self.len.next_multiple_of(MAX_LANES).min(TILE_WIDTH);
        for (along, other) in self.axes[..self.dims].iter_mut().zip(other.axes.iter()) {
            for x in (0..len / S::i32s::LEN).map(|n| n * S::i32s::LEN) {
                let within = other.within.load(simd, x);
                along.cell.store::<S>(x, other.cell.load(simd, x) + (within >> 31));
                along.within.store::<S>(x, within ^ i32::MIN);
            }
            if self.bounds.is_none() {
                along.own_origins[..len].copy_from_slice(&other.own_origins[..len]);
            }
        }
    }

    /// The cell that [`Positions::bounds`] count from.
    pub fn origin(&self, axis: usize) -> i64 {
        self.axes[axis].origin
    }

    /// Counted from the origin, if the tile shares one.
    #[cfg_attr(optimised, inline(always))]
    pub fn near_cells(&self, axis: usize) -> &[i32; TILE_WIDTH] {
        &self.axes[axis].cell.0
    }

    /// The cells of some positions, from the one at `x` on.
    #[cfg_attr(optimised, inline(always))]
    pub fn cells(&self, axis: usize, x: usize, out: &mut [i64]) {
        let Along { origin, cell, own_origins, .. } = &self.axes[axis];
        let cells = out.iter_mut().zip(&cell.0[x..]);
        match self.bounds {
            Some(_) => cells.for_each(|(out, &cell)| *out = origin.wrapping_add(cell.into())),
            None => cells.zip(&own_origins[x..]).for_each(|((out, &cell), own)| *out = own.wrapping_add(cell.into())),
        }
    }

    /// Where each is in its cell, in units of 2⁻³² from the middle.
    #[cfg_attr(optimised, inline(always))]
    pub fn within(&self, axis: usize) -> &[i32; TILE_WIDTH] {
        &self.axes[axis].within.0
    }

    /// One position, for a kernel that takes them singly.
    pub fn at(&self, axis: usize, x: usize) -> Fixed {
        let mut cell = [0];
        self.cells(axis, x, &mut cell);
        Fixed::new(cell[0], u64::from(signed(self.axes[axis].within.0[x] as u32) as u32) << 32)
    }
}

impl Along {
    /// Returns the least and the greatest cell, if they are near enough to share an origin.
    fn start_on_pixels(&mut self, octave: &Octave, axis: usize, places: &Places) -> Option<[i32; 2]> {
        let (start, across, down) =
            (octave.mapping.at(places.tile.corner)[axis], step_across(octave, axis), step_down(octave, axis, places));
        let ways = [(across, places.width()), (down, places.height())];
        if ways.iter().any(|(step, _)| step.cell().abs() >= MOST_SHARED_CELLS / TILE_WIDTH as i64) {
            return None;
        }
        self.origin = start.cell();
        let start = start - Fixed::whole(self.origin);
        self.start = start;
        if across != Fixed::ZERO {
            // Where every row is alike, the columns hold the whole position.
            let (mut at, [cells, high, low]) =
                (if down == Fixed::ZERO { start } else { Fixed::ZERO }, &mut self.columns);
            for x in 0..places.width().next_multiple_of(MAX_LANES).min(TILE_WIDTH) {
                cells.0[x] = at.cell() as i32;
                (high.0[x], low.0[x]) = (signed((at.frac() >> 32) as u32), signed(at.frac() as u32));
                at = at + if x + 1 < places.width() { across } else { Fixed::ZERO };
            }
        }
        let [a, b] = ways.map(|(step, len)| step.times(len as i64 - 1));
        Some([Fixed::min, Fixed::max].map(|end| (start + end(a, Fixed::ZERO) + end(b, Fixed::ZERO)).cell() as i32))
    }

    fn start_on_points(&mut self, octave: &Octave, axis: usize, points: &Points) -> Option<[i32; 2]> {
        let lattice = (points.anchors.len() == 1).then(|| OfPoints::new(octave, points, axis, 0))?;
        let (own, other) = (points.spans[axis], points.spans[beside(axis)]);
        let end = |n: usize| {
            lattice.at([own[n ^ usize::from(lattice.by[0] < 0.0)], other[n ^ usize::from(lattice.by[1] < 0.0)]]).0
        };
        (self.origin, self.of_points) = (lattice.origin, lattice);
        Some([end(0), end(1)])
    }

    #[cfg_attr(optimised, inline(always))]
    fn place_pixels<S: Simd>(&mut self, simd: S, octave: &Octave, axis: usize, places: &Places, y: usize) {
        let (job, down) = ((octave, axis, places, y), step_down(octave, axis, places));
        if down == Fixed::ZERO && step_across(octave, axis) != Fixed::ZERO {
            return self.finish(
                simd,
                job,
                #[cfg_attr(optimised, inline(always))]
                |along, x| [along.columns[0].load(simd, x), along.columns[1].load(simd, x)],
            );
        }
        let row = self.start + down.times(y as i64);
        let (cell, high, low) = (row.cell() as i32, (row.frac() >> 32) as u32, row.frac() as u32);
        if step_across(octave, axis) == Fixed::ZERO {
            let same = [S::i32s::splat(simd, cell), S::i32s::splat(simd, signed(high))];
            return self.finish(
                simd,
                job,
                #[cfg_attr(optimised, inline(always))]
                |_, _| same,
            );
        }
        self.finish(
            simd,
            job,
            #[cfg_attr(optimised, inline(always))]
            |Along { columns, .. }, x| {
                // A mask is −1 where it is true, so taking one away adds a carry.
                let column = columns[1].load(simd, x);
                let sum = column + high as i32;
                let within = sum - columns[2].load(simd, x).simd_gt(signed(!low)).to_vector();
                let carries = sum.simd_lt(column).to_vector() + within.simd_lt(sum).to_vector();
                [columns[0].load(simd, x) + cell - carries, within]
            },
        );
    }

    #[cfg_attr(optimised, inline(always))]
    fn place_points(&mut self, axis: usize, points: &Points, [len, y]: [usize; 2]) {
        let (lattice, padded) = (self.of_points, len.next_multiple_of(MAX_LANES));
        let (own, other) =
            (&points.offsets[axis][y * len..][..padded], &points.offsets[beside(axis)][y * len..][..padded]);
        let out =
            self.cell.0.as_chunks_mut::<MAX_LANES>().0.iter_mut().zip(self.within.0.as_chunks_mut::<MAX_LANES>().0);
        for (out, (own, other)) in out.zip(own.as_chunks::<MAX_LANES>().0.iter().zip(other.as_chunks::<MAX_LANES>().0))
        {
            let (mut cells, mut within) = ([0; MAX_LANES], [0; MAX_LANES]);
            for n in 0..MAX_LANES {
                (cells[n], within[n]) = lattice.at([own[n], other[n]]);
            }
            (*out.0, *out.1) = (cells, within);
            end_block();
        }
    }

    /// One at a time, for a tile that is too wide to share an origin.
    #[cfg_attr(optimised, inline(always))]
    fn place_apart(&mut self, octave: &Octave, axis: usize, places: &Places, y: usize) {
        let (len, step) = (places.width(), step_across(octave, axis));
        let start = octave.mapping.at(places.tile.corner)[axis] + step_down(octave, axis, places).times(y as i64);
        for x in 0..len.next_multiple_of(MAX_LANES) {
            let (origin, (cell, within)) = match &places.points {
                None => {
                    let at = start + step.times(x.min(len - 1) as i64);
                    (at.cell(), (0, signed((at.frac() >> 32) as u32)))
                }
                Some(points) => {
                    let n = (y * len + x).min(points.anchors.len() - 1);
                    let lattice = OfPoints::new(octave, points, axis, n);
                    (lattice.origin, lattice.at([points.offsets[axis][n], points.offsets[beside(axis)][n]]))
                }
            };
            (self.own_origins[x], self.cell.0[x], self.within.0[x]) = (origin, cell, within);
        }
    }

    /// Stores a row, moved by its warp. `unmoved` gives a vector's cells and fractions.
    #[cfg_attr(optimised, inline(always))]
    fn finish<S: Simd>(
        &mut self,
        simd: S,
        (octave, axis, places, y): (&Octave, usize, &Places, usize),
        unmoved: impl Fn(&Self, usize) -> [S::i32s; 2],
    ) {
        // A move is in units of 2⁻³¹ cells. Added to this, its nearest whole number of cells ends in the f32's low bits.
        const UNITS: f32 = (1u32 << 31) as f32;
        const TO_WHOLE: f32 = (3 << 22) as f32 * UNITS;
        let vectors =
            (0..places.width().next_multiple_of(MAX_LANES).min(TILE_WIDTH) / S::f32s::LEN).map(|n| n * S::f32s::LEN);
        let Some(warp) = &places.warp else {
            for x in vectors {
                let [cell, within] = unmoved(self, x);
                self.cell.store::<S>(x, cell);
                self.within.store::<S>(x, within);
            }
            return;
        };
        let (moves, scale, most) = (&warp[axis].plane[y], octave.warp_scale(axis) * UNITS, MAX_WARP_CELLS * UNITS);
        for x in vectors {
            let ([cell, within], by) = (unmoved(self, x), (moves.load(simd, x) * scale).max(-most).min(most));
            let whole = by + TO_WHOLE;
            let rest = (by - (whole - TO_WHOLE)).to_int::<S::i32s>();
            let moved = within + rest + rest;
            let whole = whole.bitcast::<S::i32s>() - TO_WHOLE.to_bits() as i32 + (rest >> 31);
            self.cell.store::<S>(x, cell + whole - moved.simd_lt(within).to_vector());
            self.within.store::<S>(x, moved);
        }
    }
}
