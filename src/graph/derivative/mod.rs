//! A term's true derivative along each of the view's axes, as more terms. This is forward-mode differentiation: each
//! function has its rule, each field its slopes, and each position its Jacobian.

mod fields;
mod rules;

use std::collections::{HashMap, HashSet};

use super::{Fold, Func, Graph, Id, Number, PositionId, Read, Space, Term};

/// Along each axis. `None` is 0 whatever the numbers are, and needs no term.
type Slopes = [Option<Id>; 3];

/// For a term that depends on the position through one earlier term alone: that term, and the derivative by it. A chain
/// of such terms, as a curve is, carries one derivative and not one for each axis.
#[derive(Clone, Copy, Debug)]
struct Link {
    base: Id,
    by_base: Id,
}

/// What has been worked out, so that two nodes that differentiate one input share its terms.
#[derive(Clone, Debug, Default)]
pub(super) struct Derivatives {
    of_terms: HashMap<Id, Slopes>,
    /// The terms that are in a chain.
    chains: HashMap<Id, Link>,
    /// For each of the node's axes.
    of_positions: HashMap<PositionId, [Slopes; 3]>,
    /// The rules' own numbers, by their bits. No user can change one, so they can be shared.
    constants: HashMap<u64, Id>,
    /// Terms that jump where nobody expects to see a step.
    hidden_steps: HashSet<Id>,
    /// Terms that jump, though the steps that they are made of are hidden.
    shown_steps: HashSet<Id>,
}

impl Graph {
    /// Per cell of the view. At a jump, it is that of one side. In 2D it is 0 along z.
    pub fn gradient(&mut self, root: Id) -> [Id; 3] {
        for id in self.sources(root, |id| self.derivatives.of_terms.contains_key(&id)) {
            let slopes = match self.terms[id] {
                Term::Number(_) | Term::Lap { .. } => [None; 3],
                Term::Fold(fold) => {
                    self.slopes(fold.value).map(|slope| Some(self.term(Term::Fold(Fold { value: slope?, ..fold }))))
                }
                Term::Coordinate(n) => {
                    let slope = if n < 3 { self.shared(1.0) } else { self.number(Number::Cell { axis: n % 3 }) };
                    [0, 1, 2].map(|axis| (axis == n % 3).then_some(slope))
                }
                Term::Field { evaluation, output, channel } => self.slopes_of_field(evaluation, output, channel),
                Term::Read(read) => self.slopes_of_read(read),
                Term::Call(func, arguments) => self.slopes_of_call(id, func, arguments),
            };
            self.derivatives.of_terms.insert(id, slopes);
        }
        let zero = self.shared(0.0);
        let [x, y, z] = self.slopes(root).map(|slope| slope.unwrap_or(zero));
        [x, y, self.in_space(Space::ThreeD, z, zero)]
    }

    fn slopes_of_read(&mut self, read: Read) -> Slopes {
        (0..2).filter(|&axis| read.reader.orders[axis] < read.reader.degree()).fold([None; 3], |sum, axis| {
            let mut along = read;
            along.reader.orders[axis] += 1;
            let per_texel = self.term(Term::Read(along));
            self.add_scaled(sum, per_texel, self.slopes(read.at[axis]))
        })
    }

    /// Whether a term that has been differentiated comes from a step, which its gradient does not show.
    pub fn has_step(&self, root: Id) -> bool {
        self.sources(root, |_| false).into_iter().any(|id| match self.terms[id] {
            _ if self.derivatives.hidden_steps.contains(&id) => false,
            _ if self.derivatives.shown_steps.contains(&id) => true,
            Term::Call(Func::Floor | Func::Less | Func::AtMost, arguments) => {
                arguments.iter().any(|&id| self.slopes(id) != [None; 3])
            }
            Term::Read(read) => read.reader.degree() == 0 && read.at.iter().any(|&id| self.slopes(id) != [None; 3]),
            Term::Field { evaluation, output, .. } => {
                self.field_of(evaluation).info().output(self.readings[output].output).is_stepped()
            }
            _ => false,
        })
    }

    /// Marks a step that what follows makes up for.
    pub fn hide_step(&mut self, id: Id) -> Id {
        self.derivatives.hidden_steps.insert(id);
        id
    }

    pub(super) fn show_step(&mut self, id: Id) {
        self.derivatives.shown_steps.insert(id);
    }

    /// Gives a copy of a term the marks that the term has.
    pub(super) fn mark_as(&mut self, copy: Id, original: Id) {
        for marked in [&mut self.derivatives.hidden_steps, &mut self.derivatives.shown_steps] {
            marked.extend(marked.contains(&original).then_some(copy));
        }
    }

    /// Whether it is the 0 that the rules use, which no user can change.
    pub(super) fn is_shared_zero(&self, id: Id) -> bool {
        self.derivatives.constants.get(&0f64.to_bits()) == Some(&id)
    }

    fn slopes(&self, id: Id) -> Slopes {
        self.derivatives.of_terms[&id]
    }

    /// A number that no user can change.
    pub fn shared(&mut self, value: f64) -> Id {
        let id = self.derivatives.constants.get(&value.to_bits()).copied().unwrap_or_else(|| self.constant(value));
        *self.derivatives.constants.entry(value.to_bits()).or_insert(id)
    }

    /// A term that is in no chain starts one.
    fn link(&mut self, id: Id) -> Link {
        self.derivatives.chains.get(&id).copied().unwrap_or_else(|| Link { base: id, by_base: self.shared(1.0) })
    }

    /// `sum` + `by` · `slopes`.
    fn add_scaled(&mut self, sum: Slopes, by: Id, slopes: Slopes) -> Slopes {
        [0, 1, 2].map(|axis| slopes[axis].map_or(sum[axis], |slope| Some(self.add_product(sum[axis], slope, by))))
    }

    fn add_product(&mut self, sum: Option<Id>, a: Id, b: Id) -> Id {
        let one = self.shared(1.0);
        match (sum, [(b, a), (a, b)].into_iter().find(|&(factor, _)| factor == one)) {
            (None, Some((_, other))) => other,
            (None, None) => self.call(Func::Mul, &[a, b]),
            (Some(sum), Some((_, other))) => self.call(Func::Add, &[sum, other]),
            (Some(sum), None) => self.call(Func::MulAdd, &[a, b, sum]),
        }
    }

    fn less(&mut self, a: Id, b: Id) -> Id {
        let is_less = self.call(Func::Less, &[a, b]);
        self.hide_step(is_less)
    }
}
