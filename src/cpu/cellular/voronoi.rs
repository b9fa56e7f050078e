//! `voronoi`: its turning points and their colours, and its outputs.

use fearless_simd::prelude::*;

use super::field::CellularField;
use super::nearest::{Block, Candidates, EUCLIDEAN, Values};
use super::{slopes, worley};
use crate::cpu::cells::hasher::{Line, LineHasher};
use crate::cpu::simd::tile::{centred, cos_sin};
use crate::fields::cell_search::CellSearch;
use crate::fields::common::Output;
use crate::fields::voronoi::Voronoi;
use crate::hash::{modern, sine};
use crate::plan::lower::LoweredField;

impl CellularField for Voronoi {
    fn search(&self, field: &LoweredField) -> CellSearch {
        self.cell_search(&field.bound.checked)
    }

    fn gives_plain_distances(&self) -> bool {
        true
    }

    #[cfg_attr(optimised, inline(always))]
    fn hash(&self, hasher: &LineHasher, line: &mut Line) {
        let ([cos, sin], [a, b, c, d]) = (self.kernel.turn, self.kernel.palette);
        let turn = |[x, y]: [u32; 2]| [centred(x) * cos - centred(y) * sin, centred(x) * sin + centred(y) * cos];
        if hasher.is_modern() {
            hasher.modern(line, 0, |key| turn([modern::stream(key, 0), modern::stream(key, 1)]));
        } else {
            hasher.classic(line, 0, |x, y, seed| turn([sine(x, y, seed), sine(x + 17, y + 31, seed)]));
        }
        if !self.search(hasher.field).is_tagged() {
            return;
        }
        if hasher.is_modern() {
            hasher.modern(line, 3, |key| [centred(modern::stream(key, 2)) + 0.5]);
        } else {
            hasher.classic(line, 3, |x, y, seed| [centred(sine(x + 53, y + 97, seed)) + 0.5]);
        }
        if hasher.field.structure.output == Output::Color {
            for i in 0..hasher.len {
                let hue = line.0[3][i];
                for channel in 0..3 {
                    let angle = (((c[channel] * hue + d[channel]) * 16_777_216.0) as i32 as u32) << 8;
                    line.0[[2, 4, 5][channel]][i] = (a[channel] + b[channel] * cos_sin(angle)[0]).clamp(0.0, 1.0);
                }
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<S: Simd>(&self, block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s {
        let (simd, sharpness) = (block.simd, self.kernel.sharpness);
        let radius = match block.field.structure.output {
            Output::F1 => worley::nth::<S, EUCLIDEAN, 1>(block, candidates, out),
            Output::F2 => worley::nth::<S, EUCLIDEAN, 2>(block, candidates, out),
            Output::Cell => worley::cell::<S, EUCLIDEAN>(block, candidates, out),
            Output::Edge => block.each_row(
                out,
                #[cfg_attr(optimised, inline(always))]
                |y| {
                    let [k1, k2] = candidates.nearest::<EUCLIDEAN, 2>(simd, y);
                    ([(k2.sqrt() - k1.sqrt()).min(self.kernel.most_edge)], k2.sqrt())
                },
            ),
            Output::Color => block.each_row(
                out,
                #[cfg_attr(optimised, inline(always))]
                |y| {
                    let ([k1, k2], [r, g, b]) = candidates.owner::<EUCLIDEAN, 2, 3>(simd, y, |owner| owner.color);
                    let t = ((k2.sqrt() - k1.sqrt()) * sharpness).min(1.0);
                    let shade = if sharpness == 0.0 { S::f32s::splat(simd, 1.0) } else { t * t * (t * -2.0 + 3.0) };
                    ([r * shade, g * shade, b * shade], k2.sqrt())
                },
            ),
            other => unreachable!("voronoi has no output {other}"),
        };
        if block.field.structure.part.has_slopes() {
            self.store_slopes(block, candidates, out);
        }
        radius
    }
}

impl Voronoi {
    /// Given the output's channels, stores one of them and its slopes.
    #[cfg_attr(optimised, inline(always))]
    fn store_slopes<S: Simd>(&self, block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) {
        let (output, channel) = (block.field.structure.output, block.field.structure.part.first_channel());
        if output.rank().is_some() {
            return slopes::store::<S, EUCLIDEAN>(output, block, candidates, out);
        }
        // The others are functions of the gap between the two nearest distances.
        out[0] = out[channel];
        slopes::store::<S, EUCLIDEAN>(Output::Gap, block, candidates, out);
        let (zero, sharpness) = (S::f32s::splat(block.simd, 0.0), self.kernel.sharpness);
        for (n, &y) in block.ys.iter().enumerate() {
            let ([k1, k2], [color]) =
                candidates.owner::<EUCLIDEAN, 2, 1>(block.simd, y, |owner| [owner.color[channel]]);
            let gap = k2.sqrt() - k1.sqrt();
            let t = (gap * sharpness).min(1.0);
            let rate = match output {
                Output::Color => color * t * (-t + 1.0) * (6.0 * sharpness),
                _ => gap.simd_lt(self.kernel.most_edge).select(zero + 1.0, zero),
            };
            (out[1][n], out[2][n]) = (out[1][n] * rate, out[2][n] * rate);
        }
    }
}
