//! `voronoi`, by definition.

use std::f64::consts::TAU;

use super::cellular::{for_each_owner, sites};
use super::formula::{Formula, Octave, Sensitivity, sampled_mean, usual_tolerance};
use super::lattice::LatticePosition;
use super::{Channels, scalar, smoothstep, unit};
use crate::fields::checked::CheckedField;
use crate::fields::common::{Hash, Metric, Output, Search};
use crate::fields::voronoi::Voronoi;
use crate::hash::{modern, sine};

impl Formula for Voronoi {
    fn octave(&self, field: &CheckedField, at: &LatticePosition) -> Octave {
        // Streams 0 and 1 place the point, and stream 2 is the hue.
        let random = |offset: [i64; 3], stream: usize| {
            let ([x, y, _], [dx, dy]) = (at.wrapped(offset), [[0, 0], [17, 31], [53, 97]][stream]);
            unit(match field.hash {
                Hash::Classic => sine(x + dx, y + dy, field.seed),
                Hash::Modern => modern::stream(at.key(offset), stream as u32),
            })
        };
        let (sin, cos) = libm::sincos(self.angle);
        let to_point = |offset: [i64; 3]| {
            let [ox, oy] = [0, 1].map(|stream| self.jitter * (random(offset, stream) - 0.5));
            let [x, y] = [0, 1].map(|axis| offset[axis] as f64 + 0.5 - at.frac()[axis]);
            [x + ox * cos - oy * sin, y + ox * sin + oy * cos, 0.0]
        };
        let sites = sites(at, self.search, Metric::Euclidean, to_point, |sites| sites[1].distance);
        let (f1, f2) = (sites[0].distance, sites[1].distance);
        let edge = if self.search == Search::Classic { (f2 - f1).min(1.0) } else { f2 - f1 };

        let octave = for_each_owner(at, &sites, |owner| {
            let hue = random(owner.offset, 2);
            [match field.output {
                Output::F1 => scalar(f1),
                Output::F2 => scalar(f2),
                Output::Edge => scalar(edge),
                Output::Cell => scalar(hue),
                Output::Color => {
                    let shade = if self.edge_width == 0.0 { 1.0 } else { smoothstep(edge / self.edge_width) };
                    [0, 1, 2].map(|channel| {
                        let [a, b, c, d] = self.palette.map(|row| row[channel]);
                        (a + b * libm::cos(TAU * (c * (hue + self.palette_offset) + d))).clamp(0.0, 1.0) * shade
                    })
                }
                other => unreachable!("voronoi has no output {other}"),
            }]
        });
        // On the dark edge, the slope is the palette's colour, with its error, over the edge's width.
        let [_, swing, frequency, _] = self.palette.map(|row| row.iter().fold(0.0, |most, part| part.abs().max(most)));
        let is_on_edge = field.output == Output::Color && edge < self.edge_width;
        let slope_sensitivity = if is_on_edge { 1.0 + swing * (2.0 + frequency / 2.0) / self.edge_width } else { 1.0 };
        Octave { slope_sensitivity, ..octave }
    }

    fn tolerance(&self, field: &CheckedField, pixel: Sensitivity) -> f64 {
        if field.output == Output::Color { 2e-3 } else { usual_tolerance(pixel) }
    }

    fn mean(&self, field: &CheckedField) -> Channels {
        sampled_mean(&Self { angle: 0.0, ..*self }, field)
    }
}
