//! Whole materials, lit from the top of their image in Godot and in Blender.

use noisekiln::{Plan, Recipe, View};
use serde_json::json;

use super::godot::run_jobs;
use super::{PROJECT, in_sid};
use crate::files::read_png;
use crate::run::{run, tool};
use crate::support::*;

/// Holds the green of a picture to that of a matt surface with `cobblestone`'s colour and normals. A normal map that is
/// missing, or whose green is upside down, fails.
#[track_caller]
fn assert_lit(green: &[f32], what: &str) {
    let map = |name| render(&Plan::of_map(&Recipe::open("cobblestone").unwrap(), name, &View::new(256, 256)).unwrap());
    let (color, normal) = (map("color"), map("normal"));
    let likeness = |up: f32| {
        let lit = |(color, normal): (&[f32], &[f32])| color[1] * (up * normal[1] + normal[2]).max(0.0).powf(1.0 / 2.2);
        correlation(green, &color.values().chunks(3).zip(normal.values().chunks(3)).map(lit).collect::<Vec<_>>())
    };
    let [right, unlit, upside_down] = [1.0, 0.0, -1.0].map(likeness);
    assert!(right > 0.9 && right > unlit + 0.1 && right > upside_down + 0.3, "{what}: {right} {unlit} {upside_down}");
}

#[test]
#[ignore = "needs Godot: scripts/check-engines installs it"]
fn godot_lights_a_tres_a_glb_and_a_spatial_shader_alike() {
    let ran = run("shader cobblestone --map all --expose tint,relief -o a.gdshader").ok();
    let ran = ran
        .then("render cobblestone --size 256 -o a.glb")
        .ok()
        .then("render cobblestone --size 256 -o in/it's_é.tres")
        .ok();
    let paths = ["a.gdshader", "a.glb", "in/it's_é.tres"];
    for renderer in ["forward_plus", "gl_compatibility"] {
        let found =
            run_jobs(ran.folder.path(), renderer, paths.map(|path| json!({ "path": path, "size": [256, 256] })).into());
        let greens: Vec<Vec<_>> =
            found.iter().map(|(_, pixels)| pixels.iter().map(|pixel| pixel[1]).collect()).collect();
        for (path, green) in paths.iter().zip(&greens) {
            assert_lit(green, &format!("{path} in {renderer}"));
            assert!((mean(widen(green)) - mean(widen(&greens[1]))).abs() < 0.02, "{path} in {renderer}");
        }
    }
}

#[test]
#[ignore = "needs Blender: scripts/check-engines installs it"]
fn blender_lights_a_glb() {
    let ran = run("render cobblestone --size 256 -o a.glb").ok();
    let script = format!("{PROJECT}/tests/tools/blender.py");
    tool(in_sid(ran.folder.path()).args(["blender", "--background", "--python-exit-code", "1", "--python", &script]));
    let levels = read_png(&ran.path("a.png")).1;
    assert_lit(&levels.chunks(4).map(|pixel| f32::from(pixel[1]) / 255.0).collect::<Vec<_>>(), "Blender");
}
