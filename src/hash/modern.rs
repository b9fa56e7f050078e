//! The modern hash: a seed is mixed once per octave, a cell is mixed into a key, and a key gives any number of streams.

use super::{GOLDEN_32, GOLDEN_64, murmur_finalise};

/// The axis number that keyframes of `evolve` hash as.
pub const TIME_AXIS: u32 = 3;
/// The stream that gives a cell its own head start on the keyframes.
pub const STAGGER_STREAM: u32 = u32::MAX;

#[inline(always)]
fn mix(mut h: u32) -> u32 {
    h = (h ^ h >> 16).wrapping_mul(0x85EB_CA6B);
    h = (h ^ h >> 13).wrapping_mul(0xC2B2_AE35);
    h ^ h >> 16
}

pub fn octave_seed(seed: i64, octave: usize) -> i64 {
    let step = |h: u64, n: u64| murmur_finalise(h.wrapping_add(GOLDEN_64.wrapping_mul(n)));
    step(step(seed as u64, 1), octave as u64 + 1) as i64
}

/// The seed of a recipe's node that has one of its own.
pub fn node_seed(view: i64, node: i64) -> i64 {
    murmur_finalise(murmur_finalise(view as u64 ^ GOLDEN_64).wrapping_add(GOLDEN_64.wrapping_mul(node as u64))) as i64
}

/// The same in 24 bits, which an f32 holds.
pub fn short_seed(view: i64, node: i64) -> u32 {
    node_seed(view, node) as u32 >> 8
}

/// One axis's share of a key. Shares are combined by xor, so a row or column of cells needs this only once.
#[inline(always)]
pub fn axis_key(axis: u32, index: i64, seed: i64) -> u32 {
    axis_key_of_halves(axis, [index as u32, (index >> 32) as u32], seed)
}

/// The same from the index's low and high 32 bits.
#[inline(always)]
pub fn axis_key_of_halves(axis: u32, [low, high]: [u32; 2], seed: i64) -> u32 {
    let (low, high) = (mix(low ^ seed as u32), high.wrapping_mul(0x2C1B_3C6D));
    let salt = ((seed >> 32) as u32).wrapping_add(axis.wrapping_mul(GOLDEN_32));
    mix(low.wrapping_add(high).wrapping_add(salt))
}

pub fn key(cell: &[i64], seed: i64) -> u32 {
    (0..).zip(cell).fold(0, |key, (axis, &index)| key ^ axis_key(axis, index, seed))
}

/// What `hash` in an expression makes of two numbers' bits.
#[inline(always)]
pub fn of_pair([first, second]: [u32; 2]) -> u32 {
    mix(mix(first.wrapping_add(GOLDEN_32)).wrapping_add(second))
}

/// A random number in units of 2⁻³².
#[inline(always)]
pub fn stream(key: u32, n: u32) -> u32 {
    mix(key.wrapping_add(n.wrapping_mul(GOLDEN_32)))
}
