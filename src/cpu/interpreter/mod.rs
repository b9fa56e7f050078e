//! Runs a program's terms, a row of pixels at a time. It is an interpreter, so the crate needs no compiler at run time.
//!
//! `stages.rs` puts each warp before the field that it moves, `assembler.rs` turns each stage's terms into steps,
//! `registers.rs` gives those their rows, and `machine.rs` runs them.

mod assembler;
mod bounds;
mod coordinates;
pub(super) mod flat;
mod known_points;
pub(super) mod machine;
pub(super) mod math;
pub(super) mod memory;
pub(super) mod ops;
mod registers;
pub(super) mod schedule;
mod stages;

use self::math::LongFunc;
use crate::graph::Func;

const _: () = {
    let mut n = 0;
    while n < Func::ALL.len() {
        let func = Func::ALL[n];
        assert!(
            ops::has_form(func) || LongFunc::of(func).is_some() || matches!(func, Func::Stays),
            "each `Func` needs a line in ops.rs or in math.rs"
        );
        n += 1;
    }
};
