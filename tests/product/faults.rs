//! The ways in which real GPUs fail, brought about by `tests/tools/faulty_vulkan.c`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use noisekiln::{Plan, Recipe, View};

use crate::files::read_npy;
use crate::run::{BINARY, Ran, tool};
use crate::support::*;

/// Enough work for `auto` to take a GPU from one thread, in several pieces.
const RECIPE: &str = "version = 2\nview.size = 2048\nnodes.a = { type = 'perlin', octaves = 16, warp = ['u', 'v'] }";
const BATCH: &str = "version = 2\n[[job]]\nsource = 'a.toml'\noutput = 'a.npy'";
const FAULTS: [(&str, &str); 2] = [("LOSE_AT_WAIT", "the device was lost"), ("DROP_DISPATCH", "it had not done")];

/// The command, with the fault set to this number.
fn faulty(fault: &str, number: u32, line: &str) -> Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faulty");
        fs::create_dir_all(&folder).unwrap();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/faulty_vulkan.c");
        tool(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(folder.join("libvulkan.so.1")));
        folder
    });
    let real = tool(Command::new("cc").arg("-print-file-name=libvulkan.so.1"));
    let mut command = Command::new(BINARY);
    command.args(line.split(' ')).env("LD_LIBRARY_PATH", &*FOLDER).env("REAL_VULKAN", real.trim());
    command.env("WGPU_BACKEND", "vulkan").env(fault, number.to_string());
    command
}

fn run(mut command: Command) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    [("a.toml", RECIPE), ("b.toml", BATCH)]
        .iter()
        .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    Ran::of(&mut command, folder)
}

#[track_caller]
fn assert_failed(ran: &Ran, says: &str) {
    assert!(ran.code == 1 && ran.err.contains(says) && !ran.err.contains("panicked"), "exit {}: {}", ran.code, ran.err);
}

#[test]
#[ignore = "needs lavapipe and Vulkan's headers: tests/run provides them"]
fn a_lost_device_or_a_dropped_dispatch_fails_and_leaves_no_file() {
    for (fault, says) in FAULTS {
        for line in ["render a.toml -o a.npy --backend gpu", "batch b.toml --backend gpu"] {
            let ran = run(faulty(fault, 3, line));
            assert_failed(&ran, says);
            assert!(!ran.path("a.npy").exists(), "{fault} {line}");
            assert!(ran.then("batch b.toml --dry-run").ok().out.contains("to do"));
        }
    }
}

#[test]
#[ignore = "needs lavapipe and Vulkan's headers: tests/run provides them"]
fn auto_carries_on_with_the_cpu() {
    let want = render(&Plan::new(RECIPE.parse::<Recipe>().unwrap(), &View::default()).unwrap());
    for ((fault, says), line) in
        FAULTS.into_iter().zip(["render a.toml -o a.npy --threads 1", "batch b.toml --threads 1"])
    {
        let ran = run(faulty(fault, 3, line)).ok();
        assert!(
            [says, "carrying on with the cpu", "on cpu in"].iter().all(|part| ran.err.contains(part)),
            "{}",
            ran.err
        );
        assert!(read_npy(&ran.path("a.npy")).1.iter().zip(want.values()).all(|(got, want)| (got - want).abs() < 1e-3));
    }
}

#[test]
#[ignore = "needs lavapipe and Vulkan's headers: tests/run provides them"]
fn a_long_compile_is_announced_and_auto_waits_for_none_on_small_work() {
    let says = |line| run(faulty("COMPILE_SECONDS", 3, line)).ok().err;
    assert!(says("render worley --size 64 -o a.npy --backend gpu").contains("note: compiling for"));
    assert!(says("render worley --size 64 -o a.npy").contains("on cpu in"));
}

#[cfg(feature = "preview")]
#[test]
#[ignore = "needs lavapipe, Vulkan's headers and Xvfb: tests/run provides them"]
fn the_window_ends_with_the_command_for_what_it_showed() {
    let display = crate::display::Display::new([1280, 720]);
    for wait in [5, 6, 7] {
        let ran = run(display.showing(faulty("LOSE_AT_WAIT", wait, "preview perlin --seed 77")));
        assert_failed(&ran, "the device was lost");
        assert!(ran.err.contains("noisekiln render perlin") && ran.err.contains("--seed 77"), "{}", ran.err);
    }
}
