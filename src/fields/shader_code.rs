//! A field's WGSL as plain data: which files, under which constants, with which numbers. `shader/` makes text of it.

use std::hash::{Hash, Hasher};

use crate::fixed::Fixed;

/// A file in `shaders/`. Two are equal if their names are.
#[derive(Clone, Copy)]
pub(crate) struct WgslFile {
    pub name: &'static str,
    pub text: &'static str,
}

/// The files of these names in `shaders/`.
macro_rules! wgsl {
    ($($name:literal),+) => {
        &[$($crate::fields::shader_code::WgslFile {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")),
        }),+]
    };
}
pub(crate) use wgsl;

impl PartialEq for WgslFile {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for WgslFile {}

impl Hash for WgslFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl std::fmt::Debug for WgslFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShaderCode {
    /// Between them they define `field_point`, and `field_column` if there is a grid form.
    pub files: &'static [WgslFile],
    /// Besides those that every field has, which `shader/fields.rs` lists.
    pub constants: Vec<(&'static str, Constant)>,
    pub grid: Option<GridForm>,
    /// Which of the top 32 bits of a position's fraction count.
    pub position_mask: u32,
    /// Whether the files define `numbers_at_time`, which an exported function calls to bring the numbers up to its time.
    pub numbers_follow_time: bool,
    pub sharing: Sharing,
}

/// How an output shares the point form's search with the others of its evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sharing {
    None,
    /// The files define `field_search`, and `field_follow`, which needs only what any output's search has found.
    Follows,
    /// It needs more than that, and its `field_search` serves those that follow.
    Leads,
}

impl ShaderCode {
    /// With no constants of its own, and no grid form.
    pub fn new(files: &'static [WgslFile]) -> Self {
        Self {
            files,
            constants: Vec::new(),
            grid: None,
            position_mask: !0,
            numbers_follow_time: false,
            sharing: Sharing::None,
        }
    }
}

/// What a grid form keeps in workgroup memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GridForm {
    /// The f32s for each cell.
    pub cell_words: u32,
    /// The cells that it needs along x, and along y, besides those under the tile.
    pub margin: u32,
    /// The layers of cells along z.
    pub layers: u32,
    /// Whether it may leave some pixels for the point form to draw.
    pub leaves_pixels: bool,
}

/// A WGSL `const`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Flag(bool),
    Count(usize),
    /// One of these names, by its index. Each name gets a constant too, so the code can say `METRIC == METRIC_MANHATTAN`.
    Choice(usize, &'static [&'static str]),
}

/// One to four numbers in the uniform block: an `f32`, a `u32`, or a vector of either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Uniform {
    pub is_float: bool,
    len: usize,
    words: [u32; 4],
}

impl Uniform {
    fn new<const N: usize>(is_float: bool, words: [u32; N]) -> Self {
        const { assert!(1 <= N && N <= 4) };
        Self { is_float, len: N, words: std::array::from_fn(|n| words.get(n).copied().unwrap_or(0)) }
    }

    pub fn words(&self) -> &[u32] {
        &self.words[..self.len]
    }
}

impl<const N: usize> From<[f32; N]> for Uniform {
    fn from(values: [f32; N]) -> Self {
        Self::new(true, values.map(f32::to_bits))
    }
}

impl From<f32> for Uniform {
    fn from(value: f32) -> Self {
        [value].into()
    }
}

impl From<u32> for Uniform {
    fn from(value: u32) -> Self {
        Self::new(false, [value])
    }
}

impl From<Fixed> for Uniform {
    fn from(value: Fixed) -> Self {
        Self::new(false, [0, 32, 64, 96].map(|bits| (value.0 >> bits) as u32))
    }
}
