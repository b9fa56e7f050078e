//! The `cpu` backend: SIMD tile kernels, picked at run time for the processor.
//!
//! A pixel's bytes depend on its position alone. The kernels use only operations that round alike on every
//! instruction set (no fused multiply-add), and whatever they skip for a block of pixels could not have changed one.

mod band;
mod blend;
mod border;
mod cells;
mod cellular;
mod fbm;
mod field;
mod hex;
mod hex_points;
mod machine;
mod math;
mod nearest;
mod prune;
mod schedule;
mod simplex;
mod spots;
mod stream;
mod tile;
mod voronoi;
mod worley;
mod worley_q10;

use std::cell::RefCell;

pub(crate) use fearless_simd::Level;
use fearless_simd::{Simd, SimdBase, dispatch};
use rayon::prelude::*;

use self::machine::Machine;
pub(crate) use self::schedule::Schedule;
use self::spots::Places;
use self::tile::{TILE_HEIGHT, TILE_WIDTH};
use crate::fixed::Fixed;
use crate::plan::Circuit;
use crate::view::Region;

/// A job is at most this many pixels wide, so that a few very long rows still reach every core.
const JOB_WIDTH: usize = 4 * TILE_WIDTH;
/// The most points that `sample` takes at once.
pub(crate) const BATCH: usize = TILE_WIDTH;

thread_local! {
    static MACHINE: RefCell<Machine> = RefCell::default();
}

/// A band of one slice, and where its rows go.
struct Job<'a> {
    region: Region,
    rows: Vec<&'a mut [f32]>,
}

fn jobs(region: Region, channels: usize, values: &mut [f32]) -> Vec<Job<'_>> {
    let most = [JOB_WIDTH as u32, TILE_HEIGHT as u32, 1];
    let mut jobs: Vec<_> =
        region.split(most).map(|region| Job { region, rows: Vec::with_capacity(TILE_HEIGHT) }).collect();
    let (width, height) = (region.size[0] as usize, region.size[1] as usize);
    for (n, row) in values.chunks_mut(width * channels).enumerate() {
        let band = n / height * height.div_ceil(TILE_HEIGHT) + n % height / TILE_HEIGHT;
        for (job, part) in jobs[band * width.div_ceil(JOB_WIDTH)..].iter_mut().zip(row.chunks_mut(JOB_WIDTH * channels))
        {
            job.rows.push(part);
        }
    }
    jobs
}

/// Renders on the current rayon pool.
pub(crate) fn render(level: Level, circuit: &Circuit, region: Region, values: &mut [f32]) {
    let schedule = Schedule::new(circuit, true);
    jobs(region, circuit.channels(), values).into_par_iter().for_each(|mut job| {
        MACHINE.with_borrow_mut(
            |machine| dispatch!(level, simd => render_job(simd, circuit, &schedule, &mut job, machine)),
        );
    });
}

/// Evaluates up to `BATCH` positions on this thread. The schedule must not be one for tiles.
pub(crate) fn sample(level: Level, circuit: &Circuit, schedule: &Schedule, points: &[[Fixed; 3]], values: &mut [f32]) {
    MACHINE.with_borrow_mut(
        |machine| dispatch!(level, simd => machine.run_row(simd, circuit, schedule, Places::Points(points), 0, values)),
    );
}

/// Stores a constant, on the same threads: what no kernel can beat.
pub(crate) fn store_constant(level: Level, values: &mut [f32]) {
    values.par_chunks_mut(1 << 16).for_each(|chunk| dispatch!(level, _simd => chunk.fill(0.5)));
}

#[inline(always)]
fn render_job<S: Simd>(simd: S, circuit: &Circuit, schedule: &Schedule, job: &mut Job, machine: &mut Machine) {
    let (channels, Region { corner, .. }) = (circuit.channels(), job.region);
    let streamed = circuit.bare().map(|tap| &tap.tape).filter(|tape| stream::suits(tape));
    for mut tile in job.region.split([TILE_WIDTH as u32, schedule.tile_height() as u32, 1]) {
        let part = |tile: Region| {
            let start = (tile.corner[0] - corner[0]) as usize * channels;
            start..start + tile.size[0] as usize * channels
        };
        let rows = &mut job.rows[(tile.corner[1] - corner[1]) as usize..][..tile.size[1] as usize];
        let whole = tile.size[0] - tile.size[0] % S::f32s::LEN as u32;
        if let Some(tape) = streamed.filter(|_| whole > 0) {
            let streamed = Region { size: [whole, tile.size[1], 1], ..tile };
            let mut rows: Vec<_> = rows.iter_mut().map(|row| &mut row[part(streamed)]).collect();
            let (scratch, _, searcher) = machine.workspace.for_search(simd);
            stream::render(simd, tape, streamed, scratch, &mut searcher.candidates, &mut rows);
            // Any columns left over go through the planes, which gives the same bytes.
            (tile.corner[0], tile.size[0]) = (tile.corner[0] + i64::from(whole), tile.size[0] - whole);
            if tile.size[0] == 0 {
                continue;
            }
        }
        machine.draw_grids(simd, circuit, schedule, tile);
        for (y, row) in rows.iter_mut().enumerate() {
            let first = [tile.corner[0], tile.corner[1] + y as i64, tile.corner[2]];
            machine.run_row(
                simd,
                circuit,
                schedule,
                Places::Row { first, len: tile.size[0] as usize },
                y,
                &mut row[part(tile)],
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The processor's own instruction set, and each lower one.
    fn levels() -> Vec<Level> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let lower =
            [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), best.as_sse2().map(Level::Sse2)];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let lower = [Some(Level::baseline())];
        lower.into_iter().flatten().chain([best]).collect()
    }

    #[test]
    fn every_instruction_set_gives_the_same_bytes() {
        for case in crate::verify_suite() {
            let plan = case.plan().unwrap();
            let bits = |level: Level| {
                let mut values = vec![0.0; plan.region.pixels() as usize * plan.channels()];
                render(level, &plan.circuit, plan.region, &mut values);
                values.into_iter().map(f32::to_bits).collect::<Vec<_>>()
            };
            let want = bits(Level::new());
            for level in levels() {
                assert!(bits(level) == want, "{case} differs on {level:?}");
            }
        }
    }
}
