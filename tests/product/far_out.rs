//! Expressions over the position and the time are as good a billion cells out as at the origin.

use noisekiln::{Plan, Point, Renderer, Sampler, View};

use crate::support::*;

/// Each repeats after 30 cells along x and y, and after 30 seconds.
const REPEATING: [&str; 4] = [
    "fract(x), sin(2 * pi * x), fract(time), cos(pi * (x + y) / 5 + 3 * n - time * pi)",
    "mod(floor(x) + floor(y), 2), mod(floor(x), 3) == 1, x - floor(x), fract(0.3 * x - y / 3)",
    "fract(x + floor(y) / 2), mod(floor(x + n), 5), mod(-x, 7.5), mod(x + n, -3)",
    "fract(floor(x) * 0.7 + floor(2 * y) / 6), step(0.5, fract(time / 3 + x)), floor(x + 0.25) - floor(x), fract(-time)",
];

fn plan_of(channels: &str, view: &View) -> Plan {
    Plan::new(recipe(&format!("nodes.n = {{ type = 'perlin', period = 6 }}\nmaps.a = '{channels}'")), view).unwrap()
}

fn view(cells: i64, seconds: f64) -> View {
    View::new(48, 12).scale(7.3).origin(Point::from_cell([cells, -cells], [0.0; 2])).time(seconds + 0.375)
}

#[track_caller]
fn assert_same(got: &[f32], want: &[f32], what: &str) {
    let worst = got.iter().zip(want).map(|(got, want)| (got - want).abs()).fold(0.0, f32::max);
    assert!(got.len() == want.len() && worst < 2e-5, "{what}: {worst}");
}

on_backends!(a_repeating_expression_is_the_same_anywhere: gpu, cpu);
fn a_repeating_expression_is_the_same_anywhere(renderer: &mut Renderer) {
    for channels in REPEATING {
        let home = render(&plan_of(channels, &view(0, 0.0)));
        for (cells, seconds) in [(999_990, 604_800.0), (999_999_990, 3e7), (-30_000_000_000, -9e8)] {
            let plan = plan_of(channels, &view(cells, seconds));
            let far = renderer.render(&plan).unwrap();
            assert_same(far.values(), home.values(), channels);
            assert_right(&plan, far.values(), channels);
        }
    }
}

#[test]
fn the_exact_form_is_what_was_written() {
    let plan = plan_of(REPEATING[1], &view(0, 0.0));
    let (image, waves) = (render(&plan), render(&plan_of(REPEATING[0], &view(0, 0.0))));
    let (bricks, noise) = (render(&plan_of(REPEATING[2], &view(0, 0.0))), render(&plan_of("n", &view(0, 0.0))));
    for place in pixels(plan.size()) {
        let ((cell, frac), n) = (plan.position(place).to_cell(), f64::from(pixel(&noise, place)[0]));
        let ([x, y], pi) = ([0, 1].map(|axis| cell[axis] as f64 + frac[axis]), std::f64::consts::PI);
        let fract = |value: f64| value.rem_euclid(1.0);
        for (image, want) in [
            (&waves, [fract(x), (2.0 * pi * x).sin(), 0.375, (pi * (x + y) / 5.0 + 3.0 * n - 0.375 * pi).cos()]),
            (
                &image,
                [(x.floor() + y.floor()) % 2.0, f64::from(x.floor() % 3.0 == 1.0), fract(x), fract(0.3 * x - y / 3.0)],
            ),
            (&bricks, [fract(x + y.floor() / 2.0), (x + n).floor() % 5.0, (-x).rem_euclid(7.5), (x + n) % 3.0 - 3.0]),
        ] {
            assert_same(pixel(image, place), &want.map(|value| value as f32), &format!("{x}, {y}"));
        }
    }
}

on_backends!(a_difference_brings_a_far_position_back: gpu, cpu);
fn a_difference_brings_a_far_position_back(renderer: &mut Renderer) {
    let channels = |at: f64| {
        format!("length(x - {at}, y + {at}), floor(x) - {at}, x + n > {at} + 3, smoothstep({at}, {at} + 4, x)")
    };
    let far = renderer.render(&plan_of(&channels(6e8), &view(600_000_000, 0.0))).unwrap();
    assert_same(far.values(), render(&plan_of(&channels(0.0), &view(0, 0.0))).values(), "a difference");
}

#[test]
fn points_chunks_and_frames_are_exact_too() {
    for channels in REPEATING {
        let home = plan_of(channels, &View::new(48, 12).scale(6.0));
        let (far, want) =
            (home.chunk([8 * 999_999_990, -8 * 999_999_990, 0]).unwrap().at_time(6e5).unwrap(), render(&home));
        assert_same(render(&far).values(), want.values(), channels);
        let (points, mut values) =
            (Vec::from_iter(pixels(far.size()).map(|pixel| far.position(pixel))), want.values().to_vec());
        Sampler::new(&far).sample_into(&points, &mut values).unwrap();
        assert_same(&values, want.values(), channels);
    }
}

#[test]
fn a_whole_number_is_hit_exactly() {
    let view = View::new(31, 1).scale(30.0).align(noisekiln::Align::Corner).origin([-3e9, 0.0]);
    let image =
        render(&plan_of("floor(x / 3) + 1e9, floor(0.3 * x) + 9e8, floor(10 * (1 - u)), x / 3 == -999999999", &view));
    for (x, got) in (0..).zip(image.values().chunks(4)) {
        assert_eq!(got, [x / 3, 3 * x / 10, (30 - x) / 3, i32::from(x == 3)].map(|want| want as f32));
    }
}

#[test]
fn what_fixed_point_cannot_hold_is_left_to_f32_or_refused() {
    let huge = render(&plan_of("floor(x * 1e18 * 1e18) - 1, x * 1e-30 - 1, fract(x / 0)", &view(1000, 0.0)));
    assert_eq!(pixel(&huge, [0; 3]), [1e18, -1.0, 0.0]);
    let error = plan_of("floor(x * 1e9)", &View::new(8, 8)).chunk([1 << 40, 0, 0]).unwrap_err();
    assert!(error.to_string().contains("2^62"), "{error}");
}
