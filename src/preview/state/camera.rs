//! Where the canvas looks, and which image, at which place on the canvas, that comes to.
//!
//! An endless field moves under the canvas, by the view's origin and scale. A picture that depends on its own edges,
//! since it tiles or reads `u` and `v`, would turn into another that way. So it is *framed*: it moves and grows as a
//! whole, as in an image viewer, by the view's size and crop.

use crate::{Align, Point, View};

const MAGNIFICATIONS: [f64; 2] = [0.125, 512.0];

#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// An origin, a scale and a time to use in place of the recipe's.
    pub view: View,
    /// A framed picture's size, over that which fits.
    pub magnification: f64,
    /// What is at the middle of the canvas, as shares of the picture's width and height.
    centre: [f64; 2],
    /// Of a volume, at its own depth.
    pub slice: u32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { view: View::default(), magnification: 1.0, centre: [0.5; 2], slice: 0 }
    }
}

/// What the camera has to show, and where.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The recipe's, before the camera's own.
    pub view: View,
    pub canvas_px: [u32; 2],
    pub is_framed: bool,
    /// Whether the picture is drawn three by three.
    pub repeats: bool,
}

/// The image that the canvas shows a part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub size_px: [u32; 2],
    /// A volume's depth, and the slice that is shown.
    pub slices: Option<[u32; 2]>,
    /// The image's top left corner on the canvas.
    pub place_px: [i64; 2],
    /// The first pixel that is shown, and how many are.
    pub corner_px: [u32; 2],
    pub shown_px: [u32; 2],
}

impl Layout {
    /// The view with this size and crop.
    pub fn onto(&self, view: &View) -> View {
        let is_whole = self.shown_px == self.size_px && self.slices.is_none() && view.crop.is_none();
        View {
            size: Some(self.size_px),
            depth: self.slices.map(|[depth, _]| depth),
            crop: (!is_whole).then_some((self.corner_px, self.shown_px)),
            slices: self.slices.map(|[_, slice]| (slice, 1)),
            ..view.clone()
        }
    }

    /// The same part of an image with about `1 / divisor` as many pixels a side.
    ///
    /// It avoids a side that is a power of two, for which lavapipe would stop to compile the kernel again.
    pub fn coarser(&self, divisor: f64) -> Self {
        let mut near = (0..8).map(|n| self.divided(divisor * (1.0 + 0.02 * f64::from(n))));
        near.find(|layout| !layout.shown_px.iter().any(|side| side.is_power_of_two()))
            .unwrap_or_else(|| self.divided(divisor))
    }

    fn divided(&self, divisor: f64) -> Self {
        let ratio = (f64::from(self.size_px[0]) / divisor).round().max(1.0) / f64::from(self.size_px[0]);
        let size_px = self.size_px.map(|side| scaled(side, ratio));
        let along = |axis: usize, px: u32| f64::from(px) * f64::from(size_px[axis]) / f64::from(self.size_px[axis]);
        let corner_px = [0, 1].map(|axis| along(axis, self.corner_px[axis]) as u32);
        let end =
            |axis: usize| (along(axis, self.corner_px[axis] + self.shown_px[axis]).ceil() as u32).min(size_px[axis]);
        let shown_px = [0, 1].map(|axis| end(axis) - corner_px[axis]);
        Self { size_px, slices: self.slices.map(|slices| rescaled(slices, ratio)), corner_px, shown_px, ..*self }
    }

    /// The cells from one pixel to the next.
    pub fn step_cells(&self, view: &View) -> f64 {
        let steps = if view.align == Some(Align::Corner) { (self.size_px[0] - 1).max(1) } else { self.size_px[0] };
        view.scale.unwrap_or(1.0) / f64::from(steps)
    }
}

fn scaled(side: u32, ratio: f64) -> u32 {
    (f64::from(side) * ratio).round().max(1.0) as u32
}

/// The slice through the middle of this one, in a volume of another depth.
fn rescaled([depth, slice]: [u32; 2], ratio: f64) -> [u32; 2] {
    let new = scaled(depth, ratio);
    [new, (((f64::from(slice) + 0.5) * f64::from(new) / f64::from(depth)) as u32).min(new - 1)]
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Camera {
    pub fn at_time(time: Option<f64>) -> Self {
        Self { view: View { time, ..View::default() }, ..Self::default() }
    }

    pub fn layout(&self, stage: &Stage) -> Layout {
        let Stage { view, canvas_px, .. } = stage;
        let own = view.size.or(stage.is_framed.then_some([512; 2])).unwrap_or(*canvas_px).map(|side| side.max(1));
        let fit = (f64::from(canvas_px[0]) / f64::from(own[0])).min(f64::from(canvas_px[1]) / f64::from(own[1]));
        let zoom = if stage.is_framed { self.magnification } else { 1.0 };
        let width = f64::from(own[0]) * fit * if stage.repeats { zoom.min(3.0) / 3.0 } else { zoom };
        // A tile's lattice is fitted to its proportions, so those are kept exact where a few pixels buy that.
        let unit = f64::from(own[0] / gcd(gcd(own[0], own[1]), view.depth.unwrap_or(0)));
        let unit = if unit <= 32.0 { unit } else { 1.0 };
        let ratio = ((width / unit + 1e-6).floor().max(1.0) * unit) / f64::from(own[0]);
        let size_px = own.map(|side| scaled(side, ratio));

        let centre = if stage.is_framed { self.centre } else { [0.5; 2] };
        let place = |axis: usize| (f64::from(canvas_px[axis]) / 2.0 - centre[axis] * f64::from(size_px[axis])).round();
        let place_px = [0, 1].map(|axis| place(axis) as i64);
        let (mut corner_px, mut shown_px) = ([0; 2], size_px);
        for axis in (0..2).filter(|_| !stage.repeats) {
            let side = i64::from(size_px[axis]);
            let start = (-place_px[axis]).clamp(0, side - 1);
            let end = (i64::from(canvas_px[axis]) - place_px[axis]).clamp(start + 1, side);
            (corner_px[axis], shown_px[axis]) = (start as u32, (end - start) as u32);
        }
        let slices = view.depth.map(|depth| rescaled([depth.max(1), self.slice], ratio));
        Layout { size_px, slices, place_px, corner_px, shown_px }
    }

    /// Puts a framed picture back in the middle, whole.
    pub fn fit(&mut self) {
        *self = Self { view: self.view.clone(), slice: self.slice, ..Self::default() };
    }

    /// Moves what is shown by so many pixels.
    pub fn pan(&mut self, stage: &Stage, by_px: [f64; 2]) {
        if !stage.is_framed {
            return self.slide(stage, by_px);
        }
        let (size_px, beyond) = (self.layout(stage).size_px, f64::from(u8::from(stage.repeats)));
        let moved = |axis: usize| self.centre[axis] - by_px[axis] / f64::from(size_px[axis]);
        self.centre = [0, 1].map(|axis| moved(axis).clamp(-beyond, 1.0 + beyond));
    }

    /// Moves the fields within the picture, framed or not.
    pub fn slide(&mut self, stage: &Stage, by_px: [f64; 2]) {
        let view = self.view.or(&stage.view);
        let step = self.layout(stage).step_cells(&view);
        self.view.origin = view.origin.map(|origin| moved(origin, by_px.map(|px| -px * step), step));
    }

    /// Magnifies, keeping what is at this place on the canvas there.
    pub fn zoom(&mut self, stage: &Stage, factor: f64, at_px: [f64; 2]) {
        let (before, view) = (self.layout(stage), self.view.or(&stage.view));
        let within = [0, 1].map(|axis| at_px[axis] - before.place_px[axis] as f64);
        if stage.is_framed {
            let most = if stage.repeats { 3.0 } else { MAGNIFICATIONS[1] };
            self.magnification = (self.magnification * factor).clamp(MAGNIFICATIONS[0], most);
            let size_px = self.layout(stage).size_px;
            self.centre = [0, 1].map(|axis| {
                let from_middle = at_px[axis] - f64::from(stage.canvas_px[axis]) / 2.0;
                within[axis] / f64::from(before.size_px[axis]) - from_middle / f64::from(size_px[axis])
            });
            return self.pan(stage, [0.0; 2]);
        }
        // Few digits keep the command and the file readable.
        self.view.scale = view.scale.and_then(|scale| format!("{:.4e}", scale / factor).parse().ok());
        let [old, new] = [&view, &self.view].map(|view| before.step_cells(view));
        let within = [0, 1].map(|axis| within[axis].rem_euclid(before.size_px[axis].into()));
        self.view.origin = view.origin.map(|origin| moved(origin, within.map(|px| px * (old - new)), new));
    }
}

/// The whole cells stay integers, so a move is as fine a billion cells out as at the origin.
pub(super) fn moved(point: Point, by_cells: [f64; 2], step_cells: f64) -> Point {
    let (cell, frac) = point.to_cell();
    let mut parts = [0, 1].map(|axis| decimal(cell[axis], frac[axis] + by_cells[axis], step_cells / 100.0)).to_vec();
    parts.extend(point.to_string().split(',').nth(2).map(str::to_owned));
    parts.join(",").parse().unwrap_or(point)
}

/// `cell + frac`, with just the digits that tell apart places `precision` cells from each other.
pub fn decimal(cell: i64, frac: f64, precision: f64) -> String {
    let digits = (-precision.log10()).ceil().clamp(1.0, 15.0) as usize;
    let unit = 10i128.pow(digits as u32);
    let total = i128::from(cell) * unit + (frac * unit as f64).round() as i128;
    format!("{}{}.{:0digits$}", if total < 0 { "-" } else { "" }, total.abs() / unit, total.abs() % unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coarse_picture_has_no_side_that_is_a_power_of_two() {
        for size_px in (300..1400).flat_map(|side| [[side, 720], [1280, side], [side, side]]) {
            let whole = Layout { size_px, slices: None, place_px: [0; 2], corner_px: [0; 2], shown_px: size_px };
            for divisor in (1..=8).map(|level| 2f64.powf(f64::from(level) / 2.0)) {
                for (coarse, fine) in whole.coarser(divisor).shown_px.into_iter().zip(size_px) {
                    let share = f64::from(coarse) * divisor / f64::from(fine);
                    assert!(!coarse.is_power_of_two() && (0.85..1.06).contains(&share), "{size_px:?} / {divisor}");
                }
            }
        }
    }
}
