//! The panel of controls: the selected card's keys or, with none, the recipe's knobs and its view.

use std::sync::Arc;

use eframe::egui::{self, CollapsingHeader, RichText, Ui};

use super::controls::{self, Row, Scale};
use super::keys::Action;
use super::nodes::{Edits, Node};
use super::{graph, library, style, view};
use crate::preview::state::Session;
use crate::preview::state::changes::knob_text;
use crate::recipe::editing::{Card, CardId, Role, written};
use crate::{Bounds, Kind, Knob, Pixel, Value};

/// Returns what the user asked for that is not the panel's own to do.
pub fn show(ui: &mut Ui, session: &mut Session) -> Option<Action> {
    let (sketch, name) = (Arc::clone(session.sketch()), session.document.name().to_owned());
    let card = if let [only] = &session.selection[..] { sketch.outline.card(only) } else { None };
    let scroll = egui::ScrollArea::vertical().id_salt((&name, card.map(|card| &card.id))).auto_shrink(false);
    let shown = scroll.show(ui, |ui| {
        let contents =
            |ui: &mut Ui| card.map(|card| of_card(ui, session, card)).unwrap_or_else(|| of_recipe(ui, session));
        ui.push_id((&name, card.map(|card| &card.id)), contents).inner
    });
    if !Arc::ptr_eq(&sketch, session.sketch()) {
        ui.ctx().request_repaint();
    }
    shown.inner
}

fn of_recipe(ui: &mut Ui, session: &mut Session) -> Option<Action> {
    let sketch = Arc::clone(session.sketch());
    ui.label(RichText::new(session.document.stem()).size(17.0).strong()).on_hover_text(session.document.name());
    let summary = library::summary(&sketch.recipe);
    if !summary.is_empty() && sketch.problems.is_empty() {
        ui.weak(summary);
    }
    if !sketch.recipe.knobs().is_empty() {
        section(ui, "Knobs", |ui| sketch.recipe.knobs().iter().for_each(|knob| knob_value(ui, session, knob)));
    }
    section(ui, "View", |ui| view::rows(ui, session));
    if let [only] = Vec::from_iter(sketch.outline.cards.iter().filter(|card| card.id.role == Role::Node))[..] {
        section(ui, "Parameters", |ui| keys(ui, session, only));
    }
    None
}

fn of_card(ui: &mut Ui, session: &mut Session, card: &Card) -> Option<Action> {
    let (sketch, CardId { role, name }, mut action) = (Arc::clone(session.sketch()), &card.id, None);
    ui.horizontal(|ui| {
        if ui.button(format!("‹ {}", session.document.stem())).on_hover_text("Back to the knobs and the view").clicked()
        {
            session.select(Vec::new());
        }
        ui.label(RichText::new(card.info.map_or(role.word(), |info| info.name)).size(17.0).strong());
    });
    if let Some(info) = card.info {
        ui.weak(info.summary);
    }
    ui.add_space(4.0);
    let row = Row { label: "name", name: "name", help: "Every use of it follows", saved: None };
    if let Some(name) = row.show(ui, |ui| controls::text(ui, "name", name, "")) {
        session.rename(&card.id, &name);
    }
    if let Some(knob) = sketch.recipe.knobs().iter().find(|knob| *role == Role::Knob && knob.name == *name) {
        knob_value(ui, session, knob);
    }
    keys(ui, session, card);
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        if *role == Role::Node {
            ui.menu_button("Make it a map", |ui| graph::map_buttons(ui, session, name));
        }
        let opens = sketch.inner_source(&card.id).map(|_| ("Open", Action::OpenInner));
        for (text, own) in opens.into_iter().chain([("Duplicate", Action::Duplicate), ("Delete", Action::Delete)]) {
            action = action.or(ui.button(text).on_hover_text(own.tooltip(ui.ctx())).clicked().then_some(own));
        }
    });
    // It comes last, so that no control moves as it comes and goes.
    if let Some(problem) = sketch.problem(&card.id) {
        style::card(style::palette(ui).error_fill).show(ui, |ui| ui.strong(&problem.message));
    }
    action
}

fn keys(ui: &mut Ui, session: &mut Session, card: &Card) {
    let (sketch, saved, mut edits) =
        (Arc::clone(session.sketch()), Arc::clone(&session.document.base().sketch), Edits::default());
    let node = Node { card, saved: saved.outline.card(&card.id), sketch: &sketch };
    match card.id.role {
        Role::Node => node.ui(ui, &mut edits),
        Role::Knob => {
            node.text_row(
                ui,
                "default",
                "A number, a colour such as #ff8800, true or false, or one of the choices",
                &mut edits,
            );
            node.text_row(ui, "min", "The least that it may be", &mut edits);
            node.text_row(ui, "max", "The most", &mut edits);
            node.text_row(ui, "step", "What it must be a multiple of", &mut edits);
            node.text_row(ui, "choices", "The names that it can be set to, as in [\"oak\", \"pine\"]", &mut edits);
            node.text_row(ui, "help", "A line for whoever sets it", &mut edits);
        }
        Role::Map => {
            node.text_row(ui, "node", "A node, or an expression", &mut edits);
            node.choice_row(ui, "kind", "What its values mean", Kind::NAMES, &mut edits);
            node.text_row(ui, "range", "What an integer file shows as black and white, as in [-1, 1]", &mut edits);
            node.choice_row(ui, "pixel", "How a file stores it, where there is a choice", Pixel::NAMES, &mut edits);
            node.choice_row(
                ui,
                "green",
                "Which way a normal map's green points in a file",
                crate::Green::NAMES,
                &mut edits,
            );
            node.text_row(ui, "alpha", "A node, or an expression, for a colour's alpha", &mut edits);
            node.text_row(ui, "intensity", "What multiplies a colour in linear light, for emission", &mut edits);
        }
    }
    if !edits.settings.is_empty() {
        session.set(&card.id, &edits.settings);
    }
    if let Some((key, constant)) = edits.new_knob {
        session.add(|sketch| sketch.outline.make_knob(&card.id, &key, constant).map(|(text, knob)| (text, vec![knob])));
    }
}

fn section(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui)) {
    ui.add_space(4.0);
    CollapsingHeader::new(style::heading(title)).id_salt(title).default_open(true).show_unindented(ui, body);
}

fn knob_value(ui: &mut Ui, session: &mut Session, knob: &Knob) {
    let saved = session.document.base().sketch.recipe.knobs().iter().find(|saved| saved.name == knob.name).cloned();
    // A slider's reach must not follow it, so a knob that is not saved yet keeps the value that it was first seen with.
    let first = ui.data_mut(|data| data.get_temp_mut_or(ui.scope_id().with(&knob.name), knob.clone()).clone());
    if let Some(text) = knob_row(ui, knob, &saved.unwrap_or(first)) {
        session.set(&Role::Knob.named(&knob.name), &[("default".into(), text)]);
    }
}

fn knob_row(ui: &mut Ui, knob: &Knob, saved: &Knob) -> Option<String> {
    let (name, text) = (&*knob.name, knob_text(knob));
    let row = Row { label: name, name, help: &knob.help, saved: (knob.value != saved.value).then(|| knob_text(saved)) };
    row.show(ui, |ui| match (&knob.value, &saved.value, controls::as_color(&knob.value)) {
        _ if !knob.choices.is_empty() => {
            controls::choice(ui, name, &text, &Vec::from_iter(knob.choices.iter().map(String::as_str)))
        }
        (&Value::Flag(is_on), ..) => controls::switch(ui, name, is_on).map(|on| on.to_string()),
        (&Value::Number(number), &Value::Number(usual), _) => {
            let (bounds, near) =
                (Bounds::new(knob.min.unwrap_or(-1e18), knob.max.unwrap_or(1e18)), Scale::around(usual).useful);
            let start = knob.min.unwrap_or(if *near.start() < bounds.max {
                *near.start()
            } else {
                bounds.max - bounds.max.abs().max(1.0)
            });
            let useful = start..=knob.max.unwrap_or(if *near.end() > start {
                *near.end()
            } else {
                start + start.abs().max(1.0)
            });
            let scale = Scale { bounds, useful, is_logarithmic: false, is_whole: knob.step == Some(1.0) };
            // Three steps of 0.1 would otherwise be written as 0.30000000000000004.
            let short = |number: f64| format!("{number:.12e}").parse().unwrap_or(number);
            let stepped = |number: f64| knob.step.map_or(number, |step| short((number / step).round() * step));
            controls::slider(ui, name, number, &scale).map(|number| written(&stepped(number).into()))
        }
        (.., Some(color)) => {
            ui.horizontal(|ui| controls::color(ui, name, &color).or(controls::text(ui, name, &text, ""))).inner
        }
        _ => controls::text(ui, name, &text, ""),
    })
}
