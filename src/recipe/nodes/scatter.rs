//! `scatter`: copies of its input, each with its own place, size and turn. A pixel loops over those that could reach it.

use std::f64::consts::FRAC_1_SQRT_2;

use super::lattice::{Axis, Neighbour, Points};
use super::placing::{FREQUENCY, SEED};
use super::{Args, NodeInfo, input};
use crate::document::{Checked, fault};
use crate::fields::param::{Bounds, Param, ParamKind, Value, number};
use crate::graph::{Expr, Id, Math, Placement, World};
use crate::names::named_enum;
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::{Kind, Signal};

named_enum! {
    enum Combine as "way to combine" {
        Max = "max",
        Add = "add",
        Top = "top",
    }
}

const OUTPUTS: &[&str] = &["value", "cell", "uv", "mask"];

const fn ends(min: f64, max: f64) -> ParamKind {
    ParamKind::Vector { bounds: Bounds::new(min, max), min_len: 1 }
}

pub(super) fn scatter() -> NodeInfo {
    let params = vec![
        input(
            "input",
            "one copy, which sees x and y from -0.5 to 0.5, and its own id; it is there where its last channel is above 0",
        ),
        Param::new(
            "output",
            OUTPUTS[0],
            ParamKind::Choice(OUTPUTS),
            "value: the copies together; cell: the winning copy's id; uv: the place in it, from 0 to 1; mask: 1 where there is one",
        ),
        FREQUENCY,
        SEED,
        Param::new("jitter", "1", number(0.0, 1.0), "how far copies stray from their cells' centres"),
        Param::new("count", "1", ParamKind::Integer(Bounds::new(1.0, 16.0)), "the copies in each cell"),
        Param::new("size", "1", ends(0.01, 8.0), "a copy's width in the node's cells, or the least and the most"),
        Param::new("turn", "0", ends(-360.0, 360.0), "how far a copy is turned, in degrees, or the least and the most"),
        Param::new("density", "1", ParamKind::Input, "each copy's chance of being there, read at its centre"),
        Param::new(
            "combine",
            "max",
            ParamKind::Choice(Combine::NAMES),
            "max keeps the copy whose last channel is greatest, add sums them, and top keeps the one with the greatest id",
        ),
    ];
    NodeInfo { name: "scatter", summary: "copies of its input, strewn at random, which may overlap", params, build }
}

struct Settings {
    frequency: [f64; 3],
    seed: i64,
    jitter: f64,
    count: f64,
    size: [f64; 2],
    turn: [f64; 2],
    density: Option<Id>,
    combine: Combine,
}

fn least_and_most(args: &mut Args, name: &str) -> Checked<[f64; 2]> {
    match args.value(name)? {
        Value::Vector(ends) if ends.len() <= 2 && ends.is_sorted() => Ok([ends[0], ends[ends.len() - 1]]),
        other => {
            fault!(args.entry(name)?.span, "{name} is one number, or the least and then the most, and not {other}")
        }
    }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let mut input = args.scope.signal(&*args.entry("input")?)?;
    if input.is_spatial {
        input.channels.truncate(2);
    }
    let settings = Settings {
        frequency: args.vector("frequency", None)?,
        seed: args.seed()?,
        jitter: args.number("jitter")?,
        count: args.number("count")?,
        size: least_and_most(args, "size")?,
        turn: least_and_most(args, "turn")?,
        density: args.given("density").map(|_| args.scalar("density")).transpose()?,
        combine: args.choice("combine")?,
    };
    let outputs = args.scope.graph.math(|math| outputs(math, &input, &settings));
    args.offer_and_pick(Outputs::listed("scatter output", OUTPUTS.iter().copied().zip(outputs)))
}

fn outputs(math: Math, input: &Signal, settings: &Settings) -> [Signal; 4] {
    let &Settings { frequency, seed, jitter, count, size: sizes, turn, density, combine } = settings;
    let axes = [0, 1].map(|axis| Axis::new(math, axis, frequency[axis], 1.0));
    // A turned square reaches as far as its corners.
    let reach = sizes[1] * if turn == [0.0; 2] { 0.5 } else { FRAC_1_SQRT_2 };
    let point = Neighbour::new(math, axes, Points { seed, count, jitter, reach });
    let (lap, offset, [largeness, turning, id, luck]) = (point.lap, point.offset, point.randoms());
    let between = |[least, most]: [f64; 2], share: Expr| math.constant(least).mix(math.constant(most), share);
    let (size, angle) = (between(sizes, largeness), between(turn, turning).radians());
    let is_near = Expr::dot(&offset, &offset).at_most(size * size * 0.5).hidden_step();

    let [x, y] = Expr::turned(offset, [angle.cos(), angle.sin()]).map(|part| part / size);
    let mut is_there = x.abs().max(y.abs()).less(0.5).hidden_step();
    if let Some(density) = density {
        let to_centre = [0, 1].map(|axis| (-offset[axis] / axes[axis].frequency).id);
        let at_centre = math.with(|graph| Placement::moved(graph, to_centre).within(lap.id).term(graph, density));
        is_there = is_there * luck.less(math.of(at_centre)).hidden_step();
    }
    let (uv, zoom) = ([x + 0.5, y + 0.5], 2.0 * frequency[0].max(frequency[1]) / (sizes[0] + sizes[1]));
    let copy = math.with(|graph| {
        let placement =
            Placement::in_world(graph, World { dims: 2, tiles: false, is_sphere: false, zoom }, &[x.id, y.id]);
        input.placed(graph, &mut placement.within(lap.id).of_copy(id.id, uv.map(|part| part.id)))
    });

    let channels: Vec<_> = copy.channels.iter().map(|&channel| math.of(channel)).collect();
    let cover = match channels[..] {
        [red, green, blue] if input.kind == Kind::Color => red.max(green).max(blue),
        _ => channels[channels.len() - 1],
    };
    let cover = is_there.pick(cover, 0.0);
    let covers = (-cover).less(0.0);
    let rank = if combine == Combine::Top { covers * (id + 1.0) } else { cover };
    let of_winner = |value: Expr<'_>| math.of(value.id).fold([lap, is_near], Some(rank));
    let value = channels.iter().map(|&channel| match combine {
        Combine::Add => covers.hidden_step().pick(channel, 0.0).fold([lap, is_near], None).id,
        Combine::Max | Combine::Top => of_winner(channel).id,
    });
    [
        Signal::new(value.collect(), if input.kind == Kind::Color { Kind::Color } else { Kind::Data }),
        Signal::scalar(of_winner(id).shown_step().id),
        Signal::new(uv.map(|part| of_winner(part).id).into(), Kind::Data),
        Signal::new(vec![of_winner(math.literal(1.0)).shown_step().id], Kind::Mask),
    ]
}
