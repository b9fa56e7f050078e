//! From a name or a path to a recipe.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::bundled::{BUILT_IN_PREFIX, BUNDLED, IN_VERSION_1, namesake};
use super::migrate::read_any_version;
use super::nodes::field_types;
use super::{Recipe, RecipeBuilder};
use crate::document;
use crate::error::{Error, Result, refuse};
use crate::names;

/// The name of the field or bundled recipe that a text means, as the registry spells it.
pub(crate) fn built_in_name(typed: &str) -> Result<&'static str> {
    let known: Vec<_> = field_types().map(|info| info.name).chain(Recipe::bundled()).collect();
    Ok(known[names::find("field or recipe", typed.strip_prefix(BUILT_IN_PREFIX).unwrap_or(typed), &known)?])
}

impl Recipe {
    /// The field or [bundled](Self::bundled) recipe of this name or, if there is none, the file at this path.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        Self::open_from(Path::new(""), name.as_ref())
    }

    /// As [`open`](Self::open), for a name that a person typed. `marble` is refused if there is a `marble.toml`, since it
    /// could mean either, and `builtin:marble` is then the bundled one.
    #[cfg(feature = "cli")]
    pub(crate) fn open_typed(name: impl AsRef<Path>) -> Result<Self> {
        Self::open_typed_from(Path::new(""), name.as_ref())
    }

    /// A path starts from `folder`.
    #[cfg(feature = "export")]
    pub(crate) fn open_typed_from(folder: &Path, name: &Path) -> Result<Self> {
        let typed = name.to_string_lossy();
        if let Ok(built_in) = built_in_name(&typed) {
            super::bundled::refuse_namesake(folder, &typed, built_in)?;
        }
        Self::open_from(folder, name)
    }

    fn open_from(folder: &Path, name: &Path) -> Result<Self> {
        let (path, text) = (folder.join(name), name.to_string_lossy());
        let built_in = built_in_name(&text);
        let wanted = built_in.as_deref().unwrap_or(&text);
        if let Some(bundled) = BUNDLED.iter().chain(IN_VERSION_1).find(|bundled| bundled.name == wanted) {
            return RecipeBuilder::new(bundled.name, bundled.text.into()).built_in(true).build();
        }
        match built_in {
            Ok(name) => RecipeBuilder::of_field(name).build(),
            Err(_) if path.is_file() || text.contains(['.', '/', '\\']) => Self::load(path),
            Err(_) if path.with_extension("toml").is_file() => {
                refuse!("unknown field or recipe `{text}`; did you mean `{text}.toml`?")
            }
            Err(unknown) => Err(unknown),
        }
    }

    /// Reads a TOML file of up to 1 MiB or, with the `export` feature, the recipe that a PNG or EXR file carries.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let of_text = |text| RecipeBuilder::of_file(path, text);
        #[cfg(feature = "export")]
        if let Some(text) = super::embedded::text_in(path)? {
            let (text, is_built_in) = super::embed::unmarked(&text);
            return read_any_version(of_text(text.into()).built_in(is_built_in).reading_no_files());
        }
        read_any_version(of_text(document::load(path)?))
    }

    /// Reads TOML as if it were the file at a path; with none, it can use no file on the disk. `images` are the contents of
    /// image files that are held in memory, each under the name that an `image` node's `file` gives it.
    pub fn from_text(
        text: &str,
        path: Option<&Path>,
        images: impl IntoIterator<Item = (String, Vec<u8>)>,
    ) -> Result<Self> {
        document::check_len(text.len())?;
        let mut builder = match path {
            Some(path) => RecipeBuilder::of_file(path, text.into()),
            None => RecipeBuilder::new("recipe", text.into()).reading_no_files(),
        };
        builder.held_images = Arc::new(images.into_iter().collect());
        read_any_version(builder)
    }

    /// The text that an image carries, unchecked, if the path is that of such an image.
    #[cfg(feature = "cli")]
    pub(crate) fn carried_text(path: &Path) -> Option<String> {
        Some(super::embed::unmarked(&super::embedded::text_in(path).ok()??).0.into())
    }

    /// The file that it was read from, if any.
    pub fn path(&self) -> Option<&Path> {
        self.0.source.path.as_deref()
    }

    /// That file, and those of the recipes and images that it uses.
    #[cfg(feature = "export")]
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        let parts = self.contents().parts.values().filter_map(|part| part.path.as_deref());
        self.path()
            .into_iter()
            .chain(parts)
            .chain(self.contents().pictures.values().filter_map(|it| it.path.as_deref()))
    }

    /// What [`open_typed`](Self::open_typed) needs to be given, in the current folder, to open it again.
    pub(crate) fn typed_name(&self) -> PathBuf {
        let is_ambiguous = self.path().is_none()
            && built_in_name(self.name()).is_ok_and(|name| namesake(Path::new(""), self.name(), name).is_some());
        format!("{}{}", if is_ambiguous { BUILT_IN_PREFIX } else { "" }, self.name()).into()
    }
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_text(text, None, [])
    }
}
