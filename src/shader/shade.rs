//! A program's terms as WGSL statements. Only indices reach the text: never a name that a user chose.

use std::fmt::Write;

use super::fields::prefix;
use super::{Blueprint, Group};
use crate::graph::{Func, Term};

/// Where the statements find what they need.
pub(super) struct Reads<'a> {
    /// Whether unwarped taps have been drawn into `planes`.
    pub uses_planes: bool,
    pub number: &'a dyn Fn(usize) -> String,
    /// The `Numbers` of the tap in this slot of the block.
    pub tap: &'a dyn Fn(usize) -> String,
}

/// The body of a function of `place` that returns the outputs as a vec4: one fills the first three, and the fourth is 1.
pub(super) fn body(blueprint: &Blueprint, groups: &[Group], reads: &Reads) -> String {
    let program = &blueprint.program;
    // For each tap: its group, its slot, and its first plane.
    let mut homes = vec![(0, 0, 0); program.warps.len()];
    let (mut slot, mut plane) = (0, 0);
    for (index, group) in groups.iter().enumerate() {
        for (n, &tap) in group.unwarped.iter().chain(&group.warped).enumerate() {
            homes[tap] = (index, slot, plane);
            (slot, plane) = (slot + 1, plane + if n < group.unwarped.len() { group.structure.channels } else { 0 });
        }
    }

    let (mut text, mut is_evaluated) = (String::new(), vec![false; homes.len()]);
    for (id, &term) in program.terms.iter().enumerate() {
        let value = match term {
            Term::Number(index) => (reads.number)(index),
            Term::Coordinate(n) => format!("coordinate({n}u, place[{}])", n % 3),
            Term::Call(func, ids) => {
                // naga changes a name that ends in a digit.
                let name = if func == Func::Atan2 { "atantwo".into() } else { format!("{func:?}").to_lowercase() };
                format!("op_{name}({})", list(&ids[..func.arity()]))
            }
            Term::Field { tap, channel } => match (homes[tap], program.warps[tap]) {
                ((_, _, plane), None) if reads.uses_planes => {
                    format!("planes[{}u + row]", (plane + channel) * blueprint.tiling.rows as usize)
                }
                ((group, slot, _), warp) => {
                    if !std::mem::replace(&mut is_evaluated[tap], true) {
                        let (numbers, by) = ((reads.tap)(slot), warp.map_or("0.0".into(), |ids| list(&ids)));
                        _ = writeln!(
                            text,
                            "    let t{tap} = {}sum_point({numbers}, place, {}, vec3({by}));",
                            prefix(group),
                            warp.is_some()
                        );
                    }
                    format!("t{tap}[{channel}]")
                }
            },
        };
        _ = writeln!(text, "    let v{id} = {value};");
    }
    let output = |(channel, id): (usize, &usize)| {
        if blueprint.decodes_color && channel < 3 { format!("linear_light(v{id})") } else { format!("v{id}") }
    };
    let outputs = program.outputs.iter().enumerate().map(output).collect::<Vec<_>>().join(", ");
    let outputs = match program.outputs.len() {
        1 => format!("vec3({outputs}), 1.0"),
        count => outputs + [", 0.0, 1.0", ", 1.0", ""][count - 2],
    };
    text + &format!("    return vec4({outputs});\n")
}

fn list(ids: &[usize]) -> String {
    ids.iter().map(|id| format!("v{id}")).collect::<Vec<_>>().join(", ")
}
