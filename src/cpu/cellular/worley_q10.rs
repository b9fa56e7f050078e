//! `worley-q10`. Its positions are multiples of 2⁻¹⁰, so every squared distance under 16 is exact in f32, and the
//! floor of a correctly rounded square root of one is the integer square root. So it can use the shared search.

use fearless_simd::prelude::*;

use super::field::CellularField;
use super::nearest::{Block, Candidates, EUCLIDEAN, Values};
use super::{slopes, worley};
use crate::cpu::cells::hasher::{Line, LineHasher};
use crate::cpu::simd::tile::centred;
use crate::fields::cell_search::CellSearch;
use crate::fields::common::Output;
use crate::fields::worley_q10::WorleyQ10;
use crate::hash::{modern, park_miller};
use crate::plan::lower::LoweredField;
use crate::q10::BAND_STARTS;

impl CellularField for WorleyQ10 {
    fn search(&self, field: &LoweredField) -> CellSearch {
        self.cell_search(&field.bound.checked)
    }

    #[cfg_attr(optimised, inline(always))]
    fn hash(&self, hasher: &LineHasher, line: &mut Line) {
        let place = |h: u32| [centred(h << 22), centred(h >> 10 << 22)];
        if hasher.is_modern() {
            hasher.modern(line, 0, |key| place(modern::stream(key, 0)));
        } else {
            hasher.classic(line, 0, |x, y, seed| place(park_miller(x, y, seed)));
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<S: Simd>(&self, block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s {
        let output = block.field.structure.output;
        let radius = match output {
            Output::F2 => worley::nth::<S, EUCLIDEAN, 2>(block, candidates, out),
            Output::F3 => worley::nth::<S, EUCLIDEAN, 3>(block, candidates, out),
            Output::F1 | Output::Band => worley::nth::<S, EUCLIDEAN, 1>(block, candidates, out),
            other => unreachable!("worley-q10 has no output {other}"),
        };
        if block.field.structure.part.has_slopes() {
            slopes::store::<S, EUCLIDEAN>(output, block, candidates, out);
        }
        for value in &mut out[0][..block.ys.len()] {
            let distance = (*value * 1024.0).floor();
            if output == Output::Band {
                *value = S::f32s::splat(block.simd, 0.0);
                for start in BAND_STARTS {
                    *value = distance.simd_ge(start as f32).select(*value + 1.0, *value);
                }
            } else {
                *value = distance * (1.0 / 1024.0);
            }
        }
        radius
    }
}
