//! The fields: what each one's parameters are, and what they come to in a given view.
//!
//! Each family of fields has a file here that implements [`Family`](family::Family), and is named in `registry.rs`.

pub(crate) mod cell_search;
pub(crate) mod checked;
pub(crate) mod common;
mod distances;
pub(crate) mod family;
pub(crate) mod fbm;
mod field;
pub(crate) mod hex;
pub(crate) mod layers;
pub(crate) mod param;
pub(crate) mod part;
mod registry;
pub(crate) mod shader_code;
mod value;
pub(crate) mod voronoi;
pub(crate) mod worley;
pub(crate) mod worley_q10;

pub(crate) use self::field::find_param;
pub use self::field::{Field, FieldInfo};
pub use self::registry::fields;
pub(crate) use self::registry::{Params, with_family};
