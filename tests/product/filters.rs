//! `blur`, `distance`, `occlusion`, `curvature`, `levels` and `blue-noise`, against plain definitions and known answers.

use std::f64::consts::{PI, TAU};

use noisekiln::View;

use crate::support::*;

const NOISE: &str = "nodes.p = { type = 'worley', output = 'cell', frequency = 3 }\n";

/// With a pixel for each texel.
fn filtered(keys: &str, view: &View) -> Vec<f32> {
    let width = plan_of("maps.m = 'u'", &view.clone().seamless([false; 3])).size()[0];
    values_of(&format!("{NOISE}nodes.f = {{ {keys}, resolution = {width} }}\nmaps.f = 'f'"), view)
}

/// The largest difference from a function of the pixel.
fn error(values: &[f32], width: usize, want: impl Fn(f64, f64) -> f64) -> f64 {
    let at = |(n, &got): (usize, &f32)| (f64::from(got) - want((n % width) as f64, (n / width) as f64)).abs();
    values.iter().enumerate().map(at).fold(0.0, f64::max)
}

#[test]
fn a_blur_is_the_gaussian_sum_of_its_input_even_past_the_edges() {
    for (seamless, sigmas) in [(false, [0.4, 3.0]), (false, [6.0, 0.0]), (true, [2.5, 2.5]), (true, [30.0, 9.0])] {
        let view = View::new(40, 24).scale(5.0).seamless([seamless; 3]);
        let reach = sigmas.map(|sigma: f64| (6.0 * sigma).ceil() as i64);
        let input = plan_of(NOISE, &view);
        let tile = |at: [i64; 2]| render(&input.chunk([40 * at[0], 24 * at[1], 0]).unwrap()).into_values();
        let tiles: Vec<_> = (0..9).map(|n| tile([n % 3 - 1, n / 3 - 1])).collect();
        let at = |x: i64, y: i64| {
            let tile = if seamless { 4 } else { 3 * (y.div_euclid(24) + 1) + x.div_euclid(40) + 1 };
            f64::from(tiles[tile as usize][(y.rem_euclid(24) * 40 + x.rem_euclid(40)) as usize])
        };
        let [across, down] = [0, 1].map(|axis| {
            let bell = |n: i64| if n == 0 { 1.0 } else { (-0.5 * (n as f64 / sigmas[axis]).powi(2)).exp() };
            let total: f64 = (-reach[axis]..=reach[axis]).map(bell).sum();
            Vec::from_iter((-reach[axis]..=reach[axis]).map(|n| (n, bell(n) / total)))
        });
        let want = |x: f64, y: f64| {
            let along = |y: i64| across.iter().map(|(dx, weight)| weight * at(x as i64 + dx, y)).sum::<f64>();
            down.iter().map(|(dy, weight)| weight * along(y as i64 + dy)).sum()
        };
        let got = filtered(&format!("type = 'blur', input = 'p', radius = {:?}", sigmas.map(|px| px / 8.0)), &view);
        assert!(error(&got, 40, want) < 2e-5, "{sigmas:?}: {}", error(&got, 40, want));
    }
}

#[test]
fn two_blurs_are_one_wider_one_up_to_the_edges() {
    let twice = "nodes.a = { type = 'blur', input = 'p', radius = 0.3, resolution = 64 }
        nodes.b = { type = 'blur', input = 'a', radius = 0.4, resolution = 64 }";
    let view = View::new(64, 64).scale(4.0);
    let once = filtered("type = 'blur', input = 'p', radius = 0.5", &view);
    assert!(most_apart(&values_of(&format!("{NOISE}{twice}"), &view), &once) < 2e-5);
}

#[test]
fn a_colour_is_blurred_in_linear_light_and_by_its_alpha() {
    let view = View::new(8, 8).scale(1.0).seamless([true; 3]);
    let of = |left: &str, right: &str| {
        filtered(&format!("type = 'blur', radius = 4, input = 'mix({left}, {right}, step(0.5, fract(x)))'"), &view)
    };
    assert!(most_apart(&of("#000", "#fff")[..3], &[0.7354; 3]) < 1e-3);
    assert!(most_apart(&of("#ff0000ff", "#00ff0000")[..4], &[1.0, 0.0, 0.0, 0.5]) < 0.02);
}

#[test]
fn distance_is_euclidean_signed_and_finer_than_a_texel() {
    let view = View::new(96, 64).scale(3.0);
    let got = filtered("type = 'distance', input = '-pow(length(x - 1.3, y - 0.9), 2)', threshold = -0.36", &view);
    let to_circle = |x: f64, y: f64| ((x + 0.5) / 32.0 - 1.3).hypot((y + 0.5) / 32.0 - 0.9) - 0.6;
    assert!(error(&got, 96, to_circle) < 0.07 / 32.0, "{}", error(&got, 96, to_circle));

    // The nearest copy of the disc may lie across a seam.
    let disc = "type = 'distance', input = '0.7 - length(mod(x + 1.2, 3) - 1.5, mod(y + 0.7, 2) - 1)'";
    let to_copies =
        |x: f64, y: f64| (((x + 0.5) / 32.0 + 1.2) % 3.0 - 1.5).hypot(((y + 0.5) / 32.0 + 0.7) % 2.0 - 1.0) - 0.2;
    assert!(error(&filtered(disc, &view.clone().seamless([true; 3])), 96, to_copies) < 0.1 / 32.0);

    let [above, below] = [1, 0].map(|value| filtered(&format!("type = 'distance', input = '{value}'"), &view));
    assert!(above.iter().all(|&value| value < -3.6) && below.iter().all(|&value| value > 3.6));
}

#[test]
fn distance_on_a_ragged_mask_agrees_with_brute_force() {
    let view = View::new(40, 30).scale(4.0).seamless([true; 3]);
    let mask = values_of(&format!("{NOISE}maps.m = 'step(0.9, p)'"), &view);
    let got = filtered("type = 'distance', input = 'step(0.9, p)'", &view);
    for (n, (&own, &got)) in mask.iter().zip(&got).enumerate() {
        let apart = |a: usize, b: usize, side: usize| a.abs_diff(b).min(side - a.abs_diff(b)) as f32;
        let to = |other: usize| apart(n % 40, other % 40, 40).hypot(apart(n / 40, other / 40, 30));
        let nearest = (0..mask.len()).filter(|&other| mask[other] != own).map(to).fold(f32::MAX, f32::min);
        // The outline runs between the two texels.
        let short = nearest - 10.0 * got.abs();
        assert!((got < 0.0) == (own == 1.0) && (0.3..0.72).contains(&short), "{n}: {short}");
    }
}

#[test]
fn occlusion_is_the_open_share_of_the_sky() {
    let view = View::new(65, 65).scale(2.0);
    let at_centre = |input: &str| {
        filtered(&format!("type = 'occlusion', input = '{input}', radius = 0.5, relief = 0.5"), &view)[32 * 65 + 32]
    };
    assert_eq!((at_centre("3"), at_centre("-length(x - 1, y - 1)")), (1.0, 1.0));
    // A slope of 45° hides a quarter of the upper hemisphere, and so does each side of a trench.
    assert!((at_centre("2 * x") - 0.75).abs() < 0.005 && (at_centre("1.2 * x - 1.6 * y") - 0.75).abs() < 0.005);
    assert!((at_centre("2 * abs(y - 1)") - 0.5).abs() < 0.005);
    // A wall counts only within the radius.
    assert!(
        at_centre("9 * step(0.6, length(x - 1, y - 1))") == 1.0
            && at_centre("9 * step(0.4, length(x - 1, y - 1))") < 0.01
    );
}

#[test]
fn curvature_is_minus_the_radius_times_the_laplacian_of_the_blurred_input() {
    let view = View::new(128, 128).scale(1.0);
    let dome = filtered("type = 'curvature', input = '-x * x - 2 * y * y', radius = 0.05", &view);
    assert!(error(&dome, 128, |_, _| 0.05 * 6.0) < 1e-3);
    let waves = filtered("type = 'curvature', input = 'cos(2 * pi * x)', radius = 0.1", &view.seamless([true; 3]));
    let want = |x: f64, _| 0.1 * TAU * TAU * (-2.0 * (PI * 0.1).powi(2)).exp() * (TAU * (x + 0.5) / 128.0).cos();
    assert!(error(&waves, 128, want) < 0.01);
}

#[test]
fn levels_stretch_or_equalize_each_channel() {
    let view = View::new(50, 1).scale(1.0);
    let stretched = filtered("type = 'levels', input = ['3 - 7 * u', '2']", &view);
    assert!(error(&stretched, 2, |channel, x| if channel == 0.0 { 1.0 - x / 49.0 } else { 0.5 }) < 1e-6);
    assert_eq!(filtered("type = 'levels', input = 'vec(#888888 * u, 1)'", &view)[196..], [1.0; 4]);
    let equalized = filtered("type = 'levels', input = 'exp(20 * u)', mode = 'equalize'", &view);
    assert!(error(&equalized, 50, |x, _| x / 49.0) < 1e-6);
    let tied = filtered("type = 'levels', input = 'step(0.5, u)', mode = 'equalize'", &view);
    assert!(error(&tied, 50, |x, _| if x < 25.0 { 12.0 / 49.0 } else { 37.0 / 49.0 }) < 1e-6);

    // A stretch keeps detail that is finer than its resolution.
    let (fine, coarse) =
        (View::new(200, 8), "nodes.p.type = 'perlin'\nnodes.l = { type = 'levels', input = 'p', resolution = 32 }");
    let (stretched, plain) = (values_of(coarse, &fine), values_of("nodes.p.type = 'perlin'", &fine));
    let unclipped = |values: &[f32]| -> Vec<_> {
        values.iter().zip(&stretched).filter(|(_, it)| 0.0 < **it && **it < 1.0).map(|(value, _)| *value).collect()
    };
    assert!(correlation(&unclipped(&stretched), &unclipped(&plain)) > 0.999_999);
}

#[test]
fn blue_noise_has_each_rank_once_and_no_coarse_grain() {
    let of = |keys: &str, view: &View| values_of(&format!("nodes.b = {{ type = 'blue-noise', {keys} }}"), view);
    let values = of("resolution = 32", &View::new(32, 32));
    let mut ranks: Vec<_> = values.iter().map(|value| value * 1024.0 - 0.5).collect();
    ranks.sort_by(f32::total_cmp);
    assert!(ranks.into_iter().eq((0..1024).map(|rank| rank as f32)));

    for threshold in [0.1, 0.5, 0.9] {
        let power = |[across, down]: [i32; 2]| {
            let angles = (0..1024)
                .filter(|&n| values[n as usize] < threshold)
                .map(|n| TAU * f64::from(across * (n % 32) + down * (n / 32)) / 32.0);
            let [cos, sin] = angles.fold([0.0; 2], |[cos, sin], angle| [cos + angle.cos(), sin + angle.sin()]);
            (cos * cos + sin * sin) / (1024.0 * f64::from(threshold * (1.0 - threshold)))
        };
        // White noise has a power of 1 at every frequency.
        let coarse = mean((1..=4).flat_map(|across| (-4..=4).map(move |down| [across, down])).map(power));
        assert!(coarse < 0.15, "{threshold}: {coarse}");
    }

    let larger =
        of("resolution = 32", &View::new(70, 33).scale(3.3).origin([1e9, 0.1]).align(noisekiln::Align::Corner));
    assert!(larger.iter().enumerate().all(|(n, &value)| value == values[n / 70 % 32 * 32 + n % 70 % 32]));
    assert!(correlation(&values, &of("resolution = 32, seed = 1", &View::new(32, 32))).abs() < 0.15);
}
