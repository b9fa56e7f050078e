//! The part of a graph that some maps need, as a program: its shape alone, with the numbers kept apart.

use super::{Id, Inputs, Read, Step, Term};

/// x, y, z, u, v and w.
pub(crate) const PLAIN_COORDINATES: usize = 6;

/// What one of a program's coordinates is a weighted sum of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CoordinateShape {
    /// The view's axes.
    pub axes: [bool; 3],
    pub has_time: bool,
    /// The floors of these earlier coordinates.
    pub floors: Vec<usize>,
}

/// Scalar terms, each after its inputs. Two plans with one program, whose fields have the same structures, share
/// a GPU pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub terms: Vec<Term>,
    /// The order in which to work them out.
    pub steps: Vec<Step>,
    /// For each evaluation, the terms that displace its position. They come before any term that reads it.
    pub warps: Vec<Option<[Id; 3]>>,
    /// The channels of each map in turn.
    pub outputs: Vec<Id>,
    /// The plain ones, and then those that `plan/exact` adds.
    pub coordinates: Vec<CoordinateShape>,
}

impl Program {
    /// Whether the outputs are just the channels of one unwarped field, with no arithmetic after it.
    pub fn is_bare(&self) -> bool {
        let is_channel =
            |(channel, &id): (usize, &Id)| self.terms[id] == Term::Field { evaluation: 0, output: 0, channel };
        self.warps == [None] && self.outputs.iter().enumerate().all(is_channel)
    }

    /// The terms that one is made from.
    pub fn inputs(&self, term: Term) -> Inputs {
        term.inputs(|evaluation| self.warps[evaluation])
    }

    pub fn reads(&self) -> impl Iterator<Item = Read> {
        self.terms.iter().filter_map(|&term| if let Term::Read(read) = term { Some(read) } else { None })
    }

    pub fn has_loops(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Loop(_)))
    }

    /// Fills in its steps, once it has all its terms.
    pub fn finish(&mut self) {
        self.steps = self.ordered();
    }

    /// The coordinates that it computes, in order.
    pub fn used_coordinates(&self) -> impl Iterator<Item = usize> {
        (0..self.coordinates.len()).filter(|&n| n >= PLAIN_COORDINATES || self.terms.contains(&Term::Coordinate(n)))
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
