//! The files of one map: a name for each tile and frame.

use std::path::PathBuf;

use super::name::Name;

#[derive(Clone)]
pub(crate) struct Places {
    pub name: Name,
    pub(super) tiles: [u32; 2],
    /// How many frames have a file of their own; otherwise 1.
    pub(super) sequence: u32,
}

impl Places {
    pub fn count(&self) -> usize {
        (self.tiles[0] * self.tiles[1] * self.sequence) as usize
    }

    /// The `n`th file's x, y and frame.
    pub(super) fn coordinates(&self, n: usize) -> [u32; 3] {
        let (n, [columns, rows]) = (n as u32, self.tiles);
        [n % columns, n / columns % rows, n / columns / rows]
    }

    /// The same by their placeholders' names, for those that the name has.
    pub fn slots(&self, n: usize) -> impl Iterator<Item = (&'static str, u32)> + Clone {
        ["x", "y", "frame"].into_iter().zip(self.coordinates(n)).filter(|(slot, _)| self.name.has(slot))
    }

    pub fn path(&self, n: usize) -> PathBuf {
        self.name.fill(|slot| Some(self.slots(n).find(|(name, _)| *name == slot)?.1.to_string())).path()
    }
}
