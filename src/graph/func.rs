//! The operations that everything in a recipe but its fields comes down to, and their definitions in f64.
//! Each is total: what would be infinite is held at `HUGE`, and what would be NaN is 0.

/// No value is larger, so that the product of any two still fits an f32.
pub(crate) const HUGE: f64 = 1e18;
/// A divisor smaller than this counts as 0.
pub(crate) const TINY: f64 = 1e-18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Func {
    Add,
    Sub,
    Mul,
    Div,
    /// a · b + c.
    MulAdd,
    Min,
    Max,
    Abs,
    Floor,
    Fract,
    /// Has the sign of the divisor.
    Mod,
    Sqrt,
    Pow,
    Exp,
    Log,
    Sin,
    Cos,
    Atan2,
    Less,
    AtMost,
    Equal,
    /// b if a is not 0, and otherwise c.
    If,
    Clamp,
    Mix,
    /// 1 / a, or `HUGE` for a width of 0, which makes a rise a step.
    Steepness,
    /// clamp((a − b) · c, 0, 1).
    Rise,
    /// A rise, eased at both ends.
    SmoothRise,
}

impl Func {
    pub fn arity(self) -> usize {
        use Func::*;
        match self {
            Abs | Floor | Fract | Sqrt | Exp | Log | Sin | Cos | Steepness => 1,
            Add | Sub | Mul | Div | Min | Max | Mod | Pow | Atan2 | Less | AtMost | Equal => 2,
            MulAdd | If | Clamp | Mix | Rise | SmoothRise => 3,
        }
    }

    /// The definition. Arguments past the arity are ignored.
    pub fn apply(self, [a, b, c]: [f64; 3]) -> f64 {
        let is_zero = |value: f64| value.abs() < TINY;
        let rise = || ((a - b) * c).clamp(0.0, 1.0);
        let value = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div | Self::Mod if is_zero(b) => 0.0,
            Self::Div => a / b,
            Self::MulAdd => a * b + c,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Fract => a - a.floor(),
            Self::Mod => (a * b.signum()).rem_euclid(b.abs()) * b.signum(),
            Self::Sqrt => a.max(0.0).sqrt(),
            Self::Pow if is_zero(a) => f64::from(is_zero(b)),
            Self::Pow if a < 0.0 && b.fract() != 0.0 => 0.0,
            Self::Pow => libm::pow(a, b),
            Self::Exp => libm::exp(a),
            Self::Log if a < TINY => 0.0,
            Self::Log => libm::log(a),
            Self::Sin => libm::sin(a),
            Self::Cos => libm::cos(a),
            Self::Atan2 if is_zero(a) && is_zero(b) => 0.0,
            Self::Atan2 => libm::atan2(a + 0.0, b),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::If if a != 0.0 => b,
            Self::If => c,
            Self::Clamp => a.max(b).min(c),
            Self::Mix => a * (1.0 - c) + b * c,
            Self::Steepness if is_zero(a) => HUGE,
            Self::Steepness => 1.0 / a,
            Self::Rise => rise(),
            Self::SmoothRise => rise() * rise() * (3.0 - 2.0 * rise()),
        };
        value.clamp(-HUGE, HUGE)
    }
}
