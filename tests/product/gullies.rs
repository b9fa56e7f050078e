//! `gullies`: they run downhill, tear nothing, and are right anywhere.

use noisekiln::{Renderer, View};

use crate::support::*;

fn gullies(input: &str, keys: &str) -> String {
    format!(
        "nodes.p = {{ type = 'simplex', fractal = 'ridged' }}\nnodes.g = {{ type = 'gullies', input = '{input}', {keys} }}\n"
    )
}

fn roughness(values: &[f32], apart: usize) -> f64 {
    rms_difference(&values[apart..], &values[..values.len() - apart])
}

#[test]
fn they_run_downhill_and_leave_the_flat_alone() {
    let view = View::new(200, 200).scale(10.0);
    let creases = |input: &str| values_of(&(gullies(input, "octaves = 1") + "maps.m = 'g.crease'"), &view);
    let (down_x, down_y) = (creases("x"), creases("y"));
    assert!(
        roughness(&down_x, 200) > 1.5 * roughness(&down_x, 1) && roughness(&down_y, 1) > 1.5 * roughness(&down_y, 200)
    );
    assert!(contrast(&down_x) > 0.3 && down_x.iter().all(|crease| crease.abs() <= 1.0));
    assert!(creases("0.3").iter().all(|&crease| crease == 0.0));
    assert_eq!(values_of(&(gullies("p", "strength = 0") + "maps.m = 'g - p'"), &view), [0.0; 40_000]);
}

#[test]
fn a_crease_is_where_the_ground_was_cut() {
    let values = values_of(&(gullies("x", "middle = 'x'") + "maps.m = ['g - x', 'g.crease']"), &View::new(99, 99));
    let [cut, crease] = [0, 1].map(|first| Vec::from_iter(values.iter().skip(first).step_by(2).copied()));
    assert!(correlation(&cut, &crease) > 0.99);
}

#[test]
fn a_sharp_crest_in_the_input_tears_nothing() {
    let values = values_of(&gullies("p", "frequency = 4"), &View::new(100_000, 1).scale(4.0));
    assert!(most_apart(&values[1..], &values[..99_999]) < 0.002);
}

on_backends!(heights_and_normals_are_decided_and_right_near_and_far: cpu, gpu);
fn heights_and_normals_are_decided_and_right_near_and_far(renderer: &mut Renderer) {
    let text =
        gullies("p", "relief = 0.3") + "nodes.n = { type = 'normal', input = 'g', relief = 0.3 }\nmaps.m = ['g', 'n']";
    for origin in [[-1.0, -0.7], [1e9, -1e9]] {
        let plan = plan_of(&text, &View::new(60, 40).scale(3.0).origin(origin));
        let mut values = renderer.render(&plan).unwrap().into_values();
        assert_right(&plan, &values, format!("{origin:?}"));
        values.iter_mut().step_by(4).for_each(|height| *height += 2e-4);
        assert!(plan.verify(&values).unwrap().failures > 2300);
    }
}

#[test]
fn they_tile_and_are_band_limited() {
    let text = gullies("p", "frequency = 2.3, lacunarity = 1.9, relief = 0.3");
    assert_repeats(&plan_of(&text, &View::new(48, 32).scale(3.0).seamless([true; 3])), "gullies");
    let far_off = View::new(16, 16).scale(64.0).band_limit(true);
    assert_eq!(values_of(&(gullies("x", "seed = 1") + "maps.m = 'g.crease'"), &far_off), [0.0; 256]);
}
