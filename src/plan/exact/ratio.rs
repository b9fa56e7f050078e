//! The exact number that an f64 in a recipe stands for.
//!
//! A billion cells out, `x / 3` and `2 * pi * x` need more digits than an f64 has. The short decimal, simple fraction or
//! simple multiple of π that rounds to one is almost surely what was typed.

use std::f64::consts::PI;

use crate::fixed::Factor;
use crate::graph::TINY;

/// A numerator and a denominator.
type Fraction = [i64; 2];

const ONE: Fraction = [1, 1];
/// Right to 37 digits.
const HALF_TURN: Fraction = [2_646_693_125_139_304_345, 842_468_587_426_513_207];
/// The largest numerator or denominator of a multiple of π.
const SIMPLE: u64 = 4096;

/// The product of two fractions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::plan) struct Ratio([Fraction; 2]);

impl Ratio {
    pub const MINUS_ONE: Self = Self([[-1, 1], ONE]);
    pub const TURN: Self = Self([[2, 1], HALF_TURN]);

    /// What is under 10⁻¹⁸ counts as 0, as it does for a divisor.
    pub fn of(value: f64) -> Self {
        let is_simple =
            |fraction: &Fraction| fraction[0] != 0 && fraction.iter().all(|part| part.unsigned_abs() <= SIMPLE);
        match nearest_fraction(value / PI, 2.0 * f64::EPSILON) {
            multiple if is_simple(&multiple) => Self([multiple, HALF_TURN]),
            _ => Self([short_decimal(value).unwrap_or_else(|| nearest_fraction(value, f64::EPSILON)), ONE]),
        }
    }

    /// That of 0 is 0, as a quotient by it is.
    pub fn inverse(self) -> Self {
        if self.0[0][0] == 0 { self } else { Self(self.0.map(|[numerator, denominator]| [denominator, numerator])) }
    }

    pub fn to_f64(self) -> f64 {
        self.0.iter().map(|&[numerator, denominator]| numerator as f64 / denominator as f64).product()
    }

    pub fn scale(self, factor: Factor) -> Factor {
        self.0.iter().fold(factor, |factor, &[numerator, denominator]| factor.times_fraction(numerator, denominator))
    }
}

/// As digits over a power of ten, if it has at most 12.
fn short_decimal(value: f64) -> Option<Fraction> {
    let as_decimal = |places: u32| [(value * 10i64.pow(places) as f64).round() as i64, 10i64.pow(places)];
    (0..=18)
        .map(as_decimal)
        .find(|&[digits, over]| digits.unsigned_abs() < 10u64.pow(12) && digits as f64 / over as f64 == value)
}

/// The first convergent of its continued fraction that is within this share of it, or else the last that fits.
fn nearest_fraction(value: f64, tolerance: f64) -> Fraction {
    if value.abs() < TINY {
        return [0, 1];
    }
    // A power of two that makes it a whole number, so that Euclid's algorithm is exact.
    let bits = (53 - libm::ilogb(value)).max(0);
    let (mut above, mut below) = (libm::ldexp(value.abs(), bits) as i128, 1i128 << bits);
    let (mut before, mut last) = ([0i128, 1], [1i128, 0]);
    loop {
        let whole = above / below;
        (above, below) = (below, above % below);
        (before, last) = (last, [0, 1].map(|n| whole * last[n] + before[n]));
        let fits = last.iter().all(|&part| i64::try_from(part).is_ok());
        let [numerator, denominator] = if fits { last } else { before }.map(|part| part as i64);
        if !fits || below == 0 || (numerator as f64 / denominator as f64 - value.abs()).abs() <= tolerance * value.abs()
        {
            return [numerator * value.signum() as i64, denominator];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_taken_for_what_was_typed() {
        for (value, fraction) in [
            (0.3, [3, 10]),
            (-1.0 / 3.0, [-1, 3]),
            (0.1 * 3.0, [3, 10]),
            (12.9898, [129_898, 10_000]),
            (1e18, [10i64.pow(18), 1]),
        ] {
            assert_eq!(Ratio::of(value), Ratio([fraction, ONE]));
        }
        assert_eq!(Ratio::of(2.0 * PI * 3.0 / 7.0), Ratio([[6, 7], HALF_TURN]));
        assert_eq!(Ratio::of(1e-30).to_f64(), 0.0);
    }
}
