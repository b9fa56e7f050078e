//! Runs a schedule: first each grid over the whole tile, then all the rest a row at a time.

use fearless_simd::Simd;

use super::coordinates::CoordinateRows;
use super::memory::Memory;
use super::schedule::{Schedule, Step};
use super::{math, ops};
use crate::cpu::cells::positions::{Places, Positions};
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::fields;
use crate::cpu::simd::shuffle::interleave;
use crate::cpu::simd::tile::{MAX_LANES, Plane, TILE_WIDTH};
use crate::fixed::Fixed;
use crate::plan::{BoundEvaluation, BoundProgram};
use crate::view::Region;

/// A thread's working memory.
#[derive(Default)]
pub(crate) struct Machine {
    pub workspace: Workspace,
    pub memory: Memory,
    coordinates: CoordinateRows,
    /// The channels of each output of an evaluation in the point form.
    scattered: Vec<[Plane; 4]>,
    positions: Positions,
    /// A caller's points, as a node sees them.
    seen: Vec<[Fixed; 3]>,
}

impl Machine {
    #[inline(always)]
    pub fn draw_grids<S: Simd>(&mut self, simd: S, program: &BoundProgram, schedule: &Schedule, tile: Region) {
        let planes = &mut self.memory.planes;
        planes.resize_with(planes.len().max(schedule.planes), Plane::default);
        for &(evaluation, mut first) in &schedule.grids {
            for field in &program.evaluations[evaluation].outputs {
                fields::draw_grid(
                    simd,
                    field,
                    tile,
                    &mut self.workspace,
                    &mut planes[first..][..field.structure.channels],
                );
                first += field.structure.channels;
            }
        }
    }

    /// Evaluates row `y` of the tile that was last drawn, or some points, with a pixel's channels together.
    #[inline(always)]
    pub fn run_row<S: Simd>(
        &mut self,
        simd: S,
        program: &BoundProgram,
        schedule: &Schedule,
        places: Places,
        y: usize,
        out: &mut [f32],
    ) {
        let (len, padded) = (places.len(), places.len().next_multiple_of(MAX_LANES));
        self.memory.reserve(schedule.registers);
        self.coordinates.work_out(program, &schedule.coordinates, places, y == 0);
        for (n, step) in schedule.steps.iter().enumerate() {
            let registers = &mut self.memory.registers;
            match *step {
                Step::Coordinate { which, to } => {
                    registers[to as usize].0[..padded].copy_from_slice(&self.coordinates.row(which).0[..padded]);
                }
                Step::Run(ref ops) => {
                    let soon = if n + 1 == schedule.steps.len() { &*out } else { &[] };
                    ops::run(simd, ops, &mut self.memory, y, len, soon);
                }
                Step::Call { func, arguments: [a, b], to } => {
                    math::call(simd, func, &mut self.memory, [a, b, to], y, len);
                }
                Step::PointForm { evaluation, warp, ref to } => {
                    self.scatter(simd, &program.evaluations[evaluation], warp, places, y);
                    let channels = self.scattered.as_flattened().iter().zip(to.as_flattened());
                    for (plane, to) in channels.filter_map(|(plane, &to)| Some((plane, to?))) {
                        self.memory.registers[to as usize].0[..padded].copy_from_slice(&plane[0].0[..padded]);
                    }
                }
            }
        }
        let row = |number| self.memory.row(number, y);
        match schedule.outputs[..] {
            [only] => out.copy_from_slice(&row(only).0[..len]),
            [a, b] => interleave(simd, [row(a), row(b)], out),
            [a, b, c] => interleave(simd, [row(a), row(b), row(c)], out),
            [a, b, c, d] => interleave(simd, [row(a), row(b), row(c), row(d)], out),
            ref many => {
                for (channel, &number) in many.iter().enumerate() {
                    out[channel..]
                        .iter_mut()
                        .step_by(many.len())
                        .zip(&row(number).0)
                        .for_each(|(out, &value)| *out = value);
                }
            }
        }
    }

    fn scatter<S: Simd>(
        &mut self,
        simd: S,
        evaluation: &BoundEvaluation,
        warp: Option<[u32; 3]>,
        places: Places,
        y: usize,
    ) {
        let seen = &mut self.seen;
        if let Places::Points(points) = places {
            seen.clear();
            seen.reserve(TILE_WIDTH);
            seen.extend_from_slice(points);
            evaluation.frame.apply(seen);
        }
        let places = if let Places::Points(_) = places { Places::Points(seen) } else { places };
        let warp = warp.map(|rows| rows.map(|number| self.memory.row(number, y)));
        self.scattered.resize_with(self.scattered.len().max(evaluation.outputs.len()), Default::default);
        for (field, planes) in evaluation.outputs.iter().zip(&mut self.scattered) {
            let sum = &mut planes[..field.structure.channels];
            fields::draw_points(simd, field, (places, warp), (&mut self.workspace, &mut self.positions), sum);
        }
    }
}
