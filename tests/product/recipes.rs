//! What recipes compute.

use std::f64::consts::PI;

use noisekiln::{Backend, Image, Kind, Plan, Point, Recipe, Renderer, View};

use crate::support::*;

fn draw(text: &str, view: &View) -> Image {
    render(&Plan::new(recipe(text), view).unwrap_or_else(|error| panic!("{error}")))
}

fn at(renderer: &mut Renderer, text: &str, point: impl Into<Point>) -> Vec<f64> {
    widen(renderer.sample(&Plan::new(recipe(text), &View::default()).unwrap(), point).unwrap().values()).collect()
}

#[track_caller]
fn assert_near(got: &[f64], want: &[f64], tolerance: f64) {
    let is_near = |(got, want): (&f64, &f64)| (got - want).abs() <= tolerance * want.abs().max(1.0);
    assert!(got.len() == want.len() && got.iter().zip(want).all(is_near), "{got:?}, not {want:?}");
}

on_backends!(every_bundled_map_verifies: gpu, cpu);
fn every_bundled_map_verifies(renderer: &mut Renderer) {
    let far = |recipe: &Recipe| match recipe.view().dimensions() {
        2 => small(recipe).origin([1e9, -1e9]).time(1e6).seed(-3),
        _ => small(recipe).origin([1e9, -1e9, 7.5]).seed(-3),
    };
    for (name, plan) in each_bundled_map(small).into_iter().chain(each_bundled_map(far)) {
        assert_right(&plan, renderer.render(&plan).unwrap().values(), &name);
        assert_eq!(plan.notes(), [""; 0], "{name}");
    }
}

#[test]
fn verify_notices_a_small_error_in_any_bundled_map() {
    for (name, plan) in each_bundled_map(small) {
        let (right, channels) = (render(&plan).into_values(), plan.channels());
        for channel in 0..channels {
            let mut wrong = right.clone();
            wrong.iter_mut().skip(channel).step_by(channels).for_each(|value| *value += 0.005);
            // Sharp edges are allowed more, but only where they are.
            let share = plan.verify(&wrong).unwrap().failures as f64 / (right.len() / channels) as f64;
            assert!(share > 0.9, "{name}, channel {channel}: {share}");
        }
    }
}

#[test]
fn the_dissolve_mask_takes_away_about_the_share_that_its_threshold_is() {
    let images: Vec<_> =
        (0..8).map(|seed| Plan::new(Recipe::open("dissolve").unwrap(), &View::new(64, 64).seed(seed))).collect();
    let values: Vec<_> = images.into_iter().flat_map(|plan| render(&plan.unwrap()).into_values()).collect();
    for threshold in [0.1, 0.3, 0.5, 0.7, 0.9] {
        assert_near(&[mean(widen(&values).map(|value| f64::from(value < threshold)))], &[threshold], 0.06);
    }
}

on_backends!(each_function_has_its_defined_value: gpu, cpu, reference);
fn each_function_has_its_defined_value(renderer: &mut Renderer) {
    // x is 2.5 and y is -4, so that nothing is worked out before the backend sees it.
    let table = [
        ("1 + x * 2 - y / 8", 6.5),
        ("-x - -y", -6.5),
        ("(x < y) + 2 * (x <= 2.5) + 4 * (x > y) + 8 * (y >= 0) + 16 * (y == -4) + 32 * (x != 2.5)", 22.0),
        ("min(x, y, 0) + 10 * max(y, x)", 21.0),
        ("abs(y) + floor(-x) + fract(-x / 2)", 1.75),
        ("mod(y, x)", 1.0),
        ("mod(x, y)", -1.5),
        ("sqrt(-y) + pow(x, 2) + pow(y, 3)", -55.75),
        ("exp(x)", 2.5f64.exp()),
        ("log(x)", 2.5f64.ln()),
        ("sin(x)", 2.5f64.sin()),
        ("cos(y * pi / 3)", -0.5),
        ("atan2(y, x)", (-4f64).atan2(2.5)),
        ("atan2(0, y)", PI),
        ("clamp(x, 0, 1) + clamp(y, -1, 1) + mix(10, 20, x)", 35.0),
        ("step(2.5, x) + 2 * step(x, y)", 1.0),
        ("smoothstep(2, 4, x)", 0.15625),
        ("smoothstep(4, 2, x)", 0.84375),
        ("remap(x, 2, 3, 10, 30)", 20.0),
        ("length(3, y)", 5.0),
        ("if(x, 1, 2) + if(x - 2.5, 10, 20)", 21.0),
        ("u + v + z + w", -1.5 / 8.0),
        ("(#ff8000 * x).g", 2.5 * 128.0 / 255.0),
        ("x / (y + 4)", 0.0),
        ("(y + 4) / (y + 4)", 0.0),
        ("mod(x, y + 4) + sqrt(y) + log(y) + log(y + 4)", 0.0),
        ("pow(y, x) + pow(y + 4, -1) + atan2(y + 4, y + 4)", 0.0),
        ("remap(x, y, y, 0, 1)", 0.0),
        ("exp(100 * x) - exp(200 * x)", 0.0),
        ("pow(y + 4, 0)", 1.0),
        // Every step is held at 1e18, so that none overflows.
        ("x * 1e12 * 1e12 * 1e12 * 1e12 / 1e18", 1.0),
        ("(x * 1e18 + x * 1e18) / 1e18", 1.0),
        ("y / (x * 1e-12) / (x * 1e-12) / 1e18", -1.0),
        ("mix(x, 1e18, y * 1e17) / 1e18", -1.0),
    ];
    for rows in table.chunks(4) {
        let (expressions, want): (Vec<_>, Vec<_>) = rows.iter().copied().unzip();
        let text = format!("nodes.a = {{ type = 'math', expr = {expressions:?} }}");
        assert_near(&at(renderer, &text, [2.5, -4.0]), &want, 2e-6);
    }
}

#[test]
fn a_rounding_error_that_is_magnified_stops_at_the_limit() {
    // Neither is over 1 + 1e-9, until f32 rounds it up.
    for start in ["(step(0, x) + 6e-8 + 6e-8) * 0.99999988", "step(0, x) * 1e-18 * 1e-18 * 8e-10 * 1e18 * 1e18 * 1e9"] {
        let squares = (0..33).map(|n| format!("nodes.n{} = {{ type = 'math', expr = 'n{n} * n{n}' }}\n", n + 1));
        let nodes: String = squares.collect();
        let text = format!("nodes.n0 = {{ type = 'math', expr = '{start}' }}\n{nodes}maps.a = 'n33'");
        assert_near(&at(&mut Renderer::new(Backend::Cpu).unwrap(), &text, [1.0, 0.0]), &[1e18], 1e-6);
    }
}

#[test]
fn each_node_has_its_defined_value() {
    let stops = "type = 'ramp', input = 'x', stops = [[1, '#ff000000'], [0, '#000'], [2, [0, 1, 0]]]";
    let blend = "type = 'blend', a = [0.25, 0.75, 0], b = [0.5, 0.25, 1], mask = 'x'";
    let layers = "type = 'blend', b = [0, 0, 1, 0.5], mask = 'x'";
    let points = "type = 'curve', input = 'x', points = [[0, 1], [1, 3], [2, 3]]";
    for (node, x, want) in [
        (stops.into(), 0.25, &[0.25, 0.0, 0.0, 0.75][..]),
        (stops.into(), 9.0, &[0.0, 1.0, 0.0, 1.0]),
        (format!("{stops}, interpolation = 'smooth'"), 0.25, &[0.15625, 0.0, 0.0, 0.84375]),
        (format!("{stops}, interpolation = 'constant'"), 1.9, &[1.0, 0.0, 0.0, 0.0]),
        ("type = 'ramp', input = 'x', colormap = 'grey', range = [2, 6]".into(), 3.0, &[0.25; 3]),
        (points.into(), 0.25, &[1.5]),
        (points.into(), -5.0, &[1.0]),
        (format!("{points}, interpolation = 'smooth'"), 1.5, &[3.0]),
        ("type = 'curve', input = 'x', terraces = 4".into(), 0.4, &[0.25]),
        ("type = 'curve', input = 'x', terraces = 4, riser = 0.5".into(), 0.4375, &[0.375]),
        (blend.into(), 0.5, &[0.375, 0.5, 0.5]),
        (format!("{blend}, mode = 'multiply'"), 7.0, &[0.125, 0.1875, 0.0]),
        (format!("{blend}, mode = 'screen'"), 1.0, &[0.625, 0.8125, 1.0]),
        (format!("{blend}, mode = 'overlay'"), 1.0, &[0.25, 0.625, 0.0]),
        (format!("{blend}, mode = 'add'"), 1.0, &[0.75, 1.0, 1.0]),
        (format!("{layers}, a = '#f00'"), 1.0, &[0.5, 0.0, 0.5]),
        (format!("{layers}, a = '#f00', mode = 'multiply'"), 0.5, &[0.75, 0.0, 0.0]),
        (format!("{layers}, a = [1, 0, 0, 0.5]"), 1.0, &[1.0 / 3.0, 0.0, 2.0 / 3.0, 0.75]),
        (format!("{layers}, a = [1, 0, 0, 0.5], mode = 'multiply'"), 1.0, &[1.0 / 3.0, 0.0, 1.0 / 3.0, 0.75]),
        (format!("{layers}, a = '#f000', mode = 'multiply'"), 1.0, &[0.0, 0.0, 1.0, 0.5]),
        (format!("{layers}, a = '#f000'"), 0.0, &[1.0, 0.0, 0.0, 0.0]),
        ("type = 'pack', r = 'x', b = 3".into(), 2.0, &[2.0, 0.0, 3.0]),
        // It rises to the right and down the image, so it faces left and up.
        ("type = 'normal', input = 'x + y', relief = 2".into(), 0.0, &[-2.0 / 3.0, 2.0 / 3.0, 1.0 / 3.0]),
        ("type = 'slope', input = '3 * x - 4 * y', relief = 0.1".into(), 0.0, &[0.5]),
    ] {
        let got = at(&mut Renderer::new(Backend::Cpu).unwrap(), &format!("nodes.a = {{ {node} }}"), [x, 0.0]);
        assert_near(&got, want, 1e-6);
    }
}

#[test]
fn a_normal_follows_the_analytic_gradient_at_any_resolution() {
    let nodes = "nodes.a = { type = 'perlin' }\nnodes.b = { type = 'normal', input = 'a', relief = 0.5 }";
    for view in [View::new(5, 5), View::new(50, 50).origin([1e9, 0.0])] {
        let (normals, slopes) = (draw(nodes, &view), on_cpu(&field("perlin output=gradient"), &view));
        let of_normal = |normal: &[f32]| [-normal[0] / normal[2], normal[1] / normal[2]];
        let got: Vec<_> = normals.values().chunks(3).flat_map(of_normal).collect();
        // The gradient is of the sum, which spans twice what the value does.
        let want: Vec<_> = slopes.values().iter().map(|slope| 0.25 * slope).collect();
        assert_near(&Vec::from_iter(widen(&got)), &Vec::from_iter(widen(&want)), 3e-3);
        // Against the slopes' own size, so that flat ground or a relief that is 0.5% off would not pass.
        let (error, size) = (rms_difference(&got, &want), contrast(&want));
        assert!(size > 0.1 && error < 3e-3 * size, "{view}: {error} of {size}");
    }
}

on_backends!(a_node_is_placed_as_its_keys_say: gpu, cpu, reference);
fn a_node_is_placed_as_its_keys_say(renderer: &mut Renderer) {
    let far = 1_000_000_000;
    for name in ["worley", "simplex", "hex', output = 'edge"] {
        for (keys, here, there) in [
            ("frequency = [2, 0.5]", ([far, 6], [0.25, 0.5]), ([2 * far, 3], [0.5, 0.25])),
            // Anticlockwise: what lay to the right of the origin is now above it.
            ("rotation = 90", ([0, -far], [0.25, -0.5]), ([far, 0], [0.5, 0.25])),
            (
                "warp = [1, 0], warp_strength = 0.25, frequency = 2",
                ([far, 0], [0.0, 0.5]),
                ([2 * far, 0], [0.25, 0.75]),
            ),
            ("warp = [1.5, 0.5], rotation = 90", ([0, 0], [0.25, 0.5]), ([0, 0], [-0.5, 1.25])),
        ] {
            let got =
                at(renderer, &format!("nodes.a = {{ type = '{name}', {keys} }}"), Point::from_cell(here.0, here.1));
            let want = at(renderer, &format!("nodes.a = {{ type = '{name}' }}"), Point::from_cell(there.0, there.1));
            assert_near(&got, &want, 1e-5);
        }
    }
}

#[test]
fn a_node_equals_the_bare_field_until_it_has_a_seed() {
    let view = View::new(64, 64).scale(30.0).seed(5);
    for field in each_field() {
        let node = |keys: &str| format!("nodes.a = {{ type = '{}'{keys} }}\nmaps.a = '1 * a'", field.info().name);
        assert!(draw(&node(""), &view) == on_cpu(&field, &view), "{field}");
        // hex's outlines are the same for every seed.
        let most = if field.info().name == "hex" { 0.5 } else { 0.15 };
        let [plain, first, second] = ["", ", seed = 1", ", seed = 2"].map(|keys| draw(&node(keys), &view));
        for other in [&plain, &second, &draw(&node(", seed = 1"), &view.clone().seed(6))] {
            assert!(correlation(first.values(), other.values()).abs() < most, "{field}");
        }
    }
}

on_backends!(crops_seams_and_loops_hold_for_a_whole_graph: gpu, cpu);
fn crops_seams_and_loops_hold_for_a_whole_graph(renderer: &mut Renderer) {
    let graph = recipe(
        "nodes.a = { type = 'perlin', evolve = 1, frequency = 1.3 }
         nodes.b = { type = 'worley', warp = ['a', '1 - a', 'a * a'], warp_strength = 3 }
         maps.c = 'b + a * sin(2 * pi * (u + phase))'",
    );
    for depth in [1, 5] {
        let view = View::new(41, 41).scale(3.7).seamless([true; 3]).looping(3.0).time(0.4);
        let view = if depth > 1 { view.depth(depth) } else { view };
        let mut draw =
            |view: View, offset| renderer.render(&Plan::new(&graph, &view).unwrap().chunk(offset).unwrap()).unwrap();
        let (whole, crop) = (draw(view.clone(), [0; 3]), draw(view.clone().crop(33, 7, 5, 30), [0; 3]));
        assert!(pixels(crop.size()).all(|[x, y, z]| pixel(&crop, [x, y, z]) == pixel(&whole, [x + 33, y + 7, z])));
        let next = draw(view.clone().time(3.4), [41, -41, if depth > 1 { 5 } else { 0 }]);
        assert!(rms_difference(whole.values(), next.values()) < 1e-5);
        assert!(rms_difference(whole.values(), draw(view.time(1.4), [0; 3]).values()) > 0.05);
    }
}

#[test]
fn a_node_that_would_break_a_seam_or_a_loop_is_refused_by_name() {
    let view = View::default().seamless([true; 3]).looping(2.0);
    for node in ["type = 'fbm', rotation = 10", "type = 'math', expr = 'u'", "type = 'math', expr = 'sin(time)'"] {
        let text = format!(
            "nodes.odd = {{ {node} }}\nnodes.even = {{ type = 'fbm' }}\nmaps = {{ both = 'odd + even', one = 'even' }}"
        );
        let message = Plan::new(recipe(&text), &view).unwrap_err().to_string();
        assert!(message.contains("node `odd`") && message.contains("recipe:2:"), "{message}");
        // Unused, it is never looked at.
        Plan::of_map(&recipe(&text), "one", &view).unwrap();
    }
}

#[test]
fn a_warp_by_one_noise_is_noted() {
    let notes = |seed: u32| {
        let text = format!(
            "nodes = {{ a.type = 'fbm', b = {{ type = 'fbm', seed = {seed} }}, c = {{ type = 'hex', warp = ['a', 'b'] }} }}"
        );
        Plan::new(recipe(&text), &View::default()).unwrap().notes().join("")
    };
    assert!(notes(0).contains("the same noise warps x and y") && notes(1).is_empty());
}

#[test]
fn a_users_name_hides_a_built_in_one() {
    let text = "params = { pi = 3, time = 10 }\nnodes = { x = { type = 'math', expr = 100 }, sin = { type = 'math', expr = 'x + pi + time' } }\nmaps.a = 'sin + sin(0)'";
    assert_eq!(draw(text, &View::new(1, 1)).values(), [113.0]);
}

#[test]
fn a_map_takes_its_kind_from_its_node_unless_it_says() {
    let recipe: Recipe = include_str!("../data/recipe-v1.toml").parse().unwrap();
    let plans = recipe.maps().iter().map(|map| Plan::of_map(&recipe, &map.name, &View::default()).unwrap());
    assert_eq!(
        plans.map(|plan| (plan.kind(), plan.channels(), plan.range())).collect::<Vec<_>>(),
        [
            (Kind::Height, 1, [-0.1, 1.1]),
            (Kind::Normal, 3, [-1.0, 1.0]),
            (Kind::Color, 4, [0.0, 1.0]),
            (Kind::Color, 4, [0.0, 1.0]),
            (Kind::Mask, 1, [0.0, 1.0]),
            (Kind::Data, 4, [0.0, 1.0])
        ]
    );
}

#[test]
fn a_map_named_after_a_kind_has_it_if_its_channels_fit() {
    let nodes = "nodes.n = { type = 'normal', input = 'x * y' }\nnodes.g = { type = 'perlin', output = 'gradient' }";
    for (map, kind) in [
        ("normal = 'n / length(n)'", Kind::Normal),
        ("color = ['u', 'v', 0]", Kind::Color),
        ("mask = 'u'", Kind::Mask),
        ("normal = 'u'", Kind::Data),
        ("normal = 'g'", Kind::Data),
        ("normal = '#88f'", Kind::Color),
        ("color = 'n'", Kind::Normal),
        ("normal = { node = '0.5 * n + 0.5', kind = 'data' }", Kind::Data),
    ] {
        assert_eq!(recipe(&format!("{nodes}\nmaps.{map}")).maps()[0].kind, kind, "{map}");
    }
}
