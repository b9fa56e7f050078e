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
use crate::fields::common::{Fractal, MAX_OCTAVES};
use crate::fields::fbm::{Basis, Fbm};
use crate::plan::lower::{LoweredField, Octave};
use crate::view::Region;

/// Whether it is a plain sum of octaves of value or Perlin noise.
pub(crate) fn is_linear(fbm: &Fbm) -> bool {
    fbm.basis != Basis::Simplex && fbm.fractal == Fractal::Plain
}

/// Draws one channel of such a sum in one sweep.
pub(crate) fn draw_linear<S: Simd>(
    simd: S,
    fbm: &Fbm,
    (field, channel): (&LoweredField, usize),
    tile: Region,
    scratch: &mut Scratch,
    rows: &mut [&mut [f32]],
) {
    let amplitude = fbm.amplitude(field.structure.dims);
    let mut passes = [Pass {
        hasher: CellHasher::new(field, &field.octaves[0]),
        tile,
        fade: fbm.fade,
        orders: field.structure.part.orders(channel),
        weight: 0.0,
    }; MAX_OCTAVES];
    for (pass, octave) in passes.iter_mut().zip(&field.octaves) {
        (pass.hasher.octave, pass.weight) = (octave, amplitude * octave.weight[channel]);
    }
    let ends = Ends { bias: Some(field.bias[channel]), is_clamped: field.structure.is_clamped && channel == 0 };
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
    let (Workspace { octave: noise, scratch, .. }, CellHasher { field, octave, .. }) = (space, *hasher);
    let (is_plain, channels) = (fbm.fractal == Fractal::Plain, sum.len());
    let passes = [0, 1, 2, 3].map(|channel| Pass {
        hasher: *hasher,
        tile,
        fade: fbm.fade,
        orders: field.structure.part.orders(channel),
        weight: fbm.amplitude(field.structure.dims) * if is_plain { octave.weight[channel] } else { 1.0 },
    });
    if is_plain {
        return add(simd, fbm.basis, &passes[..channels], scratch, sum);
    }
    noise[..channels].iter_mut().for_each(|plane| plane.fill(tile, 0.0));
    add(simd, fbm.basis, &passes[..channels], scratch, &mut noise[..channels]);
    for (channel, sum) in sum.iter_mut().enumerate() {
        // Billow is 2|n| − ½, and ridged is its negative.
        let weight = octave.weight[channel] * if fbm.fractal == Fractal::Billow { 2.0 } else { -2.0 };
        for y in 0..tile.size[1] as usize {
            let (values, own, sum) = (&noise[0][y], &noise[channel][y], &mut sum[y]);
            for x in (0..tile.size[0] as usize).step_by(S::f32s::LEN) {
                let (n, own) = (values.load(simd, x), own.load(simd, x));
                let folded = if channel == 0 { n.abs() - 0.25 } else { n.simd_lt(0.0).select(-own, own) };
                sum.add(simd, x, folded * weight);
            }
        }
    }
}

/// Adds each pass to its plane.
fn add<S: Simd>(simd: S, basis: Basis, passes: &[Pass], scratch: &mut Scratch, planes: &mut [Plane]) {
    let values = |hasher: &LineHasher, line: &mut Line| hash_values(simd, hasher, line);
    let gradients = |hasher: &LineHasher, line: &mut Line| hash_gradients(simd, hasher, line, 0);
    simd.vectorize(
        #[inline(always)]
        || match (basis, passes[0].hasher.positions) {
            (Basis::Value | Basis::Perlin, None) => {
                for (pass, plane) in passes.iter().zip(planes) {
                    plane.with_rows(pass.tile, |rows| sum(simd, basis, &[*pass], Ends::ADDING, scratch, rows));
                }
            }
            (Basis::Simplex, None) => simplex::add(simd, passes, scratch, planes),
            (Basis::Value, Some(positions)) => {
                blend::add_scattered::<S, false>(simd, passes, positions, scratch, planes, values)
            }
            (Basis::Perlin, Some(positions)) => {
                blend::add_scattered::<S, true>(simd, passes, positions, scratch, planes, gradients)
            }
            (Basis::Simplex, Some(positions)) => simplex::add_scattered(simd, passes, positions, scratch, planes),
        },
    );
}
