//! `noisekiln._native`: the Rust library's calls, for the Python in `python/noisekiln/`. That turns keywords into the command
//! line's texts and checks its arguments' types, so this takes only plain values. `_native.pyi` has the signatures.

mod plans;
mod points;
mod recipe;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| noisekiln::run_command(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        plans::{Plans, Request},
        recipe::Recipe,
        run_command,
        work::after_fork,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
