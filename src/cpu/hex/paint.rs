//! A hexagon's outline and colour.

use crate::cpu::simd::tile::centred;
use crate::fields::common::{Hash, Output};
use crate::fields::hex::Outline;
use crate::fields::layers::SQRT_3;
use crate::hash::{modern, sine};
use crate::plan::lower::{LoweredField, Octave};

/// The distance to the outline, from a position in the pointy tiling's lattice cell. It is negative outside.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn edge([x, v]: [f32; 2]) -> f32 {
    0.5 - x.abs().max(1.5 * v.abs() + 0.5 * x.abs())
}

/// Its slopes, per cell of a lattice that is not stretched.
pub(crate) fn edge_slopes([x, v]: [f32; 2]) -> [f32; 2] {
    let is_beside = x.abs() >= 1.5 * v.abs() + 0.5 * x.abs();
    let [along_x, along_y] = if is_beside { [1.0, 0.0] } else { [0.5, SQRT_3 as f32 / 2.0] };
    [-along_x * x.signum(), -along_y * v.signum()]
}

/// What a hexagon shows in one channel.
#[derive(Clone, Copy)]
pub(crate) struct Paint {
    hue: f32,
    tint: f32,
}

impl Paint {
    /// For each channel of the hexagon with this wrapped id.
    #[cfg_attr(optimised, inline(always))]
    pub fn of(field: &LoweredField, octave: &Octave, id @ [q, r]: [i64; 2]) -> [Self; 3] {
        let [hue, vividness] = match field.structure.hash {
            Hash::Classic => [sine(q, r, octave.classic_seed), sine(q + 17, r + 31, octave.classic_seed)],
            Hash::Modern => [0, 1].map(|n| modern::stream(modern::key(&id, octave.modern_seed), n)),
        }
        .map(|bits| centred(bits) + 0.5);
        [5.0, 3.0, 1.0].map(|start| {
            let sector = start + 6.0 * hue - if start + 6.0 * hue >= 6.0 { 6.0 } else { 0.0 };
            Self { hue, tint: 1.0 - (0.45 + 0.4 * vividness) * sector.min(4.0 - sector).clamp(0.0, 1.0) }
        })
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn at(self, output: Output, outline: Outline, edge: f32, noise: f32) -> f32 {
        let inside = ((edge.abs() - outline.half_width) * outline.sharpness + 0.5).clamp(0.0, 1.0);
        match output {
            Output::Cell => self.hue,
            Output::Noise => noise,
            Output::Color => self.tint * (0.25 + 0.75 * noise) * inside,
            other => unreachable!("hex has no output {other}"),
        }
    }

    /// The same's slope along one axis. `edge` and `noise` are each a value and its slope.
    pub fn slope(self, output: Output, outline: Outline, edge: [f32; 2], noise: [f32; 2]) -> f32 {
        if output == Output::Noise {
            return noise[1];
        }
        let inside = (edge[0].abs() - outline.half_width) * outline.sharpness + 0.5;
        let rate = if 0.0 < inside && inside < 1.0 { outline.sharpness } else { 0.0 };
        self.tint * (0.75 * noise[1] * inside.clamp(0.0, 1.0) + (0.25 + 0.75 * noise[0]) * rate * edge[1])
    }
}
