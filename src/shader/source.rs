//! A whole kernel's WGSL.

use super::bytecode::Bytecode;
use super::fields::{self, joined, pair};
use super::group::{Group, prefix};
use super::specialise::Constants;
use super::tiling::PIXEL_WORKGROUP;
use super::{AdapterKind, Blueprint, Entry, coordinates, lexer, link, shade};
use crate::fields::shader_code::wgsl;

fn reads_of_block(group: usize) -> String {
    let prefix = prefix(group);
    format!(
        "fn numbers_of(field: u32) -> Numbers {{\n    return block.{prefix}fields[field];\n}}\n\
         fn octave_of(sum: Sum, k: u32) -> Octave {{\n    return block.octaves[sum.first + k];\n}}\n"
    )
}

impl Blueprint {
    /// A module with one entry point, and only what that needs.
    pub fn source(&self, entry: Entry) -> String {
        let is_drawn = |group: &Group| self.bytecode.is_none() && !group.unwarped.is_empty();
        let drawn = || self.groups.iter().enumerate().filter(|(_, group)| is_drawn(group));
        let planes: usize = self.groups.iter().map(Group::planes).sum();
        let cache_words = drawn().filter_map(|(_, group)| Some(self.tiling.band(group).cache_words(group.code.grid?)));

        let mut constants = Constants::default();
        constants.declare("DIMS", self.dims);
        constants.declare("IS_BARE", self.is_bare);
        constants.declare("IS_HARDWARE", self.kind == AdapterKind::Hardware);
        constants.declare("TAPS", 4);
        constants.declare("STAMPS", self.stamps);
        constants.declare("LIMITS_LOOPS", self.kind == AdapterKind::Software && (self.stamps || !self.is_bare));
        constants.declare("WORKGROUP", pair(self.tiling.workgroup));
        constants.declare("LANES", "WORKGROUP.x * WORKGROUP.y");
        constants.declare("PIXEL_WORKGROUP", pair(PIXEL_WORKGROUP));
        constants.declare("COLUMN", self.tiling.rows);
        constants.declare("CACHE_WORDS", cache_words.fold(1, u32::max));
        constants.declare("PLANE_WORDS", planes.max(1) * self.tiling.rows as usize);
        constants.declare("COEFFICIENTS", self.coordinate_coefficients());
        constants.declare("NUMBER_VECTORS", self.number_vectors());
        let array =
            |(index, group): (usize, &Group)| format!("{0}fields: array<{0}Numbers, {1}>,", prefix(index), group.len());
        let code = self.bytecode.iter().map(|code| format!("code: array<vec4<u32>, {}>,", code.instructions.len()));
        let members: Vec<_> = self.groups.iter().enumerate().map(array).chain(code).collect();
        let (space, octaves) = match self.uniform_octaves {
            Some(count) => ("uniform", format!("array<Octave, {count}>")),
            None => ("storage, read", "array<Octave>".into()),
        };
        let shared = lexer::without_comments(&joined(wgsl![
            "shared/fixed",
            "shared/hash",
            "shared/types",
            "shared/math",
            "shared/raster",
            "shared/kernel"
        ]))
        .replace("MORE_MEMBERS", &members.join("\n    "))
        .replace("BLOCK_SPACE", space)
        .replace("STAMPS_BINDING", if self.has_rasters() { "3" } else { "2" })
        .replace("OCTAVE_ARRAY", &octaves);

        let draws: String =
            drawn().map(|(index, _)| format!("    {}draw_fields(corner, pixel);\n", prefix(index))).collect();
        let text = [
            constants.specialise(&shared),
            self.target.source(self.shape.outputs.len()),
            fields::source(&self.groups, self.tiling, reads_of_block),
            format!("fn draw_planes(corner: vec3<u32>, pixel: vec3<u32>) {{\n{draws}}}\n"),
            if let Entry::Baseline(baseline) = entry { baseline.source(self.dims) } else { self.shade() },
        ];
        link::needed_by(&text.concat(), &[entry.name()])
    }

    /// `shade`, and `read_constants`, which gives it the program's numbers.
    fn shade(&self) -> String {
        let (constants, read, helpers, statements, outputs) = if let Some(code) = &self.bytecode {
            // An interpreter reads each number from the block as it needs it.
            ("u32", "0u", code.source(&self.shape, &self.groups), Bytecode::statements(&self.shape), code.outputs())
        } else {
            let reads = shade::Reads {
                plane_rows: Some(self.tiling.rows),
                number: &|index| format!("numbers[{}][{}]", index / 4, index % 4),
                field: &|group, index| format!("{}numbers_of({index})", prefix(group)),
            };
            let statements = shade::statements(&self.shape, &self.groups, &reads);
            let outputs = self.shape.outputs.iter().map(|id| format!("v{id}")).collect();
            ("array<vec4<f32>, NUMBER_VECTORS>", "block.numbers", String::new(), statements, outputs)
        };
        let coordinates =
            coordinates::statements(&self.shape, false, |index, _, _| format!("block.coordinates[{index}]"));
        format!(
            "{helpers}fn read_constants() -> {constants} {{\n    return {read};\n}}\n\
             fn shade(numbers: {constants}, place: Where, row: u32) -> vec4<f32> {{\n{coordinates}{statements}{}}}\n",
            self.returning(&outputs)
        )
    }

    /// Statements that return the outputs as a vec4. Any more than four are left in `more_channels`.
    fn returning(&self, outputs: &[String]) -> String {
        let (first, more) = outputs.split_at(outputs.len().min(4));
        let more: String =
            more.iter().enumerate().map(|(n, value)| format!("    more_channels[{n}] = {value};\n")).collect();
        format!("{more}    return {};\n", texel(first, self.decodes_color))
    }
}

/// Up to four channels as a vec4: one fills the first three, and the fourth is 1.
pub(super) fn texel(channels: &[String], decodes_color: bool) -> String {
    let stored = |(channel, value): (usize, &String)| {
        if decodes_color && channel < 3 { format!("linear_light({value})") } else { value.clone() }
    };
    let values = channels.iter().enumerate().map(stored).collect::<Vec<_>>().join(", ");
    match channels.len() {
        1 => format!("vec4(vec3({values}), 1.0)"),
        count => format!("vec4({values}{})", [", 0.0, 1.0", ", 1.0", ""][count - 2]),
    }
}
