//! Runs a program at one pixel, on any type of value.

use super::lower::LoweredField;
use super::program::{BoundEvaluation, BoundProgram};
use crate::graph::{Func, Loop, Read, Step, Term};
use crate::view::Mapping;

pub(crate) trait Arithmetic: Copy {
    fn whole(number: usize) -> Self;
    fn call(func: Func, arguments: [Self; 3]) -> Self;
    /// Whether it is surely 0.
    fn is_zero(self) -> bool;
}

impl Arithmetic for f64 {
    fn whole(number: usize) -> Self {
        number as Self
    }

    fn call(func: Func, arguments: [Self; 3]) -> Self {
        func.apply(arguments)
    }

    fn is_zero(self) -> bool {
        self == 0.0
    }
}

type FieldOf<'a, T> = &'a dyn Fn(&LoweredField, &Mapping, Option<[T; 3]>) -> [T; 4];

struct Run<'a, T> {
    program: &'a BoundProgram,
    number: &'a dyn Fn(usize) -> T,
    coordinate: &'a dyn Fn(usize) -> T,
    field: FieldOf<'a, T>,
    read: &'a dyn Fn(Read, [T; 2]) -> T,
    values: Vec<T>,
    /// For each evaluation, each output's channels, if they have been worked out in this lap.
    evaluated: Vec<Option<Vec<[T; 4]>>>,
    /// Which evaluations those are, in order.
    done: Vec<usize>,
}

impl BoundProgram {
    /// Each term's value, from the last lap that it was worked out in. The functions say what each sort of term is; a field
    /// is given its pixels, and its warp if it has one, and a raster its position.
    pub fn interpret<T: Arithmetic>(
        &self,
        number: impl Fn(usize) -> T,
        coordinate: impl Fn(usize) -> T,
        field: impl Fn(&LoweredField, &Mapping, Option<[T; 3]>) -> [T; 4],
        read: impl Fn(Read, [T; 2]) -> T,
    ) -> Vec<T> {
        let mut run = Run {
            program: self,
            number: &number,
            coordinate: &coordinate,
            field: &field,
            read: &read,
            values: vec![T::whole(0); self.shape.terms.len()],
            evaluated: vec![None; self.evaluations.len()],
            done: Vec::new(),
        };
        run.steps(&self.shape.steps);
        run.values
    }
}

impl<T: Arithmetic> Run<'_, T> {
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                &Step::Term(id) => self.values[id] = self.term(self.program.shape.terms[id]),
                Step::Loop(inner) => self.laps(inner),
            }
        }
    }

    fn term(&mut self, term: Term) -> T {
        match term {
            Term::Number(index) => (self.number)(index),
            Term::Coordinate(n) => (self.coordinate)(n),
            Term::Call(func, ids) => T::call(func, ids.map(|id| self.values[id])),
            Term::Field { evaluation, output, channel } => self.evaluated[evaluation].get_or_insert_with(|| {
                self.done.push(evaluation);
                let warp = self.program.shape.warps[evaluation].map(|ids| ids.map(|id| self.values[id]));
                let BoundEvaluation { mapping, outputs, .. } = &self.program.evaluations[evaluation];
                outputs.iter().map(|output| (self.field)(output, mapping, warp)).collect()
            })[output][channel],
            Term::Read(read) => (self.read)(read, read.at.map(|id| self.values[id])),
            Term::Lap { .. } | Term::Fold(_) => unreachable!("its loop sets it"),
        }
    }

    fn laps(&mut self, inner: &Loop) {
        let (mut kept, outside) = (vec![T::whole(0); inner.kept()], self.done.len());
        for lap in 0..self.program.laps(inner.count) {
            self.values[inner.lap] = T::whole(lap);
            self.steps(&inner.head);
            if !self.values[inner.guard].is_zero() {
                self.steps(&inner.body);
                inner.take_lap(&mut kept, |id| self.values[id], T::call);
            }
            self.done.drain(outside..).for_each(|evaluation| self.evaluated[evaluation] = None);
        }
        inner.folds.iter().zip(kept).for_each(|(&(id, _), result)| self.values[id] = result);
    }
}
