//! The reference runs the rewritten program, so `verify` cannot see a mistake in the rewriting. These tests can.

use fastrand::Rng;

use super::keep_exact;
use crate::plan::binder::Binder;
use crate::plan::{BoundProgram, Plan};
use crate::recipe::Recipe;
use crate::view::View;

/// An expression's program, before and after.
fn programs(expression: &str, view: &View) -> [BoundProgram; 2] {
    let recipe: Recipe = format!("version = 2\nnodes.n.type = 'perlin'\nmaps.a = '{expression}'").parse().unwrap();
    let scene = Plan::new(&recipe, view).unwrap().program.view;
    let extract = recipe.contents().graph.extract(recipe.maps()[0].channels(&scene), &scene);
    let plain = Binder::new(&recipe, "", scene).program(&extract).unwrap();
    [plain.clone(), keep_exact(plain).0]
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    let number = |rng: &mut Rng| rng.choice(["0", "1", "-2", "0.375", "3", "-7.5", "pi", "1024", "2000000"]).unwrap();
    let inner = |rng: &mut Rng| expression(rng, depth - 1);
    match rng.u8(..if depth == 0 { 1 } else { 12 }) {
        0 => rng.choice(["x", "x", "y", "z", "u", "v", "time", "phase", "n", "0.25"]).unwrap().into(),
        1..4 => format!(
            "({} {} {})",
            inner(rng),
            rng.choice(["+", "-", "+", "-", "< 0.0137 +", ">= 0.0137 +"]).unwrap(),
            inner(rng)
        ),
        4 => format!("({} * {})", inner(rng), rng.choice(["0", "-2", "0.375", "3", "pi"]).unwrap()),
        5 => format!("({} / {})", inner(rng), number(rng)),
        6 => format!("mod({}, {})", inner(rng), number(rng)),
        7 => format!("mix({}, {}, 0.25)", inner(rng), inner(rng)),
        8 => format!("smoothstep(-1.1, 2.3, {})", inner(rng)),
        _ => format!("{}({})", rng.choice(["floor", "floor", "fract", "sin", "cos", "abs"]).unwrap(), inner(rng)),
    }
}

/// Near the origin, f64 is enough for the plain program. The odd numbers keep pixels off the jumps, where either side
/// would be right.
#[test]
fn the_rewritten_program_has_the_values_of_the_plain_one() {
    let (mut rewritten, mut differing) = (0, Vec::new());
    for mut rng in (0..2000).map(Rng::with_seed) {
        let (text, view) =
            (expression(&mut rng, 4), View::new(7, 5).scale(9.173).origin([-5.031, -3.127, 0.291]).time(1.413));
        let [plain, exact] = programs(&text, &if rng.bool() { view.time(-77.413) } else { view });
        rewritten += usize::from(exact.coordinates.len() > plain.coordinates.len());
        let differs = |n: i64| {
            let [want, got] = [&plain, &exact].map(|program| program.values_at([n % 7, n / 7, 0])[0]);
            (got - want).abs() > 1e-6 * want.abs().max(1.0)
        };
        differing.extend((0..35).any(differs).then_some(text));
    }
    assert!(rewritten > 1000 && differing.is_empty(), "{rewritten}: {differing:#?}");
}

#[test]
fn a_large_divisor_leaves_whole_numbers_exact() {
    for (text, x, want) in [
        ("mod(floor(x), 1048576)", -0.5, 1_048_575.0),
        ("floor(floor(x) / 2000000)", 1_999_999.5, 0.0),
        ("mod(floor(x), 3000000)", -2_999_999_999.5, 0.0),
        ("floor(x / 1e9)", -0.5, -1.0),
        ("fract(x * 0.123456789)", 1e9, 0.0),
    ] {
        let [_, exact] = programs(text, &View::new(2, 2).align(crate::view::Align::Corner).origin([x, 0.0]));
        assert_eq!(exact.values_at([0; 3]), [want], "{text}");
    }
}

/// Or dragging one would compile a kernel.
#[test]
fn no_number_decides_the_shape() {
    let shape = |k: &str| {
        let text = format!("floor(x) * 0.1 + mod(x, {k}) + fract(y / {k}) + sin(x * {k} + n) + (x > {k})");
        programs(&text, &View::default())[1].shape.clone()
    };
    assert!(["1", "0", "-3", "1e-30", "1e6"].into_iter().all(|k| shape(k) == shape("0.9")));
}
