//! Many renders from one file, which can be stopped and run again, or shared among machines. `docs/batch.md` is the
//! format.

mod contact;
mod job;
mod manifest;
mod migrate;
mod run;
mod setting;
mod state;
mod tasks;
mod unit;

use std::path::{Path, PathBuf};

use self::job::Job;
use self::manifest::Manifest;
pub use self::run::{BatchEvent, BatchSummary};
use self::tasks::{Task, Tasks};
use crate::disk::Use;
use crate::document::{self, Entry, TextFile};
use crate::error::{Result, refuse};

/// A batch file that has been checked, and how to run it.
///
/// ```no_run
/// use std::ops::ControlFlow;
///
/// use noisekiln::{Backend, Batch, Renderer};
///
/// let batch = Batch::load("rocks.toml")?.shard(1, 3)?;
/// let summary = batch.run(&mut Renderer::new(Backend::Auto)?, |_| ControlFlow::Continue(()))?;
/// println!("{} written, {} failed", summary.written, summary.failed);
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[must_use]
pub struct Batch {
    path: PathBuf,
    jobs: Vec<Job>,
    tasks: Tasks,
    /// Which share, from 1, of how many.
    shard: Option<(u32, u32)>,
    manifest: Option<PathBuf>,
    contact_sheet: Option<PathBuf>,
    force: bool,
}

/// One file of a batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchFile {
    /// Where it goes.
    pub path: PathBuf,
    /// Whether a run would leave it as it is.
    pub is_done: bool,
    /// If not, why, in a few words.
    pub reason: Option<&'static str>,
    /// Its source, then each setting as `name=value`.
    pub settings: String,
}

impl Batch {
    /// Reads a batch file, and checks every render in it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = TextFile::new(&path.to_string_lossy(), document::load(path)?);
        let mut table = document::parse(&file)?;
        let as_written = Entry::root(&table, &file);
        migrate::migrate(&mut table, &as_written, folder_of(path))?;
        let jobs = job::read_all(&Entry::root(&table, &file), folder_of(path))?;
        let tasks = Tasks::new(&jobs, path)?;
        Ok(Self { path: path.into(), jobs, tasks, shard: None, manifest: None, contact_sheet: None, force: false })
    }

    /// The text of a batch file in the current version of the format, with its comments, or `None` if the path is not that
    /// of a batch file. [`load`](Self::load) reads every version, so no file needs this.
    #[cfg(feature = "cli")]
    pub(crate) fn migrated(path: impl AsRef<Path>) -> Result<Option<String>> {
        let path = path.as_ref();
        let Some((text, Ok(mut document))) =
            document::load(path).ok().map(|text| (text.clone(), text.parse::<toml_edit::DocumentMut>()))
        else {
            return Ok(None);
        };
        let file = TextFile::new(&path.to_string_lossy(), text);
        let root = Entry::root(&document::parse(&file)?, &file);
        if root.get("job").is_none() {
            return Ok(None);
        }
        migrate::migrate(&mut document, &root, folder_of(path))?;
        Ok(Some(document.to_string()))
    }

    /// Takes only the `k`th of `n` shares of the files, `k` from 1.
    pub fn shard(self, k: u32, n: u32) -> Result<Self> {
        if !(1..=n).contains(&k) {
            refuse!("a shard is K/N with K from 1 to N, not {k}/{n}");
        }
        Ok(Self { shard: Some((k, n)), ..self })
    }

    /// Keeps the manifest in this file, instead of beside the batch file.
    pub fn manifest(mut self, path: impl Into<PathBuf>) -> Result<Self> {
        Ok(Self { manifest: Some(self.claim(path.into())?), ..self })
    }

    /// Ends a run by drawing the whole batch's results side by side in this image.
    pub fn contact_sheet(mut self, path: impl Into<PathBuf>) -> Result<Self> {
        let path = self.claim(path.into())?;
        self.tasks.notes.extend(contact::check(&path, &self.tasks)?);
        Ok(Self { contact_sheet: Some(path), ..self })
    }

    /// Renders every file, even one that is up to date.
    pub fn force(self, on: bool) -> Self {
        Self { force: on, ..self }
    }

    /// What the user should know about how the renders will be made.
    pub fn notes(&self) -> &[String] {
        &self.tasks.notes
    }

    /// The files of this shard, in the manifest's order. It reads those that exist, and writes nothing.
    pub fn files(&self) -> Result<impl Iterator<Item = BatchFile>> {
        let states = self.states(&mut Manifest::read(self)?);
        Ok(states.into_iter().map(|(task, reason)| BatchFile {
            path: self.place(task),
            is_done: reason.is_none(),
            reason,
            settings: self.jobs[task.job].describe(task.render),
        }))
    }

    /// What this shard has to render, if nothing is done yet.
    #[cfg(feature = "cli")]
    pub(crate) fn work(&self) -> crate::render::Work {
        let mut work = crate::render::Work::default();
        work.add(&self.tasks.work, self.shard.map_or(1.0, |(_, n)| 1.0 / f64::from(n)));
        work
    }

    /// Declares a file that is written beside the tasks' own.
    fn claim(&mut self, path: PathBuf) -> Result<PathBuf> {
        self.tasks.paths.claim(&path, Use::Write(usize::MAX)).or_else(|earlier| earlier.refuse(&path))?;
        Ok(path)
    }

    fn place(&self, task: &Task) -> PathBuf {
        self.tasks.place(&task.file)
    }

    /// Units are dealt out in turn. Each round starts one shard later, so that no shard gets all of one tile.
    fn own_tasks(&self) -> impl Iterator<Item = &Task> + Clone {
        let (k, n) = self.shard.map_or((1, 1), |(k, n)| (k as usize, n as usize));
        self.tasks.list.iter().filter(move |task| (task.unit + task.unit / n) % n == k - 1)
    }
}

impl std::fmt::Debug for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Batch({})", self.path.display())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
