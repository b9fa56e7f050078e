//! A large program as instructions in the block, for `shaders/shared/interpreter.wgsl`. A compiler's time grows faster than
//! the code that it is given, and an interpreter's code does not grow with the program.
//!
//! An instruction is four words: its operation with its target in the top 16 bits, and three operands. An operand is a
//! register or, counting on from the last of those, one of the program's numbers.

use std::collections::HashMap;

use super::fields::joined;
use super::group::{FieldIndex, Group, prefix};
use super::listing::{self, Line};
use super::specialise::Constants;
use super::{coordinates, rasters};
use crate::fields::shader_code::wgsl;
use crate::graph::{Func, Id, Loop, Program, Term};

/// The operations start with the graph's functions. This one sets its target to the coordinate that its first word names.
const COORDINATE: usize = Func::ALL.len();
/// Sets its target to a channel of the field that was evaluated last.
const CHANNEL: usize = COORDINATE + 1;
/// Sets its target to its first word.
const WORD: usize = CHANNEL + 1;
/// Sets its target to a raster at its first two operands. Its third word says how.
const READ: usize = WORD + 1;
/// Goes on from the instruction that its second word names, if its first operand is 0.
const JUMP: usize = READ + 1;
/// Each group has two operations after this one. They evaluate the field that their target names, and the second warps it
/// by its operands.
const END: usize = JUMP + 1;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Bytecode {
    pub instructions: Vec<[u32; 4]>,
    pub registers: usize,
    /// The operand that holds each of the program's outputs at the end.
    outputs: Vec<u32>,
}

/// Where a value is, before the number of registers is known.
#[derive(Clone, Copy)]
enum Operand {
    Register(usize),
    Number(usize),
    /// Not a value, but the operation's own word.
    Word(usize),
}

/// An operation, its target and its operands.
type Instruction = (usize, usize, [Operand; 3]);

fn word(word: usize) -> [Operand; 3] {
    [Operand::Word(word); 3]
}

/// A loop that is being written.
struct Open {
    start: usize,
    /// Where the jump past its body is.
    skip: usize,
    kept: Vec<Operand>,
}

#[derive(Default)]
struct Writer {
    code: Vec<Instruction>,
    /// For each term.
    operands: Vec<Operand>,
    free: Vec<usize>,
    registers: usize,
    loops: Vec<Open>,
}

impl Writer {
    /// Adds an instruction that sets a register which is not in use.
    fn set(&mut self, operation: usize, arguments: [Operand; 3]) -> Operand {
        let register = self.free.pop().unwrap_or(self.registers);
        self.registers = self.registers.max(register + 1);
        self.code.push((operation, register, arguments));
        Operand::Register(register)
    }

    fn release(&mut self, operand: Operand) {
        if let Operand::Register(register) = operand {
            self.free.push(register);
        }
    }

    /// Adds an instruction that changes a register.
    fn update(&mut self, target: Operand, func: Func, arguments: [Operand; 3]) {
        let Operand::Register(register) = target else { unreachable!("a loop keeps its values in registers") };
        self.code.push((func as usize, register, arguments));
    }

    fn start_loop(&mut self, inner: &Loop) {
        let kept = (0..inner.kept()).map(|_| self.set(WORD, word(0))).collect();
        self.operands[inner.lap] = self.set(WORD, word(0));
        self.loops.push(Open { start: self.code.len(), skip: 0, kept });
    }

    fn guard(&mut self, inner: &Loop) {
        self.loops.last_mut().expect("a guard is in a loop").skip = self.code.len();
        self.code.push((JUMP, 0, [self.operands[inner.guard]; 3]));
    }

    fn end_loop(&mut self, inner: &Loop) {
        let Open { start, skip, kept } = self.loops.pop().expect("it was started");
        let (mut next, mut passing, operands) = (kept.clone(), Vec::new(), std::mem::take(&mut self.operands));
        inner.take_lap(
            &mut next,
            |id| operands[id],
            |func, arguments| {
                passing.push(self.set(func as usize, arguments));
                passing[passing.len() - 1]
            },
        );
        self.operands = operands;
        kept.iter().zip(next).for_each(|(&kept, next)| self.update(kept, Func::Max, [next; 3]));
        self.code[skip].2[1] = Operand::Word(self.code.len());

        let (lap, one) = (self.operands[inner.lap], self.set(WORD, word(1)));
        self.update(lap, Func::Add, [lap, one, lap]);
        self.update(one, Func::AtMost, [self.operands[inner.count], lap, lap]);
        self.code.push((JUMP, 0, [one, Operand::Word(start), one]));
        inner.folds.iter().zip(&kept).for_each(|(&(id, _), &result)| self.operands[id] = result);
        passing.iter().chain(&kept[inner.folds.len()..]).chain([&one]).for_each(|&operand| self.release(operand));
    }
}

/// For each line, the terms that are read there for the last time. A loop reads its inputs until it ends.
fn last_reads(program: &Program, lines: &[Line]) -> Vec<Vec<Id>> {
    let mut last = vec![None; program.terms.len()];
    for (n, line) in lines.iter().enumerate() {
        let read = match line {
            &Line::Term(id) => program.inputs(program.terms[id]).collect(),
            Line::End(inner) => [&inner.inputs[..], &inner.results(), &[inner.lap]].concat(),
            Line::Start(_) | Line::Guard(_) => Vec::new(),
        };
        read.into_iter().for_each(|id| last[id] = Some(n));
    }
    program.outputs.iter().for_each(|&id| last[id] = None);
    let mut reads = vec![Vec::new(); lines.len()];
    last.into_iter().enumerate().for_each(|(id, line)| line.into_iter().for_each(|line| reads[line].push(id)));
    reads
}

impl Bytecode {
    pub fn new(program: &Program, groups: &[Group]) -> Self {
        let homes = groups
            .iter()
            .enumerate()
            .flat_map(|(group, all)| all.fields().zip(0..).map(move |(field, n)| (field, (group, n))));
        let homes: HashMap<_, _> = homes.collect();
        // The terms that read each field, with their channels. They are all set when the first is reached.
        let mut readers = HashMap::<_, Vec<(Id, usize)>>::new();
        for (id, &term) in program.terms.iter().enumerate() {
            if let Term::Field { evaluation, output, channel } = term {
                readers.entry(FieldIndex { evaluation, output }).or_default().push((id, channel));
            }
        }

        let lines = listing::lines(program);
        let mut writer = Writer { operands: vec![Operand::Word(0); program.terms.len()], ..Writer::default() };
        for (&line, done) in lines.iter().zip(last_reads(program, &lines)) {
            let mut sets = Vec::new();
            match line {
                Line::Start(inner) => writer.start_loop(inner),
                Line::Guard(inner) => writer.guard(inner),
                Line::End(inner) => writer.end_loop(inner),
                Line::Term(id) => match program.terms[id] {
                    Term::Number(index) => writer.operands[id] = Operand::Number(index),
                    Term::Coordinate(n) => sets.push((id, COORDINATE, word(n))),
                    Term::Call(func, ids) => sets.push((id, func as usize, ids.map(|id| writer.operands[id]))),
                    Term::Read(read) => {
                        let [x, y] = read.at.map(|id| writer.operands[id]);
                        sets.push((id, READ, [x, y, Operand::Word(rasters::how(program, read))]));
                    }
                    Term::Field { evaluation, output, .. } => {
                        let field = FieldIndex { evaluation, output };
                        let (readers, (group, n)) = (readers.remove(&field), homes[&field]);
                        let warp = program.warps[evaluation].map(|ids| ids.map(|id| writer.operands[id]));
                        let operation = END + 1 + 2 * group + usize::from(warp.is_some());
                        writer.code.extend(readers.is_some().then_some((operation, n, warp.unwrap_or(word(0)))));
                        sets.extend(readers.into_iter().flatten().map(|(id, channel)| (id, CHANNEL, word(channel))));
                    }
                    Term::Lap { .. } | Term::Fold(_) => unreachable!("its loop sets it"),
                },
            }
            done.into_iter().for_each(|id| writer.release(writer.operands[id]));
            for (id, operation, arguments) in sets {
                writer.operands[id] = writer.set(operation, arguments);
            }
        }
        let Writer { mut code, operands, registers, .. } = writer;
        code.push((END, 0, word(0)));

        let registers = registers.max(1);
        let encode = |operand| match operand {
            Operand::Register(word) | Operand::Word(word) => word as u32,
            Operand::Number(index) => (registers + index) as u32,
        };
        let instruction = |(operation, target, arguments): Instruction| {
            let [a, b, c] = arguments.map(encode);
            [(operation | target << 16) as u32, a, b, c]
        };
        Self {
            instructions: code.into_iter().map(instruction).collect(),
            registers,
            outputs: program.outputs.iter().map(|&id| encode(operands[id])).collect(),
        }
    }

    /// The interpreter, with the operations that this program has.
    pub fn source(&self, program: &Program, groups: &[Group]) -> String {
        let is_used = |operation: usize| self.instructions.iter().any(|words| words[0] & 0xFFFF == operation as u32);
        let call = |func: &Func| format!("{}({})", func.wgsl_name(), ["x.x", "x.y", "x.z"][..func.arity()].join(", "));
        let values = Func::ALL.iter().map(call).chain([
            "coordinates[min(instruction.y, u32(COORDINATES - 1))]".into(),
            "field_value[min(instruction.y, 3u)]".into(),
            "f32(instruction.y)".into(),
            "raster_read(x.x, x.y, instruction.w)".into(),
        ]);
        let case = |n: usize, value: String| format!("        case {n}u: {{ result = {value}; }}\n");
        let applied: String =
            values.enumerate().filter(|(n, _)| is_used(*n)).map(|(n, value)| case(n, value)).collect();
        let evaluation =
            |n: usize| case(n, format!("{0}sum_point({0}numbers_of(field), place, is_warped, warp)", prefix(n)));
        let evaluated: String = (0..groups.len()).map(evaluation).collect();

        let mut constants = Constants::default();
        constants.declare("REGISTERS", self.registers);
        constants.declare("COORDINATES", program.coordinates.len());
        constants.declare("JUMP", JUMP);
        constants.declare("HAS_LOOPS", program.has_loops());
        constants.declare("END", END);
        constants.specialise(&joined(wgsl!["shared/interpreter"]))
            + &format!(
                "fn apply(instruction: vec4<u32>, field_value: vec4<f32>) -> f32 {{\n    \
                 let x = operands(instruction);\n    var result: f32;\n    \
                 switch instruction.x & 0xFFFFu {{\n{applied}        default: {{}}\n    }}\n    return result;\n}}\n\
                 fn evaluate(operation: u32, field: u32, place: Where, warp: vec3<f32>) -> vec4<f32> {{\n    \
                 let is_warped = operation % 2u == 1u;\n    var result = vec4(0.0);\n    \
                 switch operation / 2u {{\n{evaluated}        default: {{}}\n    }}\n    return result;\n}}\n"
            )
    }

    /// What runs it, once the coordinates have been worked out.
    pub fn statements(program: &Program) -> String {
        let kept = program.used_coordinates().map(|n| format!("    coordinates[{n}] = {};\n", coordinates::value(n)));
        kept.chain(["    interpret(place);\n".into()]).collect()
    }

    /// Expressions for the program's outputs, once `interpret` has run.
    pub fn outputs(&self) -> Vec<String> {
        self.outputs.iter().map(|operand| format!("operand({operand}u)")).collect()
    }
}
