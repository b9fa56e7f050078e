//! Tells the CPU's kernels whether they are being optimised.
//!
//! They must be inlined to get the instruction set of the function that dispatches to them. With no optimiser, that gains
//! nothing, takes minutes to compile for WebAssembly, and overflows a stack of 1 MiB.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").as_deref() != Ok("0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
