//! A position on one octave's lattice, and the random numbers of the cells around it.

use super::{smoothstep, unit};
use crate::fields::checked::CheckedField;
use crate::fields::layers::{Layer, MAX_WARP_CELLS};
use crate::fixed::{Fixed, wrap};
use crate::hash::modern;
use crate::view::Mapping;

#[derive(Clone, Copy)]
pub(crate) struct LatticePosition<'a> {
    pub position: [Fixed; 3],
    pub layer: &'a Layer,
    /// The octave's number.
    pub k: usize,
    pub dims: usize,
    pub modern_seed: i64,
}

impl<'a> LatticePosition<'a> {
    pub fn new(field: &CheckedField, layer: &'a Layer, k: usize, mut position: [Fixed; 3]) -> Self {
        position[field.dims..].fill(Fixed::ZERO);
        Self { position, layer, k, dims: field.dims, modern_seed: modern::octave_seed(field.seed, k) }
    }

    /// Where a pixel is on the lattice of octave `k`. `mapping` is the pixels as the field sees them.
    pub fn of_pixel(field: &'a CheckedField, mapping: &Mapping, pixel: [i64; 3], k: usize) -> Self {
        Self::new(field, &field.layers[k], k, field.layers[k].place(mapping).at(pixel))
    }

    /// Moved by a warp of so many of the lattice's cells.
    pub fn moved(&self, by: [f64; 3]) -> Self {
        let limit = f64::from(MAX_WARP_CELLS);
        let along = |axis: usize| Fixed::from_f64(if axis < self.dims { by[axis].clamp(-limit, limit) } else { 0.0 });
        Self { position: [0, 1, 2].map(|axis| self.position[axis] + along(axis)), ..*self }
    }

    pub fn frac(&self) -> [f64; 3] {
        self.position.map(Fixed::frac_f64)
    }

    /// The cell that lies `offset` cells from the position's own.
    pub fn cell(&self, offset: [i64; 3]) -> [i64; 3] {
        [0, 1, 2].map(|axis| self.position[axis].cell() + offset[axis])
    }

    /// The indices by which that cell is hashed.
    pub fn wrapped(&self, offset: [i64; 3]) -> [i64; 3] {
        let cell = self.cell(offset);
        [0, 1, 2].map(|axis| wrap(cell[axis], self.layer.period[axis]))
    }

    /// Every offset from `low` to `high` on each axis, x fastest.
    pub fn offsets(&self, low: i64, high: i64) -> impl Iterator<Item = [i64; 3]> + use<> {
        let layers = if self.dims == 3 { low..=high } else { 0..=0 };
        layers.flat_map(move |z| (low..=high).flat_map(move |y| (low..=high).map(move |x| [x, y, z])))
    }

    pub fn key(&self, offset: [i64; 3]) -> u32 {
        modern::key(&self.wrapped(offset)[..self.dims], self.modern_seed)
    }

    /// `draw` of the cell's key or, where the field evolves, a blend of that between two keyframes.
    pub fn evolved(&self, offset: [i64; 3], draw: impl Fn(u32) -> [f64; 3]) -> [f64; 3] {
        let key = self.key(offset);
        let Some(clock) = self.layer.clock else { return draw(key) };
        // Each cell has its own head start, so the image never pauses or loses contrast all at once.
        let now = clock.keyframes + Fixed::from_f64(unit(modern::stream(key, modern::STAGGER_STREAM)));
        let keys = [0, 1]
            .map(|next| modern::axis_key(modern::TIME_AXIS, wrap(now.cell() + next, clock.period), self.modern_seed));
        let [before, after] = keys.map(|own| draw(key ^ own));
        let share = clock.sweep * smoothstep(now.frac_f64()) + if keys[0] < keys[1] { 0.0 } else { 1.0 - clock.sweep };
        [0, 1, 2].map(|c| before[c] + share * (after[c] - before[c]))
    }
}
