//! `worley`: its points, and its outputs.

use fearless_simd::prelude::*;

use super::border::border;
use super::field::CellularField;
use super::nearest::{Block, Candidates, EUCLIDEAN, Values, nearest_in_rows, to_distance, with_metric};
use super::slopes;
use crate::cpu::cells::hasher::{Line, LineHasher};
use crate::cpu::simd::tile::centred;
use crate::fields::cell_search::{CellSearch, SMOOTH_POINTS};
use crate::fields::common::{Fractal, Output};
use crate::fields::worley::{CELL_STREAM, Worley};
use crate::hash::{mix64, modern};
use crate::plan::lower::LoweredField;

impl CellularField for Worley {
    fn search(&self, field: &LoweredField) -> CellSearch {
        self.cell_search(&field.bound.checked)
    }

    fn gives_plain_distances(&self) -> bool {
        self.fractal == Fractal::Plain
    }

    fn always_needs_keys(&self) -> bool {
        self.variant != 0
    }

    #[cfg_attr(optimised, inline(always))]
    fn hash(&self, hasher: &LineHasher, line: &mut Line) {
        let (structure, jitter) = (&hasher.field.structure, self.jitter as f32);
        let place = |key: u32, axis: u32| jitter * centred(modern::stream(key, axis));
        match (hasher.is_modern(), structure.dims) {
            (false, _) => hasher.classic(line, 0, |x, y, seed| {
                let [a, b, _] = mix64(x, y, seed);
                [jitter * centred(a), jitter * centred(b)]
            }),
            (true, 2) => hasher.evolved(
                line,
                #[cfg_attr(optimised, inline(always))]
                |key| [place(key, 0), place(key, 1)],
            ),
            (true, _) => hasher.evolved(
                line,
                #[cfg_attr(optimised, inline(always))]
                |key| [place(key, 0), place(key, 1), place(key, 2)],
            ),
        }
        if structure.output != Output::Cell {
            return;
        }
        if hasher.is_modern() || self.variant != 0 {
            hasher.modern(line, 3, |key| [centred(modern::stream(key, CELL_STREAM + self.variant)) + 0.5]);
        } else {
            hasher.classic(line, 3, |x, y, seed| [centred(mix64(x, y, seed)[2]) + 0.5]);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<S: Simd>(&self, block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s {
        let (output, has_slopes) = (block.search.output, block.field.structure.part.has_slopes());
        let radius = with_metric!(block.simd, self.metric, METRIC => {
            if has_slopes && output == Output::Border {
                return block.each_row(out, #[cfg_attr(optimised, inline(always))] |y| border::<S, METRIC, true>(block, candidates, y));
            }
            let radius = unfolded::<S, METRIC>(block, candidates, out);
            if has_slopes {
                slopes::store::<S, METRIC>(output, block, candidates, out);
            }
            radius
        });
        if self.fractal != Fractal::Plain {
            let (top, channels) = (block.field.bound.checked.classic_range[1] as f32, block.field.structure.channels);
            let ([values, slopes @ ..], side) = (out, if self.fractal == Fractal::Billow { 2.0 } else { -2.0 });
            for (n, value) in values[..block.ys.len()].iter_mut().enumerate() {
                let from_middle = *value * 2.0 - top;
                *value = if self.fractal == Fractal::Billow { from_middle.abs() } else { -from_middle.abs() + top };
                for slopes in &mut slopes[..channels - 1] {
                    slopes[n] = from_middle.simd_lt(0.0).select(-slopes[n], slopes[n]) * side;
                }
            }
        }
        radius
    }
}

/// The `N`th nearest distance, counting from 1.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn nth<S: Simd, const METRIC: u8, const N: usize>(
    block: &Block<S>,
    candidates: &Candidates<S>,
    out: &mut Values<S>,
) -> S::f32s {
    let ((fours, rest), (simd, out)) = (block.ys.as_chunks(), (block.simd, &mut out[0]));
    let mut most = S::f32s::splat(simd, 0.0);
    for (out, &ys) in out.as_chunks_mut::<4>().0.iter_mut().zip(fours) {
        for (out, keys) in out.iter_mut().zip(nearest_in_rows::<S, METRIC, N, 4>(simd, candidates.list(), ys)) {
            (*out, most) = (to_distance::<S, METRIC>(keys[N - 1]), most.max(keys[N - 1]));
        }
    }
    for (out, &y) in out[4 * fours.len()..].iter_mut().zip(rest) {
        let key = candidates.nearest::<METRIC, N>(simd, y)[N - 1];
        (*out, most) = (to_distance::<S, METRIC>(key), most.max(key));
    }
    to_distance::<S, METRIC>(most)
}

/// The owner's random value.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn cell<S: Simd, const METRIC: u8>(
    block: &Block<S>,
    candidates: &Candidates<S>,
    out: &mut Values<S>,
) -> S::f32s {
    to_distance::<S, METRIC>(block.each_row(
        out,
        #[cfg_attr(optimised, inline(always))]
        |y| {
            let ([key], tag) = candidates.owner::<METRIC, 1, 1>(block.simd, y, |owner| [owner.tag]);
            (tag, key)
        },
    ))
}

/// The output before any fractal fold.
#[cfg_attr(optimised, inline(always))]
fn unfolded<S: Simd, const METRIC: u8>(block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s {
    let (simd, search) = (block.simd, block.search);
    match search.output {
        Output::F1 => nth::<S, METRIC, 1>(block, candidates, out),
        Output::F2 => nth::<S, METRIC, 2>(block, candidates, out),
        Output::F3 => nth::<S, METRIC, 3>(block, candidates, out),
        Output::Cell => cell::<S, METRIC>(block, candidates, out),
        Output::Edge => to_distance::<S, METRIC>(block.each_row(
            out,
            #[cfg_attr(optimised, inline(always))]
            |y| {
                let [k1, k2] = candidates.nearest::<METRIC, 2>(simd, y);
                ([if METRIC == EUCLIDEAN { k2 - k1 } else { (k2 - k1) * (k2 + k1) }.sqrt()], k2)
            },
        )),
        Output::Gap => block.each_row(
            out,
            #[cfg_attr(optimised, inline(always))]
            |y| {
                let [k1, k2] = candidates.nearest::<METRIC, 2>(simd, y);
                let f2 = to_distance::<S, METRIC>(k2);
                ([f2 - to_distance::<S, METRIC>(k1)], f2)
            },
        ),
        Output::Smooth => block.each_row(
            out,
            #[cfg_attr(optimised, inline(always))]
            |y| smooth::<S, METRIC>(simd, candidates.nearest::<METRIC, SMOOTH_POINTS>(simd, y), search.smoothness),
        ),
        Output::Border => block.each_row(
            out,
            #[cfg_attr(optimised, inline(always))]
            |y| {
                let ([value, ..], radius) = border::<S, METRIC, false>(block, candidates, y);
                ([value], radius)
            },
        ),
        Output::ToPoint => block.each_row(
            out,
            #[cfg_attr(optimised, inline(always))]
            |y| {
                let ([key], at) = candidates.owner::<METRIC, 1, 3>(
                    simd,
                    y,
                    #[cfg_attr(optimised, inline(always))]
                    |owner| {
                        [owner.point[0] + owner.cell[0], owner.point[1] + owner.cell[1], owner.point[2] + owner.cell[2]]
                    },
                );
                ([at[0] - block.x, at[1] - block.y - y, at[2] - block.z], to_distance::<S, METRIC>(key))
            },
        ),
        other => unreachable!("worley has no output {other}"),
    }
}

/// The smooth minimum, and the level beyond which a point has no weight in it.
#[cfg_attr(optimised, inline(always))]
fn smooth<S: Simd, const METRIC: u8>(
    simd: S,
    mut nearest: [S::f32s; SMOOTH_POINTS],
    width: f32,
) -> ([S::f32s; 1], S::f32s) {
    for distance in &mut nearest {
        *distance = to_distance::<S, METRIC>(*distance);
    }
    let level = slopes::smooth_level(simd, &nearest, width);
    let mut squares = S::f32s::splat(simd, 0.0);
    for distance in nearest {
        let depth = (level - distance).max(0.0);
        squares += depth * depth;
    }
    ([level - squares * (0.5 / width) - 0.5 * width], level)
}
