//! `hex`, by definition, in the pointy tiling's axes.

use super::fbm::{Sloped, blend};
use super::formula::{Formula, Octave, Sensitivity, sampled_mean, usual_tolerance};
use super::lattice::LatticePosition;
use super::{Channels, TIE, scalar, unit};
use crate::fields::checked::CheckedField;
use crate::fields::common::{Fade, Hash, Output};
use crate::fields::hex::{FILL, Hex, VARY_CELLS};
use crate::fields::layers::SQRT_3;
use crate::fixed::{Fixed, wrap};
use crate::hash::{modern, sine};

/// A hexagon, seen from a position.
pub(crate) struct Hexagon {
    /// 0 or 1.
    lattice: i64,
    index: [i64; 2],
    /// The position less the centre.
    local: [f64; 2],
}

impl Hexagon {
    /// The axial id, on a tiling whose indices repeat with this period.
    pub fn id(&self, period: [u64; 2]) -> [i64; 2] {
        let [i, j] = [0, 1].map(|axis| wrap(self.index[axis], period[axis]));
        [i - j, 2 * j + self.lattice]
    }

    fn distance(&self) -> f64 {
        (self.local[0].powi(2) + self.local[1].powi(2)).sqrt()
    }
}

/// The hexagon that owns (x, y / √3), then any that tie with it.
pub(crate) fn nearest(position: [Fixed; 2]) -> Vec<Hexagon> {
    let mut hexagons = Vec::new();
    for beside in [0, -1, 1] {
        for (lattice, shift) in [(0, Fixed::HALF), (1, Fixed::ZERO)] {
            let [x, v] = position.map(|at| at + shift);
            let local = [x.frac_f64() - 0.5 - beside as f64, (v.frac_f64() - 0.5) * SQRT_3];
            hexagons.push(Hexagon { lattice, index: [x.cell() + beside, v.cell()], local });
        }
    }
    hexagons.sort_by(|a, b| a.distance().total_cmp(&b.distance()));
    let least = hexagons[0].distance();
    hexagons.retain(|hexagon| hexagon.distance() <= least + TIE);
    hexagons
}

impl Formula for Hex {
    fn octave(&self, field: &CheckedField, at: &LatticePosition) -> Octave {
        let hexagons = nearest(self.orientation.swap([at.position[0], at.position[1]]));
        let period = self.orientation.swap([at.layer.period[0], at.layer.period[1]]);
        let values = hexagons.iter().map(|hexagon| value(field, self, hexagon.id(period), hexagon.local)).collect();
        let [q, r] = hexagons[0].id([0; 2]);
        let on_outline = (edge(hexagons[0].local) - self.line_width / 2.0).abs() <= self.step_cells / 2.0 + TIE;
        let sensitivity = if field.output == Output::Color { f64::from(on_outline) } else { 1.0 };
        Octave { owner: Some([q, r, 0]), sensitivity, ..Octave::new(values) }
    }

    fn tolerance(&self, field: &CheckedField, pixel: Sensitivity) -> f64 {
        if field.output == Output::Color {
            2e-3 + pixel.weighted * 2e-7 / self.step_cells
        } else {
            usual_tolerance(pixel)
        }
    }

    /// Of sharp outlines, around a fill that is at its own mean.
    fn mean(&self, field: &CheckedField) -> Channels {
        let mut typical = Self { step_cells: 1e-9, ..self.clone() };
        typical.fill.iter_mut().for_each(|layer| layer.visibility = 0.0);
        sampled_mean(&typical, field)
    }
}

fn edge(local: [f64; 2]) -> f64 {
    let (lq, lr) = (local[0], SQRT_3 / 2.0 * local[1] - local[0] / 2.0);
    0.5 - lq.abs().max(lr.abs()).max((lq + lr).abs())
}

fn value(field: &CheckedField, hex: &Hex, [q, r]: [i64; 2], local: [f64; 2]) -> Channels {
    let edge = edge(local);
    let [hue, vividness] = match field.hash {
        Hash::Classic => [sine(q, r, field.seed), sine(q + 17, r + 31, field.seed)],
        Hash::Modern => [0, 1].map(|n| modern::stream(modern::key(&[q, r], modern::octave_seed(field.seed, 0)), n)),
    }
    .map(unit);
    match field.output {
        Output::Edge => scalar(edge),
        Output::Cell => scalar(hue),
        Output::Noise => scalar(noise(field, hex, [q, r], local)),
        Output::Color => {
            let (saturation, brightness) = (0.45 + 0.4 * vividness, 0.25 + 0.75 * noise(field, hex, [q, r], local));
            let inside = ((edge - hex.line_width / 2.0) / hex.step_cells + 0.5).clamp(0.0, 1.0);
            [5.0, 3.0, 1.0].map(|n| {
                let sector = (n + 6.0 * hue) % 6.0;
                brightness * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0)) * inside
            })
        }
        other => unreachable!("hex has no output {other}"),
    }
}

fn noise(field: &CheckedField, hex: &Hex, id: [i64; 2], local: [f64; 2]) -> f64 {
    let mut sum = 0.0;
    for (k, (weight, layer)) in FILL.weights().zip(&hex.fill).enumerate() {
        let [x, y] =
            [0, 1].map(|a| Fixed::from_f64(local[a] * hex.noise_scale).scaled(layer.factor[a]) + layer.shift[a]);
        // The hexagons themselves take the modern seed of octave 0.
        let at = LatticePosition::new(field, layer, k + 1, [x, y, Fixed::ZERO]);
        let value = blend(&at, Fade::Cubic, |offset, _| {
            let moved = |axis: usize| if hex.vary { id[axis].wrapping_mul(VARY_CELLS[axis] << k) } else { 0 };
            let [x, y] = [0, 1].map(|axis| at.wrapped(offset)[axis].wrapping_add(moved(axis)));
            Sloped::flat(unit(match field.hash {
                Hash::Classic => sine(x, y, field.seed.wrapping_add(k as i64)),
                Hash::Modern => modern::stream(modern::key(&[x, y], at.modern_seed), 0),
            }))
        });
        sum += weight * (0.5 + layer.visibility * (value.value - 0.5));
    }
    sum / FILL.total()
}
