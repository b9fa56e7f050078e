//! Every file of a batch, found and checked before any is rendered.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::folder_of;
use super::job::{Job, Render};
use crate::disk::{Paths, Use};
use crate::document::{Checked, Fault, fault};
use crate::export::{Companion, MAX_FILES, MAX_PASS_BYTES, Places, work_of};
use crate::render::Work;

const MAX_NOTES: usize = 20;
/// Combinations that are checked side by side.
const AT_ONCE: usize = 256;

pub(super) struct Task {
    /// Its place among all the batch's tasks.
    pub number: usize,
    /// The same for the maps of one render, tile and frame, which are drawn together.
    pub unit: usize,
    pub job: usize,
    pub render: Render,
    /// Among the render's maps, and then among that map's tiles and frames.
    pub map: usize,
    pub part: usize,
    pub pixels: u64,
    /// As the job's `output` spells it.
    pub file: String,
}

#[derive(Default)]
pub(super) struct Tasks {
    pub list: Vec<Task>,
    pub notes: Vec<String>,
    /// The most that writing one unit's files takes.
    pub memory_bytes: u64,
    /// Of them all, done or not, so that a run that resumes takes the backend of the one before.
    pub work: Work,
    /// A file that a task writes is declared with the task's number.
    pub paths: Paths,
    units: usize,
    folder: PathBuf,
}

/// What is kept of a map once it has been checked. Its plan is not, since that holds a whole recipe.
struct Outline {
    map: String,
    places: Places,
    pixels: u64,
    memory_bytes: u64,
    companions: Vec<Companion>,
    notes: Vec<String>,
}

/// A combination's maps, and what rendering them takes. A draw is checked at both its ends.
fn check(job: &Job, combination: usize) -> Checked<(Vec<Outline>, Work)> {
    let render = Render { combination, seed: 0 };
    let settings = job.settings(render);
    for share in [0.0, 1.0].into_iter().filter(|_| !job.random.is_empty()) {
        let undrawn = settings[..settings.len() - job.random.len()].iter().cloned();
        job.files(render, &undrawn.chain(job.random.iter().map(|draw| draw.at(share))).collect::<Vec<_>>())?;
    }
    let outline = |(map, files): (_, crate::export::Files)| Outline {
        map,
        pixels: files.pixels(),
        memory_bytes: files.memory_bytes(),
        companions: files.companions().into(),
        places: files.places,
        notes: files.notes,
    };
    let maps = job.files(render, &settings)?;
    let work = work_of(&Vec::from_iter(maps.iter().map(|(_, files)| files)));
    Ok((maps.into_iter().map(outline).collect(), work))
}

/// Refuses a batch of too many files, having checked as few of its renders as can tell.
fn count_files(jobs: &[Job]) -> Checked<()> {
    let (mut renders, mut files) = (0, 0usize);
    for job in jobs {
        renders += job.combinations() * job.seed_count();
        check_count(job, renders)?;
    }
    for job in jobs {
        let (combinations, alike) = job.combinations_by_count();
        for combination in combinations {
            let each: usize = check(job, combination)?.0.iter().map(|outline| outline.places.count()).sum();
            files = files.saturating_add(each.saturating_mul(alike * job.seed_count()));
            check_count(job, files)?;
        }
    }
    Ok(())
}

impl Tasks {
    pub fn new(jobs: &[Job], batch_file: &Path) -> Checked<Self> {
        count_files(jobs)?;
        let mut tasks = Self { folder: folder_of(batch_file).into(), ..Self::default() };
        for path in jobs.iter().flat_map(|job| job.recipe.paths()).chain([batch_file]) {
            tasks.paths.read(path).map_err(|error| Fault::new(&None, error))?;
        }
        for (index, job) in jobs.iter().enumerate() {
            for first in (0..job.combinations()).step_by(AT_ONCE) {
                let combinations = first..job.combinations().min(first + AT_ONCE);
                let checked: Vec<_> = combinations.clone().into_par_iter().map(|n| check(job, n)).collect();
                for (combination, checked) in combinations.zip(checked) {
                    let (maps, work) = checked?;
                    tasks.work.add(&work, job.seed_count() as f64);
                    tasks.add(jobs, index, combination, &maps)?;
                }
            }
        }
        Ok(tasks)
    }

    fn add(&mut self, jobs: &[Job], index: usize, combination: usize, maps: &[Outline]) -> Checked<()> {
        let job = &jobs[index];
        for note in maps.iter().flat_map(|outline| &outline.notes).map(|note| format!("job {}: {note}", index + 1)) {
            if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let each = maps.iter().map(|outline| outline.memory_bytes);
        self.memory_bytes = each.clone().fold(each.sum::<u64>().min(MAX_PASS_BYTES), u64::max).max(self.memory_bytes);
        for render in (0..job.seed_count()).map(|seed| Render { combination, seed }) {
            let (name, first_unit) = (job.name(render, &job.settings(render)), self.units);
            self.units += maps.iter().map(|outline| outline.places.count()).max().unwrap_or(0);
            for (map, outline) in maps.iter().enumerate() {
                let mut places = outline.places.clone();
                places.name = name.fill(|slot| (slot == "map").then(|| outline.map.clone()));
                for part in 0..places.count() {
                    let (file, number) = (places.path(part).to_string_lossy().into_owned(), self.list.len());
                    let path = self.place(&file);
                    match self.paths.claim(&path, Use::Write(number)) {
                        Ok(()) => {
                            let (unit, pixels) = (first_unit + part, outline.pixels);
                            self.list.push(Task { number, unit, job: index, render, map, part, pixels, file })
                        }
                        Err(Use::Write(first)) if first < number => {
                            return Err(collision(jobs, &self.list[first], index, render, &file));
                        }
                        Err(earlier) => {
                            return earlier.refuse(file.as_ref()).map_err(|error| Fault::new(&job.output_span, error));
                        }
                    }
                    let claimed =
                        outline.companions.iter().try_for_each(|companion| companion.claim(&path, &mut self.paths));
                    claimed.map_err(|error| Fault::new(&job.output_span, error))?;
                }
            }
        }
        Ok(())
    }

    /// Where a file of the batch is.
    pub fn place(&self, file: &str) -> PathBuf {
        self.folder.join(Paths::typed(file))
    }

    /// The number of the task that writes this file.
    pub fn find(&self, file: &str) -> Option<usize> {
        if let Some(Use::Write(number)) = self.paths.find(&self.place(file)) {
            (number < self.list.len()).then_some(number)
        } else {
            None
        }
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
        _ if first.render == render => "keep the placeholders apart, as in {x}_{y} or {map}_{frame}".into(),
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
