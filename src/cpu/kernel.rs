//! What the CPU backend needs from a family of fields.

use fearless_simd::Simd;

use super::cells::positions::{Places, Positions};
use super::cells::workspace::Workspace;
use super::simd::tile::Plane;
use crate::plan::lower::{LoweredField, Octave};
use crate::view::Region;

/// Each method adds one octave, times its weight, to `sum`, which has a plane for each channel of the field's
/// [`Part`](crate::fields::part::Part). Slopes are per cell of the octave.
pub(crate) trait FieldKernel {
    /// The point form: at a row of positions anywhere, into the planes' first rows.
    fn add_at<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        positions: &Positions,
        space: &mut Workspace,
        sum: &mut [Plane],
    );

    /// The grid form: over a tile of pixels. A field need not have one of its own.
    fn add_over<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        tile: Region,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        self.add_row_by_row(simd, field, octave, tile, space, sum);
    }

    /// The point form over a tile.
    fn add_row_by_row<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        tile: Region,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        let (mut positions, mut row) = (Positions::default(), <[Plane; 4]>::default());
        let (row, [x, top, z], len) = (&mut row[..sum.len()], tile.corner, tile.size[0] as usize);
        for y in 0..tile.size[1] as usize {
            positions.place(octave, field.structure.dims, Places::Row { first: [x, top + y as i64, z], len }, None);
            row.iter_mut().for_each(|plane| plane.fill(Region { size: [tile.size[0], 1, 1], ..tile }, 0.0));
            self.add_at(simd, field, octave, &positions, space, row);
            for (sum, row) in sum.iter_mut().zip(&*row) {
                sum[y].0[..len].iter_mut().zip(&row[0].0).for_each(|(sum, value)| *sum += value);
            }
        }
    }
}
