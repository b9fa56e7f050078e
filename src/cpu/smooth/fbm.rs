//! `fbm`, `perlin` and `simplex`: which sweeps make an octave, and its folding.

use fearless_simd::prelude::*;

use super::blend::{self, Pass};
use super::corners::{hash_gradients, hash_values};
use super::simplex;
use super::sweep::{self, Ends};
use crate::cpu::cells::hasher::{CellHasher, Line, LineHasher};
use crate::cpu::cells::positions::Positions;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::kernel::FieldKernel;
use crate::cpu::simd::tile::Plane;
use crate::fields::common::{Fractal, MAX_OCTAVES, Output};
use crate::fields::fbm::{Basis, Fbm};
use crate::plan::lower::{LoweredField, Octave};
use crate::view::Region;

/// Whether it is a plain sum of octaves of value or Perlin noise.
pub(crate) fn is_linear(fbm: &Fbm) -> bool {
    fbm.basis != Basis::Simplex && fbm.fractal == Fractal::Plain
}

/// Draws such a sum in one sweep.
pub(crate) fn draw_linear<S: Simd>(
    simd: S,
    fbm: &Fbm,
    field: &LoweredField,
    tile: Region,
    scratch: &mut Scratch,
    rows: &mut [&mut [f32]],
) {
    let amplitude = fbm.amplitude(field.structure.dims);
    let mut passes = [Pass {
        hasher: CellHasher::new(field, &field.octaves[0]),
        tile,
        fade: fbm.fade,
        slope_axis: None,
        weight: 0.0,
    }; MAX_OCTAVES];
    for (pass, octave) in passes.iter_mut().zip(&field.octaves) {
        (pass.hasher.octave, pass.weight) = (octave, amplitude * octave.weight[0]);
    }
    let ends = Ends { bias: Some(field.bias[0]), is_clamped: field.structure.is_clamped };
    sum(simd, fbm.basis, &passes[..field.octaves.len()], ends, scratch, rows);
}

fn sum<S: Simd>(simd: S, basis: Basis, passes: &[Pass], ends: Ends, scratch: &mut Scratch, rows: &mut [&mut [f32]]) {
    if basis == Basis::Value {
        sweep::sum::<S, false>(simd, passes, ends, scratch, rows, &|hasher, line| hash_values(simd, hasher, line));
    } else {
        sweep::sum::<S, true>(simd, passes, ends, scratch, rows, &|hasher, line| hash_gradients(simd, hasher, line, 0));
    }
}

impl FieldKernel for Fbm {
    #[inline(always)]
    fn add_at<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        positions: &Positions,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        let row = Region { corner: [0; 3], size: [positions.len as u32, 1, 1] };
        add_octave(
            simd,
            self,
            &CellHasher { positions: Some(positions), ..CellHasher::new(field, octave) },
            row,
            space,
            sum,
        );
    }

    #[inline(always)]
    fn add_over<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        tile: Region,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        add_octave(simd, self, &CellHasher::new(field, octave), tile, space, sum);
    }
}

#[inline(always)]
fn add_octave<S: Simd>(
    simd: S,
    fbm: &Fbm,
    hasher: &CellHasher,
    tile: Region,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    let (Workspace { octave: [noise, slope], scratch, .. }, CellHasher { field, octave, .. }) = (space, *hasher);
    let value =
        Pass { hasher: *hasher, tile, fade: fbm.fade, slope_axis: None, weight: fbm.amplitude(field.structure.dims) };
    let is_gradient = field.structure.output == Output::Gradient;
    let Fbm { basis, fractal, .. } = *fbm;
    if fractal != Fractal::Plain {
        noise.fill(tile, 0.0);
        add(simd, basis, &value, scratch, noise);
    }
    for (channel, sum) in sum.iter_mut().enumerate() {
        let (pass, weight) = (Pass { slope_axis: is_gradient.then_some(channel), ..value }, octave.weight[channel]);
        if fractal == Fractal::Plain {
            add(simd, basis, &Pass { weight: pass.weight * weight, ..pass }, scratch, sum);
            continue;
        }
        if is_gradient {
            slope.fill(tile, 0.0);
            add(simd, basis, &pass, scratch, slope);
        }
        // Billow is 2|n| − ½, and ridged is its negative.
        let weight = if fractal == Fractal::Billow { 2.0 * weight } else { -2.0 * weight };
        for y in 0..tile.size[1] as usize {
            for x in (0..tile.size[0] as usize).step_by(S::f32s::LEN) {
                let n = noise[y].load(simd, x);
                let folded = if is_gradient {
                    n.simd_lt(0.0).select(-slope[y].load(simd, x), slope[y].load(simd, x))
                } else {
                    n.abs() - 0.25
                };
                sum[y].add(simd, x, folded * weight);
            }
        }
    }
}

fn add<S: Simd>(simd: S, basis: Basis, pass: &Pass, scratch: &mut Scratch, plane: &mut Plane) {
    let values = |hasher: &LineHasher, line: &mut Line| hash_values(simd, hasher, line);
    let gradients = |hasher: &LineHasher, line: &mut Line| hash_gradients(simd, hasher, line, 0);
    simd.vectorize(
        #[inline(always)]
        || match (basis, pass.hasher.positions) {
            (Basis::Value | Basis::Perlin, None) => {
                plane.with_rows(pass.tile, |rows| sum(simd, basis, &[*pass], Ends::ADDING, scratch, rows))
            }
            (Basis::Simplex, None) => simplex::add(simd, pass, scratch, plane),
            (Basis::Value, Some(positions)) => {
                blend::add_scattered::<S, false>(simd, pass, positions, scratch, &mut plane[0], values)
            }
            (Basis::Perlin, Some(positions)) => {
                blend::add_scattered::<S, true>(simd, pass, positions, scratch, &mut plane[0], gradients)
            }
            (Basis::Simplex, Some(positions)) => simplex::add_scattered(simd, pass, positions, scratch, &mut plane[0]),
        },
    );
}
