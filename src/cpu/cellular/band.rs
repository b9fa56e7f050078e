//! Walks a tile's rows in bands that share a cell, and finds each vector of columns its candidates.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::field::Cellular;
use super::nearest::{Block, Candidates, Needs};
use crate::cpu::cells::columns::Columns;
use crate::cpu::cells::hasher::{CellHasher, Line};
use crate::cpu::cells::workspace::Scratch;
use crate::cpu::simd::tile::within;
use crate::fields::cell_search::CellSearch;
use crate::fields::common::Output;
use crate::plan::lower::LoweredField;
use crate::view::Region;

/// For each bit of a set of neighbours: its place among the lines, and its offset.
pub(crate) const NEIGHBOURS: [([u8; 3], [f32; 3]); 27] = {
    let (mut table, mut n) = ([([0; 3], [0.0; 3]); 27], 0);
    while n < 27 {
        let [x, y, z] = [n % 3, n / 3 % 3, n / 9];
        table[n as usize] = ([x, y, z], [x as f32 - 1.0, y as f32 - 1.0, z as f32 - 1.0]);
        n += 1;
    }
    table
};

/// A bit for each neighbour: x fastest, then y, then z.
pub(crate) type Neighbours = u32;

/// How many columns to prune for at once, or none if the cells are too small for it to pay.
fn patch_width(outputs: &[LoweredField], step_cells: f64) -> Option<usize> {
    // A border depends on points that are never the nearest, and several outputs must agree on which do not matter.
    let may_prune = match outputs {
        [only] => only.structure.output != Output::Border,
        _ => outputs.iter().all(|field| matches!(field.structure.output, Output::F1 | Output::Cell | Output::ToPoint)),
    };
    let worthwhile = step_cells <= 1.0 / 20.0 && may_prune;
    worthwhile.then(|| ((0.25 / step_cells) as usize).clamp(16, 64).next_power_of_two())
}

/// The rows of a tile that share a cell, and the lines of cells around them.
pub(crate) struct Band<'a> {
    pub hasher: &'a CellHasher<'a>,
    pub search: &'a CellSearch,
    needs: Needs,
    pub columns: &'a Columns,
    /// By y, then z.
    pub lines: [&'a [Line; 3]; 3],
    pub rows: Range<usize>,
    pub cell_y: i64,
    pub cell_z: i64,
    /// Where the rows, and the slice, are in the cell.
    pub ys: &'a [f32],
    pub z: f32,
    patch_width: Option<usize>,
    survivors: Neighbours,
}

#[cfg_attr(optimised, inline(always))]
pub(crate) fn for_each_band<S: Simd>(
    simd: S,
    Cellular { code, search, hasher, outputs, needs, .. }: &Cellular<S>,
    tile: Region,
    scratch: &mut Scratch,
    mut draw: impl FnMut(&mut Band),
) {
    let (Scratch { columns, rows, lines, .. }, octave) = (scratch, hasher.octave);
    let mask = search.position_mask;
    columns.place(simd, hasher, tile, [-1, 1], mask);
    rows.place(octave.mapping.axes[1], tile.corner[1], tile.size[1], mask);
    let z = octave.mapping.axes[2].at(tile.corner[2]);
    let (layers, z_within): (&[i64], _) = if search.dims == 3 { (&[-1, 0, 1], within(z, mask)) } else { (&[0], 0.0) };
    let patch_width = patch_width(outputs, octave.mapping.axes[0].step.to_f64());

    let mut held = [None; 3];
    for (cell_y, run) in rows.runs() {
        // Each line keeps its slot while the bands move down, so it is hashed once.
        let slots = [-1, 0, 1].map(|dy| (cell_y + dy).rem_euclid(3) as usize);
        for (y, slot) in (cell_y - 1..).zip(slots) {
            if held[slot].replace(y) != Some(y) {
                for (dz, line) in layers.iter().zip(&mut lines[slot]) {
                    code.hash(simd, &hasher.line(&columns.cells, y, z.cell() + dz), line);
                }
            }
        }
        draw(&mut Band {
            hasher,
            search,
            needs: *needs,
            columns,
            lines: slots.map(|slot| &lines[slot]),
            ys: &rows.within[run.clone()],
            rows: run,
            cell_y,
            cell_z: z.cell(),
            z: z_within,
            patch_width,
            survivors: (1 << (9 * layers.len())) - 1,
        });
    }
}

impl<'a> Band<'a> {
    /// Some of its rows, whose blocks may be taken in any order.
    #[cfg_attr(optimised, inline(always))]
    pub fn part(&self, ys: &'a [f32]) -> Self {
        Self { ys, rows: self.rows.clone(), patch_width: None, ..*self }
    }

    /// The block at column `x`, with its candidates added to the list. Blocks must be taken from left to right.
    #[cfg_attr(optimised, inline(always))]
    pub fn gather<S: Simd, const METRIC: u8>(
        &mut self,
        simd: S,
        x: usize,
        candidates: &mut Candidates<S>,
    ) -> Block<'a, S> {
        if let Some(width) = self.patch_width.filter(|width| x & (width - 1) == 0) {
            self.survivors = self.survivors::<METRIC>(x, width);
        }
        let (y, z) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, self.z));
        let block = Block {
            simd,
            field: self.hasher.field,
            search: self.search,
            needs: self.needs,
            x: self.columns.within(simd, x),
            y,
            ys: self.ys,
            z,
        };
        let (gather, mut left) = (self.columns.gather(simd, x), self.survivors);
        while left != 0 {
            let ([dx, dy, dz], cell) = NEIGHBOURS[left.trailing_zeros() as usize];
            let line = &self.lines[usize::from(dy)][usize::from(dz)];
            candidates.push::<METRIC>(
                &block,
                cell,
                #[cfg_attr(optimised, inline(always))]
                |plane| gather.read(&line.0, plane, dx.into()),
            );
            left &= left - 1;
        }
        block
    }
}
