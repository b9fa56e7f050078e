//! The uniform block, laid out as in `shaders/shared/kernel.wgsl` and `shaders/shared/types.wgsl`.

use bytemuck::{Pod, Zeroable, bytes_of};

use super::coordinates::{self, Coefficient};
use super::group::{Group, Member, numbers_of};
use super::{Blueprint, Format, Target};
use crate::fixed::Fixed;
use crate::graph::Term;
use crate::plan::lower::{self, Keyframes, LoweredField};
use crate::plan::{BoundProgram, Plan};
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
    pub stamp: u32,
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
    pub warp_scale: f32,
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
    pub weight: [f32; 4],
}

/// What every field's numbers start with.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sum {
    pub bias: [f32; 4],
    pub octaves: u32,
    /// Where its octaves start in the block, and how many of them take the grid form.
    pub first: u32,
    pub grid_octaves: u32,
    padding: u32,
}

impl Sum {
    pub fn new(field: &LoweredField, first: usize, grid_octaves: usize) -> Self {
        Self {
            bias: field.bias,
            octaves: field.octaves.len() as u32,
            first: first as u32,
            grid_octaves: grid_octaves as u32,
            padding: 0,
        }
    }
}

/// Where a member of this many words starts, at or after an offset in bytes. WGSL aligns a vector of 3 as one of 4.
fn aligned(offset: usize, words: usize) -> usize {
    offset.next_multiple_of(4 * words.next_power_of_two())
}

impl Group {
    /// The size of its `Numbers` struct.
    fn numbers_bytes(&self) -> usize {
        aligned(self.members.iter().fold(size_of::<Sum>(), |end, member| aligned(end, member.len) + 4 * member.len), 4)
    }
}

/// Where in its target a piece goes, and how its values are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub corner: [u32; 3],
    /// In a buffer: the pixels in a row and in a slice, and the f32s before the first.
    pub pitch: [u32; 2],
    pub corner_word: u32,
    /// What each workgroup writes to show that it ran, if the kernel has stamps.
    pub stamp: u32,
    pub gain: [f32; 4],
    pub bias: [f32; 4],
}

impl Placement {
    /// At the target's corner, as computed.
    pub const PLAIN: Self =
        Self { corner: [0; 3], pitch: [0; 2], corner_word: 0, stamp: 0, gain: [1.0; 4], bias: [0.0; 4] };

    /// For a whole plan, at a corner of a texture or else packed into a buffer.
    pub fn new(plan: &Plan, target: Target, corner: [u32; 3]) -> Self {
        let [width, height, _] = plan.size();
        let mut placement = Self { corner, pitch: [width, width * height], ..Self::PLAIN };
        if target.format() == Some(Format::Rgba8Unorm) {
            let ([low, high], mapped) = (plan.stored_range(u8::MAX.into()), plan.channels().max(3));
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
    pub fn new(start: Fixed, stride: Fixed, period: u64, warp_scale: f32) -> Self {
        // The kernel wraps only positive indices, within a few thousand periods.
        let margin = if period == 0 { 0 } else { WRAP_MARGIN.next_multiple_of(period) };
        Self {
            start: words((within_period(start, period) + Fixed::whole(margin as i64)).0),
            stride: words(stride.0),
            period: words(period.into()),
            inverse_period: if period == 0 { 0.0 } else { 1.0 / period as f32 },
            warp_scale,
        }
    }
}

fn within_period(position: Fixed, period: u64) -> Fixed {
    Fixed::new(crate::fixed::wrap(position.cell(), period), position.frac())
}

impl Octave {
    /// With its own mapping, exactly.
    pub fn new(octave: &lower::Octave) -> Self {
        let axes = octave.mapping.axes;
        let [x, y, z] =
            [0, 1, 2].map(|n| Axis::new(axes[n].start, axes[n].step, octave.period[n], octave.warp_scale(n)));
        let [skew_x, skew_y] = octave.mapping.skew.map(|skew| words(skew.0));
        let (classic_seed, modern_seed) = (words(octave.classic_seed.into()), words(octave.modern_seed.into()));
        Self { x, y, z, skew_x, skew_y, keyframes: octave.keyframes, classic_seed, modern_seed, weight: octave.weight }
    }

    /// Counting pixels from `first`, in steps of less than a period.
    fn from_pixel(octave: &lower::Octave, first: [i64; 3]) -> Self {
        let mut mapping = octave.mapping.moved_to(octave.mapping.at(first));
        (0..3).for_each(|n| mapping.axes[n].step = within_period(mapping.axes[n].step, octave.period[n]));
        (0..2).for_each(|n| mapping.skew[n] = within_period(mapping.skew[n], octave.period[n]));
        Self::new(&lower::Octave { mapping, ..*octave })
    }
}

pub(super) fn octave_count(program: &BoundProgram) -> usize {
    program.fields().map(|field| field.octaves.len() + field.inner.len()).sum()
}

impl Blueprint {
    pub(super) fn number_vectors(&self) -> usize {
        self.shape.terms.iter().filter(|term| matches!(term, Term::Number(_))).count().div_ceil(4).max(1)
    }

    pub(super) fn coordinate_coefficients(&self) -> usize {
        coordinates::coefficients(&self.shape, false).count().max(1)
    }

    pub(super) fn bytes_before_octaves(&self) -> usize {
        size_of::<Header>()
            + 16 * self.coordinate_coefficients()
            + 16 * self.number_vectors()
            + self.groups.iter().map(|group| group.numbers_bytes() * group.len()).sum::<usize>()
            + self.code_bytes().len()
    }

    fn code_bytes(&self) -> &[u8] {
        self.bytecode.as_ref().map_or(&[], |code| bytemuck::cast_slice(&code.instructions))
    }

    /// The block for one piece of an image.
    pub fn block(&self, program: &BoundProgram, piece: Region, placement: &Placement) -> Vec<u8> {
        let (skip, &Placement { corner, pitch, corner_word, stamp, gain, bias }) = (self.tiling.skip(piece), placement);
        let first = [piece.corner[0] - i64::from(skip[0]), piece.corner[1] - i64::from(skip[1]), piece.corner[2]];
        let size = [piece.size[0], piece.size[1]];
        let mut bytes =
            bytes_of(&Header { skip, size, corner, two: 2, pitch, corner_word, stamp, gain, bias }).to_vec();
        let coefficients = coordinates::coefficients(&self.shape, false).map(|(n, coefficient)| {
            match (coefficient, &program.coordinates[n]) {
                (Coefficient::Start, coordinate) => coordinate.at(first),
                (Coefficient::Stride(axis), coordinate) => coordinate.steps[axis],
                (Coefficient::Rate, coordinate) => coordinate.rate,
                (Coefficient::Weight(floor), coordinate) => coordinate.floors[floor].1,
            }
        });
        for coefficient in coefficients.chain([Fixed::ZERO]).take(self.coordinate_coefficients()) {
            bytes.extend(bytes_of(&words::<4>(coefficient.0)));
        }
        let numbers = program.numbers.iter().map(|&(_, number)| number as f32).chain(std::iter::repeat(0.0));
        bytes.extend(numbers.take(4 * self.number_vectors()).flat_map(f32::to_ne_bytes));

        let mut octaves = Vec::new();
        for group in &self.groups {
            for field in group.fields().map(|index| index.of(program)) {
                let grid_octaves = self.tiling.band(group).grid_octaves(group, field);
                bytes.extend(bytes_of(&Sum::new(field, octaves.len(), grid_octaves)));
                let numbers = numbers_of(field);
                let members = numbers.iter().map(|&(name, value)| Member::of(name, value));
                assert!(
                    members.eq(group.members.iter().copied()),
                    "fields with one code must have one list of numbers"
                );
                for (_, value) in numbers {
                    bytes.resize(aligned(bytes.len(), value.words().len()), 0);
                    bytes.extend(bytemuck::cast_slice::<_, u8>(value.words()));
                }
                bytes.resize(aligned(bytes.len(), 4), 0);
                octaves
                    .extend(field.octaves.iter().map(|octave| Octave::from_pixel(octave, field.structure.seen(first))));
                octaves.extend(field.inner.iter().map(Octave::new));
            }
        }
        bytes.extend(self.code_bytes());
        octaves.resize(self.uniform_octaves.unwrap_or(octaves.len().max(1)), Octave::zeroed());
        bytes.extend(bytemuck::cast_slice::<_, u8>(&octaves));
        bytes
    }
}
