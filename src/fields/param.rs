//! A parameter's declaration, and the checking of values against it.

use std::fmt;

pub use super::value::Value;
use crate::error::{Result, refuse, show};
use crate::names;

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
    /// In a recipe: a number of cells, or of pixels as in `"1px"`, within the bounds.
    Length(Bounds),
    /// In a recipe: pairs of a position and a colour.
    Stops,
    /// In a recipe: pairs of an input and its result.
    Points,
    /// In a recipe: a bundled recipe's name, or a file's path.
    Source,
    /// In a recipe: an image file's path.
    File,
    /// In a recipe: a table of another recipe's knobs and `"NODE.KEY"`s.
    Settings,
    /// In a recipe: a table from names to places.
    Sites,
}

impl ParamKind {
    /// Whether one number alone is a value of this kind.
    pub(crate) fn takes_one_number(self) -> bool {
        matches!(
            self,
            Self::Number(_) | Self::Integer(_) | Self::Vector { min_len: 1, .. } | Self::Input | Self::Length(_)
        )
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
            Self::Inputs => f.write_str("a list of 2 or 3 nodes or expressions, or one vector"),
            Self::Range => f.write_str("two numbers, [low, high], or classic"),
            Self::Length(bounds) => write!(f, "a length {bounds}, in cells or as \"1px\""),
            Self::Stops => f.write_str("a list of [position, colour]"),
            Self::Points => f.write_str("a list of [input, result]"),
            Self::Source => f.write_str("a bundled recipe's name, or a file"),
            Self::File => f.write_str("an image file"),
            Self::Sites => f.write_str("a table such as { desert = [0.8, 0.2], forest = [0.5, 0.7] }"),
            Self::Settings => f.write_str("a table of knobs and \"NODE.KEY\"s"),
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
    pub(crate) applies: Applies,
    pub(crate) editing: Editing,
}

/// When a parameter has an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Applies {
    Always,
    /// When this output of the field is read.
    WithOutput(&'static str),
    /// When this other parameter is given.
    With(&'static str),
    /// When this other parameter is not.
    Without(&'static str),
}

/// What an editor, such as the window, needs to know of a parameter besides its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Editing {
    /// The parameters that cannot be given beside it, and so must go when it is set.
    pub replaces: &'static [&'static str],
    /// If being given at all changes the kernel, it gets a switch, so that no drag compiles one. This is its value when
    /// it is switched on.
    pub switched_on_at: Option<&'static str>,
    /// Whether 0 is the same as not giving it.
    pub is_off_at_zero: bool,
    /// Whether it is in degrees.
    pub is_angle: bool,
    /// Its value while a parameter that replaces it is given.
    pub derived: Option<Derived>,
}

/// A number that follows from the parameter named.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Derived {
    HalfToThePowerOf(&'static str),
    MinusLog2Of(&'static str),
}

impl Param {
    /// `default` is written as a user would type it, and is empty if there is none.
    pub(crate) const fn new(name: &'static str, default: &'static str, kind: ParamKind, help: &'static str) -> Self {
        let editing =
            Editing { replaces: &[], switched_on_at: None, is_off_at_zero: false, is_angle: false, derived: None };
        Self { name, kind, help, default, applies: Applies::Always, editing }
    }

    pub(crate) const fn with_default(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    pub(crate) const fn applying(self, applies: Applies) -> Self {
        Self { applies, ..self }
    }

    pub(crate) const fn only_for(self, output: &'static str) -> Self {
        self.applying(Applies::WithOutput(output))
    }

    pub(crate) const fn replacing(mut self, others: &'static [&'static str]) -> Self {
        self.editing.replaces = others;
        self
    }

    pub(crate) const fn switched_on_at(mut self, value: &'static str) -> Self {
        self.editing.switched_on_at = Some(value);
        self
    }

    pub(crate) const fn off_at_zero(mut self) -> Self {
        self.editing.is_off_at_zero = true;
        self
    }

    pub(crate) const fn angle(mut self) -> Self {
        self.editing.is_angle = true;
        self
    }

    pub(crate) const fn derived(mut self, derived: Derived) -> Self {
        self.editing.derived = Some(derived);
        self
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
            (ParamKind::Number(bounds) | ParamKind::Length(bounds), &[number]) if bounds.contains(number) => {
                Some(Value::Number(number))
            }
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
