//! One evaluation's octaves, summed into a plane for each channel of its outputs.

use std::slice;

use fearless_simd::Simd;

use super::cells::places::Places;
use super::cells::workspace::Workspace;
use super::cellular::f1;
use super::cellular::field::Cellular;
use super::kernel::FieldKernel;
use super::simd::tile::{MAX_LANES, Plane};
use super::smooth::fbm;
use crate::fields::common::Fractal;
use crate::fields::fbm::Fbm;
use crate::fields::voronoi::Voronoi;
use crate::fields::worley::Worley;
use crate::fields::{Params, with_family};
use crate::plan::lower::LoweredField;
use crate::view::Region;

/// A short cut for the commonest outputs: all their octaves go straight into the caller's rows, with no plane between.
#[derive(Clone, Copy)]
pub(super) enum RowForm<'a> {
    /// A plain sum of value or Perlin noise.
    Linear(&'a Fbm),
    WorleyF1(&'a Worley),
    VoronoiF1(&'a Voronoi),
}

impl<'a> RowForm<'a> {
    pub fn of(field: &'a LoweredField) -> Option<Self> {
        let checked = &field.bound.checked;
        match &field.bound.params {
            _ if field.octaves.is_empty() || field.is_turned || field.structure.channels > 1 => None,
            Params::Fbm(fbm) if fbm::is_linear(fbm) => Some(Self::Linear(fbm)),
            Params::Worley(worley) if worley.fractal == Fractal::Plain && f1::suits(&worley.cell_search(checked)) => {
                Some(Self::WorleyF1(worley))
            }
            Params::Voronoi(voronoi) if f1::suits(&voronoi.cell_search(checked)) => Some(Self::VoronoiF1(voronoi)),
            _ => None,
        }
    }

    /// Draws a tile, or one for each of several slices.
    pub fn draw<S: Simd>(
        self,
        simd: S,
        field: &LoweredField,
        tile: Region,
        space: &mut Workspace,
        rows: &mut [&mut [f32]],
    ) {
        let cellular = match self {
            Self::Linear(fbm) => return fbm::draw_linear(simd, fbm, (field, 0), tile, &mut space.scratch, rows),
            Self::WorleyF1(worley) => Cellular::new(worley, slice::from_ref(field), 0),
            Self::VoronoiF1(voronoi) => Cellular::new(voronoi, slice::from_ref(field), 0),
        };
        f1::draw(simd, cellular, tile, space, rows);
    }
}

/// Draws all the octaves of an evaluation's outputs, into a plane for each of their channels in turn.
pub(super) fn draw<S: Simd>(
    simd: S,
    outputs: &[LoweredField],
    places: &Places,
    space: &mut Workspace,
    planes: &mut [Plane],
) {
    let (first, tile) = (&outputs[0], places.tile);
    let is_grid = places.is_grid(first);
    if let ([only], true) = (outputs, is_grid)
        && let Some(form) = RowForm::of(only)
    {
        return planes[0].with_rows(tile, |rows| form.draw(simd, only, tile, space, rows));
    }
    let channels =
        || outputs.iter().flat_map(|field| (0..field.structure.channels).map(move |channel| (field, channel)));
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || {
            match &first.bound.params {
                Params::Fbm(fbm) if is_grid && fbm::is_linear(fbm) && !first.octaves.is_empty() => {
                    for (channel, plane) in channels().zip(&mut *planes) {
                        plane.with_rows(tile, |rows| {
                            fbm::draw_linear(simd, fbm, channel, tile, &mut space.scratch, rows)
                        });
                    }
                }
                params => {
                    for ((field, channel), plane) in channels().zip(&mut *planes) {
                        plane.fill(tile, field.bias[channel]);
                    }
                    for k in 0..first.octaves.len() {
                        with_family!(params, family => family.add_outputs(simd, outputs, k, places, space, planes));
                    }
                }
            }
            let mut planes = planes;
            for field in outputs {
                finish(
                    field,
                    tile,
                    planes.split_off_mut(..field.structure.channels).expect("each channel has a plane"),
                );
            }
        },
    );
}

#[cfg_attr(optimised, inline(always))]
fn finish(field: &LoweredField, tile: Region, sum: &mut [Plane]) {
    let ([values, slopes @ ..], true) = (sum, field.structure.is_clamped) else { return };
    for (y, row) in values.rows(0..tile.size[1] as usize).iter_mut().enumerate() {
        let values = &mut row.0[..(tile.size[0] as usize).next_multiple_of(MAX_LANES)];
        // Few rows reach either end.
        if values.iter().fold(true, |all, &value| all & (0.0 < value) & (value < 1.0)) {
            continue;
        }
        values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
        for plane in &mut *slopes {
            for (slope, &value) in plane[y].0.iter_mut().zip(&*values) {
                *slope = if (0.0 < value) & (value < 1.0) { *slope } else { 0.0 };
            }
        }
    }
}
