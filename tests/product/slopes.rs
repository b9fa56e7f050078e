//! Normals, slopes and gradients are the true ones, on every backend.

use noisekiln::{Backend, Image, Plan, Recipe, Renderer, Request, Sampler, View};

use crate::run::*;
use crate::support::*;

/// A field's `--normal-map`, from a line such as `perlin octaves=2`.
fn normal_map(line: &str, relief: f64, view: &View) -> Request {
    let mut words = line.split(' ');
    let mut request = Request::new(Recipe::open(words.next().unwrap()).unwrap());
    request.settings =
        words.map(|word| word.split_once('=').unwrap()).map(|(name, value)| (name.into(), value.into())).collect();
    (request.normal_map, request.view) = (Some(relief), view.clone());
    request
}

fn draw(renderer: &mut Renderer, text: &str, view: &View) -> Image {
    renderer.render(&Plan::new(recipe(text), view).unwrap()).unwrap()
}

fn degrees_between(a: &[f32], b: [f64; 3]) -> f64 {
    let length = |vector: &[f64]| vector.iter().map(|part| part * part).sum::<f64>().sqrt();
    let apart: Vec<_> = widen(a).zip(b).map(|(a, part)| a - part / length(&b)).collect();
    length(&apart).to_degrees()
}

/// The differences of a map's reference values along each axis, over `step` cells each way. They owe nothing to the
/// derivatives, and are of the fourth order, so that the step can be long enough for f32.
fn differences(plan: &Plan, at: [f64; 3], step: f64) -> [f64; 3] {
    let mut reference = Renderer::new(Backend::Reference).unwrap();
    [0, 1, 2].map(|axis| {
        let mut value = |steps: f64| {
            let moved @ [x, y, _] = [0, 1, 2].map(|n| at[n] + if n == axis { steps * step } else { 0.0 });
            let image = if plan.is_volume() { reference.sample(plan, moved) } else { reference.sample(plan, [x, y]) };
            f64::from(image.unwrap().values()[0])
        };
        (8.0 * (value(1.0) - value(-1.0)) - (value(2.0) - value(-2.0))) / (12.0 * step)
    })
}

/// Holds some pixels of a normal map to the differences of its height.
#[track_caller]
fn assert_true_normals(normals: &Image, heights: &Plan, relief: f64, step: f64) {
    let mut errors = Vec::new();
    for place in pixels(normals.size()).step_by(7) {
        let (cell, frac) = heights.position(place).to_cell();
        let [x, y, z] =
            differences(heights, [0, 1, 2].map(|n| cell[n] as f64 + frac[n]), step).map(|slope| slope * relief);
        errors.push(degrees_between(
            pixel(normals, place),
            if heights.is_volume() { [-x, -y, -z] } else { [-x, y, 1.0] },
        ));
    }
    // A difference is itself wrong where it crosses a line of the lattice.
    errors.sort_by(f64::total_cmp);
    assert!(errors[errors.len() * 3 / 4] < 0.01 && errors[errors.len() - 1] < 0.5, "{errors:?}");
}

on_backends!(a_normal_is_true_at_any_size_of_feature: gpu, cpu);
fn a_normal_is_true_at_any_size_of_feature(renderer: &mut Renderer) {
    for (line, scale, relief, step) in [
        ("perlin frequency=0.001", 256.0, 500.0, 4.0),
        ("perlin frequency=0.0001", 256.0, 5000.0, 40.0),
        ("perlin frequency=64 octaves=4", 0.125, 0.005, 1e-5),
    ] {
        let mut request = normal_map(line, relief, &View::new(24, 24).scale(scale));
        let (plan, mut reference) = (request.plan().unwrap(), Renderer::new(Backend::Reference).unwrap());
        let [got, want] = [&mut *renderer, &mut reference].map(|renderer| renderer.render(&plan).unwrap());
        for (got, want) in got.values().chunks(3).zip(want.values().chunks(3)) {
            assert!(degrees_between(got, [0, 1, 2].map(|n| want[n].into())) < 0.001, "{line}");
        }
        request.normal_map = None;
        assert_true_normals(&got, &request.plan().unwrap(), relief, step);
        assert!(plan.verify(got.values()).unwrap().worst.tolerance < 1e-4, "{line}");
    }
}

on_backends!(raising_a_height_leaves_its_normal: gpu, cpu);
fn raising_a_height_leaves_its_normal(renderer: &mut Renderer) {
    let text = |height| format!("nodes.p.type = 'perlin'\nnodes.n = {{ type = 'normal', input = '{height}' }}");
    let [low, high] = ["p", "1000 + p"].map(|height| draw(renderer, &text(height), &View::new(32, 32)));
    assert!(low.values() == high.values() && contrast(low.values()) > 0.1);
}

on_backends!(a_step_is_flat_and_with_a_radius_a_line: gpu, cpu);
fn a_step_is_flat_and_with_a_radius_a_line(renderer: &mut Renderer) {
    let view = View::new(96, 96).scale(4.0);
    let mut request = normal_map("worley output=cell", 0.1, &view);
    let plan = request.plan().unwrap();
    assert!(renderer.render(&plan).unwrap().values().chunks(3).all(|normal| normal == [0.0, 0.0, 1.0]));
    assert!(matches!(plan.notes(), [note] if note.contains("--normal-radius 1px")));

    request.normal_radius = Some("1px".into());
    let (plan, cells) = (request.plan().unwrap(), on_cpu(&field("worley output=cell"), &view));
    let (normals, mut lines) = (renderer.render(&plan).unwrap(), 0);
    for [x, y, _] in pixels([94, 94, 1]) {
        let rise = |from: [u32; 2], to: [u32; 2]| {
            f64::from(pixel(&cells, [x + to[0], y + to[1], 0])[0] - pixel(&cells, [x + from[0], y + from[1], 0])[0])
        };
        let [across, down] = [rise([0, 1], [2, 1]), rise([1, 0], [1, 2])].map(|rise| 0.1 * rise / (2.0 / 24.0));
        assert!(degrees_between(pixel(&normals, [x + 1, y + 1, 0]), [-across, down, 1.0]) < 0.01);
        lines += usize::from(across != 0.0);
    }
    assert!(lines > 500 && plan.notes().is_empty());
}

#[test]
fn only_a_step_that_could_show_gets_the_note() {
    let notes = |node: &str, radius: &str| {
        let text = format!(
            "nodes.p.type = 'perlin'\nnodes.h = {{ {node} }}\nnodes.n = {{ type = 'slope', input = 'h', {radius} }}"
        );
        Plan::new(recipe(&text), &View::default()).unwrap().notes().len()
    };
    let math = |expr: &str| format!("type = 'math', expr = '{expr}'");
    for stepped in
        [math("step(0.5, p)"), math("p + floor(x)"), "type = 'curve', input = 'p', terraces = 4, riser = 0".into()]
    {
        assert_eq!(["", "radius = 0", "radius = 0.1"].map(|radius| notes(&stepped, radius)), [1, 0, 0], "{stepped}");
    }
    for smooth in [
        math("abs(p) * floor(time)"),
        "type = 'curve', input = 'p', terraces = 4".into(),
        "type = 'slope', input = 'max(p, 0.5)'".into(),
    ] {
        assert_eq!(notes(&smooth, ""), 0, "{smooth}");
    }
}

on_backends!(a_slope_of_a_slope_is_true: gpu, cpu);
fn a_slope_of_a_slope_is_true(renderer: &mut Renderer) {
    for (name, view) in [("perlin", View::new(24, 24)), ("simplex", View::new(9, 9).depth(3))] {
        let slope = format!("nodes.p.type = '{name}'\nnodes.s = {{ type = 'slope', input = 'p' }}\n");
        let view =
            view.scale(3.1).origin(if name == "perlin" { [0.0; 2].into() } else { noisekiln::Point::from([0.0; 3]) });
        let plan =
            Plan::new(recipe(&format!("{slope}nodes.n = {{ type = 'normal', input = 's', relief = 0.2 }}")), &view)
                .unwrap();
        let normals = renderer.render(&plan).unwrap();
        assert_right(&plan, normals.values(), name);
        assert_true_normals(&normals, &Plan::new(recipe(&slope), &view).unwrap(), 0.2, 1e-3);
    }
}

#[test]
fn a_third_derivative_needs_a_radius() {
    for name in ["perlin", "worley"] {
        let text = |radius| {
            format!(
                "version = 2\nnodes.p.type = '{name}'\nnodes.a = {{ type = 'slope', input = 'p' }}\n\
                 nodes.b = {{ type = 'slope', input = 'a', radius = {radius} }}\nnodes.c = {{ type = 'normal', input = 'b' }}"
            )
        };
        let message = Plan::new(text("0").parse::<Recipe>().unwrap(), &View::default()).unwrap_err().to_string();
        assert!(message.contains("`radius`") && message.contains("recipe:5:"), "{message}");
        let plan = Plan::new(text("'2px'").parse::<Recipe>().unwrap(), &View::new(16, 16).scale(0.3)).unwrap();
        assert_no_pixel_fails(&plan, render(&plan).values(), name);
    }
}

/// F1's slope is 1 everywhere, so a difference that crossed a crease would show as a dot.
#[test]
fn a_second_derivative_has_no_dots_along_creases() {
    let text = "nodes.p = { type = 'worley', output = 'border' }\nnodes.g = { type = 'gradient', input = 'p' }\nnodes.s = { type = 'slope', input = 'g.x' }";
    let slopes = render(&Plan::new(recipe(text), &View::new(200, 200)).unwrap());
    assert!(slopes.values().iter().filter(|&&slope| slope > 0.01).count() < 20);
}

on_backends!(a_normal_in_a_volume_runs_down_the_gradient: gpu, cpu);
fn a_normal_in_a_volume_runs_down_the_gradient(renderer: &mut Renderer) {
    let view = View::new(9, 9).depth(3).scale(3.1);
    let normals = renderer.render(&normal_map("perlin", 1.0, &view).plan().unwrap()).unwrap();
    assert_true_normals(&normals, &plan(&field("perlin"), &view), 1.0, 2e-3);

    // A flat image is a height map, even if it is a slice of a 3D field.
    let slice = normal_map("perlin", 1.0, &View::new(9, 9).origin([0.0, 0.0, 0.4])).plan().unwrap();
    assert!(render(&slice).values().chunks(3).all(|normal| normal[2] > 0.5));
}

#[test]
fn a_gradient_is_per_cell_of_the_view() {
    for backend in ["cpu", "reference"] {
        let out =
            run(&format!("sample perlin --set output=gradient --set frequency=2 --at 0.3,0.4 --backend {backend}"))
                .ok()
                .out;
        let got: Vec<f64> = out.split_whitespace().map(|part| part.parse().unwrap()).collect();
        let sum = Plan::new(recipe("nodes.a = { type = 'perlin', output = 'sum', frequency = 2 }"), &View::default())
            .unwrap();
        let want = differences(&sum, [0.3, 0.4, 0.0], 2e-3);
        assert!(got.len() == 2 && (0..2).all(|axis| (got[axis] - want[axis]).abs() < 1e-3), "{got:?}, not {want:?}");
    }
    // Its range grows to match, so that it fits an integer file.
    run("render worley --set output=gradient --set frequency=3 --set rotation=40 --size 64 -o a.png").ok();
}

on_backends!(every_channel_of_every_output_has_its_slope: gpu, cpu);
fn every_channel_of_every_output_has_its_slope(renderer: &mut Renderer) {
    // `verify`'s suite has the outputs of one channel in 2D, which is enough for the GPU but in a soak.
    let takes_all = renderer.backend() == Backend::Cpu || crate::random::soak() > 1;
    for field in each_output() {
        let (name, output) = (field.info().name, field.to_string().split_once("output=").unwrap().1.to_owned());
        let channels = plan(&field, &View::default()).channels();
        let has = |param: &str| field.info().params.iter().any(|own| own.name == param);
        let changes = [
            ("metric", "metric = 'manhattan'"),
            ("metric", "metric = 'chebyshev'"),
            ("orientation", "orientation = 'flat'"),
            ("contrast", "fractal = 'ridged', contrast = 3"),
            ("output", "warp = ['sin(y)', 'cos(x)']"),
        ];
        let changes = changes.iter().filter(|(param, _)| takes_all && has(param)).map(|(_, change)| *change);
        for change in changes.chain((takes_all || channels > 1).then_some("")) {
            let height = if channels > 1 { "a.y" } else { "a" };
            let text = format!(
                "nodes.a = {{ type = '{name}', output = '{output}', {change} }}\nnodes.g = {{ type = 'gradient', input = '{height}' }}"
            );
            for view in each_form(&field, &View::new(41, 9).scale(3.3).seed(5), 2).into_iter().take(if takes_all {
                2
            } else {
                1
            }) {
                let plan = Plan::new(recipe(&text), &view).unwrap();
                let values = renderer.render(&plan).unwrap().into_values();
                assert_no_pixel_fails(&plan, &values, format!("{text} {view}"));
                let wrong: Vec<_> = values.iter().map(|slope| slope * 1.2 + 0.2f32.copysign(*slope)).collect();
                assert!(
                    plan.verify(&wrong).unwrap().failures as usize * plan.channels() > values.len() * 9 / 10,
                    "{text} {view}"
                );
            }
        }
    }
}

#[test]
fn a_sampler_gives_the_normal_that_a_render_does() {
    let plan =
        Plan::of_map(&Recipe::open("mountains").unwrap(), "normal", &View::new(16, 16).origin([1e9, 3.0])).unwrap();
    let (points, mut normals) =
        (Vec::from_iter(pixels(plan.size()).map(|pixel| plan.position(pixel))), vec![0.0; 16 * 16 * 3]);
    Sampler::new(&plan).sample_into(&points, &mut normals).unwrap();
    assert_right(&plan, &normals, "mountains");
}

#[test]
fn a_bad_radius_is_refused() {
    for radius in ["-1", "1e9", "2pt", "px", "-1px", "1e-6px", "1,5px", "u"] {
        let ran = run(&format!("render perlin --normal-map 1 --normal-radius {radius} --size 4 -o a.png"));
        assert!(ran.code == 2 && ran.err.contains("radius") && ran.files() == 0, "{radius}: {}", ran.err);
    }
    assert!(run("render perlin --normal-radius 1px --size 4 -o a.png").ok().err.contains("no effect"));
}
