//! `NAME.OUTPUT`: any output of a field node, whatever its `output` key says.

use noisekiln::{Plan, Recipe, Renderer, View};

use crate::support::*;

const WARP: &str = "nodes.a = { type = 'perlin', seed = 1 }\nnodes.b = { type = 'perlin', seed = 2 }\n";

fn plan_of(text: &str) -> Plan {
    Plan::new(recipe(text), &View::new(24, 9)).unwrap()
}

#[test]
fn each_output_has_the_values_kind_and_range_of_a_node_of_its_own() {
    for info in noisekiln::fields() {
        for output in info.outputs() {
            let node = format!("{WARP}[nodes.n]\ntype = '{}'\nfrequency = 1.5\nwarp = ['a', 'b']\n", info.name);
            let own = plan_of(&format!("{node}output = '{output}'\n[maps]\nm = 'n'"));
            let last = info.outputs().last().unwrap();
            let named = plan_of(&format!("{node}output = '{last}'\n[maps]\nm = 'n.{}'", output.to_uppercase()));
            assert_eq!((named.kind(), named.range()), (own.kind(), own.range()), "{} {output}", info.name);
            assert!(render(&named) == render(&own), "{} {output}", info.name);
        }
    }
}

fn an_output_goes_wherever_a_node_does(renderer: &mut Renderer) {
    let rest = "nodes.warped = { type = 'perlin', warp = ['CELL', 'TO.y'], warp_strength = 'BORDER' }
        nodes.shown = { type = 'ramp', input = 'F2', colormap = 'viridis' }
        nodes.tilt = { type = 'normal', input = 'BORDER' }
        maps.m = ['warped', 'shown.g', 'tilt.x', 'SLOPE.x']";
    let (mut named, mut apart) = (format!("nodes.s.type = 'worley'\n{rest}"), rest.to_owned());
    for (name, output) in
        [("CELL", "cell"), ("TO", "to_point"), ("BORDER", "border"), ("F2", "f2"), ("SLOPE", "gradient")]
    {
        named = named.replace(name, &format!("s.{output}"));
        apart = format!("nodes.{name} = {{ type = 'worley', output = '{output}' }}\n{apart}");
    }
    assert_no_pixel_fails(&plan_of(&apart), renderer.render(&plan_of(&named)).unwrap().values(), renderer);
}
on_backends!(an_output_goes_wherever_a_node_does: cpu, gpu);

#[test]
fn a_wrong_output_is_refused_where_it_stands() {
    for (expression, says) in [
        ("s.bordr", "unknown worley output `bordr`; did you mean `border`?"),
        ("s.sum", "Choose from: f1, f2"),
        ("twice.cell", "only a field node has outputs such as `cell`, and `twice` is not one"),
        ("(2 * s).cell", "and this is not one"),
        ("s.f2.cell", "and this is not one"),
        ("s.cell.y", "this has 1 channel"),
    ] {
        let nodes = "nodes.s.type = 'worley'\nnodes.twice = { type = 'math', expr = '2 * s' }";
        let error = format!("version = 2\n{nodes}\nmaps.m = '{expression}'").parse::<Recipe>().unwrap_err();
        assert!(error.to_string().contains(says), "{error}");
        assert_eq!(error.location().map(|at| (at.line, at.column)), Some((4, 12 + expression.rfind('.').unwrap())));
    }
}

#[test]
fn a_parameter_is_noted_as_unused_only_if_nothing_reads_its_output() {
    let notes = |node: &str, maps: &str| {
        plan_of(&format!("nodes.s = {{ type = 'worley', {node} }}\nmaps = {{ {maps} }}")).notes().join("\n")
    };
    assert_eq!(notes("smoothness = 0.5, variant = 2", "m = 's - s.smooth + s.cell'"), "");
    assert_eq!(notes("smoothness = 0.5", "m = 's', other = 's.smooth'"), "");
    assert_eq!(notes("smoothness = 0.5, output = 'smooth'", "m = 's + s.f2'"), "");
    let unused = notes("smoothness = 0.5, variant = 2", "m = 's + s.cell'");
    assert!(unused.ends_with("smoothness is not used: it is for output=smooth") && unused.lines().count() == 1);
}
