//! `blend`: two colours, mixed by a mask.

use super::{Args, NodeInfo, input};
use crate::document::Checked;
use crate::fields::param::{Param, ParamKind};
use crate::graph::{Func, Graph, Id};
use crate::names::named_enum;
use crate::recipe::functions::one_minus;
use crate::recipe::signal::{Kind, Signal};

named_enum! {
    enum Mode as "mode" {
        Mix = "mix",
        Multiply = "multiply",
        Screen = "screen",
        Overlay = "overlay",
        Add = "add",
    }
}

pub(super) fn blend() -> NodeInfo {
    NodeInfo {
        name: "blend",
        summary: "two colours, mixed by a mask",
        params: vec![
            input("a", "the colour where the mask is 0"),
            input("b", "the colour where it is 1"),
            Param::new("mask", "1", ParamKind::Input, "how much of b there is; it is clamped to 0-1"),
            Param::new("mode", "mix", ParamKind::Choice(Mode::NAMES), "what b does to a, as in a paint program"),
        ],
        build,
    }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let (a, b) = (args.scope.color(&*args.entry("a")?)?, args.scope.color(&*args.entry("b")?)?);
    let (mask, mode) = (args.scalar("mask")?, args.choice("mode")?);
    let graph = &mut args.scope.graph;
    let (zero, one) = (graph.constant(0.0), graph.constant(1.0));
    let share = graph.call(Func::Clamp, &[mask, zero, one]);
    let channel = |n: usize| {
        let [a, b] = [&a, &b].map(|color| *color.get(n).unwrap_or(&one));
        let b = if n < 3 { paint(graph, mode, a, b) } else { b };
        graph.call(Func::Mix, &[a, b, share])
    };
    Ok(Signal::new((0..a.len().max(b.len())).map(channel).collect(), Kind::Color))
}

fn paint(graph: &mut Graph, mode: Mode, a: Id, b: Id) -> Id {
    match mode {
        Mode::Mix => b,
        Mode::Add => graph.call(Func::Add, &[a, b]),
        Mode::Multiply => graph.call(Func::Mul, &[a, b]),
        Mode::Screen => {
            let room = one_minus(graph, a);
            graph.call(Func::MulAdd, &[room, b, a])
        }
        Mode::Overlay => {
            // a + (2b − 1) · min(a, 1 − a): multiply below a half and screen above, each doubled.
            let (room, dark) = (one_minus(graph, a), one_minus(graph, b));
            let (reach, signed) = (graph.call(Func::Min, &[a, room]), graph.call(Func::Sub, &[b, dark]));
            graph.call(Func::MulAdd, &[signed, reach, a])
        }
    }
}
