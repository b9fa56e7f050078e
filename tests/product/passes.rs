//! The maps of a recipe are written in one pass, and each file is what its map gives alone.

use std::fs;
use std::ops::ControlFlow;

use noisekiln::{Backend, Error, Export, Plan, Recipe, Renderer, View};

use crate::files::read_png;
use crate::run::*;

const RECIPE: &str = "version = 2
    nodes.n = { type = 'perlin', octaves = 2, evolve = 1 }
    nodes.tilt = { type = 'normal', input = 'n' }
    maps = { color = 'n * #f84', height = 'n', normal = 'tilt', mask = 'n * n' }";
const MAPS: [&str; 4] = ["color", "height", "normal", "mask"];
/// Only the bottom rows of `tall` and `deep` are clipped.
const CLIPPED: &str = "version = 2
    nodes.n.type = 'perlin'
    maps = { color = 'n * #f84', tall = 'n + step(0.99, v)', fine = 'n', deep = 'n - step(0.99, v)' }";

#[test]
fn each_file_has_the_bytes_of_its_map_alone() {
    // Alone, a map of this size has fewer strips than it has beside the others.
    let large = "--size 700x530";
    for (options, name) in [
        (large, "a.png"),
        (large, "a.exr"),
        (large, "a.tif"),
        (large, "a.jpg"),
        ("--size 700x530 --mips", "a.ktx2"),
        ("--size 40x30x170 --mips", "a.dds"),
        ("--size 34 --split 2x2 --for unreal", "a_x{x}_y{y}.png"),
        ("--size 20 --frames 3", "{frame}.npy"),
        ("--size 20 --frames 3", "a.gif"),
        ("--size 20 --frames 3 --sheet 2x2", "a.png"),
        ("--size 9x8x5 --sheet 3x2 --range height=-1,2", "a.png"),
    ] {
        let render = |more: &str| format!("render r.toml {options} {more}/{{map}}_{name}");
        let ran = run_among(&[("r.toml", RECIPE)], &render("-o together")).ok();
        let ran = MAPS.iter().fold(ran, |ran, map| ran.then(&render(&format!("--map {map} -o apart"))).ok());
        let [together, apart] = ["together", "apart"].map(|folder| tree(&ran.path(folder)));
        assert!(together.len() >= MAPS.len() && together == apart, "{options} {name}");
    }
}

#[test]
fn all_names_every_map_where_each_has_a_file() {
    let ran = run_among(&[("r.toml", RECIPE)], "render r.toml --size 8 --map all -o all/{map}.npy").ok();
    assert_eq!(tree(&ran.path("all")).len(), MAPS.len());
    ran.then("render r.toml --size 8 --map all -o one.npy").refused("unknown map `all`");
}

#[test]
fn rows_that_are_stored_bottom_first_are_so_in_every_map() {
    let recipe =
        "version = 2\nnodes.n.type = 'perlin'\nmaps = { height = 'n', sea = { node = 'n * n', kind = 'height' } }";
    let render = |more: &str| format!("render r.toml --size 1025 --for unity {more}/{{map}}.raw");
    let ran = run_among(&[("r.toml", recipe)], &render("-o together")).ok();
    let ran = ran.then(&render("--map height -o apart")).ok().then(&render("--map sea -o apart")).ok();
    assert!(tree(&ran.path("together")) == tree(&ran.path("apart")));
}

#[test]
fn a_materials_textures_are_those_of_its_maps_alone() {
    let ran = run_among(&[("r.toml", RECIPE)], "render r.toml --size 700x530 -o m.tres").ok();
    MAPS.iter().fold(ran, |ran, map| {
        let ran = ran.then(&format!("render r.toml --size 700x530 --map {map} --pixel u8 -o a.png")).ok();
        assert!(read_png(&ran.path("a.png")).1 == read_png(&ran.path(&format!("m_{map}.png"))).1, "{map}");
        ran
    });
}

fn exports(text: &str, folder: &std::path::Path, view: &View) -> Vec<(Export, Plan)> {
    let recipe: Recipe = text.parse().unwrap();
    let of_map =
        |name: &str| (Export::new(folder.join(format!("{name}.png"))), Plan::of_map(&recipe, name, view).unwrap());
    recipe.maps().iter().map(|map| of_map(&map.name)).collect()
}

/// Progress is told once for each strip that is rendered.
#[test]
fn a_strip_is_rendered_once_for_all_the_maps() {
    let (folder, cpu) = (tempfile::tempdir().unwrap(), Renderer::new(Backend::Cpu).unwrap());
    let steps = |exports: &[(Export, Plan)]| {
        let mut steps = Vec::new();
        let progress = |done| {
            steps.push(done);
            ControlFlow::Continue(())
        };
        Export::write_all(exports, &cpu, progress, |_, _| {}).unwrap();
        steps
    };
    let view = View::new(16, 16);
    let mut all = exports(&RECIPE.replace("height = 'n'", "height = 'n - n * n', ao = 'n'"), folder.path(), &view);
    assert_eq!(steps(&all), [1.0]);
    all[1].1 = all[1].1.chunk([16, 0, 0]).unwrap();
    assert!(steps(&all).len() > 1);

    let glb =
        (Export::new(folder.path().join("a.glb")), Plan::new(Recipe::open("cobblestone").unwrap(), &view).unwrap());
    assert_eq!(steps(&[glb]), [1.0]);
}

#[test]
fn a_clipped_map_or_a_cancel_leaves_no_file_of_any_map() {
    for size in ["100", "700x530"] {
        let files = [("r.toml", CLIPPED), ("color.png", "old")];
        let ran = run_among(&files, &format!("render r.toml --size {size} -o {{map}}.png"));
        assert!(ran.code == 1 && ran.err.contains("map `tall`") && ran.err.contains("map `deep`"), "{}", ran.err);
        assert_eq!((ran.files(), ran.read("color.png")), (2, b"old".into()));
    }
    let (folder, cpu) = (tempfile::tempdir().unwrap(), Renderer::new(Backend::Cpu).unwrap());
    let progress = |done| if done > 0.99 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let outcome = Export::write_all(&exports(RECIPE, folder.path(), &View::new(700, 530)), &cpu, progress, |_, _| {});
    assert!(matches!(outcome, Err(Error::Cancelled)) && tree(folder.path()).is_empty());
}

#[test]
fn more_maps_than_one_pass_takes_are_still_written_all_or_none() {
    let maps: String = (0..40).map(|n| format!("maps.m{n} = 'n * {n} / 40'\n")).collect();
    let text = format!("version = 2\nnodes.n.type = 'perlin'\n{maps}");
    let ran = run_among(&[("r.toml", &text)], "render r.toml --size 9 -o {map}.png").ok();
    let ran = ran.then("render r.toml --size 9 --map m39 -o alone.png").ok();
    assert!(ran.files() == 42 && ran.read("m39.png") == ran.read("alone.png"));
    let ran = run_among(&[("r.toml", &(text + "maps.last = 'n + 1'"))], "render r.toml --size 9 -o {map}.png");
    assert_eq!((ran.code, ran.files()), (1, 1));
}

#[test]
fn in_a_batch_each_map_fails_or_is_redone_by_itself() {
    let batch =
        "version = 2\n[[job]]\nsource = 'r.toml'\nsize = '700x530'\nseeds = [1, 2]\noutput = 'out/{seed}_{map}.png'";
    let ran = run_among(&[("r.toml", CLIPPED), ("b.toml", batch)], "batch b.toml");
    let first = tree(&ran.path("out"));
    let names = Vec::from_iter(first.keys().map(|name| name.to_str().unwrap()));
    assert_eq!((ran.code, names), (1, vec!["1_color.png", "1_fine.png", "2_color.png", "2_fine.png"]));
    assert!(ran.err.contains("range = { tall = [") && ran.err.contains("range = { deep = ["), "{}", ran.err);

    fs::remove_file(ran.path("out/2_fine.png")).unwrap();
    let ran = ran.then("batch b.toml");
    assert!(ran.err.contains("1 written, 3 up to date") && tree(&ran.path("out")) == first, "{}", ran.err);
}

#[test]
fn a_shard_gets_all_the_maps_of_its_renders() {
    let batch = "version = 2\n[[job]]\nsource = 'r.toml'\nsize = 4\nseeds = [1, 2]\noutput = 'out/{seed}_{map}.png'";
    let ran = run_among(&[("r.toml", RECIPE), ("b.toml", batch)], "batch b.toml --shard 2/2").ok();
    assert!(ran.err.contains("4 written") && MAPS.iter().all(|map| ran.path(&format!("out/2_{map}.png")).exists()));
}

#[test]
fn bench_times_all_the_maps() {
    let report = run_among(&[("r.toml", RECIPE)], "bench r.toml --map all --size 16 --json").json();
    assert!(report["maps"] == serde_json::json!(MAPS) && report["mpx_per_s"].as_f64() > Some(0.0), "{report}");
}
