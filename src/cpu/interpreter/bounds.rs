//! How large a program's values can be. One that cannot reach `HUGE` need not be held there, and few can.

use crate::graph::{Func, HUGE, Read, TINY};
use crate::plan::BoundProgram;
use crate::plan::lower::LoweredField;
use crate::view::Region;

/// Far more than one octave of any field gives.
const MOST_OF_OCTAVE: f64 = 100.0;
/// The same for its slope, which is as steep as an outline is sharp.
const MOST_OF_SLOPE: f64 = 1e13;

pub(crate) fn of_field(field: &LoweredField, channel: usize) -> f64 {
    let weights: f64 = field.octaves.iter().map(|octave| f64::from(octave.weight[channel].abs())).sum();
    let is_slope = field.structure.part.has_slopes() && channel > 0;
    let sum = f64::from(field.bias[channel].abs()) + weights * if is_slope { MOST_OF_SLOPE } else { MOST_OF_OCTAVE };
    if field.structure.is_clamped && !is_slope { 1.0 } else { sum }
}

/// A slope is a weighted sum of differences, whose weights' sizes come to at most 64.
pub(crate) fn of_read(program: &BoundProgram, read: Read) -> f64 {
    let [least, most] = program.rasters[read.raster].channel(read.channel).extremes.map(f64::from);
    if read.reader.is_value() { least.abs().max(most.abs()) } else { 64.0 * (most - least) }
}

/// Over a region's pixels, or else anywhere.
pub(crate) fn of_coordinate(program: &BoundProgram, which: usize, region: Option<Region>) -> f64 {
    let coordinate = &program.coordinates[which];
    region.filter(|_| coordinate.floors.is_empty()).map_or(i64::MAX as f64, |Region { corner, size }| {
        let across = (0..3).map(|axis| coordinate.steps[axis].to_f64().abs() * f64::from(size[axis]));
        coordinate.at(corner).to_f64().abs() + across.sum::<f64>()
    })
}

/// A call's bound from its arguments', and whether its result must be held for that to be so.
pub(crate) fn of_call(func: Func, [a, b, c]: [f64; 3], is_b_number: bool) -> (f64, bool) {
    use Func::*;
    let exact = match func {
        Add | Sub => a + b,
        Mul => a * b,
        Div => a / if is_b_number { b.max(TINY) } else { TINY },
        MulAdd => a * b + c,
        Mix => a * (1.0 + c) + b * c,
        Min | Max | Abs | Mod | If | Clamp => a.max(b).max(c),
        Floor | Sqrt => a + 1.0,
        Exp => a.exp(),
        Pow | Steepness => HUGE,
        Log | Atan2 => 50.0,
        Fract | Sin | Cos | Less | AtMost | Equal | Rise | SmoothRise | Hash | Stays => 1.0,
    };
    // Each call allows for its own rounding, since later ones can magnify that without limit.
    let rounded = exact * (1.0 + 1e-5) + f64::from(f32::MIN_POSITIVE);
    (rounded.min(HUGE), rounded > HUGE && matches!(func, Add | Sub | Mul | Div | MulAdd | Mix))
}
