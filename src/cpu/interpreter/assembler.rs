//! Turns a program into steps, picking for each call the instruction that moves the least.
//! Every term has a register of its own here, and is stored in it.

use super::bounds;
use super::coordinates::Needed;
use super::math::LongFunc;
use super::memory::FIRST_PLANE;
use super::ops::{ACCUMULATOR, FORMS, NUMBER, Op, ROW};
use super::schedule::{Draw, Schedule, Stage, Step};
use super::stages;
use crate::cpu::simd::tile::TILE_HEIGHT;
use crate::graph::{Func, Id, Term};
use crate::plan::BoundProgram;
use crate::plan::lower::LoweredField;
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
    stage: Stage,
    known: Vec<Known>,
    accumulator: Option<Id>,
}

/// For a region's tiles, or else for points anywhere.
pub(crate) fn assemble(program: &BoundProgram, region: Option<Region>) -> Schedule {
    let (shape, lives) = (&program.shape, stages::lives(&program.shape));
    let schedule = Schedule { coordinates: Needed::all(shape), ..Schedule::default() };
    let known = vec![Known::default(); shape.terms.len()];
    let mut assembler = Assembler { schedule, stage: Stage::default(), known, accumulator: None };
    let mut terms: Vec<_> = lives.into_iter().enumerate().filter_map(|(id, life)| Some((id, life?))).collect();
    terms.sort_by_key(|(_, life)| life.stage);
    let (mut first_planes, mut warp_planes) = (vec![None; program.evaluations.len()], vec![0; shape.terms.len()]);
    for (n, terms) in terms.chunk_by(|a, b| a.1.stage == b.1.stage).enumerate() {
        if n > 0 {
            assembler.end_stage();
        }
        for &(id, life) in terms {
            match shape.terms[id] {
                Term::Number(index) => assembler.number(id, program.numbers[index].1 as f32),
                Term::Coordinate(which) => {
                    let bound = bounds::of_coordinate(program, which, region);
                    assembler.known[id] = Known { number: None, row: Some(id as u32), bound };
                    assembler.stage.reads_position = true;
                    assembler.step(Step::Coordinate { which, to: id as u32 });
                }
                Term::Field { evaluation, output, channel } => {
                    let outputs = &program.evaluations[evaluation].outputs;
                    let warp = shape.warps[evaluation].map(|ids| ids.map(|id| warp_planes[id]));
                    let first =
                        *first_planes[evaluation].get_or_insert_with(|| assembler.draw(evaluation, outputs, warp));
                    let row = FIRST_PLANE + (first + channels(&outputs[..output]) + channel) as u32;
                    assembler.known[id] =
                        Known { number: None, row: Some(row), bound: bounds::of_field(&outputs[output], channel) };
                }
                Term::Call(func, arguments) => assembler.call(id, func, arguments),
            }
            if life.is_warp || life.last_read > life.stage && assembler.known[id].number.is_none() {
                warp_planes[id] = assembler.keep(id);
            }
        }
    }
    assembler.schedule.outputs = shape.outputs.iter().map(|&id| assembler.row(id)).collect();
    assembler.end_stage();
    Schedule { tile_height: tile_height(program, region.is_some(), assembler.schedule.planes), ..assembler.schedule }
}

fn channels(outputs: &[LoweredField]) -> usize {
    outputs.iter().map(|field| field.structure.channels).sum()
}

/// Tiles get shorter as the planes get many, which bounds a thread's memory. The point form goes over a plane once for
/// each octave, so its tiles are small enough to stay in the second-level cache.
fn tile_height(program: &BoundProgram, is_for_pixels: bool, planes: usize) -> usize {
    let is_grid = is_for_pixels
        && program.shape.warps.iter().all(Option::is_none)
        && !program.fields().any(|field| field.is_turned);
    let (all_rows, most) = if is_grid { (32 * TILE_HEIGHT, TILE_HEIGHT) } else { (8 * TILE_HEIGHT, TILE_HEIGHT / 2) };
    (all_rows / planes.next_power_of_two()).clamp(4, most)
}

impl Assembler {
    fn step(&mut self, step: Step) {
        self.stage.steps.push(step);
        self.accumulator = None;
    }

    fn op(&mut self, op: Op) {
        match self.stage.steps.last_mut() {
            Some(Step::Run(ops)) => ops.push(op),
            _ => self.stage.steps.push(Step::Run(vec![op])),
        }
    }

    fn end_stage(&mut self) {
        self.schedule.stages.push(std::mem::take(&mut self.stage));
        // No register lasts into the next stage, so a number is put in one again.
        self.known.iter_mut().for_each(|known| known.row = known.row.filter(|&row| row >= FIRST_PLANE));
        self.accumulator = None;
    }

    fn number(&mut self, id: Id, number: f32) {
        self.known[id] = Known { number: Some(number), row: None, bound: number.abs().into() };
    }

    /// Returns the first of its planes.
    fn draw(&mut self, evaluation: usize, outputs: &[LoweredField], warp: Option<[usize; 3]>) -> usize {
        let first_plane = self.schedule.planes;
        self.stage.draws.push(Draw { evaluation, first_plane, warp });
        self.schedule.planes += channels(outputs);
        first_plane
    }

    /// The plane that holds a term. It is put in one if it is not yet.
    fn keep(&mut self, id: Id) -> usize {
        if self.known[id].row.is_none_or(|row| row < FIRST_PLANE) {
            let row = FIRST_PLANE + self.schedule.planes as u32;
            self.load(id);
            self.op(Op::store(row));
            (self.known[id].row, self.schedule.planes) = (Some(row), self.schedule.planes + 1);
        }
        (self.row(id) - FIRST_PLANE) as usize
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
        // A row is loaded as part of the instruction, and a number by one of its own.
        let is_number = loaded.is_some_and(|id| self.known[id].number.is_some());
        Some(moves + usize::from(loaded != held) * (1 + usize::from(is_number)))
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
