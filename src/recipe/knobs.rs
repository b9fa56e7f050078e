//! `[params]`: a recipe's knobs.

use super::outputs::Outputs;
use super::scope::{Scope, check_commas, names_in};
use super::signal::{Kind, Signal};
use crate::document::{Checked, Data, Entry, Fault, fault};
use crate::error::show;
use crate::fields::param::Value;
use crate::graph::{Func, Graph, Id, Number};
use crate::names;

const MAX_CHOICES: usize = 256;

/// A number, a colour, a switch or a choice that a recipe offers to be set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Knob {
    /// Its name.
    pub name: String,
    /// A [`Value::Number`], a [`Value::Vector`] of 3 or 4 for a colour, or a [`Value::Flag`] for a switch. A
    /// [`Value::Text`] is one of its `choices` or, if it has none, an expression of the time.
    pub value: Value,
    /// The least that a number may be.
    pub min: Option<f64>,
    /// The most.
    pub max: Option<f64>,
    /// What a number must be a multiple of.
    pub step: Option<f64>,
    /// The names that it can be set to, if it is a choice.
    pub choices: Vec<String>,
    /// A line of help, or nothing.
    pub help: String,
}

impl Knob {
    /// What it is in an expression, if that is one constant.
    pub(crate) fn number(&self) -> Option<f64> {
        match &self.value {
            &Value::Number(number) => Some(number),
            &Value::Flag(is_on) => Some(is_on.into()),
            Value::Text(chosen) => self.choices.iter().position(|choice| choice == chosen).map(|index| index as f64),
            _ => None,
        }
    }

    fn follows_time(&self) -> bool {
        matches!(self.value, Value::Text(_)) && self.choices.is_empty()
    }

    /// Refuses a number that it does not allow.
    fn check(&self, entry: &Entry, value: f64) -> Checked<()> {
        let Self { name, min, max, step, .. } = self;
        if min.is_some_and(|min| value < min) || max.is_some_and(|max| value > max) {
            let bounds = match (min.map(show), max.map(show)) {
                (Some(min), Some(max)) => format!("from {min} to {max}"),
                (Some(min), None) => format!("at least {min}"),
                (None, max) => format!("at most {}", max.unwrap_or_default()),
            };
            fault!(entry.span, "{name} must be {bounds}, not {}", show(value));
        }
        match step.filter(|step| (value / step - (value / step).round()).abs() > 1e-9) {
            Some(1.0) => fault!(entry.span, "{name} must be a whole number, not {}", show(value)),
            Some(step) => fault!(entry.span, "{name} must be a multiple of {}, not {}", show(step), show(value)),
            None => Ok(()),
        }
    }

    /// The nearest value that it allows, for a term that varies.
    fn fitted(&self, graph: &mut Graph, id: Id) -> Id {
        graph.math(|math| {
            let step = self.step.map(|step| math.constant(step));
            let value = step.map_or(math.of(id), |step| (math.of(id) / step).round() * step);
            let value = self.min.map_or(value, |min| value.max(math.constant(min)));
            self.max.map_or(value, |max| value.min(math.constant(max))).id
        })
    }

    fn choose(&mut self, entry: &Entry, scope: &Scope) -> Checked<()> {
        let (typed, known) = (entry.text()?, Vec::from_iter(self.choices.iter().map(String::as_str)));
        let typed = scope
            .names_of(entry)
            .choices
            .get(typed.trim())
            .filter(|_| !known.contains(&typed.trim()))
            .unwrap_or(&typed);
        self.value = known[entry.blame(names::find_exact_first(&self.name, typed, &known))?].into();
        Ok(())
    }
}

fn read_choices(entry: &Entry) -> Checked<Vec<String>> {
    let choices = match &entry.data {
        Data::List(items) if (2..=MAX_CHOICES).contains(&items.len()) => items,
        _ => return Err(entry.mismatch(format_args!("a list of 2 to {MAX_CHOICES} names, as in [\"oak\", \"pine\"]"))),
    };
    let mut all: Vec<String> = Vec::new();
    for choice in choices {
        let name = choice.text()?;
        if all.contains(&name) {
            fault!(choice.span, "`{}` is among the choices twice", names::brief(&name));
        }
        all.push(name);
    }
    Ok(all)
}

/// The knob as its own recipe has it, and its value.
fn declared(entry: &Entry, scope: &mut Scope) -> Checked<(Knob, Signal)> {
    let [default, min, max, step, choices, help] = match entry.table() {
        Ok(_) => entry.keys("knob key", ["default", "min", "max", "step", "choices", "help"])?,
        Err(_) => [Some(entry), None, None, None, None, None],
    };
    let Some(default) = default else { fault!(entry.key_span, "a knob needs a `default`") };
    let default = &Entry { key: entry.key.clone(), ..default.clone() };
    // Knobs may come in any order, so none can use another.
    let alone = &mut Scope::default();
    let mut bound = |entry: Option<&Entry>| entry.map(|entry| alone.constant(entry)).transpose();
    let mut knob = Knob {
        name: entry.key.clone(),
        value: Value::Flag(false),
        min: bound(min)?,
        max: bound(max)?,
        step: bound(step)?,
        choices: choices.map(read_choices).transpose()?.unwrap_or_default(),
        help: help.map(Entry::text).transpose()?.unwrap_or_default(),
    };
    if let Some(step) = step.filter(|_| knob.step.is_some_and(|step| step <= 0.0)) {
        return Err(step.mismatch("a number above 0"));
    }
    let is_bounded = min.or(max).or(step).is_some();
    let values = match default.data {
        _ if is_bounded && choices.is_some() => fault!(entry.key_span, "a choice has no min, max or step"),
        _ if choices.is_some() => {
            knob.choose(default, alone)?;
            (knob.min, knob.max, knob.step) = (Some(0.0), Some(knob.choices.len() as f64 - 1.0), Some(1.0));
            Vec::from_iter(knob.number())
        }
        Data::Flag(is_on) if !is_bounded => {
            (knob.value, knob.min, knob.max, knob.step) = (Value::Flag(is_on), Some(0.0), Some(1.0), Some(1.0));
            vec![is_on.into()]
        }
        _ => {
            check_commas(default)?;
            match alone.constants(default).as_deref() {
                Ok(&[value]) => {
                    knob.check(default, value)?;
                    knob.value = Value::Number(value);
                    vec![value]
                }
                Ok(_) if is_bounded => fault!(default.span, "{} has bounds, so it must be one number", knob.name),
                Ok(values) => {
                    knob.value = Value::Vector(values.into());
                    alone.constant_color(default)?
                }
                Err(_) => {
                    let Some(&[id]) = scope.of_time(default).as_ref().map(|signal| &signal.channels[..]) else {
                        return Err(
                            default.mismatch("a number, a colour such as #ff8800, true or false, or one number that follows time or phase")
                        );
                    };
                    knob.value = Value::Text(default.text()?);
                    let id = knob.fitted(&mut scope.graph, id);
                    return Ok((knob, Signal::scalar(id)));
                }
            }
        }
    };
    let argument = scope.exposed.iter().position(|exposed| *exposed == knob.name && scope.outer.is_empty());
    let number = |(channel, value)| {
        argument.map_or(Number::Constant(value), |argument| Number::Knob { argument, channel, value })
    };
    let kind = if values.len() > 1 { Kind::Color } else { Kind::Data };
    Ok((
        knob,
        Signal::new(values.into_iter().enumerate().map(|value| scope.graph.number(number(value))).collect(), kind),
    ))
}

/// The value that an outer recipe gives it.
fn given(knob: &mut Knob, entry: &Entry, scope: &mut Scope) -> Checked<Signal> {
    let names_a_knob = || entry.text().is_ok_and(|text| scope.names_of(entry).choices.contains_key(text.trim()));
    let id = match (&knob.value, &entry.data) {
        (Value::Vector(own), _) => {
            let (width, mut color) = (own.len().max(3), scope.color(entry)?);
            color.resize_with(width, || scope.graph.constant(1.0));
            return Ok(Signal::new(color, Kind::Color));
        }
        (Value::Flag(_), &Data::Flag(is_on)) => scope.graph.constant(is_on.into()),
        (Value::Text(_), _) if !knob.choices.is_empty() => {
            if names_a_knob() && !scope.exposed.is_empty() {
                // The two may list their choices in different orders.
                scope.constant(entry)?;
            }
            knob.choose(entry, scope)?;
            scope.graph.constant(knob.number().unwrap_or_default())
        }
        _ => scope.scalar(entry)?.channels[0],
    };
    let Some(value) = scope.graph.value(id) else { return Ok(Signal::scalar(knob.fitted(&mut scope.graph, id))) };
    knob.check(entry, value)?;
    if let Value::Flag(is_on) = &mut knob.value {
        *is_on = value != 0.0;
    }
    Ok(Signal::scalar(id))
}

/// Whether an entry names the time or the phase, and no node.
fn is_of_time(entry: &Entry, scope: &Scope) -> bool {
    let (own, mut named) = (Entry { written_at_depth: None, ..entry.clone() }, Vec::new());
    names_in(&own, &mut named);
    let is_time = |name: &str| matches!(name, "time" | "phase") && !scope.names_of(entry).values.contains_key(name);
    named.iter().all(|(name, _)| is_time(name) || *name == "pi") && named.iter().any(|(name, _)| is_time(name))
}

/// `setting` is what an outer recipe sets it to.
pub(super) fn read(entry: &Entry, setting: Option<&Entry>, scope: &mut Scope) -> Checked<Knob> {
    scope.declare(entry)?;
    let (mut knob, mut signal) = declared(entry, scope)?;
    if setting.map_or(knob.follows_time(), |setting| is_of_time(setting, scope)) {
        scope.timed.push(scope.owner(entry));
    }
    if let Some(setting) = setting {
        signal = given(&mut knob, setting, scope).map_err(|fault: Fault| fault.and(&entry.key_span, "the knob"))?;
    }
    let (graph, name, id) = (&mut scope.graph, knob.name.clone(), signal.channels[0]);
    if signal.channels.iter().any(|&id| graph.value(id).is_none()) {
        scope.names.varying_knobs.insert(name.clone());
    }
    if matches!(knob.value, Value::Flag(_)) || !knob.choices.is_empty() {
        scope.names.choices.insert(name.clone(), knob.value.to_string());
    }
    if !knob.choices.is_empty() {
        let is_chosen = knob.choices.iter().enumerate().map(|(index, choice)| {
            let index = graph.constant(index as f64);
            (choice.as_str(), Signal::scalar(graph.call(Func::Equal, &[id, index])))
        });
        scope.names.outputs.insert(name.clone(), Outputs::listed(format!("choice of {name}"), is_chosen));
    }
    scope.names.values.insert(name, Some(signal));
    Ok(knob)
}
