//! One tap's octaves, summed into a plane for each channel: over a tile's grid, or at a row of scattered positions.

use std::any::Any;

use fearless_simd::Simd;

use super::cells::{Across, Cells, Source};
use super::cellular::Searcher;
use super::columns::Scratch;
use super::spots::{Places, Spots};
use super::tile::{MAX_LANES, Plane, Row};
use super::{cellular, f1, fbm, hex, hex_points};
use crate::tape::{Family, Tape};
use crate::view::Region;

/// A thread's working memory for drawing fields.
#[derive(Default)]
pub(super) struct Workspace {
    /// An octave on its way into the sum.
    pub octave: [Plane; 2],
    pub scratch: Scratch,
    /// For cells beyond the 3×3 that an exact search must look at.
    outer: (Cells, Across),
    /// A `Searcher`, whose type depends on the instruction set.
    searcher: Option<Box<dyn Any>>,
}

impl Workspace {
    pub fn for_search<S: Simd>(&mut self, simd: S) -> (&mut Scratch, &mut (Cells, Across), &mut Searcher<S>) {
        self.searcher.take_if(|searcher| !searcher.is::<Searcher<S>>());
        let searcher = self.searcher.get_or_insert_with(|| Box::new(Searcher::new(simd)));
        (&mut self.scratch, &mut self.outer, searcher.downcast_mut().expect("it was just checked"))
    }
}

/// Whether [`draw_rows`] can draw it.
pub(super) fn goes_by_rows(tape: &Tape) -> bool {
    !tape.octaves.is_empty()
        && !tape.is_turned
        && tape.structure.channels == 1
        && (fbm::is_linear(tape) || f1::suits(tape))
}

/// Draws a tile, or one for each of several slices, straight into its rows.
pub(super) fn draw_rows<S: Simd>(simd: S, tape: &Tape, tile: Region, space: &mut Workspace, rows: &mut [&mut [f32]]) {
    if fbm::is_linear(tape) {
        fbm::draw_linear(simd, tape, tile, &mut space.scratch, rows);
    } else {
        f1::draw(simd, tape, tile, space, rows);
    }
}

pub(super) fn draw_grid<S: Simd>(simd: S, tape: &Tape, tile: Region, space: &mut Workspace, sum: &mut [Plane]) {
    if goes_by_rows(tape) {
        return sum[0].with_rows(tile, |rows| draw_rows(simd, tape, tile, space, rows));
    }
    simd.vectorize(
        #[inline(always)]
        || {
            sum.iter_mut().zip(tape.numbers.bias).for_each(|(plane, bias)| plane.fill(tile, bias));
            for octave in &tape.octaves {
                match tape.structure.family {
                    Family::Fbm(basis) => fbm::add_octave(simd, basis, &Source::new(tape, octave), tile, space, sum),
                    Family::Hex => hex::add_octave(simd, tape, octave, tile, space, sum),
                    _ => cellular::add_octave(simd, &Source::new(tape, octave), tile, space, sum),
                }
            }
            finish(tape, tile, &mut sum[0]);
        },
    );
}

/// Into the planes' first rows.
pub(super) fn draw_scattered<S: Simd>(
    simd: S,
    tape: &Tape,
    (places, warp): (Places, Option<[&Row; 3]>),
    (space, spots): (&mut Workspace, &mut Spots),
    sum: &mut [Plane],
) {
    let tile = Region { corner: [0; 3], size: [places.len() as u32, 1, 1] };
    simd.vectorize(
        #[inline(always)]
        || {
            sum.iter_mut().zip(tape.numbers.bias).for_each(|(plane, bias)| plane.fill(tile, bias));
            for octave in &tape.octaves {
                spots.place(octave, tape.structure.dims, places, warp);
                let source = Source { spots: Some(spots), ..Source::new(tape, octave) };
                match tape.structure.family {
                    Family::Fbm(basis) => fbm::add_octave(simd, basis, &source, tile, space, sum),
                    Family::Hex => hex_points::add_octave(tape, octave, spots, sum),
                    _ => cellular::add_scattered(simd, &source, spots, space, sum),
                }
            }
            finish(tape, tile, &mut sum[0]);
        },
    );
}

#[inline(always)]
fn finish(tape: &Tape, tile: Region, sum: &mut Plane) {
    if tape.structure.is_clamped() {
        for row in sum.rows(0..tile.size[1] as usize) {
            let values = &mut row.0[..(tile.size[0] as usize).next_multiple_of(MAX_LANES)];
            values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
        }
    }
}
