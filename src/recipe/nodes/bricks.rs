//! `bricks`: rectangles laid in a bond.

use super::lattice::Axis;
use super::{Args, NodeInfo, placing};
use crate::document::Checked;
use crate::fields::param::{Bounds, Param, ParamKind, number};
use crate::graph::{Expr, Math, Number};
use crate::names::named_enum;
use crate::recipe::signal::{Kind, Signal};

named_enum! {
    enum Bond as "bond" {
        Running = "running",
        Herringbone = "herringbone",
        Basket = "basket",
    }
}

const OUTPUTS: &[&str] = &["edge", "cell", "uv", "to_point", "size"];

pub(super) fn bricks() -> NodeInfo {
    let own = [
        Param::new(
            "output",
            OUTPUTS[0],
            ParamKind::Choice(OUTPUTS),
            "edge: cells to the brick's outline; cell: its random value; uv: the place along and across it, from 0 at its top left to 1; \
             to_point: its middle less the position; size: its length and height",
        ),
        Param::new(
            "bond",
            "running",
            ParamKind::Choice(Bond::NAMES),
            "how they are laid; the last two round the aspect",
        ),
        Param::new("aspect", "2", number(0.25, 64.0), "a brick is 1 cell long, and 1/aspect high"),
        Param::new(
            "shift",
            "0.5",
            number(0.0, 1.0),
            "in a running bond: how far each row is from the one above, in bricks",
        ),
        Param::new("shift_jitter", "0", number(0.0, 1.0), "in a running bond: how far each row is moved at random"),
        Param::new("length_jitter", "0", number(0.0, 1.0), "in a running bond: how much the bricks' lengths differ"),
        Param::new(
            "variant",
            "0",
            ParamKind::Integer(Bounds::new(0.0, 255.0)),
            "for output=cell: picks another random value",
        ),
    ];
    NodeInfo {
        name: "bricks",
        summary: "rectangles laid in a bond, for walls, floors and planks",
        params: [&own[..], &placing::OF_A_FIELD].concat(),
        build,
    }
}

/// The keys that only a running bond has.
#[derive(Clone, Copy, Default)]
struct Running {
    shift: f64,
    shift_jitter: f64,
    length_jitter: f64,
}

/// The brick that a position is in.
struct Brick<'m> {
    /// A random number that is its own.
    key: Expr<'m>,
    /// The position along and across it, from 0 to 1.
    uv: [Expr<'m>; 2],
    size: [Expr<'m>; 2],
    /// Whether its length runs along y.
    is_upright: Expr<'m>,
}

fn build(args: &mut Args) -> Checked<Signal> {
    let (bond, seed, variant): (Bond, _, _) = (args.choice("bond")?, args.seed()?, args.number("variant")?);
    let mut aspect = args.number("aspect")?;
    let mut keys = Running {
        shift: args.number("shift")?,
        shift_jitter: args.number("shift_jitter")?,
        length_jitter: args.number("length_jitter")?,
    };
    if bond != Bond::Running {
        (aspect, keys) = (aspect.round().max(1.0), Running::default());
    }
    let (longest, height) = (1.0 + keys.length_jitter, 1.0 / aspect);
    let outputs = args.scope.graph.math(|math| {
        let seed = math.number(Number::Seed(seed));
        let Brick { key, uv, size, is_upright } = match bond {
            Bond::Running => running(math, seed, aspect, keys),
            Bond::Herringbone => herringbone(math, seed, aspect),
            Bond::Basket => basket(math, seed, aspect),
        };
        let [along, across] = [0, 1].map(|n| (0.5 - uv[n]) * size[n]);
        let edge = (size[0] * 0.5 - along.abs()).min(size[1] * 0.5 - across.abs());
        let signal = |parts: &[Expr], range: [f64; 2]| Signal {
            range: range.map(Number::Constant),
            ..Signal::new(
                parts.iter().map(|part| part.id).collect(),
                if parts.len() == 1 { Kind::Height } else { Kind::Data },
            )
        };
        let (to_point, most) = ([is_upright.pick(across, along), is_upright.pick(along, across)], longest.max(height));
        [
            signal(&[edge], [0.0, longest.min(height) / 2.0]),
            signal(&[key.hash(math.constant(variant)).shown_step()], [0.0, 1.0]),
            signal(&uv, [0.0, 1.0]),
            signal(&to_point, [-most / 2.0, most / 2.0]),
            signal(&size, [0.0, most]),
        ]
    });
    let placement = args.placing([0.0; 3])?.placement(&mut args.scope.graph);
    args.offer_placed(placement, OUTPUTS.iter().copied().zip(outputs).collect())
}

fn running<'m>(
    math: Math<'m>,
    seed: Expr<'m>,
    aspect: f64,
    Running { shift, shift_jitter, length_jitter }: Running,
) -> Brick<'m> {
    // A seamless image has whole repeats of the bond if those are short, and otherwise a shift that fits its rows.
    let repeats_after = |rows: &f64| (rows * shift - (rows * shift).round()).abs() < 0.01;
    let rows = Axis::new(math, 1, aspect, (1..=8).map(f64::from).find(repeats_after).unwrap_or(1.0));
    let shifted = rows.whole() * ((math.constant(shift) * rows.period).round() / rows.period);
    let row_key = seed.hash(rows.cell());
    let strayed = (row_key.hash(-1.0) - 0.5) * math.constant(shift_jitter);
    // Each of these cells has one joint, near its middle.
    let joints = Axis::new(math, 0, 1.0, 1.0).moved(0.5 - (shifted - shifted.floor().hidden_step())).moved(strayed);
    let joint = |cell: Expr<'m>| (row_key.hash(cell).hash(-1.0) - 0.5) * math.constant(length_jitter) + 0.5;

    let (at, own) = (joints.fraction(), joint(joints.cell()));
    let is_before = at.less(own).hidden_step();
    let side = 1.0 - is_before * 2.0;
    let other = joint(joints.beside(side)) + side;
    let (start, length) = (is_before.pick(other, own), (other - own).abs());
    Brick {
        key: row_key.hash(joints.beside(-is_before)),
        uv: [(at - start) / length, rows.fraction()],
        size: [length, math.constant(1.0 / aspect)],
        is_upright: math.literal(0.0),
    }
}

/// On a lattice of squares as wide as a brick, each diagonal is one part of the lying or of the upright bricks.
fn herringbone<'m>(math: Math<'m>, seed: Expr<'m>, aspect: f64) -> Brick<'m> {
    let ([x, y], squares) = ([0, 1].map(|axis| Axis::new(math, axis, aspect, 2.0 * aspect)), math.constant(aspect));
    let diagonal = (x.cell() - y.cell()).modulo(squares * 2.0);
    let is_upright = squares.at_most(diagonal).hidden_step();
    // The squares of the brick that come before this one.
    let before = is_upright.pick(squares * 2.0 - 1.0 - diagonal, diagonal);
    let [along, across] = along_and_across(is_upright, [x, y]);
    Brick {
        key: seed.hash(x.beside(is_upright.pick(0.0, -before))).hash(y.beside(is_upright.pick(-before, 0.0))),
        uv: [(before + along) / squares, across],
        size: [math.literal(1.0), 1.0 / squares],
        is_upright,
    }
}

/// Each cell is a square of bricks, which lie the other way in its neighbours.
fn basket<'m>(math: Math<'m>, seed: Expr<'m>, aspect: f64) -> Brick<'m> {
    let ([x, y], count) = ([0, 1].map(|axis| Axis::new(math, axis, 1.0, 2.0)), math.constant(aspect));
    let is_upright = (x.cell() + y.cell()).modulo(2.0);
    let [fine_x, fine_y] = [x, y].map(|axis| Axis { position: axis.position * count, period: count, ..axis });
    let nth = is_upright.pick(fine_x.cell(), fine_y.cell());
    Brick {
        key: seed.hash(x.cell()).hash(y.cell()).hash(nth),
        uv: [along_and_across(is_upright, [x, y])[0], along_and_across(is_upright, [fine_x, fine_y])[1]],
        size: [math.literal(1.0), 1.0 / count],
        is_upright,
    }
}

fn along_and_across<'m>(is_upright: Expr<'m>, axes: [Axis<'m>; 2]) -> [Expr<'m>; 2] {
    let [x, y] = axes.map(Axis::fraction);
    [is_upright.pick(y, x), is_upright.pick(x, y)]
}
