//! The pixels of one file, in the order that they are stored: an image or a volume, frames, or a sheet of either.

use crate::error::Result;
use crate::plan::{Plan, PlanSet};
use crate::render::{Backend, Renderer};
use crate::view::Region;

/// A strip this long stays in the processor's cache from rendering to encoding.
const STRIP_VALUES: u32 = 1 << 20;
/// A wide image's strip may grow to this, so as to be a whole row of the backends' tiles.
const MAX_STRIP_VALUES: u32 = 1 << 22;
const TILE_ROWS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Still,
    Frames(u32),
    /// Of a volume's slices, or else of frames. Any room after `cells` of them is blank.
    Sheet {
        grid: [u32; 2],
        cells: u32,
    },
}

/// `per` frames take `seconds`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Times {
    pub start: f64,
    pub seconds: f64,
    pub per: f64,
}

impl Times {
    pub fn of(&self, frame: u32) -> f64 {
        self.start + self.seconds * f64::from(frame) / self.per
    }
}

#[derive(Clone)]
pub(super) struct Picture {
    pub plan: Plan,
    pub shape: Shape,
    pub times: Option<Times>,
    pub first_frame: u32,
    pub bottom_first: bool,
}

/// Rows of one frame, or of one row of a sheet's cells.
#[derive(Clone, Copy)]
pub(super) struct Part {
    page: u32,
    region: Region,
}

impl Picture {
    pub fn size(&self) -> [u32; 3] {
        let [width, height, depth] = self.plan.size();
        match self.shape {
            Shape::Sheet { grid: [columns, rows], .. } => [width * columns, height * rows, 1],
            _ => [width, height, depth],
        }
    }

    fn time_of(&self, frame: u32) -> Option<f64> {
        self.times.map(|times| times.of(self.first_frame + frame))
    }

    pub fn frame(&self, n: u32) -> Result<Plan> {
        self.time_of(n).map_or(Ok(self.plan.clone()), |time| self.plan.at_time(time))
    }

    /// Whether the two have the same pixels of one recipe in the same order, so that one pass can draw both.
    pub fn can_join(&self, other: &Self) -> bool {
        let order = |picture: &Self| (picture.shape, picture.times, picture.first_frame, picture.bottom_first);
        order(self) == order(other) && self.plan.can_join(&other.plan)
    }

    /// The strips of this picture and those that join it, whose plans are in `set`.
    pub fn parts(&self, set: &PlanSet, backend: Backend) -> impl Iterator<Item = Part> + use<> {
        let mut region = self.plan.region;
        let pages = match self.shape {
            Shape::Still => 1,
            Shape::Frames(count) => count,
            Shape::Sheet { grid: [_, rows], .. } => {
                region.size[2] = 1;
                rows
            }
        };
        let rows_of_maps = || set.plans().iter().map(|plan| self.size()[0] * plan.channels() as u32);
        let (row, longest) = (rows_of_maps().sum::<u32>(), rows_of_maps().fold(1, u32::max));
        let rows = (STRIP_VALUES / row).max(1).next_multiple_of(TILE_ROWS).min(MAX_STRIP_VALUES / longest);
        // The reference is so slow that progress would seem to stall.
        let rows = if backend == Backend::Reference { rows / 8 } else { rows }.max(1);
        let bottom_first = self.bottom_first;
        let mirror = move |mut strip: Region| {
            let above = strip.corner[1] - region.corner[1];
            strip.corner[1] += i64::from(region.size[1] - strip.size[1]) - 2 * above;
            strip
        };
        let strips = move || {
            region.strips(rows * region.size[0]).map(move |strip| if bottom_first { mirror(strip) } else { strip })
        };
        (0..pages).flat_map(move |page| strips().map(move |region| Part { page, region }))
    }

    /// Replaces the values of each of the set's maps with a part's. Each has a blank, which fills a sheet's spare cells.
    pub fn render(
        &self,
        set: &PlanSet,
        renderer: &Renderer,
        part: Part,
        blanks: &[f32],
        maps: &mut [Vec<f32>],
    ) -> Result<()> {
        let Part { page, mut region } = part;
        let rows: Vec<_> = set.plans().iter().map(|plan| region.size[0] as usize * plan.channels()).collect();
        let lines = region.size[1] as usize * region.size[2] as usize;
        let render = |frame: u32, region: Region, maps: &mut [Vec<f32>]| {
            maps.iter_mut().zip(&rows).for_each(|(values, row)| values.resize(row * lines, 0.0));
            let moved = self.time_of(frame).map(|time| set.at_time(time)).transpose()?;
            renderer.render_set_region(moved.as_ref().unwrap_or(set), region, maps)
        };
        let Shape::Sheet { grid: [columns, _], cells } = self.shape else {
            render(page, region, maps)?;
            for (values, &row) in maps.iter_mut().zip(&rows).filter(|_| self.bottom_first) {
                values.reverse();
                values.chunks_mut(row).for_each(<[f32]>::reverse);
            }
            return Ok(());
        };
        for ((values, row), &blank) in maps.iter_mut().zip(&rows).zip(blanks) {
            values.clear();
            values.resize(row * lines * columns as usize, blank);
        }
        let (mut cell_maps, first) = (vec![Vec::new(); maps.len()], u64::from(page) * u64::from(columns));
        for (column, cell) in (first..u64::from(cells).min(first + u64::from(columns))).enumerate() {
            let (frame, slice) = if self.plan.is_volume() { (0, cell as i64) } else { (cell as u32, 0) };
            region.corner[2] = part.region.corner[2] + slice;
            render(frame, region, &mut cell_maps)?;
            for ((values, cell_values), &row) in maps.iter_mut().zip(&cell_maps).zip(&rows) {
                for (out, line) in values.chunks_mut(row * columns as usize).zip(cell_values.chunks(row)) {
                    out[column * row..][..row].copy_from_slice(line);
                }
            }
        }
        Ok(())
    }
}
