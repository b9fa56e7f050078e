//! Fixed-point positions: 64 bits of cell and 64 of fraction.
//! Every inexact operation rounds up, so a position exactly on a border stays in the cell that it starts.

use ethnum::{I256, U256};

const TWO_64: f64 = 18_446_744_073_709_551_616.0;

/// A number in units of 2⁻⁶⁴.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fixed(pub i128);

/// A finite float as mantissa · 2^exponent.
fn decompose(value: f64) -> (i128, i32) {
    let bits = value.to_bits();
    let exponent = (bits >> 52 & 0x7FF) as i32;
    let mantissa = i128::from(bits & ((1 << 52) - 1)) | i128::from(exponent != 0) << 52;
    (if value < 0.0 { -mantissa } else { mantissa }, exponent.max(1) - 1075)
}

fn shift_up(value: I256, bits: u32) -> I256 {
    -(-value >> bits.min(255))
}

fn divide_up(value: I256, by: I256) -> I256 {
    -(-value).div_euclid(by)
}

impl Fixed {
    pub const ZERO: Self = Self(0);
    pub const HALF: Self = Self(1 << 63);

    pub const fn new(cell: i64, frac: u64) -> Self {
        Self((cell as i128) << 64 | frac as i128)
    }

    pub const fn whole(cell: i64) -> Self {
        Self::new(cell, 0)
    }

    /// `value` must be within ±2⁶³.
    #[inline]
    pub fn from_f64(value: f64) -> Self {
        // The same as the product, and far quicker, for a point's fraction that needs no rounding.
        let halves = (value * (TWO_64 / 2.0)) as i64;
        if (0.0..1.0).contains(&value) && halves as f64 == value * (TWO_64 / 2.0) {
            Self::new(0, 2 * halves as u64)
        } else {
            Self::product(value, 1.0)
        }
    }

    /// The exact product, rounded once. It must be within ±2⁶³.
    pub fn product(a: f64, b: f64) -> Self {
        let ((a, a_exponent), (b, b_exponent)) = (decompose(a), decompose(b));
        Self::from_binary(a * b, a_exponent + b_exponent, 1)
    }

    /// The exact quotient, rounded once.
    pub fn quotient(value: f64, by: u64) -> Self {
        let (mantissa, exponent) = decompose(value);
        Self::from_binary(mantissa, exponent, by)
    }

    /// mantissa · 2^exponent / divisor.
    fn from_binary(mantissa: i128, exponent: i32, divisor: u64) -> Self {
        let shift = exponent + 64;
        let units = if shift >= 0 {
            I256::from(mantissa) << shift.min(128)
        } else {
            shift_up(mantissa.into(), shift.unsigned_abs())
        };
        Self(divide_up(units, divisor.into()).as_i128())
    }

    pub const fn cell(self) -> i64 {
        (self.0 >> 64) as i64
    }

    pub const fn frac(self) -> u64 {
        self.0 as u64
    }

    /// The fraction alone, from 0 to 1.
    pub fn frac_f64(self) -> f64 {
        self.frac() as f64 / TWO_64
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / TWO_64
    }

    pub const fn times(self, n: i64) -> Self {
        Self(self.0.wrapping_mul(n as i128))
    }

    #[inline(always)]
    pub fn scaled(self, factor: Factor) -> Self {
        // The same, and far quicker, for a whole number.
        if let (whole, 0) = factor.0.into_words() {
            return Self(self.0.wrapping_mul(whole));
        }
        Self(shift_up(I256::from(self.0).wrapping_mul(factor.0), 128).as_i128())
    }

    /// How far `self` is round a loop of the given length, from 0 to 1.
    pub fn phase(self, length: Self) -> Self {
        Self(divide_up(I256::from(self.0.rem_euclid(length.0)) << 64, length.0.into()).as_i128())
    }
}

impl std::ops::Add for Fixed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl std::ops::Sub for Fixed {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

/// A multiplier of positions, in units of 2⁻¹²⁸, so that it is as good at 2⁶² cells as at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Factor(I256);

impl Factor {
    pub const ZERO: Self = Self(I256::ZERO);
    pub const ONE: Self = Self(I256::from_words(1, 0));
    pub const INVERSE_SQRT_3: Self = Self::fraction(0x93CD_3A2C_8198_E269_0C7C_0F25_7D92_BE84);
    pub const INVERSE_TAU: Self = Self::fraction(0x28BE_60DB_9391_054A_7F09_D5F4_7D4D_3771);

    const fn fraction(bits: u128) -> Self {
        Self(U256::from_words(0, bits).as_i256())
    }

    /// count · parts / length, for a positive length.
    pub fn ratio(count: u64, parts: u64, length: Fixed) -> Self {
        let numerator: I256 = (I256::from(count) * I256::from(parts)) << 64;
        let (whole, rest) = numerator.div_rem(length.0.into());
        Self((whole << 128) + divide_up(rest << 128, length.0.into()))
    }

    pub fn from_f64(value: f64) -> Self {
        Self::ONE.times(Fixed::from_f64(value))
    }

    pub fn times(self, other: Fixed) -> Self {
        Self(shift_up(self.0 * I256::from(other.0), 64))
    }

    /// Times numerator / denominator. The factor and the result must be within ±2⁶³.
    pub fn times_fraction(self, numerator: i64, denominator: i64) -> Self {
        Self(self.0 * I256::from(numerator) / I256::from(denominator))
    }

    pub fn to_fixed(self) -> Fixed {
        Fixed::whole(1).scaled(self)
    }

    pub fn to_f64(self) -> f64 {
        self.0.as_f64() / (TWO_64 * TWO_64)
    }
}

impl std::ops::Add for Factor {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// Evenly spaced positions along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Axis {
    pub start: Fixed,
    pub step: Fixed,
}

impl Axis {
    #[inline(always)]
    pub fn at(self, index: i64) -> Fixed {
        self.start + self.step.times(index)
    }

    pub fn scaled(self, factor: Factor) -> Self {
        Self { start: self.start.scaled(factor), step: self.step.scaled(factor) }
    }

    pub fn shifted(self, by: Fixed) -> Self {
        Self { start: self.start + by, ..self }
    }
}

/// A cell's index on a lattice that repeats every `period` cells, or never if that is 0.
#[inline(always)]
pub(crate) fn wrap(cell: i64, period: u64) -> i64 {
    if period == 0 || (cell as u64) < period { cell } else { cell.rem_euclid(period as i64) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inexact_values_round_up_on_both_sides_of_zero() {
        assert_eq!(Fixed::quotient(1.0, 3), Fixed(0x5555_5555_5555_5556));
        assert_eq!(Fixed::quotient(-1.0, 3), Fixed(-0x5555_5555_5555_5555));
        assert_eq!(Fixed::from_f64(1e-300), Fixed(1));
        assert_eq!(Fixed::from_f64(-1e-300), Fixed(0));
        assert_eq!(Fixed::from_f64(-1.25), Fixed::new(-2, 3 << 62));
    }

    #[test]
    fn a_product_keeps_the_bits_that_f64_drops() {
        let a = 1.0 + 2f64.powi(-30);
        assert_eq!(Fixed::product(a, a), Fixed::new(1, (1 << 35) + (1 << 4)));
    }

    #[test]
    fn factors_are_accurate_at_the_far_limit() {
        let far = Fixed::whole(3 << 60);
        let third = far.scaled(Factor::INVERSE_SQRT_3).scaled(Factor::INVERSE_SQRT_3);
        assert!((third - Fixed::whole(1 << 60)).0.abs() <= 2);
        let by_ratio = far.scaled(Factor::ratio(1, 1, Fixed::whole(3)));
        assert!((by_ratio - Fixed::whole(1 << 60)).0.abs() <= 1);
    }
}
