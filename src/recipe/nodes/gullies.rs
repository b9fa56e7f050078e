//! `gullies`: the look of erosion, at any point and with no neighbours.
//!
//! Each octave is a wave that runs across the slope, so that its troughs run downhill. Every lattice point starts one at a
//! random phase, and the four around a position are blended. On each flank of a trough the way downhill has turned toward
//! it, and the next octave follows that, which makes the branches.
//!
//! Only that angle passes from one octave to the next. Carrying the whole slope would magnify rounding several times in
//! each octave, and no tolerance would hold.

use std::f64::consts::TAU;

use super::lattice::Axis;
use super::placing::SEED;
use super::{Args, NodeInfo, input, surface};
use crate::document::Checked;
use crate::fields::param::{Bounds, Param, ParamKind, number};
use crate::graph::{Expr, Id, Math, Number};
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::{Kind, Signal};

const OUTPUTS: &[&str] = &["height", "crease"];
/// Waves in a cell. With more, those of neighbouring lattice points would cancel too often.
const WAVES: f64 = 0.65;
/// How far the way downhill turns on a gully's flank, in radians.
const TURN: f64 = 0.9;
/// By default, the input's slope is taken over this share of the first octave's cell each way, so that it does not jump at a crest.
const STEERING_RADIUS: f64 = 0.25;
/// Below about this slope, there is no way downhill to follow, and gullies fade out.
const FLAT: f64 = 0.1;

pub(super) fn gullies() -> NodeInfo {
    let expression = |name, default, help| Param::new(name, default, ParamKind::Input, help);
    NodeInfo {
        name: "gullies",
        summary: "a height cut by branching gullies that run downhill; it works in an endless world",
        params: vec![
            Param::new(
                "output",
                OUTPUTS[0],
                ParamKind::Choice(OUTPUTS),
                "height: the input, cut; crease: from -1 in a gully to 1 on a ridge",
            ),
            input("input", "the height"),
            Param::new("relief", "1", number(1e-6, 1e4), "the height, in cells of the view, of an input of 1"),
            Param::new(
                "frequency",
                "3",
                number(1e-4, 1e4),
                "the first octave's cells in one of the view's; a gully is about 1.5 of them wide",
            ),
            Param::new(
                "octaves",
                "4",
                ParamKind::Integer(Bounds::new(1.0, 8.0)),
                "how many times they branch, counting the first",
            ),
            Param::new("lacunarity", "2", number(1.0, 4.0), "each octave's frequency, over that of the one before"),
            Param::new("gain", "0.42", number(0.0, 1.0), "each octave's depth, over that of the one before"),
            expression("strength", "1", "their depth; at 1 a flank is about as steep as the slope that it is cut in"),
            expression(
                "middle",
                "0.5",
                "well above this share of the input's range, summits are sharpened; well below it, valley floors are",
            ),
            Param::new(
                "radius",
                "",
                ParamKind::Length(Bounds::new(1e-6, 1e6).or_zero()),
                "the input's slope is taken over this distance each way, by default 0.25 / frequency. 0 is quicker, but tears at a crease",
            )
            .switched_on_at("0.1"),
            SEED,
        ],
        build,
    }
}

struct Octaves {
    seed: i64,
    frequency: f64,
    count: usize,
    lacunarity: f64,
    gain: f64,
}

fn build(args: &mut Args) -> Checked<Signal> {
    let input = args.scope.scalar(&*args.entry("input")?)?;
    let octaves = Octaves {
        seed: args.seed()?,
        frequency: args.number("frequency")?,
        count: args.number("octaves")? as usize,
        lacunarity: args.number("lacunarity")?,
        gain: args.number("gain")?,
    };
    let keys = [input.channels[0], args.adjustable_number("relief")?, args.scalar("strength")?, args.scalar("middle")?];
    let slopes = match args.given("radius") {
        Some(_) => surface::slopes(args, keys[0])?,
        None => args.scope.graph.central_differences(keys[0], Number::Constant(STEERING_RADIUS / octaves.frequency)),
    };
    let graph = &mut args.scope.graph;
    let [height, crease] = graph.math(|math| cut(math, &octaves, keys, slopes, input.range));
    args.scope.reliefs.extend(graph.value(keys[1]).map(|relief| (height, relief)));
    let signals = [
        Signal { channels: vec![height], kind: Kind::Height, ..input },
        Signal { range: [-1.0, 1.0].map(Number::Constant), ..Signal::scalar(crease) },
    ];
    args.offer_and_pick(Outputs::listed("gullies output", OUTPUTS.iter().copied().zip(signals)))
}

/// The height and the crease.
fn cut(math: Math, octaves: &Octaves, keys: [Id; 4], slopes: [Id; 3], range: [Number; 2]) -> [Id; 2] {
    let [input, relief, strength, middle] = keys.map(|id| math.of(id));
    let slope = [0, 1].map(|axis| math.of(slopes[axis]) * relief);
    let (mut angle, square) = (slope[1].atan2(slope[0]), Expr::dot(&slope, &slope));

    let (mut sum, mut frequency, mut weight, mut total) = (math.literal(0.0), octaves.frequency, 1.0, 0.0);
    for octave in 0..octaves.count {
        let [cos, sin] = wave(math, octaves.seed, octave, frequency, angle);
        // The |sin| makes a triangle of the cosine. Finer octaves have rounder creases, since their phases are less sure.
        let rounding = 0.002 * f64::from(1 << octave);
        let profile = cos * (1.25 - (sin * sin + rounding).sqrt() * 0.94);
        sum = sum + profile * (math.number(Number::Visibility(2.0 * frequency)) * math.constant(weight));
        angle = angle - sin * TURN;
        (frequency, weight, total) = (frequency * octaves.lacunarity, weight * octaves.gain, total + weight);
    }

    // It is 0 on the flat, grows with the slope, and levels off on cliffs.
    let steepness = square / ((square + FLAT * FLAT) * (square + 1.0)).sqrt();
    // Slopes that are lowered leave a round summit pointed, and slopes that are raised do the same to a hollow.
    let [low, high] = range.map(|end| math.number(end));
    let above = ((input - low) / (high - low) - middle) * 4.0;
    let depth = math.constant(0.25 / (WAVES * octaves.frequency)) * strength / relief;
    let height = input + depth * steepness * (sum - above / (above * above + 1.0).sqrt() * 1.2);
    let crease = sum * math.constant(1.4 / total) * (square / (square + FLAT * FLAT));
    [height.id, crease.clamp(-1.0, 1.0).id]
}

/// The cosine and sine of one octave's wave, which runs across a slope that rises at this angle.
fn wave<'m>(math: Math<'m>, seed: i64, octave: usize, frequency: f64, angle: Expr<'m>) -> [Expr<'m>; 2] {
    // The octaves' lattices are moved apart, so that their lines do not fall together.
    let axes =
        [0, 1].map(|n| Axis::new(math, n, frequency, 1.0).moved(math.literal([0.375, 0.6875][n] * octave as f64)));
    let (across, lap) = ([angle.sin() * -WAVES, angle.cos() * WAVES], math.literal(4.0).laps());
    let [row, column] = lap.div_rem(2.0);
    let key = math.number(Number::Seed(seed)).hash(octave as f64);
    let start = key.hash(axes[0].beside(column)).hash(axes[1].beside(row));

    let [(x, along_x), (y, along_y)] = [(axes[0], column), (axes[1], row)].map(|(axis, corner)| {
        let t = axis.fraction();
        let eased = t * t * (3.0 - t * 2.0);
        (t - corner, eased * (corner * 2.0 - 1.0) + (1.0 - corner))
    });
    let (phase, weight) = ((start + Expr::dot(&[x, y], &across)) * TAU, along_x * along_y);
    [phase.cos(), phase.sin()].map(|part| (part * weight).fold([lap, math.literal(1.0)], None))
}
