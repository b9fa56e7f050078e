//! An estimate of a job, from which `auto` chooses between the GPU and the CPU. It depends on nothing that is timed, so the
//! same command on the same machine takes the same backend.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::plan::BoundProgram;
use crate::shader::{AdapterKind, Blueprint, MAX_UNIFORM_BYTES, Target};

/// What one core does in a second, in pixels of one octave.
pub(super) const EFFORT_A_SECOND: f64 = 1.3e9;
/// Finding an adapter and opening it.
const OPENING_SECONDS: f64 = 0.2;

/// What turns a kernel into machine code.
#[derive(Clone, Copy)]
pub(super) enum Compiler {
    Usual,
    Fxc,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Work {
    /// In pixels of one octave.
    effort: f64,
    /// The size of each kernel, by a hash of its blueprint. One that cannot be compiled is infinite.
    kernels: HashMap<u64, f64>,
}

impl Work {
    pub fn new(program: &BoundProgram, pixels: f64) -> Self {
        let blueprint = Blueprint::new(program, AdapterKind::Hardware, Target::Buffer, MAX_UNIFORM_BYTES).ok();
        let size = blueprint.as_ref().map_or(f64::INFINITY, |blueprint| blueprint.code_size() as f64);
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(blueprint);
        Self { effort: pixels * program.effort(), kernels: [(hash, size)].into() }
    }

    /// Adds another job, which is done this many times.
    pub fn add(&mut self, other: &Self, times: f64) {
        self.effort += other.effort * times;
        self.kernels.extend(&other.kernels);
    }

    /// Whether the CPU would still be at work when a GPU was ready to start.
    pub(super) fn is_worth_a_gpu(&self, threads: usize, compiler: Compiler) -> bool {
        let seconds_each = match compiler {
            Compiler::Usual => 0.05,
            Compiler::Fxc => 2.0,
        };
        self.effort / EFFORT_A_SECOND / threads as f64
            > OPENING_SECONDS + seconds_each * self.kernels.values().sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Plan;
    use crate::recipe::Recipe;
    use crate::view::View;

    #[test]
    fn a_slow_compiler_and_more_cores_both_favour_the_cpu_and_a_kernel_counts_once() {
        let plan = Plan::new(Recipe::open("cobblestone").unwrap(), &View::default()).unwrap();
        let one = Work::new(&plan.program, 4096.0 * 4096.0);
        assert!(one.is_worth_a_gpu(1, Compiler::Usual));
        assert!(!one.is_worth_a_gpu(1, Compiler::Fxc) && !one.is_worth_a_gpu(16, Compiler::Usual));
        let mut many = Work::default();
        (0..100).for_each(|_| many.add(&one, 1.0));
        assert!(many.is_worth_a_gpu(1, Compiler::Fxc));
    }
}
