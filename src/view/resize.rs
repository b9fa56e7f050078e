//! Views made from other views: the same picture at another size, or one part of it.

use super::{Align, View};

impl View {
    /// The same part of the picture at another size: any crop grows or shrinks with it.
    pub(crate) fn resized(&self, size: [u32; 2], depth: Option<u32>) -> Self {
        let edge = u32::from(self.align == Some(Align::Corner));
        let fit = |start: u32, len: u32, old: u32, new: u32| {
            let ratio = f64::from(new.saturating_sub(edge)) / f64::from(old.saturating_sub(edge).max(1));
            let [start, end] = [start, start.saturating_add(len).saturating_sub(edge)]
                .map(|at| (f64::from(at) * ratio).round() as u32);
            let start = start.min(new.saturating_sub(1));
            (start, end.saturating_add(edge).saturating_sub(start).max(1))
        };
        let crop = self.crop.map(|(corner, extent)| {
            let Some(old) = self.size.filter(|old| *old != size) else { return (corner, extent) };
            let [(x, width), (y, height)] = [0, 1].map(|axis| fit(corner[axis], extent[axis], old[axis], size[axis]));
            ([x, y], [width, height])
        });
        let slices =
            self.slices.zip(depth).map(|((z, len), new)| self.depth.map_or((z, len), |old| fit(z, len, old, new)));
        Self { size: Some(size), depth, crop, slices, ..self.clone() }
    }
}

#[cfg(feature = "export")]
impl View {
    pub(crate) fn alignment(&self) -> Option<Align> {
        self.align
    }

    pub(crate) fn whole_size(&self) -> [u32; 2] {
        self.size.unwrap_or(Self::DEFAULT_SIZE)
    }

    /// The same picture at another size, and of a volume only the first slice.
    pub(crate) fn thumbnail(&self, size: [u32; 2]) -> Self {
        let [width, height] = self.whole_size();
        // A volume's depth counts in pixels, so it must shrink too, or one that tiles would get another lattice.
        let depth = self.depth.map(|depth| {
            (f64::from(depth) * f64::from(size[0]) / f64::from(width)).round().clamp(1.0, super::MAX_SIDE_PX.into())
                as u32
        });
        let view = self.clone().size(width, height).resized(size, depth);
        Self { slices: depth.map(|_| (view.slices.map_or(0, |(z, _)| z), 1)), ..view }
    }

    /// The view of just this region, with its size spelt out, if the region lies in the image.
    pub(crate) fn narrowed_to(&self, region: super::Region) -> Option<Self> {
        let [width, height] = self.whole_size();
        let whole = Self { crop: None, slices: None, ..self.clone().size(width, height) };
        if region == whole.checked_crop([width, height, self.depth.unwrap_or(1)]).ok()? {
            return Some(whole);
        }
        let [x, y, z] = region.corner.map(|at| u32::try_from(at).ok());
        let view = Self {
            slices: self.depth.and(Some((z?, region.size[2]))),
            ..whole.crop(x?, y?, region.size[0], region.size[1])
        };
        view.checked_crop([width, height, self.depth.unwrap_or(1)]).is_ok().then_some(view)
    }
}
