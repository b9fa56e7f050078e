//! An exported function in Godot's shading language, which is nearly GLSL ES 3.00.

use std::collections::HashSet;
use std::fmt::Write;

use super::interface::{Argument, MapResult, unique, vector_type};
use super::{Function, comment};
use crate::error::Result;
use crate::fields::param::Value;
use crate::recipe::{Kind, Knob, Slot};
use crate::shader::translate::Language;
use crate::shader::{lexer, link};

const FLOATS: [&str; 3] = ["float", "vec", ""];

/// The declaration of an argument's uniform.
fn uniform(argument: &Argument, name: &str, seed: i64) -> String {
    let float = |value: &f64| format!("{:?}", *value as f32);
    let (hint, default) = match &argument.knob {
        None => return format!("uniform int {name} = {seed};\n"),
        // The recipe wants it sRGB-encoded, which `source_color` alone gives only in some shaders and renderers.
        Some(Knob { value: Value::Vector(channels), .. }) => (
            " : source_color, color_conversion_disabled".into(),
            format!("vec{}({})", channels.len(), channels.iter().map(float).collect::<Vec<_>>().join(", ")),
        ),
        Some(knob) => {
            let step = knob.step.map_or(String::new(), |step| format!(", {}", float(&step)));
            let range = |(min, max)| format!(" : hint_range({}, {}{step})", float(&min), float(&max));
            let number = knob.number().expect("an exposed knob is a colour or a number");
            (knob.min.zip(knob.max).map_or(String::new(), range), float(&number))
        }
    };
    format!("uniform {} {name}{hint} = {default};\n", vector_type(argument.channels(), FLOATS))
}

/// Godot keeps only 14 decimals of a literal, which would make 1e-18 zero. So each that has a negative exponent becomes a
/// larger one divided by powers of two, which is exact.
fn without_tiny_literals(code: &str) -> String {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '.' || letter == '_';
    let (mut text, mut rest) = (String::new(), code);
    while let Some(minus) = rest.find("e-").map(|at| at + 1) {
        let start = rest[..minus].trim_end_matches(is_part).len();
        let end = rest.len() - rest[minus + 1..].trim_start_matches(is_part).len();
        match rest[start..end].parse::<f32>() {
            Ok(mut value @ 1e-45..) => {
                let mut divisions = String::new();
                while value < 1.0 {
                    (value, divisions) = (value * 65536.0, divisions + " / 65536.0");
                }
                _ = write!(text, "{}({value:?}{divisions})", &rest[..start]);
            }
            _ => text += &rest[..end],
        }
        rest = &rest[end..];
    }
    text + rest
}

/// Godot takes a variable for any uniform of its name, wherever that is declared. So each one gets the prefix too.
fn with_own_variables(code: &str, prefix: &str) -> String {
    let tokens = lexer::tokens(code);
    let is_ours = |word: &str| word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('_'));
    let is_type = |word: &str| {
        matches!(
            word.trim_end_matches(['2', '3', '4']),
            "float" | "int" | "uint" | "bool" | "vec" | "ivec" | "uvec" | "bvec"
        )
    };
    let structs: HashSet<_> =
        tokens.windows(2).filter(|pair| pair[0].text == "struct").map(|pair| pair[1].text).collect();
    let (mut variables, mut in_struct, mut text, mut copied) = (HashSet::new(), false, String::new(), 0);
    for (before, token) in tokens.iter().zip(&tokens[1..]) {
        in_struct = before.text == "struct" || in_struct && before.text != "}";
        if in_struct || before.text == "." || !token.is_name() || is_ours(token.text) || token.text.starts_with('_') {
            continue;
        }
        variables.extend((is_type(before.text) || structs.contains(before.text)).then_some(token.text));
        if variables.contains(token.text) {
            _ = write!(text, "{}_of_{prefix}", code[copied..token.end()].trim_end_matches('_'));
            copied = token.end();
        }
    }
    text + &code[copied..]
}

impl Function {
    /// A whole `.gdshader`. One map is a `canvas_item` shader that shows it, as an image file would. All of a recipe's maps
    /// are a `spatial` one, with each map that a material has a place for wired to that.
    pub fn godot_shader(&self) -> Result<String> {
        let (prefix, interface) = (&self.prefix, &self.interface);
        let (slice, uv) = match interface.view.dims {
            3 => (
                format!("uniform float {prefix}_slice : hint_range(0.0, 1.0) = 0.0;\n\n"),
                format!("vec3(UV, {prefix}_slice)"),
            ),
            _ => (String::new(), "UV".into()),
        };
        let (kind, statements) = match interface.is_struct {
            true => ("spatial", self.material_statements()),
            false => ("canvas_item", format!("    COLOR = {};\n", self.shown(&interface.results[0], "value"))),
        };
        Ok(format!(
            "{}shader_type {kind};\n\n{}\n{slice}\
             void fragment() {{\n    {} value = {prefix}_at_uv({uv}, TIME);\n{statements}}}\n",
            comment(&self.godot_shader_usage()),
            self.godot_include()?,
            self.godot_result(),
        ))
    }

    pub(crate) fn godot_shader_usage(&self) -> String {
        format!(
            "Put it in the ShaderMaterial of {}.",
            if self.interface.is_struct { "a mesh" } else { "a ColorRect or a Sprite2D" }
        )
    }

    /// A map's value as the sRGB-encoded vec4 that shows it.
    fn shown(&self, result: &MapResult, value: &str) -> String {
        let [low, high] = result.range.map(|end| end as f32);
        let spanned = if [low, high] == [0.0, 1.0] {
            value.into()
        } else {
            without_tiny_literals(&format!("({value} - ({low:?})) / {:?}", high - low))
        };
        match (result.kind, result.channels) {
            (Kind::Color, 3) => format!("vec4({}_to_srgb({value}), 1.0)", self.prefix),
            (Kind::Color, _) => format!("vec4({}_to_srgb({value}.rgb), {value}.a)", self.prefix),
            (_, 1) => format!("vec4(vec3({spanned}), 1.0)"),
            (_, 2) => format!("vec4({spanned}, 0.0, 1.0)"),
            _ => format!("vec4(({spanned}).xyz, 1.0)"),
        }
    }

    fn material_statements(&self) -> String {
        let mut text = String::new();
        for (result, slot) in self.interface.results.iter().filter_map(|result| Some((result, result.slot?))) {
            let value = format!("value.{}", result.member());
            let shown = self.shown(result, &value);
            // The Compatibility renderer takes its colours sRGB-encoded.
            let light = match result.kind {
                Kind::Color => format!("{value}.rgb"),
                _ => format!("{}_to_linear({shown}.rgb)", self.prefix),
            };
            let color = format!("OUTPUT_IS_SRGB ? {shown}.rgb : {light}");
            _ = match slot {
                Slot::Color if (result.kind, result.channels) == (Kind::Color, 4) => {
                    writeln!(text, "    ALBEDO = {color};\n    ALPHA = {value}.a;")
                }
                Slot::Color => writeln!(text, "    ALBEDO = {color};"),
                Slot::Emission => writeln!(text, "    EMISSION = {color};"),
                Slot::Normal => writeln!(text, "    NORMAL_MAP = 0.5 * {value} + 0.5;"),
                Slot::Roughness => writeln!(text, "    ROUGHNESS = {shown}.r;"),
                Slot::Metalness => writeln!(text, "    METALLIC = {shown}.r;"),
                Slot::Occlusion => writeln!(text, "    AO = {shown}.r;"),
                Slot::Height => Ok(()),
            };
        }
        text
    }

    fn godot_result(&self) -> String {
        match self.interface.is_struct {
            true => format!("{}_Maps", self.prefix),
            false => vector_type(self.interface.results[0].channels, FLOATS),
        }
    }

    pub(super) fn godot_usage(&self) -> String {
        format!(
            "#include it after shader_type. Then call {0}_at_uv({1}, TIME), where that runs\n\
             from 0 to 1 across what `render` would write; or in cells {0}_at(position, TIME) or {0}_at_cell(cell, fraction, TIME).\n\
             A colour is linear light, so in a canvas_item shader put it through {0}_to_srgb.{2}",
            self.prefix,
            if self.interface.view.dims == 3 { "vec3(UV, depth)" } else { "UV" },
            self.members_usage()
        )
    }

    /// The code, a uniform for each argument, and functions that pass those.
    pub(super) fn godot_include(&self) -> Result<String> {
        let (prefix, interface, result) = (&self.prefix, &self.interface, self.godot_result());
        let (at, dims) = ([format!("{prefix}_at"), format!("{prefix}_at_cell")], interface.view.dims);
        let mut text = without_tiny_literals(&self.code(Language::Glsl)?);
        if !interface.arguments.is_empty() {
            text = link::with_words(&text, |word| {
                if at.iter().any(|name| name == word) { format!("{word}_with") } else { word.into() }
            });
            let later = ["at", "at_cell", "at_uv", "slice", "to_srgb", "to_linear", "included"]
                .map(|name| format!("{prefix}_{name}"));
            let words =
                lexer::tokens(&text).into_iter().map(|token| token.text).chain(later.iter().map(String::as_str));
            let (mut taken, mut passed) = (words.map(str::to_lowercase).collect::<HashSet<_>>(), String::new());
            for argument in &interface.arguments {
                let name = unique(&format!("{prefix}_{}", argument.name), &mut taken);
                text += &uniform(argument, &name, interface.view.seed);
                _ = write!(passed, ", {name}");
            }
            _ = write!(
                text,
                "\n{result} {prefix}_at(vec{dims} position, float time) {{\n    return {prefix}_at_with(position, time{passed});\n}}\n\n\
                 {result} {prefix}_at_cell(ivec{dims} cell, vec{dims} fraction, float time) {{\n    \
                 return {prefix}_at_cell_with(cell, fraction, time{passed});\n}}\n\n"
            );
        }
        let code = format!(
            "{text}vec3 {prefix}_to_srgb(vec3 light) {{\n    \
             return mix(1.055 * pow(max(light, 0.0031308), vec3(1.0 / 2.4)) - 0.055, 12.92 * light, step(light, vec3(0.0031308)));\n}}\n\n\
             vec3 {prefix}_to_linear(vec3 srgb) {{\n    \
             return mix(pow((max(srgb, 0.04045) + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, step(srgb, vec3(0.04045)));\n}}\n\n\
             {result} {prefix}_at_uv(vec{dims} uv, float time) {{\n    return {prefix}_at_cell({}, time);\n}}\n",
            without_tiny_literals(&self.position_of_uv("uv", ["ivec", "vec"])?)
        );
        Ok(with_own_variables(&code, prefix))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_are_renamed_and_members_are_not() {
        assert_eq!(
            super::with_own_variables("struct a_S { int x; }; int a_f(a_S x, vec2 c3_) { return x.x + c3_.x; }", "a"),
            "struct a_S { int x; }; int a_f(a_S x_of_a, vec2 c3_of_a) { return x_of_a.x + c3_of_a.x; }"
        );
    }

    #[test]
    fn a_tiny_literal_keeps_its_bits_and_a_name_is_left_alone() {
        assert_eq!(
            super::without_tiny_literals("f(-2.3283064e-10, size-1, _e-2, 1e18)"),
            "f(-(1.0 / 65536.0 / 65536.0), size-1, _e-2, 1e18)"
        );
    }
}
