//! A program's coordinates as WGSL statements, in fixed point.

use std::fmt::Write;

use crate::graph::{PLAIN_COORDINATES, Program};

/// One of the fixed-point numbers that a coordinate is made of.
#[derive(Clone, Copy)]
pub(super) enum Coefficient {
    Start,
    /// What a step of `place` along this axis adds.
    Stride(usize),
    /// What a step of `moment` adds.
    Rate,
    /// The weight of this one of its floors.
    Weight(usize),
}

/// Each used coordinate's numbers, in the order that `statements` asks for them. A kernel's time is in its start.
pub(super) fn coefficients(program: &Program, takes_time: bool) -> impl Iterator<Item = (usize, Coefficient)> {
    program.used_coordinates().flat_map(move |n| {
        let shape = &program.coordinates[n];
        let strides = (0..3).filter(|&axis| shape.axes[axis]).map(Coefficient::Stride);
        let rate = (takes_time && shape.has_time).then_some(Coefficient::Rate);
        let all = [Coefficient::Start]
            .into_iter()
            .chain(strides)
            .chain(rate)
            .chain((0..shape.floors.len()).map(Coefficient::Weight));
        all.map(move |coefficient| (n, coefficient))
    })
}

/// Statements that work out each coordinate at `place`. `number` gives the text of each of its coefficients, with its place among
/// them all.
pub(super) fn statements(
    program: &Program,
    takes_time: bool,
    number: impl Fn(usize, usize, Coefficient) -> String,
) -> String {
    let mut text = String::new();
    for (index, (n, coefficient)) in coefficients(program, takes_time).enumerate() {
        let number = number(index, n, coefficient);
        _ = match coefficient {
            Coefficient::Start => writeln!(text, "    var c{n} = {number};"),
            Coefficient::Stride(axis) => writeln!(text, "    c{n} = travel(c{n}, {number}, place[{axis}]);"),
            Coefficient::Rate => writeln!(text, "    c{n} = travel(c{n}, {number}, moment);"),
            Coefficient::Weight(floor) => {
                writeln!(text, "    c{n} = add_floor(c{n}, {number}, c{});", program.coordinates[n].floors[floor])
            }
        };
    }
    text
}

/// After those statements, an expression for a coordinate as an f32.
pub(super) fn value(n: usize) -> String {
    if n < PLAIN_COORDINATES { format!("to_float(c{n})") } else { format!("to_float(snapped(c{n}))") }
}
