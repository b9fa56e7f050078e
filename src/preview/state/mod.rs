//! Everything that the window knows, and every change to it. Nothing here draws, or needs a window or a GPU.

pub mod camera;
mod canvas_plan;
pub mod changes;
mod document;

use std::path::Path;
use std::sync::Arc;

use self::camera::{Camera, Layout, Stage};
pub use self::canvas_plan::{CanvasPlan, Look, Shading, strip};
use self::changes::{Changes, Draft};
pub use self::document::{Document, Saved};
use crate::error::Result;
use crate::names::shell_word;
use crate::recipe::VARIABLES;
use crate::{Export, Kind, Map, Projection, Recipe, Request, Value, View};

/// A line for the user, about what they last did.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Done(String),
    Refused(String),
}

/// It always has something to show: a change that would leave it without is refused, with a message.
#[derive(Clone, Debug)]
pub struct Session {
    pub document: Document,
    pub camera: Camera,
    pub look: Look,
    pub canvas_px: [u32; 2],
    pub is_playing: bool,
    pub message: Option<Message>,
    /// What is wrong with the file on disk, while the last good version of it is shown.
    pub file_error: Option<String>,
    canvas_plan: Option<Arc<CanvasPlan>>,
}

impl Session {
    pub fn new(document: Document, look: Look) -> Result<Self> {
        let mut session = Self {
            document,
            camera: Camera::default(),
            look,
            canvas_px: [512; 2],
            is_playing: false,
            message: None,
            file_error: None,
            canvas_plan: None,
        };
        session.aim()?;
        Ok(session)
    }

    pub fn recipe(&self) -> &Recipe {
        &self.document.draft().recipe
    }

    /// The view as it would be saved.
    pub fn view(&self) -> View {
        self.camera.view.or(&self.document.draft().view)
    }

    pub fn map(&self) -> &Map {
        self.look.map.as_ref().and_then(|name| self.recipe().map(name).ok()).unwrap_or(&self.recipe().maps()[0])
    }

    pub fn stage(&self) -> Stage {
        let view = self.document.draft().view.clone();
        let reads_frame = |variable: usize| matches!(VARIABLES[variable], "u" | "v" | "w");
        let view = view.fitted_to_projection();
        let is_framed = view.projection != Some(Projection::Flat)
            || view.seamless.is_some_and(|axes| axes.contains(&true))
            || self.recipe().contents().readers.iter().any(|reader| reads_frame(reader.variable));
        Stage { view, canvas_px: self.canvas_px, is_framed, repeats: self.look.repeats }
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
        let knob = self.recipe().knobs().iter().find(|knob| knob.name == "relief")?;
        if let Value::Number(relief) = knob.value { Some(relief) } else { None }
    }

    fn aim(&mut self) -> Result<()> {
        let layout = self.layout();
        let mut request = Request::new(self.recipe());
        (request.map, request.normal_map) = (Some(self.map().name.clone()), self.look.normal_map);
        request.normal_radius = self.look.normal_radius();
        request.view = layout.onto(&self.view());
        if !self.canvas_plan.as_ref().is_some_and(|canvas_plan| canvas_plan.is_of(&request)) {
            self.canvas_plan = Some(CanvasPlan::new(request, layout)?.into());
        }
        Ok(())
    }

    /// Makes a change if the result can be shown, and otherwise says why not.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let before = self.clone();
        let outcome = change(self).and_then(|()| self.aim());
        if let Err(error) = &outcome {
            *self = Self { message: Some(Message::Refused(error.to_string())), is_playing: false, ..before };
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

    /// Changes the recipe as `--set` would.
    pub fn set(&mut self, settings: Vec<(String, String)>) {
        self.edit(|draft| draft.with(&Changes { settings, view: Vec::new() }));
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

    pub fn show_map(&mut self, name: &str) {
        self.adjust(|Self { look, .. }| {
            (look.map, look.channel, look.range, look.normal_map) = (Some(name.into()), None, None, None);
        });
    }

    /// With several channels on the canvas, this goes to the recipe's height or, failing that, to the first of them.
    pub fn toggle_relief(&mut self) {
        if self.shading().relief.is_some() {
            return self.look.relief = None;
        }
        if self.shading().channel.is_none() {
            match self.recipe().maps().iter().find(|map| map.kind == Kind::Height) {
                Some(height) => self.show_map(&height.name.clone()),
                None => self.look.channel = Some(0),
            }
        }
        self.look.relief = self.look.relief.or(Some(0.5));
    }

    pub fn set_time(&mut self, seconds: f64) {
        let seconds = self.view().loop_seconds.flatten().map_or(seconds, |length| seconds.rem_euclid(length));
        self.adjust(|session| session.camera.view.time = Some((seconds * 1e4).round() / 1e4));
    }

    /// Replaces the document, unless the other cannot be shown.
    pub fn open(&mut self, source: &Path) {
        self.attempt(|session| {
            let look = Look { green: session.look.green, ..Look::default() };
            *session = Self { canvas_px: session.canvas_px, ..Self::new(Document::open(source)?, look)? };
            Ok(())
        });
    }

    /// Takes in the file, if it has changed and is good.
    pub fn reload(&mut self) {
        let reloaded = |document: Document| {
            let mut next = Self { document, ..self.clone() };
            let [old, new] = [&*self, &next].map(|session| session.document.base().view.clone());
            let View { origin, scale, time, .. } = &mut next.camera.view;
            origin.take_if(|_| old.origin != new.origin);
            scale.take_if(|_| old.scale != new.scale);
            time.take_if(|_| old.time != new.time);
            let (mut lost, kept) = (self.document.unsaved_names(), next.document.unsaved_names());
            lost.retain(|name| !kept.contains(name));
            next.message = Some(Message::Done(match &lost[..] {
                [] => "Reloaded".into(),
                _ => format!("Reloaded. The file's edit replaced your changes to {}", lost.join(", ")),
            }));
            next.aim().map(|()| next)
        };
        match self.document.reloaded().and_then(|document| document.map(reloaded).transpose()) {
            Ok(next) => *self = Self { file_error: None, ..next.unwrap_or_else(|| self.clone()) },
            Err(error) => (self.file_error, self.message) = (Some(error.to_string()), None),
        }
    }

    pub fn save(&mut self, path: &Path, overwrite: bool) -> Result<Saved> {
        let saved = self.document.save(path, &self.view(), overwrite)?;
        if saved == Saved::Written {
            let note =
                if self.look.colormap.is_some() { ", without the colour map: a ramp node keeps one" } else { "" };
            (self.file_error, self.message) = (None, Some(Message::Done(format!("Saved {}{note}", path.display()))));
            self.aim()?;
        }
        Ok(saved)
    }

    /// What `render` needs to be told, beside the recipe's name, for the map that is shown to have this view.
    pub fn request(&self, view: View) -> Result<Request> {
        let base = self.document.base();
        let mut changes = Draft { recipe: self.recipe().clone(), view: view.clone() }.changes_from(base);
        if let ([], [(node, _)]) = (base.recipe.knobs(), &base.recipe.nodes().collect::<Vec<_>>()[..])
            && base.recipe.contents().only_field().is_some()
        {
            changes.settings.iter_mut().for_each(|(name, _)| *name = name.split_off(node.len() + 1));
        }
        let mut request = Request::new(&base.recipe);
        request.view = View { size: view.size, depth: view.depth, ..changes.onto(View::default())? };
        request.settings = changes.settings;
        request.map = Some(self.map().name.clone()).filter(|name| *name != base.recipe.maps()[0].name);
        request.colormap = self.look.colormap.clone().filter(|_| self.canvas_plan().plan.channels() == 1);
        (request.range, request.normal_map) = (self.look.range, self.look.normal_map);
        request.normal_radius = self.look.normal_radius();
        Ok(request)
    }

    /// The command that writes the canvas's pixels.
    pub fn command(&self) -> Result<String> {
        let request = self.request(self.layout().onto(&self.view()))?;
        let export = Export::new(format!("{}.png", self.document.stem()));
        Ok(command(&request, &self.look.green.into_iter().fold(export, Export::green)))
    }
}

/// A line for a POSIX shell.
pub fn command(request: &Request, export: &Export) -> String {
    // What starts with a dash would be read as an option.
    let dot = |path: &str| if path.starts_with('-') { "./" } else { "" };
    let (options, output) = (export.arguments(), export.path().display().to_string());
    format!(
        "noisekiln render {}{request}{options} -o {}{}",
        dot(request.recipe.name()),
        dot(&output),
        shell_word(&output)
    )
}
