//! The pixels of one file, in the order that they are stored: an image or a volume, frames, or a sheet of either.

use crate::error::Result;
use crate::plan::Plan;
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
#[derive(Clone, Copy, Debug)]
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

    pub fn frame(&self, n: u32) -> Result<Plan> {
        self.times.map_or(Ok(self.plan.clone()), |times| self.plan.at_time(times.of(self.first_frame + n)))
    }

    pub fn parts(&self, backend: Backend) -> impl Iterator<Item = Part> + Send + use<> {
        let mut region = self.plan.region;
        let pages = match self.shape {
            Shape::Still => 1,
            Shape::Frames(count) => count,
            Shape::Sheet { grid: [_, rows], .. } => {
                region.size[2] = 1;
                rows
            }
        };
        let row = self.size()[0] * self.plan.channels() as u32;
        let rows = (STRIP_VALUES / row).max(1).next_multiple_of(TILE_ROWS).min(MAX_STRIP_VALUES / row);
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

    /// Replaces `values` with a part's. `blank` fills a sheet's spare cells.
    pub fn render(&self, renderer: &Renderer, part: Part, blank: f32, values: &mut Vec<f32>) -> Result<()> {
        let Part { page, mut region } = part;
        let (row, len) =
            (region.size[0] as usize * self.plan.channels(), region.pixels() as usize * self.plan.channels());
        let Shape::Sheet { grid: [columns, _], cells } = self.shape else {
            values.resize(len, 0.0);
            renderer.render_region(&self.frame(page)?.program, region, values)?;
            if self.bottom_first {
                values.reverse();
                values.chunks_mut(row).for_each(<[f32]>::reverse);
            }
            return Ok(());
        };
        values.clear();
        values.resize(len * columns as usize, blank);
        let (mut cell_values, first) = (vec![0.0; len], u64::from(page) * u64::from(columns));
        for (column, cell) in (first..u64::from(cells).min(first + u64::from(columns))).enumerate() {
            let (frame, slice) = if self.plan.is_volume() { (0, cell as i64) } else { (cell as u32, 0) };
            region.corner[2] = part.region.corner[2] + slice;
            renderer.render_region(&self.frame(frame)?.program, region, &mut cell_values)?;
            for (out, line) in values.chunks_mut(row * columns as usize).zip(cell_values.chunks(row)) {
                out[column * row..][..row].copy_from_slice(line);
            }
        }
        Ok(())
    }
}
