//! One field at one position: its octaves, summed, with their tolerance.

use super::expected::{Expected, Term};
use super::interval::{Interval, ROUNDING};
use crate::fields::part::Part;
use crate::formulas::formula::{Octave, Sensitivity};
use crate::formulas::lattice::LatticePosition;
use crate::formulas::{self, TIE, slopes, sum};
use crate::plan::BoundField;
use crate::view::Mapping;

/// How far the position is moved along each of the field's axes, in its cells.
pub(super) type Warp = [Interval; 3];

/// The largest error in an octave's slope, per cell of the octave, where its sensitivity is 1.
const SLOPE_TOLERANCE: f64 = 1e-5;

/// How much an octave can change within a box that its corners do not show.
#[derive(Clone, Copy)]
struct Hidden {
    /// In a box of any size. It is less by the square of a small box's width.
    span: f64,
    /// The widest box that counts as small.
    widest: f64,
}

/// A warp in the lattice's cells, with its own rounding.
fn on_lattice(at: &LatticePosition, warp: Warp) -> Warp {
    [0, 1, 2].map(|axis| {
        let (Interval { value, low, high }, factor) = (warp[axis], at.layer.factor[axis].to_f64());
        let moved = Interval { value: value * factor, low: low * factor, high: high * factor };
        moved.widened(ROUNDING * moved.magnitude() + 1e-9)
    })
}

/// Adds to an octave, at the middle of a box of positions, two values that bound it anywhere in the box.
fn over_box(
    mut middle: Octave,
    at: &LatticePosition,
    moves: Warp,
    hidden: Hidden,
    octave: impl Fn(&LatticePosition) -> Octave,
) -> Octave {
    let (value, width) =
        (middle.values[0], moves[..at.dims].iter().fold(0.0, |most, by| f64::max(most, by.high - by.low)));
    let (is_small, crest) = (width <= hidden.widest, hidden.span * width * width);
    let mut radius = [if is_small { crest } else { hidden.span }; 3];
    for corner in (0..1 << at.dims).filter(|_| is_small) {
        let by = [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { moves[axis].low } else { moves[axis].high });
        for other in octave(&at.moved(by)).values {
            radius = [0, 1, 2].map(|c| radius[c].max((other[c] - value[c]).abs() + crest));
        }
    }
    middle.values.extend([-1.0, 1.0].map(|sign| [0, 1, 2].map(|c| value[c] + sign * radius[c])));
    middle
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
    let (total, hidden) = (formula.total(field), Hidden { span: 4.0 * field.classic_range[1].max(1.0), widest: 0.25 });
    let mut expected = Expected::new([total.offset; 3], total.is_clamped, field.channels());
    let mut sensitivity = Sensitivity { weighted: 0.0, is_in_recipe };
    for (k, weight) in field.octaves.counted().map(|(k, weight)| (k, total.scale * weight)) {
        let (at, of) =
            (LatticePosition::of_pixel(field, mapping, pixel, k), |at: &LatticePosition| formula.octave(field, at));
        let octave = match warp.map(|warp| on_lattice(&at, warp)) {
            Some(moves) => over_box(of(&at.moved(moves.map(|by| by.value))), &at, moves, hidden, of),
            None => of(&at),
        };
        expected
            .terms
            .push(Term(octave.values.into_iter().map(|value| sum::weighted(field, k, weight, value)).collect()));
        sensitivity.weighted += weight * octave.sensitivity;
    }
    expected.tolerance = formula.tolerance(field, sensitivity);
    expected
}

/// The same for a part's slopes, before any clamp.
fn expect_slopes(bound: &BoundField, part: Part, mapping: &Mapping, pixel: [i64; 3], warp: Option<Warp>) -> Expected {
    let (field, formula) = (&bound.checked, formulas::of(&bound.params));
    let (scale, mut expected) = (formula.total(field).scale, Expected::new([0.0; 3], false, field.dims));
    for (k, weight) in field.octaves.counted() {
        let at = LatticePosition::of_pixel(field, mapping, pixel, k);
        let (weight, frequency) = (
            scale * weight * at.layer.visibility,
            at.layer.frequency[..at.dims].iter().fold(0.0, |most, &next| next.max(most)),
        );
        let moves = warp.map_or([Interval::exact(0.0); 3], |warp| on_lattice(&at, warp));
        let (middle, has_ties) = slopes::of_octave(formula, field, part, &at.moved(moves.map(|by| by.value)));
        let of = |at: &LatticePosition| slopes::of_octave(formula, field, part, at).0;
        let octave = match (has_ties, warp) {
            (true, None) => middle,
            (true, Some(_)) => over_box(middle, &at, moves, Hidden { span: 32.0 * frequency, widest: 0.25 }, of),
            // Its creases are found by looking on each side, and it may be as narrow and as steep as an outline is.
            (false, _) => {
                let around = moves.map(|by| by.including(by.value - TIE).including(by.value + TIE));
                let is_wide = around[..at.dims].iter().any(|by| by.high - by.low > 5e-4);
                over_box(
                    middle,
                    &at,
                    around,
                    Hidden { span: if is_wide { 1e9 } else { 32.0 } * frequency, widest: 5e-4 },
                    of,
                )
            }
        };
        expected.terms.push(Term(octave.values.into_iter().map(|slopes| slopes.map(|slope| weight * slope)).collect()));
        expected.tolerance += SLOPE_TOLERANCE * weight * frequency * octave.slope_sensitivity;
    }
    expected
}

/// Each channel of a part, in an interval that holds all that a backend may make of it.
pub(super) fn allowed(
    bound: &BoundField,
    part: Part,
    mapping: &Mapping,
    pixel: [i64; 3],
    warp: Option<Warp>,
) -> [Interval; 4] {
    let (values, zero) = (expect(bound, mapping, pixel, warp, true).intervals(), Interval::exact(0.0));
    if !part.has_slopes() {
        return [values[0], values[1], values[2], zero];
    }
    let (value, is_clamped) =
        (values[part.first_channel()], formulas::of(&bound.params).total(&bound.checked).is_clamped);
    let is_held = |value: f64| is_clamped && (value <= 0.0 || value >= 1.0);
    let [x, y, z] = expect_slopes(bound, part, mapping, pixel, warp).slope_intervals().map(|slope| match value {
        Interval { low, high, .. } if low == high && is_held(low) => zero,
        Interval { value, low, high } if is_held(low) || is_held(high) => {
            Interval { value: if is_held(value) { 0.0 } else { slope.value }, ..slope.including(0.0) }
        }
        _ => slope,
    });
    [value, x, y, z]
}

/// The cell whose point is nearest in the first octave, or the hexagon's axial id.
pub(super) fn owner(bound: &BoundField, mapping: &Mapping, pixel: [i64; 3]) -> Option<[i64; 3]> {
    let at = LatticePosition::of_pixel(&bound.checked, mapping, pixel, 0);
    formulas::of(&bound.params).octave(&bound.checked, &at).owner
}
