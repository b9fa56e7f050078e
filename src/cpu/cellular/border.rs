//! `worley`'s `border`: the distance to the nearest bisector. `formulas/border.rs` explains each metric's shape.

use fearless_simd::prelude::*;

use super::nearest::{Block, Candidates, EUCLIDEAN, FAR, MANHATTAN, to_distance};
use super::slopes::{Vector, away};

/// One row's borders, with their slopes if `HAS_SLOPES`, and the radius beyond which no point could have a nearer bisector.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn border<S: Simd, const METRIC: u8, const HAS_SLOPES: bool>(
    block: &Block<S>,
    candidates: &Candidates<S>,
    y: f32,
) -> ([S::f32s; 4], S::f32s) {
    if block.search.dims == 2 && METRIC == EUCLIDEAN {
        border_in::<S, METRIC, HAS_SLOPES, 2>(block, candidates, y)
    } else {
        border_in::<S, METRIC, HAS_SLOPES, 3>(block, candidates, y)
    }
}

/// Only the first `AXES` are looked at.
#[cfg_attr(optimised, inline(always))]
fn border_in<S: Simd, const METRIC: u8, const HAS_SLOPES: bool, const AXES: usize>(
    block: &Block<S>,
    candidates: &Candidates<S>,
    y: f32,
) -> ([S::f32s; 4], S::f32s) {
    let simd = block.simd;
    let far = S::f32s::splat(simd, FAR);
    let ([key], owner) = candidates.owner::<METRIC, 1, 6>(
        simd,
        y,
        #[cfg_attr(optimised, inline(always))]
        |owner| {
            let [x, y, z] = owner.cell;
            let [px, py, pz] = owner.point;
            [px, py, pz, S::f32s::splat(simd, x), S::f32s::splat(simd, y), S::f32s::splat(simd, z)]
        },
    );
    let to = [owner[0] + owner[3] - block.x, owner[1] + owner[4] - block.y - y, owner[2] + owner[5] - block.z];
    let mut best = Way::<S>::none(simd);
    for rival in candidates.details() {
        let (mut apart, mut is_owner) = ([S::f32s::splat(simd, 0.0); 3], far.simd_eq(far));
        for axis in 0..AXES {
            // Measured from the cells' common side, two points that nearly touch subtract exactly.
            let half = (owner[3 + axis] - rival.cell[axis]) * 0.5;
            apart[axis] = (rival.point[axis] - half) - (owner[axis] + half);
            is_owner &= half.simd_eq(0.0);
        }
        let way = match METRIC {
            EUCLIDEAN => euclidean::<S, AXES>(to, apart),
            MANHATTAN => manhattan(simd, to, apart, block.search.dims),
            _ => chebyshev(simd, to, apart),
        };
        best.keep_shorter(is_owner.select(far, way.length), way.toward);
    }
    let (length, toward) = (best.length.sqrt(), best.toward);
    let [x, y, z] =
        if HAS_SLOPES { away::<S, EUCLIDEAN>(simd, toward, dot::<S>(toward, toward).sqrt()) } else { [far; 3] };
    ([length, x, y, z], to_distance::<S, METRIC>(key) + length * (2.0 * block.search.metric_stretch()))
}

/// The shortest way to a bisector. Where no slope is wanted, the compiler drops all that finds its direction.
struct Way<S: Simd> {
    /// Or its square, while ways are compared.
    length: S::f32s,
    /// Of any length.
    toward: Vector<S>,
}

impl<S: Simd> Way<S> {
    #[cfg_attr(optimised, inline(always))]
    fn none(simd: S) -> Self {
        Self { length: S::f32s::splat(simd, FAR), toward: [S::f32s::splat(simd, 0.0); 3] }
    }

    #[cfg_attr(optimised, inline(always))]
    fn keep_shorter(&mut self, length: S::f32s, toward: Vector<S>) {
        let is_shorter = length.simd_lt(self.length);
        for (own, other) in self.toward.iter_mut().zip(toward) {
            *own = is_shorter.select(other, *own);
        }
        self.length = self.length.min(length);
    }
}

#[cfg_attr(optimised, inline(always))]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> S::f32s {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[cfg_attr(optimised, inline(always))]
fn euclidean<S: Simd, const AXES: usize>(to: Vector<S>, apart: Vector<S>) -> Way<S> {
    let (mut square, mut along) = (apart[0] * apart[0], to[0] * apart[0]);
    for axis in 1..AXES {
        (square, along) =
            (apart[axis].mul_add_precise(apart[axis], square), to[axis].mul_add_precise(apart[axis], along));
    }
    // The length's square, which spares each rival a root.
    let scaled = square.mul_add_precise(0.5, along).max(0.0);
    Way { length: scaled * scaled / square.max(1e-30), toward: apart }
}

#[cfg_attr(optimised, inline(always))]
fn chebyshev<S: Simd>(simd: S, to: Vector<S>, apart: Vector<S>) -> Way<S> {
    let far = S::f32s::splat(simd, FAR);
    let rival = [to[0] + apart[0], to[1] + apart[1], to[2] + apart[2]];
    let mut best = Way::<S>::none(simd);
    for axis in 0..3 {
        let height = apart[axis].simd_lt(0.0).select(to[axis], -to[axis]);
        let (across, along) = ((axis + 1) % 3, (axis + 2) % 3);
        let (u, v) = (rival[across].abs(), rival[along].abs());
        let nearest =
            height.max(apart[axis].abs() * 0.5).max((height + u.max(v)) * 0.5).max((height + u + v) * (1.0 / 3.0));
        let step = [nearest - height, (u - nearest).max(0.0), (v - nearest).max(0.0)];
        let mut toward = step;
        toward[axis] = step[0].copysign(apart[axis]);
        toward[across] = step[1].copysign(rival[across]);
        toward[along] = step[2].copysign(rival[along]);
        best.keep_shorter(apart[axis].simd_eq(0.0).select(far, dot::<S>(step, step)), toward);
    }
    best
}

#[cfg_attr(optimised, inline(always))]
fn manhattan<S: Simd>(simd: S, to: Vector<S>, apart: Vector<S>, dims: usize) -> Way<S> {
    let (zero, far) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, FAR));
    // For each axis: what it gives when moved all the way, what it gives now, and how far it can usefully move.
    let (mut most, mut now, mut room) = (to, to, to);
    for axis in 0..3 {
        let middle = to[axis] + apart[axis] * 0.5;
        let x = apart[axis].simd_lt(0.0).select(middle, -middle);
        most[axis] = apart[axis].abs() * 0.5;
        now[axis] = x.max(-most[axis]).min(most[axis]);
        room[axis] = (most[axis] - x).max(0.0);
    }
    let mut best = Way::<S>::none(simd);
    for moving in 1..1 << dims {
        let (mut spare, mut room) = (zero, room);
        for axis in 0..3 {
            if moving >> axis & 1 == 1 {
                spare += most[axis];
            } else {
                spare += now[axis];
                room[axis] = zero;
            }
        }
        let [a, b, c] = room;
        let all = a + b + c - spare;
        let advance = (a.max(b).max(c) - spare).max((all - a.min(b).min(c)) * 0.5).max(all * (1.0 / 3.0)).max(0.0);
        let step = [a.min(advance), b.min(advance), c.min(advance)];
        let toward = [step[0].copysign(apart[0]), step[1].copysign(apart[1]), step[2].copysign(apart[2])];
        best.keep_shorter(spare.simd_lt(0.0).select(far, dot::<S>(step, step)), toward);
    }
    best
}
