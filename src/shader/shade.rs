//! A program's terms as WGSL statements. Only indices reach the text: never a name that a user chose.

use std::collections::HashMap;
use std::fmt::Write;

use super::group::{Depth, FieldIndex, Group, depths, prefix};
use super::listing::{self, Line};
use super::{coordinates, rasters};
use crate::fields::shader_code::{Sharing, WgslFile, wgsl};
use crate::graph::{Func, Loop, Program, Term};

/// A loop picks each field's warp and result with a `select` for every field, which keeps them in registers.
const MAX_BATCH: usize = 16;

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

/// Fields of one group and one depth, which one loop evaluates. A compiler makes a copy of a field's code for each call, so
/// a batch costs it as much as one field.
pub(super) struct Batch {
    depth: Depth,
    group: usize,
    /// Where in the group its fields start.
    first: usize,
    fields: Vec<FieldIndex>,
    /// If it is one field, the other outputs of that evaluation which take the nearest point from its search.
    followers: Vec<Member>,
}

/// A field, and its place among its group's.
#[derive(Clone, Copy)]
struct Member {
    field: FieldIndex,
    group: usize,
    place: usize,
}

/// The batches that a pixel evaluates, shallowest first. With `uses_planes`, the unwarped fields are already drawn.
pub(super) fn batches(program: &Program, groups: &[Group], uses_planes: bool) -> Vec<Batch> {
    let (depths, mut batches, mut members) = (depths(program), Vec::<Batch>::new(), Vec::new());
    for (index, group) in groups.iter().enumerate() {
        let fields = group.fields().enumerate().skip(if uses_planes { group.unwarped.len() } else { 0 });
        members.extend(fields.map(|(place, field)| Member { field, group: index, place }));
    }
    let sharing = |member: &Member| groups[member.group].code.sharing;
    let mut sharers = vec![Vec::new(); program.warps.len()];
    members
        .iter()
        .filter(|member| sharing(member) != Sharing::None)
        .for_each(|&member| sharers[member.field.evaluation].push(member));

    for member @ Member { field, group, place } in members {
        let (depth, sharers) = (depths[field.evaluation], &sharers[field.evaluation]);
        let leads = sharers.iter().copied().max_by_key(sharing).is_some_and(|leader| leader.field == field);
        if !leads && sharing(&member) == Sharing::Follows {
            continue;
        }
        let follows = |other: &Member| leads && other.field != field && sharing(other) == Sharing::Follows;
        let followers: Vec<_> = sharers.iter().copied().filter(follows).collect();
        match batches.last_mut() {
            Some(last)
                if (last.group, last.depth, last.first + last.fields.len()) == (group, depth, place)
                    && last.fields.len() < MAX_BATCH
                    && last.followers.len() + followers.len() == 0 =>
            {
                last.fields.push(field);
            }
            _ => batches.push(Batch { depth, group, first: place, fields: vec![field], followers }),
        }
    }
    batches.sort_by_key(|batch| batch.depth);
    batches
}

/// Where the statements find what they need.
pub(super) struct Reads<'a> {
    /// If the unwarped fields have been drawn into `planes`, the rows in each.
    pub plane_rows: Option<u32>,
    pub number: &'a dyn Fn(usize) -> String,
    /// The `Numbers` of a group's field, given an expression for its place in the group.
    pub field: &'a dyn Fn(usize, &str) -> String,
}

/// Statements that work out each term at `place`, as `v` and its id. Those of the coordinates must come first.
pub(super) fn statements(program: &Program, groups: &[Group], reads: &Reads) -> String {
    let planes = groups.iter().flat_map(|group| group.unwarped.iter().map(|&field| (field, group.structure.channels)));
    let first_planes: HashMap<_, _> =
        planes.scan(0, |next, (field, channels)| Some((field, std::mem::replace(next, *next + channels)))).collect();
    let batches = batches(program, groups, reads.plane_rows.is_some());

    // A stage is some terms, and then a batch or, at the end of a run, the line that ends it.
    let (mut ends, mut run_ends, mut waiting) = (Vec::new(), Vec::new(), batches.iter().peekable());
    let mut due = vec![usize::MAX; program.terms.len()];
    let markers = listing::lines(program).into_iter().filter(|line| !matches!(line, Line::Term(_)));
    for (run, marker) in markers.map(marker_statements).chain([String::new()]).enumerate() {
        // A term is worked out just before the first batch that needs it, so that it holds a register no longer than it must.
        while let Some(batch) = waiting.next_if(|batch| batch.depth.run == run) {
            let warps = batch.fields.iter().flat_map(|field| program.warps[field.evaluation]).flatten();
            warps.for_each(|id| due[id] = due[id].min(ends.len()));
            ends.push(batch.statements(program, reads));
        }
        run_ends.push(ends.len());
        ends.push(marker);
    }
    let runs = listing::runs(program);
    let terms = || program.terms.iter().zip(&runs).enumerate().filter_map(|(id, (&term, &run))| Some((id, term, run?)));
    for (id, term, run) in terms().rev() {
        due[id] = due[id].min(run_ends[run]);
        program.inputs(term).for_each(|input| due[input] = due[input].min(due[id]));
    }

    let mut stages = vec![String::new(); ends.len()];
    for (id, term, _) in terms() {
        let value = match term {
            Term::Number(index) => (reads.number)(index),
            Term::Coordinate(n) => coordinates::value(n),
            Term::Lap { .. } | Term::Fold(_) => unreachable!("its loop sets it"),
            Term::Call(func, ids) => format!("{}({})", func.wgsl_name(), list(&ids[..func.arity()])),
            Term::Read(read) => format!("raster_read({}, {}u)", list(&read.at), rasters::how(program, read)),
            Term::Field { evaluation, output, channel } => {
                let field = FieldIndex { evaluation, output };
                match reads.plane_rows.zip(first_planes.get(&field)) {
                    Some((rows, plane)) => format!("planes[{}u + row]", (plane + channel) * rows as usize),
                    None => format!("{}[{channel}]", variable(field)),
                }
            }
        };
        _ = writeln!(stages[due[id]], "    let v{id} = {value};");
    }
    stages.into_iter().zip(ends).flat_map(<[String; 2]>::from).collect()
}

/// The variables that a loop keeps, as [`Loop::take_lap`] has them.
fn kept_by(inner: &Loop) -> Vec<String> {
    let greatest = inner.keys.iter().map(|key| format!("best{}k{key}", inner.lap));
    inner.folds.iter().map(|(id, _)| format!("v{id}")).chain(greatest).collect()
}

fn marker_statements(line: Line) -> String {
    match line {
        Line::Term(_) => String::new(),
        Line::Start(inner @ Loop { lap, .. }) => {
            let declared: String = kept_by(inner).iter().map(|name| format!("    var {name} = 0.0;\n")).collect();
            format!("{declared}    var v{lap} = 0.0;\n    loop {{\n")
        }
        Line::Guard(inner) => format!("    if v{} != 0.0 {{\n", inner.guard),
        Line::End(inner @ Loop { lap, count, .. }) => {
            // Each value is a term's id, or counts on from those among `names`.
            const NAMED: usize = usize::MAX / 2;
            let (mut names, mut text) = (kept_by(inner), String::new());
            let mut kept: Vec<_> = (NAMED..).take(names.len()).collect();
            inner.take_lap(
                &mut kept,
                |id| id,
                |func, arguments| {
                    let name = |&id: &usize| id.checked_sub(NAMED).map_or(format!("v{id}"), |n| names[n].clone());
                    let arguments: Vec<_> = arguments[..func.arity()].iter().map(name).collect();
                    let own = format!("lap{lap}n{}", names.len());
                    _ = writeln!(text, "    let {own} = {}({});", func.wgsl_name(), arguments.join(", "));
                    names.push(own);
                    NAMED + names.len() - 1
                },
            );
            kept.iter().enumerate().for_each(|(n, id)| _ = writeln!(text, "    {} = {};", names[n], names[id - NAMED]));
            format!("{text}    }}\n    v{lap} += 1.0;\n    if v{lap} >= v{count} {{ break; }}\n    }}\n")
        }
    }
}

impl Batch {
    fn statements(&self, program: &Program, reads: &Reads) -> String {
        let warp = |field: &FieldIndex| {
            format!("vec3({})", program.warps[field.evaluation].map_or("0.0".into(), |ids| list(&ids)))
        };
        let is_warped = program.warps[self.fields[0].evaluation].is_some();
        let call = |index: &str, warp: &str| {
            let (prefix, numbers) = (prefix(self.group), (reads.field)(self.group, index));
            format!("{prefix}sum_point({numbers}, place, {is_warped}, {warp})")
        };
        if !self.followers.is_empty() {
            return self.shared_search(reads, is_warped, &warp(&self.fields[0]));
        }
        if let [only] = &self.fields[..] {
            return format!("    let {} = {};\n", variable(*only), call(&format!("{}u", self.first), &warp(only)));
        }
        let (mut declared, mut picked, mut kept) = (String::new(), String::new(), String::new());
        for (n, field) in (self.first..).zip(&self.fields) {
            let name = variable(*field);
            _ = writeln!(declared, "    var {name} = vec4(0.0);");
            _ = writeln!(picked, "        warp = select(warp, {}, n == {n}u);", warp(field));
            _ = writeln!(kept, "        {name} = select({name}, value, n == {n}u);");
        }
        format!(
            "{declared}    {{ var n = {}u; loop {{\n        var warp = vec3(0.0);\n{picked}        let value = {};\n{kept}        \
             n++;\n        if n >= laps({}u) {{ break; }}\n    }} }}\n",
            self.first,
            call("n", "warp"),
            self.first + self.fields.len()
        )
    }

    /// One loop over the octaves, which adds to each output's sum. An evaluation's outputs have the same lattices, and no
    /// cellular one is clamped.
    fn shared_search(&self, reads: &Reads, is_warped: bool, warp: &str) -> String {
        let leader = Member { field: self.fields[0], group: self.group, place: self.first };
        let (mut declared, mut added) = (String::new(), String::new());
        for (n, Member { field, group, place }) in [leader].iter().chain(&self.followers).enumerate() {
            let (name, prefix, numbers) =
                (variable(*field), prefix(*group), (reads.field)(*group, &format!("{place}u")));
            let value = if n == 0 {
                "found.value".into()
            } else {
                format!("{prefix}field_follow({name}n, octave, here, found)")
            };
            _ = writeln!(declared, "    let {name}n = {numbers};\n    var {name} = {name}n.sum.bias;");
            _ = writeln!(added, "        {name} += {prefix}octave_of({name}n.sum, k).weight * {value};");
        }
        let (name, prefix) = (variable(leader.field), prefix(self.group));
        format!(
            "{declared}    if {name}n.sum.octaves > 0u {{ var k = 0u; loop {{\n        \
             let octave = {prefix}octave_of({name}n.sum, k);\n        \
             let here = {prefix}warped_place(octave, place, {is_warped}, {warp});\n        \
             let found = {prefix}field_search({name}n, octave, here);\n{added}        \
             k++;\n        if k >= {name}n.sum.octaves {{ break; }}\n    }} }}\n"
        )
    }
}

/// The variable that holds a field's channels.
fn variable(FieldIndex { evaluation, output }: FieldIndex) -> String {
    format!("t{evaluation}o{output}")
}

fn list(ids: &[usize]) -> String {
    ids.iter().map(|id| format!("v{id}")).collect::<Vec<_>>().join(", ")
}
