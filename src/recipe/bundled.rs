//! The recipes in `assets/recipes/`, built in.

use std::path::Path;

use crate::document::{self, Entry, TextFile};
use crate::error::{Result, refuse};
use crate::names;

/// Before a name, this means the field or the bundled recipe, whatever files there are.
pub(crate) const BUILT_IN_PREFIX: &str = "builtin:";

pub(crate) struct Bundled {
    pub name: &'static str,
    /// The heading that it is listed under.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub group: &'static str,
    pub text: &'static str,
}

macro_rules! bundle {
    (v1: $($name:literal),+) => {
        &[$(Bundled {
            name: concat!("builtin:", $name, ".v1"),
            group: "",
            text: include_str!(concat!("../../assets/recipes/v1/", $name, ".toml")),
        }),+]
    };
    ($($group:literal: $($name:literal),+;)+) => {
        &[$($(Bundled { name: $name, group: $group, text: include_str!(concat!("../../assets/recipes/", $name, ".toml")) }),+),+]
    };
}

pub(crate) const BUNDLED: &[Bundled] = bundle! {
    "Terrain": "alps", "world", "eroded-island", "canyons", "dunes", "mountains", "island", "planet";
    "Materials": "cobblestone", "cracked-mud", "marble", "wood", "brick-wall", "planks", "tiles", "leaves", "pebbles",
        "rusty-metal", "fabric", "bark", "lava";
    "Effects": "caustics", "dissolve", "cloud-shape", "cloud-detail", "fire", "flow";
    "Parts for other recipes": "dirt", "scratches", "polar";
};

/// Those that were otherwise when batch files were of version 1. Such a file can set a node, and must keep its pictures.
pub(super) const IN_VERSION_1: &[Bundled] =
    bundle!(v1: "cobblestone", "island", "cracked-mud", "caustics", "mountains");

/// What opens a bundled recipe as a version 1 batch file knows it, if a job would notice the difference.
#[cfg(feature = "export")]
pub(crate) fn name_in_version_1(bundled: &str, sets_a_node: bool, may_be_3d: bool) -> Option<&'static str> {
    let has_a_new_look = matches!(bundled, "cobblestone" | "island") || bundled == "mountains" && may_be_3d;
    let earlier = IN_VERSION_1.iter().map(|recipe| recipe.name).find(|name| *name == format!("builtin:{bundled}.v1"));
    earlier.filter(|_| sets_a_node || has_a_new_look)
}

/// The recipe in a folder that a built-in name could also mean, as it would be typed. `name` is the registry's spelling.
pub(super) fn namesake(folder: &Path, typed: &str, name: &str) -> Option<String> {
    if typed.starts_with(BUILT_IN_PREFIX) {
        return None;
    }
    // A batch file is often named after its source, and is no recipe.
    let is_recipe = |file: &String| {
        let is_batch = |text: String| {
            let file = TextFile::new(file, text);
            document::parse(&file).is_ok_and(|table| Entry::root(&table, &file).get("job").is_some())
        };
        folder.join(file).is_file() && !document::load(&folder.join(file)).is_ok_and(is_batch)
    };
    let files = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let is_namesake = |file: &String| names::normalise(file) == names::normalise(&format!("{name}.toml"));
    let namesakes = files.filter_map(|file| file.file_name().into_string().ok()).filter(is_namesake);
    namesakes.chain([format!("./{typed}")]).find(is_recipe)
}

pub(super) fn refuse_namesake(folder: &Path, typed: &str, name: &str) -> Result<()> {
    if let Some(file) = namesake(folder, typed, name) {
        refuse!(
            "`{typed}` could mean two things: write `{file}` for your file, or `{BUILT_IN_PREFIX}{typed}` for the built-in one"
        );
    }
    Ok(())
}
