//! `normal` and `slope`: a value taken as a height, and evaluated again a little way along x and along y.

use super::{Args, NodeInfo, input};
use crate::document::Checked;
use crate::fields::param::{Param, number};
use crate::graph::{Func, Id, PROBE_CELLS};
use crate::recipe::functions::length;
use crate::recipe::signal::{Kind, Signal};

const PARAMS: [Param; 2] = [
    input("input", "the height"),
    Param::new("relief", "1", number(-1e4, 1e4), "the height, in cells of the view, of an input of 1"),
];

pub(super) fn normal() -> NodeInfo {
    NodeInfo {
        name: "normal",
        summary: "the unit normal of a height: x to the right, y up the image, z out of it",
        params: PARAMS.into(),
        build: |args| {
            let [x, y] = slopes(args, [-1.0, 1.0])?;
            let graph = &mut args.scope.graph;
            let one = graph.constant(1.0);
            let length = length(graph, &[one, x, y]);
            let z = graph.call(Func::Div, &[one, length]);
            Ok(Signal::new(vec![graph.call(Func::Mul, &[x, z]), graph.call(Func::Mul, &[y, z]), z], Kind::Normal))
        },
    }
}

pub(super) fn slope() -> NodeInfo {
    NodeInfo {
        name: "slope",
        summary: "the steepness of a height, as rise over run: 0 is flat and 1 is 45 degrees",
        params: PARAMS.into(),
        build: |args| {
            let slopes = slopes(args, [1.0; 2])?;
            Ok(Signal::scalar(length(&mut args.scope.graph, &slopes)))
        },
    }
}

/// Rise over run along x and y, each times its sign.
fn slopes(args: &mut Args, signs: [f64; 2]) -> Checked<[Id; 2]> {
    let (height, relief) = (args.scalar("input")?, args.adjustable_number("relief")?);
    let graph = &mut args.scope.graph;
    args.scope.reliefs.extend(graph.value(relief).map(|relief| (height, relief)));
    Ok([0, 1].map(|axis| {
        let further = graph.probe(height, axis);
        let rise = graph.call(Func::Sub, &[further, height]);
        let runs = graph.constant(signs[axis] / PROBE_CELLS);
        let per_run = graph.call(Func::Mul, &[relief, runs]);
        graph.call(Func::Mul, &[rise, per_run])
    }))
}
