//! A control for each parameter of a node, made from its declaration in the registry.

use eframe::egui::Ui;

use super::controls::{self, Row, Scale, as_color, numbers};
use super::lists;
use crate::fields::param::{Applies, Derived};
use crate::preview::state::changes::written;
use crate::recipe::UNSET;
use crate::{Bounds, NodeInfo, Param, ParamKind, Recipe, Value};

pub struct Node<'a> {
    pub name: &'a str,
    pub info: &'static NodeInfo,
    pub recipe: &'a Recipe,
    pub saved: &'a Recipe,
}

impl Node<'_> {
    pub fn is_changed(&self) -> bool {
        self.info.params.iter().any(|param| self.given(param.name) != self.saved.get(self.name, param.name))
    }

    fn given(&self, key: &str) -> Option<&Value> {
        self.recipe.get(self.name, key)
    }

    /// Returns what the user set, as `--set` takes it.
    pub fn ui(&self, ui: &mut Ui) -> Vec<(String, String)> {
        let mut settings = Vec::new();
        for param in &self.info.params {
            let Some(text) = ui.add_enabled_ui(self.applies(param), |ui| self.row(ui, param)).inner else { continue };
            let saved = |key: &str| self.saved.get(self.name, key).map_or(UNSET.into(), written);
            for &rival in param.editing.replaces {
                // Going back to the saved value brings back the keys that were saved with it.
                let text = if text == saved(param.name) { saved(rival) } else { UNSET.into() };
                settings.push((format!("{}.{rival}", self.name), text));
            }
            settings.push((format!("{}.{}", self.name, param.name), text));
        }
        settings
    }

    /// Whether it has any effect, with the other parameters as they are.
    fn applies(&self, param: &Param) -> bool {
        match param.applies {
            Applies::Always => true,
            Applies::WithOutput(output) => self.recipe.names_output(self.name, output),
            Applies::With(other) => self.given(other).is_some(),
            Applies::Without(other) => self.given(other).is_none(),
        }
    }

    /// What is in force.
    fn value(&self, param: &Param) -> Option<Value> {
        let number =
            |other: &str| if let Some(&Value::Number(number)) = self.given(other) { Some(number) } else { None };
        let derived = param.editing.derived.and_then(|derived| match derived {
            Derived::HalfToThePowerOf(other) => Some((-number(other)?).exp2()),
            Derived::MinusLog2Of(other) => Some((-number(other)?.log2()).clamp(0.0, 1.0)),
        });
        let derived = derived.map(|number| Value::Number((number * 1e3).round() / 1e3));
        self.given(param.name).cloned().or(derived).or_else(|| param.default_value())
    }

    fn row(&self, ui: &mut Ui, param: &Param) -> Option<String> {
        let (name, saved) = (&format!("{}.{}", self.name, param.name), self.saved.get(self.name, param.name));
        let is_changed = self.given(param.name) != saved;
        let help = &format!("{}\nTakes {}.", param.help, param.kind);
        let row = Row { label: param.name, name, help, saved: is_changed.then(|| saved.map_or(UNSET.into(), written)) };
        let as_text_id = ui.scope_id().with((name, "as text"));
        let mut as_text = ui.data(|data| data.get_temp(as_text_id)).unwrap_or(false);
        let (edited, label) = row.show_with_label(ui, |ui| {
            let value = self.value(param);
            if as_text { typed(ui, name, value.as_ref()) } else { self.switched(ui, name, param, value) }
        });
        let mut removed = None;
        label.context_menu(|ui| {
            if ui.checkbox(&mut as_text, "Edit as text, to use a knob or an expression").changed() {
                ui.data_mut(|data| data.insert_temp(as_text_id, as_text));
            }
            removed =
                (self.given(param.name).is_some() && ui.button("Use the default").clicked()).then(|| UNSET.into());
        });
        edited.or(removed)
    }

    fn switched(&self, ui: &mut Ui, name: &str, param: &Param, value: Option<Value>) -> Option<String> {
        let Some(first) = param.editing.switched_on_at else {
            return self.control(ui, name, param, value);
        };
        let is_zero = |value: &Value| numbers(value).is_some_and(|numbers| numbers.iter().all(|&number| number == 0.0));
        let is_on = self.given(param.name).is_some_and(|value| !(param.editing.is_off_at_zero && is_zero(value)));
        // One of a pair of rivals is needed, so these go off only as the other comes on.
        let can_go_off = param.editing.replaces.is_empty();
        let row = ui.horizontal_top(|ui| {
            let switch = (can_go_off || !is_on).then(|| controls::switch(ui, &format!("use {name}"), is_on)).flatten();
            let edited = is_on.then(|| ui.vertical(|ui| self.control(ui, name, param, value)).inner).flatten();
            switch.map(|on| if on { first } else { UNSET }.into()).or(edited)
        });
        row.inner
    }

    fn control(&self, ui: &mut Ui, name: &str, param: &Param, value: Option<Value>) -> Option<String> {
        let saved = self.saved.get(self.name, param.name).cloned().or_else(|| param.default_value());
        let usual = saved
            .as_ref()
            .and_then(numbers)
            .unwrap_or_default()
            .into_iter()
            .fold(0.0, |most: f64, next| if next.abs() > most.abs() { next } else { most });
        let slider = |ui: &mut Ui, number: f64, scale: &Scale| {
            // At 0 it would be off, which is another kernel.
            let is_off = |number: f64| number == 0.0 && param.editing.is_off_at_zero;
            controls::slider(ui, name, number, scale)
                .map(|number| written(&if is_off(number) { 0.001 } else { number }.into()))
        };
        let Some(value) = value else {
            return match param.kind {
                ParamKind::Choice(choices) => controls::choice(ui, name, "none", choices),
                _ => typed(ui, name, None),
            };
        };
        match (param.kind, numbers(&value).as_deref()) {
            (ParamKind::Choice(choices), _) => controls::choice(ui, name, &value.to_string(), choices),
            (ParamKind::Flag, _) => controls::switch(ui, name, value.to_string() == "true").map(|on| on.to_string()),
            (ParamKind::Number(bounds), Some(&[number])) if param.editing.is_angle => {
                slider(ui, number, &Scale { useful: -180.0..=180.0, ..Scale::new(bounds, usual, false) })
            }
            (ParamKind::Number(bounds), Some(&[number])) => slider(ui, number, &Scale::new(bounds, usual, false)),
            (ParamKind::Integer(bounds), Some(&[number])) => slider(ui, number, &Scale::new(bounds, usual, true)),
            (ParamKind::Vector { bounds, min_len }, Some(numbers)) => {
                // A period of 0 on every axis is off, as above.
                let bounds = Bounds { or_zero: bounds.or_zero && numbers.len() > 1, ..bounds };
                lists::vector(ui, name, numbers, &Scale::new(bounds, usual, false), [min_len, 3])
            }
            (ParamKind::Range, Some(&[low, high])) => {
                let part = |ui: &mut Ui, end: &str, number: f64, bounds: Bounds| {
                    let scale = Scale { bounds, ..Scale::around(usual) };
                    controls::number(ui, &format!("{name} {end}"), number, &scale, controls::NUMBER_WIDTH)
                };
                let row = ui.horizontal(|ui| {
                    let lower = part(ui, "low", low, Bounds::new(-1e18, high - 1e-3)).map(|low| [low, high]);
                    part(ui, "high", high, Bounds::new(low + 1e-3, 1e18)).map(|high| [low, high]).or(lower)
                });
                row.inner.map(|range| written(&range.into()))
            }
            (ParamKind::Stops | ParamKind::Points, _) if let Some(pairs) = lists::as_pairs(&value) => {
                let saved = saved.as_ref().and_then(lists::as_pairs).unwrap_or_default();
                lists::pairs(ui, name, &pairs, &saved, param.kind == ParamKind::Stops)
            }
            (ParamKind::Input, Some(&[number])) => slider(ui, number, &Scale::around(usual)),
            (ParamKind::Input, None) if let Some(color) = as_color(&value) => {
                ui.horizontal(|ui| controls::color(ui, name, &color).or(typed(ui, name, Some(&value)))).inner
            }
            _ => typed(ui, name, Some(&value)),
        }
    }
}

/// Any value as text. With none, the key is removed.
fn typed(ui: &mut Ui, name: &str, value: Option<&Value>) -> Option<String> {
    let is_text = |item: &Value| matches!(item, Value::Text(_));
    let text = match value {
        // A warp reads better as `a, b`, which means the same.
        Some(Value::List(items)) if items.iter().all(is_text) => {
            items.iter().map(written).collect::<Vec<_>>().join(", ")
        }
        _ => value.map(written).unwrap_or_default(),
    };
    controls::text(ui, name, &text, "none").map(|text| if text.is_empty() { UNSET.into() } else { text })
}
