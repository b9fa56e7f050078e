//! A field's octaves, summed at one pixel.

use super::Channels;
use super::formula::Formula;
use super::lattice::LatticePosition;
use crate::fields::checked::CheckedField;
use crate::view::Mapping;

/// A value of octave `k` as it counts in the sum: faded toward the mean by band-limiting, and times `weight`.
pub(crate) fn weighted(field: &CheckedField, k: usize, weight: f64, value: Channels) -> Channels {
    [0, 1, 2].map(|c| weight * (field.mean[c] + field.layers[k].visibility * (value[c] - field.mean[c])))
}

/// `mapping` is the pixels as the field sees them, and `warp` moves the position, in the field's cells.
pub(crate) fn value(
    formula: &dyn Formula,
    field: &CheckedField,
    mapping: &Mapping,
    pixel: [i64; 3],
    warp: Option<[f64; 3]>,
) -> Channels {
    let total = formula.total(field);
    let mut sum = [total.offset; 3];
    for (k, weight) in field.octaves.weights().enumerate() {
        let at = LatticePosition::of_pixel(field, mapping, pixel, k);
        let at = warp.map_or(at, |warp| at.moved([0, 1, 2].map(|axis| warp[axis] * at.layer.factor[axis].to_f64())));
        let value = weighted(field, k, total.scale * weight, formula.octave(field, &at).values[0]);
        (0..3).for_each(|c| sum[c] += value[c]);
    }
    if total.is_clamped { sum.map(|value| value.clamp(0.0, 1.0)) } else { sum }
}
