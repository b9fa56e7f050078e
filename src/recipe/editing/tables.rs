//! Changes to a recipe's TOML tables that keep the comments, the order and the style around them.

use toml_edit::{DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use super::outline::{CardId, Role};
use crate::document::{replace_value, respace};
use crate::names::normalise;

/// The order in which a missing table is added.
const ORDER: [&str; 6] = ["view", "params", "nodes", "maps", "layout", "files"];

pub(super) struct Tables(pub DocumentMut);

/// How a table spells a key of the format's own, which it may do in any case.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(own, _)| own).find(|own| normalise(own) == key).unwrap_or(key).into()
}

/// The place among the file's headers of the last one in an item.
fn last_position(item: &Item) -> Option<isize> {
    let table = item.as_table()?;
    table.iter().filter_map(|(_, inner)| last_position(inner)).chain(table.position()).max()
}

/// Makes an item from another file follow whatever it is put after.
pub(super) fn unplaced(mut item: Item) -> Item {
    if let Some(table) = item.as_table_mut() {
        table.set_position(None);
        table.iter_mut().for_each(|(_, inner)| *inner = unplaced(std::mem::take(inner)));
    }
    item
}

/// Sets a key of a table of either style, or with `None` removes it.
pub(super) fn put(table: &mut Item, key: &Key, item: Option<Item>) {
    let is_inline = table.is_inline_table();
    let Some(entries) = table.as_table_like_mut() else { return };
    let len = entries.len();
    match (entries.get_mut(key), item) {
        (_, None) => drop(entries.remove(key)),
        (Some(Item::Value(old)), Some(Item::Value(new))) => replace_value(old, new),
        (Some(old), Some(new)) if !is_inline => *old = new,
        (_, Some(new)) if is_inline => {
            // There is no room in one for a comment.
            if let Ok(value) = new.into_value() {
                entries.insert(key, value.decorated(" ", "").into());
            }
        }
        (_, Some(new)) => drop(entries.entry_format(key).or_insert(new)),
    }
    if let Some(inline) = table.as_inline_table_mut() {
        respace(inline, len);
        let last = inline.iter_mut().last().map(|(_, value)| value.decor_mut());
        if let Some(last) = last.filter(|last| last.suffix().is_some_and(|suffix| suffix.as_str() == Some(""))) {
            last.set_suffix(" ");
        }
    }
}

impl Tables {
    /// The text is an outline's, and so parses.
    pub fn of(text: &str) -> Self {
        Self(text.parse().expect("an outline's text is TOML"))
    }

    /// The text, less any of the tables that these edits have emptied.
    pub fn text(mut self) -> String {
        let is_bare = |table: &Table| {
            let comments = [table.decor().prefix(), table.decor().suffix()];
            table.is_empty() && comments.iter().flatten().all(|text| text.as_str().is_some_and(|it| !it.contains('#')))
        };
        self.0.retain(|_, item| !item.as_table().is_some_and(is_bare));
        self.0.to_string()
    }

    pub fn existing(&mut self, name: &str) -> Option<&mut Item> {
        let key = spelling(self.0.as_table(), name);
        self.0.get_mut(&key)
    }

    /// One of the tables at the top, which is added if it is missing.
    pub fn top(&mut self, name: &str) -> &mut Item {
        let earlier = ORDER.iter().take_while(|own| **own != name);
        let position = earlier.filter_map(|own| last_position(self.0.get(&spelling(self.0.as_table(), own))?)).max();
        let mut fresh = Table::new();
        fresh.set_implicit(true);
        fresh.set_position(Some(position.unwrap_or(0)));
        let key = spelling(self.0.as_table(), name);
        self.0.entry(&key).or_insert(fresh.into())
    }

    /// Adds a card, with the comments above it, or with `None` removes it.
    pub fn put_card(&mut self, role: Role, name: &Key, item: Option<Item>) {
        put(self.top(role.table()), name, item.map(unplaced));
    }

    pub fn card(&mut self, id: &CardId) -> Option<(Key, Item)> {
        let (key, item) = self.existing(id.role.table())?.as_table_like()?.get_key_value(&id.name)?;
        Some((key.clone(), item.clone()))
    }

    /// Sets one key of a card, or with `None` removes it.
    pub fn set(&mut self, id: &CardId, key: &str, value: Option<Value>) {
        let table = self.existing(id.role.table()).and_then(Item::as_table_like_mut);
        let Some(card) = table.and_then(|table| table.get_mut(&id.name)) else { return };
        if let Some(bare) = card.as_value_mut().filter(|value| !value.is_inline_table()) {
            if let (true, Some(value)) = (key == id.role.main_key() && id.role != Role::Node, &value) {
                return replace_value(bare, value.clone());
            }
            let mut main = bare.clone();
            main.decor_mut().clear();
            replace_value(bare, InlineTable::from_iter([(id.role.main_key(), main)]).into());
        }
        let key = card.as_table_like().map_or(key.into(), |table| spelling(table, key));
        put(card, &Key::new(key), value.map(Into::into));
    }

    /// Sets a key of `[view]`, or with `None` removes it.
    pub fn set_view(&mut self, key: &str, value: Option<Value>) {
        let view = self.top("view");
        let key = view.as_table_like().map_or(key.into(), |table| spelling(table, key));
        put(view, &Key::new(key), value.map(Into::into));
    }

    /// Gives some entries of a table at the top new names, in their places.
    pub fn rename(&mut self, table: &str, new_name: impl Fn(&str) -> Option<String>) {
        let Some(table) = self.existing(table).and_then(Item::as_table_like_mut) else { return };
        let keys: Vec<Key> = table.iter().filter_map(|(name, _)| table.key(name).cloned()).collect();
        let entries: Vec<_> = keys.into_iter().filter_map(|key| Some((table.remove(&key)?, key))).collect();
        for (item, key) in entries {
            let renamed = new_name(&key).map(|name| {
                Key::new(name).with_leaf_decor(key.leaf_decor().clone()).with_dotted_decor(key.dotted_decor().clone())
            });
            table.entry_format(&renamed.unwrap_or(key)).or_insert(item);
        }
    }
}
