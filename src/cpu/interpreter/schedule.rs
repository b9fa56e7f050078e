//! A program as steps over rows of values.

use super::coordinates::Needed;
use super::math::LongFunc;
use super::ops::Op;
use crate::cpu::simd::tile::TILE_HEIGHT;

/// One pass over a row of pixels. It reads rows by their numbers in `Memory`, and writes to a register, which here
/// means a row of f32s in memory.
#[derive(Debug)]
pub(crate) enum Step {
    Coordinate {
        which: usize,
        to: u32,
    },
    /// An evaluation in the point form.
    PointForm {
        evaluation: usize,
        warp: Option<[u32; 3]>,
        /// For each of its outputs, a register for each channel that is used.
        to: Vec<[Option<u32>; 4]>,
    },
    /// A function that is too long to be one of the accumulator's instructions, and has its own loop in `math.rs`.
    Call {
        func: LongFunc,
        arguments: [u32; 2],
        to: u32,
    },
    /// A run of the accumulator's instructions, from `ops.rs`.
    Run(Vec<Op>),
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// The evaluations that are drawn as grids, each with the first of its outputs' planes.
    pub(crate) grids: Vec<(usize, usize)>,
    pub(crate) planes: usize,
    pub(crate) coordinates: Vec<Needed>,
    pub(crate) registers: usize,
    pub(crate) steps: Vec<Step>,
    pub(crate) outputs: Vec<u32>,
}

impl Schedule {
    /// Tiles get shorter as the planes get many, which bounds a thread's memory.
    pub(crate) fn tile_height(&self) -> usize {
        (32 * TILE_HEIGHT / self.planes.max(1)).clamp(4, TILE_HEIGHT)
    }
}
