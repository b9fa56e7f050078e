//! Functions whose knobs and seed are arguments, that give all of a recipe's maps, or that are wrapped for an engine.

use noisekiln::{Engine, Function, FunctionBuilder, Kind, Language, Plan, Recipe, Value, View};

use crate::languages::{compile, vulkan};
use crate::run::{run, run_among};
use crate::support::*;

/// Its knobs reach every place that one can be exposed in. Its fields take both hashes, and seeds of their own.
pub const RECIPE: &str = r##"
    params = { gap = { default = 0.2, min = 0, max = 1 }, tint = "#c86432", depth = 0.5 }
    nodes.bend = { type = "fbm", octaves = 2, hash = "classic", seed = -4 }
    nodes.cells = { type = "worley", octaves = 2, evolve = 1, warp = ["bend", "0.5"], warp_strength = "2 * gap" }
    nodes.tiles = { type = "hex", output = "noise", seed = 9 }
    nodes.height = { type = "math", expr = "0.5 * cells + gap * gap * tiles" }
    nodes.normal = { type = "normal", input = "0.5 * u + 0.25 * v * v", relief = "8 * depth" }
    nodes.color = { type = "ramp", input = "height", stops = [[0, "tint"], [1, "0.5 * tint"]] }
    maps = { color = "color", height = "height", normal = "normal" }
"##;
const SIDE: u32 = 16;

fn view(seed: i64) -> View {
    View::new(SIDE, SIDE).scale(4.0).origin([1e9, -3.0]).seed(seed).time(0.75)
}

/// With every knob and the seed exposed.
pub fn function() -> Function {
    let plan = Plan::new(recipe(RECIPE), &view(1)).unwrap();
    let builder = Function::builder(&plan, "rock").all_maps();
    ["seed", "gap", "tint", "depth"].into_iter().fold(builder, FunctionBuilder::expose).build().unwrap()
}

/// The maps with other values than the function was written with.
pub fn changed() -> Vec<Plan> {
    let recipe = recipe(RECIPE)
        .set_all([("gap", 0.75.into()), ("tint", [0.25, 0.5, 1.0].into()), ("depth", 0.125.into())])
        .unwrap();
    ["color", "height", "normal"].map(|map| Plan::of_map(&recipe, map, &view(-77)).unwrap()).into()
}

/// Runs code that sets `color`, `height` and `normal` at `uv`, and gives each map's values.
fn draw(language: Language, include: &str, statements: &str) -> [Vec<f32>; 3] {
    let stores = "for (uint c = 0u; c < 3u; c++) { image[7u * n + c] = color[c]; image[7u * n + 4u + c] = normal[c]; }
        image[7u * n + 3u] = height;";
    let body = format!("uint n = id.y * {SIDE}u + id.x; {statements} {stores}");
    // It is included twice, which its guard must make harmless.
    let spirv = match language {
        Language::Glsl => compile("glslangValidator -V", "comp", format!(
            "#version 430\n{include}{include}layout(binding = 0) uniform Block {{ float time; }};
            layout(binding = 1) buffer Image {{ float image[]; }}; layout(local_size_x = {SIDE}) in;
            void main() {{ uvec3 id = gl_GlobalInvocationID; vec2 uv = (vec2(id.xy) + 0.5) / {SIDE}.0;
            vec3 color, normal; float height; {body} }}"
        )),
        _ => compile("glslangValidator -D -V -e main", "comp", format!(
            "{include}{include}cbuffer Block : register(b0) {{ float time; }}; RWStructuredBuffer<float> image : register(u1);
            [numthreads({SIDE}, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{ float2 uv = (float2(id.xy) + 0.5) / {SIDE}.0;
            float3 color, normal; float height; {body} }}"
        )),
    };
    let count = (7 * SIDE * SIDE) as usize;
    let values =
        crate::languages::run(&vulkan(), count, &spirv, "main", bytemuck::bytes_of(&[0.75f32; 4]), [1, SIDE, 1]);
    [0..3, 3..4, 4..7].map(|channels| values.chunks(7).flat_map(|pixel| &pixel[channels.clone()]).copied().collect())
}

#[test]
#[ignore = "needs a Vulkan adapter and glslangValidator: tests/run provides them"]
fn arguments_give_what_set_and_seed_would() {
    let statements =
        "rock_Maps maps = rock_at_cell(ivec2(1000000000, -3), 4.0 * uv, time, 0.75, vec3(0.25, 0.5, 1.0), 0.125, -77);
        color = maps.color_map; height = maps.height_map; normal = maps.normal_map;";
    let got = draw(Language::Glsl, &function().translate(Language::Glsl).unwrap(), statements);
    changed().iter().zip(&got).for_each(|(plan, values)| assert_right_in_linear_light(plan, values, plan.kind()));
}

#[test]
#[ignore = "needs a Vulkan adapter and glslangValidator: tests/run provides them"]
fn each_engines_wrapper_gives_the_image_in_that_engines_conventions() {
    let linear = |srgb: f32| if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) };
    for (engine, is_gamma) in [(Engine::Unity, false), (Engine::Unity, true), (Engine::Unreal, false)] {
        let color = |srgb: f32| if is_gamma { srgb } else { linear(srgb) };
        let knobs = format!("time, 0.75, float3({}, {}, 1.0), 0.125, -77.0", color(0.25), color(0.5));
        let statements = match engine {
            Engine::Unity => format!("rock_half(float2(uv.x, 1.0 - uv.y), {knobs}, color, height, normal);"),
            _ => format!("color = rock_node(uv, {knobs}, height, normal); normal.y = -normal.y;"),
        };
        let space = if is_gamma { "#define UNITY_COLORSPACE_GAMMA\n" } else { "" };
        let got = draw(Language::Hlsl, &(space.to_owned() + &function().for_engine(engine).unwrap()), &statements);
        for (plan, got) in changed().iter().zip(got) {
            let shown = |&value: &f32| if plan.kind() == Kind::Color { color(value) } else { value };
            let want: Vec<_> = render(plan).values().iter().map(shown).collect();
            assert!(rms_difference(&got, &want) < 1e-4, "{engine} {}", plan.kind());
        }
    }
}

#[test]
fn every_bundled_knob_can_be_exposed_but_those_that_lay_out_a_lattice() {
    const FIXED: [&str; 8] = ["bond", "aspect", "shift", "threads", "detail", "size", "length", "spread"];
    for recipe in Recipe::bundled().filter(|name| !has_rasters(name)).map(bundled) {
        let builder = Function::builder(&Plan::new(&recipe, &small(&recipe)).unwrap(), "a").all_maps().expose("seed");
        let knobs = || recipe.knobs().iter().filter(|knob| !FIXED.contains(&&*knob.name));
        let function = knobs().fold(builder, |builder, knob| builder.expose(&knob.name)).build().unwrap();
        let (wgsl, godot) = (function.wgsl(), function.godot_shader().unwrap());
        for knob in knobs() {
            assert!(wgsl.contains(&format!("held({}_knob", knob.name)), "{} {}", recipe.name(), knob.name);
            let hint = if let Value::Vector(_) = knob.value { "source_color" } else { "hint_range(" };
            assert!(godot.contains(&format!(" a_{} : {hint}", knob.name)), "{} {}", recipe.name(), knob.name);
        }
    }
}

#[test]
#[ignore = "needs glslangValidator: tests/run provides it"]
fn no_name_of_a_knob_or_a_map_can_break_the_code() {
    let names = ["float", "Float", "held", "é", "粒", "_", "a__b", "time_", "UV", "noisekiln_x", "seed"];
    let params: String = names
        .iter()
        .map(|name| format!("params.'{name}' = 1\nmaps.'{}2' = '{name} * u'\n", name.replace("Float", "in")))
        .collect();
    let plan = Plan::new(recipe(&params), &View::default()).unwrap();
    let function =
        names.into_iter().fold(Function::builder(&plan, "a").all_maps(), FunctionBuilder::expose).build().unwrap();
    compile(
        "glslangValidator",
        "frag",
        format!("#version 330\n{}void main() {{}}", function.translate(Language::Glsl).unwrap()),
    );
    for engine in [Engine::Unity, Engine::Unreal] {
        let main = "float4 main() : SV_Target { return 0; }";
        compile("glslangValidator -D -V -Od -e main", "frag", function.for_engine(engine).unwrap() + main);
    }
}

#[test]
fn the_command_writes_what_the_extension_and_the_engine_ask_for() {
    for (line, has, says) in [
        ("worley -o a.gdshader", "shader_type canvas_item;", "ColorRect"),
        ("marble --map all --for godot -o a.gdshader", "ROUGHNESS = vec4(vec3(value.roughness_map), 1.0).r;", "mesh"),
        ("perlin --map all -o a.gdshader", "ALBEDO = ", "mesh"),
        ("cloud-detail -o a.gdshaderinc", "cloud_detail_at_uv(vec3 uv", "vec3(UV, depth)"),
        (
            "marble --set veins=0.2 --expose veins,vein --for unity -o a.hlsl",
            "float Veins",
            "Veins = 0.2 (from 0 to 1), Vein = #464a52",
        ),
        (
            "marble --expose veins,seed -o a.gdshaderinc",
            "uniform float marble_veins : hint_range(0.0, 1.0) = 0.6;",
            "#include",
        ),
        (
            "marble --for unity -o a.hlsl",
            "void marble_float(float2 UV, float Time, out float3 Color)",
            "Custom Function",
        ),
        (
            "marble --map all --for unreal -o a.ush",
            "float3 marble_node(",
            "Code: return marble_node(UV, Time, Roughness, Veins);",
        ),
        ("worley --lang glsl -o a.txt", "float worley_at(vec2 ", "worley_at(position, time)"),
    ] {
        let ran = run(&format!("shader {line}")).ok();
        let text = String::from_utf8(ran.read(line.rsplit(' ').next().unwrap())).unwrap();
        assert!(text.contains(has) && ran.err.contains(says), "{line}: {}", ran.err);
    }
    let own = [("own.toml", "version = 2\nparams.n = 3\nnodes.a = { type = 'perlin', octaves = 'n' }")];
    for (line, says) in [
        ("worley -o a.shader", "--lang"),
        ("worley -o a", "--lang"),
        ("worley --for unity -o a.ush", ".hlsl"),
        ("worley --for godot --lang glsl -o a.gdshader", "leave out --lang"),
        ("worley --kind kernel -o a.gdshader", "--kind function"),
        ("marble --expose vains -o a.wgsl", "`veins`"),
        ("marble --expose seed --seed 4000000000 -o a.wgsl", "32-bit"),
        ("own.toml --expose n -o a.wgsl", "own.toml:3:"),
    ] {
        assert_eq!(run_among(&own, &format!("shader {line}")).refused(says).files(), 1);
    }
}
