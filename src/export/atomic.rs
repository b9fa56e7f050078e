//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result};

/// Writes a file that appears whole or not at all, creating any missing folders.
pub fn write_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    atomically(path.as_ref(), |file| file.write_all(bytes.as_ref()))
}

/// Creates any missing folders, and replaces the file only once `write` has succeeded.
pub(crate) fn atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).map_err(|error| {
            // "File exists" would read as a refusal to overwrite.
            if error.kind() == io::ErrorKind::AlreadyExists { io::ErrorKind::NotADirectory.into() } else { error }
        })?;
        let mut file = BufWriter::with_capacity(1 << 20, AtomicWriteFile::open(path)?);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    // A failure of the backend comes through the writers wrapped as an I/O error.
    attempt().map_err(|error| error.downcast().unwrap_or_else(|source| Error::Write { path: path.into(), source }))
}
