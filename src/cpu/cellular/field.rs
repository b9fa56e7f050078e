//! What the search needs from a cellular field.

use fearless_simd::Simd;

use super::nearest::{Block, Candidates, Needs, Values};
use crate::cpu::cells::hasher::{CellHasher, Line, LineHasher};
use crate::fields::cell_search::CellSearch;
use crate::plan::lower::LoweredField;

/// A type that has this is a [`FieldKernel`](crate::cpu::kernel::FieldKernel) too. Mark `hash` and `evaluate` as
/// `#[cfg_attr(optimised, inline(always))]`, so that they are compiled for each instruction set.
pub(crate) trait CellularField {
    fn search(&self, field: &LoweredField) -> CellSearch;

    /// Whether it draws from the modern hash even when its points come from the classic one.
    fn always_needs_keys(&self) -> bool {
        false
    }

    /// Whether its `f1` is the distance to the nearest point, with nothing done to it. That has quicker forms.
    fn gives_plain_distances(&self) -> bool {
        false
    }

    /// Fills a line with its cells' points, from their centres. A random value goes in plane 3, and a colour in planes 2,
    /// 4 and 5.
    fn hash(&self, hasher: &LineHasher, line: &mut Line);

    /// Stores a block's values. It returns the radius within which every point must have been a candidate for those to be
    /// exact.
    fn evaluate<S: Simd>(&self, block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s;
}

/// The same for one instruction set, so that it can be a `dyn`, and the search is compiled once for all the fields.
pub(crate) trait CellularCode<S: Simd> {
    fn hash(&self, simd: S, hasher: &LineHasher, line: &mut Line);

    fn evaluate(&self, block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s;
}

impl<S: Simd, F: CellularField> CellularCode<S> for F {
    fn hash(&self, simd: S, hasher: &LineHasher, line: &mut Line) {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || CellularField::hash(self, hasher, line),
        );
    }

    fn evaluate(&self, block: &Block<S>, candidates: &Candidates<S>, out: &mut Values<S>) -> S::f32s {
        block.simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || CellularField::evaluate(self, block, candidates, out),
        )
    }
}

/// One octave of a cellular field, with the outputs that are read from one search of it.
pub(crate) struct Cellular<'a, S: Simd> {
    pub code: &'a dyn CellularCode<S>,
    pub outputs: &'a [LoweredField],
    pub k: usize,
    /// The first output's. The others' differ from it only by the output.
    pub search: CellSearch,
    pub hasher: CellHasher<'a>,
    pub needs: Needs,
}

impl<'a, S: Simd> Cellular<'a, S> {
    #[cfg_attr(optimised, inline(always))]
    pub fn new(code: &'a impl CellularField, outputs: &'a [LoweredField], k: usize) -> Self {
        // Cells are hashed for the output that draws the most from them.
        let needs = |field: &LoweredField| Needs::of(&field.structure);
        let field = outputs.iter().max_by_key(|field| needs(field)).expect("an evaluation has an output");
        let mut hasher = CellHasher::new(field, &field.octaves[k]);
        hasher.needs_keys |= code.always_needs_keys();
        Self { code, outputs, k, search: code.search(&outputs[0]), hasher, needs: needs(field) }
    }
}
