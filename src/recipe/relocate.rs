//! A recipe's text for a file in another folder, from which the files that it uses have other paths.

use std::path::{Component, Path, PathBuf};

use super::Recipe;
use super::sources::is_path;
use crate::disk::real_path;
use crate::fields::param::Value;

/// The way from a folder to a file. Both are real paths.
fn relative(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    if shared == 0 { file.into() } else { up.chain(file.components().skip(shared)).collect() }
}

fn folder_of(file: &Path) -> PathBuf {
    real_path(&Path::new(".").join(file.parent().unwrap_or(Path::new(""))))
}

/// What the recipe in one file must write to name another file.
pub(super) fn path_between(recipe: &Path, file: &Path) -> String {
    let file = folder_of(file).join(file.file_name().unwrap_or_default());
    relative(&folder_of(recipe), &file).to_string_lossy().replace('\\', "/")
}

impl Recipe {
    /// The file on the disk that a node's key names, if it names one.
    pub(super) fn file_named(&self, key: &str, value: &Value) -> Option<PathBuf> {
        let (Value::Text(text), "file" | "source") = (value, key) else { return None };
        let text = text.trim().replace('\\', "/");
        let is_carried = self.contents().parts.get(text.trim_start_matches("./")).is_some_and(|it| it.path.is_none());
        (key == "file" || is_path(&text) && !is_carried)
            .then(|| folder_of(self.path().unwrap_or(Path::new(""))).join(text))
    }

    /// What that key must be for this recipe to move to a path, if it must change.
    pub(super) fn moved(&self, key: &str, value: &Value, to: &Path) -> Option<String> {
        let (file, own) = (self.file_named(key, value)?, self.path().unwrap_or(Path::new("")));
        (Path::new(value.to_string().trim()).is_relative() && folder_of(own) != folder_of(to))
            .then(|| path_between(to, &file))
    }

    /// Its TOML, as a file at this path must have it.
    pub(crate) fn text_for(&self, path: &Path) -> String {
        let mut builder = self.adapt();
        for ((node, _), given) in self.nodes().zip(&self.contents().given) {
            for (key, moved) in given.iter().filter_map(|(key, value)| Some((*key, self.moved(key, value, path)?))) {
                builder = builder.put(["nodes", node, key].map(str::to_owned).into(), Some(moved.into()));
            }
        }
        builder.text()
    }
}
