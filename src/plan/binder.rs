//! Binds a program to a view: checks each field against the view, works out each number, and collects the warnings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bound_field::BoundField;
use super::exact;
use super::frame::Frame;
use super::outlook::Outlook;
use super::program::{BoundEvaluation, BoundProgram};
use super::raster::{BoundRaster, Job};
use super::raster_layout::{Baking, Layout};
use crate::error::{Result, refuse, show};
use crate::fields::layers::{AXIS_NAMES, NOTABLE_CHANGE, visibility};
use crate::graph::{
    Evaluation, ExactStep, Extract, Filtered, Id, Number, PositionId, RasterNode, RasterSource, Reading, Term,
};
use crate::hash::{modern, poisson};
use crate::raster::{Filter, Slot, digest};
use crate::recipe::Recipe;
use crate::view::Scene;

/// Evaluations of field nodes, in one program.
const MAX_EVALUATIONS: usize = 1024;
/// The filters that one plan may bake, and the texels that they may keep between them.
const MAX_BAKES: usize = 64;
const MAX_BAKED_TEXELS: usize = 1 << 29;

/// A node, the steps to it, an output and a world. Evaluations that differ only by a shift or a warp have the same one.
type FieldKey = (usize, Vec<ExactStep>, usize, Option<usize>);

/// Each field is bound when it is first needed, so that an unused one is never refused.
pub(super) struct Binder<'a> {
    recipe: &'a Recipe,
    /// For errors.
    map: &'a str,
    view: Scene,
    fields: BTreeMap<FieldKey, Arc<BoundField>>,
    pub bakes: Bakes,
}

/// The filters that have been bound for a plan, with those that their own inputs read.
#[derive(Default)]
pub(super) struct Bakes {
    /// By a digest of the graph's index and of the texels' places.
    known: BTreeMap<u128, Arc<BoundRaster<BoundProgram>>>,
    /// The inputs of each, as they were before their positions were made exact.
    pub inputs: Vec<BoundProgram>,
    notes: Vec<String>,
    /// Whether any of their fields moves.
    moves: bool,
}

impl<'a> Binder<'a> {
    pub fn new(recipe: &'a Recipe, map: &'a str, view: Scene) -> Self {
        Self { recipe, map, view, fields: BTreeMap::new(), bakes: Bakes::default() }
    }

    pub fn program(&mut self, extract: &Extract) -> Result<BoundProgram> {
        if extract.evaluations.len() > MAX_EVALUATIONS {
            refuse!(
                "map `{}` evaluates fields {} times, and the limit is {MAX_EVALUATIONS}; a `radius` takes its input four times, or six in a volume",
                self.map,
                extract.evaluations.len()
            );
        }
        let (graph, mut evaluations) = (&self.recipe.contents().graph, Vec::new());
        let is_third = |term: &Term| matches!(*term, Term::Number(n) if extract.numbers[n] == Number::ThirdDerivative);
        if let Some(id) = extract.program.terms.iter().position(is_third) {
            return Err(self.recipe.blame(
                self.recipe.contents().maker_of(extract.origins[id]),
                "this is a slope of a slope of a slope, and a field has only two: give this node a `radius`, such as \"1px\"",
            ));
        }
        for (evaluation, readings) in &extract.evaluations {
            let bind = |reading: &Reading| Ok((self.field(*evaluation, reading.output)?, reading.part));
            let outputs = readings.iter().map(bind).collect::<Result<Vec<_>>>()?;
            let (steps, mut lengths) = (graph.exact_steps(evaluation.position), BTreeMap::new());
            for step in &steps {
                if let ExactStep::Shift(shift) = step {
                    lengths.insert(shift.by, self.number(graph.numbers[shift.by])?);
                }
            }
            let starts_at_zero = graph.world_of(evaluation.position).is_some();
            let frame =
                Frame::new((starts_at_zero, self.view.dims), steps, &graph.transforms, |number| lengths[&number]);
            evaluations.push(BoundEvaluation::new(frame, &self.view.grid.mapping, outputs));
        }
        let mut numbers = Vec::new();
        for (&term, &origin) in extract.program.terms.iter().zip(&extract.origins) {
            let Term::Number(index) = term else { continue };
            let (number, contents) = (extract.numbers[index], self.recipe.contents());
            let value = self.number(number).map_err(|error| match number {
                Number::Tile { .. } | Number::PointCells { .. } => self.recipe.blame(contents.maker_of(origin), error),
                _ => error,
            });
            numbers.push((number, value?));
        }
        let rasters = extract.rasters.iter().map(|&index| self.raster(index)).collect::<Result<_>>()?;
        Ok(BoundProgram::new(extract, numbers, evaluations, rasters, self.view))
    }

    fn layout(&self, raster: usize) -> Result<Layout> {
        let rasters = &self.recipe.contents().graph.rasters;
        Layout::new(rasters, raster, &self.view).map_err(|error| self.recipe.blame(&rasters[raster].label, error))
    }

    fn raster(&mut self, index: usize) -> Result<Arc<BoundRaster<BoundProgram>>> {
        let &RasterNode { ref label, ref source, plane } = &self.recipe.contents().graph.rasters[index];
        let Layout { shape, baking, .. } = self.layout(index)?;
        let bound =
            |slot, job, is_bounded| Arc::new(BoundRaster { label: label.clone(), shape, slot, job, is_bounded });
        let (filtered, baking) = match source {
            RasterSource::Image { picture, .. } => return Ok(bound(Arc::clone(&picture.slot), None, [false; 3])),
            &RasterSource::BlueNoise { side, seed } => {
                let seed = modern::node_seed(self.view.seed, seed) as u32;
                return Ok(bound(Slot::shared(digest((side, seed))), Some(Job::BlueNoise { seed }), [false; 3]));
            }
            RasterSource::Filtered(filtered) => (filtered, baking.expect("a filter's layout has it")),
        };
        let place = digest((index, format!("{:?}", (baking.scene.grid, shape))));
        if let Some(known) = self.bakes.known.get(&place) {
            return Ok(Arc::clone(known));
        }
        let (key, job) = self.job(filtered, baking)?;
        let across = plane.map_or(2, |plane| plane.axes(&self.view)[2]);
        let is_bounded = [0, 1, 2].map(|axis| axis != across && !filtered.is_in_copy && !self.view.seamless[axis]);
        let raster = bound(Slot::shared(digest((key, shape.size))), Some(job), is_bounded);
        self.bakes.known.insert(place, Arc::clone(&raster));
        let texels: usize = self.bakes.known.values().map(|raster| raster.shape.size[0] * raster.shape.size[1]).sum();
        if self.bakes.known.len() > MAX_BAKES || texels > MAX_BAKED_TEXELS {
            let limit = format!("a map can bake at most {MAX_BAKES} filters, with 2^29 texels between them");
            return Err(self.recipe.blame(label, limit));
        }
        Ok(raster)
    }

    /// Binds a filter's inputs to its own texels. It returns a digest of all that decides the result too.
    fn job(&mut self, filtered: &Filtered, baking: Baking) -> Result<(u128, Job<BoundProgram>)> {
        let (Baking { scene, domain, margin }, mut filter) = (baking, filtered.filter);
        if let Filter::Erode(erosion) = &mut filter {
            erosion.seed = modern::node_seed(scene.seed, filtered.seed) as u32;
        }
        let mut inner = Self { bakes: std::mem::take(&mut self.bakes), ..Self::new(self.recipe, self.map, scene) };
        let inputs = inner.program(&self.recipe.contents().graph.extract(&filtered.inputs, &scene))?;
        let (notes, moves) = (inner.notes_of_nodes(&inputs), inner.moves(&inputs));
        self.bakes = Bakes { notes, moves, ..inner.bakes };
        self.bakes.inputs.push(inputs.clone());
        let inputs = Arc::new(exact::keep_exact(inputs).0);
        Ok((
            digest((inputs.digest(), format!("{:?}", (filter, domain, margin)))),
            Job::Filter { inputs, filter, domain, margin },
        ))
    }

    fn field(&mut self, evaluation: Evaluation, output: usize) -> Result<Arc<BoundField>> {
        let graph = &self.recipe.contents().graph;
        let Evaluation { node, position } = evaluation;
        let key = (node, graph.shaping_steps(position), output, graph.world_index(position));
        if let Some(bound) = self.fields.get(&key) {
            return Ok(Arc::clone(bound));
        }
        let written = &graph.field_nodes[node];
        let mut node = written.clone();
        if output != node.field.output_index() {
            node.field = node.field.set("output", written.field.info().outputs()[output])?;
        }
        let bound = Outlook::new(graph, position, &self.view).and_then(|outlook| BoundField::new(node, outlook));
        let bound = bound.map_err(|error| self.recipe.blame(&written.label, error))?;
        Ok(Arc::clone(self.fields.entry(key).or_insert(bound.into())))
    }

    /// As in [`Number::Tile`].
    fn tile(&self, position: PositionId, axis: usize) -> Result<f64> {
        let graph = &self.recipe.contents().graph;
        if graph.world_of(position).is_some_and(|world| world.is_sphere) {
            refuse!(
                "bricks, gabor, gullies, points and scatter have no 3D form, so they cannot lie on a sphere: wrap one round it with a \
                 transform that has at = [\"16 * u\", \"8 * v\"]"
            );
        }
        let scene = Outlook::new(graph, position, &self.view)?.scene;
        Ok(if scene.seamless[axis] { scene.grid.extent[axis].to_f64() } else { 0.0 })
    }

    /// A note, if a number shows that a node is not drawn as it was written.
    fn note_of(&self, (number, value): (Number, f64), origin: Id) -> Option<String> {
        let note = match number {
            Number::Tile { axis, repeat, .. } if value > 0.0 => {
                let stretch = value / ((value / repeat).round().max(1.0) * repeat) - 1.0;
                let stretch = Some(100.0 * stretch).filter(|_| stretch.abs() > NOTABLE_CHANGE)?;
                format!("to fit a whole number of cells, it is stretched by {stretch:+.0}% along {}", AXIS_NAMES[axis])
            }
            Number::CopyId => {
                "`id` is 0.5 outside a scatter's input; a scatter's `cell` is its winning copy's id".into()
            }
            _ => return None,
        };
        Some(self.recipe.about(self.recipe.contents().maker_of(origin), note))
    }

    /// What a number is in this view.
    pub fn number(&mut self, number: Number) -> Result<f64> {
        let (view, evaluations) = (self.view, &self.recipe.contents().graph.evaluations);
        Ok(match number {
            Number::Constant(value) | Number::Knob { value, .. } => value,
            Number::Time => view.loop_seconds.map_or(view.time, |seconds| view.phase().frac_f64() * seconds),
            Number::Phase => view.phase().frac_f64(),
            Number::ThirdDerivative => unreachable!("a program that has it is refused"),
            Number::StandIn => unreachable!("placing has replaced it"),
            Number::Pixels(count) => count * view.grid.step_cells,
            Number::Cell { axis } => 1.0 / view.grid.extent[axis].to_f64(),
            Number::Tile { position, axis, .. } => self.tile(position, axis)?,
            Number::PointCells { position, axis, spacing } => {
                poisson::period(self.tile(position, axis)?, spacing)?.into()
            }
            Number::Visibility(frequency) => view.band_limit_cells().map_or(1.0, |cells| visibility(cells, frequency)),
            Number::Texels { raster, axis } => self.layout(raster)?.texels[axis],
            Number::FirstTexel { raster, axis } => self.layout(raster)?.first[axis],
            Number::Seed(own) => modern::short_seed(view.seed, own).into(),
            Number::CopyId => 0.5,
            Number::Samples(power) => view.samples.pow(power).into(),
            Number::Is(space) => f64::from(space.holds(&view)),
            Number::Probe { evaluation, output } => self.field(evaluations[evaluation], output)?.probe(),
            Number::ToPointSlope { evaluation, output, axis } => {
                self.field(evaluations[evaluation], output)?.slope_of_to_point(axis)
            }
            Number::RangeEnd { evaluation, output, end, is_classic } => {
                self.field(evaluations[evaluation], output)?.range(is_classic)[end]
            }
        })
    }

    /// A message with the cure, if the field repeats after one cell and so has the same value everywhere.
    fn flatness(&self, field: &BoundField) -> Option<String> {
        field.checked.is_flat(if self.view.is_volume { field.checked.dims } else { 2 }).then(|| {
            // Rounded up to two decimals. A period is rounded to whole cells, so 1.5 of them are enough.
            let frequency: f64 = field.transforms.iter().map(|transform| transform.frequency[0]).product();
            let scale = (200.0 / frequency).ceil() / 100.0;
            let cure = if self.view.seamless[0] && self.view.grid.extent[0].to_f64() < 0.75 * scale {
                format!("--scale {}", show(scale))
            } else {
                "period=2".into()
            };
            format!("the field repeats after one cell, which leaves it one flat value: use {cure} or more")
        })
    }

    /// Refuses a program that is made of flat fields alone.
    pub fn check_not_flat(&self, program: &BoundProgram) -> Result<()> {
        let reads_position = program.shape.terms.iter().any(|term| matches!(term, Term::Coordinate(_) | Term::Read(_)));
        let cures: Option<Vec<_>> = program.fields().map(|field| Some((field, self.flatness(&field.bound)?))).collect();
        match cures.as_deref() {
            Some([(field, cure), ..]) if !reads_position => Err(self.recipe.blame(&field.bound.node.label, cure)),
            _ => Ok(()),
        }
    }

    fn notes_of_nodes(&self, program: &BoundProgram) -> Vec<String> {
        let mut notes = self.bakes.notes.clone();
        for field in self.fields.values() {
            let own = field.notes.iter().cloned().chain(self.flatness(field));
            notes.extend(own.map(|note| self.recipe.about(&field.node.label, note)));
        }
        for (&term, &origin) in program.shape.terms.iter().zip(&*program.origins) {
            if let Term::Number(index) = term {
                notes.extend(self.note_of(program.numbers[index], origin));
            }
        }
        // The outputs of one node each have its notes.
        let mut seen = std::collections::HashSet::new();
        notes.retain(|note| seen.insert(note.clone()));
        notes
    }

    fn moves(&self, program: &BoundProgram) -> bool {
        let is_time = |(number, _): &(Number, f64)| matches!(number, Number::Time | Number::Phase);
        self.bakes.moves || program.numbers.iter().any(is_time) || self.fields.values().any(|field| field.moves)
    }

    pub fn notes(&self, program: &BoundProgram) -> Vec<String> {
        let mut notes = self.notes_of_nodes(program);
        let mut numbers = self.bakes.inputs.iter().chain([program]).flat_map(|program| &program.numbers);
        match self.view.loop_seconds {
            Some(_) if !self.moves(program) => {
                notes.push("nothing here moves, so every frame of the loop is the same: set evolve or a speed".into())
            }
            None if numbers.any(|(number, _)| *number == Number::Phase) => {
                notes.push("phase stays 0, since there is no loop: give --loop a length".into())
            }
            _ => {}
        }
        notes
    }
}
