//! `axes`, which lays a node's 2D form along two axes of a volume.

use super::Args;
use crate::document::Checked;
use crate::fields::param::{Param, ParamKind};
use crate::graph::Placement;
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::Signal;
use crate::view::Plane;

pub(super) const AXES: Param = Param::new(
    "axes",
    "xyz",
    ParamKind::Choice(&["xyz", "xy", "xz"]),
    "xy or xz keeps its 2D form in a volume, along those two axes, as a terrain's height needs",
);

/// A node that has been built, with its inputs and its other outputs, on the plane that its `axes` names.
pub(super) fn apply(args: &mut Args, signal: Signal) -> Checked<Signal> {
    let plane = match args.value(AXES.name)?.to_string().as_str() {
        "xy" => Plane::Xy,
        "xz" => Plane::Xz,
        _ => return Ok(signal),
    };
    let (scope, node) = (&mut *args.scope, args.node.entry);
    // What tiled along y now has to along z.
    if plane == Plane::Xz && scope.names_a_variable() {
        scope.name_variable(2, &node.key_span);
    }
    let placement = *scope.flat_placements[plane as usize].get_or_insert_with(|| {
        scope.placements.push(Placement::flat(&mut scope.graph, plane));
        scope.placements.len() - 1
    });
    if let Some(of) = scope.names.outputs.remove(&node.key) {
        scope.names.outputs.insert(node.key.clone(), Outputs::Placed { of: of.into(), placement });
    }
    Ok(signal.placed(&mut scope.graph, &mut scope.placements[placement]))
}
