//! Where a tile of values is evaluated, before any octave's lattice is laid over it: at pixels or at a caller's points,
//! and perhaps moved by a warp.

use fearless_simd::prelude::*;

use crate::cpu::simd::tile::{MAX_LANES, Plane};
use crate::fixed::Fixed;
use crate::plan::lower::LoweredField;
use crate::view::Region;

/// Points in rows. Each is an exact anchor plus an f64 offset, so that neighbours share the 128-bit arithmetic. A
/// point's anchor depends on that point alone, and so do its values.
#[derive(Clone, Copy)]
pub(crate) struct Points<'a> {
    /// One for all of them, or one each.
    pub anchors: &'a [[Fixed; 3]],
    /// By axis. The last is repeated to fill its row.
    pub offsets: [&'a [f64]; 3],
    /// With one anchor, the least and the greatest offset along each axis.
    pub spans: [[f64; 2]; 3],
    /// How far a cell of the offsets goes along each of the anchors' axes, by rows.
    pub matrix: [[f64; 3]; 3],
    /// The points themselves, if an expression reads them.
    pub exact: &'a [[Fixed; 3]],
}

/// How far each place is moved along one axis, in the node's cells.
#[derive(Clone, Copy)]
pub(crate) struct Moves<'a> {
    /// The last of a row is repeated to fill its vector.
    pub plane: &'a Plane,
    /// The least and the greatest.
    pub span: [f32; 2],
}

impl<'a> Moves<'a> {
    #[cfg_attr(optimised, inline(always))]
    pub fn new<S: Simd>(simd: S, plane: &'a Plane, tile: Region) -> Self {
        let first = plane[0].load(simd, 0);
        let (mut least, mut greatest) = (first, first);
        for y in 0..tile.size[1] as usize {
            for values in plane[y].0[..(tile.size[0] as usize).next_multiple_of(MAX_LANES)].chunks_exact(S::f32s::LEN) {
                let values = S::f32s::from_slice(simd, values);
                (least, greatest) = (least.min(values), greatest.max(values));
            }
        }
        Self { plane, span: [least.reduce_min(), greatest.reduce_max()] }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Places<'a> {
    /// The pixels. For points, only its width and height count.
    pub tile: Region,
    pub points: Option<Points<'a>>,
    pub warp: Option<[Moves<'a>; 3]>,
    /// Whether its rows are all one row of the lattice before they are warped, as on a field that lies along x and z.
    pub repeats_a_row: bool,
}

impl Places<'_> {
    pub fn pixels(tile: Region) -> Self {
        Self { tile, points: None, warp: None, repeats_a_row: false }
    }

    /// Whether they lie in rows and columns on the field's lattices, as the grid form needs.
    pub fn is_grid(&self, field: &LoweredField) -> bool {
        self.points.is_none() && self.warp.is_none() && !field.is_turned
    }

    pub fn width(&self) -> usize {
        self.tile.size[0] as usize
    }

    pub fn height(&self) -> usize {
        self.tile.size[1] as usize
    }
}
