//! What defines a family of fields.

use super::Channels;
use super::lattice::LatticePosition;
use crate::fields::checked::CheckedField;
use crate::fields::common::Output;
use crate::fixed::Fixed;

pub(crate) trait Formula {
    /// One octave at one position, before its weight.
    fn octave(&self, field: &CheckedField, at: &LatticePosition) -> Octave;

    /// Its slope along each axis, per cell of the node, where differences of `octave` would not find it well enough.
    fn slopes(&self, _: &CheckedField, _: &LatticePosition) -> Option<Octave> {
        None
    }

    /// How the octaves add up to the output.
    fn total(&self, field: &CheckedField) -> Total {
        Total { offset: 0.0, scale: 1.0 / field.octaves.total(), is_clamped: false }
    }

    /// The largest error that a backend may make at a pixel, as a share of max(1, |value|).
    fn tolerance(&self, _: &CheckedField, pixel: Sensitivity) -> f64 {
        usual_tolerance(pixel)
    }

    /// What one octave averages, for band-limiting to fade toward. It must not depend on the seed, the place or the time.
    fn mean(&self, field: &CheckedField) -> Channels {
        sampled_mean(self, field)
    }
}

pub(crate) struct Octave {
    /// The value, then any others that a tie allows.
    pub values: Vec<Channels>,
    /// The cell, or hexagon, that the position belongs to.
    pub owner: Option<[i64; 3]>,
    /// Usually 1. For an output whose tolerance is wide only in places, the share of that which it needs here.
    pub sensitivity: f64,
    /// Usually 1. How much its slopes magnify rounding here.
    pub slope_sensitivity: f64,
}

impl Octave {
    pub fn new(values: Vec<Channels>) -> Self {
        Self { values, owner: None, sensitivity: 1.0, slope_sensitivity: 1.0 }
    }
}

/// The output is offset + scale · Σ weight · octave, and then may be clamped to between 0 and 1.
pub(crate) struct Total {
    pub offset: f64,
    pub scale: f64,
    pub is_clamped: bool,
}

/// The octaves' sensitivities at one pixel.
#[derive(Clone, Copy)]
pub(crate) struct Sensitivity {
    /// Their sum, weighted as the octaves are.
    pub weighted: f64,
    /// Whether a recipe goes on to use the value, and so may magnify its error.
    pub is_in_recipe: bool,
}

pub(super) const TOLERANCE: f64 = 1e-5;

/// In a recipe, a field gets only what its weights need.
pub(super) fn usual_tolerance(pixel: Sensitivity) -> f64 {
    if pixel.is_in_recipe { (2e-6 * pixel.weighted.max(1.0)).min(TOLERANCE) } else { TOLERANCE }
}

/// The mean over a fixed set of samples. A vector averages zero, by symmetry.
pub(super) fn sampled_mean(formula: &(impl Formula + ?Sized), field: &CheckedField) -> Channels {
    const SAMPLES: i64 = 4096;
    // The R3 low-discrepancy sequence spreads the fractions evenly; each sample has cells of its own.
    const STRIDE: [Fixed; 3] = [
        Fixed::new(7, 0xD1B5_4A32_D192_ED03),
        Fixed::new(11, 0xABC9_8388_FB8F_AC03),
        Fixed::new(13, 0x8CB9_2BA7_2F3D_8DD7),
    ];
    let mut mean = [0.0; 3];
    if matches!(field.output, Output::Gradient | Output::ToPoint) {
        return mean;
    }
    let mut typical = CheckedField { seed: 0, ..field.clone() };
    typical.layers[0].period = [0; 3];
    if let Some(clock) = &mut typical.layers[0].clock {
        (clock.keyframes, clock.period, clock.sweep) = (Fixed::ZERO, 0, 1.0);
    }
    for n in 1..=SAMPLES {
        let at = LatticePosition::new(&typical, &typical.layers[0], 0, STRIDE.map(|stride| stride.times(n)));
        let value = formula.octave(&typical, &at).values[0];
        (0..3).for_each(|c| mean[c] += value[c] / SAMPLES as f64);
    }
    mean
}
