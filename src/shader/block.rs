//! The uniform block, laid out as in `shaders/kernel.wgsl` and `shaders/types.wgsl`.

use bytemuck::{Pod, Zeroable, bytes_of};

use super::{Blueprint, Format, Target};
use crate::fixed::Fixed;
use crate::graph::Term;
use crate::plan::{Circuit, Plan};
use crate::tape::{self, Keyframes, Numbers};
use crate::view::Region;

/// More cells than any kernel looks to the left of a position.
const WRAP_MARGIN: u64 = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub skip: [u32; 2],
    pub size: [u32; 2],
    pub corner: [u32; 3],
    pub two: u32,
    pub pitch: [u32; 2],
    pub corner_word: u32,
    padding: u32,
    pub gain: [f32; 4],
    pub bias: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Axis {
    pub start: [u32; 4],
    pub stride: [u32; 4],
    pub period: [u32; 2],
    pub inverse_period: f32,
    pub pull: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Octave {
    pub x: Axis,
    pub y: Axis,
    pub z: Axis,
    pub skew_x: [u32; 4],
    pub skew_y: [u32; 4],
    pub keyframes: Keyframes,
    pub classic_seed: [u32; 2],
    pub modern_seed: [u32; 2],
    pub weight: [f32; 3],
    padding: u32,
}

/// Where in its target a piece goes, and how its values are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub corner: [u32; 3],
    /// In a buffer: the pixels in a row and in a slice, and the f32s before the first.
    pub pitch: [u32; 2],
    pub corner_word: u32,
    pub gain: [f32; 4],
    pub bias: [f32; 4],
}

impl Placement {
    /// At the target's corner, as computed.
    pub const PLAIN: Self = Self { corner: [0; 3], pitch: [0; 2], corner_word: 0, gain: [1.0; 4], bias: [0.0; 4] };

    /// For a whole plan, at a corner of a texture or else packed into a buffer.
    pub fn new(plan: &Plan, target: Target, corner: [u32; 3]) -> Self {
        let [width, height, _] = plan.size();
        let mut placement = Self { corner, pitch: [width, width * height], ..Self::PLAIN };
        if target.format() == Some(Format::Rgba8Unorm) {
            let ([low, high], mapped) = (plan.range(), plan.channels().max(3));
            placement.gain[..mapped].fill((1.0 / (high - low)) as f32);
            placement.bias[..mapped].fill((-low / (high - low)) as f32);
        }
        placement
    }
}

pub(super) fn words<const N: usize>(value: i128) -> [u32; N] {
    std::array::from_fn(|n| (value >> (32 * n)) as u32)
}

impl Axis {
    pub fn new(start: Fixed, stride: Fixed, period: u64, pull: f32) -> Self {
        // The kernel wraps only positive indices, within a few thousand periods.
        let margin = if period == 0 { 0 } else { WRAP_MARGIN.next_multiple_of(period) };
        Self {
            start: words((within_period(start, period) + Fixed::whole(margin as i64)).0),
            stride: words(stride.0),
            period: words(period.into()),
            inverse_period: if period == 0 { 0.0 } else { 1.0 / period as f32 },
            pull,
        }
    }
}

fn within_period(position: Fixed, period: u64) -> Fixed {
    Fixed::new(crate::fixed::wrap(position.cell(), period), position.frac())
}

impl Octave {
    /// With its own mapping, exactly.
    pub fn new(octave: &tape::Octave) -> Self {
        let axes = octave.mapping.axes;
        let [x, y, z] = [0, 1, 2].map(|n| Axis::new(axes[n].start, axes[n].step, octave.period[n], octave.pull[n]));
        let [skew_x, skew_y] = octave.mapping.skew.map(|skew| words(skew.0));
        let (classic_seed, modern_seed) = (words(octave.classic_seed.into()), words(octave.modern_seed.into()));
        Self {
            x,
            y,
            z,
            skew_x,
            skew_y,
            keyframes: octave.keyframes,
            classic_seed,
            modern_seed,
            weight: octave.weight,
            padding: 0,
        }
    }

    /// Counting pixels from `first`, in steps of less than a period.
    fn from_pixel(octave: &tape::Octave, first: [i64; 3]) -> Self {
        let mut mapping = octave.mapping.moved_to(octave.mapping.at(first));
        (0..3).for_each(|n| mapping.axes[n].step = within_period(mapping.axes[n].step, octave.period[n]));
        (0..2).for_each(|n| mapping.skew[n] = within_period(mapping.skew[n], octave.period[n]));
        Self::new(&tape::Octave { mapping, ..*octave })
    }
}

pub(super) fn octave_count(circuit: &Circuit) -> usize {
    circuit.taps.iter().map(|tap| tap.tape.octaves.len() + tap.tape.fill.len()).sum()
}

impl Blueprint {
    pub(super) fn number_vectors(&self) -> usize {
        self.program.terms.iter().filter(|term| matches!(term, Term::Number(_))).count().div_ceil(4).max(1)
    }

    pub(super) fn bytes_before_octaves(&self) -> usize {
        size_of::<Header>()
            + 6 * size_of::<Axis>()
            + 16 * self.number_vectors()
            + size_of::<Numbers>() * self.taps.len().max(1)
    }

    /// The block for one piece of an image.
    pub fn block(&self, circuit: &Circuit, piece: Region, placement: &Placement) -> Vec<u8> {
        let (skip, &Placement { corner, pitch, corner_word, gain, bias }) = (self.tiling.skip(piece), placement);
        let first = [piece.corner[0] - i64::from(skip[0]), piece.corner[1] - i64::from(skip[1]), piece.corner[2]];
        let size = [piece.size[0], piece.size[1]];
        let mut bytes =
            bytes_of(&Header { skip, size, corner, two: 2, pitch, corner_word, padding: 0, gain, bias }).to_vec();
        for (n, coordinate) in circuit.coordinates.iter().enumerate() {
            bytes.extend(bytes_of(&Axis::new(coordinate.pixels.at(first[n % 3]), coordinate.pixels.step, 0, 0.0)));
        }
        let numbers = circuit.numbers.iter().map(|&(_, number)| number as f32).chain(std::iter::repeat(0.0));
        bytes.extend(numbers.take(4 * self.number_vectors()).flat_map(f32::to_ne_bytes));

        let mut octaves = Vec::new();
        for group in self.groups() {
            for tape in group.unwarped.iter().chain(&group.warped).map(|&tap| &circuit.taps[tap].tape) {
                let cached = self.tiling.band(&group.structure).cached_octaves(tape) as u32;
                bytes.extend(bytes_of(&Numbers { first: octaves.len() as u32, cached, ..tape.numbers }));
                octaves.extend(tape.octaves.iter().map(|octave| Octave::from_pixel(octave, first)));
                octaves.extend(tape.fill.iter().map(Octave::new));
            }
        }
        bytes.resize(self.bytes_before_octaves(), 0);
        octaves.resize(self.uniform_octaves.unwrap_or(octaves.len().max(1)), Octave::zeroed());
        bytes.extend(bytemuck::cast_slice::<_, u8>(&octaves));
        bytes
    }
}
