//! Writes a plan to files, a strip of rows at a time. Each file appears whole or not at all.

mod coding;
mod companion;
mod coverage;
mod diff;
mod engine;
mod file;
mod files;
mod format;
mod importers;
mod layout;
mod material;
mod material_files;
mod mips;
mod name;
mod options;
mod pass;
mod picture;
mod places;
mod together;
pub(crate) mod workers;
mod write;
mod writers;

use std::path::PathBuf;

#[cfg(feature = "cli")]
pub(crate) use self::coding::to_linear;
pub(crate) use self::companion::Companion;
pub(crate) use self::diff::write_rgb;
pub(crate) use self::file::File;
pub(crate) use self::files::Files;
pub use self::format::Compression;
use self::format::Format;
pub(crate) use self::name::Name;
pub(crate) use self::pass::{Advance, MAX_PASS_BYTES, OnFailure, passes};
pub(crate) use self::places::Places;
pub(crate) use self::together::{check_values, work_of, write_pass};
pub(crate) use self::write::MAX_FILES;
#[cfg(feature = "cli")]
pub(crate) use self::writers::npy::npy_header;
use crate::engine::Engine;
use crate::error::Result;
use crate::plan::Plan;
use crate::recipe::{Green, Pixel};

/// A file to write, or a set of tiles or frames, and how. The extension picks the format.
///
/// ```no_run
/// use noisekiln::{Backend, Engine, Export, Field, Plan, Renderer, View};
///
/// let plan = Plan::new(&Field::new("fbm")?, &View::new(4097, 4097))?;
/// let mut renderer = Renderer::new(Backend::Auto)?;
/// Export::new("height.png").write(&mut renderer, &plan)?;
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
    pub(crate) compression: Option<Compression>,
    has_dx10_header: bool,
    pub(crate) mips: bool,
    alpha_cutoff: Option<f64>,
    pub(crate) embeds_recipe: bool,
    pub(crate) frames: Option<u32>,
    fps: Option<f64>,
    pub(crate) sheet: Option<[u32; 2]>,
    pub(crate) split: Option<[u32; 2]>,
    split_depth: Option<u32>,
    overlap: Option<u32>,
    pub(crate) engine: Option<Engine>,
    allows_any_format: bool,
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
    /// Whether a range for it must have 0 in the middle.
    is_direction: bool,
}

impl Exported {
    pub(crate) const NOTHING: Self =
        Self { files: 0, clipped: 0.0, extremes: [f32::INFINITY, f32::NEG_INFINITY], is_direction: false };

    /// The two together, counting every file alike.
    pub(crate) fn and(self, other: Self) -> Self {
        let files = self.files + other.files;
        Self {
            files,
            clipped: (self.clipped * self.files as f64 + other.clipped * other.files as f64) / files.max(1) as f64,
            extremes: [self.extremes[0].min(other.extremes[0]), self.extremes[1].max(other.extremes[1])],
            is_direction: self.is_direction || other.is_direction,
        }
    }

    /// If over 1% of the values were clipped: how many, and a range that would keep them.
    pub fn note(&self) -> Option<String> {
        self.note_with(|[low, high]| format!("--range {low},{high}"))
    }

    /// The same for one map among several, which the range must name.
    #[cfg(feature = "cli")]
    pub(crate) fn note_for(&self, map: &str) -> Option<String> {
        self.note_with(|[low, high]| format!("--range {map}={low},{high}"))
    }

    /// The same as a batch file's job would give it.
    #[cfg(feature = "cli")]
    pub(crate) fn note_for_job(&self, map: &str) -> Option<String> {
        self.note_with(|[low, high]| format!("range = {{ {map} = [{low}, {high}] }}"))
    }

    fn note_with(&self, spell: impl Fn([f64; 2]) -> String) -> Option<String> {
        let percent = 100.0 * self.clipped;
        let most = self.extremes[0].abs().max(self.extremes[1].abs());
        let range = || spell(range_holding(if self.is_direction { [-most, most] } else { self.extremes }));
        (percent > 1.0).then(|| format!("{percent:.1}% of the values were clipped; {} would keep them all", range()))
    }
}

/// Short numbers just outside the least and the greatest value.
fn range_holding(extremes: [f32; 2]) -> [f64; 2] {
    let [least, most] = extremes.map(f64::from);
    let width = (most - least).max(1e-3 * least.abs().max(most.abs())).max(1e-6);
    // Two decimals, or more for a narrow range, or none for a wide one.
    let decimals = if width < 100.0 { (1.0 - width.log10().floor()).max(2.0) } else { 0.0 };
    let steps = 10f64.powf(decimals);
    let low = (least * steps).floor();
    // Adding zero takes the sign off a zero.
    [low, (most * steps).ceil().max(low + (1e-6 * low.abs()).ceil().max(1.0))].map(|end| end / steps + 0.0)
}

impl Export {
    /// The extensions that pick a format.
    pub const EXTENSIONS: &[&str] = Format::NAMES;

    /// A file at this path. Missing folders are created.
    ///
    /// `{x}` and `{y}` in the path stand for a tile's place, and `{frame}` for a frame's number, all from 0.
    /// `{frame:04}` has at least four digits. `{face}` is a cubemap's, from `px` to `nz`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { name: Name::of_path(path.into()), ..Self::default() }
    }

    /// The path, with any placeholders still in it.
    pub fn path(&self) -> PathBuf {
        self.name.path()
    }

    /// Whether it is a material, which holds every map of a recipe.
    pub(crate) fn is_material(&self) -> bool {
        Format::of(&self.path()).is_ok_and(Format::is_material)
    }

    pub(crate) fn range_of(&self, plan: &Plan) -> [f64; 2] {
        self.range.unwrap_or(plan.range())
    }

    /// This export for each of one source's maps. An option that suits some of them is left off the others, so that
    /// they do not note it as unused.
    pub(crate) fn for_each_of(&self, plans: &[Plan]) -> Vec<Self> {
        let is_normal = |plan: &Plan| plan.kind().is_direction();
        let [any_normal, any_alpha] = [is_normal, Plan::has_alpha].map(|suits| plans.iter().any(suits));
        let of_plan = |plan| Self {
            green: self.green.filter(|_| is_normal(plan) || !any_normal),
            alpha_cutoff: self.alpha_cutoff.filter(|_| plan.has_alpha() || !any_alpha),
            ..self.clone()
        };
        plans.iter().map(of_plan).collect()
    }

    /// What the user should know beforehand, such as a size that the engine does not like.
    pub fn notes(&self, plan: &Plan) -> Result<Vec<String>> {
        Ok(Files::new(self, plan)?.notes)
    }
}
