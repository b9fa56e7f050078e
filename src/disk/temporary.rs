//! A file that takes its name only when it is committed, and is removed if it is dropped before that.

#[cfg(target_os = "linux")]
pub(super) use atomic_write_file::AtomicWriteFile as Temporary;

#[cfg(not(target_os = "linux"))]
pub(super) use self::named::Temporary;

/// Only Linux has unnamed files. The crate that makes those also insists on a full sync, which macOS refuses on a share.
#[cfg(any(test, not(target_os = "linux")))]
mod named {
    use std::fs::{self, File};
    use std::hash::{BuildHasher, RandomState};
    use std::io::{self, Seek, SeekFrom, Write};
    use std::path::{Path, PathBuf};

    pub struct Temporary {
        // It comes first so that it is closed first: Windows may not remove an open file.
        file: File,
        hidden: Removed,
        path: PathBuf,
    }

    /// A path that is removed when this is dropped.
    struct Removed(PathBuf);

    impl Drop for Removed {
        fn drop(&mut self) {
            _ = fs::remove_file(&self.0);
        }
    }

    impl Temporary {
        pub fn open(path: &Path) -> io::Result<Self> {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let hidden = path.with_file_name(format!(".{name}.{:08x}", RandomState::new().hash_one(0) as u32));
            let file = File::create_new(&hidden)?;
            // Some shared disks have no permissions to set.
            _ = fs::metadata(path).and_then(|old| file.set_permissions(old.permissions()));
            Ok(Self { file, hidden: Removed(hidden), path: path.into() })
        }

        pub fn commit(self) -> io::Result<()> {
            let Self { file, hidden, path } = self;
            sync(file)?;
            fs::rename(&hidden.0, path)
        }
    }

    fn sync(file: File) -> io::Result<()> {
        let outcome = file.sync_all();
        // That is F_FULLFSYNC, which an SMB share does not have.
        #[cfg(target_os = "macos")]
        if let Err(error) = &outcome {
            use rustix::io::Errno;
            if matches!(
                Errno::from_io_error(error),
                Some(Errno::NOTSUP | Errno::OPNOTSUPP | Errno::NOTTY | Errno::INVAL)
            ) {
                return Ok(rustix::fs::fsync(&file)?);
            }
        }
        outcome
    }

    impl Write for Temporary {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.file.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            self.file.flush()
        }
    }

    impl Seek for Temporary {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.file.seek(to)
        }
    }

    #[test]
    fn the_old_file_stays_until_the_commit_and_nothing_is_left_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        fs::write(&path, "old").unwrap();
        let [mut dropped, mut kept] = [0, 1].map(|_| Temporary::open(&path).unwrap());
        [&mut dropped, &mut kept].into_iter().for_each(|file| file.write_all(b"new").unwrap());
        drop(dropped);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        kept.commit().unwrap();
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"new".into(), 1));
    }
}
