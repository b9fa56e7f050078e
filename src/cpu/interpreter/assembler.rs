//! Turns a program into steps, picking for each call the instruction that moves the least.
//! Every value has a register of its own here, and is stored in it. A loop is written out, with its lap as a number.

use super::bounds;
use super::coordinates::Needed;
use super::math::LongFunc;
use super::memory::FIRST_PLANE;
use super::ops::{ACCUMULATOR, FORMS, NUMBER, Op, ROW};
use super::schedule::{Draw, Part, Schedule, Skip, Stage, Step};
use super::stages;
use crate::cpu::simd::tile::{TILE_HEIGHT, TILE_WIDTH};
use crate::graph::{self, Func, Id, Loop, Term};
use crate::plan::BoundProgram;
use crate::plan::lower::LoweredField;
use crate::view::Region;

/// A narrow tile lies out of reach of more of a loop's laps.
const WIDTH_TO_SKIP: usize = 128;

/// What is known of a term.
#[derive(Clone, Copy, Default)]
struct Known {
    number: Option<f32>,
    /// Only a number can be without one.
    row: Option<u32>,
    /// The most that its magnitude can be.
    bound: f64,
}

struct Assembler<'a> {
    program: &'a BoundProgram,
    region: Option<Region>,
    schedule: Schedule,
    stage: Stage,
    /// For each term, and then for the values that loops keep.
    known: Vec<Known>,
    /// The terms that have been given a register in this stage.
    in_registers: Vec<Id>,
    accumulator: Option<Id>,
    /// For each evaluation that has been drawn, its first plane.
    first_planes: Vec<Option<usize>>,
    /// The planes before this are in use.
    next_plane: usize,
}

/// For a region's tiles, or else for points anywhere.
pub(crate) fn assemble(program: &BoundProgram, region: Option<Region>, part: Part) -> Schedule {
    let shape = &program.shape;
    let mut assembler = Assembler {
        program,
        region,
        schedule: Schedule { coordinates: Needed::all(shape), ..Schedule::default() },
        stage: Stage::default(),
        known: vec![Known::default(); shape.terms.len()],
        in_registers: Vec::new(),
        accumulator: None,
        first_planes: vec![None; program.evaluations.len()],
        next_plane: 0,
    };
    for &(id, bound) in part.given {
        assembler.known[id] = Known { number: None, row: Some(assembler.plane()), bound };
    }
    assembler.steps(part.steps, part.results);
    assembler.schedule.outputs = part.results.iter().map(|&id| assembler.row(id)).collect();
    assembler.schedule.stages.push(assembler.stage);
    let Schedule { planes, ref stages, .. } = assembler.schedule;
    let tile_width = if stages.iter().any(|stage| stage.skip.is_some()) { WIDTH_TO_SKIP } else { TILE_WIDTH };
    Schedule { tile_width, tile_height: tile_height(program, region.is_some(), planes), ..assembler.schedule }
}

fn channels(outputs: &[LoweredField]) -> usize {
    outputs.iter().map(|field| field.structure.channels).sum()
}

/// Tiles get shorter as the planes get many, which bounds a thread's memory. The point form goes over a plane once for
/// each octave, so its tiles are small enough to stay in the second-level cache.
fn tile_height(program: &BoundProgram, is_for_pixels: bool, planes: usize) -> usize {
    let is_grid = is_for_pixels
        && !program.shape.has_loops()
        && program.shape.warps.iter().all(Option::is_none)
        && !program.fields().any(|field| field.is_turned);
    let (all_rows, most) = if is_grid { (32 * TILE_HEIGHT, TILE_HEIGHT) } else { (8 * TILE_HEIGHT, TILE_HEIGHT / 2) };
    (all_rows / planes.next_power_of_two()).clamp(4, most)
}

impl Assembler<'_> {
    /// Goes on with the stage that is open, and leaves the last one open.
    fn steps(&mut self, steps: &[graph::Step], results: &[Id]) {
        let lives = stages::lives(&self.program.shape, steps, results);
        for (n, lives) in lives.chunk_by(|a, b| a.1.stage == b.1.stage).enumerate() {
            if n > 0 {
                self.end_stage();
            }
            for &(step, life) in lives {
                match *step {
                    graph::Step::Loop(ref inner) => self.laps(inner),
                    graph::Step::Term(id) => {
                        self.term(id);
                        if life.last_read > life.stage && self.known[id].number.is_none() {
                            self.keep(id);
                        }
                    }
                }
            }
        }
    }

    fn term(&mut self, id: Id) {
        let program = self.program;
        match program.shape.terms[id] {
            Term::Number(index) => self.number(id, program.numbers[index].1 as f32),
            Term::Coordinate(which) => {
                let to = self.register(id, bounds::of_coordinate(program, which, self.region));
                self.stage.reads_position = true;
                self.step(Step::Coordinate { which, to });
            }
            Term::Field { evaluation, output, channel } => {
                let outputs = &program.evaluations[evaluation].outputs;
                let first = self.first_planes[evaluation].unwrap_or_else(|| self.draw(evaluation));
                let row = FIRST_PLANE + (first + channels(&outputs[..output]) + channel) as u32;
                self.known[id] =
                    Known { number: None, row: Some(row), bound: bounds::of_field(&outputs[output], channel) };
            }
            Term::Call(func, arguments) => self.call(id, func, arguments),
            Term::Read(read) => {
                let (to, at) = (self.register(id, bounds::of_read(program, read)), read.at.map(|id| self.row(id)));
                self.step(Step::Read { read, at, to });
            }
            Term::Lap { .. } | Term::Fold(_) => unreachable!("its loop sets it"),
        }
    }

    /// Everything that the loop reads is a number, or is in a plane. So are its results afterwards.
    fn laps(&mut self, inner: &Loop) {
        let planes: Vec<_> = (0..inner.kept()).map(|_| self.plane()).collect();
        let zero = self.fresh();
        self.number(zero, 0.0);
        let mut kept = vec![zero; planes.len()];
        self.store_kept(&mut kept, &planes);

        let (read, of_head) = (inner.results(), inner.read_from_head(&self.program.shape));
        let outside = (self.next_plane, self.first_planes.clone());
        for lap in 0..self.program.laps(inner.count) {
            self.end_stage();
            self.number(inner.lap, lap as f32);
            self.steps(&inner.head, &of_head);
            for &id in &of_head {
                if self.known[id].number.is_none() {
                    self.keep(id);
                }
            }
            let guard = self.known[inner.guard].number.is_none().then(|| self.keep(inner.guard));
            self.end_stage();

            let first = self.schedule.stages.len();
            self.steps(&inner.body, &read);
            inner.take_lap(
                &mut kept,
                |id| id,
                |func, arguments| {
                    let id = self.fresh();
                    self.call(id, func, arguments);
                    id
                },
            );
            self.store_kept(&mut kept, &planes);
            self.end_stage();
            if let Some(plane) = guard {
                self.schedule.stages[first - 1].skip = Some(Skip { plane, to: self.schedule.stages.len() });
            }
            self.next_plane = outside.0;
            self.first_planes.clone_from(&outside.1);
        }
        inner.folds.iter().zip(kept).for_each(|(&(id, _), kept)| self.known[id] = self.known[kept]);
    }

    /// Puts each value in its plane, and replaces it with what is read from there.
    fn store_kept(&mut self, kept: &mut [Id], planes: &[u32]) {
        for (id, &plane) in kept.iter_mut().zip(planes) {
            self.load(*id);
            self.op(Op::store(plane));
            let (bound, stored) = (self.known[*id].bound, self.fresh());
            (self.known[stored], *id) = (Known { number: None, row: Some(plane), bound }, stored);
        }
    }

    /// An id for a value that is no term.
    fn fresh(&mut self) -> Id {
        self.known.push(Known::default());
        self.known.len() - 1
    }

    /// Gives a value that varies a register.
    fn register(&mut self, id: Id, bound: f64) -> u32 {
        self.known[id] = Known { number: None, row: None, bound };
        self.new_row(id)
    }

    fn new_row(&mut self, id: Id) -> u32 {
        self.in_registers.push(id);
        self.schedule.registers += 1;
        *self.known[id].row.insert(self.schedule.registers as u32 - 1)
    }

    /// The row of a plane that is not in use.
    fn plane(&mut self) -> u32 {
        self.next_plane += 1;
        self.schedule.planes = self.schedule.planes.max(self.next_plane);
        FIRST_PLANE + self.next_plane as u32 - 1
    }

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
        for id in self.in_registers.drain(..) {
            self.known[id].row = self.known[id].row.filter(|&row| row >= FIRST_PLANE);
        }
        self.accumulator = None;
    }

    fn number(&mut self, id: Id, number: f32) {
        self.known[id] = Known { number: Some(number), row: None, bound: number.abs().into() };
    }

    /// Returns the first of its planes. The parts of its warp that vary are in planes already.
    fn draw(&mut self, evaluation: usize) -> usize {
        let mut fills = Vec::new();
        let warp = self.program.shape.warps[evaluation].map(|ids| {
            ids.map(|id| {
                let number = self.known[id].number;
                let plane = (if number.is_some() { self.plane() } else { self.row(id) } - FIRST_PLANE) as usize;
                fills.extend(number.map(|number| (plane, number)));
                plane
            })
        });
        let first_plane = self.next_plane;
        (0..channels(&self.program.evaluations[evaluation].outputs)).for_each(|_| _ = self.plane());
        self.stage.draws.push(Draw { evaluation, first_plane, warp, fills });
        *self.first_planes[evaluation].insert(first_plane)
    }

    /// The plane that holds a term. It is put in one if it is not yet.
    fn keep(&mut self, id: Id) -> usize {
        if self.known[id].row.is_none_or(|row| row < FIRST_PLANE) {
            let row = self.plane();
            self.load(id);
            self.op(Op::store(row));
            self.known[id].row = Some(row);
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
        let to = self.register(id, bound);

        if func == Func::Stays {
            let arguments = arguments.map(|id| self.row(id));
            return self.step(Step::Stays { arguments, to });
        }
        let [a, b, c] = arguments;
        let orders = &[arguments, [b, a, c]][..1 + usize::from(matches!(func, Func::Add | Func::Mul | Func::MulAdd))];
        let forms = FORMS.iter().enumerate().filter(|(_, form)| form.0 == func);
        let choices = forms.flat_map(|(code, (_, form))| orders.iter().map(move |&ids| (code, form.as_bytes(), ids)));
        let best = choices.filter_map(|choice| Some((self.moves(choice.1, choice.2)?, choice))).min_by_key(|it| it.0);
        let Some((_, (code, form, ids))) = best else {
            let func =
                LongFunc::of(func).expect("one with no instruction is long, which is checked as the crate compiles");
            let arguments = [a, b].map(|id| self.row(id));
            return self.step(Step::Call { func, arguments, to });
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
        self.op(Op::store(to));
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
        self.known[id].row.unwrap_or_else(|| {
            self.load(id);
            let row = self.new_row(id);
            self.op(Op::store(row));
            row
        })
    }
}
