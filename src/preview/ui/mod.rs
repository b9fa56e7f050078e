//! The window's parts. They show the session, and turn what the user does into its changes.

mod actions;
mod bars;
mod controls;
mod dialogs;
mod export;
mod histogram;
mod inspector;
mod keys;
mod library;
mod lists;
mod nodes;
mod present;
mod screen;
mod stage;
mod style;

use std::path::PathBuf;

use eframe::egui::{self, Panel, ViewportCommand};

use self::dialogs::{Dialog, Leaving};
use self::keys::Action;
#[cfg(test)]
pub use self::keys::KEYS;
use self::library::Library;
pub use self::screen::Screen;
pub use self::style::BACKGROUND;
use super::jobs::Job;
use super::jobs::export::{Exporting, OpenRenderer, Order};
use super::jobs::histogram::Samples;
use super::jobs::watch::Watch;
use super::state::{Message, Session};
use crate::Export;
use crate::error::Error;

pub struct App {
    pub session: Session,
    /// Without one, everything works but the canvas stays empty.
    pub screen: Option<Screen>,
    library: Library,
    samples: Samples,
    watched: Option<(Vec<PathBuf>, Watch)>,
    dialog: Option<Dialog>,
    /// The system's own file dialog.
    browsing: Option<Job<Option<PathBuf>>>,
    /// The command line's options.
    pub(super) export: Export,
    /// With the name of its recipe.
    last_order: Option<(String, Order)>,
    exporting: Option<Exporting>,
    open_renderer: OpenRenderer,
    /// The pixel of the canvas plan that the cursor is on.
    hovered_px: Option<[u32; 2]>,
    shows_panels: bool,
    may_close: bool,
    title: String,
}

impl App {
    pub fn new(
        session: Session,
        screen: Option<Screen>,
        export: Export,
        open_renderer: OpenRenderer,
        ctx: &egui::Context,
    ) -> Self {
        style::install(ctx);
        Self {
            session,
            screen,
            library: Library::new(ctx),
            samples: Samples::default(),
            watched: None,
            dialog: None,
            browsing: None,
            export,
            last_order: None,
            exporting: None,
            open_renderer,
            hovered_px: None,
            shows_panels: true,
            may_close: false,
            title: String::new(),
        }
    }

    /// What happens whether or not the window can be seen.
    pub fn logic(&mut self, ctx: &egui::Context) {
        self.follow_file(ctx);
        if let Some(outcome) = self.exporting.as_mut().and_then(Exporting::outcome) {
            self.exporting = None;
            self.session.message = Some(match outcome {
                Ok(summary) => Message::Done(summary),
                Err(Error::Cancelled) => Message::Done("Export cancelled".into()),
                Err(error) => Message::Refused(error.to_string()),
            });
        }
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close && self.closing_would_lose() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.leave(Leaving::Close, ctx);
        }
    }

    fn follow_file(&mut self, ctx: &egui::Context) {
        let paths = Some(self.session.document.paths()).filter(|paths| !paths.is_empty());
        if paths.as_ref() != self.watched.as_ref().map(|(paths, _)| paths) {
            self.watched = paths.map(|paths| (paths.clone(), Watch::new(paths, ctx)));
        }
        if self.watched.as_ref().is_some_and(|(_, watch)| watch.is_due()) {
            self.session.reload();
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let ctx = &ui.ctx().clone();
        if let Some(path) = ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.leave(Leaving::Open(path), ctx);
        }
        if self.dialog.is_none() {
            Action::pressed(ctx).into_iter().for_each(|action| self.act(action, ctx));
        }
        if self.session.is_playing {
            // After a pause, or while minimised, the last frame was long ago.
            let elapsed = f64::from(ctx.input(|input| input.stable_dt).min(0.25));
            self.session.set_time(self.session.view().time.unwrap_or(0.0) + elapsed);
            ctx.request_repaint();
        }
        if self.shows_panels {
            let frame = style::panel();
            Panel::top("toolbar").frame(frame).show(ui, |ui| self.toolbar(ui));
            Panel::bottom("status").frame(frame).show(ui, |ui| self.status_bar(ui));
            if ui.available_width() >= 1000.0 {
                let library = Panel::left("library").frame(frame).resizable(false).exact_size(library::WIDTH);
                if let Some(name) = library.show(ui, |ui| self.library.ui(ui, &self.session)).inner {
                    self.leave(Leaving::for_built_in(name), ctx);
                }
            }
            let inspector = Panel::right("inspector").frame(frame).default_size(340.0).size_range(320.0..=560.0);
            inspector.show(ui, |ui| {
                Panel::bottom("histogram").frame(style::strip()).show(ui, |ui| self.histogram(ui));
                inspector::show(ui, &mut self.session);
            });
            Panel::top("look").frame(frame).show(ui, |ui| self.look_bar(ui));
            Panel::bottom("time").frame(frame).show(ui, |ui| self.time_bar(ui));
        }
        egui::CentralPanel::no_frame().show(ui, |ui| self.stage(ui));
        self.dialogs(ctx);

        if !ctx.input(|input| input.pointer.any_down()) {
            self.session.document.end_gesture();
        }
        let mark = if self.session.document.unsaved_changes() > 0 { "*" } else { "" };
        let title = format!("{}{mark} - noisekiln", self.session.document.base().recipe.name());
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
