//! Real engines and compilers. They are too slow for CI: `scripts/check-engines` installs them and runs these.

mod compilers;
mod godot;
mod materials;

use std::path::{Path, PathBuf};
use std::process::Command;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Where `scripts/install-compilers` puts what it builds.
fn tools() -> PathBuf {
    std::env::var_os("NOISEKILN_TOOLS").expect("run scripts/check-engines").into()
}

/// A command that runs its arguments in Debian unstable, in this folder.
fn in_sid(folder: &Path) -> Command {
    let mut command = Command::new(Path::new(PROJECT).join("scripts/sid"));
    command.arg("--").current_dir(folder);
    command
}
