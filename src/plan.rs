//! A field and a view, checked together. Backends take a plan, and so cannot meet bad input.

use crate::error::{Result, refuse};
use crate::fields::Field;
use crate::fields::common::Output;
use crate::fields::layers::Setting;
use crate::fields::node::Node;
use crate::reference;
use crate::tape::Tape;
use crate::view::{Grid, MAX_POSITION_CELLS, Point, View};

/// A field and a view that have been checked, ready for any backend.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) node: Node,
    pub(crate) grid: Grid,
    pub(crate) tape: Tape,
    is_volume: bool,
    notes: Vec<String>,
}

impl Plan {
    /// Checks the field and the view against each other and the limits.
    pub fn new(field: &Field, view: &View) -> Result<Self> {
        let grid = view.checked(field.info().default_scale)?;
        let mut setting = Setting::new(view, &grid);
        let mut node = field.checked(&mut setting)?;
        if node.layers.iter().any(|layer| layer.visibility < 1.0) {
            node.mean = *field.means[node.dims - 2].get_or_init(|| reference::mean(&node));
        }
        let notes = setting.into_notes();
        Ok(Self { tape: Tape::lower(&node, &grid), node, grid, is_volume: view.depth.is_some(), notes })
    }

    /// The width, height and depth of what is rendered: the crop if there is one. A flat image's depth is 1.
    pub fn size(&self) -> [u32; 3] {
        self.grid.region.size
    }

    /// Whether the view was given a depth.
    pub fn is_volume(&self) -> bool {
        self.is_volume
    }

    /// The number of values for each pixel: 1 for a scalar, 3 for a colour, 2 or 3 for a vector.
    pub fn channels(&self) -> usize {
        self.node.channels()
    }

    /// Whether the values are sRGB-encoded colour rather than data.
    pub fn is_color(&self) -> bool {
        self.node.output == Output::Color
    }

    /// The output's declared range, which integer files map to black and white. Distances can pass it a little.
    pub fn range(&self) -> [f64; 2] {
        self.node.range
    }

    /// What the user should know about how the request was met, such as a speed rounded to close a loop.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The plan of one pixel at exactly this position.
    pub(crate) fn at(&self, point: Point) -> Result<Self> {
        if point.dimensions() != self.node.dims {
            refuse!(
                "every point needs {} coordinates here, not {}: 2D and 3D do not mix",
                self.node.dims,
                point.dimensions()
            );
        }
        let grid = self.grid.moved_to(point.checked("a point", MAX_POSITION_CELLS)?);
        self.node.layers.iter().try_for_each(|layer| layer.check_reach(&grid, self.node.dims))?;
        let tape = Tape::lower(&self.node, &grid);
        Ok(Self { node: self.node.clone(), grid, tape, is_volume: false, notes: Vec::new() })
    }

    /// Refuses a slice that is not the size of the image.
    pub(crate) fn check_len(&self, len: usize) -> Result<()> {
        let needed = self.grid.region.pixels() * self.channels() as u64;
        if len as u64 != needed {
            refuse!("the slice must hold {needed} values, not {len}");
        }
        Ok(())
    }

    /// Refuses a job of more than 2^`bits` pixels.
    pub(crate) fn check_pixels(&self, job: &str, bits: u32) -> Result<()> {
        let pixels = self.grid.region.pixels();
        if pixels > 1 << bits {
            refuse!("{job} can have at most 2^{bits} pixels ({0}x{0}), not {pixels}: use a crop", 1 << (bits / 2));
        }
        Ok(())
    }
}
