//! Everything that the window knows, and every change to it. Nothing here draws, or needs a window or a GPU.

pub mod camera;
mod canvas_plan;
pub mod changes;
mod document;
mod files;
pub mod lit;
pub mod recovery;
mod subject;

use std::sync::Arc;

use self::camera::{Camera, Layout, Stage};
pub use self::canvas_plan::{CanvasPlan, Look, Shading, strip};
use self::changes::Draft;
pub use self::document::{Document, Saved};
pub use self::files::command;
use self::lit::Studio;
use self::subject::Subject;
use crate::error::Result;
use crate::recipe::VARIABLES;
use crate::recipe::editing::{CardId, Role, Sketch};
use crate::{Error, Kind, Map, Projection, Recipe, Request, Value, View};

/// A line for the user, about what they last did.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Done(String),
    Refused(String),
}

/// Why the card that is wanted cannot be planned, though the recipe reads well.
#[derive(Clone, Debug)]
pub struct Trouble {
    pub message: String,
    pub card: Option<CardId>,
}

/// The recipe may be half built, and the canvas then keeps the last picture that worked.
#[derive(Clone, Debug)]
pub struct Session {
    pub document: Document,
    pub camera: Camera,
    pub look: Look,
    pub studio: Studio,
    /// The cards that are picked out in the graph.
    pub selection: Vec<CardId>,
    pub canvas_px: [u32; 2],
    pub is_playing: bool,
    pub message: Option<Message>,
    /// What is wrong with the file on disk, while the last good version of it is shown.
    pub file_error: Option<String>,
    pub trouble: Option<Trouble>,
    /// Whether the canvas has an earlier picture than the one that is wanted.
    pub is_stale: bool,
    subject: Subject,
    canvas_plan: Option<Arc<CanvasPlan>>,
}

impl Session {
    pub fn new(document: Document, look: Look) -> Self {
        let mut session = Self {
            document: Document::empty(),
            camera: Camera::default(),
            look: Look::default(),
            studio: Studio::default(),
            selection: Vec::new(),
            canvas_px: [512; 2],
            is_playing: false,
            message: None,
            file_error: None,
            trouble: None,
            is_stale: false,
            subject: Subject::blank(),
            canvas_plan: None,
        };
        // The blank picture comes first, in case the document has none.
        session.aim();
        (session.document, session.look) = (document, look);
        session.aim();
        session
    }

    pub fn sketch(&self) -> &Arc<Sketch> {
        &self.document.draft().sketch
    }

    /// The view as it would be saved.
    pub fn view(&self) -> View {
        self.camera.view.or(&self.document.draft().view)
    }

    /// The card whose picture is on the canvas.
    pub fn shown(&self) -> Option<&CardId> {
        self.subject.card.as_ref()
    }

    /// The same as a map.
    pub fn map(&self) -> &Map {
        self.subject.map()
    }

    /// Whether its picture depends on the picture's own edges.
    fn is_framed(&self, recipe: &Recipe) -> bool {
        let (view, readers) = (&self.document.draft().view, &recipe.contents().readers);
        view.projection != Some(Projection::Flat)
            || view.seamless.is_some_and(|axes| axes.contains(&true))
            || readers.iter().any(|reader| matches!(VARIABLES[reader.variable], "u" | "v" | "w"))
    }

    pub fn stage(&self) -> Stage {
        let view = self.document.draft().view.clone().fitted_to_projection();
        Stage {
            view,
            canvas_px: self.canvas_px,
            is_framed: self.is_framed(&self.subject.recipe),
            repeats: self.look.repeats,
        }
    }

    pub fn layout(&self) -> Layout {
        self.camera.layout(&self.stage())
    }

    /// It is the same allocation for as long as the values are the same.
    pub fn canvas_plan(&self) -> &Arc<CanvasPlan> {
        self.canvas_plan.as_ref().expect("a session is aimed as it is made")
    }

    pub fn shading(&self) -> Shading {
        let shading = self.look.shading(&self.canvas_plan().plan);
        Shading { relief: shading.relief.map(|own| self.relief_knob().unwrap_or(own)), ..shading }
    }

    /// A knob called `relief` sets the height of the relief view too.
    pub fn relief_knob(&self) -> Option<f64> {
        let knob = self.subject.recipe.knobs().iter().find(|knob| knob.name == "relief")?;
        if let Value::Number(relief) = knob.value { Some(relief) } else { None }
    }

    fn plan(&mut self, subject: Subject) -> Result<()> {
        let last = std::mem::replace(&mut self.subject, subject);
        let (layout, mut request) = (self.layout(), Request::new(&self.subject.recipe));
        (request.map, request.normal_map) = (Some(self.map().name.clone()), self.look.normal_map);
        (request.normal_radius, request.checks_seams) = (self.look.normal_radius(), !self.subject.is_added());
        request.view = layout.onto(&self.view());
        if !self.canvas_plan.as_ref().is_some_and(|canvas_plan| canvas_plan.is_of(&request)) {
            self.canvas_plan = Some(CanvasPlan::new(request, layout).inspect_err(|_| self.subject = last)?.into());
        }
        Ok(())
    }

    /// Plans the card that is wanted or, if that does not work, the last that did.
    fn aim(&mut self) {
        let sketch = Arc::clone(self.sketch());
        self.selection.retain(|id| sketch.outline.card(id).is_some());
        let next = match Subject::wanted(&sketch, self.look.shown.as_ref()) {
            Some(card) => self.subject.next(&sketch, card),
            None => Ok(sketch.problems.is_empty().then(Subject::blank)),
        };
        let planned = next.and_then(|next| next.map(|next| self.plan(next)).transpose());
        self.is_stale = !matches!(planned, Ok(Some(())));
        let trouble = |error: Error| Trouble { message: error.to_string(), card: sketch.blamed_by(&error).cloned() };
        self.trouble = planned.err().map(trouble);
        if self.is_stale {
            _ = self.plan(self.subject.clone());
        }
    }

    /// Makes a change, or says why not. The graph may be left broken, but a change of view that would break the picture is refused.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let before = self.clone();
        let outcome = change(self).map_err(|error| error.to_string()).and_then(|()| {
            self.aim();
            let is_same = self.sketch().text() == before.sketch().text() && self.look.shown == before.look.shown;
            self.trouble.clone().filter(|_| is_same && before.trouble.is_none()).map_or(Ok(()), |it| Err(it.message))
        });
        if let Err(why) = &outcome {
            *self = Self { message: Some(Message::Refused(why.clone())), is_playing: false, ..before };
        }
        outcome.is_ok()
    }

    /// The same, for a change that cannot fail by itself.
    pub fn adjust(&mut self, change: impl FnOnce(&mut Self)) {
        self.attempt(|session| {
            change(session);
            Ok(())
        });
    }

    pub fn move_camera(&mut self, motion: impl FnOnce(&mut Camera, &Stage)) {
        let stage = self.stage();
        self.adjust(|session| motion(&mut session.camera, &stage));
    }

    /// Magnifies the picture about a place on the canvas.
    pub fn zoom(&mut self, factor: f64, at_px: [f64; 2]) {
        if self.look.is_lit {
            return self.studio.zoom(factor);
        }
        self.move_camera(|camera, stage| camera.zoom(stage, factor, at_px));
    }

    /// Gives the recipe the text that an edit returns.
    pub fn rewrite(&mut self, edit: impl FnOnce(&Sketch) -> Result<String>) -> bool {
        self.edit(|draft| draft.with_text(edit(&draft.sketch)?))
    }

    /// The same for an edit that makes cards, which are then selected.
    pub fn add(&mut self, edit: impl FnOnce(&Sketch) -> Result<(String, Vec<CardId>)>) -> bool {
        let mut made = Vec::new();
        let is_done = self.rewrite(|sketch| {
            let (text, cards) = edit(sketch)?;
            made = cards;
            Ok(text)
        });
        if is_done {
            self.select(made);
        }
        is_done
    }

    /// Changes some of a card's keys, as `--set` would.
    pub fn set(&mut self, id: &CardId, settings: &[(String, String)]) {
        self.rewrite(|sketch| sketch.outline.set(id, settings));
    }

    pub fn rename(&mut self, id: &CardId, name: &str) -> bool {
        self.attempt(|session| {
            let draft = session.document.draft();
            session.document.change(draft.with_text(draft.sketch.outline.rename(id, name)?)?);
            session
                .selection
                .iter_mut()
                .chain(&mut session.look.shown)
                .filter(|it| *it == id)
                .for_each(|it| it.name = name.into());
            session.message = None;
            Ok(())
        })
    }

    /// One node or map alone is shown too. With none, the canvas goes back from a node to a map.
    pub fn select(&mut self, cards: Vec<CardId>) {
        match &cards[..] {
            [only] if only.role != Role::Knob => self.show(Some(only.clone())),
            [] if self.look.shown.as_ref().is_some_and(|id| id.role == Role::Node) => self.show(None),
            _ => {}
        }
        self.selection = cards;
    }

    /// Changes one of the view's settings, given as on the command line.
    pub fn set_view(&mut self, name: &str, text: &str) {
        let (now, stage) = (self.view(), self.stage());
        let is_done = self.edit(|draft| {
            let mut view = draft.view.clone().set(name, text)?;
            if name == "seamless" && !stage.is_framed {
                // The tile is what was on the canvas, to the nearest whole cell, so that nothing is stretched.
                view.scale = now.scale.map(|scale| scale.round().max(1.0));
            }
            Ok(Draft { view, ..draft.clone() })
        });
        self.adjust(|session| match name {
            "scale" | "seamless" if is_done => session.camera.view.scale = None,
            "origin" if is_done => session.camera.view.origin = None,
            _ => {}
        });
    }

    pub fn edit(&mut self, change: impl FnOnce(&Draft) -> Result<Draft>) -> bool {
        self.attempt(|session| {
            session.document.change(change(session.document.draft())?);
            session.message = None;
            Ok(())
        })
    }

    pub fn shuffle(&mut self) {
        use std::hash::BuildHasher;
        let old = self.view().seed.unwrap_or(0);
        // Short enough to remember, and never the one that it was.
        let stride = 1 + std::hash::RandomState::new().hash_one(old) % 99_999;
        self.set_view("seed", &((old.rem_euclid(100_000) as u64 + stride) % 100_000).to_string());
    }

    /// Goes back to the recipe as its name opens it. This can be undone.
    pub fn reset(&mut self) {
        self.adjust(|session| {
            session.document.change(session.document.base().clone());
            session.camera = Camera::default();
        });
    }

    pub fn show(&mut self, card: Option<CardId>) {
        if card != self.look.shown {
            self.adjust(|Self { look, .. }| {
                (look.shown, look.channel, look.range, look.normal_map) = (card, None, None, None)
            });
        }
    }

    /// With several channels on the canvas, this goes to the recipe's height or, failing that, to the first of them.
    pub fn toggle_relief(&mut self) {
        if self.shading().relief.is_some() {
            return self.look.relief = None;
        }
        if self.shading().channel.is_none() {
            match self.sketch().maps().iter().find(|map| map.kind == Kind::Height) {
                Some(height) => self.show(Some(Role::Map.named(&height.name))),
                None => self.look.channel = Some(0),
            }
        }
        self.look.relief = self.look.relief.or(Some(0.5));
    }

    pub fn set_time(&mut self, seconds: f64) {
        let seconds = self.view().loop_seconds.flatten().map_or(seconds, |length| seconds.rem_euclid(length));
        self.adjust(|session| session.camera.view.time = Some((seconds * 1e4).round() / 1e4));
    }
}
