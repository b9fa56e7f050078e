//! Moves values between a vector's lanes.

use fearless_simd::prelude::*;

use super::tile::MAX_LANES;

/// AVX2 picks whole lanes in one instruction, and bytes in five. The others pick bytes in one.
#[cfg_attr(optimised, inline(always))]
fn is_by_lanes<S: Simd>() -> bool {
    cfg!(target_arch = "x86_64") && S::f32s::LEN == 8
}

/// The pattern with which [`pick`] takes these lanes.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn pattern<S: Simd>(lanes: S::u32s) -> S::u32s {
    if is_by_lanes::<S>() { lanes } else { lanes * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3]) }
}

/// The pattern for so many lanes further on.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn further<S: Simd>(pattern: S::u32s, lanes: u32) -> S::u32s {
    pattern + lanes * if is_by_lanes::<S>() { 1 } else { 0x0404_0404 }
}

#[cfg_attr(optimised, inline(always))]
pub(crate) fn pick<S: Simd>(simd: S, from: S::f32s, pattern: S::u32s) -> S::f32s {
    #[cfg(target_arch = "x86_64")]
    if is_by_lanes::<S>() {
        use std::arch::x86_64::_mm256_permutevar8x32_ps;

        use fearless_simd::{f32x8, u32x8};
        fearless_simd::kernel!(
            #[cfg_attr(optimised, inline(always))]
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

/// As many pairs as [`gather_fours`] can reach.
pub(crate) const GATHER_LEN: usize = (1 << 16) + 1;

/// For each lane, the pair at its entry and the next, as a vector of the first values, one of the second, and so on. An
/// entry has 16 bits, so no load needs a check. This is several times quicker than a gather instruction.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn gather_fours<S: Simd>(simd: S, table: &[[f32; 2]; GATHER_LEN], entries: &[u16]) -> [S::f32s; 4] {
    let mut blocks = [[0.0; MAX_LANES]; 4];
    for (lane, &entry) in entries[..S::f32s::LEN].iter().enumerate() {
        blocks[lane % 4][lane / 4 * 4..][..4].copy_from_slice(table[usize::from(entry)..][..2].as_flattened());
    }
    let mut vectors = [S::f32s::splat(simd, 0.0); 4];
    for (vector, blocks) in vectors.iter_mut().zip(&blocks) {
        *vector = S::f32s::from_slice(simd, &blocks[..S::f32s::LEN]);
    }
    transpose_blocks(simd, vectors)
}

/// Stores four vectors so that [`gather_fours`] finds each lane's values, at its [`entry_of_lane`].
#[cfg_attr(optimised, inline(always))]
pub(crate) fn store_fours<S: Simd>(simd: S, vectors: [S::f32s; 4], table: &mut [[f32; 2]]) {
    let out = table[..2 * S::f32s::LEN].as_flattened_mut().chunks_exact_mut(S::f32s::LEN);
    for (vector, out) in transpose_blocks(simd, vectors).into_iter().zip(out) {
        vector.store_slice(out);
    }
}

pub(crate) fn entry_of_lane<S: Simd>(lane: usize) -> usize {
    2 * (lane % 4 * (S::f32s::LEN / 4) + lane / 4)
}

/// Transposes each block of four lanes.
#[cfg_attr(optimised, inline(always))]
fn transpose_blocks<S: Simd>(simd: S, [a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 4] {
    let (low, high) = (zip_blocks(simd, a, c), zip_blocks(simd, b, d));
    let (front, back) = (zip_blocks(simd, low[0], high[0]), zip_blocks(simd, low[1], high[1]));
    [front[0], front[1], back[0], back[1]]
}

/// Interleaves the low halves of two vectors' blocks of four lanes, and the high halves.
#[cfg_attr(optimised, inline(always))]
fn zip_blocks<S: Simd>(simd: S, a: S::f32s, b: S::f32s) -> [S::f32s; 2] {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps, _mm512_unpackhi_ps, _mm512_unpacklo_ps};

        use fearless_simd::{f32x8, f32x16};
        macro_rules! zip {
            ($level:ident, $token:ident, $vector:ident, $lanes:literal, $low:ident, $high:ident) => {
                if S::f32s::LEN == $lanes {
                    fearless_simd::kernel!(
                        #[cfg_attr(optimised, inline(always))]
                        fn zip(token: $level, a: &[f32], b: &[f32]) -> [[f32; $lanes]; 2] {
                            let (a, b) = ($vector::from_slice(token, a).into(), $vector::from_slice(token, b).into());
                            [
                                $vector::simd_from(token, $low(a, b)).into(),
                                $vector::simd_from(token, $high(a, b)).into(),
                            ]
                        }
                    );
                    let [low, high] =
                        zip(simd.level().$token().expect("only it has so many lanes"), a.as_slice(), b.as_slice());
                    return [S::f32s::from_slice(simd, &low), S::f32s::from_slice(simd, &high)];
                }
            };
        }
        zip!(Avx2, as_avx2, f32x8, 8, _mm256_unpacklo_ps, _mm256_unpackhi_ps);
        zip!(Avx512, as_avx512, f32x16, 16, _mm512_unpacklo_ps, _mm512_unpackhi_ps);
    }
    _ = simd;
    const { assert!(cfg!(target_arch = "x86_64") || S::f32s::LEN == 4, "a wider vector needs its own instructions") };
    [a.zip_low(b), a.zip_high(b)]
}

/// Writes rows of two to four channels as pixels.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn interleave<S: Simd, const CHANNELS: usize>(simd: S, rows: [&[f32]; CHANNELS], out: &mut [f32]) {
    let (lanes, mut x) = (S::f32s::LEN, 0);
    let mut blocks = out.chunks_exact_mut(CHANNELS * lanes);
    for block in blocks.by_ref() {
        let mut vectors = [S::f32s::splat(simd, 0.0); 4];
        for (vector, row) in vectors.iter_mut().zip(rows) {
            *vector = S::f32s::from_slice(simd, &row[x..x + lanes]);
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
        *pixel = rows.map(|row| row[x]);
    }
}

/// Three shares no factor with the number of lanes, so one shuffle puts all of a channel's values in their final lanes.
/// What is left is to choose a channel for each lane.
#[cfg_attr(optimised, inline(always))]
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
