//! `gabor`: a sum of small patches of waves, each with its own place, direction and phase.

use std::f64::consts::{PI, TAU};

use super::lattice::{Axis, Neighbour, Points};
use super::{Args, NodeInfo, placing};
use crate::document::Checked;
use crate::fields::param::{Param, ParamKind};
use crate::graph::{Expr, Id, Math};
use crate::recipe::signal::{Kind, Signal};

const OUTPUTS: &[&str] = &["value", "phase", "strength"];
/// Patches in a cell. With fewer, there would be bald spots.
const COUNT: f64 = 2.0;

pub(super) fn gabor() -> NodeInfo {
    let input = |name, default, help| Param::new(name, default, ParamKind::Input, help);
    let own = [
        Param::new(
            "output",
            OUTPUTS[0],
            ParamKind::Choice(OUTPUTS),
            "value: the waves, from 0 to 1; phase: how far through a wave it is, from 0 to 1, which gives stripes of even contrast; strength: their height, from 0 where stripes fork to 1",
        ),
        input("direction", "0", "the way across the waves, in degrees anticlockwise from x"),
        input("spread", "0", "0 is that one direction, and 1 is all of them"),
        input("waves", "3", "the waves in a cell"),
        input("shift", "0", "moves the waves along, by this many of them; `phase` makes a loop"),
    ];
    NodeInfo {
        name: "gabor",
        summary: "ripples of one wavelength and a chosen direction, for sand, grain and brushed metal",
        params: [&own[..], &placing::OF_A_FIELD].concat(),
        build,
    }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let (seed, keys) = (
        args.seed()?,
        [args.scalar("direction")?, args.scalar("spread")?, args.scalar("waves")?, args.scalar("shift")?],
    );
    // They are read at the view's position, whatever the node's own is.
    let mut placement = args.placing([0.0; 3])?.placement(&mut args.scope.graph);
    let outputs = args.scope.graph.math(|math| {
        let keys = keys.map(|id| math.with(|graph| placement.leaving(graph, id)));
        outputs(math, seed, keys)
    });
    args.offer_placed(placement, OUTPUTS.iter().copied().zip(outputs).collect())
}

fn outputs(math: Math, seed: i64, keys: [Id; 4]) -> [Signal; 3] {
    let [direction, spread, waves, shift] = keys.map(|id| math.of(id));
    let axes = [0, 1].map(|axis| Axis::new(math, axis, 1.0, 1.0));
    let point = Neighbour::new(math, axes, Points { seed, count: COUNT, jitter: 1.0, reach: 1.0 });
    let (lap, offset, [turn, start]) = (point.lap, point.offset, point.randoms());
    let square = Expr::dot(&offset, &offset);
    let (is_near, fall) = (square.less(1.0).hidden_step(), (1.0 - square).max(0.0));

    let angle = direction.radians() + (turn - 0.5) * PI * spread;
    let along = offset[0] * angle.cos() - offset[1] * angle.sin();
    let phase = (along * waves + start - shift.fract()) * TAU;
    let [real, imaginary] = [phase.cos(), phase.sin()].map(|wave| (wave * fall * fall).fold([lap, is_near], None));
    // The sum's deviation is 0.79. This brings it between 0 and 1 with no crease.
    let value = real * 0.5 / (real * real + 2.0).sqrt() + 0.5;
    let power = real * real + imaginary * imaginary;
    [value, imaginary.atan2(real) / TAU + 0.5, (power / (power + 1.0)).sqrt()]
        .map(|output| Signal::new(vec![output.id], Kind::Height))
}
