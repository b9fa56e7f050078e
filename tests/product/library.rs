//! The library's smaller promises.

use noisekiln::hex::{self, Orientation};
use noisekiln::q10::{self, Band};
use noisekiln::{Backend, Error, Field, Plan, Point, Renderer, View};

use crate::support::*;

fn cpu() -> Renderer {
    Renderer::new(Backend::Cpu).unwrap()
}

#[test]
fn the_integer_functions_give_the_defined_values() {
    let table = [(512, 512, 42), (512, 512, 43), (0, 0, 12345), (1023, 1023, 12345), (-512, -512, 42)];
    assert_eq!(table.map(|(x, y, seed)| q10::classic_f1(x, y, seed)), [453, 324, 408, 255, 593]);
    // Seed 0 hashes cell (0, 0) to 0, so its point is at the origin.
    assert_eq!(q10::classic_f1(0, 0, 0), 0);
    let ends = [i64::MIN, -1, 0, i64::MAX];
    assert!(ends.iter().all(|&x| ends.iter().all(|&y| ends.iter().all(|&seed| q10::f1(x, y, seed) <= 1448))));

    assert_eq!(
        [0, 63, 64, 255, 256, 639, 640, 1023, 1024, u32::MAX].map(|d| Band::of(d) as u8),
        [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    );
    assert!((0..5).all(|n| Band::try_from(n).unwrap() as i64 == n));
    assert!([-1, 5, 99].into_iter().all(|n| Band::try_from(n).is_err()));
}

on_backends!(the_integer_function_is_the_field: gpu, cpu, reference);
fn the_integer_function_is_the_field(renderer: &mut Renderer) {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let (at, seed) = ([(); 2].map(|()| rng.i64(..) >> rng.u8(..64)), rng.i64(..) >> rng.u8(..64));
        let point = Point::from_cell(at.map(|n| n >> 10), at.map(|n| (n & 1023) as f64 / 1024.0));
        for (settings, f1) in [("", q10::f1 as fn(_, _, _) -> _), ("hash=classic search=classic", q10::classic_f1)] {
            let plan = plan(&field(&format!("worley-q10 {settings}")), &View::default().seed(seed));
            let want = f1(at[0], at[1], seed) as f32 / 1024.0;
            assert_eq!(renderer.sample(&plan, point).unwrap().values(), [want], "{at:?}, seed {seed}");
        }
    }
}

#[test]
fn a_hexagon_id_and_its_centre_agree_with_the_picture() {
    for (orientation, name) in [(Orientation::Pointy, "pointy"), (Orientation::Flat, "flat")] {
        let edges = plan(&field(&format!("hex output=edge orientation={name}")), &View::default());
        for id in [[0, 0], [3, -5], [-7, 2], [1_000_000, -3_000_001]] {
            let [x, y] = hex::center(id, orientation);
            for [dx, dy] in [[0.0, 0.0], [0.49, 0.0], [-0.3, 0.39], [0.0, -0.49]] {
                assert_eq!(hex::id([x + dx, y + dy], orientation).unwrap(), id);
            }
            let sample = cpu().sample(&edges, [x, y]).unwrap();
            assert!((sample.values()[0] - 0.5).abs() < 1e-5);
            assert_eq!(sample.owner(), Some([id[0], id[1], 0]));
        }
    }
    assert!(hex::id([f64::NAN, 0.0], Orientation::Pointy).is_err());
}

#[test]
fn the_owner_is_the_cell_that_holds_the_nearest_point() {
    let mut rng = fastrand::Rng::with_seed(3);
    let plan = plan(&field("worley output=to_point"), &View::default().depth(1));
    for _ in 0..200 {
        let (cell, frac) = ([(); 3].map(|()| rng.i64(-1 << 60..1 << 60)), [(); 3].map(|()| rng.f64()));
        let sample = cpu().sample(&plan, Point::from_cell_3d(cell, frac)).unwrap();
        let holder = [0, 1, 2].map(|axis| cell[axis] + (frac[axis] + f64::from(sample.values()[axis])).floor() as i64);
        assert_eq!(sample.owner(), Some(holder));
    }
}

#[test]
fn every_declared_default_is_the_one_in_force() {
    for field in each_field() {
        for param in field.info().params {
            let explicit = field.clone().set(param.name, param.default_value().unwrap()).unwrap();
            let view = View::new(16, 16).time(1.0);
            assert!(on_cpu(&field, &view) == on_cpu(&explicit, &view), "{explicit}");
        }
    }
}

#[test]
fn another_tool_s_name_is_translated_only_where_that_helps() {
    let message = |name: &str| field(name).set("persistence", 0.5).unwrap_err().to_string();
    assert!(message("perlin").contains("Choose from: output") && message("perlin").ends_with("use gain"));
    assert!(message("voronoi").contains("Choose from: output") && !message("voronoi").contains("gain"));
}

#[test]
fn a_slice_of_the_wrong_length_is_refused_untouched() {
    let (plan, mut values) = (plan(&field("voronoi"), &View::new(4, 4)), [7.0; 49]);
    assert!(matches!(cpu().render_into(&plan, &mut values), Err(Error::Invalid(_))) && values == [7.0; 49]);
    cpu().render_into(&plan, &mut values[..48]).unwrap();
    assert_eq!(values[..48], *cpu().render(&plan).unwrap().values());
}

/// Whatever numbers a caller brings, the answer is a refusal or finite values, never a panic.
#[test]
fn wild_numbers_never_panic() {
    let wild =
        [0.0, -0.0, 5e-324, 1e-9, -1e-3, 1.0, -7.5, 999.0, 1e9, -1e12, 1e19, f64::MAX, f64::NAN, f64::NEG_INFINITY];
    let (mut rng, mut rendered) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..40_000 {
        let mut pick = || wild[rng.usize(..wild.len())];
        let n: [f64; 12] = std::array::from_fn(|_| pick());
        let mut field = Field::from(&noisekiln::fields()[rng.usize(..noisekiln::fields().len())]);
        let settings = [("octaves", "16"), ("lacunarity", "4")].map(|(name, value)| (name, value.into()));
        let numbers: [(_, noisekiln::Value); 5] = [
            ("period", [n[0], n[1]].into()),
            ("offset", [n[2], n[3]].into()),
            ("drift", [n[4], n[5]].into()),
            ("evolve", n[6].into()),
            ("speed", n[6].into()),
        ];
        for (name, value) in settings.into_iter().chain(numbers).filter(|_| rng.bool()) {
            field = field.clone().set(name, value).unwrap_or(field);
        }
        let side = [3, 1 << 20][rng.usize(..2)];
        let mut view = View::new(side, 2)
            .crop(side - 3, 0, 3, 2)
            .scale(n[7].abs())
            .origin([n[8], 0.0])
            .time(n[9])
            .seamless([rng.bool(); 3]);
        if rng.bool() {
            view = view.looping(n[10].abs());
        }
        let Ok(plan) = Plan::new(&field, &view) else { continue };
        let verdict = cpu().verify(&plan).unwrap();
        assert!(verdict.failures == 0, "{field} {view}: {:?}", verdict.worst);
        if let Ok(sample) = cpu().sample(&plan, Point::from_cell([rng.i64(..), 0], [n[11], 0.0])) {
            assert!(sample.values().iter().all(|value| value.is_finite()), "{field} {view}");
        }
        rendered += 1;
    }
    assert!(rendered > 2000, "{rendered}");
}
