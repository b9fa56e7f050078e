//! The slopes of the distances to the nearest points, and of the outputs that are made of those.

use fearless_simd::prelude::*;

use super::nearest::{Block, Candidates, EUCLIDEAN, FAR, MANHATTAN, Values, join, to_distance};
use crate::fields::cell_search::SMOOTH_POINTS;
use crate::fields::common::Output;

pub(super) type Vector<S> = [<S as Simd>::f32s; 3];

/// The distance to a point, and its slope along each axis.
#[derive(Clone, Copy)]
pub(super) struct Distance<S: Simd> {
    pub value: S::f32s,
    pub slopes: Vector<S>,
}

/// Stores an output's slopes as the channels after its value. It is a distance, or made of the nearest few.
#[cfg_attr(optimised, inline(always))]
pub(super) fn store<S: Simd, const METRIC: u8>(
    output: Output,
    block: &Block<S>,
    candidates: &Candidates<S>,
    out: &mut Values<S>,
) {
    let [values, along_x, along_y, along_z] = out;
    for (n, &y) in block.ys.iter().enumerate().take(values.len()) {
        [along_x[n], along_y[n], along_z[n]] = match output {
            Output::F1 => nearest::<S, METRIC, 1>(block, candidates, y)[0].slopes,
            Output::Smooth => of_smooth(block, &nearest::<S, METRIC, SMOOTH_POINTS>(block, candidates, y)),
            _ => {
                let [first, second, third] = nearest::<S, METRIC, 3>(block, candidates, y);
                let one = S::f32s::splat(block.simd, 1.0);
                match output {
                    Output::F2 => second.slopes,
                    Output::F3 => third.slopes,
                    Output::Gap => difference(&second, one, &first, one),
                    Output::Edge => {
                        let per_edge = one / values[n].max(1e-9);
                        difference(&second, second.value * per_edge, &first, first.value * per_edge)
                    }
                    other => unreachable!("{other} is not made of distances alone"),
                }
            }
        };
    }
}

#[cfg_attr(optimised, inline(always))]
fn difference<S: Simd>(a: &Distance<S>, a_times: S::f32s, b: &Distance<S>, b_times: S::f32s) -> Vector<S> {
    let mut slopes = a.slopes;
    for (slope, other) in slopes.iter_mut().zip(b.slopes) {
        *slope = *slope * a_times - other * b_times;
    }
    slopes
}

/// The level beyond which a point has no weight in the smooth minimum. The distances are in rising order.
#[cfg_attr(optimised, inline(always))]
pub(super) fn smooth_level<S: Simd>(simd: S, distances: &[S::f32s; SMOOTH_POINTS], width: f32) -> S::f32s {
    let (mut sum, mut level) = (S::f32s::splat(simd, width), S::f32s::splat(simd, FAR));
    for (count, &distance) in (1..).zip(distances) {
        sum += distance;
        level = level.min(sum * (1.0 / count as f32));
    }
    level
}

/// The mean of the points' slopes, each weighted by its depth under the level.
#[cfg_attr(optimised, inline(always))]
fn of_smooth<S: Simd>(block: &Block<S>, nearest: &[Distance<S>; SMOOTH_POINTS]) -> Vector<S> {
    let zero = S::f32s::splat(block.simd, 0.0);
    let (mut distances, mut sum, mut depths) = ([zero; SMOOTH_POINTS], [zero; 3], zero);
    for (distance, point) in distances.iter_mut().zip(nearest) {
        *distance = point.value;
    }
    let level = smooth_level(block.simd, &distances, block.search.smoothness);
    for point in nearest {
        let depth = (level - point.value).max(0.0);
        depths += depth;
        for (sum, slope) in sum.iter_mut().zip(point.slopes) {
            *sum += depth * slope;
        }
    }
    [sum[0] / depths, sum[1] / depths, sum[2] / depths]
}

/// The nearest points to one row, in order.
#[cfg_attr(optimised, inline(always))]
fn nearest<S: Simd, const METRIC: u8, const KEPT: usize>(
    block: &Block<S>,
    candidates: &Candidates<S>,
    y: f32,
) -> [Distance<S>; KEPT] {
    // Until the end, these hold each point's key and its place.
    let zero = S::f32s::splat(block.simd, 0.0);
    let mut kept = [Distance::<S> { value: zero + FAR, slopes: [zero; 3] }; KEPT];
    for (candidate, detail) in candidates.list().iter().zip(candidates.details()) {
        let mut key = join::<S, METRIC>(candidate.across, candidate.y - y);
        let mut place = [detail.point[0] + detail.cell[0], candidate.y, detail.point[2] + detail.cell[2]];
        for slot in &mut kept {
            let wins = key.simd_lt(slot.value);
            (slot.value, key) = (slot.value.min(key), slot.value.max(key));
            for (held, new) in slot.slopes.iter_mut().zip(&mut place) {
                (*held, *new) = (wins.select(*new, *held), wins.select(*held, *new));
            }
        }
    }
    for point in &mut kept {
        let ([at_x, at_y, at_z], value) = (point.slopes, to_distance::<S, METRIC>(point.value));
        *point = Distance {
            value,
            slopes: away::<S, METRIC>(block.simd, [at_x - block.x, at_y - y, at_z - block.z], value),
        };
    }
    kept
}

/// The slopes of the `distance` to the point at `to`.
#[cfg_attr(optimised, inline(always))]
pub(super) fn away<S: Simd, const METRIC: u8>(simd: S, to: Vector<S>, distance: S::f32s) -> Vector<S> {
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let (mut slopes, mut taken, per_distance) = (to, zero.simd_eq(one), -one / distance.max(1e-20));
    let longest = to[0].abs().max(to[1].abs()).max(to[2].abs());
    for along in &mut slopes {
        let sign = along.simd_lt(0.0).select(one, -one);
        *along = match METRIC {
            EUCLIDEAN => *along * per_distance,
            MANHATTAN => sign,
            _ => {
                let counts = along.abs().simd_ge(longest) & !taken;
                taken |= counts;
                counts.select(sign, zero)
            }
        };
    }
    slopes
}
