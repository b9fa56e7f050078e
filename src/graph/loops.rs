//! Loops. A term that depends on a loop's [lap](Term::Lap) is inside it, and a [`Fold`] brings a value out. No lap
//! depends on another, so the derivative of a fold is the fold of the derivative.

use super::{Func, Graph, Id, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fold {
    pub lap: Id,
    /// 0 or 1. A lap counts only where this is 1, so a backend may skip the rest of it elsewhere. A loop's folds all have
    /// the same one.
    pub guard: Id,
    /// With a key, the result is the value in the first lap whose key is greatest, or 0 if no key is above 0. With none,
    /// it is the sum.
    pub key: Option<Id>,
    pub value: Id,
}

/// A part of a program, in the order of running.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// Never a lap or a fold.
    Term(Id),
    Loop(Box<Loop>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loop {
    pub lap: Id,
    pub count: Id,
    /// What the guard needs.
    pub head: Vec<Step>,
    pub guard: Id,
    pub body: Vec<Step>,
    /// Each with its id.
    pub folds: Vec<(Id, Fold)>,
    /// The folds' keys, each once.
    pub keys: Vec<Id>,
    /// The terms that it reads from just outside itself.
    pub inputs: Vec<Id>,
}

impl Loop {
    /// Takes in one lap that has been worked out. `kept` has each fold's result so far and then each key's greatest, which
    /// all start at 0. This is the definition, for any type of value.
    pub fn take_lap<T: Copy>(&self, kept: &mut [T], term: impl Fn(Id) -> T, mut call: impl FnMut(Func, [T; 3]) -> T) {
        let (guard, (results, greatest)) = (term(self.guard), kept.split_at_mut(self.folds.len()));
        for (&key, greatest) in self.keys.iter().zip(greatest) {
            let counted = call(Func::If, [guard, term(key), *greatest]);
            let wins = call(Func::Less, [*greatest, counted, *greatest]);
            for ((_, fold), result) in self.folds.iter().zip(&mut *results).filter(|((_, it), _)| it.key == Some(key)) {
                *result = call(Func::If, [wins, term(fold.value), *result]);
            }
            *greatest = call(Func::Max, [*greatest, counted, *greatest]);
        }
        for ((_, fold), result) in self.folds.iter().zip(results).filter(|((_, fold), _)| fold.key.is_none()) {
            let sum = call(Func::Add, [*result, term(fold.value), *result]);
            *result = call(Func::If, [guard, sum, *result]);
        }
    }

    /// The terms that [`take_lap`](Self::take_lap) reads.
    pub fn results(&self) -> Vec<Id> {
        let values = self.folds.iter().map(|(_, fold)| fold.value);
        values.chain(self.keys.iter().copied()).chain([self.guard]).collect()
    }

    /// How many values [`take_lap`](Self::take_lap) keeps.
    pub fn kept(&self) -> usize {
        self.folds.len() + self.keys.len()
    }
}

impl Graph {
    /// Starts a loop. `count` is a number, and at least 1.
    pub fn lap(&mut self, count: Id) -> Id {
        self.term(Term::Lap { serial: self.terms.len(), count, within: None })
    }
}
