//! Moves values between a vector's lanes.

use fearless_simd::prelude::*;

use super::tile::{Row, TILE_WIDTH};

/// AVX2 picks whole lanes in one instruction, and bytes in five. The others pick bytes in one.
#[inline(always)]
fn is_by_lanes<S: Simd>() -> bool {
    cfg!(target_arch = "x86_64") && S::f32s::LEN == 8
}

/// The pattern with which [`pick`] takes these lanes.
#[inline(always)]
pub(crate) fn pattern<S: Simd>(lanes: S::u32s) -> S::u32s {
    if is_by_lanes::<S>() { lanes } else { lanes * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3]) }
}

/// The pattern for so many lanes further on.
#[inline(always)]
pub(crate) fn further<S: Simd>(pattern: S::u32s, lanes: u32) -> S::u32s {
    pattern + lanes * if is_by_lanes::<S>() { 1 } else { 0x0404_0404 }
}

#[inline(always)]
pub(crate) fn pick<S: Simd>(simd: S, from: S::f32s, pattern: S::u32s) -> S::f32s {
    #[cfg(target_arch = "x86_64")]
    if is_by_lanes::<S>() {
        use std::arch::x86_64::_mm256_permutevar8x32_ps;

        use fearless_simd::{f32x8, u32x8};
        fearless_simd::kernel!(
            #[inline(always)]
            fn permute(token: Avx2, from: &[f32], lanes: &[u32]) -> [f32; 8] {
                let (from, lanes) = (f32x8::from_slice(token, from), u32x8::from_slice(token, lanes));
                f32x8::simd_from(token, _mm256_permutevar8x32_ps(from.into(), lanes.into())).into()
            }
        );
        let token = simd.level().as_avx2().expect("only AVX2 has eight lanes");
        return S::f32s::from_slice(simd, &permute(token, from.as_slice(), pattern.as_slice()));
    }
    _ = simd;
    from.swizzle_dyn(pattern.to_bytes())
}

/// Writes rows of two to four channels as pixels.
#[inline(always)]
pub(crate) fn interleave<S: Simd, const CHANNELS: usize>(simd: S, rows: [&Row; CHANNELS], out: &mut [f32]) {
    let (lanes, mut x) = (S::f32s::LEN, 0);
    let mut blocks = out.chunks_exact_mut(CHANNELS * lanes);
    for block in blocks.by_ref().take(TILE_WIDTH / lanes) {
        let mut vectors = [S::f32s::splat(simd, 0.0); 4];
        for (vector, row) in vectors.iter_mut().zip(rows) {
            *vector = row.load(simd, x);
        }
        let [a, b, c, d] = vectors;
        let woven = match CHANNELS {
            2 => [a.zip_low(b), a.zip_high(b), c, d],
            3 => weave_three(simd, [a, b, c]),
            _ => {
                let (even, odd) = (a.interleave(c), b.interleave(d));
                let (first, second) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
                [first.0, first.1, second.0, second.1]
            }
        };
        for (vector, out) in woven.iter().zip(block.chunks_exact_mut(lanes)) {
            vector.store_slice(out);
        }
        x += lanes;
    }
    for (x, pixel) in (x..).zip(blocks.into_remainder().as_chunks_mut::<CHANNELS>().0) {
        *pixel = rows.map(|row| row.0[x]);
    }
}

/// Three shares no factor with the number of lanes, so one shuffle puts all of a channel's values in their final lanes.
/// What is left is to choose a channel for each lane.
#[inline(always)]
fn weave_three<S: Simd>(simd: S, mut channels: [S::f32s; 3]) -> [S::f32s; 4] {
    // 3 · 11 is 1 more than a multiple of 4, 8 and 16, so this undoes a product by 3.
    const THIRD: usize = 11;
    let (lanes, mut woven) = (S::f32s::LEN, [channels[0]; 4]);
    for (n, channel) in channels.iter_mut().enumerate() {
        let pixels = S::u32s::from_fn(simd, |lane| ((lane + lanes - n) * THIRD % lanes) as u32);
        *channel = pick(simd, *channel, pattern::<S>(pixels));
    }
    for (n, woven) in woven[..3].iter_mut().enumerate() {
        let channel = S::u32s::from_fn(simd, |lane| ((n * lanes + lane) % 3) as u32);
        *woven = channel.simd_eq(0).select(channels[0], channel.simd_eq(1).select(channels[1], channels[2]));
    }
    woven
}
