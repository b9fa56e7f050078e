//! Rules out the neighbours whose points cannot matter anywhere in a patch of pixels.
//! With large cells that leaves two or three of the nine.

use super::band::{Band, Neighbours};
use super::nearest::{CHEBYSHEV, EUCLIDEAN, FAR, SLACK};
use crate::cpu::cells::columns::Columns;
use crate::fields::common::Output;

impl Band<'_> {
    /// Where the first and last rows are in their cell.
    #[cfg_attr(optimised, inline(always))]
    pub fn span(&self) -> [f32; 2] {
        [self.ys[0], self.ys[self.ys.len() - 1]]
    }

    /// The neighbours that matter to any of `width` columns from `x`.
    #[cfg_attr(optimised, inline(always))]
    pub fn survivors<const METRIC: u8>(&self, mut x: usize, width: usize) -> Neighbours {
        let Columns { len, entry, within, .. } = self.columns;
        let (end, mut survivors) = ((x + width).min(*len), 0);
        while x < end {
            let len = entry[x..end].partition_point(|&other| other == entry[x]);
            survivors |= self.survivors_in_cell::<METRIC>(self.columns.entry(x), [within.0[x], within.0[x + len - 1]]);
            x += len;
        }
        survivors
    }

    #[cfg_attr(optimised, inline(always))]
    fn survivors_in_cell<const METRIC: u8>(&self, entry: usize, xs: [f32; 2]) -> Neighbours {
        // The least and greatest keys from a point to the patch along one axis.
        let along = |point: f32, [low, high]: [f32; 2]| {
            let (from_middle, half) = ((point - 0.5 * (low + high)).abs(), 0.5 * (high - low));
            [larger(from_middle - half, 0.0), from_middle + half].map(|d| if METRIC == EUCLIDEAN { d * d } else { d })
        };
        let join = |a: [f32; 2], b: [f32; 2]| {
            [0, 1].map(|n| if METRIC == CHEBYSHEV { larger(a[n], b[n]) } else { a[n] + b[n] })
        };
        let solid = self.search.dims == 3;
        let (mut least, mut greatest) = ([FAR; 27], [FAR; 3]);
        for dz in 0..if solid { 3 } else { 1 } {
            for dy in 0..3 {
                for dx in 0..3 {
                    let point =
                        |axis: usize, offset: usize| self.lines[dy][dz].0[axis][entry + dx] + (offset as f32 - 1.0);
                    let mut keys = join(along(point(0, dx), xs), along(point(1, dy), self.span()));
                    if solid {
                        keys = join(keys, along(point(2, dz), [self.z; 2]));
                    }
                    least[9 * dz + 3 * dy + dx] = keys[0];
                    for slot in &mut greatest {
                        (*slot, keys[1]) = (smaller(*slot, keys[1]), larger(*slot, keys[1]));
                    }
                }
            }
        }
        let (key, margin) = match self.search.output {
            Output::Smooth => (greatest[0], self.search.smoothness + SLACK),
            _ => (greatest[self.search.distances_kept() - 1], SLACK),
        };
        let bound = if METRIC == EUCLIDEAN { (key.sqrt() + margin).powi(2) } else { key + margin };
        least.iter().enumerate().fold(0, |survivors, (n, &key)| survivors | u32::from(key <= bound) << n)
    }
}

// `f32::max` and `min` spend instructions on NaN, which cannot occur here.

#[cfg_attr(optimised, inline(always))]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg_attr(optimised, inline(always))]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
