//! Fields tile and loop by construction, but an expression over the position or time may not. Whether it does is
//! found by trying it on both sides of the seam, so that `sin(2 * pi * u)` passes and `u` does not.

use super::Circuit;
use crate::error::{Result, show};
use crate::fields::layers::AXIS_NAMES;
use crate::graph::{Id, Number};
use crate::recipe::{Recipe, VARIABLES};
use crate::reference;

const TRIALS: i64 = 24;
/// Far less than an 8-bit level, and more than a rounded π leaves.
const UNSEEN: f64 = 1e-3;
const TIME: usize = 3;

/// `uses` tells whether the map needs any of some terms.
pub(super) fn check(recipe: &Recipe, circuit: &Circuit, uses: impl Fn(&[Id]) -> bool) -> Result<()> {
    let view = &circuit.view;
    let repeats = [view.seamless[0], view.seamless[1], view.seamless[2], view.loop_seconds.is_some()];
    for axis in (0..=TIME).filter(|&axis| repeats[axis]) {
        let along = |variable: usize| if variable < 6 { variable % 3 } else { TIME };
        let mut readers =
            recipe.contents().readers.iter().filter(|reader| along(reader.variable) == axis && uses(&reader.channels));
        let Some(reader) = readers.next() else { continue };
        let jump = (1..=TRIALS).map(|trial| jump(circuit, axis, trial)).fold(0.0, f64::max);
        if jump <= UNSEEN {
            continue;
        }
        let (breaks, cure, setting) = match AXIS_NAMES.get(axis) {
            Some(name) => (format!("tile along {name}"), VARIABLES[3 + axis], "seamless"),
            None => ("loop".into(), "phase", "the loop"),
        };
        let others: Vec<_> =
            readers.map(|other| &other.label.name).filter(|name| **name != reader.label.name).take(4).collect();
        let others: String = others.iter().map(|name| format!(", or that in `{name}`,")).collect();
        return Err(recipe.blame(
            &reader.label,
            format_args!(
                "its use of `{}`{others} does not {breaks}: the map jumps by {} at the seam. Use something that repeats, \
                 such as sin(2 * pi * {cure}), or turn {setting} off",
                VARIABLES[reader.variable],
                show((jump * 1000.0).round() / 1000.0),
            ),
        ));
    }
    Ok(())
}

/// How far apart the two sides of a seam are, at one of a well-spread sequence of places on it.
fn jump(circuit: &Circuit, axis: usize, trial: i64) -> f64 {
    let view = &circuit.view;
    let shares = [0.819_172_513, 0.671_043_607, 0.549_700_478].map(|stride| (stride * trial as f64).fract());
    let position = |n: usize| {
        let share = if n == axis { 0.0 } else { shares[n] };
        view.origin[n] + crate::fixed::Fixed::from_f64(share * view.grid.extent[n].to_f64())
    };
    let mut near = circuit.moved_to([0, 1, 2].map(position));
    let mut far = near.clone();
    if axis == TIME {
        for ((number, start), (_, end)) in near.numbers.iter_mut().zip(&mut far.numbers) {
            match number {
                Number::Time => (*start, *end) = (0.0, view.loop_seconds.unwrap_or(0.0)),
                Number::Phase => (*start, *end) = (0.0, 1.0),
                _ => {}
            }
        }
    } else {
        for (n, length) in [(axis, view.grid.extent[axis].to_f64()), (3 + axis, 1.0)] {
            far.coordinates[n].pixels = far.coordinates[n].pixels.shifted(crate::fixed::Fixed::from_f64(length));
        }
    }
    reference::gap(&near, &far)
}
