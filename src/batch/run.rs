//! Finds what is left to do, and does it.

use std::ops::ControlFlow;
use std::path::Path;

use super::manifest::Manifest;
use super::unit::{UnitWriter, Written};
use super::{Batch, contact};
use crate::disk::remove_leftovers;
use crate::error::{Error, Result};
use crate::export::workers::{self, News};
use crate::export::{Advance, Exported};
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
        let mut pending: Vec<_> = states.iter().filter(|(_, reason)| reason.is_some()).map(|(task, _)| *task).collect();
        pending.sort_by_key(|task| task.unit);
        let units: Vec<_> = pending.chunk_by(|a, b| a.unit == b.unit).collect();
        let mut summary = BatchSummary { skipped: states.len() - pending.len(), ..BatchSummary::default() };

        let writer = UnitWriter::new(self, renderer);
        let (mut done, total) = (0.0, pending.iter().map(|task| task.pixels as f64).sum::<f64>());
        let mut tell = |event: BatchEvent| events(event).continue_value().ok_or(Error::Cancelled);
        let work = |n: usize, advance: Advance| writer.write(units[n], advance);
        let workers = workers::count(renderer.threads.count(), self.tasks.memory_bytes);
        workers::run(units.len(), workers, work, |n, news| {
            let outcomes = match news {
                News::Advanced(share) => {
                    done += share * units[n].iter().map(|task| task.pixels as f64).sum::<f64>();
                    Vec::new()
                }
                News::Done(outcomes) => outcomes,
            };
            // The files are whole, so they are noted before an event can stop the run.
            outcomes.iter().flat_map(|(_, outcome)| outcome).try_for_each(|written| journal.add(&written.line))?;
            for (task, outcome) in outcomes {
                let path = &self.place(task);
                match outcome {
                    Ok(Written { line, exported, map }) => {
                        manifest.lines.insert(task.number, line);
                        summary.written += 1;
                        tell(BatchEvent::Written { path, map: &map, exported })?;
                    }
                    Err(error) => {
                        summary.failed += 1;
                        tell(BatchEvent::Failed { path, error })?;
                    }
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
