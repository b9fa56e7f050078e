//! A program with every number and field bound to a view: what the backends run.

use std::ops::Add;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use super::bound_field::BoundField;
use super::coordinate::Coordinate;
use super::frame::Frame;
use super::lower::LoweredField;
use super::raster::BoundRaster;
use crate::error::Result;
use crate::fields::part::Part;
use crate::fixed::Fixed;
use crate::formulas;
use crate::graph::{Extract, Id, Number, PLAIN_COORDINATES, Program, Term};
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
    pub(super) fn new(
        frame: Frame,
        view: &Mapping,
        outputs: impl IntoIterator<Item = (Arc<BoundField>, Part)>,
    ) -> Self {
        let mapping = frame.mapping(view);
        Self {
            outputs: outputs.into_iter().map(|(bound, part)| LoweredField::new(bound, part, &mapping)).collect(),
            frame,
            mapping,
        }
    }

    /// The same for other pixels.
    pub fn on(&self, view: &Mapping) -> Self {
        Self::new(
            self.frame.clone(),
            view,
            self.outputs.iter().map(|field| (Arc::clone(&field.bound), field.structure.part)),
        )
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BoundProgram {
    /// The terms, without their numbers.
    pub shape: Arc<Program>,
    /// For each term, the one in the recipe's graph that it comes from.
    pub origins: Arc<[Id]>,
    /// Where each number comes from, and what it is.
    pub numbers: Vec<(Number, f64)>,
    pub evaluations: Vec<BoundEvaluation>,
    pub rasters: Vec<Arc<BoundRaster<Self>>>,
    /// These must pass before it is drawn.
    pub late_checks: Vec<Arc<LateCheck>>,
    pub coordinates: Vec<Coordinate>,
    pub view: Scene,
}

type Check = dyn Fn(&BoundProgram) -> Result<()> + Send + Sync + UnwindSafe + RefUnwindSafe;

/// A check that can be made only once a program's rasters are baked.
pub(crate) struct LateCheck {
    pub program: BoundProgram,
    pub run: Box<Check>,
    pub has_passed: OnceLock<()>,
}

impl std::fmt::Debug for LateCheck {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("LateCheck")
    }
}

impl BoundProgram {
    pub(super) fn new(
        extract: &Extract,
        numbers: Vec<(Number, f64)>,
        evaluations: Vec<BoundEvaluation>,
        rasters: Vec<Arc<BoundRaster<Self>>>,
        view: Scene,
    ) -> Self {
        let coordinates = (0..PLAIN_COORDINATES).map(|n| Coordinate::plain(n, &view)).collect();
        Self {
            shape: extract.program.clone().into(),
            origins: extract.origins[..].into(),
            numbers,
            evaluations,
            rasters,
            late_checks: Vec::new(),
            coordinates,
            view,
        }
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
        let is_whole = |field: &&LoweredField| {
            (field.structure.channels, field.structure.dims) == (self.channels(), self.view.dims)
        };
        self.fields().next().filter(|_| self.shape.is_bare()).filter(is_whole)
    }

    /// The laps of a loop.
    pub fn laps(&self, count: Id) -> usize {
        let Term::Number(index) = self.shape.terms[count] else { unreachable!("a loop's count is a number") };
        self.numbers[index].1 as usize
    }

    /// How many times a pixel may work out its terms, in all, and each of its evaluations.
    pub fn repeats(&self) -> (f64, Vec<f64>) {
        let (homes, mut of_evaluations) = (self.shape.homes(), vec![1.0; self.evaluations.len()]);
        let mut times: Vec<f64> = Vec::with_capacity(homes.len());
        for (&term, home) in self.shape.terms.iter().zip(homes) {
            let of = |lap: Option<Id>| lap.map_or(1.0, |lap| times[lap]);
            let own = match term {
                Term::Lap { count, within, .. } => of(within) * self.laps(count) as f64,
                Term::Fold(fold) => times[fold.lap],
                _ => of(home),
            };
            if let Term::Field { evaluation, .. } = term {
                of_evaluations[evaluation] = own;
            }
            times.push(own);
        }
        (times.iter().sum(), of_evaluations)
    }

    /// Roughly what a pixel costs the CPU, in octaves of a 2D grid.
    pub fn effort(&self) -> f64 {
        let (terms, repeats) = self.repeats();
        let mut effort = (terms / 8.0).floor() + 8.0 * self.shape.reads().count() as f64;
        for ((evaluation, warp), repeats) in self.evaluations.iter().zip(&self.shape.warps).zip(repeats) {
            let form = if warp.is_some() || evaluation.frame.is_turned() { 8 } else { 1 };
            let octaves = evaluation.outputs.iter().map(|field| field.octaves.len() * (field.structure.dims - 1));
            effort += repeats * (octaves.sum::<usize>() * form) as f64;
        }
        effort
    }

    /// Refuses positions, up to this far from zero, that are too far out for one of the fields or expressions.
    pub fn check_reach(&self, reach: [f64; 3]) -> Result<()> {
        self.fields().try_for_each(|field| field.bound.check_reach(reach))?;
        self.coordinates[PLAIN_COORDINATES..].iter().try_for_each(|coordinate| coordinate.size.check(reach))
    }

    /// Whether it can be drawn with no wait.
    pub fn is_baked(&self) -> bool {
        self.rasters.iter().all(|raster| raster.is_baked())
            && self.late_checks.iter().all(|it| it.has_passed.get().is_some())
    }

    /// A digest of all that decides its values over its whole image. The view's settings count only by their effects, so
    /// a program in which nothing moves has the same one at every moment.
    pub(super) fn digest(&self) -> u128 {
        let of_field = |field: &LoweredField| {
            format!("{} {:?}", field.bound.node.field, (field.structure, field.bias, &field.octaves, &field.inner))
        };
        let fields: Vec<_> =
            self.fields().map(|field| (of_field(field), format!("{:?}", field.bound.params))).collect();
        let numbers: Vec<_> = self.numbers.iter().map(|(_, value)| value.to_bits()).collect();
        let rasters: Vec<_> = self.rasters.iter().map(|raster| (raster.slot.key, raster.shape.edges)).collect();
        let places = format!("{:?}", Vec::from_iter(self.shape.used_coordinates().map(|n| &self.coordinates[n])));
        crate::raster::digest((&self.shape, fields, numbers, rasters, places, self.view.size))
    }

    /// Each channel's value, given each term's.
    pub fn outputs<T: Copy>(&self, terms: Vec<T>) -> Vec<T> {
        self.shape.outputs.iter().map(|&id| terms[id]).collect()
    }

    /// Each coordinate at one pixel, as a term reads it.
    pub fn coordinates_at(&self, pixel: [i64; 3]) -> Vec<f64> {
        let mut exact: Vec<Fixed> = Vec::with_capacity(self.coordinates.len());
        for coordinate in &self.coordinates {
            let floors = coordinate.floors.iter().map(|&(n, weight)| weight.times(exact[n].cell()));
            exact.push(floors.fold(coordinate.at(pixel), Fixed::add));
        }
        exact.into_iter().enumerate().map(|(n, value)| Coordinate::as_read(n, value).to_f64()).collect()
    }

    /// Each channel at one pixel, by the f64 formulas.
    pub fn values_at(&self, pixel: [i64; 3]) -> Vec<f64> {
        let coordinates = self.coordinates_at(pixel);
        self.outputs(self.interpret(
            |index| self.numbers[index].1,
            |n| coordinates[n],
            |LoweredField { bound, structure, .. }, mapping, warp| {
                formulas::sum::part(
                    formulas::of(&bound.params),
                    &bound.checked,
                    structure.part,
                    mapping,
                    structure.seen(pixel),
                    warp,
                )
            },
            |read, at| self.rasters[read.raster].define(read.channel, read.reader, at).0,
        ))
    }

    /// The same with its first pixel at exactly this position.
    pub fn moved_to(&self, position: [Fixed; 3]) -> Self {
        let mapping = self.view.grid.mapping.moved_to(position);
        let mut moved = Self {
            evaluations: self.evaluations.iter().map(|evaluation| evaluation.on(&mapping)).collect(),
            numbers: self.numbers.clone(),
            rasters: self.rasters.clone(),
            late_checks: self.late_checks.clone(),
            shape: Arc::clone(&self.shape),
            origins: Arc::clone(&self.origins),
            coordinates: self.coordinates.clone(),
            view: self.view,
        };
        moved.view.grid.mapping = mapping;
        moved.coordinates.iter_mut().for_each(|coordinate| coordinate.start = coordinate.at_point(position));
        moved
    }
}
