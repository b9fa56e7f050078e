//! The files that a sketch's nodes name, and their paths from elsewhere.

use std::path::{Path, PathBuf};

use super::edits::Place;
use super::outline::{CardId, Key, Outline, Role};
use super::sketch::Sketch;
use crate::error::Result;
use crate::recipe::BUILT_IN_PREFIX;
use crate::recipe::relocate::path_between;

/// The text, with a new path for each key that `new_path` has one for.
fn with_paths(outline: &Outline, new_path: impl Fn(&Key) -> Option<String>) -> String {
    let nodes = outline.cards.iter().filter(|card| card.id.role == Role::Node);
    let keys = nodes.flat_map(|card| card.keys.iter().map(move |key| (&card.id, key)));
    let changes: Vec<_> = keys.filter_map(|(id, key)| Some((id, key, new_path(key)?))).collect();
    if changes.is_empty() {
        return outline.text().into();
    }
    outline
        .edited(|tables| changes.into_iter().for_each(|(id, key, path)| tables.set(id, &key.name, Some(path.into()))))
}

impl Sketch {
    fn file_in(&self, key: &Key) -> Option<PathBuf> {
        self.recipe.file_named(&key.name, &key.value)
    }

    pub fn file_of(&self, id: &CardId) -> Option<PathBuf> {
        self.outline.card(id)?.keys.iter().find_map(|key| self.file_in(key))
    }

    /// What a node here must write to name a file.
    pub fn path_to(&self, file: &Path) -> String {
        path_between(self.recipe.path().unwrap_or(Path::new("")), file)
    }

    /// What opens the recipe that a `recipe` node uses.
    pub fn inner_source(&self, id: &CardId) -> Option<PathBuf> {
        let key = self.outline.card(id)?.key("source")?;
        let bundled =
            || format!("{BUILT_IN_PREFIX}{}", key.value.to_string().trim().trim_start_matches(BUILT_IN_PREFIX));
        Some(self.file_in(key).unwrap_or_else(|| bundled().into()))
    }

    /// A version of this text, as a file at another path must have it.
    pub fn moved(&self, outline: &Outline, to: &Path) -> String {
        with_paths(outline, |key| self.recipe.moved(&key.name, &key.value, to))
    }

    /// As [`Outline::copy`], with whole paths, which mean the same in any recipe.
    pub fn copy(&self, cards: &[(CardId, Option<Place>)]) -> String {
        let text = self.outline.copy(cards);
        let whole_path = |key: &Key| Some(self.file_in(key)?.to_string_lossy().into());
        Outline::new(&text).map_or(text, |copy| with_paths(&copy, whole_path))
    }

    /// As [`Outline::paste`], with whole paths counted from this recipe's folder again.
    pub fn paste(&self, text: &str, at: Place) -> Result<(String, Vec<CardId>)> {
        let is_whole = |key: &Key| Path::new(&key.value.to_string()).is_absolute();
        let from_here = |key: &Key| self.file_in(key).filter(|_| is_whole(key)).map(|file| self.path_to(&file));
        self.outline.paste(&Outline::new(text).map_or(text.into(), |copy| with_paths(&copy, from_here)), at)
    }
}
