//! Finds the recipes that a recipe uses: among those that it carries in `[files]`, the bundled ones, or the disk's files. It
//! reads its images too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundled::{BUILT_IN_PREFIX, BUNDLED, refuse_namesake};
use crate::document::{self, Checked, Entry, TextFile, fault};
use crate::error::{Result, refuse};
use crate::names::{self, brief};
use crate::raster::Picture;

/// Recipes inside each other.
const MAX_DEPTH: usize = 16;
/// `recipe` nodes in all, and the text that they read, counting every use.
const MAX_USES: usize = 1024;
const MAX_BYTES: usize = 8 << 20;
/// The values of all a recipe's images. Past this, no further one is read.
const MAX_PICTURE_VALUES: usize = 1 << 30;

/// A recipe that another uses.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub text: Arc<str>,
    /// The file that it was read from, if any.
    pub path: Option<PathBuf>,
}

/// By `builtin:NAME`, or by the path from the outermost recipe's folder. What an inner recipe carries counts as in a folder
/// of that recipe's name, so that it stands in for nobody else's file.
pub(crate) type Parts = BTreeMap<String, Part>;

/// By the path from the outermost recipe's folder, and the bits of any no-data value.
pub(crate) type Pictures = BTreeMap<(String, Option<u64>), Arc<Picture>>;

/// Image files that a program has in memory, by the names that nodes give them.
pub(super) type HeldImages = Arc<BTreeMap<String, Vec<u8>>>;

#[derive(Default)]
pub(super) struct Sources {
    held: HeldImages,
    /// The outermost recipe's. With none, no file is read.
    folder: Option<PathBuf>,
    /// What is carried, or has been read before.
    known: Parts,
    pub used: Parts,
    known_pictures: Pictures,
    pub pictures: Pictures,
    /// The recipes that are being read, outermost first: each one's key, and what tells it from others.
    open: Vec<(String, PathBuf)>,
    uses: usize,
    bytes: usize,
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Whether a `source` is a file's path, and not a bundled recipe's name.
pub(super) fn is_path(source: &str) -> bool {
    !source.starts_with(BUILT_IN_PREFIX) && source.contains(['.', '/', '\\'])
}

impl Sources {
    /// `path` is the outermost recipe's, if it has one.
    pub fn new(path: Option<&Path>, reads_files: bool, known: Parts, known_pictures: Pictures) -> Self {
        let folder = reads_files.then(|| path.and_then(Path::parent).unwrap_or(Path::new("")).into());
        Self {
            folder,
            known,
            known_pictures,
            open: vec![(String::new(), path.map(identity).unwrap_or_default())],
            ..Self::default()
        }
    }

    pub fn holding(self, held: HeldImages) -> Self {
        Self { held, ..self }
    }

    /// A path in the recipe that is so deep, as a key.
    fn key_of(&self, path: &str, depth: usize) -> String {
        let (path, (own, _)) = (path.replace('\\', "/"), &self.open[depth]);
        let folder = own.rfind('/').filter(|_| !Path::new(&path).has_root()).map_or("", |end| &own[..=end]);
        format!("{folder}{}", path.trim_start_matches("./"))
    }

    /// The key of an entry in the `[files]` of the recipe that is so deep.
    fn carried_key(&self, name: &str, depth: usize) -> String {
        let name = name.replace('\\', "/");
        format!("{}{}{}", self.open[depth].0, if depth == 0 { "" } else { "/" }, name.trim_start_matches("./"))
    }

    /// Takes in the `[files]` of the recipe that is being read.
    pub fn carry(&mut self, files: &[Entry]) -> Checked<()> {
        for file in files {
            let part = Part { text: file.text()?.into(), path: None };
            self.known.insert(self.carried_key(&file.key, self.open.len() - 1), part);
        }
        Ok(())
    }

    fn look_up(&self, key: String) -> Option<(String, Part)> {
        self.known.get(&key).map(|part| (key, part.clone()))
    }

    fn find_bundled(&self, source: &str, depth: usize) -> Result<(String, Part)> {
        let bare = source.strip_prefix(BUILT_IN_PREFIX).unwrap_or(source);
        let key = format!("{BUILT_IN_PREFIX}{}", names::normalise(bare).replace('_', "-"));
        if let Some(carried) = (0..=depth).rev().find_map(|depth| self.look_up(self.carried_key(&key, depth))) {
            return Ok(carried);
        }
        let bundled: Vec<_> = BUNDLED.iter().map(|recipe| recipe.name).collect();
        let found = &BUNDLED[names::find("bundled recipe", bare, &bundled)?];
        if let Some(folder) = &self.folder {
            refuse_namesake(&folder.join(self.key_of("", depth)), source, found.name)?;
        }
        Ok((key, Part { text: found.text.into(), path: None }))
    }

    fn find_file(&self, source: &str, depth: usize) -> Result<(String, Part)> {
        let key = self.key_of(source, depth);
        match (self.look_up(self.carried_key(source, depth)).or_else(|| self.look_up(key.clone())), &self.folder) {
            (Some(known), _) => Ok(known),
            _ if [".png", ".exr"].iter().any(|image| source.to_lowercase().ends_with(image)) => {
                refuse!(
                    "a source is a recipe's TOML file: `noisekiln new {}` copies out the one in an image",
                    brief(source)
                )
            }
            (None, Some(folder)) => {
                let path = folder.join(&key);
                Ok((key, Part { text: document::load(&path)?.into(), path: Some(path) }))
            }
            (None, None) => refuse!(
                "`{}` is not among this recipe's [files], and a recipe from an image or a string reads no others",
                brief(&key)
            ),
        }
    }

    /// `depth` is that of the recipe that names it.
    fn find(&self, source: &str, depth: usize) -> Result<(String, Part)> {
        let with_extension =
            self.folder.as_ref().map(|folder| folder.join(self.key_of(&format!("{source}.toml"), depth)));
        let found = if is_path(source) { self.find_file(source, depth) } else { self.find_bundled(source, depth) };
        let is_bundled = BUNDLED.iter().any(|recipe| names::normalise(recipe.name) == names::normalise(source));
        if found.is_err() && !is_bundled && with_extension.is_some_and(|file| file.is_file()) {
            refuse!("there is no recipe `{0}`; did you mean `{0}.toml`?", brief(source));
        }
        found
    }

    /// Starts on the recipe that a `source` names.
    pub fn open(&mut self, source: &Entry) -> Checked<Arc<TextFile>> {
        let depth = source.written_at_depth.unwrap_or(self.open.len() - 1);
        let (key, part) = source.blame(self.find(source.text()?.trim(), depth))?;
        let identity = part.path.as_deref().map_or_else(|| key.as_str().into(), identity);
        let name = part.path.as_ref().map_or(key.clone(), |path| path.to_string_lossy().into());
        (self.uses, self.bytes) = (self.uses + 1, self.bytes + part.text.len());
        if self.open.iter().any(|(_, open)| *open == identity) {
            fault!(source.span, "a recipe cannot use itself, and this leads back to `{}`", brief(&name));
        }
        if self.open.len() > MAX_DEPTH {
            fault!(source.span, "recipes can be at most {MAX_DEPTH} deep inside each other");
        }
        if self.uses > MAX_USES || self.bytes > MAX_BYTES {
            fault!(source.span, "a recipe can use others at most {MAX_USES} times in all, and 8 MiB of their text");
        }
        let file = TextFile { name, text: part.text.to_string(), used_at: source.span.clone() };
        self.known.insert(key.clone(), part.clone());
        self.used.insert(key.clone(), part);
        self.open.push((key, identity));
        Ok(file.into())
    }

    /// The image that a `file` names.
    pub fn picture(&mut self, file: &Entry, no_data: Option<f64>) -> Checked<Arc<Picture>> {
        let name = self.key_of(file.text()?.trim(), file.written_at_depth.unwrap_or(self.open.len() - 1));
        let (path, bytes) = (self.folder.as_ref().map(|folder| folder.join(&name)), self.held.get(&name));
        if path.is_none() && bytes.is_none() {
            fault!(
                file.span,
                "this recipe needs the file `{}`, and a recipe from an image or a string reads none: save it beside that \
                 file, as `noisekiln new` does, and open it from there",
                brief(&name)
            );
        }
        let key = (name, no_data.map(f64::to_bits));
        if !self.known_pictures.contains_key(&key) {
            let channels = self.pictures.values().flat_map(|picture| &picture.raster().0);
            if channels.map(|channel| channel.values.len()).sum::<usize>() > MAX_PICTURE_VALUES {
                fault!(file.span, "a recipe's images can have at most 2^30 values between them");
            }
            let picture = match bytes {
                Some(bytes) => Picture::of_bytes(&key.0, bytes, no_data),
                None => Picture::load(&path.unwrap_or_default(), no_data),
            };
            self.known_pictures.insert(key.clone(), file.blame(picture)?.into());
        }
        let picture = Arc::clone(&self.known_pictures[&key]);
        Ok(Arc::clone(self.pictures.entry(key).or_insert(picture)))
    }

    /// Goes back to the recipe that named the last one to be opened.
    pub fn close(&mut self) {
        self.open.pop();
    }
}
