//! Checks that need the reference's own f64 values.

use crate::fields::fields;
use crate::plan::Plan;
use crate::recipe::Recipe;
use crate::view::{Point, View};

/// How far the gradient of `height` is from its central differences, as a share of the gradient or of 1, at 40 points a
/// billion cells out. The least come first, and the last two may be on a crease.
fn slope_errors(nodes: &str, height: &str, view: &View) -> Vec<f64> {
    const H: f64 = 1.0 / (1 << 20) as f64;
    let text = format!(
        "version = 2\n{nodes}\nnodes.g = {{ type = 'gradient', input = '{height}' }}\nmaps = {{ g = 'g', h = '{height}' }}"
    );
    let recipe: Recipe = text.parse().unwrap_or_else(|error| panic!("{error}"));
    let [slopes, heights] = ["g", "h"].map(|map| Plan::of_map(&recipe, map, view).unwrap());
    let dims = slopes.program.view.dims;
    let value = |plan: &Plan, at @ [x, y, _]: [f64; 3]| {
        let cell = 1_000_000_000;
        let point = if dims == 3 { Point::from_cell_3d([cell; 3], at) } else { Point::from_cell([cell; 2], [x, y]) };
        plan.at(point).unwrap().program.values_at([0; 3])
    };
    let (mut rng, mut errors, mut steepest) = (fastrand::Rng::with_seed(1), Vec::new(), 0.0);
    for _ in 0..40 {
        let at = [(); 3].map(|()| rng.f64() * 8.0);
        let error = |(axis, slope): (usize, f64)| {
            let [before, after] =
                [-H, H].map(|by| value(&heights, [0, 1, 2].map(|n| at[n] + if n == axis { by } else { 0.0 }))[0]);
            steepest = slope.abs().max(steepest);
            (slope - (after - before) / (2.0 * H)).abs() / slope.abs().max(1.0)
        };
        errors.push(value(&slopes, at).into_iter().enumerate().map(error).fold(0.0, f64::max));
    }
    errors.sort_by(f64::total_cmp);
    assert_eq!(steepest == 0.0, nodes.contains("'cell'") || nodes.contains("'band'"), "{text}");
    errors
}

const PLACED: &str = "frequency = [1.7, 0.6, 1.1], rotation = 25, warp = ['sin(y + z)', 'cos(x) * fract(y)', 'sin(x)']";

#[test]
fn every_output_has_its_true_slope() {
    let changes = [
        "",
        "evolve = 1",
        "fade = 'cubic'",
        "fractal = 'ridged'",
        "fractal = 'billow', metric = 'manhattan'",
        "metric = 'chebyshev'",
        "contrast = 5",
        "period = [2.4, 3.3, 1.7]",
        "orientation = 'flat', vary = true",
    ];
    for info in fields() {
        let has = |change: &&&str| {
            change
                .split(", ")
                .all(|key| !key.contains('=') || info.params.iter().any(|param| key.starts_with(param.name)))
        };
        let octaves = if has(&&"octaves = 2") { "octaves = 2.5, lacunarity = 2.3," } else { "" };
        for (index, change) in
            (0..info.outputs().len()).flat_map(|index| changes.iter().filter(has).map(move |change| (index, change)))
        {
            let output = info.output(index);
            // `worley-q10` is a staircase, and has the slope of the distance that it rounds. A vector cannot be folded.
            if info.name == "worley-q10" && !output.is_stepped()
                || output.name() == "to_point" && change.contains("fractal")
            {
                continue;
            }
            for view in [View::default().time(0.3)].into_iter().chain(info.has_3d.then(|| View::default().depth(1))) {
                let node = format!(
                    "nodes.a = {{ type = '{}', output = '{output}', {octaves} {PLACED}, {change} }}",
                    info.name
                );
                let height = if output.channels(2) == 1 { "a" } else { "a.x - 2 * a.y" };
                let order = if output.name() == "gradient" { 2 } else { 1 };
                let errors = slope_errors(&node, height, &view);
                // A slope that is itself a difference is rough wherever that is near a crease.
                let is_near = if order > info.derivatives { errors[29] < 0.02 } else { errors[37] < 1e-4 };
                assert!(is_near, "{node} {view}: {errors:?}");
            }
        }
    }
}

#[test]
fn every_function_and_node_has_its_true_slope() {
    let fields =
        "nodes.a.type = 'perlin'\nnodes.b = { type = 'simplex', seed = 1 }\nnodes.c = { type = 'fbm', octaves = 1 }\n";
    let expressions = [
        "a + b - c * a / b",
        "min(a, b) + max(b, c) + abs(a - b)",
        "floor(5 * a) * b + fract(7 * b)",
        "mod(5 * a - 2, b) + mod(a, b - 1)",
        "sqrt(a - 0.4) + log(b - 0.4) + exp(c)",
        "pow(a, 3 * b) + pow(a - 0.5, 3) + pow(b - 0.5, 2.5)",
        "sin(9 * a) * cos(7 * b)",
        "atan2(a - 0.5, b - 0.5)",
        "if(a < b, c, a) + (a >= c) * b + (a == b)",
        "clamp(a, b - 0.1, c + 0.1)",
        "mix(a, b, c)",
        "smoothstep(b - 0.3, c + 0.2, a)",
        "remap(a, b, 2, c, a)",
        "length(a, b, c)",
        "sin(3 * u) * cos(5 * v) + fract(x / 3) * sin(y - z)",
        "tan(a) + asin(b) * acos(c) + tanh(5 * a - 2) + triangle(3 * b)",
        "smin(a, b, 0.3 * c) + smax(a, c, 0.1)",
        "dot(normalize(vec(a, b)), rotate(vec(b, c), 90 * a)) + srgb(a) * linear(b) + hsv(2 * a, b, c).g",
        "box(vec(a, b) - 0.5, 0.1 * c, 0.02) + polygon(vec(a, b) - 0.5, 5, 0.2 * c) + segment(vec(a, b), 0.4, vec(c, 0.6))",
    ];
    let nodes = [
        "type = 'ramp', input = 'a', colormap = 'terrain'",
        "type = 'ramp', input = 'a', stops = [[0.2, 0], [0.5, 1], [0.5, 0.3], [0.7, 0]], interpolation = 'smooth'",
        "type = 'curve', input = 'a', points = [[0.3, 1], [0.5, -1], [2, 4]]",
        "type = 'curve', input = 'a', points = [[0.3, 1], [0.5, 2], [0.7, 4]], interpolation = 'smooth'",
        "type = 'curve', input = 'a', terraces = 9",
        "type = 'blend', a = 'a * #fc87', b = 'b * #48ca', mask = 'c', mode = 'overlay'",
        "type = 'slope', input = 'a * b + c'",
        "type = 'normal', input = 'a * b + c'",
        "type = 'gradient', input = 'pow(a, 2) * sin(x + b)'",
        "type = 'normal', input = 'a + sin(u * 9)', radius = '3px'",
        "type = 'perlin', warp = ['a', 'b', 'c'], frequency = 2",
        "type = 'fbm', octaves = 3, weighting = 0.9",
        "type = 'transform', input = 'a * sin(x + u)', warp = ['b', 'c'], offset = [1, 2], rotation = 25, frequency = [2, 3]",
        "type = 'transform', input = 'a * y', at = ['sin(x) * b', 'length(sin(x), cos(y))']",
        "type = 'transform', input = 'a * z', at = ['sin(x)', 'c', 'sin(y)']",
        "type = 'scatter', input = 'a * u * id * (0.5 - length(x, y))', size = [1, 2], turn = [0, 360], density = 'b + 0.3'",
        "type = 'scatter', input = 'max(0, 0.5 - length(x, y))', frequency = [2, 1], count = 2, combine = 'add'",
        "type = 'bricks', length_jitter = 0.6, warp = ['a', 'b']",
        "type = 'bricks', bond = 'herringbone', aspect = 3, rotation = 45",
        "type = 'gabor', direction = '90 * a', frequency = 0.7",
    ];
    let all =
        expressions.map(|expr| format!("type = 'math', expr = '{expr}'")).into_iter().chain(nodes.map(String::from));
    for (node, view) in
        all.flat_map(|node| [View::default(), View::default().depth(9)].map(|view| (node.clone(), view)))
    {
        let error = slope_errors(&format!("{fields}nodes.n = {{ {node} }}"), "n.x", &view)[37];
        assert!(error < 1e-4, "{node} {view}: {error}");
    }
}

/// So no seed can make one fail, and none is rendered twice to find that out.
#[cfg(feature = "export")]
#[test]
fn every_bundled_height_and_data_map_is_bound_to_its_range() {
    use crate::recipe::{Kind, Recipe};

    let mut loose = Vec::new();
    // `polar` gives a position, which has no bounds.
    for plain in Recipe::bundled().filter(|name| *name != "polar").map(|name| Recipe::open(name).unwrap()) {
        let numbers = plain.knobs().iter().filter(|knob| knob.choices.is_empty());
        let knobs: Vec<_> = numbers.filter_map(|knob| Some((&*knob.name, [knob.min?, knob.max?]))).collect();
        for corner in 0..1 << knobs.len() {
            let ends = knobs.iter().enumerate().map(|(n, (name, ends))| (*name, ends[corner >> n & 1].into()));
            let recipe = plain.set_all(ends).unwrap();
            for map in recipe.maps().iter().filter(|map| matches!(map.kind, Kind::Height | Kind::Data)) {
                let plan = Plan::of_map(&recipe, &map.name, &View::default()).unwrap();
                let [low, high] = super::bounds(&plan.program);
                // A density is signed.
                let stated = (map.name == "density").then_some([-1.0, 1.0]);
                assert_eq!((map.range, plan.range()), (stated, stated.unwrap_or([0.0, 1.0])));
                loose.extend(
                    (low < plan.range()[0] - 1e-5 || high > 1.0 + 1e-5)
                        .then(|| format!("{} {}: {low} to {high}", recipe.name(), map.name)),
                );
            }
        }
    }
    assert!(loose.is_empty(), "{loose:#?}");
}
