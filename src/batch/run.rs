//! Finds what is left to do, and does it.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::json;

use super::job::Render;
use super::manifest::{Checksum, Manifest};
use super::state::Recent;
use super::tasks::Task;
use super::{Batch, contact};
use crate::disk::{remove_leftovers, write_staged};
use crate::error::{Error, Result};
use crate::export::workers::{self, News};
use crate::export::{Exported, Files};
use crate::render::Renderer;

/// What happens as a batch runs.
#[derive(Debug)]
#[non_exhaustive]
pub enum BatchEvent<'a> {
    /// More of the work is done.
    #[non_exhaustive]
    Progress {
        /// From 0 to 1, by pixels.
        share: f64,
        /// Files that were written or that failed.
        finished: usize,
        /// Files that this run has to do.
        of: usize,
    },
    /// A file is whole, and in the manifest.
    #[non_exhaustive]
    Written {
        /// The file.
        path: &'a Path,
        /// The name of its map.
        map: &'a str,
        /// What was found on the way.
        exported: Exported,
    },
    /// A file could not be made. The rest go on.
    #[non_exhaustive]
    Failed {
        /// The file.
        path: &'a Path,
        /// Why.
        error: Error,
    },
}

/// How many files a run ended with, of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchSummary {
    /// Rendered now.
    pub written: usize,
    /// Already up to date.
    pub skipped: usize,
    /// Not made.
    pub failed: usize,
}

/// For each map of many files that has been checked, if it does not fit its range: the message, and a range that holds it all.
type Verdicts = Mutex<HashMap<(usize, Render, usize), Arc<OnceLock<Option<(String, [f64; 2])>>>>>;

impl Batch {
    /// Renders what is missing or out of date, telling `events` as it goes. If that breaks, the error is
    /// [`Error::Cancelled`], and another run carries on from there.
    ///
    /// A file that fails is an event and is counted; it is not an error of the run.
    pub fn run(
        &self,
        renderer: &mut Renderer,
        mut events: impl FnMut(BatchEvent) -> ControlFlow<()>,
    ) -> Result<BatchSummary> {
        let mut manifest = Manifest::read(self)?;
        let mut journal = manifest.open()?;
        remove_leftovers(self.own_tasks().map(|task| self.place(task)));
        let states = renderer.threads.run(|| self.states(&mut manifest));
        let pending: Vec<_> = states.iter().filter(|(_, reason)| reason.is_some()).map(|(task, _)| *task).collect();
        let mut summary = BatchSummary { skipped: states.len() - pending.len(), ..BatchSummary::default() };

        let (renderer, last, verdicts) = (&*renderer, Recent::default(), Verdicts::default());
        let (mut done, total) = (0.0, pending.iter().map(|task| task.pixels as f64).sum::<f64>());
        let mut tell = |event: BatchEvent| events(event).continue_value().ok_or(Error::Cancelled);
        let work = |n: usize, advance: &mut dyn FnMut(f64) -> ControlFlow<()>| {
            let (task, prepared) = (pending[n], self.prepare(pending[n], &last)?);
            let for_a_job = |mut error: Error| {
                if let Error::Clipped { message, range: [low, high] } = &mut error {
                    *message += &format!(". A job takes it as range = {{ {} = [{low}, {high}] }}", prepared.map);
                }
                error
            };
            check_whole_map(task, &prepared.files, renderer, &verdicts, advance).map_err(for_a_job)?;
            let path = self.place(task);
            let (exported, checksum) =
                write_staged(&path, |sink| prepared.file.write(renderer, &path, sink, advance), Checksum::of)
                    .map_err(for_a_job)?;
            #[cfg(feature = "gpu")]
            let adapter = renderer.adapter().map(ToString::to_string);
            #[cfg(not(feature = "gpu"))]
            let adapter = None::<String>;
            Ok((
                prepared.line(self, task, [json!(renderer.backend().to_string()), json!(adapter)], checksum),
                exported,
                prepared.map,
            ))
        };
        let workers = workers::count(renderer.threads.count(), self.tasks.memory_bytes);
        workers::run(pending.len(), workers, work, |n, news| {
            let path = &self.place(pending[n]);
            match news {
                News::Advanced(share) => done += share * pending[n].pixels as f64,
                News::Done(Ok((line, exported, map))) => {
                    journal.add(&line)?;
                    manifest.lines.insert(pending[n].number, line);
                    summary.written += 1;
                    tell(BatchEvent::Written { path, map: &map, exported })?;
                }
                News::Done(Err(error)) => {
                    summary.failed += 1;
                    tell(BatchEvent::Failed { path, error })?;
                }
            }
            let finished = summary.written + summary.failed;
            tell(BatchEvent::Progress { share: (done / total).min(1.0), finished, of: pending.len() })
        })?;
        manifest.rewrite(journal)?;
        self.contact_sheet.iter().try_for_each(|path| contact::write(self, path, &renderer.threads))?;
        Ok(summary)
    }
}

/// Refuses every tile or frame of a map if any would be clipped, since they must all have one range. The first of them
/// to get here renders the whole map.
fn check_whole_map(
    task: &Task,
    files: &Files,
    renderer: &Renderer,
    verdicts: &Verdicts,
    advance: &mut dyn FnMut(f64) -> ControlFlow<()>,
) -> Result<()> {
    if !files.need_checking(true) {
        return Ok(());
    }
    let verdict = Arc::clone(
        verdicts.lock().unwrap_or_else(PoisonError::into_inner).entry((task.job, task.render, task.map)).or_default(),
    );
    let check = || match files.check_values(renderer, &mut |_| advance(0.0)) {
        Err(Error::Clipped { message, range }) => Some((message, range)),
        // Any other failure comes again when the file is written.
        _ => None,
    };
    verdict.get_or_init(check).clone().map_or(Ok(()), |(message, range)| Err(Error::Clipped { message, range }))
}
