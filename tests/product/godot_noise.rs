//! `noisekiln new noise.tres`, beside the makers' own FastNoiseLite.

use fastnoise_lite::{
    CellularDistanceFunction, CellularReturnType, DomainWarpType, FastNoiseLite, FractalType, NoiseType,
};
use noisekiln::{Plan, Recipe, View};

use crate::run::*;
use crate::support::*;

const SIDE: usize = 400;

fn converted(text: &str) -> (Recipe, String) {
    let ran = run_among(&[("a.tres", text)], "new a.tres").ok();
    (Recipe::load(ran.path("a.toml")).unwrap(), ran.err)
}

/// What Godot's `get_noise_2d` gives at each pixel, for these properties.
fn theirs(settings: &[(&str, f32)]) -> Vec<f32> {
    use {CellularDistanceFunction as Metric, CellularReturnType as Return, NoiseType::*};

    let get = |key: &str, default: f32| settings.iter().find(|(name, _)| *name == key).map_or(default, |it| it.1);
    let index = |key: &str, default: u8| get(key, default.into()) as usize;
    let (mut noise, mut warp) = (FastNoiseLite::with_seed(1), FastNoiseLite::with_seed(1));
    noise.set_noise_type(Some(
        [OpenSimplex2, OpenSimplex2S, Cellular, Perlin, ValueCubic, Value][index("noise_type", 1)],
    ));
    noise.set_frequency(Some(get("frequency", 0.01)));
    noise.set_fractal_type(Some(
        [FractalType::None, FractalType::FBm, FractalType::Ridged, FractalType::PingPong][index("fractal_type", 1)],
    ));
    noise.set_fractal_octaves(Some(index("fractal_octaves", 5) as i32));
    noise.set_fractal_weighted_strength(Some(get("fractal_weighted_strength", 0.0)));
    noise.set_fractal_ping_pong_strength(Some(get("fractal_ping_pong_strength", 2.0)));
    noise.set_cellular_distance_function(Some(
        [Metric::Euclidean, Metric::EuclideanSq, Metric::Manhattan, Metric::Hybrid]
            [index("cellular_distance_function", 0)],
    ));
    let returns = [
        Return::CellValue,
        Return::Distance,
        Return::Distance2,
        Return::Distance2Add,
        Return::Distance2Sub,
        Return::Distance2Mul,
        Return::Distance2Div,
    ];
    noise.set_cellular_return_type(Some(returns[index("cellular_return_type", 1)]));
    warp.set_domain_warp_type(Some(
        [DomainWarpType::OpenSimplex2, DomainWarpType::OpenSimplex2Reduced, DomainWarpType::BasicGrid]
            [index("domain_warp_type", 0)],
    ));
    warp.set_domain_warp_amp(Some(get("domain_warp_amplitude", 30.0)));
    warp.set_frequency(Some(get("domain_warp_frequency", 0.05)));
    warp.set_fractal_type(Some(
        [FractalType::None, FractalType::DomainWarpProgressive, FractalType::DomainWarpIndependent]
            [index("domain_warp_fractal_type", 1)],
    ));
    warp.set_fractal_octaves(Some(index("domain_warp_fractal_octaves", 5) as i32));
    warp.set_fractal_lacunarity(Some(get("domain_warp_fractal_lacunarity", 6.0)));
    let is_warped = index("domain_warp_enabled", 0) == 1;
    let at = |n: usize| {
        let (x, y) = ((n % SIDE) as f32 + 0.5, (n / SIDE) as f32 + 0.5);
        let (x, y) = if is_warped { warp.domain_warp_2d(x, y) } else { (x, y) };
        noise.get_noise_2d(x, y)
    };
    (0..SIDE * SIDE).map(at).collect()
}

/// The distance at which the correlation has fallen to a half.
fn feature_size(values: &[f32]) -> f64 {
    let at = |lag: usize| {
        mean([1, SIDE].map(|step| correlation(&values[lag * step..], &values[..values.len() - lag * step])))
    };
    let lag = (1..).find(|&lag| at(lag) < 0.5).unwrap();
    lag as f64 - (0.5 - at(lag)) / (at(lag - 1) - at(lag))
}

#[test]
fn each_noise_fractal_and_warp_keeps_its_feature_size_and_contrast() {
    let mut cases: Vec<Vec<(&str, f32)>> = Vec::new();
    for (noise, fractal) in (0..6u8).flat_map(|noise| (0..4u8).map(move |fractal| (noise.into(), fractal.into()))) {
        cases.push(vec![("noise_type", noise), ("fractal_type", fractal), ("fractal_octaves", 3.0)]);
    }
    let cellular = |key, value: u8| vec![("noise_type", 2.0), ("fractal_type", 0.0), (key, value.into())];
    cases.extend((1..4).map(|metric| cellular("cellular_distance_function", metric)));
    cases.extend([0, 2, 3, 4, 5, 6].map(|result| cellular("cellular_return_type", result)));
    cases.extend(
        [0.0, 1.0].map(|noise| vec![("noise_type", noise), ("fractal_type", 2.0), ("fractal_weighted_strength", 0.8)]),
    );
    cases.push(vec![
        ("noise_type", 3.0),
        ("fractal_type", 3.0),
        ("fractal_octaves", 2.0),
        ("fractal_ping_pong_strength", 1.3),
    ]);
    for (warp, fractal) in (0..3u8).flat_map(|warp| (0..3u8).map(move |fractal| (warp.into(), fractal.into()))) {
        cases.push(vec![
            ("fractal_type", 0.0),
            ("domain_warp_enabled", 1.0),
            ("domain_warp_type", warp),
            ("domain_warp_fractal_type", fractal),
            ("domain_warp_fractal_octaves", 2.0),
            ("domain_warp_fractal_lacunarity", 2.0),
        ]);
    }
    let mut misses = Vec::new();
    for mut settings in cases {
        settings.push(("frequency", 0.09));
        let lines: String = settings.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        let (recipe, _) = converted(&format!("[gd_resource type=\"FastNoiseLite\" format=3]\n\n[resource]\n{lines}"));
        let plan = Plan::of_map(&recipe, "noise", &View::new(SIDE as u32, SIDE as u32).scale(SIDE as f64)).unwrap();
        let (ours, theirs) = (render(&plan).into_values(), theirs(&settings));
        let ratios = [feature_size, contrast].map(|measure| measure(&ours) / measure(&theirs));
        let shift = mean(widen(&ours)) - mean(widen(&theirs));
        if ratios.iter().any(|ratio| (ratio - 1.0).abs() > 0.1) || shift.abs() > 0.1 {
            misses.push(format!("{settings:?}: {ratios:.3?}, {shift:.2}"));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_texture_brings_its_size_and_colours_and_the_rest_is_named() {
    let text = "[gd_resource type=\"NoiseTexture2D\" load_steps=3 format=3 uid=\"uid://b1\"]

[sub_resource type=\"Gradient\" id=\"Gradient_a\"]
colors = PackedColorArray(1, 0, 0, 1, 0, 0, 1, 1)

[sub_resource type=\"FastNoiseLite\" id=\"FastNoiseLite_b\"]
seed = -7
frequency = 0.05
offset = Vector3(10, 0, 0)

[resource]
resource_name = \"a = b\"
width = 64
height = 32
seamless = true
seamless_blend_skirt = 0.3
color_ramp = SubResource(\"Gradient_a\")
noise = SubResource(\"FastNoiseLite_b\")
";
    let (recipe, notes) = converted(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert!(
        notes.contains("seamless_blend_skirt is not carried over") && notes.matches("note:").count() == 1,
        "{notes}"
    );
    assert_eq!(recipe.view().to_string(), "--size 64x32 --scale 64 --origin 10,0 --seed -7 --seamless");
    let colors = render(&Plan::new(&recipe, &View::default()).unwrap()).into_values();
    assert!([0, 2].iter().all(|&channel| colors[channel..].iter().step_by(3).any(|&part| part > 0.99)));

    for (from, to, says) in [
        ("noise = Sub", "noise = Ext", "not in this file"),
        ("seed = -7", "noise_type = 9", "from 0 to 5"),
        ("0.05", "fast", "must be a number"),
    ] {
        assert_eq!(run_among(&[("a.tres", &text.replace(from, to))], "new a.tres").refused(says).files(), 1);
    }
}
