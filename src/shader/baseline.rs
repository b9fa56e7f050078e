//! The plain shader that `bench` compares a bare field's kernel with.

use super::fields::joined;
use super::specialise::Constants;
use crate::fields::Params;
use crate::fields::common::Output;
use crate::fields::fbm::Basis;
use crate::fields::shader_code::wgsl;
use crate::plan::BoundProgram;

/// The kinds of noise that every shader library has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Baseline {
    Value,
    Perlin,
    Simplex,
    Worley,
}

impl Baseline {
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub fn of(program: &BoundProgram) -> Option<Self> {
        let field = program.bare().filter(|field| field.structure.channels == 1)?;
        match &field.bound.params {
            Params::Fbm(fbm) if fbm.basis == Basis::Value => Some(Self::Value),
            Params::Fbm(fbm) if fbm.basis == Basis::Perlin => Some(Self::Perlin),
            Params::Fbm(_) => Some(Self::Simplex),
            _ => (field.structure.output == Output::F1).then_some(Self::Worley),
        }
    }

    pub(super) fn source(self, dims: usize) -> String {
        let mut constants = Constants::default();
        for (name, count) in [
            ("PLAIN", self as usize),
            ("PLAIN_DIMS", dims),
            ("PLAIN_PERLIN", Self::Perlin as usize),
            ("PLAIN_SIMPLEX", Self::Simplex as usize),
            ("PLAIN_WORLEY", Self::Worley as usize),
            ("PLAIN_HASH_ROUNDS", 2),
            ("PLAIN_NEIGHBOURS", 3usize.pow(dims as u32)),
            ("PLAIN_CORNERS", 1 << dims),
            ("PLAIN_VERTICES", dims + 1),
        ] {
            constants.declare(name, count);
        }
        constants.specialise(&joined(wgsl!["bench/plain"]))
    }
}
