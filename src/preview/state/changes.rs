//! One version of a recipe and its view, and values as text.

use std::sync::Arc;

use crate::error::Result;
use crate::recipe::editing::{Sketch, written};
use crate::{Align, Knob, Projection, Value, View};

#[derive(Clone, Debug)]
pub struct Draft {
    /// Its own `[view]` is stale: `view` counts.
    pub sketch: Arc<Sketch>,
    /// Everything is set but the size and the crop, so that turning a setting off is a change like any other.
    pub view: View,
}

/// The view that a sketch's text gives by itself.
fn own_view(sketch: &Sketch) -> View {
    let scales = sketch.recipe.contents().graph.field_nodes.iter().map(|source| source.field.info().default_scale);
    let plain = View::default().scale(scales.fold(8.0, f64::min)).origin([0.0; 2]).align(Align::Center);
    let plain = View { loop_seconds: Some(None), ..plain.seed(0).time(0.0).seamless([false; 3]).band_limit(false) };
    sketch.recipe.view().or(&plain.samples(1).projection(Projection::Flat))
}

/// The settings, as [`View::set`] takes them, that are in a new view and not in an old one.
pub fn view_changes(old: &View, new: &View) -> Vec<(&'static str, String)> {
    new.settings().filter(|setting| old.settings().all(|was| was != *setting)).collect()
}

pub fn changed_view(view: View, changes: &[(&str, String)]) -> Result<View> {
    changes.iter().try_fold(view, |view, (name, text)| view.set(name, text))
}

impl Draft {
    pub fn new(sketch: Sketch) -> Self {
        Self { view: own_view(&sketch), sketch: sketch.into() }
    }

    pub fn text(&self) -> &str {
        self.sketch.text()
    }

    pub fn with_text(&self, text: String) -> Result<Self> {
        Ok(Self { sketch: self.sketch.with_text(text)?.into(), view: self.view.clone() })
    }

    /// The text with this view written in, where it would otherwise give another.
    pub fn text_with(&self, view: &View) -> String {
        let own = own_view(&self.sketch);
        let gone = own.settings().filter(|(name, _)| view.settings().all(|(kept, _)| kept != *name));
        let changed = view_changes(&own, view).into_iter().map(|(name, text)| (name, Some(text)));
        self.sketch.outline.set_view(&Vec::from_iter(gone.map(|(name, _)| (name, None)).chain(changed)))
    }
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
