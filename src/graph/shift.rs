//! Copies part of a graph to a position a little way off, to take a difference with.

use std::collections::HashMap;

use super::{Evaluation, ExactStep, Func, Graph, Id, Number, Position, PositionId, Shift, Space, Term};

impl Graph {
    /// A term's central difference along each of the view's axes, over `radius` cells each way.
    pub fn central_differences(&mut self, root: Id, radius: Number) -> [Id; 3] {
        let (by, radius, half) = (self.numbers.len(), self.number(radius), self.constant(0.5));
        let per_run = self.call(Func::Div, &[half, radius]);
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let ends = [false, true].map(|is_backward| self.shifted(root, Shift { axis, by, is_backward }));
            let rise = self.call(Func::Sub, &ends);
            self.call(Func::Mul, &[rise, per_run])
        });
        let zero = self.constant(0.0);
        [x, y, self.in_space(Space::ThreeD, z, zero)]
    }

    /// The same term, with the view's position moved.
    fn shifted(&mut self, root: Id, shift: Shift) -> Id {
        let mut copies = HashMap::new();
        for id in self.sources(root, |_| false) {
            let copy = match self.terms[id] {
                Term::Coordinate(n) if n % 3 == shift.axis => {
                    let mut step = self.term(Term::Number(shift.by));
                    if n >= 3 {
                        let cell = self.number(Number::Cell { axis: shift.axis });
                        step = self.call(Func::Mul, &[step, cell]);
                    }
                    self.call(if shift.is_backward { Func::Sub } else { Func::Add }, &[id, step])
                }
                Term::Number(_) | Term::Coordinate(_) => id,
                Term::Call(func, arguments) => self.term(Term::Call(func, arguments.map(|id| copies[&id]))),
                Term::Field { evaluation, output, channel } => {
                    let Evaluation { node, position } = self.evaluations[evaluation];
                    let position = self.shifted_position(position, shift, &copies);
                    let evaluation = self.evaluations.insert(Evaluation { node, position });
                    self.term(Term::Field { evaluation, output, channel })
                }
            };
            copies.insert(id, copy);
        }
        copies[&root]
    }

    /// The same for a position. `copies` has the terms that displace it.
    fn shifted_position(&mut self, position: PositionId, shift: Shift, copies: &HashMap<Id, Id>) -> PositionId {
        let shifted = match self.positions[position] {
            Position::View => Position::Exact { from: position, step: ExactStep::Shift(shift) },
            Position::Exact { from, step } => {
                Position::Exact { from: self.shifted_position(from, shift, copies), step }
            }
            Position::Displaced { from, by } => {
                Position::Displaced { from: self.shifted_position(from, shift, copies), by: by.map(|id| copies[&id]) }
            }
        };
        self.position(shifted)
    }
}
