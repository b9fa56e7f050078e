//! Turns a recipe's values, which are all expressions, into the graph's terms.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::outputs::Outputs;
use super::signal::{Kind, Signal};
use super::sources::Sources;
use super::syntax::{self, Op};
use super::{functions, sphere};
use crate::document::{Checked, Data, Entry, Fault, Span, fault};
use crate::error::show;
use crate::fields::common::Output;
use crate::graph::{Graph, HUGE, Id, Label, MAX_TERMS, Number, Placement, Term};
use crate::hash::modern;
use crate::names;

/// The six coordinates, then the two measures of time.
pub(crate) const VARIABLES: [&str; 8] = ["x", "y", "z", "u", "v", "w", "time", "phase"];
/// The other built-in names.
pub(super) const NUMBERS: [(&str, Number); 3] =
    [("pi", Number::Constant(std::f64::consts::PI)), ("pixel", Number::Pixels(1.0)), ("id", Number::CopyId)];

/// A node, or a map, that names one of the `VARIABLES`.
#[derive(Clone, Debug)]
pub(crate) struct Reader {
    pub variable: usize,
    pub label: Label,
    /// The node's own terms.
    pub channels: Vec<Id>,
}

/// A `points` node of the outermost recipe.
#[derive(Clone, Debug)]
pub(crate) struct PointSet {
    pub node: String,
    pub spacing: f64,
    pub seed: i64,
}

/// The names of one recipe.
#[derive(Default)]
pub(super) struct Namespace {
    /// Every knob and node, with its value once that is built.
    pub values: BTreeMap<String, Option<Signal>>,
    /// What else can be read of those that have more, as `NAME.OUTPUT`.
    pub outputs: HashMap<String, Outputs>,
    /// What each knob that is a choice or a switch is set to.
    pub choices: HashMap<String, String>,
    /// The knobs that follow the time, or have been set to a node.
    pub varying_knobs: HashSet<String>,
    /// The `recipe` nodes that it is inside, outermost first.
    pub path: Vec<String>,
    /// Their seeds together, or 0 if none has one.
    pub seed: i64,
}

#[derive(Default)]
pub(super) struct Scope {
    pub graph: Graph,
    /// Of the recipe that is being read.
    pub names: Namespace,
    /// Of those that it is inside, outermost first.
    pub outer: Vec<Namespace>,
    pub sources: Sources,
    /// Those that [`Outputs::Placed`] name.
    pub placements: Vec<Placement>,
    /// Which of those flattens to each [`Plane`](crate::view::Plane), once one has been needed.
    pub flat_placements: [Option<usize>; 2],
    pub point_sets: Vec<PointSet>,
    pub readers: Vec<Reader>,
    pub reliefs: Vec<(Id, f64)>,
    /// The outermost recipe's knobs that follow the time, and its `recipe` nodes that have such a knob inside.
    pub timed: Vec<String>,
    /// What the user should know about a node, if a map uses it, with the node's name.
    pub notes: Vec<(String, String)>,
    /// Each node and map as it was built, with the number of terms that there then were.
    pub built: Vec<(Label, usize)>,
    /// The knobs that stay terms, to be a shader's arguments. A recipe is read with some only after it has passed with none.
    pub exposed: Vec<String>,
    /// The variables that the node being built has named, and where.
    named: Vec<(usize, Span)>,
}

fn parse<'a>(entry: &Entry, text: &'a str) -> Checked<Vec<syntax::Spanned<Op<'a>>>> {
    syntax::parse(text).map_err(|(message, part)| Fault::new(&entry.span_of(&part), message))
}

/// Every name in an entry's expressions, and where it is. Bad syntax is left for `Scope` to report.
pub(super) fn names_in<'a>(entry: &'a Entry, found: &mut Vec<(&'a str, Span)>) {
    match &entry.data {
        _ if entry.written_at_depth.is_some() => {}
        Data::Text(text, _) => {
            for (op, part) in parse(entry, text).unwrap_or_default() {
                if let Op::Name(name) = op {
                    found.push((name, entry.span_of(&part)));
                }
            }
        }
        Data::List(items) => items.iter().for_each(|item| names_in(item, found)),
        _ => {}
    }
}

/// Refuses a decimal comma, for an entry that could be one number as well as two.
pub(super) fn check_commas(entry: &Entry) -> Checked<()> {
    if let Data::Text(text, _) = &entry.data
        && let Some(number) = super::commas::decimal_commas(text).first()
    {
        fault!(entry.span_of(number), "{}", super::commas::ambiguity(&text[number.clone()]));
    }
    Ok(())
}

/// The number in a length such as `1.5px`, as it is written.
pub(super) fn in_pixels(text: &str) -> Option<&str> {
    let number = text.trim().strip_suffix("px").or(text.trim().strip_suffix("PX"))?.trim_end();
    number
        .ends_with(|last: char| last.is_ascii_digit())
        .then_some(number)
        .filter(|number| !number.starts_with(char::is_alphabetic))
}

/// Whether a `range` or a `pixel` is `"classic"`.
pub(super) fn is_classic(entry: &Entry) -> bool {
    matches!(&entry.data, Data::Text(text, _) if names::normalise(text) == "classic")
}

impl Scope {
    pub fn new(exposed: &[String], sources: Sources) -> Self {
        Self { exposed: exposed.into(), sources, ..Self::default() }
    }

    /// The names that an entry's expressions use.
    pub fn names_of(&self, entry: &Entry) -> &Namespace {
        entry.written_at_depth.and_then(|depth| self.outer.get(depth)).unwrap_or(&self.names)
    }

    /// A node's label, with the `recipe` nodes that it is inside.
    pub fn label(&self, node: &Entry) -> Label {
        Label {
            name: [&self.names.path[..], std::slice::from_ref(&node.key)].concat().join("."),
            span: node.key_span.clone(),
        }
    }

    /// The name of the outermost recipe's knob or node that this one is, or is inside.
    pub fn owner(&self, node: &Entry) -> String {
        self.names.path.first().unwrap_or(&node.key).clone()
    }

    /// Adds a note, to be shown for a map that uses the node.
    pub fn note(&mut self, node: &Entry, note: String) {
        self.notes.push((self.owner(node), note));
    }

    /// A node's own seed, with those of the `recipe` nodes that it is inside.
    pub fn seed(&self, own: i64) -> i64 {
        if self.names.seed == 0 { own } else { modern::node_seed(self.names.seed, own) }
    }

    /// Whether any node so far has.
    pub fn names_a_variable(&self) -> bool {
        !self.readers.is_empty() || !self.named.is_empty()
    }

    /// Counts a variable as named by the node that is being built.
    pub fn name_variable(&mut self, variable: usize, span: &Span) {
        if !self.named.iter().any(|(named, _)| *named == variable) {
            self.named.push((variable, span.clone()));
        }
    }

    /// The value of an entry that names nothing but numbers and the time.
    pub fn of_time(&mut self, entry: &Entry) -> Option<Signal> {
        let names = std::mem::take(&mut self.names);
        let signal = self.signal(entry).ok();
        self.names = names;
        let is_time = |&(variable, _): &(usize, Span)| matches!(VARIABLES[variable], "time" | "phase");
        let named = std::mem::take(&mut self.named);
        signal.filter(|_| !named.is_empty() && named.iter().all(is_time))
    }

    /// Reserves the key of a knob or a node as its name.
    pub fn declare(&mut self, entry: &Entry) -> Checked<()> {
        let name = names::brief(&entry.key);
        if !syntax::is_name(&entry.key) {
            fault!(entry.key_span, "`{name}` cannot be a name: use letters, digits and `_`, and not a number alone");
        }
        if self.names.values.insert(entry.key.clone(), None).is_some() {
            fault!(entry.key_span, "`{name}` is the name of both a knob and a node: rename one");
        }
        Ok(())
    }

    /// Ends the building of a node or a map.
    pub fn finish(&mut self, entry: &Entry, signal: &Signal) -> Checked<()> {
        self.named.dedup_by_key(|(variable, _)| *variable);
        let name = self.owner(entry);
        for (variable, span) in self.named.drain(..) {
            self.readers.push(Reader {
                variable,
                label: Label { name: name.clone(), span },
                channels: signal.channels.clone(),
            });
        }
        self.built.push((Label { name, span: entry.key_span.clone() }, self.graph.terms.len()));
        self.check_size(&entry.key_span)
    }

    pub fn check_size(&self, span: &Span) -> Checked<()> {
        if self.graph.terms.len() > MAX_TERMS {
            fault!(
                span,
                "a recipe can have at most {MAX_TERMS} numbers and operations; a normal, a transform or a scatter repeats those of its input"
            );
        }
        Ok(())
    }

    fn literal(&mut self, number: f64, span: &Span) -> Checked<Signal> {
        if number.is_nan() || number.abs() > HUGE {
            fault!(span, "a number must be from -1e18 to 1e18, not {}", show(number));
        }
        Ok(Signal::scalar(self.graph.constant(number)))
    }

    fn look_up(&mut self, entry: &Entry, name: &str, span: &Span) -> Checked<Signal> {
        let values = &self.names_of(entry).values;
        if let Some(signal) = values.get(name) {
            return signal.clone().ok_or_else(|| Fault::new(span, format_args!("`{name}` has no value yet here")));
        }
        if let Some(&(_, number)) = NUMBERS.iter().find(|(known, _)| *known == name) {
            return Ok(Signal::scalar(self.graph.number(number)));
        }
        let Some(variable) = VARIABLES.iter().position(|known| *known == name) else {
            if matches!(name.len(), 6 | 8) && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                fault!(span, "unknown node or knob `{name}`; a colour is written \"#{name}\"");
            }
            let outputs = &self.names_of(entry).outputs;
            let has_it = |owner: &&String| outputs.get(*owner).is_some_and(|outputs| outputs.lists(name));
            if let Some(owner) = values.keys().find(has_it) {
                fault!(span, "unknown node or knob `{name}`; did you mean `{owner}.{name}`?");
            }
            let built_in = VARIABLES.into_iter().chain(NUMBERS.map(|(name, _)| name));
            let known: Vec<_> = values.keys().map(String::as_str).chain(built_in).collect();
            fault!(span, "{}", names::unknown("node or knob", name, &known));
        };
        self.name_variable(variable, span);
        Ok(Signal::scalar(match name {
            "time" => self.graph.number(Number::Time),
            "phase" => self.graph.number(Number::Phase),
            "u" | "v" => self.graph.math(|math| sphere::share(math, variable - 3).id),
            _ => self.graph.term(Term::Coordinate(variable)),
        }))
    }

    /// What the word after a dot picks from a value. `owner` is the value's name, if it is just a name.
    fn member(&mut self, entry: &Entry, signal: &Signal, owner: Option<&str>, word: &str) -> Result<Signal, String> {
        match owner.and_then(|name| self.names_of(entry).outputs.get(name)).cloned() {
            Some(outputs) if outputs.lists(word) || !Signal::is_selection(word) => {
                outputs.read(&mut self.graph, &mut self.placements, word)
            }
            None if word.parse::<Output>().is_ok() => {
                let this = owner.map_or("this".into(), |name| format!("`{}`", names::brief(name)));
                Err(format!("only a field node has outputs such as `{word}`, and {this} is not one"))
            }
            _ => signal.select(word),
        }
    }

    fn expressions(&mut self, entry: &Entry, text: &str) -> Checked<Vec<Signal>> {
        let (mut stack, mut last_name) = (Vec::<Signal>::new(), None);
        for (op, part) in parse(entry, text)? {
            let owner = std::mem::replace(&mut last_name, if let Op::Name(name) = op { Some(name) } else { None });
            let span = entry.span_of(&part);
            let here = |message| Fault::new(&span, message);
            let signal = match op {
                Op::Number(number) => self.literal(number, &span)?,
                Op::Color(channels) => {
                    Signal::new(channels.iter().map(|&value| self.graph.constant(value)).collect(), Kind::Color)
                }
                Op::Name(name) => self.look_up(entry, name, &span)?,
                Op::Member(word) => {
                    self.member(entry, &stack.pop().expect("postfix order"), owner, word).map_err(here)?
                }
                Op::Call(name, count) => {
                    let (arguments, seed) = (stack.split_off(stack.len() - count), self.names_of(entry).seed);
                    functions::call(&mut self.graph, name, &arguments, seed).map_err(here)?
                }
            };
            stack.push(signal);
            self.check_size(&span)?;
        }
        Ok(stack)
    }

    /// The items of a list, or the expressions between a text's commas.
    pub fn signals(&mut self, entry: &Entry) -> Checked<Vec<Signal>> {
        match &entry.data {
            &Data::Integer(number) => Ok(vec![self.literal(number as f64, &entry.span)?]),
            &Data::Float(number) => Ok(vec![self.literal(number, &entry.span)?]),
            Data::Text(text, _) => self.expressions(entry, text),
            Data::List(items) => items.iter().map(|item| self.signal(item)).collect(),
            Data::Flag(_) | Data::Table(_) => Err(entry.mismatch("a number, a node or an expression")),
        }
    }

    /// One value. Several in a list become its channels.
    pub fn signal(&mut self, entry: &Entry) -> Checked<Signal> {
        check_commas(entry)?;
        let mut signals = self.signals(entry)?;
        if signals.len() == 1 {
            return Ok(signals.remove(0));
        }
        let channels: Vec<_> = signals.into_iter().flat_map(|signal| signal.channels).collect();
        if !(1..=4).contains(&channels.len()) {
            fault!(entry.span, "{} must have 1 to 4 channels, not {}", entry.key, channels.len());
        }
        Ok(Signal::new(channels, Kind::Data))
    }

    /// A value of one channel.
    pub fn scalar(&mut self, entry: &Entry) -> Checked<Signal> {
        let signal = self.signal(entry)?;
        one_channel(entry, &signal)?;
        Ok(signal)
    }

    /// Red, green, blue and perhaps alpha.
    pub fn color(&mut self, entry: &Entry) -> Checked<Vec<Id>> {
        let color = self.signal(entry)?.as_color();
        color.ok_or_else(|| {
            Fault::new(&entry.span, format_args!("{} must be a colour or one number, and has 2 channels", entry.key))
        })
    }

    /// Numbers that are the same everywhere and always.
    pub fn constants(&mut self, entry: &Entry) -> Checked<Vec<f64>> {
        let ids: Vec<_> = self.signals(entry)?.into_iter().flat_map(|signal| signal.channels).collect();
        let values = ids.into_iter().map(|id| self.graph.value(id)).collect::<Option<_>>();
        values.ok_or_else(|| match self.exposed[..] {
            [] => Fault::new(
                &entry.span,
                "only numbers and knobs can be used here, not nodes, positions or time, nor a knob that is set to one of those",
            ),
            _ => Fault::new(
                &entry.span,
                "this is worked out before the shader is written, so a knob in it cannot be exposed. One can be in an \
                 expression, an input, a warp_strength, a relief or a ramp's colour",
            ),
        })
    }

    pub fn constant(&mut self, entry: &Entry) -> Checked<f64> {
        check_commas(entry)?;
        if let [value] = self.constants(entry)?[..] { Ok(value) } else { Err(entry.mismatch("one number")) }
    }

    /// A constant colour: red, green, blue and perhaps alpha, from 0 to 1.
    pub fn constant_color(&mut self, entry: &Entry) -> Checked<Vec<f64>> {
        let channels = self.constants(entry)?;
        if ![1, 3, 4].contains(&channels.len()) || channels.iter().any(|value| !(0.0..=1.0).contains(value)) {
            fault!(entry.span, "a colour is \"#rrggbb\", \"#rrggbbaa\", or 1, 3 or 4 numbers from 0 to 1");
        }
        Ok(if let [grey] = channels[..] { vec![grey; 3] } else { channels })
    }

    /// Whether an entry may name a knob that is not constant: one that is exposed, follows the time, or is set to a node.
    pub fn follows_a_knob(&self, entry: &Entry) -> bool {
        let (names, own, mut named) =
            (self.names_of(entry), Entry { written_at_depth: None, ..entry.clone() }, Vec::new());
        names_in(&own, &mut named);
        !self.exposed.is_empty() || named.iter().any(|(name, _)| names.varying_knobs.contains(*name))
    }

    /// The same as terms, so that it can follow a knob that varies.
    pub fn adjustable_color(&mut self, entry: &Entry) -> Checked<Vec<Id>> {
        if self.follows_a_knob(entry) {
            return self.color(entry);
        }
        Ok(self.constant_color(entry)?.into_iter().map(|value| self.graph.constant(value)).collect())
    }

    pub fn range(&mut self, entry: &Entry) -> Checked<[f64; 2]> {
        match self.constants(entry)?[..] {
            [low, high] if low < high => Ok([low, high]),
            _ => fault!(entry.span, "a range must be two numbers, the lower first, as in [-1, 1]"),
        }
    }
}

pub(super) fn one_channel(entry: &Entry, signal: &Signal) -> Checked<Id> {
    match signal.channels[..] {
        [only] => Ok(only),
        _ => fault!(
            entry.span,
            "{} must have one channel, and has {}: pick one with `.r` or `.x` after the name that has them, or `.a` for a picture's alpha",
            entry.key,
            signal.channels.len()
        ),
    }
}
