//! What an exported function takes and gives. Users' names reach the code only as ASCII words with a suffix or a prefix, so
//! that none is a keyword.

use std::collections::HashSet;

use crate::error::{Result, refuse};
use crate::fields::param::Value;
use crate::names::{ascii_name, find_exact_first};
use crate::plan::Plan;
use crate::recipe::{Kind, Knob, Map, Slot};
use crate::view::Scene;

/// More than any engine's material has room for.
const MAX_ARGUMENTS: usize = 128;

#[derive(Clone, Debug)]
pub(super) struct Interface {
    pub view: Scene,
    /// Those after the time: the knobs in the order that they were asked for, and then perhaps the seed.
    pub arguments: Vec<Argument>,
    pub results: Vec<MapResult>,
    /// Whether the results are the members of a struct. Otherwise there is one.
    pub is_struct: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub name: String,
    /// `None` for the seed.
    pub knob: Option<Knob>,
}

#[derive(Clone, Debug)]
pub(super) struct MapResult {
    pub name: String,
    pub kind: Kind,
    pub channels: usize,
    /// The values that are shown as black and white.
    pub range: [f64; 2],
    pub slot: Option<Slot>,
}

/// The name, with a number after it if it is among `taken` in any case. It is then among them.
pub(super) fn unique(name: &str, taken: &mut HashSet<String>) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|n| format!("{name}{n}")));
    names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers have no end")
}

/// A scalar or a vector of f32s, given its type's name in a language and how its vectors' names start and end.
pub(super) fn vector_type(channels: usize, [scalar, start, end]: [&str; 3]) -> String {
    if channels == 1 { scalar.into() } else { format!("{start}{channels}{end}") }
}

impl Argument {
    /// A colour has 3 or 4.
    pub fn channels(&self) -> usize {
        if let Some(Knob { value: Value::Vector(channels), .. }) = &self.knob { channels.len() } else { 1 }
    }

    /// What the function's code calls it.
    pub fn variable(&self) -> String {
        if self.knob.is_some() { format!("{}_knob", self.name) } else { "seed".into() }
    }
}

impl MapResult {
    pub fn member(&self) -> String {
        format!("{}_map", self.name)
    }
}

impl Interface {
    pub fn new(plan: &Plan, exposed: &[String], maps: &[&Map], is_struct: bool) -> Result<Self> {
        let (knobs, view) = (plan.recipe().knobs(), plan.program.view);
        let names: Vec<_> = knobs.iter().map(|knob| knob.name.as_str()).chain(["seed"]).collect();
        if exposed.len() > MAX_ARGUMENTS {
            refuse!("a function can expose at most {MAX_ARGUMENTS} knobs, not {}", exposed.len());
        }
        let mut indices =
            exposed.iter().map(|name| find_exact_first("knob", name, &names)).collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        indices.retain(|&index| seen.insert(index));
        indices.sort_by_key(|&index| index == knobs.len());
        if indices.contains(&knobs.len()) && i32::try_from(view.seed).is_err() {
            refuse!("an exposed seed is a 32-bit whole number, and this one is {}: choose a smaller --seed", view.seed);
        }

        if let Some(knob) = indices
            .iter()
            .filter_map(|&index| knobs.get(index))
            .find(|knob| knob.number().is_none() && !matches!(knob.value, Value::Vector(_)))
        {
            refuse!("knob `{}` follows the time, so it cannot be exposed: set it to a number", knob.name);
        }

        let mut taken = HashSet::new();
        let argument = |index: usize| Argument {
            name: unique(&ascii_name(names[index], "knob"), &mut taken),
            knob: knobs.get(index).cloned(),
        };
        let arguments = indices.into_iter().map(argument).collect();
        taken.clear();
        let slots = Slot::of_maps(plan.recipe().maps());
        let result = |map: &&Map| MapResult {
            name: unique(&ascii_name(&map.name, "other"), &mut taken),
            kind: map.kind,
            range: plan.range(),
            channels: map.channels(&view).len(),
            slot: slots.iter().find(|(_, name)| *name == map.name).map(|(slot, _)| *slot),
        };
        Ok(Self { view, arguments, results: maps.iter().map(result).collect(), is_struct })
    }

    pub fn has_seed(&self) -> bool {
        self.arguments.iter().any(|argument| argument.knob.is_none())
    }

    /// A text for each argument, each after a comma.
    pub fn each_argument(&self, text: impl Fn(&Argument) -> String) -> String {
        self.arguments.iter().map(|argument| format!(", {}", text(argument))).collect()
    }
}
