//! What a recipe's nodes come down to: a list of scalar terms, each made from earlier ones, and the positions at which
//! they evaluate fields. It knows nothing of a view. Equal terms are shared, and calls on constants are worked out at once.

mod func;
mod position;
mod probe;
mod program;

use std::collections::HashMap;
use std::hash::Hash;

pub(crate) use self::func::{Func, HUGE, TINY};
pub(crate) use self::position::{ExactStep, PROBE_CELLS, Position, PositionId, Transform};
pub(crate) use self::program::{Extract, Program};
use crate::document::Span;
use crate::fields::Field;

/// A term's place in its list.
pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// An entry in the list of numbers, which are the same for every pixel.
    Number(usize),
    /// 0 to 2 are x, y and z, in the view's cells. 3 to 5 are u, v and w, which run from 0 to 1 across the image.
    Coordinate(usize),
    /// One channel of one output of an evaluation. In a graph, `output` counts among all the field's outputs. In a
    /// [`Program`], it counts among those that are read.
    Field { evaluation: usize, output: usize, channel: usize },
    /// Arguments past the function's arity repeat the first.
    Call(Func, [Id; 3]),
}

/// Where a number comes from. Only a constant is known before the program is bound to a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Constant(f64),
    /// One channel of a knob that an exported function takes as an argument, and the value that it has until then.
    Knob {
        argument: usize,
        channel: usize,
        value: f64,
    },
    Time,
    Phase,
    /// `PROBE_CELLS` as a share of the image's width or height.
    Probe {
        axis: usize,
    },
    /// The low or the high end of the range of one of an evaluation's outputs, or of its classic range.
    RangeEnd {
        evaluation: usize,
        output: usize,
        end: usize,
        is_classic: bool,
    },
}

impl Number {
    /// For an end of an output's range, that of its classic range. Any other number stays as it is.
    pub fn classic(mut self) -> Self {
        if let Self::RangeEnd { is_classic, .. } = &mut self {
            *is_classic = true;
        }
        self
    }
}

/// A node's name, and where the recipe's text has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub name: String,
    pub span: Span,
}

/// A node of a recipe that is a field.
#[derive(Clone, Debug)]
pub(crate) struct FieldNode {
    pub label: Label,
    pub field: Field,
    pub seed: i64,
}

/// A field node at one position. Any of its outputs can be read from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Evaluation {
    pub node: usize,
    pub position: PositionId,
}

/// A list that holds equal items once.
#[derive(Clone, Debug)]
pub(crate) struct Interned<T> {
    items: Vec<T>,
    indices: HashMap<T, usize>,
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Interned<T> {
    /// The item's index, having added it if it is new.
    pub fn insert(&mut self, item: T) -> usize {
        *self.indices.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

impl<T> std::ops::Deref for Interned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub terms: Interned<Term>,
    pub numbers: Vec<Number>,
    pub field_nodes: Vec<FieldNode>,
    pub transforms: Vec<Transform>,
    positions: Interned<Position>,
    pub evaluations: Interned<Evaluation>,
    probes: probe::Probes,
}

impl Graph {
    pub fn term(&mut self, term: Term) -> Id {
        self.terms.insert(term)
    }

    /// Adds a number. Equal ones are never merged: if they were, changing one would change the list of terms, and the
    /// GPU would compile a new pipeline.
    pub fn number(&mut self, number: Number) -> Id {
        self.numbers.push(number);
        self.term(Term::Number(self.numbers.len() - 1))
    }

    pub fn constant(&mut self, value: f64) -> Id {
        self.number(Number::Constant(value))
    }

    /// The value of a term that depends on neither the position nor the view.
    pub fn value(&self, id: Id) -> Option<f64> {
        let Term::Number(index) = self.terms[id] else { return None };
        if let Number::Constant(value) = self.numbers[index] { Some(value) } else { None }
    }

    pub fn call(&mut self, func: Func, arguments: &[Id]) -> Id {
        assert_eq!(arguments.len(), func.arity());
        let arguments = [0, 1, 2].map(|n| *arguments.get(n).unwrap_or(&arguments[0]));
        match arguments.map(|id| self.value(id)) {
            [Some(a), Some(b), Some(c)] => self.constant(func.apply([a, b, c])),
            _ => self.term(self.fused(func, arguments)),
        }
    }

    /// A sum with a product becomes one term, which saves the CPU a pass.
    fn fused(&self, func: Func, arguments @ [a, b, _]: [Id; 3]) -> Term {
        match (func, self.terms[a], self.terms[b]) {
            (Func::Add, _, Term::Call(Func::Mul, [x, y, _])) => Term::Call(Func::MulAdd, [x, y, a]),
            (Func::Add, Term::Call(Func::Mul, [x, y, _]), _) => Term::Call(Func::MulAdd, [x, y, b]),
            _ => Term::Call(func, arguments),
        }
    }

    /// The terms that one is made from.
    pub fn inputs(&self, id: Id) -> impl Iterator<Item = Id> + use<> {
        let inputs = match self.terms[id] {
            Term::Call(_, arguments) => Some(arguments),
            Term::Field { evaluation, .. } => self.displacement(self.evaluations[evaluation].position),
            Term::Number(_) | Term::Coordinate(_) => None,
        };
        inputs.into_iter().flatten()
    }
}
