//! What every field has once it has been checked against a view.

use super::common::{Hash, Octaves, Output};
use super::field::Field;
use super::layers::{FitContext, Layer};

#[derive(Clone, Debug)]
pub(crate) struct CheckedField {
    pub output: Output,
    pub hash: Hash,
    pub seed: i64,
    pub dims: usize,
    pub octaves: Octaves,
    /// Where each octave's lattice lies.
    pub layers: Vec<Layer>,
    /// The least and the most that a value can be, which integer files map to black and white.
    pub range: [f64; 2],
    /// What `range = "classic"` picks: round numbers that hold nearly all of a distance's values.
    pub classic_range: [f64; 2],
    /// What one octave averages, for band-limiting to fade toward. Zero unless an octave is faded.
    pub mean: [f64; 3],
    /// False if the output is made of its cells' random numbers alone, so that one cell of it is flat.
    pub has_shape: bool,
}

impl CheckedField {
    /// One octave, with the modern hash.
    pub fn new(field: &Field, context: &FitContext, layers: Vec<Layer>, range: [f64; 2]) -> Self {
        Self {
            output: field.choice("output"),
            hash: Hash::Modern,
            seed: context.view.seed,
            dims: context.dims(),
            octaves: Octaves::ONE,
            layers,
            range,
            classic_range: range,
            mean: [0.0; 3],
            has_shape: true,
        }
    }

    pub fn channels(&self) -> usize {
        self.output.channels(self.dims)
    }

    /// Whether it has one value everywhere along the first `axes` axes. That happens when it has no shape, and every
    /// octave repeats after one cell.
    pub fn is_flat(&self, axes: usize) -> bool {
        let is_one_cell = |layer: &Layer| layer.period[..axes].iter().all(|&cells| cells == 1);
        !self.has_shape
            && self.octaves.weights().zip(&self.layers).all(|(weight, layer)| weight == 0.0 || is_one_cell(layer))
    }
}

/// Σ weight · frequency, on the axis where that is largest: a gradient's size for a slope of 1 in each octave.
pub(crate) fn steepness(octaves: Octaves, layers: &[Layer], dims: usize) -> f64 {
    let along = |axis: usize| octaves.weights().zip(layers).map(|(w, layer)| w * layer.frequency[axis]).sum();
    (0..dims).map(along).fold(0.0, f64::max)
}
