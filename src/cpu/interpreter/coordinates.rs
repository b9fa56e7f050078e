//! A program's coordinates over a row of pixels: in fixed point, and then as f32s.

use crate::cpu::cells::places::Places;
use crate::cpu::simd::tile::{MAX_LANES, Row, TILE_WIDTH};
use crate::fixed::Fixed;
use crate::graph::{Program, Term};
use crate::plan::{BoundProgram, Coordinate};

/// A coordinate that a program needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needed {
    which: usize,
    /// Whether it changes along a row.
    across: bool,
    /// Whether it changes from one row of a tile to the next.
    down: bool,
    /// Whether a term reads it, or only its floor is taken.
    is_read: bool,
}

impl Needed {
    pub fn all(program: &Program) -> Vec<Self> {
        let mut changes: Vec<[bool; 2]> = Vec::new();
        for shape in &program.coordinates {
            changes.push([0, 1].map(|axis| shape.axes[axis] || shape.floors.iter().any(|&n| changes[n][axis])));
        }
        let needed = |which: usize| {
            let [across, down] = changes[which];
            Self { which, across, down, is_read: program.terms.contains(&Term::Coordinate(which)) }
        };
        program.used_coordinates().map(needed).collect()
    }
}

struct Values {
    exact: [Fixed; TILE_WIDTH],
    /// 1 if the first stands for the whole row.
    len: usize,
    rounded: Row,
}

#[derive(Default)]
pub(crate) struct CoordinateRows(Vec<Values>);

impl CoordinateRows {
    /// For row `y`. A tile's later rows keep what is the same all the way down.
    #[cfg_attr(optimised, inline(always))]
    pub fn work_out(&mut self, program: &BoundProgram, needed: &[Needed], places: &Places, y: usize) {
        let is_first = y == 0 || places.points.is_some();
        if let Some(last) = needed.last().filter(|last| last.which >= self.0.len()) {
            self.0.resize_with(last.which + 1, || Values { exact: [Fixed::ZERO; _], len: 0, rounded: Row::default() });
        }
        for &Needed { which, across, is_read, .. } in needed.iter().filter(|needed| is_first || needed.down) {
            let (coordinate, (earlier, later)) = (&program.coordinates[which], self.0.split_at_mut(which));
            let Values { exact, len, rounded } = &mut later[0];
            match &places.points {
                None => {
                    *len = if across { places.width() } else { 1 };
                    let [left, top, z] = places.tile.corner;
                    let mut at = coordinate.at([left, top + y as i64, z]);
                    exact[..*len].iter_mut().for_each(|out| (*out, at) = (at, at + coordinate.steps[0]));
                }
                Some(points) => {
                    let points = &points.exact[y * places.width()..];
                    *len = points.len().min(places.width());
                    exact[..*len].iter_mut().zip(points).for_each(|(out, &point)| *out = coordinate.at_point(point));
                }
            }
            for &(n, weight) in &coordinate.floors {
                let (of, last) = (&earlier[n].exact, earlier[n].len - 1);
                exact[..*len]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(x, out)| *out = *out + weight.times(of[x.min(last)].cell()));
            }
            if is_read {
                rounded
                    .0
                    .iter_mut()
                    .zip(&exact[..*len])
                    .for_each(|(out, &value)| *out = to_f32(Coordinate::as_read(which, value)));
                let last = rounded.0[*len - 1];
                rounded.0[*len..places.width().next_multiple_of(MAX_LANES)].fill(last);
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn row(&self, which: usize) -> &Row {
        &self.0[which].rounded
    }
}

#[cfg_attr(optimised, inline(always))]
fn to_f32(at: Fixed) -> f32 {
    (at.cell() as f64 + (at.frac() >> 11) as i64 as f64 * (1.0 / (1u64 << 53) as f64)) as f32
}
