//! Rules out the neighbours whose points cannot matter anywhere in a patch of pixels.
//! With large cells that leaves two or three of the nine.

use super::band::Band;
use super::columns::Columns;
use super::nearest::{CHEBYSHEV, EUCLIDEAN, FAR, SLACK};
use crate::fields::common::Output;
use crate::tape::Tape;

/// A bit for each neighbour: x fastest, then y, then z.
pub(super) type Neighbours = u32;

/// How many columns to prune for at once, or none if the cells are too small for it to pay.
pub(super) fn patch_width(tape: &Tape, step_cells: f64) -> Option<usize> {
    // A border depends on points that are never the nearest.
    let worthwhile = step_cells <= 1.0 / 20.0 && tape.structure.output != Output::Border;
    worthwhile.then(|| ((0.25 / step_cells) as usize).clamp(16, 64).next_power_of_two())
}

impl Band<'_> {
    /// Where the first and last rows are in their cell.
    #[inline(always)]
    pub fn span(&self) -> [f32; 2] {
        [self.ys[0], self.ys[self.ys.len() - 1]]
    }

    /// The neighbours that matter to any of `width` columns from `x`.
    #[inline(always)]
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

    #[inline(always)]
    fn survivors_in_cell<const METRIC: u8>(&self, entry: usize, xs: [f32; 2]) -> Neighbours {
        // The least and greatest keys from a point to the patch along one axis.
        let along = |point: f32, [low, high]: [f32; 2]| {
            let (from_middle, half) = ((point - 0.5 * (low + high)).abs(), 0.5 * (high - low));
            [larger(from_middle - half, 0.0), from_middle + half].map(|d| if METRIC == EUCLIDEAN { d * d } else { d })
        };
        let join = |a: [f32; 2], b: [f32; 2]| {
            [0, 1].map(|n| if METRIC == CHEBYSHEV { larger(a[n], b[n]) } else { a[n] + b[n] })
        };
        let tape = self.source.tape;
        let solid = tape.structure.dims == 3;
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
        let (key, margin) = match tape.structure.output {
            Output::Smooth => (greatest[0], tape.numbers.smoothness + SLACK),
            _ => (greatest[tape.structure.distances_kept() - 1], SLACK),
        };
        let bound = if METRIC == EUCLIDEAN { (key.sqrt() + margin).powi(2) } else { key + margin };
        least.iter().enumerate().fold(0, |survivors, (n, &key)| survivors | u32::from(key <= bound) << n)
    }
}

// `f32::max` and `min` spend instructions on NaN, which cannot occur here.

#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
