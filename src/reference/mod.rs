//! The definition of every field: plain f64, one sample at a time, to be read beside `docs/fields.md`.
//! It shares with the fast backends only the hashes and the checked node, which places each octave's lattice.

mod border;
mod cellular;
mod expected;
mod fbm;
pub(crate) mod hex;
mod lattice;
#[cfg(test)]
mod tests;
mod voronoi;
mod worley;
mod worley_q10;

use rayon::prelude::*;

pub(crate) use self::expected::Expected;
use self::expected::Term;
use self::lattice::Spot;
use crate::fields::common::{Fractal, Output};
use crate::fields::node::{Node, Spec};
use crate::fixed::Fixed;
use crate::view::{Grid, Region};

/// Distances, and sides of a crease, this close count as a tie that may go either way.
const TIE: f64 = 1e-5;

/// A value for each channel.
pub(crate) type Channels = [f64; 3];

/// One octave at one position, before its weight.
struct Octave {
    /// The value, then any others that a tie allows.
    values: Vec<Channels>,
    /// The cell, or hexagon, that the position belongs to.
    owner: Option<[i64; 3]>,
    /// How much the octave magnifies rounding in a gradient.
    sensitivity: f64,
}

fn octave(node: &Node, spot: &Spot) -> Octave {
    match &node.spec {
        Spec::Worley(worley) => worley::octave(node, worley, spot),
        Spec::Voronoi(voronoi) => voronoi::octave(node, voronoi, spot),
        Spec::WorleyQ10(q10) => worley_q10::octave(node, q10, spot),
        Spec::Fbm(fbm) => fbm::octave(node, fbm, spot),
        Spec::Hex(hex) => hex::octave(node, hex, spot),
    }
}

fn spot<'a>(node: &'a Node, grid: &Grid, pixel: [u32; 3], k: usize) -> Spot<'a> {
    let axes = node.layers[k].place(&grid.axes);
    Spot::new(node, &node.layers[k], k, [0, 1, 2].map(|axis| axes[axis].at(pixel[axis])))
}

/// What a pixel should be, and how near a backend must come.
pub(crate) fn expect(node: &Node, grid: &Grid, pixel: [u32; 3]) -> Expected {
    // The result is offset + scale · Σ weight · octave.
    let (offset, scale, clamped) = match &node.spec {
        Spec::Fbm(fbm) => fbm::finish(node, fbm),
        _ => (0.0, 1.0 / node.octaves.total(), false),
    };
    let mut expected = Expected::new([offset; 3], clamped, node.channels());
    let mut steepness = 0.0;
    for (k, (weight, layer)) in node.octaves.weights().zip(&node.layers).enumerate() {
        let Octave { values, sensitivity, .. } = octave(node, &spot(node, grid, pixel, k));
        let weigh = |value: Channels| {
            [0, 1, 2].map(|c| scale * weight * (node.mean[c] + layer.visibility * (value[c] - node.mean[c])))
        };
        expected.terms.push(Term(values.into_iter().map(weigh).collect()));
        steepness += scale * weight * layer.frequency[..node.dims].iter().fold(0.0, |a, &b| b.max(a)) * sensitivity;
    }
    expected.tolerance = match (&node.spec, node.output) {
        (Spec::WorleyQ10(_), _) => 0.0,
        (Spec::Worley(_), Output::Edge) | (Spec::Voronoi(_), Output::Color) => 2e-3,
        (Spec::Hex(hex), Output::Color) => 2e-3 + 2e-7 / hex.step_cells,
        (_, Output::Gradient) => 1e-5 * steepness,
        _ => 1e-5,
    };
    expected
}

/// The cell whose point is nearest in the first octave, or the hexagon's axial id.
pub(crate) fn owner(node: &Node, grid: &Grid, pixel: [u32; 3]) -> Option<[i64; 3]> {
    octave(node, &spot(node, grid, pixel, 0)).owner
}

pub(crate) fn render(node: &Node, grid: &Grid, region: Region, values: &mut [f32]) {
    values.par_chunks_mut(node.channels()).enumerate().for_each(|(n, pixel)| {
        let value = expect(node, grid, region.pixel(n)).value();
        pixel.iter_mut().zip(value).for_each(|(out, value)| *out = value as f32);
    });
}

/// What one octave averages: exactly where symmetry tells, and otherwise over a fixed set of samples.
/// It does not depend on the seed, the place or the time.
pub(crate) fn mean(node: &Node) -> Channels {
    const SAMPLES: i64 = 4096;
    // The R3 low-discrepancy sequence spreads the fractions evenly; each sample has cells of its own.
    const STRIDE: [Fixed; 3] = [
        Fixed::new(7, 0xD1B5_4A32_D192_ED03),
        Fixed::new(11, 0xABC9_8388_FB8F_AC03),
        Fixed::new(13, 0x8CB9_2BA7_2F3D_8DD7),
    ];
    let mut typical = Node { seed: 0, ..node.clone() };
    typical.layers[0].period = [0; 3];
    if let Some(clock) = &mut typical.layers[0].clock {
        (clock.keyframes, clock.period) = (Fixed::ZERO, 0);
    }
    match &mut typical.spec {
        _ if matches!(node.output, Output::Gradient | Output::ToPoint) => return [0.0; 3],
        Spec::Fbm(fbm) if fbm.fractal == Fractal::Plain => return [0.0; 3],
        Spec::Voronoi(voronoi) => voronoi.angle = 0.0,
        Spec::Hex(hex) => {
            hex.step_cells = 1e-9;
            hex.fill.iter_mut().for_each(|layer| layer.visibility = 0.0);
        }
        _ => {}
    }
    let mut mean = [0.0; 3];
    for n in 1..=SAMPLES {
        let spot = Spot::new(&typical, &typical.layers[0], 0, STRIDE.map(|stride| stride.times(n)));
        let value = octave(&typical, &spot).values[0];
        (0..3).for_each(|c| mean[c] += value[c] / SAMPLES as f64);
    }
    if matches!(node.spec, Spec::WorleyQ10(_)) { mean.map(crate::fields::worley_q10::quantise) } else { mean }
}

fn scalar(value: f64) -> Channels {
    [value, 0.0, 0.0]
}

/// A hash's stream as a number from 0 to 1.
fn unit(stream: u32) -> f64 {
    f64::from(stream) / 4_294_967_296.0
}

fn smoothstep(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
