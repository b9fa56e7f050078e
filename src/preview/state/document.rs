//! The open recipe: its changes, their history, and the file that it came from.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::changes::{Changes, Draft};
use crate::disk::real_path;
use crate::disk::write_file;
use crate::error::Result;
use crate::recipe::{Part, built_in_name};
use crate::{Export, Recipe, View};

const MAX_UNDO_STEPS: usize = 200;

/// A recipe's TOML file.
#[derive(Clone, Debug)]
struct File {
    path: PathBuf,
    /// What it held when it was last read without error, or written.
    text: String,
}

#[derive(Clone, Debug)]
pub struct Document {
    /// As its name opens it.
    base: Draft,
    /// As it was opened or last saved. Closing loses nothing while the draft equals this.
    kept: Draft,
    draft: Draft,
    file: Option<File>,
    undo: Vec<Draft>,
    redo: Vec<Draft>,
    /// Whether further changes belong to the last step of undo.
    in_gesture: bool,
}

/// What came of an attempt to save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Saved {
    Written,
    /// The file holds something that the window has not taken in. Nothing was written.
    Conflict,
}

impl Document {
    /// `source` is a field, a bundled recipe, or a file.
    pub fn open(source: &Path) -> Result<Self> {
        let is_built_in = built_in_name(&source.to_string_lossy()).is_ok();
        let is_image = |extension: &&str| source.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        let is_text = !is_built_in && !Export::EXTENSIONS.iter().any(is_image) && source.is_file();
        // The text comes first: if the file changes between the two reads, it then counts as newer than the window's.
        let text = is_text.then(|| crate::document::load(source).ok()).flatten();
        let base = Draft::new(Recipe::open_typed(source)?);
        Ok(Self {
            kept: base.clone(),
            draft: base.clone(),
            base,
            file: text.map(|text| File { path: source.into(), text }),
            undo: Vec::new(),
            redo: Vec::new(),
            in_gesture: false,
        })
    }

    /// Starts from the command line's changes. They are in the shell's history, so they do not count as unsaved.
    pub fn starting_with(mut self, settings: Vec<(String, String)>, view: &View) -> Result<Self> {
        self.draft = self.base.with(&Changes { settings, view: Vec::new() })?;
        self.draft.view = view.or(&self.base.view);
        self.kept = self.draft.clone();
        Ok(self)
    }

    pub fn base(&self) -> &Draft {
        &self.base
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// That file, and those that it uses.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.file.iter().flat_map(|_| self.draft.recipe.paths()).map(PathBuf::from).collect()
    }

    /// The name without its folder or extension.
    pub fn stem(&self) -> String {
        Path::new(self.base.recipe.name()).file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn unsaved_changes(&self) -> usize {
        self.draft.changes_from(&self.kept).len()
    }

    /// What those are changes to.
    pub fn unsaved_names(&self) -> Vec<String> {
        let Changes { settings, view } = self.draft.changes_from(&self.kept);
        settings.into_iter().map(|(name, _)| name).chain(view.into_iter().map(|(name, _)| name.into())).collect()
    }

    /// Every change until [`end_gesture`](Self::end_gesture) is one step of undo.
    pub fn change(&mut self, draft: Draft) {
        if draft.changes_from(&self.draft).len() == 0 && draft.view == self.draft.view {
            return;
        }
        let before = std::mem::replace(&mut self.draft, draft);
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.undo.push(before);
            self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO_STEPS));
        }
        self.redo.clear();
    }

    pub fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        self.redo.extend(self.undo.pop().map(|draft| std::mem::replace(&mut self.draft, draft)));
        self.end_gesture();
    }

    pub fn redo(&mut self) {
        self.undo.extend(self.redo.pop().map(|draft| std::mem::replace(&mut self.draft, draft)));
        self.end_gesture();
    }

    /// The document with the file's new contents under its changes, or `None` if it and the files that it uses are as they were.
    pub fn reloaded(&self) -> Result<Option<Self>> {
        let Some(file) = &self.file else { return Ok(None) };
        let text = crate::document::load(&file.path)?;
        let is_as_read = |part: &Part| {
            part.path.as_ref().is_none_or(|path| crate::document::load(path).is_ok_and(|text| text == *part.text))
        };
        let used = self.draft.recipe.contents();
        if text == file.text && used.parts.values().all(is_as_read) && used.pictures.values().all(|it| it.is_as_read())
        {
            return Ok(None);
        }
        let base = Draft::new(Recipe::load(&file.path)?);
        let rebased = |draft: &Draft| draft.rebased(&self.base, &base);
        Ok(Some(Self {
            kept: rebased(&self.kept),
            draft: rebased(&self.draft),
            file: Some(File { path: file.path.clone(), text }),
            undo: self.undo.iter().map(rebased).collect(),
            redo: self.redo.iter().map(rebased).collect(),
            in_gesture: false,
            base,
        }))
    }

    /// Writes the recipe with this view. Only what differs from the text that it came from is touched.
    pub fn save(&mut self, path: &Path, view: &View, overwrite: bool) -> Result<Saved> {
        // Through a link, the file that it points to is the one to replace.
        let target = real_path(path);
        let is_own = |file: &&File| real_path(&file.path) == target;
        let is_safe = match fs::symlink_metadata(&target) {
            Err(error) => error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::NotADirectory,
            Ok(_) => (self.file.as_ref().filter(is_own))
                .is_some_and(|file| crate::document::load(&target).is_ok_and(|text| text == file.text)),
        };
        if !is_safe && !overwrite {
            return Ok(Saved::Conflict);
        }
        let draft = Draft { recipe: self.draft.recipe.clone(), view: view.clone() };
        let changes = draft.changes_from(&self.base);
        let recipe = self.base.with(&changes)?.recipe.edit().view(&changes.onto(View::default())?).build()?;
        let mut text = recipe.text_for(path);
        if self.file.as_ref().is_some_and(|file| file.text.contains("\r\n")) {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        write_file(&target, &text)?;
        self.base = Draft::new(Recipe::load(path)?);
        (self.kept, self.draft) = (self.base.clone(), self.base.clone());
        self.file = Some(File { path: path.into(), text });
        Ok(Saved::Written)
    }
}
