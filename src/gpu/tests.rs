//! What only the host's insides can show.

use super::*;
use crate::fields::Field;
use crate::plan::Plan;
use crate::recipe::Recipe;
use crate::reference;
use crate::view::View;

fn render(gpu: &mut Gpu, plan: &Plan) -> Result<Vec<f32>> {
    let mut values = vec![0.0; plan.region.pixels() as usize * plan.channels()];
    gpu.render(&plan.program, plan.region, &mut values).map(|()| values)
}

fn assert_right(plan: &Plan, values: &[f32]) {
    for (n, pixel) in values.chunks(plan.channels()).enumerate() {
        let (miss, _) = reference::judge(&plan.program, plan.region.pixel(n), pixel, false);
        assert!(miss.share() <= 1.0, "{:?}, pixel {n}: {miss:?}", plan.program.evaluations[0].outputs[0].structure);
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn changing_a_number_compiles_nothing() {
    let mut gpu = Gpu::open(None, false).unwrap();
    let images = [1, 2, 3].map(|n| {
        let field = Field::new("worley").unwrap().set("jitter", 1.0 / f64::from(n)).unwrap().set("octaves", n).unwrap();
        let view = View::new(8 * n, 8).seed(n.into()).time(n.into()).origin([n.into(), 0.0]).scale(9f64.powi(n as i32));
        render(&mut gpu, &Plan::new(&field, &view).unwrap()).unwrap()
    });
    assert!(images[0][0] != images[1][0] && images[1][0] != images[2][0]);
    assert_eq!(gpu.pipelines.len(), 1);
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn the_tiles_meant_for_hardware_are_right_too() {
    let mut gpu = Gpu { kind: AdapterKind::Hardware, ..Gpu::open(None, false).unwrap() };
    for plan in crate::suite::verify_suite().iter().map(|case| case.plan().unwrap()) {
        assert_right(&plan, &render(&mut gpu, &plan).unwrap());
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn each_baseline_draws_continuous_noise() {
    let mut gpu = Gpu::open(None, false).unwrap();
    for (name, origin) in
        ["worley", "fbm", "perlin", "simplex"].into_iter().flat_map(|name| [(name, "-3,-2"), (name, "-3,-2,0.3")])
    {
        let view = View::new(256, 256).scale(8.0).origin(origin.parse::<crate::view::Point>().unwrap());
        let plan = Plan::new(&Field::new(name).unwrap().set("octaves", 1).unwrap(), &view).unwrap();
        let (entry, mut values) =
            (Entry::Baseline(crate::shader::Baseline::of(&plan.program).unwrap()), vec![0.0; 256 * 256]);
        gpu.render_entry(&plan.program, entry, plan.region, &mut values).unwrap();
        let most_change =
            |apart: usize| values.iter().zip(&values[apart..]).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(most_change(256) < 0.3 && most_change(20 * 256) > 0.5, "{name} at {origin}");
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn loops_that_a_software_adapter_cuts_short_are_an_error() {
    let node = |n: u32| format!("nodes.n{n} = {{ type = 'simplex', output = 'gradient', octaves = 16, seed = {n} }}\n");
    let (nodes, sum): (String, String) = (0..500).map(|n| (node(n), format!("+ n{n}.x"))).unzip();
    let recipe: Recipe = format!("version = 2\n{nodes}maps.sum = '{sum}'").parse().unwrap();
    let (mut gpu, plan) = (Gpu::open(None, false).unwrap(), Plan::new(recipe, &View::new(2, 1).depth(1)).unwrap());
    match render(&mut gpu, &plan) {
        Ok(values) => assert_right(&plan, &values),
        Err(error) => assert!(gpu.info.is_software && error.to_string().contains("more loops"), "{error}"),
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_lost_device_is_an_error() {
    let mut gpu = Gpu::open(None, false).unwrap();
    let plan = Plan::new(&Field::new("perlin").unwrap(), &View::new(8, 8)).unwrap();
    render(&mut gpu, &plan).unwrap();
    gpu.device.destroy();
    for _ in 0..2 {
        assert!(matches!(render(&mut gpu, &plan), Err(Error::Gpu(_))));
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn changing_a_recipes_numbers_compiles_nothing() {
    let recipe: Recipe = r##"
        version = 2
        params = { knob = 1, tint = "#f80" }
        nodes.a = { type = "fbm", octaves = "2 + knob", frequency = ["knob + 1", 2], rotation = "30 * knob", seed = "knob" }
        nodes.b = { type = "worley", warp = ["a", "a * knob"], warp_strength = "knob" }
        nodes.c = { type = "curve", input = "b", points = [[0, 0], ["knob", 0.5], [1.5, 1]], interpolation = "smooth" }
        nodes.d = { type = "slope", input = "c * knob + 0", relief = "knob + 1" }
        nodes.e = { type = "ramp", input = "d + b", stops = [[0, "tint"], ["knob * 2", "#fff"], [3, "#00f"]] }
    "##
    .parse()
    .unwrap();
    let mut gpu = Gpu::open(None, false).unwrap();
    let images = [(0, "#000"), (1, "#123"), (2, "#fff")].map(|(knob, tint)| {
        let plan = Plan::new(recipe.set("knob", knob).unwrap().set("tint", tint).unwrap(), &View::new(9, 9)).unwrap();
        let values = render(&mut gpu, &plan).unwrap();
        assert_right(&plan, &values);
        values
    });
    assert!(images[0] != images[1] && images[1] != images[2]);
    assert_eq!(gpu.pipelines.len(), 1);
}
