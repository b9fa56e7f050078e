//! What a family of fields must say about itself. A family is one field, or a few that share their code.

use super::checked::CheckedField;
use super::field::{Field, FieldInfo};
use super::layers::{FitContext, Layer};
use super::part::Part;
use super::shader_code::{ShaderCode, Uniform};
use crate::error::Result;
use crate::view::Mapping;

/// The type holds the checked parameters that are the family's own.
pub(crate) trait Family: Sized {
    /// Each field's name and parameters. The first parameter is `output`.
    const FIELDS: &[FieldInfo];

    /// Reads the parameters of one of those fields, and places its octaves in the view.
    fn check(field: &Field, context: &mut FitContext) -> Result<(Self, CheckedField)>;

    /// Its WGSL. This must not depend on any number that a user can change, or each change would compile a kernel.
    fn shader_code(&self, field: &CheckedField, part: Part) -> ShaderCode;

    /// The numbers that its WGSL reads, each as `numbers.NAME`.
    fn shader_numbers(&self, field: &CheckedField) -> Vec<(&'static str, Uniform)>;

    /// How the CPU and the GPU add up its octaves.
    fn lowering(&self, field: &CheckedField) -> Lowering {
        Lowering::weighted_mean(field)
    }
}

/// The CPU and the GPU compute every field as bias + scale · Σ weight · octave.
pub(crate) struct Lowering {
    pub bias: f64,
    pub scale: f64,
    /// Whether the result is then clamped to between 0 and 1.
    pub is_clamped: bool,
    /// Added to the classic hash's seed for each octave.
    pub classic_seed_step: i64,
    /// Further lattices that the field's own code reads.
    pub inner: Vec<InnerOctave>,
    /// For a GPU grid form whose cost does not follow the cells that it caches: the pixels that a cell needs along x and
    /// y for that form to be the faster one.
    pub grid_pixels_a_cell: Option<[f64; 2]>,
}

impl Lowering {
    pub fn weighted_mean(field: &CheckedField) -> Self {
        Self {
            bias: 0.0,
            scale: 1.0 / field.octaves.total(),
            is_clamped: false,
            classic_seed_step: 0,
            inner: Vec::new(),
            grid_pixels_a_cell: None,
        }
    }
}

/// A lattice inside each of a field's cells, as the noise that fills a hexagon is.
pub(crate) struct InnerOctave {
    pub layer: Layer,
    /// From the fraction of one of the field's cells, from 0 to 1, to this lattice.
    pub mapping: Mapping,
    pub seeding: Seeding,
    /// Of its value, and of its slope along each axis.
    pub weight: [f64; 4],
}

/// How an octave's seeds come from its field's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seeding {
    /// Added to it for the classic hashes.
    pub classic_offset: i64,
    /// The octave's number, which the modern hash mixes in.
    pub modern_index: usize,
}
