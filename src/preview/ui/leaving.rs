//! Going from one document to another, or into a recipe that a node uses and back, without losing work.

use std::path::Path;

use eframe::egui;

use super::App;
use super::dialogs::{Dialog, Leaving};
use super::graph::Graph;
use crate::preview::state::recovery::{Abandoned, Recovery};
use crate::preview::state::{Document, Message, Session};

/// A recipe that waits, as it was, while the user is in one that it uses.
pub struct Outer {
    pub session: Session,
    graph: Graph,
    recovery: Option<Recovery>,
}

impl App {
    pub(super) fn closing_would_lose(&self) -> bool {
        let mut sessions = self.outer.iter().map(|outer| &outer.session).chain([&self.session]);
        sessions.any(|session| session.document.is_unsaved()) || self.exporting.is_some()
    }

    /// Asks first if that would lose anything.
    pub(super) fn leave(&mut self, leaving: Leaving, ctx: &egui::Context) {
        if self.session.document.is_unsaved() {
            self.dialog = Some(Dialog::Unsaved(leaving));
        } else {
            self.go(leaving, ctx);
        }
    }

    /// The same without asking about this document.
    pub(super) fn go(&mut self, leaving: Leaving, ctx: &egui::Context) {
        ctx.request_repaint();
        if let Some(outer) = self.outer.pop() {
            self.keep_unsaved_work(false);
            (self.session, self.graph, self.recovery) = (outer.session, outer.graph, outer.recovery);
            if leaving != Leaving::Back {
                self.leave(leaving, ctx);
            }
            return;
        }
        match leaving {
            Leaving::Back => {}
            Leaving::New => _ = self.replace(Ok(Document::empty())),
            Leaving::Open(source) => _ = self.replace(Document::open(&source)),
            Leaving::Close if self.exporting.is_some() => self.dialog = Some(Dialog::Closing),
            Leaving::Close => {
                self.may_close = true;
                self.keep_unsaved_work(false);
                ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    pub(super) fn enter(&mut self, source: &Path) {
        let session = self.session.clone();
        if self.session.open(Document::open(source)) {
            let recovery = self.recovery.take();
            self.recovery = recovery.as_ref().map(Recovery::another);
            self.outer.push(Outer { session, graph: std::mem::take(&mut self.graph), recovery });
        }
    }

    /// Returns whether it could.
    fn replace(&mut self, document: crate::Result<Document>) -> bool {
        let is_open = self.session.open(document);
        if is_open {
            self.graph = Graph::default();
        }
        is_open
    }

    /// The same for work that another window left.
    pub(super) fn resume(&mut self, work: &Abandoned) -> bool {
        let recovered = work.document();
        let lost = recovered.as_ref().map(|(_, lost)| lost.join(", ")).unwrap_or_default();
        let is_open = self.replace(recovered.map(|(document, _)| document));
        if !lost.is_empty() {
            let note = format!("Recovered, but the file has since changed {lost}. Undo gives your own version");
            self.session.message = Some(Message::Done(note));
        }
        self.keep_unsaved_work(true);
        is_open
    }

    pub(super) fn keep_unsaved_work(&mut self, is_wanted: bool) {
        if let Some(recovery) = &mut self.recovery {
            recovery.keep(is_wanted.then_some(&self.session.document));
        }
    }
}
