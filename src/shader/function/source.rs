//! An exported function's WGSL, with no prefix yet.

use std::fmt::Write;

use bytemuck::Zeroable;

use super::interface::{Argument, Interface, vector_type};
use super::literal::{self, Members, changes, fixed, float, long};
use crate::error::{Result, refuse};
use crate::fields::layers::AXIS_NAMES;
use crate::fields::shader_code::wgsl;
use crate::fixed::{self, Fixed};
use crate::graph::Number;
use crate::plan::BoundProgram;
use crate::plan::lower::{self, LoweredField};
use crate::recipe::Kind;
use crate::shader::block::{Axis, Octave};
use crate::shader::coordinates::{self, Coefficient};
use crate::shader::fields::{self, joined};
use crate::shader::group::{self, Group};
use crate::shader::specialise::Constants;
use crate::shader::{AdapterKind, Tiling, link, shade};
use crate::view::Mapping;

/// `near_period` multiplies a period by 512.
const MAX_PERIOD: u64 = 1 << 52;
const FLOATS: [&str; 3] = ["f32", "vec", "<f32>"];

/// `program` must be at time 0.
pub(super) fn source(program: &BoundProgram, interface: &Interface) -> Result<String> {
    let (groups, dims) = (Group::all(program), program.view.dims);
    let mut constants = Constants::default();
    constants.declare("DIMS", dims);
    let shared = wgsl!["shared/fixed", "shared/hash", "shared/types", "shared/math", "shared/function"];
    let mut text = constants.specialise(&joined(shared));

    // With a pixel at every whole cell, a stride is what one cell adds.
    let cells = Mapping { axes: [fixed::Axis { start: Fixed::ZERO, step: Fixed::whole(1) }; 3], ..Mapping::default() };
    let evaluations: Vec<_> = program.evaluations.iter().map(|evaluation| evaluation.on(&cells)).collect();
    let reads = |group: &Group| {
        let fields: Vec<_> = group.fields().map(|field| &evaluations[field.evaluation].outputs[field.output]).collect();
        Ok(numbers_of(group, &fields, interface.has_seed()) + &octave_of(&fields, interface.has_seed())?)
    };
    let reads = groups.iter().map(reads).collect::<Result<Vec<_>>>()?;
    // Only the point forms are kept, so any tiling would do.
    text += &fields::source(&groups, Tiling::of_graph(&[], dims, AdapterKind::Hardware), |group| reads[group].clone());
    Ok(link::needed_by(&(text + &entry_points(program, &groups, interface)), &["at"]))
}

fn coordinate_statements(program: &BoundProgram) -> String {
    let moment = match program.view.loop_seconds {
        _ if program.shape.coordinates.iter().all(|shape| !shape.has_time) => String::new(),
        Some(_) => format!(
            "    let moment = Exact(travel(Fixed(0u), {}, now).y, 0u);\n",
            fixed(program.view.loops_a_second().to_fixed())
        ),
        None => "    let moment = now;\n".into(),
    };
    moment
        + &coordinates::statements(&program.shape, true, |_, n, coefficient| {
            let coordinate = &program.coordinates[n];
            fixed(match coefficient {
                Coefficient::Start => coordinate.shift,
                Coefficient::Stride(axis) => coordinate.factors[axis].to_fixed(),
                Coefficient::Rate => coordinate.rate,
                Coefficient::Weight(floor) => coordinate.floors[floor].1,
            })
        })
}

/// `at_cell` and `at`, and any struct that they return.
fn entry_points(program: &BoundProgram, groups: &[Group], interface: &Interface) -> String {
    let phase = format!("lap_at({}, now)", fixed(program.view.loops_a_second().to_fixed()));
    let number = |index: usize| match (program.numbers[index], program.view.loop_seconds) {
        ((Number::Time, _), None) => "to_float(Fixed(0u, now.x, widen(bitcast<i32>(now.y))))".into(),
        ((Number::Time, _), Some(seconds)) => format!("{phase} * {}", float(seconds as f32)),
        ((Number::Phase, _), Some(_)) => phase.clone(),
        ((Number::Knob { argument, channel, .. }, _), _) => {
            let argument = &interface.arguments[argument];
            let part = if argument.channels() > 1 { format!("[{channel}]") } else { String::new() };
            format!("held({}{part})", argument.variable())
        }
        ((Number::Seed(own), _), _) if interface.has_seed() => {
            format!("f32(node_seed(widen(seed), {}).x >> 8u)", long(own))
        }
        ((_, value), _) => float(value as f32),
    };
    let seed = if interface.has_seed() { "widen(seed)" } else { "U64()" };
    let field = |group, index: &str| format!("{}numbers_of({index}, now, {seed})", group::prefix(group));
    let statements = coordinate_statements(program)
        + &shade::statements(
            &program.shape,
            groups,
            &shade::Reads { plane_rows: None, number: &number, field: &field },
        );

    let (mut outputs, mut members, mut values) = (program.shape.outputs.iter(), String::new(), Vec::new());
    for result in &interface.results {
        let channel = |(channel, id)| match result.kind {
            Kind::Color if channel < 3 => format!("linear_light(v{id})"),
            _ => format!("v{id}"),
        };
        let channels: Vec<_> = outputs.by_ref().take(result.channels).enumerate().map(channel).collect();
        values.push(format!("{}({})", vector_type(result.channels, FLOATS), channels.join(", ")));
        _ = writeln!(members, "    {}: {},", result.member(), vector_type(result.channels, FLOATS));
    }
    let (result, value) = match interface.is_struct {
        true => ("Maps".into(), format!("Maps({})", values.join(", "))),
        false => (vector_type(interface.results[0].channels, FLOATS), values.concat()),
    };

    let dims = program.view.dims;
    let z = if dims == 3 { "exact(cell.z, fraction.z)" } else { "Exact(0u)" };
    let parameters = interface.each_argument(|argument| match argument.knob {
        Some(_) => format!("{}: {}", argument.variable(), vector_type(argument.channels(), FLOATS)),
        None => "seed: i32".into(),
    });
    format!(
        "struct Maps {{\n{members}}}\n\
         fn at_cell(cell: vec{dims}<i32>, fraction: vec{dims}<f32>, time: f32{parameters}) -> {result} {{\n    \
         let place = Where(exact(cell.x, fraction.x), exact(cell.y, fraction.y), {z});\n    \
         let now = exact(0, time);\n{statements}    return {value};\n}}\n\
         fn at(position: vec{dims}<f32>, time: f32{parameters}) -> {result} {{\n    \
         return at_cell(vec{dims}(0), position, time{});\n}}\n",
        interface.each_argument(Argument::variable)
    )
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

/// The function that gives the `Numbers` of each of a group's fields.
fn numbers_of(group: &Group, fields: &[&LoweredField], takes_seed: bool) -> String {
    let case = |field: &&LoweredField| {
        let seed = match field.bound.node.seed {
            own if own != 0 && takes_seed => {
                format!("            numbers.sum.seed = node_seed(seed, {});\n", long(own))
            }
            _ => String::new(),
        };
        literal::numbers(field, &group::numbers_of(field)) + &seed
    };
    let result = if group.code.numbers_follow_time { "numbers_at_time(numbers)" } else { "numbers" };
    format!(
        "fn numbers_of(field: u32, time: Exact, seed: U64) -> Numbers {{\n    var numbers: Numbers;\n    \
         numbers.sum.field = field;\n    numbers.sum.time = time;\n    numbers.sum.seed = seed;\n{}    return {result};\n}}\n",
        switch("field", &fields.iter().map(case).collect::<Vec<_>>())
    )
}

/// The function that gives each octave of a group's fields. It sets what they all share, then what a field's octaves share,
/// and then the rest, so that as much as possible is constant.
fn octave_of(fields: &[&LoweredField], takes_seed: bool) -> Result<String> {
    let octaves = || fields.iter().flat_map(|field| field.octaves.iter().chain(&field.inner));
    let periods = octaves().flat_map(|octave| octave.period.into_iter().chain(octave.clock.map(|clock| clock.period)));
    if periods.max() > Some(MAX_PERIOD) {
        refuse!("in a function, an octave can repeat after at most 2^52 cells: use a shorter period or fewer octaves");
    }
    let members = |octave: &lower::Octave| {
        let clock = octave.clock.map_or(Axis::zeroed(), |clock| Axis::new(Fixed::ZERO, clock.rate, clock.period, 0.0));
        // With a seed for an argument, these two start as what is needed to work them out.
        let (classic_seed, modern_seed) = match takes_seed {
            true => (octave.seeding.classic_offset, octave.seeding.modern_index as i64),
            false => (octave.classic_seed, octave.modern_seed),
        };
        literal::octave(&Octave::new(&lower::Octave { classic_seed, modern_seed, ..*octave }), octave.velocity, &clock)
    };
    let zero = literal::octave(&Octave::zeroed(), [Fixed::ZERO; 3], &Axis::zeroed());
    let shared = octaves().next().map_or(zero.clone(), members);
    let of_field = |field: &&LoweredField| {
        let all: Vec<Members> = field.octaves.iter().chain(&field.inner).map(members).collect();
        let first = all.first().unwrap_or(&shared);
        let cases: Vec<_> = all.iter().map(|octave| changes("            ", first, octave)).collect();
        changes("            ", &shared, first) + &switch("k", &cases)
    };

    let mut text = format!(
        "fn octave_of(sum: Sum, k: u32) -> Octave {{\n    var octave: Octave;\n    var velocity: array<Fixed, 3>;\n    var clock: Axis;\n{}{}",
        changes("    ", &zero, &shared),
        switch("sum.field", &fields.iter().map(of_field).collect::<Vec<_>>())
    );
    if takes_seed {
        text += "    octave.classic_seed = add_long(sum.seed, octave.classic_seed);\n    \
                 octave.modern_seed = octave_seed(sum.seed, octave.modern_seed.x);\n";
    }
    for (n, axis) in AXIS_NAMES.into_iter().enumerate() {
        if octaves().any(|octave| octave.velocity[n] != Fixed::ZERO) {
            _ = writeln!(text, "    octave.{axis}.start = drifted(octave.{axis}, velocity[{n}], sum.time);");
        }
    }
    if fields[0].structure.evolves {
        text += "    octave.keyframes = keyframes_at(clock, sum.time, octave.modern_seed, octave.keyframes.sweep);\n";
    }
    Ok(text + "    return octave;\n}\n")
}
