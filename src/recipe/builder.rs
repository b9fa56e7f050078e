//! Building and changing a recipe from code. Changes are kept beside the text, so that errors still point into the
//! file as it was written, and saving keeps its comments and order.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml_edit::{Array, InlineTable, Item, Table, TableLike};

use super::Recipe;
use super::read::{Contents, VERSION, read};
use super::sources::{HeldImages, Parts, Pictures, Sources};
use super::target::Target;
use crate::document::{self, Checked, Entry, TextFile};
use crate::error::Result;
use crate::fields::param::Value;
use crate::names::normalise;
use crate::view::View;

/// As the value of a node's key, or of a whole knob, node or map, this removes it. No number, name or expression is written so.
pub(crate) const UNSET: &str = "-";

/// Sets or removes a key, or replaces a table with an empty one.
#[derive(Clone, Debug)]
struct Edit {
    path: Vec<String>,
    value: Option<toml_edit::Value>,
}

/// A key that a node gets when it is given a certain output. Until then the key would be out of place.
#[derive(Clone, Debug)]
pub(super) struct WithOutput {
    pub node: String,
    pub output: &'static str,
    pub key: &'static str,
    pub value: f64,
}

/// A recipe that is not yet checked. Its methods mirror the file's tables.
///
/// ```
/// use noisekiln::{Recipe, View};
///
/// let recipe = Recipe::builder()
///     .view(&View::default().scale(4.0))
///     .knob("depth", 0.3).with("min", 0).with("max", 1)
///     .node("ground", "fbm").with("octaves", 7)
///     .node("cracks", "worley").with("output", "edge").with("frequency", 3)
///     .node("height", "math").with("expr", "ground * smoothstep(0, depth, cracks)")
///     .node("color", "ramp").with("input", "height").with("stops", [(0, "#201810"), (1, "#d0b890")])
///     .map("height", "height").with("kind", "height")
///     .map("color", "color")
///     .build()?;
/// assert!(recipe.to_string().contains("[nodes.cracks]\ntype = \"worley\""));
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RecipeBuilder {
    pub(super) file: Arc<TextFile>,
    /// The file that the text came from.
    pub(super) path: Option<PathBuf>,
    /// Whether it is a field or a bundled recipe, changed by nothing but settings, and so holds no work of the user's.
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    pub(super) is_built_in: bool,
    /// Whether a node may name a file on the disk.
    reads_files: bool,
    /// The recipes and images that it used when it was last built, so that a change of a knob reads no file again.
    parts: Parts,
    pictures: Pictures,
    pub(super) held_images: HeldImages,
    /// What the user should know about how the text was read.
    pub(super) notes: Vec<String>,
    pub(super) with_output: Vec<WithOutput>,
    edits: Vec<Edit>,
    /// The table that `with` adds to.
    current: Vec<String>,
}

impl RecipeBuilder {
    pub(super) fn new(name: &str, text: String) -> Self {
        Self {
            file: TextFile::new(name, text),
            path: None,
            is_built_in: false,
            reads_files: true,
            parts: Parts::new(),
            pictures: Pictures::new(),
            held_images: HeldImages::default(),
            notes: Vec::new(),
            with_output: Vec::new(),
            edits: Vec::new(),
            current: Vec::new(),
        }
    }

    pub(super) fn of_file(path: &Path, text: String) -> Self {
        Self { path: Some(path.into()), ..Self::new(&path.to_string_lossy(), text) }
    }

    pub(super) fn built_in(self, is_built_in: bool) -> Self {
        Self { is_built_in, ..self }
    }

    /// For a text that may be a stranger's.
    pub(super) fn reading_no_files(self) -> Self {
        Self { reads_files: false, ..self }
    }

    /// Another text in its place, which finds the same files.
    #[cfg(feature = "preview")]
    pub(super) fn of_text(self, file: Arc<TextFile>) -> Self {
        Self { file, is_built_in: false, with_output: Vec::new(), edits: Vec::new(), ..self }
    }

    #[cfg(feature = "preview")]
    pub(super) fn forgetting_files(self) -> Self {
        Self { parts: Parts::new(), pictures: Pictures::new(), ..self }
    }

    /// A recipe of one node.
    pub(super) fn of_field(name: &str) -> Self {
        Self::empty(name).built_in(true).node(&normalise(name), name)
    }

    pub(super) fn empty(name: &str) -> Self {
        Self::new(name, format!("version = {VERSION}\n"))
    }

    /// Adds a node of one of the [`node_types`](crate::node_types), or replaces the one of that name.
    pub fn node(self, name: &str, node_type: &str) -> Self {
        self.start("nodes", name).with("type", node_type)
    }

    /// Adds or replaces a knob.
    pub fn knob(self, name: &str, default: impl Into<Value>) -> Self {
        self.start("params", name).with("default", default)
    }

    /// Adds or replaces a map that shows a node, or an expression.
    pub fn map(self, name: &str, node: &str) -> Self {
        self.start("maps", name).with("node", node)
    }

    /// Sets a key of the node, knob or map that was added last; before any, a key at the top, such as `description`.
    pub fn with(self, key: &str, value: impl Into<Value>) -> Self {
        let path = [&self.current[..], &[key.into()]].concat();
        self.put(path, Some(to_toml(&value.into())))
    }

    /// Puts each setting that a view has into `[view]`.
    pub fn view(self, view: &View) -> Self {
        view.settings()
            .fold(self, |builder, (name, text)| builder.put(vec!["view".into(), name.into()], Some(typed(&text))))
    }

    /// Checks the recipe.
    pub fn build(self) -> Result<Recipe> {
        self.build_exposing(&[])
    }

    /// The same with these knobs left as terms. The recipe must be one that [`build`](Self::build) takes.
    pub(crate) fn build_exposing(self, knobs: &[String]) -> Result<Recipe> {
        Ok(self.checked(knobs)?)
    }

    pub(super) fn checked(self, knobs: &[String]) -> Checked<Recipe> {
        let mut table = document::parse(&self.file)?;
        self.apply(&mut table);
        let sources = Sources::new(self.path.as_deref(), self.reads_files, self.parts.clone(), self.pictures.clone());
        let mut contents =
            read(&Entry::root(&table, &self.file), knobs, sources.holding(Arc::clone(&self.held_images)))?;
        contents.notes.extend(self.notes.iter().map(|note| (None, note.clone())));
        let (parts, pictures) = (contents.parts.clone(), contents.pictures.clone());
        let is_built_in = self.is_built_in && parts.values().all(|part| part.path.is_none()) && pictures.is_empty();
        Ok(Recipe::new(Self { current: Vec::new(), parts, pictures, is_built_in, ..self }, contents))
    }

    /// Sets a knob or a node's key, named as for [`Recipe::set`].
    pub(super) fn set(self, contents: &Contents, name: &str, value: Value) -> Result<Self> {
        let Target { owner, param, .. } = Target::find(contents, name)?;
        let inner = name.split_once('.').map(|(_, key)| key.trim()).filter(|key| normalise(key) != "set");
        let path = match (param, inner) {
            (Some("set"), Some(inner)) => vec!["nodes", owner, "set", inner],
            (Some(key), _) => vec!["nodes", owner, key],
            (None, _) => vec!["params", owner, "default"],
        };
        let value = if let Value::Text(text) = &value { typed(text) } else { to_toml(&value) };
        let output = value.as_str().filter(|_| param == Some("output")).map(normalise);
        let companion =
            self.with_output.iter().find(|with| with.node == owner && output.as_deref() == Some(with.output));
        let companion =
            companion.map(|with| (Vec::from(["nodes", owner, with.key].map(str::to_owned)), with.value.into()));
        let builder = match companion.filter(|(path, _)| self.edits.iter().all(|edit| edit.path != *path)) {
            Some((path, value)) => self.put(path, Some(value)),
            None => self,
        };
        Ok(builder.put(path.into_iter().map(str::to_owned).collect(), Some(value)))
    }

    fn start(mut self, table: &str, name: &str) -> Self {
        self.current = vec![table.into(), name.into()];
        let path = self.current.clone();
        self.put(path, None)
    }

    pub(super) fn put(mut self, path: Vec<String>, value: Option<toml_edit::Value>) -> Self {
        // So that dragging a slider does not pile up edits.
        if value.is_some() {
            self.edits.retain(|edit| edit.path != path);
        }
        self.edits.push(Edit { path, value });
        self
    }

    /// The text with every change made.
    pub(super) fn text(&self) -> String {
        if self.edits.is_empty() {
            return self.file.text.clone();
        }
        let mut document: toml_edit::DocumentMut = self.file.text.parse().unwrap_or_default();
        self.apply(&mut document);
        document.to_string()
    }

    pub(super) fn apply(&self, root: &mut Table) {
        self.edits.iter().for_each(|edit| apply(root, &edit.path, edit));
    }
}

/// `path` is what is left of the edit's, below `table`.
fn apply(table: &mut dyn TableLike, path: &[String], edit: &Edit) {
    let depth = edit.path.len() - path.len();
    let is_name = depth == 1 && edit.path[0] != "view";
    // Keys ignore case, and users' names do not.
    let existing = table.iter().map(|(key, _)| key).find(|key| !is_name && normalise(key) == normalise(&path[0]));
    let key = existing.unwrap_or(&path[0]).to_owned();
    match (&path[1..], &edit.value, table.get_mut(&key)) {
        ([], Some(value), _) if (edit.path[0] == "nodes" || is_name) && value.as_str() == Some(UNSET) => {
            drop(table.remove(&key))
        }
        ([], None, Some(old)) if old.is_value() => *old = InlineTable::new().into(),
        ([], None, _) if edit.path[0] != "nodes" => drop(table.insert(&key, InlineTable::new().into())),
        ([], None, _) => drop(table.insert(&key, Table::new().into())),
        // A map written as its node alone becomes a table, to take another key.
        ([other], Some(value), Some(Item::Value(old)))
            if edit.path[0] == "maps" && other != "node" && !old.is_inline_table() =>
        {
            let mut node = old.clone();
            node.decor_mut().clear();
            document::replace_value(
                old,
                InlineTable::from_iter([("node", node), (other.as_str(), value.clone())]).into(),
            );
        }
        // A knob written as a bare number stays one.
        ([] | [_], Some(value), Some(Item::Value(old))) if path.len() == 1 || !old.is_inline_table() => {
            document::replace_value(old, value.clone());
        }
        ([], Some(value), _) => drop(table.insert(&key, value.clone().into())),
        (rest, ..) => {
            let mut fresh = Table::new();
            fresh.set_implicit(true);
            if table.get(&key).is_none() {
                table.insert(&key, fresh.into());
            }
            match table.get_mut(&key) {
                Some(Item::Value(toml_edit::Value::InlineTable(inner))) => {
                    let len = inner.len();
                    apply(inner, rest, edit);
                    document::respace(inner, len);
                }
                Some(Item::Table(inner)) => apply(inner, rest, edit),
                _ => {}
            }
        }
    }
}

/// What was typed on a command line, as a person would write it in the file.
pub(super) fn typed(text: &str) -> toml_edit::Value {
    let is_plain = |value: &toml_edit::Value| value.is_integer() || value.is_float() || value.is_bool();
    // A float would lose some digits of a far origin.
    let parse = |text: &str| {
        text.parse::<toml_edit::Value>().ok().filter(|value| {
            !value.is_float() || text.len() <= 16 || value.as_float().is_some_and(|number| number.to_string() == text)
        })
    };
    let whole = parse(text.trim())
        .filter(|value| is_plain(value) || value.is_array() || value.is_str() || value.is_inline_table());
    let numbers =
        || text.split(',').map(|part| parse(part.trim()).filter(is_plain)).collect::<Option<Array>>().map(Into::into);
    whole.or_else(numbers).unwrap_or_else(|| text.into())
}

pub(super) fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        &Value::Number(number) if number.fract() == 0.0 && number.abs() <= 1e15 => (number as i64).into(),
        &Value::Number(number) => number.into(),
        Value::Vector(numbers) => numbers.iter().map(|&number| to_toml(&number.into())).collect::<Array>().into(),
        Value::List(items) => items.iter().map(to_toml).collect::<Array>().into(),
        &Value::Flag(flag) => flag.into(),
        // From code, "2,5" is two numbers, as on the command line. In a file it needs a space to say so.
        Value::Text(text) if text.split(',').all(|part| part.parse::<i64>().is_ok()) => text.replace(',', ", ").into(),
        Value::Text(text) => text.into(),
    }
}
