//! A field's octaves, summed at one pixel.

use super::formula::Formula;
use super::lattice::LatticePosition;
use super::{Channels, slopes};
use crate::fields::checked::CheckedField;
use crate::fields::part::Part;
use crate::view::Mapping;

/// A value of octave `k` as it counts in the sum: faded toward the mean by band-limiting, and times `weight`.
pub(crate) fn weighted(field: &CheckedField, k: usize, weight: f64, value: Channels) -> Channels {
    [0, 1, 2].map(|c| weight * (field.mean[c] + field.layers[k].visibility * (value[c] - field.mean[c])))
}

/// Each channel of a part. `mapping` is the pixels as the field sees them, and `warp` moves the position, in the field's cells.
pub(crate) fn part(
    formula: &dyn Formula,
    field: &CheckedField,
    part: Part,
    mapping: &Mapping,
    pixel: [i64; 3],
    warp: Option<[f64; 3]>,
) -> [f64; 4] {
    let total = formula.total(field);
    let (mut sum, mut slopes) = ([total.offset; 3], [0.0; 3]);
    for (k, weight) in field.octaves.counted().map(|(k, weight)| (k, total.scale * weight)) {
        let at = LatticePosition::of_pixel(field, mapping, pixel, k);
        let at = warp.map_or(at, |warp| at.moved([0, 1, 2].map(|axis| warp[axis] * at.layer.factor[axis].to_f64())));
        let value = weighted(field, k, weight, formula.octave(field, &at).values[0]);
        (0..3).for_each(|c| sum[c] += value[c]);
        if part.has_slopes() {
            let own = slopes::of_octave(formula, field, part, &at).0.values[0];
            (0..3).for_each(|axis| slopes[axis] += weight * at.layer.visibility * own[axis]);
        }
    }
    if total.is_clamped && (sum[0] <= 0.0 || sum[0] >= 1.0) {
        (sum, slopes) = (sum.map(|value| value.clamp(0.0, 1.0)), [0.0; 3]);
    }
    let [x, y, z] = slopes;
    if part.has_slopes() { [sum[part.first_channel()], x, y, z] } else { [sum[0], sum[1], sum[2], 0.0] }
}
