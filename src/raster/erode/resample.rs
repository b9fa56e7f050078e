//! From one level of detail to the next.

use crate::raster::texels::{CUBIC, Domain, weights};

/// The same ground with half as many texels each way.
pub(super) fn halved(domain: Domain) -> Domain {
    let size = domain.size.map(|side| side.div_ceil(2));
    let spacing = [0, 1].map(|axis| domain.spacing[axis] * domain.size[axis] as f64 / size[axis] as f64);
    Domain { size, spacing, ..domain }
}

/// Values on another domain of the same ground, each read from a place that is moved by so many of the old texels.
pub(super) fn resampled(values: &[f32], [from, to]: [Domain; 2], moved: impl Fn(usize) -> [f32; 2] + Sync) -> Vec<f32> {
    let ratios = [0, 1].map(|axis| from.size[axis] as f32 / to.size[axis] as f32);
    to.map(|x, y| {
        let by = moved(y * to.size[0] + x);
        let [(columns, across), (rows, down)] = [0, 1].map(|axis| {
            let at = ([x, y][axis] as f32 + 0.5) * ratios[axis] - 0.5 + by[axis];
            // The cast floors a positive number.
            let whole = (at + 4.0) as isize - 4;
            ([-1, 0, 1, 2].map(|n| from.held(axis, whole + n)), weights(&CUBIC, at - whole as f32))
        });
        let along = |row: usize| (0..4).map(|n| across[n] * values[row * from.size[0] + columns[n]]).sum::<f32>();
        (0..4).map(|n| down[n] * along(rows[n])).sum()
    })
}

/// The mean of each texel's four neighbours.
#[inline]
pub(super) fn around(domain: Domain, values: &[f32], x: usize, y: usize) -> f32 {
    let at = |dx, dy| values[domain.held(1, y as isize + dy) * domain.size[0] + domain.held(0, x as isize + dx)];
    0.25 * ((at(-1, 0) + at(1, 0)) + (at(0, -1) + at(0, 1)))
}
