//! Checks a set of exports together, and then writes them.

use std::ops::ControlFlow;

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

type Advance<'a> = &'a mut dyn FnMut(f64) -> ControlFlow<()>;

/// Each export's files, if no two have one path and none has a recipe's.
fn checked(exports: &[(Export, Plan)]) -> Result<Vec<Files>> {
    let all = exports.iter().map(|(export, plan)| Files::new(export, plan)).collect::<Result<Vec<_>>>()?;
    let count: usize = all.iter().map(Files::count).sum();
    if count > MAX_FILES {
        refuse!("all the maps of a render can make at most {MAX_FILES} files, not {count}");
    }
    all.iter().try_for_each(Files::check_frames)?;
    let mut paths = Paths::default();
    exports.iter().filter_map(|(_, plan)| plan.recipe().path()).try_for_each(|source| paths.read(source))?;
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

fn write_files(files: &Files, renderer: &Renderer, advance: Advance) -> Result<Exported> {
    let write = |n: usize, advance: Advance| {
        let file = files.get(n)?;
        let path = files.places.path(n);
        atomically(&path, |sink| file.write(renderer, &path, sink, advance))
    };
    if files.count() == 1 {
        return write(0, advance);
    }
    let (workers, mut all) = (workers::count(renderer.threads.count(), files.memory_bytes()), Exported::NOTHING);
    workers::run(files.count(), workers, write, |_, news| match news {
        News::Advanced(share) => advance(share / files.count() as f64).continue_value().ok_or(Error::Cancelled),
        News::Done(written) => written.map(|written| all = all.and(written)),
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
    pub fn write_all(
        exports: &[(Self, Plan)],
        renderer: &Renderer,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
        mut written: impl FnMut(usize, Exported),
    ) -> Result<Exported> {
        let all = checked(exports)?;
        // A map that may not fit is rendered once beforehand.
        let doubtful: Vec<_> = all.iter().filter(|files| files.need_checking(all.len() == 1)).collect();
        let (mut done, passes) = (0.0, (doubtful.len() + all.len()) as f64);
        let mut advance = |share: f64| {
            done += share / passes;
            progress(done.min(1.0))
        };
        let mut clipped = None;
        for files in doubtful {
            match (files.check_values(renderer, &mut advance), &mut clipped) {
                (Err(Error::Clipped { message, .. }), Some(Error::Clipped { message: first, .. })) => {
                    *first += &format!("\n{message}");
                }
                (Err(error @ Error::Clipped { .. }), _) => clipped = Some(error),
                (outcome, _) => outcome?,
            }
        }
        clipped.map_or(Ok(()), Err)?;

        let mut total = Exported::NOTHING;
        for (index, files) in all.iter().enumerate() {
            let exported = write_files(files, renderer, &mut advance)?;
            written(index, exported);
            total = total.and(exported);
        }
        Ok(total)
    }
}
