//! The registry of node types. Each declares its parameters once, and builds its terms from their values.

mod axes;
mod biomes;
mod blend;
mod bricks;
mod curve;
mod erode;
mod field;
mod filters;
mod gabor;
mod gullies;
mod image;
mod inner;
mod lattice;
mod math;
mod placing;
mod points;
mod ramp;
mod rasters;
mod scatter;
mod settings;
mod surface;
mod transform;
mod weighting;

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::LazyLock;

#[cfg(feature = "preview")]
pub(crate) use self::ramp::COLORMAPS;
pub(super) use self::settings::Settings;
use super::maps::Map;
use super::outputs::Outputs;
use super::scope::{self, Namespace, Scope};
use super::signal::Signal;
use crate::document::{Checked, Data, Entry, Fault, Span, fault};
use crate::fields::param::{Param, ParamKind, Value};
use crate::fields::{fields, find_param};
use crate::graph::Id;
use crate::names;

/// The stops of a ramp, or the points of a curve.
const MAX_PAIRS: usize = 256;

/// A type of node that a recipe can have.
#[derive(Debug)]
#[non_exhaustive]
pub struct NodeInfo {
    /// What its `type` is.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Its other keys. A field's are its own parameters, then those that place it.
    pub params: Vec<Param>,
    build: fn(&mut Args) -> Checked<Signal>,
}

impl NodeInfo {
    #[cfg(feature = "preview")]
    pub(crate) fn named(name: &str) -> &'static Self {
        node_types().iter().find(|info| info.name == name).expect("it is in the registry")
    }

    /// Whether it is a field, and so needs no other node.
    pub(crate) fn is_field(&self) -> bool {
        self.params[0].name == "output" && self.params.iter().all(|param| param.name != "input")
    }
}

/// Those of [`fields`], which have kernels, and then those that are made of terms.
pub(crate) fn field_types() -> impl Iterator<Item = &'static NodeInfo> {
    node_types().iter().filter(|info| info.is_field())
}

/// Reads a recipe that is inside another, with some of its knobs set, and returns its maps.
pub(super) type ReadInner = fn(&Entry, &Settings, &mut Scope) -> Checked<Vec<Map>>;

/// Every type of node: the fields, then the others.
pub fn node_types() -> &'static [NodeInfo] {
    static TYPES: LazyLock<Vec<NodeInfo>> = LazyLock::new(|| {
        let others = [
            bricks::bricks(),
            gabor::gabor(),
            image::blue_noise(),
            points::points(),
            math::math(),
            ramp::ramp(),
            curve::curve(),
            blend::blend(),
            math::pack(),
            surface::normal(),
            surface::slope(),
            surface::gradient(),
            transform::transform(),
            scatter::scatter(),
            inner::recipe(),
            biomes::biomes(),
            gullies::gullies(),
            image::image(),
            filters::blur(),
            filters::distance(),
            filters::occlusion(),
            filters::curvature(),
            filters::levels(),
            erode::erode(),
        ];
        fields().iter().map(field::field).chain(others).collect()
    });
    &TYPES
}

const fn input(name: &'static str, help: &'static str) -> Param {
    Param::new(name, "", ParamKind::Input, help)
}

/// The parts of a parameter's value that are expressions. `is_choice` tells the knobs that can stand for a word.
pub(super) fn expressions_in<'a>(param: &Param, value: &'a Entry, is_choice: &dyn Fn(&str) -> bool) -> Vec<&'a Entry> {
    match (param.kind, &value.data) {
        (ParamKind::Sites, Data::Table(sites)) => sites.iter().collect(),
        (ParamKind::Settings, _) => settings::expressions_in(value, is_choice),
        (ParamKind::Choice(_) | ParamKind::Flag, Data::Text(text, _))
            if is_choice(text.trim()) && param.check(text.as_str().into()).is_err() =>
        {
            vec![value]
        }
        (ParamKind::Choice(_) | ParamKind::Flag | ParamKind::Source | ParamKind::File, _) => Vec::new(),
        (ParamKind::Length(_), Data::Text(text, _)) if scope::in_pixels(text).is_some() => Vec::new(),
        (ParamKind::Range, _) if scope::is_classic(value) => Vec::new(),
        _ => vec![value],
    }
}

/// A table is its text.
pub(super) fn as_written(entry: &Entry) -> Value {
    match &entry.data {
        &Data::Integer(number) => Value::Number(number as f64),
        &Data::Float(number) => Value::Number(number),
        &Data::Flag(flag) => Value::Flag(flag),
        Data::Text(text, _) => Value::Text(text.clone()),
        Data::List(items) => Value::List(items.iter().map(as_written).collect()),
        Data::Table(_) => Value::Text(entry.literal()),
    }
}

/// A node whose type and keys are known to be right.
pub(super) struct Draft<'a> {
    pub entry: &'a Entry,
    pub info: &'static NodeInfo,
    /// One for each of `info.params`.
    values: Vec<Option<&'a Entry>>,
}

impl<'a> Draft<'a> {
    pub fn new(entry: &'a Entry) -> Checked<Self> {
        let types: Vec<_> = node_types().iter().map(|info| info.name).collect();
        if entry.table().is_err() {
            return Err(
                entry.mismatch(format_args!("a table such as [nodes.{}], with a `type`", names::brief(&entry.key)))
            );
        }
        let Some(kind) = entry.get("type") else {
            fault!(entry.key_span, "a node needs a `type`. Choose from: {}", types.join(", "));
        };
        let info = &node_types()[kind.blame(names::find("node type", &kind.text()?, &types))?];
        let mut values = vec![None; info.params.len()];
        let place = |key: &str| (key != kind.key).then(|| find_param(info.name, key, &info.params)).transpose();
        entry.sort_into(&mut values, place)?;
        Ok(Self { entry, info, values })
    }

    /// The names that it uses, and where.
    pub fn names(&self, knobs: &Namespace) -> Vec<(&'a str, Span)> {
        let (mut found, is_choice) = (Vec::new(), |name: &str| knobs.choices.contains_key(name));
        let given = self.info.params.iter().zip(&self.values).filter_map(|(param, value)| Some((param, (*value)?)));
        let entries = given.flat_map(|(param, value)| expressions_in(param, value, &is_choice));
        entries.for_each(|entry| scope::names_in(entry, &mut found));
        found
    }

    /// The parameters that it gives, as written.
    pub fn given(&self) -> Vec<(&'static str, Value)> {
        let params = self.info.params.iter().zip(&self.values);
        params.filter_map(|(param, entry)| Some((param.name, as_written((*entry)?)))).collect()
    }

    /// Every node that it names must have been built.
    pub fn build(&self, scope: &mut Scope, read_inner: ReadInner) -> Checked<Signal> {
        let args = &mut Args { node: self, scope, read_inner };
        let signal = (self.info.build)(args)?;
        if self.info.params.contains(&axes::AXES) { axes::apply(args, signal) } else { Ok(signal) }
    }
}

/// A node's parameters, as its type reads them.
struct Args<'a> {
    node: &'a Draft<'a>,
    scope: &'a mut Scope,
    read_inner: ReadInner,
}

impl<'a> Args<'a> {
    fn slot(&self, name: &str) -> (&'static Param, Option<&'a Entry>) {
        let params = &self.node.info.params;
        let index = params.iter().position(|param| param.name == name).expect("nodes read only what they declare");
        (&params[index], self.node.values[index])
    }

    fn given(&self, name: &str) -> Option<&'a Entry> {
        self.slot(name).1
    }

    /// What was given, or else the default.
    fn entry(&self, name: &str) -> Checked<Cow<'a, Entry>> {
        let (param, given) = self.slot(name);
        let default = || Some(Cow::Owned(Entry::of_text(name, &param.default_value()?.to_string())));
        given.map(Cow::Borrowed).or_else(default).ok_or_else(|| self.needs(&format!("`{name}`: {}", param.kind)))
    }

    fn needs(&self, what: &str) -> Fault {
        Fault::new(&self.node.entry.key_span, format_args!("a {} node needs {what}", self.node.info.name))
    }

    /// A number, vector, choice or flag, checked against its declaration.
    fn value(&mut self, name: &str) -> Checked<Value> {
        let (param, entry) = (self.slot(name).0, self.entry(name)?);
        if param.kind.takes_one_number() {
            scope::check_commas(&entry)?;
        }
        let value = match (param.kind, &entry.data) {
            (ParamKind::Choice(_) | ParamKind::Flag, Data::Text(text, _))
                if let Some(chosen) = self.scope.names_of(&entry).choices.get(text.trim()).cloned()
                    && param.check(text.as_str().into()).is_err() =>
            {
                // This refuses a knob that is exposed.
                self.scope.constant(&entry)?;
                chosen.into()
            }
            (ParamKind::Choice(_) | ParamKind::Flag, _) | (_, Data::Flag(_) | Data::Float(_) | Data::Integer(_)) => {
                entry.text()?.into()
            }
            _ if !self.scope.exposed.is_empty() => Value::Vector(self.scope.constants(&entry)?),
            _ => Value::Vector(self.scope.constants(&entry).map_err(|fault| Fault {
                message: format!("{name} must be {}, but: {}", param.kind, fault.message),
                ..fault
            })?),
        };
        entry.blame(param.check(value))
    }

    fn number(&mut self, name: &str) -> Checked<f64> {
        let Value::Number(number) = self.value(name)? else { unreachable!("{name} is declared as a number") };
        Ok(number)
    }

    /// The same for a vector. One number stands for all three; with two, the third is `otherwise`, or else the first.
    fn vector(&mut self, name: &str, otherwise: Option<f64>) -> Checked<[f64; 3]> {
        let Value::Vector(numbers) = self.value(name)? else { unreachable!("{name} is declared as a vector") };
        Ok([0, 1, 2].map(|axis| numbers.get(axis).copied().or(otherwise).unwrap_or(numbers[0])))
    }

    /// Its `seed`, with those of the recipes that it is inside.
    fn seed(&mut self) -> Checked<i64> {
        self.number("seed").map(|own| self.scope.seed(own as i64))
    }

    fn note(&mut self, note: &str) {
        self.scope.note(self.node.entry, format!("node `{}`: {note}", self.scope.label(self.node.entry).name));
    }

    /// Lets other nodes read these of it, as `NAME.OUTPUT`.
    fn offer(&mut self, outputs: Outputs) {
        self.scope.names.outputs.insert(self.node.entry.key.clone(), outputs);
    }

    /// The same, and returns the one that its `output` names.
    fn offer_and_pick(&mut self, outputs: Outputs) -> Checked<Signal> {
        let chosen = self.value("output")?.to_string();
        let signal = outputs.read(&mut self.scope.graph, &mut self.scope.placements, &chosen);
        self.offer(outputs);
        Ok(signal.expect("it has each output that it declares"))
    }

    /// A number as a term, so that it can follow a knob that varies.
    fn adjustable_number(&mut self, name: &str) -> Checked<Id> {
        if self.scope.follows_a_knob(&*self.entry(name)?) {
            return self.scalar(name);
        }
        self.number(name).map(|number| self.scope.graph.constant(number))
    }

    fn choice<T: FromStr<Err = crate::error::Error>>(&mut self, name: &str) -> Checked<T> {
        self.entry(name)?.blame(self.value(name)?.to_string().parse())
    }

    fn scalar(&mut self, name: &str) -> Checked<Id> {
        Ok(self.scope.scalar(&*self.entry(name)?)?.channels[0])
    }

    /// A list of [position, something], in the order of the positions.
    fn pairs<T>(
        &mut self,
        entry: &Entry,
        example: &str,
        read: fn(&mut Scope, &Entry) -> Checked<T>,
    ) -> Checked<Vec<(f64, T)>> {
        let items = match &entry.data {
            Data::List(items) if (2..=MAX_PAIRS).contains(&items.len()) => items,
            _ => return Err(entry.mismatch(format_args!("a list of 2 to {MAX_PAIRS} pairs, as in {example}"))),
        };
        let pair = |item: &Entry| match &item.data {
            Data::List(pair) if pair.len() == 2 => Ok((self.scope.constant(&pair[0])?, read(self.scope, &pair[1])?)),
            _ => fault!(item.span, "each of the {} is a pair, as in {example}", entry.key),
        };
        let mut pairs = items.iter().map(pair).collect::<Checked<Vec<_>>>()?;
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(pairs)
    }

    /// Refuses a key that has no use beside another.
    fn exclude(&self, name: &str, other: &str) -> Checked<()> {
        match self.given(name) {
            Some(entry) if self.given(other).is_some() => {
                fault!(entry.key_span, "`{name}` does not go with `{other}`: remove one")
            }
            _ => Ok(()),
        }
    }
}
