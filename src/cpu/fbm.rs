//! `fbm`, `perlin` and `simplex`: their lattice points, and the folding of an octave.

use fearless_simd::prelude::*;

use super::blend::{self, Pass};
use super::cells::{Line, LineSource, Source};
use super::columns::Scratch;
use super::field::Workspace;
use super::simplex;
use super::sweep::{self, Ends};
use super::tile::{Plane, centred, cos_sin};
use crate::fields::common::{Fractal, MAX_OCTAVES, Output};
use crate::fields::fbm::Basis;
use crate::hash::{mix64, modern};
use crate::tape::{Family, Tape};
use crate::view::Region;

/// Whether it is a plain sum of octaves of value or Perlin noise.
pub(super) fn is_linear(tape: &Tape) -> bool {
    matches!(tape.structure.family, Family::Fbm(Basis::Value | Basis::Perlin))
        && tape.structure.fractal == Fractal::Plain
}

/// Draws such a sum in one sweep.
pub(super) fn draw_linear<S: Simd>(simd: S, tape: &Tape, tile: Region, scratch: &mut Scratch, rows: &mut [&mut [f32]]) {
    let mut passes =
        [Pass { source: Source::new(tape, &tape.octaves[0]), tile, slope_axis: None, weight: 0.0 }; MAX_OCTAVES];
    for (pass, octave) in passes.iter_mut().zip(&tape.octaves) {
        (pass.source.octave, pass.weight) = (octave, tape.numbers.amplitude * octave.weight[0]);
    }
    let ends = Ends { bias: Some(tape.numbers.bias[0]), is_clamped: tape.structure.is_clamped() };
    sum(simd, &passes[..tape.octaves.len()], ends, scratch, rows);
}

fn sum<S: Simd>(simd: S, passes: &[Pass], ends: Ends, scratch: &mut Scratch, rows: &mut [&mut [f32]]) {
    if passes[0].source.tape.structure.family == Family::Fbm(Basis::Value) {
        sweep::sum::<S, false>(simd, passes, ends, scratch, rows, &|source, line| hash_values(simd, source, line));
    } else {
        sweep::sum::<S, true>(simd, passes, ends, scratch, rows, &|source, line| hash_gradients(simd, source, line, 0));
    }
}

#[inline(always)]
pub(super) fn add_octave<S: Simd>(
    simd: S,
    basis: Basis,
    source: &Source,
    tile: Region,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    let (Workspace { octave: [noise, slope], scratch, .. }, Source { tape, octave, .. }) = (space, *source);
    let value = Pass { source: *source, tile, slope_axis: None, weight: tape.numbers.amplitude };
    let is_gradient = tape.structure.output == Output::Gradient;
    let fractal = tape.structure.fractal;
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
    let values = |source: &LineSource, line: &mut Line| hash_values(simd, source, line);
    let gradients = |source: &LineSource, line: &mut Line| hash_gradients(simd, source, line, 0);
    simd.vectorize(
        #[inline(always)]
        || match (basis, pass.source.spots) {
            (Basis::Value | Basis::Perlin, None) => {
                plane.with_rows(pass.tile, |rows| sum(simd, &[*pass], Ends::ADDING, scratch, rows))
            }
            (Basis::Simplex, None) => simplex::add(simd, pass, scratch, plane),
            (Basis::Value, Some(spots)) => {
                blend::add_scattered::<S, false>(simd, pass, spots, scratch, &mut plane[0], values)
            }
            (Basis::Perlin, Some(spots)) => {
                blend::add_scattered::<S, true>(simd, pass, spots, scratch, &mut plane[0], gradients)
            }
            (Basis::Simplex, Some(spots)) => simplex::add_scattered(simd, pass, spots, scratch, &mut plane[0]),
        },
    );
}

fn hash_values<S: Simd>(simd: S, source: &LineSource, line: &mut Line) {
    simd.vectorize(
        #[inline(always)]
        || {
            if source.is_modern() {
                source.evolved(line, |key| [centred(modern::stream(key, 0))]);
            } else {
                source.classic(line, 0, |x, y, seed| [centred(mix64(x, y, seed)[0])]);
            }
        },
    );
}

/// Unit vectors, uniform over the circle or the sphere.
pub(super) fn hash_gradients<S: Simd>(simd: S, source: &LineSource, line: &mut Line, stream: u32) {
    simd.vectorize(
        #[inline(always)]
        || {
            if source.tape.structure.dims == 2 {
                return source.evolved(
                    line,
                    #[inline(always)]
                    |key| cos_sin(modern::stream(key, stream)),
                );
            }
            source.evolved(
                line,
                #[inline(always)]
                |key| {
                    let bits = modern::stream(key, stream);
                    let ([cos, sin], z) = (cos_sin(bits & 0xFFFF_0000), 2.0 * centred(bits << 16 | 0x8000));
                    let radius = ((1.0 - z) * (1.0 + z)).sqrt();
                    [radius * cos, radius * sin, z]
                },
            );
        },
    );
}
