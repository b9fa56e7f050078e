//! A parameter's value, from code or as it was typed.

use std::fmt;

use crate::error::show;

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
