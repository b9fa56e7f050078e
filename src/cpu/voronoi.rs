//! `voronoi`: its turning points and their colours, and its outputs.

use fearless_simd::prelude::*;

use super::cells::{Line, LineSource};
use super::nearest::{Block, Candidates, EUCLIDEAN, Values};
use super::tile::{centred, cos_sin};
use super::worley;
use crate::fields::common::Output;
use crate::hash::{modern, sine};

#[inline(always)]
pub(super) fn hash(source: &LineSource, line: &mut Line) {
    let ([cos, sin], [a, b, c, d]) = (source.tape.numbers.turn, source.tape.numbers.palette);
    let turn = |[x, y]: [u32; 2]| [centred(x) * cos - centred(y) * sin, centred(x) * sin + centred(y) * cos];
    if source.is_modern() {
        source.modern(line, 0, |key| turn([modern::stream(key, 0), modern::stream(key, 1)]));
    } else {
        source.classic(line, 0, |x, y, seed| turn([sine(x, y, seed), sine(x + 17, y + 31, seed)]));
    }
    if !source.tape.structure.is_tagged() {
        return;
    }
    if source.is_modern() {
        source.modern(line, 3, |key| [centred(modern::stream(key, 2)) + 0.5]);
    } else {
        source.classic(line, 3, |x, y, seed| [centred(sine(x + 53, y + 97, seed)) + 0.5]);
    }
    if source.tape.structure.output == Output::Color {
        for i in 0..source.len {
            let hue = line.0[3][i];
            for channel in 0..3 {
                let angle = (((c[channel] * hue + d[channel]) * 16_777_216.0) as i32 as u32) << 8;
                line.0[2 + channel][i] = (a[channel] + b[channel] * cos_sin(angle)[0]).clamp(0.0, 1.0);
            }
        }
    }
}

#[inline(always)]
pub(super) fn evaluate<S: Simd>(block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s {
    let (simd, sharpness) = (block.simd, block.tape.numbers.sharpness);
    match block.tape.structure.output {
        Output::F1 => worley::nth::<S, EUCLIDEAN, 1>(block, candidates, out),
        Output::F2 => worley::nth::<S, EUCLIDEAN, 2>(block, candidates, out),
        Output::Cell => worley::cell::<S, EUCLIDEAN>(block, candidates, out),
        Output::Edge => block.each_row(
            out,
            #[inline(always)]
            |y| {
                let [k1, k2] = candidates.nearest::<EUCLIDEAN, 2>(simd, y);
                ([(k2.sqrt() - k1.sqrt()).min(block.tape.numbers.top)], k2.sqrt())
            },
        ),
        _ => block.each_row(
            out,
            #[inline(always)]
            |y| {
                let ([k1, k2], [r, g, b]) = candidates.owner::<EUCLIDEAN, 2, 3>(simd, y, |owner| owner.tag);
                let t = ((k2.sqrt() - k1.sqrt()) * sharpness).min(1.0);
                let shade = if sharpness == 0.0 { S::f32s::splat(simd, 1.0) } else { t * t * (t * -2.0 + 3.0) };
                ([r * shade, g * shade, b * shade], k2.sqrt())
            },
        ),
    }
}
