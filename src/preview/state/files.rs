//! A session and the disk: opening, reloading, saving, and the command that writes what the canvas shows.

use std::path::Path;

use super::canvas_plan::Look;
use super::changes::{changed_view, view_changes};
use super::document::{Document, Saved};
use super::{Message, Session};
use crate::error::{Result, refuse};
use crate::names::shell_word;
use crate::recipe::editing::{Outline, Role};
use crate::{Export, NodeInfo, Request, Value, View};

impl Session {
    /// Replaces the document, unless the other could not be opened.
    pub fn open(&mut self, document: Result<Document>) -> bool {
        match document {
            Ok(document) => {
                let (canvas_px, look) =
                    (self.canvas_px, Look { green: self.look.green, is_lit: self.look.is_lit, ..Look::default() });
                *self = Self::new(document, look);
                self.adjust(|session| session.canvas_px = canvas_px);
            }
            Err(error) => self.message = Some(Message::Refused(error.to_string())),
        }
        self.message.is_none()
    }

    /// Takes in the file, if it has changed and can be read.
    pub fn reload(&mut self) {
        let old = self.document.base().view.clone();
        match self.document.reload() {
            Ok(None) => self.file_error = None,
            Ok(Some(lost)) => {
                let (new, View { origin, scale, time, .. }) = (&self.document.base().view, &mut self.camera.view);
                origin.take_if(|_| old.origin != new.origin);
                scale.take_if(|_| old.scale != new.scale);
                time.take_if(|_| old.time != new.time);
                self.file_error = None;
                self.message = Some(Message::Done(match &lost[..] {
                    [] => "Reloaded".into(),
                    _ => format!("Reloaded. The file's edit replaced your changes to {}", lost.join(", ")),
                }));
            }
            Err(error) => (self.file_error, self.message) = (Some(error.to_string()), None),
        }
        self.aim();
    }

    /// Makes the colour map part of the recipe, as a `ramp` node that is a map. Returns that map's name.
    fn keep_colormap(&mut self) -> Result<Option<String>> {
        let (Some(colormap), 1, false) = (&self.look.colormap, self.canvas_plan().plan.channels(), self.is_stale)
        else {
            return Ok(None);
        };
        let (draft, shown) = (self.document.draft(), self.map());
        if self.look.normal_map.is_some() || self.shown().is_none() {
            return Ok(None);
        }
        let classic = shown.has_classic_range.then(|| "classic".into());
        let range = self.look.range.or(shown.range).map(Value::from).or(classic).map(|range| ("range", range));
        let keys = [("input", shown.node.as_str().into()), ("colormap", colormap.as_str().into())];
        let (mut text, node) = draft.sketch.outline.add_node(
            NodeInfo::named("ramp"),
            "colormap",
            &Vec::from_iter(keys.into_iter().chain(range)),
            None,
        );
        let mut map = Role::Map.named(&node.name);
        // With no maps, the last node is the map.
        if !draft.sketch.recipe.contents().has_implied_map || self.subject.is_added() {
            (text, map) = Outline::new(&text)?.make_map(&format!("{}_{}", shown.name, node.name), &node.name);
        }
        self.document.change(draft.with_text(text)?);
        self.look = Look {
            shown: Some(map.clone()),
            colormap: None,
            range: None,
            channel: None,
            relief: None,
            ..self.look.clone()
        };
        Ok(Some(map.name))
    }

    pub fn save(&mut self, path: &Path, overwrite: bool) -> Result<Saved> {
        let mut next = self.clone();
        let note = next.keep_colormap()?.map(|map| format!(", with the colour map as the map `{map}`"));
        let saved = next.document.save(path, &self.view(), overwrite)?;
        if saved == Saved::Written {
            let message = Some(Message::Done(format!("Saved {}{}", path.display(), note.unwrap_or_default())));
            *self = Self { file_error: None, message, ..next };
            self.aim();
        }
        Ok(saved)
    }

    /// The request for the card that is shown to have this view, and whether a command line can give it.
    pub fn request(&self, view: View) -> Result<(Request, bool)> {
        let (base, recipe) = (self.document.base(), self.sketch().whole()?);
        if let Some(trouble) = &self.trouble {
            refuse!("{}", trouble.message);
        }
        let settings = self.sketch().settings_from(&base.sketch);
        let (mut request, is_typable) = (Request::new(recipe), settings.is_some());
        request.view = view.clone();
        if let Some(mut settings) = settings {
            let base_recipe = &base.sketch.recipe;
            if let ([], [(node, _)]) = (base_recipe.knobs(), &base_recipe.nodes().collect::<Vec<_>>()[..])
                && base_recipe.contents().only_field().is_some()
            {
                settings.iter_mut().for_each(|(name, _)| *name = name.split_off(node.len() + 1));
            }
            let changed = changed_view(View::default(), &view_changes(&base.view, &view))?;
            (request.recipe, request.settings) = (base_recipe.clone(), settings);
            request.view = View { size: view.size, depth: view.depth, ..changed };
        }
        let name = if self.subject.is_added() { &self.map().node } else { &self.map().name };
        if self.subject.is_added() && recipe.map(name).is_ok() {
            refuse!("`{name}` is the name of a map too: show that map, or rename one of them");
        }
        request.map = Some(name.clone()).filter(|name| *name != recipe.maps()[0].name);
        request.colormap = self.look.colormap.clone().filter(|_| self.canvas_plan().plan.channels() == 1);
        (request.range, request.normal_map) = (self.look.range, self.look.normal_map);
        request.normal_radius = self.look.normal_radius();
        Ok((request, is_typable))
    }

    /// The command that writes the canvas's pixels. A lit picture is from the usual side.
    pub fn command(&self) -> Result<String> {
        let export = Export::new(format!("{}.png", self.document.stem()));
        if !self.look.is_lit {
            let request = self.request(self.layout().onto(&self.view()))?;
            return command(request, &self.look.green.into_iter().fold(export, Export::green));
        }
        let (own, is_typable) = self.request(View { size: Some(self.canvas_px), crop: None, ..self.view() })?;
        let request = Request { settings: own.settings, view: own.view, ..Request::new(own.recipe) };
        let repeat = if self.look.repeats { " --repeat 3" } else { "" };
        Ok(format!("{} --lit {}{repeat}", command((request, is_typable), &export)?, self.lit_shape()))
    }
}

/// A line for a POSIX shell.
pub fn command((request, is_typable): (Request, bool), export: &Export) -> Result<String> {
    if !is_typable {
        refuse!("save the recipe first: a command can change a file's values, but not its graph");
    }
    // What starts with a dash would be read as an option.
    let dot = |path: &str| if path.starts_with('-') { "./" } else { "" };
    let (options, output) = (export.arguments(), export.path().display().to_string());
    let (source, file) = (dot(request.recipe.name()), dot(&output));
    Ok(format!("noisekiln render {source}{request}{options} -o {file}{}", shell_word(&output)))
}
