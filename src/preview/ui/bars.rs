//! The rows of buttons: files, what to look at, the graph's, time, and status.

use eframe::egui::{
    self, Align, Button, ComboBox, DragValue, Label, Layout, RichText, Slider, SliderClamping, Theme, Ui,
};

use super::actions::colormaps;
use super::dialogs::Leaving;
use super::keys::Action;
use super::{App, style};
use crate::Kind;
use crate::lit::Shape;
use crate::preview::state::Message;
use crate::preview::state::camera::decimal;
use crate::preview::state::lit::Studio;
use crate::recipe::editing::{CardId, Role};

const LIT_HINT: &str = "Drag to turn, Shift+drag to move the light, scroll to zoom";

/// Lays `right` out from the right edge, and gives `left` what remains.
fn ends<T>(ui: &mut Ui, state: &mut T, right: impl FnOnce(&mut Ui, &mut T), left: impl FnOnce(&mut Ui, &mut T)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            right(ui, state);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| left(ui, state));
        })
    });
}

impl App {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        let right = |ui: &mut Ui, app: &mut Self| {
            app.button(ui, "Keys", Action::Keys, None);
            let (other, text) = if ui.visuals().dark_mode { (Theme::Light, "Light") } else { (Theme::Dark, "Dark") };
            if ui.button(text).on_hover_text("Change the window's colours").clicked() {
                ui.ctx().set_theme(other);
            }
            app.button(ui, "Graph", Action::Graph, Some(app.shows_graph));
            if let Some(exporting) = &app.exporting {
                ui.separator();
                if ui.add_enabled(!exporting.is_cancelled(), Button::new("Cancel export")).clicked() {
                    exporting.cancel();
                }
                ui.add(egui::ProgressBar::new(exporting.share_done()).desired_width(110.0).show_percentage());
            }
        };
        ends(ui, self, right, |ui, app| {
            app.button(ui, "New", Action::New, None);
            app.button(ui, "Library", Action::Library, None);
            app.button(ui, "Open…", Action::Open, None);
            app.button(ui, "Save", Action::Save, None);
            app.button(ui, "Save as…", Action::SaveAs, None);
            ui.separator();
            app.button(ui, "Export…", Action::Export, None);
            if ui.button("Copy command").on_hover_text("Copy the command that renders the canvas").clicked() {
                app.copy(app.session.command(), ui.ctx());
            }
            ui.separator();
            app.button(ui, "Undo", Action::Undo, None);
            app.button(ui, "Redo", Action::Redo, None);
            let help = "Go back to the recipe as it is saved. This can be undone";
            if ui.button("Reset").on_hover_text(help).clicked() {
                app.session.reset();
            }
            if app.session.document.is_unsaved() {
                ui.add(Label::new(RichText::new("not saved").color(style::palette(ui).accent)).truncate());
            }
        });
    }

    /// It has two rows whatever is shown, so that the canvas keeps its size.
    pub(super) fn look_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            self.button(ui, "Lit", Action::Lit, Some(self.session.look.is_lit));
            ui.separator();
            self.map_tabs(ui);
        });
        let scroll =
            egui::ScrollArea::horizontal().scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden);
        scroll.show(ui, |ui| {
            ui.horizontal(|ui| if self.session.look.is_lit { self.shapes(ui) } else { self.flat_looks(ui) })
        });
    }

    fn flat_looks(&mut self, ui: &mut Ui) {
        self.channel_and_colormap(ui);
        self.button(ui, "3×3", Action::Repeat, Some(self.session.look.repeats));
        self.button(ui, "Relief", Action::Relief, Some(self.session.shading().relief.is_some()));
        self.button(ui, "Difference", Action::Difference, Some(self.session.look.shows_difference));
    }

    fn shapes(&mut self, ui: &mut Ui) {
        let (session, shown) =
            (&mut self.session, Shape::NAMES[..].iter().filter_map(|name| name.parse::<Shape>().ok()));
        for shape in shown {
            if ui.selectable_label(shape == session.lit_shape(), shape.name()).clicked() {
                session.studio = Studio { shape: Some(shape), ..Studio::default() };
            }
        }
        let fly = ui.add_enabled(session.can_fly(), Button::new("Fly").selected(session.is_flying()));
        let fly = fly.on_hover_text("Fly on over the world. Drag to steer, and scroll to climb or sink");
        if fly.on_disabled_hover_text("Only a terrain with no edges can be flown over").clicked() {
            let flown = (!session.is_flying()).then_some([0.0; 2]);
            session.studio = Studio { shape: session.studio.shape, flown, ..Studio::default() };
        }
        self.button(ui, "3×3", Action::Repeat, Some(self.session.look.repeats));
    }

    /// They become a list if there is no room for them.
    fn map_tabs(&mut self, ui: &mut Ui) {
        let (sketch, shown) =
            (self.session.sketch().clone(), self.session.shown().filter(|_| !self.session.look.is_lit).cloned());
        // A node that is the map of its name has that map's tab.
        let is_a_map = |id: &CardId| sketch.maps().iter().any(|map| map.name == id.name && map.node == id.name);
        let shown = shown.map(|id| if is_a_map(&id) { Role::Map.named(&id.name) } else { id });
        let node = shown.clone().filter(|id| id.role == Role::Node);
        let cards: Vec<_> = sketch.maps().iter().map(|map| Role::Map.named(&map.name)).chain(node).collect();
        let title = |id: &CardId| if id.role == Role::Map { id.name.clone() } else { format!("node {}", id.name) };
        let font = egui::TextStyle::Button.resolve(ui.style());
        let width = |id| ui.painter().layout_no_wrap(title(id), font.clone(), egui::Color32::WHITE).size().x + 18.0;
        let has_room = cards.len() < 32 && cards.iter().map(width).sum::<f32>() <= ui.available_width();
        let mut tabs = |ui: &mut Ui| {
            for id in &cards {
                let tab = ui
                    .selectable_label(shown.as_ref() == Some(id), title(id))
                    .accessible_name(format!("map {}", id.name));
                if tab.on_hover_text(Action::NextMap.tooltip(ui.ctx())).clicked() {
                    self.session.look.is_lit = false;
                    self.session.show(Some(id.clone()));
                }
            }
        };
        if has_room {
            tabs(ui);
        } else {
            let list =
                ComboBox::from_id_salt("map").width(160.0).selected_text(shown.as_ref().map_or("maps".into(), title));
            list.show_ui(ui, tabs).response.accessible_name("map");
        }
    }

    pub(super) fn graph_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if let Some(outer) = self.outer.last() {
                let name = outer.session.document.stem();
                if ui.button(format!("‹ {name}")).on_hover_text("Go back to the recipe that uses this one").clicked()
                {
                    self.leave(Leaving::Back, &ui.ctx().clone());
                }
            }
            self.button(ui, "Add node…", Action::AddNode, None);
            if ui.button("Tidy").on_hover_text("Let every card lay itself out").clicked() {
                self.graph.tidy(&mut self.session);
            }
            if ui.button("Fit").on_hover_text("Show the whole graph").clicked() {
                self.graph.fit();
            }
            let sketch = self.session.sketch().clone();
            if let (Err(why), false) = (sketch.whole(), sketch.outline.cards.is_empty()) {
                let color =
                    if sketch.problems.is_empty() { ui.visuals().weak_text_color() } else { style::palette(ui).error };
                let label =
                    Label::new(RichText::new(why.to_string()).color(color)).truncate().sense(egui::Sense::CLICK);
                if let (true, Some(problem)) = (ui.add(label).clicked(), sketch.problems.first()) {
                    self.session.select(vec![problem.card.clone()]);
                }
            }
        });
    }

    fn channel_and_colormap(&mut self, ui: &mut Ui) {
        let (shading, kind) = (self.session.shading(), self.session.canvas_plan().plan.kind());
        let look = &mut self.session.look;
        let names = if kind == Kind::Normal { ["x", "y", "z", "w"] } else { ["red", "green", "blue", "alpha"] };
        ui.add_enabled_ui(shading.channels > 1, |ui| {
            let name =
                |channel: Option<usize>| channel.filter(|_| shading.channels > 1).map_or("all channels", |n| names[n]);
            let list = ComboBox::from_id_salt("channel").width(96.0).selected_text(name(shading.channel));
            let list = list.show_ui(ui, |ui| {
                for channel in [None].into_iter().chain((0..shading.channels).map(Some)) {
                    ui.selectable_value(&mut look.channel, channel, name(channel));
                }
            });
            list.response.accessible_name("channel").on_hover_text(Action::NextChannel.tooltip(ui.ctx()));
        });
        ui.add_enabled_ui(shading.channel.is_some(), |ui| {
            let shown = shading.colormap.as_deref().unwrap_or("no colour map");
            let list = ComboBox::from_id_salt("colormap").width(110.0).selected_text(shown).show_ui(ui, |ui| {
                for name in [None].into_iter().chain(colormaps().map(Some)) {
                    ui.selectable_value(&mut look.colormap, name.map(Into::into), name.unwrap_or("no colour map"));
                }
            });
            let list =
                list.response.accessible_name("colour map").on_hover_text(Action::NextColormap.tooltip(ui.ctx()));
            list.on_disabled_hover_text("A colour map needs one channel");
        });
    }

    pub(super) fn time_bar(&mut self, ui: &mut Ui) {
        let view = self.session.view();
        ends(
            ui,
            self,
            |ui, app| app.depth_controls(ui),
            |ui, app| {
                ui.allocate_ui(egui::vec2(52.0, 20.0), |ui| {
                    ui.centered_and_justified(|ui| {
                        app.button(ui, if app.session.is_playing { "Pause" } else { "Play" }, Action::Play, None);
                    })
                });
                let (before, length) = (view.time.unwrap_or(0.0), view.loop_seconds.flatten());
                let mut time = before;
                let number =
                    DragValue::new(&mut time).speed(0.01).fixed_decimals(2).suffix(" s").update_while_editing(false);
                ui.add_sized([64.0, 20.0], number)
                    .accessible_name("time value")
                    .on_hover_text("The moment, in seconds");
                // With no loop, the slider covers the ten seconds that the moment is in.
                let (start, length) = length.map_or(((before / 10.0).floor() * 10.0, 10.0), |length| (0.0, length));
                ui.spacing_mut().slider_width = ui.available_width().max(20.0);
                let slider = Slider::new(&mut time, start..=start + length * 0.999).clamping(SliderClamping::Never);
                ui.add(slider.show_value(false)).accessible_name("time");
                if time != before {
                    app.session.is_playing = false;
                    app.session.set_time(time);
                }
            },
        );
    }

    /// The relief's height, and the slice of a volume or of a 3D field. They are laid out from the right.
    fn depth_controls(&mut self, ui: &mut Ui) {
        let (session, mut slider) = (&mut self.session, |name: &str, help: &str, slider: Slider| {
            let response = ui.add(slider.clamping(SliderClamping::Edits).update_while_editing(false));
            response.on_hover_text(help).labelled_by(ui.label(name).id);
            ui.separator();
        });
        if let (Some(_), None, Some(relief)) =
            (session.shading().relief, session.relief_knob(), &mut session.look.relief)
        {
            let help = "The height, in cells, of the whole range";
            slider("height", help, Slider::new(relief, 0.01..=10.0).logarithmic(true).max_decimals(2));
        }
        let view = session.view();
        if let Some(depth) = view.depth {
            let mut slice = session.camera.slice.min(depth - 1);
            slider("slice", "Which of the volume's slices is shown", Slider::new(&mut slice, 0..=depth - 1));
            session.adjust(|session| session.camera.slice = slice);
        } else if let Some(origin) = view.origin.filter(|origin| origin.dimensions() == 3) {
            let (cell, frac) = origin.to_cell();
            let (before, start) = (cell[2] as f64 + frac[2], (cell[2].div_euclid(8) * 8) as f64);
            let mut z = before;
            slider("slice", "The origin's z, in cells", Slider::new(&mut z, start..=start + 7.99).max_decimals(3));
            if z != before {
                let origin = crate::Point::from_cell_3d([cell[0], cell[1], 0], [frac[0], frac[1], z]);
                session.adjust(|session| session.camera.view.origin = Some(origin));
            }
        }
    }

    pub(super) fn status_bar(&mut self, ui: &mut Ui) {
        let right = |ui: &mut Ui, app: &mut Self| {
            if let Some(screen) = &app.screen {
                ui.weak(&screen.adapter);
                ui.separator();
                let help = "What the adapter took to draw the picture. While it moves, it may have fewer pixels";
                if !app.session.look.is_lit {
                    ui.weak(screen.frame_time()).on_hover_text(help);
                    ui.separator();
                }
            }
            if let Some(text) = app.under_cursor() {
                ui.label(RichText::new(text).monospace());
                ui.separator();
            }
        };
        ends(ui, self, right, |ui, app| {
            let text = match (&app.session.message, app.session.canvas_plan().plan.notes().first()) {
                (Some(Message::Done(text)), _) => RichText::new(text),
                (_, Some(note)) => RichText::new(format!("Note: {note}")).color(style::palette(ui).accent),
                _ => {
                    RichText::new(if app.session.look.is_lit { LIT_HINT } else { "Drag to pan, scroll to zoom" }).weak()
                }
            };
            ui.add(Label::new(text).truncate());
        });
    }

    fn under_cursor(&self) -> Option<String> {
        let canvas_plan = self.session.canvas_plan();
        let (point, values) = canvas_plan.read_pixel(self.hovered_px?).ok()?;
        let ((cell, frac), step) = (point.to_cell(), canvas_plan.plan.program.view.grid.step_cells);
        let place: Vec<_> = (0..point.dimensions()).map(|axis| decimal(cell[axis], frac[axis], step)).collect();
        let values: Vec<_> = values.iter().map(|value| format!("{value:.4}")).collect();
        Some(format!("at {} = {}", place.join(", "), values.join(" ")))
    }
}
