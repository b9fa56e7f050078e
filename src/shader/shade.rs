//! A program's terms as WGSL statements. Only indices reach the text: never a name that a user chose.

use std::collections::HashMap;
use std::fmt::Write;

use super::Blueprint;
use super::group::{FieldIndex, prefix};
use crate::fields::shader_code::{WgslFile, wgsl};
use crate::graph::{Func, Term};

const MATH: &[WgslFile] = wgsl!["shared/math"];

const _: () = {
    let mut n = 0;
    while n < Func::ALL.len() {
        assert!(
            defines(MATH[0].text, Func::ALL[n].wgsl_name()),
            "each `Func` needs its function in shaders/shared/math.wgsl"
        );
        n += 1;
    }
};

/// Whether the text has `fn NAME(`.
const fn defines(text: &str, name: &str) -> bool {
    let (text, name, mut start, mut matched) = (text.as_bytes(), name.as_bytes(), 3, 0);
    while start + name.len() < text.len() && matched < name.len() {
        let is_header = matches!([text[start - 3], text[start - 2], text[start + name.len()]], [b'f', b'n', b'(']);
        let goes_on = is_header && text[start + matched] == name[matched];
        (start, matched) = if goes_on { (start, matched + 1) } else { (start + 1, 0) };
    }
    matched == name.len()
}

/// Where the statements find what they need.
pub(super) struct Reads<'a> {
    /// Whether unwarped fields have been drawn into `planes`.
    pub uses_planes: bool,
    pub number: &'a dyn Fn(usize) -> String,
    /// The `Numbers` of a group's nth field.
    pub field: &'a dyn Fn(usize, usize) -> String,
}

/// The body of a function of `place` that returns the outputs as a vec4: one fills the first three, and the fourth is 1.
/// Any more than four are left in `more_channels`.
pub(super) fn body(blueprint: &Blueprint, reads: &Reads) -> String {
    let program = &blueprint.shape;
    // For each field: its group, its place in that, and its first plane.
    let (mut homes, mut plane) = (HashMap::new(), 0);
    for (index, group) in blueprint.groups.iter().enumerate() {
        homes.extend(
            group.fields().enumerate().map(|(n, field)| (field, (index, n, plane + n * group.structure.channels))),
        );
        plane += group.planes();
    }

    let (mut text, mut evaluated) = (String::new(), HashMap::new());
    for (id, &term) in program.terms.iter().enumerate() {
        let value = match term {
            Term::Number(index) => (reads.number)(index),
            Term::Coordinate(n) => format!("coordinate({n}u, place[{}])", n % 3),
            Term::Call(func, ids) => format!("{}({})", func.wgsl_name(), list(&ids[..func.arity()])),
            Term::Field { evaluation, output, channel } => {
                let (field, warp, next) =
                    (FieldIndex { evaluation, output }, program.warps[evaluation], evaluated.len());
                let (group, n, plane) = homes[&field];
                if warp.is_none() && reads.uses_planes {
                    format!("planes[{}u + row]", (plane + channel) * blueprint.tiling.rows as usize)
                } else {
                    let variable = evaluated.entry(field).or_insert_with(|| {
                        let (numbers, by) = ((reads.field)(group, n), warp.map_or("0.0".into(), |ids| list(&ids)));
                        let (prefix, is_warped) = (prefix(group), warp.is_some());
                        _ = writeln!(
                            text,
                            "    let t{next} = {prefix}sum_point({numbers}, place, {is_warped}, vec3({by}));"
                        );
                        next
                    });
                    format!("t{variable}[{channel}]")
                }
            }
        };
        _ = writeln!(text, "    let v{id} = {value};");
    }
    let output = |(channel, id): (usize, &usize)| {
        if blueprint.decodes_color && channel < 3 { format!("linear_light(v{id})") } else { format!("v{id}") }
    };
    let (first, more) = program.outputs.split_at(program.outputs.len().min(4));
    more.iter().enumerate().for_each(|(n, id)| _ = writeln!(text, "    more_channels[{n}] = v{id};"));
    let outputs = first.iter().enumerate().map(output).collect::<Vec<_>>().join(", ");
    let outputs = match first.len() {
        1 => format!("vec3({outputs}), 1.0"),
        count => outputs + [", 0.0, 1.0", ", 1.0", ""][count - 2],
    };
    text + &format!("    return vec4({outputs});\n")
}

fn list(ids: &[usize]) -> String {
    ids.iter().map(|id| format!("v{id}")).collect::<Vec<_>>().join(", ")
}
