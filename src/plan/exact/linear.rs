//! The algebra of coordinates: sums, multiples and floors of the position and the time.

use std::collections::{BTreeMap, HashMap};

use super::ratio::Ratio;
use crate::fixed::{Factor, Fixed};
use crate::graph::{CoordinateShape, PLAIN_COORDINATES};
use crate::plan::coordinate::{Coordinate, Size, UNREAD_BITS};
use crate::view::Scene;

/// The floors in one sum.
const MAX_FLOORS: usize = 8;

/// A floor is taken a little higher up, so that a third of 3 is 1 however the thirds were rounded: by this much of a cell or
/// a second, or of 1 if that is less.
const NUDGE: f64 = 1.0 / (1u64 << 30) as f64;
/// The same for a sum of floors alone, whose rounding grows with the distance: this much of its least step, and at most
/// the second number.
const STEPPED_NUDGE: [f64; 2] = [1.0 / 256.0, 1.0 / (1u64 << 20) as f64];

/// What a form has a multiple of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    One,
    Axis(usize),
    /// The seconds or, in a loop, the phase.
    Moment,
    FloorOf(FormId),
}

#[derive(Clone)]
struct Form {
    /// A weight of 0 is kept, so that no number decides the program's shape.
    weights: BTreeMap<Variable, Factor>,
    size: Size,
}

/// A form's place among them all. Those of the plain coordinates come first.
pub(super) type FormId = usize;

/// Each operation gives `None` where fixed point could not hold its result.
pub(super) struct Forms<'a> {
    view: &'a Scene,
    all: Vec<Form>,
    floors: HashMap<FormId, FormId>,
}

impl<'a> Forms<'a> {
    pub fn new(plain: &[Coordinate], view: &'a Scene) -> Self {
        let form = |(n, plain): (usize, &Coordinate)| Form {
            weights: [(Variable::Axis(n % 3), plain.factors[n % 3]), (Variable::One, Factor::ONE.times(plain.shift))]
                .into(),
            size: Size {
                per_cell: plain.factors.map(Factor::to_f64),
                offset: plain.shift.to_f64().abs(),
                is_endless: n < 3,
            },
        };
        Self { view, all: plain.iter().enumerate().map(form).collect(), floors: HashMap::new() }
    }

    fn moment(&self) -> Fixed {
        if self.view.loop_seconds.is_some() { self.view.phase() } else { Fixed::from_f64(self.view.time) }
    }

    /// `weights` is called only if the size fits.
    fn add(&mut self, size: Size, weights: impl FnOnce(&[Form]) -> BTreeMap<Variable, Factor>) -> Option<FormId> {
        let weights = size.fits(self.view.grid.reach).then(|| weights(&self.all))?;
        let floors = weights.keys().filter(|variable| matches!(variable, Variable::FloorOf(_))).count();
        (floors <= MAX_FLOORS).then(|| {
            self.all.push(Form { weights, size });
            self.all.len() - 1
        })
    }

    fn multiple(&mut self, variable: Variable, most: f64, by: Ratio) -> Option<FormId> {
        let is_endless = variable == Variable::Moment && self.view.loop_seconds.is_none();
        self.add(Size { offset: most * by.to_f64().abs(), is_endless, ..Size::default() }, |_| {
            [(variable, by.scale(Factor::ONE))].into()
        })
    }

    pub fn constant(&mut self, value: f64) -> Option<FormId> {
        self.multiple(Variable::One, 1.0, Ratio::of(value))
    }

    /// The seconds or, in a loop, the phase, times a number.
    pub fn moment_times(&mut self, by: f64) -> Option<FormId> {
        self.multiple(Variable::Moment, self.moment().to_f64().abs().max(1.0), Ratio::of(by))
    }

    pub fn is_constant(&self, id: FormId) -> bool {
        self.all[id].weights.keys().all(|variable| *variable == Variable::One)
    }

    /// Whether it is made of x, y, z or unlooped time, which can be far from zero where u, v, w and a phase are not.
    pub fn is_endless(&self, id: FormId) -> bool {
        self.all[id].size.is_endless
    }

    pub fn scaled(&mut self, id: FormId, by: Ratio) -> Option<FormId> {
        let (size @ Size { per_cell, offset, .. }, times) = (self.all[id].size, by.to_f64().abs());
        self.add(Size { per_cell: per_cell.map(|size| size * times), offset: offset * times, ..size }, |all| {
            all[id].weights.iter().map(|(&variable, &weight)| (variable, by.scale(weight))).collect()
        })
    }

    pub fn sum(&mut self, a: FormId, b: FormId) -> Option<FormId> {
        let [first, second] = [a, b].map(|id| self.all[id].size);
        let per_cell = [0, 1, 2].map(|axis| first.per_cell[axis] + second.per_cell[axis]);
        self.add(
            Size { per_cell, offset: first.offset + second.offset, is_endless: first.is_endless || second.is_endless },
            |all| {
                let mut weights = all[a].weights.clone();
                for (&variable, &weight) in &all[b].weights {
                    weights.entry(variable).and_modify(|sum| *sum = *sum + weight).or_insert(weight);
                }
                weights
            },
        )
    }

    pub fn floor(&mut self, id: FormId) -> Option<FormId> {
        if let Some(&known) = self.floors.get(&id) {
            return Some(known);
        }
        let nudge = self.nudge(id);
        let nudge = self.add(Size::default(), |_| [(Variable::One, Factor::from_f64(nudge))].into())?;
        let nudged = self.sum(id, nudge)?;
        let size = Size { offset: self.all[nudged].size.offset + 1.0, ..self.all[nudged].size };
        let floor = self.add(size, |_| [(Variable::FloorOf(nudged), Factor::ONE)].into())?;
        Some(*self.floors.entry(id).or_insert(floor))
    }

    fn nudge(&self, id: FormId) -> f64 {
        let varying = || self.all[id].weights.iter().filter(|(variable, _)| **variable != Variable::One);
        let weights = varying().map(|(_, weight)| weight.to_f64().abs());
        if varying().all(|(variable, _)| matches!(variable, Variable::FloorOf(_))) {
            weights
                .filter(|&weight| weight > 0.0)
                .map(|weight| weight * STEPPED_NUDGE[0])
                .fold(STEPPED_NUDGE[1], f64::min)
        } else {
            NUDGE * weights.fold(0.0, f64::max).min(1.0)
        }
    }

    pub fn difference(&mut self, a: FormId, b: FormId) -> Option<FormId> {
        let negated = self.scaled(b, Ratio::MINUS_ONE)?;
        self.sum(a, negated)
    }

    /// From 0 to 1. The nudge can leave it just short of 0.
    pub fn fraction(&mut self, id: FormId) -> Option<FormId> {
        let whole = self.floor(id)?;
        self.difference(id, whole)
    }

    /// The nearest whole number.
    pub fn round(&mut self, id: FormId) -> Option<FormId> {
        let half = self.constant(0.5)?;
        let raised = self.sum(id, half)?;
        self.floor(raised)
    }

    /// These forms and those whose floors they take, in order, but for the plain ones.
    pub fn needed_by(&self, read: impl Iterator<Item = FormId>) -> Vec<FormId> {
        let mut needed = vec![false; self.all.len()];
        read.for_each(|id| needed[id] = true);
        for id in (0..self.all.len()).rev() {
            for (floor, _) in self.floors_of(id) {
                needed[floor] |= needed[id];
            }
        }
        (PLAIN_COORDINATES..self.all.len()).filter(|&id| needed[id]).collect()
    }

    fn floors_of(&self, id: FormId) -> impl Iterator<Item = (FormId, Factor)> {
        self.all[id].weights.iter().filter_map(|(variable, &weight)| match variable {
            Variable::FloorOf(id) => Some((*id, weight)),
            _ => None,
        })
    }

    /// `index` gives a form's place among the program's coordinates.
    pub fn coordinate(&self, id: FormId, index: impl Fn(FormId) -> usize) -> (CoordinateShape, Coordinate) {
        let Form { weights, size } = &self.all[id];
        let weight = |variable| weights.get(&variable).copied().unwrap_or(Factor::ZERO);
        let floors: Vec<_> = self.floors_of(id).map(|(id, weight)| (index(id), weight.to_fixed())).collect();
        let shape = CoordinateShape {
            axes: [0, 1, 2].map(|axis| weights.contains_key(&Variable::Axis(axis))),
            has_time: weights.contains_key(&Variable::Moment),
            floors: floors.iter().map(|&(n, _)| n).collect(),
        };
        // The last part makes the bits that are not read round to the nearest.
        let shift = weight(Variable::One).to_fixed()
            + self.moment().scaled(weight(Variable::Moment))
            + Fixed(1 << (UNREAD_BITS - 1));
        let placed = Coordinate::new([0, 1, 2].map(|axis| weight(Variable::Axis(axis))), shift, self.view);
        (shape, Coordinate { rate: weight(Variable::Moment).to_fixed(), floors, size: *size, ..placed })
    }
}
