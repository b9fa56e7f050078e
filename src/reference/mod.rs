//! The definition of every field and recipe: plain f64, one sample at a time, to be read beside `docs/fields.md`.
//! It shares with the fast backends only the hashes and the checked circuit, which places each octave's lattice.

mod border;
mod cellular;
mod circuit;
mod expected;
mod fbm;
mod field;
pub(crate) mod hex;
mod interval;
mod lattice;
#[cfg(test)]
mod tests;
mod voronoi;
mod worley;
mod worley_q10;

#[cfg(feature = "export")]
pub(crate) use self::circuit::bounds;
pub(crate) use self::circuit::{gap, miss, owner, render};
pub(crate) use self::expected::Miss;
pub(crate) use self::field::mean;

/// Distances, and sides of a crease, this close count as a tie that may go either way.
const TIE: f64 = 1e-5;

/// A value for each channel.
type Channels = [f64; 3];

/// One octave at one position, before its weight.
struct Octave {
    /// The value, then any others that a tie allows.
    values: Vec<Channels>,
    /// The cell, or hexagon, that the position belongs to.
    owner: Option<[i64; 3]>,
    /// How much the octave magnifies rounding in a gradient; for `edge`, the share of its tolerance that it needs here.
    sensitivity: f64,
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
