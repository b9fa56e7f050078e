//! A raster's value, and its derivatives, between its texels. `shaders/shared/raster.wgsl` is the GPU's twin.

use super::store::Channel;
use super::texels::{CUBIC, weights};
use crate::names::named_enum;

/// A position is held within this many texels of zero, so that it fits an integer.
const FARTHEST: f32 = (1 << 23) as f32;
const LINEAR: [[f32; 4]; 4] = [[0.0; 4], [0.0; 4], [0.0, -1.0, 1.0, 0.0], [0.0, 1.0, 0.0, 0.0]];

named_enum! {
    /// What lies past the last texel.
    pub(crate) enum Edge as "wrap" {
        Clamp = "clamp",
        Repeat = "repeat",
        Mirror = "mirror",
    }
}

named_enum! {
    pub(crate) enum Interpolation as "filter" {
        Nearest = "nearest",
        Linear = "linear",
        /// Catmull-Rom, which passes through the texels and has no creases.
        Cubic = "cubic",
    }
}

/// A raster's texels along each axis, and what lies past them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub size: [usize; 2],
    pub edges: [Edge; 2],
}

impl Shape {
    /// The texels after which it repeats along an axis, if it does.
    pub fn period(&self, axis: usize) -> Option<usize> {
        [None, Some(self.size[axis]), Some(2 * self.size[axis])][self.edges[axis] as usize]
    }

    /// The texel that stands at an index along an axis.
    #[inline]
    fn texel(&self, axis: usize, index: i32) -> usize {
        let side = self.size[axis] as i32;
        (match self.edges[axis] {
            _ if (0..side).contains(&index) => index,
            Edge::Clamp => index.clamp(0, side - 1),
            Edge::Repeat => index.rem_euclid(side),
            Edge::Mirror => index.rem_euclid(2 * side).min((-1 - index).rem_euclid(2 * side)),
        }) as usize
    }
}

/// One way of reading a raster. Positions are in texels, with 0 at the centre of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reader {
    pub interpolation: Interpolation,
    /// How many times it is differentiated along each axis.
    pub orders: [u8; 2],
}

impl Reader {
    /// The highest power of the position in its value. Any higher derivative is 0.
    pub fn degree(self) -> u8 {
        [0, 1, 3][self.interpolation as usize]
    }

    pub fn is_value(self) -> bool {
        self.orders == [0; 2]
    }

    /// For each axis, the polynomials that weight four texels in a row.
    fn polynomials(self) -> [[[f32; 4]; 4]; 2] {
        let plain = if self.interpolation == Interpolation::Cubic { CUBIC } else { LINEAR };
        let derivative = |[a, b, c, _]: [[f32; 4]; 4], _| [[0.0; 4], a.map(|a| 3.0 * a), b.map(|b| 2.0 * b), c];
        self.orders.map(|order| (0..order).fold(plain, derivative))
    }

    /// The definition, for any texels: the result, and how far those around it differ from the one that it starts from.
    /// A value is also held within its channel's extremes, which a spline would overshoot.
    pub fn define(self, shape: Shape, texel: impl Fn(usize) -> f64, at: [f64; 2]) -> (f64, f64) {
        let at = at.map(|at| at.clamp((-FARTHEST).into(), FARTHEST.into()));
        let texel = |[x, y]: [i32; 2]| texel(shape.texel(1, y) * shape.size[0] + shape.texel(0, x));
        if self.interpolation == Interpolation::Nearest {
            return (texel(at.map(|at| (at + 0.5).floor() as i32)), 0.0);
        }
        let (first @ [left, top], polynomials) = (at.map(|at| at.floor() as i32), self.polynomials());
        let weight = |axis: usize, n: i32| {
            let t = at[axis] - at[axis].floor();
            polynomials[axis].iter().fold(0.0, |sum, powers| sum * t + f64::from(powers[n as usize]))
        };
        let (start, mut sum, mut spread) = (texel(first), 0.0, 0.0f64);
        for (row, column) in (0..16).map(|n| (n / 4, n % 4)) {
            let rise = texel([left + column - 1, top + row - 1]) - start;
            (sum, spread) = (sum + weight(0, column) * weight(1, row) * rise, spread.max(rise.abs()));
        }
        (if self.is_value() { start + sum } else { sum }, spread)
    }

    /// The same in f32, at many positions. It adds up differences from one texel, so a slope on high ground loses nothing.
    pub fn read(self, shape: Shape, channel: &Channel, [xs, ys]: [&[f32]; 2], out: &mut [f32]) {
        let (Channel { values, extremes: [least, most] }, [width, height]) = (channel, shape.size);
        let polynomials = self.polynomials();
        for ((out, &x), &y) in out.iter_mut().zip(xs).zip(ys) {
            let [(left, s), (top, t)] = [x, y].map(split);
            if self.interpolation == Interpolation::Nearest {
                let [x, y] = [left + i32::from(s >= 0.5), top + i32::from(t >= 0.5)];
                *out = values[shape.texel(1, y) * width + shape.texel(0, x)];
                continue;
            }
            let rows: [[f32; 4]; 4] = if left > 0 && top > 0 && left + 2 < width as i32 && top + 2 < height as i32 {
                let block = &values[(top - 1) as usize * width + (left - 1) as usize..];
                std::array::from_fn(|row| *block[row * width..].first_chunk().expect("it is inside"))
            } else {
                let columns = [-1, 0, 1, 2].map(|n| shape.texel(0, left + n));
                [-1, 0, 1, 2].map(|n| columns.map(|column| values[shape.texel(1, top + n) * width + column]))
            };
            let (across, down, start) = (weights(&polynomials[0], s), weights(&polynomials[1], t), rows[1][1]);
            let [a, b, c, d] = std::array::from_fn(|n| {
                let rise = |row: usize| down[row] * (rows[row][n] - start);
                across[n] * ((rise(0) + rise(1)) + (rise(2) + rise(3)))
            });
            let sum = (a + c) + (b + d);
            *out = if self.is_value() { (start + sum).clamp(*least, *most) } else { sum };
        }
    }
}

/// The floor, and what is left. `floor` itself is a library call on a processor that may lack SSE4.
#[inline(always)]
fn split(at: f32) -> (i32, f32) {
    let at = at.clamp(-FARTHEST, FARTHEST);
    let whole = at as i32 - i32::from((at as i32 as f32) > at);
    (whole, at - whole as f32)
}
