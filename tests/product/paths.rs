//! No command loses a file: not its source, not another of its own, and not one that the user did not name.

use std::fs;
#[cfg(unix)]
use std::process::Command;

use crate::run::*;

fn job(source: &str, output: &str) -> String {
    format!("[[job]]\nsource = '{source}'\nsize = 4\noutput = '{output}'\n")
}

/// Runs a line that must be refused, and must leave the folder as it was.
#[track_caller]
fn harmless(ran: Ran, line: &str, says: &str) -> Ran {
    let before = tree(ran.folder.path());
    let ran = ran.then(line).refused(says);
    assert!(tree(ran.folder.path()) == before, "{line}");
    ran
}

fn with_batch(ran: Ran, jobs: &[String]) -> Ran {
    fs::write(ran.path("b.toml"), format!("version = 2\n{}", jobs.concat())).unwrap();
    ran
}

#[test]
fn two_files_never_get_one_name() {
    let layers = "version = 2\nmaps = { layer = 'u', layer1 = 'v' }";
    let powers = "version = 2\nmaps = { 'h²' = 'u', 'h³' = 'v' }";
    let mut ran = run_among(&[("layers.toml", layers), ("powers.toml", powers)], "list");
    ran = harmless(ran, "render fbm --size 192 --split 12x12 -o t{x}{y}.png", "{x}_{y}");
    ran = harmless(ran, "render layers.toml --size 4 --frames 12 -o {map}{frame}.png", "layer10.png");
    ran = harmless(ran, "render layers.toml --size 4 -o {map}/../a.png", "a.png");
    ran = with_batch(ran, &[job("fbm", "t{x}{y}.png").replace("size = 4", "size = 24\nsplit = 12")]);
    ran = harmless(ran, "batch b.toml", "{x}_{y}");
    ran = with_batch(ran, &[job("fbm", "a.png"), job("fbm", "a.png/b.png")]);
    ran = harmless(ran, "batch b.toml", "a.png");
    ran = with_batch(ran, &[job("fbm", "a.png")]);
    ran = harmless(ran, "batch b.toml --contact-sheet x/../a.png", "another file");
    ran = harmless(ran, "batch b.toml --contact-sheet c.png --manifest ./c.png", "another file");
    let ran = ran.then("render powers.toml --size 4 -o out/{map}.png").ok();
    assert!(ran.read("out/h².png") != ran.read("out/h³.png"));
}

#[test]
fn no_command_replaces_its_source() {
    let ran = run("render cobblestone --size 4 -o rock_{map}.png").ok().then("new fbm -o k.json").ok();
    [
        "verify rock_color.png --diff rock_color.png",
        "render rock_color.png -o rock_{map}.png",
        "render rock_color.png -o new/../rock_color.png",
        "shader rock_color.png --lang wgsl -o rock_color.png",
        "shader k.json --kind kernel -o k.wgsl",
    ]
    .into_iter()
    .fold(ran, |ran, line| harmless(ran, line, "that this command reads"));
}

#[cfg(unix)]
#[test]
fn links_are_seen_through() {
    use std::os::unix::fs::symlink;

    let mut ran = run("render fbm --size 4 -o v2/deep/src.png").ok();
    symlink("v2/deep", ran.path("latest")).unwrap();
    ran = harmless(ran, "render v2/deep/src.png -o latest/src.png", "reads");
    // `..` leaves the folder that the link leads to, not the link's own.
    ran = harmless(ran, "render v2/deep/src.png -o latest/../deep/src.png", "reads");
    ran = harmless(with_batch(ran, &[job("v2/deep/src.png", "latest/src.png")]), "batch b.toml", "reads");
    ran = with_batch(ran, &[job("fbm", "v2/deep/new/a.png"), job("hex", "latest/new/a.png")]);
    ran = harmless(ran, "batch b.toml", "job 1 writes it too");

    // A link to a file that is yet to be written.
    symlink("t0.png", ran.path("t1.png")).unwrap();
    let ran = ran.then("render fbm --size 4 --split 2x1 -o t{x}.png").refused("t1.png");
    assert!(!ran.path("t0.png").exists());
}

#[test]
fn a_kernels_json_replaces_only_its_own_earlier_copy() {
    let kernel = |name: &str| format!("shader marble --size 8 --kind kernel -o {name}");
    let mut ran = run(&kernel("two.wgsl")).ok().then(&format!("{} --seed 2", kernel("two.wgsl"))).ok();
    ran = harmless(ran, &kernel("two.glsl"), "two.json");
    ran = harmless(ran, &kernel("k.json"), "k.json");
    let edited = String::from_utf8(ran.read("two.json")).unwrap().replacen('{', "{\"mine\":1,", 1);
    for bytes in [&b"\xff\xfe{"[..], b"{\"workgroup_size\": 8, \"kernel\": \"two.wgsl\"}", b"", edited.as_bytes()] {
        fs::write(ran.path("two.json"), bytes).unwrap();
        ran = harmless(ran, &kernel("two.wgsl"), "two.json");
    }
}

#[test]
fn a_name_that_could_be_a_file_or_a_built_in_recipe_is_refused() {
    let ran = run("new marble").ok().then("new perlin").ok();
    let mut ran = with_batch(ran, &[job("marble", "a.png")]);
    for line in [
        "render marble -o a.png",
        "batch b.toml",
        "shader marble -o a.wgsl",
        "sample marble --at 1,1",
        "verify marble",
        "bench marble",
        "check marble",
        "describe marble",
        "new marble -o other.toml",
        #[cfg(feature = "preview")]
        "preview marble",
    ] {
        ran = harmless(ran, line, "write `marble.toml` for your file, or `builtin:marble`");
    }
    ran = harmless(harmless(ran, "describe perlin", "builtin:perlin"), "render Marble -o a.png", "marble.toml");
    ran = with_batch(ran, &[job("builtin:marble", "{source}.npy"), job("marble.toml", "own.npy")])
        .then("batch b.toml")
        .ok();
    assert!(ran.read("marble.npy") == ran.read("own.npy"));
    assert!(ran.then("verify builtin:perlin --size 4").ok().out.contains("builtin:perlin --size"));

    // A batch file is no recipe, so it may have its source's name.
    run_among(&[("fbm.toml", &format!("version = 2\n{}", job("fbm", "a.png")))], "batch fbm.toml").ok();
}

#[cfg(unix)]
#[test]
fn a_tilde_is_the_home_folder() {
    let ran = with_batch(run("list"), &[job("~/out/a.png", "~/out/b.png")]);
    let home = tempfile::tempdir().unwrap();
    let ran = ["render fbm --size 4 -o ~/out/a.png", "batch b.toml --manifest=~/out/m", "shader fbm -o ~/out/f.wgsl"]
        .into_iter()
        .fold(ran, |ran, line| {
            Ran::of(Command::new(BINARY).args(line.split(' ')).env("HOME", home.path()).envs(NO_ADAPTER), ran.folder)
                .ok()
        });
    assert_eq!((tree(&home.path().join("out")).len(), ran.files()), (4, 1));
}

#[test]
fn a_name_may_be_as_long_as_the_disk_allows() {
    let name = "n".repeat(250);
    let ran = run(&format!("render fbm --size 4 -o {name}.png")).ok().then(&format!("new fbm -o {name}.toml")).ok();
    let ran = with_batch(ran, &[job("fbm", &format!("{name}.npy"))]).then("batch b.toml").ok();
    let ran = ran.then(&format!("shader fbm --kind kernel -o {name}.wgsl")).ok();
    assert_eq!(ran.files(), 7);
}

#[test]
fn a_path_that_is_sure_to_fail_stops_the_command_before_any_file_is_written() {
    let ran = run_among(&[("r_height.png/keep", "")], "render cobblestone --size 8 -o r_{map}.png");
    assert_eq!((ran.code, ran.files()), (1, 1), "{}", ran.err);
    for line in [format!("shader fbm --kind kernel -o {}.spv", "a".repeat(251)), "render fbm --size 8 -o q.png/".into()]
    {
        let ran = run(&line);
        assert!(ran.code != 0 && ran.files() == 0, "{}", ran.err);
    }
}

#[test]
fn batch_files_with_one_stem_share_no_manifest() {
    let batch = |name: &str| format!("version = 2\n[[job]]\nsource = 'fbm'\nsize = 4\noutput = '{name}.png'");
    let ran = run_among(&[("b.toml", &batch("one")), ("b.v2", &batch("two"))], "batch b.toml").ok();
    assert!(ran.then("batch b.v2").ok().then("batch b.toml").ok().err.contains("1 up to date"));
}

#[test]
fn a_file_is_a_namesake_however_it_is_spelt() {
    for (file, name) in [("Wood.toml", "wood"), ("cracked_mud.toml", "cracked-mud")] {
        run_among(&[(file, "version = 2\nnodes.a.type = 'fbm'")], &format!("check {name}")).refused(file);
    }
}
