//! The files of one map: a name for each tile, face and frame.

use std::path::PathBuf;

use super::name::Name;

/// A cubemap's faces, as `{face}` has them: +X, −X, +Y, −Y, +Z and −Z.
const FACES: [&str; 6] = ["px", "nx", "py", "ny", "pz", "nz"];

#[derive(Clone)]
pub(crate) struct Places {
    pub name: Name,
    pub(super) tiles: [u32; 2],
    /// How many faces, or chunks along z, have a file of their own; otherwise 1.
    pub(super) layers: u32,
    /// The same for frames.
    pub(super) sequence: u32,
}

impl Places {
    pub fn count(&self) -> usize {
        (self.tiles[0] * self.tiles[1] * self.layers * self.sequence) as usize
    }

    /// The `n`th file's x, y, layer and frame.
    pub(super) fn coordinates(&self, n: usize) -> [u32; 4] {
        let (n, [columns, rows]) = (n as u32, self.tiles);
        [n % columns, n / columns % rows, n / columns / rows % self.layers, n / columns / rows / self.layers]
    }

    /// The same by their placeholders' names, for those that the name has.
    pub fn slots(&self, n: usize) -> impl Iterator<Item = (&'static str, u32)> + Clone {
        let [x, y, layer, frame] = self.coordinates(n);
        [("x", x), ("y", y), ("z", layer), ("face", layer), ("frame", frame)]
            .into_iter()
            .filter(|(slot, _)| self.name.has(slot))
    }

    pub fn path(&self, n: usize) -> PathBuf {
        let text =
            |(slot, value): (&str, u32)| if slot == "face" { FACES[value as usize].into() } else { value.to_string() };
        self.name.fill(|slot| self.slots(n).find(|(name, _)| *name == slot).map(text)).path()
    }
}
