//! Checks that need the reference's own f64 values.

use crate::fields::{Field, fields};
use crate::plan::Plan;
use crate::view::{Point, View};

/// The largest difference, over some points a billion cells out, between a gradient and central differences.
fn worst_slope_error(slopes: &Plan, heights: &Plan) -> f64 {
    const H: f64 = 1e-7;
    let value = |plan: &Plan, [x, y, z]: [f64; 3]| {
        let cell = 1_000_000_000;
        let point = if plan.program.view.dims == 3 {
            Point::from_cell_3d([cell; 3], [x, y, z])
        } else {
            Point::from_cell([cell; 2], [x, y])
        };
        plan.at(point).unwrap().program.values_at([0; 3])
    };
    let (mut rng, mut worst) = (fastrand::Rng::with_seed(1), 0.0);
    for _ in 0..100 {
        let at = [(); 3].map(|()| rng.f64() * 8.0);
        for axis in 0..slopes.program.view.dims {
            let [before, after] =
                [-H, H].map(|by| value(heights, [0, 1, 2].map(|n| at[n] + if n == axis { by } else { 0.0 }))[0]);
            worst = (value(slopes, at)[axis] - (after - before) / (2.0 * H)).abs().max(worst);
        }
    }
    worst
}

#[test]
fn gradients_match_central_differences() {
    let changes = [
        ("evolve", "0"),
        ("evolve", "1"),
        ("fade", "cubic"),
        ("fade", "quintic"),
        ("fractal", "ridged"),
        ("fractal", "billow"),
        ("metric", "manhattan"),
        ("metric", "chebyshev"),
        ("period", "2.4,3.3,1.7"),
    ];
    for info in fields().iter().filter(|info| info.outputs().contains(&"gradient")) {
        let base = Field::from(info).set("octaves", 2.5).unwrap().set("lacunarity", 2.3).unwrap();
        for field in changes.iter().filter_map(|&(name, value)| base.clone().set(name, value).ok()) {
            let heights = field.clone().set("output", "sum").or_else(|_| field.clone().set("search", "exact")).unwrap();
            for view in [View::default().time(0.3), View::default().depth(1)] {
                // Worley cannot fold a gradient.
                let Ok(slopes) = Plan::new(&field.clone().set("output", "gradient").unwrap(), &view) else {
                    assert!(field.to_string().starts_with("worley") && field.to_string().contains("fractal"));
                    continue;
                };
                let error = worst_slope_error(&slopes, &Plan::new(&heights, &view).unwrap());
                assert!(error < 1e-6, "{field} {view}: {error}");
            }
        }
    }
}

/// So no seed can make one fail, and none is rendered twice to find that out.
#[cfg(feature = "export")]
#[test]
fn every_bundled_height_and_data_map_is_bound_to_its_range() {
    use crate::recipe::{Kind, Recipe};

    let mut loose = Vec::new();
    for plain in Recipe::bundled().map(|name| Recipe::open(name).unwrap()) {
        let knobs: Vec<_> =
            plain.knobs().iter().filter_map(|knob| Some((&*knob.name, [knob.min?, knob.max?]))).collect();
        for corner in 0..1 << knobs.len() {
            let ends = knobs.iter().enumerate().map(|(n, (name, ends))| (*name, ends[corner >> n & 1].into()));
            let recipe = plain.set_all(ends).unwrap();
            for map in recipe.maps().iter().filter(|map| matches!(map.kind, Kind::Height | Kind::Data)) {
                let plan = Plan::of_map(&recipe, &map.name, &View::default()).unwrap();
                let [low, high] = super::bounds(&plan.program);
                assert_eq!((map.range, plan.range()), (None, [0.0, 1.0]));
                loose.extend(
                    (low < -1e-5 || high > 1.0 + 1e-5)
                        .then(|| format!("{} {}: {low} to {high}", recipe.name(), map.name)),
                );
            }
        }
    }
    assert!(loose.is_empty(), "{loose:#?}");
}
