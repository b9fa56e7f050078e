//! A control for each parameter of a node, made from its declaration in the registry.

use eframe::egui::Ui;

use super::controls::{self, Row, Scale, as_color, numbers};
use super::expression::Expression;
use super::lists;
use crate::fields::param::{Applies, Derived};
use crate::recipe::UNSET;
use crate::recipe::editing::{Card, Sketch, written};
use crate::{Bounds, Param, ParamKind, Value};

/// What the user did to a card's keys.
#[derive(Default)]
pub struct Edits {
    /// As `--set` takes them.
    pub settings: Vec<(String, String)>,
    /// A key that is to become a knob, or one of the constants in it.
    pub new_knob: Option<(String, Option<usize>)>,
}

pub struct Node<'a> {
    pub card: &'a Card,
    pub saved: Option<&'a Card>,
    pub sketch: &'a Sketch,
}

impl Node<'_> {
    fn given(&self, key: &str) -> Option<&Value> {
        self.card.get(key)
    }

    fn saved(&self, key: &str) -> Option<&Value> {
        self.saved?.get(key)
    }

    pub fn ui(&self, ui: &mut Ui, edits: &mut Edits) {
        for param in self.card.info.into_iter().flat_map(|info| &info.params) {
            // A key that is given can always be taken away.
            let is_enabled = self.applies(param) || self.given(param.name).is_some();
            let Some(text) = ui.add_enabled_ui(is_enabled, |ui| self.row(ui, param, edits)).inner else { continue };
            let saved = |key: &str| self.saved(key).map_or(UNSET.into(), written);
            for &rival in param.editing.replaces {
                // Going back to the saved value brings back the keys that were saved with it.
                edits
                    .settings
                    .push((rival.into(), if text == saved(param.name) { saved(rival) } else { UNSET.into() }));
            }
            edits.settings.push((param.name.into(), text));
        }
        let is_unknown = |key: &&str| self.card.param(key).is_none() && (*key != "type" || self.card.info.is_none());
        for key in self.card.keys.iter().map(|key| key.name.as_str()).filter(is_unknown) {
            self.text_row(ui, key, "No such key is known: empty it to remove it", edits);
        }
    }

    fn row_of<'r>(&self, key: &'r str, name: &'r str, help: &'r str) -> Row<'r> {
        let is_changed = self.saved.is_some() && self.given(key) != self.saved(key);
        Row { label: key, name, help, saved: is_changed.then(|| self.saved(key).map_or(UNSET.into(), written)) }
    }

    /// For a key of a knob or a map, or one that is not declared.
    pub fn text_row(&self, ui: &mut Ui, key: &str, help: &str, edits: &mut Edits) {
        let name = &format!("{}.{key}", self.card.id.name);
        let (edited, label) =
            self.row_of(key, name, help).show_with_label(ui, |ui| self.typed(ui, name, key, self.given(key)));
        if self.card.key(key).is_some_and(|key| !key.constants.is_empty()) {
            label.context_menu(|ui| self.knob_buttons(ui, key, edits));
        }
        edits.settings.extend(edited.map(|text| (key.into(), text)));
    }

    /// The same for one of some words, or none.
    pub fn choice_row(&self, ui: &mut Ui, key: &str, help: &str, words: &[&str], edits: &mut Edits) {
        let (name, shown) = (&format!("{}.{key}", self.card.id.name), self.given(key).map_or("auto".into(), written));
        let chosen = self
            .row_of(key, name, help)
            .show(ui, |ui| controls::choice(ui, name, &shown, &[&["auto"], words].concat()));
        edits.settings.extend(chosen.map(|word| (key.into(), word.replace("auto", UNSET))));
    }

    fn knob_buttons(&self, ui: &mut Ui, key: &str, edits: &mut Edits) {
        let (constants, is_wired) =
            self.card.key(key).map_or((&[][..], false), |key| (&key.constants, !key.uses.is_empty()));
        if constants.is_empty() && !is_wired && ui.button("Make it a knob").clicked() {
            edits.new_knob = Some((key.into(), None));
        }
        for (n, constant) in constants.iter().enumerate().take(16) {
            if ui.button(format!("Make {} a knob", constant.text())).clicked() {
                edits.new_knob = Some((key.into(), Some(n)));
            }
        }
    }

    /// Whether it has any effect, with the other parameters as they are.
    fn applies(&self, param: &Param) -> bool {
        match param.applies {
            Applies::Always => true,
            Applies::WithOutput(output) => self.sketch.recipe.names_output(&self.card.id.name, output),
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
        let derived = derived.map(|number| Value::Number(controls::rounded(number)));
        self.given(param.name).cloned().or(derived).or_else(|| {
            // An input's default is an expression, but is most often just a number.
            let number = |value: &Value| value.to_string().parse().ok().filter(|_| param.kind == ParamKind::Input);
            param.default_value().map(|value| number(&value).map_or(value, Value::Number))
        })
    }

    fn row(&self, ui: &mut Ui, param: &Param, edits: &mut Edits) -> Option<String> {
        let (name, help) =
            (&format!("{}.{}", self.card.id.name, param.name), &format!("{}\nTakes {}.", param.help, param.kind));
        let (value, as_text_id) = (self.value(param), ui.scope_id().with((name, "as text")));
        let mut as_text = ui.data(|data| data.get_temp(as_text_id)).unwrap_or(false);
        let is_list = matches!(param.kind, ParamKind::Stops | ParamKind::Points) && !as_text;
        // These get the panel's whole width, under their row.
        let pairs = value.as_ref().and_then(lists::as_pairs).filter(|pairs| is_list && pairs.len() > 1);
        let is_wide = param.name == "expr";
        let (edited, label) = self.row_of(param.name, name, help).show_with_label(ui, |ui| match () {
            () if pairs.is_some() || is_wide => None,
            () if as_text => self.typed(ui, name, param.name, value.as_ref()),
            () => self.switched(ui, name, param, value.clone()),
        });
        let below = match pairs {
            Some(pairs) => {
                let saved = self.saved(param.name).and_then(lists::as_pairs).unwrap_or_default();
                lists::pairs(ui, name, &pairs, &saved, (self.sketch, &self.card.id), param.kind == ParamKind::Stops)
            }
            None => is_wide.then(|| self.typed(ui, name, param.name, value.as_ref())).flatten(),
        };
        let mut removed = None;
        label.context_menu(|ui| {
            if ui.checkbox(&mut as_text, "Edit as text, to use a knob or an expression").changed() {
                ui.data_mut(|data| data.insert_temp(as_text_id, as_text));
            }
            self.knob_buttons(ui, param.name, edits);
            removed =
                (self.given(param.name).is_some() && ui.button("Use the default").clicked()).then(|| UNSET.into());
        });
        edited.or(below).or(removed)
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
        let saved = self.saved(param.name).cloned().or_else(|| param.default_value());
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
        let typed = |ui: &mut Ui, value: Option<&Value>| self.typed(ui, name, param.name, value);
        let Some(value) = value else {
            return match param.kind {
                ParamKind::Choice(choices) => controls::choice(ui, name, "none", choices),
                _ => typed(ui, None),
            };
        };
        match (param.kind, numbers(&value).as_deref()) {
            _ if self.card.key(param.name).is_some_and(|key| !key.uses.is_empty()) => typed(ui, Some(&value)),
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
            (ParamKind::Input, Some(&[number])) => slider(ui, number, &Scale::around(usual)),
            (ParamKind::Input, None) if let Some(color) = as_color(&value) => {
                ui.horizontal(|ui| controls::color(ui, name, &color).or(typed(ui, Some(&value)))).inner
            }
            _ => typed(ui, Some(&value)),
        }
    }

    /// Any value as text. With none, the key is removed.
    fn typed(&self, ui: &mut Ui, name: &str, key: &str, value: Option<&Value>) -> Option<String> {
        let is_text = |item: &Value| matches!(item, Value::Text(_));
        let text = match value {
            // A warp reads better as `a, b`, which means the same.
            Some(Value::List(items)) if items.iter().all(is_text) && key != "choices" => {
                items.iter().map(written).collect::<Vec<_>>().join(", ")
            }
            _ => value.map(written).unwrap_or_default(),
        };
        let edited = match key {
            "file" | "source" | "help" | "choices" => controls::text(ui, name, &text, "none"),
            _ => Expression { sketch: self.sketch, card: &self.card.id, key, wants_focus: false }.show(ui, name, &text),
        };
        edited.map(|text| if text.is_empty() { UNSET.into() } else { text })
    }
}
