//! The bundled `world`, levels of detail, and the manual's page on both.

use std::path::Path;
use std::process::Command;

use noisekiln::{Align, Plan, Recipe, Renderer, View};

use crate::run::*;
use crate::support::*;

#[test]
fn with_one_band_limit_two_levels_share_their_vertices() {
    let recipe = Recipe::open("world").unwrap();
    let chunk = |side: u32| View::new(side, side).scale(3.0).align(Align::Corner).origin([1e9, 5.0]);
    let heights = |view: View| render(&Plan::of_map(&recipe, "height", &view).unwrap());
    let coarse = heights(chunk(9).band_limit(true));
    let matches = |fine: View| {
        let fine = heights(fine);
        pixels([9, 9, 1]).all(|at| pixel(&coarse, at) == pixel(&fine, at.map(|n| 4 * n)))
    };
    assert!(matches(chunk(33).band_limit_cells(0.375)) && !matches(chunk(33).band_limit(true)));
    assert_eq!(View::default().set("band_limit", "0.375").unwrap().to_string(), "--band-limit=0.375");
}

on_backends!(the_worlds_voxels_are_right_a_billion_cells_out: cpu, gpu);
fn the_worlds_voxels_are_right_a_billion_cells_out(renderer: &mut Renderer) {
    let view = View::new(24, 24).depth(6).scale(1.2).origin([1e9, -1e9, 0.0]);
    let plan = Plan::of_map(&Recipe::open("world").unwrap(), "density", &view).unwrap();
    let voxels = renderer.render(&plan).unwrap().into_values();
    assert_right(&plan, &voxels, "density");
    assert!(voxels.iter().any(|&it| it > 0.0) && voxels.iter().any(|&it| it < 0.0));
}

#[test]
fn the_world_has_rock_over_air() {
    let view = View::new(64, 64).depth(16).scale(2.0).origin([4.0, 4.0, 0.0]);
    let voxels = render(&Plan::of_map(&Recipe::open("world").unwrap(), "density", &view).unwrap()).into_values();
    assert!(voxels.iter().zip(&voxels[64 * 64..]).filter(|&(&below, &above)| below < 0.0 && above > 0.0).count() > 100);
}

/// Its Rust is a doctest.
#[test]
fn the_manuals_way_to_a_chunk_works() {
    let page = include_str!("../../docs/worlds.md");
    let blocks = |language: &str| {
        Vec::from_iter(page.split(&format!("```{language}\n")).skip(1).map(|block| block.split("```").next().unwrap()))
            .join("\n")
    };
    let path = std::env::var_os("PATH").unwrap();
    let path =
        std::env::join_paths([Path::new(BINARY).with_file_name("")].into_iter().chain(std::env::split_paths(&path)));
    let folder = run_among(&[("land.toml", &blocks("toml"))], "list").folder;
    let ran =
        Ran::of(Command::new("sh").args(["-ec", &blocks("sh")]).env("PATH", path.unwrap()).envs(NO_ADAPTER), folder)
            .ok();
    assert!(!ran.err.contains("note:"), "{}", ran.err);
    assert_eq!(crate::files::read_npy(&ran.path("voxels_0.npy")).0, [33, 33, 33]);
    assert!(String::from_utf8(ran.read("trees.csv")).unwrap().lines().count() > 10);
}
