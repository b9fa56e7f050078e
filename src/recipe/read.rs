//! Checks a recipe's tables, and builds its nodes into a graph, each after those that it uses.

use std::collections::{HashMap, HashSet};

use super::knobs::{self, Knob};
use super::maps::{self, Map};
use super::nodes::{Draft, NodeInfo, Settings};
use super::scope::{PointSet, Reader, Scope};
use super::sources::{Parts, Pictures, Sources};
use crate::document::{Checked, Data, Entry, Fault, Span, fault};
use crate::fields::param::Value;
use crate::graph::{Graph, Id, Label};
use crate::names::normalise;
use crate::view::View;

pub(super) const VERSION: u32 = 2;
/// Of nodes, of knobs and of maps.
pub(crate) const MAX_ENTRIES: usize = 1024;
/// Of a coordinate in `[layout]`.
pub(super) const MAX_PLACE: f32 = 1e6;

/// A checked recipe.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub description: String,
    pub view: View,
    pub knobs: Vec<Knob>,
    pub nodes: Vec<(String, &'static NodeInfo)>,
    /// For each node, the parameters that it gives.
    pub given: Vec<Vec<(&'static str, Value)>>,
    /// For each node and knob that has any, what can be read of it as `NAME.OUTPUT`.
    #[cfg_attr(not(feature = "preview"), allow(dead_code))]
    pub outputs: HashMap<String, Vec<String>>,
    /// For each node, the nodes and knobs that it names.
    inputs: HashMap<String, Vec<String>>,
    pub maps: Vec<Map>,
    /// Whether it has no `[maps]`, so that its one map is the node that no other uses.
    pub has_implied_map: bool,
    /// The other recipes that it uses.
    pub parts: Parts,
    pub pictures: Pictures,
    pub graph: Graph,
    pub readers: Vec<Reader>,
    pub point_sets: Vec<PointSet>,
    /// Each term that a `normal` or a `slope` takes as a height, with its relief.
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    pub reliefs: Vec<(Id, f64)>,
    /// The knobs that follow the time, and the `recipe` nodes that have such a knob inside.
    pub timed: Vec<String>,
    /// Warnings, each after the name of any node that it is about. Such a one is shown only for a map that uses that node.
    pub notes: Vec<(Option<String>, String)>,
    /// Each node and map as it was built, with the number of terms that there then were.
    built: Vec<(Label, usize)>,
}

impl Contents {
    /// The node, or else the map, that first needed a term.
    pub fn maker_of(&self, id: Id) -> &Label {
        &self.built[self.built.partition_point(|&(_, terms)| terms <= id)].0
    }

    /// Counts the terms that have been added since the last node or map as this map's.
    pub fn note_made_by_map(&mut self, index: usize) {
        self.built.push((Label { name: self.maps[index].name.clone(), span: None }, self.graph.terms.len()));
    }

    /// The name of its field node, if it has just one.
    pub fn only_field(&self) -> Option<&str> {
        let mut fields = self.nodes.iter().filter(|(_, info)| info.is_field());
        fields.next().filter(|_| fields.next().is_none()).map(|(name, _)| name.as_str())
    }

    /// The names of the nodes and knobs that these maps depend on.
    pub fn used_by<'a>(&'a self, maps: &[&'a Map]) -> HashSet<&'a str> {
        let (mut used, mut unseen) = (HashSet::new(), Vec::from_iter(maps.iter().flat_map(|map| &map.inputs)));
        while let Some(name) = unseen.pop() {
            if used.insert(name.as_str()) {
                unseen.extend(self.inputs.get(name).into_iter().flatten());
            }
        }
        used
    }
}

fn entries(table: Option<&Entry>) -> Checked<&[Entry]> {
    let entries = table.map_or(Ok(&[][..]), Entry::table)?;
    if let Some((table, extra)) = table.zip(entries.get(MAX_ENTRIES)) {
        fault!(extra.key_span, "a recipe can have at most {MAX_ENTRIES} {}, and this has {}", table.key, entries.len());
    }
    Ok(entries)
}

/// `exposed` names the knobs that are to stay terms.
pub(super) fn read(root: &Entry, exposed: &[String], sources: Sources) -> Checked<Contents> {
    let mut scope = Scope::new(exposed, sources);
    let tables = read_tables(root, &Settings::new(), &mut scope)?;
    Ok(Contents {
        outputs: scope.names.outputs.into_iter().map(|(name, outputs)| (name, outputs.names(&scope.graph))).collect(),
        parts: scope.sources.used,
        pictures: scope.sources.pictures,
        graph: scope.graph,
        readers: scope.readers,
        point_sets: scope.point_sets,
        reliefs: scope.reliefs,
        timed: scope.timed,
        notes: scope.notes.into_iter().map(|(node, note)| (Some(node), note)).collect(),
        built: scope.built,
        ..tables
    })
}

/// The maps of a recipe that is inside another.
fn read_inner(root: &Entry, knobs: &Settings, scope: &mut Scope) -> Checked<Vec<Map>> {
    read_tables(root, knobs, scope).map(|tables| tables.maps)
}

/// All but what the scope gathers. `settings` has the knobs that an outer recipe sets.
fn read_tables(root: &Entry, settings: &Settings, scope: &mut Scope) -> Checked<Contents> {
    root.version("recipe", VERSION)?;
    if let Some(job) = root.get("job") {
        fault!(job.key_span, "this is a batch file, not a recipe: give it to `noisekiln batch`");
    }
    let [_, description, view, params, nodes, maps, layout, files] =
        root.keys("key", ["version", "description", "view", "params", "nodes", "maps", "layout", "files"])?;
    layout.map_or(Ok(&[][..]), Entry::table)?.iter().try_for_each(|entry| place_in_layout(entry).map(drop))?;
    scope.sources.carry(entries(files)?)?;
    let view = entries(view)?.iter().try_fold(View::default(), set_view)?;
    let knobs = entries(params)?.iter().map(|entry| knobs::read(entry, settings.get(&entry.key), scope));
    let knobs = knobs.collect::<Checked<_>>()?;

    let nodes = entries(nodes)?;
    // What was set from outside the file has no line to show, so its fault names the node.
    let about = |node: &Entry, mut fault: Fault| {
        if fault.span.is_none() && nodes.len() > 1 {
            fault.message = format!("node `{}`: {}", node.key, fault.message);
        }
        Fault { node: Some(node.key.as_str().into()), ..fault }
    };
    nodes.iter().try_for_each(|node| scope.declare(node))?;
    let drafts =
        nodes.iter().map(|node| Draft::new(node).map_err(|fault| about(node, fault))).collect::<Checked<Vec<_>>>()?;
    let named: Vec<_> = drafts.iter().map(|draft| draft.names(&scope.names)).collect();
    let (order, is_used) = build_order(&drafts, &named)?;
    for draft in order.into_iter().map(|index| &drafts[index]) {
        let signal = draft.build(scope, read_inner).map_err(|fault| about(draft.entry, fault))?;
        scope.finish(draft.entry, &signal)?;
        scope.names.values.insert(draft.entry.key.clone(), Some(signal));
    }

    let implied;
    let has_implied_map = entries(maps)?.is_empty();
    let maps = match entries(maps)? {
        [] => {
            implied = [only_result(root, nodes, &is_used)?];
            &implied[..]
        }
        maps => maps,
    };
    let mut names = HashMap::new();
    for map in maps {
        if let Some(first) = names.insert(normalise(&map.key), map) {
            fault!(map.key_span, "`{}` and `{}` count as one name: rename one map", map.key, first.key);
        }
    }
    let inputs = |(draft, named): (&Draft, &Vec<(&str, Span)>)| {
        (draft.entry.key.clone(), named.iter().map(|&(name, _)| name.into()).collect())
    };
    Ok(Contents {
        description: description.map(Entry::text).transpose()?.unwrap_or_default(),
        view,
        knobs,
        nodes: drafts.iter().map(|draft| (draft.entry.key.clone(), draft.info)).collect(),
        given: drafts.iter().map(Draft::given).collect(),
        inputs: drafts.iter().zip(&named).map(inputs).collect(),
        maps: maps.iter().map(|map| maps::read(map, scope)).collect::<Checked<_>>()?,
        has_implied_map,
        ..Contents::default()
    })
}

/// One entry of `[layout]`: where the window draws a knob, a node or a map.
pub(super) fn place_in_layout(entry: &Entry) -> Checked<[f32; 2]> {
    let number = |item: &Entry| item.text().ok()?.parse().ok().filter(|number: &f32| number.abs() <= MAX_PLACE);
    match &entry.data {
        Data::List(items) if let [Some(x), Some(y)] = Vec::from_iter(items.iter().map(number))[..] => Ok([x, y]),
        _ => Err(entry.mismatch("a place in the window's graph, as in [120, -40]")),
    }
}

/// Applies one key of a table of view settings, and holds the view so far to its limits.
pub(crate) fn set_view(view: View, entry: &Entry) -> Checked<View> {
    let name = View::setting(&entry.key).map_err(|error| Fault::new(&entry.key_span, error))?;
    let is_list = matches!(entry.data, Data::List(_));
    let text = if name == "size" && is_list { entry.text()?.replace(',', "x") } else { entry.text()? };
    // These two have limits that depend on the size, which may come later, or from the command line.
    if !matches!(name, "scale" | "crop") {
        entry.blame(View::default().set(name, &text).and_then(|alone| alone.checked(1.0)))?;
    } else if name == "scale" && text.trim().parse().is_ok_and(|scale: f64| !(scale > 0.0 && scale.is_finite())) {
        return Err(entry.mismatch("a number above 0"));
    }
    entry.blame(view.set(name, &text))
}

/// The nodes in an order that has each after its inputs, and for each whether another uses it. `named` has the names
/// that each one uses.
fn build_order(drafts: &[Draft], named: &[Vec<(&str, Span)>]) -> Checked<(Vec<usize>, Vec<bool>)> {
    let indices: HashMap<_, _> =
        drafts.iter().enumerate().map(|(index, draft)| (draft.entry.key.as_str(), index)).collect();
    let inputs =
        |index: usize| named[index].iter().filter_map(|(name, span)| Some((*indices.get(name)?, span.clone())));
    let (mut order, mut is_used) = (Vec::new(), vec![false; drafts.len()]);
    let (mut is_started, mut is_done) = (is_used.clone(), is_used.clone());
    for root in 0..drafts.len() {
        let mut path = Vec::from_iter((!std::mem::replace(&mut is_started[root], true)).then(|| (root, inputs(root))));
        while let Some((index, left)) = path.last_mut() {
            let Some((input, span)) = left.next() else {
                is_done[*index] = true;
                order.push(*index);
                path.pop();
                continue;
            };
            is_used[input] = true;
            if !std::mem::replace(&mut is_started[input], true) {
                path.push((input, inputs(input)));
            } else if !is_done[input] {
                let cycle = path.iter().map(|(index, _)| *index).skip_while(|&index| index != input).chain([input]);
                let mut cycle: Vec<_> = cycle.map(|index| drafts[index].entry.key.as_str()).collect();
                if cycle.len() > 12 {
                    cycle.splice(6..cycle.len() - 4, ["..."]);
                }
                fault!(span, "a node cannot use its own value, and these form a cycle: {}", cycle.join(" -> "));
            }
        }
    }
    Ok((order, is_used))
}

/// With no `[maps]`, the one node that no other uses is the map.
fn only_result(root: &Entry, nodes: &[Entry], is_used: &[bool]) -> Checked<Entry> {
    let mut results = nodes.iter().zip(is_used).filter(|(_, is_used)| !**is_used).map(|(node, _)| node);
    match (results.next(), results.next()) {
        (None, _) => {
            fault!(root.key_span, "a recipe needs a node: add a table such as [nodes.ground] with type = \"fbm\"")
        }
        (Some(only), None) => Ok(Entry::of_text(&only.key, &only.key)),
        (Some(first), Some(second)) => fault!(
            second.key_span,
            "both `{}` and `{}` could be the result: add a [maps] table with a line such as result = \"{1}\"",
            first.key,
            second.key
        ),
    }
}
