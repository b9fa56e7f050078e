//! noisekiln, through its public API and with its default settings.

use noisekiln::{Backend, Plan, Recipe, Renderer, Result, Sampler, View};

use crate::Run;
use crate::case::{Case, Form, TURN_DEGREES};

pub fn run(case: Case, threads: usize) -> Result<Run> {
    let mut recipe = Recipe::builder();
    if case.form == Form::Warped {
        for (name, seed) in [("a", 1), ("b", 2)] {
            recipe = recipe.node(name, "perlin").with("octaves", 2).with("seed", seed);
        }
    }
    recipe = recipe.node("noise", case.field()).with("octaves", case.octaves as f64);
    if case.form == Form::Warped {
        recipe = recipe.with("warp", "a, b");
    }
    if case.form == Form::Turned {
        recipe = recipe.with("rotation", f64::from(TURN_DEGREES));
    }
    let side = case.side as u32;
    let view = View::new(side, case.height as u32).scale(f64::from(side) / f64::from(case.pixels_a_cell));
    let plan = Plan::new(recipe.build()?, &if case.form == Form::Volume { view.depth(side) } else { view })?;
    let mut renderer = Renderer::builder().backend(Backend::Cpu).threads(threads).build()?;
    Ok(match case.form {
        Form::Chunk => Box::new(move |n, out| {
            let chunk = plan.chunk([i64::from(n) * i64::from(side), 0, 0]).expect("it is near the origin");
            renderer.render_into(&chunk, out).expect("the buffer fits");
        }),
        Form::Mesh | Form::Random => {
            let ([xs, ys], sampler) = (case.points().expect("these forms have points"), Sampler::new(&plan));
            let points: Vec<_> =
                xs.iter().zip(ys).map(|(&x, y)| [x, y].map(|at| f64::from(at / case.pixels_a_cell))).collect();
            Box::new(move |_, out| sampler.sample_into(&points, out).expect("the buffer fits"))
        }
        _ => Box::new(move |_, out| renderer.render_into(&plan, out).expect("the buffer fits")),
    })
}
