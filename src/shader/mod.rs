//! A bound program as WGSL text and uniform bytes. Nothing here needs wgpu or a GPU.

mod baseline;
mod block;
mod bytecode;
mod coordinates;
mod fields;
mod function;
mod group;
mod kernel;
mod lexer;
mod link;
mod listing;
mod rasters;
mod shade;
mod source;
mod specialise;
#[cfg(feature = "gpu")]
mod splitter;
mod target;
#[cfg(test)]
mod tests;
mod tiling;
#[cfg(feature = "translate")]
mod translate;

use std::sync::Arc;

pub(crate) use self::baseline::Baseline;
pub(crate) use self::block::Placement;
use self::bytecode::Bytecode;
pub use self::function::{Function, FunctionBuilder};
use self::group::Group;
pub use self::kernel::{Binding, Dispatch, Kernel};
#[cfg(feature = "gpu")]
pub(crate) use self::rasters::RasterBuffer;
#[cfg(feature = "gpu")]
pub(crate) use self::splitter::{Interleaved, Splitter};
pub use self::target::{Format, Target};
use self::tiling::PIXEL_WORKGROUP;
pub(crate) use self::tiling::{AdapterKind, Tiling};
#[cfg(feature = "translate")]
pub use self::translate::Language;
use crate::error::{Result, refuse};
use crate::fields::common::MAX_OCTAVES;
use crate::graph::Program;
use crate::plan::{BoundProgram, Plan, PlanSet};
use crate::view::Region;

/// The uniform block that a device with WebGPU's default limits can bind.
pub(crate) const MAX_UNIFORM_BYTES: usize = 65536;

/// A program with more terms than this, or more batches of warped fields, is interpreted.
const MAX_COMPILED_TERMS: usize = 1024;
const MAX_COMPILED_BATCHES: usize = 12;
/// The groups of fields in one kernel. Each has code of its own, even in an interpreter.
const MAX_GROUPS: usize = 32;
/// The f32s of private memory that WGSL promises an invocation.
const MAX_PRIVATE_WORDS: usize = 2048;

/// The channels of all the maps that one kernel draws. It keeps them at once.
const MAX_JOINT_CHANNELS: usize = 64;

/// The set's joint plan, unless that would be too much for a kernel, or would be interpreted where no map alone is.
pub(crate) fn joint_for_a_kernel(set: &PlanSet) -> Option<&Plan> {
    let is_interpreted = |plan: &Plan| {
        let blueprint = Blueprint::new(&plan.program, AdapterKind::Hardware, Target::Buffer, MAX_UNIFORM_BYTES);
        blueprint.ok().map(|blueprint| blueprint.bytecode.is_some())
    };
    let joint = set.joint().filter(|joint| joint.channels() <= MAX_JOINT_CHANNELS)?;
    (!is_interpreted(joint)? || set.plans().iter().any(|plan| is_interpreted(plan) == Some(true))).then_some(joint)
}

/// The kernel's entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    Tile,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    Baseline(Baseline),
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    ConstantOnly,
}

impl Entry {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tile => "tile",
            Self::Baseline(_) => "baseline",
            Self::ConstantOnly => "constant_only",
        }
    }
}

/// Everything that decides a kernel's text. It holds no number that a user can change, so it keys the pipelines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Blueprint {
    shape: Arc<Program>,
    groups: Vec<Group>,
    /// For a program that is too large to compile as statements.
    bytecode: Option<Arc<Bytecode>>,
    dims: usize,
    is_bare: bool,
    kind: AdapterKind,
    tiling: Tiling,
    pub target: Target,
    /// Whether the first three channels are an sRGB-encoded colour, to be given as linear light.
    decodes_color: bool,
    /// The octaves that the uniform block has room for. With more than fit, the block is read-only storage instead.
    pub uniform_octaves: Option<usize>,
    /// Whether each workgroup shows that it ran, in a buffer at the last binding.
    pub stamps: bool,
}

impl Blueprint {
    /// Refuses a program that no GPU's compiler would get through in reasonable time.
    pub fn new(program: &BoundProgram, kind: AdapterKind, target: Target, uniform_bytes: usize) -> Result<Self> {
        let (groups, fields) = (Group::all(program), program.fields().count());
        let dims = groups.iter().map(|group| group.structure.dims).fold(program.view.dims, usize::max);
        let (shape, is_bare) = (Arc::clone(&program.shape), program.bare().is_some());
        if groups.len() > MAX_GROUPS {
            refuse!(
                "this map has {} kinds of field, counting each output and each other choice, and a GPU kernel can have \
                 {MAX_GROUPS}: use the cpu backend",
                groups.len()
            );
        }
        let is_large = shape.terms.len() > MAX_COMPILED_TERMS
            || shade::batches(&shape, &groups, true).len() > MAX_COMPILED_BATCHES.max(groups.len());
        let bytecode = is_large.then(|| Arc::new(Bytecode::new(&shape, &groups)));
        if let Some(code) =
            bytecode.as_ref().filter(|code| code.registers + shape.coordinates.len() > MAX_PRIVATE_WORDS)
        {
            refuse!(
                "this map keeps {} values at once, and a GPU kernel can keep {MAX_PRIVATE_WORDS}: use the cpu backend",
                code.registers + shape.coordinates.len()
            );
        }
        let mut tiling =
            if is_bare { Tiling::of_field(&groups[0].structure, kind) } else { Tiling::of_graph(&groups, dims, kind) };
        if is_large || shape.has_loops() {
            tiling.rows = 1;
        }
        let mut blueprint = Self {
            shape,
            groups,
            bytecode,
            dims,
            is_bare,
            kind,
            tiling,
            target,
            decodes_color: false,
            uniform_octaves: None,
            stamps: false,
        };
        let room = uniform_bytes.min(MAX_UNIFORM_BYTES).saturating_sub(blueprint.bytes_before_octaves())
            / size_of::<block::Octave>();
        let room = room.min(MAX_OCTAVES * fields.max(1));
        blueprint.uniform_octaves = (block::octave_count(program).max(1) <= room).then_some(room);
        Ok(blueprint)
    }

    /// For a target of the caller's, whose shaders expect a float texture to hold linear light.
    pub fn for_engine(plan: &Plan, kind: AdapterKind, target: Target, uniform_bytes: usize) -> Result<Self> {
        Ok(Self { decodes_color: target.decodes(plan), ..Self::new(&plan.program, kind, target, uniform_bytes)? })
    }

    /// With this tiling instead, if it is a bare field's.
    #[cfg(feature = "gpu")]
    pub fn with_tiling(self, tiling: Option<Tiling>) -> Self {
        Self { tiling: tiling.filter(|_| self.is_bare).unwrap_or(self.tiling), ..self }
    }

    /// With stamps, for a result that is to be read back.
    #[cfg(feature = "gpu")]
    pub fn stamped(self) -> Self {
        Self { stamps: true, ..self }
    }

    /// Whether it reads rasters, from a buffer at binding 2.
    pub fn has_rasters(&self) -> bool {
        self.shape.reads().next().is_some()
    }

    /// Roughly what compiling it costs, in copies of a field's point form.
    pub fn code_size(&self) -> usize {
        if self.bytecode.is_some() {
            return self.groups.len() + 1;
        }
        let drawn = self.groups.iter().filter(|group| !group.unwarped.is_empty()).count();
        2 * drawn + shade::batches(&self.shape, &self.groups, true).len() + self.shape.terms.len() / 128
    }

    pub fn workgroups(&self, entry: Entry, piece: Region) -> [u32; 3] {
        let covers = if matches!(entry, Entry::Baseline(_)) { PIXEL_WORKGROUP } else { self.tiling.tile() };
        let [x, y] = [0, 1].map(|axis| (self.tiling.skip(piece)[axis] + piece.size[axis]).div_ceil(covers[axis]));
        [x, y, piece.size[2]]
    }

    #[cfg(feature = "gpu")]
    /// Roughly what a pixel costs, in octaves of the grid form.
    pub fn cost(&self, program: &BoundProgram) -> usize {
        let (terms, repeats) = program.repeats();
        let mut cost = terms as usize / if self.bytecode.is_some() { 1 } else { 16 };
        cost += 4 * self.shape.reads().count();
        for group in &self.groups {
            let is_exact_search = group.code.grid.is_some_and(|grid| grid.leaves_pixels);
            let weight = if group.structure.dims == 3 { 3 } else { 1 } * if is_exact_search { 2 } else { 1 };
            for (n, index) in group.fields().enumerate() {
                let (field, weight) = (index.of(program), weight * repeats[index.evaluation] as usize);
                let is_drawn = n < group.unwarped.len() && self.bytecode.is_none();
                let cached = if is_drawn { self.tiling.band(group).grid_octaves(group, field) } else { 0 };
                cost += weight * (cached + 8 * (field.octaves.len() - cached));
            }
        }
        cost
    }
}
