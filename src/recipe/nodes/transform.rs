//! `transform`: any part of a graph, at another position.

use super::axes::AXES;
use super::placing::{FREQUENCY, ROTATION, WARP, WARP_STRENGTH};
use super::{Args, NodeInfo, input};
use crate::document::{Checked, fault};
use crate::fields::param::{Applies, Param, ParamKind, vector};
use crate::graph::{Placement, World};
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::Signal;

/// Transforms inside each other, a field's own placing and any `radius` included.
const MAX_DEPTH: usize = 64;
const EXACT_KEYS: &[&str] = &["warp", "warp_strength", "offset", "rotation", "frequency"];

pub(super) fn transform() -> NodeInfo {
    let offset = Param::new("offset", "0,0", vector(2, 1e12), "added to the position, in cells of the view");
    let at = Param::new(
        "at",
        "",
        ParamKind::Inputs,
        "in place of the others: the position itself, as 2 expressions, or 3 for the fields' 3D form",
    );
    let [warp, offset, rotation, frequency] =
        [WARP, offset, ROTATION, FREQUENCY].map(|it| it.applying(Applies::Without("at")));
    NodeInfo {
        name: "transform",
        summary: "its input, with all that it is made of, warped, moved, turned and scaled",
        params: vec![
            input("input", "what is placed"),
            warp,
            WARP_STRENGTH,
            offset,
            rotation,
            frequency,
            at.replacing(EXACT_KEYS),
            AXES,
        ],
        build,
    }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let entry = args.entry("input")?;
    let (input, first) = (args.scope.signal(&entry)?, args.scope.graph.position_count());
    EXACT_KEYS.iter().try_for_each(|key| args.exclude(key, "at"))?;
    let at = args.for_each_axis("at", "[\"x\", \"y\"] changes nothing")?;
    let mut placement = if let Some(at) = &at {
        let world = World { dims: at.len(), tiles: true, is_sphere: false, zoom: 1.0 };
        Placement::in_world(&mut args.scope.graph, world, at)
    } else {
        let offset = args.vector("offset", Some(0.0))?;
        args.placing(offset)?.placement(&mut args.scope.graph)
    };
    // What tiled along one axis now has to along the other.
    if let Some(rotation) = args.given("rotation").filter(|_| args.scope.names_a_variable()) {
        (0..2).for_each(|axis| args.scope.name_variable(axis, &rotation.span));
    }
    let placed = input.placed(&mut args.scope.graph, &mut placement);
    let outputs = args.scope.names_of(&entry).outputs.get(entry.text()?.trim()).cloned();
    if args.scope.graph.most_steps(first).max(outputs.as_ref().map_or(0, Outputs::depth) + 1) > MAX_DEPTH {
        fault!(args.node.entry.key_span, "transforms can be at most {MAX_DEPTH} deep inside each other");
    }
    if let Some(of) = outputs {
        args.scope.placements.push(placement);
        args.offer(Outputs::Placed { of: of.into(), placement: args.scope.placements.len() - 1 });
    }
    Ok(Signal { is_spatial: placed.is_spatial && at.is_none_or(|at| at.len() == 2), ..placed })
}
