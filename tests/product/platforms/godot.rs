//! Shaders and textures in Godot, which draws with lavapipe under Xvfb.

use std::fs;
use std::path::Path;

use noisekiln::{Backend, Compression, Engine, Export, Function, Kind, Pixel, Plan, Recipe, Renderer, View};
use serde_json::{Value, json};

use super::{PROJECT, in_sid};
use crate::formats::{map, pixels_of, stored};
use crate::functions::{FAR, TIME, cases, short_cases};
use crate::imports::{Case, assert_agrees, every_file};
use crate::run::tool;
use crate::support::*;

/// Imports the folder as a project, and does the jobs that `tests/tools/godot.gd` describes. Gives what each found, with its
/// pixels.
pub fn run_jobs(folder: &Path, renderer: &str, jobs: Vec<Value>) -> Vec<(Value, Vec<[f32; 4]>)> {
    fs::write(folder.join("project.godot"), "config_version=5\n").unwrap();
    fs::write(folder.join("jobs.json"), Value::from(jobs).to_string()).unwrap();
    fs::copy(format!("{PROJECT}/tests/tools/godot.gd"), folder.join("jobs.gd")).unwrap();
    tool(in_sid(folder).args(["godot", "--headless", "--import"]));
    let line = "xvfb-run -a timeout 1500 godot --audio-driver Dummy --script jobs.gd --rendering-method";
    let ran = in_sid(folder).args(line.split(' ')).arg(renderer).output().unwrap();
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && !said.contains("SHADER ERROR") && !said.contains("SCRIPT ERROR"), "{said}");
    let found: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("found.json")).unwrap()).unwrap();
    let pixels =
        |n: usize| bytemuck::pod_collect_to_vec(&fs::read(folder.join(format!("{n}.bin"))).unwrap_or_default());
    found.into_iter().enumerate().map(|(n, found)| (found, pixels(n))).collect()
}

/// A shader that includes the function, and shows the four bytes of each of its f32s as a pixel. Its uniforms have the
/// names of some of the function's own variables.
fn bits_job(folder: &Path, n: usize, function: &Function, plan: &Plan, value: &str) -> Value {
    fs::write(folder.join(format!("{n}.gdshaderinc")), function.for_engine(Engine::Godot).unwrap()).unwrap();
    let (channels, [width, height, _]) = (plan.channels() as u32, plan.size());
    let shader = format!(
        "shader_type canvas_item;\nrender_mode blend_disabled;\nuniform float sum;\n#include \"res://{n}.gdshaderinc\"
        uniform float moment = {TIME:?};
        uniform float position;
        void fragment() {{
            ivec2 pixel = ivec2(FRAGCOORD.xy);
            vec3 at = vec3(float(pixel.x / {channels}), float(pixel.y), 0.0);
            vec4 value = vec4({value}{});
            uint bits = floatBitsToUint(value[pixel.x % {channels}]);
            COLOR = vec4(uvec4(bits, bits >> 8u, bits >> 16u, bits >> 24u) & uvec4(255u)) / 255.0;
        }}",
        ", 0.0".repeat(4 - plan.channels())
    );
    fs::write(folder.join(format!("{n}.gdshader")), shader).unwrap();
    json!({ "path": format!("{n}.gdshader"), "size": [width * channels, height] })
}

fn floats(pixels: &[[f32; 4]]) -> Vec<f32> {
    pixels.iter().map(|pixel| f32::from_le_bytes(pixel.map(|byte| (byte * 255.0).round() as u8))).collect()
}

#[test]
#[ignore = "needs Godot: scripts/check-engines installs it"]
fn every_field_and_bundled_map_matches_the_reference() {
    let view = |recipe: &Recipe| {
        let view = View::new(32, 16).scale(5.0).time(TIME);
        if recipe.view().dimensions() == 3 { view.origin([0.0; 3]).depth(1) } else { view }
    };
    let outputs =
        each_output().map(|field| (field.to_string(), plan(&field, &View::new(32, 16).scale(5.0).time(TIME))));
    let maps = each_bundled_map(view).into_iter().filter(|(name, _)| !name.split(' ').any(has_rasters));
    let everything: Vec<_> = short_cases(FAR).chain(outputs).chain(maps).collect();
    for (renderer, plans) in [("forward_plus", everything), ("gl_compatibility", cases(0.0))] {
        let folder = tempfile::tempdir().unwrap();
        let job = |(n, (_, plan)): (usize, &(String, Plan))| {
            let (([x, y, z], [u, v, w]), axes) =
                (plan.position([0; 3]).to_cell(), &"xyz"[..plan.position([0; 3]).dimensions()]);
            let value = format!(
                "a_at_cell(ivec3({x}, {y}, {z}).{axes}, (vec3({u:?}, {v:?}, {w:?}) + at * (5.0 / 32.0)).{axes}, moment)"
            );
            bits_job(folder.path(), n, &Function::new(plan, "a").unwrap(), plan, &value)
        };
        let found = run_jobs(folder.path(), renderer, plans.iter().enumerate().map(job).collect());
        for ((name, plan), (_, pixels)) in plans.iter().zip(found) {
            assert_right_in_linear_light(plan, &floats(&pixels), format!("{name} in {renderer}"));
        }
    }
}

#[test]
#[ignore = "needs Godot: scripts/check-engines installs it"]
fn uniforms_give_what_set_and_seed_would() {
    let (folder, plans) = (tempfile::tempdir().unwrap(), crate::exposed::changed());
    let job = |(n, (plan, map)): (usize, (&Plan, &str))| {
        let value = format!("rock_at_uv((at.xy + 0.5) / 16.0, 0.75).{map}_map");
        let mut job = bits_job(folder.path(), n, &crate::exposed::function(), plan, &value);
        job["uniforms"] = json!({ "rock_gap": "0.75", "rock_tint": "Color(0.25, 0.5, 1, 1)", "rock_depth": "0.125", "rock_seed": "-77" });
        job
    };
    let jobs = plans.iter().zip(["color", "height", "normal"]).enumerate().map(job).collect();
    for (plan, (_, pixels)) in plans.iter().zip(run_jobs(folder.path(), "forward_plus", jobs)) {
        assert_right_in_linear_light(plan, &floats(&pixels), plan.kind());
    }
}

/// The rms difference from what a file should hold.
fn error(plan: &Plan, got: &[[f32; 4]], pixel: Pixel, channels: usize, is_linear: bool) -> f64 {
    let want = pixels_of(plan).into_iter().flat_map(|values| stored(plan, &values, pixel, channels, is_linear));
    mean(got.iter().flat_map(|got| widen(&got[..channels])).zip(want).map(|(got, want)| (got - want).powi(2))).sqrt()
}

#[test]
#[ignore = "needs Godot: scripts/check-engines installs it"]
fn a_whole_shader_shows_what_a_png_would() {
    let folder = tempfile::tempdir().unwrap();
    let mut plans =
        ["height", "color", "normal", "flow"].map(|name| map(name, &View::new(32, 16).origin([1e9, 0.5]))).to_vec();
    plans.push(plan(&field("worley"), &View::new(32, 16).origin([0.0, 0.0, 2.5])));
    let job = |(n, plan)| {
        fs::write(
            folder.path().join(format!("{n}.gdshader")),
            Function::new(plan, "a").unwrap().godot_shader().unwrap(),
        )
        .unwrap();
        json!({ "path": format!("{n}.gdshader"), "size": [32, 16] })
    };
    for (plan, (_, pixels)) in
        plans.iter().zip(run_jobs(folder.path(), "forward_plus", plans.iter().enumerate().map(job).collect()))
    {
        let error = error(plan, &pixels, Pixel::U8, plan.channels(), false);
        assert!(error < 0.4 / 255.0, "{}: {error}", plan.kind());
    }
}

#[test]
#[ignore = "needs Godot: scripts/check-engines installs it"]
fn it_reads_just_the_textures_that_are_written_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let cases = every_file(Engine::Godot, folder.path(), &["png", "exr", "dds", "ktx2", "tif"]);
    let jobs = cases.iter().map(|case| json!({ "path": case.path.file_name().unwrap().to_str() })).collect();
    let found = run_jobs(folder.path(), "forward_plus", jobs);
    let flaw = |n: usize, Case { path, plan, pixel, compression, levels, .. }: &Case| {
        let (found, pixels) = &found[n];
        if found["size"] != json!(plan.size()) || !plan.is_volume() && found["levels"] != *levels {
            return Some(found.to_string());
        }
        let extension = path.extension().unwrap();
        let is_linear = *pixel != Pixel::U8 && extension != "png";
        let most = match (compression, pixel) {
            (Some(_), _) => 0.04,
            (_, Pixel::U8) => 0.4 / 255.0,
            (_, Pixel::F16) => 2e-4,
            _ => 1e-5,
        };
        let channels = if *compression == Some(Compression::Bc5) { plan.channels().min(2) } else { plan.channels() };
        let error = error(plan, pixels, *pixel, channels, is_linear);
        (error > most).then(|| format!("it is off by {error}"))
    };
    assert_agrees(&cases, flaw);
}

#[test]
#[ignore = "needs Godot: scripts/check-engines installs it"]
fn a_packed_png_keeps_every_channel_and_a_sheet_becomes_a_volume() {
    let folder = tempfile::tempdir().unwrap();
    let packed = Plan::new(recipe("maps.a = ['u', 'v', 'u * v', 'step(0.5, u)']"), &View::new(16, 16)).unwrap();
    let volume = Plan::new(Recipe::open("cloud-shape").unwrap(), &View::new(8, 8).depth(8)).unwrap();
    let exports = [
        (Export::new(folder.path().join("a.png")), packed),
        (Export::new(folder.path().join("b.png")).sheet(4, 2), volume),
    ];
    for (export, plan) in &exports {
        assert_eq!(plan.kind(), Kind::Data);
        export.clone().engine(Engine::Godot).write(&mut Renderer::new(Backend::Cpu).unwrap(), plan).unwrap();
    }
    let found = run_jobs(folder.path(), "forward_plus", vec![json!({ "path": "a.png" }), json!({ "path": "b.png" })]);
    for ((export, plan), (found, pixels)) in exports.iter().zip(found) {
        assert!(
            found["size"] == json!(plan.size()) && error(plan, &pixels, Pixel::U8, 4, false) < 0.4 / 255.0,
            "{found}"
        );
        // Godot has rewritten the settings, and they still count.
        export.clone().engine(Engine::Godot).check(plan).unwrap();
    }
}
