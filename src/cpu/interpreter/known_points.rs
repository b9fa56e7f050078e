//! [`Func::Stays`](crate::graph::Func) over a row. One answer takes some hundred hashes, and the pixels around ask for it too.

use crate::cpu::simd::tile::Row;
use crate::hash::poisson;

const SLOT_BITS: u32 = 12;

/// The last arguments, as bits, that fell in each slot, with their answer.
pub(super) struct KnownPoints(Box<[([u32; 3], bool)]>);

impl Default for KnownPoints {
    fn default() -> Self {
        // No value is NaN.
        Self(vec![([u32::MAX; 3], false); 1 << SLOT_BITS].into())
    }
}

impl KnownPoints {
    #[inline(never)]
    pub fn row(&mut self, [columns, rows, seeds]: [&[f32]; 3]) -> Row {
        let mut answers = Row::default();
        for (n, answer) in answers.0[..seeds.len()].iter_mut().enumerate().filter(|&(n, _)| seeds[n] >= 0.0) {
            let arguments = [columns[n], rows[n], seeds[n]];
            let bits = arguments.map(f32::to_bits);
            let digest = bits.iter().fold(0u32, |sum, bits| (sum.rotate_left(11) ^ bits).wrapping_mul(0x9E37_79B9));
            let slot = &mut self.0[(digest >> (32 - SLOT_BITS)) as usize];
            if slot.0 != bits {
                *slot = (bits, poisson::stays_as_term(arguments));
            }
            *answer = slot.1.into();
        }
        answers
    }
}
