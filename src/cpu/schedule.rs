//! A circuit's program as steps over rows of values. Rows are reused as soon as their values are dead, so that a long
//! program still works within the first-level cache.

use super::assembler::assemble;
use super::memory::FIRST_PLANE;
use super::ops::Op;
use super::tile::TILE_HEIGHT;
use crate::graph::Func;
use crate::plan::Circuit;
use crate::view::Region;

/// It reads rows, as `Memory` numbers them, and writes to registers.
#[derive(Debug)]
pub(super) enum Step {
    Coordinate {
        which: usize,
        to: u32,
    },
    /// A tap at scattered positions, with a register for each channel that is used.
    Scatter {
        tap: usize,
        warp: Option<[u32; 3]>,
        to: [Option<u32>; 3],
    },
    /// A long function.
    Call {
        func: Func,
        arguments: [u32; 2],
        to: u32,
    },
    /// Short ones.
    Run(Vec<Op>),
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// The taps that are drawn as grids, each with its first plane.
    pub(super) grids: Vec<(usize, usize)>,
    pub(super) planes: usize,
    /// Whether x, and u, are used. They are the same for every row of a tile.
    pub(super) across: [bool; 2],
    pub(super) registers: usize,
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Write,
}

impl Schedule {
    /// For a region's tiles, or else for points anywhere.
    pub fn new(circuit: &Circuit, region: Option<Region>) -> Self {
        let (mut schedule, terms) = (assemble(circuit, region), circuit.program.terms.len());
        let mut reads = vec![0u32; terms];
        schedule.each_use(|term, how| reads[*term as usize] += u32::from(how == Use::Read));
        for step in &mut schedule.steps {
            if let Step::Run(ops) = step {
                ops.retain_mut(|op| op.writes().is_none_or(|term| reads[*term as usize] > 0));
            }
        }

        let (mut places, mut free, mut count) = (vec![0; terms], Vec::new(), 0);
        schedule.each_use(|register, how| {
            let term = *register as usize;
            if how == Use::Write {
                places[term] = free.pop().unwrap_or(count);
                count = count.max(places[term] + 1);
            } else {
                reads[term] -= 1;
            }
            *register = places[term];
            free.extend((how == Use::Read && reads[term] == 0).then_some(*register));
        });
        Self { registers: count as usize, ..schedule }
    }

    /// Visits each mention of a register, in the order in which they happen.
    fn each_use(&mut self, mut visit: impl FnMut(&mut u32, Use)) {
        let mut visit = |row: &mut u32, how| {
            if *row < FIRST_PLANE {
                visit(row, how);
            }
        };
        for step in &mut self.steps {
            match step {
                Step::Coordinate { to, .. } => visit(to, Use::Write),
                Step::Scatter { warp, to, .. } => {
                    warp.iter_mut().flatten().for_each(|from| visit(from, Use::Read));
                    to.iter_mut().flatten().for_each(|to| visit(to, Use::Write));
                }
                Step::Call { arguments, to, .. } => {
                    arguments.iter_mut().for_each(|from| visit(from, Use::Read));
                    visit(to, Use::Write);
                }
                Step::Run(ops) => {
                    for op in ops {
                        op.reads().for_each(|from| visit(from, Use::Read));
                        op.writes().into_iter().for_each(|to| visit(to, Use::Write));
                    }
                }
            }
        }
        self.outputs.iter_mut().for_each(|from| visit(from, Use::Read));
    }

    /// Tiles get shorter as the planes get many, which bounds a thread's memory.
    pub(super) fn tile_height(&self) -> usize {
        (32 * TILE_HEIGHT / self.planes.max(1)).clamp(4, TILE_HEIGHT)
    }
}
