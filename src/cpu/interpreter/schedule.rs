//! A program as stages: fields that are drawn over a whole tile, and then steps over its rows.

use super::coordinates::Needed;
use super::math::LongFunc;
use super::ops::Op;
use crate::graph::{self, Id, Read};

/// Some of a program's steps, and the terms that are wanted of them.
pub(crate) struct Part<'a> {
    pub steps: &'a [graph::Step],
    pub results: &'a [Id],
    /// Terms that will be in the first planes already, each with the most that its magnitude is.
    pub given: &'a [(Id, f64)],
}

/// One pass over a row of pixels. It reads rows by their numbers in `Memory`, and writes to a register, which here
/// means a row of f32s in memory. A `Run` writes to a plane too, what a later stage will read.
#[derive(Debug)]
pub(crate) enum Step {
    Coordinate {
        which: usize,
        to: u32,
    },
    /// A function that is too long to be one of the accumulator's instructions, and has its own loop in `math.rs`.
    Call {
        func: LongFunc,
        arguments: [u32; 2],
        to: u32,
    },
    /// [`Func::Stays`](crate::graph::Func), which remembers its answers.
    Stays {
        arguments: [u32; 3],
        to: u32,
    },
    /// A raster, at the positions in two rows.
    Read {
        read: Read,
        at: [u32; 2],
        to: u32,
    },
    /// A run of the accumulator's instructions, from `ops.rs`.
    Run(Vec<Op>),
}

/// An evaluation, whose outputs' channels go to a plane each.
#[derive(Debug)]
pub(crate) struct Draw {
    pub evaluation: usize,
    pub first_plane: usize,
    /// Earlier planes.
    pub warp: Option<[usize; 3]>,
    /// Those of them that are first filled with a number.
    pub fills: Vec<(usize, f32)>,
}

/// If this plane is 0 all over the tile, the next stage to run is that one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skip {
    pub plane: usize,
    pub to: usize,
}

/// A warped field comes in the stage after the one that computes its warp.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    pub draws: Vec<Draw>,
    pub steps: Vec<Step>,
    pub reads_position: bool,
    pub skip: Option<Skip>,
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    pub(crate) stages: Vec<Stage>,
    /// The pixels that are run at once.
    pub(crate) tile_width: usize,
    pub(crate) tile_height: usize,
    pub(crate) planes: usize,
    pub(crate) coordinates: Vec<Needed>,
    pub(crate) registers: usize,
    pub(crate) outputs: Vec<u32>,
}
