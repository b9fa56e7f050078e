//! What only the inside of a plan shows: that maps and outputs share their evaluations, and positions of many steps.

use super::binder::Binder;
use super::*;
use crate::fields::part::Part;
use crate::graph::{Evaluation, ExactStep, Position, Reading, Transform};
use crate::render::{Backend, Renderer};

fn recipe(text: &str) -> Recipe {
    format!("version = 2\n{text}").parse().unwrap()
}

fn view() -> View {
    View::new(37, 5).seed(3).origin([1e9, -2.0])
}

/// Checks the backend against the reference, and returns the reference's values.
fn verified(backend: Backend, plan: &Plan) -> Vec<f32> {
    assert!(Renderer::new(backend).unwrap().verify(plan).unwrap().passed());
    Renderer::new(Backend::Reference).unwrap().render(plan).unwrap().into_values()
}

/// The plan of some terms, which `add` puts in the recipe's graph.
fn plan_of_terms(text: &str, add: impl FnOnce(&mut crate::graph::Graph) -> Vec<Id>) -> Plan {
    let mut recipe = recipe(text);
    let terms = add(recipe.graph_mut());
    let plan = Plan::new(&recipe, &view()).unwrap();
    let program = Binder::new(&recipe, "", plan.program.view)
        .program(&recipe.contents().graph.extract(&terms, &plan.program.view))
        .unwrap();
    Plan { program: program.into(), ..plan }
}

fn maps_share_one_plan(backend: Backend) {
    let recipe = Recipe::open("cobblestone").unwrap();
    let set = PlanSet::of_maps(&recipe, recipe.maps().iter().map(|map| &map.name), &view()).unwrap();
    let together = set.joint().unwrap();
    let (values, mut first, mut evaluations) = (verified(backend, together), 0, 0);
    for map in recipe.maps() {
        let alone = Plan::of_map(&recipe, &map.name, &view()).unwrap();
        let own = values.chunks(together.channels()).flat_map(|pixel| &pixel[first..][..alone.channels()]);
        assert!(own.eq(&verified(Backend::Cpu, &alone)), "{}", map.name);
        (first, evaluations) = (first + alone.channels(), evaluations + alone.program.evaluations.len());
    }
    assert!(first == together.channels() && first > 8 && together.program.evaluations.len() < evaluations * 2 / 3);
}

fn outputs_share_one_evaluation(backend: Backend) {
    for placement in ["frequency = 2", "warp = ['fract(u * 3)', 'v']"] {
        let node = |name: &str, output: &str| {
            format!("nodes.{name} = {{ type = 'worley', output = '{output}', {placement} }}\n")
        };
        let named = node("a", "f1") + "maps.all = ['a.cell', 'a.to_point.y', 'a', 'a.to_point.x']";
        let plan = Plan::new(recipe(&named), &view()).unwrap();
        assert!(matches!(&plan.program.evaluations[..], [only] if only.outputs.len() == 3));
        let apart = [node("a", "f1"), node("b", "cell"), node("c", "to_point")].concat()
            + "nodes.all = { type = 'pack', r = 'b', g = 'c.y', b = 'a', a = 'c.x' }";
        assert_eq!(verified(backend, &plan), verified(Backend::Cpu, &Plan::new(recipe(&apart), &view()).unwrap()));
    }
}

#[test]
fn the_cpu_draws_several_maps_and_outputs() {
    maps_share_one_plan(Backend::Cpu);
    outputs_share_one_evaluation(Backend::Cpu);
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn the_gpu_draws_several_maps_and_outputs() {
    maps_share_one_plan(Backend::Gpu);
    outputs_share_one_evaluation(Backend::Gpu);
}

#[test]
fn every_bundled_material_is_drawn_by_one_compiled_kernel() {
    for recipe in Recipe::bundled().map(|name| Recipe::open(name).unwrap()).filter(|recipe| recipe.maps().len() > 1) {
        let set = PlanSet::of_maps(&recipe, recipe.maps().iter().map(|map| &map.name), &view()).unwrap();
        assert!(crate::shader::joint_for_a_kernel(&set).is_some(), "{recipe:?}");
    }
}

#[test]
fn maps_are_not_joined_if_they_share_nothing_or_would_lose_their_exactness() {
    let is_joined = |a: &str, b: &str| {
        let text = format!("nodes.m.type = 'perlin'\nnodes.n.type = 'worley'\nmaps = {{ a = '{a}', b = '{b}' }}");
        PlanSet::of_maps(&recipe(&text), ["a", "b"], &view()).unwrap().joint().is_some()
    };
    let waves = |axis: &str, count: u32| (1..=count).map(|n| format!(" + fract({n} * {axis})")).collect::<String>();
    assert!(is_joined("m", "m + n") && !is_joined("m", "n"));
    let [few, many] = [10, 100].map(|count| ["x", "y"].map(|axis| format!("m{}", waves(axis, count))));
    assert!(is_joined(&few[0], &few[1]) && !is_joined(&many[0], &many[1]));
}

#[test]
fn a_transform_that_neither_turns_nor_warps_keeps_the_grid_form() {
    let text =
        "nodes.a.type = 'worley'\nnodes.b = { type = 'transform', input = 'a', offset = [3, 4], frequency = [2, 5] }";
    let plan = Plan::new(recipe(text), &view()).unwrap();
    assert!(plan.program.bare().is_some_and(|field| !field.is_turned && !field.structure.turns));
}

#[test]
fn steps_after_a_displacement_give_the_position_that_they_should() {
    let plan = plan_of_terms("nodes.a.type = 'perlin'", |graph| {
        let mut position = graph.position(Position::View);
        for (by, rotation, frequency) in [([0.25, 0.0, 0.0], 90.0, 2.0), ([0.0, 1.0, 0.0], 180.0, 1.5)] {
            let by = by.map(|by| graph.constant(by));
            position = graph.position(Position::Displaced { from: position, by });
            graph.transforms.push(Transform { offset: [0.0; 3], rotation: Some(rotation), frequency: [frequency; 3] });
            position = graph
                .position(Position::Exact { from: position, step: ExactStep::Transform(graph.transforms.len() - 1) });
        }
        let evaluation = graph.evaluations.insert(Evaluation { node: 0, position });
        vec![graph.field(evaluation, Reading { output: 0, part: Part::Values }, 0)]
    });
    // The second displacement is half a cell along the view's x, so the two come to 0.75.
    let direct = recipe("nodes.a = { type = 'perlin', rotation = 270, frequency = 3, warp = [1.25, 0.5] }");
    assert_eq!(verified(Backend::Cpu, &plan), verified(Backend::Cpu, &Plan::new(direct, &view()).unwrap()));
}
