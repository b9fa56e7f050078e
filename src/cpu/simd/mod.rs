//! The SIMD helpers: rows and planes of values, shuffles, and the choice of an instruction set.

pub(super) mod shuffle;
pub(super) mod tile;

/// Runs `$body` with `$simd` as the best instruction set that `$level` has, of those that the kernels are compiled for.
///
/// This is `fearless_simd::dispatch!` without SSE4.2. Each set costs a whole copy of the kernels to compile, and a
/// processor with no AVX2 spends its time emulating the fused multiply-add either way.
macro_rules! with_simd {
    (@run $token:expr, $simd:pat => $body:expr) => {{
        let token = $token;
        let $simd = token;
        fearless_simd::Simd::vectorize(token, #[cfg_attr(optimised, inline(always))] || $body)
    }};
    ($level:expr, $simd:pat => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        match ($level.as_avx512(), $level.as_avx2(), $level.as_sse2()) {
            (Some(token), ..) => $crate::cpu::simd::with_simd!(@run token, $simd => $body),
            (_, Some(token), _) => $crate::cpu::simd::with_simd!(@run token, $simd => $body),
            (.., sse2) => $crate::cpu::simd::with_simd!(@run sse2.expect("every x86-64 processor has SSE2"), $simd => $body),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!($level, $simd => $body)
    }};
}
pub(super) use with_simd;
