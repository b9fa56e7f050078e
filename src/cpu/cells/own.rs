//! The neighbours of each of some positions, for hashing with nothing shared between them.

use std::ops::Range;

use super::hasher::{Across, CellHasher, Cells, LineHasher};
use super::positions::Positions;
use crate::cpu::simd::tile::TILE_WIDTH;
use crate::fields::common::Hash;

/// Along each axis: all the positions' first neighbours, then all their second, and so on.
#[derive(Default)]
pub(crate) struct OwnCells {
    axes: [Cells; 3],
    len: usize,
}

impl OwnCells {
    /// Takes `count` neighbours along each axis, from the offset `first` on. `xs` is a multiple of `MAX_LANES` long.
    #[cfg_attr(optimised, inline(always))]
    pub fn set(
        &mut self,
        hasher: &CellHasher,
        positions: &Positions,
        xs: Range<usize>,
        first: [i64; 3],
        count: [usize; 3],
    ) {
        self.len = xs.len();
        for (axis, cells) in self.axes[..hasher.field.structure.dims].iter_mut().enumerate() {
            let offsets = first[axis]..first[axis] + count[axis] as i64;
            if positions.bounds.is_some()
                && hasher.field.structure.hash == Hash::Modern
                && hasher.octave.period[axis] == 0
            {
                cells.set_keys_near(
                    hasher,
                    axis,
                    positions.origin(axis),
                    &positions.near_cells(axis)[xs.clone()],
                    offsets,
                );
                continue;
            }
            let mut own = [0; TILE_WIDTH];
            positions.cells(axis, xs.start, &mut own[..xs.len()]);
            cells.set_beside(hasher, axis, &own[..xs.len()], offsets);
        }
    }

    /// Every neighbour along x, on the line of these along y and z.
    #[cfg_attr(optimised, inline(always))]
    pub fn line<'a>(&'a self, hasher: &CellHasher<'a>, [dy, dz]: [usize; 2], across: &'a mut Across) -> LineHasher<'a> {
        hasher.line_through(&self.axes, self.len, [dy * self.len, dz * self.len], across)
    }
}
