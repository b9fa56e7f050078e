//! `blend`: one colour laid over another through a mask, as the W3C's "Compositing and Blending" defines source-over.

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
        summary: "one colour laid over another through a mask",
        params: vec![
            input("a", "the colour beneath; the result has alpha if this does"),
            input("b", "the colour on top; where it is transparent, a shows"),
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
    let mut clamped = |id: &Id| graph.call(Func::Clamp, &[*id, zero, one]);
    let (mask, beneath, on_top) = (clamped(&mask), a.get(3).map(&mut clamped), b.get(3).map(&mut clamped));
    let cover = on_top.map_or(mask, |on_top| graph.call(Func::Mul, &[mask, on_top]));
    let alpha = beneath.map(|beneath| graph.call(Func::Mix, &[beneath, one, cover]));
    let share = alpha.map_or(cover, |alpha| graph.call(Func::Div, &[cover, alpha]));
    let channel = |n: usize| {
        let painted = paint(graph, mode, a[n], b[n]);
        // Where there is nothing beneath it, b keeps its own colour.
        let painted = match beneath {
            Some(beneath) if painted != b[n] => graph.call(Func::Mix, &[b[n], painted, beneath]),
            _ => painted,
        };
        graph.call(Func::Mix, &[a[n], painted, share])
    };
    Ok(Signal::new((0..3).map(channel).chain(alpha).collect(), Kind::Color))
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
