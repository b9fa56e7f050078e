//! One output of a field in the form that the CPU and the GPU compute: bias + Σ weight · octave, clamped or not.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::bound_field::BoundField;
use crate::fields::common::{Hash, Output};
use crate::fields::family::{Family, Seeding};
use crate::fields::layers::{Clock, Layer};
use crate::fields::part::Part;
use crate::fields::with_family;
use crate::fixed::{Factor, Fixed, wrap};
use crate::hash::modern;
use crate::view::Mapping;

/// The choices that every field has and that decide which code runs, as against its numbers, which do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Structure {
    pub output: Output,
    pub part: Part,
    pub dims: usize,
    pub channels: usize,
    pub hash: Hash,
    pub evolves: bool,
    /// Whether any of its lattices repeats.
    pub wraps: bool,
    /// Whether it has a rotation, even of 0.
    pub turns: bool,
    /// Whether its y runs along the view's z.
    pub is_swapped: bool,
    /// Whether the sum is clamped to between 0 and 1. Where it is, its slopes are 0.
    pub is_clamped: bool,
}

impl Structure {
    /// A pixel, or anything else with a part for each axis, in the order that the field's mappings take.
    pub fn seen<T>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.is_swapped { [x, z, y] } else { [x, y, z] }
    }
}

/// The three keyframes that a cell can be between, and how far time is past the first.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Keyframes {
    pub keys: [u32; 3],
    pub frac: u32,
    /// As in [`Clock`].
    pub sweep: f32,
    padding: [u32; 3],
}

/// One lattice: where it lies, how its cells are hashed, and its weight in the sum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Octave {
    /// The whole image's pixels on this octave's lattice.
    pub mapping: Mapping,
    /// For a position that is not a pixel: the lattice's place is position · factor + shift.
    pub factor: [Factor; 3],
    pub shift: [Fixed; 3],
    /// `factor` as an f64, for short distances.
    pub scale: [f64; 3],
    pub period: [u64; 3],
    pub classic_seed: i64,
    pub modern_seed: i64,
    /// For code that is given the seed.
    pub seeding: Seeding,
    pub keyframes: Keyframes,
    /// For code that is given the time: lattice cells a second, and how the keyframes pass.
    pub velocity: [Fixed; 3],
    pub clock: Option<Clock>,
    /// For each channel.
    pub weight: [f32; 4],
}

#[derive(Clone, Debug)]
pub(crate) struct LoweredField {
    pub bound: Arc<BoundField>,
    pub structure: Structure,
    /// For each channel.
    pub bias: [f32; 4],
    /// Octaves that would add nothing are left out.
    pub octaves: Vec<Octave>,
    /// Extra octaves inside each of the field's cells, such as the noise that fills a hexagon. Their mappings take a
    /// position within the cell, not a pixel.
    pub inner: Vec<Octave>,
    /// As in [`Lowering`](crate::fields::family::Lowering).
    pub grid_pixels_a_cell: Option<[f64; 2]>,
    /// Whether the lattices lie at an angle to the pixels, which rules out the grid form.
    pub is_turned: bool,
}

impl LoweredField {
    /// `mapping` is the image's pixels as the field sees them.
    pub fn new(bound: Arc<BoundField>, part: Part, mapping: &Mapping) -> Self {
        let field = &bound.checked;
        let lowering = with_family!(&bound.params, family => family.lowering(field));
        let (mut bias, mut octaves) = ([lowering.bias; 3], Vec::with_capacity(field.layers.len()));
        for (k, (weight, layer)) in field.octaves.weights().zip(&field.layers).enumerate() {
            // What band-limiting takes from an octave is made up with its mean.
            let shown = lowering.scale * weight * layer.visibility;
            (0..3).for_each(|c| bias[c] += (lowering.scale * weight - shown) * field.mean[c]);
            if shown != 0.0 {
                // A kernel's slopes are per cell of the octave.
                let per_channel = [0, 1, 2, 3].map(|channel| {
                    part.orders(channel)
                        .into_iter()
                        .zip(layer.frequency)
                        .map(|(order, by)| [1.0, by, by * by][usize::from(order)])
                        .product::<f64>()
                });
                let seeding = Seeding { classic_offset: lowering.classic_seed_step * k as i64, modern_index: k };
                octaves.push(Octave::new(
                    layer,
                    layer.place(mapping),
                    field.seed,
                    seeding,
                    per_channel.map(|by| by * shown),
                ));
            }
        }
        let inner = lowering
            .inner
            .iter()
            .map(|inner| Octave::new(&inner.layer, inner.mapping, field.seed, inner.seeding, inner.weight));
        let inner: Vec<_> = inner.collect();
        let structure = Structure {
            output: field.output,
            part,
            dims: field.dims,
            channels: if part.has_slopes() { 1 + field.dims } else { field.channels() },
            hash: field.hash,
            evolves: field.layers[0].clock.is_some(),
            wraps: field.layers[0].period != [0; 3] || inner.iter().any(|octave| octave.period != [0; 3]),
            turns: bound.transforms.iter().any(|transform| transform.rotation.is_some()),
            is_swapped: bound.frame.is_swapped(),
            is_clamped: lowering.is_clamped,
        };
        Self {
            structure,
            bias: if part.has_slopes() {
                [bias[part.first_channel()], 0.0, 0.0, 0.0]
            } else {
                [bias[0], bias[1], bias[2], 0.0]
            }
            .map(|bias| bias as f32),
            octaves,
            inner,
            grid_pixels_a_cell: lowering.grid_pixels_a_cell,
            is_turned: bound.frame.is_turned(),
            bound,
        }
    }
}

impl Octave {
    /// Converts a warp's offset from the node's cells to this octave's.
    pub fn warp_scale(&self, axis: usize) -> f32 {
        self.scale[axis] as f32
    }

    fn new(layer: &Layer, mapping: Mapping, seed: i64, seeding: Seeding, weight: [f64; 4]) -> Self {
        let (classic_seed, modern_seed) =
            (seed.wrapping_add(seeding.classic_offset), modern::octave_seed(seed, seeding.modern_index));
        let keyframes = layer.clock.map_or(Keyframes::default(), |clock| {
            let key =
                |n| modern::axis_key(modern::TIME_AXIS, wrap(clock.keyframes.cell() + n, clock.period), modern_seed);
            let frac = (clock.keyframes.frac() >> 32) as u32;
            Keyframes { keys: [0, 1, 2].map(key), frac, sweep: clock.sweep as f32, padding: [0; 3] }
        });
        Self {
            mapping,
            factor: layer.factor,
            shift: layer.shift,
            scale: layer.factor.map(Factor::to_f64),
            period: layer.period,
            classic_seed,
            modern_seed,
            seeding,
            keyframes,
            velocity: layer.velocity,
            clock: layer.clock,
            weight: weight.map(|w| w as f32),
        }
    }
}
