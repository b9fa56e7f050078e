//! The inspector's rows for the view.

use eframe::egui::{CollapsingHeader, Ui};

use super::controls::{self, Row, Scale};
use super::keys::Action;
use crate::preview::state::Session;
use crate::preview::state::changes::Draft;
use crate::{Bounds, View};

pub fn rows(ui: &mut Ui, session: &mut Session) {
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
