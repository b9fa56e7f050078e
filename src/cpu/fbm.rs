//! `fbm`, `perlin` and `simplex`: their lattice points, and the folding of an octave.

use fearless_simd::prelude::*;

use super::blend::{self, Pass};
use super::cells::{Line, LineSource, Scratch, Source};
use super::field::Workspace;
use super::simplex;
use super::tile::{Plane, centred, cos_sin};
use crate::fields::common::{Fractal, Output};
use crate::fields::fbm::Basis;
use crate::hash::{mix64, modern};
use crate::view::Region;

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
            for x in scratch.columns.vectors(simd) {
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
            (Basis::Value, None) => blend::add::<S, false>(simd, pass, scratch, plane, values),
            (Basis::Perlin, None) => blend::add::<S, true>(simd, pass, scratch, plane, gradients),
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
