//! Runs a schedule: first each grid over the whole tile, then all the rest a row at a time.

use fearless_simd::Simd;

use super::field::{self, Workspace};
use super::math::{self, Lanes};
use super::schedule::{Operand, Schedule, Step};
use super::spots::{Places, Spots};
use super::tile::{MAX_LANES, Plane, Row, TILE_WIDTH};
use crate::fixed::Fixed;
use crate::plan::Circuit;
use crate::view::Region;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Machine {
    pub workspace: Workspace,
    memory: Memory,
    /// Where a step writes, before trading places with its register.
    spare: Box<Row>,
    scattered: [Plane; 3],
    spots: Spots,
    /// A caller's points, as a node sees them.
    seen: Vec<[Fixed; 3]>,
    /// For warps by plain numbers.
    constants: [Row; 3],
}

#[derive(Default)]
struct Memory {
    planes: Vec<Plane>,
    across: [Row; 2],
    #[allow(clippy::vec_box, reason = "rows trade places without being copied")]
    registers: Vec<Box<Row>>,
}

impl Memory {
    #[inline(always)]
    fn row(&self, operand: Operand, y: usize) -> Result<&Row, usize> {
        match operand {
            Operand::Number(index) => Err(index * MAX_LANES),
            Operand::Plane(plane) => Ok(&self.planes[plane][y]),
            Operand::Across(n) => Ok(&self.across[n]),
            Operand::Register(register) => Ok(&self.registers[register]),
        }
    }

    #[inline(always)]
    fn lanes<'a>(&'a self, schedule: &'a Schedule, operand: Operand, y: usize) -> Lanes<'a> {
        match self.row(operand, y) {
            Ok(row) => Lanes::each(&row.0),
            Err(start) => Lanes::same(&schedule.numbers[start..]),
        }
    }
}

impl Machine {
    #[inline(always)]
    pub fn draw_grids<S: Simd>(&mut self, simd: S, circuit: &Circuit, schedule: &Schedule, tile: Region) {
        for (n, row) in self.memory.across.iter_mut().enumerate().filter(|(n, _)| schedule.across[*n]) {
            coordinate(circuit, 3 * n, Places::Row { first: tile.corner, len: tile.size[0] as usize }, row);
        }
        let planes = &mut self.memory.planes;
        planes.resize_with(planes.len().max(schedule.planes), Plane::default);
        for &(tap, first) in &schedule.grids {
            let tape = &circuit.taps[tap].tape;
            field::draw_grid(simd, tape, tile, &mut self.workspace, &mut planes[first..][..tape.structure.channels]);
        }
    }

    /// Evaluates row `y` of the tile that was last drawn, or some points, with a pixel's channels together.
    #[inline(always)]
    pub fn run_row<S: Simd>(
        &mut self,
        simd: S,
        circuit: &Circuit,
        schedule: &Schedule,
        places: Places,
        y: usize,
        out: &mut [f32],
    ) {
        let len = places.len();
        if self.memory.registers.len() < schedule.registers {
            self.memory.registers.resize_with(schedule.registers, Box::default);
        }
        for &(tap, first) in &schedule.grids {
            field::finish(&circuit.taps[tap].tape, &mut self.memory.planes[first][y], len);
        }
        for step in &schedule.steps {
            let to = match *step {
                Step::Coordinate { which, to } => {
                    coordinate(circuit, which, places, &mut self.spare);
                    to
                }
                Step::Call { func, arguments: [a, b, c], to } => {
                    let lanes = |operand| self.memory.lanes(schedule, operand, y);
                    math::call(
                        simd,
                        func,
                        [lanes(a), lanes(b), lanes(c)],
                        &mut self.spare.0[..len.next_multiple_of(MAX_LANES)],
                    );
                    to
                }
                Step::Scatter { tap, warp, to } => {
                    self.scatter(simd, circuit, schedule, (tap, warp), places, y);
                    for (plane, to) in self.scattered.iter_mut().zip(to).filter_map(|(plane, to)| Some((plane, to?))) {
                        field::finish(&circuit.taps[tap].tape, &mut plane[0], len);
                        let padded = len.next_multiple_of(MAX_LANES);
                        self.memory.registers[to].0[..padded].copy_from_slice(&plane[0].0[..padded]);
                    }
                    continue;
                }
            };
            std::mem::swap(&mut self.spare, &mut self.memory.registers[to]);
        }
        let lanes = |channel: usize| self.memory.lanes(schedule, schedule.outputs[channel], y);
        match schedule.outputs[..] {
            [Operand::Plane(plane)] => out.copy_from_slice(&self.memory.planes[plane][y].0[..len]),
            [_] => interleave([lanes(0)], out),
            [_, _] => interleave([lanes(0), lanes(1)], out),
            [_, _, _] => interleave([lanes(0), lanes(1), lanes(2)], out),
            _ => interleave([lanes(0), lanes(1), lanes(2), lanes(3)], out),
        }
    }

    fn scatter<S: Simd>(
        &mut self,
        simd: S,
        circuit: &Circuit,
        schedule: &Schedule,
        (tap, warp): (usize, Option<[Operand; 3]>),
        places: Places,
        y: usize,
    ) {
        let (tap, len) = (&circuit.taps[tap], places.len());
        let seen = &mut self.seen;
        if let Places::Points(points) = places {
            seen.clear();
            seen.reserve(TILE_WIDTH);
            seen.extend(
                points.iter().map(|&[x, y, z]| {
                    tap.fitted.frame.apply([x + tap.offset[0], y + tap.offset[1], z + tap.offset[2]])
                }),
            );
        }
        let places = if let Places::Points(_) = places { Places::Points(seen) } else { places };
        let mut constants = self.constants.iter_mut();
        let warp = warp.map(|operands| {
            operands.map(|operand| {
                self.memory.row(operand, y).unwrap_or_else(|start| {
                    let row = constants.next().expect("there is one for each axis");
                    row.0[..len].fill(schedule.numbers[start]);
                    row
                })
            })
        });
        let sum = &mut self.scattered[..tap.tape.structure.channels];
        field::draw_scattered(simd, &tap.tape, (places, warp), (&mut self.workspace, &mut self.spots), sum);
    }
}

#[inline(always)]
fn coordinate(circuit: &Circuit, which: usize, places: Places, out: &mut Row) {
    let (coordinate, axis) = (&circuit.coordinates[which], which % 3);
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

#[inline(always)]
fn interleave<const CHANNELS: usize>(channels: [Lanes; CHANNELS], out: &mut [f32]) {
    let (blocks, rest) = out.as_chunks_mut::<CHANNELS>().0.as_chunks_mut::<MAX_LANES>();
    let last = blocks.len();
    for (n, block) in blocks.iter_mut().enumerate() {
        let vectors: [_; CHANNELS] = std::array::from_fn(|channel| channels[channel].get(n));
        *block = std::array::from_fn(|lane| std::array::from_fn(|channel| vectors[channel][lane]));
    }
    for (lane, pixel) in rest.iter_mut().enumerate() {
        *pixel = std::array::from_fn(|channel| channels[channel].get(last)[lane]);
    }
}
