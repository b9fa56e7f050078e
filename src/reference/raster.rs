//! What a backend may read from a raster.

use super::interval::{Interval, ROUNDING};
use crate::graph::{HUGE, Read};
use crate::plan::BoundProgram;

/// The sizes of the sixteen weights, for the value or for any derivative, come to no more than this.
const MOST_WEIGHT: f64 = 64.0;

/// For a position that is only known to lie in a box.
pub(super) fn allowed(
    program: &BoundProgram,
    Read { raster, channel, reader, .. }: Read,
    at: [Interval; 2],
) -> Interval {
    let raster = &program.rasters[raster];
    let (value, mut spread) = raster.define(channel, reader, at.map(|at| at.value));
    let (mut hull, doubt) = (Interval::exact(value), at.map(|at| at.high - at.low));
    if doubt[0].max(doubt[1]) > 0.5 {
        let [low, high] = bounds_of(raster.channel(channel).extremes, reader.is_value());
        return hull.including(low).including(high);
    }
    for corner in [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter(|_| doubt != [0.0; 2]) {
        let place = [0, 1].map(|axis| [at[axis].low, at[axis].high][corner[axis]]);
        let (value, around) = raster.define(channel, reader, place);
        (hull, spread) = (hull.including(value), spread.max(around));
    }
    // Between the corners it may bend and, where it passes a texel's centre, have a crease or a jump.
    let between = |axis: usize| {
        let may_crease = 2 * reader.orders[axis] + 1 >= reader.degree();
        doubt[axis] * if may_crease && at[axis].low.floor() != at[axis].high.floor() { 1.0 } else { doubt[axis] }
    };
    let weight = if reader.is_value() { 8.0 } else { MOST_WEIGHT };
    let rounding = if reader.degree() == 0 { 0.0 } else { ROUNDING * hull.magnitude() };
    hull.widened(spread * weight * (ROUNDING + between(0) + between(1)) + rounding)
}

fn bounds_of(extremes: [f32; 2], is_value: bool) -> [f64; 2] {
    let [least, most] = extremes.map(f64::from);
    if is_value { [least, most] } else { [-1.0, 1.0].map(|sign| sign * MOST_WEIGHT * (most - least)) }
}

/// Two numbers that it lies between, at any place and time. Nothing is known of a filter before it is baked.
#[cfg_attr(not(feature = "export"), allow(dead_code))]
pub(super) fn bounds(program: &BoundProgram, read: Read) -> [f64; 2] {
    let raster = &program.rasters[read.raster];
    if raster.job.is_some() {
        [-HUGE, HUGE]
    } else {
        bounds_of(raster.channel(read.channel).extremes, read.reader.is_value())
    }
}
