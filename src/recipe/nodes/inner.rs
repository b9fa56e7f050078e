//! `recipe`: another recipe, as a node. Its nodes are built into the same graph, under names of their own.

use super::axes::AXES;
use super::placing::SEED;
use super::{Args, NodeInfo, settings};
use crate::document::Checked;
use crate::fields::param::{Param, ParamKind};
use crate::recipe::outputs::Outputs;
use crate::recipe::scope::Namespace;
use crate::recipe::signal::Signal;

pub(super) fn recipe() -> NodeInfo {
    NodeInfo {
        name: "recipe",
        summary: "another recipe, drawn in this one's view: its first map, and any other as NAME.MAP",
        params: vec![
            Param::new("source", "", ParamKind::Source, "a bundled recipe, or a file, counted from this one's folder"),
            Param::new("set", "", ParamKind::Settings, "its knobs and \"NODE.KEY\"s, as expressions of this recipe"),
            SEED,
            AXES,
        ],
        build,
    }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let (source, seed) = (args.entry("source")?, args.number("seed")? as i64);
    let file = args.scope.sources.open(&source)?;
    let mut root = crate::recipe::inner_tables(&file)?;
    let knobs = args.given("set").map(|set| settings::apply(set, args.scope.outer.len(), &mut root)).transpose()?;

    let scope = &mut *args.scope;
    let path = [&scope.names.path[..], std::slice::from_ref(&args.node.entry.key)].concat();
    let seed = if seed == 0 { scope.names.seed } else { scope.seed(seed) };
    scope.outer.push(std::mem::replace(&mut scope.names, Namespace { path, seed, ..Namespace::default() }));
    let maps = (args.read_inner)(&root, &knobs.unwrap_or_default(), scope)?;
    scope.names = scope.outer.pop().expect("it was pushed above");
    scope.sources.close();
    args.offer(Outputs::listed("map", maps.iter().map(|map| (map.name.as_str(), map.signal.clone()))));
    Ok(maps[0].signal.clone())
}
