//! An octave's slopes, by definition: the limit of its differences. In f64 a short difference is within 10⁻⁷ of that, so a
//! field needs no formula for them, and what the kernels compute is checked against something that shares none of it.

use super::formula::{Formula, Octave};
use super::lattice::LatticePosition;
use crate::fields::checked::CheckedField;
use crate::fields::part::Part;

/// In the lattice's cells.
const STEP: f64 = 1.0 / (1 << 27) as f64;
/// A steeper difference may have crossed a jump.
const SUSPECT: f64 = 1e3;

/// A part's slopes along each axis, per cell of the node, and whether they list the other side of any crease.
pub(crate) fn of_octave(
    formula: &dyn Formula,
    field: &CheckedField,
    part: Part,
    at: &LatticePosition,
) -> (Octave, bool) {
    match part {
        Part::Curved(axis) => {
            let slope = |at: &LatticePosition| of_octave(formula, field, Part::Sloped(0), at).0;
            (differences(at, slope, axis, 10.0 * at.layer.frequency[axis]), false)
        }
        _ => match formula.slopes(field, at) {
            Some(slopes) => (slopes, true),
            None => (differences(at, |at| formula.octave(field, at), part.first_channel(), 1.0), false),
        },
    }
}

/// `least` is the least that their sensitivity is.
fn differences(
    at: &LatticePosition,
    octave: impl Fn(&LatticePosition) -> Octave,
    channel: usize,
    least: f64,
) -> Octave {
    let (here, mut slopes, mut steepest) = (octave(at), [0.0; 3], least);
    for (axis, slope) in slopes.iter_mut().enumerate().take(at.dims) {
        let over = |step: f64| {
            let beside = octave(&at.moved([0, 1, 2].map(|n| if n == axis { step } else { 0.0 })));
            (beside.values[0][channel] - here.values[0][channel]) / step
        };
        let forward = over(STEP);
        let back = if forward.abs() > SUSPECT { over(-STEP) } else { forward };
        let on_lattice = if back.abs() < forward.abs() { back } else { forward };
        (*slope, steepest) = (on_lattice * at.layer.factor[axis].to_f64(), steepest.max(on_lattice.abs()));
    }
    Octave { slope_sensitivity: steepest.max(here.slope_sensitivity), ..Octave::new(vec![slopes]) }
}
