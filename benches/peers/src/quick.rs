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
    fill!(Grid::<2, A>::new(case.side, case.side).grid_position(n.into(), 0.0).builder::<Fbm, G>(), case, out);
}

#[dispatch_simd(A)]
fn batch<G: BatchGenerator<2>>(case: &Case, n: i32, out: &mut [f32]) {
    let grid = Grid::<2, A>::new(case.side, case.side).grid_position(n.into(), 0.0);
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
fn warped(case: &Case, _n: i32, out: &mut [f32]) {
    let grid = Grid::<2, A>::new(case.side, case.side);
    let xs = grid.builder::<Fbm, Perlin>().octaves(2).frequency(1.0 / case.pixels_a_cell).seed(1).into_iter();
    let ys = grid.builder::<Fbm, Perlin>().octaves(2).frequency(1.0 / case.pixels_a_cell).seed(2).into_iter();
    fill!(grid.warp_builder::<Fbm, Perlin>(case.pixels_a_cell / 2.0, xs, ys), case, out);
}

#[dispatch_simd(A)]
fn scattered(case: &Case, xs: &[f32], ys: &[f32], out: &mut [f32]) {
    fill!(BatchNoise::<2, Fbm, Perlin>::builder(xs.simd_iter::<A>(), ys.simd_iter::<A>()), case, out);
}

/// Each mode that it has for the case.
pub fn runs(case: Case) -> Vec<Run> {
    let modes: &[fn(&Case, i32, &mut [f32])] = match (case.form, case.noise) {
        (Form::Scattered, _) => {
            let [xs, ys] = case.points();
            return vec![Box::new(move |_, out| scattered(&case, &xs, &ys, out))];
        }
        (Form::Warped, _) => &[warped],
        (Form::Volume, Noise::Worley) => &[batch_3d::<Cellular>],
        (Form::Volume, _) => &[grid_3d::<Perlin>, batch_3d::<Perlin>],
        (_, Noise::Worley) => &[grid::<Cellular>, batch::<Cellular>],
        (_, Noise::Value) => &[grid::<Value>, batch::<Value>],
        (_, Noise::Perlin) => &[grid::<Perlin>, batch::<Perlin>],
        (_, Noise::Simplex) => &[batch::<Simplex>],
    };
    modes.iter().map(|&mode| Box::new(move |n, out: &mut [f32]| mode(&case, n, out)) as Run).collect()
}
