//! Writes a plan to files, a strip of rows at a time. Each file appears whole or not at all.

mod atomic;
mod coding;
pub(crate) mod crew;
mod diff;
mod engine;
mod file;
mod files;
mod formats;
mod mips;
mod name;
mod options;
mod picture;

use std::ops::ControlFlow;
use std::path::PathBuf;

pub use self::atomic::write_file;
pub(crate) use self::atomic::{remove_leftovers, write_staged};
use self::crew::News;
pub(crate) use self::diff::write_rgb;
pub use self::engine::Engine;
pub(crate) use self::files::Files;
pub use self::formats::Compression;
use self::formats::Format;
pub(crate) use self::formats::carried_recipe;
pub(crate) use self::name::Name;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::recipe::{Green, Pixel};
use crate::render::Renderer;

/// A file to write, or a set of tiles or frames, and how. The extension picks the format.
///
/// ```no_run
/// use noisekiln::{Backend, Engine, Export, Field, Pixel, Plan, Renderer, View};
///
/// let plan = Plan::new(&Field::new("fbm")?, &View::new(4097, 4097))?;
/// let mut renderer = Renderer::new(Backend::Auto)?;
/// Export::new("height.png").pixel(Pixel::U16).write(&mut renderer, &plan)?;
/// Export::new("tile_{x}_{y}.raw").split(4, 4).engine(Engine::Unity).write(&mut renderer, &plan)?;
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Export {
    pub(crate) name: Name,
    pub(crate) pixel: Option<Pixel>,
    range: Option<[f64; 2]>,
    pub(crate) green: Option<Green>,
    compression: Option<Compression>,
    mips: bool,
    frames: Option<u32>,
    fps: Option<f64>,
    sheet: Option<[u32; 2]>,
    split: Option<[u32; 2]>,
    overlap: Option<u32>,
    pub(crate) engine: Option<Engine>,
}

/// What was written, and what was found on the way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// How many files.
    pub files: usize,
    /// The share of the values, from 0 to 1, that lay outside what the files can hold.
    pub clipped: f64,
    /// The least and the greatest value.
    pub extremes: [f32; 2],
}

impl Exported {
    pub(crate) const NOTHING: Self = Self { files: 0, clipped: 0.0, extremes: [f32::INFINITY, f32::NEG_INFINITY] };

    /// The two together, counting every file alike.
    pub(crate) fn and(self, other: Self) -> Self {
        let files = self.files + other.files;
        Self {
            files,
            clipped: (self.clipped * self.files as f64 + other.clipped * other.files as f64) / files.max(1) as f64,
            extremes: [self.extremes[0].min(other.extremes[0]), self.extremes[1].max(other.extremes[1])],
        }
    }

    /// If over 1% of the values were clipped: how many, and a range that would keep them.
    pub fn note(&self) -> Option<String> {
        let [least, most] = self.extremes.map(f64::from);
        // Two decimals, or more for a narrow range.
        let steps = 10f64.powf((1.0 - (most - least).max(1e-6).log10().floor()).max(2.0));
        let low = (least * steps).floor();
        let [low, high] = [low, (most * steps).ceil().max(low + 1.0)].map(|end| end / steps);
        let percent = 100.0 * self.clipped;
        (percent > 1.0)
            .then(|| format!("{percent:.1}% of the values were clipped; --range {low},{high} would keep them all"))
    }
}

impl Export {
    /// The extensions that pick a format.
    pub const EXTENSIONS: &[&str] = Format::NAMES;

    /// A file at this path. Missing folders are created.
    ///
    /// `{x}` and `{y}` in the path stand for a tile's place, and `{frame}` for a frame's number, all from 0.
    /// `{frame:04}` has at least four digits.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { name: Name::of_path(path.into()), ..Self::default() }
    }

    /// The path, with any placeholders still in it.
    pub fn path(&self) -> PathBuf {
        self.name.path()
    }

    pub(crate) fn range_of(&self, plan: &Plan) -> [f64; 2] {
        self.range.unwrap_or(plan.range())
    }

    /// Refuses what [`write`](Self::write) would refuse, without rendering or touching the disk.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        Files::new(self, plan).map(drop)
    }

    /// What the user should know beforehand, such as a size that the engine does not like.
    pub fn notes(&self, plan: &Plan) -> Result<Vec<String>> {
        Ok(Files::new(self, plan)?.notes)
    }

    /// Renders the plan into the file, or the files.
    pub fn write(&self, renderer: &mut Renderer, plan: &Plan) -> Result<Exported> {
        self.write_with_progress(renderer, plan, |_| ControlFlow::Continue(()))
    }

    /// As [`write`](Self::write), telling `progress` now and then what share is done, from 0 to 1. If that
    /// breaks, the error is [`Error::Cancelled`], and only files that were already whole are left.
    pub fn write_with_progress(
        &self,
        renderer: &mut Renderer,
        plan: &Plan,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Exported> {
        let (files, renderer) = (Files::new(self, plan)?, renderer.shared());
        let write = |n: usize, advance: &mut dyn FnMut(f64) -> ControlFlow<()>| {
            let file = files.get(n)?;
            atomic::atomically(&files.path(n), |sink| file.write(&renderer, sink, advance))
        };
        let (mut done, mut all) = (0.0, Exported::NOTHING);
        let mut advance = |share: f64| {
            done += share / files.count() as f64;
            progress(done.min(1.0))
        };
        if files.count() == 1 {
            return write(0, &mut advance);
        }
        crew::run(files.count(), renderer.threads.count(), write, |_, news| match news {
            News::Advanced(share) => advance(share).continue_value().ok_or(Error::Cancelled),
            News::Done(written) => written.map(|written| all = all.and(written)),
        })?;
        Ok(all)
    }
}
