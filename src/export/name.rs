//! Paths with placeholders. What is put in one is text: it is never read again, and cannot lead out of its folder.

use std::ffi::OsString;
use std::path::{PathBuf, is_separator};

use crate::error::{Result, refuse};
use crate::names;

const MAX_WIDTH: usize = 32;

#[derive(Clone, Debug)]
enum Part {
    Text(OsString),
    Slot {
        name: String,
        width: usize,
    },
    /// What looks like a placeholder in a file's own name, and is none.
    Stray(String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Name(Vec<Part>);

/// The name and the width in `index:05`.
fn slot(inside: &str) -> Option<(&str, usize)> {
    let (name, width) = inside.split_once(':').unwrap_or((inside, "0"));
    Some((name.trim(), width.trim().trim_end_matches('d').parse().ok().filter(|width| *width <= MAX_WIDTH)?))
}

/// A value as part of one file's or folder's name, on any system.
fn safe(value: &str, width: usize) -> String {
    if let (Ok(number), 1..) = (value.parse::<i64>(), width) {
        return format!("{number:0width$}");
    }
    let is_dots = value.chars().all(|letter| letter == '.');
    let keeps = |letter: char| {
        !is_dots && (letter.is_alphanumeric() || unicode_ident::is_xid_continue(letter) || "-+.,=".contains(letter))
    };
    format!("{:_<1}", value.chars().map(|letter| if keeps(letter) { letter } else { '_' }).collect::<String>())
}

impl Name {
    /// The placeholders that an export fills.
    pub const SLOTS: [&str; 6] = ["map", "x", "y", "z", "face", "frame"];

    /// Braces that are not one of `SLOTS` are part of the path, since real folders have them.
    pub fn of_path(path: PathBuf) -> Self {
        let Some(text) = path.to_str() else { return Self(vec![Part::Text(path.into())]) };
        let mut pieces = text.split('{');
        let first = pieces.next().unwrap_or_default();
        let (mut parts, mut end) = (vec![Part::Text(first.into())], first.len());
        for piece in pieces {
            let is_in_folder = text[end..].contains(is_separator);
            end += 1 + piece.len();
            match piece.split_once('}').and_then(|(inside, rest)| Some((slot(inside)?, rest))) {
                Some(((name, width), rest)) if Self::SLOTS.contains(&name) => {
                    parts.extend([Part::Slot { name: name.into(), width }, Part::Text(rest.into())]);
                }
                Some(((name, _), _)) if !is_in_folder && name.chars().all(unicode_ident::is_xid_continue) => {
                    parts.push(Part::Stray(format!("{{{piece}")));
                }
                _ => parts.push(Part::Text(format!("{{{piece}").into())),
            }
        }
        Self(parts)
    }

    /// Every pair of braces must hold one of `slots`, and a doubled brace stands for itself.
    pub fn parse(mut text: &str, slots: &[&str]) -> Result<Self> {
        let mut parts = Vec::new();
        while let Some(at) = text.find(['{', '}']) {
            let rest = &text[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                parts.push(Part::Text(text[..=at].into()));
                text = &rest[2..];
                continue;
            }
            let Some((inside, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
                refuse!("a brace has no partner: write {{seed}} for a value, and a brace twice for itself");
            };
            let Some((typed, width)) = slot(inside) else {
                refuse!("a width is a number up to {MAX_WIDTH}, as in {{index:05}}, not `{}`", names::brief(inside));
            };
            let exact = slots.iter().position(|name| *name == typed);
            let name = slots[exact.map_or_else(|| names::find("placeholder", typed, slots), Ok)?].into();
            parts.extend([Part::Text(text[..at].into()), Part::Slot { name, width }]);
            text = rest;
        }
        parts.push(Part::Text(text.into()));
        Ok(Self(parts))
    }

    /// Refuses a stray placeholder, so that a later release can give it a meaning.
    pub fn check(&self) -> Result<()> {
        match self.0.iter().find(|part| matches!(part, Part::Stray(_))) {
            Some(Part::Stray(text)) => refuse!(
                "`{}` cannot be filled: a render's name can have {{map}}, {{x}}, {{y}}, {{z}}, {{face}} and {{frame}}, and a batch's more",
                names::brief(text.split_inclusive('}').next().unwrap_or(text))
            ),
            _ => Ok(()),
        }
    }

    pub fn has(&self, slot: &str) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Slot { name, .. } if name == slot))
    }

    /// Fills each placeholder that `value` has a text for.
    pub fn fill(&self, value: impl Fn(&str) -> Option<String>) -> Self {
        let fill = |part: &Part| match part {
            Part::Slot { name, width } => value(name).map(|value| Part::Text(safe(&value, *width).into())),
            _ => None,
        };
        Self(self.0.iter().map(|part| fill(part).unwrap_or_else(|| part.clone())).collect())
    }

    pub fn path(&self) -> PathBuf {
        let mut path = OsString::new();
        for part in &self.0 {
            match part {
                Part::Text(text) => path.push(text),
                Part::Stray(text) => path.push(text),
                Part::Slot { name, width: 0 } => path.push(format!("{{{name}}}")),
                Part::Slot { name, width } => path.push(format!("{{{name}:0{width}}}")),
            }
        }
        path.into()
    }
}
