//! A whole circuit at one pixel, and how near a backend must come to it.

use rayon::prelude::*;

use super::expected::Miss;
use super::field::{self, Warp};
use super::interval::Interval;
use crate::graph::Term;
use crate::plan::Circuit;
use crate::view::Region;

/// Each output's value. With `nudges`, its interval holds all that the sources' tolerances could make of it.
fn evaluate(circuit: &Circuit, pixel: [i64; 3], nudges: bool) -> Vec<Interval> {
    let program = &circuit.program;
    let (mut values, mut fields) =
        (Vec::<Interval>::with_capacity(program.terms.len()), vec![None; circuit.taps.len()]);
    for &term in &program.terms {
        let value = match term {
            Term::Number(index) => Interval::stored(circuit.numbers[index].1),
            Term::Coordinate(n) => Interval::position(circuit.coordinates[n].pixels.at(pixel[n % 3]).to_f64()),
            Term::Field { tap, channel } => fields[tap].get_or_insert_with(|| {
                let warp: Option<Warp> = program.warps[tap].map(|ids| ids.map(|id| values[id]));
                let tap = &circuit.taps[tap];
                field::expect(&tap.fitted.node, &tap.mapping, pixel, warp, nudges).intervals()
            })[channel],
            Term::Call(func, ids) if nudges => Interval::call(func, ids.map(|id| values[id])),
            Term::Call(func, ids) => Interval::exact(func.apply(ids.map(|id| values[id].value))),
        };
        values.push(value);
    }
    program.outputs.iter().map(|&id| values[id]).collect()
}

pub(crate) fn render(circuit: &Circuit, region: Region, values: &mut [f32]) {
    values.par_chunks_mut(circuit.channels()).enumerate().for_each(|(n, pixel)| {
        pixel
            .iter_mut()
            .zip(evaluate(circuit, region.pixel(n), false))
            .for_each(|(out, want)| *out = want.value as f32);
    });
}

/// How a backend's pixel compares, in the channel that uses most of its tolerance. With `is_linear`, its first three
/// channels are the circuit's colour as linear light.
pub(crate) fn miss(circuit: &Circuit, pixel: [i64; 3], got: &[f32], is_linear: bool) -> Miss {
    if let Some(tap) = circuit.bare().filter(|_| !is_linear) {
        return field::expect(&tap.fitted.node, &tap.mapping, pixel, None, false).miss(got);
    }
    let miss = |(channel, (want, &got)): (usize, (Interval, &f32))| {
        let want = if is_linear && channel < 3 { want.linear_light() } else { want };
        let (got, scale) = (f64::from(got), want.value.abs().max(1.0));
        let room = if got < want.value { want.value - want.low } else { want.high - want.value };
        let error = if got.is_nan() { f64::INFINITY } else { (got - want.value).abs() / scale };
        Miss { error, tolerance: room / scale, channel, want: want.value }
    };
    let misses = evaluate(circuit, pixel, true).into_iter().zip(got).enumerate().map(miss);
    misses.max_by(|a, b| a.share().total_cmp(&b.share())).expect("a map has a channel")
}

/// How far apart two circuits are at a pixel, in the channel where that is most.
pub(crate) fn gap(a: &Circuit, b: &Circuit, pixel: [i64; 3]) -> f64 {
    let [a, b] = [a, b].map(|circuit| evaluate(circuit, pixel, false));
    a.iter().zip(&b).map(|(a, b)| (a.value - b.value).abs()).fold(0.0, f64::max)
}

/// Two numbers that every value of the circuit lies between, at any place and time. They may be far from tight.
#[cfg(feature = "export")]
pub(crate) fn bounds(circuit: &Circuit) -> [f64; 2] {
    use crate::graph::{HUGE, Number};

    let between = |[low, high]: [f64; 2]| Interval { value: low, low, high };
    let mut values = Vec::<Interval>::with_capacity(circuit.program.terms.len());
    for &term in &circuit.program.terms {
        values.push(match term {
            Term::Number(index) => match circuit.numbers[index] {
                (Number::Time, _) => between([-HUGE, HUGE]),
                (Number::Phase, _) => between([0.0, 1.0]),
                (_, value) => Interval::stored(value),
            },
            Term::Coordinate(_) => between([-HUGE, HUGE]),
            Term::Field { tap, .. } => between(circuit.taps[tap].fitted.node.range),
            Term::Call(func, ids) => Interval::call(func, ids.map(|id| values[id])),
        });
    }
    let outputs = circuit.program.outputs.iter().map(|&id| values[id]);
    outputs.fold([HUGE, -HUGE], |[low, high], output| [low.min(output.low), high.max(output.high)])
}

/// For a bare field: the cell whose point is nearest in the first octave, or the hexagon's axial id.
pub(crate) fn owner(circuit: &Circuit, pixel: [i64; 3]) -> Option<[i64; 3]> {
    circuit.bare().and_then(|tap| field::owner(&tap.fitted.node, &tap.mapping, pixel))
}
