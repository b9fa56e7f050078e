//! One field at one position: its octaves, summed, with their tolerance.

use super::expected::{Expected, Term};
use super::interval::{Interval, ROUNDING};
use super::lattice::Spot;
use super::{Channels, Octave, fbm, hex, voronoi, worley, worley_q10};
use crate::fields::common::{Fractal, Output};
use crate::fields::node::{Node, Spec};
use crate::fixed::Fixed;
use crate::tape::MAX_WARP_CELLS;
use crate::view::Mapping;

/// How far the position is moved along each of the node's axes, in its cells.
pub(super) type Warp = [Interval; 3];

fn octave(node: &Node, spot: &Spot) -> Octave {
    match &node.spec {
        Spec::Worley(worley) => worley::octave(node, worley, spot),
        Spec::Voronoi(voronoi) => voronoi::octave(node, voronoi, spot),
        Spec::WorleyQ10(q10) => worley_q10::octave(node, q10, spot),
        Spec::Fbm(fbm) => fbm::octave(node, fbm, spot),
        Spec::Hex(hex) => hex::octave(node, hex, spot),
    }
}

pub(super) fn spot<'a>(node: &'a Node, mapping: &Mapping, pixel: [i64; 3], k: usize) -> Spot<'a> {
    Spot::new(node, &node.layers[k], k, node.layers[k].place(mapping).at(pixel))
}

fn moved<'a>(spot: &Spot<'a>, by: [f64; 3]) -> Spot<'a> {
    let limit = f64::from(MAX_WARP_CELLS);
    let along = |axis: usize| Fixed::from_f64(if axis < spot.dims { by[axis].clamp(-limit, limit) } else { 0.0 });
    Spot { position: [0, 1, 2].map(|axis| spot.position[axis] + along(axis)), ..*spot }
}

/// An octave under a warp. With `nudges`, its further values bound what the warp's own error could make of it.
fn warped(node: &Node, spot: &Spot, warp: Warp, nudges: bool) -> Octave {
    let on_lattice = [0, 1, 2].map(|axis| {
        let (Interval { value, low, high }, factor) = (warp[axis], spot.layer.factor[axis].to_f64());
        let moved = Interval { value: value * factor, low: low * factor, high: high * factor };
        moved.widened(ROUNDING * moved.magnitude() + 1e-9)
    });
    let mut middle = octave(node, &moved(spot, on_lattice.map(|by| by.value)));
    if !nudges {
        return middle;
    }
    let (value, width) =
        (middle.values[0], on_lattice[..node.dims].iter().fold(0.0, |most, by| f64::max(most, by.high - by.low)));
    let span =
        if node.output == Output::Gradient { 32.0 * top_frequency(spot) } else { 4.0 * node.classic_range[1].max(1.0) };
    // The corners of a small box bound what is in it. A larger one can hide a crest, and a large one anything.
    let mut radius = [if width > 0.25 { span } else { span * width * width }; 3];
    for corner in (0..1 << node.dims).filter(|_| width <= 0.25) {
        let by =
            [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { on_lattice[axis].low } else { on_lattice[axis].high });
        for other in octave(node, &moved(spot, by)).values {
            radius = [0, 1, 2].map(|c| radius[c].max((other[c] - value[c]).abs() + span * width * width));
        }
    }
    middle.values.extend([-1.0, 1.0].map(|sign| [0, 1, 2].map(|c| value[c] + sign * radius[c])));
    middle
}

fn top_frequency(spot: &Spot) -> f64 {
    spot.layer.frequency[..spot.dims].iter().fold(0.0, |most, &next| next.max(most))
}

/// What a pixel should be, and how near a backend must come.
pub(super) fn expect(node: &Node, mapping: &Mapping, pixel: [i64; 3], warp: Option<Warp>, nudges: bool) -> Expected {
    // The result is offset + scale · Σ weight · octave.
    let (offset, scale, clamped) = match &node.spec {
        Spec::Fbm(fbm) => fbm::finish(node, fbm),
        _ => (0.0, 1.0 / node.octaves.total(), false),
    };
    let mut expected = Expected::new([offset; 3], clamped, node.channels());
    let (mut steepness, mut share) = (0.0, 0.0);
    for (k, (weight, layer)) in node.octaves.weights().zip(&node.layers).enumerate() {
        let spot = spot(node, mapping, pixel, k);
        let Octave { values, sensitivity, .. } =
            warp.map_or_else(|| octave(node, &spot), |warp| warped(node, &spot, warp, nudges));
        let weigh = |value: Channels| {
            [0, 1, 2].map(|c| scale * weight * (node.mean[c] + layer.visibility * (value[c] - node.mean[c])))
        };
        expected.terms.push(Term(values.into_iter().map(weigh).collect()));
        steepness += scale * weight * top_frequency(&spot) * sensitivity;
        share += scale * weight * sensitivity;
    }
    expected.tolerance = match (&node.spec, node.output) {
        (Spec::WorleyQ10(_), _) => 0.0,
        // A recipe may magnify it, so there it gets only what this pixel needs.
        (Spec::Worley(_), Output::Edge) if nudges => (1e-5 + 4e-3 * share).min(2e-3),
        (Spec::Worley(_), Output::Edge) | (Spec::Voronoi(_), Output::Color) => 2e-3,
        (Spec::Hex(hex), Output::Color) => 2e-3 + 2e-7 / hex.step_cells,
        (_, Output::Gradient) => 1e-5 * steepness,
        _ => 1e-5,
    };
    expected
}

/// The cell whose point is nearest in the first octave, or the hexagon's axial id.
pub(super) fn owner(node: &Node, mapping: &Mapping, pixel: [i64; 3]) -> Option<[i64; 3]> {
    octave(node, &spot(node, mapping, pixel, 0)).owner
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
