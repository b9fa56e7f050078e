//! Turns a program into steps, picking for each call the instruction that moves the least.
//! Every term has a register of its own here, and is stored in it.

use super::bounds;
use super::coordinates::Needed;
use super::math::LongFunc;
use super::memory::FIRST_PLANE;
use super::ops::{ACCUMULATOR, FORMS, NUMBER, Op, ROW};
use super::schedule::{Schedule, Step};
use crate::graph::{Func, Id, Term};
use crate::plan::BoundProgram;
use crate::view::Region;

/// What is known of a term.
#[derive(Clone, Copy, Default)]
struct Known {
    number: Option<f32>,
    /// Only a number can be without one.
    row: Option<u32>,
    /// The most that its magnitude can be.
    bound: f64,
}

struct Assembler {
    schedule: Schedule,
    known: Vec<Known>,
    accumulator: Option<Id>,
}

/// For a region's tiles, or else for points anywhere.
pub(crate) fn assemble(program: &BoundProgram, region: Option<Region>) -> Schedule {
    let (shape, needed) = (&program.shape, program.shape.needed());
    let known = vec![Known::default(); shape.terms.len()];
    let schedule = Schedule { coordinates: Needed::all(shape), ..Schedule::default() };
    let mut assembler = Assembler { schedule, known, accumulator: None };
    let terms = || shape.terms.iter().copied().enumerate().filter(|(id, _)| needed[*id]);
    // For each evaluation, output and channel, the term that reads it.
    let mut readers: Vec<_> =
        program.evaluations.iter().map(|evaluation| vec![[None; 4]; evaluation.outputs.len()]).collect();
    for (id, term) in terms() {
        if let Term::Field { evaluation, output, channel } = term {
            readers[evaluation][output][channel] = Some(id);
        }
    }
    for (id, term) in terms() {
        match term {
            Term::Number(index) => assembler.number(id, program.numbers[index].1 as f32),
            Term::Coordinate(which) => {
                let bound = bounds::of_coordinate(program, which, region);
                assembler.known[id] = Known { number: None, row: Some(id as u32), bound };
                assembler.step(Step::Coordinate { which, to: id as u32 });
            }
            Term::Field { evaluation, .. } => {
                assembler.evaluation(program, evaluation, &std::mem::take(&mut readers[evaluation]), region.is_some())
            }
            Term::Call(func, arguments) => assembler.call(id, func, arguments),
        }
    }
    for &id in &shape.outputs {
        let output = assembler.row(id);
        assembler.schedule.outputs.push(output);
    }
    assembler.schedule
}

impl Assembler {
    fn step(&mut self, step: Step) {
        self.schedule.steps.push(step);
        self.accumulator = None;
    }

    fn op(&mut self, op: Op) {
        match self.schedule.steps.last_mut() {
            Some(Step::Run(ops)) => ops.push(op),
            _ => self.schedule.steps.push(Step::Run(vec![op])),
        }
    }

    fn number(&mut self, id: Id, number: f32) {
        self.known[id] = Known { number: Some(number), row: None, bound: number.abs().into() };
    }

    /// Evaluates a field for all the terms that read it. With none, that has been done already.
    fn evaluation(
        &mut self,
        program: &BoundProgram,
        evaluation: usize,
        readers: &[[Option<Id>; 4]],
        is_for_tiles: bool,
    ) {
        if readers.is_empty() {
            return;
        }
        let (bound, warp) = (&program.evaluations[evaluation], program.shape.warps[evaluation]);
        let is_grid = is_for_tiles && warp.is_none() && !bound.frame.is_turned();
        if is_grid {
            self.schedule.grids.push((evaluation, self.schedule.planes));
        } else {
            let warp = warp.map(|ids| ids.map(|id| self.row(id)));
            let to = readers.iter().map(|ids| ids.map(|id| Some(id? as u32))).collect();
            self.step(Step::PointForm { evaluation, warp, to });
        }
        for (field, ids) in bound.outputs.iter().zip(readers) {
            for (channel, id) in ids.iter().enumerate().filter_map(|(channel, &id)| Some((channel, id?))) {
                let row = if is_grid { FIRST_PLANE + (self.schedule.planes + channel) as u32 } else { id as u32 };
                self.known[id] = Known { number: None, row: Some(row), bound: bounds::of_field(field, channel) };
            }
            self.schedule.planes += if is_grid { field.structure.channels } else { 0 };
        }
    }

    fn call(&mut self, id: Id, func: Func, arguments: [Id; 3]) {
        let known = arguments.map(|id| self.known[id]);
        if let [Some(a), Some(b), Some(c)] = known.map(|known| known.number) {
            let most = if func == Func::Fract { 1.0f32.next_down() } else { f32::MAX };
            return self.number(id, (func.apply([a, b, c].map(f64::from)) as f32).min(most));
        }
        let (bound, is_clamped) = bounds::of_call(func, known.map(|known| known.bound), known[1].number.is_some());
        self.known[id] = Known { number: None, row: Some(id as u32), bound };

        let [a, b, c] = arguments;
        let orders = &[arguments, [b, a, c]][..1 + usize::from(matches!(func, Func::Add | Func::Mul | Func::MulAdd))];
        let forms = FORMS.iter().enumerate().filter(|(_, form)| form.0 == func);
        let choices = forms.flat_map(|(code, (_, form))| orders.iter().map(move |&ids| (code, form.as_bytes(), ids)));
        let best = choices.filter_map(|choice| Some((self.moves(choice.1, choice.2)?, choice))).min_by_key(|it| it.0);
        let Some((_, (code, form, ids))) = best else {
            let func =
                LongFunc::of(func).expect("one with no instruction is long, which is checked as the crate compiles");
            let arguments = [a, b].map(|id| self.row(id));
            return self.step(Step::Call { func, arguments, to: id as u32 });
        };
        let mut operands = [0; 3];
        for (n, &place) in form.iter().enumerate() {
            match place {
                ROW => operands[n] = self.row(ids[n]),
                _ => operands[n] = self.known[ids[n]].number.map_or(0, f32::to_bits),
            }
        }
        self.load(ids[form.iter().position(|&place| place == ACCUMULATOR).expect("each form has it")]);
        self.op(Op::new(code, operands));
        if is_clamped {
            self.op(Op::CLAMP);
        }
        self.op(Op::store(id as u32));
        self.accumulator = Some(id);
    }

    /// The loads and stores that a form needs for these arguments, if it can take them.
    fn moves(&self, form: &[u8], ids: [Id; 3]) -> Option<usize> {
        let (mut moves, mut loaded, mut held) = (0, None, self.accumulator);
        for (&place, id) in form.iter().zip(ids) {
            match place {
                NUMBER => _ = self.known[id].number?,
                ACCUMULATOR if *loaded.get_or_insert(id) != id => return None,
                ROW if self.known[id].row.is_none() => (moves, held) = (moves + 2, Some(id)),
                // Its store could otherwise have been left out.
                ROW if self.accumulator == Some(id) => moves += 1,
                _ => {}
            }
        }
        Some(moves + usize::from(loaded != held))
    }

    fn load(&mut self, id: Id) {
        if self.accumulator.replace(id) != Some(id) {
            let op = self.known[id].number.map_or_else(|| Op::load(self.row(id)), Op::load_number);
            self.op(op);
        }
    }

    /// A term's row. A number is put in one first.
    fn row(&mut self, id: Id) -> u32 {
        if self.known[id].row.is_none() {
            self.load(id);
            self.op(Op::store(id as u32));
        }
        *self.known[id].row.get_or_insert(id as u32)
    }
}
