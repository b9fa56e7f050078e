//! A caller's points, sorted out a tile at a time into anchors and offsets.

use std::cell::Cell;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::cells::places::{Places, Points};
use super::cells::positions::MOST_OFFSET_CELLS;
use super::interpreter::machine::{Destination, MACHINE};
use super::interpreter::schedule::Schedule;
use super::kernel::FieldKernel;
use super::simd::tile::{MAX_LANES, TILE_WIDTH};
use super::simd::with_simd;
use crate::error::Result;
use crate::fields::with_family;
use crate::fixed::Fixed;
use crate::graph::Term;
use crate::plan::{BoundProgram, Frame};
use crate::view::{Point, Region};

/// Evaluates a program at any points.
#[derive(Debug)]
pub(crate) struct PointSchedule {
    schedule: Schedule,
    level: Level,
    /// Anchors are multiples of 2 to this power, in cells. With none, each point is its own.
    anchor_bits: Option<u32>,
    reads_position: bool,
}

/// A thread's memory for one tile of points.
#[derive(Default)]
struct PointTile {
    anchors: Vec<[Fixed; 3]>,
    offsets: [Vec<f64>; 3],
    exact: Vec<[Fixed; 3]>,
}

thread_local! {
    static TILE: Cell<PointTile> = Cell::default();
}

impl PointSchedule {
    pub fn new(program: &BoundProgram, level: Level) -> Self {
        // The most cells of any lattice that a cell along every axis of the view crosses.
        let mut finest = 1.0f64;
        for evaluation in &program.evaluations {
            let stretch = evaluation.frame.stretch();
            for octave in evaluation.outputs.iter().flat_map(|field| &field.octaves) {
                finest = (0..3).fold(finest, |most, axis| most.max(stretch[axis] * octave.scale[axis]));
            }
        }
        let may_round =
            program.fields().all(|field| with_family!(&field.bound.params, family => family.may_round_points(field)));
        Self {
            schedule: Schedule::new(program, None),
            level,
            anchor_bits: ((MOST_OFFSET_CELLS / finest) as u64)
                .checked_ilog2()
                .filter(|_| may_round)
                .map(|bits| bits + 1),
            reads_position: program.shape.terms.iter().any(|term| matches!(term, Term::Coordinate(_))),
        }
    }

    /// Gives each point's channels together. `check` is asked about each point that may be beyond `safe_cells`, or has the
    /// wrong number of coordinates.
    pub fn run<P: Into<Point> + Copy>(
        &self,
        program: &BoundProgram,
        points: &[P],
        values: &mut [f32],
        (safe_cells, check): (f64, &dyn Fn(Point) -> Result<()>),
    ) -> Result<()> {
        let (most, dims) = (TILE_WIDTH * self.schedule.tile_height, program.view.dims);
        // It is taken and not borrowed, since a caller's `into` may sample too.
        let mut tile = TILE.take();
        tile.reserve(most);
        let tiles = points.chunks(most).zip(values.chunks_mut(most * program.channels()));
        let result = tiles.into_iter().try_for_each(|(points, values)| {
            let spans = self.anchor_bits.and_then(|bits| tile.fill_near(self.level, points, (bits, dims, safe_cells)));
            if spans.is_none() {
                tile.anchors.clear();
                for (n, &point) in points.iter().enumerate() {
                    let point: Point = point.into();
                    if !point.is_within(safe_cells) || point.dimensions() != dims {
                        check(point)?;
                    }
                    tile.put_apart(n, point, self.anchor_bits);
                }
            }
            tile.exact.clear();
            if self.reads_position {
                tile.exact.extend(points.iter().map(|&point| [0, 1, 2].map(|axis| point.into().along(axis))));
            }
            let spans = spans.unwrap_or(tile.offsets.each_ref().map(|offsets| [offsets[0]; 2]));
            self.run_tile(program, &mut tile, spans, values);
            Ok(())
        });
        TILE.set(tile);
        result
    }

    fn run_tile(&self, program: &BoundProgram, tile: &mut PointTile, spans: [[f64; 2]; 3], values: &mut [f32]) {
        let len = values.len() / program.channels();
        let width = TILE_WIDTH.min(len);
        let height = len.div_ceil(width);
        for offsets in &mut tile.offsets {
            let last = offsets[len - 1];
            offsets[len..(width * height).next_multiple_of(MAX_LANES)].fill(last);
        }
        let offsets = tile.offsets.each_ref().map(Vec::as_slice);
        let points = Points { anchors: &tile.anchors, offsets, spans, matrix: Frame::IDENTITY, exact: &tile.exact };
        let region = Region { corner: [0; 3], size: [width as u32, height as u32, 1] };
        let (places, maps) = (Places { points: Some(points), ..Places::pixels(region) }, [program.channels()]);
        let mut out = Rows { row_len: width * maps[0], values };
        MACHINE.with_borrow_mut(
            |machine| with_simd!(self.level, simd => machine.run(simd, program, &self.schedule, places, &maps, &mut out)),
        );
    }
}

/// The points' values, cut into rows.
struct Rows<'a> {
    values: &'a mut [f32],
    row_len: usize,
}

impl Destination for Rows<'_> {
    fn row(&mut self, _: usize, y: usize) -> &mut [f32] {
        self.values.chunks_mut(self.row_len).nth(y).expect("the tile has no more rows than the points fill")
    }
}

/// The multiple of 2^`bits` that is nearest to a position.
fn anchor(position: Fixed, bits: u32) -> i64 {
    (position.cell() + (1 << (bits - 1))) >> bits << bits
}

impl PointTile {
    /// Makes room for whole tiles at once, so that no later call allocates.
    fn reserve(&mut self, len: usize) {
        if self.offsets[0].len() < len {
            *self = Self {
                anchors: Vec::with_capacity(len),
                offsets: [(); 3].map(|()| vec![0.0; len]),
                exact: Vec::with_capacity(len),
            };
        }
    }

    /// If all the points are safe and have the first one's anchor, takes them, and returns their offsets' spans.
    #[inline]
    fn fill_near<P: Into<Point> + Copy>(
        &mut self,
        level: Level,
        points: &[P],
        (bits, dims, safe_cells): (u32, usize, f64),
    ) -> Option<[[f64; 2]; 3]> {
        let (first, reach): (Point, _) = (points[0].into(), f64::from(1 << (bits - 1)));
        // The half allows for the rounding of a large `safe_cells`.
        let anchors = first
            .is_within(0.5 * safe_cells - 2.0 * reach)
            .then(|| [0, 1, 2].map(|axis| anchor(first.along(axis), bits)))?;
        let ([xs, ys, zs], mut is_mixed) = (&mut self.offsets, false);
        for ((&point, x), (y, z)) in points.iter().zip(xs).zip(ys.iter_mut().zip(zs)) {
            let point: Point = point.into();
            (*x, *y) = (point.offset_from(0, anchors[0]), point.offset_from(1, anchors[1]));
            if point.dimensions() == 3 {
                *z = point.offset_from(2, anchors[2]);
            }
            is_mixed |= point.dimensions() != dims;
        }
        self.anchors.clear();
        self.anchors.push(anchors.map(Fixed::whole));
        self.spans(level, dims, points.len(), reach).filter(|_| !is_mixed)
    }

    /// The least and the greatest offset along each axis, if all are numbers within `reach`.
    fn spans(&mut self, level: Level, dims: usize, len: usize, reach: f64) -> Option<[[f64; 2]; 3]> {
        let mut spans = [[0.0; 2]; 3];
        for (span, offsets) in spans.iter_mut().zip(&mut self.offsets).take(dims) {
            let (offsets, last) = (&mut offsets[..len.next_multiple_of(MAX_LANES)], len - 1);
            let last = offsets[last];
            offsets[len..].fill(last);
            *span = with_simd!(level, simd => span_within(simd, offsets, reach))?;
        }
        Some(spans)
    }

    fn put_apart(&mut self, n: usize, point: Point, anchor_bits: Option<u32>) {
        let mut anchors = [0, 1, 2].map(|axis| point.along(axis));
        for (axis, (at, offsets)) in anchors.iter_mut().zip(&mut self.offsets).enumerate() {
            let cell = anchor_bits.map(|bits| anchor(*at, bits));
            (*at, offsets[n]) = cell.map_or((*at, 0.0), |cell| (Fixed::whole(cell), point.offset_from(axis, cell)));
        }
        self.anchors.push(anchors);
    }
}

#[cfg_attr(optimised, inline(always))]
fn span_within<S: Simd>(simd: S, offsets: &[f64], reach: f64) -> Option<[f64; 2]> {
    let first = S::f64s::splat(simd, offsets[0]);
    let (mut least, mut greatest, mut is_within) = (first, first, first.simd_eq(first));
    for offsets in offsets.chunks_exact(S::f64s::LEN) {
        let offsets = S::f64s::from_slice(simd, offsets);
        (least, greatest) = (least.min(offsets), greatest.max(offsets));
        is_within &= offsets.abs().simd_lt(reach);
    }
    is_within.all_true().then_some([least.reduce_min(), greatest.reduce_max()])
}
