//! A plan as a function of position and time, with no bindings.

use std::fmt::Write;

use bytemuck::Zeroable;

use super::block::{Axis, Octave, Sum};
use super::fields::{self, joined};
use super::group::{self, Group};
use super::literal::{self, changes, fixed, float};
use super::specialise::Constants;
use super::{AdapterKind, Blueprint, Target, link, shade};
use crate::error::{Result, refuse};
use crate::fields::layers::AXIS_NAMES;
use crate::fields::shader_code::wgsl;
use crate::fixed::{self, Fixed};
use crate::graph::Number;
use crate::names::brief;
use crate::plan::lower::{self, LoweredField};
use crate::plan::{BoundProgram, Plan};
use crate::recipe::Kind;
use crate::view::Mapping;

/// `near_period` multiplies a period by 512.
const MAX_PERIOD: u64 = 1 << 52;
const MAX_PREFIX_LEN: usize = 64;

/// A field or a recipe's map as shader code that has no bindings, to call from any stage of your own shader.
///
/// With the prefix `rock`, it declares these two, and every other name in it starts with `rock_` as well:
///
/// ```wgsl
/// fn rock_at(position: vec2<f32>, time: f32) -> f32
/// fn rock_at_cell(cell: vec2<i32>, fraction: vec2<f32>, time: f32) -> f32
/// ```
///
/// Positions are in cells, and are `vec3` for a 3D plan. Time is in seconds. The result has the plan's channels, as
/// computed, except that colour is linear light. The plan's seed and every parameter are written into the code.
///
/// ```
/// use noisekiln::{Field, Function, Plan, View};
///
/// let plan = Plan::new(&Field::new("worley")?, &View::default())?;
/// assert!(Function::new(&plan, "rock")?.wgsl().contains("fn rock_at(position: vec2<f32>, time: f32) -> f32"));
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Function {
    /// With no prefix yet.
    pub(super) text: String,
    pub(super) prefix: String,
    #[cfg_attr(not(feature = "translate"), allow(dead_code))]
    pub(super) dims: usize,
}

impl Function {
    /// The prefix is ASCII letters and digits, in words joined by single underscores.
    pub fn new(plan: &Plan, prefix: &str) -> Result<Self> {
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let starts_well = prefix.starts_with(|first: char| first.is_ascii_alphabetic());
        if !(starts_well && prefix.split('_').all(is_word) && prefix.len() <= MAX_PREFIX_LEN) {
            refuse!(
                "a prefix is up to {MAX_PREFIX_LEN} ASCII letters and digits, starting with a letter, in words joined by \
                 single underscores, as in wet_rock; not `{}`",
                brief(prefix)
            );
        }
        if prefix.split('_').next().is_some_and(|word| ["gl", "GL", "webgl"].contains(&word)) {
            refuse!("GLSL keeps names such as `{prefix}_at` for itself: choose another prefix");
        }
        let program = &plan.at_time(0.0)?.program;
        Ok(Self { text: text(program, plan.kind())?, prefix: prefix.into(), dims: program.view.dims })
    }

    /// The code, to put before or after your own.
    pub fn wgsl(&self) -> String {
        self.heading() + &link::renamed(&self.text, |name| format!("{}_{name}", self.prefix))
    }

    pub(super) fn heading(&self) -> String {
        format!(
            "// Written by noisekiln. Call {0}_at(position, time), or far from the origin {0}_at_cell(cell, fraction, time).\n\
             // Positions are in cells, and time is in seconds. A colour is linear light.\n\n",
            self.prefix
        )
    }
}

/// `program` must be at time 0.
fn text(program: &BoundProgram, kind: Kind) -> Result<String> {
    let blueprint = Blueprint {
        decodes_color: kind == Kind::Color,
        ..Blueprint::new(program, AdapterKind::Hardware, Target::Buffer, 0)
    };
    let (dims, channels) = (program.view.dims, program.channels());
    let mut constants = Constants::default();
    constants.declare("DIMS", dims);
    let mut text = constants.specialise(&joined(wgsl![
        "shared/fixed",
        "shared/hash",
        "shared/types",
        "shared/math",
        "shared/function"
    ]));
    text += &fields::source(&blueprint);

    // With a pixel at every whole cell, a stride is what one cell adds.
    let cells = Mapping { axes: [fixed::Axis { start: Fixed::ZERO, step: Fixed::whole(1) }; 3], ..Mapping::default() };
    let evaluations: Vec<_> = program.evaluations.iter().map(|evaluation| evaluation.on(&cells)).collect();
    let (mut octave_cases, mut first_slots) = (Vec::new(), Vec::new());
    for (index, group) in blueprint.groups.iter().enumerate() {
        first_slots.push(octave_cases.len());
        for field in group.fields().map(|field| &evaluations[field.evaluation].outputs[field.output]) {
            let slot = octave_cases.len();
            text += &(numbers_of(slot, (index, group), field) + &octaves_of(slot, field)?);
            octave_cases.push(format!("octave = field{slot}_octave(k, sum.time);"));
        }
    }
    let coordinate_cases = program.coordinates.map(|coordinate| {
        let stride = Fixed::whole(1).scaled(coordinate.factor);
        format!("position = travel({}, {}, by);", fixed(coordinate.shift), fixed(stride))
    });

    let phase = format!("lap_at({}, time)", fixed(Fixed::whole(1).scaled(program.view.loops_a_second())));
    let number = |index: usize| match (program.numbers[index], program.view.loop_seconds) {
        ((Number::Time, _), None) => "to_float(Fixed(0u, time.x, widen(bitcast<i32>(time.y))))".into(),
        ((Number::Time, _), Some(seconds)) => format!("{phase} * {}", float(seconds as f32)),
        ((Number::Phase, _), Some(_)) => phase.clone(),
        ((_, value), _) => float(value as f32),
    };
    let reads = shade::Reads {
        uses_planes: false,
        number: &number,
        field: &|group, n| format!("field{}_numbers(time)", first_slots[group] + n),
    };
    let result = if channels == 1 { "f32".into() } else { format!("vec{channels}<f32>") };
    let z = if dims == 3 { "exact(cell.z, fraction.z)" } else { "Exact(0u)" };
    _ = write!(
        text,
        "fn octave_of(sum: Sum, k: u32) -> Octave {{\n    var octave: Octave;\n{}    return octave;\n}}\n\
         fn coordinate(n: u32, by: Exact) -> f32 {{\n    var position: Fixed;\n{}    return to_float(position);\n}}\n\
         fn shade(place: Where, time: Exact) -> vec4<f32> {{\n{}}}\n\
         fn at_cell(cell: vec{dims}<i32>, fraction: vec{dims}<f32>, time: f32) -> {result} {{\n    \
         return shade(Where(exact(cell.x, fraction.x), exact(cell.y, fraction.y), {z}), exact(0, time)).{};\n}}\n\
         fn at(position: vec{dims}<f32>, time: f32) -> {result} {{\n    return at_cell(vec{dims}(0), position, time);\n}}\n",
        switch("sum.first", &octave_cases),
        switch("n", &coordinate_cases),
        shade::body(&blueprint, &reads),
        &"xyzw"[..channels],
    );
    Ok(link::needed_by(&text, &["at"]))
}

/// Runs the statement whose index the selector is.
fn switch(selector: &str, statements: &[String]) -> String {
    let case = |(n, statement): (usize, &String)| match statement.trim() {
        "" => String::new(),
        statement => format!("        case {n}u: {{\n            {statement}\n        }}\n"),
    };
    match statements.iter().enumerate().map(case).collect::<String>() {
        _ if statements.len() == 1 && !statements[0].is_empty() => format!("    {}\n", statements[0]),
        cases if cases.is_empty() => cases,
        cases => format!("    switch {selector} {{\n{cases}        default: {{}}\n    }}\n"),
    }
}

/// The field's slot among all the program's stands in for where its octaves would start in a block.
fn numbers_of(slot: usize, (index, group): (usize, &Group), field: &LoweredField) -> String {
    let (prefix, statements) =
        (group::prefix(index), literal::numbers(&Sum::new(field, slot, 0), &group::numbers_of(field)));
    let result =
        if group.code.numbers_follow_time { format!("{prefix}numbers_at_time(numbers)") } else { "numbers".into() };
    format!(
        "fn field{slot}_numbers(time: Exact) -> {prefix}Numbers {{\n    var numbers: {prefix}Numbers;\n    \
         numbers.sum.time = time;\n{statements}    return {result};\n}}\n"
    )
}

/// The first octave, and then how each other differs from it, so that what they share stays constant.
fn octaves_of(slot: usize, field: &LoweredField) -> Result<String> {
    let octaves: Vec<_> = field.octaves.iter().chain(&field.inner).collect();
    let periods =
        octaves.iter().flat_map(|octave| octave.period.into_iter().chain(octave.clock.map(|clock| clock.period)));
    if periods.max() > Some(MAX_PERIOD) {
        refuse!("in a function, an octave can repeat after at most 2^52 cells: use a shorter period or fewer octaves");
    }
    let members = |octave: &&lower::Octave| {
        let clock = octave.clock.map_or(Axis::zeroed(), |clock| Axis::new(Fixed::ZERO, clock.rate, clock.period, 0.0));
        literal::octave(&Octave::new(octave), octave.velocity, &clock)
    };
    let zero = literal::octave(&Octave::zeroed(), [Fixed::ZERO; 3], &Axis::zeroed());
    let all: Vec<_> = octaves.iter().map(members).collect();
    let first = all.first().unwrap_or(&zero);
    let cases: Vec<_> = all.iter().map(|octave| changes("            ", first, octave)).collect();

    let mut text = format!(
        "fn field{slot}_octave(k: u32, time: Exact) -> Octave {{\n    var octave: Octave;\n    var velocity: array<Fixed, 3>;\n    var clock: Axis;\n{}{}",
        changes("    ", &zero, first),
        switch("k", &cases)
    );
    for (n, axis) in AXIS_NAMES.into_iter().enumerate() {
        if octaves.iter().any(|octave| octave.velocity[n] != Fixed::ZERO) {
            _ = writeln!(text, "    octave.{axis}.start = drifted(octave.{axis}, velocity[{n}], time);");
        }
    }
    if field.structure.evolves {
        text += "    octave.keyframes = keyframes_at(clock, time, octave.modern_seed);\n";
    }
    Ok(text + "    return octave;\n}\n")
}
