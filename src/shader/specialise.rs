//! Specialises WGSL text to a set of constants. The text means the same without this, but runs and compiles slower:
//! compilers leave short loops rolled, so their arrays leave the registers, and inline dead branches before they drop them.
//!
//! It goes by the layout of the files in `shaders/`: a block ends at the next line with its own indentation.

use std::collections::BTreeMap;
use std::fmt::Display;

type Lines<'a> = &'a [&'a str];

/// Splits lines at the one that closes a block of this indentation.
fn block<'a>(indent: &str, lines: Lines<'a>) -> (Lines<'a>, Lines<'a>) {
    let closes = |line: &&str| line.strip_prefix(indent).is_some_and(|text| text.starts_with('}'));
    lines.split_at(lines.iter().position(closes).expect("a test builds every shader"))
}

#[derive(Default)]
pub(super) struct Constants(BTreeMap<String, String>);

impl Constants {
    pub fn declare(&mut self, name: &str, value: impl Display) {
        self.0.insert(name.to_owned(), value.to_string());
    }

    /// The declarations, then `text` with each `for (var i = 0; i < CONSTANT; i++)` written out, and each `if`
    /// chain whose conditions are constants, as `A`, `!A`, `A == B` or `A != B`, cut to the branch that is taken.
    pub fn specialise(&self, text: &str) -> String {
        let mut out: String = self.0.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect();
        self.emit(&text.lines().collect::<Vec<_>>(), &mut out);
        out
    }

    fn emit(&self, mut lines: Lines, out: &mut String) {
        while let [line, rest @ ..] = lines {
            let header = line.trim_start();
            let indent = &line[..line.len() - header.len()];
            if let Some((name, count)) = self.counted_loop(header) {
                let (body, after) = block(indent, rest);
                (0..count).for_each(|n| self.emit_block(indent, &format!(" const {name} = {n};"), body, out));
                lines = &after[1..];
            } else if let Some((taken, after)) = self.constant_branch(indent, lines) {
                taken.into_iter().for_each(|body| self.emit_block(indent, "", body, out));
                lines = after;
            } else {
                out.extend([line, "\n"]);
                lines = rest;
            }
        }
    }

    fn emit_block(&self, indent: &str, opening: &str, body: &[&str], out: &mut String) {
        out.extend([indent, "{", opening, "\n"]);
        self.emit(body, out);
        out.extend([indent, "}\n"]);
    }

    /// If `lines` start with an `if` chain whose conditions are all constant: the branch taken, and what follows.
    fn constant_branch<'a>(&self, indent: &str, mut lines: Lines<'a>) -> Option<(Option<Lines<'a>>, Lines<'a>)> {
        let mut taken = None;
        let mut holds = self.evaluate(lines[0][indent.len()..].strip_prefix("if ")?.strip_suffix(" {")?)?;
        loop {
            let body;
            (body, lines) = block(indent, &lines[1..]);
            taken = taken.or(holds.then_some(body));
            holds = match &lines[0][indent.len()..] {
                "}" => return Some((taken, &lines[1..])),
                "} else {" => true,
                other => self.evaluate(other.strip_prefix("} else if ")?.strip_suffix(" {")?)?,
            };
        }
    }

    fn counted_loop<'a>(&self, header: &'a str) -> Option<(&'a str, u32)> {
        let (name, rest) = header.strip_prefix("for (var ")?.split_once(" = 0; ")?;
        let bound = rest.strip_prefix(name)?.strip_prefix(" < ")?.strip_suffix(&format!("; {name}++) {{"))?;
        Some((name, self.0.get(bound)?.parse().ok()?))
    }

    fn evaluate<'a>(&'a self, condition: &'a str) -> Option<bool> {
        let value =
            |word: &'a str| self.0.get(word).map(String::as_str).or(word.parse::<u32>().is_ok().then_some(word));
        match condition.split(' ').collect::<Vec<_>>()[..] {
            [flag] => Some((value(flag.trim_start_matches('!'))? == "true") != flag.starts_with('!')),
            [a, "==", b] => Some(value(a)? == value(b)?),
            [a, "!=", b] => Some(value(a)? != value(b)?),
            _ => None,
        }
    }
}
