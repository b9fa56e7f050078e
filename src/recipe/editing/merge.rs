//! Joins two edits of one text, key by key.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Item, Value};

use super::tables::{put, unplaced};

/// The same for any two items that say the same.
fn said(item: &Item) -> String {
    match (item.as_table_like(), item.as_value()) {
        (Some(table), _) => format!("{:?}", BTreeMap::from_iter(table.iter().map(|(key, item)| (key, said(item))))),
        (_, Some(Value::Array(items))) => {
            format!("{:?}", Vec::from_iter(items.iter().map(|it| said(&it.clone().into()))))
        }
        (_, Some(Value::String(text))) => format!("{:?}", text.value()),
        (_, Some(other)) => other.clone().decorated("", "").to_string(),
        _ => item.to_string(),
    }
}

fn move_to_end(table: &mut Item, name: &str) {
    let Some(table) = table.as_table_like_mut() else { return };
    if let Some((key, item)) = table.key(name).cloned().zip(table.remove(name)) {
        table.entry_format(&key).or_insert(item);
    }
}

fn merge_tables(base: Option<&Item>, mine: &Item, theirs: &mut Item, path: &[&str], lost: &mut Vec<String>) {
    let (base, Some(mine)) = (base.and_then(Item::as_table_like), mine.as_table_like()) else { return };
    let removed = base.into_iter().flat_map(|base| base.iter()).filter(|(name, _)| !mine.contains_key(name));
    for (name, _) in mine.iter().chain(removed) {
        let (old, new, path) = (base.and_then(|base| base.get(name)), mine.get(name), [path, &[name]].concat());
        let other = theirs.as_table_like_mut().and_then(|theirs| theirs.get_mut(name));
        let [before, after, instead] = [old, new, other.as_deref()].map(|item| item.map(said));
        match (new, other) {
            _ if after == before || after == instead => {}
            (Some(new), Some(other)) if new.is_table_like() && other.is_table_like() => {
                merge_tables(old, new, other, &path, lost);
            }
            _ if instead == before => {
                put(theirs, &mine.key(name).cloned().unwrap_or(name.into()), new.cloned().map(unplaced));
                // The first map is the default, so a new key keeps its place.
                let later = mine.iter().map(|(key, _)| key).skip_while(|key| *key != name).skip(1);
                later.filter(|_| old.is_none()).for_each(|key| move_to_end(theirs, key));
            }
            _ => lost.push(path[usize::from(path.len() > 1)..].join(".")),
        }
    }
}

/// `theirs`, with the changes that took `base` to `mine`. Where both changed one key, theirs stands, and the second result names it.
pub(crate) fn merge(base: &str, mine: &str, theirs: &str) -> (String, Vec<String>) {
    let mut lost = Vec::new();
    match [base, mine, theirs].map(|text| text.parse::<DocumentMut>()) {
        _ if base == theirs => (mine.into(), lost),
        [Ok(old), Ok(new), Ok(mut other)] if base != mine => {
            merge_tables(Some(old.as_item()), new.as_item(), other.as_item_mut(), &[], &mut lost);
            (other.to_string(), lost)
        }
        _ => (theirs.into(), lost),
    }
}
