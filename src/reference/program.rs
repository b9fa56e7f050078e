//! A whole program at one pixel, and how near a backend must come to it.

use rayon::prelude::*;

use super::expected::Miss;
use super::field;
use super::interval::Interval;
use crate::plan::BoundProgram;
use crate::view::Region;

/// Each channel's value, in an interval that holds all that the fields' tolerances and f32 could make of it.
fn allowed(program: &BoundProgram, pixel: [i64; 3]) -> Vec<Interval> {
    program.interpret(
        |index| Interval::stored(program.numbers[index].1),
        |n| Interval::position(program.coordinates[n].pixels.at(pixel[n % 3]).to_f64()),
        |field, mapping, warp| field::expect(field, mapping, pixel, warp, true).intervals(),
        Interval::call,
    )
}

pub(crate) fn render(program: &BoundProgram, region: Region, values: &mut [f32]) {
    values.par_chunks_mut(program.channels()).enumerate().for_each(|(n, pixel)| {
        pixel.iter_mut().zip(program.values_at(region.pixel(n))).for_each(|(out, value)| *out = value as f32);
    });
}

/// How a backend's pixel compares, in the channel that uses most of its tolerance. With `is_linear`, its first three
/// channels are the program's colour as linear light.
pub(crate) fn miss(program: &BoundProgram, pixel: [i64; 3], got: &[f32], is_linear: bool) -> Miss {
    if let Some(bare) = program.bare().filter(|_| !is_linear) {
        return field::expect(&bare.bound, &program.evaluations[0].mapping, pixel, None, false).miss(got);
    }
    let miss = |(channel, (want, &got)): (usize, (Interval, &f32))| {
        let want = if is_linear && channel < 3 { want.linear_light() } else { want };
        let (got, scale) = (f64::from(got), want.value.abs().max(1.0));
        let room = if got < want.value { want.value - want.low } else { want.high - want.value };
        let error = if got.is_nan() { f64::INFINITY } else { (got - want.value).abs() / scale };
        Miss { error, tolerance: room / scale, channel, want: want.value }
    };
    let misses = allowed(program, pixel).into_iter().zip(got).enumerate().map(miss);
    misses.max_by(|a, b| a.share().total_cmp(&b.share())).expect("a map has a channel")
}

/// Two numbers that every value of the program lies between, at any place and time. They may be far from tight.
#[cfg(feature = "export")]
pub(crate) fn bounds(program: &BoundProgram) -> [f64; 2] {
    use crate::graph::{HUGE, Number};

    let between = |[low, high]: [f64; 2]| Interval { value: low, low, high };
    let number = |index: usize| match program.numbers[index] {
        (Number::Time, _) => between([-HUGE, HUGE]),
        (Number::Phase, _) => between([0.0, 1.0]),
        (_, value) => Interval::stored(value),
    };
    let channels = program.interpret(
        number,
        |_| between([-HUGE, HUGE]),
        |field, _, _| [between(field.checked.range); 3],
        Interval::call,
    );
    channels.iter().fold([HUGE, -HUGE], |[low, high], channel| [low.min(channel.low), high.max(channel.high)])
}

/// For a bare field: the cell whose point is nearest in the first octave, or the hexagon's axial id.
pub(crate) fn owner(program: &BoundProgram, pixel: [i64; 3]) -> Option<[i64; 3]> {
    program.bare().and_then(|bare| field::owner(&bare.bound, &program.evaluations[0].mapping, pixel))
}
