//! A parameter's declaration, and the checking of values against it.

use std::fmt;

use crate::error::{Result, refuse, show};
use crate::names;

/// A parameter's value.
///
/// Text is read as on the command line, so `"1.5,-2"` and `[1.5, -2.0]` are the same.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// One number.
    Number(f64),
    /// A number per axis or channel.
    Vector(Vec<f64>),
    /// True or false.
    Flag(bool),
    /// A choice's name, an expression, or any other value as typed.
    Text(String),
    /// Several values, such as a warp's nodes or a ramp's stops.
    List(Vec<Value>),
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),+) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
value_from!(f64 => Number, f32 => Number, i32 => Number, u32 => Number, bool => Flag, &str => Text, String => Text);
value_from!([f64; 2] => Vector, [f64; 3] => Vector);

impl<const N: usize> From<[&str; N]> for Value {
    fn from(texts: [&str; N]) -> Self {
        Self::List(texts.map(Self::from).into())
    }
}

/// Pairs, such as a ramp's stops.
impl<A: Into<Self>, B: Into<Self>, const N: usize> From<[(A, B); N]> for Value {
    fn from(pairs: [(A, B); N]) -> Self {
        Self::List(pairs.map(|(a, b)| Self::List(vec![a.into(), b.into()])).into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Number(number) => show(*number),
            Self::Vector(numbers) => numbers.iter().map(|&number| show(number)).collect::<Vec<_>>().join(","),
            Self::Flag(flag) => flag.to_string(),
            Self::Text(text) => text.clone(),
            Self::List(items) => items.iter().map(Self::to_string).collect::<Vec<_>>().join(","),
        })
    }
}

/// The numbers that a parameter allows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// Whether 0 is allowed as well, to turn the feature off.
    pub or_zero: bool,
}

impl Bounds {
    pub(crate) const fn new(min: f64, max: f64) -> Self {
        Self { min, max, or_zero: false }
    }

    pub(crate) const fn or_zero(self) -> Self {
        Self { or_zero: true, ..self }
    }

    fn contains(&self, number: f64) -> bool {
        (self.min..=self.max).contains(&number) || self.or_zero && number == 0.0
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "from {} to {}{}", show(self.min), show(self.max), if self.or_zero { ", or 0" } else { "" })
    }
}

/// What a parameter takes. Its `Display` says so in words.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParamKind {
    /// Any number within the bounds.
    Number(Bounds),
    /// A whole number within the bounds.
    Integer(Bounds),
    /// Several numbers, each within the bounds.
    #[non_exhaustive]
    Vector {
        /// The bounds of each.
        bounds: Bounds,
        /// The fewest. The most is 3.
        min_len: usize,
    },
    /// One of these names.
    Choice(&'static [&'static str]),
    /// True or false.
    Flag,
    /// In a recipe: a node's name, or any other expression.
    Input,
    /// In a recipe: an input for each of 2 or 3 axes.
    Inputs,
    /// In a recipe: a low and a high number.
    Range,
    /// In a recipe: pairs of a position and a colour.
    Stops,
    /// In a recipe: pairs of an input and its result.
    Points,
}

impl ParamKind {
    /// Whether one number alone is a value of this kind.
    pub(crate) fn takes_one_number(self) -> bool {
        matches!(self, Self::Number(_) | Self::Integer(_) | Self::Vector { min_len: 1, .. } | Self::Input)
    }
}

impl fmt::Display for ParamKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(bounds) => write!(f, "a number {bounds}"),
            Self::Integer(bounds) => write!(f, "a whole number {bounds}"),
            Self::Vector { bounds, min_len: 3 } => write!(f, "3 numbers {bounds}"),
            Self::Vector { bounds, min_len } => write!(f, "{min_len} to 3 numbers {bounds}"),
            Self::Choice(names) => f.write_str(&names.join(", ")),
            Self::Flag => f.write_str("true or false"),
            Self::Input => f.write_str("a node or an expression"),
            Self::Inputs => f.write_str("a list of 2 or 3 nodes or expressions"),
            Self::Range => f.write_str("two numbers, [low, high], or classic"),
            Self::Stops => f.write_str("a list of [position, colour]"),
            Self::Points => f.write_str("a list of [input, result]"),
        }
    }
}

/// One parameter of a field, or of another type of node.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Param {
    /// Its name.
    pub name: &'static str,
    /// What it takes.
    pub kind: ParamKind,
    /// A line of help.
    pub help: &'static str,
    default: &'static str,
}

impl Param {
    /// `default` is written as a user would type it, and is empty if there is none.
    pub(crate) const fn new(name: &'static str, default: &'static str, kind: ParamKind, help: &'static str) -> Self {
        Self { name, kind, help, default }
    }

    pub(crate) const fn with_default(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    /// Its value when no parameter is set. Every parameter of a field has one.
    pub fn default_value(&self) -> Option<Value> {
        (!self.default.is_empty()).then(|| self.check(self.default.into()).expect("a test checks every default"))
    }

    /// The value in the one form that its kind has, if it is allowed.
    pub(crate) fn check(&self, value: Value) -> Result<Value> {
        let numbers: Vec<f64> = match &value {
            Value::Number(number) => vec![*number],
            Value::Vector(numbers) => numbers.clone(),
            Value::Text(text) => text.split(',').map(|part| part.trim().parse().unwrap_or(f64::NAN)).collect(),
            Value::List(_) => return self.check(value.to_string().into()),
            Value::Flag(_) => Vec::new(),
        };
        let checked = match (self.kind, &numbers[..]) {
            (ParamKind::Number(bounds), &[number]) if bounds.contains(number) => Some(Value::Number(number)),
            (ParamKind::Integer(bounds), &[number]) if bounds.contains(number) && number.fract() == 0.0 => {
                Some(Value::Number(number))
            }
            (ParamKind::Vector { bounds, min_len }, _) if (min_len..=3).contains(&numbers.len()) => {
                numbers.iter().all(|&number| bounds.contains(number)).then_some(Value::Vector(numbers))
            }
            (ParamKind::Choice(choices), _) => {
                Some(choices[names::find(self.name, &value.to_string(), choices)?].into())
            }
            (ParamKind::Flag, _) => value.to_string().trim().to_lowercase().parse().ok().map(Value::Flag),
            (ParamKind::Input, _) => Some(value.clone()),
            _ => None,
        };
        let Some(checked) = checked else {
            refuse!("{} must be {}, not `{}`", self.name, self.kind, value.to_string().escape_debug());
        };
        Ok(checked)
    }
}

pub(crate) const fn number(min: f64, max: f64) -> ParamKind {
    ParamKind::Number(Bounds::new(min, max))
}

pub(crate) const fn vector(min_len: usize, limit: f64) -> ParamKind {
    ParamKind::Vector { bounds: Bounds::new(-limit, limit), min_len }
}
