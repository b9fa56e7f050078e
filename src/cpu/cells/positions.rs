//! Positions that do not lie on a lattice's grid: warped or rotated pixels, and a caller's own points.

use crate::cpu::simd::tile::{MAX_LANES, Row, TILE_WIDTH, evenly_spaced};
use crate::fields::layers::MAX_WARP_CELLS;
use crate::fixed::Fixed;
use crate::plan::lower::Octave;

/// Where a row of values is evaluated: at `len` pixels from `first` along x, or at the caller's own points.
#[derive(Clone, Copy)]
pub(crate) enum Places<'a> {
    Row { first: [i64; 3], len: usize },
    Points(&'a [[Fixed; 3]]),
}

impl Places<'_> {
    pub fn len(&self) -> usize {
        match *self {
            Self::Row { len, .. } => len,
            Self::Points(points) => points.len(),
        }
    }
}

/// A row's positions on one lattice, by axis. The last is repeated to fill a vector.
pub(crate) struct Positions {
    pub len: usize,
    pub cell: Box<[[i64; TILE_WIDTH]; 3]>,
    pub frac: Box<[[u32; TILE_WIDTH]; 3]>,
}

impl Default for Positions {
    fn default() -> Self {
        Self { len: 0, cell: bytemuck::zeroed_box(), frac: bytemuck::zeroed_box() }
    }
}

/// Adds a number in units of 2⁻³² to a position.
#[inline(always)]
fn moved(cell: i64, frac: u32, by: i64) -> (i64, u32) {
    let sum = i64::from(frac) + by;
    (cell + (sum >> 32), sum as u32)
}

impl Positions {
    /// Points must be as the node sees them. `warp` is in the node's cells.
    #[inline(always)]
    pub fn place(&mut self, octave: &Octave, dims: usize, places: Places, warp: Option<[&Row; 3]>) {
        let (len, mapping) = (places.len(), &octave.mapping);
        self.len = len;
        for axis in 0..dims {
            let (cells, fracs) = (&mut self.cell[axis], &mut self.frac[axis]);
            let slots = cells[..len].iter_mut().zip(fracs.iter_mut());
            let split = |position: Fixed| (position.cell(), (position.frac() >> 32) as u32);
            match places {
                Places::Row { first, .. } => {
                    let step = [mapping.axes[0].step, mapping.skew[1], Fixed::ZERO][axis];
                    slots
                        .zip(evenly_spaced(mapping.at(first)[axis], step))
                        .for_each(|((cell, frac), at)| (*cell, *frac) = at);
                }
                Places::Points(points) => {
                    for ((cell, frac), point) in slots.zip(points) {
                        (*cell, *frac) = split(point[axis].scaled(octave.factor[axis]) + octave.shift[axis]);
                    }
                }
            }
            if let Some(warp) = warp {
                // Added to this, a number within ±2¹⁹ ends in the f64's low bits, in units of 2⁻³².
                const MAGIC: f64 = (3 << 19) as f64;
                let warp_scale = octave.warp_scale[axis];
                for ((cell, frac), by) in cells[..len].iter_mut().zip(fracs.iter_mut()).zip(&warp[axis].0) {
                    let by = f64::from((by * warp_scale).clamp(-MAX_WARP_CELLS, MAX_WARP_CELLS));
                    (*cell, *frac) = moved(*cell, *frac, (by + MAGIC).to_bits() as i64 - MAGIC.to_bits() as i64);
                }
            }
            let (spare, last) = (len..len.next_multiple_of(MAX_LANES), (cells[len - 1], fracs[len - 1]));
            cells[spare.clone()].fill(last.0);
            fracs[spare].fill(last.1);
        }
    }

    /// Becomes other positions, moved by so many half cells along each axis.
    #[inline(always)]
    pub fn shift_from(&mut self, other: &Self, halves: [i64; 3]) {
        self.len = other.len;
        for (axis, halves) in halves.into_iter().enumerate() {
            for x in 0..other.len.next_multiple_of(MAX_LANES).min(TILE_WIDTH) {
                (self.cell[axis][x], self.frac[axis][x]) =
                    moved(other.cell[axis][x], other.frac[axis][x], halves << 31);
            }
        }
    }
}
