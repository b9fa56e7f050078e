//! The part of a graph that one map needs, as a program: its shape alone, with the numbers kept apart.

use super::{Graph, Id, Number, Tap, Term};

/// Scalar terms in the order of evaluation. Two plans with one program, whose taps have the same structures, share
/// a GPU pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub terms: Vec<Term>,
    /// For each tap, the terms that move it. They come before any term that reads the tap.
    pub warps: Vec<Option<[Id; 3]>>,
    pub outputs: Vec<Id>,
}

impl Program {
    /// Whether the result is one unwarped field as it stands.
    pub fn is_bare(&self) -> bool {
        let is_channel = |(channel, &id): (usize, &Id)| self.terms[id] == Term::Field { tap: 0, channel };
        self.warps == [None] && self.outputs.iter().enumerate().all(is_channel)
    }

    /// For each term, whether an output comes from it.
    pub fn needed(&self) -> Vec<bool> {
        let mut needed = vec![false; self.terms.len()];
        self.outputs.iter().for_each(|&id| needed[id] = true);
        for (id, &term) in self.terms.iter().enumerate().rev() {
            let inputs = match term {
                Term::Call(_, arguments) => Some(arguments),
                Term::Field { tap, .. } => self.warps[tap],
                Term::Number(_) | Term::Coordinate(_) => None,
            };
            inputs.into_iter().flatten().for_each(|input| needed[input] |= needed[id]);
        }
        needed
    }
}

/// A program, with what its numbers and taps are in the graph.
#[derive(Default)]
pub(crate) struct Extract {
    pub program: Program,
    pub numbers: Vec<Number>,
    pub taps: Vec<Tap>,
    /// For each of the program's terms, the graph's.
    pub origins: Vec<Id>,
}

impl Graph {
    /// The terms that these outputs need in 2D or 3D, and no others.
    pub fn extract(&self, outputs: &[Id], dims: usize) -> Extract {
        // In 2D nothing has a z, and what moves along it is never looked at.
        let is_missing = |term: Term| match term {
            Term::Coordinate(n) => n % 3 >= dims,
            Term::Field { tap, channel } => {
                let field = &self.sources[self.taps[tap].source].field;
                channel >= field.choice::<crate::fields::common::Output>("output").channels(dims)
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
        let (mut ids, mut taps) = (vec![0; self.terms.len()], vec![None; self.taps.len()]);
        for (id, &term) in self.terms.iter().enumerate().filter(|(id, _)| needed[*id]) {
            let term = match term {
                _ if is_missing(term) => extract.number(Number::Constant(0.0)),
                Term::Number(index) => extract.number(self.numbers[index]),
                Term::Coordinate(_) => term,
                Term::Call(func, arguments) => Term::Call(func, arguments.map(|id| ids[id])),
                Term::Field { tap, channel } => {
                    let tap = *taps[tap].get_or_insert_with(|| {
                        let moved = |warp: [Id; 3]| [0, 1, 2].map(|axis| ids[warp[axis.min(dims - 1)]]);
                        extract.program.warps.push(self.taps[tap].warp.map(moved));
                        extract.taps.push(self.taps[tap]);
                        extract.taps.len() - 1
                    });
                    Term::Field { tap, channel }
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
