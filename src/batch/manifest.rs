//! The record of what is done: a line of JSON for each file. Lines are added as files appear, so that a killed run
//! keeps its work, and a run that ends puts them in order.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::setting::JobSetting;
use super::tasks::Task;
use super::{Batch, folder_of};
use crate::disk::{hex, remove_leftovers, write_staged};
use crate::error::{Error, Result, refuse};

const VERSION: u64 = 1;
/// Raise this with every change to what any plan gives, or to how a file is encoded. Files of another revision are
/// redone, so a batch never mixes results from before and after a correction.
pub(super) const REVISION: u64 = 2;
const MAX_LINE_BYTES: u64 = 1 << 24;

#[derive(Clone)]
pub(super) struct Line {
    pub text: String,
    pub key: String,
    pub revision: u64,
    pub checksum: Checksum,
}

#[derive(Clone, PartialEq)]
pub(super) struct Checksum {
    bytes: u64,
    sha256: String,
}

pub(super) struct Manifest {
    path: PathBuf,
    /// By the task's place in the batch.
    pub lines: BTreeMap<usize, Line>,
    /// From the manifests of runs that were split another way.
    pub others: BTreeMap<usize, Vec<Line>>,
}

fn name_of(batch: &Batch) -> String {
    batch.path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Checksum {
    pub fn of(path: &Path) -> io::Result<Self> {
        let (mut file, mut hash, mut bytes) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new(), 0);
        while let read @ [_, ..] = file.fill_buf()? {
            let len = read.len();
            hash.update(read);
            file.consume(len);
            bytes += len as u64;
        }
        Ok(Self { bytes, sha256: hex(&hash.finalize()) })
    }
}

impl Line {
    /// `found` has the keys that only checking and rendering the file find out.
    pub fn new(batch: &Batch, task: &Task, found: Value, key: String, checksum: Checksum) -> Self {
        let job = &batch.jobs[task.job];
        let settings = job.settings(task.render);
        let table = |is_parameter: bool| -> Value {
            let typed = |text: &str| {
                serde_json::from_str(text)
                    .or_else(|_| serde_json::from_str(&format!("[{text}]")))
                    .unwrap_or(json!(text))
            };
            // An option stays text: `size` may be 8 or 8x4, and an origin has more digits than a float.
            let entry = |JobSetting { name, text, .. }: &JobSetting| {
                (name.clone(), if is_parameter { typed(text) } else { json!(text) })
            };
            settings.iter().filter(|setting| setting.is_parameter == is_parameter).map(entry).collect()
        };
        let mut line = json!({
            "version": VERSION,
            "file": task.file,
            "batch": name_of(batch),
            "job": task.job + 1,
            "index": job.index(task.render),
            "source": job.source,
            "seed": job.seed(settings.iter()),
            "parameters": table(true),
            "options": table(false),
        });
        let last = json!({ "bytes": checksum.bytes, "sha256": checksum.sha256, "revision": REVISION, "key": key });
        [found, last]
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .for_each(|(name, value)| line[name] = value.clone());
        Self { text: line.to_string(), key, revision: REVISION, checksum }
    }

    /// Its file, too.
    fn parse(value: &Value) -> Option<(&str, Self)> {
        let checksum = Checksum { bytes: value["bytes"].as_u64()?, sha256: value["sha256"].as_str()?.into() };
        let (key, revision) = (value["key"].as_str()?.into(), value["revision"].as_u64().unwrap_or(1));
        Some((value["file"].as_str()?, Self { text: value.to_string(), key, revision, checksum }))
    }
}

/// Hands on each line whose file is in the batch. A line that a crash tore is passed over.
fn read_lines(batch: &Batch, path: &Path, mut take: impl FnMut(usize, Line)) -> Result<()> {
    let unreadable = |source| Error::Read { path: path.into(), source };
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        _ if !path.is_file() => refuse!("`{}` is not a file: give --manifest another name", path.display()),
        opened => BufReader::new(opened.map_err(unreadable)?),
    };
    let (mut bytes, mut is_ours) = (Vec::new(), false);
    while file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
        let value: Value = serde_json::from_slice(text).unwrap_or_default();
        let (start, torn) = (format!("{{\"version\":{VERSION},\"file\":"), text.trim_ascii());
        let is_torn = value.is_null() && torn.iter().zip(start.bytes()).all(|(byte, ours)| [ours, 0].contains(byte));
        match (value["version"].as_u64(), Line::parse(&value)) {
            (Some(version), _) if version > VERSION => {
                refuse!(
                    "`{}` is a version {version} manifest, from a newer noisekiln: upgrade noisekiln",
                    path.display()
                )
            }
            (Some(_), Some(_)) if batch.manifest.is_some() && value["batch"] != name_of(batch) => refuse!(
                "`{}` is the manifest of {}, and will not be overwritten: give --manifest another name",
                path.display(),
                value["batch"]
            ),
            (Some(_), Some((file, line))) => {
                is_ours = true;
                batch.tasks.find(file).into_iter().for_each(|task| take(task, line.clone()));
            }
            _ if is_ours || is_torn => {}
            _ => refuse!(
                "`{}` is not a manifest, and will not be overwritten: give --manifest another name",
                path.display()
            ),
        }
        bytes.clear();
    }
    Ok(())
}

/// Only `.toml` is dropped from the batch file's name, so that `a.toml` and `a.old` share no manifest.
fn beside(batch_file: &Path, extension: &str) -> PathBuf {
    match batch_file.extension() {
        Some(own) if own == "toml" => batch_file.with_extension(extension),
        _ => batch_file.with_added_extension(extension),
    }
}

impl Manifest {
    pub fn path(batch: &Batch) -> PathBuf {
        let shard = batch.shard.map_or(String::new(), |(k, n)| format!(".{k}-of-{n}"));
        batch.manifest.clone().unwrap_or_else(|| beside(&batch.path, &format!("manifest{shard}.jsonl")))
    }

    pub fn read(batch: &Batch) -> Result<Self> {
        let mut manifest = Self { path: Self::path(batch), lines: BTreeMap::new(), others: BTreeMap::new() };
        if let Some(earlier) = batch.tasks.paths.find(&manifest.path).filter(|_| batch.manifest.is_none()) {
            return earlier.refuse(&manifest.path);
        }
        read_lines(batch, &manifest.path, |task, line| _ = manifest.lines.insert(task, line))?;
        let stem = beside(&batch.path, "manifest.").file_name().unwrap_or_default().to_string_lossy().into_owned();
        let same_split = batch.shard.map_or(format!("{stem}jsonl"), |(_, n)| format!("-of-{n}.jsonl"));
        let is_other = |name: &str| name.starts_with(&stem) && name.ends_with(".jsonl") && !name.ends_with(&same_split);
        for entry in fs::read_dir(Path::new(".").join(folder_of(&batch.path))).into_iter().flatten().flatten() {
            if batch.manifest.is_none() && is_other(&entry.file_name().to_string_lossy()) {
                // They only save work.
                _ = read_lines(batch, &entry.path(), |task, line| manifest.others.entry(task).or_default().push(line));
            }
        }
        Ok(manifest)
    }

    /// Puts the lines in the batch's order, one for each file.
    pub fn rewrite(&self, journal: Journal) -> Result<()> {
        // Windows cannot replace a file that is open. Elsewhere the lock is kept to the end.
        let _held = (!cfg!(windows)).then_some(journal);
        remove_leftovers(std::iter::once(self.path.clone()));
        write_staged(
            &self.path,
            |sink| self.lines.values().try_for_each(|line| writeln!(sink, "{}", line.text)),
            |_| Ok(()),
        )
        .map(drop)
    }

    /// Opens the file to add to, and keeps other runs from it.
    pub fn open(&self) -> Result<Journal> {
        let open = || {
            fs::create_dir_all(folder_of(&self.path))?;
            let in_use = || io::Error::other("another run is using it; give each shard a manifest of its own");
            let mut file =
                open_alone(File::options().create(true).read(true).append(true), &self.path)?.ok_or_else(in_use)?;
            // A torn line must not swallow the next.
            let mut last = [b'\n'];
            _ = io::Seek::seek(&mut file, io::SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
            if last == [b'\n'] { Ok(file) } else { file.write_all(b"\n").map(|()| file) }
        };
        let file = open().map_err(|source| Error::Write { path: self.path.clone(), source })?;
        Ok(Journal { path: self.path.clone(), file })
    }
}

/// `None` if another run has the file. Readers are not kept out.
#[cfg(not(windows))]
fn open_alone(options: &mut OpenOptions, path: &Path) -> io::Result<Option<File>> {
    let file = options.open(path)?;
    // Some shared disks have no locks.
    Ok((!matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock))).then_some(file))
}

/// On Windows a lock would keep readers out too, so the file is shared for reading alone.
#[cfg(windows)]
fn open_alone(options: &mut OpenOptions, path: &Path) -> io::Result<Option<File>> {
    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match std::os::windows::fs::OpenOptionsExt::share_mode(options, FILE_SHARE_READ).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    pub fn add(&mut self, line: &Line) -> Result<()> {
        let written = self.file.write_all(format!("{}\n", line.text).as_bytes());
        written.map_err(|source| Error::Write { path: self.path.clone(), source })
    }
}
