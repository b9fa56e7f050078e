//! The edits of single cards. Each gives the new text, or why there can be none.

use std::collections::{HashMap, HashSet};

use toml_edit::{Array, InlineTable, Item, Key, Table};

use super::outline::{Card, CardId, Outline, Role, built_in_names};
use super::tables::{Tables, put};
use crate::error::{Error, Result, refuse};
use crate::fields::param::{Bounds, ParamKind, Value};
use crate::names::{brief, normalise};
use crate::recipe::builder::{UNSET, to_toml, typed};
use crate::recipe::nodes::NodeInfo;
use crate::recipe::read::MAX_PLACE;
use crate::recipe::syntax::{is_name, is_name_letter};

/// A card's top left corner in the graph.
pub(crate) type Place = [f32; 2];

/// What a new node of these types starts with, so that it draws as soon as it has its input.
const STARTERS: [(&str, &str, &str); 4] = [
    ("math", "expr", "0.5"),
    ("ramp", "stops", r##"[[0, "#000000"], [1, "#ffffff"]]"##),
    ("curve", "points", "[[0, 0], [0.5, 0.5], [1, 1]]"),
    ("biomes", "sites", "{ low = 0.35, high = 0.65 }"),
];

/// A value as `--set` takes it.
pub(crate) fn written(value: &Value) -> String {
    let item = |value: &Value| match value {
        Value::Text(text) => toml_edit::Value::from(text).to_string(),
        _ => written(value),
    };
    match value {
        // Beyond this, the digits would be read as a whole number that does not fit.
        Value::Number(number) if number.abs() > 1e15 => format!("{number:e}"),
        Value::Number(number) => number.to_string(),
        Value::Vector(numbers) => written(&Value::List(numbers.iter().map(|&number| number.into()).collect())),
        Value::List(items) => format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(", ")),
        Value::Flag(_) | Value::Text(_) => value.to_string(),
    }
}

pub(super) fn set_place(tables: &mut Tables, id: &CardId, place: Option<Place>) {
    let array = |place: Place| Array::from_iter(place.map(|at| at.clamp(-MAX_PLACE, MAX_PLACE).round() as i64));
    put(tables.top("layout"), &Key::new(id.in_layout()), place.map(|place| toml_edit::value(array(place))));
}

/// A name like this one that is not taken.
pub(super) fn fresh_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem: String = stem.chars().map(|letter| if is_name_letter(letter) { letter } else { '_' }).collect();
    let stem = if is_name(&stem) { stem } else { format!("n{stem}") };
    let root = Some(stem.trim_end_matches(|letter: char| letter.is_ascii_digit())).filter(|root| is_name(root));
    let numbered = (2..).map(|n| format!("{}{n}", root.unwrap_or(&stem)));
    [stem.clone()].into_iter().chain(numbered).find(|name| is_name(name) && !is_taken(name)).unwrap_or_default()
}

impl Outline {
    pub(super) fn find(&self, id: &CardId) -> Result<&Card> {
        self.card(id).ok_or_else(|| Error::invalid(format!("there is no {} `{}`", id.role.word(), brief(&id.name))))
    }

    pub(super) fn edited(&self, edit: impl FnOnce(&mut Tables)) -> String {
        let mut tables = Tables::of(self.text());
        edit(&mut tables);
        tables.text()
    }

    /// What a new card in this role cannot be called, as [`Self::counts_as`] has it. That includes a name that is used and
    /// missing, since nobody asked for that wire.
    pub(super) fn taken_names(&self, role: Role) -> HashSet<String> {
        let rivals = self.cards.iter().filter(|card| (card.id.role == Role::Map) == (role == Role::Map));
        let used = self.cards.iter().flat_map(Card::uses).map(|used| used.name.text());
        let others = used.chain(built_in_names()).filter(|_| role != Role::Map);
        rivals.map(|card| card.id.name.as_str()).chain(others).map(|name| Self::counts_as(role, name)).collect()
    }

    /// Maps' names are also files', where case may not count.
    pub(super) fn counts_as(role: Role, name: &str) -> String {
        if role == Role::Map { normalise(name) } else { name.into() }
    }

    fn fresh(&self, role: Role, stem: &str) -> CardId {
        let taken = self.taken_names(role);
        role.named(&fresh_name(stem, |name| taken.contains(&Self::counts_as(role, name))))
    }

    /// Sets some of a card's keys, each as `--set` would. `-` removes one.
    pub fn set(&self, id: &CardId, settings: &[(String, String)]) -> Result<String> {
        let card = self.find(id)?;
        let value = |key: &str, text: &str| match card.param(key).map(|param| param.kind) {
            _ if text == UNSET => None,
            Some(ParamKind::File | ParamKind::Source) => Some(text.into()),
            None if key == "help" => Some(text.into()),
            _ => Some(typed(text)),
        };
        Ok(self.edited(|tables| settings.iter().for_each(|(key, text)| tables.set(id, key, value(key, text)))))
    }

    /// Sets keys of `[view]`, and removes those that have no value.
    pub fn set_view(&self, settings: &[(&str, Option<String>)]) -> String {
        if settings.is_empty() {
            return self.text().into();
        }
        self.edited(|tables| settings.iter().for_each(|(key, text)| tables.set_view(key, text.as_deref().map(typed))))
    }

    fn add(&self, id: CardId, item: Item, place: Option<Place>) -> (String, CardId) {
        let text = self.edited(|tables| {
            tables.put_card(id.role, &Key::new(&id.name), Some(item));
            set_place(tables, &id, place);
        });
        (text, id)
    }

    /// Adds a node with a name like `stem`. `keys` stand in for those that its type starts with.
    pub fn add_node(&self, info: &NodeInfo, stem: &str, keys: &[(&str, Value)], at: Option<Place>) -> (String, CardId) {
        let mut table = Table::from_iter([("type", info.name)]);
        table.extend(keys.iter().map(|(key, value)| (*key, to_toml(value))));
        let starters = STARTERS.iter().filter(|(name, ..)| *name == info.name && keys.is_empty());
        table.extend(starters.map(|(_, key, text)| (*key, typed(text))));
        self.add(self.fresh(Role::Node, stem), table.into(), at)
    }

    pub fn add_knob(&self, at: Option<Place>) -> (String, CardId) {
        self.add(self.fresh(Role::Knob, "amount"), typed("{ default = 0.5, min = 0, max = 1 }").into(), at)
    }

    /// Makes the map of this name show a node, adding the map if there is none.
    pub fn make_map(&self, name: &str, node: &str) -> (String, CardId) {
        match self.cards.iter().find(|card| card.id.role == Role::Map && normalise(&card.id.name) == normalise(name)) {
            Some(map) => (self.edited(|tables| tables.set(&map.id, "node", Some(node.into()))), map.id.clone()),
            None => self.add(Role::Map.named(name), toml_edit::value(node), None),
        }
    }

    /// Turns a key's value into a knob or, given an index, one of the constants in its expression.
    pub fn make_knob(&self, id: &CardId, key: &str, constant: Option<usize>) -> Result<(String, CardId)> {
        let card = self.find(id)?;
        let (param, piece) = (card.param(key), constant.and_then(|n| card.key(key)?.constants.get(n)));
        let (own, kind) = (card.get(key).cloned().or_else(|| param?.default_value()), param.map(|param| param.kind));
        let mut knob = InlineTable::new();
        let default = match (piece, own, kind) {
            (Some(piece), ..) => piece.text().parse::<f64>().map_or(piece.text().into(), Value::Number),
            (_, Some(Value::Vector(numbers)), _) if numbers.len() == 1 => numbers[0].into(),
            (_, Some(value @ (Value::Number(_) | Value::Flag(_))), _) => value,
            (_, Some(Value::Text(text)), _) if let Ok(number) = text.parse::<f64>() => number.into(),
            (_, Some(Value::Text(text)), _) if text.starts_with('#') && !text.contains(' ') => text.into(),
            (_, Some(Value::Text(word)), Some(ParamKind::Choice(words)))
                if words.len() > 1 && words.contains(&&*word) =>
            {
                knob.insert("choices", Array::from_iter(words.iter().copied()).into());
                word.into()
            }
            _ => refuse!("a knob is one number, a colour, a switch or a choice, and `{key}` is none of those"),
        };
        let bounds = match kind.filter(|_| piece.is_none() && matches!(default, Value::Number(_))) {
            Some(ParamKind::Number(bounds) | ParamKind::Integer(bounds)) => Some(bounds),
            _ => None,
        };
        if let Some(Bounds { min, max, or_zero: false }) = bounds.filter(|bounds| bounds.max - bounds.min <= 1000.0) {
            knob.extend([("min", to_toml(&min.into())), ("max", to_toml(&max.into()))]);
        }
        knob.extend(matches!(kind, Some(ParamKind::Integer(_))).then_some(("step", 1)));
        let mut keys = InlineTable::from_iter([("default", to_toml(&default))]);
        keys.extend(knob);
        let is_plain = piece.is_none() && param.is_some() && !["expr", "input", "a", "b", "r", "g"].contains(&key);
        let knob = self.fresh(Role::Knob, &if is_plain { key.into() } else { format!("{}_amount", id.name) });
        let text = match piece {
            Some(piece) => self.spliced([(piece, knob.name.as_str())]),
            None => self.edited(|tables| tables.set(id, key, Some(knob.name.as_str().into()))),
        };
        Ok(Self::new(&text)?.add(knob, keys.into(), None))
    }

    /// Renames a card, and every use of it.
    pub fn rename(&self, id: &CardId, new: &str) -> Result<String> {
        let (own, wanted) = (&self.find(id)?.id.name, Self::counts_as(id.role, new));
        let spelt = if id.role == Role::Map && !new.starts_with('-') { new.replace('-', "_") } else { new.into() };
        if !is_name(&spelt) {
            refuse!("`{}` cannot be a name: use letters, digits and `_`, and not a number alone", brief(new));
        }
        // Taking the name of a node that is missing mends the cards that use it.
        let is_missing = id.role != Role::Map && self.source(new).is_none() && self.is_wire(new);
        if wanted != Self::counts_as(id.role, own) && !is_missing && self.taken_names(id.role).contains(&wanted) {
            refuse!("the name `{new}` is in use");
        }
        self.rename_all(&HashMap::from([(id.clone(), new.into())]))
    }

    pub(super) fn rename_all(&self, names: &HashMap<CardId, String>) -> Result<String> {
        let new_name = |name: &str| names.get(&self.cards[self.source(name)?].id).map(String::as_str);
        let uses = self.cards.iter().flat_map(Card::uses);
        let text = self.spliced(uses.filter_map(|used| Some((&used.name, new_name(used.name.text())?))));
        let places: HashMap<_, _> =
            names.iter().map(|(id, new)| (id.in_layout(), id.role.named(new).in_layout())).collect();
        Ok(Self::new(&text)?.edited(|tables| {
            Role::ALL.iter().for_each(|role| tables.rename(role.table(), |name| names.get(&role.named(name)).cloned()));
            // One that was left behind would otherwise clash.
            for new in places.values().filter(|new| !places.contains_key(*new)) {
                put(tables.top("layout"), &Key::new(new), None);
            }
            tables.rename("layout", |key| places.get(key).cloned());
        }))
    }

    /// Removes cards. A knob leaves its value where it was used. A key that was just a node goes with it, as a map does. An
    /// expression keeps the node's name, to be mended.
    pub fn delete(&self, ids: &[CardId]) -> Result<String> {
        let mut gone: HashSet<_> = ids.iter().cloned().collect();
        let source = |name: &str| self.source(name).map(|n| &self.cards[n]).filter(|card| ids.contains(&card.id));
        let (mut inlined, mut keys) = (Vec::new(), Vec::new());
        for (card, key) in self.cards.iter().flat_map(|card| card.keys.iter().map(move |key| (card, key))) {
            for (used, from) in key.uses.iter().filter_map(|used| Some((used, source(used.name.text())?))) {
                let is_alone = key.is_just(used) && used.name.text() == used.reference.text();
                let takes_a_word =
                    card.param(&key.name).is_some_and(|it| matches!(it.kind, ParamKind::Choice(_) | ParamKind::Flag));
                match from.get("default").filter(|_| from.id.role == Role::Knob) {
                    _ if ids.contains(&card.id) => {}
                    None if !key.is_just(used) => {}
                    None if key.name == "node" => _ = gone.insert(card.id.clone()),
                    None => keys.push((card, key, None)),
                    Some(&Value::Flag(is_on)) if !takes_a_word => {
                        inlined.push((&used.name, u8::from(is_on).to_string()))
                    }
                    Some(value) if is_alone && (takes_a_word || from.key("choices").is_none()) => {
                        keys.push((card, key, Some(to_toml(value))));
                    }
                    Some(&Value::Number(number)) if used.name.text() == used.reference.text() => {
                        inlined.push((&used.name, written(&number.into())));
                    }
                    Some(Value::Text(color))
                        if color.strip_prefix('#').is_some_and(|it| it.chars().all(is_name_letter)) =>
                    {
                        inlined.push((&used.name, color.clone()));
                    }
                    Some(_) => refuse!(
                        "`{}` uses `{}` where its value cannot stand: take it out of there first",
                        card.id.name,
                        from.id.name
                    ),
                }
            }
        }
        let text = self.spliced(inlined.iter().map(|(piece, text)| (*piece, text.as_str())));
        Ok(Self::new(&text)?.edited(|tables| {
            keys.into_iter().for_each(|(card, key, value)| tables.set(&card.id, &key.name, value));
            for id in &gone {
                tables.put_card(id.role, &Key::new(&id.name), None);
                set_place(tables, id, None);
            }
        }))
    }

    /// Notes where the user has put some cards.
    pub fn place(&self, places: &[(CardId, Place)]) -> String {
        self.edited(|tables| places.iter().for_each(|(id, place)| set_place(tables, id, Some(*place))))
    }

    /// Lets every card lay itself out again.
    pub fn tidy(&self) -> String {
        self.edited(|tables| tables.0.retain(|key, _| normalise(key) != "layout"))
    }
}
