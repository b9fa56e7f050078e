//! A program with every number and field bound to a view: what the backends run.

use std::sync::Arc;

use super::bound_field::BoundField;
use super::frame::Frame;
use super::lower::LoweredField;
use crate::error::Result;
use crate::fixed::{Axis, Factor, Fixed};
use crate::formulas;
use crate::graph::{Func, Number, Program, Term};
use crate::view::{Mapping, Scene};

/// A field node at one position, with each of its outputs that the program reads.
#[derive(Clone, Debug)]
pub(crate) struct BoundEvaluation {
    pub frame: Frame,
    /// The pixels, as the node sees them.
    pub mapping: Mapping,
    /// There is at least one. They share the node's lattices.
    pub outputs: Vec<LoweredField>,
}

impl BoundEvaluation {
    pub(super) fn new(frame: Frame, view: &Mapping, outputs: impl IntoIterator<Item = Arc<BoundField>>) -> Self {
        let mapping = frame.mapping(view);
        Self { outputs: outputs.into_iter().map(|bound| LoweredField::new(bound, &mapping)).collect(), frame, mapping }
    }

    /// The same for other pixels.
    pub fn on(&self, view: &Mapping) -> Self {
        Self::new(self.frame.clone(), view, self.outputs.iter().map(|field| Arc::clone(&field.bound)))
    }
}

/// x, y, z, u, v or w: a position along one axis, times a factor, plus a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coordinate {
    pub factor: Factor,
    pub shift: Fixed,
    /// Its value at each pixel.
    pub pixels: Axis,
}

#[derive(Clone, Debug)]
pub(crate) struct BoundProgram {
    /// The terms, without their numbers.
    pub shape: Arc<Program>,
    /// Where each number comes from, and what it is.
    pub numbers: Vec<(Number, f64)>,
    pub evaluations: Vec<BoundEvaluation>,
    pub coordinates: [Coordinate; 6],
    pub view: Scene,
}

impl BoundProgram {
    pub(super) fn new(
        shape: Program,
        numbers: Vec<(Number, f64)>,
        evaluations: Vec<BoundEvaluation>,
        view: Scene,
    ) -> Self {
        let coordinate = |n: usize| {
            let (axis, extent) = (view.grid.mapping.axes[n % 3], view.grid.extent[n % 3]);
            if n < 3 {
                return Coordinate { factor: Factor::ONE, shift: Fixed::ZERO, pixels: axis };
            }
            let (factor, origin) = (Factor::ratio(1, extent.parts, extent.cells), view.origin[n % 3]);
            Coordinate {
                factor,
                shift: Fixed::ZERO - origin.scaled(factor),
                pixels: axis.shifted(Fixed::ZERO - origin).scaled(factor),
            }
        };
        Self { shape: shape.into(), numbers, evaluations, coordinates: std::array::from_fn(coordinate), view }
    }

    /// Of all its maps together.
    pub fn channels(&self) -> usize {
        self.shape.outputs.len()
    }

    /// Every output of every evaluation.
    pub fn fields(&self) -> impl Iterator<Item = &LoweredField> {
        self.evaluations.iter().flat_map(|evaluation| &evaluation.outputs)
    }

    /// Its one field, if the result is that as it stands.
    pub fn bare(&self) -> Option<&LoweredField> {
        self.fields().next().filter(|field| self.shape.is_bare() && field.structure.channels == self.channels())
    }

    /// Roughly what a pixel costs the CPU, in octaves of a 2D grid.
    pub fn effort(&self) -> f64 {
        let mut effort = self.shape.terms.len() / 8;
        for (evaluation, warp) in self.evaluations.iter().zip(&self.shape.warps) {
            let form = if warp.is_some() || evaluation.frame.is_turned() { 8 } else { 1 };
            let octaves: usize = evaluation.outputs.iter().map(|field| field.octaves.len()).sum();
            effort += octaves * form * (self.view.dims - 1);
        }
        effort as f64
    }

    /// Refuses positions, up to this far from zero, that are too far out for one of the fields.
    pub fn check_reach(&self, reach: [f64; 3]) -> Result<()> {
        self.fields().try_for_each(|field| field.bound.check_reach(reach))
    }

    /// Runs the program on any type of value, and returns each channel's. The functions say what each sort of term is;
    /// a field is given its pixels, and its warp if it has one.
    pub fn interpret<T: Copy>(
        &self,
        number: impl Fn(usize) -> T,
        coordinate: impl Fn(usize) -> T,
        field: impl Fn(&BoundField, &Mapping, Option<[T; 3]>) -> [T; 3],
        call: impl Fn(Func, [T; 3]) -> T,
    ) -> Vec<T> {
        let mut values = Vec::<T>::with_capacity(self.shape.terms.len());
        let mut evaluated: Vec<Option<Vec<[T; 3]>>> = vec![None; self.evaluations.len()];
        for &term in &self.shape.terms {
            let value = match term {
                Term::Number(index) => number(index),
                Term::Coordinate(n) => coordinate(n),
                Term::Field { evaluation, output, channel } => evaluated[evaluation].get_or_insert_with(|| {
                    let warp = self.shape.warps[evaluation].map(|ids| ids.map(|id| values[id]));
                    let BoundEvaluation { mapping, outputs, .. } = &self.evaluations[evaluation];
                    outputs.iter().map(|output| field(&output.bound, mapping, warp)).collect()
                })[output][channel],
                Term::Call(func, ids) => call(func, ids.map(|id| values[id])),
            };
            values.push(value);
        }
        self.shape.outputs.iter().map(|&id| values[id]).collect()
    }

    /// Each channel at one pixel, by the f64 formulas.
    pub fn values_at(&self, pixel: [i64; 3]) -> Vec<f64> {
        self.interpret(
            |index| self.numbers[index].1,
            |n| self.coordinates[n].pixels.at(pixel[n % 3]).to_f64(),
            |field, mapping, warp| {
                formulas::sum::value(formulas::of(&field.params), &field.checked, mapping, pixel, warp)
            },
            Func::apply,
        )
    }

    /// The same with its first pixel at exactly this position.
    pub fn moved_to(&self, position: [Fixed; 3]) -> Self {
        let mapping = self.view.grid.mapping.moved_to(position);
        let evaluations = self.evaluations.iter().map(|evaluation| evaluation.on(&mapping)).collect();
        let mut moved = Self { evaluations, numbers: self.numbers.clone(), shape: Arc::clone(&self.shape), ..*self };
        moved.view.grid.mapping = mapping;
        for (n, coordinate) in moved.coordinates.iter_mut().enumerate() {
            coordinate.pixels.start = position[n % 3].scaled(coordinate.factor) + coordinate.shift;
        }
        moved
    }
}
