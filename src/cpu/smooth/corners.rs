//! The random values and gradients at a lattice's points.

use fearless_simd::Simd;

use crate::cpu::cells::hasher::{Line, LineHasher};
use crate::cpu::simd::tile::{MAX_LANES, centred, cos_sin, end_block};
use crate::hash::{mix64, modern};

pub(super) fn hash_values<S: Simd>(simd: S, hasher: &LineHasher, line: &mut Line) {
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            if hasher.is_modern() {
                hasher.evolved(line, |key| [centred(modern::stream(key, 0))]);
            } else {
                hasher.classic(line, 0, |x, y, seed| [centred(mix64(x, y, seed)[0])]);
            }
        },
    );
}

/// Unit vectors, uniform over the circle or the sphere.
pub(crate) fn hash_gradients<S: Simd>(simd: S, hasher: &LineHasher, line: &mut Line, stream: u32) {
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            if hasher.field.structure.dims == 2 && !hasher.field.structure.evolves {
                // As two loops, whose shorter chains of instructions overlap better.
                hasher.modern(line, 0, |key| [f32::from_bits(modern::stream(key, stream))]);
                let [xs, ys, ..] = &mut *line.0;
                let blocks = xs.as_chunks_mut::<MAX_LANES>().0.iter_mut().zip(ys.as_chunks_mut::<MAX_LANES>().0);
                for (xs, ys) in blocks.take(hasher.len.div_ceil(MAX_LANES)) {
                    for (x, y) in xs.iter_mut().zip(ys) {
                        [*x, *y] = cos_sin(x.to_bits());
                    }
                    end_block();
                }
                return;
            }
            if hasher.field.structure.dims == 2 {
                return hasher.evolved(
                    line,
                    #[cfg_attr(optimised, inline(always))]
                    |key| cos_sin(modern::stream(key, stream)),
                );
            }
            hasher.evolved(
                line,
                #[cfg_attr(optimised, inline(always))]
                |key| {
                    let bits = modern::stream(key, stream);
                    let ([cos, sin], z) = (cos_sin(bits & 0xFFFF_0000), 2.0 * centred(bits << 16 | 0x8000));
                    let radius = ((1.0 - z) * (1.0 + z)).sqrt();
                    [radius * cos, radius * sin, z]
                },
            );
        },
    );
}
