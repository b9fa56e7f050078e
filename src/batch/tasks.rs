//! Every file of a batch, found and checked before any is rendered.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::folder_of;
use super::job::{Job, Render};
use crate::document::{Checked, Fault, fault};
use crate::export::Files;

pub(super) const MAX_FILES: usize = 2_000_000;
const MAX_NOTES: usize = 20;
/// Combinations that are checked side by side.
const AT_ONCE: usize = 256;

pub(super) struct Task {
    pub job: usize,
    pub render: Render,
    /// Among the render's maps, and then among that map's tiles and frames.
    pub map: usize,
    pub part: usize,
    pub pixels: u64,
    /// From the batch file's folder.
    pub file: String,
}

#[derive(Default)]
pub(super) struct Tasks {
    pub list: Vec<Task>,
    pub notes: Vec<String>,
    /// The task that writes each path, or none for a path that is read.
    claims: HashMap<u128, Option<usize>>,
    base: PathBuf,
}

/// A combination's maps, each with its name. A draw is checked at both its ends.
fn check(job: &Job, combination: usize) -> Checked<Vec<(String, Files)>> {
    let render = Render { combination, seed: 0 };
    let settings = job.settings(render);
    for share in [0.0, 1.0].into_iter().filter(|_| !job.random.is_empty()) {
        let undrawn = settings[..settings.len() - job.random.len()].iter().cloned();
        job.exports(render, &undrawn.chain(job.random.iter().map(|draw| draw.at(share))).collect::<Vec<_>>())?;
    }
    let files = |(export, plan): &(_, crate::Plan)| {
        let mut files = Files::new(export, plan).map_err(|error| Fault::new(&job.output_span, error))?;
        files.notes.extend_from_slice(plan.notes());
        Ok((plan.map().name.clone(), files))
    };
    job.exports(render, &settings)?.iter().map(files).collect()
}

impl Tasks {
    pub fn new(jobs: &[Job], batch_file: &Path) -> Checked<Self> {
        let mut tasks = Self { base: std::env::current_dir().unwrap_or_default(), ..Self::default() };
        let folder = folder_of(batch_file);
        for path in jobs.iter().map(|job| folder.join(&job.source)).chain([batch_file.into()]) {
            tasks.claims.insert(tasks.identity(&path), None);
        }
        let mut renders = 0;
        for job in jobs {
            renders += job.combinations() * job.seed_count();
            check_count(job, renders)?;
        }
        for (index, job) in jobs.iter().enumerate() {
            for first in (0..job.combinations()).step_by(AT_ONCE) {
                let combinations = first..job.combinations().min(first + AT_ONCE);
                let checked: Vec<_> = combinations.clone().into_par_iter().map(|n| check(job, n)).collect();
                for (combination, maps) in combinations.zip(checked) {
                    tasks.add(jobs, index, combination, &maps?, folder)?;
                }
            }
        }
        Ok(tasks)
    }

    fn add(
        &mut self,
        jobs: &[Job],
        index: usize,
        combination: usize,
        maps: &[(String, Files)],
        folder: &Path,
    ) -> Checked<()> {
        let job = &jobs[index];
        for note in maps.iter().flat_map(|(_, files)| &files.notes).map(|note| format!("job {}: {note}", index + 1)) {
            if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        check_count(
            job,
            self.list.len() + job.seed_count() * maps.iter().map(|(_, files)| files.count()).sum::<usize>(),
        )?;
        for render in (0..job.seed_count()).map(|seed| Render { combination, seed }) {
            let name = job.name(render, &job.settings(render));
            for (map, (map_name, files)) in maps.iter().enumerate() {
                let name = name.fill(|slot| (slot == "map").then(|| map_name.clone()));
                for part in 0..files.count() {
                    let file = files.path_in(&name, part).to_string_lossy().into_owned();
                    match self.claims.insert(self.identity(&folder.join(&file)), Some(self.list.len())) {
                        None => self.list.push(Task { job: index, render, map, part, pixels: files.pixels(), file }),
                        Some(None) => fault!(job.output_span, "`{file}` would overwrite a file that this batch reads"),
                        Some(Some(first)) => return Err(collision(jobs, &self.list[first], index, render, &file)),
                    }
                }
            }
        }
        Ok(())
    }

    /// The same for every spelling of a path, short of following links.
    fn identity(&self, path: &Path) -> u128 {
        let mut plain = PathBuf::new();
        for part in self.base.join(path).components() {
            if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
        }
        // These systems' usual disks ignore case.
        let text = plain.to_string_lossy();
        let text = if cfg!(any(windows, target_os = "macos")) { text.to_lowercase().into() } else { text };
        Sha256::digest(&*text)[..16].iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
    }

    /// Whether the batch reads or writes this path.
    pub fn claims(&self, path: &Path) -> bool {
        self.claims.contains_key(&self.identity(path))
    }

    /// The task that writes this path.
    pub fn find(&self, path: &Path) -> Option<usize> {
        *self.claims.get(&self.identity(path))?
    }
}

fn check_count(job: &Job, count: usize) -> Checked<()> {
    if count > MAX_FILES {
        fault!(job.output_span, "a batch can make at most {MAX_FILES} files, and this job takes it to {count}");
    }
    Ok(())
}

fn collision(jobs: &[Job], first: &Task, job: usize, render: Render, file: &str) -> Fault {
    let (earlier, later) = (jobs[first.job].varied(first.render), jobs[job].varied(render));
    let differing = earlier.iter().zip(&later).find(|(a, b)| a.is_same(b) && a.text != b.text);
    let cure = match differing {
        _ if first.job != job => format!("job {} writes it too", first.job + 1),
        Some((a, b)) if !jobs[job].output.has(&a.name) => {
            format!(
                "one has {0}={1} and the other {0}={2}; put {{{0}}} or {{index}} in the name",
                a.name, a.text, b.text
            )
        }
        _ => "a value is repeated, or two give one name; put {index} in the name".into(),
    };
    Fault::new(&jobs[job].output_span, format_args!("two renders would write `{file}`: {cure}"))
}
