//! Carries out what a key or a button asks for.

use eframe::egui;

use super::App;
use super::dialogs::{Dialog, Leaving};
use super::keys::Action;
use crate::preview::state::Message;
use crate::preview::state::camera::Camera;
use crate::preview::state::lit::Studio;
use crate::recipe::COLORMAPS;
use crate::recipe::editing::Role;

/// Each colour map once.
pub fn colormaps() -> impl Iterator<Item = &'static str> + Clone {
    COLORMAPS.iter().map(|(name, _)| *name).filter(|name| !matches!(*name, "grey" | "gray"))
}

impl App {
    /// A button that acts. With `is_on`, it shows a state too.
    pub(super) fn button(&mut self, ui: &mut egui::Ui, text: &str, action: Action, is_on: Option<bool>) {
        let is_enabled = match action {
            Action::Undo => self.session.document.can_undo(),
            Action::Redo => self.session.document.can_redo(),
            Action::Export => self.exporting.is_none(),
            _ => true,
        };
        let button = is_on.into_iter().fold(egui::Button::new(text), egui::Button::selected);
        if ui.add_enabled(is_enabled, button).on_hover_text(action.tooltip(ui.ctx())).clicked() {
            self.act(action, &ui.ctx().clone());
        }
    }

    pub(super) fn act(&mut self, action: Action, ctx: &egui::Context) {
        let (has_graph, session) = (self.has_graph(), &mut self.session);
        let (channels, is_single) = (session.canvas_plan().plan.channels(), session.shading().channel.is_some());
        match action {
            Action::Play => session.is_playing ^= true,
            Action::Shuffle => session.shuffle(),
            Action::NextMap => {
                let maps = session.sketch().maps();
                let next = maps.iter().skip_while(|map| map.name != session.map().name).nth(1).or(maps.first());
                session.show(next.map(|map| Role::Map.named(&map.name)));
            }
            Action::NextChannel => {
                session.look.channel = Some(session.look.channel.map_or(0, |n| n + 1)).filter(|&n| n < channels);
            }
            Action::NextColormap if is_single => {
                let now = colormaps().position(|name| Some(name) == session.look.colormap.as_deref());
                session.look.colormap = colormaps().nth(now.map_or(0, |n| n + 1)).map(Into::into);
            }
            Action::NextColormap => {
                session.message =
                    Some(Message::Refused("a colour map needs one channel: pick one, or another map".into()));
            }
            Action::Repeat => session.adjust(|session| {
                session.look.repeats ^= true;
                session.camera.fit();
            }),
            Action::Relief => session.toggle_relief(),
            Action::Difference => session.look.shows_difference ^= true,
            Action::ZoomIn | Action::ZoomOut => {
                let factor = if action == Action::ZoomIn { 2.0 } else { 0.5 };
                session.zoom(factor, session.canvas_px.map(|side| f64::from(side) / 2.0));
            }
            Action::Home => {
                let time = session.camera.view.time;
                session.move_camera(|camera, _| *camera = Camera::at_time(time));
                session.studio = Studio { shape: session.studio.shape, ..Studio::default() };
                self.graph.fit();
            }
            Action::Panels => self.shows_panels ^= true,
            Action::Lit => session.look.is_lit ^= true,
            Action::Graph => self.shows_graph ^= true,
            Action::AddNode | Action::Rename | Action::Duplicate | Action::Delete if !has_graph => {}
            Action::AddNode => self.graph.ask_to_add(ctx),
            Action::Rename => session.selection.first().into_iter().for_each(|id| self.graph.ask_to_rename(id)),
            Action::Duplicate | Action::Delete if session.selection.is_empty() => {}
            Action::Duplicate => self.graph.duplicate(session),
            Action::Delete => {
                let cards = session.selection.clone();
                session.rewrite(|sketch| sketch.outline.delete(&cards));
            }
            Action::OpenInner => {
                if let Some(source) = session.selection.first().and_then(|id| session.sketch().inner_source(id)) {
                    self.enter(&source);
                }
            }
            Action::New => self.leave(Leaving::New, ctx),
            Action::Library => self.dialog = Some(Dialog::Library),
            Action::Undo => _ = session.attempt(|session| session.document.undo()),
            Action::Redo => _ = session.attempt(|session| session.document.redo()),
            Action::Open => self.dialog = Some(Dialog::Open { path: String::new() }),
            Action::Reload => session.reload(),
            Action::Save => self.save(None, ctx),
            Action::SaveAs => self.ask_for_name(None),
            Action::Export if self.exporting.is_some() => {}
            Action::Export => {
                if session.look.is_lit && session.shown().is_some_and(|id| id.role == Role::Node) {
                    session.show(None);
                }
                self.dialog = Some(Dialog::Export(self.new_order()));
            }
            Action::Copy if has_graph && !session.selection.is_empty() => {
                ctx.copy_text(self.graph.copy(session).0);
                session.message = Some(Message::Done("Copied the selection, as TOML".into()));
            }
            Action::Copy => self.copy(self.session.command(), ctx),
            Action::Keys => self.dialog = Some(Dialog::Keys),
            Action::Quit => self.leave(Leaving::Close, ctx),
        }
        // Whatever was drawn earlier in this frame is now out of date.
        ctx.request_repaint();
    }

    pub(super) fn copy(&mut self, command: crate::Result<String>, ctx: &egui::Context) {
        self.session.message = Some(match command {
            Ok(command) => {
                ctx.copy_text(command.clone());
                Message::Done(format!("Copied: {command}"))
            }
            Err(error) => Message::Refused(error.to_string()),
        });
    }
}
