//! Expressions that would leave a seam, in space or in time, and those that only look as if they might.

use noisekiln::{Plan, View};

use crate::support::*;

fn check(expression: &str, view: &View) -> Result<(), String> {
    let text = format!(
        "nodes.n = {{ type = 'perlin' }}\nnodes.fine = {{ type = 'math', expr = 'sin(2 * pi * (u + v + phase))' }}
         nodes.odd = {{ type = 'math', expr = '{expression}' }}\nmaps.a = 'fine + odd'"
    );
    Plan::new(recipe(&text), view).map(drop).map_err(|error| error.to_string())
}

/// The expression along each axis and round a loop: `@` runs across the seam, and `%` along it.
fn each_seam(expression: &str) -> [(String, View); 4] {
    let flat = View::new(400, 400);
    [
        ("u", "v", flat.clone().seamless([true, false, false])),
        ("v", "u", flat.clone().seamless([false, true, false])),
        ("w", "u", View::new(400, 8).depth(8).seamless([false, false, true])),
        ("phase", "u", flat.looping(3.0)),
    ]
    .map(|(across, along, view)| (expression.replace('@', across).replace('%', along), view))
}

#[test]
fn an_expression_that_leaves_a_seam_is_refused_by_name() {
    for expression in [
        "@",
        "fract(@ * 0.5)",
        "abs(fract(@ * 10.5) - 0.5)",
        "mod(floor(@ * 3), 2) + n * floor(@ * 2)",
        "step(0, @) * step(@, 0.5)",
        "sin(3 * pi * (@ + n))",
        "0.01 * @",
        // One pixel of the edge.
        "@ * step(abs(% - 0.30125), 0.001)",
        "@ * step(0.7, n)",
    ] {
        for (expression, view) in each_seam(expression) {
            let message = check(&expression, &view).expect_err(&format!("{expression} {view}"));
            assert!(message.contains("node `odd`") && message.contains("recipe:4:"), "{message}");
        }
    }
}

#[test]
fn an_expression_that_repeats_or_joins_up_is_accepted() {
    for expression in [
        "fract(@ * 3)",
        "mod(floor(@ * 8) + floor(% * 8), 2)",
        "abs(fract(@ * 10) - 0.5)",
        "fract(5 * (@ + n))",
        "abs(sin(pi * (@ + n)))",
        "sin(6.2832 * @)",
        "step(0, sin(6.283 * @))",
        "abs(@ - 0.5) * n",
        "1000 * @ * (1 - @) * (1 - @)",
        "length(@ - 0.5, % - 0.5)",
        "@ * step(2, n)",
    ] {
        for (expression, view) in each_seam(expression) {
            assert_eq!(check(&expression, &view), Ok(()), "{expression} {view}");
        }
    }
}

#[test]
fn the_position_and_the_time_are_held_to_the_same() {
    let view = View::new(64, 64).scale(4.0).origin([1e6 + 0.25, -3.0]).seamless([true; 3]).looping(2.0);
    for (expression, tiles) in
        [("fract(x)", true), ("fract(y / 8)", false), ("fract(time)", true), ("fract(time / 4)", false)]
    {
        assert_eq!(check(expression, &view).is_ok(), tiles, "{expression}");
    }
}

/// A product is merged into the sum that reads it, and then has no term of its own.
#[test]
fn a_seam_is_found_in_a_node_that_was_merged_into_another() {
    let text = "nodes.n = { type = 'perlin' }\nnodes.tilt = { type = 'math', expr = '0.5 * u' }\nmaps.a = 'n + tilt'";
    let error = Plan::new(recipe(text), &View::default().seamless([true; 3])).unwrap_err();
    assert!(error.to_string().contains("node `tilt`"), "{error}");
}

#[test]
fn a_seam_is_judged_against_the_values_where_those_are_far_within_their_range() {
    let plan = |expression: &str| {
        Plan::new(
            recipe(&format!("maps.a = '{expression}'\nnodes.n.type = 'fbm'")),
            &View::new(64, 64).seamless([true; 3]),
        )
    };
    assert!(plan("0.0009 * v").unwrap_err().to_string().contains("does not tile"));
    plan("0.0009 * sin(6.283 * v)").unwrap();
}

#[test]
fn a_seam_in_a_middle_frame_is_refused_before_any_file_is_written() {
    let text = "version = 2\nnodes.a = { type = 'math', expr = 'u * max(0, sin(2 * pi * phase))' }";
    let line = "render a.toml --size 8 --seamless --loop 1 --frames 8 -o f{frame}.npy";
    assert_eq!(crate::run::run_among(&[("a.toml", text)], line).refused("does not tile").files(), 1);
}
