//! Recipes: graphs of fields and of what is done with them, written in TOML. `docs/recipes.md` is the format.

mod builder;
mod bundled;
mod commas;
mod drawn;
#[cfg(feature = "preview")]
pub(crate) mod editing;
#[cfg(feature = "export")]
mod embed;
#[cfg(feature = "export")]
mod embedded;
mod functions;
mod knobs;
mod maps;
mod migrate;
mod nodes;
mod open;
mod outputs;
mod read;
#[cfg(feature = "export")]
mod relocate;
mod scope;
mod signal;
#[cfg_attr(not(any(feature = "export", feature = "translate")), allow(dead_code))]
mod slots;
mod sources;
mod sphere;
mod syntax;
mod target;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use self::builder::RecipeBuilder;
#[cfg(feature = "preview")]
pub(crate) use self::builder::UNSET;
pub(crate) use self::bundled::BUNDLED;
#[cfg(feature = "export")]
pub(crate) use self::bundled::{BUILT_IN_PREFIX, name_in_version_1};
#[cfg(feature = "export")]
pub(crate) use self::commas::{ambiguity, decimal_commas};
#[cfg(feature = "export")]
pub(crate) use self::embed::{FileChoices, MAX_CARRIED_BYTES, RECIPE_KEY};
pub use self::knobs::Knob;
pub use self::maps::{Green, Map, Pixel};
#[cfg(feature = "export")]
pub(crate) use self::migrate::{has_new_ranges, version_1_defaults};
#[cfg(feature = "preview")]
pub(crate) use self::nodes::COLORMAPS;
#[cfg(feature = "cli")]
pub(crate) use self::nodes::field_types;
pub use self::nodes::{NodeInfo, node_types};
#[cfg(feature = "export")]
pub(crate) use self::open::built_in_name;
pub(crate) use self::read::{Contents, MAX_ENTRIES};
pub(crate) use self::scope::VARIABLES;
pub use self::signal::Kind;
pub(crate) use self::slots::Slot;
#[cfg(feature = "preview")]
pub(crate) use self::sources::Part;
pub(crate) use self::target::Target;
use crate::document::{Checked, Entry, Fault, TextFile};
use crate::error::{Error, Result};
use crate::fields::Field;
use crate::fields::param::Value;
use crate::graph::Label;
use crate::names;
use crate::view::{MAX_SAMPLES, Projection, Scene, View};

/// Fields, what is done with them, and the maps that come out. It has been checked, and is cheap to clone.
///
/// It parses from TOML, and its `Display` is that TOML with any changes, comments and all.
///
/// ```
/// use noisekiln::{Plan, Recipe, View};
///
/// let recipe = Recipe::open("cobblestone")?.set("gap", 0.1)?;
/// let plan = Plan::of_map(&recipe, "normal", &View::new(256, 256))?;
/// assert_eq!(plan.channels(), 3);
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone)]
pub struct Recipe(Arc<Inner>);

#[derive(Clone)]
struct Inner {
    source: RecipeBuilder,
    contents: Contents,
    /// For each projection, and each count of samples: the recipe with those built in, once a plan has needed it.
    drawn: [[OnceLock<Recipe>; MAX_SAMPLES as usize]; Projection::NAMES.len()],
}

/// The tables of a recipe that is inside another, brought up to date.
fn inner_tables(file: &Arc<TextFile>) -> Checked<Entry> {
    migrate::up_to_date(file)
}

impl Recipe {
    fn new(source: RecipeBuilder, contents: Contents) -> Self {
        Self(Inner { source, contents, drawn: Default::default() }.into())
    }

    /// Writes the TOML to a file, which appears whole or not at all. The files that it uses are named from there.
    #[cfg(feature = "export")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        crate::disk::write_file(&path, self.text_for(path.as_ref()))
    }

    /// The names of the recipes that come with noisekiln.
    pub fn bundled() -> impl Iterator<Item = &'static str> {
        BUNDLED.iter().map(|recipe| recipe.name)
    }

    /// Starts a recipe with nothing in it.
    pub fn builder() -> RecipeBuilder {
        RecipeBuilder::empty("recipe")
    }

    /// Starts from this recipe, to add to it.
    pub fn edit(&self) -> RecipeBuilder {
        self.adapt().built_in(false)
    }

    /// The same for a change that an option asks for, after which a built-in recipe still counts as one.
    pub(crate) fn adapt(&self) -> RecipeBuilder {
        self.0.source.clone()
    }

    /// Sets a knob or, as `node.parameter`, one key of a node. With no knobs and one field node, a parameter's name
    /// alone means that node's. Text is read as on the command line, and `-` removes a node's key.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> Result<Self> {
        self.set_all([(name, value.into())])
    }

    /// As [`set`](Self::set), for changes that may make sense only together.
    pub fn set_all<'a>(&self, settings: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Self> {
        let mut settings = settings.into_iter().peekable();
        if settings.peek().is_none() {
            return Ok(self.clone());
        }
        settings.try_fold(self.adapt(), |builder, (name, value)| builder.set(self.contents(), name, value))?.build()
    }

    /// The name or path that it was opened by.
    pub fn name(&self) -> &str {
        &self.0.source.file.name
    }

    /// What it says it is, or nothing.
    pub fn description(&self) -> &str {
        &self.contents().description
    }

    /// Its `[view]`: the settings that count where a plan's view has none.
    pub fn view(&self) -> &View {
        &self.contents().view
    }

    /// Its knobs, in the file's order.
    pub fn knobs(&self) -> &[Knob] {
        &self.contents().knobs
    }

    /// The name and type of each node, in the file's order.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, &'static NodeInfo)> {
        self.contents().nodes.iter().map(|(name, info)| (name.as_str(), *info))
    }

    /// A node's parameter as it is written, if it is: a number, a flag, a text or a list of those.
    pub fn get(&self, node: &str, parameter: &str) -> Option<&Value> {
        let given = &self.contents().given[self.nodes().position(|(name, _)| name == node)?];
        given.iter().find(|(name, _)| *name == parameter).map(|(_, value)| value)
    }

    /// Its maps. There is at least one, and the first is the default.
    pub fn maps(&self) -> &[Map] {
        &self.contents().maps
    }

    /// The map of this name.
    pub fn map(&self, name: &str) -> Result<&Map> {
        if let Some(map) = self.maps().iter().find(|map| map.name == name) {
            return Ok(map);
        }
        let names: Vec<_> = self.maps().iter().map(|map| map.name.as_str()).collect();
        let index = names::find("map", &name.replace('.', "_"), &names).or_else(|_| names::find("map", name, &names));
        Ok(&self.maps()[index?])
    }

    /// The recipe with a map of this name. If it has none, the name is that of a node, or of a node's output.
    pub(crate) fn showing(&self, name: &str) -> Result<Self> {
        let (name, first) = (name.trim(), &self.maps()[0]);
        let is_node = self.nodes().any(|(node, _)| Some(node) == name.split('.').next());
        match self.map(name) {
            Err(_) if is_node => {
                let implied = self.contents().has_implied_map.then_some(first);
                let builder = implied.into_iter().fold(self.adapt(), |builder, map| builder.map(&map.name, &map.node));
                builder.map(&name.replace('.', "_"), name).build()
            }
            Err(error) => {
                let nodes: Vec<_> = self.nodes().map(|(node, _)| node).collect();
                let near = names::likeliest(name, &nodes).map_or(String::new(), |node| format!(", such as `{node}`"));
                Err(Error::invalid(format!("{}. Any node will do too{near}", error.to_string().trim_end_matches('.'))))
            }
            Ok(_) => Ok(self.clone()),
        }
    }

    /// The recipe whose graph has the view's projection and samples built in.
    pub(crate) fn as_drawn_in(&self, view: &Scene) -> Self {
        let (projection, side) = (view.projection, view.samples);
        if projection == Projection::Flat && side == 1 {
            return self.clone();
        }
        let drawn = || Self::new(self.adapt(), drawn::contents(self.contents(), projection, side));
        self.0.drawn[projection as usize][side as usize - 1].get_or_init(drawn).clone()
    }

    /// Whether it reads this output of a field node, through the node's `output` or as `NAME.OUTPUT`.
    #[cfg(feature = "preview")]
    pub(crate) fn names_output(&self, node: &str, output: &str) -> bool {
        let mut nodes = self.contents().graph.field_nodes.iter().filter(|field| field.label.name == node);
        nodes.any(|field| field.named_outputs.iter().any(|named| named.name() == output))
    }

    pub(crate) fn contents(&self) -> &Contents {
        &self.0.contents
    }

    #[cfg(test)]
    pub(crate) fn graph_mut(&mut self) -> &mut crate::graph::Graph {
        &mut Arc::make_mut(&mut self.0).contents.graph
    }

    /// A message with the node that it is about, unless that is the only field and there is no file to look in.
    pub(crate) fn about(&self, node: &Label, message: impl fmt::Display) -> String {
        let is_plain = self.contents().only_field().is_some() && node.span.is_none();
        if is_plain { message.to_string() } else { format!("node `{}`: {message}", node.name) }
    }

    /// An error that shows where the node is.
    pub(crate) fn blame(&self, node: &Label, message: impl fmt::Display) -> Error {
        Fault::new(&node.span, self.about(node, message)).into()
    }
}

/// A recipe of one node.
impl From<&Field> for Recipe {
    fn from(field: &Field) -> Self {
        let builder = RecipeBuilder::of_field(field.info().name);
        let builder = field.settings().fold(builder, |builder, (name, value)| builder.with(name, value.clone()));
        let mut recipe = builder.build().expect("a field's parameters were checked as they were set");
        // The same field, but it may already know its mean.
        Arc::make_mut(&mut recipe.0).contents.graph.field_nodes[0].field = field.clone();
        recipe
    }
}

impl From<&Self> for Recipe {
    fn from(recipe: &Self) -> Self {
        recipe.clone()
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.source.text())
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recipe({})", self.name())
    }
}
