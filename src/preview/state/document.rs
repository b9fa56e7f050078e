//! The open recipe: its changes, their history, and the file that it came from.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::{Draft, changed_view, view_changes};
use crate::disk::{real_path, write_file};
use crate::error::Result;
use crate::recipe::editing::{Outline, Sketch, merge, plain_text};
use crate::recipe::{Part, built_in_name};
use crate::{Export, View};

const MAX_UNDO_STEPS: usize = 200;

/// A recipe's TOML file.
#[derive(Clone, Debug)]
struct File {
    path: PathBuf,
    /// What it held when it was last taken in, or written.
    text: Arc<str>,
}

/// What undo goes back to. It is read again then, so it finds the files that it uses as they are now.
#[derive(Clone, Debug, PartialEq)]
struct Step {
    text: Arc<str>,
    view: View,
}

impl Step {
    fn of(draft: &Draft) -> Self {
        Self { text: draft.text().into(), view: draft.view.clone() }
    }

    fn is(&self, draft: &Draft) -> bool {
        *self.text == *draft.text() && self.view == draft.view
    }

    /// Its changes to `old`, made to `new` instead; and those that are left out, since `new` changed the same thing.
    fn rebased(&self, old: &Draft, new: &Draft) -> (Self, Vec<String>) {
        let (text, mut lost) = merge(old.text(), &self.text, new.text());
        let (mut mine, theirs) = (view_changes(&old.view, &self.view), view_changes(&old.view, &new.view));
        let clashes = mine.extract_if(.., |mine| theirs.iter().any(|other| other.0 == mine.0 && other.1 != mine.1));
        lost.extend(clashes.map(|(name, _)| name.into()));
        let view = changed_view(new.view.clone(), &mine).unwrap_or_else(|_| new.view.clone());
        (Self { text: text.into(), view }, lost)
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    /// What opens it, unless it has never been saved and began empty.
    source: Option<PathBuf>,
    /// As that opens it.
    base: Draft,
    /// As it was opened or last saved. Closing loses nothing while the draft equals this.
    kept: Step,
    draft: Draft,
    file: Option<File>,
    undo: Vec<Step>,
    redo: Vec<Step>,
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
    fn new(source: Option<PathBuf>, sketch: Sketch, file: Option<File>) -> Self {
        let (base, undo, redo) = (Draft::new(sketch), Vec::new(), Vec::new());
        Self { source, kept: Step::of(&base), draft: base.clone(), base, file, undo, redo, in_gesture: false }
    }

    pub fn empty() -> Self {
        Self::new(None, Sketch::empty(), None)
    }

    /// An empty one that names other files as this file would.
    pub fn empty_at(path: &Path) -> Self {
        Self::new(None, Sketch::empty_at(path), None)
    }

    /// `source` is a field, a bundled recipe, or a file.
    pub fn open(source: &Path) -> Result<Self> {
        let is_built_in = built_in_name(&source.to_string_lossy()).is_ok();
        let is_image = |extension: &&str| source.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        let is_text = !is_built_in && !Export::EXTENSIONS.iter().any(is_image) && source.is_file();
        // The text comes first: if the file changes between the two reads, it then counts as newer than the window's.
        let text = is_text.then(|| crate::document::load(source).ok()).flatten();
        let file = text.map(|text| File { path: source.into(), text: text.into() });
        Ok(Self::new(Some(source.into()), Sketch::open(source)?, file))
    }

    /// Starts from the command line's changes. They are in the shell's history, so they do not count as unsaved.
    pub fn starting_with(mut self, settings: Vec<(String, String)>, view: &View) -> Result<Self> {
        if !settings.is_empty() {
            let settings = settings.iter().map(|(name, text)| (name.as_str(), text.as_str().into()));
            self.draft.sketch = Sketch::of(self.base.sketch.whole()?.set_all(settings)?)?.into();
        }
        self.draft.view = view.or(&self.base.view);
        self.kept = Step::of(&self.draft);
        Ok(self)
    }

    /// Takes up a text that was made from `base`, which the source may have moved on from. The result is as a reload's, and
    /// undo goes back to the text as it was.
    pub fn resume(&mut self, base: &str, text: &str) -> Result<Vec<String>> {
        let (merged, lost) = merge(base, text, self.base.text());
        for text in [text.into(), merged] {
            self.change(Draft::new(self.base.sketch.with_text(text)?));
            self.end_gesture();
        }
        Ok(lost)
    }

    pub fn source(&self) -> Option<&Path> {
        self.source.as_deref()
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
        let recipe = &self.draft.sketch.recipe;
        let used = recipe.paths().filter(|&path| Some(path) != recipe.path());
        let broken = self.draft.sketch.problems.iter().filter_map(|problem| self.draft.sketch.file_of(&problem.card));
        self.path().into_iter().chain(used).map(PathBuf::from).chain(broken).collect()
    }

    pub fn name(&self) -> &str {
        self.base.sketch.recipe.name()
    }

    /// The name without its folder or extension.
    pub fn stem(&self) -> String {
        Path::new(self.name()).file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn is_unsaved(&self) -> bool {
        !self.kept.is(&self.draft)
    }

    /// Every change until [`end_gesture`](Self::end_gesture) is one step of undo.
    pub fn change(&mut self, draft: Draft) {
        let before = Step::of(&std::mem::replace(&mut self.draft, draft));
        if before.is(&self.draft) {
            return;
        }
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

    /// Returns the step that it left.
    fn go_to(&mut self, step: Option<Step>) -> Result<Option<Step>> {
        let Some(Step { text, view }) = step else { return Ok(None) };
        let draft = Draft { view, ..self.draft.with_text((*text).into())? };
        self.end_gesture();
        Ok(Some(Step::of(&std::mem::replace(&mut self.draft, draft))))
    }

    pub fn undo(&mut self) -> Result<()> {
        let step = self.undo.pop();
        self.go_to(step).map(|left| self.redo.extend(left))
    }

    pub fn redo(&mut self) -> Result<()> {
        let step = self.redo.pop();
        self.go_to(step).map(|left| self.undo.extend(left))
    }

    /// Takes in the file and those that it uses, as a step that can be undone. The result is `None` if they are as they were,
    /// and otherwise names the unsaved changes that the file's edit has replaced.
    pub fn reload(&mut self) -> Result<Option<Vec<String>>> {
        let text = self.path().map(crate::document::load).transpose()?;
        let is_as_read = |part: &Part| {
            part.path.as_ref().is_none_or(|path| crate::document::load(path).is_ok_and(|text| text == *part.text))
        };
        let (sketch, is_same) = (&self.draft.sketch, text.as_deref() == self.file.as_ref().map(|file| &*file.text));
        let used = sketch.recipe.contents();
        if is_same && used.parts.values().all(is_as_read) && used.pictures.values().all(|it| it.is_as_read()) {
            // A file that was missing or wrong may have been mended.
            if !sketch.problems.is_empty() {
                self.draft.sketch = sketch.read_again()?.into();
            }
            return Ok(None);
        }
        let base = match self.path() {
            Some(path) => Draft::new(Sketch::open(path)?),
            None => self.base.clone(),
        };
        let (Step { text: merged, view }, lost) = Step::of(&self.draft).rebased(&self.base, &base);
        let sketch = base.sketch.with_text((*merged).into())?;
        let sketch = if self.file.is_some() { sketch } else { sketch.read_again()? };
        self.end_gesture();
        self.change(Draft { sketch: sketch.into(), view });
        self.end_gesture();
        self.file.iter_mut().zip(text).for_each(|(file, text)| file.text = text.into());
        (self.kept, self.base) = (self.kept.rebased(&self.base, &base).0, base);
        Ok(Some(lost))
    }

    /// Writes the recipe with this view. Only what differs from the text that it came from is touched.
    pub fn save(&mut self, path: &Path, view: &View, overwrite: bool) -> Result<Saved> {
        // Through a link, the file that it points to is the one to replace.
        let target = real_path(path);
        let is_own = |file: &&File| real_path(&file.path) == target;
        let is_safe = match fs::symlink_metadata(&target) {
            Err(error) => error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::NotADirectory,
            Ok(_) => (self.file.as_ref().filter(is_own))
                .is_some_and(|file| crate::document::load(&target).is_ok_and(|text| text == *file.text)),
        };
        if !is_safe && !overwrite {
            return Ok(Saved::Conflict);
        }
        let sketch = Arc::clone(&self.draft.sketch);
        let moved = |text: &str| Ok::<_, crate::Error>(sketch.moved(&Outline::new(text)?, path));
        let text = as_typed(moved(&self.draft.text_with(view))?, self.file.as_ref().map_or("", |file| &file.text));
        write_file(&target, &text)?;
        if self.path() != Some(path) {
            for step in self.undo.iter_mut().chain(&mut self.redo) {
                step.text = moved(&step.text)?.into();
            }
        }
        let saved =
            Self::new(Some(path.into()), Sketch::open(path)?, Some(File { path: path.into(), text: text.into() }));
        *self = Self { undo: std::mem::take(&mut self.undo), redo: std::mem::take(&mut self.redo), ..saved };
        Ok(Saved::Written)
    }
}

/// A text with the line endings and the byte-order mark of the file that it came from.
fn as_typed(text: String, original: &str) -> String {
    if text == plain_text(original) {
        return original.into();
    }
    let text = if original.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
    if original.starts_with('\u{FEFF}') { format!("\u{FEFF}{text}") } else { text }
}
