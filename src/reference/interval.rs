//! A value, with the least and the most that a backend may make of it. Carrying both through a recipe gives each pixel
//! its own allowance: wide just where the recipe magnifies an error or jumps, and narrow everywhere else.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::graph::{Func, HUGE, TINY};
use crate::plan::Arithmetic;

/// What one operation may lose, as a share of its operands: 2.5 units in the last place of an f32, as WGSL allows a
/// division. Measuring it by the operands also covers a compiler's regrouping of a sum.
pub(super) const ROUNDING: f64 = 3e-7;
/// The same for the functions that are polynomials or a GPU's own.
const APPROXIMATION: f64 = 2e-6;
/// An f32 below this may be flushed to zero.
const UNDERFLOW: f64 = 1e-37;
/// Up to this, `floor(a / b)` and `mod(a, b)` of whole numbers are exact.
const MAX_EXACT_WHOLE: f64 = 4_194_304.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

fn fits_f32(value: f64) -> bool {
    f64::from(value as f32) == value && (value == 0.0 || value.abs() > UNDERFLOW)
}

impl Arithmetic for Interval {
    fn whole(number: usize) -> Self {
        Self::exact(number as f64)
    }

    fn call(func: Func, arguments: [Self; 3]) -> Self {
        Self::call(func, arguments)
    }

    fn is_zero(self) -> bool {
        self.is_point() && self.value == 0.0
    }
}

impl Interval {
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// A number that the backends hold as an f32.
    pub fn stored(value: f64) -> Self {
        Self::exact(value).including(f64::from(value as f32)).including(if value.abs() < UNDERFLOW {
            0.0
        } else {
            value
        })
    }

    /// A number that the backends put together from fixed point. One that `is_derived` from the plain coordinates has their
    /// rounding too, and is exact if it is a small whole number, or a few halves of one.
    pub fn position(value: f64, is_derived: bool) -> Self {
        let exact = Self::exact(value);
        if is_derived && exact.is_round() {
            return exact;
        }
        exact.widened(ROUNDING * value.abs() + 2f64.powi(if is_derived { -32 } else { -40 }))
    }

    /// Small whole numbers and halves add and multiply exactly in any order, so that they can be compared and floored.
    fn is_round(self) -> bool {
        self.is_whole() || self.is_point() && (self.value * 64.0).fract() == 0.0 && self.value.abs() < 65536.0
    }

    fn is_whole(self) -> bool {
        self.is_point() && self.value.fract() == 0.0 && self.value.abs() <= MAX_EXACT_WHOLE
    }

    /// The farthest that a backend may be from the value.
    pub fn allowance(self) -> f64 {
        (self.high - self.value).max(self.value - self.low)
    }

    pub fn including(self, other: f64) -> Self {
        Self { low: self.low.min(other), high: self.high.max(other), ..self }
    }

    pub fn widened(self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by, ..self }
    }

    pub fn clamped(self, low: f64, high: f64) -> Self {
        Self { value: self.value.clamp(low, high), low: self.low.clamp(low, high), high: self.high.clamp(low, high) }
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    fn is_point(self) -> bool {
        self.low == self.high
    }

    fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Whether it holds `offset` plus a whole number of periods.
    fn meets(self, offset: f64, period: f64) -> bool {
        ((self.high - offset) / period).floor() >= ((self.low - offset) / period).ceil()
    }

    /// Its ends and, if it holds them, the places about zero where functions turn or jump.
    fn landmarks(self) -> impl Iterator<Item = f64> {
        let inside = [-TINY, 0.0, TINY].into_iter().filter(move |&at| self.low < at && at < self.high);
        [self.low].into_iter().chain((!self.is_point()).then_some(self.high)).chain(inside)
    }

    /// The function over every combination of its arguments' landmarks, which bounds it wherever it is monotonic in
    /// each argument between them.
    fn corners(func: Func, arguments: [Self; 3]) -> Self {
        let [a, b, c] = [0, 1, 2].map(|n| if n < func.arity() { arguments[n] } else { Self::exact(0.0) });
        let mut hull = Self::exact(func.apply([a.value, b.value, c.value]));
        for a in a.landmarks() {
            for b in b.landmarks() {
                hull = c.landmarks().fold(hull, |hull, c| hull.including(func.apply([a, b, c])));
            }
        }
        hull
    }

    pub fn call(func: Func, [mut a, b, c]: [Self; 3]) -> Self {
        let [size_a, size_b, size_c] = [a, b, c].map(Self::magnitude);
        let is_exact =
            [a, b, c][..func.arity()].iter().all(|x| x.is_round()) && fits_f32(func.apply([a.value, b.value, c.value]));
        match func {
            Func::Sin | Func::Cos => a = a.widened(ROUNDING * size_a),
            Func::Rise | Func::SmoothRise if !is_exact => a = a.widened(ROUNDING * (size_a + size_b)),
            _ => {}
        }
        let hull = Self::corners(func, [a, b, c]);
        let is_one_f32 = |x: Self| x.low as f32 == x.high as f32;
        let size = hull.magnitude();
        let result = match func {
            Func::Add | Func::Sub | Func::Mul | Func::Mod if is_exact => hull,
            Func::MulAdd if is_exact && fits_f32(a.value * b.value) => hull,
            Func::Hash if is_one_f32(a) && is_one_f32(b) => hull,
            Func::Stays if [a, b, c].into_iter().all(is_one_f32) => hull,
            Func::Hash | Func::Stays => hull.including(0.0).including(1.0),
            Func::Mod if a.is_whole() && b.is_whole() => hull,
            // Rounding never takes such a quotient to another floor.
            Func::Div if a.is_whole() && b.is_whole() => {
                let (floor, ceiling) = (hull.value.floor(), hull.value.ceil());
                hull.rounded(size).clamped(floor, ceiling.next_down().max(floor))
            }
            // Its start has been widened by enough for a rise that is over, or has not begun, to stay so.
            Func::Rise | Func::SmoothRise if hull.is_point() && (size == 0.0 || size == 1.0) => hull,
            Func::Add | Func::Sub => hull.rounded(size_a + size_b),
            Func::Mul | Func::Div | Func::Sqrt | Func::Steepness | Func::Rise => hull.rounded(size),
            Func::SmoothRise => hull.rounded(4.0 * size),
            Func::MulAdd => hull.rounded(size_a * size_b + size_c),
            Func::Mix => hull.rounded(size_a * (1.0 + size_c) + size_b * size_c),
            Func::Min | Func::Max | Func::Abs | Func::Floor | Func::Clamp | Func::Less | Func::AtMost | Func::If => {
                hull
            }
            Func::Equal if a.low <= b.high && b.low <= a.high => hull.including(1.0),
            Func::Equal => hull,
            Func::Fract if a.low.floor() != a.high.floor() => hull.including(0.0).including(1.0),
            Func::Fract => hull.rounded(1.0),
            Func::Mod => hull.of_mod(a, b),
            Func::Sin => hull.of_wave(a, FRAC_PI_2),
            Func::Cos => hull.of_wave(a, 0.0),
            Func::Exp => hull.widened(APPROXIMATION * size * (1.0 + size_a.min(100.0)) + UNDERFLOW),
            Func::Log => hull.widened(APPROXIMATION * size.max(1.0)),
            Func::Pow => hull.of_pow(a, b),
            Func::Atan2 if a.low < 0.0 && a.high >= 0.0 && b.low < 0.0 => {
                hull.including(-PI).including(PI).widened(APPROXIMATION)
            }
            Func::Atan2 => hull.widened(APPROXIMATION),
        };
        let limit = HUGE * (1.0 + ROUNDING);
        result.rounded(if size >= HUGE { HUGE } else { 0.0 }).clamped(-limit, limit)
    }

    /// An sRGB-encoded value as linear light.
    pub fn linear_light(self) -> Self {
        let decode = |encoded: f64| match encoded {
            ..=0.04045 => encoded / 12.92,
            _ => Func::Pow.apply([(encoded + 0.055) / 1.055, 2.4, 0.0]),
        };
        let decoded = Self { value: decode(self.value), low: decode(self.low), high: decode(self.high) };
        // The curve's two pieces miss each other by 3e-9.
        decoded.widened(2.0 * APPROXIMATION * decoded.magnitude() + 1e-8)
    }

    fn rounded(self, size: f64) -> Self {
        if size == 0.0 { self } else { self.widened(ROUNDING * size + UNDERFLOW) }
    }

    fn of_mod(self, a: Self, b: Self) -> Self {
        let quotient = Self::call(Func::Div, [a, b, b]);
        let hull = self.rounded(2.0 * a.magnitude() + b.magnitude());
        if quotient.low.floor() == quotient.high.floor() && !b.contains(0.0) {
            hull
        } else {
            hull.including(0.0).including(b.low).including(b.high)
        }
    }

    /// `crest` is an angle where the wave is 1.
    fn of_wave(self, angle: Self, crest: f64) -> Self {
        let extremes = [(crest, 1.0), (crest + PI, -1.0)].into_iter().filter(|&(at, _)| angle.meets(at, 2.0 * PI));
        extremes.fold(self, |hull, (_, extreme)| hull.including(extreme)).widened(APPROXIMATION)
    }

    fn of_pow(mut self, base: Self, exponent: Self) -> Self {
        // A negative base has a power only at whole exponents.
        if base.low < 0.0 && !exponent.is_point() && exponent.meets(0.0, 1.0) {
            let sizes = Self::call(Func::Abs, [base; 3]);
            let most = Self::corners(Func::Pow, [sizes, exponent, exponent]).magnitude();
            self = self.including(most).including(-most).including(0.0);
        }
        // It is exp(exponent · log(base)), and the error of that product is relative in the result.
        let logarithm = |base: f64| if base.abs() < TINY { 0.0 } else { base.abs().ln().abs() };
        let stretch = 1.0 + exponent.magnitude() * base.landmarks().map(logarithm).fold(1.0, f64::max);
        let growth = (APPROXIMATION * stretch).min(50.0).exp();
        [self.low, self.high]
            .into_iter()
            .fold(self, |hull, end| hull.including(end * growth).including(end / growth))
            .widened(UNDERFLOW)
    }
}
