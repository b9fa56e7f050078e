//! The graph's functions over a row of f32s; `graph/func.rs` defines them. They are written for one lane with no
//! branches that cannot become selects, and with polynomials of their own, so they vectorise and round alike everywhere.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, SQRT_2, TAU};

use fearless_simd::Simd;

use super::tile::{MAX_LANES, TILE_WIDTH};
use crate::graph::{self, Func};

const HUGE: f32 = graph::HUGE as f32;
const TINY: f32 = graph::TINY as f32;
const BLOCKS: usize = TILE_WIDTH / MAX_LANES;

/// A row of values, or one block of them that stands for every block.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    blocks: &'a [[f32; MAX_LANES]; BLOCKS],
    mask: usize,
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn each(row: &'a [f32]) -> Self {
        Self { blocks: row.as_chunks().0.first_chunk().expect("it is a row long"), mask: BLOCKS - 1 }
    }

    #[inline(always)]
    pub fn same(row: &'a [f32]) -> Self {
        Self { mask: 0, ..Self::each(row) }
    }

    #[inline(always)]
    pub fn get(&self, block: usize) -> [f32; MAX_LANES] {
        self.blocks[(block & self.mask) % BLOCKS]
    }
}

/// `out` must be a whole number of blocks.
pub(super) fn call<S: Simd>(simd: S, func: Func, arguments: [Lanes; 3], out: &mut [f32]) {
    macro_rules! each {
        ($($name:ident($a:pat, $b:pat, $c:pat) => $value:expr,)+) => {
            match func {
                $(Func::$name => simd.vectorize(#[inline(always)] || {
                    for (n, out) in out.as_chunks_mut::<MAX_LANES>().0.iter_mut().enumerate() {
                        let (a, b, c) = (arguments[0].get(n), arguments[1].get(n), arguments[2].get(n));
                        for lane in 0..MAX_LANES {
                            let ($a, $b, $c) = (a[lane], b[lane], c[lane]);
                            out[lane] = $value;
                        }
                    }
                }),)+
            }
        };
    }
    each! {
        Add(a, b, _) => held(a + b),
        Sub(a, b, _) => held(a - b),
        Mul(a, b, _) => held(a * b),
        Div(a, b, _) => pick(is_zero(b), 0.0, held(a / b)),
        MulAdd(a, b, c) => held(a * b + c),
        Min(a, b, _) => min(a, b),
        Max(a, b, _) => max(a, b),
        Abs(a, _, _) => a.abs(),
        Floor(a, _, _) => a.floor(),
        Fract(a, _, _) => min(a - a.floor(), 1.0f32.next_down()),
        Mod(a, b, _) => modulo(a, b),
        Sqrt(a, _, _) => max(a, 0.0).sqrt(),
        Pow(a, b, _) => pow(a, b),
        Exp(a, _, _) => exp2(a * LOG2_E),
        Log(a, _, _) => pick(a < TINY, 0.0, log2(a) * LN_2),
        Sin(a, _, _) => sin_turns(a * (1.0 / TAU)),
        Cos(a, _, _) => sin_turns(0.25 - near_zero(a * (1.0 / TAU)).abs()),
        Atan2(a, b, _) => atan2(a, b),
        Less(a, b, _) => pick(a < b, 1.0, 0.0),
        AtMost(a, b, _) => pick(a <= b, 1.0, 0.0),
        Equal(a, b, _) => pick(a == b, 1.0, 0.0),
        If(a, b, c) => pick(a != 0.0, b, c),
        Clamp(a, b, c) => min(max(a, b), c),
        Mix(a, b, c) => held(a * (1.0 - c) + b * c),
        Steepness(a, _, _) => pick(is_zero(a), HUGE, 1.0 / a),
        Rise(a, b, c) => rise(a, b, c),
        SmoothRise(a, b, c) => rise(a, b, c) * rise(a, b, c) * (3.0 - 2.0 * rise(a, b, c)),
    }
}

#[inline(always)]
fn pick(condition: bool, a: f32, b: f32) -> f32 {
    if condition { a } else { b }
}

/// `f32::min` and `max` spend instructions on NaN, which cannot occur here.
#[inline(always)]
pub(super) fn min(a: f32, b: f32) -> f32 {
    pick(a < b, a, b)
}

#[inline(always)]
pub(super) fn max(a: f32, b: f32) -> f32 {
    pick(a > b, a, b)
}

#[inline(always)]
fn held(value: f32) -> f32 {
    min(max(value, -HUGE), HUGE)
}

#[inline(always)]
fn is_zero(value: f32) -> bool {
    value.abs() < TINY
}

#[inline(always)]
fn rise(x: f32, start: f32, steepness: f32) -> f32 {
    min(max((x - start) * steepness, 0.0), 1.0)
}

#[inline(always)]
fn modulo(a: f32, b: f32) -> f32 {
    let (sign, size) = (pick(b < 0.0, -1.0, 1.0), b.abs());
    let rest = a * sign - size * (a / b).floor();
    // The quotient may have rounded across a whole number.
    let rest = rest + pick(rest < 0.0, size, 0.0);
    let rest = rest - pick(rest >= size, size, 0.0);
    pick(is_zero(b), 0.0, min(max(rest, 0.0), size) * sign)
}

/// Less the nearest whole number.
#[inline(always)]
fn near_zero(turns: f32) -> f32 {
    turns - turns.round_ties_even()
}

#[inline(always)]
fn sin_turns(turns: f32) -> f32 {
    let turns = near_zero(turns);
    let x = min(max(turns, -0.5 - turns), 0.5 - turns) * TAU;
    let z = x * x;
    x - x * z * (1.0 / 6.0 - z * (1.0 / 120.0 - z * (1.0 / 5040.0 - z * (1.0 / 362_880.0 - z * (1.0 / 39_916_800.0)))))
}

#[inline(always)]
fn exp2(power: f32) -> f32 {
    // Added to this, a small whole number ends in the low bits.
    const MAGIC: f32 = (3 << 22) as f32;
    let power = min(max(power, -126.0), 60.0);
    let whole = power + MAGIC;
    let x = (power - (whole - MAGIC)) * LN_2;
    let series =
        1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0))))));
    min(series * f32::from_bits(whole.to_bits().wrapping_add(127) << 23), HUGE)
}

/// Of a positive number.
#[inline(always)]
fn log2(value: f32) -> f32 {
    let exponent = (value.to_bits().wrapping_sub((SQRT_2 / 2.0).to_bits()) as i32) >> 23;
    let mantissa = f32::from_bits(value.to_bits().wrapping_sub((exponent << 23) as u32));
    let x = (mantissa - 1.0) / (mantissa + 1.0);
    let z = x * x;
    exponent as f32 + 2.0 * LOG2_E * x * (1.0 + z * (1.0 / 3.0 + z * (1.0 / 5.0 + z * (1.0 / 7.0))))
}

#[inline(always)]
fn pow(base: f32, exponent: f32) -> f32 {
    let size = exp2(exponent * log2(base.abs()));
    let half = exponent * 0.5;
    let sign = pick(exponent.floor() != exponent, 0.0, pick(half.floor() == half, 1.0, -1.0));
    pick(is_zero(base), pick(is_zero(exponent), 1.0, 0.0), size * pick(base < 0.0, sign, 1.0))
}

#[inline(always)]
fn atan2(y: f32, x: f32) -> f32 {
    let (low, high) = (min(y.abs(), x.abs()), max(y.abs(), x.abs()));
    // Past 22.5 degrees, the angle is measured from 45.
    let is_steep = low > (SQRT_2 - 1.0) * high;
    let t = pick(is_steep, low - high, low) / pick(is_steep, low + high, high);
    let z = t * t;
    let series = 1.0
        - z * (1.0 / 3.0 - z * (1.0 / 5.0 - z * (1.0 / 7.0 - z * (1.0 / 9.0 - z * (1.0 / 11.0 - z * (1.0 / 13.0))))));
    let angle = t * series + pick(is_steep, PI / 4.0, 0.0);
    let angle = pick(y.abs() > x.abs(), FRAC_PI_2 - angle, angle);
    let angle = pick(x < 0.0, PI - angle, angle);
    pick(is_zero(high), 0.0, pick(y < 0.0, -angle, angle))
}
