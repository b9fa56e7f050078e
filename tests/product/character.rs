//! What the fields should be like, and the faults that users report in other noise tools. Each runs over the registry.

use noisekiln::{Align, ParamKind, Value, View};

use crate::support::*;

#[test]
fn values_are_continuous_across_the_axes_and_negative_whole_numbers() {
    for field in each_field() {
        let field = field.clone().set("output", "f1").or_else(|_| field.clone().set("output", "edge")).unwrap_or(field);
        for at in [0.0, -1.0, -2.0] {
            let column = |x: f64| on_cpu(&field, &View::new(1, 400).scale(0.01).origin([x - 0.005, -2.0]));
            let row = |y: f64| on_cpu(&field, &View::new(400, 1).scale(4.0).origin([-2.0, y - 0.005]));
            for line in [&column as &dyn Fn(f64) -> _, &row] {
                assert!(rms_difference(line(at - 1e-6).values(), line(at + 1e-6).values()) < 2e-3, "{field} at {at}");
            }
        }
    }
}

#[test]
fn nothing_is_mirrored_about_an_axis_or_the_origin() {
    for field in each_field() {
        let field = field.clone().set("output", "cell").unwrap_or(field);
        let image = on_cpu(&field, &View::new(128, 128).scale(64.0).origin([-32.0, -32.0]));
        for flip in [
            |[x, y, z]: [u32; 3]| [127 - x, y, z],
            |[x, y, z]: [u32; 3]| [x, 127 - y, z],
            |[x, y, z]: [u32; 3]| [127 - x, 127 - y, z],
        ] {
            let mirrored: Vec<_> = pixels(image.size()).flat_map(|at| pixel(&image, flip(at)).to_vec()).collect();
            assert!(correlation(image.values(), &mirrored) < 0.3, "{field}");
        }
    }
}

#[test]
fn gradient_noise_is_centred_and_fills_its_range() {
    for name in ["perlin", "simplex"] {
        for view in each_form(&field(name), &View::new(1000, 1000).scale(377.7), 2) {
            let image = on_cpu(&field(&format!("{name} output=sum")), &view);
            let most = widen(image.values()).map(f64::abs).fold(0.0, f64::max);
            assert!(mean(widen(image.values())).abs() < 0.005 && (0.75..=1.0).contains(&most), "{name} {view}: {most}");
        }
    }
}

#[test]
fn gradient_noise_has_no_favourite_direction() {
    for name in ["perlin", "simplex"] {
        let image = on_cpu(&field(&format!("{name} output=gradient")), &View::new(600, 600).scale(171.3));
        let mut sectors = [0.0f64; 16];
        for slope in image.values().chunks(2) {
            sectors[(slope[1].atan2(slope[0]) * 8.0 / std::f32::consts::PI + 16.5) as usize % 16] += 16.0 / 360_000.0;
        }
        assert!(sectors.iter().all(|share| (share - 1.0).abs() < 0.12), "{name}: {sectors:?}");
    }
}

#[test]
fn the_ends_of_every_parameter_give_finite_values() {
    for field in each_output() {
        for param in field.info().params {
            let ParamKind::Number(bounds) = param.kind else { continue };
            for end in [bounds.min, bounds.max] {
                let field = field.clone().set("octaves", 3).unwrap_or(field.clone()).set(param.name, end).unwrap();
                let image = on_cpu(&field, &View::new(17, 17).align(Align::Corner));
                assert!(image.values().iter().all(|value| value.is_finite()), "{field}");
            }
            for beyond in [bounds.min - 0.5, bounds.max + 0.5, f64::NAN, f64::INFINITY] {
                assert!(field.clone().set(param.name, beyond).is_err(), "{field} took {}={beyond}", param.name);
            }
        }
    }
}

#[test]
fn nearby_seeds_are_unrelated() {
    for field in each_field() {
        // Without this, hexagons' outlines and points' lattice would correlate whatever the seed.
        let field = field.clone().set("output", "cell").unwrap_or(field);
        let image = |seed: i64| on_cpu(&field, &View::new(128, 128).scale(128.0).seed(seed));
        for seed in [0, 41, -1, i64::MAX - (1 << 32)] {
            for other in [seed + 1, seed + (1 << 20), seed + (1 << 32), seed ^ i64::MIN] {
                let likeness = correlation(image(seed).values(), image(other).values());
                assert!(likeness.abs() < 0.05, "{field}: seeds {seed} and {other} correlate by {likeness}");
            }
        }
    }
}

#[test]
fn the_next_seed_is_not_the_next_octave() {
    for field in each_field().filter_map(|field| field.set("lacunarity", 1).ok()) {
        let field = field.clone().set("output", "sum").or_else(|_| field.set("output", "cell")).unwrap();
        let image = |octaves: u32, seed| {
            on_cpu(&field.clone().set("octaves", octaves).unwrap(), &View::new(128, 128).scale(128.0).seed(seed))
        };
        assert!(correlation(image(2, 5).values(), image(1, 6).values()).abs() < 0.05, "{field}");
    }
}

#[test]
fn a_variant_is_another_value_for_the_same_cells() {
    for hash in ["classic", "modern"] {
        let [a, b, c] = [0, 1, 2].map(|n| {
            on_cpu(&field(&format!("worley output=cell hash={hash} variant={n}")), &View::new(256, 256).scale(90.0))
        });
        let borders =
            |image: &noisekiln::Image| image.values().windows(2).map(|pair| pair[0] == pair[1]).collect::<Vec<_>>();
        assert!(borders(&a) == borders(&b) && borders(&b) == borders(&c));
        assert!(correlation(a.values(), b.values()).abs() < 0.05 && correlation(b.values(), c.values()).abs() < 0.05);
    }
}

#[test]
fn pixels_on_lattice_points_do_not_give_a_flat_image() {
    for field in each_field().chain(fields_with("octaves", "4")) {
        for view in each_form(&field, &View::new(17, 17).scale(16.0).align(Align::Corner), 2) {
            assert!(contrast(on_cpu(&field, &view).values()) > 0.05, "{field} {view}");
        }
        let at_origin: Vec<_> =
            (0..16).map(|seed| on_cpu(&field, &View::new(1, 1).align(Align::Corner).seed(seed)).values()[0]).collect();
        assert!(contrast(&at_origin) > 0.02, "{field}");
    }
}

#[test]
fn every_parameter_changes_some_output() {
    let view = View::new(256, 256).scale(150.0).time(0.8);
    for base in each_field().map(|field| field.clone().set("octaves", 2).unwrap_or(field)) {
        for param in base.info().params.iter().skip(1) {
            let others: Vec<Value> = match (param.kind, param.default_value().unwrap()) {
                (ParamKind::Number(bounds), Value::Number(default)) => {
                    vec![((default + bounds.max.min(4.0)) * 0.45).into()]
                }
                (ParamKind::Choice(names), default) => {
                    names.iter().map(|&name| name.into()).filter(|name| *name != default).collect()
                }
                (ParamKind::Vector { .. }, _) => vec![[1.25, 2.0, 3.0].into()],
                (ParamKind::Integer(_), _) => vec![1.into()],
                _ => vec![true.into()],
            };
            let base =
                if param.name == "bounces" { base.clone().set("fractal", "pingpong").unwrap() } else { base.clone() };
            for other in others {
                let changes = |&output: &&str| {
                    let base = base.clone().set("output", output).unwrap();
                    on_cpu(&base, &view) != on_cpu(&base.clone().set(param.name, other.clone()).unwrap(), &view)
                };
                assert!(base.info().outputs().iter().any(changes), "{base}: {}={other} does nothing", param.name);
            }
        }
    }
}

#[test]
fn a_fractional_octave_fades_in() {
    for field in fields_with("octaves", "2") {
        let image = |octaves: f64| on_cpu(&field.clone().set("octaves", octaves).unwrap(), &View::new(64, 64));
        let from_two =
            [2.001, 2.5, 2.999, 3.0].map(|octaves| rms_difference(image(2.0).values(), image(octaves).values()));
        assert!(
            from_two[0] < 1e-4 && from_two.is_sorted() && from_two[3] - from_two[2] < 1e-4,
            "{field}: {from_two:?}"
        );
    }
}

#[test]
fn band_limiting_comes_closer_to_supersampling() {
    let others =
        ["worley output=border", "worley output=cell octaves=3", "perlin octaves=4 fractal=ridged", "hex output=noise"];
    for field in each_field().chain(fields_with("octaves", "5")).chain(others.map(field)) {
        for scale in [40.0, 70.0, 200.0] {
            let view = View::new(32, 32).scale(scale).origin([0.13, 0.29]);
            let fine = on_cpu(&field, &view.clone().size(512, 512));
            let mut want = vec![0.0; 32 * 32 * fine.channels()];
            for [x, y, z] in pixels(fine.size()) {
                let coarse = &mut want[(y / 16 * 32 + x / 16) as usize * fine.channels()..];
                coarse.iter_mut().zip(pixel(&fine, [x, y, z])).for_each(|(sum, value)| *sum += value / 256.0);
            }
            let [plain, limited] =
                [false, true].map(|on| rms_difference(on_cpu(&field, &view.clone().band_limit(on)).values(), &want));
            assert!(limited < plain, "{field} {view}: {limited} against {plain}");
        }
    }
}

#[test]
fn the_mean_that_band_limiting_keeps_follows_the_parameters() {
    let (view, used) = (View::new(1, 1).scale(100.0).band_limit(true), field("worley"));
    let before = on_cpu(&used, &view);
    let after = on_cpu(&used.set("jitter", 0).unwrap(), &view);
    // The mean distance from a square's centre.
    assert!((after.values()[0] - 0.3826).abs() < 1e-3 && (before.values()[0] - 0.43).abs() < 0.01);
}

#[test]
fn band_limiting_leaves_large_cells_alone() {
    for field in each_field() {
        assert!(on_cpu(&field, &View::default()) == on_cpu(&field, &View::default().band_limit(true)), "{field}");
    }
}
