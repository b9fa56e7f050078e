//! What is timed.

#[derive(Clone, Copy, PartialEq)]
pub enum Noise {
    Worley,
    Value,
    Perlin,
    Simplex,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Image,
    Volume,
    /// A game's chunk: every run is at a new origin.
    Chunk,
    /// Moved along each axis by two octaves of Perlin noise.
    Warped,
    /// At random points, 64 cells across.
    Scattered,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub noise: Noise,
    pub form: Form,
    pub side: usize,
    /// Of the first octave.
    pub pixels_a_cell: f32,
    pub octaves: usize,
}

use Form::{Chunk, Image, Scattered, Volume, Warped};
use Noise::{Perlin, Simplex, Value, Worley};

const fn case(noise: Noise, form: Form, side: usize, pixels_a_cell: f32, octaves: usize) -> Case {
    Case { noise, form, side, pixels_a_cell, octaves }
}

/// The rows that the means are over.
pub const MAIN: [Case; 11] = [
    case(Worley, Image, 2048, 64.0, 1),
    case(Worley, Image, 2048, 8.0, 1),
    case(Worley, Image, 2048, 2.0, 1),
    case(Worley, Image, 2048, 256.0, 6),
    case(Value, Image, 2048, 256.0, 6),
    case(Value, Image, 2048, 64.0, 6),
    case(Perlin, Image, 2048, 256.0, 6),
    case(Simplex, Image, 2048, 256.0, 6),
    case(Perlin, Chunk, 64, 64.0, 4),
    case(Worley, Volume, 128, 16.0, 1),
    case(Perlin, Volume, 128, 32.0, 3),
];

/// Odd sizes, and work that has no grid.
pub const OTHERS: [Case; 6] = [
    case(Worley, Image, 1009, 37.0, 1),
    case(Value, Image, 1009, 237.0, 6),
    case(Perlin, Image, 1009, 237.0, 6),
    case(Perlin, Chunk, 65, 37.0, 4),
    case(Perlin, Warped, 1024, 256.0, 4),
    case(Perlin, Scattered, 256, 4.0, 4),
];

impl Case {
    pub fn len(&self) -> usize {
        self.side.pow(if self.form == Volume { 3 } else { 2 })
    }

    pub fn field(&self) -> &'static str {
        ["worley", "fbm", "perlin", "simplex"][self.noise as usize]
    }

    /// In pixels.
    pub fn points(&self) -> [Vec<f32>; 2] {
        let mut state = 1u64;
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 40) as f32 / (1 << 24) as f32 * self.side as f32
        };
        [(); 2].map(|()| (0..if self.form == Scattered { self.len() } else { 0 }).map(|_| next()).collect())
    }
}

/// The table's first cells.
impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let form = ["²", "³", "² chunk", "² warped", "² points"][self.form as usize];
        write!(f, "`{}` | {}{form} | {} | {}", self.field(), self.side, self.pixels_a_cell, self.octaves)
    }
}
