//! The window's controls, worked through egui_kittest with no display and no GPU.

mod controls;
mod files;
mod graph;
mod sequences;

use std::path::Path;
use std::sync::Arc;

use eframe::egui::{self, Key, Modifiers, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

use super::Preview;
use super::state::{Document, Session};
use super::ui::App;
use crate::{Backend, Export, Recipe, Renderer, Request};

struct Window(Harness<'static, Option<App>>);

impl Window {
    /// It is tall enough for no control to be scrolled out of reach.
    fn open(source: impl AsRef<Path>) -> Self {
        Self::of(Document::open(source.as_ref()).unwrap(), None)
    }

    fn of(document: Document, recovery_folder: Option<&Path>) -> Self {
        let preview = Preview {
            request: Request::new(&document.base().sketch.recipe),
            document,
            recovery_folder: recovery_folder.map(Into::into),
            adapter: None,
            export: Export::default(),
            open_renderer: Arc::new(|| Renderer::new(Backend::Cpu)),
            frame_log: None,
        };
        let frame = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            let app = app.get_or_insert_with(|| {
                let open_renderer = Arc::clone(&preview.open_renderer);
                let (export, folder) = (preview.export.clone(), preview.recovery_folder.clone());
                App::new(preview.session().unwrap(), None, export, open_renderer, folder, ui.ctx())
            });
            app.logic(ui.ctx());
            app.ui(ui);
        };
        let mut window =
            Self(Harness::builder().with_step_dt(0.02).with_size([1600.0, 1600.0]).build_ui_state(frame, None));
        window.settle();
        window
    }

    fn settle(&mut self) {
        self.0.run_steps(6);
    }

    /// Runs frames until another thread has done its part. The bound is only so that a hang fails the test.
    fn until(&mut self, is_so: impl Fn(&Self) -> bool) {
        for _ in 0..6000 {
            self.0.step();
            if is_so(self) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        panic!("it never happened; the message is {:?}", self.session().message);
    }

    fn session(&self) -> &Session {
        &self.0.state().as_ref().unwrap().session
    }

    fn recipe(&self) -> &Recipe {
        &self.session().sketch().recipe
    }

    fn text(&self) -> &str {
        self.session().sketch().text()
    }

    fn command(&self) -> String {
        self.session().command().unwrap()
    }

    fn has(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// The last of that name, since a dialog covers the rest.
    fn control<'a>(&'a self, name: &'a str) -> Node<'a> {
        self.0.get_all_by_label(name).rfind(|node| node.accesskit_node().role() != Role::Label).unwrap()
    }

    fn click(&mut self, name: &str) {
        self.control(name).click();
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Replaces a box's text, and presses Enter.
    fn enter(&mut self, name: &str, text: &str) {
        self.fill(name, text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn fill(&mut self, name: &str, text: &str) {
        self.control(name).focus();
        self.settle();
        self.press(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.settle();
    }

    /// Holds the pointer down through these shares of the way across a control, calling `look` at each.
    fn drag(&mut self, rect: egui::Rect, shares: &[f32], mut look: impl FnMut(&Self)) {
        let at = |share: f32| rect.lerp_inside([share, 0.5]);
        self.0.hover_at(at(shares[0]));
        self.0.drag_at(at(shares[0]));
        for &share in shares {
            self.0.hover_at(at(share));
            self.0.run_steps(2);
            look(self);
        }
        self.0.drop_at(at(shares[shares.len() - 1]));
        self.settle();
    }
}
