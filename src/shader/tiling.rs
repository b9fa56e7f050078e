//! How a workgroup covers its tile, for each kind of adapter.

use super::group::Group;
use crate::fields::common::Output;
use crate::fields::shader_code::GridForm;
use crate::fixed::Fixed;
use crate::plan::lower::{LoweredField, Octave, Structure};
use crate::view::Region;

/// The workgroup memory that every WebGPU device has, in f32s.
const MAX_CACHE_WORDS: u32 = 4096;
/// The workgroup of the one-invocation-per-pixel baseline.
pub(super) const PIXEL_WORKGROUP: [u32; 2] = [16, 8];

/// The kinds of adapter, which want different tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AdapterKind {
    Hardware,
    Software,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    pub workgroup: [u32; 2],
    /// The pixels in each invocation's column.
    pub rows: u32,
    /// The most f32s that the cache of cells may have.
    most_words: u32,
}

/// Outputs that keep much for each pixel get short columns, which keeps them within llvmpipe's budget of loop iterations.
fn is_heavy(structure: &Structure) -> bool {
    structure.dims == 3
        || matches!(structure.output, Output::Border | Output::Smooth)
        || structure.part.has_slopes() && !matches!(structure.output, Output::Value | Output::Sum)
}

/// A software adapter pays dearly for each workgroup load, which a long column spreads thinly. But it also takes a
/// second to compile one, so only the commonest outputs get them.
fn is_common(structure: &Structure) -> bool {
    matches!(structure.output, Output::F1 | Output::Value | Output::Sum) && !structure.part.has_slopes()
}

impl Tiling {
    fn new(workgroup: [u32; 2], rows: u32) -> Self {
        Self { workgroup, rows, most_words: MAX_CACHE_WORDS }
    }

    /// 128 invocations are whole waves on every vendor's GPU. Short columns and a small cache leave room for many waves at
    /// once, which is how a GPU hides its waits. `docs/performance.md` has what the compilers make of it.
    fn of_hardware<'a>(dims: usize, mut fields: impl Iterator<Item = &'a Structure>) -> Self {
        // With longer columns, an Apple GPU would run out of registers for these.
        let is_wide = fields.any(|field| field.output == Output::Color || field.channels == 4);
        Self { most_words: if dims == 3 { 2048 } else { 1024 }, ..Self::new([32, 4], if is_wide { 2 } else { 4 }) }
    }

    /// From `WxHxROWS`.
    #[cfg(feature = "gpu")]
    pub fn parse(shape: &str) -> crate::error::Result<Self> {
        match shape.split('x').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[width @ 1..=128, height @ 2..=128, rows @ 1..=32]) if width * height <= 128 => {
                Ok(Self::new([width, height], rows))
            }
            _ => crate::error::refuse!(
                "NOISEKILN_TILE must be WxHxROWS, with H from 2, W times H up to 128 and ROWS up to 32, not `{}`",
                shape.escape_debug()
            ),
        }
    }

    pub fn of_field(structure: &Structure, kind: AdapterKind) -> Self {
        match kind {
            AdapterKind::Hardware => Self::of_hardware(structure.dims, [structure].into_iter()),
            _ if is_common(structure) && structure.dims == 3 => Self::new([32, 2], 16),
            _ if is_heavy(structure) => Self::new([32, 4], 4),
            _ if is_common(structure) => Self::new([32, 1], 32),
            _ if structure.output == Output::Color => Self::new([32, 1], 16),
            _ => Self::new([32, 4], 8),
        }
    }

    /// Columns get shorter as the graph grows: each field's values wait in registers, and its loops count toward
    /// llvmpipe's budget.
    pub(super) fn of_graph(groups: &[Group], dims: usize, kind: AdapterKind) -> Self {
        let fields: usize = groups.iter().map(Group::len).sum();
        let (most, budget) = match kind {
            AdapterKind::Hardware => (Self::of_hardware(dims, groups.iter().map(|group| &group.structure)), 64),
            AdapterKind::Software => (Self::new([32, 1], 32), if dims == 3 { 64 } else { 512 }),
        };
        Self { rows: (budget / fields.next_power_of_two() as u32).clamp(1, most.rows), ..most }
    }

    /// The part of the tile that one field draws at a time. Only a workgroup of one row can be cut into bands.
    pub(super) fn band(self, Group { structure, .. }: &Group) -> Self {
        let rows =
            if self.workgroup[1] == 1 { Self::of_field(structure, AdapterKind::Software).rows } else { self.rows };
        Self { rows: rows.min(self.rows), ..self }
    }

    pub fn tile(&self) -> [u32; 2] {
        [self.workgroup[0], self.workgroup[1] * self.rows]
    }

    /// The pixels between a piece's corner and the whole image's tile grid. Keeping to that grid takes each pixel
    /// through the same instructions whatever the crop, so a compiler's reordering cannot make the two differ.
    pub fn skip(&self, piece: Region) -> [u32; 2] {
        [0, 1].map(|axis| piece.corner[axis].rem_euclid(self.tile()[axis].into()) as u32)
    }

    /// The cache that a tile needs when a pixel is this many cells wide and tall.
    fn words_needed(&self, grid: GridForm, step: [Fixed; 2]) -> u64 {
        let cells =
            |axis: usize| step[axis].times((self.tile()[axis] - 1).into()).cell() as u64 + 2 + u64::from(grid.margin);
        cells(0) * cells(1) * u64::from(grid.layers * grid.cell_words)
    }

    pub fn cache_words(&self, grid: GridForm) -> u32 {
        self.words_needed(grid, [Fixed::whole(1); 2]).min(self.most_words.into()) as u32
    }

    /// How many octaves, from the first, take the grid form. It depends on the step alone, never on the crop.
    pub(super) fn grid_octaves(&self, group: &Group, field: &LoweredField) -> usize {
        let Some(grid) = group.code.grid.filter(|_| !field.is_turned && !field.structure.is_swapped) else { return 0 };
        let is_cached = |octave: &&Octave| {
            let step = [0, 1].map(|axis| octave.mapping.axes[axis].step);
            match field.grid_pixels_a_cell {
                Some(pixels) => (0..2).all(|axis| step[axis].to_f64() * pixels[axis] <= 1.0),
                None => {
                    step.iter().all(|&step| step <= Fixed::whole(1))
                        && self.words_needed(grid, step) <= self.cache_words(grid).into()
                }
            }
        };
        field.octaves.iter().take_while(is_cached).count()
    }
}
