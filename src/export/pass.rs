//! One pass over the pixels of some files of one recipe. Each strip is rendered once for them all, and each file's writer
//! takes its own map of it, on a thread of its own.

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::{panic, thread};

use super::coding::Survey;
use super::file::{Feed, File};
use super::layout::Strip;
use super::picture::Part;
use crate::error::{Error, Result};
use crate::plan::PlanSet;
use crate::render::{Renderer, Work};

/// The files in one pass. Each file has two threads, and stays open for the whole pass.
const MAX_FILES: usize = 16;
/// What the files of a pass may take between them, unless there is only one.
pub(crate) const MAX_PASS_BYTES: u64 = 1 << 30;

/// Is told each share of some work as it is done, and can stop it.
pub(crate) type Advance<'a> = &'a mut dyn FnMut(f64) -> ControlFlow<()>;

/// What becomes of the other files of a pass when one fails.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnFailure {
    CarryOn,
    /// They stop too. If one would be clipped, none is finished.
    Stop,
}

/// The indices of the files that each pass is to write. A material has a pass to itself. Two files share one only if
/// `may_join` their indices.
pub(crate) fn passes(files: &[&File], may_join: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut passes = Vec::<Vec<usize>>::new();
    for (index, file) in files.iter().enumerate() {
        let takes_it = |pass: &&mut Vec<usize>| {
            let (first, bytes) = (files[pass[0]], pass.iter().chain([&index]).map(|&n| files[n].layout.memory_bytes()));
            (pass.len() < MAX_FILES && bytes.sum::<u64>() <= MAX_PASS_BYTES)
                && (first.textures.is_empty() && file.textures.is_empty())
                && (first.picture.can_join(&file.picture) && may_join(pass[0], index))
        };
        // A recipe's maps are given together, so a pass that is far back is another recipe's.
        match passes.iter_mut().rev().take(MAX_FILES).find(takes_it) {
            Some(pass) => pass.push(index),
            None => passes.push(vec![index]),
        }
    }
    passes
}

/// Makes one error of all that say that a map would be clipped.
pub(super) fn all_fit(checks: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let mut clipped = None;
    for check in checks {
        match (check, &mut clipped) {
            (Err(Error::Clipped { message, .. }), Some(Error::Clipped { message: first, .. })) => {
                *first += &format!("\n{message}");
            }
            (Err(error @ Error::Clipped { .. }), _) => clipped = Some(error),
            (outcome, _) => outcome?,
        }
    }
    clipped.map_or(Ok(()), Err)
}

fn survey(values: &[f32]) -> Survey {
    Survey::of(values, [f32::MIN, f32::MAX])
}

pub(super) struct Pass<'a> {
    files: Vec<&'a File>,
    set: PlanSet,
}

impl<'a> Pass<'a> {
    /// Of files that [`passes`] has put together, or of the same tile or frame of each. None is a material.
    pub fn new(files: impl IntoIterator<Item = &'a File>) -> Self {
        let files = Vec::from_iter(files);
        Self { set: PlanSet::of_joinable(files.iter().map(|file| file.picture.plan.clone()).collect()), files }
    }

    /// Adds what rendering it this many times takes.
    pub fn add_work(&self, work: &mut Work, times: usize) {
        for plan in self.set.joint().map_or(self.set.plans(), std::slice::from_ref) {
            work.add(&Work::new(&plan.program, self.files[0].layout.pixels() as f64), times as f64);
        }
    }

    /// Renders it only to look at each file's values.
    pub fn survey(&self, renderer: &Renderer, advance: Advance, surveys: &mut [Survey]) -> Result<()> {
        let mut maps = vec![Vec::new(); self.files.len()];
        for part in self.parts(renderer) {
            self.render(renderer, part, &mut maps, advance)?;
            surveys.iter_mut().zip(&maps).for_each(|(all, values)| *all = all.and(survey(values)));
        }
        Ok(())
    }

    /// Calls `write` with each file's index and strips, and returns what each call did. If the whole pass fails, every feed
    /// has ended early.
    pub fn write<T: Send>(
        &self,
        renderer: &Renderer,
        on_failure: OnFailure,
        advance: Advance,
        write: impl Fn(usize, Feed) -> T + Sync,
    ) -> Result<Vec<T>> {
        let count = self.parts(renderer).count();
        let ends = |_| {
            let ((sender, strips), (spare, written)) = (mpsc::sync_channel::<Strip>(1), mpsc::channel::<Strip>());
            (Some((sender, written)), Feed { strips, count, spare })
        };
        let (writers, feeds): (Vec<_>, Vec<_>) = self.files.iter().map(ends).unzip();
        let render_all = move || {
            // Taken in here, so that the feeds end when this does.
            let mut writers: Vec<Option<_>> = writers;
            let (mut maps, mut surveys) = (vec![Vec::new(); writers.len()], vec![Survey::EMPTY; writers.len()]);
            for (n, part) in self.parts(renderer).enumerate() {
                self.render(renderer, part, &mut maps, advance)?;
                if on_failure == OnFailure::Stop && writers.len() > 1 {
                    self.check_values(&maps, &mut surveys, n + 1 == count)?;
                }
                for (writer, values) in writers.iter_mut().zip(&mut maps) {
                    let has_failed = writer.take_if(|(sender, written)| {
                        let mut strip = written.try_recv().unwrap_or_default();
                        std::mem::swap(&mut strip.values, values);
                        sender.send(strip).is_err()
                    });
                    if has_failed.is_some() && on_failure == OnFailure::Stop {
                        return Ok(());
                    }
                }
                if writers.iter().all(Option::is_none) {
                    break;
                }
            }
            Ok(())
        };
        let (feeds, write) = (feeds.into_iter().enumerate(), &write);
        if count == 1 {
            // There is nothing to overlap with.
            return render_all().map(|()| feeds.map(|(n, feed)| write(n, feed)).collect());
        }
        thread::scope(|scope| {
            let threads: Vec<_> = feeds.map(|(n, feed)| scope.spawn(move || write(n, feed))).collect();
            let rendered = render_all();
            let written =
                threads.into_iter().map(|thread| thread.join().unwrap_or_else(|why| panic::resume_unwind(why)));
            rendered.and(Ok(written.collect()))
        })
    }

    /// Adds a strip of each file to its survey. Before the last strips are handed over, no file is whole.
    fn check_values(&self, maps: &[Vec<f32>], surveys: &mut [Survey], is_last: bool) -> Result<()> {
        let held = self.files.iter().zip(maps).zip(surveys).filter(|((file, _), _)| file.must_hold_values());
        all_fit(held.map(|((file, values), all)| {
            *all = all.and(survey(values));
            if is_last { file.check_values(all.extremes, true) } else { Ok(()) }
        }))
    }

    fn parts(&self, renderer: &Renderer) -> impl Iterator<Item = Part> + use<> {
        self.files[0].picture.parts(&self.set, renderer.backend())
    }

    fn render(&self, renderer: &Renderer, part: Part, maps: &mut [Vec<f32>], advance: Advance) -> Result<()> {
        let (first, blanks) = (self.files[0], Vec::from_iter(self.files.iter().map(|file| file.layout.coding.blank())));
        for plan in self.set.joint().map_or(self.set.plans(), std::slice::from_ref) {
            renderer.bake(plan, |_| advance(0.0))?;
        }
        first.picture.render(&self.set, renderer, part, &blanks, maps)?;
        advance(maps[0].len() as f64 / first.values()).continue_value().ok_or(Error::Cancelled)
    }
}
