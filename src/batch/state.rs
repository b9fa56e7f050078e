//! Which of a batch's files are up to date.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Batch;
use super::manifest::{Checksum, Line, Manifest, REVISION, hex};
use super::tasks::Task;
use crate::error::Result;
use crate::export::{Export, File, Files};
use crate::plan::Plan;
use crate::recipe::Recipe;

/// The last recipe that had its parameters set, since most renders differ from the one before only in their seed.
pub(super) type LastRecipe = Mutex<Option<Arc<(usize, Vec<(String, String)>, Recipe)>>>;

/// A task, made ready to render.
pub(super) struct Prepared {
    /// Every file of its map.
    pub files: Files,
    pub file: File,
    /// A digest of what is rendered and how it is encoded. The job's words count only through that.
    pub key: String,
    map: String,
}

impl Prepared {
    pub fn line(&self, batch: &Batch, task: &Task, [backend, adapter]: [Value; 2], checksum: Checksum) -> Line {
        let mut found = json!({ "map": self.map, "backend": backend, "adapter": adapter });
        self.files.places.slots(task.part).for_each(|(name, at)| found[name] = at.into());
        Line::new(batch, task, found, self.key.clone(), checksum)
    }
}

impl Batch {
    /// Each of this shard's tasks, with the reason to render it if there is one. The manifest is left with a line for
    /// each of the others, as this run would write it.
    pub(super) fn states(&self, manifest: &mut Manifest) -> Vec<(&Task, Option<&'static str>)> {
        let (own, last): (Vec<_>, _) = (self.own_tasks().collect(), LastRecipe::default());
        let states: Vec<_> = own.par_iter().map(|task| self.current_line(task, manifest, &last)).collect();
        // Shards can take turns with a manifest that the user named. Otherwise it is this shard's alone.
        if self.manifest.is_none() {
            manifest.lines.clear();
        }
        let record = |(task, state): (&'_ &Task, Result<Line, _>)| {
            manifest.lines.remove(&task.number);
            state.map(|line| manifest.lines.insert(task.number, line)).err()
        };
        let reasons: Vec<_> = own.iter().zip(states).map(record).collect();
        own.into_iter().zip(reasons).collect()
    }

    /// The task's line if its file is there with the bytes that it would give, and otherwise why not.
    fn current_line(&self, task: &Task, manifest: &Manifest, last: &LastRecipe) -> Result<Line, &'static str> {
        let others = manifest.others.get(&task.number).into_iter().flatten();
        let mut lines: Vec<_> = manifest.lines.get(&task.number).into_iter().chain(others).collect();
        let mut keep = |is_kept: &dyn Fn(&Line) -> bool, reason| {
            lines.retain(|line| is_kept(line));
            lines.first().copied().ok_or(reason)
        };
        let path = self.place(task);
        if !path.exists() {
            return Err("missing");
        }
        keep(&|_| !self.force, if self.force { "forced" } else { "not in the manifest" })?;
        keep(&|line| line.revision == REVISION, "made by another revision of noisekiln, whose results differ")?;
        let prepared = self.prepare(task, last).map_err(|_| "its settings changed")?;
        keep(&|line| line.key == prepared.key, "its recipe or settings changed")?;
        let checksum = Checksum::of(&path).map_err(|_| "unreadable")?;
        let old = keep(&|line| line.checksum == checksum, "the file was changed")?;
        let old: Value = serde_json::from_str(&old.text).unwrap_or_default();
        Ok(prepared.line(self, task, ["backend", "adapter"].map(|key| old[key].clone()), checksum))
    }

    pub(super) fn prepare(&self, task: &Task, last: &LastRecipe) -> Result<Prepared> {
        let (export, plan) = self.export(task, last)?;
        let files = Files::new(&export, &plan)?;
        let file = files.get(task.part)?;
        let key = hex(&Sha256::digest(format!("{REVISION} {}", file.definition()))[..16]);
        Ok(Prepared { files, file, key, map: plan.map().name.clone() })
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
        Ok(request.unchecked_exports(&export)?.swap_remove(0))
    }
}
