//! Files that appear whole or not at all.

use std::collections::HashSet;
use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::paths::real_path;
use super::temporary::Temporary;
use crate::error::{Error, Result};

const STAGE_PREFIX: &str = "noisekiln-unfinished-";
/// A temporary file is named after its file, and longer. Few disks take more than 255 bytes, and some only 143.
const LONG_NAME_BYTES: usize = 128;

/// What a format is written to.
pub(crate) trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

/// Writes a file that appears whole or not at all, creating any missing folders.
pub(crate) fn write_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    atomically(path.as_ref(), |file| file.write_all(bytes.as_ref()))
}

/// Creates any missing folders, and replaces the file only once `write` has succeeded.
pub(crate) fn atomically<T>(path: &Path, write: impl FnOnce(&mut dyn Sink) -> io::Result<T>) -> Result<T> {
    // A rename would replace a link itself.
    let file = real_path(path);
    if file.file_name().is_some_and(|name| name.len() > LONG_NAME_BYTES) {
        return write_staged(path, write, |_| Ok(())).map(|(outcome, ())| outcome);
    }
    make_room(&file).and_then(|()| commit(&file, write)).map_err(|error| blame(path, error))
}

/// As `atomically`, by way of a name that `remove_leftovers` knows, since a kill can leave a temporary file, and
/// users' own hidden files must not be taken for one. `inspect` sees the whole file before it takes its place.
pub(crate) fn write_staged<T, U>(
    path: &Path,
    write: impl FnOnce(&mut dyn Sink) -> io::Result<T>,
    inspect: impl FnOnce(&Path) -> io::Result<U>,
) -> Result<(T, U)> {
    let file = real_path(path);
    let stage = file.with_file_name(format!(".{}", stage_name(&file)));
    let attempt = || {
        make_room(&file)?;
        let outcome = (commit(&stage, write)?, inspect(&stage)?);
        // Some shared disks have no permissions to set.
        _ = fs::metadata(&file).and_then(|old| fs::set_permissions(&stage, old.permissions()));
        fs::rename(&stage, &file).map(|()| outcome)
    };
    attempt().inspect_err(|_| _ = fs::remove_file(&stage)).map_err(|error| blame(path, error))
}

/// Removes what a killed `write_staged` left of these files, and of no others: those may be another process's.
pub(crate) fn remove_leftovers(paths: impl Iterator<Item = PathBuf> + Clone) {
    // Finding a real path takes a call to the system for each of its folders, and few files are links.
    let paths = paths.map(|path| if path.is_symlink() { real_path(&path) } else { path });
    let folder = |path: &Path| Path::new(".").join(path.parent().unwrap_or(path));
    let folders: HashSet<_> = paths.clone().map(|path| folder(&path)).collect();
    let entries = folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let found = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let stem = name.trim_start_matches('.').split('.').next().filter(|stem| stem.starts_with(STAGE_PREFIX))?;
        Some(((folder(&entry.path()), stem.to_owned()), entry.path()))
    });
    let found: Vec<_> = found.collect();
    if !found.is_empty() {
        let ours: HashSet<_> = paths.map(|path| (folder(&path), stage_name(&path))).collect();
        found.iter().filter(|(key, _)| ours.contains(key)).for_each(|(_, path)| _ = fs::remove_file(path));
    }
}

/// Of one length, so that it fits wherever the file's own name does.
fn stage_name(path: &Path) -> String {
    let digest = Sha256::digest(path.file_name().unwrap_or_default().as_encoded_bytes());
    format!("{STAGE_PREFIX}{}", super::hex(&digest[..8]))
}

fn make_room(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
        Err(error) if error.kind() == io::ErrorKind::InvalidFilename => return Err(error),
        _ => {}
    }
    fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).map_err(|error| {
        // "File exists" would read as a refusal to overwrite.
        if error.kind() == io::ErrorKind::AlreadyExists { io::ErrorKind::NotADirectory.into() } else { error }
    })
}

fn commit<T>(path: &Path, write: impl FnOnce(&mut dyn Sink) -> io::Result<T>) -> io::Result<T> {
    let mut file = BufWriter::with_capacity(1 << 16, Temporary::open(path)?);
    let outcome = write(&mut file)?;
    file.into_inner()?.commit().map(|()| outcome)
}

/// A failure of the backend comes through the writers wrapped as an I/O error.
fn blame(path: &Path, error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|source| Error::Write { path: path.into(), source })
}
