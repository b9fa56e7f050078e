//! `hex`, in the grid form and the point form.

mod grid;
mod paint;
mod points;

use fearless_simd::Simd;

use super::cells::positions::Positions;
use super::cells::workspace::Workspace;
use super::kernel::FieldKernel;
use super::simd::tile::Plane;
use crate::fields::hex::Hex;
use crate::plan::lower::{LoweredField, Octave};
use crate::view::Region;

impl FieldKernel for Hex {
    fn add_at<S: Simd>(
        &self,
        _: S,
        field: &LoweredField,
        octave: &Octave,
        positions: &Positions,
        _: &mut Workspace,
        sum: &mut [Plane],
    ) {
        points::add_octave(self, field, octave, positions, sum);
    }

    fn add_over<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        octave: &Octave,
        tile: Region,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        if field.structure.part.has_slopes() {
            return self.add_row_by_row(simd, field, octave, tile, space, sum);
        }
        grid::add_octave(simd, self, field, octave, tile, space, sum);
    }
}
