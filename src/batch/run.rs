//! Finds what is left to do, and does it.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde_json::json;

use super::manifest::{Checksum, Line, Manifest};
use super::tasks::Task;
use super::{Batch, contact};
use crate::error::{Error, Result};
use crate::export::crew::{self, News};
use crate::export::{Export, Exported, Files, remove_leftovers, write_staged};
use crate::plan::Plan;
use crate::recipe::Recipe;
use crate::render::{Renderer, Shared};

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

/// The last recipe that had its parameters set, since most renders differ from the one before only in their seed.
type LastRecipe = Mutex<Option<Arc<(usize, Vec<(String, String)>, Recipe)>>>;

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
        let pending: Vec<_> = states.iter().filter(|(_, is_done)| !is_done).map(|(task, _)| *task).collect();
        let mut summary = BatchSummary { skipped: states.len() - pending.len(), ..BatchSummary::default() };

        #[cfg(feature = "gpu")]
        let adapter = renderer.adapter().map(ToString::to_string);
        #[cfg(not(feature = "gpu"))]
        let adapter = None;
        let (renderer, last) = (renderer.shared(), LastRecipe::default());
        let (mut done, total) = (0.0, pending.iter().map(|task| task.pixels as f64).sum::<f64>());
        let mut tell = |event: BatchEvent| events(event).continue_value().ok_or(Error::Cancelled);
        let work = |n: usize, advance: &mut dyn FnMut(f64) -> ControlFlow<()>| {
            self.write(pending[n], &renderer, &adapter, &last, advance)
        };
        crew::run(pending.len(), renderer.threads.count(), work, |n, news| {
            let path = &self.place(pending[n]);
            match news {
                News::Advanced(share) => done += share * pending[n].pixels as f64,
                News::Done(Ok((line, exported))) => {
                    journal.add(&line)?;
                    manifest.lines.extend(self.tasks.find(path).map(|at| (at, line)));
                    summary.written += 1;
                    tell(BatchEvent::Written { path, exported })?;
                }
                News::Done(Err(error)) => {
                    summary.failed += 1;
                    tell(BatchEvent::Failed { path, error })?;
                }
            }
            let finished = summary.written + summary.failed;
            tell(BatchEvent::Progress { share: (done / total).min(1.0), finished, of: pending.len() })
        })?;
        manifest.rewrite()?;
        self.contact_sheet.iter().try_for_each(|path| contact::write(self, path, renderer.threads))?;
        Ok(summary)
    }

    /// Each of this shard's tasks, and whether its file is there with the bytes that these settings gave. The
    /// manifest keeps a line for one only if so.
    pub(super) fn states(&self, manifest: &mut Manifest) -> Vec<(&Task, bool)> {
        let current = |task: &Task| {
            let path = self.place(task);
            let at = self.tasks.find(&path)?;
            let lines = manifest.lines.get(&at).into_iter().chain(manifest.others.get(&at).into_iter().flatten());
            let mut lines = lines.filter(|line| !self.force && line.key == Line::key(self, task)).peekable();
            let checksum = lines.peek().and_then(|_| Checksum::of(&path).ok());
            Some((at, lines.find(|line| Some(&line.checksum) == checksum.as_ref()).cloned()))
        };
        let own: Vec<_> = self.own_tasks().collect();
        let found: Vec<_> = own.par_iter().map(|task| current(task)).collect();
        let keep = |found| match found {
            Some((at, Some(line))) => {
                manifest.lines.insert(at, line);
                true
            }
            stale => {
                stale.into_iter().for_each(|(at, _)| _ = manifest.lines.remove(&at));
                false
            }
        };
        own.into_iter().zip(found.into_iter().map(keep)).collect()
    }

    pub(super) fn export(&self, task: &Task, last: &LastRecipe) -> Result<(Export, Plan)> {
        let job = &self.jobs[task.job];
        let (mut request, export) = job.request(task.render, &job.settings(task.render))?;
        let settings = std::mem::take(&mut request.settings);
        let known =
            last.lock().ok().and_then(|last| last.clone()).filter(|last| last.0 == task.job && last.1 == settings);
        request.recipe = match known {
            Some(known) => known.2.clone(),
            None => {
                let recipe =
                    job.recipe.set_all(settings.iter().map(|(name, text)| (name.as_str(), text.as_str().into())))?;
                last.lock()
                    .into_iter()
                    .for_each(|mut last| *last = Some((task.job, settings.clone(), recipe.clone()).into()));
                recipe
            }
        };
        if export.name.has("map") {
            request = request.each_map()?.swap_remove(task.map);
        }
        Ok(request.exports(&export)?.swap_remove(0))
    }

    fn write(
        &self,
        task: &Task,
        renderer: &Shared,
        adapter: &Option<String>,
        last: &LastRecipe,
        advance: &mut dyn FnMut(f64) -> ControlFlow<()>,
    ) -> Result<(Line, Exported)> {
        let (export, plan) = self.export(task, last)?;
        let files = Files::new(&export, &plan)?;
        let file = files.get(task.part)?;
        let (exported, checksum) =
            write_staged(&self.place(task), |sink| file.write(renderer, sink, advance), Checksum::of)?;
        let mut found =
            json!({ "map": plan.map().name, "backend": renderer.backend().to_string(), "adapter": adapter });
        files.place(task.part).for_each(|(name, at)| found[name] = at.into());
        Ok((Line::new(self, task, found, checksum), exported))
    }
}
