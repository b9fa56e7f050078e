//! A whole kernel's WGSL.

use super::fields::{self, joined, pair};
use super::group::{Group, prefix};
use super::specialise::Constants;
use super::tiling::PIXEL_WORKGROUP;
use super::{Blueprint, Entry, lexer, link, shade};
use crate::fields::shader_code::wgsl;

impl Blueprint {
    /// A module with one entry point, and only what that needs.
    pub fn source(&self, entry: Entry) -> String {
        let drawn = || self.groups.iter().enumerate().filter(|(_, group)| !group.unwarped.is_empty());
        let planes: usize = self.groups.iter().map(Group::planes).sum();
        let cache_words = drawn().filter_map(|(_, group)| Some(self.tiling.band(group).cache_words(group.code.grid?)));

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
        let array =
            |(index, group): (usize, &Group)| format!("{0}fields: array<{0}Numbers, {1}>,", prefix(index), group.len());
        let field_numbers: Vec<_> = self.groups.iter().enumerate().map(array).collect();
        let (space, octaves) = match self.uniform_octaves {
            Some(count) => ("uniform", format!("array<Octave, {count}>")),
            None => ("storage, read", "array<Octave>".into()),
        };
        let shared = lexer::without_comments(&joined(wgsl![
            "shared/fixed",
            "shared/hash",
            "shared/types",
            "shared/math",
            "shared/kernel"
        ]))
        .replace("FIELD_NUMBERS", &field_numbers.join("\n    "))
        .replace("BLOCK_SPACE", space)
        .replace("OCTAVE_ARRAY", &octaves);

        let draws: String =
            drawn().map(|(index, _)| format!("    {}draw_fields(corner, pixel);\n", prefix(index))).collect();
        let reads = shade::Reads {
            uses_planes: entry == Entry::Tile,
            number: &|index| format!("numbers[{}][{}]", index / 4, index % 4),
            field: &|group, n| format!("block.{}fields[{n}]", prefix(group)),
        };
        let text = [
            constants.specialise(&shared),
            self.target.source(self.shape.outputs.len()),
            fields::source(self),
            format!("fn draw_planes(corner: vec3<u32>, pixel: vec3<u32>) {{\n{draws}}}\n"),
            format!(
                "fn shade(numbers: Constants, place: Where, row: u32) -> vec4<f32> {{\n{}}}\n",
                shade::body(self, &reads)
            ),
        ];
        link::needed_by(&text.concat(), &[entry.name()])
    }
}
