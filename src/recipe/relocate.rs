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

impl Recipe {
    /// Its TOML, as a file at this path must have it.
    pub(crate) fn text_for(&self, path: &Path) -> String {
        let folder = |file: &Path| real_path(&Path::new(".").join(file.parent().unwrap_or(Path::new(""))));
        let (old, new) = (folder(self.path().unwrap_or(Path::new(""))), folder(path));
        let mut builder = self.adapt();
        let keys = self.nodes().flat_map(|(node, _)| [(node, "source"), (node, "file")]);
        for (node, key) in keys.filter(|_| old != new) {
            let Some(Value::Text(source)) = self.get(node, key) else { continue };
            let source = source.trim().replace('\\', "/");
            let is_read =
                self.contents().parts.get(source.trim_start_matches("./")).is_some_and(|it| it.path.is_some());
            if (key == "file" || is_path(&source) && is_read) && Path::new(&source).is_relative() {
                let file = old.join(source);
                let moved = relative(&new, &folder(&file).join(file.file_name().unwrap_or_default()));
                let moved = moved.to_string_lossy().replace('\\', "/");
                builder = builder.put(["nodes", node, key].map(str::to_owned).into(), Some(moved.into()));
            }
        }
        builder.text()
    }
}
