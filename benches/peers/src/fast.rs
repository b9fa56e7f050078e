//! FastNoise2, which picks its own instruction set.

use fastnoise2::SafeNode;
use fastnoise2::generator::cellular::CellularDistanceReturnType;
use fastnoise2::generator::prelude::*;
use fastnoise2::generator::{DistanceFunction, GeneratorWrapper};

use crate::Run;
use crate::case::{Case, Form, Noise};

fn node(base: GeneratorWrapper<impl Generator>, case: Case) -> SafeNode {
    if case.octaves == 1 {
        return base.build().0;
    }
    let sum = base.fbm(0.5, 0.0, case.octaves as i32, 2.0);
    // Its own warp is one octave of value noise, which is less work than the others do.
    if case.form == Form::Warped { sum.domain_warp_gradient(0.5, 1.0).build().0 } else { sum.build().0 }
}

pub fn run(case: Case) -> Run {
    let node = match case.noise {
        Noise::Worley => {
            node(cellular_distance(1.0, DistanceFunction::Euclidean, 0, 1, CellularDistanceReturnType::Index0), case)
        }
        Noise::Value => node(value(), case),
        Noise::Perlin => node(perlin(), case),
        Noise::Simplex => node(simplex(), case),
    };
    let (side, frequency) = (case.side as i32, 1.0 / case.pixels_a_cell);
    let [xs, ys] = case.points().map(|along| along.iter().map(|at| at * frequency).collect::<Vec<_>>());
    Box::new(move |n, out| {
        match case.form {
            Form::Volume => node.gen_uniform_grid_3d(out, 0, 0, 0, side, side, side, frequency, 0),
            Form::Scattered => node.gen_position_array_2d(out, &xs, &ys, 0.0, 0.0, 0),
            _ => node.gen_uniform_grid_2d(out, n * side, 0, side, side, frequency, 0),
        };
    })
}
