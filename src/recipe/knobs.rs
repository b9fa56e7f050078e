//! `[params]`: a recipe's knobs.

use super::scope::{Scope, check_commas};
use super::signal::{Kind, Signal};
use crate::document::{Checked, Entry, fault};
use crate::error::show;
use crate::fields::param::Value;
use crate::graph::Number;

/// A number or a colour that a recipe offers to be set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Knob {
    /// Its name.
    pub name: String,
    /// A [`Value::Number`] or, for a colour, a [`Value::Vector`] of 3 or 4.
    pub value: Value,
    /// The least that a number may be.
    pub min: Option<f64>,
    /// The most.
    pub max: Option<f64>,
    /// A line of help, or nothing.
    pub help: String,
}

pub(super) fn read(entry: &Entry, scope: &mut Scope) -> Checked<Knob> {
    scope.declare(entry)?;
    let [default, min, max, help] = match entry.table() {
        Ok(_) => entry.keys("knob key", ["default", "min", "max", "help"])?,
        Err(_) => [Some(entry), None, None, None],
    };
    let Some(default) = default else { fault!(entry.key_span, "a knob needs a `default`") };
    check_commas(default)?;
    // Knobs may come in any order, so none can use another.
    let alone = &mut Scope::default();
    let mut bound = |entry: Option<&Entry>| entry.map(|entry| alone.constant(entry)).transpose();
    let (min, max, name) = (bound(min)?, bound(max)?, entry.key.clone());
    let Ok(values) = alone.constants(default) else {
        return Err(Entry { key: name, ..default.clone() }.mismatch("a number, or a colour such as #ff8800"));
    };
    let (value, values, kind) = match values[..] {
        [value] if min.is_some_and(|min| value < min) || max.is_some_and(|max| value > max) => {
            let bounds = match (min.map(show), max.map(show)) {
                (Some(min), Some(max)) => format!("from {min} to {max}"),
                (Some(min), None) => format!("at least {min}"),
                (None, max) => format!("at most {}", max.unwrap_or_default()),
            };
            fault!(default.span, "{name} must be {bounds}, not {}", show(value));
        }
        [value] => (Value::Number(value), values, Kind::Data),
        _ if min.or(max).is_some() => fault!(default.span, "{name} has bounds, so it must be one number"),
        _ => (Value::Vector(values), alone.constant_color(default)?, Kind::Color),
    };
    let argument = scope.exposed.iter().position(|exposed| *exposed == name);
    let number = |(channel, value)| {
        argument.map_or(Number::Constant(value), |argument| Number::Knob { argument, channel, value })
    };
    let signal =
        Signal::new(values.into_iter().enumerate().map(|value| scope.graph.number(number(value))).collect(), kind);
    scope.names.insert(name.clone(), Some(signal));
    Ok(Knob { name, value, min, max, help: help.map(Entry::text).transpose()?.unwrap_or_default() })
}
