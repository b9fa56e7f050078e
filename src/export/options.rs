//! An export's options, from code and as text: the one grammar of the command line and batch files.

use super::{Compression, Export};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::names;
use crate::recipe::{Green, Pixel};

fn grid(text: &str) -> Option<[u32; 2]> {
    let (columns, rows) = text.split_once(['x', '×']).unwrap_or((text, text));
    Some([columns.trim().parse().ok()?, rows.trim().parse().ok()?])
}

impl Export {
    pub(crate) const OPTIONS: [&str; 14] = [
        "pixel",
        "green",
        "compression",
        "mips",
        "frames",
        "fps",
        "sheet",
        "split",
        "overlap",
        "for",
        "alpha_cutoff",
        "embed_recipe",
        "any_format",
        "dx10",
    ];

    /// Sets how values are stored, in place of the map's choice or the format's default.
    pub fn pixel(self, pixel: Pixel) -> Self {
        Self { pixel: Some(pixel), ..self }
    }

    /// Sets the values that an integer file maps to black and white, in place of [`Plan::range`](crate::Plan::range).
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }

    /// Sets which way a normal map's green points. The default is up.
    pub fn green(self, green: Green) -> Self {
        Self { green: Some(green), ..self }
    }

    /// Sets how hard PNG, TIFF and EXR are compressed, or the block format of a KTX2 or DDS file.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }

    /// Gives a DDS file the DX10 header even where the legacy one would do.
    pub fn dx10(self, on: bool) -> Self {
        Self { has_dx10_header: on, ..self }
    }

    /// Adds every mip level to a KTX2 or DDS file.
    pub fn mips(self, on: bool) -> Self {
        Self { mips: on, ..self }
    }

    /// Scales a colour's alpha in each mip level, so that the same share of every level is at least this opaque. A cut-out
    /// then keeps its coverage in the distance.
    pub fn alpha_cutoff(self, cutoff: f64) -> Self {
        Self { alpha_cutoff: Some(cutoff), ..self }
    }

    /// Puts a recipe of your own, whole and with its comments, into a PNG or EXR file. Without this, only a field or a
    /// bundled recipe goes in.
    pub fn embed_recipe(self, on: bool) -> Self {
        Self { embeds_recipe: on, ..self }
    }

    /// Writes this many frames from the view's time on: over its loop if it has one, and otherwise 30 a second.
    pub fn frames(self, count: u32) -> Self {
        Self { frames: Some(count), ..self }
    }

    /// Takes this many frames a second. With a loop and no count of frames, they fill the loop.
    pub fn fps(self, fps: f64) -> Self {
        Self { fps: Some(fps), ..self }
    }

    /// Lays the frames, or a volume's slices, out side by side in one image.
    pub fn sheet(self, columns: u32, rows: u32) -> Self {
        Self { sheet: Some([columns, rows]), ..self }
    }

    /// Cuts the image into tiles of one size, a file each.
    pub fn split(self, columns: u32, rows: u32) -> Self {
        Self { split: Some([columns, rows]), split_depth: None, ..self }
    }

    /// The same for a volume, which is cut along z too.
    pub fn split_volume(self, columns: u32, rows: u32, layers: u32) -> Self {
        Self { split_depth: Some(layers), ..self.split(columns, rows) }
    }

    /// Sets how many rows or columns neighbouring tiles share. The default is 1 on a grid of corners, and otherwise 0.
    pub fn overlap(self, pixels: u32) -> Self {
        Self { overlap: Some(pixels), ..self }
    }

    /// Follows an engine's conventions, wherever another option or the view does not say otherwise. A file that the engine
    /// would not read whole is refused, and any other file that it needs is written too.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// With an engine, takes only its grid and its green, for a file that you read with code of your own. No format is
    /// refused, and nothing is written beside it.
    pub fn any_format(self, on: bool) -> Self {
        Self { allows_any_format: on, ..self }
    }

    /// The options as `render`'s arguments, each after a space.
    #[cfg(feature = "cli")]
    pub(crate) fn arguments(&self) -> String {
        fn flag(name: &str, value: Option<impl std::fmt::Display>) -> String {
            value.map(|value| format!(" --{name} {value}")).unwrap_or_default()
        }
        let grid = |grid: Option<[u32; 2]>| grid.map(|[columns, rows]| format!("{columns}x{rows}"));
        let Self {
            name: _,
            range: _,
            pixel,
            green,
            compression,
            mips,
            frames,
            fps,
            sheet,
            split,
            split_depth,
            overlap,
            engine,
            alpha_cutoff,
            embeds_recipe,
            allows_any_format,
            has_dx10_header,
        } = *self;
        [
            flag("for", engine),
            if allows_any_format { " --any-format".into() } else { String::new() },
            flag("pixel", pixel),
            flag("green", green),
            flag("compression", compression),
            if has_dx10_header { " --dx10".into() } else { String::new() },
            if mips { " --mips".into() } else { String::new() },
            flag("alpha-cutoff", alpha_cutoff),
            if embeds_recipe { " --embed-recipe".into() } else { String::new() },
            flag("frames", frames),
            flag("fps", fps),
            flag("sheet", grid(sheet)),
            flag("split", grid(split).map(|grid| split_depth.map_or(grid.clone(), |depth| format!("{grid}x{depth}")))),
            flag("overlap", overlap),
        ]
        .concat()
    }

    /// Changes an option, given as on the command line: `pixel`, `green`, `compression`, `mips`, `frames`, `fps`,
    /// `sheet`, `split`, `overlap`, `for`, `any_format`, `dx10`, `alpha_cutoff` or `embed_recipe`.
    pub fn set(self, name: &str, value: &str) -> Result<Self> {
        const GRID: &str = "columns and rows, as in 4x2";
        let name = Self::OPTIONS[names::find("file option", name, &Self::OPTIONS)?];
        let text = &*value.trim().to_lowercase();
        let (export, expected) = match name {
            "pixel" => return Ok(self.pixel(text.parse()?)),
            "green" => return Ok(self.green(text.parse()?)),
            "compression" => return Ok(self.compression(text.parse()?)),
            "for" => return Ok(self.engine(text.parse()?)),
            "dx10" => (text.parse().ok().map(|on| self.dx10(on)), "true or false"),
            "mips" => (text.parse().ok().map(|on| self.mips(on)), "true or false"),
            "embed_recipe" => (text.parse().ok().map(|on| self.embed_recipe(on)), "true or false"),
            "any_format" => (text.parse().ok().map(|on| self.any_format(on)), "true or false"),
            "alpha_cutoff" => (text.parse().ok().map(|cutoff| self.alpha_cutoff(cutoff)), "one number, as in 0.5"),
            "frames" => (text.parse().ok().map(|count| self.frames(count)), "a whole number, as in 48"),
            "fps" => (text.parse().ok().map(|fps| self.fps(fps)), "one number, as in 24"),
            "sheet" => (grid(text).map(|[columns, rows]| self.sheet(columns, rows)), GRID),
            "split" => {
                let counts: Option<Vec<u32>> = text.split(['x', '×']).map(|count| count.trim().parse().ok()).collect();
                let split = match counts.as_deref() {
                    Some(&[columns, rows, layers]) => Some(self.split_volume(columns, rows, layers)),
                    _ => grid(text).map(|[columns, rows]| self.split(columns, rows)),
                };
                (split, "columns and rows, as in 4x2, or 4x2x3 for a volume")
            }
            _ => (text.parse().ok().map(|pixels| self.overlap(pixels)), "a whole number of pixels, as in 1"),
        };
        export.ok_or_else(|| Error::invalid(format!("{name} must be {expected}, not `{}`", names::brief(value))))
    }
}
