//! Runs a schedule over a tile. Each stage draws its fields over the whole tile, and then takes its steps a row at a time.

use std::cell::RefCell;

use fearless_simd::Simd;

use super::coordinates::CoordinateRows;
use super::known_points::KnownPoints;
use super::memory::Memory;
use super::schedule::{Draw, Schedule, Skip, Step};
use super::{math, ops};
use crate::cpu::cells::places::{Moves, Places};
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::fields;
use crate::cpu::simd::shuffle::interleave;
use crate::cpu::simd::tile::{MAX_LANES, Row, TILE_WIDTH};
use crate::fixed::Fixed;
use crate::graph::Read;
use crate::plan::BoundProgram;

thread_local! {
    /// Boxed, since its rows are aligned to 64 bytes, and Wine aligns thread-local storage to 16.
    pub(crate) static MACHINE: RefCell<Box<Machine>> = RefCell::default();
}

/// Where a tile's maps go.
pub(crate) trait Destination {
    /// With a pixel's channels together. The last row of some points may be short.
    fn row(&mut self, map: usize, y: usize) -> &mut [f32];
}

/// A thread's working memory.
#[derive(Default)]
pub(crate) struct Machine {
    pub workspace: Workspace,
    pub memory: Memory,
    coordinates: CoordinateRows,
    known_points: KnownPoints,
    /// The anchors of a caller's points, as a node sees them.
    seen: Vec<[Fixed; 3]>,
}

impl Machine {
    /// Draws the tile. `maps` says how many of the program's channels each map takes, in turn.
    #[cfg_attr(optimised, inline(always))]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        program: &BoundProgram,
        schedule: &Schedule,
        places: Places,
        maps: &[usize],
        out: &mut dyn Destination,
    ) {
        self.memory.reserve(schedule.registers, schedule.planes, schedule.tile_height);
        if places.points.is_some() {
            // Sampling allocates nothing after its first call, however few points that had.
            self.workspace.octave.iter_mut().for_each(|plane| plane.fit(schedule.tile_height));
            self.seen.clear();
            self.seen.reserve(TILE_WIDTH * schedule.tile_height);
        }
        let mut next = 0;
        while let Some(stage) = schedule.stages.get(next) {
            next += 1;
            for draw in &stage.draws {
                self.draw(simd, program, draw, places);
            }
            for y in 0..places.height() {
                let is_last = next == schedule.stages.len();
                if stage.reads_position {
                    self.coordinates.work_out(program, &schedule.coordinates, &places, y);
                }
                let soon: &[f32] = if is_last { out.row(0, y) } else { &[] };
                self.take_steps(simd, program, &stage.steps, [places.width(), y], soon);
                let mut outputs = &schedule.outputs[..];
                for (map, &channels) in maps.iter().enumerate().filter(|_| is_last) {
                    self.write(
                        simd,
                        outputs.split_off(..channels).expect("the maps have the program's channels"),
                        y,
                        out.row(map, y),
                    );
                }
            }
            let is_zero = |skip: &Skip| {
                let rows = self.memory.planes[skip.plane].rows(0..places.height());
                rows.iter().all(|row| row.0[..places.width()].iter().fold(true, |all, &value| all & (value == 0.0)))
            };
            next = stage.skip.filter(is_zero).map_or(next, |skip| skip.to);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn draw<S: Simd>(&mut self, simd: S, program: &BoundProgram, draw: &Draw, places: Places) {
        let (evaluation, mut places) = (&program.evaluations[draw.evaluation], places);
        let (earlier, planes) = self.memory.planes.split_at_mut(draw.first_plane);
        let structure = evaluation.outputs[0].structure;
        (places.tile.corner, places.repeats_a_row) = (structure.seen(places.tile.corner), structure.is_swapped);
        if let Some(points) = &mut places.points {
            self.seen.clear();
            self.seen.extend_from_slice(points.anchors);
            evaluation.frame.apply(&mut self.seen);
            (points.anchors, points.matrix) = (&self.seen, evaluation.frame.matrix().map(|row| structure.seen(row)));
            (points.offsets, points.spans) = (structure.seen(points.offsets), structure.seen(points.spans));
        }
        if let Some(warp @ [x, y, z]) = draw.warp {
            draw.fills.iter().for_each(|&(plane, number)| earlier[plane].fill(places.tile, number));
            warp.into_iter().for_each(|plane| earlier[plane].repeat_last(places.tile));
            let (x, y) = (Moves::new(simd, &earlier[x], places.tile), Moves::new(simd, &earlier[y], places.tile));
            let has_z = structure.dims == 3;
            places.warp = Some([x, y, if has_z { Moves::new(simd, &earlier[z], places.tile) } else { y }]);
        }
        let (height, is_one_row) =
            (places.height(), structure.is_swapped && places.points.is_none() && draw.warp.is_none());
        if is_one_row {
            places.tile.size[1] = 1;
        }
        fields::draw(simd, &evaluation.outputs, &places, &mut self.workspace, planes);
        let padded = places.width().next_multiple_of(MAX_LANES);
        let channels = evaluation.outputs.iter().map(|field| field.structure.channels).sum();
        for plane in planes[..channels].iter_mut().filter(|_| is_one_row) {
            let (first, others) = plane.rows(0..height).split_first_mut().expect("a tile has a row");
            others.iter_mut().for_each(|row| row.0[..padded].copy_from_slice(&first.0[..padded]));
        }
    }

    /// `out` is where the row will go, for the cache to fetch meanwhile.
    #[cfg_attr(optimised, inline(always))]
    fn take_steps<S: Simd>(
        &mut self,
        simd: S,
        program: &BoundProgram,
        steps: &[Step],
        [len, y]: [usize; 2],
        out: &[f32],
    ) {
        let padded = len.next_multiple_of(MAX_LANES);
        for (n, step) in steps.iter().enumerate() {
            match *step {
                Step::Coordinate { which, to } => {
                    self.memory.registers[to as usize].0[..padded]
                        .copy_from_slice(&self.coordinates.row(which).0[..padded]);
                }
                Step::Run(ref ops) => {
                    ops::run(simd, ops, &mut self.memory, y, len, if n + 1 == steps.len() { out } else { &[] })
                }
                Step::Read { read, at, to } => self.read(program, read, at, to, [len, y]),
                Step::Call { func, arguments: [a, b], to } => {
                    math::call(simd, func, &mut self.memory, [a, b, to], y, len)
                }
                Step::Stays { arguments, to } => {
                    let row = self.known_points.row(arguments.map(|number| &self.memory.row(number, y).0[..len]));
                    self.memory.registers[to as usize] = row;
                }
            }
        }
    }

    #[inline(never)]
    fn read(&mut self, program: &BoundProgram, read: Read, at: [u32; 2], to: u32, [len, y]: [usize; 2]) {
        // The result may replace an argument.
        let (raster, mut row) = (&program.rasters[read.raster], Row::default());
        let at = at.map(|number| &self.memory.row(number, y).0[..len]);
        read.reader.read(raster.shape, raster.channel(read.channel), at, &mut row.0);
        self.memory.registers[to as usize] = row;
    }

    #[cfg_attr(optimised, inline(always))]
    fn write<S: Simd>(&self, simd: S, outputs: &[u32], y: usize, out: &mut [f32]) {
        let row = |number| &self.memory.row(number, y).0[..];
        match *outputs {
            [only] => out.copy_from_slice(&row(only)[..out.len()]),
            [a, b] => interleave(simd, [row(a), row(b)], out),
            [a, b, c] => interleave(simd, [row(a), row(b), row(c)], out),
            [a, b, c, d] => interleave(simd, [row(a), row(b), row(c), row(d)], out),
            ref many => {
                for (channel, &number) in many.iter().enumerate() {
                    out[channel..]
                        .iter_mut()
                        .step_by(many.len())
                        .zip(row(number))
                        .for_each(|(out, &value)| *out = value);
                }
            }
        }
    }
}
