//! Writes the recipe that an image carries: the one that made it, with its view filled in and its map first.

use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::builder::to_toml;
use super::{Green, Pixel, Recipe};
use crate::error::Result;
use crate::names::normalise;
use crate::view::View;

/// The name of the PNG text chunk, and of the EXR attribute, that holds the recipe.
pub(crate) const RECIPE_KEY: &str = "noisekiln";
/// A recipe at the limit of a file's length must still fit once its view and settings are written in.
pub(crate) const MAX_CARRIED_BYTES: usize = 2 * crate::document::MAX_BYTES;
/// The first line of a built-in recipe in an image, so that an image made from that one may carry it too.
const BUILT_IN_MARK: &str = "# Built into noisekiln.\n";

/// A carried text without the mark, and whether it had it.
pub(super) fn unmarked(text: &str) -> (&str, bool) {
    (text.trim_start_matches(BUILT_IN_MARK), text.starts_with(BUILT_IN_MARK))
}

/// How the map was stored, where that was not the map's own choice.
#[derive(Clone, Copy)]
pub(crate) struct FileChoices {
    pub pixel: Option<Pixel>,
    pub green: Option<Green>,
}

impl Pixel {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }
}

impl Recipe {
    /// Whether it is a field or a bundled recipe with its settings, which an image can carry without giving anything away.
    pub(crate) fn is_built_in(&self) -> bool {
        self.0.source.is_built_in
    }

    /// The same with a map's `intensity` at 1.
    pub(crate) fn without_intensity(&self, map: &str) -> Result<Self> {
        self.adapt().put(["maps", map, "intensity"].map(str::to_owned).into(), Some(1.into())).build()
    }

    pub(crate) fn embedded_text(
        &self,
        map: &str,
        view: &View,
        range: Option<[f64; 2]>,
        choices: &FileChoices,
    ) -> Option<String> {
        let builder = self.edit().view(view);
        let mut document: DocumentMut = builder.file.text.parse().ok()?;
        builder.apply(&mut document);
        if view.crop.is_none() {
            // The recipe's own would otherwise come back.
            let tables = document.iter_mut().filter(|(key, _)| normalise(key) == "view");
            for table in tables.filter_map(|(_, item)| item.as_table_like_mut()) {
                let crop = table.iter().map(|(key, _)| key.to_owned()).find(|key| normalise(key) == "crop");
                crop.into_iter().for_each(|key| drop(table.remove(&key)));
            }
        }
        let key = document.iter().map(|(key, _)| key.to_owned()).find(|key| normalise(key) == "maps");
        let old = key.and_then(|key| document.remove(&key)?.into_table().ok()).unwrap_or_default();
        let mut old: Vec<_> = old.into_iter().filter_map(|(key, item)| Some((key, item.into_value().ok()?))).collect();

        let mut first = match old.iter().position(|(key, _)| key == map).map(|index| old.remove(index).1) {
            Some(toml_edit::Value::InlineTable(table)) => table,
            node => InlineTable::from_iter([("node", node.unwrap_or(map.into()))]),
        };
        let changes = [
            ("range", range.map(|range| to_toml(&range.into()))),
            ("pixel", choices.pixel.map(|pixel| pixel.to_string().into())),
            ("green", choices.green.map(|green| green.to_string().into())),
        ];
        for (key, value) in changes.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            first.retain(|old, _| normalise(old) != key);
            first.insert(key, value);
        }
        first.fmt();
        let mut maps = Table::from_iter([(map, first)]);
        maps.extend(old.iter().map(|(key, value)| (key.as_str(), value.clone())));
        maps.set_position(Some(isize::MAX - 1));
        document.insert("maps", Item::Table(maps));
        if !self.contents().parts.is_empty() {
            document.retain(|key, _| normalise(key) != "files");
            let mut files =
                Table::from_iter(self.contents().parts.iter().map(|(key, part)| (key.as_str(), &*part.text)));
            files.set_position(Some(isize::MAX));
            document.insert("files", Item::Table(files));
        }
        let mark = if self.is_built_in() { BUILT_IN_MARK } else { "" };
        Some(format!("{mark}{}", unmarked(&document.to_string()).0))
    }
}
