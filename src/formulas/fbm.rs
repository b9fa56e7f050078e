//! `fbm`, `perlin` and `simplex`, by definition. One octave runs from −½ to ½ here, whatever the basis.

use std::f64::consts::TAU;

use super::formula::{Formula, Octave, Total, sampled_mean};
use super::lattice::LatticePosition;
use super::{Channels, TIE, dot, scalar, unit};
use crate::fields::checked::CheckedField;
use crate::fields::common::{Fade, Fractal, Hash, Output};
use crate::fields::fbm::{Basis, Fbm, SIMPLEX_RADIUS_SQUARED};
use crate::fields::layers::SQRT_3;
use crate::fixed::Fixed;
use crate::hash::{mix64, modern};

/// A value, with its derivative along each axis of the lattice.
#[derive(Clone, Copy, Default)]
pub(super) struct Sloped {
    pub value: f64,
    pub slope: [f64; 3],
}

impl Sloped {
    pub fn flat(value: f64) -> Self {
        Self { value, slope: [0.0; 3] }
    }

    fn ramp(gradient: [f64; 3], from_point: [f64; 3]) -> Self {
        Self { value: dot(gradient, from_point), slope: gradient }
    }

    fn add_product(self, a: Self, b: Self) -> Self {
        let slope = [0, 1, 2].map(|axis| self.slope[axis] + a.value * b.slope[axis] + a.slope[axis] * b.value);
        Self { value: self.value + a.value * b.value, slope }
    }
}

impl Fbm {
    /// An octave before any fold.
    fn noise(&self, field: &CheckedField, at: &LatticePosition) -> Sloped {
        let noise = match self.basis {
            Basis::Value => blend(at, self.fade, |offset, _| Sloped::flat(lattice_value(field, at, offset) - 0.5)),
            Basis::Perlin => blend(at, self.fade, |offset, from| Sloped::ramp(gradient(at, offset, 0), from)),
            Basis::Simplex => simplex(at),
        };
        Sloped::default().add_product(noise, Sloped::flat(0.5 / self.basis.bound(field.dims)))
    }

    /// The tolerance counts an octave's weight once, though a signed sum doubles it.
    fn with_sensitivity(&self, values: Vec<Channels>) -> Octave {
        let sensitivity = if self.basis == Basis::Value { 1.0 } else { 0.5 };
        Octave { values, owner: None, sensitivity, slope_sensitivity: sensitivity }
    }
}

impl Formula for Fbm {
    fn octave(&self, field: &CheckedField, at: &LatticePosition) -> Octave {
        let value = self.noise(field, at).value;
        self.with_sensitivity(vec![scalar(match self.fractal {
            Fractal::Plain => value,
            Fractal::Ridged => 0.5 - 2.0 * value.abs(),
            Fractal::Billow => 2.0 * value.abs() - 0.5,
        })])
    }

    fn slopes(&self, field: &CheckedField, at: &LatticePosition) -> Option<Octave> {
        let noise = self.noise(field, at);
        let side = if noise.value < 0.0 { -2.0 } else { 2.0 };
        let steepening = match self.fractal {
            Fractal::Plain => 1.0,
            Fractal::Ridged => -side,
            Fractal::Billow => side,
        };
        let sides = if self.fractal != Fractal::Plain && noise.value.abs() <= TIE { &[1.0, -1.0][..] } else { &[1.0] };
        let slopes =
            |side: &f64| [0, 1, 2].map(|axis| side * steepening * noise.slope[axis] * at.layer.frequency[axis]);
        Some(self.with_sensitivity(sides.iter().map(slopes).collect()))
    }

    fn total(&self, field: &CheckedField) -> Total {
        let weights = field.octaves.total();
        let (offset, scale) = match (field.output, self.basis) {
            (Output::Value, _) => (0.5, self.contrast / weights),
            (Output::Sum, Basis::Value) => (weights / 2.0, 1.0),
            (_, Basis::Value) => (0.0, 1.0),
            _ => (0.0, 2.0),
        };
        Total { offset, scale, is_clamped: field.output == Output::Value }
    }

    fn mean(&self, field: &CheckedField) -> Channels {
        if self.fractal == Fractal::Plain { [0.0; 3] } else { sampled_mean(self, field) }
    }
}

fn lattice_value(field: &CheckedField, at: &LatticePosition, offset: [i64; 3]) -> f64 {
    let [x, y, _] = at.wrapped(offset);
    match field.hash {
        Hash::Classic => unit(mix64(x, y, field.seed)[0]),
        Hash::Modern => at.evolved(offset, |key| scalar(unit(modern::stream(key, 0))))[0],
    }
}

/// A unit vector, uniform over the circle or the sphere.
fn gradient(at: &LatticePosition, offset: [i64; 3], stream: u32) -> [f64; 3] {
    at.evolved(offset, |key| {
        let bits = modern::stream(key, stream);
        let (turns, z) = match at.dims {
            2 => (unit(bits), 0.0),
            _ => (unit(bits & 0xFFFF_0000), (f64::from(bits & 0xFFFF) + 0.5) / 32768.0 - 1.0),
        };
        let ((sin, cos), radius) = (libm::sincos(TAU * turns), (1.0 - z * z).sqrt());
        [radius * cos, radius * sin, z]
    })
}

/// Blends what the corners of the position's cell give, each from its offset and the vector from it to the position.
pub(super) fn blend(at: &LatticePosition, fade: Fade, corner: impl Fn([i64; 3], [f64; 3]) -> Sloped) -> Sloped {
    let frac = at.frac();
    at.offsets(0, 1).fold(Sloped::default(), |sum, offset| {
        let weight = (0..at.dims).fold(Sloped::flat(1.0), |weight, axis| {
            let t = frac[axis];
            let (eased, rate) = match fade {
                Fade::Cubic => (t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t)),
                Fade::Quintic => (t * t * t * (t * (6.0 * t - 15.0) + 10.0), 30.0 * (t * (1.0 - t)).powi(2)),
            };
            let mut along = Sloped::default();
            (along.value, along.slope[axis]) = if offset[axis] == 1 { (eased, rate) } else { (1.0 - eased, -rate) };
            Sloped::default().add_product(weight, along)
        });
        sum.add_product(weight, corner(offset, [0, 1, 2].map(|axis| frac[axis] - offset[axis] as f64)))
    })
}

/// Sums the kernels of two lattices, one at the whole positions and one half a cell along every axis.
/// Together they are the triangular lattice in 2D, where cells are √3 tall, and the body-centred cubic one in 3D.
fn simplex(at: &LatticePosition) -> Sloped {
    let cell_size = if at.dims == 2 { [1.0, SQRT_3, 0.0] } else { [1.0; 3] };
    let mut sum = Sloped::default();
    for (lattice, shift) in [(0, Fixed::ZERO), (1, Fixed::HALF)] {
        let at = LatticePosition { position: at.position.map(|along| along - shift), ..*at };
        for offset in at.offsets(0, 1) {
            let from = [0, 1, 2].map(|axis| (at.frac()[axis] - offset[axis] as f64) * cell_size[axis]);
            let t = (SIMPLEX_RADIUS_SQUARED - dot(from, from)).max(0.0);
            let falloff = Sloped { value: t * t * t * t, slope: from.map(|d| -8.0 * t * t * t * d) };
            sum = sum.add_product(falloff, Sloped::ramp(gradient(&at, offset, lattice), from));
        }
    }
    sum
}
