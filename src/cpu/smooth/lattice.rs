//! One octave of value or Perlin noise over a tile: its cells, hashed a block of lines at a time, and the two lines
//! that the current row lies between, blended along x.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::blend::{Pass, weights};
use crate::cpu::cells::columns::Columns;
use crate::cpu::cells::hasher::{Across, Cells, HashLine, LINE_LEN, Line};
use crate::cpu::simd::tile::{MAX_LANES, Placed, Row, near_positions, within};
use crate::fixed::Fixed;

/// The most rows. It is more than a plane's, since each tile begins by blending two lines.
pub(crate) const HEIGHT: usize = u128::BITS as usize;

pub(crate) struct Lattice {
    /// An even and an odd line's values and slopes in y. A new line replaces only the one of its parity.
    blended: [[Row; 2]; 2],
    /// Row by row, what multiplies the rise from the line above to the one below, and each one's slope.
    pub down: [[f32; HEIGHT]; 3],
    /// What multiplies the left and right cells' values, and then their slopes, column by column.
    along: [Row; 4],
    columns: Columns,
    lines: Cells,
    /// For each row, the line above it. The next line is the one below.
    line_above: [u32; HEIGHT],
    /// A bit for each row that has other lines than the row before.
    pub starts: u128,
    /// The line above the current row.
    above: usize,
    is_solid: bool,
    /// The lines in `layers`, and their front layer's z.
    hashed: (Range<usize>, i64),
    /// In 3D, a front and a back layer of cells.
    layers: [Line; 2],
    /// The cells of the slice.
    cells: Line,
}

impl Default for Lattice {
    fn default() -> Self {
        Self {
            blended: Default::default(),
            down: [[0.0; _]; _],
            along: Default::default(),
            columns: Columns::default(),
            lines: Cells::default(),
            line_above: [0; _],
            starts: 0,
            above: 0,
            is_solid: false,
            hashed: (0..0, 0),
            layers: Default::default(),
            cells: Line::default(),
        }
    }
}

impl Lattice {
    /// Starts on a tile.
    #[inline(never)]
    pub fn place<S: Simd, const HAS_RAMPS: bool>(&mut self, simd: S, pass: &Pass) {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || {
                self.place_columns::<S, HAS_RAMPS>(simd, pass);
                self.place_rows(simd, pass);
            },
        );
        (self.hashed.0, self.is_solid) = (0..0, pass.hasher.field.structure.dims == 3);
    }

    #[cfg_attr(optimised, inline(always))]
    fn place_columns<S: Simd, const HAS_RAMPS: bool>(&mut self, simd: S, pass: &Pass) {
        self.columns.place(simd, &pass.hasher, pass.tile, [0, 1], !0);
        for x in self.columns.vectors(simd) {
            let by = weights(self.columns.within(simd, x), pass.fade, pass.orders[0]);
            let all = [by.value[0], by.value[1], by.slope[0], by.slope[1]];
            for (row, by) in self.along.iter_mut().zip(all).take(if HAS_RAMPS { 4 } else { 2 }) {
                row.store(simd, x, by * pass.weight);
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn place_rows<S: Simd>(&mut self, simd: S, Pass { hasher, tile, fade, orders, .. }: &Pass) {
        let axis = hasher.octave.mapping.axes[1];
        let (len, start, mut withins) = (tile.size[1] as usize, axis.at(tile.corner[1]), [0.0; HEIGHT]);
        if axis.step <= Fixed::whole(1) {
            near_positions(
                simd,
                start,
                axis.step,
                len,
                !0,
                #[cfg_attr(optimised, inline(always))]
                |y, lines, within| {
                    lines.store_slice(&mut self.line_above[y..y + S::u32s::LEN]);
                    within.store_slice(&mut withins[y..y + S::f32s::LEN]);
                },
            );
            let count = axis.at(tile.corner[1] + len as i64 - 1).cell() - start.cell() + 2;
            self.lines.set(hasher, 1, count as usize, |n| start.cell() + n as i64);
        } else {
            // Each row has two lines of its own.
            let mut rows = Placed::<HEIGHT>::default();
            rows.place(axis, tile.corner[1], tile.size[1], !0);
            (withins, self.line_above) = (rows.within, std::array::from_fn(|y| 2 * y as u32));
            self.lines.set(hasher, 1, 2 * len, |n| rows.cell[n / 2 % HEIGHT] + (n % 2) as i64);
        }
        let (mut starts, mut before) = (0, u32::MAX);
        for y in (0..len.min(HEIGHT)).step_by(S::f32s::LEN) {
            let ys = y..y + S::f32s::LEN;
            let by = weights(S::f32s::from_slice(simd, &withins[ys.clone()]), *fade, orders[1]);
            for (down, by) in self.down.iter_mut().zip([by.value[1], by.slope[0], by.slope[1]]) {
                by.store_slice(&mut down[ys.clone()]);
            }
            let lines = S::u32s::from_slice(simd, &self.line_above[ys.clone()]);
            starts |= u128::from(lines.simd_ne(lines.shift_elements_right::<1>(before)).to_bitmask()) << y;
            before = self.line_above[ys.end - 1];
        }
        self.starts = starts;
    }

    /// Moves on to row `y`, and returns the lines that are new there. Each slice's rows must be taken in order.
    #[cfg_attr(optimised, inline(always))]
    pub fn advance(&mut self, y: usize) -> Range<usize> {
        let before = std::mem::replace(&mut self.above, self.line_above[y] as usize);
        self.above + usize::from(y > 0 && self.above == before + 1)..self.above + 2
    }

    /// The lines above and below the current row.
    #[cfg_attr(optimised, inline(always))]
    pub fn around(&self) -> [&[Row; 2]; 2] {
        [&self.blended[self.above & 1], &self.blended[!self.above & 1]]
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn holds(&self, line: usize) -> bool {
        self.hashed.0.contains(&line)
    }

    /// Fills `cells` with as many lines from `first` as fit. Neighbouring slices mostly share their layers.
    #[inline(never)]
    pub fn load<S: Simd, const HAS_RAMPS: bool>(
        &mut self,
        simd: S,
        pass: &Pass,
        (first, z): (usize, i64),
        across: &mut Across,
        hash: HashLine,
    ) {
        simd.vectorize(
            #[cfg_attr(optimised, inline(always))]
            || {
                let (hasher, xs) = (&pass.hasher, &self.columns.cells);
                let lines = first..self.lines.len.min(first + (LINE_LEN - MAX_LANES) / xs.len);
                if hasher.field.structure.dims == 2 {
                    hash(&hasher.lines(xs, &self.lines, lines.clone(), 0, across), &mut self.cells);
                    return self.hashed.0 = lines;
                }
                let z = hasher.octave.mapping.axes[2].at(z);
                let passed = (self.hashed.0 == lines).then(|| z.cell() - self.hashed.1);
                if passed == Some(1) {
                    self.layers.swap(0, 1);
                }
                let kept = passed.map_or(0, |passed| 2 - passed.min(2) as usize);
                for (z, layer) in (z.cell()..).zip(&mut self.layers).skip(kept) {
                    hash(&hasher.lines(xs, &self.lines, lines.clone(), z, across), layer);
                }
                // Blended along z, a gradient's z becomes the ramp's value in the slice.
                let by = weights(within(z, !0), pass.fade, pass.orders[2]);
                let ([front, back], len) = (&self.layers, (lines.len() * xs.len).next_multiple_of(MAX_LANES));
                for (plane, by) in
                    [by.value, by.value, by.slope].into_iter().enumerate().take(if HAS_RAMPS { 3 } else { 1 })
                {
                    for (out, (front, back)) in
                        self.cells.0[plane][..len].iter_mut().zip(front.0[plane].iter().zip(&back.0[plane]))
                    {
                        *out = front * by[0] + back * by[1];
                    }
                }
                self.hashed = (lines, z.cell());
            },
        );
    }

    /// Blends a line that it holds along x.
    #[cfg_attr(optimised, inline(always))]
    pub fn blend<S: Simd, const HAS_RAMPS: bool>(&mut self, simd: S, line: usize) {
        match (self.columns.is_compact, HAS_RAMPS && self.is_solid) {
            (true, false) => self.blend_as::<S, HAS_RAMPS>(simd, line, true, false),
            (true, true) => self.blend_as::<S, HAS_RAMPS>(simd, line, true, true),
            (false, is_solid) => self.blend_as::<S, HAS_RAMPS>(simd, line, false, is_solid),
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn blend_as<S: Simd, const HAS_RAMPS: bool>(&mut self, simd: S, line: usize, is_compact: bool, is_solid: bool) {
        let (cells, start) = (&*self.cells.0, (line - self.hashed.0.start) * self.columns.cells.len);
        let [values, slopes] = &mut self.blended[line & 1];
        for x in self.columns.vectors(simd) {
            let (gather, by) = (self.columns.gather(simd, x).after(start).compact(is_compact), &self.along);
            let value = [by[0].load(simd, x), by[1].load(simd, x)];
            if !HAS_RAMPS {
                values.store(simd, x, gather.mix(cells, 0, value));
                continue;
            }
            let mut sum = gather.mix(cells, 0, [by[2].load(simd, x), by[3].load(simd, x)]);
            if is_solid {
                sum += gather.mix(cells, 2, value);
            }
            let slope = gather.mix(cells, 1, value);
            values.store(simd, x, sum);
            slopes.store(simd, x, slope);
        }
    }
}
