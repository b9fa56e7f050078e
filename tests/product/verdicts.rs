//! `verify` cannot pass a wrong picture: it fails it, or says that it cannot tell.

use noisekiln::{Backend, Plan, Recipe, Renderer, View, node_types};

use crate::run::*;
use crate::support::*;

/// The keys of a node of this type, over the fields `a` and `b`.
fn keys(name: &str) -> &'static str {
    match name {
        "math" => "expr = 'sin(5 * a) * b + fract(x)'",
        "ramp" => "input = 'a', colormap = 'magma'",
        "curve" => "input = 'a', terraces = 4",
        "blend" => "a = 'a * #fc8', b = '#48c', mask = 'b'",
        "pack" => "r = 'a', g = 'b'",
        "normal" | "slope" | "gradient" => "input = 'a * b'",
        "transform" => "input = 'a * b', rotation = 20",
        "scatter" => "input = 'a * (0.5 - length(x, y))', size = 2",
        "recipe" => "source = 'dirt'",
        "gullies" => "input = 'a', octaves = 2",
        "points" => "spacing = 0.5, density = 'a + b'",
        "biomes" => "inputs = ['a', 'b'], sites = { cold = [0.3, 0.5], warm = [0.5, 0.3], wet = [0.5, 0.6] }",
        "blue-noise" => "resolution = 16",
        "image" => concat!("file = '", env!("CARGO_MANIFEST_DIR"), "/assets/gallery/simplex.png'"),
        "blur" | "distance" | "occlusion" | "levels" | "erode" => "input = 'a', resolution = 96",
        "curvature" => "input = 'a', resolution = 96, radius = 0.1",
        _ => "warp = ['a', 'b']",
    }
}

#[test]
fn an_error_of_five_percent_in_any_node_is_noticed() {
    let uses = [
        "type = 'math', expr = 'seen'",
        "type = 'normal', input = 'seen', relief = 0.3",
        "type = 'perlin', warp = ['seen', 'b']",
    ];
    for (info, user) in node_types().iter().flat_map(|info| uses.map(|user| (info, user))) {
        // These have one value all over a pixel or a region, and so no slope.
        if ["blue-noise", "biomes"].contains(&info.name) && user.contains("normal") {
            continue;
        }
        let plan = |factor: f64| {
            let text = format!(
                "nodes.a.type = 'perlin'\nnodes.b = {{ type = 'simplex', seed = 1 }}\nnodes.n = {{ type = '{}', {} }}\n\
                 nodes.seen = {{ type = 'math', expr = '{factor} * n.x' }}\nnodes.user = {{ {user} }}\nmaps.user = 'user'",
                info.name,
                keys(info.name)
            );
            Plan::new(recipe_reading_files(&text), &View::new(48, 48).origin([1e9, -1e9])).unwrap()
        };
        let (right, wrong) = (plan(1.0), render(&plan(1.05)));
        assert_right(&right, render(&right).values(), format!("{} in {user}", info.name));
        // Much of some outputs is flat, or 0.
        assert!(right.verify(wrong.values()).unwrap().failures > 48 * 48 / 20, "{} in {user}", info.name);
    }
}

#[test]
fn every_bundled_map_is_decided() {
    // The reference takes minutes at the larger size.
    let side = if crate::random::soak() == 1 { 64 } else { 160 };
    let view = |recipe: &Recipe| if recipe.view().dimensions() == 3 { small(recipe) } else { View::new(side, side) };
    for (name, plan) in each_bundled_map(view) {
        let verdict = Renderer::new(Backend::Cpu).unwrap().verify(&plan).unwrap();
        assert!(verdict.passed() && verdict.undecided < 0.001, "{name}: {}", summary(&verdict));
    }
}

#[test]
fn what_f32_loses_is_undecided_and_its_node_is_named() {
    let text = "version = 2\nnodes.p.type = 'perlin'\nnodes.lost = { type = 'math', expr = 'sin(x * y)' }\nnodes.sum = { type = 'math', expr = 'p + lost / 4' }";
    let line = "verify a.toml --size 16 --backend cpu";
    let ran = run_among(&[("a.toml", text)], line).ok();
    assert!(ran.out.contains("undecided 0% "), "{}", ran.out);

    let ran = ran.then(&format!("{line} --origin 1e6,1e6 --diff d.png"));
    assert!(
        ran.code == 1 && ["UNDECIDED", "100%", "`lost`", "1 undecided"].iter().all(|text| ran.out.contains(text)),
        "{}",
        ran.out
    );
    let ran = ran.then(&format!("{line} --origin 1e6,1e6 --json"));
    let report: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let case = &report["cases"][0];
    assert!(ran.code == 1 && report["passed"] == false && case["passed"] == false && case["failures"] == 0);
    assert!(case["undecided"] == 1.0 && case["undecided_node"] == "lost");

    let unused =
        "version = 2\nnodes.a.type = 'perlin'\nnodes.s = { type = 'fbm', warp = ['a', 0.5], warp_strength = 3000 }
        nodes.idle = { type = 'normal', input = 's' }\nmaps.tilt = 's.gradient'";
    let blamed = run_among(&[("a.toml", unused)], line);
    assert!(blamed.out.contains("UNDECIDED") && !blamed.out.contains("idle"), "{}", blamed.out);

    // The allowance is measured against the range that the map is used with.
    ran.then(&format!("{line} --origin 1e6,1e6 --range -100,100")).ok();
}
