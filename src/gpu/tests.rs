//! What only the host's insides can show.

use super::*;
use crate::{Field, Plan, View, reference};

fn render(gpu: &mut Gpu, plan: &Plan) -> Result<Vec<f32>> {
    let mut values = vec![0.0; plan.grid.region.pixels() as usize * plan.channels()];
    gpu.render(&plan.tape, plan.grid.region, &mut values).map(|()| values)
}

fn assert_right(plan: &Plan, values: &[f32]) {
    for (n, pixel) in values.chunks(plan.channels()).enumerate() {
        let expected = reference::expect(&plan.node, &plan.grid, plan.grid.region.pixel(n));
        assert!(expected.miss(pixel).error <= expected.tolerance, "{:?}, pixel {n}", plan.tape.structure);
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
    for (field, view) in crate::verify_suite() {
        let plan = Plan::new(&field, &view).unwrap();
        assert_right(&plan, &render(&mut gpu, &plan).unwrap());
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn the_baseline_draws_the_same_field() {
    let mut gpu = Gpu::open(None, false).unwrap();
    for info in crate::fields() {
        let plan = Plan::new(&info.into(), &View::new(70, 40)).unwrap();
        let (region, mut values) = (plan.grid.region, vec![0.0; 70 * 40 * plan.channels()]);
        let (mut encoder, target) = gpu.record(&plan.tape, Entry::Baseline, region).unwrap();
        target.record_copy(&mut encoder, region);
        gpu.queue.submit([encoder.finish()]);
        target.map();
        gpu.wait().unwrap();
        target.read(region, region, plan.channels(), &mut values).unwrap();
        assert_right(&plan, &values);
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
