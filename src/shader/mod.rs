//! A bound program as WGSL text and uniform bytes. Nothing here needs wgpu or a GPU.

mod block;
mod fields;
mod function;
mod group;
mod kernel;
mod lexer;
mod link;
mod literal;
mod shade;
mod source;
mod specialise;
mod target;
#[cfg(test)]
mod tests;
mod tiling;
#[cfg(feature = "translate")]
mod translate;

use std::sync::Arc;

pub(crate) use self::block::Placement;
pub use self::function::Function;
use self::group::Group;
pub use self::kernel::{Dispatch, Kernel};
pub use self::target::{Format, Target};
use self::tiling::PIXEL_WORKGROUP;
pub(crate) use self::tiling::{AdapterKind, Tiling};
#[cfg(feature = "translate")]
pub use self::translate::Language;
use crate::fields::common::MAX_OCTAVES;
use crate::graph::Program;
use crate::plan::{BoundProgram, Plan};
use crate::recipe::Kind;
use crate::view::Region;

/// The uniform block that a device with WebGPU's default limits can bind.
pub(crate) const MAX_UNIFORM_BYTES: usize = 65536;

/// The kernel's entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    Tile,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    Baseline,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    ConstantOnly,
}

impl Entry {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tile => "tile",
            Self::Baseline => "baseline",
            Self::ConstantOnly => "constant_only",
        }
    }
}

/// Everything that decides a kernel's text. It holds no number that a user can change, so it keys the pipelines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Blueprint {
    shape: Arc<Program>,
    groups: Vec<Group>,
    dims: usize,
    is_bare: bool,
    kind: AdapterKind,
    tiling: Tiling,
    pub target: Target,
    /// Whether the first three channels are an sRGB-encoded colour, to be given as linear light.
    decodes_color: bool,
    /// The octaves that the uniform block has room for. With more than fit, the block is read-only storage instead.
    pub uniform_octaves: Option<usize>,
}

impl Blueprint {
    pub fn new(program: &BoundProgram, kind: AdapterKind, target: Target, uniform_bytes: usize) -> Self {
        let (groups, dims, fields) = (Group::all(program), program.view.dims, program.fields().count());
        let (shape, is_bare) = (Arc::clone(&program.shape), program.bare().is_some());
        let tiling =
            if is_bare { Tiling::of_field(&groups[0].structure, kind) } else { Tiling::of_graph(fields, dims, kind) };
        let mut blueprint =
            Self { shape, groups, dims, is_bare, kind, tiling, target, decodes_color: false, uniform_octaves: None };
        let room = uniform_bytes.min(MAX_UNIFORM_BYTES).saturating_sub(blueprint.bytes_before_octaves())
            / size_of::<block::Octave>();
        let room = room.min(MAX_OCTAVES * fields.max(1));
        blueprint.uniform_octaves = (block::octave_count(program).max(1) <= room).then_some(room);
        blueprint
    }

    /// For a target of the caller's, whose shaders expect a float texture to hold linear light.
    pub fn for_engine(plan: &Plan, kind: AdapterKind, target: Target, uniform_bytes: usize) -> Self {
        let is_float = target.format().is_some_and(|format| format != Format::Rgba8Unorm);
        let decodes_color = is_float && plan.kind() == Kind::Color;
        Self { decodes_color, ..Self::new(&plan.program, kind, target, uniform_bytes) }
    }

    /// With this tiling instead, if it is a bare field's.
    #[cfg(feature = "gpu")]
    pub fn with_tiling(self, tiling: Option<Tiling>) -> Self {
        Self { tiling: tiling.filter(|_| self.is_bare).unwrap_or(self.tiling), ..self }
    }

    /// Whether a NaN in the result means that the adapter cut the kernel's loops short.
    pub fn checks_loops(&self) -> bool {
        self.kind == AdapterKind::Software && !self.is_bare
    }

    pub fn workgroups(&self, entry: Entry, piece: Region) -> [u32; 3] {
        let covers = if entry == Entry::Baseline { PIXEL_WORKGROUP } else { self.tiling.tile() };
        let [x, y] = [0, 1].map(|axis| (self.tiling.skip(piece)[axis] + piece.size[axis]).div_ceil(covers[axis]));
        [x, y, piece.size[2]]
    }

    #[cfg(feature = "gpu")]
    /// Roughly what a pixel costs, in octaves of the grid form.
    pub fn cost(&self, program: &BoundProgram) -> usize {
        let mut cost = self.shape.terms.len() / 16;
        for group in &self.groups {
            let is_exact_search = group.code.grid.is_some_and(|grid| grid.leaves_pixels);
            let weight = if self.dims == 3 { 3 } else { 1 } * if is_exact_search { 2 } else { 1 };
            for (n, field) in group.fields().map(|index| index.of(program)).enumerate() {
                let cached =
                    if n < group.unwarped.len() { self.tiling.band(group).grid_octaves(group, field) } else { 0 };
                cost += weight * (cached + 8 * (field.octaves.len() - cached));
            }
        }
        cost
    }
}
