//! The randomness that keeps the grid from showing.

use crate::hash::modern;
use crate::raster::texels::Domain;

/// From 0 to 1.
#[inline]
pub(super) fn random(seed: u32, index: usize) -> f32 {
    (modern::stream(seed, index as u32) >> 8) as f32 / (1 << 24) as f32
}

/// Value noise from −1 to 1, whose cells are about so many texels wide. It wraps as the domain does.
pub(super) fn smooth(domain: Domain, seed: u32, cell_texels: f64) -> Vec<f32> {
    let cells = domain.size.map(|side| (side as f64 / cell_texels).round().max(1.0) as usize);
    let [across, down] = [0, 1].map(|axis| {
        let place = |n: usize| {
            let at = (n as f64 + 0.5) * cells[axis] as f64 / domain.size[axis] as f64;
            let t = at.fract() as f32;
            ([at as usize, (at as usize + 1) % cells[axis]], t * t * (3.0 - 2.0 * t))
        };
        Vec::from_iter((0..domain.size[axis]).map(place))
    });
    domain.map(|x, y| {
        let ((columns, s), (rows, t)) = (across[x], down[y]);
        let [top, bottom] = rows.map(|row| {
            let [left, right] = columns.map(|column| random(seed, row * cells[0] + column));
            left + (right - left) * s
        });
        2.0 * (top + (bottom - top) * t) - 1.0
    })
}
