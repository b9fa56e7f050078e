//! Which part of the endless plane (or space) an image shows, and when.
//! Turns pixel indices into fixed-point positions.

use std::fmt;

use crate::error::{Result, check_range, refuse, show};
use crate::fixed::{Axis, Fixed};
use crate::names::named_enum;

const MAX_SIDE_PX: u32 = 1 << 20;
const MAX_ORIGIN_CELLS: f64 = 1e12;
/// No octave's position may pass this.
pub(crate) const MAX_POSITION_CELLS: f64 = (1u64 << 62) as f64;

named_enum! {
    /// Where in its pixel a sample is taken.
    #[non_exhaustive]
    pub enum Align as "alignment" {
        /// At the centre, as a texture wants.
        Center = "center",
        /// On a vertex grid whose first and last columns lie on the view's edges, as a heightmap wants.
        Corner = "corner",
    }
}

/// A position in cells, in 2D or 3D.
///
/// Make one from floats with `From`, or from whole cells and a fraction to keep full precision far from the origin.
///
/// ```
/// use noisekiln::Point;
///
/// assert_eq!(Point::from([-1.75, 2.5]), Point::from_cell([-2, 2], [0.25, 0.5]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    cell: [i64; 3],
    frac: [f64; 3],
    dims: usize,
}

impl Point {
    /// The position `cell + frac` in 2D. The fraction may be any size.
    pub fn from_cell(cell: [i64; 2], frac: [f64; 2]) -> Self {
        Self { dims: 2, ..Self::from_cell_3d([cell[0], cell[1], 0], [frac[0], frac[1], 0.0]) }
    }

    /// The position `cell + frac` in 3D.
    pub fn from_cell_3d(mut cell: [i64; 3], mut frac: [f64; 3]) -> Self {
        // Move whole cells out of the fraction where that is exact, so that equal positions compare equal.
        for (cell, frac) in cell.iter_mut().zip(&mut frac) {
            let whole = frac.floor();
            if frac.abs() < MAX_POSITION_CELLS && (*frac - whole) + whole == *frac {
                (*cell, *frac) = (cell.saturating_add(whole as i64), *frac - whole);
            }
        }
        Self { cell, frac, dims: 3 }
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.dims
    }

    /// The position in fixed point, unless a coordinate is beyond `limit` cells or not a number.
    pub(crate) fn checked(&self, name: &str, limit: f64) -> Result<[Fixed; 3]> {
        for (&cell, &frac) in self.cell.iter().zip(&self.frac) {
            check_range(name, cell as f64 + frac, -limit, limit)?;
        }
        Ok([0, 1, 2].map(|axis| Fixed::whole(self.cell[axis]) + Fixed::from_f64(self.frac[axis])))
    }
}

impl From<[f64; 2]> for Point {
    fn from(position: [f64; 2]) -> Self {
        Self::from_cell([0; 2], position)
    }
}

impl From<[f64; 3]> for Point {
    fn from(position: [f64; 3]) -> Self {
        Self::from_cell_3d([0; 3], position)
    }
}

/// A box of pixels, indexed in the whole image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub corner: [u32; 3],
    pub size: [u32; 3],
}

impl Region {
    pub const FIRST_PIXEL: Self = Self { corner: [0; 3], size: [1; 3] };

    pub fn pixels(&self) -> u64 {
        self.size.iter().map(|&side| u64::from(side)).product()
    }

    /// The whole-image index of the region's `n`th pixel, counting row by row.
    pub fn pixel(&self, n: usize) -> [u32; 3] {
        let (width, height) = (self.size[0] as usize, self.size[1] as usize);
        let local = [n % width, n / width % height, n / width / height];
        [0, 1, 2].map(|axis| self.corner[axis] + local[axis] as u32)
    }

    /// Boxes of at most `most` pixels a side that cover the region, x fastest.
    pub fn split(self, most: [u32; 3]) -> impl Iterator<Item = Self> {
        let starts = move |axis: usize| (0..self.size[axis]).step_by(most[axis] as usize);
        starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))).map(move |at| {
            Self {
                corner: [0, 1, 2].map(|axis| self.corner[axis] + at[axis]),
                size: [0, 1, 2].map(|axis| most[axis].min(self.size[axis] - at[axis])),
            }
        })
    }

    /// Runs of whole rows, or of whole slices, in memory order: `pixels` each at most, but never less than a row.
    pub fn strips(self, pixels: u32) -> impl Iterator<Item = Self> {
        let rows = (pixels / self.size[0]).max(1);
        self.split([self.size[0], rows, (rows / self.size[1]).max(1)])
    }
}

/// The size of an image, and the place and moment that it shows.
///
/// Nothing is checked until the view meets a field in [`Plan::new`](crate::Plan::new).
///
/// ```
/// let view = noisekiln::View::new(1024, 512).scale(16.0).origin([1e9, -3.5]).seed(7);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct View {
    size: [u32; 2],
    pub(crate) depth: Option<u32>,
    scale: Option<f64>,
    origin: Point,
    align: Align,
    crop: Option<([u32; 2], [u32; 2])>,
    slices: Option<(u32, u32)>,
    pub(crate) seed: i64,
    pub(crate) time: f64,
    pub(crate) seamless: [bool; 3],
    pub(crate) loop_seconds: Option<f64>,
    pub(crate) band_limit: bool,
}

impl Default for View {
    /// 512×512 pixels.
    fn default() -> Self {
        Self::new(512, 512)
    }
}

impl View {
    /// An image of this many pixels, up to 2²⁰ a side, at the origin and the field's own scale.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            size: [width, height],
            depth: None,
            scale: None,
            origin: [0.0; 2].into(),
            align: Align::Center,
            crop: None,
            slices: None,
            seed: 0,
            time: 0.0,
            seamless: [false; 3],
            loop_seconds: None,
            band_limit: false,
        }
    }

    /// Changes the width and height.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height], ..self }
    }

    /// Makes the view a volume of this many slices.
    pub fn depth(self, slices: u32) -> Self {
        Self { depth: Some(slices), ..self }
    }

    /// Sets the number of cells across the image's width.
    pub fn scale(self, cells: f64) -> Self {
        Self { scale: Some(cells), ..self }
    }

    /// Sets the top left corner, in cells. A 3D origin makes a flat image a slice through the field's 3D form.
    pub fn origin(self, origin: impl Into<Point>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Sets where in its pixel a sample is taken.
    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// Renders only this rectangle of the image. Its pixels equal the whole image's bit for bit.
    pub fn crop(self, x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { crop: Some(([x, y], [width, height])), ..self }
    }

    /// Renders only these slices of a volume.
    pub fn crop_slices(self, z: u32, depth: u32) -> Self {
        Self { slices: Some((z, depth)), ..self }
    }

    /// Picks one of the field's worlds.
    pub fn seed(self, seed: i64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the moment, in seconds.
    pub fn time(self, seconds: f64) -> Self {
        Self { time: seconds, ..self }
    }

    /// Makes the field repeat with the image's extent along the chosen axes: x, y and, in a volume, z.
    pub fn seamless(self, axes: [bool; 3]) -> Self {
        Self { seamless: axes, ..self }
    }

    /// Makes time repeat after this many seconds.
    pub fn looping(self, seconds: f64) -> Self {
        Self { loop_seconds: Some(seconds), ..self }
    }

    /// Fades each octave toward its mean as its cells get too small for the pixels.
    pub fn band_limit(self, on: bool) -> Self {
        Self { band_limit: on, ..self }
    }

    /// 3 if the view has a depth or a 3D origin, and otherwise 2.
    pub fn dimensions(&self) -> usize {
        if self.depth.is_some() { 3 } else { self.origin.dims }
    }

    /// A flat image has no extent in z to repeat with, even if it is a slice of a 3D field.
    pub(crate) fn seamless_axes(&self) -> [bool; 3] {
        [self.seamless[0], self.seamless[1], self.seamless[2] && self.depth.is_some()]
    }

    pub(crate) fn checked(&self, default_scale: f64) -> Result<Grid> {
        let size = [self.size[0], self.size[1], self.depth.unwrap_or(1)];
        if let Some(side) = size.iter().find(|side| !(1..=MAX_SIDE_PX).contains(side)) {
            refuse!("size must be from 1 to {MAX_SIDE_PX} pixels a side, not {side}");
        }
        check_range("time", self.time, -1e9, 1e9)?;
        if let Some(seconds) = self.loop_seconds {
            check_range("loop", seconds, 1e-3, 1e9)?;
        }

        let steps = size.map(|side| if self.align == Align::Corner { (side - 1).max(1) } else { side });
        let scale = self.scale.unwrap_or(default_scale);
        let [min, max] = [2f64.powi(-32), 65536.0].map(|step| step * f64::from(steps[0]));
        if !(min..=max).contains(&scale) {
            refuse!(
                "scale must be from {min:.3e} to {} at this width (2^-32 to 65536 cells a pixel), not {}",
                show(max),
                show(scale)
            );
        }
        let half_step = Fixed::quotient(scale, 2 * u64::from(steps[0]));
        let inset = if self.align == Align::Center { half_step } else { Fixed::ZERO };
        let origin = self.origin.checked("origin", MAX_ORIGIN_CELLS)?;
        let extent = |count: u32| Length { cells: Fixed::from_f64(scale).times(count.into()), parts: steps[0].into() };
        Ok(Grid {
            axes: origin.map(|at| Axis { start: at + inset, step: half_step.times(2) }),
            extent: steps.map(extent),
            size,
            region: self.checked_crop(size)?,
        })
    }

    fn checked_crop(&self, size: [u32; 3]) -> Result<Region> {
        let ([x, y], [width, height]) = self.crop.unwrap_or(([0; 2], self.size));
        let (z, depth) = self.slices.unwrap_or((0, size[2]));
        let region = Region { corner: [x, y, z], size: [width, height, depth] };
        for (axis, name) in ["width", "height", "depth"].into_iter().enumerate() {
            let end = u64::from(region.corner[axis]) + u64::from(region.size[axis]);
            if region.size[axis] == 0 {
                refuse!("the crop's {name} must be at least 1");
            }
            if end > size[axis].into() {
                refuse!("the crop must lie inside the image, but it ends at {end} and the {name} is {}", size[axis]);
            }
        }
        Ok(region)
    }
}

/// The view as the command line's options, leaving out the defaults.
impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let third = |separator: char, n: Option<u32>| n.map_or(String::new(), |n| format!("{separator}{n}"));
        write!(f, "--size {}x{}{}", self.size[0], self.size[1], third('x', self.depth))?;
        let Point { cell, frac, dims } = self.origin;
        let origin: Vec<_> = (0..dims).map(|axis| (cell[axis] as f64 + frac[axis]).to_string()).collect();
        let ([x, y], [width, height]) = self.crop.unwrap_or(([0; 2], self.size));
        let (z, depth) = self.slices.unzip();
        let axes: String = "xyz".chars().zip(self.seamless).filter_map(|(axis, on)| on.then_some(axis)).collect();
        let options = [
            self.scale.map(|scale| format!("scale {scale}")),
            (self.origin != Self::default().origin).then(|| format!("origin {}", origin.join(","))),
            (self.align != Align::Center).then(|| format!("align {}", self.align)),
            (self.crop.is_some() || z.is_some())
                .then(|| format!("crop {x},{y}{},{width}x{height}{}", third(',', z), third('x', depth))),
            (self.seed != 0).then(|| format!("seed {}", self.seed)),
            (self.time != 0.0).then(|| format!("time {}", self.time)),
            (!axes.is_empty()).then(|| if axes.len() == 3 { "seamless".into() } else { format!("seamless={axes}") }),
            self.loop_seconds.map(|seconds| format!("loop {seconds}")),
            self.band_limit.then(|| "band-limit".into()),
        ];
        options.into_iter().flatten().try_for_each(|option| write!(f, " --{option}"))
    }
}

/// `cells / parts`: a length that stays exact for any aspect ratio.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    pub cells: Fixed,
    pub parts: u64,
}

impl Length {
    pub fn from_f64(cells: f64) -> Self {
        Self { cells: Fixed::from_f64(cells), parts: 1 }
    }

    pub fn to_f64(self) -> f64 {
        self.cells.to_f64() / self.parts as f64
    }
}

/// A checked view's pixels as positions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub axes: [Axis; 3],
    /// The distance from the image to its next copy, were it tiled.
    pub extent: [Length; 3],
    /// The whole image, whatever the crop.
    pub size: [u32; 3],
    pub region: Region,
}

impl Grid {
    pub fn step_cells(&self) -> f64 {
        self.axes[0].step.to_f64()
    }

    /// One pixel, of the same size as this grid's, at exactly this position.
    pub fn moved_to(&self, position: [Fixed; 3]) -> Self {
        let axes = position.map(|start| Axis { start, step: self.axes[0].step });
        Self { axes, size: [1; 3], region: Region::FIRST_PIXEL, ..*self }
    }
}
