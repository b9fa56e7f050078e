//! Writes a unit: the maps of one render, tile and frame that are left to do. Each succeeds or fails by itself.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::json;

use super::Batch;
use super::job::Render;
use super::manifest::{Checksum, Line};
use super::state::{Prepared, Recent};
use super::tasks::Task;
use crate::disk::write_staged;
use crate::error::{Error, Result};
use crate::export::{Advance, Exported, Files, OnFailure, check_values, passes, write_pass};
use crate::render::Renderer;

/// For each map of many files that has been checked, if it does not fit its range: the message, and a range that holds it all.
type Verdicts = Mutex<HashMap<(usize, Render, usize), Arc<OnceLock<Option<(String, [f64; 2])>>>>>;

/// A file that is whole.
pub(super) struct Written {
    pub line: Line,
    pub exported: Exported,
    pub map: String,
}

/// What the workers of a run share.
pub(super) struct UnitWriter<'a> {
    batch: &'a Batch,
    renderer: &'a Renderer,
    recent: Recent,
    verdicts: Verdicts,
}

impl<'a> UnitWriter<'a> {
    pub fn new(batch: &'a Batch, renderer: &'a Renderer) -> Self {
        Self { batch, renderer, recent: Recent::default(), verdicts: Verdicts::default() }
    }

    /// Returns each task with its outcome.
    pub fn write<'t>(&self, tasks: &[&'t Task], advance: Advance) -> Vec<(&'t Task, Result<Written>)> {
        let maps = match self.batch.exports(tasks[0], &self.recent) {
            Ok(maps) => maps,
            Err(error) => return tasks.iter().map(|&task| (task, Err(copy_of(&error)))).collect(),
        };
        let (mut ready, mut outcomes) = (Vec::new(), Vec::new());
        for &task in tasks {
            let check = |prepared: Prepared| {
                let checked = self.check_whole_map(task, &prepared.files, advance);
                checked.map_err(|error| for_a_job(error, &prepared.map)).map(|()| prepared)
            };
            match Prepared::new(task, &maps).and_then(check) {
                Ok(prepared) => ready.push((task, prepared)),
                Err(error) => outcomes.push((task, Err(error))),
            }
        }
        for pass in passes(&Vec::from_iter(ready.iter().map(|(_, prepared)| &prepared.file)), |_, _| true) {
            let pass: Vec<_> = pass.iter().map(|&n| &ready[n]).collect();
            let files: Vec<_> = pass.iter().map(|(task, prepared)| (&prepared.file, self.batch.place(task))).collect();
            let advance = &mut |share| advance(share * pass.len() as f64 / tasks.len() as f64);
            let stored = write_pass(&files, self.renderer, OnFailure::CarryOn, advance, |path, fill| {
                write_staged(path, fill, Checksum::of)
            });
            let stored = stored.unwrap_or_else(|error| pass.iter().map(|_| Err(copy_of(&error))).collect());
            outcomes.extend(pass.iter().zip(stored).map(|((task, prepared), stored)| {
                let written = stored.map(|(exported, checksum)| self.written(task, prepared, exported, checksum));
                (*task, written.map_err(|error| for_a_job(error, &prepared.map)))
            }));
        }
        outcomes
    }

    fn written(&self, task: &Task, prepared: &Prepared, exported: Exported, checksum: Checksum) -> Written {
        #[cfg(feature = "gpu")]
        let adapter = self.renderer.adapter().map(ToString::to_string);
        #[cfg(not(feature = "gpu"))]
        let adapter = None::<String>;
        let maker = [json!(self.renderer.backend().to_string()), json!(adapter)];
        Written { line: prepared.line(self.batch, task, maker, checksum), exported, map: prepared.map.clone() }
    }

    /// Refuses every tile or frame of a map if any would be clipped, since they must all have one range. The first of them
    /// to get here renders the whole map.
    fn check_whole_map(&self, task: &Task, files: &Files, advance: Advance) -> Result<()> {
        if !files.need_checking(true) {
            return Ok(());
        }
        let key = (task.job, task.render, task.map);
        let verdict = Arc::clone(self.verdicts.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        let check = || match check_values(&[files], self.renderer, &mut |_| advance(0.0)) {
            Err(Error::Clipped { message, range }) => Some((message, range)),
            // Any other failure comes again when the file is written.
            _ => None,
        };
        verdict.get_or_init(check).clone().map_or(Ok(()), |(message, range)| Err(Error::Clipped { message, range }))
    }
}

fn for_a_job(mut error: Error, map: &str) -> Error {
    if let Error::Clipped { message, range: [low, high] } = &mut error {
        *message += &format!(". A job takes it as range = {{ {map} = [{low}, {high}] }}");
    }
    error
}

/// An error of planning or rendering, for one of the files that it stopped.
fn copy_of(error: &Error) -> Error {
    match error {
        Error::Invalid(refusal) => Error::Invalid(refusal.clone()),
        Error::Gpu(why) => Error::Gpu(why.clone()),
        Error::Cancelled => Error::Cancelled,
        other => Error::Resources(other.to_string()),
    }
}
