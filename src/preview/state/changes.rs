//! One version of a recipe and its view, and how it differs from another, in the command line's terms.

use crate::error::Result;
use crate::recipe::UNSET;
use crate::{Align, Knob, Projection, Recipe, Value, View};

/// What undo goes back to.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Its own `[view]` is stale: `view` counts.
    pub recipe: Recipe,
    /// Everything is set but the size and the crop, so that turning a setting off is a change like any other.
    pub view: View,
}

/// What takes one draft to another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// As `--set` takes them.
    pub settings: Vec<(String, String)>,
    /// As [`View::set`] takes them.
    pub view: Vec<(&'static str, String)>,
}

impl Draft {
    pub fn new(recipe: Recipe) -> Self {
        let scales = recipe.contents().graph.field_nodes.iter().map(|source| source.field.info().default_scale);
        let plain = View::default().scale(scales.fold(8.0, f64::min)).origin([0.0; 2]).align(Align::Center);
        let plain = View { loop_seconds: Some(None), ..plain.seed(0).time(0.0).seamless([false; 3]).band_limit(false) };
        Self { view: recipe.view().or(&plain.samples(1).projection(Projection::Flat)), recipe }
    }

    pub fn changes_from(&self, old: &Self) -> Changes {
        let (now, before) = (settings(&self.recipe), settings(&old.recipe));
        let is_gone = |name: &String| now.iter().all(|(kept, _)| kept != name);
        let removed = before.iter().filter(|(name, _)| is_gone(name)).map(|(name, _)| (name.clone(), UNSET.into()));
        Changes {
            settings: removed.chain(now.iter().filter(|setting| !before.contains(setting)).cloned()).collect(),
            view: self.view.settings().filter(|setting| old.view.settings().all(|was| was != *setting)).collect(),
        }
    }

    pub fn with(&self, changes: &Changes) -> Result<Self> {
        let settings = changes.settings.iter().map(|(name, text)| (name.as_str(), text.as_str().into()));
        Ok(Self { recipe: self.recipe.set_all(settings)?, view: changes.onto(self.view.clone())? })
    }

    /// This draft's changes to `old`, made to `new` instead. Where `new` changed the same thing, or has no place for
    /// a change, that one is left out.
    pub fn rebased(&self, old: &Self, new: &Self) -> Self {
        let (mut mine, theirs) = (self.changes_from(old), new.changes_from(old));
        mine.settings.retain(|(name, _)| theirs.settings.iter().all(|(other, _)| other != name));
        mine.view.retain(|(name, _)| theirs.view.iter().all(|(other, _)| other != name));
        new.with(&mine).unwrap_or_else(|_| {
            let view = mine.onto(new.view.clone()).unwrap_or_else(|_| new.view.clone());
            let set =
                |recipe: Recipe, (name, text): &(String, String)| recipe.set(name, text.as_str()).unwrap_or(recipe);
            Self { recipe: mine.settings.iter().fold(new.recipe.clone(), set), view }
        })
    }
}

impl Changes {
    pub fn len(&self) -> usize {
        self.settings.len() + self.view.len()
    }

    pub fn onto(&self, view: View) -> Result<View> {
        self.view.iter().try_fold(view, |view, (name, text)| view.set(name, text))
    }
}

/// Every knob, and every key that a node gives.
fn settings(recipe: &Recipe) -> Vec<(String, String)> {
    let knobs = recipe.knobs().iter().map(|knob| (knob.name.clone(), knob_text(knob)));
    let keys = recipe
        .nodes()
        .zip(&recipe.contents().given)
        .flat_map(|((node, _), given)| given.iter().map(move |(key, value)| (format!("{node}.{key}"), written(value))));
    knobs.chain(keys).collect()
}

/// A colour is in hex if that loses nothing.
pub fn knob_text(knob: &Knob) -> String {
    match &knob.value {
        Value::Vector(color) if color.iter().all(|part| (part * 255.0 - (part * 255.0).round()).abs() < 1e-9) => {
            hex(color.iter().map(|part| (part * 255.0).round() as u8))
        }
        value => written(value),
    }
}

pub fn hex(bytes: impl IntoIterator<Item = u8>) -> String {
    bytes.into_iter().fold("#".into(), |text, byte| format!("{text}{byte:02x}"))
}

/// The bytes of `#rrggbb` or `#rrggbbaa`.
pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digits = text.strip_prefix('#').filter(|digits| matches!(digits.len(), 6 | 8))?;
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()).collect()
}

/// A value as `--set` takes it.
pub fn written(value: &Value) -> String {
    let item = |value: &Value| match value {
        Value::Text(text) => toml_edit::Value::from(text).to_string(),
        _ => written(value),
    };
    match value {
        // Beyond this, the digits would be read as a whole number that does not fit.
        Value::Number(number) if number.abs() > 1e15 => format!("{number:e}"),
        Value::Number(number) => number.to_string(),
        Value::Vector(numbers) => written(&Value::List(numbers.iter().map(|&number| number.into()).collect())),
        Value::List(items) => format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(", ")),
        Value::Flag(_) | Value::Text(_) => value.to_string(),
    }
}
