//! Checks a set of exports together, and then writes them.

use std::ops::ControlFlow;

use super::pass::{Advance, OnFailure};
use super::together::{check_values, groups, write_pass};
use super::workers::{self, News};
use super::{Export, Exported, Files};
use crate::disk::atomically;
use crate::disk::check_writable;
use crate::disk::{Paths, Use};
use crate::error::{Error, Result, refuse};
use crate::plan::Plan;
use crate::render::Renderer;

/// From one command.
pub(crate) const MAX_FILES: usize = 2_000_000;

/// Each export's files, if no two have one path and none has a recipe's.
fn checked(exports: &[(Export, Plan)]) -> Result<Vec<Files>> {
    let all = exports.iter().map(|(export, plan)| Files::new(export, plan)).collect::<Result<Vec<_>>>()?;
    let count: usize = all.iter().map(Files::count).sum();
    if count > MAX_FILES {
        refuse!("all the maps of a render can make at most {MAX_FILES} files, not {count}");
    }
    all.iter().try_for_each(Files::check_frames)?;
    let mut paths = Paths::default();
    exports.iter().flat_map(|(_, plan)| plan.recipe().paths()).try_for_each(|source| paths.read(source))?;
    for (files, path) in all.iter().flat_map(|files| (0..files.count()).map(move |n| (files, files.places.path(n)))) {
        match paths.claim(&path, Use::Write(0)) {
            Ok(()) => check_writable(&path)?,
            Err(Use::Write(_)) => refuse!(
                "two files would both be `{}`: keep the placeholders apart, as in {{x}}_{{y}} or {{map}}_{{frame}}, and \
                 see that no link joins two names",
                path.display()
            ),
            Err(earlier) => return earlier.refuse(&path),
        }
        files.companions().iter().try_for_each(|companion| companion.claim(&path, &mut paths))?;
    }
    Ok(all)
}

/// Writes every file of some maps that share their passes, and tells of each map.
fn write_group(maps: &[&Files], renderer: &Renderer, advance: Advance) -> Result<Vec<Exported>> {
    let write = |n: usize, advance: Advance| {
        let files = maps.iter().map(|files| files.get(n)).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = files.iter().zip(maps).map(|(file, files)| (file, files.places.path(n))).collect();
        let mut written = write_pass(&files, renderer, OnFailure::Stop, advance, |path, fill| atomically(path, fill))?;
        // A file that fails cancels the others.
        match written.iter().position(|file| file.as_ref().is_err_and(|error| !matches!(error, Error::Cancelled))) {
            Some(failed) => written.swap_remove(failed).map(|_| Vec::new()),
            None => written.into_iter().collect(),
        }
    };
    let count = maps[0].count();
    if count == 1 {
        return write(0, advance);
    }
    let workers = workers::count(renderer.threads.count(), maps.iter().map(|files| files.memory_bytes()).sum());
    let mut all = vec![Exported::NOTHING; maps.len()];
    workers::run(count, workers, write, |_, news| match news {
        News::Advanced(share) => advance(share / count as f64).continue_value().ok_or(Error::Cancelled),
        News::Done(written) => written.map(|each| all.iter_mut().zip(each).for_each(|(all, one)| *all = all.and(one))),
    })?;
    Ok(all)
}

impl Export {
    /// Refuses what [`write`](Self::write) would refuse before it renders. It writes nothing.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        Self::check_all(&[(self.clone(), plan.clone())])
    }

    pub(crate) fn check_all(exports: &[(Self, Plan)]) -> Result<()> {
        checked(exports).map(drop)
    }

    /// Renders the plan into the file, or the files.
    ///
    /// If a height or data map does not fit its range, and that was not chosen, the error is [`Error::Clipped`] and no
    /// file is written.
    pub fn write(&self, renderer: &mut Renderer, plan: &Plan) -> Result<Exported> {
        self.write_with_progress(renderer, plan, |_| ControlFlow::Continue(()))
    }

    /// As [`write`](Self::write), telling `progress` now and then what share is done, from 0 to 1. If that
    /// breaks, the error is [`Error::Cancelled`], and only files that were already whole are left.
    pub fn write_with_progress(
        &self,
        renderer: &mut Renderer,
        plan: &Plan,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Exported> {
        Self::write_all(&[(self.clone(), plan.clone())], renderer, progress, |_, _| {})
    }

    /// The same for several exports, such as a material's maps. If one would be clipped, none is written. `written` is
    /// told the index of each as it is finished, and the result is of them all together.
    ///
    /// Plans that could be in one [`PlanSet`](crate::PlanSet) are rendered in one pass.
    pub fn write_all(
        exports: &[(Self, Plan)],
        renderer: &Renderer,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
        mut written: impl FnMut(usize, Exported),
    ) -> Result<Exported> {
        let all = checked(exports)?;
        let all = Vec::from_iter(&all);
        let groups = groups(&all, |files| &files.first);
        // If there are several passes, a map that may not fit is rendered once beforehand.
        let doubtful: Vec<_> = all.iter().copied().filter(|files| files.need_checking(groups.len() == 1)).collect();
        let (mut done, renders) = (0.0, (doubtful.len() + all.len()) as f64);
        let mut advance = |share: f64, maps: usize| {
            done += share * maps as f64 / renders;
            progress(done.min(1.0))
        };
        check_values(&doubtful, renderer, &mut |share| advance(share, doubtful.len()))?;

        let mut total = Exported::NOTHING;
        for group in groups {
            let maps: Vec<_> = group.iter().map(|&index| all[index]).collect();
            let each = write_group(&maps, renderer, &mut |share| advance(share, maps.len()))?;
            for (index, exported) in group.into_iter().zip(each) {
                written(index, exported);
                total = total.and(exported);
            }
        }
        Ok(total)
    }
}
