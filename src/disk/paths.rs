//! The one guard against losing a file. A command declares every path that it will read and write before it renders
//! anything, and two that lead to one file are refused.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::error::{Error, Result, refuse};

const MAX_LINKS: usize = 40;
/// Folders that are remembered at once.
const MOST_REMEMBERED: usize = 4096;

/// The files that one job reads and writes, compared as the file system sees them: through links and `..`, and without
/// letter case where the disk ignores it. It changes nothing on the disk.
#[derive(Debug, Default)]
pub(crate) struct Paths {
    /// By a digest of the real path, since a batch has millions.
    uses: HashMap<u128, Use>,
    /// A file that exists can have names that no reading of a path reveals, as under a bind mount.
    read_files: Vec<(u64, u64)>,
    folders: Mutex<HashMap<PathBuf, Place>>,
}

/// What a job does with a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Use {
    Read,
    /// With a number of the caller's, to tell which of its files this is.
    Write(usize),
    /// It is a folder that must be created for another file.
    Folder,
}

/// Where a path leads.
#[derive(Clone, Debug)]
struct Place {
    /// The deepest folder on the way that exists, by a path with no links.
    folder: PathBuf,
    /// What comes after that.
    rest: Vec<OsString>,
    ignores_case: bool,
}

impl Paths {
    /// A path as a person typed it, with a leading `~` as their home folder. A shell leaves that alone between quotes.
    pub fn typed(path: impl AsRef<Path>) -> PathBuf {
        let at_home = path.as_ref().strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        at_home.unwrap_or_else(|| path.as_ref().into())
    }

    /// Declares a file that is read. Declare these first.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.read_files.extend(fs::metadata(path).ok().as_ref().and_then(file_id));
        self.claim(path, Use::Read).or_else(|earlier| earlier.refuse(path))
    }

    /// Declares a file that is written, and refuses it if it is one that was already declared.
    pub fn write(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.claim(path.as_ref(), Use::Write(0)).or_else(|earlier| earlier.refuse(path.as_ref()))?;
        check_writable(path.as_ref())
    }

    /// The same for a file that may replace only an earlier copy of itself, as one must that the user did not name.
    /// If there is a file there already, `is_ours` says whether it is that. `why` ends "it already exists, and".
    pub fn write_unless_foreign(&mut self, path: &Path, why: &str, is_ours: impl FnOnce(&Path) -> bool) -> Result<()> {
        self.claim(path, Use::Write(usize::MAX)).or_else(|earlier| earlier.refuse(path))?;
        if path.symlink_metadata().is_ok() && !(path.is_file() && is_ours(path)) {
            refuse!("`{}` already exists, and {why}: move it, or choose another name", path.display());
        }
        check_writable(path)
    }

    /// Declares a use, or returns the earlier one that it clashes with.
    pub(crate) fn claim(&mut self, path: &Path, wanted: Use) -> Result<(), Use> {
        let place = self.locate(path);
        let is_read =
            || fs::metadata(path).ok().as_ref().and_then(file_id).is_some_and(|id| self.read_files.contains(&id));
        if wanted != Use::Read && !self.read_files.is_empty() && place.rest.len() == 1 && is_read() {
            return Err(Use::Read);
        }
        let folders = (1..place.rest.len()).map(|depth| (depth, Use::Folder));
        for (depth, wanted) in folders.chain([(place.rest.len(), wanted)]) {
            match self.uses.get(&place.digest(depth)) {
                None => _ = self.uses.insert(place.digest(depth), wanted),
                Some(&earlier) if earlier != wanted || matches!(wanted, Use::Write(_)) => return Err(earlier),
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// How the file at this path was declared, if it was.
    pub(crate) fn find(&self, path: &Path) -> Option<Use> {
        let place = self.locate(path);
        self.uses.get(&place.digest(place.rest.len())).copied()
    }

    fn locate(&self, path: &Path) -> Place {
        let Some((parent, name)) = path.parent().zip(path.file_name()) else { return Place::of(path) };
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if folders.len() > MOST_REMEMBERED {
            folders.clear();
        }
        let mut place = folders.entry(parent.into()).or_insert_with(|| Place::of(parent)).clone();
        if place.rest.is_empty() && place.folder.join(name).is_symlink() {
            return Place::of(path);
        }
        place.rest.push(name.into());
        place
    }
}

impl Use {
    /// The error for a path that clashes with this earlier use.
    pub(crate) fn refuse<T>(self, path: &Path) -> Result<T> {
        let path = path.display();
        match self {
            Self::Read => refuse!("`{path}` would overwrite a file that this command reads: choose another name"),
            Self::Write(_) => {
                refuse!("`{path}` clashes with another file that this command writes: choose another name")
            }
            Self::Folder => refuse!("`{path}` would be both a file and a folder: choose another name"),
        }
    }
}

/// Fails for a path that the system is sure to refuse, so that a command does not stop with half its files written.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let names_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let source = match fs::metadata(path) {
        _ if names_a_folder => ErrorKind::IsADirectory.into(),
        Ok(file) if file.is_dir() => ErrorKind::IsADirectory.into(),
        // No disk takes a longer name, though some report it only as missing.
        _ if path.file_name().is_some_and(|name| name.to_string_lossy().chars().count() > 255) => {
            ErrorKind::InvalidFilename.into()
        }
        Err(error) if matches!(error.kind(), ErrorKind::InvalidFilename | ErrorKind::NotADirectory) => error,
        _ => return Ok(()),
    };
    Err(Error::Write { path: path.into(), source })
}

/// The path of the file itself, with no links in it. The file need not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let (folder, rest) = walk(path);
    rest.iter().fold(folder, |path, name| path.join(name))
}

/// Follows a path as the system would, once its missing folders were created. It returns a [`Place`]'s two parts.
fn walk(path: &Path) -> (PathBuf, Vec<OsString>) {
    let (mut folder, mut rest, mut links) = (PathBuf::new(), Vec::new(), 0);
    let mut ahead = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    loop {
        let mut parts = ahead.components();
        let Some(part) = parts.next() else { return (folder, rest) };
        let mut after = parts.as_path().to_owned();
        match part {
            Component::Prefix(_) | Component::RootDir => folder.push(part),
            Component::CurDir => {}
            Component::ParentDir => _ = rest.pop().is_some() || folder.pop(),
            Component::Normal(name) if !rest.is_empty() => rest.push(name.into()),
            Component::Normal(name) => match fs::read_link(folder.join(name)) {
                Ok(target) if links < MAX_LINKS => (after, links) = (target.join(after), links + 1),
                _ if folder.join(name).is_dir() => folder.push(name),
                _ => rest.push(name.into()),
            },
        }
        ahead = after;
    }
}

impl Place {
    fn of(path: &Path) -> Self {
        let (folder, rest) = walk(path);
        Self { ignores_case: ignores_case(&folder), folder, rest }
    }

    /// Of the folder and the first `depth` names after it.
    fn digest(&self, depth: usize) -> u128 {
        let path = self.rest[..depth].iter().fold(self.folder.clone(), |path, name| path.join(name));
        let digest = match path.to_str() {
            Some(text) if self.ignores_case => Sha256::digest(text.to_lowercase()),
            _ => Sha256::digest(path.as_os_str().as_encoded_bytes()),
        };
        digest[..16].iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
    }
}

/// The device and the inode.
#[cfg(unix)]
fn file_id(file: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn file_id(_: &Metadata) -> Option<(u64, u64)> {
    None
}

/// Asks for one of the folder's files by a name in the other case. Where no folder on that disk has a file to ask
/// for, it is safer to say yes.
fn ignores_case(folder: &Path) -> bool {
    let device = |folder: &Path| Some(file_id(&fs::metadata(folder).ok()?)?.0);
    let ask = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let other = [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter().find(|other| *other != name)?;
        let signs = |file: Metadata| (file.len(), file.modified().ok());
        let own = signs(entry.metadata().ok()?);
        Some(fs::symlink_metadata(entry.path().with_file_name(other)).is_ok_and(|other| signs(other) == own))
    };
    let mut on_that_disk = folder.ancestors().take_while(|outer| device(outer) == device(folder));
    on_that_disk.find_map(|folder| fs::read_dir(folder).ok()?.flatten().take(64).find_map(ask)).unwrap_or(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No disk that ignores case is sure to be at hand, so the folder is remembered as one.
    #[test]
    fn names_that_differ_in_case_clash_only_where_the_disk_ignores_it() {
        for ignores_case in [false, true] {
            let mut paths = Paths::default();
            let place = Place { folder: "/disk".into(), rest: vec!["out".into()], ignores_case };
            paths.folders.get_mut().unwrap().insert("out".into(), place);
            paths.write("out/Été.png").unwrap();
            assert_eq!(paths.write("out/été.PNG").is_err(), ignores_case);
        }
    }

    #[test]
    fn a_folder_is_asked_whether_it_ignores_case() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("name"), "").unwrap();
        assert_eq!(ignores_case(folder.path()), folder.path().join("NAME").exists());
    }
}
