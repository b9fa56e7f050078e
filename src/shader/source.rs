//! A whole kernel's WGSL.

use super::fields::{self, files, pair, prefix};
use super::specialise::Constants;
use super::tiling::PIXEL_WORKGROUP;
use super::{Blueprint, Entry, link, shade};

impl Blueprint {
    /// A module with one entry point, and only what that needs.
    pub fn source(&self, entry: Entry) -> String {
        let groups = self.groups();
        let drawn = || groups.iter().enumerate().filter(|(_, group)| !group.unwarped.is_empty());
        let planes: usize = drawn().map(|(_, group)| group.unwarped.len() * group.structure.channels).sum();
        let cache_words = drawn().map(|(_, group)| self.tiling.band(&group.structure).cache_words(&group.structure));

        let mut constants = Constants::default();
        constants.declare("DIMS", self.dims);
        constants.declare("IS_BARE", self.is_bare);
        constants.declare("CHECKS_LOOPS", self.checks_loops());
        constants.declare("WORKGROUP", pair(self.tiling.workgroup));
        constants.declare("LANES", "WORKGROUP.x * WORKGROUP.y");
        constants.declare("PIXEL_WORKGROUP", pair(PIXEL_WORKGROUP));
        constants.declare("COLUMN", self.tiling.rows);
        constants.declare("CACHE_WORDS", cache_words.fold(1, u32::max));
        constants.declare("PLANE_WORDS", planes.max(1) * self.tiling.rows as usize);
        constants.declare("NUMBER_VECTORS", self.number_vectors());
        constants.declare("ALL_TAPS", self.taps.len().max(1));
        let (space, octaves) = match self.uniform_octaves {
            Some(count) => ("uniform", format!("array<Octave, {count}>")),
            None => ("storage, read", "array<Octave>".into()),
        };
        let shared = files!("fixed", "hash", "types", "math", "kernel")
            .replace("BLOCK_SPACE", space)
            .replace("OCTAVE_ARRAY", &octaves);

        let draws: String =
            drawn().map(|(index, _)| format!("    {}draw_taps(corner, pixel);\n", prefix(index))).collect();
        let reads = shade::Reads {
            uses_planes: entry == Entry::Tile,
            number: &|index| format!("numbers[{}][{}]", index / 4, index % 4),
            tap: &|slot| format!("block.taps[{slot}]"),
        };
        let text = [
            constants.specialise(&shared),
            self.target.source(self.program.outputs.len()),
            fields::source(self, &groups),
            format!("fn draw_planes(corner: vec3<u32>, pixel: vec3<u32>) {{\n{draws}}}\n"),
            format!(
                "fn shade(numbers: Constants, place: Where, row: u32) -> vec4<f32> {{\n{}}}\n",
                shade::body(self, &groups, &reads)
            ),
        ];
        link::needed_by(&text.concat(), &[entry.name()])
    }
}
