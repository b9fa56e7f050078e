//! What only the CPU backend's insides can show.

use super::interpreter::math::HUGE;
use super::interpreter::memory::Memory;
use super::interpreter::ops::{self, ACCUMULATOR, FORMS, NUMBER, Op};
use super::simd::shuffle;
use super::simd::tile::Row;
use super::*;

/// The processor's own instruction set, and each lower one.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [best.as_avx2().map(Level::Avx2), best.as_sse2().map(Level::Sse2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [Some(Level::baseline())];
    lower.into_iter().flatten().chain([best]).collect()
}

#[test]
fn every_instruction_set_gives_the_same_bytes() {
    for case in crate::suite::verify_suite() {
        let plan = case.plan().unwrap();
        crate::bake::finish(&plan.program).unwrap();
        let bits = |level: Level| {
            let mut values = vec![0.0; plan.region.pixels() as usize * plan.channels()];
            render(level, &plan.program, plan.region, &mut values, None);
            values.into_iter().map(f32::to_bits).collect::<Vec<_>>()
        };
        let want = bits(Level::new());
        for level in levels() {
            assert!(bits(level) == want, "{case} differs on {level:?}");
        }
    }
}

#[test]
fn every_form_of_an_instruction_gives_its_function() {
    const VALUES: [f32; 8] = [0.0, 1.0, -1.0, 0.25, -2.5, 7.0, HUGE, -HUGE];
    // It takes large blocks, and then small ones.
    const LEN: usize = 400;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut value = || VALUES[rng.usize(..VALUES.len())];
    for level in levels() {
        for (code, &(func, form)) in FORMS.iter().enumerate().cycle().take(10 * FORMS.len()) {
            // Row 0 is loaded into the accumulator.
            let (rows, numbers) = ([(); 4].map(|()| Row([(); _].map(|()| value()))), [(); 3].map(|()| value()));
            let place = |n: usize| *form.as_bytes().get(n).unwrap_or(&ACCUMULATOR);
            let operands = [0, 1, 2].map(|n| if place(n) == NUMBER { numbers[n].to_bits() } else { n as u32 + 1 });
            let program = Op::fuse(&[Op::load(0), Op::new(code, operands), Op::CLAMP, Op::store(0)]);
            let mut memory = Memory { registers: rows.to_vec(), planes: Vec::new() };
            with_simd!(level, simd => ops::run(simd, &program, &mut memory, 0, LEN, &[]));
            for (x, &got) in memory.registers[0].0[..LEN].iter().enumerate() {
                let arguments = [0, 1, 2].map(|n| match place(n) {
                    ACCUMULATOR => rows[0].0[x],
                    NUMBER => numbers[n],
                    _ => rows[n + 1].0[x],
                });
                let [a, _, c] = arguments.map(f64::from);
                let want = func.apply(arguments.map(f64::from));
                // A mix rounds its first part, which the second may all but cancel.
                let size = want.abs().max(if func == crate::graph::Func::Mix { (a * (1.0 - c)).abs() } else { 0.0 });
                assert!((f64::from(got) - want).abs() <= 2e-7 * size, "{func:?} {form} of {arguments:?} is {got}");
            }
        }
    }
}

#[test]
fn channels_are_woven_into_pixels_at_any_length() {
    let rows: [Row; 4] = std::array::from_fn(|channel| Row(std::array::from_fn(|x| (10 * x + channel) as f32)));
    let [a, b, c, d] = rows.each_ref().map(|row| &row.0[..]);
    for level in levels() {
        for (len, channels) in (1..=TILE_WIDTH).flat_map(|len| [2, 3, 4].map(|channels| (len, channels))) {
            let mut got = vec![-1.0; len * channels];
            with_simd!(level, simd => match channels {
                2 => shuffle::interleave(simd, [a, b], &mut got),
                3 => shuffle::interleave(simd, [a, b, c], &mut got),
                _ => shuffle::interleave(simd, [a, b, c, d], &mut got),
            });
            let want: Vec<_> = (0..len).flat_map(|x| rows[..channels].iter().map(move |row| row.0[x])).collect();
            assert_eq!(got, want, "{level:?}");
        }
    }
}
