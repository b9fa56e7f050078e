//! Fits a recipe's field nodes to a view, and says what came of that.

use std::sync::Arc;

use super::Circuit;
use super::tap::Fitted;
use crate::error::{Result, show};
use crate::graph::{Number, PROBE_CELLS, Term};
use crate::recipe::Recipe;
use crate::view::Scene;

/// Each node is fitted when it is first needed, so that an unused one is never refused.
pub(super) struct Fitter<'a> {
    recipe: &'a Recipe,
    view: Scene,
    fitted: Vec<Option<Arc<Fitted>>>,
}

impl<'a> Fitter<'a> {
    pub fn new(recipe: &'a Recipe, view: Scene) -> Self {
        Self { recipe, view, fitted: vec![None; recipe.contents().graph.sources.len()] }
    }

    pub fn fit(&mut self, index: usize) -> Result<Arc<Fitted>> {
        if let Some(fitted) = &self.fitted[index] {
            return Ok(Arc::clone(fitted));
        }
        let source = &self.recipe.contents().graph.sources[index];
        let fitted = Fitted::new(source, &self.view).map_err(|error| self.recipe.blame(&source.label, error))?;
        Ok(Arc::clone(self.fitted[index].insert(fitted.into())))
    }

    /// What a number is in this view.
    pub fn number(&mut self, number: Number) -> Result<f64> {
        let view = &self.view;
        Ok(match number {
            Number::Constant(value) => value,
            Number::Time => view.loop_seconds.map_or(view.time, |seconds| view.phase().frac_f64() * seconds),
            Number::Phase => view.phase().frac_f64(),
            Number::Probe { axis } => PROBE_CELLS / view.grid.extent[axis].to_f64(),
            Number::RangeEnd { source, end } => self.fit(source)?.node.range[end],
            Number::ClassicRangeEnd { source, end } => self.fit(source)?.node.classic_range[end],
        })
    }

    /// If the view leaves a node one flat value: that, and what would cure it.
    fn flatness(&self, fitted: &Fitted) -> Option<String> {
        fitted.node.is_flat(if self.view.is_volume { 3 } else { 2 }).then(|| {
            // Rounded up to two decimals. A period is rounded to whole cells, so 1.5 of them are enough.
            let scale = (200.0 / fitted.source.frequency[0]).ceil() / 100.0;
            let cure = if self.view.seamless[0] && self.view.grid.extent[0].to_f64() < 0.75 * scale {
                format!("--scale {}", show(scale))
            } else {
                "period=2".into()
            };
            format!("the field repeats after one cell, which leaves it one flat value: use {cure} or more")
        })
    }

    /// Refuses a map that is made of flat fields alone.
    pub fn check_not_flat(&self, circuit: &Circuit) -> Result<()> {
        let reads_position = circuit.program.terms.iter().any(|term| matches!(term, Term::Coordinate(_)));
        let cures: Option<Vec<_>> = circuit.taps.iter().map(|tap| self.flatness(&tap.fitted)).collect();
        match cures.as_deref() {
            Some([first, ..]) if !reads_position => Err(self.recipe.blame(&circuit.taps[0].fitted.source.label, first)),
            _ => Ok(()),
        }
    }

    pub fn notes(&self, circuit: &Circuit) -> Vec<String> {
        let mut notes = Vec::new();
        for fitted in self.fitted.iter().flatten() {
            let own = fitted.notes.iter().cloned().chain(self.flatness(fitted));
            notes.extend(own.map(|note| self.recipe.about(&fitted.source.label, note)));
        }
        let reads = |wanted: Number| circuit.numbers.iter().any(|(number, _)| *number == wanted);
        let moves =
            reads(Number::Time) || reads(Number::Phase) || self.fitted.iter().flatten().any(|fitted| fitted.moves);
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
