//! `seamless` and `period`.

use noisekiln::{Align, Field, Image, Renderer, View};

use crate::support::*;

const ALL: [bool; 3] = [true; 3];

/// Every field, and those with awkward lattices.
fn awkward_fields() -> Vec<Field> {
    let fractal = fields_with("lacunarity", "1.87").into_iter().map(|field| field.set("octaves", 3).unwrap());
    each_field().chain(fractal).chain([field("hex orientation=flat vary=true")]).collect()
}

on_backends!(moving_by_one_period_gives_the_same_image: gpu, cpu, reference);
fn moving_by_one_period_gives_the_same_image(renderer: &mut Renderer) {
    for field in awkward_fields() {
        // The extent is 5.625 by 3.28125 by 0.703125 cells.
        for view in each_form(&field, &View::new(24, 14).scale(5.625).seamless(ALL).time(0.4), 3) {
            let at = |[x, y, z]: [f64; 3]| {
                if view.dimensions() == 3 { view.clone().origin([x, y, z]) } else { view.clone().origin([x, y]) }
            };
            let home = plan(&field, &at([0.0; 3]));
            for origin in [[5.625, 0.0, 0.0], [0.0, -3.28125, 0.0], [-5.625e8, 3.28125e8, 0.703125]] {
                let moved = renderer.render(&plan(&field, &at(origin))).unwrap();
                assert!(home.verify(moved.values()).unwrap().passed(), "{field} {}", at(origin));
            }
        }
    }
}

/// For each plane across `axis`, the mean step to the next. The last is the step across the seam.
fn steps_along(images: &[Image], axis: usize) -> Vec<f64> {
    let size = images[0].size();
    let mut steps = vec![0.0; size[axis] as usize];
    for image in images {
        for at in pixels(size) {
            let mut next = at;
            next[axis] = (at[axis] + 1) % size[axis];
            steps[at[axis] as usize] += rms_difference(pixel(image, at), pixel(image, next));
        }
    }
    steps
}

#[test]
fn the_step_across_the_seam_is_like_those_inside() {
    for field in awkward_fields() {
        for view in each_form(&field, &View::new(52, 36).scale(3.3).origin([0.3, -0.2]), 24) {
            let has_seam = |seamless: [bool; 3], axis: usize| {
                let images: Vec<_> =
                    (0..8).map(|seed| on_cpu(&field, &view.clone().seamless(seamless).seed(seed))).collect();
                let mut steps = steps_along(&images, axis);
                // The seam is one step among many alike, so now and then it is the largest by a little.
                steps.pop().unwrap() > 1.1 * steps.into_iter().fold(0.0, f64::max)
            };
            for axis in 0..view.dimensions() {
                assert!(!has_seam(ALL, axis), "{field} {view}, axis {axis}");
            }
            // Hexagons' outlines are steps as large as a seam.
            assert!(!has_seam([true, false, false], 0), "{field} {view}");
            assert!(field.info().name == "hex" || has_seam([true, false, false], 1), "{field} {view}");
        }
    }
}

#[test]
fn a_seamless_image_keeps_its_contrast() {
    for field in awkward_fields() {
        for view in each_form(&field, &View::new(48, 32).scale(6.4), 16) {
            let [plain, seamless] = [[false; 3], ALL].map(|axes| {
                mean((0..32).map(|seed| contrast(on_cpu(&field, &view.clone().seamless(axes).seed(seed)).values())))
            });
            assert!((seamless / plain - 1.0).abs() < 0.15, "{field} {view}: {seamless} against {plain}");
        }
    }
}

#[test]
fn a_seamless_heightmap_ends_as_it_begins() {
    for field in each_field() {
        let image =
            on_cpu(&field, &View::new(31, 19).scale(4.7).origin([0.11, 0.07]).align(Align::Corner).seamless(ALL));
        assert!((0..19).all(|y| rms_difference(pixel(&image, [0, y, 0]), pixel(&image, [30, y, 0])) < 1e-5), "{field}");
        assert!((0..31).all(|x| rms_difference(pixel(&image, [x, 0, 0]), pixel(&image, [x, 18, 0])) < 1e-5), "{field}");
    }
}

#[test]
fn a_period_repeats_one_field_along_the_axes_given() {
    for field in awkward_fields() {
        let (field, view) = (field.set("period", [2.5, 0.0]).unwrap(), View::new(32, 32));
        let difference = |origin: [f64; 2]| {
            rms_difference(on_cpu(&field, &view).values(), on_cpu(&field, &view.clone().origin(origin)).values())
        };
        assert!(
            difference([-2.5, 0.0]) < 1e-5 && difference([1.25, 0.0]) > 0.02 && difference([0.0, 2.5]) > 0.02,
            "{field}"
        );
    }
}

#[test]
fn a_large_stretch_is_reported() {
    let notes = |scale: f64| plan(&field("worley"), &View::new(64, 64).scale(scale).seamless(ALL)).notes().join("\n");
    assert_eq!(notes(8.2), "");
    assert!(notes(2.4).contains("+20% along x and +20% along y"), "{}", notes(2.4));
}

#[test]
fn a_seamless_slice_tiles_and_still_moves_through_z() {
    for field in each_field().filter(|field| field.info().has_3d) {
        let slice = |origin: [f64; 3]| on_cpu(&field, &View::new(32, 32).scale(4.0).seamless(ALL).origin(origin));
        let difference = |origin| rms_difference(slice([0.0; 3]).values(), slice(origin).values());
        assert!(difference([4.0, -4.0, 0.0]) < 1e-6 && difference([0.0, 0.0, 2.5]) > 0.02, "{field}");
    }
}
