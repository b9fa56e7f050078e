//! Runs a schedule: first each grid over the whole tile, then all the rest a row at a time.

use fearless_simd::Simd;

use super::memory::Memory;
use super::schedule::{Schedule, Step};
use super::{math, ops};
use crate::cpu::cells::positions::{Places, Positions};
use crate::cpu::cells::workspace::Workspace;
use crate::cpu::fields;
use crate::cpu::simd::shuffle::interleave;
use crate::cpu::simd::tile::{MAX_LANES, Plane, Row, TILE_WIDTH};
use crate::fixed::Fixed;
use crate::plan::{BoundEvaluation, BoundProgram};
use crate::view::Region;

/// A thread's working memory.
#[derive(Default)]
pub(crate) struct Machine {
    pub workspace: Workspace,
    pub memory: Memory,
    /// x and u, for a tile.
    across: [Row; 2],
    /// The channels of each output of an evaluation in the point form.
    scattered: Vec<[Plane; 3]>,
    positions: Positions,
    /// A caller's points, as a node sees them.
    seen: Vec<[Fixed; 3]>,
}

impl Machine {
    #[inline(always)]
    pub fn draw_grids<S: Simd>(&mut self, simd: S, program: &BoundProgram, schedule: &Schedule, tile: Region) {
        for (n, row) in self.across.iter_mut().enumerate().filter(|(n, _)| schedule.across[*n]) {
            coordinate(program, 3 * n, Places::Row { first: tile.corner, len: tile.size[0] as usize }, row);
        }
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
        for (n, step) in schedule.steps.iter().enumerate() {
            let registers = &mut self.memory.registers;
            match (step, places) {
                (&Step::Coordinate { which: which @ (0 | 3), to }, Places::Row { .. }) => {
                    registers[to as usize].0[..padded].copy_from_slice(&self.across[which / 3].0[..padded]);
                }
                (&Step::Coordinate { which, to }, _) => coordinate(program, which, places, &mut registers[to as usize]),
                (Step::Run(ops), _) => {
                    let soon = if n + 1 == schedule.steps.len() { &*out } else { &[] };
                    ops::run(simd, ops, &mut self.memory, y, len, soon);
                }
                (&Step::Call { func, arguments: [a, b], to }, _) => {
                    math::call(simd, func, &mut self.memory, [a, b, to], y, len);
                }
                (&Step::PointForm { evaluation, warp, ref to }, _) => {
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

#[inline(always)]
fn coordinate(program: &BoundProgram, which: usize, places: Places, out: &mut Row) {
    let (coordinate, axis) = (&program.coordinates[which], which % 3);
    let to_f32 = |at: Fixed| (at.cell() as f64 + (at.frac() >> 11) as i64 as f64 * (1.0 / (1u64 << 53) as f64)) as f32;
    match places {
        Places::Row { first, len } if axis == 0 => {
            let mut at = coordinate.pixels.at(first[0]);
            out.0[..len].iter_mut().for_each(|out| (*out, at) = (to_f32(at), at + coordinate.pixels.step));
        }
        Places::Row { first, len } => out.0[..len].fill(to_f32(coordinate.pixels.at(first[axis]))),
        Places::Points(points) => {
            out.0
                .iter_mut()
                .zip(points)
                .for_each(|(out, point)| *out = to_f32(point[axis].scaled(coordinate.factor) + coordinate.shift));
        }
    }
}
