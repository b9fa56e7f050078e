//! One field at one position: its octaves, summed, with their tolerance.

use super::expected::{Expected, Term};
use super::interval::{Interval, ROUNDING};
use crate::fields::common::Output;
use crate::formulas::formula::{Octave, Sensitivity};
use crate::formulas::lattice::LatticePosition;
use crate::formulas::{self, sum};
use crate::plan::BoundField;
use crate::view::Mapping;

/// How far the position is moved along each of the field's axes, in its cells.
pub(super) type Warp = [Interval; 3];

/// An octave under a warp. Its further values bound what the warp's own error could make of it.
fn warped(bound: &BoundField, at: &LatticePosition, warp: Warp) -> Octave {
    let (field, formula) = (&bound.checked, formulas::of(&bound.params));
    let on_lattice = [0, 1, 2].map(|axis| {
        let (Interval { value, low, high }, factor) = (warp[axis], at.layer.factor[axis].to_f64());
        let moved = Interval { value: value * factor, low: low * factor, high: high * factor };
        moved.widened(ROUNDING * moved.magnitude() + 1e-9)
    });
    let mut middle = formula.octave(field, &at.moved(on_lattice.map(|by| by.value)));
    let (value, width) =
        (middle.values[0], on_lattice[..field.dims].iter().fold(0.0, |most, by| f64::max(most, by.high - by.low)));
    let span =
        if field.output == Output::Gradient { 32.0 * top_frequency(at) } else { 4.0 * field.classic_range[1].max(1.0) };
    // The corners of a small box bound what is in it. A larger one can hide a crest, and a large one anything.
    let mut radius = [if width > 0.25 { span } else { span * width * width }; 3];
    for corner in (0..1 << field.dims).filter(|_| width <= 0.25) {
        let by =
            [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { on_lattice[axis].low } else { on_lattice[axis].high });
        for other in formula.octave(field, &at.moved(by)).values {
            radius = [0, 1, 2].map(|c| radius[c].max((other[c] - value[c]).abs() + span * width * width));
        }
    }
    middle.values.extend([-1.0, 1.0].map(|sign| [0, 1, 2].map(|c| value[c] + sign * radius[c])));
    middle
}

fn top_frequency(at: &LatticePosition) -> f64 {
    at.layer.frequency[..at.dims].iter().fold(0.0, |most, &next| next.max(most))
}

/// What a pixel should be, and how near a backend must come.
pub(super) fn expect(
    bound: &BoundField,
    mapping: &Mapping,
    pixel: [i64; 3],
    warp: Option<Warp>,
    is_in_recipe: bool,
) -> Expected {
    let (field, formula) = (&bound.checked, formulas::of(&bound.params));
    let total = formula.total(field);
    let mut expected = Expected::new([total.offset; 3], total.is_clamped, field.channels());
    let mut sensitivity = Sensitivity { weighted: 0.0, by_frequency: 0.0, is_in_recipe };
    for (k, weight) in field.octaves.weights().map(|weight| total.scale * weight).enumerate() {
        let at = LatticePosition::of_pixel(field, mapping, pixel, k);
        let octave = warp.map_or_else(|| formula.octave(field, &at), |warp| warped(bound, &at, warp));
        expected
            .terms
            .push(Term(octave.values.into_iter().map(|value| sum::weighted(field, k, weight, value)).collect()));
        sensitivity.by_frequency += weight * top_frequency(&at) * octave.sensitivity;
        sensitivity.weighted += weight * octave.sensitivity;
    }
    expected.tolerance = formula.tolerance(field, sensitivity);
    expected
}

/// The cell whose point is nearest in the first octave, or the hexagon's axial id.
pub(super) fn owner(bound: &BoundField, mapping: &Mapping, pixel: [i64; 3]) -> Option<[i64; 3]> {
    let at = LatticePosition::of_pixel(&bound.checked, mapping, pixel, 0);
    formulas::of(&bound.params).octave(&bound.checked, &at).owner
}
