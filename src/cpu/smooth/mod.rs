//! Value, Perlin and simplex noise.

pub(super) mod blend;
mod corners;
pub(super) mod fbm;
pub(super) mod lattice;
mod points;
mod simplex;
pub(super) mod sweep;
