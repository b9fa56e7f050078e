//! `transform` places any part of a graph.

use noisekiln::{Plan, Renderer, View, fields};

use crate::support::*;

const WARPS: &str = "nodes.a.type = 'perlin'\nnodes.b = { type = 'perlin', seed = 1 }\n";

fn near_and_far() -> [View; 2] {
    [[-1.3, 0.4], [1e9, -1e9]].map(|origin| View::new(33, 17).scale(3.1).origin(origin))
}

on_backends!(it_equals_the_same_keys_on_the_field: cpu, gpu);
fn it_equals_the_same_keys_on_the_field(renderer: &mut Renderer) {
    let all = "frequency = [2.5, 0.3], rotation = 33, warp = ['a', 'b'], warp_strength = 0.7";
    let each = ["frequency = 1.7", "rotation = -70", "warp = ['a', 'b']"];
    let names = fields().iter().map(|info| info.name).chain(["bricks", "gabor"]);
    for (name, keys) in names.map(|name| (name, all)).chain(each.map(|keys| ("simplex", keys))) {
        let maps = "nodes.bumps = { type = 'gradient', input = 'n.x' }\nmaps.m = ['n.x', '0.01 * bumps.xy']";
        let own = format!("{WARPS}nodes.n = {{ type = '{name}', {keys} }}\n{maps}");
        let placed =
            format!("{WARPS}nodes.f.type = '{name}'\nnodes.n = {{ type = 'transform', input = 'f', {keys} }}\n{maps}");
        for view in near_and_far() {
            let values = renderer.render(&plan_of(&placed, &view)).unwrap().into_values();
            assert_right(&plan_of(&own, &view), &values, format!("{name}, {keys}, {view}"));
        }
    }
}

#[test]
fn its_steps_come_in_order_and_reach_the_coordinates() {
    let text = "nodes.n = { type = 'transform', input = 'vec(x, y, u, pixel)', warp = [0.75, 0.5], warp_strength = 2, \
                offset = [1, 2], rotation = 90, frequency = 3 }";
    // The pixel is at (1, 1). It is warped to (1.5, 1), moved to (2.5, 3), turned to (-3, 2.5), and scaled.
    assert_eq!(values_of(text, &View::new(1, 1).scale(2.0)), [-9.0, 7.5, -4.5, 6.0]);
}

#[test]
fn an_offset_is_exact_however_large() {
    let graph = "nodes.f.type = 'worley'\nnodes.all = { type = 'math', expr = 'f + fract(x / 3) + sin(y)' }\n";
    let moved = format!("{graph}nodes.n = {{ type = 'transform', input = 'all', offset = [1e11, -7e10] }}");
    let view = View::new(16, 16).scale(2.0);
    assert!(most_apart(&values_of(&moved, &view), &values_of(graph, &view.clone().origin([1e11, -7e10]))) < 1e-5);
}

#[test]
fn it_passes_on_its_inputs_outputs() {
    let text = "nodes.f.type = 'worley'\nnodes.t = { type = 'transform', input = 'f', frequency = 2 }
        nodes.n = { type = 'transform', input = 't', frequency = 1.5 }\nmaps.m = 'n.border'";
    let (view, own) = (View::new(20, 20), "nodes.n = { type = 'worley', output = 'border', frequency = 3 }");
    assert_eq!(values_of(text, &view), values_of(own, &view));
    assert_eq!(plan_of(text, &view).range(), plan_of(own, &view).range());
}

on_backends!(at_reads_its_input_anywhere_in_either_form: cpu, gpu);
fn at_reads_its_input_anywhere_in_either_form(renderer: &mut Renderer) {
    let at = |at: &str| {
        format!(
            "nodes.f = {{ type = 'worley', octaves = 2 }}\nnodes.n = {{ type = 'transform', input = 'f + z', at = {at} }}"
        )
    };
    let (plain, flat) = ("nodes.f = { type = 'worley', octaves = 2 }\nmaps.m = 'f + z'", View::new(16, 16).scale(4.0));
    let mut check = |at: String, view: &View, want: Vec<f32>| {
        let plan = plan_of(&at, view);
        let got = renderer.render(&plan).unwrap().into_values();
        assert_right(&plan, &got, &at);
        assert!(most_apart(&got, &want) < 1e-5, "{at}");
    };
    let mirrored = values_of(plain, &flat).chunks(16).flat_map(|row| row.iter().rev().copied()).collect();
    check(at("['4 - x', 'y']"), &flat, mirrored);
    check(at("'vec(x, y, 1.125)'"), &flat, values_of(plain, &flat.clone().origin([0.0, 0.0, 1.0])));
    check(at("['x', 'y']"), &flat.clone().depth(2), values_of(plain, &flat).repeat(2));
}

#[test]
fn quarter_turns_tile_and_others_are_refused() {
    let view = View::new(24, 16).scale(6.0).seamless([true; 3]);
    for (name, degrees) in ["worley", "simplex", "bricks"].into_iter().zip([90, 180, -90]) {
        let text = |degrees| {
            format!(
                "nodes.f = {{ type = '{name}', frequency = [1.3, 0.8] }}\nnodes.n = {{ type = 'transform', input = 'f', rotation = {degrees} }}"
            )
        };
        let plan = plan_of(&text(degrees), &view);
        assert_repeats(&plan, name);
        assert_right(&plan, render(&plan).values(), name);
        assert!(refusal(&text(45), &view).contains("multiple of 90"), "{name}");
    }
    let turned = "nodes.n = { type = 'transform', input = 'x', rotation = 90 }";
    assert!(refusal(turned, &view.seamless([false, true, false])).contains("does not tile along y"));
}

#[test]
fn too_deep_a_nest_is_refused() {
    let nest = |count: usize, keys: &str| {
        let link = |n: usize| format!("nodes.n{n} = {{ type = 'transform', input = 'n{}', {keys} }}\n", n - 1);
        format!("nodes.n0.type = 'perlin'\n{}", (1..=count).map(link).collect::<String>())
    };
    assert!(Plan::new(recipe(&nest(60, "rotation = 1")), &View::default()).is_ok());
    assert!(refusal(&nest(1000, "rotation = 1"), &View::default()).contains("at most 64 deep"));
    assert!(refusal(&nest(9, "frequency = 1e4"), &View::default()).contains("multiply to"));
    assert!(refusal(&nest(2, "frequency = 1e4, offset = [1e12, 0]"), &View::default()).contains("2^62"));
    assert!(refusal(&nest(1, "at = ['x', 'y'], frequency = 2"), &View::default()).contains("does not go with `at`"));
}
