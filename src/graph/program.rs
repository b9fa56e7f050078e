//! The part of a graph that some maps need, as a program: its shape alone, with the numbers kept apart.

use super::{Evaluation, Graph, Id, Number, Term};
use crate::fields::common::Output;

/// Scalar terms in the order of evaluation. Two plans with one program, whose fields have the same structures, share
/// a GPU pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub terms: Vec<Term>,
    /// For each evaluation, the terms that displace its position. They come before any term that reads it.
    pub warps: Vec<Option<[Id; 3]>>,
    /// The channels of each map in turn.
    pub outputs: Vec<Id>,
}

impl Program {
    /// Whether the outputs are just the channels of one unwarped field, with no arithmetic after it.
    pub fn is_bare(&self) -> bool {
        let is_channel =
            |(channel, &id): (usize, &Id)| self.terms[id] == Term::Field { evaluation: 0, output: 0, channel };
        self.warps == [None] && self.outputs.iter().enumerate().all(is_channel)
    }

    /// The terms that one is made from.
    pub fn inputs(&self, term: Term) -> impl Iterator<Item = Id> + use<> {
        let inputs = match term {
            Term::Call(_, arguments) => Some(arguments),
            Term::Field { evaluation, .. } => self.warps[evaluation],
            Term::Number(_) | Term::Coordinate(_) => None,
        };
        inputs.into_iter().flatten()
    }

    /// For each term, whether an output comes from it.
    pub fn needed(&self) -> Vec<bool> {
        let mut needed = vec![false; self.terms.len()];
        self.outputs.iter().for_each(|&id| needed[id] = true);
        for (id, &term) in self.terms.iter().enumerate().rev() {
            self.inputs(term).for_each(|input| needed[input] |= needed[id]);
        }
        needed
    }
}

/// A program, with what its numbers and evaluations are in the graph.
#[derive(Default)]
pub(crate) struct Extract {
    pub program: Program,
    pub numbers: Vec<Number>,
    /// Each with the outputs that are read from it.
    pub evaluations: Vec<(Evaluation, Vec<usize>)>,
    /// For each of the program's terms, the graph's.
    pub origins: Vec<Id>,
}

impl Graph {
    /// The terms that these outputs need in 2D or 3D, and no others.
    pub fn extract(&self, outputs: &[Id], dims: usize) -> Extract {
        // In 2D nothing has a z, and what moves along it is never looked at.
        let is_missing = |term: Term| match term {
            Term::Coordinate(n) => n % 3 >= dims,
            Term::Field { evaluation, output, channel } => {
                let name = self.field_nodes[self.evaluations[evaluation].node].field.info().outputs()[output];
                channel >= 2 && name.parse::<Output>().is_ok_and(|output| channel >= output.channels(dims))
            }
            _ => false,
        };
        let mut needed = vec![false; self.terms.len()];
        outputs.iter().for_each(|&id| needed[id] = true);
        for id in (0..self.terms.len()).rev() {
            if needed[id] && !is_missing(self.terms[id]) {
                let count = if matches!(self.terms[id], Term::Field { .. }) { dims } else { 3 };
                self.inputs(id).take(count).for_each(|input| needed[input] = true);
            }
        }

        let mut extract = Extract::default();
        let (mut ids, mut indices) = (vec![0; self.terms.len()], vec![None; self.evaluations.len()]);
        for (id, &term) in self.terms.iter().enumerate().filter(|(id, _)| needed[*id]) {
            let term = match term {
                _ if is_missing(term) => extract.number(Number::Constant(0.0)),
                Term::Number(index) => extract.number(self.numbers[index]),
                Term::Coordinate(_) => term,
                Term::Call(func, arguments) => Term::Call(func, arguments.map(|id| ids[id])),
                Term::Field { evaluation, output, channel } => {
                    let evaluation = *indices[evaluation].get_or_insert_with(|| {
                        let moved = |warp: [Id; 3]| [0, 1, 2].map(|axis| ids[warp[axis.min(dims - 1)]]);
                        extract.program.warps.push(self.displacement(self.evaluations[evaluation].position).map(moved));
                        extract.evaluations.push((self.evaluations[evaluation], Vec::new()));
                        extract.evaluations.len() - 1
                    });
                    let read = &mut extract.evaluations[evaluation].1;
                    let index = read.iter().position(|&other| other == output).unwrap_or(read.len());
                    read.extend((index == read.len()).then_some(output));
                    Term::Field { evaluation, output: index, channel }
                }
            };
            ids[id] = extract.program.terms.len();
            extract.program.terms.push(term);
            extract.origins.push(id);
        }
        extract.program.outputs = outputs.iter().map(|&id| ids[id]).collect();
        extract
    }
}

impl Extract {
    fn number(&mut self, number: Number) -> Term {
        self.numbers.push(number);
        Term::Number(self.numbers.len() - 1)
    }
}
