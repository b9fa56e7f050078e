//! Boxes of pixels, and ways to cut them up.

/// A box of pixels, indexed in the whole image. A chunk may lie far outside that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub corner: [i64; 3],
    pub size: [u32; 3],
}

impl Region {
    pub const FIRST_PIXEL: Self = Self { corner: [0; 3], size: [1; 3] };

    pub fn pixels(&self) -> u64 {
        self.size.iter().map(|&side| u64::from(side)).product()
    }

    /// The whole-image index of the region's `n`th pixel, counting row by row.
    pub fn pixel(&self, n: usize) -> [i64; 3] {
        let (width, height) = (self.size[0] as usize, self.size[1] as usize);
        let local = [n % width, n / width % height, n / width / height];
        [0, 1, 2].map(|axis| self.corner[axis] + local[axis] as i64)
    }

    /// Boxes of at most `most` pixels a side that cover the region, x fastest.
    pub fn split(self, most: [u32; 3]) -> impl Iterator<Item = Self> {
        let starts = move |axis: usize| (0..self.size[axis]).step_by(most[axis] as usize);
        starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))).map(move |at| {
            Self {
                corner: [0, 1, 2].map(|axis| self.corner[axis] + i64::from(at[axis])),
                size: [0, 1, 2].map(|axis| most[axis].min(self.size[axis] - at[axis])),
            }
        })
    }

    /// Runs of whole rows, or of whole slices, in memory order: `pixels` each at most, but never less than a row.
    pub fn strips(self, pixels: u32) -> impl Iterator<Item = Self> {
        let rows = (pixels / self.size[0]).max(1);
        self.split([self.size[0], rows, (rows / self.size[1]).max(1)])
    }
}
