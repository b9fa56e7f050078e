//! Binds a program to a view: checks each field against the view, works out each number, and collects the warnings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bound_field::BoundField;
use super::frame::Frame;
use super::program::{BoundEvaluation, BoundProgram};
use crate::error::{Result, show};
use crate::graph::{Evaluation, ExactStep, Extract, Number, Reading, Term};
use crate::recipe::Recipe;
use crate::view::Scene;

/// Each field is bound when it is first needed, so that an unused one is never refused.
pub(super) struct Binder<'a> {
    recipe: &'a Recipe,
    view: Scene,
    /// By node, transforms and output. Evaluations that differ only by a shift or a warp share one.
    fields: BTreeMap<(usize, Vec<usize>, usize), Arc<BoundField>>,
}

impl<'a> Binder<'a> {
    pub fn new(recipe: &'a Recipe, view: Scene) -> Self {
        Self { recipe, view, fields: BTreeMap::new() }
    }

    pub fn program(&mut self, extract: &Extract) -> Result<BoundProgram> {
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
            let frame = Frame::new(steps, &graph.transforms, |number| lengths[&number]);
            evaluations.push(BoundEvaluation::new(frame, &self.view.grid.mapping, outputs));
        }
        let numbers =
            extract.numbers.iter().map(|&number| Ok((number, self.number(number)?))).collect::<Result<_>>()?;
        Ok(BoundProgram::new(extract, numbers, evaluations, self.view))
    }

    fn field(&mut self, evaluation: Evaluation, output: usize) -> Result<Arc<BoundField>> {
        let graph = &self.recipe.contents().graph;
        let key = (evaluation.node, Vec::from_iter(graph.transforms_to(evaluation.position)), output);
        if let Some(bound) = self.fields.get(&key) {
            return Ok(Arc::clone(bound));
        }
        let (written, transforms) = (&graph.field_nodes[evaluation.node], key.1.iter().map(|&n| graph.transforms[n]));
        let mut node = written.clone();
        if output != node.field.output_index() {
            node.field = node.field.set("output", written.field.info().outputs()[output])?;
        }
        let bound = BoundField::new(node, transforms.collect(), &self.view);
        let bound = bound.map_err(|error| self.recipe.blame(&written.label, error))?;
        Ok(Arc::clone(self.fields.entry(key).or_insert(bound.into())))
    }

    /// What a number is in this view.
    pub fn number(&mut self, number: Number) -> Result<f64> {
        let (view, evaluations) = (self.view, &self.recipe.contents().graph.evaluations);
        Ok(match number {
            Number::Constant(value) | Number::Knob { value, .. } => value,
            Number::Time => view.loop_seconds.map_or(view.time, |seconds| view.phase().frac_f64() * seconds),
            Number::Phase => view.phase().frac_f64(),
            Number::ThirdDerivative => unreachable!("a program that has it is refused"),
            Number::Pixels(count) => count * view.grid.step_cells,
            Number::Cell { axis } => 1.0 / view.grid.extent[axis].to_f64(),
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
        field.checked.is_flat(if self.view.is_volume { 3 } else { 2 }).then(|| {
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
        let reads_position = program.shape.terms.iter().any(|term| matches!(term, Term::Coordinate(_)));
        let cures: Option<Vec<_>> = program.fields().map(|field| Some((field, self.flatness(&field.bound)?))).collect();
        match cures.as_deref() {
            Some([(field, cure), ..]) if !reads_position => Err(self.recipe.blame(&field.bound.node.label, cure)),
            _ => Ok(()),
        }
    }

    pub fn notes(&self, program: &BoundProgram) -> Vec<String> {
        let mut notes = Vec::new();
        for field in self.fields.values() {
            let own = field.notes.iter().cloned().chain(self.flatness(field));
            notes.extend(own.map(|note| self.recipe.about(&field.node.label, note)));
        }
        // The outputs of one node each have its notes.
        let mut seen = std::collections::HashSet::new();
        notes.retain(|note| seen.insert(note.clone()));
        let reads = |wanted: Number| program.numbers.iter().any(|(number, _)| *number == wanted);
        let moves = reads(Number::Time) || reads(Number::Phase) || self.fields.values().any(|field| field.moves);
        match self.view.loop_seconds {
            Some(_) if !moves => {
                notes.push("nothing here moves, so every frame of the loop is the same: set evolve or a speed".into())
            }
            None if reads(Number::Phase) => {
                notes.push("phase stays 0, since there is no loop: give --loop a length".into())
            }
            _ => {}
        }
        notes
    }
}
