//! What each function of vectors, colours and shapes gives, and the maps that change their values.

use std::f32::consts::{FRAC_PI_3, FRAC_PI_6};

use noisekiln::{Renderer, View};

use crate::run::*;
use crate::support::*;

const KNOWN: &[(&str, &[f32])] = &[
    ("vec(round(2.5), round(-1.7), ceil(1.2), ceil(-1.2))", &[3.0, -2.0, 2.0, -1.0]),
    ("sign(vec(-3, 0, 0.1))", &[-1.0, 0.0, 1.0]),
    ("vec(tan(pi / 4), asin(0.5), acos(0.5), acos(7))", &[1.0, FRAC_PI_6, FRAC_PI_3, 0.0]),
    ("tanh(vec(0.5, -1e9, 0))", &[0.462_117_16, -1.0, 0.0]),
    ("vec(smin(1, 1, 0.4), smin(1, 2, 0.4), smax(1, 1.2, 0.4), smin(2, 1, 0))", &[0.9, 1.0, 1.225, 1.0]),
    ("triangle(vec(0, 0.25, 7.5, -0.1))", &[0.0, 0.5, 1.0, 0.2]),
    ("vec(dot(vec(1, 2), vec(3, 4)), normalize(vec(3, -4)), normalize(vec(0, 0)).x)", &[11.0, 0.6, -0.8, 0.0]),
    ("rotate(vec(2, 0, 5), 90)", &[0.0, -2.0, 5.0]),
    ("hsv(1 / 12, 0.5, 0.8)", &[0.8, 0.6, 0.4]),
    ("hsv(-1 / 3, 1, 1)", &[0.0, 0.0, 1.0]),
    ("linear(vec(0.5, 0.02, 1, 0.5))", &[0.214_041_14, 0.001_547_99, 1.0, 0.5]),
    ("srgb(vec(0.21404114, 0.001))", &[0.5, 0.012_92]),
    ("vec(box(vec(5, 6), 2), box(vec(0.5, 0), vec(1, 2)), box(vec(4, 5), 2, 1))", &[5.0, -0.5, 4.0]),
    (
        "vec(polygon(vec(0, -3), 3, 1), polygon(vec(0.1, 3), 3, 1), polygon(vec(0.01, 0), 6, 2))",
        &[2.0, 2.5, -1.722_050_8],
    ),
    (
        "vec(segment(vec(1, 2), 0, vec(4, 0)), segment(vec(7, 4), 0, vec(4, 0)), segment(vec(3, 4), 0, 0))",
        &[2.0, 5.0, 5.0],
    ),
];

on_backends!(each_function_gives_its_known_value: cpu, gpu);
fn each_function_gives_its_known_value(renderer: &mut Renderer) {
    // One map has them all in a row of pixels, with `one` in every number, so that nothing is worked out beforehand.
    let varying = |expression: &str| {
        expression.replace("(vec(", "(one * vec(").replace("(1", "(one * 1").replace("(2.", "(one * 2.")
    };
    let padded = |(expression, values): &(&str, &[f32])| {
        format!("vec({}{})", varying(expression), ", 0".repeat(4 - values.len()))
    };
    let picked = KNOWN
        .iter()
        .enumerate()
        .fold("0".into(), |rest, (n, case)| format!("if(floor(x) == {n}, {}, {rest})", padded(case)));
    let text = format!("nodes.one = {{ type = 'math', expr = 'step(0, x)' }}\nmaps.m = '{picked}'");
    let plan = plan_of(&text, &View::new(KNOWN.len() as u32, 1).scale(KNOWN.len() as f64));
    for ((expression, want), got) in KNOWN.iter().zip(renderer.render(&plan).unwrap().values().chunks(4)) {
        assert!(most_apart(&got[..want.len()], want) < 5e-6, "{expression} is {got:?}");
    }
}

on_backends!(a_hash_has_the_same_bits_everywhere: cpu, gpu);
fn a_hash_has_the_same_bits_everywhere(renderer: &mut Renderer) {
    let text =
        "maps.m = ['hash(floor(x), floor(y))', 'hash(floor(y), floor(x), 0.3)', 'hash(0 * -floor(x))', 'hash(0)']";
    let plan = plan_of(text, &View::new(64, 64).scale(64.0).origin([-32.0, -32.0]).seed(5));
    let values = renderer.render(&plan).unwrap().into_values();
    assert_eq!(values, Renderer::new(noisekiln::Backend::Reference).unwrap().render(&plan).unwrap().into_values());
    assert!(values.chunks(4).all(|pixel| pixel[2] == pixel[3]));
    let channel = |values: &[f32], n: usize| Vec::from_iter(values.iter().skip(n).step_by(4).copied());
    let (first, reseeded) =
        (channel(&values, 0), values_of(text, &View::new(64, 64).scale(64.0).origin([-32.0, -32.0])));
    assert!((mean(widen(&first)) - 0.5).abs() < 0.02 && (contrast(&first) - 12f64.sqrt().recip()).abs() < 0.01);
    let next_door = [&first[1..], &first[..1]].concat();
    assert!(
        [channel(&values, 1), channel(&reseeded, 0), next_door]
            .iter()
            .all(|other| correlation(&first, other).abs() < 0.05)
    );
}

#[test]
fn a_wrong_vector_is_explained() {
    for (expression, says) in [
        ("box(x, y, 1)", "v needs 2 channels, as vec(x, y) has"),
        ("rotate(vec(x, y), vec(1, 2))", "degrees needs 1 channel"),
        ("vec(#fff, x, y)", "at most 4 channels"),
        ("vec2(x, y)", "use vec(a, b, ...)"),
        ("hsv(x)", "hsv(hue, saturation, value)"),
    ] {
        assert!(refusal(&format!("maps.m = '{expression}'"), &View::default()).contains(says), "{expression}");
    }
}

#[test]
fn a_warp_may_be_one_vector() {
    let warped = |warp: &str| format!("nodes.w.type = 'worley'\nnodes.n = {{ type = 'perlin', warp = {warp} }}");
    let [one, two] = ["'w.to_point + vec(0.5, 0.25)'", "['w.to_point.x + 0.5', 'w.to_point.y + 0.25']"].map(warped);
    assert_eq!(values_of(&one, &View::new(9, 9)), values_of(&two, &View::new(9, 9)));
}

/// The bytes of an 8-bit PNG of one map, and how many a pixel has.
fn stored(map: &str, options: &str) -> (Vec<u8>, usize) {
    let text = format!("version = 2\nnodes.a.type = 'perlin'\nnodes.b.type = 'worley'\nmaps.m = {{ {map} }}");
    let file =
        run_among(&[("a.toml", &text)], &format!("render a.toml --size 32{options} -o a.png")).ok().read("a.png");
    image_bytes(file)
}

fn image_bytes(file: Vec<u8>) -> (Vec<u8>, usize) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    (bytes, info.color_type.samples())
}

#[test]
fn weights_sum_to_one_in_a_file_too() {
    for node in ["['a', 'b', 'a * b', 'b - 0.5']", "['a - 0.5', 'b - 0.6', '0']", "['a', 'b']"] {
        let (bytes, channels) = stored(&format!("node = {node}, kind = 'weights'"), "");
        assert!(
            bytes.chunks(channels).all(|pixel| pixel.iter().map(|&byte| u32::from(byte)).sum::<u32>() == 255),
            "{node}"
        );
        assert!(channels == 4 || bytes.chunks(3).all(|pixel| pixel[2] == 0), "{node}");
    }
    assert_eq!(values_of("maps.m = { node = [1, 3, -2], kind = 'weights' }", &View::new(1, 1)), [0.25, 0.75, 0.0]);
}

#[test]
fn a_flows_green_points_as_a_normals_does() {
    let downstream = "node = [0.6, 1], kind = 'flow'";
    assert_eq!(stored(downstream, "").0[..2], [204, 0]);
    assert_eq!(stored(downstream, " --green down").0[..2], [204, 255]);
    // Still water must stay in the middle.
    let fast = [("a.toml", "version = 2\nmaps.m = { node = [3, -0.5], kind = 'flow' }")];
    assert!(run_among(&fast, "render a.toml --size 2 -o a.png").ok().err.contains("--range -3,3 "));
}

#[test]
fn intensity_multiplies_the_light() {
    let values = values_of("maps.m = { node = 'srgb(vec(0.1, 0.5, 0, 0.3))', intensity = 8 }", &View::new(1, 1));
    let want = values_of("maps.m = 'srgb(vec(0.8, 4, 0, 0.3))'", &View::new(1, 1));
    assert!(most_apart(&values, &want) < 1e-6 && values[1] > 1.5);

    // A material holds the plain texture, and says how bright it is.
    let ran = run("render lava --size 32 -o a.tres").ok().then("render lava --size 32 -o a.glb").ok();
    let ran = ran.then("render lava --size 32 --set glow=1 -o b.tres").ok();
    let has = |name: &str, text: &str| String::from_utf8_lossy(&ran.read(name)).contains(text);
    assert!(has("a.tres", "emission_energy_multiplier = 3.0") && has("a.glb", r#""emissiveStrength":3.0"#));
    let decoded = |name: &str| image_bytes(ran.read(name)).0;
    assert_eq!(decoded("a_emission.png"), decoded("b_emission.png"));
}

#[test]
fn any_node_can_be_shown_as_a_map() {
    let ran = run("render cobblestone --map dome --size 8 -o {map}.npy").ok();
    let ran = ran.then("render cobblestone --map stones.border --set gap=0 --size 8 -o {map}.png").ok();
    let ran = ran.then("render stones_border.png -o again.png").ok();
    assert!(ran.path("dome.npy").exists() && ran.read("again.png") == ran.read("stones_border.png"));
    ran.then("render cobblestone --map stones.edgy -o a.png").refused("did you mean `edge`");
    let inner = noisekiln::Plan::of_map(
        &recipe("nodes.a.type = 'perlin'\nnodes.b = { type = 'math', expr = '2 * a' }"),
        "a",
        &View::new(4, 4),
    );
    assert_eq!(render(&inner.unwrap()).values(), values_of("nodes.a.type = 'perlin'", &View::new(4, 4)));
}
