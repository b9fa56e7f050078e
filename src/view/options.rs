//! A view's settings as text: the one grammar of the command line, recipes and batch files.

use std::fmt;
use std::str::FromStr;

use super::{BandLimit, Point, View};
use crate::error::{Error, Result};
use crate::names;

pub(crate) const NAMES: [&str; 12] = [
    "size",
    "scale",
    "origin",
    "align",
    "crop",
    "seed",
    "time",
    "seamless",
    "loop",
    "band_limit",
    "samples",
    "projection",
];

fn list<T: FromStr>(text: &str, separators: &[char]) -> Option<Vec<T>> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect()
}

/// Width and height, and the depth of a volume.
fn size(text: &str) -> Option<([u32; 2], Option<u32>)> {
    match list(text, &['x', 'X', '×'])?[..] {
        [side] => Some(([side; 2], None)),
        [width, height] => Some(([width, height], None)),
        [width, height, depth] => Some(([width, height], Some(depth))),
        _ => None,
    }
}

fn crop(view: View, text: &str) -> Option<View> {
    let (corner, extent) = text.rsplit_once(',')?;
    match (&list(corner, &[','])?[..], size(extent)?) {
        (&[x, y], ([width, height], None)) => Some(View { slices: None, ..view.crop(x, y, width, height) }),
        (&[x, y, z], ([width, height], Some(depth))) => Some(view.crop(x, y, width, height).crop_slices(z, depth)),
        _ => None,
    }
}

fn axes(text: &str) -> Option<[bool; 3]> {
    match text {
        "true" => Some([true; 3]),
        "false" | "none" => Some([false; 3]),
        "" => None,
        _ => {
            text.chars().all(|letter| "xyz, ".contains(letter)).then(|| ['x', 'y', 'z'].map(|axis| text.contains(axis)))
        }
    }
}

impl View {
    /// The name of a setting, however it was typed.
    pub(crate) fn setting(name: &str) -> Result<&'static str> {
        Ok(NAMES[names::find("view setting", name, &NAMES)?])
    }

    /// Changes a setting, given as on the command line: `size`, `scale`, `origin`, `align`, `crop`, `seed`, `time`,
    /// `seamless`, `loop`, `band_limit`, `samples` or `projection`.
    ///
    /// ```
    /// use noisekiln::View;
    ///
    /// assert_eq!(View::default().set("size", "640x480")?.set("seed", "7")?, View::new(640, 480).seed(7));
    /// # Ok::<(), noisekiln::Error>(())
    /// ```
    pub fn set(self, name: &str, value: &str) -> Result<Self> {
        const NUMBER: &str = "one number, as in 2.5";
        let (name, text) = (Self::setting(name)?, &*value.trim().to_lowercase());
        let (view, expected) = match name {
            "size" => (
                size(text).map(|(size, depth)| Self { size: Some(size), depth, ..self }),
                "whole numbers of pixels up to 1048576, as in 512, 640x480 or 64x64x64",
            ),
            "scale" => (text.parse().ok().map(|cells| self.scale(cells)), NUMBER),
            "origin" => (text.parse::<Point>().ok().map(|at| self.origin(at)), "X,Y or X,Y,Z in cells, as in 1.5,-2"),
            "align" => return Ok(self.align(text.parse()?)),
            "crop" => (crop(self, text), "X,Y,WxH or X,Y,Z,WxHxD in whole pixels from 0, as in 64,0,128x128"),
            "seed" => (text.parse().ok().map(|seed| self.seed(seed)), "a whole number that fits 64 bits with a sign"),
            "time" => (text.parse().ok().map(|seconds| self.time(seconds)), NUMBER),
            "seamless" => (axes(text).map(|axes| self.seamless(axes)), "true, false, or some of the axes x, y and z"),
            "loop" if matches!(text, "false" | "none") => return Ok(Self { loop_seconds: Some(None), ..self }),
            "loop" => (text.parse().ok().map(|seconds| self.looping(seconds)), "one number of seconds, or false"),
            "samples" => (text.parse().ok().map(|side| self.samples(side)), "a whole number from 1 to 8"),
            "projection" => return Ok(self.projection(text.parse()?)),
            _ if let Ok(on) = text.parse() => return Ok(self.band_limit(on)),
            _ => (text.parse().ok().map(|cells| self.band_limit_cells(cells)), "true, false, or a length in cells"),
        };
        view.ok_or_else(|| Error::invalid(format!("{name} must be {expected}, not `{}`", value.escape_debug())))
    }

    /// The name and value of each setting that was made, as [`set`](Self::set) takes them.
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let third = |separator: char, n: Option<u32>| n.map_or(String::new(), |n| format!("{separator}{n}"));
        let whole = self.size.unwrap_or(Self::DEFAULT_SIZE);
        let ([x, y], [width, height]) = self.crop.unwrap_or(([0; 2], whole));
        let (z, depth) = self.slices.unzip();
        let values = [
            (self.size.is_some() || self.depth.is_some())
                .then(|| format!("{}x{}{}", whole[0], whole[1], third('x', self.depth))),
            self.scale.map(|scale| scale.to_string()),
            self.origin.map(|origin| origin.to_string()),
            self.align.map(|align| align.to_string()),
            (self.crop.is_some() || z.is_some())
                .then(|| format!("{x},{y}{},{width}x{height}{}", third(',', z), third('x', depth))),
            self.seed.map(|seed| seed.to_string()),
            self.time.map(|time| time.to_string()),
            self.seamless.map(|axes| match axes {
                [true, true, true] | [false, false, false] => axes[0].to_string(),
                _ => "xyz".chars().zip(axes).filter_map(|(axis, on)| on.then_some(axis)).collect(),
            }),
            self.loop_seconds.map(|seconds| seconds.map_or("false".into(), |seconds| seconds.to_string())),
            self.band_limit.map(|limit| match limit {
                BandLimit::Cells(cells) => cells.to_string(),
                _ => (limit == BandLimit::Pixels).to_string(),
            }),
            self.samples.map(|side| side.to_string()),
            self.projection.map(|projection| projection.to_string()),
        ];
        NAMES.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?)))
    }
}

/// The settings that were made, as the command line's options.
impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let option = |(name, value): (&str, String)| match (name.replace('_', "-"), name) {
            (flag, "seamless" | "band_limit") if value == "true" => format!("--{flag}"),
            (flag, "seamless" | "band_limit") => format!("--{flag}={value}"),
            (flag, _) => format!("--{flag} {value}"),
        };
        f.write_str(&self.settings().map(option).collect::<Vec<_>>().join(" "))
    }
}
