//! The point form of value and Perlin noise.

use fearless_simd::prelude::*;

use super::blend::{Pass, Weights, weights};
use super::corners::{hash_gradients, hash_values};
use crate::cpu::cells::hasher::{Line, LineHasher};
use crate::cpu::cells::nearby::{Nearby, NearbyRow, Reach};
use crate::cpu::cells::places::Places;
use crate::cpu::cells::positions::Positions;
use crate::cpu::simd::tile::Plane;
use crate::fields::common::Fade;
use crate::fields::fbm::Basis;
use crate::fields::part::Part;

/// A cell's corners by z, y and x. Each has a gradient or, in its first place, a value.
type Corners<S> = [[[[<S as Simd>::f32s; 3]; 2]; 2]; 2];

/// Adds each pass to its plane. The passes share their hashes.
pub(super) fn add_at<S: Simd>(
    simd: S,
    basis: Basis,
    passes: &[Pass],
    places: &Places,
    memory: (&mut Positions, &mut Nearby),
    planes: &mut [Plane],
) {
    match (basis == Basis::Perlin, passes[0].hasher.field.structure.dims) {
        (true, 2) => add::<S, true, 2>(simd, passes, places, memory, planes),
        (true, _) => add::<S, true, 3>(simd, passes, places, memory, planes),
        (false, 2) => add::<S, false, 2>(simd, passes, places, memory, planes),
        (false, _) => add::<S, false, 3>(simd, passes, places, memory, planes),
    }
}

#[inline(never)]
fn add<S: Simd, const HAS_RAMPS: bool, const DIMS: usize>(
    simd: S,
    passes: &[Pass],
    places: &Places,
    (positions, nearby): (&mut Positions, &mut Nearby),
    planes: &mut [Plane],
) {
    let Pass { ref hasher, fade, weight, .. } = passes[0];
    // A cubic is a quintic whose first coefficient is 0, which spares the loop a branch.
    let curve = if fade == Fade::Cubic { [0.0, -2.0, 1.5] } else { [6.0, -5.0, 1.875] };
    let hash = |hasher: &LineHasher, line: &mut Line| {
        if HAS_RAMPS { hash_gradients(simd, hasher, line, 0) } else { hash_values(simd, hasher, line) }
    };
    positions.start(hasher.octave, DIMS, places);
    nearby.start(
        simd,
        hasher,
        (positions, places.height()),
        Reach { first: 0, count: [2, 2, DIMS - 1], planes: if HAS_RAMPS { DIMS } else { 1 } },
        &hash,
    );
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            let (curve, weight) = (curve, weight);
            for y in 0..places.height() {
                positions.place(simd, hasher.octave, places, y);
                let nearby = nearby.row(simd, hasher, positions, &hash);
                let [values, slopes @ ..] = planes else { return };
                let values = &mut values[y];
                if slopes.is_empty() {
                    nearby.each_vector(
                        simd,
                        #[cfg_attr(optimised, inline(always))]
                        |nearby, x| {
                            let (corners, within) = read::<S, HAS_RAMPS, DIMS>(simd, nearby, x);
                            values.add_times(simd, x, value::<S, HAS_RAMPS, DIMS>(&corners, within, curve), weight);
                        },
                    );
                    continue;
                }
                nearby.each_vector(
                    simd,
                    #[cfg_attr(optimised, inline(always))]
                    |nearby, x| {
                        let (corners, within) = read::<S, HAS_RAMPS, DIMS>(simd, nearby, x);
                        let mut by =
                            [weights(within[0], fade, 0), weights(within[1], fade, 0), weights(within[2], fade, 0)];
                        values.add_times(simd, x, value::<S, HAS_RAMPS, DIMS>(&corners, within, curve), weight);
                        let mut orders = [1; 3];
                        for axis in 0..DIMS {
                            if hasher.field.structure.part == Part::Curved(axis) {
                                (by[axis], orders[axis]) = (weights(within[axis], fade, 1), 2);
                            }
                        }
                        for axis in 0..DIMS {
                            let mut by = by;
                            by[axis] = weights(within[axis], fade, orders[axis]);
                            slopes[axis][y].add_times(
                                simd,
                                x,
                                blend::<S, HAS_RAMPS, DIMS>(&corners, &by),
                                passes[1 + axis].weight,
                            );
                        }
                    },
                );
            }
        },
    );
}

/// A vector's corners, and where it is between them.
#[cfg_attr(optimised, inline(always))]
fn read<S: Simd, const HAS_RAMPS: bool, const DIMS: usize>(
    simd: S,
    nearby: &NearbyRow,
    x: usize,
) -> (Corners<S>, [S::f32s; 3]) {
    let zero = S::f32s::splat(simd, 0.0);
    let (mut corners, mut within) = ([[[[zero; 3]; 2]; 2]; 2], [zero; 3]);
    for n in 0..2 * (DIMS - 1) {
        corners[n / 2][n % 2] = nearby.read_vectors(simd, [0, n % 2, n / 2], x, HAS_RAMPS && DIMS == 3);
    }
    for (axis, within) in within.iter_mut().enumerate().take(DIMS) {
        *within = nearby.within(simd, axis, x, !0);
    }
    (corners, within)
}

/// The noise itself, as interpolations: a shorter chain of dependent instructions than `blend` has.
#[cfg_attr(optimised, inline(always))]
fn value<S: Simd, const HAS_RAMPS: bool, const DIMS: usize>(
    corners: &Corners<S>,
    within: [S::f32s; 3],
    [a, b, c]: [f32; 3],
) -> S::f32s {
    let mut values = [within[0]; 8];
    for (n, (value, corner)) in values.iter_mut().zip(corners.as_flattened().as_flattened()).enumerate().take(1 << DIMS)
    {
        *value = corner[0];
        for axis in 0..if HAS_RAMPS { DIMS } else { 0 } {
            let from = within[axis] + (0.5 - (n >> axis & 1) as f32);
            *value = if axis == 0 { *value * from } else { corner[axis].mul_add_precise(from, *value) };
        }
    }
    for (axis, t) in within.into_iter().enumerate().take(DIMS) {
        let square = t * t;
        let eased = square.mul_add_precise(a, b).mul_add_precise(square, c).mul_add_precise(t, 0.5);
        for n in 0..1 << (DIMS - 1 - axis) {
            values[n] = (values[2 * n + 1] - values[2 * n]).mul_add_precise(eased, values[2 * n]);
        }
    }
    values[0]
}

#[cfg_attr(optimised, inline(always))]
fn mix<S: Simd>(ends: [S::f32s; 2], by: [S::f32s; 2]) -> S::f32s {
    ends[0].mul_add_precise(by[0], ends[1] * by[1])
}

/// Adds a mix to a sum.
#[cfg_attr(optimised, inline(always))]
fn add_mix<S: Simd>(sum: S::f32s, ends: [S::f32s; 2], by: [S::f32s; 2]) -> S::f32s {
    ends[0].mul_add_precise(by[0], ends[1].mul_add_precise(by[1], sum))
}

/// A derivative, by the weights that it has along each axis.
#[cfg_attr(optimised, inline(always))]
fn blend<S: Simd, const HAS_RAMPS: bool, const DIMS: usize>(
    corners: &Corners<S>,
    [x, y, z]: &[Weights<S::f32s>; 3],
) -> S::f32s {
    // Each layer's value, and its slope in z.
    let (mut values, mut slopes) = (x.value, x.value);
    for (n, layer) in corners.iter().enumerate().take(DIMS - 1) {
        let first = along_x::<S>(layer, 0, if HAS_RAMPS { x.slope } else { x.value });
        values[n] = mix::<S>(first, y.value);
        if HAS_RAMPS {
            values[n] = add_mix::<S>(values[n], along_x::<S>(layer, 1, x.value), y.slope);
            slopes[n] = mix::<S>(along_x::<S>(layer, 2, x.value), y.value);
        }
    }
    match (DIMS, HAS_RAMPS) {
        (2, _) => values[0],
        (_, false) => mix::<S>(values, z.value),
        (_, true) => add_mix::<S>(mix::<S>(values, z.value), slopes, z.slope),
    }
}

/// One plane of a layer's two lines, blended along x.
#[cfg_attr(optimised, inline(always))]
fn along_x<S: Simd>([top, bottom]: &[[[S::f32s; 3]; 2]; 2], plane: usize, by: [S::f32s; 2]) -> [S::f32s; 2] {
    [mix::<S>([top[0][plane], top[1][plane]], by), mix::<S>([bottom[0][plane], bottom[1][plane]], by)]
}
