//! The `reference` backend, and the judge of the others: the f64 formulas, with an allowance for what f32 may lose.
//!
//! It shares with the fast backends only the hashes and the bound program, so it catches their mistakes, lowering
//! included.

mod expected;
mod field;
mod interval;
mod program;
mod raster;
#[cfg(test)]
mod tests;

pub(crate) use self::expected::share;
#[cfg(feature = "export")]
pub(crate) use self::program::bounds;
pub(crate) use self::program::{judge, owner, render, where_it_grew};
