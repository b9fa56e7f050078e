//! Fields whose code is the same share one copy of it in a kernel, and differ only in their numbers.

use super::listing;
use crate::fields::family::Family;
use crate::fields::shader_code::{ShaderCode, Uniform};
use crate::fields::with_family;
use crate::graph::{Program, Term};
use crate::plan::BoundProgram;
use crate::plan::lower::{LoweredField, Structure};

/// One output of one of a program's evaluations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FieldIndex {
    pub evaluation: usize,
    pub output: usize,
}

impl FieldIndex {
    pub fn of(self, program: &BoundProgram) -> &LoweredField {
        &program.evaluations[self.evaluation].outputs[self.output]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Group {
    pub structure: Structure,
    pub code: ShaderCode,
    /// The members of its `Numbers` struct, after `sum`.
    pub members: Vec<Member>,
    /// The fields with no warp, rotated ones included. They are drawn over the whole tile first, into `planes`.
    pub unwarped: Vec<FieldIndex>,
    /// The others, in the order of their depths.
    pub warped: Vec<FieldIndex>,
}

/// When an evaluation can be made. Those of one depth do not depend on each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth {
    /// The first [run](listing::runs) that reads it.
    pub run: usize,
    /// The length of the longest chain of warps that ends in it.
    warps: usize,
}

/// For each evaluation.
pub(super) fn depths(program: &Program) -> Vec<Depth> {
    let mut depths = vec![Depth { run: usize::MAX, warps: 0 }; program.warps.len()];
    // For each term, the chain that an evaluation which it warped would have.
    let mut beyond = Vec::with_capacity(program.terms.len());
    for (&term, run) in program.terms.iter().zip(listing::runs(program)) {
        let deepest = program.inputs(term).map(|id| beyond[id]).max();
        beyond.push(match (term, run) {
            (Term::Field { evaluation, .. }, Some(run)) => {
                depths[evaluation] = Depth { run: run.min(depths[evaluation].run), warps: deepest.unwrap_or(0) };
                depths[evaluation].warps + 1
            }
            _ => deepest.unwrap_or(1),
        });
    }
    depths
}

/// The name and type of one of a field's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub name: &'static str,
    pub is_float: bool,
    /// 1, or the length of a vector.
    pub len: usize,
}

impl Member {
    pub fn of(name: &'static str, value: Uniform) -> Self {
        Self { name, is_float: value.is_float, len: value.words().len() }
    }
}

pub(super) fn numbers_of(field: &LoweredField) -> Vec<(&'static str, Uniform)> {
    with_family!(&field.bound.params, family => family.shader_numbers(&field.bound.checked))
}

impl Group {
    pub fn all(program: &BoundProgram) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for (evaluation, (bound, warp)) in program.evaluations.iter().zip(&program.shape.warps).enumerate() {
            for (output, field @ &LoweredField { structure, .. }) in bound.outputs.iter().enumerate() {
                let code = with_family!(&field.bound.params, family => family.shader_code(&field.bound.checked, structure.part));
                let known = groups.iter().position(|group| group.structure == structure && group.code == code);
                let index = known.unwrap_or_else(|| {
                    let members = numbers_of(field).into_iter().map(|(name, value)| Member::of(name, value)).collect();
                    groups.push(Self { structure, code, members, unwarped: Vec::new(), warped: Vec::new() });
                    groups.len() - 1
                });
                let Self { unwarped, warped, .. } = &mut groups[index];
                if warp.is_some() { warped } else { unwarped }.push(FieldIndex { evaluation, output });
            }
        }
        let depths = depths(&program.shape);
        groups.iter_mut().for_each(|group| group.warped.sort_by_key(|field| depths[field.evaluation]));
        groups
    }

    /// In the order of their numbers in the block.
    pub fn fields(&self) -> impl Iterator<Item = FieldIndex> {
        self.unwarped.iter().chain(&self.warped).copied()
    }

    pub fn len(&self) -> usize {
        self.unwarped.len() + self.warped.len()
    }

    /// The channels of its unwarped fields.
    pub fn planes(&self) -> usize {
        self.unwarped.len() * self.structure.channels
    }
}

/// What the names in a group's code start with.
pub(super) fn prefix(group: usize) -> String {
    format!("f{group}_")
}
