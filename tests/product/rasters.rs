//! What holds for every raster: on each backend, in any crop, wherever it is placed, and however it is baked.

use std::ops::ControlFlow;

use noisekiln::wgpu::Backends;
use noisekiln::{Align, Backend, Error, Function, Kernel, Plan, Recorder, Renderer, Sampler, Target, View};

use crate::device::Device;
use crate::run::*;
use crate::support::*;

const SOFT: &str = "nodes.p = { type = 'perlin', octaves = 3 }
    nodes.soft = { type = 'blur', input = 'p', radius = 0.2, resolution = 64 }\n";

/// A chain that is warped, turned, scattered and differentiated twice.
fn involved() -> String {
    format!(
        "{SOFT}nodes.far = {{ type = 'distance', input = 'soft', resolution = 50 }}
        nodes.bent = {{ type = 'transform', input = 'far', warp = ['p', 0.5], rotation = 90, frequency = 2 }}
        nodes.spot = {{ type = 'blur', input = 'step(length(x, y), 0.2)', resolution = 32 }}
        nodes.spots = {{ type = 'scatter', input = 'spot', turn = [0, 90], combine = 'add' }}
        nodes.steep = {{ type = 'gradient', input = 'soft' }}
        nodes.n = {{ type = 'normal', input = 'bent + 0.1 * spots + 0.1 * steep.x', relief = 0.2 }}
        nodes.dither.type = 'blue-noise'
        maps.m = ['bent + spots', 'n.xy', 'dither']"
    )
}

on_backends!(they_are_right_near_and_far_in_any_crop_and_tile: cpu, gpu);
fn they_are_right_near_and_far_in_any_crop_and_tile(renderer: &mut Renderer) {
    for (origin, seamless) in [([-2.2, -1.1], false), ([1e9, -1e9], false), ([1e9, 0.3], true)] {
        let view = View::new(70, 70).scale(4.0).origin(origin).seamless([seamless; 3]);
        let (plan, part) = (plan_of(&involved(), &view), plan_of(&involved(), &view.crop(41, 7, 20, 5)));
        let (whole, part) = (renderer.render(&plan).unwrap(), renderer.render(&part).unwrap());
        assert_right(&plan, whole.values(), format!("{origin:?}"));
        assert!(pixels(part.size()).all(|[x, y, _]| pixel(&part, [x, y, 0]) == pixel(&whole, [41 + x, 7 + y, 0])));
    }
}

on_backends!(an_interpreted_kernel_reads_them_too: gpu);
fn an_interpreted_kernel_reads_them_too(renderer: &mut Renderer) {
    let long = involved().replace("'dither']", &format!("'dither + 0.1 * p{}']", " + 0.001 * abs(p)".repeat(500)));
    let plan = plan_of(&long, &View::new(24, 9).scale(5.0));
    assert!(Kernel::new(&plan, Target::Buffer).unwrap().wgsl().contains("fn interpret("));
    assert_right(&plan, renderer.render(&plan).unwrap().values(), "interpreted");
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_recorder_uploads_each_plans_own() {
    for gpu in
        [Backends::PRIMARY, Backends::GL].into_iter().take(1 + usize::from(cfg!(target_os = "linux"))).map(Device::open)
    {
        let mut recorder = Recorder::new(&gpu.device);
        for seed in [1, 2, 1] {
            let plan = plan_of(SOFT, &View::new(20, 20).seed(seed));
            // An encoder that is never submitted must not have been relied on.
            drop(recorder.read(&mut gpu.device.create_command_encoder(&Default::default()), &plan));
            let buffer =
                gpu.buffer(1600, noisekiln::wgpu::BufferUsages::STORAGE | noisekiln::wgpu::BufferUsages::COPY_SRC);
            gpu.run(|encoder| recorder.record(encoder, &plan, &buffer)).unwrap();
            let bytes = gpu.download(1600, |encoder, to| encoder.copy_buffer_to_buffer(&buffer, 0, to, 0, 1600));
            assert_right(&plan, &bytemuck::pod_collect_to_vec(&bytes), seed);
        }
        assert_eq!(recorder.pipeline_count(), 1);
    }
}

#[test]
fn every_filter_tiles_however_far_the_chunk_is() {
    for kind in ["blur", "distance", "occlusion", "curvature", "levels", "erode"] {
        let text = format!("nodes.p.type = 'perlin'\nnodes.f = {{ type = '{kind}', input = 'p', resolution = 53 }}");
        let plan = plan_of(&text, &View::new(40, 24).scale(5.0).seamless([true; 3]));
        assert_repeats(&plan, kind);
        assert!(
            most_apart(render(&plan).values(), render(&plan.chunk([40_000_000_000, -24, 0]).unwrap()).values()) < 1e-4
        );
        // Across the seam it changes no more than it does inside.
        let values = render(&plan.chunk([20, 0, 0]).unwrap()).into_values();
        let step = |x: usize| values.chunks(40).map(|row| (row[x + 1] - row[x]).abs()).sum::<f32>();
        assert!(step(19) < 1.2 * (0..39).filter(|&x| x != 19).map(step).fold(0.0, f32::max), "{kind}");
    }
    let seamless = View::default().seamless([true; 3]);
    assert!(refusal("nodes.f = { type = 'erode', input = 'u' }", &seamless).contains("does not tile"));
    let cut = plan_of(&format!("{SOFT}nodes.t = {{ type = 'transform', input = 'soft', frequency = 0.7 }}"), &seamless);
    assert!(Renderer::new(Backend::Cpu).unwrap().render(&cut).unwrap_err().to_string().contains("does not tile"));
}

#[test]
fn the_size_changes_no_value_and_normals_are_those_of_the_input() {
    let at = |view: View| Sampler::new(&plan_of(SOFT, &view)).sample([1.234, 5.678]).unwrap()[0];
    assert!(
        [View::new(7, 7), View::new(1025, 1025).align(Align::Corner)]
            .into_iter()
            .all(|view| (at(view) - at(View::default())).abs() < 1e-6)
    );
    let text = "nodes.p.type = 'perlin'\nnodes.b = { type = 'blur', input = 'p', radius = 0, resolution = 256 }
        nodes.m = { type = 'normal', input = 'p' }\nnodes.n = { type = 'normal', input = 'b' }\nmaps.gap = 'm - n'";
    assert!(values_of(text, &View::new(300, 300).scale(2.0)).iter().all(|gap| gap.abs() < 2e-3));
}

#[test]
fn a_transform_moves_a_raster_and_a_scatter_bakes_it_over_each_copy() {
    let view = View::new(64, 64).scale(8.0);
    let plain = values_of(SOFT, &view);
    let moved = values_of(&format!("{SOFT}nodes.t = {{ type = 'transform', input = 'soft', offset = [1, 0] }}"), &view);
    assert!(plain.chunks(64).zip(moved.chunks(64)).all(|(plain, moved)| most_apart(&plain[8..], &moved[..56]) < 1e-6));

    let disc = "nodes.d = { type = 'distance', input = '-length(x, y)', threshold = -0.3, resolution = 128 }\n";
    let of = |input: &str| {
        values_of(&format!("{disc}nodes.s = {{ type = 'scatter', input = '{input}' }}\nmaps.s = 's'"), &view)
    };
    assert!(most_apart(&of("-d"), &of("0.3 - length(x, y)")) < 0.005);
}

#[test]
fn what_a_raster_cannot_do_is_refused_by_its_name() {
    let plan = plan_of(SOFT, &View::new(32, 32).crop(0, 0, 16, 16));
    plan.chunk([16, 16, 0]).unwrap();
    let (sampler, mut renderer) = (Sampler::new(&plan), Renderer::new(Backend::Cpu).unwrap());
    sampler.sample_into(&[[0.0, 0.0], [8.0, 8.0]], &mut [0.0; 2]).unwrap();
    for error in [
        plan.chunk([17, 0, 0]).map(drop),
        plan.chunk([0, -1, 0]).map(drop),
        sampler.sample_into(&[[1.0, 1.0], [1.0, 8.01]], &mut [0.0; 2]),
        renderer.sample(&plan, [-0.01, 1.0]).map(drop),
        Function::new(&plan, "a").map(drop),
    ] {
        assert!(error.unwrap_err().to_string().contains("node `soft`"));
    }
    for view in [View::new(8, 8).depth(8), View::default().set("projection", "equirect").unwrap()] {
        assert!(refusal(SOFT, &view).contains("node `soft`: filters are 2D"));
    }
    let link = |n: usize| format!("nodes.n{n} = {{ type = 'blur', input = 'n{}', resolution = 8 }}\n", n - 1);
    for (text, says) in [
        (SOFT.replace("64", "8193"), "from 2 to 8192"),
        (SOFT.replace("0.2", "1e6"), "a smaller radius"),
        (format!("nodes.n0.type = 'perlin'\n{}", (1..=70).map(link).collect::<String>()), "at most 64 filters"),
        (format!("nodes.n0.type = 'perlin'\n{}", (1..=900).map(link).collect::<String>()), "at most 128 rasters"),
    ] {
        assert!(refusal(&text, &View::default()).contains(says), "{says}");
    }
}

/// Whether a bake of a second or so is still to be done. It is cancelled at once.
fn must_bake(renderer: &Renderer, plan: &Plan) -> bool {
    matches!(renderer.bake(plan, |_| ControlFlow::Break(())), Err(Error::Cancelled))
}

#[test]
fn one_bake_serves_other_maps_sizes_frames_and_knobs_and_a_cancelled_one_can_be_done_again() {
    let recipe = recipe(
        "params = { tint = 1, amount = 1 }\nnodes.p = { type = 'perlin', seed = 8128 }
        nodes.e = { type = 'erode', input = 'p', amount = 'amount', resolution = 600 }
        maps = { height = 'e', wet = 'tint * e.flow * time' }",
    );
    let (renderer, view) = (Renderer::new(Backend::Cpu).unwrap(), View::new(64, 64));
    let (plan, mut shares) = (Plan::new(&recipe, &view).unwrap(), Vec::new());
    assert!(must_bake(&renderer, &plan));
    let watch = |share| {
        shares.push(share);
        ControlFlow::Continue(())
    };
    renderer.bake(&plan, watch).unwrap();
    assert!(shares.is_sorted() && shares[0] < shares[shares.len() - 1] && shares[shares.len() - 1] <= 1.0);

    let other = View::new(1009, 1009).align(Align::Corner).time(3.0).crop(1, 2, 3, 4);
    assert!(!must_bake(&renderer, &Plan::of_map(&recipe.set("tint", 2).unwrap(), "wet", &other).unwrap()));
    let moving = recipe.set("p.evolve", 1).unwrap();
    for (recipe, view) in [
        (recipe.set("amount", 2).unwrap(), view.clone()),
        (recipe.set("p.octaves", 2).unwrap(), view.clone()),
        (recipe.clone(), view.clone().seed(1)),
        (recipe.clone(), view.clone().origin([0.5, 0.0])),
        (moving, other),
    ] {
        assert!(must_bake(&renderer, &Plan::new(recipe, &view).unwrap()), "{view}");
    }
}

#[test]
fn an_input_that_moves_is_baked_for_each_moment() {
    for input in ["p", "sin(x + time)"] {
        let text = format!(
            "nodes.p = {{ type = 'perlin', evolve = 1 }}\nnodes.b = {{ type = 'blur', input = '{input}', radius = 0, resolution = 32 }}
            maps.gap = 'b - {input}'"
        );
        let first = plan_of(&text, &View::new(32, 32));
        for plan in [first.clone(), first.at_time(0.4).unwrap()] {
            assert!(render(&plan).values().iter().all(|gap| gap.abs() < 1e-5), "{input}");
        }
    }
}

#[test]
fn the_command_writes_a_kernels_rasters_beside_it_and_over_nobody_elses_file() {
    let text = format!("version = 2\n{SOFT}");
    let line = "shader a.toml --kind kernel -o k.wgsl";
    let ran = run_among(&[("a.toml", &text)], line).ok().then(line).ok();
    let description: serde_json::Value = serde_json::from_slice(&ran.read("k.json")).unwrap();
    assert!(description["bindings"][2]["file"] == "k.rasters" && ran.read("k.rasters").len() > 4 * 64 * 64);
    std::fs::write(ran.path("k.rasters"), "mine").unwrap();
    assert!(ran.then(line).refused("k.rasters").read("k.rasters") == b"mine");
}

#[test]
fn a_seam_that_depends_on_a_filters_values_is_judged_by_them() {
    let drawn = |filter: &str, map: &str| {
        let text = format!(
            "nodes.p.type = 'perlin'\nnodes.m = {{ {filter}, resolution = 64 }}\nmaps = {{ a = 'm', b = '{map}' }}"
        );
        let set =
            noisekiln::PlanSet::of_maps(&recipe(&text), ["a", "b"], &View::new(32, 32).seamless([true; 3])).unwrap();
        let sampled = Sampler::new(&set.plans()[1]).sample([1.0, 1.0]);
        let rendered =
            Renderer::new(Backend::Cpu).unwrap().render_set(&set).map(drop).map_err(|error| error.to_string());
        assert_eq!(sampled.is_ok(), rendered.is_ok());
        rendered
    };
    assert!(drawn("type = 'distance', input = 'p'", "step(m, 0) * u").unwrap_err().contains("does not tile"));
    drawn("type = 'blur', input = 'step(length(u - 0.5, v - 0.5), 0.2)'", "m * u").unwrap();
}

#[test]
fn a_filter_that_several_later_ones_read_is_baked_once() {
    let stage = |n: u32| {
        format!(
            "nodes.b{n} = {{ type = 'blur', input = 'n{0}', radius = {1}, resolution = 16 }}
            nodes.n{n} = {{ type = 'math', expr = 'mix(n{0}, b{n}, 0.3)' }}\n",
            n - 1,
            0.003 * f64::from(n)
        )
    };
    let text = format!("nodes.n0.type = 'perlin'\n{}", (1..=30).map(stage).collect::<String>());
    assert!(contrast(&values_of(&text, &View::new(16, 16))) > 0.01);
}

#[test]
fn every_raster_has_its_slope_up_to_the_images_edge() {
    for keys in ["type = 'erode', amount = 0", "type = 'blur'"] {
        let text = format!(
            "nodes.f = {{ {keys}, input = 'x', resolution = 16 }}\nnodes.s = {{ type = 'slope', input = 'f' }}"
        );
        assert!(most_apart(&values_of(&text, &View::new(9, 9).align(Align::Corner)), &[1.0; 81]) < 1e-3, "{keys}");
    }
}
