//! The crate's imports, read from its sources and held to the table of layers in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::run::tree;

/// A module's names from the crate's root down.
type Module = Vec<String>;

/// Each module's code, without comments.
struct Sources(BTreeMap<Module, String>);

/// The paths that some text starts with: one, or for `a::{b, c::d}` several. The second result is the text after them.
fn paths(text: &str) -> (Vec<Module>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let (some, after) = paths(rest);
            all.extend(some);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return (all, &rest.trim_start()[1..]);
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let (inner, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), paths);
    (inner.into_iter().map(|inner| [vec![name.to_owned()], inner].concat()).collect(), rest)
}

impl Sources {
    fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let module = |path: &str| {
            let names = path.trim_end_matches(".rs").split(['/', '\\']);
            names.filter(|name| !["mod", "lib"].contains(name)).map(str::to_owned).collect()
        };
        let code =
            |text: &str| text.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n");
        Self(files.into_iter().map(|(path, text)| (module(&path), code(&text))).collect())
    }

    /// Every path in the code that starts from the crate's root or from a parent, made absolute.
    fn mentions(from: &Module, code: &str) -> Vec<Module> {
        let starts = ["crate::", "super::", "self::"].into_iter().flat_map(|start| code.match_indices(start));
        let starts = starts.filter(|(at, _)| !code[..*at].ends_with(|c: char| c.is_alphanumeric() || c == ':'));
        let absolute = |path: Module| {
            path.into_iter().fold(from.clone(), |mut module, name| {
                match &*name {
                    "crate" => module.clear(),
                    "super" => _ = module.pop(),
                    "self" => {}
                    _ => module.push(name),
                }
                module
            })
        };
        starts.flat_map(|(at, _)| paths(&code[at..]).0).map(absolute).collect()
    }

    /// The module that defines what a path names, looking through a folder's re-exports.
    fn home(&self, path: &[String]) -> Module {
        let len = (0..=path.len()).rev().find(|&len| self.0.contains_key(&path[..len])).unwrap();
        let module = path[..len].to_vec();
        let uses = self.0[&module].split("use ").skip(1).filter(|item| item.starts_with("self::"));
        let mut imported = uses.flat_map(|item| Self::mentions(&module, item.split(';').next().unwrap()));
        imported
            .find(|inner| inner.len() > len + 1 && inner.last() == path.get(len))
            .map_or(module, |inner| self.home(&inner))
    }

    /// Each breach of the rules. `layers` has the top-level modules of each layer, the highest first.
    fn faults(&self, layers: &[Vec<String>]) -> BTreeSet<String> {
        let (mut faults, mut uses) = (BTreeSet::new(), BTreeMap::<Module, BTreeSet<Module>>::new());
        let layer = |module: &Module| layers.iter().position(|layer| layer.contains(&module[0]));
        for (from, code) in self.0.iter().filter(|(from, _)| !from.is_empty()) {
            let name = from.join("::");
            faults.extend(layer(from).is_none().then(|| format!("{} is in no layer", from[0])));
            // In a file's own tests, `super` is the file. Tests may use any layer, but not `lib.rs`.
            let (code, tests) = code.split_once("\nmod tests {").unwrap_or((code, ""));
            let in_tests = Self::mentions(&[from.clone(), vec!["tests".into()]].concat(), tests);
            for path in Self::mentions(from, code).into_iter().chain(in_tests) {
                let is_through_lib = !self.0.contains_key(&path[..1]) && !["cli", "preview"].contains(&&*from[0]);
                faults.extend(is_through_lib.then(|| format!("{name} takes {} from lib.rs", path[0])));
            }
            let code = if from.contains(&"tests".into()) { "" } else { code };
            for to in Self::mentions(from, code).iter().map(|path| self.home(path)).filter(|to| !to.is_empty()) {
                faults.extend((layer(&to) < layer(from)).then(|| format!("{name} imports upward, from {}", to[0])));
                if let Some(depth) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    uses.entry(from[..=depth].to_vec()).or_default().insert(to[..=depth].to_vec());
                }
            }
        }
        for start in uses.keys() {
            let (mut reached, mut unseen) = (BTreeSet::new(), vec![start]);
            while let Some(module) = unseen.pop() {
                unseen.extend(uses.get(module).into_iter().flatten().filter(|next| reached.insert(*next)));
            }
            faults.extend(reached.contains(start).then(|| format!("{} is in a ring of imports", start.join("::"))));
        }
        faults
    }
}

#[test]
fn imports_point_down_and_form_no_ring() {
    let rows = include_str!("../../docs/architecture.md").lines().filter(|line| line.starts_with("| `src/"));
    let modules = |row: &str| {
        let paths = row.split('|').nth(1).unwrap().split("`src/").skip(1);
        paths.map(|path| path.split(['/', '.']).next().unwrap().to_owned()).collect()
    };
    let files = tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).into_iter();
    let sources =
        Sources::new(files.map(|(path, bytes)| (path.display().to_string(), String::from_utf8(bytes).unwrap())));
    let faults = sources.faults(&rows.map(modules).collect::<Vec<_>>());
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_kind_of_breach_is_found() {
    let sources = Sources::new(
        [
            ("lib.rs", "pub use high::Thing;"),
            ("high.rs", "use crate::low::A; // crate::Thing"),
            ("low/mod.rs", "pub use self::a::A;"),
            ("low/a.rs", "use crate::{Thing, low::b::{self, B}};"),
            ("low/b.rs", "fn f(_: super::A) { crate::high::g() }"),
            ("low/c.rs", "use super::b::B;\nmod tests {\nuse crate::high::g; }"),
            ("stray.rs", ""),
        ]
        .map(|(path, text)| (path.into(), text.into())),
    );
    let expected = [
        "high is in a ring of imports",
        "low is in a ring of imports",
        "low::a is in a ring of imports",
        "low::a takes Thing from lib.rs",
        "low::b imports upward, from high",
        "low::b is in a ring of imports",
        "stray is in no layer",
    ];
    assert_eq!(Vec::from_iter(sources.faults(&[vec!["high".into()], vec!["low".into()]])), expected);
}
