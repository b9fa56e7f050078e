//! Pictures that are not of a plan, such as a verdict's errors.

use std::path::Path;

use super::Export;
use super::coding::Coding;
use super::format::Format;
use super::layout::{Layout, Strip};
use crate::disk::Paths;
use crate::disk::atomically;
use crate::error::{Result, refuse};
use crate::plan::Plan;
use crate::recipe::{Kind, Pixel};
use crate::threads::Threads;
use crate::verify::Verdict;

/// Writes rows of sRGB values as an 8-bit image.
pub(crate) fn write_rgb(
    path: &Path,
    [width, height]: [u32; 2],
    mut rows: impl Iterator<Item = Vec<f32>>,
) -> Result<()> {
    let format = Format::of(path)?;
    let coding = Coding::new(format, format.pixel(Some(Pixel::U8), None)?, Kind::Color, 3, [0.0, 1.0], false);
    let layout = Layout::still(format, [width, height, 1], coding);
    layout.check()?;
    atomically(path, |sink| {
        super::writers::write(&layout, sink, &Threads::SHARED, &mut |take| {
            rows.try_for_each(|values| {
                let mut strip = Strip { values, bytes: Vec::new() };
                coding.encode(&strip.values, &mut strip.bytes);
                take(&strip)
            })
        })
    })
}

impl Export {
    /// Refuses a path that is not that of a picture to look at.
    #[cfg(feature = "cli")]
    pub(crate) fn check_picture(&self) -> Result<()> {
        if !matches!(Format::of(&self.path())?, Format::Png | Format::Jpeg | Format::Tiff) {
            refuse!("a lit picture must be a .png, .jpg or .tif file, not `{}`", self.path().display());
        }
        Ok(())
    }

    /// Refuses what [`write_diff`](Self::write_diff) would refuse, without touching the disk.
    pub fn check_diff(&self) -> Result<()> {
        if Format::of(&self.path()).ok() != Some(Format::Png) {
            refuse!("a picture of errors must be a .png file, not `{}`", self.path().display());
        }
        Ok(())
    }

    /// Writes a PNG of the errors in a plan's verdict: black for none, white at the tolerance, red beyond it, and
    /// magenta where a pixel is undecided. A volume's slices are one below the other.
    pub fn write_diff(&self, plan: &Plan, verdict: &Verdict) -> Result<()> {
        self.check_diff()?;
        let mut paths = Paths::default();
        plan.recipe().paths().try_for_each(|source| paths.read(source))?;
        paths.write(self.path())?;
        plan.check_len(verdict.shares.len() * plan.channels())?;
        let [width, height, depth] = plan.size();
        let color = |&share: &f32| match share {
            _ if share.is_nan() => [1.0, 0.0, 1.0],
            ..=1.0 => [share.sqrt(); 3],
            _ => [1.0, 0.0, 0.0],
        };
        let rows = verdict.shares.chunks(width as usize).map(|row| row.iter().flat_map(color).collect());
        write_rgb(&self.path(), [width, height * depth], rows)
    }
}
