//! A field as a node: its own parameters, and those that place it in the view.

use super::{Args, NodeInfo};
use crate::document::{Checked, fault};
use crate::fields::param::{Applies, Bounds, Param, ParamKind, Value, number};
use crate::fields::{Field, FieldInfo};
use crate::graph::{Evaluation, ExactStep, FieldNode, Func, Graph, Id, Label, Position, PositionId, Term, Transform};
use crate::recipe::outputs;
use crate::recipe::scope::one_channel;
use crate::recipe::signal::Signal;

const PLACEMENT: [Param; 5] = [
    Param::new(
        "frequency",
        "1",
        ParamKind::Vector { bounds: Bounds::new(1e-4, 1e4), min_len: 1 },
        "the node's cells in one of the view's, on all its axes or on each",
    ),
    Param::new("rotation", "0", number(-1e6, 1e6), "turns the pattern anticlockwise about the origin, in degrees")
        .switched_on_at("0")
        .angle(),
    Param::new(
        "seed",
        "0",
        ParamKind::Integer(Bounds::new(-1e15, 1e15)),
        "any but 0 picks a pattern unrelated to other nodes'; the view's seed still changes it",
    ),
    Param::new("warp", "", ParamKind::Inputs, "moves the position along x, y and z by (value - 0.5) * warp_strength"),
    Param::new("warp_strength", "1", ParamKind::Input, "how far warp moves it, in cells of the view")
        .applying(Applies::With("warp")),
];

pub(super) fn field(info: &'static FieldInfo) -> NodeInfo {
    NodeInfo { name: info.name, summary: info.summary, params: [info.params, &PLACEMENT].concat(), build }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let mut field = Field::new(args.node.info.name).expect("the type is a field's name");
    for param in field.info().params {
        if let Some(entry) = args.given(param.name) {
            field = entry.blame(field.set(param.name, args.value(param.name)?))?;
        }
    }
    let Value::Vector(frequency) = args.value("frequency")? else { unreachable!("it is declared as a vector") };
    let transform = Transform {
        rotation: args.given("rotation").map(|_| args.number("rotation")).transpose()?,
        frequency: [0, 1, 2].map(|axis| *frequency.get(axis).unwrap_or(&frequency[0])),
    };
    let label = Label { name: args.node.entry.key.clone(), span: args.node.entry.key_span.clone() };
    let index = field.output_index();
    let node = FieldNode { label, field, seed: args.number("seed")? as i64, named_outputs: Vec::new() };
    let warp_terms = warp_terms(args)?;
    let strength = args.scalar("warp_strength")?;

    let graph = &mut args.scope.graph;
    let note = warp_terms.as_ref().and_then(|warp_terms| same_noise(graph, warp_terms));
    let position = place(graph, transform, warp_terms.as_deref(), strength);
    let evaluation = graph.evaluations.insert(Evaluation { node: graph.field_nodes.len(), position });
    graph.field_nodes.push(node);
    let signal = outputs::read(graph, evaluation, index);
    args.scope.evaluations.insert(args.node.entry.key.clone(), evaluation);
    let unused = (warp_terms.is_none() && args.given("warp_strength").is_some())
        .then(|| "warp_strength is not used: there is no warp".into());
    let about = |note| (args.node.entry.key.clone(), format!("node `{}`: {note}", args.node.entry.key));
    args.scope.notes.extend(note.or(unused).map(about));
    Ok(signal)
}

/// The terms that the node's `warp` names, one for each of 2 or 3 axes. `None` if it has no warp.
fn warp_terms(args: &mut Args) -> Checked<Option<Vec<Id>>> {
    let Some(entry) = args.given("warp") else { return Ok(None) };
    let signals = args.scope.signals(entry)?;
    if !(2..=3).contains(&signals.len()) {
        fault!(entry.span, "warp needs a node for each axis, as in [\"a\", \"b\"]; 0.5 leaves an axis alone");
    }
    signals.iter().map(|signal| one_channel(entry, signal)).collect::<Checked<_>>().map(Some)
}

/// The view's position as the node sees it, and then warped. `strength` is in the view's cells.
fn place(graph: &mut Graph, transform: Transform, warp_terms: Option<&[Id]>, strength: Id) -> PositionId {
    let (view, index) = (graph.position(Position::View), graph.transforms.len());
    graph.transforms.push(transform);
    let from = graph.position(Position::Exact { from: view, step: ExactStep::Transform(index) });
    let Some(warp_terms) = warp_terms else { return from };
    let half = graph.constant(0.5);
    let moved = [0, 1, 2].map(|axis| graph.call(Func::Sub, &[*warp_terms.get(axis).unwrap_or(&half), half]));
    let by = graph.transform_vector(index, moved, strength);
    graph.position(Position::Displaced { from, by })
}

/// A warning, if two axes are moved by one pattern.
fn same_noise(graph: &Graph, warp_terms: &[Id]) -> Option<String> {
    let pattern = |id: Id| {
        let Term::Field { evaluation, output, channel } = graph.terms[id] else { return None };
        let Evaluation { node, position } = graph.evaluations[evaluation];
        let FieldNode { field, seed, .. } = &graph.field_nodes[node];
        let transforms = graph.transforms_to(position).map(|index| graph.transforms[index]);
        let transforms: Vec<_> = transforms.map(|transform| (transform.turn(), transform.frequency)).collect();
        Some((field.to_string(), *seed, transforms, output, channel, graph.displacement(position).is_some()))
    };
    let is_same =
        |a: Id, b: Id| graph.value(a).is_none() && (a == b || pattern(a).is_some() && pattern(a) == pattern(b));
    let (a, b) = [(0, 1), (0, 2), (1, 2)]
        .into_iter()
        .find(|&(a, b)| b < warp_terms.len() && is_same(warp_terms[a], warp_terms[b]))?;
    let [a, b] = [a, b].map(|axis| ["x", "y", "z"][axis]);
    Some(format!(
        "the same noise warps {a} and {b}, so everything moves along one diagonal: use two nodes, each with its own `seed`"
    ))
}
