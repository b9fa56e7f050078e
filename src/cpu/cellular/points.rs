//! The point form of the cellular fields.

use fearless_simd::prelude::*;

use super::band::NEIGHBOURS;
use super::f1;
use super::field::Cellular;
use super::nearest::{Block, Candidates, EUCLIDEAN, FAR, Needs, with_metric};
use super::search::{Searcher, add_values, each_output};
use super::slopes::away;
use crate::cpu::cells::hasher::{Line, LineHasher};
use crate::cpu::cells::nearby::{NearbyRow, Reach};
use crate::cpu::cells::places::Places;
use crate::cpu::cells::workspace::{Outer, Workspace};
use crate::cpu::simd::tile::{MAX_LANES, Plane};

/// `is_plain_f1` says that the one output is the distance to the nearest point, as it stands.
pub(super) fn add_at<S: Simd>(
    simd: S,
    cellular: &Cellular<S>,
    is_plain_f1: bool,
    places: &Places,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    let (
        Workspace { positions: [positions, _], nearby: [nearby, _], outer, searcher, .. },
        Cellular { hasher, search, .. },
    ) = (space, cellular);
    let searcher = searcher.get(|| Searcher::new(simd));
    let hash = |hasher: &LineHasher, line: &mut Line| cellular.code.hash(simd, hasher, line);
    let reach = Reach { first: -1, count: [3, 3, 2 * search.dims - 3], planes: cellular.needs.planes(search.dims) };
    positions.start(hasher.octave, search.dims, places);
    nearby.start(simd, hasher, (positions, places.height()), reach, &hash);
    for y in 0..places.height() {
        positions.place(simd, hasher.octave, places, y);
        let nearby = &nearby.row(simd, hasher, positions, &hash);
        let left = match (is_plain_f1, search.dims, sum.len() > 1) {
            (false, ..) => !0,
            (true, 2, false) => add_f1::<S, 2, false>(simd, cellular, nearby, y, sum),
            (true, 2, true) => add_f1::<S, 2, true>(simd, cellular, nearby, y, sum),
            (true, _, false) => add_f1::<S, 3, false>(simd, cellular, nearby, y, sum),
            (true, _, true) => add_f1::<S, 3, true>(simd, cellular, nearby, y, sum),
        };
        if left != 0 {
            nearby.each_vector(simd, |nearby, x| {
                if left >> (x / S::f32s::LEN) & 1 == 1 {
                    with_metric!(simd, search.metric, METRIC => {
                        add_vector::<S, METRIC>(simd, cellular, nearby, [x, y], (searcher, outer), sum);
                    });
                }
            });
        }
    }
}

/// Where a vector of positions is in its cells.
#[cfg_attr(optimised, inline(always))]
fn within<S: Simd>(simd: S, nearby: &NearbyRow, x: usize, dims: usize, mask: u32) -> [S::f32s; 3] {
    let z = if dims == 3 { nearby.within(simd, 2, x, mask) } else { S::f32s::splat(simd, 0.0) };
    [nearby.within(simd, 0, x, mask), nearby.within(simd, 1, x, mask), z]
}

/// Any outputs, for the vector at `x` in row `y`.
#[cfg_attr(optimised, inline(always))]
fn add_vector<S: Simd, const METRIC: u8>(
    simd: S,
    cellular @ Cellular { hasher, search, needs, .. }: &Cellular<S>,
    nearby: &NearbyRow,
    [x, y]: [usize; 2],
    (searcher, Outer { own, across, .. }): (&mut Searcher<S>, &mut Outer),
    mut sum: &mut [Plane],
) {
    let at = within(simd, nearby, x, search.dims, search.position_mask);
    let block = Block { simd, field: hasher.field, search, needs: *needs, x: at[0], y: at[1], ys: &[0.0], z: at[2] };
    searcher.candidates.len = 0;
    if search.dims == 2 {
        add_layer::<S, METRIC, 2>(&block, *nearby, [x, 0], &mut searcher.candidates);
    } else {
        for dz in 0..3 {
            add_layer::<S, METRIC, 3>(&block, *nearby, [x, dz], &mut searcher.candidates);
        }
    }
    let hash_beside = |offset: [i64; 3], line: &mut Line| {
        // The vector is hashed with the others that make up `MAX_LANES`, and then moved to the front.
        let (first, lanes) = (x / MAX_LANES * MAX_LANES, x % MAX_LANES..x % MAX_LANES + S::f32s::LEN);
        own.set(hasher, nearby.positions, first..first + MAX_LANES, offset, [1; 3]);
        cellular.code.hash(simd, &own.line(hasher, [0; 2], across), line);
        line.0.iter_mut().for_each(|plane| plane.copy_within(lanes.clone(), 0));
    };
    each_output::<S, METRIC>(
        cellular,
        &block,
        searcher,
        hash_beside,
        #[cfg_attr(optimised, inline(always))]
        |field, values| add_values(simd, field, cellular.k, values, (x, y..y + 1), &mut sum),
    );
}

/// Adds nine cells to the candidates.
#[cfg_attr(optimised, inline(always))]
fn add_layer<S: Simd, const METRIC: u8, const DIMS: usize>(
    block: &Block<S>,
    nearby: NearbyRow,
    [x, dz]: [usize; 2],
    candidates: &mut Candidates<S>,
) {
    let (block @ Block { simd, needs, .. }, (list, details)) = (*block, candidates.extend::<9>());
    for (dy, (list, details)) in list.as_chunks_mut::<3>().0.iter_mut().zip(details.as_chunks_mut::<3>().0).enumerate()
    {
        // By pair of planes: the left and middle cells, and then the right.
        let mut pairs = [[nearby.read(simd, 0, [0, dy, dz], x), nearby.read(simd, 0, [2, dy, dz], x)]; 3];
        if DIMS == 3 || needs >= Needs::Tag {
            pairs[1] = [nearby.read(simd, 1, [0, dy, dz], x), nearby.read(simd, 1, [2, dy, dz], x)];
        }
        if needs == Needs::Color {
            pairs[2] = [nearby.read(simd, 2, [0, dy, dz], x), nearby.read(simd, 2, [2, dy, dz], x)];
        }
        macro_rules! describe {
            ($($dx:literal)+) => {$(
                block.describe::<METRIC>(
                    DIMS,
                    NEIGHBOURS[9 * dz + 3 * dy + $dx].1,
                    #[cfg_attr(optimised, inline(always))] |plane| pairs[plane / 2].as_flattened()[2 * $dx + plane % 2],
                    (&mut list[$dx], &mut details[$dx]),
                );
            )+};
        }
        describe!(0 1 2);
    }
}

/// The commonest output, a plain F1, with the nearest point kept in registers. It gives the bytes that `add_vector`
/// would, and returns a bit for each vector that needs its wider search.
#[inline(never)]
fn add_f1<S: Simd, const DIMS: usize, const HAS_SLOPES: bool>(
    simd: S,
    cellular: &Cellular<S>,
    nearby: &NearbyRow,
    y: usize,
    sum: &mut [Plane],
) -> u128 {
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            let (sure_key, weights) = (f1::sure_key(&cellular.search).unwrap_or(FAR), cellular.hasher.octave.weight);
            let ([values, slopes @ ..], mut unsure) = (sum, 0) else { unreachable!("it has a plane") };
            let values = &mut values[y];
            nearby.each_vector(
                simd,
                #[cfg_attr(optimised, inline(always))]
                |nearby, x| {
                    let at = within(simd, nearby, x, DIMS, !0);
                    let mut nearest =
                        Nearest::<S, DIMS, HAS_SLOPES> { from: at, key: S::f32s::splat(simd, FAR), to: at };
                    for dz in 0..2 * DIMS - 3 {
                        nearest.offer_line(simd, nearby, x, [0, dz]);
                        nearest.offer_line(simd, nearby, x, [1, dz]);
                        nearest.offer_line(simd, nearby, x, [2, dz]);
                    }
                    if nearest.key.simd_gt(sure_key).any_true() {
                        unsure |= 1 << (x / S::f32s::LEN);
                        return;
                    }
                    values.add_times(simd, x, nearest.key.sqrt(), weights[0]);
                    let away = away::<S, EUCLIDEAN>(simd, nearest.to, nearest.key.sqrt());
                    for axis in 0..if HAS_SLOPES { DIMS } else { 0 } {
                        slopes[axis][y].add_times(simd, x, away[axis], weights[1 + axis]);
                    }
                },
            );
            unsure
        },
    )
}

/// The nearest point so far to a vector of positions.
struct Nearest<S: Simd, const DIMS: usize, const HAS_SLOPES: bool> {
    from: [S::f32s; 3],
    key: S::f32s,
    /// The way to it, if `HAS_SLOPES`.
    to: [S::f32s; 3],
}

impl<S: Simd, const DIMS: usize, const HAS_SLOPES: bool> Nearest<S, DIMS, HAS_SLOPES> {
    #[cfg_attr(optimised, inline(always))]
    fn offer_line(&mut self, simd: S, nearby: &NearbyRow, x: usize, [dy, dz]: [usize; 2]) {
        let [left, middle] = nearby.read_vectors(simd, [0, dy, dz], x, DIMS == 3);
        let [right, _] = nearby.read_vectors(simd, [2, dy, dz], x, DIMS == 3);
        for (point, dx) in [(left, -1.0), (middle, 0.0), (right, 1.0)] {
            let to = [
                self.along(0, point[0], dx),
                self.along(1, point[1], dy as f32 - 1.0),
                point[2] + (dz as f32 - 1.0) - self.from[2],
            ];
            let across = if DIMS == 3 { to[2].mul_add_precise(to[2], to[0] * to[0]) } else { to[0] * to[0] };
            let key = to[1].mul_add_precise(to[1], across);
            for (held, to) in self.to.iter_mut().zip(to).take(if HAS_SLOPES { DIMS } else { 0 }) {
                *held = key.simd_lt(self.key).select(to, *held);
            }
            self.key = self.key.min(key);
        }
    }

    /// Along one axis, the way to the point of the cell at this offset.
    #[cfg_attr(optimised, inline(always))]
    fn along(&self, axis: usize, point: S::f32s, offset: f32) -> S::f32s {
        if offset == 0.0 { point - self.from[axis] } else { point + offset - self.from[axis] }
    }
}
