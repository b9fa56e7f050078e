//! A field checked against a view: what the reference evaluates, and what is lowered for the fast backends.

use super::common::{Hash, Octaves, Output};
use super::fbm::{Basis, Fbm};
use super::hex::Hex;
use super::layers::Layer;
use super::voronoi::Voronoi;
use super::worley::Worley;
use super::worley_q10::WorleyQ10;

/// The parameters that are one field's own.
#[derive(Clone, Debug)]
pub(crate) enum Spec {
    Worley(Worley),
    Voronoi(Voronoi),
    WorleyQ10(WorleyQ10),
    /// `fbm`, `perlin` and `simplex`.
    Fbm(Fbm),
    Hex(Hex),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub spec: Spec,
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
}

impl Node {
    pub fn channels(&self) -> usize {
        self.output.channels(self.dims)
    }

    /// Whether it has one value everywhere along the first `axes` axes. That happens when the output is made of its
    /// cells' random numbers alone, and every octave repeats after one cell.
    pub fn is_flat(&self, axes: usize) -> bool {
        let has_no_shape = match &self.spec {
            Spec::Fbm(fbm) => fbm.basis == Basis::Value,
            Spec::Worley(_) | Spec::Voronoi(_) => self.output == Output::Cell,
            Spec::WorleyQ10(_) | Spec::Hex(_) => false,
        };
        let is_one_cell = |layer: &Layer| layer.period[..axes].iter().all(|&cells| cells == 1);
        has_no_shape
            && self.octaves.weights().zip(&self.layers).all(|(weight, layer)| weight == 0.0 || is_one_cell(layer))
    }
}

/// Σ weight · frequency, on the axis where that is largest: a gradient's size for a slope of 1 in each octave.
pub(crate) fn steepness(octaves: Octaves, layers: &[Layer], dims: usize) -> f64 {
    let along = |axis: usize| octaves.weights().zip(layers).map(|(w, layer)| w * layer.frequency[axis]).sum();
    (0..dims).map(along).fold(0.0, f64::max)
}
