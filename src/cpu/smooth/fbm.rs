//! `fbm`, `perlin` and `simplex`: which sweeps make an octave, and its folding.

use fearless_simd::prelude::*;

use super::blend::Pass;
use super::corners::{hash_gradients, hash_values};
use super::sweep::{self, Ends};
use super::{points, simplex};
use crate::cpu::cells::hasher::CellHasher;
use crate::cpu::cells::places::Places;
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::kernel::FieldKernel;
use crate::cpu::simd::tile::Plane;
use crate::fields::common::{Fractal, MAX_OCTAVES};
use crate::fields::fbm::{Basis, Fbm};
use crate::fields::part::Part;
use crate::plan::lower::LoweredField;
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
    fn add_at<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        k: usize,
        places: &Places,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || add_octave(simd, self, &CellHasher::new(field, &field.octaves[k]), places, space, sum),
        );
    }

    /// A cubic fade's second derivative jumps.
    fn may_round_points(&self, field: &LoweredField) -> bool {
        !matches!(field.structure.part, Part::Curved(_))
    }
}

/// In the grid form, if the places allow it.
#[cfg_attr(optimised, inline(always))]
fn add_octave<S: Simd>(
    simd: S,
    fbm: &Fbm,
    hasher: &CellHasher,
    places: &Places,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    let (Workspace { octave: noise, scratch, positions, nearby, .. }, CellHasher { field, octave, .. }) =
        (space, *hasher);
    let tile = places.tile;
    let (is_plain, channels) = (fbm.fractal == Fractal::Plain, sum.len());
    let amplitude = fbm.amplitude(field.structure.dims);
    let mut passes = [Pass { hasher: *hasher, tile, fade: fbm.fade, orders: [0; 3], weight: amplitude }; 4];
    for (channel, pass) in passes[..channels].iter_mut().enumerate() {
        pass.orders = field.structure.part.orders(channel);
        pass.weight *= if is_plain { octave.weight[channel] } else { 1.0 };
    }
    let mut add = |planes: &mut [Plane]| match (places.is_grid(field), fbm.basis) {
        (true, _) => add_grid(simd, fbm.basis, &passes[..channels], scratch, planes),
        (false, Basis::Simplex) => simplex::add_at(simd, &passes[..channels], places, (positions, nearby), planes),
        (false, basis) => {
            points::add_at(simd, basis, &passes[..channels], places, (&mut positions[0], &mut nearby[0]), planes)
        }
    };
    if is_plain {
        return add(sum);
    }
    noise[..channels].iter_mut().for_each(|plane| plane.fill(tile, 0.0));
    add(&mut noise[..channels]);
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
fn add_grid<S: Simd>(simd: S, basis: Basis, passes: &[Pass], scratch: &mut Scratch, planes: &mut [Plane]) {
    if basis == Basis::Simplex {
        return simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || simplex::add(simd, passes, scratch, planes),
        );
    }
    for (pass, plane) in passes.iter().zip(planes) {
        plane.with_rows(pass.tile, |rows| sum(simd, basis, &[*pass], Ends::ADDING, scratch, rows));
    }
}
