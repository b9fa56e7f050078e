//! The recipes in `assets/recipes/`, built in.

macro_rules! bundle {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../assets/recipes/", $name, ".toml")))),+]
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
