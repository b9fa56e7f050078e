//! The uniform block's structs as WGSL text, for code that has no block.

use crate::fields::shader_code::Uniform;
use crate::fixed::Fixed;
use crate::plan::lower::LoweredField;
use crate::shader::block::{Axis, Octave, words};

/// What to assign to, and its value.
pub(super) type Members = Vec<(&'static str, String)>;

pub(super) fn float(value: f32) -> String {
    format!("{value:?}f")
}

fn floats(values: &[f32]) -> String {
    format!("vec{}({})", values.len(), values.iter().copied().map(float).collect::<Vec<_>>().join(", "))
}

fn unsigned(words: &[u32]) -> String {
    let words: Vec<_> = words.iter().map(|word| format!("{word:#X}u")).collect();
    if let [only] = &words[..] { only.clone() } else { format!("vec{}({})", words.len(), words.join(", ")) }
}

pub(super) fn fixed(value: Fixed) -> String {
    unsigned(&words::<4>(value.0))
}

pub(super) fn long(value: i64) -> String {
    unsigned(&words::<2>(value.into()))
}

fn axis(axis: &Axis) -> String {
    let [start, stride, period] = [&axis.start[..], &axis.stride, &axis.period].map(unsigned);
    format!("Axis({start}, {stride}, {period}, {}, {})", float(axis.inverse_period), float(axis.warp_scale))
}

/// With its motion, in place of its keyframes.
pub(super) fn octave(octave: &Octave, velocity: [Fixed; 3], clock: &Axis) -> Members {
    Vec::from([
        ("octave.x", axis(&octave.x)),
        ("octave.y", axis(&octave.y)),
        ("octave.z", axis(&octave.z)),
        ("octave.skew_x", unsigned(&octave.skew_x)),
        ("octave.skew_y", unsigned(&octave.skew_y)),
        ("octave.classic_seed", unsigned(&octave.classic_seed)),
        ("octave.modern_seed", unsigned(&octave.modern_seed)),
        ("octave.weight", floats(&octave.weight)),
        ("octave.keyframes.sweep", float(octave.keyframes.sweep)),
        ("velocity[0]", fixed(velocity[0])),
        ("velocity[1]", fixed(velocity[1])),
        ("velocity[2]", fixed(velocity[2])),
        ("clock", axis(clock)),
    ])
}

/// The statements that set a field's `numbers`, but for its time and seed.
pub(super) fn numbers(field: &LoweredField, own: &[(&str, Uniform)]) -> String {
    let shared = [("sum.bias", field.bias.into()), ("sum.octaves", (field.octaves.len() as u32).into())];
    let assign = |(name, value): &(&str, Uniform)| {
        let text = match bytemuck::cast_slice(value.words()) {
            _ if !value.is_float => unsigned(value.words()),
            &[only] => float(only),
            several => floats(several),
        };
        format!("            numbers.{name} = {text};\n")
    };
    shared.iter().chain(own).filter(|(_, value)| value.words().iter().any(|&word| word != 0)).map(assign).collect()
}

/// The statements that turn `before` into `after`, which have the same members.
pub(super) fn changes(indent: &str, before: &Members, after: &Members) -> String {
    let changed = after.iter().zip(before).filter(|(after, before)| after != before);
    changed.map(|((member, value), _)| format!("{indent}{member} = {value};\n")).collect()
}
