//! The cellular fields. Each gives its points and its outputs (`field.rs`), and they share the search for the nearest.

mod band;
mod border;
pub(super) mod f1;
pub(super) mod field;
mod kernel;
mod nearest;
mod points;
mod prune;
mod search;
mod shortlist;
mod slopes;
mod voronoi;
mod worley;
mod worley_q10;
