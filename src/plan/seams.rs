//! Refuses a map that would show a seam when it tiles or loops.
//!
//! Fields repeat by construction, but an expression over the position or the time may not: `sin(2 * pi * u)` does, and
//! `u` does not. Most that do are shown to by `seam_proof.rs`. The rest are evaluated all along the seam.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::program::{BoundProgram, LateCheck};
use super::seam_proof::{TIME, agreeing_terms};
use crate::error::{Result, show};
use crate::fields::layers::AXIS_NAMES;
use crate::fixed::Fixed;
use crate::graph::{Id, Number};
use crate::recipe::{Kind, Map, Recipe, VARIABLES};
use crate::threads::Threads;

/// As a share of the map's range, or of its values' if that is less: far less than an 8-bit level, and more than a rounded π leaves.
const UNSEEN: f64 = 1e-3;

// A place across a seam is a share of the image or the loop. The edges themselves are never tried, since `fract` and
// `step` jump exactly there. A map passes if it is continuous, or if it repeats.

/// It is continuous if it is the same just inside the two edges.
const CONTINUOUS: [f64; 2] = [1e-9, 1.0 - 1e-9];
/// It repeats if it is the same a whole image apart, on each side of the seam. A checkerboard jumps, and still tiles.
const REPEATING: [[f64; 2]; 2] = [[1e-4, 1.0 + 1e-4], [-1e-4, 1.0 - 1e-4]];

/// An edge of up to this many pixels is tried at every one.
const MOST_ON_AN_EDGE: u64 = 16384;
/// A volume's face, or a loop's whole image, is tried at as many pixels as this many operations pay for.
const OPERATIONS: u64 = 1 << 23;
const OPERATIONS_IN_AN_OCTAVE: usize = 100;

/// Which seams to check. Whether a loop closes does not depend on the moment, so a new frame need not ask again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seams {
    All,
    InSpace,
    /// For maps that have each been checked in this view.
    None,
}

/// `channels` are the map's among the program's, and `span` is the width of its range.
///
/// What can be told only from rasters that have to be baked is left for then, and is returned.
pub(super) fn check(
    recipe: &Recipe,
    map: &Map,
    program: &BoundProgram,
    channels: Range<usize>,
    seams: Seams,
    span: f64,
) -> Result<Option<Arc<LateCheck>>> {
    let can_evaluate = program.rasters.iter().all(|raster| raster.job.is_none());
    if is_seamless(recipe, map, program, channels.clone(), (seams, span), can_evaluate)? {
        return Ok(None);
    }
    let (recipe, map) = (recipe.clone(), map.clone());
    let run = move |program: &BoundProgram| {
        is_seamless(&recipe, &map, program, channels.clone(), (seams, span), true).map(drop)
    };
    Ok(Some(LateCheck { program: program.clone(), run: Box::new(run), has_passed: OnceLock::new() }.into()))
}

/// False if that cannot be told without evaluating it. A seam is an error.
fn is_seamless(
    recipe: &Recipe,
    map: &Map,
    program: &BoundProgram,
    channels: Range<usize>,
    (seams, span): (Seams, f64),
    can_evaluate: bool,
) -> Result<bool> {
    let (view, in_program) = (&program.view, |id: &Id| program.origins.binary_search(id).ok());
    // A knob that follows the time may run from one end to the other, as an effect that plays once does.
    let used = || recipe.contents().used_by(&[map]);
    let plays_once = || recipe.contents().timed.iter().any(|name| used().contains(&**name));
    let loops = view.loop_seconds.is_some() && seams == Seams::All && !plays_once();
    let repeats = [view.seamless[0], view.seamless[1], view.seamless[2], loops];
    for axis in (0..=TIME).filter(|&axis| repeats[axis] && seams != Seams::None) {
        let along = |variable: usize| if variable < 6 { variable % 3 } else { TIME };
        let mut readers: Vec<_> =
            recipe.contents().readers.iter().filter(|reader| along(reader.variable) == axis).collect();
        if readers.is_empty() {
            continue;
        }
        let [continuous, after, before] =
            [CONTINUOUS, REPEATING[0], REPEATING[1]].map(|shares| agreeing_terms(program, axis, shares));
        let is_proven =
            |ids: &[Id]| ids.iter().all(|&id| continuous[id]) || ids.iter().all(|&id| after[id] && before[id]);
        if is_proven(&program.shape.outputs[channels.clone()]) {
            continue;
        }
        if !can_evaluate {
            return Ok(false);
        }
        let unseen = UNSEEN * span.min(swing(program, &channels, axis)).clamp(1e-4, 1.0);
        let Some(jump) = find_jump(program, &channels, axis, unseen) else {
            continue;
        };

        // The likeliest culprit comes first. A node's own term may have been merged into one that reads it.
        let used = used();
        readers.retain(|reader| used.contains(&*reader.label.name) || reader.label.name == map.name);
        readers.sort_by_key(|reader| {
            reader.channels.iter().map(&in_program).collect::<Option<Vec<_>>>().is_some_and(|ids| is_proven(&ids))
        });
        let (breaks, cure, setting) = match AXIS_NAMES.get(axis) {
            Some(name) => (format!("tile along {name}"), VARIABLES[3 + axis], "seamless"),
            None => ("loop".into(), "phase", "the loop"),
        };
        let others = readers.iter().map(|other| &other.label.name).filter(|name| **name != readers[0].label.name);
        let others: String = others.take(4).map(|name| format!(", or that in `{name}`,")).collect();
        let why = if map.kind == Kind::Normal { ", as a normal does where its height has a crease" } else { "" };
        return Err(recipe.blame(
            &readers[0].label,
            format_args!(
                "its use of `{}`{others} does not {breaks}: the map jumps by {} at the seam{why}. Use something that repeats, \
                 such as sin(2 * pi * {cure}), or turn {setting} off",
                VARIABLES[readers[0].variable],
                show(format!("{jump:.2e}").parse().unwrap_or(jump)),
            ),
        ));
    }
    Ok(true)
}

/// The program with its first pixel on the seam, as its expressions see it at this share of the way across.
fn at_share(program: &BoundProgram, axis: usize, share: f64) -> BoundProgram {
    let view = &program.view;
    let first = [0, 1, 2].map(|n| if n == axis { view.origin[n] } else { view.grid.mapping.axes[n].start });
    let mut moved = program.moved_to(first);
    if axis == TIME {
        for (number, value) in &mut moved.numbers {
            match number {
                Number::Time => *value = share * view.loop_seconds.unwrap_or(0.0),
                Number::Phase => *value = share,
                _ => {}
            }
        }
    } else {
        for (n, length) in [(axis, view.grid.extent[axis].to_f64()), (3 + axis, 1.0)] {
            moved.coordinates[n].start = moved.coordinates[n].start + Fixed::from_f64(share * length);
        }
    }
    moved
}

/// How far apart two programs are at a pixel, in whichever of these channels that is most.
fn gap(programs: [&BoundProgram; 2], channels: &Range<usize>, pixel: [i64; 3]) -> f64 {
    let [a, b] = programs.map(|program| program.values_at(pixel));
    channels.clone().map(|channel| (a[channel] - b[channel]).abs()).fold(0.0, f64::max)
}

/// Roughly how much the map changes on its way across, which may be far less than its range.
fn swing(program: &BoundProgram, channels: &Range<usize>, axis: usize) -> f64 {
    let middle = at_share(program, axis, 0.5);
    let at = |n: u32| {
        let [share, others @ ..] =
            [0.618_033_989, 0.754_877_666, 0.569_840_291].map(|step| (step * f64::from(n)).fract());
        let along = |k: usize| if k == axis { 0 } else { (others[k % 2] * f64::from(program.view.size[k])) as i64 };
        gap([&middle, &at_share(program, axis, share)], channels, [0, 1, 2].map(along))
    };
    (1..=32).map(at).fold(0.0, f64::max)
}

/// The size of a jump that is larger than `unseen`, if a pixel on the seam has one.
fn find_jump(program: &BoundProgram, channels: &Range<usize>, axis: usize, unseen: f64) -> Option<f64> {
    let [continuous, after, before] =
        [CONTINUOUS, REPEATING[0], REPEATING[1]].map(|shares| shares.map(|share| at_share(program, axis, share)));
    let jump = |pixel: [i64; 3]| {
        let gap = |sides: &[BoundProgram; 2]| gap(sides.each_ref(), channels, pixel);
        Some(gap(&continuous)).filter(|&jump| jump > unseen && (gap(&after) > unseen || gap(&before) > unseen))
    };

    let sides = [0, 1, 2].map(|n| if n == axis { 1 } else { u64::from(program.view.size[n]) });
    let pixels: u64 = sides.iter().product();
    let octaves: usize = program.fields().map(|field| field.octaves.len()).sum();
    let affordable = OPERATIONS / (program.repeats().0 as usize + OPERATIONS_IN_AN_OCTAVE * octaves) as u64;
    let count = affordable.max(sides.into_iter().fold(1, u64::max).min(MOST_ON_AN_EDGE)).min(pixels);
    let jump_at = |n: u64| {
        if count == pixels {
            return jump([n % sides[0], n / sides[0] % sides[1], n / sides[0] / sides[1]].map(|at| at as i64));
        }
        // The R3 sequence, which spreads any number of points evenly.
        let shares = [0.819_172_513, 0.671_043_607, 0.549_700_478].map(|stride| (stride * n as f64).fract());
        jump([0, 1, 2].map(|axis| (shares[axis] * sides[axis] as f64) as i64))
    };
    Threads::SHARED.run(|| (0..count).into_par_iter().find_map_first(jump_at))
}
