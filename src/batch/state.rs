//! Which of a batch's files are up to date.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Batch;
use super::job::Render;
use super::manifest::{Checksum, Line, Manifest, REVISION};
use super::tasks::Task;
use crate::disk::hex;
use crate::error::Result;
use crate::export::{Export, File, Files};
use crate::plan::Plan;
use crate::recipe::Recipe;

/// What the last task was made from, since the next is likely to need the same.
#[derive(Default)]
pub(super) struct Recent {
    /// A job, the parameters that it set, and its recipe with those. Most renders differ only in their seed.
    recipe: OfJob<Vec<(String, String)>, Recipe>,
    /// A job, one of its renders, and each map of that.
    maps: OfJob<Render, Maps>,
}

type Maps = Arc<[(Export, Plan)]>;
type OfJob<Key, Made> = Mutex<Option<(usize, Key, Made)>>;

/// A task, made ready to render.
pub(super) struct Prepared {
    /// Every file of its map.
    pub files: Files,
    pub file: File,
    /// A digest of what is rendered and how it is encoded. The job's words count only through that.
    pub key: String,
    pub map: String,
}

impl Prepared {
    /// `maps` are those of the task's render.
    pub fn new(task: &Task, maps: &[(Export, Plan)]) -> Result<Self> {
        let (export, plan) = &maps[task.map];
        let files = Files::new(export, plan)?;
        let file = files.get(task.part)?;
        let key = hex(&Sha256::digest(format!("{REVISION} {}", file.definition()))[..16]);
        Ok(Self { files, file, key, map: plan.map().name.clone() })
    }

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
        let own: Vec<_> = self.own_tasks().collect();
        let states: Vec<_> = own
            .par_iter()
            .map_init(Recent::default, |recent, task| self.current_line(task, manifest, recent))
            .collect();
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
    fn current_line(&self, task: &Task, manifest: &Manifest, recent: &Recent) -> Result<Line, &'static str> {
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
        let prepared = self.exports(task, recent).and_then(|maps| Prepared::new(task, &maps));
        let prepared = prepared.map_err(|_| "its settings changed")?;
        keep(&|line| line.key == prepared.key, "its recipe or settings changed")?;
        if prepared.files.companions().iter().any(|companion| companion.is_missing(&path)) {
            return Err("a file that goes with it is missing");
        }
        let checksum = Checksum::of(&path).map_err(|_| "unreadable")?;
        let old = keep(&|line| line.checksum == checksum, "the file was changed")?;
        let old: Value = serde_json::from_str(&old.text).unwrap_or_default();
        Ok(prepared.line(self, task, ["backend", "adapter"].map(|key| old[key].clone()), checksum))
    }

    pub(super) fn export(&self, task: &Task, recent: &Recent) -> Result<(Export, Plan)> {
        Ok(self.exports(task, recent)?[task.map].clone())
    }

    /// Each map of the task's render.
    pub(super) fn exports(&self, task: &Task, recent: &Recent) -> Result<Maps> {
        if let Ok(Some((job, render, maps))) = recent.maps.lock().as_deref()
            && (*job, *render) == (task.job, task.render)
        {
            return Ok(Arc::clone(maps));
        }
        let job = &self.jobs[task.job];
        let (mut request, export) = job.request(task.render, &job.settings(task.render))?;
        let settings = std::mem::take(&mut request.settings);
        let known = recent.recipe.lock().ok().and_then(|last| last.clone());
        request.recipe = match known.filter(|known| known.0 == task.job && known.1 == settings) {
            Some((.., recipe)) => recipe,
            None => job.recipe.set_all(settings.iter().map(|(name, text)| (name.as_str(), text.as_str().into())))?,
        };
        _ = recent.recipe.lock().map(|mut last| *last = Some((task.job, settings, request.recipe.clone())));
        let maps: Maps = request.unchecked_exports(&export)?.into();
        _ = recent.maps.lock().map(|mut last| *last = Some((task.job, task.render, Arc::clone(&maps))));
        Ok(maps)
    }
}
