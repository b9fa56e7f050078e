//! `bricks`, `gabor` and `weighting`, which are made of terms.

use std::collections::BTreeMap;

use noisekiln::{Projection, Renderer, View};

use crate::run::*;
use crate::support::*;

const BONDS: [&str; 5] = [
    "aspect = 4",
    "aspect = 3, shift = 0.37",
    "aspect = 2, shift = 0.333, shift_jitter = 1, length_jitter = 0.8",
    "aspect = 3, bond = 'herringbone'",
    "aspect = 3, bond = 'basket'",
];

fn bricks(keys: &str, map: &str) -> String {
    format!("nodes.b = {{ type = 'bricks', {keys} }}\nmaps.m = '{map}'")
}

#[test]
fn a_running_bond_has_its_known_places() {
    let values = values_of(&bricks("aspect = 2", "vec(b, b.uv, b.to_point.x)"), &View::new(8, 8).scale(1.0));
    // At (3/16, 1/16), and then in the row below, which is moved by a half.
    assert_eq!(values[4..8], [0.0625, 0.1875, 0.125, 0.3125]);
    assert_eq!(values[4 * (5 * 8 + 1)..][..4], [0.1875, 0.6875, 0.375, -0.1875]);
}

/// So every pixel of one brick agrees on which it is, where its middle is and how large it is, and no two bricks do.
#[test]
fn each_cell_value_is_one_whole_rectangle() {
    for (keys, origin) in BONDS.into_iter().zip([0.0, -3.0, 1e9, -1e9, 7.0]) {
        let view = View::new(240, 240).scale(5.0).origin([origin; 2]);
        let middle = format!("vec(b.cell, vec(x - {origin}, y - {origin}) + b.to_point, b.size.x * b.size.y)");
        let mut all = BTreeMap::<u32, Vec<Vec<f32>>>::new();
        values_of(&bricks(keys, &middle), &view)
            .chunks(4)
            .for_each(|it| all.entry(it[0].to_bits()).or_default().push(it.into()));
        let inside = all.values().filter(|pixels| pixels[0][1..3].iter().all(|at| (1.0..4.0).contains(at)));
        assert!(inside.clone().count() > 12, "{keys}");
        for pixels in inside {
            assert!(pixels.iter().all(|pixel| most_apart(pixel, &pixels[0]) < 1e-5), "{keys}");
            assert!((pixels.len() as f32 / 48.0 / 48.0 - pixels[0][3]).abs() < 0.012, "{keys}");
        }
    }
}

on_backends!(they_are_right_near_and_far: cpu, gpu);
fn they_are_right_near_and_far(renderer: &mut Renderer) {
    let others = [
        "nodes.g = { type = 'gabor', direction = 20, spread = 0.3 }\nmaps.m = ['g', 'g.phase']".into(),
        "nodes.n = { type = 'simplex', octaves = 4.5, weighting = 0.8, fractal = 'ridged' }\nmaps.m = ['n', '0.1 * n.gradient.xy']".into(),
    ];
    for text in BONDS[2..].iter().map(|keys| bricks(keys, "vec(b, b.cell, b.uv)")).chain(others) {
        for origin in [[-1.3, -0.9], [1e9 + 0.1, -1e9]] {
            let plan = plan_of(&text, &View::new(41, 23).scale(3.7).origin(origin));
            assert_right(&plan, renderer.render(&plan).unwrap().values(), &text);
        }
    }
}

#[test]
fn they_tile_at_any_scale_and_follow_both_seeds() {
    let others = ["nodes.b = { type = 'gabor' }".into(), "nodes.b = { type = 'fbm', weighting = 1 }".into()];
    for text in BONDS.iter().map(|keys| bricks(keys, "vec(b, b.cell)")).chain(others) {
        for scale in [4.0, 5.3, 2.2] {
            assert_repeats(
                &plan_of(&text, &View::new(47, 31).scale(scale).seamless([true; 3])),
                format!("{text} at {scale}"),
            );
        }
        let (view, reseeded) = (View::new(32, 32), text.replacen(" }", ", seed = 1 }", 1));
        let plain = values_of(&text, &view);
        assert!(plain != values_of(&reseeded, &view) && plain != values_of(&text, &view.seed(1 << 40)), "{text}");
    }
}

#[test]
fn gabors_waves_have_their_direction_and_length() {
    let slopes = |keys: &str| {
        let text = format!("nodes.g = {{ type = 'gabor', {keys} }}\nnodes.s = {{ type = 'gradient', input = 'g' }}");
        let values = values_of(&text, &View::new(128, 128).scale(24.0));
        let mean_of = |[a, b]: [usize; 2]| mean(values.chunks(2).map(|slope| f64::from(slope[a] * slope[b])));
        [[0, 0], [1, 1], [0, 1]].map(mean_of)
    };
    let ([across, along, _], [twice, ..]) = (slopes("waves = 3"), slopes("waves = 6"));
    assert!(across > 50.0 * along && (twice / across - 4.0).abs() < 0.4, "{across} {along} {twice}");
    // Up and to the right, with y down.
    assert!(slopes("direction = 45")[2] < -0.4 * across);
    let [x, y, _] = slopes("spread = 1");
    assert!((x / y - 1.0).abs() < 0.2);
    // A key that is an expression is read in the view's cells, not the node's.
    let text = |direction: &str| format!("nodes.g = {{ type = 'gabor', frequency = 4, direction = '{direction}' }}");
    let view = View::new(16, 16).scale(1.0);
    assert_eq!(values_of(&text("90 * step(1, x)"), &view), values_of(&text("0"), &view));
}

#[test]
fn weighting_smooths_the_lowlands_alone() {
    for name in ["fbm", "perlin", "simplex"] {
        let of = |keys: &str| on_cpu(&field(&format!("{name} {keys}")), &View::new(200, 200).scale(12.0)).into_values();
        let (plain, first, weighted) = (of("octaves=5.5"), of("octaves=1"), of("octaves=5.5 weighting=1"));
        assert!(most_apart(&plain, &of("octaves=5.5 weighting=1e-7")) < 1e-5, "{name}");
        // What the finer octaves add, where the first is low and where it is high.
        let detail = |is_high: bool| {
            let within = first
                .iter()
                .zip(&weighted)
                .filter(|(first, _)| (**first - 0.5) * if is_high { 1.0 } else { -1.0 } > 0.2);
            contrast(&Vec::from_iter(within.map(|(first, weighted)| weighted - first / 1.953_125)))
        };
        assert!(detail(true) > 2.5 * detail(false), "{name}: {} {}", detail(true), detail(false));
    }
}

#[test]
fn they_are_fields_on_the_command_line() {
    let ran = run("render bricks --set bond=basket --set output=cell --size 8 -o a.png")
        .ok()
        .then("render a.png -o b.png")
        .ok();
    assert_eq!(ran.read("a.png"), ran.read("b.png"));
    let listed = ran.then("describe gabor").ok().then("list").ok().out;
    assert!(listed.find("gabor").unwrap() < listed.find("Materials").unwrap());
}

#[test]
fn a_stretch_is_noted_and_a_sphere_is_refused() {
    for name in ["bricks", "gabor"] {
        let ran = run(&format!("render {name} --seamless --scale 2.5 --size 4 -o a.png")).ok();
        assert!(ran.err.contains("stretched by -17% along x"), "{}", ran.err);
        ran.then(&format!("render {name} --projection equirect -o b.png")).refused("cannot lie on a sphere");
    }
    let wrapped = "nodes.b.type = 'bricks'\nnodes.t = { type = 'transform', input = 'b', at = ['16 * u', '8 * v'] }";
    let view = View::new(36, 18).scale(16.0);
    assert!(
        most_apart(&values_of(wrapped, &view.clone().projection(Projection::Equirect)), &values_of(wrapped, &view))
            < 1e-4
    );
}

#[test]
fn the_manuals_leaves_are_short_and_right() {
    let mut blocks =
        include_str!("../../docs/composing.md").split("```toml").map(|block| block.split("```").next().unwrap());
    let text = blocks.find(|block| block.contains("[nodes.litter]")).unwrap();
    let plan = noisekiln::Plan::new(text.parse::<noisekiln::Recipe>().unwrap(), &View::new(48, 48)).unwrap();
    assert!(text.lines().count() < 40 && plan.notes().is_empty());
    assert_right(&plan, render(&plan).values(), "leaves");
}
