//! The hashes that give each cell its random numbers; `docs/fields.md` defines them.
//! All are integer-only, and `shaders/shared/hash.wgsl` gives the same bits.

pub(crate) mod modern;
pub(crate) mod poisson;

const GOLDEN_64: u64 = 0x9E37_79B9_7F4A_7C15;
pub(crate) const GOLDEN_32: u32 = 0x9E37_79B9;

#[inline(always)]
pub(crate) fn murmur_finalise(mut h: u64) -> u64 {
    h = (h ^ h >> 33).wrapping_mul(0xFF51_AFD7_ED55_8CCD);
    h = (h ^ h >> 33).wrapping_mul(0xC4CE_B9FE_1A85_EC53);
    h ^ h >> 33
}

/// The three streams a, b and c, in units of 2⁻³².
#[inline(always)]
pub(crate) fn mix64(x: i64, y: i64, seed: i64) -> [u32; 3] {
    let h = murmur_finalise(
        (x as u64).wrapping_mul(0x27D4_EB2F_1656_67C5)
            ^ (y as u64).wrapping_mul(0x1656_67B1_9E37_79F9)
            ^ u64::from(seed as u32).wrapping_mul(GOLDEN_64),
    );
    [h as u32, (h ^ h >> 27) as u32, (h >> 32) as u32]
}

/// 43758.5453123 · (π/4)ⁿ / n! in units of 2⁻⁴⁸, for odd n: the Taylor series of the sine over an octant.
const SINE_TERMS: [u64; 7] = [
    0x863F_E191_291A_C94B,
    0x0DCD_4E60_195E_04BF,
    0x006C_F9DD_FF0F_F6AA,
    0x0001_99BB_C6B7_C0D5,
    0x0000_0382_A568_78F2,
    0x0000_0005_0A13_CCF3,
    0x0000_0000_0519_E723,
];

/// The same for even n: the cosine.
const COSINE_TERMS: [u64; 7] = [
    0xAAEE_8B99_963E_9B46,
    0x34B8_3C40_4E67_7BAD,
    0x02B5_C356_A780_B668,
    0x000E_43D2_8082_CF84,
    0x0000_2839_B9DE_8A16,
    0x0000_0046_945A_3835,
    0x0000_0000_546F_7412,
];

/// a · b / 2⁶⁴ to about 46 bits, which a GPU gets from six 32-bit multiplications.
#[inline(always)]
fn multiply_high(a: u64, b: u64) -> u64 {
    let cross = |a: u64, b: u64| (a >> 48) * (b >> 16 & 0xFFFF);
    (a >> 32) * (b >> 32) + cross(a, b) + cross(b, a)
}

/// fract(sin(2π · phase / 2⁶⁴) · 43758.5453123), in units of 2⁻³².
#[inline(always)]
fn sine_of_phase(phase: u64) -> u32 {
    let octant = phase >> 61;
    let x = if octant & 1 == 0 { phase << 3 } else { !(phase << 3) };
    let cosine = (octant + 1) & 2 != 0;
    let terms = if cosine { &COSINE_TERMS } else { &SINE_TERMS };
    let square = multiply_high(x, x);
    let series = terms[..6].iter().rfold(terms[6], |tail, term| term - multiply_high(square, tail));
    let magnitude = if cosine { series } else { multiply_high(x, series) };
    let fraction = (magnitude >> 16) as u32;
    if octant < 4 { fraction } else { fraction.wrapping_neg() }
}

/// The shader-art sine hash, in units of 2⁻³².
#[inline(always)]
pub(crate) fn sine(x: i64, y: i64, seed: i64) -> u32 {
    let x = x.wrapping_add(seed.wrapping_mul(17) & 0xF_FFFF) as u64;
    let y = y.wrapping_add(seed.wrapping_mul(31) & 0xF_FFFF) as u64;
    sine_of_phase(x.wrapping_mul(0x3A85_169D_C3B3_53B0).wrapping_add(y.wrapping_mul(0x9BCC_EE8D_2C79_579B)))
}

/// A number below 2³¹ − 1.
#[inline(always)]
pub(crate) fn park_miller(x: i64, y: i64, seed: i64) -> u32 {
    let round = |h: i64, add: i64| h.wrapping_mul(48271).wrapping_add(add).rem_euclid(0x7FFF_FFFF);
    round(round(seed, x.wrapping_mul(2_654_435_761)), y.wrapping_mul(1_597_334_677)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_32: f64 = 4_294_967_296.0;

    fn round_the_wrap(a: f64, b: f64) -> f64 {
        (a - b - (a - b).round()).abs()
    }

    #[test]
    fn the_classic_hashes_match_the_vectors() {
        let vectors: serde_json::Value = serde_json::from_str(include_str!("../../tests/data/vectors.json")).unwrap();
        let entries = vectors["hashes"].as_array().unwrap();
        assert!(!entries.is_empty());
        for entry in entries {
            let [x, y, seed] = [&entry["cell"][0], &entry["cell"][1], &entry["seed"]].map(|n| n.as_i64().unwrap());
            assert_eq!(serde_json::json!(mix64(x, y, seed)), entry["mix64"], "{entry}");
            assert_eq!(park_miller(x, y, seed), entry["park_miller"], "{entry}");
            let got = f64::from(sine(x, y, seed)) / TWO_32;
            assert!(round_the_wrap(got, entry["sine"].as_f64().unwrap()) <= 1e-6, "{entry}: {got}");
        }
    }

    #[test]
    fn the_integer_sine_follows_the_true_one() {
        assert_eq!(sine_of_phase(0), 0);
        let octant_borders = (0..8u64).flat_map(|n| [n << 61, (n << 61).wrapping_sub(1)]);
        for phase in (0..200_000).map(murmur_finalise).chain(octant_borders) {
            let want = (phase as f64 / (TWO_32 * TWO_32) * std::f64::consts::TAU).sin() * 43758.5453123;
            assert!(round_the_wrap(f64::from(sine_of_phase(phase)) / TWO_32, want) < 1e-7, "{phase:#x}");
        }
    }

    /// Flipping any one of the 256 input bits flips each output bit half the time.
    #[test]
    fn the_modern_hash_avalanches() {
        const TRIALS: u64 = 4096;
        let hash = |input: [i64; 4]| modern::stream(modern::key(&input[..3], modern::octave_seed(input[3], 0)), 0);
        // Small neighbouring numbers are what users bring, and the harder case.
        let small = |n: u64| [n as i64 % 16 - 8, n as i64 / 16 % 16 - 8, n as i64 / 256, n as i64 % 251];
        let large = |n: u64| [0, 1, 2, 3].map(|word| murmur_finalise(4 * n + word + 1) as i64);
        for input in [&small as &dyn Fn(u64) -> [i64; 4], &large] {
            for bit in 0..256 {
                let mut flips = [0u32; 32];
                for trial in 0..TRIALS {
                    let mut other = input(trial);
                    other[bit / 64] ^= 1 << (bit % 64);
                    let change = hash(input(trial)) ^ hash(other);
                    (0..32).for_each(|out| flips[out] += change >> out & 1);
                }
                // One standard deviation is 0.008.
                let worst = flips.iter().map(|&n| (f64::from(n) / TRIALS as f64 - 0.5).abs()).fold(0.0, f64::max);
                assert!(worst < 0.04, "input bit {bit} has a bias of {worst}");
            }
        }
    }
}
