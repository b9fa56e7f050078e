//! Which part of the endless plane (or space) an image shows, and when.

mod grid;
mod options;
mod plane;
mod point;
mod region;
mod resize;

pub(crate) use self::grid::{Grid, Length, Mapping};
pub(crate) use self::options::NAMES as VIEW_SETTINGS;
pub(crate) use self::plane::Plane;
pub use self::point::Point;
pub(crate) use self::region::Region;
use crate::error::{Result, check_range, refuse, show};
use crate::fixed::{Axis, Factor, Fixed};
use crate::names::named_enum;

const MAX_SIDE_PX: u32 = 1 << 20;
/// Along a side of a pixel.
pub(crate) const MAX_SAMPLES: u32 = 8;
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

named_enum! {
    /// What the picture is of.
    #[non_exhaustive]
    pub enum Projection as "projection" {
        /// A plane, or a box of space.
        Flat = "flat",
        /// A sphere, with longitude across the picture and latitude down it.
        Equirect = "equirect",
        /// A sphere as six square slices: the faces +X, −X, +Y, −Y, +Z and −Z, as KTX2 and DDS have them.
        Cubemap = "cubemap",
    }
}

/// The size of an image, and the place and moment that it shows.
///
/// What is not set comes from the recipe's own view or, failing that, is the default: 512×512 pixels at the origin, at
/// the field's own scale. Nothing is checked until the view meets a field or recipe in [`Plan::new`](crate::Plan::new).
///
/// ```
/// let view = noisekiln::View::new(1024, 512).scale(16.0).origin([1e9, -3.5]).seed(7);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct View {
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) depth: Option<u32>,
    pub(crate) scale: Option<f64>,
    pub(crate) origin: Option<Point>,
    pub(crate) align: Option<Align>,
    pub(crate) crop: Option<([u32; 2], [u32; 2])>,
    pub(crate) slices: Option<(u32, u32)>,
    pub(crate) seed: Option<i64>,
    pub(crate) time: Option<f64>,
    pub(crate) seamless: Option<[bool; 3]>,
    pub(crate) loop_seconds: Option<Option<f64>>,
    pub(crate) band_limit: Option<BandLimit>,
    pub(crate) samples: Option<u32>,
    pub(crate) projection: Option<Projection>,
}

/// The width of the pixels that detail is faded out for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BandLimit {
    Off,
    /// The view's own.
    Pixels,
    Cells(f64),
}

/// A view that has been checked, with every default filled in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scene {
    pub grid: Grid,
    /// Of the whole image, in pixels.
    pub size: [u32; 3],
    pub region: Region,
    pub origin: [Fixed; 3],
    /// Whether it is a vertex grid.
    pub on_corners: bool,
    pub dims: usize,
    pub is_volume: bool,
    pub seed: i64,
    pub time: f64,
    /// A flat image has no extent in z to repeat with, even if it is a slice of a 3D field.
    pub seamless: [bool; 3],
    pub loop_seconds: Option<f64>,
    pub band_limit: BandLimit,
    /// Along a side of a pixel.
    pub samples: u32,
    pub projection: Projection,
}

impl Scene {
    /// The width of the pixels that detail is faded out for, if it is.
    pub fn band_limit_cells(&self) -> Option<f64> {
        match self.band_limit {
            BandLimit::Off => None,
            BandLimit::Pixels => Some(self.grid.step_cells),
            BandLimit::Cells(cells) => Some(cells),
        }
    }

    /// Measures its pixels in cells of which so many lie in one of the old.
    pub fn zoom(&mut self, by: f64) {
        self.grid.step_cells *= by;
        if let BandLimit::Cells(cells) = &mut self.band_limit {
            *cells *= by;
        }
    }

    /// 0 if there is no loop.
    pub fn loops_a_second(&self) -> Factor {
        self.loop_seconds.map_or(Factor::from_f64(0.0), |seconds| Factor::ratio(1, 1, Fixed::from_f64(seconds)))
    }

    /// How far round the loop the moment is, from 0 to 1; 0 if there is no loop.
    pub fn phase(&self) -> Fixed {
        self.loop_seconds.map_or(Fixed::ZERO, |seconds| Fixed::from_f64(self.time).phase(Fixed::from_f64(seconds)))
    }
}

impl View {
    const DEFAULT_SIZE: [u32; 2] = [512; 2];

    /// A flat image of this many pixels, up to 2²⁰ a side.
    pub fn new(width: u32, height: u32) -> Self {
        Self::default().size(width, height)
    }

    /// Changes the width and height.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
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
        Self { origin: Some(origin.into()), ..self }
    }

    /// Sets where in its pixel a sample is taken.
    pub fn align(self, align: Align) -> Self {
        Self { align: Some(align), ..self }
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
        Self { seed: Some(seed), ..self }
    }

    /// Sets the moment, in seconds.
    pub fn time(self, seconds: f64) -> Self {
        Self { time: Some(seconds), ..self }
    }

    /// Makes the field repeat with the image's extent along the chosen axes: x, y and, in a volume, z.
    pub fn seamless(self, axes: [bool; 3]) -> Self {
        Self { seamless: Some(axes), ..self }
    }

    /// Makes time repeat after this many seconds.
    pub fn looping(self, seconds: f64) -> Self {
        Self { loop_seconds: Some(Some(seconds)), ..self }
    }

    /// Fades each octave toward its mean as its cells get too small for the pixels.
    pub fn band_limit(self, on: bool) -> Self {
        Self { band_limit: Some(if on { BandLimit::Pixels } else { BandLimit::Off }), ..self }
    }

    /// The same as if a pixel were this many cells wide. Views with one limit agree wherever they share a position.
    pub fn band_limit_cells(self, cells: f64) -> Self {
        Self { band_limit: Some(BandLimit::Cells(cells)), ..self }
    }

    /// Makes each pixel the mean of `side` × `side` samples, up to 8 × 8.
    pub fn samples(self, side: u32) -> Self {
        Self { samples: Some(side), ..self }
    }

    /// Makes the picture one of a sphere about the origin, whose equator is as many cells long as the scale.
    pub fn projection(self, projection: Projection) -> Self {
        Self { projection: Some(projection), ..self }
    }

    /// With the size that its projection calls for, and with no origin to move a sphere's picture. A cubemap's faces are as
    /// wide as the size is high.
    pub(crate) fn fitted_to_projection(self) -> Self {
        let [_, height] = self.size.unwrap_or(Self::DEFAULT_SIZE);
        let zero = if self.dimensions() == 3 { Point::from([0.0; 3]) } else { Point::from([0.0; 2]) };
        match self.projection {
            Some(Projection::Equirect) => Self { size: self.size.or(Some([2 * height, height])), ..self.origin(zero) },
            Some(Projection::Cubemap) => {
                Self { depth: self.depth.or(Some(6)), ..self.size(height, height).origin(zero) }
            }
            Some(Projection::Flat) | None => self,
        }
    }

    /// 3 if the view has a depth or a 3D origin, and otherwise 2.
    pub fn dimensions(&self) -> usize {
        if self.depth.is_some() { 3 } else { self.origin.map_or(2, |origin| origin.dimensions()) }
    }

    /// This view, with what it leaves unset taken from `defaults`. A size comes with its own depth, or none.
    pub(crate) fn or(&self, defaults: &Self) -> Self {
        let defaults = self.size.map_or(defaults.clone(), |size| defaults.resized(size, self.depth));
        Self {
            size: self.size.or(defaults.size),
            depth: self.depth.or(defaults.depth),
            scale: self.scale.or(defaults.scale),
            origin: self.origin.or(defaults.origin),
            align: self.align.or(defaults.align),
            crop: self.crop.or(defaults.crop),
            slices: self.slices.or(defaults.slices.filter(|_| self.crop.is_none())),
            seed: self.seed.or(defaults.seed),
            time: self.time.or(defaults.time),
            seamless: self.seamless.or(defaults.seamless),
            loop_seconds: self.loop_seconds.or(defaults.loop_seconds),
            band_limit: self.band_limit.or(defaults.band_limit),
            samples: self.samples.or(defaults.samples),
            projection: self.projection.or(defaults.projection),
        }
    }

    /// Whether the one axis asked to tile is one that the image lacks.
    pub(crate) fn tiles_in_vain(&self) -> bool {
        self.seamless == Some([false, false, true]) && self.depth.is_none()
    }

    pub(crate) fn checked(&self, default_scale: f64) -> Result<Scene> {
        let [width, height] = self.size.unwrap_or(Self::DEFAULT_SIZE);
        let size = [width, height, self.depth.unwrap_or(1)];
        if let Some(side) = size.iter().find(|side| !(1..=MAX_SIDE_PX).contains(side)) {
            refuse!("size must be from 1 to {MAX_SIDE_PX} pixels a side, not {side}");
        }
        let (time, loop_seconds) = (self.time.unwrap_or(0.0), self.loop_seconds.flatten());
        check_range("time", time, -1e9, 1e9)?;
        loop_seconds.into_iter().try_for_each(|seconds| check_range("loop", seconds, 1e-3, 1e9))?;

        if let Some(BandLimit::Cells(cells)) = self.band_limit {
            check_range("band_limit", cells, 1e-12, 1e12)?;
        }

        let (samples, projection) = (self.samples.unwrap_or(1), self.projection.unwrap_or(Projection::Flat));
        check_range("samples", samples.into(), 1.0, MAX_SAMPLES.into())?;
        if self
            .depth
            .is_some_and(|depth| projection != Projection::Flat && (projection, depth) != (Projection::Cubemap, 6))
        {
            refuse!("a sphere's picture is no volume: leave the depth out of the size, or use --projection flat");
        }

        let on_corners = self.align == Some(Align::Corner);
        let steps = size.map(|side| if on_corners { (side - 1).max(1) } else { side });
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
        let origin = self.origin.map_or(Ok([Fixed::ZERO; 3]), |origin| origin.checked("origin", MAX_ORIGIN_CELLS))?;
        let axes =
            origin.map(|at| Axis { start: if on_corners { at } else { at + half_step }, step: half_step.times(2) });
        let extent = |count: u32| Length { cells: Fixed::from_f64(scale).times(count.into()), parts: steps[0].into() };
        let reach = |axis: usize| axes[axis].start.to_f64().abs().max(axes[axis].at(size[axis].into()).to_f64().abs());
        // A sphere has no edges to join.
        let [x, y, z] = self.seamless.filter(|_| projection == Projection::Flat).unwrap_or_default();
        Ok(Scene {
            grid: Grid {
                mapping: Mapping { axes, ..Mapping::default() },
                extent: steps.map(extent),
                step_cells: axes[0].step.to_f64(),
                reach: [0, 1, 2].map(reach),
            },
            size,
            region: self.checked_crop(size)?,
            origin,
            on_corners,
            dims: self.dimensions(),
            is_volume: self.depth.is_some(),
            seed: self.seed.unwrap_or(0),
            time,
            seamless: [x, y, z && self.depth.is_some()],
            loop_seconds,
            band_limit: self.band_limit.unwrap_or(BandLimit::Off),
            samples,
            projection,
        })
    }

    fn checked_crop(&self, size: [u32; 3]) -> Result<Region> {
        let ([x, y], [width, height]) = self.crop.unwrap_or(([0; 2], [size[0], size[1]]));
        let (z, depth) = self.slices.unwrap_or((0, size[2]));
        let region = Region { corner: [x, y, z].map(i64::from), size: [width, height, depth] };
        for (axis, name) in ["width", "height", "depth"].into_iter().enumerate() {
            let end = region.corner[axis] + i64::from(region.size[axis]);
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
