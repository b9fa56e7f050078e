//! `voronoi`, by definition.

use std::f64::consts::TAU;

use super::cellular::{for_each_owner, sites};
use super::lattice::Spot;
use super::{Octave, scalar, smoothstep, unit};
use crate::fields::common::{Hash, Metric, Output, Search};
use crate::fields::node::Node;
use crate::fields::voronoi::Voronoi;
use crate::hash::{modern, sine};

pub(super) fn octave(node: &Node, voronoi: &Voronoi, spot: &Spot) -> Octave {
    // Streams 0 and 1 place the point, and stream 2 is the hue.
    let random = |offset: [i64; 3], stream: usize| {
        let ([x, y, _], [dx, dy]) = (spot.wrapped(offset), [[0, 0], [17, 31], [53, 97]][stream]);
        unit(match node.hash {
            Hash::Classic => sine(x + dx, y + dy, node.seed),
            Hash::Modern => modern::stream(spot.key(offset), stream as u32),
        })
    };
    let (sin, cos) = libm::sincos(voronoi.angle);
    let to_point = |offset: [i64; 3]| {
        let [ox, oy] = [0, 1].map(|stream| voronoi.jitter * (random(offset, stream) - 0.5));
        let [x, y] = [0, 1].map(|axis| offset[axis] as f64 + 0.5 - spot.frac()[axis]);
        [x + ox * cos - oy * sin, y + ox * sin + oy * cos, 0.0]
    };
    let sites = sites(spot, voronoi.search, Metric::Euclidean, to_point, |sites| sites[1].distance);
    let (f1, f2) = (sites[0].distance, sites[1].distance);
    let edge = if voronoi.search == Search::Classic { (f2 - f1).min(1.0) } else { f2 - f1 };

    for_each_owner(spot, &sites, |owner| {
        let hue = random(owner.offset, 2);
        [match node.output {
            Output::F1 => scalar(f1),
            Output::F2 => scalar(f2),
            Output::Edge => scalar(edge),
            Output::Cell => scalar(hue),
            _ => {
                let shade = if voronoi.edge_width == 0.0 { 1.0 } else { smoothstep(edge / voronoi.edge_width) };
                [0, 1, 2].map(|channel| {
                    let [a, b, c, d] = voronoi.palette.map(|row| row[channel]);
                    (a + b * libm::cos(TAU * (c * (hue + voronoi.palette_offset) + d))).clamp(0.0, 1.0) * shade
                })
            }
        }]
    })
}
