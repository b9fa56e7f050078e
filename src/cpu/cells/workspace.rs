//! The memory that a thread keeps from one tile to the next, so that drawing allocates nothing.

use std::any::Any;

use super::columns::{Columns, Runs};
use super::hasher::{Across, Cells, Line};
use super::positions::Positions;
use crate::cpu::simd::tile::{Plane, Rows};

#[derive(Default)]
pub(crate) struct Workspace {
    /// An octave on its way into the sum.
    pub octave: [Plane; 4],
    pub scratch: Scratch,
    /// For cells beyond the 3×3 that an exact search must look at.
    pub outer: (Cells, Across),
    /// The cellular fields' own memory.
    pub searcher: Slot,
}

/// The tables of whichever octave is being drawn.
#[derive(Default)]
pub(crate) struct Scratch {
    pub columns: Columns,
    pub rows: Rows,
    pub runs: Runs,
    pub across: Across,
    /// Scattered positions on one of simplex's two lattices.
    pub shifted: Positions,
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
