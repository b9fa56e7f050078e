//! The files of several maps, checked and written in as few passes as they allow.

use std::io;
use std::path::{Path, PathBuf};

use super::Exported;
use super::coding::Survey;
use super::file::File;
use super::files::Files;
use super::pass::{Advance, OnFailure, Pass, all_fit, passes};
use crate::disk::Sink;
use crate::error::Result;
use crate::render::{Renderer, Work};

/// Writes a file's contents, and then its companions.
pub(crate) type Fill<'a> = Box<dyn FnOnce(&mut dyn Sink) -> io::Result<Exported> + 'a>;

/// Writes the files of one of the [`passes`]. `store` makes a file at a path, and what it returns is that file's outcome.
pub(crate) fn write_pass<T: Send>(
    files: &[(&File, PathBuf)],
    renderer: &Renderer,
    on_failure: OnFailure,
    advance: Advance,
    store: impl Fn(&Path, Fill) -> T + Sync,
) -> Result<Vec<T>> {
    if let [(file, path)] = files
        && !file.textures.is_empty()
    {
        let fill = |sink: &mut dyn Sink| {
            let exported = file.write_material(renderer, path, sink, advance)?;
            file.write_companions(path).map(|()| exported)
        };
        return Ok(vec![store(path, Box::new(fill))]);
    }
    Pass::new(files.iter().map(|(file, _)| *file)).write(renderer, on_failure, advance, |n, feed| {
        let (file, path) = &files[n];
        let fill = |sink: &mut dyn Sink| {
            let exported = file.write_pixels(&renderer.threads, feed, sink)?;
            file.write_companions(path).map(|()| exported)
        };
        store(path, Box::new(fill))
    })
}

/// The indices of the maps whose every tile or frame can be in one pass, going by this one of their first files.
pub(super) fn groups(maps: &[&Files], file: fn(&Files) -> &File) -> Vec<Vec<usize>> {
    passes(&Vec::from_iter(maps.iter().map(|files| file(files))), |a, b| maps[a].is_divided_as(maps[b]))
}

/// What rendering all their files takes.
pub(crate) fn work_of(maps: &[&Files]) -> Work {
    let mut work = Work::default();
    for group in groups(maps, |files| &files.first) {
        let first = maps[group[0]];
        if first.first.textures.is_empty() {
            Pass::new(group.iter().map(|&n| &maps[n].first)).add_work(&mut work, first.count());
        }
        first.first.passes_of_textures().iter().for_each(|(_, pass)| pass.add_work(&mut work, 1));
    }
    work
}

/// Renders all their files without writing any, and refuses values that would be lost.
pub(crate) fn check_values(maps: &[&Files], renderer: &Renderer, advance: Advance) -> Result<()> {
    let mut checks = Vec::new();
    for group in groups(maps, Files::checked) {
        let group: Vec<_> = group.iter().map(|&n| maps[n]).collect();
        let (count, mut surveys) = (group[0].count(), vec![Survey::EMPTY; group.len()]);
        let weight = group.len() as f64 / maps.len() as f64 / count as f64;
        for n in 0..count {
            let files: Vec<_> = group.iter().map(|files| files.moved(files.checked(), n)).collect();
            Pass::new(&files).survey(renderer, &mut |share| advance(share * weight), &mut surveys)?;
        }
        let check =
            |(files, all): (&&Files, Survey)| files.checked().check_values(all.extremes, files.colored.is_none());
        checks.extend(group.iter().zip(surveys).map(check));
    }
    all_fit(checks)
}
