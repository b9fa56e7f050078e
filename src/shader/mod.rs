//! A tape as WGSL text and uniform bytes. Nothing here needs wgpu or a GPU.

mod block;
mod source;
mod specialise;
#[cfg(test)]
mod tests;

pub(crate) use self::block::Block;
pub(crate) use self::source::source;
use crate::fields::common::{Output, Search};
use crate::fields::fbm::Basis;
use crate::fixed::Fixed;
use crate::tape::{Kernel, Octave, Structure, Tape};
use crate::view::Region;

/// The workgroup memory that every WebGPU device has, in f32s.
const MAX_CACHE_WORDS: u32 = 4096;
/// The workgroup of the one-invocation-per-pixel baseline.
const PIXEL_WORKGROUP: [u32; 2] = [16, 8];

/// The kinds of adapter, which want different tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AdapterKind {
    Hardware,
    Software,
}

/// The kernel's entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    Tile,
    Baseline,
    ConstantOnly,
}

impl Entry {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tile => "tile",
            Self::Baseline => "baseline",
            Self::ConstantOnly => "constant_only",
        }
    }
}

/// How a workgroup covers its tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    workgroup: [u32; 2],
    /// The pixels in each invocation's column.
    rows: u32,
}

impl Tiling {
    pub fn new(structure: &Structure, kind: AdapterKind) -> Self {
        // A GPU pays for each register, so outputs that keep much for each pixel get short columns. That also keeps
        // them within llvmpipe's budget of loop iterations.
        let heavy =
            structure.dims == 3 || matches!(structure.output, Output::Border | Output::Smooth | Output::Gradient);
        // A software adapter pays dearly for each workgroup load, which a long column spreads thinly. But it also
        // takes a second to compile one, so only the commonest outputs get them.
        let common =
            matches!(structure.output, Output::F1 | Output::Value | Output::Sum) && structure.search == Search::Classic;
        match kind {
            _ if heavy => Self { workgroup: [32, 4], rows: 4 },
            AdapterKind::Software if common => Self { workgroup: [32, 1], rows: 32 },
            AdapterKind::Software if structure.output == Output::Color => Self { workgroup: [32, 1], rows: 16 },
            _ => Self { workgroup: [32, 4], rows: 8 },
        }
    }

    fn tile(&self) -> [u32; 2] {
        [self.workgroup[0], self.workgroup[1] * self.rows]
    }

    /// The pixels between a piece's corner and the whole image's tile grid. Keeping to that grid takes each pixel
    /// through the same instructions whatever the crop, so a compiler's reordering cannot make the two differ.
    fn skip(&self, piece: Region) -> [u32; 2] {
        [0, 1].map(|axis| piece.corner[axis] % self.tile()[axis])
    }

    pub fn workgroups(&self, entry: Entry, piece: Region) -> [u32; 3] {
        let covers = if entry == Entry::Baseline { PIXEL_WORKGROUP } else { self.tile() };
        let [x, y] = [0, 1].map(|axis| (self.skip(piece)[axis] + piece.size[axis]).div_ceil(covers[axis]));
        [x, y, piece.size[2]]
    }

    /// The cache that a tile needs when a pixel is this many cells wide and tall.
    fn words_needed(&self, structure: &Structure, step: [Fixed; 2]) -> u64 {
        let (margin, layers) = if is_cellular(structure) { (2, 2 * structure.dims as u64 - 3) } else { (1, 1) };
        let cells = |axis: usize| step[axis].times((self.tile()[axis] - 1).into()).cell() as u64 + 2 + margin;
        cells(0) * cells(1) * layers * u64::from(cell_words(structure))
    }

    fn cache_words(&self, structure: &Structure) -> u32 {
        self.words_needed(structure, [Fixed::whole(1); 2]).min(MAX_CACHE_WORDS.into()) as u32
    }

    /// How many octaves, from the first, take the grid form. It depends on the step alone, never on the crop.
    pub fn cached_octaves(&self, tape: &Tape) -> usize {
        tape.octaves.iter().take_while(|octave| self.is_cached(tape, octave)).count()
    }

    fn is_cached(&self, tape: &Tape, octave: &Octave) -> bool {
        let step = [octave.axes[0].step, octave.axes[1].step];
        if tape.structure.kernel == Kernel::Hex {
            // Every hexagon under a tile costs a pass over the tile.
            let finest = |axis: usize| tape.fill.last().map_or(0.0, |fill| fill.axes[axis].step.to_f64()).max(16.0);
            return tape.structure.output == Output::Edge
                || (0..2).all(|axis| step[axis].to_f64() * finest(axis) <= 1.0);
        }
        step.iter().all(|&step| step <= Fixed::whole(1))
            && self.words_needed(&tape.structure, step) <= self.cache_words(&tape.structure).into()
    }
}

fn is_cellular(structure: &Structure) -> bool {
    matches!(structure.kernel, Kernel::Worley | Kernel::Voronoi | Kernel::WorleyQ10)
}

/// The f32s that the cache holds for each cell.
fn cell_words(structure: &Structure) -> u32 {
    match structure.kernel {
        Kernel::Fbm(Basis::Value) | Kernel::Hex => 1,
        _ => structure.dims as u32 + u32::from(structure.is_tagged()),
    }
}
