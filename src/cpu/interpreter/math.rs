//! The graph's long functions, over a row of f32s; `graph/func.rs` defines them. They have polynomials of their own, so
//! that they round alike everywhere.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, SQRT_2, TAU};

use fearless_simd::prelude::*;

use super::memory::Memory;
use crate::cpu::simd::tile::{MAX_LANES, TILE_WIDTH};
use crate::graph::{self, Func};
use crate::hash::GOLDEN_32;

pub(crate) const HUGE: f32 = graph::HUGE as f32;
pub(crate) const TINY: f32 = graph::TINY as f32;

/// Makes `LongFunc` and `call` from one list.
macro_rules! long_funcs {
    ($($name:ident($a:pat, $b:pat, $zero:pat) => $value:expr,)+) => {
        /// A function that has no instruction in `ops.rs`.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum LongFunc {
            $($name,)+
        }

        impl LongFunc {
            pub const fn of(func: Func) -> Option<Self> {
                match func {
                    $(Func::$name => Some(Self::$name),)+
                    _ => None,
                }
            }
        }

        /// The result may replace an argument.
        #[inline(never)]
        pub(crate) fn call<S: Simd>(simd: S, func: LongFunc, memory: &mut Memory, [a, b, to]: [u32; 3], y: usize, len: usize) {
            let zero = S::f32s::splat(simd, 0.0);
            match func {
                $(LongFunc::$name => simd.vectorize(#[cfg_attr(optimised, inline(always))] move || {
                    for x in (0..len.next_multiple_of(MAX_LANES).min(TILE_WIDTH)).step_by(S::f32s::LEN) {
                        let ($a, $b, $zero) = (memory.row(a, y).load(simd, x), memory.row(b, y).load(simd, x), zero);
                        memory.registers[to as usize].store(simd, x, $value);
                    }
                }),)+
            }
        }
    };
}

long_funcs! {
    Mod(a, b, zero) => modulo::<S>(a, b, zero),
    Pow(a, b, zero) => pow::<S>(a, b, zero),
    Exp(a, _, _) => exp2::<S>(a * LOG2_E),
    Log(a, _, zero) => a.simd_lt(TINY).select(zero, log2::<S>(a) * LN_2),
    Sin(a, _, _) => sin_turns::<S>(a * (1.0 / TAU)),
    Cos(a, _, _) => sin_turns::<S>(-near_zero::<S>(a * (1.0 / TAU)).abs() + 0.25),
    Atan2(a, b, zero) => atan2::<S>(a, b, zero),
    Hash(a, b, zero) => hash::<S>(a, b, zero),
}

/// As [`modern::of_pair`](crate::hash::modern::of_pair).
#[cfg_attr(optimised, inline(always))]
fn hash<S: Simd>(a: S::f32s, b: S::f32s, zero: S::f32s) -> S::f32s {
    let a: S::u32s = a.abs().simd_lt(TINY).select(zero, a).bitcast();
    let b: S::u32s = b.abs().simd_lt(TINY).select(zero, b).bitcast();
    let bits = mix::<S>(mix::<S>(a + GOLDEN_32) + b) >> 8;
    bits.bitcast::<S::i32s>().to_float::<S::f32s>() * (1.0 / (1 << 24) as f32)
}

#[cfg_attr(optimised, inline(always))]
fn mix<S: Simd>(bits: S::u32s) -> S::u32s {
    let bits = (bits ^ (bits >> 16)) * 0x85EB_CA6B;
    let bits = (bits ^ (bits >> 13)) * 0xC2B2_AE35;
    bits ^ (bits >> 16)
}

/// The terms are from the highest power down.
#[cfg_attr(optimised, inline(always))]
fn polynomial<S: Simd, const N: usize>(x: S::f32s, terms: [f32; N]) -> S::f32s {
    let mut sum = x.mul_add_precise(terms[0], terms[1]);
    for &term in &terms[2..] {
        sum = sum.mul_add_precise(x, term);
    }
    sum
}

#[cfg_attr(optimised, inline(always))]
fn modulo<S: Simd>(a: S::f32s, b: S::f32s, zero: S::f32s) -> S::f32s {
    let (sign, size) = ((zero + 1.0).copysign(b), b.abs());
    let rest = a * sign - size * (a / b).floor();
    // The quotient may have rounded across a whole number.
    let rest = rest + rest.simd_lt(0.0).select(size, zero);
    let rest = rest - rest.simd_ge(size).select(size, zero);
    size.simd_lt(TINY).select(zero, rest.max(0.0).min(size) * sign)
}

/// Less the nearest whole number.
#[cfg_attr(optimised, inline(always))]
fn near_zero<S: Simd>(turns: S::f32s) -> S::f32s {
    turns - turns.round_ties_even()
}

#[cfg_attr(optimised, inline(always))]
fn sin_turns<S: Simd>(turns: S::f32s) -> S::f32s {
    let turns = near_zero::<S>(turns);
    let x = turns.max(-turns - 0.5).min(-turns + 0.5) * TAU;
    x * polynomial::<S, 6>(x * x, [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0])
}

#[cfg_attr(optimised, inline(always))]
fn exp2<S: Simd>(power: S::f32s) -> S::f32s {
    // Added to this, a small whole number ends in the low bits.
    const MAGIC: f32 = (3 << 22) as f32;
    let power = power.max(-126.0).min(60.0);
    let whole = power + MAGIC;
    let x = (power - (whole - MAGIC)) * LN_2;
    let series = polynomial::<S, 7>(x, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    (series * ((whole.bitcast::<S::u32s>() + 127) << 23).bitcast::<S::f32s>()).min(HUGE)
}

/// Of a positive number.
#[cfg_attr(optimised, inline(always))]
fn log2<S: Simd>(value: S::f32s) -> S::f32s {
    let bits: S::i32s = value.max(TINY).bitcast();
    let exponent = (bits - (SQRT_2 / 2.0).to_bits() as i32) >> 23;
    let mantissa: S::f32s = (bits - (exponent << 23)).bitcast();
    let x = (mantissa - 1.0) / (mantissa + 1.0);
    exponent.to_float::<S::f32s>()
        + x * (2.0 * LOG2_E) * polynomial::<S, 4>(x * x, [1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0])
}

#[cfg_attr(optimised, inline(always))]
fn pow<S: Simd>(base: S::f32s, exponent: S::f32s, zero: S::f32s) -> S::f32s {
    let (size, half, one) = (exp2::<S>(exponent * log2::<S>(base.abs())), exponent * 0.5, zero + 1.0);
    let signed = exponent.floor().simd_eq(exponent).select(half.floor().simd_eq(half).select(size, -size), zero);
    base.abs()
        .simd_lt(TINY)
        .select(exponent.abs().simd_lt(TINY).select(one, zero), base.simd_lt(0.0).select(signed, size))
}

#[cfg_attr(optimised, inline(always))]
fn atan2<S: Simd>(y: S::f32s, x: S::f32s, zero: S::f32s) -> S::f32s {
    let (low, high) = (y.abs().min(x.abs()), y.abs().max(x.abs()));
    // Past 22.5 degrees, the angle is measured from 45.
    let is_steep = low.simd_gt(high * (SQRT_2 - 1.0));
    let t = is_steep.select(low - high, low) / is_steep.select(low + high, high);
    let series = polynomial::<S, 7>(t * t, [1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 0.2, -1.0 / 3.0, 1.0]);
    let angle = t * series + is_steep.select(zero + PI / 4.0, zero);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    let angle = x.simd_lt(0.0).select(-angle + PI, angle);
    high.simd_lt(TINY).select(zero, y.simd_lt(0.0).select(-angle, angle))
}
