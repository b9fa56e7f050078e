//! FastNoise2, which picks its own instruction set.

use fastnoise2::SafeNode;
use fastnoise2::generator::cellular::CellularDistanceReturnType;
use fastnoise2::generator::prelude::*;
use fastnoise2::generator::{DistanceFunction, GeneratorWrapper};

use crate::Run;
use crate::case::{Case, Form, Noise};

fn warped(field: GeneratorWrapper<impl Generator>, case: Case) -> SafeNode {
    let along = |seed| perlin().fbm(0.5, 0.0, 2, 2.0).seed_offset(seed);
    if case.form == Form::Warped {
        field.domain_offset(along(1), along(2), 0.0, 0.0).build().0
    } else {
        field.build().0
    }
}

fn node(base: GeneratorWrapper<impl Generator>, case: Case) -> SafeNode {
    if case.octaves == 1 { warped(base, case) } else { warped(base.fbm(0.5, 0.0, case.octaves as i32, 2.0), case) }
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
    let points = case.points().map(|axes| axes.map(|along| along.iter().map(|at| at * frequency).collect::<Vec<_>>()));
    Box::new(move |n, out| {
        match (&points, case.form) {
            (Some([xs, ys]), _) => node.gen_position_array_2d(out, xs, ys, 0.0, 0.0, 0),
            (None, Form::Volume) => node.gen_uniform_grid_3d(out, 0, 0, 0, side, side, side, frequency, 0),
            (None, _) => node.gen_uniform_grid_2d(out, n * side, 0, side, case.height as i32, frequency, 0),
        };
    })
}
