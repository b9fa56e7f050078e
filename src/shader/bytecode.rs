//! A large program as instructions in the block, for `shaders/shared/interpreter.wgsl`. A compiler's time grows faster than
//! the code that it is given, and an interpreter's code does not grow with the program.
//!
//! An instruction is four words: its operation with its target in the top 16 bits, and three operands. An operand is a
//! register or, counting on from the last of those, one of the program's numbers.

use std::collections::HashMap;

use super::coordinates;
use super::fields::joined;
use super::group::{FieldIndex, Group, prefix};
use super::specialise::Constants;
use crate::fields::shader_code::wgsl;
use crate::graph::{Func, Id, Program, Term};

/// The operations start with the graph's functions. This one sets its target to the coordinate that its first word names.
const COORDINATE: usize = Func::ALL.len();
/// Sets its target to a channel of the field that was evaluated last.
const CHANNEL: usize = COORDINATE + 1;
/// Each group has two operations after this one. They evaluate the field that their target names, and the second warps it
/// by its operands.
const END: usize = CHANNEL + 1;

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

impl Bytecode {
    pub fn new(program: &Program, groups: &[Group]) -> Self {
        let homes = groups
            .iter()
            .enumerate()
            .flat_map(|(group, all)| all.fields().zip(0..).map(move |(field, n)| (field, (group, n))));
        let homes: HashMap<_, _> = homes.collect();
        // The terms that read each field, with their channels. They are all set when the first is reached.
        let mut readers = HashMap::<_, Vec<(Id, usize)>>::new();
        let mut last_use: Vec<_> = (0..program.terms.len()).collect();
        for (id, &term) in program.terms.iter().enumerate() {
            if let Term::Field { evaluation, output, channel } = term {
                readers.entry(FieldIndex { evaluation, output }).or_default().push((id, channel));
            }
            program.inputs(term).for_each(|input| last_use[input] = id);
        }
        program.outputs.iter().for_each(|&id| last_use[id] = usize::MAX);

        let (mut operands, mut code) = (vec![Operand::Word(0); program.terms.len()], Vec::new());
        let (mut free, mut registers) = (Vec::new(), 0..);
        for (id, &term) in program.terms.iter().enumerate() {
            let word = |word| [Operand::Word(word); 3];
            let sets = match term {
                Term::Number(index) => {
                    operands[id] = Operand::Number(index);
                    continue;
                }
                Term::Coordinate(n) => vec![(id, COORDINATE, word(n))],
                Term::Call(func, ids) => vec![(id, func as usize, ids.map(|id| operands[id]))],
                Term::Field { evaluation, output, .. } => {
                    let field = FieldIndex { evaluation, output };
                    let (readers, (group, n)) = (readers.remove(&field), homes[&field]);
                    let warp = program.warps[evaluation].map(|ids| ids.map(|id| operands[id]));
                    let operation = END + 1 + 2 * group + usize::from(warp.is_some());
                    code.extend(readers.is_some().then_some((operation, n, warp.unwrap_or(word(0)))));
                    readers.into_iter().flatten().map(|(id, channel)| (id, CHANNEL, word(channel))).collect()
                }
            };
            for input in program.inputs(term) {
                if let (Operand::Register(register), true) = (operands[input], last_use[input] == id) {
                    free.push(register);
                    last_use[input] = usize::MAX;
                }
            }
            for (id, operation, arguments) in sets {
                let register = free.pop().or_else(|| registers.next()).expect("the range has no end");
                operands[id] = Operand::Register(register);
                code.push((operation, register, arguments));
            }
        }
        code.push((END, 0, [Operand::Word(0); 3]));

        let registers = registers.start.max(1);
        let encode = |operand| match operand {
            Operand::Register(word) | Operand::Word(word) => word as u32,
            Operand::Number(index) => (registers + index) as u32,
        };
        let instruction = |(operation, target, arguments): (usize, usize, [Operand; 3])| {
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
