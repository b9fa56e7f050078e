//! Points that keep their distance, decided from the cells around alone, in whole numbers.
//!
//! Each cell of a lattice has one candidate, with a random place and strength. A cell is at least spacing / √2 wide, and
//! two candidates are rivals if they are within √2 cells. Those with no stronger rival stay, and their rivals go. Of what is
//! left, those with no stronger rival stay too. `shaders/shared/math.wgsl` has the same as `op_stays`.

use std::f64::consts::SQRT_2;

use super::modern::of_pair;
use crate::error::{Result, refuse, show};

/// The cells after which the pattern repeats, if it does not tile.
pub const ENDLESS_PERIOD: i32 = 1 << 21;
/// A lattice that tiles has a period under this, so that one f32 can hold it and an index.
pub const PERIOD_LIMIT: i32 = 2048;
/// A candidate's fate depends on the cells within this many of its own.
pub const REACH: i32 = 6;

/// Rivals are found from places that are rounded down to this many bits.
const PLACE_BITS: u32 = 11;
/// √2 cells in those units, and 2 more for the rounding.
const RIVAL_DISTANCE: i32 = 2899;

/// The lattice's cells in one of the view's. It is a short decimal, which stays exact far out.
pub fn frequency(spacing: f64) -> f64 {
    let most = 0.9999 * SQRT_2 / spacing;
    let places = 3 - libm::log10(most).floor() as i32;
    let unit = 10i64.pow(places.unsigned_abs()) as f64;
    if places < 0 { (most / unit).floor() * unit } else { (most * unit).floor() / unit }
}

/// The cells across an image that tiles after this length, or 0 for a length of 0.
pub fn period(length: f64, spacing: f64) -> Result<i32> {
    let (cells, per_cell) = ((length * frequency(spacing)) as i32, frequency(spacing));
    if length > 0.0 && !(2..PERIOD_LIMIT).contains(&cells) {
        refuse!(
            "to tile, the image must be from 1.5 to 1400 times as long as the spacing, and it is {} times",
            show((length * per_cell / SQRT_2 * 100.0).round() / 100.0)
        );
    }
    Ok(cells)
}

/// What `hash` in an expression gives, in units of 2⁻²⁴.
fn hash(a: f32, b: f32) -> u32 {
    of_pair([a.to_bits(), b.to_bits()]) >> 8
}

fn unit(bits: u32) -> f32 {
    bits as f32 / (1 << 24) as f32
}

#[derive(Clone, Copy)]
pub struct Candidate {
    strength: u32,
    /// In its cell, in units of 2⁻²⁴.
    pub place: [u32; 2],
}

impl Candidate {
    /// The indices are within a period.
    pub fn new([column, row]: [i32; 2], seed: u32) -> Self {
        let strength = hash(unit(hash(seed as f32, column as f32)), row as f32);
        Self { strength, place: [0.0, 1.0].map(|n| hash(unit(strength), n)) }
    }

    /// It is kept where the density is above this.
    pub fn luck(&self) -> f32 {
        unit(hash(unit(self.strength), 2.0))
    }
}

/// Whether the candidate at 0,0 stays. `at` gives any other by its cell's offset.
#[inline(always)]
pub fn stays(at: impl Fn([i32; 2]) -> Candidate + Copy) -> bool {
    let is_best = |cell| stronger_rivals(at, cell).next().is_none();
    stronger_rivals(at, [0; 2]).all(|rival| stronger_rivals(at, rival).any(is_best))
}

#[inline(always)]
fn stronger_rivals(at: impl Fn([i32; 2]) -> Candidate, cell: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    let own = at(cell);
    (0..25).filter_map(move |n| {
        let offset = [n % 5 - 2, n / 5 - 2];
        let beside = [cell[0] + offset[0], cell[1] + offset[1]];
        let other = at(beside);
        let rounded = |candidate: Candidate, axis: usize| (candidate.place[axis] >> (24 - PLACE_BITS)) as i32;
        let [x, y] = [0, 1].map(|axis| (offset[axis] << PLACE_BITS) + rounded(other, axis) - rounded(own, axis));
        // Of two that are as strong, the later cell's wins.
        let is_stronger = other.strength + u32::from(n > 12) > own.strength;
        (is_stronger & (x * x + y * y < RIVAL_DISTANCE * RIVAL_DISTANCE)).then_some(beside)
    })
}

/// [`Func::Stays`](crate::graph::Func).
pub fn stays_as_term([column, row, seed]: [f32; 3]) -> bool {
    let axes = [column, row].map(|packed| match packed.clamp(-1e7, 1e7) as i32 {
        index @ 0.. => [index, ENDLESS_PERIOD],
        tiled => [-tiled % PERIOD_LIMIT, (-tiled / PERIOD_LIMIT).max(1)],
    });
    let cell = |offset: [i32; 2]| [0, 1].map(|n| (axes[n][0] + offset[n]).rem_euclid(axes[n][1]));
    seed >= 0.0 && stays(|offset| Candidate::new(cell(offset), seed as u32))
}
