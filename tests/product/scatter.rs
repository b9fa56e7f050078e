//! `scatter`: every copy is whole, wherever it is.

use noisekiln::{Kernel, Renderer, Target, View};

use crate::support::*;

/// It falls to 0 at the copy's edges.
const BUMP: &str = "(1 - 4 * x * x) * (1 - 4 * y * y)";

fn scatter(input: &str, keys: &str) -> String {
    format!("nodes.n = {{ type = 'scatter', input = '{input}', {keys} }}\n")
}

#[test]
fn no_copy_is_clipped_at_any_size() {
    for (size, jitter, turn) in
        [(0.6, 1.0, 45), (1.0, 0.0, 0), (1.0, 1.0, 0), (1.42, 0.5, 45), (3.0, 1.0, 30), (8.0, 1.0, 45)]
    {
        let keys = format!("size = {size}, jitter = {jitter}, turn = {turn}, count = 2, combine = 'add'");
        // A seamless image of 16 × 16 cells holds just 512 copies, each with 4/9 of its square.
        let values = values_of(&scatter(BUMP, &keys), &View::new(256, 256).scale(16.0).seamless([true; 3]));
        let share = mean(widen(&values)) / (2.0 * size * size * 4.0 / 9.0);
        assert!((share - 1.0).abs() < 0.005, "{keys}: {share}");
        // A cut at a cell's border would be a step, of about the whole bump's height.
        let steepest =
            values.chunks(256).flat_map(|row| row.windows(2)).map(|two| (two[1] - two[0]).abs()).fold(0.0, f32::max);
        assert!(f64::from(steepest) < 1.2 / size.min(1.0), "{keys}: {steepest}");
    }
}

#[test]
fn each_copy_sees_its_own_square_and_id() {
    let view = View::new(4, 4).scale(2.0);
    let values = values_of(&scatter("vec(x, y, u, id + 1)", "jitter = 0, turn = 90"), &view);
    // Turned anticlockwise, a copy's x runs up the picture.
    assert!(most_apart(&values[..3], &[0.25, -0.25, 0.75]) < 1e-5, "{values:?}");
    let ids: Vec<_> = values.chunks(4).map(|pixel| pixel[3] - 1.0).collect();
    assert!(ids[0] == ids[5] && ids[0] != ids[2] && ids[0] != ids[8] && ids.iter().all(|id| (0.0..1.0).contains(id)));
    assert!(most_apart(&values_of(&scatter("1", "jitter = 0, output = 'cell'"), &view), &ids) < 1e-6);
}

#[test]
fn the_three_ways_to_combine() {
    let of = |input: &str, keys: &str| {
        values_of(&scatter(input, &format!("count = 3, size = [0.5, 1.5], {keys}")), &View::new(64, 64))
    };
    let (least, top, layers) =
        (of("1 - id", "combine = 'max'"), of("1 - id", "combine = 'top'"), of("1", "combine = 'add'"));
    let (highest, mask) = (of("id", "combine = 'max'"), of("1", "output = 'mask'"));
    assert!(layers.contains(&0.0) && layers.contains(&5.0));
    for n in 0..layers.len() {
        assert_eq!(mask[n], layers[n].min(1.0));
        assert!((top[n] - (mask[n] - highest[n])).abs() < 1e-6 && (least[n] > top[n]) == (layers[n] > 1.0));
    }
}

#[test]
fn density_takes_whole_copies_away_and_moves_none() {
    let of = |density: &str| {
        values_of(&scatter("id", &format!("jitter = 0, density = '{density}'")), &View::new(160, 160).scale(40.0))
    };
    let (all, some, graded) = (of("1"), of("0.3"), of("x / 40"));
    let kept = |values: &[f32], columns: std::ops::Range<usize>| {
        mean(values.chunks(160).flat_map(|row| &row[columns.clone()]).map(|&value| f64::from(value > 0.0)))
    };
    assert!((kept(&some, 0..160) - 0.3).abs() < 0.04 && kept(&graded, 0..40) < 0.2 && kept(&graded, 120..160) > 0.8);
    assert!(some.iter().zip(&all).all(|(some, all)| *some == 0.0 || some == all));
    assert!(graded.chunks(4).all(|across_a_copy| across_a_copy.iter().all(|value| *value == across_a_copy[0])));
}

/// Fields in the copies and in the density, a scatter in a scatter, a warp over it all, and a slope.
fn involved() -> String {
    format!(
        "nodes.f.type = 'perlin'\nnodes.dots = {{ type = 'scatter', input = '{BUMP}', frequency = 3, size = 0.5, combine = 'add' }}\n{}\
         nodes.bent = {{ type = 'transform', input = 'n', warp = ['f', 0.5] }}
         nodes.bumps = {{ type = 'normal', input = 'bent', relief = 0.1 }}\nmaps.m = ['bent', 'bumps.xy', 'bent.cell']",
        scatter(&format!("{BUMP} * (f + 0.3 * dots) * id"), "size = [0.7, 1.2], turn = [0, 360], density = '2 * f - 0.3'")
    )
}

on_backends!(it_is_right_near_and_far_and_in_any_crop: cpu, gpu);
fn it_is_right_near_and_far_and_in_any_crop(renderer: &mut Renderer) {
    for origin in [[-2.2, -1.1], [1e9, -1e9]] {
        let view = View::new(150, 20).scale(7.0).origin(origin);
        let (plan, part) = (plan_of(&involved(), &view), plan_of(&involved(), &view.crop(101, 7, 40, 5)));
        let (whole, part) = (renderer.render(&plan).unwrap(), renderer.render(&part).unwrap());
        assert_right(&plan, whole.values(), format!("{origin:?}"));
        assert!(contrast(whole.values()) > 0.1);
        assert!(pixels(part.size()).all(|[x, y, _]| pixel(&part, [x, y, 0]) == pixel(&whole, [101 + x, 7 + y, 0])));
    }
}

on_backends!(an_interpreted_kernel_loops_too: gpu);
fn an_interpreted_kernel_loops_too(renderer: &mut Renderer) {
    let long = involved().replace("'bent.cell'", &format!("'bent.cell + 0.1 * f{}'", " + 0.001 * abs(f)".repeat(500)));
    let plan = plan_of(&long, &View::new(24, 9).scale(5.0));
    assert!(Kernel::new(&plan, Target::Buffer).unwrap().wgsl().contains("fn interpret("));
    assert_right(&plan, renderer.render(&plan).unwrap().values(), "interpreted");
}

#[test]
fn it_tiles_at_any_frequency_and_size() {
    for keys in ["frequency = 1.37", "frequency = [0.1, 2.6], size = 4, combine = 'add'", "count = 2, turn = [0, 90]"] {
        assert_repeats(&plan_of(&scatter(BUMP, keys), &View::new(40, 24).scale(5.0).seamless([true; 3])), keys);
    }
}

#[test]
fn work_that_multiplies_is_refused() {
    let link = |n: usize| format!("nodes.n{n} = {{ type = 'scatter', input = 'n{}', count = 16, size = 8 }}\n", n - 1);
    let nest = format!("nodes.n0.type = 'perlin'\n{}", (1..=12).map(link).collect::<String>());
    assert!(refusal(&nest, &View::default()).contains("for each pixel, and the limit is"));
    for (keys, says) in
        [("count = 17", "from 1 to 16"), ("size = 9", "from 0.01 to 8"), ("size = [2, 1]", "the least and then")]
    {
        assert!(refusal(&scatter("1", keys), &View::default()).contains(says), "{keys}");
    }
}

#[test]
fn a_copy_is_there_only_where_it_is_above_zero_and_a_colour_where_it_is_not_black() {
    let of = |input: &str, keys: &str| values_of(&scatter(input, keys), &View::new(32, 32));
    assert_eq!(of("0.3 - length(x, y)", "combine = 'add'"), of("max(0, 0.3 - length(x, y))", "combine = 'add'"));
    let red: Vec<_> = of("#f00 * (length(x, y) < 0.3)", "count = 1").into_iter().step_by(3).collect();
    assert_eq!(red, of("0.3 - length(x, y)", "output = 'mask'"));
}

#[test]
fn the_fields_in_a_copy_follow_a_transform_and_never_the_seams() {
    let inside = "nodes.f = { type = 'perlin', octaves = 6, frequency = 1.3 }\nnodes.at = { type = 'transform', input = 'f', at = ['x', 'y'] }\n";
    let (view, own) = (
        View::new(32, 32).scale(2.0).band_limit(true),
        format!("{inside}{}", scatter("at", "frequency = 4, jitter = 0")),
    );
    let placed = format!(
        "{inside}{}nodes.t = {{ type = 'transform', input = 'n', frequency = 4 }}",
        scatter("at", "jitter = 0")
    );
    assert!(most_apart(&values_of(&own, &view), &values_of(&placed, &view)) < 1e-5);
    assert!(most_apart(&values_of(&own, &view), &values_of(&own, &view.clone().seamless([true; 3]))) < 1e-5);
}
