//! Copies part of a graph to a position a little further on, for `normal` and `slope` to take a difference with.

use std::collections::{BTreeSet, HashMap};

use super::{Evaluation, ExactStep, Func, Graph, Id, Number, PROBE_CELLS, Position, PositionId, Term};

/// A cache of the shifted copies of terms, so that two nodes that probe one input share its copy.
#[derive(Clone, Debug, Default)]
pub(super) struct Probes {
    /// Each term's copy a probe further along x, and along y.
    terms: [HashMap<Id, Id>; 2],
    /// The terms that a probe adds to x, y, u and v.
    steps: [Option<Id>; 4],
}

impl Graph {
    /// The same term, evaluated `PROBE_CELLS` further along x or y.
    pub fn probe(&mut self, root: Id, axis: usize) -> Id {
        let (mut needed, mut unseen) = (BTreeSet::new(), vec![root]);
        while let Some(id) = unseen.pop() {
            if !self.probes.terms[axis].contains_key(&id) && needed.insert(id) {
                unseen.extend(self.inputs(id));
            }
        }
        for id in needed {
            let probed = |graph: &Self, ids: [Id; 3]| ids.map(|id| graph.probes.terms[axis][&id]);
            let copy = match self.terms[id] {
                Term::Coordinate(n) if n % 3 == axis => {
                    let step = self.probe_step(n);
                    self.call(Func::Add, &[id, step])
                }
                Term::Number(_) | Term::Coordinate(_) => id,
                Term::Call(func, arguments) => self.term(Term::Call(func, probed(self, arguments))),
                Term::Field { evaluation, output, channel } => {
                    let Evaluation { node, position } = self.evaluations[evaluation];
                    let position = self.probed_position(position, axis);
                    let evaluation = self.evaluations.insert(Evaluation { node, position });
                    self.term(Term::Field { evaluation, output, channel })
                }
            };
            self.probes.terms[axis].insert(id, copy);
        }
        self.probes.terms[axis][&root]
    }

    /// The same position, with the view's moved by a probe. The terms that displace it must have been probed.
    fn probed_position(&mut self, position: PositionId, axis: usize) -> PositionId {
        let probed = match self.positions[position] {
            Position::View => Position::Exact { from: position, step: ExactStep::Probe(axis) },
            // Probes are kept in the order of their axes, so that x then y is the same position as y then x.
            Position::Exact { step: ExactStep::Probe(last), .. } if last <= axis => {
                Position::Exact { from: position, step: ExactStep::Probe(axis) }
            }
            Position::Exact { from, step } => Position::Exact { from: self.probed_position(from, axis), step },
            Position::Displaced { from, by } => Position::Displaced {
                from: self.probed_position(from, axis),
                by: by.map(|id| self.probes.terms[axis][&id]),
            },
        };
        self.position(probed)
    }

    /// What a probe adds to x, y, u or v.
    fn probe_step(&mut self, coordinate: usize) -> Id {
        let (axis, is_share) = (coordinate % 3, coordinate >= 3);
        let slot = axis + 2 * usize::from(is_share);
        let step = self.probes.steps[slot].unwrap_or_else(|| {
            self.number(if is_share { Number::Probe { axis } } else { Number::Constant(PROBE_CELLS) })
        });
        *self.probes.steps[slot].insert(step)
    }
}
