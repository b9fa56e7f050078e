//! Copies out the part of a graph that some maps need in one view.

use std::collections::HashSet;

use super::{
    CoordinateShape, Evaluation, Func, Graph, Id, Number, PLAIN_COORDINATES, Program, Read, Reading, Term, find_or_push,
};
use crate::fields::common::Output;
use crate::fields::part::Part;
use crate::view::Scene;

/// A program, with what its numbers and evaluations are in the graph.
#[derive(Default)]
pub(crate) struct Extract {
    pub program: Program,
    pub numbers: Vec<Number>,
    /// Each with what is read from it.
    pub evaluations: Vec<(Evaluation, Vec<Reading>)>,
    /// The graph's index of each raster that it reads.
    pub rasters: Vec<usize>,
    /// For each of the program's terms, the graph's.
    pub origins: Vec<Id>,
}

/// What a term comes to once the view's dimensions are known. In 2D nothing has a z, so much is 0 and is left out.
#[derive(Clone, Copy, PartialEq)]
enum Simplified {
    Kept,
    Zero,
    /// An earlier term that is kept.
    SameAs(Id),
}

impl Graph {
    /// The terms that these outputs need in the view, and no others.
    pub fn extract(&self, outputs: &[Id], view: &Scene) -> Extract {
        let simplified = self.simplified(view);
        let mut needed = vec![false; self.terms.len()];
        outputs.iter().for_each(|&id| needed[id] = true);
        let mut read = HashSet::new();
        for id in (0..self.terms.len()).rev() {
            match (simplified[id], self.terms[id]) {
                _ if !needed[id] => {}
                (Simplified::Zero, _) => {}
                (Simplified::SameAs(other), _) => needed[other] = true,
                (Simplified::Kept, Term::Field { evaluation, output, .. }) => {
                    read.insert((evaluation, self.readings[output]));
                    self.inputs(id).take(self.dims_of(evaluation, view)).for_each(|input| needed[input] = true);
                }
                (Simplified::Kept, _) => self.inputs(id).for_each(|input| needed[input] = true),
            }
        }

        let mut extract = Extract::default();
        let (mut ids, mut indices) = (vec![0; self.terms.len()], vec![None; self.evaluations.len()]);
        for (id, &term) in self.terms.iter().enumerate().filter(|(id, _)| needed[*id]) {
            let term = match (simplified[id], term) {
                (Simplified::SameAs(other), _) => {
                    ids[id] = ids[other];
                    continue;
                }
                (Simplified::Zero, _) => extract.number(Number::Constant(0.0)),
                (_, Term::Number(index)) => extract.number(self.numbers[index]),
                (_, Term::Coordinate(_) | Term::Call(..) | Term::Fold(_)) => term.renumbered(|id| ids[id]),
                (_, Term::Read(read)) => {
                    let raster = find_or_push(&mut extract.rasters, read.raster);
                    Term::Read(Read { raster, ..read }).renumbered(|id| ids[id])
                }
                // Its serial number must not depend on the terms that are left out.
                (_, Term::Lap { count, within, .. }) => {
                    Term::Lap { serial: extract.program.terms.len(), count, within }.renumbered(|id| ids[id])
                }
                (_, Term::Field { evaluation, output, channel }) => {
                    // A channel comes with its slopes, so it needs no evaluation of its own beside them.
                    let reading = self.readings[output];
                    let sloped = Reading { part: Part::Sloped(channel), ..reading };
                    let is_merged = reading.part == Part::Values && read.contains(&(evaluation, sloped));
                    let (reading, channel) = if is_merged { (sloped, 0) } else { (reading, channel) };
                    let evaluation = *indices[evaluation].get_or_insert_with(|| {
                        let dims = self.dims_of(evaluation, view);
                        let moved = |warp: [Id; 3]| [0, 1, 2].map(|axis| ids[warp[axis.min(dims - 1)]]);
                        extract.program.warps.push(self.displacement(self.evaluations[evaluation].position).map(moved));
                        extract.evaluations.push((self.evaluations[evaluation], Vec::new()));
                        extract.evaluations.len() - 1
                    });
                    let output = find_or_push(&mut extract.evaluations[evaluation].1, reading);
                    Term::Field { evaluation, output, channel }
                }
            };
            ids[id] = extract.program.terms.len();
            extract.program.terms.push(term);
            extract.origins.push(id);
        }
        extract.program.outputs = outputs.iter().map(|&id| ids[id]).collect();
        let plain = |n| CoordinateShape { axes: [0, 1, 2].map(|axis| axis == n % 3), ..CoordinateShape::default() };
        extract.program.coordinates = (0..PLAIN_COORDINATES).map(plain).collect();
        extract.program.finish();
        extract
    }

    fn dims_of(&self, evaluation: usize, view: &Scene) -> usize {
        self.own_dims(self.evaluations[evaluation].position).unwrap_or(view.dims)
    }

    /// This never looks at a number that a user can change, so the program's shape does not depend on one.
    fn simplified(&self, view: &Scene) -> Vec<Simplified> {
        let mut all: Vec<Simplified> = Vec::with_capacity(self.terms.len());
        for (id, &term) in self.terms.iter().enumerate() {
            let same_as = |id: Id| if all[id] == Simplified::Kept { Simplified::SameAs(id) } else { all[id] };
            let simplified = match term {
                Term::Number(_) if self.is_shared_zero(id) => Simplified::Zero,
                Term::Coordinate(n) if n % 3 >= view.dims => Simplified::Zero,
                Term::Field { evaluation, output, channel } if channel >= self.dims_of(evaluation, view) => {
                    let output = self.field_of(evaluation).info().output(self.readings[output].output);
                    if output == Output::ToPoint { Simplified::Zero } else { Simplified::Kept }
                }
                Term::Fold(fold) if all[fold.value] == Simplified::Zero => Simplified::Zero,
                Term::Call(Func::If, [a, b, c]) if let Some(space) = self.asked_space(a) => {
                    same_as(if space.holds(view) { b } else { c })
                }
                Term::Call(func, ids @ [a, b, c]) => match (func, ids.map(|id| all[id] == Simplified::Zero)) {
                    (Func::Mul, [true, ..] | [_, true, _]) | (Func::Div, [true, ..]) | (Func::If, [_, true, true]) => {
                        Simplified::Zero
                    }
                    (Func::Add | Func::Sub, [_, true, _]) => same_as(a),
                    (Func::Add, [true, ..]) => same_as(b),
                    (Func::MulAdd, [true, ..] | [_, true, _]) => same_as(c),
                    _ => Simplified::Kept,
                },
                _ => Simplified::Kept,
            };
            all.push(simplified);
        }
        all
    }
}

impl Extract {
    fn number(&mut self, number: Number) -> Term {
        self.numbers.push(number);
        Term::Number(self.numbers.len() - 1)
    }
}
