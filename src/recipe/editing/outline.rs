//! What a recipe's text says, whether or not it is right: its cards, their keys, and where each name is used.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::document::{self, Checked, Data, Entry, Span, TextFile};
use crate::fields::find_param;
use crate::fields::param::{Param, Value};
use crate::names::normalise;
use crate::raster::digest;
use crate::recipe::nodes::{NodeInfo, as_written, expressions_in, node_types};
use crate::recipe::read::place_in_layout;
use crate::recipe::scope::{NUMBERS, VARIABLES, is_classic};
use crate::recipe::syntax::{self, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    Knob,
    Node,
    Map,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Knob, Self::Node, Self::Map];

    pub fn word(self) -> &'static str {
        ["knob", "node", "map"][self as usize]
    }

    pub(super) fn table(self) -> &'static str {
        ["params", "nodes", "maps"][self as usize]
    }

    /// The key that it cannot do without. A knob or a map can be written as that key's value alone.
    pub fn main_key(self) -> &'static str {
        ["default", "type", "node"][self as usize]
    }

    pub fn named(self, name: &str) -> CardId {
        CardId { role: self, name: name.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct CardId {
    pub role: Role,
    pub name: String,
}

impl CardId {
    /// Knobs and nodes share their names, and maps have their own.
    pub(super) fn in_layout(&self) -> String {
        format!("{}{}", if self.role == Role::Map { "maps." } else { "" }, self.name)
    }
}

/// A part of one of the file's strings.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    string: Arc<Entry>,
    within: Range<usize>,
}

impl Piece {
    fn whole(&self) -> &str {
        if let Data::Text(text, _) = &self.string.data { text } else { "" }
    }

    pub fn text(&self) -> &str {
        &self.whole()[self.within.clone()]
    }
}

/// A name in an expression.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub name: Piece,
    /// The same with any word after a dot, as in `stones.border`.
    pub reference: Piece,
}

#[derive(Debug)]
pub(crate) struct Key {
    /// As the registry spells it.
    pub name: String,
    pub value: Value,
    pub uses: Vec<Use>,
    /// The numbers and colours in its expressions.
    pub constants: Vec<Piece>,
    pub(super) entry: Entry,
}

/// A knob, a node or a map.
#[derive(Debug)]
pub(crate) struct Card {
    pub id: CardId,
    /// A node's type, if that is known.
    pub info: Option<&'static NodeInfo>,
    pub keys: Vec<Key>,
    /// Where the user put it.
    pub place: Option<[f32; 2]>,
    name_span: Span,
}

#[derive(Debug)]
pub(crate) struct Outline {
    pub(super) file: Arc<TextFile>,
    pub cards: Vec<Card>,
    /// A digest of all but the comments, the layout and the order of keys.
    pub meaning: u128,
    indices: HashMap<String, usize>,
}

pub(super) fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    VARIABLES.into_iter().chain(NUMBERS.map(|(name, _)| name))
}

fn is_at(span: &Span, at: usize) -> bool {
    span.as_ref().is_some_and(|span| (span.bytes.start..=span.bytes.end).contains(&at))
}

fn holds(entry: &Entry, at: usize) -> bool {
    is_at(&entry.key_span, at)
        || match &entry.data {
            Data::Table(entries) => entries.iter().any(|entry| holds(entry, at)),
            _ => is_at(&entry.span, at),
        }
}

impl Key {
    fn new(name: String, entry: &Entry, mut expressions: Vec<&Entry>) -> Self {
        let mut key =
            Self { name, value: as_written(entry), uses: Vec::new(), constants: Vec::new(), entry: entry.clone() };
        expressions.reverse();
        while let Some(entry) = expressions.pop() {
            match &entry.data {
                Data::List(items) => expressions.extend(items.iter().rev()),
                Data::Text(text, _) => key.read(text, &Arc::new(entry.clone())),
                _ => {}
            }
        }
        key
    }

    fn read(&mut self, text: &str, string: &Arc<Entry>) {
        let ops = syntax::parse(text).unwrap_or_default();
        let piece = |within: Range<usize>| Piece { string: Arc::clone(string), within };
        for (n, (op, part)) in ops.iter().enumerate() {
            match (op, ops.get(n + 1)) {
                (Op::Name(_), next) => {
                    let member = next.filter(|(op, word)| matches!(op, Op::Member(_)) && word.start == part.end + 1);
                    let end = member.map_or(part.end, |(_, word)| word.end);
                    self.uses.push(Use { name: piece(part.clone()), reference: piece(part.start..end) });
                }
                // A minus sign is parsed as a subtraction from zero.
                (Op::Number(_) | Op::Color(_), _) if &text[part.clone()] != "-" => {
                    self.constants.push(piece(part.clone()));
                }
                _ => {}
            }
        }
    }

    /// Whether its whole value is this one use.
    pub fn is_just(&self, used: &Use) -> bool {
        matches!(&self.value, Value::Text(text) if text.trim() == used.reference.text())
    }
}

impl Card {
    fn new(role: Role, entry: &Entry, is_choice: &dyn Fn(&str) -> bool) -> Self {
        let written = entry.get("type").and_then(|it| it.text().ok()).filter(|_| role == Role::Node);
        let info = written.and_then(|name| node_types().iter().find(|info| normalise(info.name) == normalise(&name)));
        let key = |(name, value): (&str, &Entry)| {
            let param = info.and_then(|info| Some(&info.params[find_param(info.name, name, &info.params).ok()?]));
            let name = param.map_or_else(|| normalise(name), |param| param.name.into());
            let expressions = match (role, param, name.as_str()) {
                (_, Some(param), _) => expressions_in(param, value, is_choice),
                (Role::Knob, ..) | (Role::Node, _, "type") | (Role::Map, _, "kind" | "pixel" | "green") => Vec::new(),
                (Role::Map, _, "range") if is_classic(value) => Vec::new(),
                _ => vec![value],
            };
            Key::new(name, value, expressions)
        };
        let keys = match entry.table() {
            Ok(entries) => entries.iter().map(|entry| key((&entry.key, entry))).collect(),
            Err(_) => vec![key((role.main_key(), entry))],
        };
        Self { id: role.named(&entry.key), info, keys, place: None, name_span: entry.key_span.clone() }
    }

    pub fn key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.key(key).map(|key| &key.value)
    }

    pub fn param(&self, key: &str) -> Option<&'static Param> {
        self.info?.params.iter().find(|param| param.name == key)
    }

    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.keys.iter().flat_map(|key| &key.uses)
    }

    /// A digest of its keys.
    pub(super) fn meaning(&self) -> u128 {
        digest(BTreeMap::from_iter(self.keys.iter().map(|key| (&key.name, key.entry.literal()))))
    }
}

impl Outline {
    pub fn new(text: &str) -> Checked<Self> {
        Self::of_file(TextFile::new("recipe", text.into()))
    }

    pub(super) fn of_file(file: Arc<TextFile>) -> Checked<Self> {
        document::check_len(file.text.len())?;
        let root = Entry::root(&document::parse(&file)?, &file);
        let entries = |table: &str| root.get(table).map_or(Ok(&[][..]), Entry::table);
        let is_choice = |knob: &&Entry| {
            knob.get("choices").is_some() || matches!(knob.get("default").unwrap_or(knob).data, Data::Flag(_))
        };
        let choices: HashSet<_> = entries("params")?.iter().filter(is_choice).map(|knob| knob.key.as_str()).collect();
        let mut cards = Vec::new();
        for role in Role::ALL {
            cards.extend(entries(role.table())?.iter().map(|it| Card::new(role, it, &|name| choices.contains(name))));
        }
        let indices: HashMap<_, _> = cards.iter().enumerate().map(|(n, card)| (card.id.in_layout(), n)).collect();
        for entry in entries("layout")? {
            let place = place_in_layout(entry)?;
            indices.get(&entry.key).into_iter().for_each(|&n| cards[n].place = Some(place));
        }
        let is_other = |it: &&Entry| !["params", "nodes", "maps", "layout"].contains(&&*normalise(&it.key));
        let others = Vec::from_iter(root.table()?.iter().filter(is_other).map(|it| (&it.key, it.literal())));
        let meaning = digest((others, Vec::from_iter(cards.iter().map(|card| (&card.id, card.meaning())))));
        Ok(Self { file, cards, meaning, indices })
    }

    pub fn text(&self) -> &str {
        &self.file.text
    }

    pub fn index(&self, id: &CardId) -> Option<usize> {
        match self.indices.get(&id.in_layout()) {
            Some(&n) if self.cards[n].id != *id => self.cards.iter().position(|card| card.id == *id),
            found => found.copied(),
        }
    }

    pub fn card(&self, id: &CardId) -> Option<&Card> {
        self.index(id).map(|n| &self.cards[n])
    }

    /// The index of the knob or node that a name in an expression means.
    pub fn source(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// Whether a name in an expression is a card's, or is missing; and not one that is built in.
    pub fn is_wire(&self, name: &str) -> bool {
        self.source(name).is_some() || built_in_names().all(|own| own != name)
    }

    /// The indices of the cards that one uses.
    pub fn sources<'a>(&'a self, card: &'a Card) -> impl Iterator<Item = usize> + 'a {
        card.uses().filter_map(|used| self.source(used.name.text()))
    }

    /// For each card, the indices of those that use it.
    pub fn users(&self) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.cards.len()];
        for (n, card) in self.cards.iter().enumerate() {
            self.sources(card).for_each(|source| users[source].push(n));
        }
        users
    }

    /// For each card, whether it is one of these or depends on one.
    pub(super) fn after(&self, first: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let (users, mut unseen, mut is_after) = (self.users(), Vec::from_iter(first), vec![false; self.cards.len()]);
        while let Some(n) = unseen.pop() {
            if !std::mem::replace(&mut is_after[n], true) {
                unseen.extend(&users[n]);
            }
        }
        is_after
    }

    /// The card that a byte of the text is in, and its key.
    pub(super) fn at(&self, byte: usize) -> Option<(usize, Option<&Key>)> {
        self.cards.iter().enumerate().find_map(|(n, card)| {
            let key = card.keys.iter().find(|key| holds(&key.entry, byte));
            (key.is_some() || is_at(&card.name_span, byte)).then_some((n, key))
        })
    }

    /// The text with each piece replaced by words that need no escaping. The pieces must not overlap.
    pub(super) fn spliced<'a>(&self, pieces: impl IntoIterator<Item = (&'a Piece, &'a str)>) -> String {
        let mut strings = BTreeMap::<_, Vec<_>>::new();
        for (piece, new) in pieces {
            let bytes = piece.string.span.as_ref().map_or(0..0, |span| span.bytes.clone());
            strings.entry((bytes.start, bytes.end)).or_default().push((piece, new));
        }
        let mut text = self.text().to_owned();
        for ((start, end), mut pieces) in strings.into_iter().rev() {
            pieces.sort_by_key(|(piece, _)| std::cmp::Reverse(piece.within.start));
            let (first, mut whole) = (pieces[0].0, pieces[0].0.whole().to_owned());
            pieces.iter().for_each(|(piece, new)| whole.replace_range(piece.within.clone(), new));
            match first.string.data {
                Data::Text(_, Some(at)) => text.replace_range(at..at + first.whole().len(), &whole),
                // It has escapes, so it is written afresh.
                _ => text.replace_range(start..end, &toml_edit::Value::from(whole).to_string()),
            }
        }
        text
    }
}
