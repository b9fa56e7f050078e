//! The panel of controls: the recipe's knobs, its view, and its nodes.

use eframe::egui::{self, CollapsingHeader, RichText, Ui};

use super::controls::{self, Row, Scale};
use super::keys::Action;
use super::nodes::Node;
use super::{library, style};
use crate::preview::state::Session;
use crate::preview::state::changes::{Draft, knob_text, written};
use crate::{Bounds, Knob, Value, View};

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (recipe, saved) = (session.recipe().clone(), session.document.base().recipe.clone());
    ui.horizontal(|ui| {
        ui.label(RichText::new(session.document.stem()).size(17.0).color(egui::Color32::WHITE))
            .on_hover_text(saved.name());
        if session.document.unsaved_changes() > 0 {
            ui.colored_label(style::ACCENT, "not saved");
        }
    });
    ui.weak(library::summary(&recipe));
    let mut settings = Vec::new();
    egui::ScrollArea::vertical().id_salt(saved.name()).auto_shrink(false).show(ui, |ui| {
        ui.push_id(saved.name(), |ui| {
            if !recipe.knobs().is_empty() {
                section(ui, "Knobs", |ui| {
                    let edited = |(knob, saved): (&Knob, _)| Some((knob.name.clone(), knob_row(ui, knob, saved)?));
                    settings.extend(recipe.knobs().iter().zip(saved.knobs()).filter_map(edited));
                });
            }
            section(ui, "View", |ui| view_rows(ui, session));
            let mut nodes = recipe.nodes().map(|(name, info)| Node { name, info, recipe: &recipe, saved: &saved });
            if recipe.nodes().count() == 1 {
                section(ui, "Parameters", |ui| settings.extend(nodes.next().into_iter().flat_map(|node| node.ui(ui))));
            } else {
                section(ui, "Nodes", |ui| nodes.for_each(|node| settings.extend(folded(ui, &node))));
            }
        });
    });
    if !settings.is_empty() {
        session.set(settings);
        ui.ctx().request_repaint();
    }
}

fn section(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui)) {
    ui.add_space(4.0);
    CollapsingHeader::new(style::heading(title)).id_salt(title).default_open(true).show_unindented(ui, body);
}

fn folded(ui: &mut Ui, node: &Node) -> Vec<(String, String)> {
    let name = RichText::new(node.name);
    let title =
        (if node.is_changed() { name.color(style::ACCENT) } else { name }, RichText::new(node.info.name).weak());
    let folded = CollapsingHeader::new(title).id_salt(node.name).show(ui, |ui| node.ui(ui));
    folded.header_response.accessible_name(format!("node {}", node.name)).on_hover_text(node.info.summary);
    folded.body_returned.unwrap_or_default()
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
            let useful = knob.min.unwrap_or(*near.start())..=knob.max.unwrap_or(*near.end());
            let scale = Scale { bounds, useful, is_logarithmic: false, is_whole: knob.step == Some(1.0) };
            let stepped = |number: f64| knob.step.map_or(number, |step| (number / step).round() * step);
            controls::slider(ui, name, number, &scale).map(|number| written(&stepped(number).into()))
        }
        (.., Some(color)) => {
            ui.horizontal(|ui| controls::color(ui, name, &color).or(controls::text(ui, name, &text, ""))).inner
        }
        _ => controls::text(ui, name, &text, ""),
    })
}

fn view_rows(ui: &mut Ui, session: &mut Session) {
    let (view, saved) = (session.view(), session.document.base().view.clone());
    let setting = |view: &View, name: &str| {
        view.settings().find(|(key, _)| *key == name).map(|(_, text)| text).unwrap_or_default()
    };
    let mut edits = Vec::new();
    let mut row =
        |ui: &mut Ui, name: &'static str, help: &str, control: &mut dyn FnMut(&mut Ui, &str) -> Option<String>| {
            let (now, saved) = (setting(&view, name), setting(&saved, name));
            let row = Row { label: &name.replace('_', " "), name, help, saved: (now != saved).then_some(saved) };
            edits.extend(row.show(ui, |ui| control(ui, &now)).map(|text| (name, text)));
        };
    let mut shuffles = false;
    row(ui, "seed", "Picks one of the recipe's worlds: any whole number", &mut |ui, now| {
        let row = ui.horizontal(|ui| {
            shuffles = ui.button("Shuffle").on_hover_text(Action::Shuffle.tooltip(ui.ctx())).clicked();
            controls::text(ui, "seed", now, "")
        });
        row.inner
    });
    let tiles = view.seamless.is_some_and(|axes| axes.contains(&true));
    row(ui, "scale", "Cells across the image's width. A tile needs a whole number", &mut |ui, _| {
        let scale = Scale {
            useful: 1.0..=64.0,
            is_logarithmic: true,
            is_whole: tiles,
            bounds: Bounds::new(if tiles { 1.0 } else { 1e-9 }, 1e10),
        };
        controls::slider(ui, "scale", view.scale?, &scale).map(|cells| cells.to_string())
    });
    row(ui, "seamless", "Makes the image tile, along all its axes or some", &mut |ui, now| {
        let shown = match now {
            "true" => "tiles",
            "false" => "no",
            axes => axes,
        };
        let choice = controls::choice(ui, "seamless", shown, &["no", "tiles", "x", "y"])?;
        Some(choice.replace("no", "false").replace("tiles", "true"))
    });
    CollapsingHeader::new("More").show_unindented(ui, |ui| {
        let help = "The top left corner, X,Y in cells. X,Y,Z takes a slice of the 3D form";
        row(ui, "origin", help, &mut |ui, now| controls::text(ui, "origin", now, ""));
        let help = "The size of an export, and the picture's shape here: 1024, 1920x1080, or 64x64x64 for a volume";
        row(ui, "size", help, &mut |ui, now| controls::text(ui, "size", now, "any"));
        row(ui, "loop", "Makes time repeat after this many seconds", &mut |ui, _| {
            let seconds = view.loop_seconds.flatten();
            let row = ui.horizontal(|ui| {
                let switch =
                    controls::switch(ui, "use loop", seconds.is_some()).map(|on| if on { "4" } else { "false" }.into());
                let scale = Scale { useful: 0.5..=60.0, ..Scale::new(Bounds::new(1e-3, 1e9), 4.0, false) };
                switch.or(seconds
                    .and_then(|seconds| controls::slider(ui, "loop", seconds, &scale))
                    .map(|seconds| seconds.to_string()))
            });
            row.inner
        });
        row(ui, "align", "Samples pixels' centres, or a heightmap's grid of corners", &mut |ui, now| {
            controls::choice(ui, "align", now, crate::Align::NAMES)
        });
        row(ui, "band_limit", "Fades out detail that is too fine for the pixels", &mut |ui, now| {
            controls::switch(ui, "band limit", now != "false").map(|on| on.to_string())
        });
        row(ui, "samples", "Makes each pixel the mean of this many samples each way", &mut |ui, now| {
            controls::choice(ui, "samples", now, &["1", "2", "3", "4"])
        });
        row(ui, "projection", "Draws a sphere, whose equator is as many cells long as the scale", &mut |ui, now| {
            controls::choice(ui, "projection", now, crate::Projection::NAMES)
        });
        normal_map_row(ui, session);
    });
    if shuffles {
        session.shuffle();
    }
    for (name, text) in edits {
        if name == "size" && text.is_empty() {
            session.edit(|draft| {
                Ok(Draft { view: View { size: saved.size, depth: saved.depth, ..draft.view.clone() }, ..draft.clone() })
            });
        } else {
            session.set_view(name, &text);
        }
        ui.ctx().request_repaint();
    }
}

fn normal_map_row(ui: &mut Ui, session: &mut Session) {
    let help = "Shows and exports the normals of a one-channel map, where a value of 1 is this many cells high. \
                It is not saved in the recipe";
    let (relief, mut edited) = (session.look.normal_map, None);
    Row { label: "normal map", name: "normal map", help, saved: None }.show(ui, |ui| {
        ui.horizontal(|ui| {
            let switch = controls::switch(ui, "use normal map", relief.is_some()).map(|on| on.then_some(0.5));
            let scale = Scale { useful: 0.0..=2.0, ..Scale::new(Bounds::new(-1e4, 1e4), 1.0, false) };
            edited = switch.or(relief.and_then(|relief| controls::slider(ui, "normal map", relief, &scale)).map(Some));
        });
        None
    });
    if let Some(relief) = edited {
        session.adjust(|Session { look, .. }| (look.normal_map, look.range) = (relief, None));
    }
    if session.look.normal_map.is_none() {
        return;
    }
    let help = "Takes the slope over this distance each way, in cells or as 1px, so that steps show as lines";
    let before = session.look.normal_radius.clone().unwrap_or_default();
    let row = Row { label: "normal radius", name: "normal radius", help, saved: None };
    if let Some(radius) = row.show(ui, |ui| controls::text(ui, "normal radius", &before, "the true slope")) {
        session.adjust(|Session { look, .. }| look.normal_radius = Some(radius).filter(|radius| !radius.is_empty()));
    }
}
