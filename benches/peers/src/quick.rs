//! quick-noise, through its run-time dispatch.

use quick_noise::simd::{SimdSliceIterExt, dispatch_simd};
use quick_noise::{BatchGenerator, BatchNoise, Cellular, Fbm, Grid, GridGenerator, Perlin, Simplex, Value};

use crate::Run;
use crate::case::{Case, Form, Noise};

/// Fills `$out` from a builder, with the case's octaves.
macro_rules! fill {
    ($builder:expr, $case:expr, $out:expr) => {
        $builder.octaves($case.octaves).frequency(1.0 / $case.pixels_a_cell).fill($out)
    };
}

#[dispatch_simd(A)]
fn grid<G: GridGenerator<2>>(case: &Case, n: i32, out: &mut [f32]) {
    fill!(Grid::<2, A>::new(case.side, case.height).grid_position(n.into(), 0.0).builder::<Fbm, G>(), case, out);
}

#[dispatch_simd(A)]
fn batch<G: BatchGenerator<2>>(case: &Case, n: i32, out: &mut [f32]) {
    let grid = Grid::<2, A>::new(case.side, case.height).grid_position(n.into(), 0.0);
    fill!(BatchNoise::<2, Fbm, G>::builder(grid.x_iter(), grid.y_iter()), case, out);
}

#[dispatch_simd(A)]
fn grid_3d<G: GridGenerator<3>>(case: &Case, _n: i32, out: &mut [f32]) {
    fill!(Grid::<3, A>::new(case.side, case.side, case.side).builder::<Fbm, G>(), case, out);
}

#[dispatch_simd(A)]
fn batch_3d<G: BatchGenerator<3>>(case: &Case, _n: i32, out: &mut [f32]) {
    let grid = Grid::<3, A>::new(case.side, case.side, case.side);
    fill!(BatchNoise::<3, Fbm, G>::builder(grid.x_iter(), grid.y_iter(), grid.z_iter()), case, out);
}

#[dispatch_simd(A)]
fn warped<G: BatchGenerator<2>>(case: &Case, _n: i32, out: &mut [f32]) {
    let grid = Grid::<2, A>::new(case.side, case.height);
    let xs = grid.builder::<Fbm, Perlin>().octaves(2).frequency(1.0 / case.pixels_a_cell).seed(1).into_iter();
    let ys = grid.builder::<Fbm, Perlin>().octaves(2).frequency(1.0 / case.pixels_a_cell).seed(2).into_iter();
    fill!(grid.warp_builder::<Fbm, G>(case.pixels_a_cell / 2.0, xs, ys), case, out);
}

#[dispatch_simd(A)]
fn listed<G: BatchGenerator<2>>(case: &Case, xs: &[f32], ys: &[f32], out: &mut [f32]) {
    fill!(BatchNoise::<2, Fbm, G>::builder(xs.simd_iter::<A>(), ys.simd_iter::<A>()), case, out);
}

/// Each mode that it has for the case.
pub fn runs(case: Case) -> Vec<Run> {
    if let Some([xs, ys]) = case.points() {
        let run = match case.noise {
            Noise::Worley => listed::<Cellular>,
            Noise::Simplex => listed::<Simplex>,
            _ => listed::<Perlin>,
        };
        return vec![Box::new(move |_, out| run(&case, &xs, &ys, out))];
    }
    let modes: &[fn(&Case, i32, &mut [f32])] = match (case.form, case.noise) {
        (Form::Warped, Noise::Worley) => &[warped::<Cellular>],
        (Form::Warped, Noise::Simplex) => &[warped::<Simplex>],
        (Form::Warped, _) => &[warped::<Perlin>],
        (Form::Volume, Noise::Value) => &[grid_3d::<Value>, batch_3d::<Value>],
        (Form::Volume, Noise::Worley) => &[batch_3d::<Cellular>],
        (Form::Volume, _) => &[grid_3d::<Perlin>, batch_3d::<Perlin>],
        (_, Noise::Worley) => &[grid::<Cellular>, batch::<Cellular>],
        (_, Noise::Value) => &[grid::<Value>, batch::<Value>],
        (_, Noise::Perlin) => &[grid::<Perlin>, batch::<Perlin>],
        (_, Noise::Simplex) => &[batch::<Simplex>],
    };
    modes.iter().map(|&mode| Box::new(move |n, out: &mut [f32]| mode(&case, n, out)) as Run).collect()
}
