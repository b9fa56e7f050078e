//! A whole program at one pixel, and how near a backend must come to it.

use rayon::prelude::*;

use super::expected::Miss;
use super::interval::Interval;
use super::{field, raster};
use crate::graph::{Id, PLAIN_COORDINATES, Term};
use crate::plan::BoundProgram;
use crate::view::Region;

/// Each term's value, in an interval that holds all that the fields' tolerances and f32 could make of it.
fn allowed(program: &BoundProgram, pixel: [i64; 3]) -> Vec<Interval> {
    let coordinates = program.coordinates_at(pixel);
    program.interpret(
        |index| Interval::stored(program.numbers[index].1),
        |n| Interval::position(coordinates[n], n >= PLAIN_COORDINATES),
        |field, mapping, warp| {
            field::allowed(&field.bound, field.structure.part, mapping, field.structure.seen(pixel), warp)
        },
        |read, at| raster::allowed(program, read, at),
    )
}

pub(crate) fn render(program: &BoundProgram, region: Region, values: &mut [f32]) {
    values.par_chunks_mut(program.channels()).enumerate().for_each(|(n, pixel)| {
        pixel.iter_mut().zip(program.values_at(region.pixel(n))).for_each(|(out, value)| *out = value as f32);
    });
}

/// How a backend's pixel compares, in the channel that uses most of its tolerance, and the pixel's allowance: the farthest
/// that any channel may be from its value. With `is_linear`, its first three channels are the program's colour as linear
/// light.
pub(crate) fn judge(program: &BoundProgram, pixel: [i64; 3], got: &[f32], is_linear: bool) -> (Miss, f64) {
    if let Some(bare) = program.bare().filter(|_| !is_linear) {
        let miss = field::expect(&bare.bound, &program.evaluations[0].mapping, pixel, None, false).miss(got);
        return (miss, miss.tolerance * miss.want.abs().max(1.0));
    }
    let miss = |(channel, (&want, &got)): (usize, (&Interval, &f32))| {
        let want = if is_linear && channel < 3 { want.linear_light() } else { want };
        let (got, scale) = (f64::from(got), want.value.abs().max(1.0));
        let room = if got < want.value { want.value - want.low } else { want.high - want.value };
        let error = if got.is_nan() { f64::INFINITY } else { (got - want.value).abs() / scale };
        Miss { error, tolerance: room / scale, channel, want: want.value }
    };
    let channels = program.outputs(allowed(program, pixel));
    let misses = channels.iter().zip(got).enumerate().map(miss);
    let worst = misses.max_by(|a, b| a.share().total_cmp(&b.share())).expect("a map has a channel");
    (worst, channels.iter().map(|channel| channel.allowance()).fold(0.0, f64::max))
}

/// For a pixel whose allowance is over `limit`: the term where that began, found by following the widest input back.
pub(crate) fn where_it_grew(program: &BoundProgram, pixel: [i64; 3], limit: f64) -> Id {
    let (terms, shape) = (allowed(program, pixel), &program.shape);
    let by_allowance = |a: &Id, b: &Id| terms[*a].allowance().total_cmp(&terms[*b].allowance());
    // Nodes share their coordinates and numbers, so the fault is that of what uses one.
    let is_at_fault = |id: &Id| {
        terms[*id].allowance() > limit
            && matches!(shape.terms[*id], Term::Call(..) | Term::Field { .. } | Term::Fold(_) | Term::Read(_))
    };
    let last = shape.outputs.iter().copied().max_by(by_allowance);
    std::iter::successors(last, |&id| shape.inputs(shape.terms[id]).filter(is_at_fault).max_by(by_allowance))
        .last()
        .expect("a map has a channel")
}

/// Two numbers that every value of the program lies between, at any place and time. They may be far from tight.
#[cfg(feature = "export")]
pub(crate) fn bounds(program: &BoundProgram) -> [f64; 2] {
    use crate::graph::{HUGE, Number};
    use crate::plan::lower::LoweredField;

    let between = |[low, high]: [f64; 2]| Interval { value: low, low, high };
    let number = |index: usize| match program.numbers[index] {
        (Number::Time, _) => between([-HUGE, HUGE]),
        (Number::Phase, _) => between([0.0, 1.0]),
        (_, value) => Interval::stored(value),
    };
    let anything = between([-HUGE, HUGE]);
    let field = |field: &LoweredField, _: &_, _| {
        [0, 1, 2, 3].map(|n| {
            if n > 0 && field.structure.part.has_slopes() { anything } else { between(field.bound.checked.range) }
        })
    };
    let channels = program.outputs(program.interpret(
        number,
        |_| anything,
        field,
        |read, _| between(raster::bounds(program, read)),
    ));
    channels.iter().fold([HUGE, -HUGE], |[low, high], channel| [low.min(channel.low), high.max(channel.high)])
}

/// For a bare field: the cell whose point is nearest in the first octave, or the hexagon's axial id.
pub(crate) fn owner(program: &BoundProgram, pixel: [i64; 3]) -> Option<[i64; 3]> {
    program.bare().and_then(|bare| field::owner(&bare.bound, &program.evaluations[0].mapping, pixel))
}
