//! Writes a plan to a file, a strip of rows at a time. The file appears whole or not at all.

mod atomic;
mod npy;
mod png;

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use self::atomic::atomically;
pub use self::atomic::write_file;
use crate::error::{Error, Result, refuse, show};
use crate::names::named_enum;
use crate::plan::Plan;
use crate::recipe::{Kind, Pixel};
use crate::render::Renderer;
use crate::verify::Verdict;

const STRIP_PIXELS: u32 = 1 << 22;

named_enum! {
    /// Which way a normal map's green points.
    #[non_exhaustive]
    pub enum Green as "direction of green" {
        /// Up the image, as OpenGL, glTF, Unity, Godot and Blender have it.
        Up = "up",
        /// Down, as DirectX and Unreal have it.
        Down = "down",
    }
}

named_enum! {
    enum Format as "file extension" {
        Png = "png",
        Npy = "npy",
    }
}

/// A file to write, and how. Its extension picks the format: `.png` or `.npy`.
///
/// ```no_run
/// use noisekiln::{Backend, Export, Field, Pixel, Plan, Renderer, View};
///
/// let plan = Plan::new(&Field::new("fbm")?, &View::new(4096, 4096))?;
/// Export::new("height.png").pixel(Pixel::U16).write(&mut Renderer::new(Backend::Auto)?, &plan)?;
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Export {
    path: PathBuf,
    pixel: Option<Pixel>,
    range: Option<[f64; 2]>,
    green: Green,
}

/// What was found while writing a file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// The share of the values, from 0 to 1, that lay outside an integer file's range.
    pub clipped: f64,
    /// The least and the greatest value.
    pub extremes: [f32; 2],
}

impl Export {
    /// The extensions that pick a format.
    pub const EXTENSIONS: &[&str] = Format::NAMES;

    /// A file at this path. Missing folders are created.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), pixel: None, range: None, green: Green::Up }
    }

    /// Sets how values are stored. The default is `u8` for PNG and `f32` for NPY.
    pub fn pixel(self, pixel: Pixel) -> Self {
        Self { pixel: Some(pixel), ..self }
    }

    /// Sets the values that an integer file maps to black and white, in place of [`Plan::range`].
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }

    /// Sets which way a normal map's green points. The default is up.
    pub fn green(self, green: Green) -> Self {
        Self { green, ..self }
    }

    /// Refuses what [`write`](Self::write) would refuse, without rendering or touching the disk.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        self.checked(plan).map(drop)
    }

    fn checked(&self, plan: &Plan) -> Result<Format> {
        plan.check_pixels("a file", 36)?;
        if let Some([low, high]) = self.range.filter(|[low, high]| !(low < high && (high - low).is_finite())) {
            refuse!("a range must be two finite numbers, the lower first, not {},{}", show(low), show(high));
        }
        let Some(extension) = self.path.extension() else {
            refuse!("`{}` needs an extension to pick the format: {}", self.path.display(), Format::NAMES.join(", "));
        };
        match (extension.to_string_lossy().parse()?, self.pixel) {
            (Format::Png, Some(pixel @ (Pixel::F16 | Pixel::F32))) => {
                refuse!("PNG holds u8 or u16, not {pixel}: write .npy for floats")
            }
            (Format::Png, _) if plan.size()[2] > 1 => refuse!("PNG holds one slice, not a volume: write .npy"),
            (Format::Npy, Some(pixel @ (Pixel::U8 | Pixel::U16 | Pixel::F16))) => {
                refuse!("NPY holds f32, not {pixel}: write .png")
            }
            (Format::Npy, _) if self.range.is_some() => refuse!("NPY holds values as computed: a range is for .png"),
            (format, _) => Ok(format),
        }
    }

    /// Renders a plan of at most 2³⁶ pixels into the file.
    pub fn write(&self, renderer: &mut Renderer, plan: &Plan) -> Result<Exported> {
        self.write_with_progress(renderer, plan, |_| ControlFlow::Continue(()))
    }

    /// As [`write`](Self::write), telling `progress` now and then what share is done, from 0 to 1. If that
    /// breaks, the error is [`Error::Cancelled`] and no file is left.
    pub fn write_with_progress(
        &self,
        renderer: &mut Renderer,
        plan: &Plan,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Exported> {
        let format = self.checked(plan)?;
        let [low, high] = self.range.unwrap_or(plan.range());
        let total = (plan.region.pixels() * plan.channels() as u64) as f64;
        let (mut done, mut clipped, mut extremes) = (0, 0, [f32::INFINITY, f32::NEG_INFINITY]);
        let strip_pixels =
            if renderer.backend() == crate::Backend::Reference { STRIP_PIXELS >> 4 } else { STRIP_PIXELS };
        let mut strips = |take: &mut dyn FnMut(&[f32]) -> io::Result<()>| {
            let outcome = renderer.render_strips(plan, strip_pixels, |_, _, values| {
                if self.green == Green::Down && plan.kind() == Kind::Normal {
                    values.iter_mut().skip(1).step_by(3).for_each(|y| *y = -*y);
                }
                take(values).map_err(|source| Error::Write { path: self.path.clone(), source })?;
                extremes = values.iter().fold(extremes, |[least, most], &value| [least.min(value), most.max(value)]);
                clipped += values.iter().filter(|&&value| value < low as f32 || value > high as f32).count();
                done += values.len();
                progress(done as f64 / total).continue_value().ok_or(Error::Cancelled)
            });
            outcome.map_err(io::Error::other)
        };
        atomically(&self.path, |file| match format {
            Format::Npy => {
                file.write_all(&npy::header(plan))?;
                strips(&mut |values| npy::write_values(file, values))
            }
            Format::Png => {
                let [width, height, _] = plan.size();
                let layout = png::Layout {
                    size: [width, height],
                    channels: plan.channels(),
                    is_color: plan.kind() == Kind::Color,
                    is_16_bit: self.pixel.or(plan.pixel()).is_some_and(|pixel| pixel != Pixel::U8),
                    range: [low, high],
                };
                png::write(file, &layout, strips)
            }
        })?;
        Ok(Exported { clipped: if format == Format::Png { clipped as f64 / total } else { 0.0 }, extremes })
    }

    /// Refuses what [`write_diff`](Self::write_diff) would refuse, without touching the disk.
    pub fn check_diff(&self) -> Result<()> {
        if !self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            refuse!("a picture of errors must be a .png file, not `{}`", self.path.display());
        }
        Ok(())
    }

    /// Writes a PNG of the errors in a plan's verdict: black for none, white at the tolerance, and red beyond it.
    /// A volume's slices are one below the other.
    pub fn write_diff(&self, plan: &Plan, verdict: &Verdict) -> Result<()> {
        self.check_diff()?;
        plan.check_len(verdict.shares.len() * plan.channels())?;
        let [width, height, depth] = plan.size();
        let layout = png::Layout {
            size: [width, height * depth],
            channels: 3,
            is_color: true,
            is_16_bit: false,
            range: [0.0, 1.0],
        };
        let color = |&share: &f32| if share > 1.0 { [1.0, 0.0, 0.0] } else { [share.sqrt(); 3] };
        atomically(&self.path, |file| {
            png::write(file, &layout, |take| {
                verdict
                    .shares
                    .chunks(width as usize)
                    .try_for_each(|row| take(&row.iter().flat_map(color).collect::<Vec<_>>()))
            })
        })
    }
}
