//! A field as a user sets it up: its declaration, and values for its parameters.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use super::common::{Hash, Output};
use super::param::{Applies, Param, ParamKind, Value};
use crate::error::{Error, Result};
use crate::names;

/// Parameters that other noise tools have, and where each is here.
const ELSEWHERE: [(&str, &str); 6] = [
    ("seed", "the view's seed (--seed)"),
    ("time", "the view's time (--time)"),
    ("scale", "the view's scale (--scale), or a recipe node's frequency"),
    ("frequency", "the view's scale (--scale)"),
    ("persistence", "gain"),
    ("roughness", "gain"),
];

/// The index of a parameter among those of a field or node type, `owner`.
pub(crate) fn find_param(owner: &str, name: &str, params: &[Param]) -> Result<usize> {
    let names: Vec<_> = params.iter().map(|param| param.name).collect();
    names::find(&format!("{owner} parameter"), name, &names).map_err(|error| {
        let applies = |(_, place): &&(&str, &str)| names.contains(if *place == "gain" { place } else { &"output" });
        match ELSEWHERE.iter().filter(applies).find(|(typed, _)| typed.eq_ignore_ascii_case(name)) {
            Some((_, place)) => Error::invalid(format!("{error}. For `{name}`, use {place}")),
            None => error,
        }
    })
}

/// A field's entry in the registry.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldInfo {
    /// Its name.
    pub name: &'static str,
    /// What it looks like, in a line.
    pub summary: &'static str,
    /// Cells across the image, unless the view says otherwise.
    pub default_scale: f64,
    /// Whether it has a 3D form.
    pub has_3d: bool,
    /// Its parameters.
    pub params: &'static [Param],
    /// How many derivatives its kernels compute: 0, 1 for [`Part::Sloped`](super::part::Part), or 2 for `Curved` too. The
    /// graph finds one more from differences.
    pub(crate) derivatives: usize,
}

impl FieldInfo {
    /// The choices of its `output` parameter, the default first.
    pub fn outputs(&self) -> &'static [&'static str] {
        let ParamKind::Choice(names) = self.params[0].kind else { unreachable!("`output` is declared first") };
        names
    }

    /// The output that has this index among those.
    pub(crate) fn output(&self, index: usize) -> Output {
        self.outputs()[index].parse().expect("it is declared with its type's names")
    }
}

/// A field, with values for its parameters.
///
/// ```
/// let cracks = noisekiln::Field::new("worley")?.set("output", "border")?.set("jitter", 0.8)?;
/// assert_eq!(cracks.to_string(), "worley output=border jitter=0.8");
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone)]
pub struct Field {
    info: &'static FieldInfo,
    /// One for each of `info.params`, or none where it was not set.
    values: Vec<Option<Value>>,
    /// What an octave averages in 2D and in 3D. Finding it takes thousands of samples, so it is kept for later views.
    pub(crate) means: Arc<[OnceLock<[f64; 3]>; 2]>,
}

impl Field {
    /// Sets a parameter, refusing an unknown name or a value out of bounds.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Result<Self> {
        let index = find_param(self.info.name, name, self.info.params)?;
        self.values[index] = Some(self.info.params[index].check(value.into())?);
        self.means = Default::default();
        Ok(self)
    }

    /// Its entry in the registry.
    pub fn info(&self) -> &'static FieldInfo {
        self.info
    }

    /// Each parameter that was set.
    pub(crate) fn settings(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.info.params.iter().zip(&self.values).filter_map(|(param, value)| Some((param.name, value.as_ref()?)))
    }

    /// Which of its outputs it shows, as an index into [`FieldInfo::outputs`].
    pub(crate) fn output_index(&self) -> usize {
        let name = self.value("output").to_string();
        self.info.outputs().iter().position(|output| *output == name).expect("it was checked as it was set")
    }

    /// A note for each parameter that is set, but is for none of these outputs.
    pub(crate) fn unused(&self, outputs: &[Output]) -> impl Iterator<Item = String> {
        self.info.params.iter().filter_map(|param| match param.applies {
            Applies::WithOutput(output) if self.is_set(param.name) && outputs.iter().all(|it| it.name() != output) => {
                Some(format!("{} is not used: it is for output={output}", param.name))
            }
            _ => None,
        })
    }

    /// The hash in force. `needs_modern` is for what the classic hashes cannot do.
    pub(super) fn hash(&self, needs_modern: bool) -> Hash {
        if needs_modern { Hash::Modern } else { self.choice("hash") }
    }

    fn index(&self, name: &str) -> usize {
        self.info.params.iter().position(|param| param.name == name).expect("fields read only what they declare")
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        self.values[self.index(name)].is_some()
    }

    fn value(&self, name: &str) -> Value {
        let index = self.index(name);
        self.values[index].clone().or_else(|| self.info.params[index].default_value()).expect("each has a default")
    }

    pub(crate) fn number(&self, name: &str) -> f64 {
        let Value::Number(number) = self.value(name) else { unreachable!("{name} is declared as a number") };
        number
    }

    /// One number stands for all three; with two, the third is 0.
    pub(super) fn vector(&self, name: &str) -> [f64; 3] {
        let Value::Vector(numbers) = self.value(name) else { unreachable!("{name} is declared as a vector") };
        if let [all] = numbers[..] { [all; 3] } else { [0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(0.0)) }
    }

    pub(crate) fn choice<T: FromStr<Err: fmt::Debug>>(&self, name: &str) -> T {
        self.value(name).to_string().parse().expect("a choice is declared with its type's names")
    }
}

impl From<&'static FieldInfo> for Field {
    fn from(info: &'static FieldInfo) -> Self {
        Self { info, values: vec![None; info.params.len()], means: Default::default() }
    }
}

/// The name, then each parameter that was set.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.info.name)?;
        self.settings().try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Field({self})")
    }
}
