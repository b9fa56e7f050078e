//! The uniform block, laid out as in `shaders/block.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::Tiling;
use crate::fields::common::MAX_OCTAVES;
use crate::fixed::Fixed;
use crate::tape::{self, Keyframes, Numbers, Tape};
use crate::view::Region;

/// More cells than any kernel looks to the left of a position.
const WRAP_MARGIN: u64 = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Axis {
    pub start: [u32; 4],
    pub stride: [u32; 4],
    pub period: [u32; 2],
    pub inverse_period: f32,
    pub padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Octave {
    pub x: Axis,
    pub y: Axis,
    pub z: Axis,
    pub keyframes: Keyframes,
    pub classic_seed: [u32; 2],
    pub modern_seed: [u32; 2],
    pub weight: [f32; 3],
    pub padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub(super) skip: [u32; 2],
    pub(super) size: [u32; 2],
    pub(super) cached: u32,
    padding: [u32; 3],
    pub(super) numbers: Numbers,
    pub(super) octaves: [Octave; MAX_OCTAVES],
}

fn words<const N: usize>(value: i128) -> [u32; N] {
    std::array::from_fn(|n| (value >> (32 * n)) as u32)
}

impl Axis {
    fn new(start: Fixed, stride: Fixed, period: u64) -> Self {
        // The kernel wraps only positive indices, within a few thousand periods.
        let margin = if period == 0 { 0 } else { WRAP_MARGIN.next_multiple_of(period) };
        Self {
            start: words((within_period(start, period) + Fixed::whole(margin as i64)).0),
            stride: words(stride.0),
            period: words(period.into()),
            inverse_period: if period == 0 { 0.0 } else { 1.0 / period as f32 },
            padding: 0,
        }
    }
}

fn within_period(position: Fixed, period: u64) -> Fixed {
    Fixed::new(crate::fixed::wrap(position.cell(), period), position.frac())
}

impl Octave {
    fn new(octave: &tape::Octave, [x, y, z]: [Axis; 3]) -> Self {
        Self {
            x,
            y,
            z,
            keyframes: octave.keyframes,
            classic_seed: words(octave.classic_seed.into()),
            modern_seed: words(octave.modern_seed.into()),
            weight: octave.weight,
            padding: 0,
        }
    }
}

impl Block {
    /// The numbers for one piece of an image.
    pub fn new(tape: &Tape, tiling: &Tiling, piece: Region) -> Self {
        let skip = tiling.skip(piece);
        let first = [piece.corner[0] - skip[0], piece.corner[1] - skip[1], piece.corner[2]];
        let mut block = Self { skip, size: [piece.size[0], piece.size[1]], numbers: tape.numbers, ..Self::zeroed() };
        block.cached = tiling.cached_octaves(tape) as u32;
        for (slot, octave) in block.octaves.iter_mut().zip(&tape.octaves) {
            let axes = [0, 1, 2].map(|n| {
                let (axis, period) = (octave.axes[n], octave.period[n]);
                Axis::new(axis.at(first[n]), within_period(axis.step, period), period)
            });
            *slot = Octave::new(octave, axes);
        }
        for (slot, fill) in block.octaves[1..].iter_mut().zip(&tape.fill) {
            *slot =
                Octave::new(fill, [0, 1, 2].map(|n| Axis::new(fill.axes[n].start, fill.axes[n].step, fill.period[n])));
        }
        block
    }
}
