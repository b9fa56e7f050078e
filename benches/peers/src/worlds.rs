//! Chunks of terrain with caves beside FastNoise2, and a million points beside Bridson's sampler.

use std::hint::black_box;
use std::time::Instant;

use fastnoise2::generator::Dimension;
use fastnoise2::generator::prelude::*;
use noisekiln::{Backend, Plan, Recipe, Renderer, Result, Sampler, View};

use crate::Run;
use crate::case::{Case, Form, Noise};
use crate::timing::speeds;

const CHUNK: Case =
    Case { noise: Noise::Perlin, form: Form::Volume, side: 32, height: 32, pixels_a_cell: 64.0, octaves: 5 };

/// The lesser of a 2D height less the altitude, and two octaves of 3D caves.
fn our_chunks(field: &str, is_y_up: bool) -> Result<Run> {
    let (axes, up) = if is_y_up { ("xz", "y") } else { ("xy", "z") };
    let recipe = Recipe::builder().node("land", field).with("octaves", CHUNK.octaves as f64).with("axes", axes);
    let recipe = recipe.node("caves", field).with("octaves", 2).with("frequency", 4);
    let view = View::new(32, 32).depth(32).scale(f64::from(32.0 / CHUNK.pixels_a_cell));
    let plan = Plan::new(recipe.map("density", &format!("min(land - {up}, caves)")).build()?, &view)?;
    let (mut renderer, mut x) = (Renderer::builder().backend(Backend::Cpu).threads(1).build()?, 0);
    Ok(Box::new(move |_, out| {
        x += 32;
        renderer.render_into(&plan.chunk([x, 0, 0]).expect("it is near the origin"), out).expect("the buffer fits");
    }))
}

fn their_chunks(field: GeneratorWrapper<impl Generator>, is_y_up: bool) -> Run {
    let (up, altitude) =
        if is_y_up { (Dimension::Y, [0.0, 1.0, 0.0, 0.0]) } else { (Dimension::Z, [0.0, 0.0, 1.0, 0.0]) };
    let land = field.clone().fbm(0.5, 0.0, CHUNK.octaves as i32, 2.0).remove_dimension(up);
    let caves = field.fbm(0.5, 0.0, 2, 2.0).domain_scale(4.0);
    let (node, mut x) = ((land - position_output(altitude, [0.0; 4])).min(caves).build().0, 0);
    Box::new(move |_, out| {
        x += 32;
        node.gen_uniform_grid_3d(out, x, 0, 0, 32, 32, 32, 1.0 / CHUNK.pixels_a_cell, 0);
    })
}

/// In millions a second.
fn rate(count: impl FnOnce() -> usize) -> f64 {
    let start = Instant::now();
    black_box(count()) as f64 / 1e6 / start.elapsed().as_secs_f64()
}

pub fn compare() -> Result<()> {
    println!("| work | noisekiln, millions a second | the peer | ratio |\n|---|---|---|---|");
    for (field, is_y_up) in [("perlin", false), ("perlin", true), ("simplex", false), ("simplex", true)] {
        let theirs = if field == "perlin" { their_chunks(perlin(), is_y_up) } else { their_chunks(simplex(), is_y_up) };
        let both = speeds(CHUNK, &mut [our_chunks(field, is_y_up)?, theirs]);
        let up = if is_y_up { "y" } else { "z" };
        println!("| voxels of `{field}`, with {up} up | {:.0} | {:.0} | {:.1} |", both[0], both[1], both[0] / both[1]);
    }

    // Bridson's packs closer, so a smaller square holds a million.
    let sampler = Sampler::new(&Plan::new(Recipe::open("points")?, &View::default())?);
    let ours = rate(|| sampler.points("points", [0.0; 2], [1445.0; 2]).expect("the box is within the limit").len());
    let theirs = rate(|| fast_poisson::Poisson2D::new().with_dimensions([1270.0; 2], 1.0).with_seed(1).iter().count());
    println!("| a million points | {ours:.2} | {theirs:.2} | {:.1} |", ours / theirs);
    Ok(())
}
