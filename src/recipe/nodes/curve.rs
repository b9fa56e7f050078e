//! `curve`: a value reshaped through points, or into terraces.

use super::{Args, NodeInfo, input};
use crate::document::Checked;
use crate::fields::param::{Applies, Bounds, Param, ParamKind, number};
use crate::graph::{Func, Graph, Id};
use crate::names::named_enum;
use crate::recipe::functions::rise;
use crate::recipe::scope::Scope;
use crate::recipe::signal::Signal;

named_enum! {
    pub(super) enum Interpolation as "interpolation" {
        Linear = "linear",
        Smooth = "smooth",
        Constant = "constant",
    }
}

pub(super) const INTERPOLATION: Param = Param::new(
    "interpolation",
    "linear",
    ParamKind::Choice(Interpolation::NAMES),
    "smooth has no corners and never overshoots; constant holds each value until the next",
)
.applying(Applies::Without("terraces"));

pub(super) fn curve() -> NodeInfo {
    NodeInfo {
        name: "curve",
        summary: "a value reshaped through points, or into terraces",
        params: vec![
            input("input", "the value"),
            Param::new(
                "points",
                "",
                ParamKind::Points,
                "the result at each input; the ends carry on level beyond them",
            )
            .replacing(&["terraces", "riser"])
            .switched_on_at("[[0, 0], [0.5, 0.5], [1, 1]]"),
            INTERPOLATION,
            Param::new(
                "terraces",
                "",
                ParamKind::Number(Bounds::new(0.001, 1e4)),
                "in place of points: steps between 0 and 1",
            )
            .replacing(&["points", "interpolation"])
            .switched_on_at("6"),
            Param::new(
                "riser",
                "0.25",
                number(0.0, 1.0),
                "the share of each terrace that climbs to the next; 0 is a cliff",
            )
            .applying(Applies::Without("points")),
        ],
        build: |args| {
            [("terraces", "points"), ("riser", "points"), ("interpolation", "terraces")]
                .into_iter()
                .try_for_each(|(name, other)| args.exclude(name, other))?;
            let input = args.scalar("input")?;
            Ok(Signal::scalar(if args.given("terraces").is_some() {
                terraces(args, input)?
            } else {
                through_points(args, input)?
            }))
        },
    }
}

/// How far `x` has come from one position to the next, from 0 to 1.
pub(super) fn share(graph: &mut Graph, interpolation: Interpolation, x: Id, ends: [f64; 2]) -> Id {
    let ends = ends.map(|end| graph.constant(end));
    match interpolation {
        Interpolation::Linear => rise(graph, Func::Rise, x, ends),
        Interpolation::Smooth => rise(graph, Func::SmoothRise, x, ends),
        Interpolation::Constant => graph.call(Func::AtMost, &[ends[1], x]),
    }
}

fn through_points(args: &mut Args, input: Id) -> Checked<Id> {
    let entry = args.given("points").ok_or_else(|| args.needs("`points` or `terraces`"))?;
    let points = args.pairs(entry, "[[0, 0], [0.5, 0.2], [1, 1]]", Scope::constant)?;
    let interpolation = args.choice("interpolation")?;
    let slopes: Vec<_> =
        points.windows(2).map(|pair| Func::Div.apply([pair[1].1 - pair[0].1, pair[1].0 - pair[0].0, 0.0])).collect();
    let graph = &mut args.scope.graph;
    let mut result = graph.constant(points[0].1);
    for (n, pair) in points.windows(2).enumerate() {
        let ends = [pair[0].0, pair[1].0];
        let share = if interpolation == Interpolation::Smooth {
            // A cubic whose slope at each point is the harmonic mean of those on its two sides, here over this span's.
            let tangent = |beside: Option<&f64>| match beside {
                Some(beside) if beside * slopes[n] > 0.0 => 2.0 * beside / (beside + slopes[n]),
                _ => 0.0,
            };
            let [start, end] = [n.wrapping_sub(1), n + 1].map(|beside| tangent(slopes.get(beside)));
            let t = share(graph, Interpolation::Linear, input, ends);
            let [first, rest @ ..] =
                [start + end - 2.0, 3.0 - 2.0 * start - end, start, 0.0].map(|term| graph.constant(term));
            rest.into_iter().fold(first, |sum, term| graph.call(Func::MulAdd, &[sum, t, term]))
        } else {
            share(graph, interpolation, input, ends)
        };
        let next = graph.constant(pair[1].1);
        result = graph.call(Func::Mix, &[result, next, share]);
    }
    Ok(result)
}

fn terraces(args: &mut Args, input: Id) -> Checked<Id> {
    let (count, riser) = (args.number("terraces")?, args.number("riser")?);
    let has_cliffs = riser == 0.0;
    let graph = &mut args.scope.graph;
    let [count, each, riser, zero] = [count, 1.0 / count, riser, 0.0].map(|value| graph.constant(value));
    // The next terrace's number, less how much of the climb to it is left. It is continuous where the floor jumps.
    let level = graph.call(Func::Mul, &[input, count]);
    let below = graph.call(Func::Floor, &[level]);
    if !has_cliffs {
        graph.hide_step(below);
    }
    let one = graph.constant(1.0);
    let above = graph.call(Func::Add, &[below, one]);
    let to_go = graph.call(Func::Sub, &[above, level]);
    let left = rise(graph, Func::SmoothRise, to_go, [zero, riser]);
    let level = graph.call(Func::Sub, &[above, left]);
    Ok(graph.call(Func::Mul, &[level, each]))
}
