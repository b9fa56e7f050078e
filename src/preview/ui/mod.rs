//! The window's parts. They show the session, and turn what the user does into its changes.

mod actions;
mod bars;
mod controls;
mod dialogs;
mod export;
mod expression;
mod graph;
mod histogram;
mod inspector;
mod keys;
mod leaving;
mod library;
mod lists;
mod nodes;
mod plot;
mod present;
mod screen;
mod stage;
mod style;
mod view;

use std::path::PathBuf;

use eframe::egui::{self, Align, CentralPanel, Event, Layout, Panel, ViewportCommand};

use self::dialogs::{Dialog, Leaving};
use self::graph::Graph;
use self::keys::Action;
#[cfg(test)]
pub use self::keys::KEYS;
use self::leaving::Outer;
use self::library::Library;
pub use self::screen::Screen;
use super::jobs::Job;
use super::jobs::export::{Exporting, OpenRenderer, Order};
use super::jobs::histogram::Samples;
use super::jobs::watch::Watch;
use super::state::recovery::{Abandoned, Recovery};
use super::state::{Message, Session};
use crate::error::Error;
use crate::{Export, Recipe};

pub struct App {
    pub session: Session,
    /// Without one, everything works but the canvas stays empty.
    pub screen: Option<Screen>,
    pub(super) graph: Graph,
    /// Outermost first.
    outer: Vec<Outer>,
    recovery: Option<Recovery>,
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
    shows_graph: bool,
    may_close: bool,
    title: String,
}

impl App {
    pub fn new(
        session: Session,
        screen: Option<Screen>,
        export: Export,
        open_renderer: OpenRenderer,
        recovery_folder: Option<PathBuf>,
        ctx: &egui::Context,
    ) -> Self {
        style::install(ctx);
        Self {
            session,
            screen,
            graph: Graph::default(),
            outer: Vec::new(),
            dialog: recovery_folder.as_deref().and_then(Abandoned::find).map(|work| Dialog::Recover(Some(work))),
            recovery: recovery_folder.map(Recovery::new),
            library: Library::default(),
            samples: Samples::default(),
            watched: None,
            browsing: None,
            export,
            last_order: None,
            exporting: None,
            open_renderer,
            hovered_px: None,
            shows_panels: true,
            shows_graph: true,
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
        let mut paths = self.session.document.paths();
        if let Some((old, _)) = self.watched.as_ref().filter(|_| !self.session.sketch().problems.is_empty()) {
            // The fault may be in a file that only the broken part uses.
            paths = old.iter().cloned().chain(paths.into_iter().filter(|path| !old.contains(path))).collect();
        }
        let paths = Some(paths).filter(|paths| !paths.is_empty());
        if paths.as_ref() != self.watched.as_ref().map(|(paths, _)| paths) {
            self.watched = paths.map(|paths| (paths.clone(), Watch::new(paths, ctx)));
        }
        if self.watched.as_ref().is_some_and(|(_, watch)| watch.is_due()) {
            self.session.reload();
        }
    }

    fn has_graph(&self) -> bool {
        self.shows_panels && self.shows_graph
    }

    /// An image becomes a node, unless it carries a recipe and was dropped outside the graph.
    fn take_file(&mut self, path: PathBuf, ctx: &egui::Context) {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_image = ["png", "exr", "tif", "tiff", "jpg", "jpeg", "npy"].contains(&extension.as_str());
        let is_on_graph = self.has_graph() && ctx.pointer_latest_pos().is_some_and(|at| self.graph.rect.contains(at));
        if is_image && (is_on_graph || Recipe::carried_text(&path).is_none()) {
            self.graph.add_image(&path, &mut self.session, ctx);
        } else {
            self.leave(Leaving::Open(path), ctx);
        }
    }

    /// Returns the actions that must wait until the box that is being typed in has given up its text.
    fn take_keys(&mut self, ctx: &egui::Context) -> Vec<Action> {
        if ctx.text_edit_focused() {
            let actions = Action::pressed(ctx);
            if !actions.is_empty() {
                ctx.memory_mut(egui::Memory::stop_text_input);
            }
            return actions;
        }
        if !self.graph.has_menu() {
            Action::pressed(ctx).into_iter().for_each(|action| self.act(action, ctx));
        }
        for event in ctx.input(|input| input.events.clone()) {
            match event {
                _ if !self.has_graph() => {}
                Event::Paste(text) => self.graph.paste(&text, &mut self.session, ctx),
                Event::Cut if !self.session.selection.is_empty() => {
                    [Action::Copy, Action::Delete].into_iter().for_each(|action| self.act(action, ctx));
                }
                _ => {}
            }
        }
        Vec::new()
    }

    /// The canvas, with the rows above and below it.
    fn picture(&mut self, ui: &mut egui::Ui) {
        Panel::top("look").frame(style::panel()).show(ui, |ui| self.look_bar(ui));
        Panel::bottom("time").frame(style::panel()).show(ui, |ui| {
            self.time_bar(ui);
            self.histogram(ui);
        });
        CentralPanel::no_frame().show(ui, |ui| self.stage(ui));
    }

    /// The graph or, while that is empty, the library.
    fn workbench(&mut self, ui: &mut egui::Ui) {
        Panel::top("graph").frame(style::panel()).show(ui, |ui| self.graph_bar(ui));
        CentralPanel::no_frame().show(ui, |ui| {
            let (ctx, rect) = (&ui.ctx().clone(), ui.available_rect_before_wrap());
            self.graph.ui(ui, &mut self.session).into_iter().for_each(|action| self.act(action, ctx));
            if self.session.sketch().outline.cards.is_empty() {
                let picked = egui::ScrollArea::vertical().auto_shrink(false).show(
                    &mut stage::corner(ui, rect, Layout::top_down(Align::Min)),
                    |ui| {
                        ui.label("The graph is empty. Press A to add a node, or start from one of these.");
                        self.library.ui(ui, "")
                    },
                );
                picked.inner.into_iter().for_each(|name| self.leave(Leaving::for_built_in(name), ctx));
            }
            self.faults(&mut stage::corner(ui, rect, Layout::bottom_up(Align::Min)));
        });
    }

    fn panels(&mut self, ui: &mut egui::Ui) {
        let (frame, width) = (style::panel(), ui.available_width());
        Panel::top("toolbar").frame(frame).show(ui, |ui| self.toolbar(ui));
        Panel::bottom("status").frame(frame).show(ui, |ui| self.status_bar(ui));
        // A window of a very different width starts again from the usual shares.
        let fit = (width / 300.0) as u32;
        let inspector =
            Panel::right(("inspector", fit)).frame(frame).default_size(width / 5.0).size_range(300.0..=560.0);
        let action = inspector.show(ui, |ui| inspector::show(ui, &mut self.session)).inner;
        action.into_iter().for_each(|action| self.act(action, &ui.ctx().clone()));
        if !self.shows_graph {
            return self.picture(ui);
        }
        let picture = Panel::left(("picture", fit)).frame(egui::Frame::NONE).default_size(0.32 * width);
        picture.size_range(240.0..=(ui.available_width() - 200.0).max(240.0)).show(ui, |ui| self.picture(ui));
        self.workbench(ui);
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let ctx = &ui.ctx().clone();
        if let Some(path) = ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.take_file(path, ctx);
        }
        let waiting = if self.dialog.is_none() { self.take_keys(ctx) } else { Vec::new() };
        // After a pause, or while minimised, the last frame was long ago.
        let elapsed = f64::from(ctx.input(|input| input.stable_dt).min(0.25));
        if self.session.is_playing {
            self.session.set_time(self.session.view().time.unwrap_or(0.0) + elapsed);
            ctx.request_repaint();
        }
        if self.session.is_flying() {
            self.session.studio.fly(elapsed);
            ctx.request_repaint();
        }
        if !self.has_graph() {
            self.graph.close_menu();
        }
        if self.shows_panels {
            self.panels(ui);
        } else {
            CentralPanel::no_frame().show(ui, |ui| self.stage(ui));
        }
        for action in waiting {
            self.graph.close_menu();
            self.act(action, ctx);
        }
        self.dialogs(ctx);

        if !ctx.input(|input| input.pointer.any_down()) {
            self.session.document.end_gesture();
            self.keep_unsaved_work(!self.may_close);
        }
        let mark = if self.session.document.is_unsaved() { "*" } else { "" };
        let title = format!("{}{mark} - noisekiln", self.session.document.name());
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
