//! The graph's short functions, as the instructions of a machine with one accumulator. That is a block of vectors
//! which stays in the processor's registers, so a value that only the next instruction needs never goes to memory.

use fearless_simd::prelude::*;

use super::math::{HUGE, TINY};
use super::memory::Memory;
use crate::cpu::simd::tile::{MAX_LANES, Row, TILE_WIDTH, prefetch};
use crate::graph::Func;

/// In a form, an argument that is in the accumulator, in a row, or in the instruction itself.
pub(crate) const ACCUMULATOR: u8 = b'A';
pub(crate) const ROW: u8 = b'R';
pub(crate) const NUMBER: u8 = b'N';

const LOAD_NUMBER: usize = FORMS.len();
const LOAD: usize = FORMS.len() + 1;
const STORE: usize = FORMS.len() + 2;
const CLAMP: usize = FORMS.len() + 3;

/// An instruction. Its result goes to the accumulator.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    /// A place in `FORMS`, or one of the four after it.
    code: u32,
    /// For each argument, a row or a number's bits.
    operands: [u32; 3],
    /// What it does first, and afterwards. Finding an instruction's code takes longer than most of them do.
    loads: Option<u32>,
    clamps: bool,
    stores: Option<u32>,
}

impl Op {
    /// Keeps the accumulator within ±`HUGE`, which the sums and products do not do themselves.
    pub const CLAMP: Self = Self::new(CLAMP, [0; 3]);

    pub const fn new(code: usize, operands: [u32; 3]) -> Self {
        Self { code: code as u32, operands, loads: None, clamps: false, stores: None }
    }

    pub fn load_number(number: f32) -> Self {
        Self::new(LOAD_NUMBER, [number.to_bits(), 0, 0])
    }

    pub fn load(row: u32) -> Self {
        Self::new(LOAD, [row, 0, 0])
    }

    pub fn store(row: u32) -> Self {
        Self::new(STORE, [row, 0, 0])
    }

    pub fn reads(&mut self) -> impl Iterator<Item = &mut u32> {
        let form = match self.code as usize {
            LOAD => &[ROW],
            code => FORMS.get(code).map_or(&[][..], |(_, form)| form.as_bytes()),
        };
        self.operands.iter_mut().zip(form).filter(|(_, place)| **place == ROW).map(|(row, _)| row)
    }

    pub fn writes(&mut self) -> Option<&mut u32> {
        (self.code as usize == STORE).then_some(&mut self.operands[0])
    }

    /// Makes each load part of the instruction after it, and each clamp and store part of the one before.
    pub fn fuse(ops: &[Self]) -> Vec<Self> {
        let mut fused: Vec<Self> = Vec::with_capacity(ops.len());
        for &op in ops {
            let (code, row) = (op.code as usize, Some(op.operands[0]));
            match (fused.last_mut(), code) {
                (Some(last @ Self { stores: None, .. }), STORE) => last.stores = row,
                (Some(last @ Self { stores: None, .. }), CLAMP) => last.clamps = true,
                (_, LOAD) => fused.push(Self { loads: row, ..op }),
                (_, STORE) => fused.push(Self { stores: row, ..op }),
                (_, CLAMP) => fused.push(Self { clamps: true, ..op }),
                (Some(last @ Self { stores: None, clamps: false, .. }), _) if last.code as usize == LOAD => {
                    *last = Self { loads: last.loads, ..op };
                }
                _ => fused.push(op),
            }
        }
        fused
    }
}

/// Makes `FORMS` and `run_block` from one list.
macro_rules! forms {
    ($($func:ident($a:pat, $b:pat, $c:pat) in $($form:literal)+ => $value:expr,)+) => {
        /// Each short function, with each arrangement of its arguments that there is an instruction for. All have the
        /// one with the first in the accumulator and the rest in rows.
        pub(crate) const FORMS: &[(Func, &str)] = &[$($((Func::$func, $form),)+)+];

        #[cfg_attr(optimised, inline(always))]
        fn run_block<S: Simd, const N: usize>(simd: S, ops: &[Op], memory: &mut Memory, [x, y]: [usize; 2]) {
            let (lanes, mut accumulator) = (S::f32s::LEN, [S::f32s::splat(simd, 0.0); N]);
            // This changes nothing, but spares the loop its bounds checks.
            let x = x.min(TILE_WIDTH - N * lanes);
            for &Op { code, operands, loads, clamps, stores } in ops {
                if let Some(row) = loads {
                    load(simd, memory.row(row, y), x, &mut accumulator);
                }
                match code as usize {
                    $($(code if code == const { code_of(Func::$func, $form) } => {
                        let (a, b, c) = (
                            Argument::<{ place($form, 0) }>::new(operands[0], memory, y),
                            Argument::<{ place($form, 1) }>::new(operands[1], memory, y),
                            Argument::<{ place($form, 2) }>::new(operands[2], memory, y),
                        );
                        for (n, own) in accumulator.iter_mut().enumerate() {
                            let at = x + n * lanes;
                            let ($a, $b, $c) = (a.get(simd, *own, at), b.get(simd, *own, at), c.get(simd, *own, at));
                            *own = $value;
                        }
                    })+)+
                    LOAD_NUMBER => accumulator = [S::f32s::splat(simd, f32::from_bits(operands[0])); N],
                    _ => {}
                }
                if clamps {
                    for value in &mut accumulator {
                        *value = value.max(-HUGE).min(HUGE);
                    }
                }
                if let Some(row) = stores {
                    let row = memory.row_mut(row, y);
                    for (n, &value) in accumulator.iter().enumerate() {
                        row.store(simd, x + n * lanes, value);
                    }
                }
            }
        }
    };
}

forms! {
    Add(a, b, _) in "AR" "AN" => a + b,
    Sub(a, b, _) in "AR" "AN" "RA" "NA" => a - b,
    Mul(a, b, _) in "AR" "AN" "AA" => a * b,
    Div(a, b, _) in "AR" "AN" "NA" => b.abs().simd_lt(TINY).select(all::<S>(a, 0.0), a / b),
    MulAdd(a, b, c) in "ARR" "ARN" "ANR" "ANN" "AAR" "RRA" "RNA" => a.mul_add_precise(b, c),
    Min(a, b, _) in "AR" "AN" => lesser::<S>(a, b),
    Max(a, b, _) in "AR" "AN" => greater::<S>(a, b),
    Abs(a, _, _) in "A" => a.abs(),
    Floor(a, _, _) in "A" => a.floor(),
    Fract(a, _, _) in "A" => (a - a.floor()).min(1.0f32.next_down()),
    Sqrt(a, _, _) in "A" => a.max(0.0).sqrt(),
    Less(a, b, _) in "AR" "AN" "NA" => a.simd_lt(b).select(all::<S>(a, 1.0), all::<S>(a, 0.0)),
    AtMost(a, b, _) in "AR" "AN" "NA" => a.simd_le(b).select(all::<S>(a, 1.0), all::<S>(a, 0.0)),
    Equal(a, b, _) in "AR" => a.simd_eq(b).select(all::<S>(a, 1.0), all::<S>(a, 0.0)),
    If(a, b, c) in "ARR" => a.simd_eq(0.0).select(c, b),
    Clamp(a, b, c) in "ARR" "ANN" => lesser::<S>(greater::<S>(a, b), c),
    // It is exactly a at 0, and b at 1.
    Mix(a, b, c) in "ARR" "ANR" "RRA" "RNA" "NNA" => b.mul_add_precise(c, (-c).mul_add_precise(a, a)),
    Steepness(a, _, _) in "A" => a.abs().simd_lt(TINY).select(all::<S>(a, HUGE), all::<S>(a, 1.0) / a),
    Rise(a, b, c) in "ARR" "ANN" => ((a - b) * c).max(0.0).min(1.0),
    SmoothRise(a, b, c) in "ARR" "ANN" => eased::<S>(((a - b) * c).max(0.0).min(1.0)),
}

/// Runs fused instructions over the first `len` values of each row, with the planes' row `y`, and on to the end of a block.
/// Meanwhile it fetches `soon`, the pixels that are written next, into the cache.
#[inline(never)]
pub(crate) fn run<S: Simd>(simd: S, ops: &[Op], memory: &mut Memory, y: usize, len: usize, soon: &[f32]) {
    let channels = soon.len() / len;
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            let (lanes, len, mut x) = (S::f32s::LEN, len.next_multiple_of(MAX_LANES), 0);
            while x + 4 * lanes < len {
                for at in (x * channels..(x + 8 * lanes) * channels).step_by(MAX_LANES) {
                    prefetch(simd, soon.as_ptr().wrapping_add(at));
                }
                run_block::<S, 8>(simd, ops, memory, [x, y]);
                x += 8 * lanes;
            }
            while x < len {
                run_block::<S, 2>(simd, ops, memory, [x, y]);
                x += 2 * lanes;
            }
        },
    );
}

/// Past its arity, a function is given the accumulator.
const fn place(form: &str, argument: usize) -> u8 {
    if argument < form.len() { form.as_bytes()[argument] } else { ACCUMULATOR }
}

pub(crate) const fn has_form(func: Func) -> bool {
    let mut code = 0;
    while code < FORMS.len() && FORMS[code].0 as u8 != func as u8 {
        code += 1;
    }
    code < FORMS.len()
}

const fn code_of(func: Func, form: &str) -> usize {
    let mut code = 0;
    while FORMS[code].0 as u8 != func as u8 || !FORMS[code].1.eq_ignore_ascii_case(form) {
        code += 1;
    }
    code
}

struct Argument<'a, const PLACE: u8> {
    row: Option<&'a Row>,
    number: f32,
}

impl<'a, const PLACE: u8> Argument<'a, PLACE> {
    #[cfg_attr(optimised, inline(always))]
    fn new(operand: u32, memory: &'a Memory, y: usize) -> Self {
        Self { row: if PLACE == ROW { Some(memory.row(operand, y)) } else { None }, number: f32::from_bits(operand) }
    }

    #[cfg_attr(optimised, inline(always))]
    fn get<S: Simd>(&self, simd: S, accumulator: S::f32s, x: usize) -> S::f32s {
        match (PLACE, self.row) {
            (ROW, Some(row)) => row.load(simd, x),
            (NUMBER, _) => S::f32s::splat(simd, self.number),
            _ => accumulator,
        }
    }
}

#[cfg_attr(optimised, inline(always))]
fn load<S: Simd, const N: usize>(simd: S, row: &Row, x: usize, block: &mut [S::f32s; N]) {
    for (n, value) in block.iter_mut().enumerate() {
        *value = row.load(simd, x + n * S::f32s::LEN);
    }
}

#[cfg_attr(optimised, inline(always))]
fn eased<S: Simd>(t: S::f32s) -> S::f32s {
    t * t * t.mul_add_precise(-2.0, 3.0)
}

/// A number in every lane of a vector like this one.
#[cfg_attr(optimised, inline(always))]
fn all<S: Simd>(like: S::f32s, number: f32) -> S::f32s {
    S::f32s::splat(like.token(), number)
}

/// Unlike `min` and `max`, these treat 0 and −0 alike on every instruction set.
#[cfg_attr(optimised, inline(always))]
fn lesser<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    a.simd_lt(b).select(a, b)
}

#[cfg_attr(optimised, inline(always))]
fn greater<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    a.simd_gt(b).select(a, b)
}
