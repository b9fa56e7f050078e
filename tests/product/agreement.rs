//! The backends agree with the reference, and with themselves however an image is cut up.

use noisekiln::{Align, Backend, Point, Renderer, View};

use crate::random::{Case, cases};
use crate::support::*;

on_backends!(random_cases_are_within_tolerance: gpu, cpu);
fn random_cases_are_within_tolerance(renderer: &mut Renderer) {
    cases(renderer).for_each(|case| assert_verifies(renderer, &case.field, &case.view));
}

fn assert_crop_is_identical(
    renderer: &mut Renderer,
    field: &noisekiln::Field,
    view: &View,
    at: [u32; 3],
    size: [u32; 3],
) {
    let whole = renderer.render(&plan(field, view)).unwrap();
    let view = view.clone().crop(at[0], at[1], size[0], size[1]).crop_slices(at[2], size[2]);
    let part = renderer.render(&plan(field, &view)).unwrap();
    assert_eq!(part.size(), size);
    for local in pixels(size) {
        let (got, want) = (pixel(&part, local), pixel(&whole, [0, 1, 2].map(|axis| at[axis] + local[axis])));
        assert!(got.iter().zip(want).all(|(a, b)| a.to_bits() == b.to_bits()), "{field} {view}: pixel {local:?}");
    }
}

on_backends!(a_crop_equals_the_whole_image: gpu, cpu);
fn a_crop_equals_the_whole_image(renderer: &mut Renderer) {
    for Case { field, view, size, mut rng, .. } in cases(renderer) {
        let at = size.map(|side| rng.u32(..side));
        assert_crop_is_identical(renderer, &field, &view, at, [0, 1, 2].map(|axis| rng.u32(1..=size[axis] - at[axis])));
    }
}

on_backends!(a_sample_is_its_pixel: gpu, cpu, reference);
fn a_sample_is_its_pixel(renderer: &mut Renderer) {
    for Case { field, view, size, first, step, mut rng, .. } in cases(renderer).filter(|case| case.exact) {
        let index = size.map(|side| rng.u32(..side));
        let at: Vec<_> = first.iter().zip(index).map(|(first, n)| first + f64::from(n) * step).collect();
        let at = if let [x, y, z] = at[..] { Point::from([x, y, z]) } else { Point::from([at[0], at[1]]) };
        let sample = renderer.sample(&plan(&field, &view), at).unwrap();
        let one_pixel = view.crop(index[0], index[1], 1, 1).crop_slices(index[2], 1);
        let verdict = plan(&field, &one_pixel).verify(sample.values()).unwrap();
        assert!(verdict.failures == 0, "{field} {one_pixel}: {:?}", verdict.worst);
    }
}

on_backends!(any_size_works: gpu, cpu);
fn any_size_works(renderer: &mut Renderer) {
    for field in each_field() {
        for (width, height) in [(1, 1), (1, 131), (131, 1), (63, 2), (17, 65), (1009, 3), (2101, 2), (2, 2101)] {
            assert_verifies(renderer, &field, &View::new(width, height));
            assert_verifies(renderer, &field, &View::new(width, height).align(Align::Corner));
        }
    }
}

on_backends!(cells_of_any_size_work_near_and_far: gpu, cpu);
fn cells_of_any_size_work_near_and_far(renderer: &mut Renderer) {
    for field in each_field().chain(fields_with("octaves", "16")) {
        for pixels_a_cell in [2f64.powi(-16), 1.0 / 16.0, 0.99, 1.0, 1.01, 2.0, 23.7, 1e5, 2f64.powi(32)] {
            for (origin, time) in [([-1e-4, -2.0], 0.0), ([1e9, -1e9], 1e6), ([-1e12, 1e12], -1e9)] {
                assert_verifies(
                    renderer,
                    &field,
                    &View::new(37, 34).scale(37.0 / pixels_a_cell).origin(origin).time(time),
                );
            }
        }
    }
}

on_backends!(the_far_corner_of_the_largest_image_is_right: gpu, cpu);
fn the_far_corner_of_the_largest_image_is_right(renderer: &mut Renderer) {
    let side = 1 << 20;
    for field in each_field() {
        for view in each_form(&field, &View::new(side, side).scale(30_000.1).crop(side - 40, side - 9, 40, 9), side) {
            let slices = if view.dimensions() == 3 { (side - 2, 2) } else { (0, 1) };
            assert_verifies(renderer, &field, &view.crop_slices(slices.0, slices.1));
        }
    }
}

on_backends!(an_image_past_one_texture_is_whole: gpu, cpu);
fn an_image_past_one_texture_is_whole(renderer: &mut Renderer) {
    let (flat, solid) = (View::new(8300, 2100).scale(100.0), View::new(9, 70).depth(70));
    assert_crop_is_identical(renderer, &field("worley"), &flat, [8100, 2000, 0], [200, 100, 1]);
    assert_verifies(renderer, &field("perlin output=gradient"), &solid);
}

// llvmpipe silently stops an invocation's loops after 65535 iterations.
on_backends!(the_heaviest_settings_are_right: gpu, cpu);
fn the_heaviest_settings_are_right(renderer: &mut Renderer) {
    for output in ["f3", "border", "smooth"] {
        let field = field(&format!("worley output={output} metric=manhattan smoothness=1 octaves=16 gain=1 evolve=1"));
        for view in each_form(&field, &View::new(32, 32).scale(100.0).seamless([true; 3]), 1) {
            assert_verifies(renderer, &field, &view);
        }
    }
}

on_backends!(an_exact_search_is_right_where_the_classic_one_is_wrong: gpu, cpu);
fn an_exact_search_is_right_where_the_classic_one_is_wrong(renderer: &mut Renderer) {
    for line in ["worley output=f1", "worley output=f2", "voronoi output=f2", "worley-q10 output=f3"] {
        // The point form, then the grid form.
        for scale in [3000.3, 700.3] {
            let view = View::new(2000, 1500).scale(scale).time(0.8).seed(42);
            let [classic, exact] = ["classic", "exact"].map(|search| field(&format!("{line} search={search}")));
            let [near, far] = [&classic, &exact].map(|field| on_cpu(field, &view).into_values());
            let hard: Vec<_> = (0..3_000_000).filter(|&n| near[n as usize] - far[n as usize] > 1e-3).take(5).collect();
            assert!(!hard.is_empty(), "{line}");
            for (n, field) in hard.into_iter().flat_map(|n| [(n, &classic), (n, &exact)]) {
                assert_verifies(renderer, field, &view.clone().crop(n % 2000, n / 2000, 1, 1));
            }
        }
    }
}

// Contrast magnifies rounding, and so does a fold.
on_backends!(the_steepest_settings_are_right: gpu, cpu);
fn the_steepest_settings_are_right(renderer: &mut Renderer) {
    for steep in fields_with("contrast", "32") {
        let steep = steep.set("octaves", 1).unwrap();
        let most = if steep.info().name == "simplex" { 16 } else { 32 };
        for field in [steep.clone(), steep.set("fractal", "ridged").unwrap().set("contrast", most).unwrap()] {
            assert_verifies(renderer, &field, &View::new(300, 300).scale(131.7));
        }
    }
}

// With no jitter, pixels on a whole-number grid lie on every border and corner at once.
on_backends!(ties_go_to_a_cell_that_may_own_the_pixel: gpu, cpu);
fn ties_go_to_a_cell_that_may_own_the_pixel(renderer: &mut Renderer) {
    for line in ["worley output=cell jitter=0 octaves=16", "worley output=gradient jitter=0", "voronoi jitter=0", "hex"]
    {
        assert_verifies(
            renderer,
            &field(line),
            &View::new(33, 33).scale(4.0).origin([-2.0, -2.0]).align(Align::Corner),
        );
    }
}

#[test]
fn the_thread_count_changes_no_byte() {
    for field in each_field() {
        let plan = plan(&field, &View::new(2100, 150).scale(37.0));
        let [one, three] = [1, 3].map(|threads| {
            let mut renderer = Renderer::builder().backend(Backend::Cpu).threads(threads).build().unwrap();
            renderer.render(&plan).unwrap().values().iter().map(|value| value.to_bits()).collect::<Vec<_>>()
        });
        assert!(one == three, "{field}");
    }
}

#[test]
fn verify_finds_one_broken_value() {
    for field in each_output() {
        let view = View::new(20, 10).origin([0.3, 0.1]);
        let (plan, good) = (plan(&field, &view), on_cpu(&field, &view).into_values());
        let passed = plan.verify(&good).unwrap();
        assert!(passed.passed() && passed.worst.tolerance < 3e-3, "{field}");

        let index = (3 * 20 + 7 + 1) * plan.channels() - 1;
        let tolerance = crate::support::plan(&field, &view.crop(7, 3, 1, 1));
        let tolerance = Renderer::new(Backend::Cpu).unwrap().verify(&tolerance).unwrap().worst.tolerance as f32;
        let just_over = good[index] + 1.5 * tolerance.max(1e-7) * good[index].abs().max(1.0);
        for wrong in [just_over, f32::NAN, f32::INFINITY] {
            let mut values = good.clone();
            values[index] = wrong;
            let verdict = plan.verify(&values).unwrap();
            assert!(verdict.failures > 0, "{field} passed with {wrong}");
            assert_eq!(
                (verdict.failures, verdict.worst.pixel, verdict.worst.channel),
                (1, [7, 3, 0], plan.channels() - 1)
            );
        }
    }
}
