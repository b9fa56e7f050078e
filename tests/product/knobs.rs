//! Knobs that are whole numbers, switches and choices, and those that follow the time.

use noisekiln::{Function, Plan, Recipe, Value, View};

use crate::run::*;
use crate::support::*;

const KNOBS: &str = "
params.count = { default = 2, min = 1, max = 9, step = 1 }
params.lit = true
params.fold = { default = 'ridged', choices = ['billow', 'ridged', 'plain'] }
nodes.f = { type = 'perlin', fractal = 'fold' }
maps.numbers = ['count', 'lit', 'fold', 'fold.plain']
maps.field = 'f'";

#[test]
fn each_type_has_its_value_and_refuses_others() {
    let (knobs, view) = (recipe(KNOBS), View::new(1, 1));
    let numbers = |recipe: &Recipe| render(&Plan::new(recipe, &view).unwrap()).into_values();
    let changed = knobs.set_all([("count", 7.into()), ("lit", "false".into()), ("fold", "Plain".into())]).unwrap();
    assert_eq!([numbers(&knobs), numbers(&changed)], [[2.0, 1.0, 1.0, 0.0], [7.0, 0.0, 2.0, 1.0]]);
    assert_eq!(
        Vec::from_iter(changed.knobs()[1..].iter().map(|knob| knob.value.clone())),
        [Value::Flag(false), "plain".into()]
    );
    let ridged = on_cpu(&field("perlin fractal=ridged"), &view);
    assert_eq!(render(&Plan::of_map(&knobs, "field", &view).unwrap()).values(), ridged.values());
    for (name, value, says) in [
        ("count", "2.5", "a whole number"),
        ("fold", "ridgd", "did you mean `ridged`"),
        ("lit", "maybe", "lit must be"),
    ] {
        assert!(knobs.set(name, value).unwrap_err().to_string().contains(says), "{name}");
    }
}

#[test]
fn a_choice_that_picks_code_cannot_be_exposed() {
    let plan = Plan::new(recipe(KNOBS), &View::default()).unwrap();
    let exposing = |name: &str| Function::builder(&plan, "a").expose(name).build().map(|function| function.wgsl());
    assert!(exposing("lit").unwrap().contains("lit_knob: f32"));
    assert!(exposing("fold").unwrap_err().to_string().contains("cannot be exposed"));
}

#[test]
fn a_knob_may_follow_the_time() {
    let dissolve = |progress: &str, view: &View| {
        let recipe = Recipe::open("dissolve").unwrap().set("progress", progress).unwrap();
        render(&Plan::of_map(&recipe, "burn", view).unwrap()).into_values()
    };
    let view = View::new(24, 24).looping(4.0).time(1.0);
    assert!(most_apart(&dissolve("phase", &view), &dissolve("0.25", &view)) < 1e-4);
    // It stays within its bounds.
    assert!(most_apart(&dissolve("5 * time", &view), &dissolve("1", &view)) < 1e-4);
    let ran = run("render dissolve --map burn --set progress=phase --loop 1 --size 8 --sheet 2x2 -o a.png").ok();
    let inside =
        recipe("nodes.d = { type = 'recipe', source = 'dissolve', set.progress = 'phase' }\nmaps.m = 'd.burn'");
    Plan::new(inside, &view).unwrap();
    ran.then("render dissolve --set progress=x -o b.png").refused("follows time or phase");
}
