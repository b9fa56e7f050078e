//! A grid of texels, and one channel's values on it.

use rayon::prelude::*;

/// The texels that a filter works on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Domain {
    pub size: [usize; 2],
    /// Along each axis, whether the last texel is next to the first.
    pub wraps: [bool; 2],
    /// From one texel to the next, in cells.
    pub spacing: [f64; 2],
}

impl Domain {
    pub fn len(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// The same with x and y exchanged.
    pub fn transposed(self) -> Self {
        let Self { size: [width, height], wraps: [across, down], spacing: [dx, dy] } = self;
        Self { size: [height, width], wraps: [down, across], spacing: [dy, dx] }
    }

    /// An index along an axis, if it is inside or wraps round.
    #[inline]
    pub fn inside(&self, axis: usize, index: isize) -> Option<usize> {
        let side = self.size[axis] as isize;
        if (0..side).contains(&index) {
            Some(index as usize)
        } else {
            self.wraps[axis].then(|| index.rem_euclid(side) as usize)
        }
    }

    /// The same, or else the nearer edge.
    #[inline]
    pub fn held(&self, axis: usize, index: isize) -> usize {
        self.inside(axis, index).unwrap_or(if index < 0 { 0 } else { self.size[axis] - 1 })
    }

    /// The values without so many texels on each side.
    pub fn cropped(&self, values: &[f32], [left, top]: [usize; 2]) -> Vec<f32> {
        let [width, height] = self.size;
        let rows = values.chunks(width).take(height - top).skip(top);
        rows.map(|row| &row[left..width - left]).collect::<Vec<_>>().concat()
    }

    /// A value for each texel, row by row.
    pub fn map<T: Send + Clone + Default>(&self, value: impl Fn(usize, usize) -> T + Sync) -> Vec<T> {
        let mut values = vec![T::default(); self.len()];
        values.par_chunks_mut(self.size[0]).enumerate().for_each(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, out)| *out = value(x, y));
        });
        values
    }
}

/// The least and the greatest.
pub(crate) fn extremes(values: &[f32]) -> [f32; 2] {
    values.iter().fold([f32::MAX, f32::MIN], |[least, most], &value| {
        [if value < least { value } else { least }, if value > most { value } else { most }]
    })
}

/// The weights of four texels in a row, for a place that is `t` of the way from the second to the third. This is the
/// Catmull-Rom spline. Each is a polynomial in `t`, from the highest power down.
pub(crate) const CUBIC: [[f32; 4]; 4] =
    [[-0.5, 1.5, -1.5, 0.5], [1.0, -2.5, 2.0, -0.5], [-0.5, 0.0, 0.5, 0.0], [0.0, 1.0, 0.0, 0.0]];

#[inline(always)]
pub(crate) fn weights([a, b, c, d]: &[[f32; 4]; 4], t: f32) -> [f32; 4] {
    std::array::from_fn(|n| ((a[n] * t + b[n]) * t + c[n]) * t + d[n])
}
