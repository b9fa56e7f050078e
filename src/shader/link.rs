//! Makes one module of many pieces of WGSL, which has no namespaces: gives a piece's names a prefix, and drops what
//! nothing uses. Like `specialise.rs`, it goes by the layout of the files in `shaders/`: only a declaration, or its
//! closing bracket, starts in the first column.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The text's declarations, without comments, each with the name that it declares.
fn declarations(text: &str) -> Vec<(String, String)> {
    let mut found: Vec<(String, String)> = Vec::new();
    for line in
        text.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end()).filter(|line| !line.is_empty())
    {
        let starts = !line.starts_with([' ', '}', ')']);
        if starts && found.last().is_none_or(|(name, _)| !name.is_empty()) {
            found.push(Default::default());
        }
        let (name, body) = found.last_mut().expect("the text starts with a declaration");
        if starts {
            *name = declared(line).unwrap_or_default().into();
        }
        body.extend([line, "\n"]);
    }
    found
}

fn declared(line: &str) -> Option<&str> {
    let mut words = words(line).map(|span| &line[span]);
    let keyword = words.find(|word| ["fn", "struct", "const", "alias", "var"].contains(word))?;
    if keyword == "var" { line.split(':').next()?.split(' ').next_back() } else { words.next() }
}

/// The identifiers, other than members and attributes.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut end = 0;
    let runs = text.as_bytes().chunk_by(move |&a, &b| is_part(a) == is_part(b)).map(move |run| {
        end += run.len();
        end - run.len()..end
    });
    runs.filter(move |span| {
        let first = text.as_bytes()[span.start];
        is_part(first) && !first.is_ascii_digit() && !text[..span.start].ends_with(['.', '@'])
    })
}

/// The identifiers of a declaration that could name another.
fn references(body: &str) -> impl Iterator<Item = Range<usize>> {
    words(body).filter(|span| !(body.starts_with("struct") && body[span.end..].starts_with(':')))
}

/// The text with every name that it declares changed by `rename`.
pub(super) fn renamed(text: &str, rename: impl Fn(&str) -> String) -> String {
    let declarations = declarations(text);
    let names: HashSet<_> = declarations.iter().map(|(name, _)| name.as_str()).collect();
    let mut out = String::with_capacity(text.len());
    for (_, body) in &declarations {
        out += &replaced(body, references(body).filter(|span| names.contains(&body[span.clone()])), &rename);
        out += if body.ends_with("}\n") { "\n" } else { "" };
    }
    out
}

/// The declarations that the roots need.
pub(super) fn needed_by(text: &str, roots: &[&str]) -> String {
    let declarations = declarations(text);
    let mut unused: HashMap<_, _> = declarations.iter().map(|(name, body)| (name.as_str(), body.as_str())).collect();
    let mut wanted = roots.to_vec();
    while let Some(name) = wanted.pop() {
        wanted.extend(unused.remove(name).into_iter().flat_map(|body| references(body).map(|span| &body[span])));
    }
    let needed = declarations.iter().filter(|(name, _)| !unused.contains_key(name.as_str()));
    needed.flat_map(|(_, body)| [body.as_str(), if body.ends_with("}\n") { "\n" } else { "" }]).collect()
}

/// Any text, with each identifier other than a member replaced.
#[cfg(feature = "translate")]
pub(super) fn with_words(text: &str, replace: impl Fn(&str) -> String) -> String {
    replaced(text, words(text), replace)
}

fn replaced(text: &str, spans: impl Iterator<Item = Range<usize>>, replace: impl Fn(&str) -> String) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for span in spans {
        out.extend([&text[copied..span.start], &replace(&text[span.clone()])]);
        copied = span.end;
    }
    out + &text[copied..]
}
