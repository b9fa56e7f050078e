//! The memory that a thread keeps from one tile to the next, so that drawing allocates nothing.

use std::any::Any;

use super::columns::Columns;
use super::hasher::{Across, Cells, Line};
use super::nearby::Nearby;
use super::own::OwnCells;
use super::positions::Positions;
use crate::cpu::simd::tile::{Plane, Rows};

#[derive(Default)]
pub(crate) struct Workspace {
    /// An octave on its way into the sum.
    pub octave: [Plane; 4],
    pub scratch: Scratch,
    /// For the point form. Simplex has two lattices, and the others use the first.
    pub positions: [Positions; 2],
    pub nearby: [Nearby; 2],
    /// For cells beyond the 3×3 that an exact search must look at.
    pub outer: Outer,
    /// The cellular fields' own memory.
    pub searcher: Slot,
}

#[derive(Default)]
pub(crate) struct Outer {
    /// In the grid form.
    pub cells: Cells,
    /// In the point form.
    pub own: OwnCells,
    pub across: Across,
}

/// The tables of whichever octave is being drawn in the grid form.
#[derive(Default)]
pub(crate) struct Scratch {
    pub columns: Columns,
    pub rows: Rows,
    pub across: Across,
    /// Three lines in y by three in z.
    pub lines: [[Line; 3]; 3],
    /// Value and Perlin noise's own memory.
    pub lattices: Slot,
}

/// Holds a value whose type is one kernel's own business, and may depend on the instruction set.
#[derive(Default)]
pub(crate) struct Slot(Option<Box<dyn Any>>);

impl Slot {
    /// The value, made anew if there is none of this type.
    pub fn get<T: Any>(&mut self, make: impl FnOnce() -> T) -> &mut T {
        self.0.take_if(|held| !held.is::<T>());
        self.0.get_or_insert_with(|| Box::new(make())).downcast_mut().expect("it was just checked")
    }
}
