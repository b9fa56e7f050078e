//! Keeps expressions over the position and the time exact far from zero, where an f32 has no digits left for a fraction.
//!
//! Each term is followed as a linear form of those, which fixed point holds, plus a rest in f32: `2 * pi * x + noise`.
//! Where `fract`, `mod`, `sin`, `cos` or a difference brings the form near zero, the result becomes a new coordinate. The
//! terms that would have computed it in f32 are then dropped.

mod linear;
mod ratio;
mod rewriter;
#[cfg(test)]
mod tests;

use self::linear::{FormId, Forms};
pub(super) use self::ratio::Ratio;
use self::rewriter::{Known, Rewriter};
use super::BoundProgram;
use crate::graph::{Id, Number, PLAIN_COORDINATES, Program, Term};

/// A kernel has statements for each coordinate, even if it interprets the rest.
const MAX_COORDINATES: usize = 256;

/// A program that would need too many coordinates has its differences left in f32 or, failing that, everything. The flag
/// is then false.
pub(super) fn keep_exact(program: BoundProgram) -> (BoundProgram, bool) {
    let is_variable = |term: &Term| match *term {
        Term::Number(index) => matches!(program.numbers[index].0, Number::Time | Number::Phase),
        term => matches!(term, Term::Coordinate(_)),
    };
    if !program.shape.terms.iter().any(is_variable) {
        return (program, true);
    }
    match rewritten(&program, true) {
        Some(exact) => (exact, true),
        None => (rewritten(&program, false).unwrap_or(program), false),
    }
}

fn rewritten(program: &BoundProgram, keeps_differences: bool) -> Option<BoundProgram> {
    let mut rewriter = Rewriter::new(program, keeps_differences);
    let (mut known, mut origins) = (Vec::<Known>::new(), Vec::new());
    for (&term, &origin) in program.shape.terms.iter().zip(&*program.origins) {
        known.push(rewriter.rewrite(term, &known));
        origins.resize(rewriter.terms.len(), origin);
    }
    let Rewriter { forms, terms, numbers, .. } = rewriter;
    let whole = Program {
        terms,
        warps: program.shape.warps.iter().map(|warp| warp.map(|ids| ids.map(|id| known[id].id))).collect(),
        outputs: program.shape.outputs.iter().map(|&id| known[id].id).collect(),
        ..Program::default()
    };
    compacted(program, &whole, &forms, &numbers, &origins)
}

/// The old program with the terms of `whole` that are needed, and the numbers and coordinates that those read.
fn compacted(
    old: &BoundProgram,
    whole: &Program,
    forms: &Forms,
    numbers: &[(Number, f64)],
    origins: &[Id],
) -> Option<BoundProgram> {
    let needed = whole.needed();
    let kept = || whole.terms.iter().copied().enumerate().filter(|&(id, _)| needed[id]);
    let added = forms
        .needed_by(kept().filter_map(|(_, term)| if let Term::Coordinate(form) = term { Some(form) } else { None }));
    if added.len() > MAX_COORDINATES {
        return None;
    }
    let index = |form: FormId| added.binary_search(&form).map_or(form, |n| PLAIN_COORDINATES + n);

    let (mut shape, mut bound) = (Program::default(), BoundProgram { numbers: Vec::new(), ..old.clone() });
    let mut ids = vec![0; whole.terms.len()];
    for (id, term) in kept() {
        ids[id] = shape.terms.len();
        shape.terms.push(match term {
            Term::Number(number) => {
                bound.numbers.push(numbers[number]);
                Term::Number(bound.numbers.len() - 1)
            }
            Term::Coordinate(form) => Term::Coordinate(index(form)),
            _ => term.renumbered(|id| ids[id]),
        });
    }
    shape.warps = whole.warps.iter().map(|warp| warp.map(|warp| warp.map(|id| ids[id]))).collect();
    shape.outputs = whole.outputs.iter().map(|&id| ids[id]).collect();
    shape.coordinates.clone_from(&old.shape.coordinates);
    for &form in &added {
        let (own, coordinate) = forms.coordinate(form, index);
        shape.coordinates.push(own);
        bound.coordinates.push(coordinate);
    }
    shape.finish();
    Some(BoundProgram { shape: shape.into(), origins: kept().map(|(id, _)| origins[id]).collect(), ..bound })
}
