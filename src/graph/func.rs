//! The operations that everything in a recipe but its fields comes down to, and their definitions in f64.
//! Each is total: what would be infinite is held at `HUGE`, and what would be NaN is 0.

use crate::hash::{modern, poisson};

/// No value is larger, so that the product of any two still fits an f32.
pub(crate) const HUGE: f64 = 1e18;
/// A divisor smaller than this counts as 0.
pub(crate) const TINY: f64 = 1e-18;

/// Declares each function with its name in WGSL, after `op_`, and the number of its arguments.
macro_rules! funcs {
    ($($(#[$doc:meta])* $func:ident($name:literal, $arity:literal),)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Func {
            $($(#[$doc])* $func,)+
        }

        impl Func {
            /// So that the CPU and the shaders can check, as they compile, that they have every one.
            pub const ALL: &[Self] = &[$(Self::$func),+];

            pub const fn wgsl_name(self) -> &'static str {
                [$(concat!("op_", $name)),+][self as usize]
            }

            pub const fn arity(self) -> usize {
                [$($arity),+][self as usize]
            }
        }
    };
}

funcs! {
    Add("add", 2),
    Sub("sub", 2),
    Mul("mul", 2),
    Div("div", 2),
    /// a · b + c.
    MulAdd("muladd", 3),
    Min("min", 2),
    Max("max", 2),
    Abs("abs", 1),
    Floor("floor", 1),
    Fract("fract", 1),
    /// Has the sign of the divisor.
    Mod("mod", 2),
    Sqrt("sqrt", 1),
    Pow("pow", 2),
    Exp("exp", 1),
    Log("log", 1),
    Sin("sin", 1),
    Cos("cos", 1),
    // naga changes a name that ends in a digit.
    Atan2("atantwo", 2),
    Less("less", 2),
    AtMost("atmost", 2),
    Equal("equal", 2),
    /// b if a is not 0, and otherwise c.
    If("if", 3),
    Clamp("clamp", 3),
    Mix("mix", 3),
    /// 1 / a, or `HUGE` for a width of 0, which makes a rise a step.
    Steepness("steepness", 1),
    /// clamp((a − b) · c, 0, 1).
    Rise("rise", 3),
    /// A rise, eased at both ends.
    SmoothRise("smoothrise", 3),
    /// A random multiple of 2⁻²⁴, from 0 to 1, for each pair of f32s.
    Hash("hash", 2),
    /// 1 if the candidate in a column and a row [stays](poisson), for the seed c. A negative seed gives 0 at no cost. An
    /// index on a lattice that tiles is given as −(index + 2048 · period).
    Stays("stays", 3),
}

impl Func {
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
            Self::Stays => poisson::stays_as_term([a, b, c].map(|value| value as f32)).into(),
            Self::Hash => {
                let bits = [a, b].map(|value| if is_zero(value) { 0 } else { (value as f32).to_bits() });
                f64::from(modern::of_pair(bits) >> 8) / f64::from(1 << 24)
            }
        };
        value.clamp(-HUGE, HUGE)
    }
}
