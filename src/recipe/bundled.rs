//! The recipes in `assets/recipes/`, built in.

macro_rules! bundle {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../assets/recipes/", $name, ".toml")))),+]
    };
    (v1: $($name:literal),+) => {
        &[$((concat!("builtin:", $name, ".v1"), include_str!(concat!("../../assets/recipes/v1/", $name, ".toml")))),+]
    };
}

/// Each one's name and text.
pub(super) const BUNDLED: &[(&str, &str)] = bundle!(
    "mountains",
    "island",
    "cobblestone",
    "cracked-mud",
    "marble",
    "wood",
    "caustics",
    "dissolve",
    "cloud-shape",
    "cloud-detail"
);

/// The same for those whose nodes were others when batch files were of version 1, since such a file can set a node.
pub(super) const WITH_VERSION_1_NODES: &[(&str, &str)] = bundle!(v1: "cobblestone", "cracked-mud", "caustics");

/// What opens a bundled recipe with the nodes that a version 1 batch file knows, if it now has others.
#[cfg(feature = "export")]
pub(crate) fn name_in_version_1(bundled: &str) -> Option<&'static str> {
    WITH_VERSION_1_NODES.iter().map(|(name, _)| *name).find(|name| *name == format!("builtin:{bundled}.v1"))
}
