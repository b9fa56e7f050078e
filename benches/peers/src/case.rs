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
    /// Moved along each axis by two octaves of Perlin noise, at the field's own frequency.
    Warped,
    /// By [`TURN_DEGREES`].
    Turned,
    /// At the points of a jittered grid, row by row.
    Mesh,
    /// At as many random points, over the same square.
    Random,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub noise: Noise,
    pub form: Form,
    pub side: usize,
    pub height: usize,
    /// Of the first octave.
    pub pixels_a_cell: f32,
    pub octaves: usize,
}

use Form::{Chunk, Image, Mesh, Random, Turned, Volume, Warped};
use Noise::{Perlin, Simplex, Value, Worley};

pub const TURN_DEGREES: f32 = 30.0;

const fn case(noise: Noise, form: Form, side: usize, pixels_a_cell: f32, octaves: usize) -> Case {
    Case { noise, form, side, height: side, pixels_a_cell, octaves }
}

pub const GRIDS: [Case; 11] = [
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

/// Where the grid form has least to gain.
const AWKWARD_GRIDS: [Case; 8] = [
    case(Worley, Image, 1009, 37.0, 1),
    case(Worley, Image, 2048, 256.0, 1),
    case(Worley, Image, 2048, 512.0, 3),
    case(Value, Image, 1009, 237.0, 6),
    case(Perlin, Image, 1009, 237.0, 6),
    Case { height: 1111, ..case(Value, Image, 1777, 256.0, 8) },
    case(Perlin, Chunk, 65, 37.0, 4),
    case(Value, Volume, 96, 24.0, 2),
];

/// Every row, in the groups that have a mean each.
pub fn groups() -> [(&'static str, Vec<Case>); 6] {
    let fields = |form, side, sizes: &[f32]| {
        let at = |&size| [(Perlin, 4), (Simplex, 4), (Worley, 1)].map(|(noise, n)| case(noise, form, side, size, n));
        sizes.iter().flat_map(at).collect()
    };
    [
        ("grids", GRIDS.into()),
        ("awkward grids", AWKWARD_GRIDS.into()),
        ("warped", fields(Warped, 1024, &[256.0, 32.0])),
        ("turned", fields(Turned, 1024, &[256.0, 32.0])),
        ("mesh", fields(Mesh, 256, &[32.0, 4.0])),
        ("random", fields(Random, 256, &[4.0])),
    ]
}

impl Case {
    pub fn len(&self) -> usize {
        self.side * self.height * if self.form == Volume { self.side } else { 1 }
    }

    pub fn field(&self) -> &'static str {
        ["worley", "fbm", "perlin", "simplex"][self.noise as usize]
    }

    /// The x and the y of each position, in pixels, for the forms that a peer is given as lists.
    pub fn points(&self) -> Option<[Vec<f32>; 2]> {
        let mut state = 1u64;
        let mut random = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 40) as f32 / (1 << 24) as f32
        };
        let (sin, cos) = TURN_DEGREES.to_radians().sin_cos();
        let pixels = (0..self.len()).map(|n| ((n % self.side) as f32, (n / self.side) as f32));
        let (xs, ys) = match self.form {
            Turned => pixels.map(|(x, y)| (x * cos - y * sin, x * sin + y * cos)).unzip(),
            Mesh => pixels.map(|(x, y)| (x + random(), y + random())).unzip(),
            Random => pixels.map(|_| (random() * self.side as f32, random() * self.side as f32)).unzip(),
            Image | Volume | Chunk | Warped => return None,
        };
        Some([xs, ys])
    }
}

/// The table's first cells.
impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let form = match self.form {
            _ if self.height != self.side => &format!("×{}", self.height),
            form => ["²", "³", "² chunk", "² warped", "² turned", "² mesh", "² random"][form as usize],
        };
        write!(f, "`{}` | {}{form} | {} | {}", self.field(), self.side, self.pixels_a_cell, self.octaves)
    }
}
