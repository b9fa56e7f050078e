//! The keys that place a field or a `transform`: its frequency, rotation and warp.

use super::Args;
use super::axes::AXES;
use crate::document::{Checked, fault};
use crate::fields::param::{Applies, Bounds, Param, ParamKind, number};
use crate::graph::{
    Evaluation, ExactStep, Expr, FieldNode, Func, Graph, Id, Placement, Position, PositionId, Space, Term, Transform,
};
use crate::recipe::outputs::Outputs;
use crate::recipe::scope::one_channel;
use crate::recipe::signal::Signal;

pub(super) const FREQUENCY: Param = Param::new(
    "frequency",
    "1",
    ParamKind::Vector { bounds: Bounds::new(1e-4, 1e4), min_len: 1 },
    "the node's cells in one of the view's, on all its axes or on each",
);
pub(super) const ROTATION: Param =
    Param::new("rotation", "0", number(-1e6, 1e6), "turns the pattern anticlockwise about the origin, in degrees")
        .switched_on_at("0")
        .angle();
pub(super) const SEED: Param = Param::new(
    "seed",
    "0",
    ParamKind::Integer(Bounds::new(-1e15, 1e15)),
    "any but 0 picks a pattern unrelated to other nodes'; the view's seed still changes it",
);
pub(super) const WARP: Param =
    Param::new("warp", "", ParamKind::Inputs, "moves the position along x, y and z by (value - 0.5) * warp_strength");
pub(super) const WARP_STRENGTH: Param =
    Param::new("warp_strength", "1", ParamKind::Input, "how far warp moves it, in cells of the view")
        .applying(Applies::With("warp"));

/// Those that every field has.
pub(super) const OF_A_FIELD: [Param; 6] = [FREQUENCY, ROTATION, SEED, WARP, WARP_STRENGTH, AXES];

/// Where a node is, as its keys have it.
pub(super) struct Placing {
    pub position: PositionId,
    transform: Transform,
    /// How far it is moved along each axis for a strength of 1, and the strength.
    warp: Option<([Id; 3], Id)>,
}

impl Args<'_> {
    /// The terms of a key that has one for each of 2 or 3 axes, or one vector.
    pub(super) fn for_each_axis(&mut self, name: &str, advice: &str) -> Checked<Option<Vec<Id>>> {
        let Some(entry) = self.given(name) else { return Ok(None) };
        match &self.scope.signals(entry)?[..] {
            [vector] if (2..=3).contains(&vector.channels.len()) => Ok(Some(vector.channels.clone())),
            each @ ([_, _] | [_, _, _]) => {
                each.iter().map(|it| one_channel(entry, it)).collect::<Checked<_>>().map(Some)
            }
            _ => fault!(entry.span, "{name} needs a node for each axis, as in [\"a\", \"b\"], or one vector; {advice}"),
        }
    }

    pub(super) fn placing(&mut self, offset: [f64; 3]) -> Checked<Placing> {
        let rotation = self.given("rotation").map(|_| self.number("rotation")).transpose()?;
        let transform = Transform { offset, rotation, frequency: self.vector("frequency", None)? };
        let (warp, strength) = (self.for_each_axis("warp", "0.5 leaves an axis alone")?, self.scalar("warp_strength")?);
        if let Some(note) = warp.as_ref().and_then(|warp| same_noise(&self.scope.graph, warp)) {
            self.note(&note);
        } else if warp.is_none() && self.given("warp_strength").is_some() {
            self.note("warp_strength is not used: there is no warp");
        }

        let graph = &mut self.scope.graph;
        let (view, index) = (graph.position(Position::View), graph.transforms.len());
        graph.transforms.push(transform);
        let from = graph.position(Position::Exact { from: view, step: ExactStep::Transform(index) });
        let Some(warp) = warp else { return Ok(Placing { position: from, transform, warp: None }) };
        let half = graph.constant(0.5);
        let moved = [0, 1, 2].map(|axis| graph.call(Func::Sub, &[*warp.get(axis).unwrap_or(&half), half]));
        // The warp comes first, so it is turned and scaled to match.
        let by = graph.transform_vector(index, moved, strength);
        Ok(Placing {
            position: graph.position(Position::Displaced { from, by }),
            transform,
            warp: Some((moved, strength)),
        })
    }

    /// Places a field that was built of terms at the view's position, and returns the output that the node names.
    pub(super) fn offer_placed(&mut self, placement: Placement, outputs: Vec<(&str, Signal)>) -> Checked<Signal> {
        let of = Outputs::listed(format!("{} output", self.node.info.name), outputs).into();
        self.scope.placements.push(placement);
        self.offer_and_pick(Outputs::Placed { of, placement: self.scope.placements.len() - 1 })
    }
}

impl Placing {
    /// For a part of the graph. Its coordinates are linear in the view's, which keeps them exact far out.
    pub fn placement(&self, graph: &mut Graph) -> Placement {
        let Transform { offset, rotation, frequency } = self.transform;
        let xyz = graph.math(|math| {
            let mut at = [0, 1, 2].map(|axis| {
                let plain = math.coordinate(axis) + math.constant(offset[axis]);
                self.warp.map_or(plain, |(moved, strength)| plain + math.of(moved[axis]) * math.of(strength))
            });
            if rotation.is_some() {
                let turned = Expr::turned([at[0], at[1]], self.transform.turn().map(|by| math.constant(by)));
                at[..2].copy_from_slice(&turned);
            }
            let [x, y, z] = [0, 1, 2].map(|axis| at[axis] * math.constant(frequency[axis]));
            [x.id, y.id, math.in_space(Space::ThreeD, z, 0.0).id]
        });
        Placement::new(graph, self.position, xyz, frequency[0].max(frequency[1]))
    }
}

/// A warning, if two axes are moved by one pattern.
fn same_noise(graph: &Graph, warp_terms: &[Id]) -> Option<String> {
    let pattern = |id: Id| {
        let Term::Field { evaluation, output, channel } = graph.terms[id] else { return None };
        let Evaluation { node, position } = graph.evaluations[evaluation];
        let FieldNode { field, seed, .. } = &graph.field_nodes[node];
        let transforms = graph.transforms_to(position).map(|index| graph.transforms[index]);
        let transforms: Vec<_> =
            transforms.map(|transform| (transform.offset, transform.turn(), transform.frequency)).collect();
        Some((
            field.to_string(),
            *seed,
            transforms,
            output,
            channel,
            graph.world_index(position),
            graph.displacement(position).is_some(),
        ))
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
