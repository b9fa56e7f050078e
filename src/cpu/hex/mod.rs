//! `hex`, in the grid form and the point form.

mod grid;
mod paint;
mod points;

use fearless_simd::Simd;

use super::cells::places::Places;
use super::cells::workspace::Workspace;
use super::kernel::FieldKernel;
use super::simd::tile::Plane;
use crate::fields::hex::Hex;
use crate::plan::lower::LoweredField;
use crate::view::Region;

impl FieldKernel for Hex {
    fn add_at<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        k: usize,
        places: &Places,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        let (octave, positions) = (&field.octaves[k], &mut space.positions[0]);
        positions.start(octave, field.structure.dims, places);
        for y in 0..places.height() {
            positions.place(simd, octave, places, y);
            points::add_row(self, field, octave, positions, y, sum);
        }
    }

    fn add_over<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        k: usize,
        tile: Region,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        if field.structure.part.has_slopes() {
            return self.add_at(simd, field, k, &Places::pixels(tile), space, sum);
        }
        grid::add_octave(simd, self, field, &field.octaves[k], tile, space, sum);
    }
}
