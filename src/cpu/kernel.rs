//! What the CPU backend needs from a family of fields.

use fearless_simd::Simd;

use super::cells::places::Places;
use super::cells::workspace::Workspace;
use super::simd::tile::Plane;
use crate::plan::lower::LoweredField;
use crate::view::Region;

/// The methods that draw add octave `k`, times its weight, to `sum`, which has a plane for each channel of the field's
/// [`Part`](crate::fields::part::Part). Slopes are per cell of the octave.
pub(crate) trait FieldKernel {
    /// The point form: at a tile of places anywhere. `space.positions` puts those on the lattice a row at a time, and
    /// `space.nearby` hashes the cells around them.
    fn add_at<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        k: usize,
        places: &Places,
        space: &mut Workspace,
        sum: &mut [Plane],
    );

    /// The grid form: over a tile of pixels that is neither warped nor turned. A field need not have one of its own.
    fn add_over<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        k: usize,
        tile: Region,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        self.add_at(simd, field, k, &Places::pixels(tile), space, sum);
    }

    /// Either form, for all the outputs that are read from one evaluation. `sum` has each one's planes in turn. A field
    /// whose outputs can share their work does that here.
    fn add_outputs<S: Simd>(
        &self,
        simd: S,
        outputs: &[LoweredField],
        k: usize,
        places: &Places,
        space: &mut Workspace,
        mut sum: &mut [Plane],
    ) {
        for field in outputs {
            let sum = sum.split_off_mut(..field.structure.channels).expect("each channel has a plane");
            if places.is_grid(field) {
                self.add_over(simd, field, k, places.tile, space, sum);
            } else {
                self.add_at(simd, field, k, places, space, sum);
            }
        }
    }

    /// Whether a caller's points may be placed to the nearest 2⁻³² of a cell, which is much quicker than placing them
    /// exactly. They may if nothing jumps at the lattice's lines, where round numbers fall.
    fn may_round_points(&self, _: &LoweredField) -> bool {
        false
    }
}
