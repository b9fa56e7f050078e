//! Gives a schedule's values their rows. A row is reused as soon as its value is dead, so that a long program still works
//! within the first-level cache.

use super::assembler::assemble;
use super::memory::FIRST_PLANE;
use super::ops::Op;
use super::schedule::{Part, Schedule, Step};
use crate::plan::BoundProgram;
use crate::view::Region;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Write,
}

impl Schedule {
    /// For a region's tiles, or else for points anywhere.
    pub fn new(program: &BoundProgram, region: Option<Region>) -> Self {
        Self::of_part(
            program,
            region,
            Part { steps: &program.shape.steps, results: &program.shape.outputs, given: &[] },
        )
    }

    pub fn of_part(program: &BoundProgram, region: Option<Region>, part: Part) -> Self {
        let mut schedule = assemble(program, region, part);
        let terms = schedule.registers;
        let mut reads = vec![0u32; terms];
        schedule.each_use(|term, how| reads[*term as usize] += u32::from(how == Use::Read));
        for ops in schedule.runs() {
            ops.retain_mut(|op| op.writes().is_none_or(|&mut row| row >= FIRST_PLANE || reads[row as usize] > 0));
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
        schedule.runs().for_each(|ops| *ops = Op::fuse(ops));
        Self { registers: count as usize, ..schedule }
    }

    fn runs(&mut self) -> impl Iterator<Item = &mut Vec<Op>> {
        let steps = self.stages.iter_mut().flat_map(|stage| &mut stage.steps);
        steps.filter_map(|step| if let Step::Run(ops) = step { Some(ops) } else { None })
    }

    /// Visits each mention of a register, in the order in which they happen.
    fn each_use(&mut self, mut visit: impl FnMut(&mut u32, Use)) {
        let mut visit = |row: &mut u32, how| {
            if *row < FIRST_PLANE {
                visit(row, how);
            }
        };
        for step in self.stages.iter_mut().flat_map(|stage| &mut stage.steps) {
            match step {
                Step::Coordinate { to, .. } => visit(to, Use::Write),
                Step::Call { arguments, to, .. } | Step::Read { at: arguments, to, .. } => {
                    arguments.iter_mut().for_each(|from| visit(from, Use::Read));
                    visit(to, Use::Write);
                }
                Step::Stays { arguments, to } => {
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
}
