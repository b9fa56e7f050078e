//! A recipe that may be half built: its text, what is wrong with it, and the part that works.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::edits::written;
use super::outline::{CardId, Outline, Role};
use crate::document::{self, Data, Fault, TextFile};
use crate::error::{Error, Result};
use crate::fields::param::Value;
use crate::names::normalise;
use crate::raster::digest;
use crate::recipe::builder::{RecipeBuilder, UNSET};
use crate::recipe::read::VERSION;
use crate::recipe::{Map, Recipe, built_in_name};

/// Each costs a reading of the recipe.
const MAX_PROBLEMS: usize = 128;
/// A recipe needs a map, so one that has none that works is given this.
const BLANK_MAP: &str = "_blank";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub card: CardId,
    pub key: Option<String>,
    /// The bytes of that key's text.
    pub within: Option<Range<usize>>,
    pub message: String,
}

#[derive(Debug)]
pub(crate) struct Sketch {
    pub outline: Outline,
    /// Without the cards that have a problem, and those after them.
    pub recipe: Recipe,
    pub problems: Vec<Problem>,
    /// For each card that works, a digest of all that its value depends on.
    digests: Vec<Option<u128>>,
}

/// With no byte-order mark, and the line endings of Unix.
pub(crate) fn plain_text(text: &str) -> String {
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
}

fn path(parts: [&str; 2]) -> Vec<String> {
    parts.map(str::to_owned).into()
}

impl Problem {
    /// `None` if it is no card's.
    fn of(fault: &Fault, outline: &Outline) -> Option<Self> {
        let outermost = std::iter::successors(fault.span.as_ref(), |span| span.file.used_at.as_ref()).last();
        let bytes = outermost.filter(|span| Arc::ptr_eq(&span.file, &outline.file)).map(|span| span.bytes.clone());
        let by_name = || Some((outline.index(&Role::Node.named(fault.node.as_deref()?))?, None));
        let (index, key) = bytes.as_ref().and_then(|bytes| outline.at(bytes.start)).or_else(by_name)?;
        let within = key.zip(bytes).and_then(|(key, bytes)| match &key.entry.data {
            Data::Text(text, Some(start)) if bytes.end <= start + text.len() => {
                Some(bytes.start.checked_sub(*start)?..bytes.end - start)
            }
            _ => None,
        });
        let (card, key) = (outline.cards[index].id.clone(), key.map(|key| key.name.clone()));
        Some(Self { card, key, within, message: fault.message.clone() })
    }
}

impl Sketch {
    pub fn empty() -> Self {
        Self::blank(RecipeBuilder::empty("untitled"))
    }

    /// The same as if it were in this file.
    pub fn empty_at(path: &Path) -> Self {
        let mut builder = RecipeBuilder::empty("untitled");
        builder.path = Some(path.into()).filter(|_| path.is_absolute());
        Self::blank(builder)
    }

    fn blank(builder: RecipeBuilder) -> Self {
        let outline = Outline::of_file(Arc::clone(&builder.file)).expect("it is one line");
        Self::build(outline, builder).expect("there is nothing in it to be wrong")
    }

    /// Of a recipe that is whole.
    pub fn of(recipe: Recipe) -> Result<Self> {
        let outline = Outline::of_file(TextFile::new(recipe.name(), plain_text(&recipe.to_string())))?;
        Ok(Self::new(outline, recipe, Vec::new()))
    }

    /// As [`Recipe::open_typed`], but a file's knobs, nodes and maps may be wrong.
    pub fn open(source: &Path) -> Result<Self> {
        Recipe::open_typed(source).and_then(Self::of).or_else(|error| {
            let half_built = || {
                let builder = RecipeBuilder::of_file(source, plain_text(&document::load(source).ok()?));
                let table = document::parse(&builder.file).ok()?;
                // Nothing is migrated here, so an older one would change its look.
                let is_current = table.get("version")?.as_integer()? == i64::from(VERSION);
                let is_meant = built_in_name(&source.to_string_lossy()).is_err();
                Self::build(
                    Outline::of_file(Arc::clone(&builder.file)).ok().filter(|_| is_current && is_meant)?,
                    builder,
                )
                .ok()
            };
            half_built().ok_or(error)
        })
    }

    /// The same file with another text.
    pub fn with_text(&self, text: String) -> Result<Self> {
        let outline = Outline::of_file(TextFile::new(self.recipe.name(), text))?;
        if outline.meaning == self.outline.meaning {
            let (recipe, problems, digests) = (self.recipe.clone(), self.problems.clone(), self.digests.clone());
            return Ok(Self { outline, recipe, problems, digests });
        }
        let builder = self.recipe.adapt().of_text(Arc::clone(&outline.file));
        Self::build(outline, builder)
    }

    /// The same text, with the files that it uses as they are now.
    pub fn read_again(&self) -> Result<Self> {
        let outline = Outline::of_file(Arc::clone(&self.outline.file))?;
        let builder = self.recipe.adapt().of_text(Arc::clone(&outline.file)).forgetting_files();
        Self::build(outline, builder)
    }

    fn build(outline: Outline, whole: RecipeBuilder) -> Result<Self> {
        let mut problems = Vec::<Problem>::new();
        let count = |role: Role| outline.cards.iter().filter(|card| card.id.role == role).count();
        let users = outline.users();
        let ends =
            outline.cards.iter().zip(users).filter(|(card, users)| card.id.role == Role::Node && users.is_empty());
        let has_implied_map = count(Role::Map) == 0 && ends.count() == 1;
        loop {
            let is_out = outline.after(problems.iter().filter_map(|problem| outline.index(&problem.card)));
            let out: Vec<_> =
                outline.cards.iter().zip(is_out).filter_map(|(card, is_out)| is_out.then_some(&card.id)).collect();
            let without = |builder: RecipeBuilder, id: &&CardId| {
                builder.put(path([id.role.table(), &id.name]), Some(UNSET.into()))
            };
            let mut builder = out.iter().fold(whole.clone(), without);
            let has_map = out.iter().filter(|id| id.role == Role::Map).count() < count(Role::Map);
            if !(has_map || has_implied_map && out.iter().all(|id| id.role == Role::Knob)) {
                builder = builder.put(path(["maps", BLANK_MAP]), Some("0".into()));
            }
            match builder.checked(&[]) {
                Ok(recipe) => return Ok(Self::new(outline, recipe, problems)),
                Err(fault) => match Problem::of(&fault, &outline) {
                    Some(problem) if problems.len() < MAX_PROBLEMS && !out.contains(&&problem.card) => {
                        problems.push(problem)
                    }
                    _ => return Err(fault.into()),
                },
            }
        }
    }

    fn new(outline: Outline, recipe: Recipe, problems: Vec<Problem>) -> Self {
        let (contents, users) = (recipe.contents(), outline.users());
        let texts = Vec::from_iter(contents.parts.values().map(|part| &part.text));
        let files = digest((texts, Vec::from_iter(contents.pictures.values().map(|picture| picture.slot.key))));
        let mut waiting: Vec<_> = outline.cards.iter().map(|card| outline.sources(card).count()).collect();
        let (mut ready, mut digests) =
            (Vec::from_iter((0..waiting.len()).filter(|&n| waiting[n] == 0)), vec![None; waiting.len()]);
        while let Some(n) = ready.pop() {
            let card = &outline.cards[n];
            if problems.iter().any(|problem| problem.card == card.id) {
                continue;
            }
            let reads_files = card.key("file").or(card.key("source")).is_some();
            // A map's name can decide its kind.
            let name = (card.id.role == Role::Map).then_some(&card.id.name);
            let inputs = Vec::from_iter(outline.sources(card).map(|source| digests[source]));
            digests[n] = Some(digest((card.meaning(), name, inputs, reads_files.then_some(files))));
            for &user in &users[n] {
                waiting[user] -= 1;
                ready.extend((waiting[user] == 0).then_some(user));
            }
        }
        Self { outline, recipe, problems, digests }
    }

    pub fn text(&self) -> &str {
        self.outline.text()
    }

    /// Those that work.
    pub fn maps(&self) -> &[Map] {
        Some(self.recipe.maps()).filter(|maps| maps[0].name != BLANK_MAP).unwrap_or_default()
    }

    /// The recipe, if `render` would take the text.
    pub fn whole(&self) -> Result<&Recipe> {
        match self.problems.first() {
            Some(Problem { card, message, .. }) => Err(format!("{} `{}`: {message}", card.role.word(), card.name)),
            None if self.maps().is_empty() => {
                Err("the recipe has no map yet: right-click a node to make it one".into())
            }
            None => Ok(&self.recipe),
        }
        .map_err(Error::invalid)
    }

    /// `None` for a card that does not work.
    pub fn digest(&self, id: &CardId) -> Option<u128> {
        self.digests[self.outline.index(id)?]
    }

    pub fn problem(&self, id: &CardId) -> Option<&Problem> {
        self.problems.iter().find(|problem| problem.card == *id)
    }

    /// What can be read of a node or a knob as `NAME.OUTPUT`.
    pub fn outputs(&self, name: &str) -> impl Iterator<Item = &str> {
        let all = self.recipe.contents().outputs.get(name).into_iter().flatten();
        all.map(String::as_str).filter(|output| output.chars().all(crate::recipe::syntax::is_name_letter))
    }

    /// A recipe with a map that shows a card that works, or a node's `NAME.OUTPUT`; and that map's name.
    pub fn showing(&self, id: &CardId) -> Result<(Recipe, String)> {
        let name = id.name.replace('.', "_");
        let namesake = self.recipe.maps().iter().find(|map| normalise(&map.name) == normalise(&name));
        let name = match namesake {
            Some(map) if id.role == Role::Map || map.node == id.name => {
                return Ok((self.recipe.clone(), map.name.clone()));
            }
            Some(_) => format!("_node_{name}"),
            None => name,
        };
        let builder = self.recipe.adapt().map(&name, &id.name).put(path(["maps", BLANK_MAP]), Some(UNSET.into()));
        Ok((builder.build()?, name))
    }

    /// The card that an error from planning points to.
    pub fn blamed_by(&self, error: &Error) -> Option<&CardId> {
        let at = error.location().filter(|at| at.file == self.recipe.name())?;
        let mut lines = self.text().split_inclusive('\n');
        let start: usize = lines.by_ref().take(at.line - 1).map(str::len).sum();
        let (index, _) = self.outline.at(start + lines.next()?.char_indices().nth(at.column - 1)?.0)?;
        Some(&self.outline.cards[index].id)
    }

    /// The `--set` options that make this of another, unless it differs in more than its values.
    pub fn settings_from(&self, base: &Self) -> Option<Vec<(String, String)>> {
        let mut settings = Vec::new();
        for card in self.outline.cards.iter().filter(|card| card.id.role != Role::Map) {
            let (old, name) = (base.outline.card(&card.id)?, &card.id.name);
            let removed = old.keys.iter().filter(|key| card.key(&key.name).is_none()).map(|key| (key, UNSET.into()));
            let changed = card.keys.iter().filter(|key| old.get(&key.name) != Some(&key.value));
            for (key, text) in removed.chain(changed.map(|key| (key, written(&key.value)))) {
                settings.push((
                    if card.id.role == Role::Knob { name.clone() } else { format!("{name}.{}", key.name) },
                    text,
                ));
            }
        }
        let made =
            base.whole().ok()?.set_all(settings.iter().map(|(name, text)| (name.as_str(), text.as_str().into())));
        (Outline::new(&made.ok()?.to_string()).ok()?.meaning == self.outline.meaning).then_some(settings)
    }

    /// A ramp or a curve alone, over a view one cell wide in which its input runs from `low` to `high`.
    pub fn sweep(&self, id: &CardId, [low, high]: [f64; 2]) -> Result<Recipe> {
        let text = format!("version = 2\n{}", self.outline.copy(&[(id.clone(), None)]));
        let input = Value::from(format!("mix({low}, {high}, u)"));
        let keys = [("input", input), ("range", UNSET.into())];
        let put = |builder: RecipeBuilder, (key, value): (&str, Value)| {
            builder.put(["nodes", &id.name, key].map(str::to_owned).into(), Some(value.to_string().into()))
        };
        keys.into_iter().fold(RecipeBuilder::new("sweep", text), put).build()
    }
}
