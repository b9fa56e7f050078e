//! Reads a version 1 recipe as version 2, by writing in each default that has changed since. Nothing else in the crate
//! knows that a recipe has versions.
//!
//! The changes are kept beside the text like any others, so an error still points to the line that the user wrote.

use std::sync::Arc;

use super::builder::{WithOutput, to_toml};
use super::commas::{ambiguity, decimal_commas};
use super::read::VERSION;
use super::{Kind, Map, Recipe, RecipeBuilder, node_types};
use crate::document::{self, Checked, Data, Entry, Fault, TextFile, fault};
use crate::error::Result;
use crate::fields::param::ParamKind;
use crate::graph::Number;
use crate::names::normalise;

/// The default of `fbm`, where it is for `output = "value"` alone.
const CONTRAST: f64 = 1.1;

/// What a node of this type has to set to keep its version 1 defaults. `output` is the node's own, where that is known.
pub(crate) fn version_1_defaults(node_type: &str, output: Option<&str>) -> Vec<(&'static str, toml_edit::Value)> {
    let hash = ("hash", "classic".into());
    match normalise(node_type).as_str() {
        "worley" | "voronoi" | "worley_q10" | "hex" => vec![hash],
        "fbm" => {
            let drift = ("drift", toml_edit::Value::from_iter([toml_edit::Value::from(0.25), 0.into()]));
            let contrast =
                output.is_none_or(|output| normalise(output) == "value").then(|| ("contrast", CONTRAST.into()));
            [hash, drift].into_iter().chain(contrast).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a field's ranges are now other than its classic ones.
pub(crate) fn has_new_ranges(node_type: &str) -> bool {
    matches!(normalise(node_type).as_str(), "worley" | "voronoi" | "worley_q10")
}

/// Checks a text of any version.
pub(super) fn read_any_version(builder: RecipeBuilder) -> Result<Recipe> {
    let root = Entry::root(&document::parse(&builder.file)?, &builder.file);
    if root.version("recipe", VERSION)? == VERSION {
        return builder.build();
    }
    let mut migration = Migration { builder, edits: Vec::new() };
    migration.edits.push((vec!["version".into()], i64::from(VERSION).into()));
    migration.nodes(entries(&root, "nodes"));
    for map in entries(&root, "maps") {
        migration.commas(["maps", &map.key, "node"], map.get("node").unwrap_or(map));
    }
    // What a map needs depends on its kind, which is known once the recipe has been read.
    let recipe = migration.build()?;
    for map in recipe.maps() {
        migration.map(&recipe, map, entries(&root, "maps").is_empty());
    }
    migration.build()
}

/// The tables of a text of any version, for a recipe that is inside another.
pub(super) fn up_to_date(file: &Arc<TextFile>) -> Checked<Entry> {
    let mut table = document::parse(file)?;
    let root = Entry::root(&table, file);
    if root.version("recipe", VERSION)? == VERSION {
        return Ok(root);
    }
    // It is read alone to be migrated, where nothing would count how deep its own recipes go.
    let uses_another = |node: &&Entry| node.get("source").is_some();
    if let Some(node) = entries(&root, "nodes").iter().find(uses_another) {
        fault!(
            node.key_span,
            "a version 1 recipe inside another cannot use a third: bring it up to date with `noisekiln new`"
        );
    }
    let recipe = read_any_version(RecipeBuilder::new(&file.name, file.text.clone()));
    recipe.map_err(|error| Fault::new(&file.used_at, error))?.adapt().apply(&mut table);
    Ok(Entry::root(&table, file))
}

/// Bad tables are left for the reader to report.
fn entries<'a>(root: &'a Entry, key: &str) -> &'a [Entry] {
    root.get(key).and_then(|table| table.table().ok()).unwrap_or_default()
}

struct Migration {
    builder: RecipeBuilder,
    edits: Vec<(Vec<String>, toml_edit::Value)>,
}

impl Migration {
    fn set(&mut self, path: [&str; 3], value: impl Into<toml_edit::Value>) {
        self.edits.push((path.map(str::to_owned).into(), value.into()));
    }

    fn build(&self) -> Result<Recipe> {
        let edits = self.edits.iter().cloned();
        edits.fold(self.builder.clone(), |builder, (path, value)| builder.put(path, Some(value))).build()
    }

    fn nodes(&mut self, nodes: &[Entry]) {
        let text = |node: &Entry, key: &str| node.get(key).and_then(|entry| entry.text().ok());
        let ranges_changed = nodes.iter().any(|node| text(node, "type").is_some_and(|name| has_new_ranges(&name)));
        for node in nodes {
            let node_type = normalise(&text(node, "type").unwrap_or_default());
            let mut defaults = version_1_defaults(&node_type, text(node, "output").as_deref());
            // A colour map spans its input's range.
            if node_type == "ramp" && node.get("colormap").is_some() && ranges_changed {
                defaults.push(("range", "classic".into()));
            }
            for (key, value) in defaults.into_iter().filter(|(key, _)| node.get(key).is_none()) {
                self.set(["nodes", &node.key, key], value);
            }
            if node_type == "fbm" && node.get("contrast").is_none() {
                self.builder.with_output.push(WithOutput {
                    node: node.key.clone(),
                    output: "value",
                    key: "contrast",
                    value: CONTRAST,
                });
            }
            let params =
                node_types().iter().filter(|info| normalise(info.name) == node_type).flat_map(|info| &info.params);
            for param in
                params.filter(|param| matches!(param.kind, ParamKind::Vector { min_len: 1, .. } | ParamKind::Input))
            {
                node.get(param.name).into_iter().for_each(|entry| self.commas(["nodes", &node.key, param.name], entry));
            }
        }
    }

    /// Version 1 took `2,5` for two numbers, and they stay two. But nobody means the first half of `a * 0,5` as it
    /// stands, so that is left to be refused.
    fn commas(&mut self, path: [&str; 3], entry: &Entry) {
        let Data::Text(text, _) = &entry.data else { return };
        let (mut spaced, mut found) = (text.clone(), decimal_commas(text));
        let is_mistake = |number: &std::ops::Range<usize>| {
            text[number.clone()].starts_with("0,") && text[..number.start].trim_end().ends_with(['+', '-', '*', '/'])
        };
        found.retain(|number| !is_mistake(number));
        if found.is_empty() {
            return;
        }
        for number in found.iter().rev() {
            spaced.insert(number.start + text[number.clone()].find(',').unwrap_or(0) + 1, ' ');
        }
        let warning = ambiguity(&text[found[0].clone()]);
        self.builder.notes.push(format!("in `{}`, {warning}. It is read as two", path[1]));
        self.set(path, spaced);
    }

    fn map(&mut self, recipe: &Recipe, map: &Map, is_implied: bool) {
        let range = match map.signal.range {
            _ if map.range.is_some() || map.has_classic_range => None,
            [Number::RangeEnd { evaluation, .. }, _] => {
                let graph = &recipe.contents().graph;
                let field = &graph.field_nodes[graph.evaluations[evaluation].node].field;
                has_new_ranges(field.info().name).then(|| "classic".into())
            }
            // It was clipped, which now takes a stated range.
            [Number::Constant(low), Number::Constant(high)] if matches!(map.kind, Kind::Height | Kind::Data) => {
                Some(to_toml(&[low, high].into()))
            }
            _ => None,
        };
        // A setting can make a height of any plain value, and of any field.
        let may_be_height =
            !matches!(map.kind, Kind::Color | Kind::Normal) || matches!(map.signal.range[0], Number::RangeEnd { .. });
        let pixel = (may_be_height && map.pixel.is_none()).then(|| "classic".into());
        if is_implied && (range.is_some() || pixel.is_some()) {
            self.edits.push((vec!["maps".into(), map.name.clone()], map.node.as_str().into()));
        }
        for (key, value) in [("range", range), ("pixel", pixel)] {
            value.into_iter().for_each(|value| self.set(["maps", &map.name, key], value));
        }
    }
}
