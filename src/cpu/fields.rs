//! One field's octaves, summed into a plane for each channel: over a tile's grid, or at a row of scattered positions.

use fearless_simd::Simd;

use super::cells::positions::{Places, Positions};
use super::cells::workspace::Workspace;
use super::cellular::f1;
use super::cellular::field::Cellular;
use super::kernel::FieldKernel;
use super::simd::tile::{MAX_LANES, Plane, Row};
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
            Self::WorleyF1(worley) => Cellular::new(worley, field, &field.octaves[0]),
            Self::VoronoiF1(voronoi) => Cellular::new(voronoi, field, &field.octaves[0]),
        };
        f1::draw(simd, cellular, tile, space, rows);
    }
}

/// Draws all of a field's octaves over a tile, into a plane for each channel. It is neither warped nor rotated.
pub(super) fn draw_grid<S: Simd>(
    simd: S,
    field: &LoweredField,
    tile: Region,
    space: &mut Workspace,
    sum: &mut [Plane],
) {
    if let Some(form) = RowForm::of(field) {
        return sum[0].with_rows(tile, |rows| form.draw(simd, field, tile, space, rows));
    }
    simd.vectorize(
        #[inline(always)]
        || {
            match &field.bound.params {
                Params::Fbm(fbm) if fbm::is_linear(fbm) && !field.octaves.is_empty() => {
                    for (channel, plane) in sum.iter_mut().enumerate() {
                        plane.with_rows(tile, |rows| {
                            fbm::draw_linear(simd, fbm, (field, channel), tile, &mut space.scratch, rows)
                        });
                    }
                }
                params => {
                    sum.iter_mut().zip(field.bias).for_each(|(plane, bias)| plane.fill(tile, bias));
                    for octave in &field.octaves {
                        with_family!(params, family => family.add_over(simd, field, octave, tile, space, sum));
                    }
                }
            }
            finish(field, tile, sum);
        },
    );
}

/// Draws all of a field's octaves in the point form, at one row of positions, into the first row of each plane.
pub(super) fn draw_points<S: Simd>(
    simd: S,
    field: &LoweredField,
    (places, warp): (Places, Option<[&Row; 3]>),
    (space, positions): (&mut Workspace, &mut Positions),
    sum: &mut [Plane],
) {
    let tile = Region { corner: [0; 3], size: [places.len() as u32, 1, 1] };
    simd.vectorize(
        #[inline(always)]
        || {
            sum.iter_mut().zip(field.bias).for_each(|(plane, bias)| plane.fill(tile, bias));
            for octave in &field.octaves {
                positions.place(octave, field.structure.dims, places, warp);
                with_family!(&field.bound.params, family => family.add_at(simd, field, octave, positions, space, sum));
            }
            finish(field, tile, sum);
        },
    );
}

#[inline(always)]
fn finish(field: &LoweredField, tile: Region, sum: &mut [Plane]) {
    let ([values, slopes @ ..], true) = (sum, field.structure.is_clamped) else { return };
    for (y, row) in values.rows(0..tile.size[1] as usize).iter_mut().enumerate() {
        let values = &mut row.0[..(tile.size[0] as usize).next_multiple_of(MAX_LANES)];
        values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
        for plane in &mut *slopes {
            for (slope, &value) in plane[y].0.iter_mut().zip(&*values) {
                *slope = if (0.0 < value) & (value < 1.0) { *slope } else { 0.0 };
            }
        }
    }
}
