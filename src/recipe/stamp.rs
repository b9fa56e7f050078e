//! The recipe that an image carries: the one that made it, with its view filled in and its map first.

use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::builder::to_toml;
use super::{Green, Pixel, Recipe};
use crate::names::normalise;
use crate::view::View;

/// How the map was stored, where that was not the map's own choice.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    pub range: Option<[f64; 2]>,
    pub pixel: Option<Pixel>,
    pub green: Option<Green>,
}

impl Pixel {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }
}

impl Recipe {
    pub(crate) fn stamped(&self, map: &str, view: &View, stamp: &Stamp) -> Option<String> {
        let builder = self.edit().view(view);
        let mut document: DocumentMut = builder.text.parse().ok()?;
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
            ("range", stamp.range.map(|range| to_toml(&range.into()))),
            ("pixel", stamp.pixel.map(|pixel| pixel.to_string().into())),
            ("green", stamp.green.map(|green| green.to_string().into())),
        ];
        for (key, value) in changes.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            first.retain(|old, _| normalise(old) != key);
            first.insert(key, value);
        }
        first.fmt();
        let mut maps = Table::from_iter([(map, first)]);
        maps.extend(old.iter().map(|(key, value)| (key.as_str(), value.clone())));
        maps.set_position(Some(isize::MAX));
        document.insert("maps", Item::Table(maps));
        Some(document.to_string())
    }
}
