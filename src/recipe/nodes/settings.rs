//! A `recipe` node's `set`: what it changes in the inner recipe's tables before those are read.

use std::collections::HashMap;

use super::node_types;
use crate::document::{Checked, Data, Entry, Fault};
use crate::fields::param::ParamKind;
use crate::names;

/// What an outer recipe sets an inner one's knobs to, by their names.
pub(in crate::recipe) type Settings = HashMap<String, Entry>;

/// Each setting with its whole name, as `stones.jitter`, whether that was quoted or not.
fn flattened(set: &Entry) -> Vec<(String, &Entry)> {
    let of_entry = |entry| match entry {
        &Entry { data: Data::Table(_), ref key, .. } => {
            flattened(entry).into_iter().map(|(name, value)| (format!("{key}.{name}"), value)).collect()
        }
        _ => vec![(entry.key.clone(), entry)],
    };
    set.table().unwrap_or_default().iter().flat_map(of_entry).collect()
}

/// The settings that are expressions. A word for a key such as `output` is none, unless it names a knob.
pub(super) fn expressions_in<'a>(set: &'a Entry, is_choice: &dyn Fn(&str) -> bool) -> Vec<&'a Entry> {
    let takes_a_word = |key: &str| {
        let mut params = node_types().iter().flat_map(|info| &info.params);
        params.any(|param| {
            param.name == key && matches!(param.kind, ParamKind::Choice(_) | ParamKind::Source | ParamKind::File)
        })
    };
    let is_expression = |(name, value): &(String, &Entry)| {
        let is_word = name.rsplit_once('.').is_some_and(|(_, key)| takes_a_word(&names::normalise(key)));
        !is_word || value.text().is_ok_and(|text| is_choice(text.trim()))
    };
    flattened(set).into_iter().filter(is_expression).map(|(_, value)| value).collect()
}

fn entries_of<'a>(table: &'a mut Entry, key: &str) -> Option<&'a mut Vec<Entry>> {
    let Data::Table(entries) = &mut table.data else { return None };
    match &mut entries.iter_mut().find(|entry| names::normalise(&entry.key) == key)?.data {
        Data::Table(inner) => Some(inner),
        _ => None,
    }
}

/// The index of the knob or node that a setting names, in its table of the inner recipe.
fn find(root: &Entry, table: &str, what: &str, name: &str, setting: &Entry) -> Checked<usize> {
    let table = root.get(table);
    let known: Vec<_> =
        table.and_then(|table| table.table().ok()).unwrap_or_default().iter().map(|it| &*it.key).collect();
    names::find_exact_first(what, name, &known)
        .map_err(|error| Fault::new(&setting.key_span, error).and(&table.unwrap_or(root).key_span, "not among these"))
}

/// Gives a node of the inner recipe a key, in place of any that it has.
fn set_key(node: &mut Entry, key: &str, mut value: Entry) {
    let is_inner = node.get("source").is_some() && !["source", "seed"].contains(&&*names::normalise(key));
    if is_inner && let Data::Table(entries) = &mut node.data {
        if entries.iter().all(|entry| names::normalise(&entry.key) != "set") {
            entries.push(Entry::of("set".into(), [None, None], Data::Table(Vec::new())));
        }
        value.key = key.into();
        if let Some(set) = entries_of(node, "set") {
            set.push(value);
        }
    } else if let Data::Table(entries) = &mut node.data {
        entries.retain(|entry| names::normalise(&entry.key) != names::normalise(key));
        let is_removed = matches!(&value.data, Data::Text(text, _) if text == "-");
        entries.extend((!is_removed).then(|| Entry { key: key.into(), ..value }));
    }
}

/// Puts the settings of nodes into the inner recipe's tables, and returns those of knobs. `depth` is the outer recipe's.
pub(super) fn apply(set: &Entry, depth: usize, root: &mut Entry) -> Checked<Settings> {
    set.table()?;
    let mut knobs = Settings::new();
    for (name, value) in flattened(set) {
        let mut value = value.clone();
        value.mark_depth(depth);
        if let Some((node, key)) = name.split_once('.') {
            let index = find(root, "nodes", "node", node, &value)?;
            set_key(&mut entries_of(root, "nodes").expect("it was found there")[index], key.trim(), value);
        } else {
            let index = find(root, "params", "knob", &name, &value)?;
            knobs.insert(entries_of(root, "params").expect("it was found there")[index].key.clone(), value);
        }
    }
    Ok(knobs)
}
