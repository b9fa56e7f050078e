//! Ranges are true bounds, and no height or data is clipped unless the user chose the range.

use noisekiln::{Align, Export, Field, Plan, Renderer, View};

use crate::files::read_png;
use crate::run::*;
use crate::support::*;

const LAND: &str = "version = 2
nodes.p = { type = 'perlin', output = 'sum', octaves = 3 }
maps.color = 'p * #ffffff'
maps.height = '700 + 2000 * p'
maps.weights = ['0.25', '0.5 + 0.2 * p', '0.25 - 0.2 * p']
maps.mask = '4 * p'
";

fn extremes(values: &[f32]) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| widen(values).reduce(pick).unwrap())
}

fn variations(field: Field) -> Vec<Field> {
    let lines = [
        "",
        "fractal=ridged",
        "fractal=billow",
        "octaves=3.5",
        "fade=cubic",
        "evolve=1",
        "search=classic",
        "smoothness=1",
        "jitter=0",
        "jitter=0.4",
        "rotate_speed=0",
        "metric=manhattan",
        "metric=manhattan jitter=0",
        "metric=manhattan jitter=0.3 search=classic",
        "metric=chebyshev",
        "metric=chebyshev jitter=0",
    ];
    let with = |line: &str| {
        let mut settings = line.split_whitespace().map(|word| word.split_once('=').unwrap());
        settings.try_fold(field.clone(), |field, (name, value)| field.set(name, value).ok())
    };
    lines.into_iter().filter_map(with).collect()
}

#[test]
fn no_value_of_a_field_passes_its_range() {
    // The second view has pixels on the cells' corners and centres, where the bounds are met.
    let views = [View::new(200, 200).scale(183.7).time(0.8), View::new(101, 101).scale(50.0).align(Align::Corner)];
    for field in each_output().flat_map(variations) {
        for view in views.iter().flat_map(|view| each_form(&field, view, 2)) {
            let Ok(plan) = Plan::new(&field, &view) else { continue };
            let ([least, most], [low, high]) = (extremes(render(&plan).values()), plan.range());
            assert!(
                least >= low - 1e-6 && most <= high + 1e-6,
                "{field} {view}: {least} to {most}, not {low} to {high}"
            );
        }
    }
}

#[test]
fn the_range_of_a_distance_is_tight() {
    let root = f64::sqrt;
    for (line, high) in [("f1", root(2.0)), ("f2", root(2.5)), ("f3", root(3.25)), ("edge", root(2.5))] {
        assert_eq!(plan(&field(&format!("worley output={line}")), &View::default()).range(), [0.0, high]);
    }
    // With no jitter the worst case is certain, so the values reach the top.
    for output in ["f1", "f2", "f3"] {
        for metric in ["euclidean", "manhattan", "chebyshev"] {
            let field = field(&format!("worley jitter=0 output={output} metric={metric}"));
            for view in each_form(&field, &View::new(5, 5).scale(2.0).align(Align::Corner), 3) {
                let most = extremes(on_cpu(&field, &view).values())[1];
                assert!((most - plan(&field, &view).range()[1]).abs() < 1e-6, "{field} {view}: {most}");
            }
        }
    }
}

on_backends!(no_field_is_clipped_in_a_file: gpu, cpu);
fn no_field_is_clipped_in_a_file(renderer: &mut Renderer) {
    let folder = tempfile::tempdir().unwrap();
    for field in each_output() {
        let plan = plan(&field, &View::new(300, 300).scale(151.3));
        assert_eq!(Export::new(folder.path().join("a.png")).write(renderer, &plan).unwrap().clipped, 0.0, "{field}");
    }
}

/// Every `--range` that a message suggests, as arguments.
fn suggested(ran: &Ran) -> String {
    let words: Vec<_> = ran.err.split_whitespace().collect();
    words.windows(2).filter(|pair| pair[0] == "--range").map(|pair| pair.join(" ")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_height_that_does_not_fit_fails_leaves_no_file_and_names_a_range_that_holds_it() {
    let alone =
        "version = 2\nnodes.p = { type = 'perlin', output = 'sum' }\nnodes.h = { type = 'math', expr = 'p * 1' }";
    // It fits everywhere but in the last tile, and in the last frame.
    let late = "version = 2\nmaps.a = 'step(0.9, u) * step(0.9, v) * 3 + step(0.7, phase) * 2'";
    for (text, options) in [
        (alone, "-o a.png"),
        (alone, "-o a.r16"),
        (alone, "-o a.jpg"),
        (alone, "--mips -o a.dds"),
        (LAND, "--map height -o a.tif"),
        (LAND, "-o {map}.png"),
        (late, "--split 4x4 -o {x}_{y}.png"),
        (late, "--loop false --crop 0,0,32x32 --sheet 2x2 -o a.png"),
    ] {
        let line = format!("render a.toml --size 32 {options}");
        let ran = run_among(&[("a.toml", text)], &line);
        assert!(ran.code == 1 && ran.files() == 1, "{options}: {}", ran.err);
        let range = suggested(&ran);
        let ran = ran.then(&format!("{line} {range}")).ok();
        assert!(
            ran.err
                .lines()
                .filter(|line| line.contains("clipped"))
                .all(|line| line.contains("mask=") || line.contains("color=")),
            "{}",
            ran.err
        );
    }
}

#[test]
fn a_batch_writes_no_tile_of_a_map_that_does_not_fit() {
    let job = "version = 2\n[[job]]\nsource = 'a.toml'\nsize = 8\nsplit = '2x1'\noutput = 'out/{map}{x}.png'\n";
    let recipe = "version = 2\nmaps = { height = '1.6 * u', other = 'u' }";
    let ran = run_among(&[("a.toml", recipe), ("b.toml", job)], "batch b.toml");
    assert!(ran.code == 1 && ran.err.contains("2 written") && ran.err.contains("height=0.1,1.5"), "{}", ran.err);
    assert_eq!(tree(&ran.path("out")).len(), 2);
    std::fs::write(ran.path("b.toml"), format!("{job}range = {{ height = [0.1, 1.5] }}")).unwrap();
    assert!(ran.then("batch b.toml").ok().err.contains("2 written, 2 up to date"));
}

#[test]
fn a_range_belongs_to_one_map() {
    let ran = run_among(&[("a.toml", LAND)], "render a.toml --size 8 --range -3000,4000 -o {map}.png");
    let ran = ran.refused("--range MAP=-3000,4000").refused("height, weights");
    let ran = ran.then("render a.toml --size 8 --range height=0,1 --range Height=-3000,4000 -o all_{map}.png").ok();
    let ran = ran.then("render a.toml --size 8 --map height --range -3000,4000 -o one_{map}.png").ok();
    let ran = ran.then("render a.toml --size 8 --map weights -o one_{map}.png").ok();
    for map in ["height", "weights"] {
        assert!(ran.read(&format!("all_{map}.png")) == ran.read(&format!("one_{map}.png")), "{map}");
    }
    assert_eq!(read_png(&ran.path("all_weights.png")).1[0], 64);

    // Beside a colour, a bare one can mean only the other map.
    let ran = run("render caustics --size 8 --range 0,2 -o a_{map}.png").ok();
    let ran = ran.then("render caustics --size 8 --range light=0,2 -o b_{map}.png").ok();
    assert!(
        ["color", "light"].iter().all(|map| ran.read(&format!("a_{map}.png")) == ran.read(&format!("b_{map}.png")))
    );
}

#[test]
fn a_colour_map_clips_no_height_unless_it_is_given_a_range() {
    let text = "version = 2\nnodes.p = { type = 'perlin', output = 'sum' }\nmaps.height = 'p * 1000'";
    let line = "render a.toml --size 16 --colormap fire -o a.png";
    let ran = run_among(&[("a.toml", text)], line);
    assert!(ran.err.contains("give --range -") && ran.files() == 1 && !ran.err.contains(".exr"), "{}", ran.err);
    ran.then(&format!("{line} --range -900,900")).ok();

    let batch = "version = 2\n[[job]]\nsource = 'a.toml'\nsize = 16\ncolormap = 'fire'\noutput = 'a.png'";
    let ran = run_among(&[("a.toml", text), ("b.toml", batch)], "batch b.toml");
    assert!(ran.code == 1 && ran.err.contains("range = { height = [-") && !ran.path("a.png").exists(), "{}", ran.err);
}
