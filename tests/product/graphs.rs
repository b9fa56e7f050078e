//! Seeded random recipes.

use fastrand::Rng;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use noisekiln::{Backend, Function, Kernel, Plan, Projection, Recipe, Renderer, Target, View, fields};

use crate::support::*;

const FUNCTIONS: [(&str, usize); 32] = [
    ("min", 2),
    ("max", 3),
    ("abs", 1),
    ("floor", 1),
    ("fract", 1),
    ("mod", 2),
    ("sqrt", 1),
    ("pow", 2),
    ("exp", 1),
    ("log", 1),
    ("sin", 1),
    ("cos", 1),
    ("atan2", 2),
    ("clamp", 3),
    ("mix", 3),
    ("step", 2),
    ("smoothstep", 3),
    ("remap", 5),
    ("length", 2),
    ("if", 3),
    ("round", 1),
    ("ceil", 1),
    ("sign", 1),
    ("tan", 1),
    ("asin", 1),
    ("acos", 1),
    ("tanh", 1),
    ("triangle", 1),
    ("smin", 3),
    ("smax", 3),
    ("linear", 1),
    ("srgb", 1),
];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// Over the first `nodes` nodes.
fn expression(rng: &mut Rng, nodes: usize, depth: u32) -> String {
    let inner = |rng: &mut Rng| expression(rng, nodes, depth - 1);
    match rng.u8(..if depth == 0 { 5 } else { 12 }) {
        0 => pick(rng, &["0", "1", "-2", "0.5", "0.37", "13", "1e12", "knob", "pi", "pixel", "hash(3)"]).into(),
        1 => pick(rng, &["x", "y", "z", "u", "v", "w", "time", "phase"]).into(),
        2..5 if nodes > 0 => format!("n{}.x", nodes - 1 - rng.usize(..nodes.min(3))),
        2..5 => "u".into(),
        5..8 => format!("({} {} {})", inner(rng), pick(rng, &["+", "-", "*", "*", "/", "<", ">="]), inner(rng)),
        _ => {
            let (name, count) = pick(rng, &FUNCTIONS);
            format!("{name}({})", (0..count).map(|_| inner(rng)).collect::<Vec<_>>().join(", "))
        }
    }
}

fn node(rng: &mut Rng, n: usize) -> String {
    let [a, b, c] = [1, 1, 3].map(|depth| expression(rng, n, depth));
    let shape = pick(rng, &["linear", "smooth", "constant"]);
    match rng.u8(..if n < 2 { 4 } else { 19 }) {
        0..4 => {
            let info = &fields()[rng.usize(..fields().len())];
            let extras = [
                format!(", frequency = [{}, 0.7]", 0.1 + 4.0 * rng.f64()),
                format!(", rotation = {}", 360.0 * rng.f64()),
                format!(", seed = {}", rng.i32(..)),
                format!(", warp = ['{a}', '{b}'], warp_strength = {}", rng.f64()),
                ", period = [3, 2]".into(),
                if info.params.iter().any(|it| it.name == "weighting") { ", weighting = 0.6" } else { "" }.into(),
            ];
            let (output, extras) = (pick(rng, info.outputs()), extras.into_iter().filter(|_| rng.u8(..3) == 0));
            format!("type = '{}', output = '{output}'{}", info.name, extras.collect::<String>())
        }
        4 | 5 => format!("type = 'math', expr = '{c}'"),
        6 => format!(
            "type = 'ramp', input = '{a}', stops = [[0, '#102030'], ['knob', '#f808'], [1, 1]], interpolation = '{shape}'"
        ),
        7 => format!("type = 'curve', input = '{a}', points = [[0, 1], [0.3, -1], [2, 4]], interpolation = '{shape}'"),
        8 => format!("type = 'curve', input = '{a}', terraces = 5"),
        9 => format!(
            "type = 'blend', a = '({a}) * {}', b = '{}', mask = '{b}', mode = '{}'",
            pick(rng, &["1", "#fc87", "#fff0"]),
            pick(rng, &["#48c", "#48ca"]),
            pick(rng, &["mix", "screen", "overlay"])
        ),
        10 => format!("type = 'pack', r = '{a}', b = '{b}'"),
        11 | 12 => {
            let exact = format!("offset = [0.3, -2], rotation = {}, frequency = 1.5", pick(rng, &[90, 17]));
            let keys = [
                exact,
                format!("warp = ['{b}', 0.5]"),
                format!("at = ['abs(u)', '{b}']"),
                "at = 'vec(v, u, 1)'".into(),
            ];
            format!("type = 'transform', input = 'n{}', {}", n - 1, rng.choice(keys).unwrap())
        }
        13 => format!(
            "type = 'scatter', input = '{a}', density = '{b}', size = [0.5, {}], turn = [0, 50], combine = '{}', output = '{}'",
            0.5 + rng.f64(),
            pick(rng, &["max", "add", "top"]),
            pick(rng, &["value", "value", "cell", "uv"])
        ),
        14 => format!(
            "type = 'bricks', bond = '{}', output = '{}', length_jitter = 0.5, warp = ['{a}', 0.5]",
            pick(rng, &["running", "herringbone", "basket"]),
            pick(rng, &["edge", "cell", "uv", "to_point"])
        ),
        15 => format!("type = 'gabor', direction = '{a}', spread = 0.2"),
        16 => format!("type = 'recipe', source = 'dirt', seed = 3, set = {{ amount = 'clamp({a}, 0, 1)' }}"),
        _ => format!(
            "type = {}, input = '{a}', radius = {}",
            pick(rng, &["'normal', relief = 0.2", "'slope', relief = 0.2", "'gradient'"]),
            pick(rng, &["0", "0", "0", "0.1", "'1px'"])
        ),
    }
}

/// Some are refused: a 2D field in a volume, a rotation in a seamless image, or a third derivative.
fn graphs() -> impl Iterator<Item = (String, Plan)> {
    (0..).map(Rng::with_seed).filter_map(|mut rng| {
        let count = rng.usize(2..8);
        let nodes: String = (0..count).map(|n| format!("nodes.n{n} = {{ {} }}\n", node(&mut rng, n))).collect();
        let text = format!("params.knob = 0.6\n{nodes}maps.a = ['n{}.x', 'n{}.x', 'n1.x']", count - 1, count - 2);
        // A few are wider than a tile.
        let view =
            if rng.u8(..5) == 0 { View::new(rng.u32(60..600), 2) } else { View::new(rng.u32(1..40), rng.u32(1..12)) };
        let mut view = view.scale(0.2 + 9.0 * rng.f64()).time(rng.f64()).seed(rng.i64(..));
        view = view.origin([pick(&mut rng, &[0.0, -3.3, 1e9]), -1.0]).seamless([rng.u8(..6) == 0; 3]);
        view = if rng.u8(..5) == 0 { view.depth(2) } else { view };
        view = match rng.u8(..12) {
            0 => view.samples(2),
            1 => view.origin([0.0; 2]).projection(pick(&mut rng, &[Projection::Equirect, Projection::Cubemap])),
            _ => view,
        };
        Some((format!("{text}\n{view}"), Plan::new(recipe(&text), &view).ok()?))
    })
}

on_backends!(random_graphs_agree_with_the_reference: gpu, cpu);
fn random_graphs_agree_with_the_reference(renderer: &mut Renderer) {
    let count = crate::random::soak() * if renderer.backend() == Backend::Gpu { 20 } else { 400 };
    let mut noticed = Vec::new();
    for (text, plan) in graphs().take(count) {
        let values = renderer.render(&plan).unwrap().into_values();
        assert_no_pixel_fails(&plan, &values, &text);
        let wrong: Vec<_> = values.iter().map(|value| value + 1e-3 * value.abs().max(1.0)).collect();
        noticed.push(plan.verify(&wrong).unwrap().failures as f64 / (values.len() / plan.channels()) as f64);
    }
    let share = mean(noticed);
    assert!(share > 0.9, "the allowances are too wide: an error of 0.001 is noticed in only {share} of the pixels");
}

#[test]
fn naga_accepts_every_random_graph() {
    for (text, plan) in graphs().take(100) {
        for wgsl in [Kernel::new(&plan, Target::Buffer).unwrap().wgsl(), Function::new(&plan, "a").unwrap().wgsl()] {
            let module = naga::front::wgsl::parse_str(&wgsl)
                .unwrap_or_else(|error| panic!("{text}\n{}", error.emit_to_string(&wgsl)));
            Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).expect(&text);
        }
    }
}

#[test]
fn any_text_as_an_expression_is_a_value_or_a_message() {
    let pieces = [
        "(", ")", ",", "+", "-", "*", "/", "<", "=", "!", ".", "#", " ", "\n", "1", "0", "e", "1e99", "9", "x", "r",
        "f80", "min(", "if(", "length(", "pi", "é", "粒", "\u{301}", "\u{0}", "🙂", "\"", "\\", "−", "a", "_", "**",
    ];
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for n in 0..20_000 {
        let mut text: String = (0..rng.usize(..9)).map(|_| pick(&mut rng, &pieces)).collect();
        text.extend((n % 4 == 0).then(|| rng.char(..)));
        // Through a file, so that the message must quote its line.
        let file = format!("version = 2\nnodes.a = {{ type = 'math', expr = {} }}", toml::Value::from(text.as_str()));
        match file.parse::<Recipe>() {
            Ok(recipe) => {
                assert!(
                    render(&Plan::new(recipe, &View::new(2, 1)).unwrap())
                        .values()
                        .iter()
                        .all(|value| value.is_finite()),
                    "{text:?}"
                );
                accepted += 1;
            }
            Err(error) => assert!(error.to_string().contains("recipe:"), "{text:?}: {error}"),
        }
    }
    assert!(accepted > 200, "only {accepted} texts were expressions");
}

/// The same with so much arithmetic added that a GPU interprets it.
fn padded(text: &str) -> String {
    let (nodes, map) = text.rsplit_once("maps.a = [").unwrap();
    let links: String =
        (1..600).map(|n| format!("nodes.p{n} = {{ type = 'math', expr = 'min(p{} + 1, 0)' }}\n", n - 1)).collect();
    format!(
        "{nodes}nodes.p0 = {{ type = 'math', expr = 'floor(min(abs(u), 0))' }}\n{links}maps.a = ['p599', {}",
        map.lines().next().unwrap()
    )
}

on_backends!(a_large_graph_is_right_and_its_code_does_not_grow: gpu);
fn a_large_graph_is_right_and_its_code_does_not_grow(renderer: &mut Renderer) {
    let code_len = |plan: &Plan| Kernel::new(plan, Target::Buffer).unwrap().wgsl().len();
    let chain = |count: usize| {
        let link = |n: usize| {
            format!(
                "nodes.n{n} = {{ type = 'perlin', seed = {n}, warp = ['n{0}', '1 - n{0}'], warp_strength = 0.05 }}\n",
                n - 1
            )
        };
        let text = format!("nodes.n0 = {{ type = 'worley' }}\n{}", (1..count).map(link).collect::<String>());
        Plan::new(recipe(&text), &View::new(5, 3)).unwrap()
    };
    let (short, long) = (chain(30), chain(1024));
    assert!(code_len(&long) < code_len(&short) + 100);
    for (text, plan) in [("30 warps", short), ("1024 warps", long)] {
        assert_right(&plan, renderer.render(&plan).unwrap().values(), text);
    }
    for (text, plan) in graphs().take(6 * crate::random::soak()) {
        let view = if plan.is_volume() { View::new(9, 5).depth(2) } else { View::new(9, 5) };
        let plan = Plan::new(recipe(&padded(&text)), &view).unwrap();
        assert!(Kernel::new(&plan, Target::Buffer).unwrap().wgsl().contains("fn interpret("));
        assert_no_pixel_fails(&plan, renderer.render(&plan).unwrap().values(), text);
    }
}

#[test]
fn a_kernel_that_no_gpu_would_compile_is_refused() {
    let outputs = ["f1", "f2", "f3", "edge", "gap", "border"];
    let node = |n: usize| {
        let (metric, hash) = (["euclidean", "manhattan", "chebyshev"][n % 3], ["modern", "classic"][n / 3 % 2]);
        format!(
            "nodes.n{n} = {{ type = 'worley', output = '{}', metric = '{metric}', hash = '{hash}' }}\n",
            outputs[n / 6]
        )
    };
    let (nodes, sum): (String, String) = (0..33).map(|n| (node(n), format!("+ n{n}"))).unzip();
    let plan = Plan::new(recipe(&format!("{nodes}maps.a = '{sum}'")), &View::new(2, 2)).unwrap();
    let message = Kernel::new(&plan, Target::Buffer).unwrap_err().to_string();
    assert!(message.contains("33 kinds of field") && message.contains("cpu"), "{message}");
}
