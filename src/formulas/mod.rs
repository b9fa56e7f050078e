//! The definition of every field: plain f64, one sample at a time, to be read beside `docs/fields.md`.
//!
//! The reference backend is these formulas with a tolerance. Planning uses them too, to find what an octave averages
//! and whether a map has a seam. They share with the fast backends only the hashes and the checked field.

mod border;
mod cellular;
mod fbm;
pub(crate) mod formula;
pub(crate) mod hex;
pub(crate) mod lattice;
pub(crate) mod slopes;
pub(crate) mod sum;
mod voronoi;
mod worley;
mod worley_q10;

use self::formula::Formula;
use crate::fields::{Params, with_family};

pub(crate) fn of(params: &Params) -> &dyn Formula {
    with_family!(params, family => family)
}

/// Distances, and sides of a crease, this close count as a tie that may go either way.
pub(crate) const TIE: f64 = 1e-5;

/// A value for each channel.
pub(crate) type Channels = [f64; 3];

pub(crate) fn scalar(value: f64) -> Channels {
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
