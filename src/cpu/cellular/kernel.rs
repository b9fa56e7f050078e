//! Makes every cellular field a kernel, whose outputs share one search.

use std::slice;

use fearless_simd::Simd;

use super::field::{Cellular, CellularField};
use super::{f1, points, search};
use crate::cpu::cells::places::Places;
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::kernel::FieldKernel;
use crate::cpu::simd::tile::Plane;
use crate::plan::lower::LoweredField;

impl<F: CellularField> FieldKernel for F {
    fn add_at<S: Simd>(
        &self,
        simd: S,
        field: &LoweredField,
        k: usize,
        places: &Places,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        self.add_outputs(simd, slice::from_ref(field), k, places, space, sum);
    }

    fn add_outputs<S: Simd>(
        &self,
        simd: S,
        outputs: &[LoweredField],
        k: usize,
        places: &Places,
        space: &mut Workspace,
        sum: &mut [Plane],
    ) {
        let cellular = Cellular::new(self, outputs, k);
        if places.is_grid(&outputs[0]) {
            return search::add_grid(simd, &cellular, places.tile, space, sum);
        }
        let is_plain_f1 = outputs.len() == 1 && self.gives_plain_distances() && f1::suits(&cellular.search);
        let channels = outputs.iter().map(|field| field.structure.channels).sum();
        points::add_at(simd, &cellular, is_plain_f1, places, space, &mut sum[..channels]);
    }

    /// A search of the 3×3 alone sees other points across a border.
    fn may_round_points(&self, field: &LoweredField) -> bool {
        let search = self.search(field);
        search.is_exact && search.position_mask == !0
    }
}
