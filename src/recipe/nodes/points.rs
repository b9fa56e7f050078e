//! `points`: places that keep their distance, as a picture. `plan/sites.rs` lists the same ones.

use super::lattice::Axis;
use super::placing::SEED;
use super::{Args, NodeInfo, axes};
use crate::document::Checked;
use crate::fields::param::{Param, ParamKind, number};
use crate::graph::{Expr, Id, Math, Number, Placement, Position};
use crate::hash::poisson;
use crate::recipe::outputs::Outputs;
use crate::recipe::scope::PointSet;
use crate::recipe::signal::{Kind, Signal};

const OUTPUTS: &[&str] = &["distance", "cell", "density"];

pub(super) fn points() -> NodeInfo {
    let params = vec![
        Param::new(
            "output",
            OUTPUTS[0],
            ParamKind::Choice(OUTPUTS),
            "distance: cells to the nearest point, up to the spacing; cell: that point's random value, or 0 with none so near; density: as it is given",
        ),
        Param::new("spacing", "1", number(1e-4, 1e4), "the least distance between two, in cells"),
        Param::new("density", "1", ParamKind::Input, "each point's chance of being kept, read at the point"),
        SEED,
        axes::AXES,
    ];
    NodeInfo { name: "points", summary: "places that keep their distance, for trees and rocks", params, build }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let (spacing, seed, density) = (args.number("spacing")?, args.seed()?, args.scalar("density")?);
    if args.scope.outer.is_empty() {
        args.scope.point_sets.push(PointSet { node: args.node.entry.key.clone(), spacing, seed });
    }
    let [distance, cell] = args.scope.graph.math(|math| nearest(math, spacing, seed, density));
    let signals = [
        Signal { range: [0.0, spacing].map(Number::Constant), ..Signal::new(vec![distance], Kind::Height) },
        Signal::scalar(cell),
        Signal::scalar(density),
    ];
    args.offer_and_pick(Outputs::listed("points output", OUTPUTS.iter().copied().zip(signals)))
}

/// One axis of the lattice, and its period if that is the image's or else 0.
fn axis(math: Math, axis: usize, spacing: f64) -> (Axis, Expr) {
    let position = math.with(|graph| graph.position(Position::View));
    let cells = math.number(Number::PointCells { position, axis, spacing });
    // The points are not stretched with the lattice, so there is no repeat to tell of.
    let length = math.number(Number::Tile { position, axis, repeat: 1e-9 });
    let frequency = cells.pick(cells / length, math.constant(poisson::frequency(spacing)));
    let period = cells.pick(cells, f64::from(poisson::ENDLESS_PERIOD));
    (Axis { position: math.coordinate(axis) * frequency, frequency, period }, cells)
}

/// The distance and the cell. The point, if there is one, is in the 5 by 5 cells around.
fn nearest(math: Math, spacing: f64, seed: i64, density: Id) -> [Id; 2] {
    let (axes, lap) = ([0, 1].map(|n| axis(math, n, spacing)), math.constant(25.0).laps());
    let (seed, spacing, [row, column]) = (math.number(Number::Seed(seed)), math.constant(spacing), lap.div_rem(5.0));
    let steps = [column - 2.0, row - 2.0];
    let cell = [0, 1].map(|n| axes[n].0.beside(steps[n]));
    let strength = seed.hash(cell[0]).hash(cell[1]);
    let to_point = [0, 1].map(|n| (steps[n] + strength.hash(n as f64) - axes[n].0.fraction()) / axes[n].0.frequency);
    let nearness = spacing - Expr::length(&to_point);

    let packed = [0, 1].map(|n| axes[n].1.pick(-(axes[n].1 * f64::from(poisson::PERIOD_LIMIT) + cell[n]), cell[n]));
    let stays = packed[0].stays(packed[1], (-nearness).less(0.0).hidden_step().pick(seed, -1.0));
    let density =
        math.with(|graph| Placement::moved(graph, to_point.map(|part| part.id)).within(lap.id).term(graph, density));
    let rank = strength.hash(2.0).less(math.of(density)).hidden_step().pick(nearness, 0.0);
    let of_nearest = |value: Expr<'_>| math.of(value.id).fold([lap, stays], Some(rank));
    [(spacing - of_nearest(rank)).id, of_nearest(strength.hash(3.0)).shown_step().id]
}
