//! The `cpu` backend: SIMD tile kernels, picked at run time for the processor.
//!
//! A pixel's bytes depend on its position alone. The kernels use only operations that round alike on every
//! instruction set (a multiply-add is always fused or never), and whatever they skip for a block of pixels could not
//! have changed one.

mod cells;
mod cellular;
mod fields;
mod hex;
mod interpreter;
mod kernel;
mod simd;
mod smooth;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

pub(crate) use fearless_simd::Level;
use fearless_simd::Simd;
use rayon::prelude::*;

use self::cells::positions::Places;
use self::fields::RowForm;
use self::interpreter::machine::Machine;
pub(crate) use self::interpreter::schedule::Schedule;
use self::simd::tile::{TILE_HEIGHT, TILE_WIDTH};
use self::simd::with_simd;
use self::smooth::lattice;
use crate::fixed::Fixed;
use crate::plan::BoundProgram;
use crate::plan::lower::LoweredField;
use crate::threads::Threads;
use crate::view::Region;

/// The most points that `sample` takes at once.
pub(crate) const BATCH: usize = TILE_WIDTH;

thread_local! {
    /// Boxed, since its rows are aligned to 64 bytes, and Wine aligns thread-local storage to 16.
    static MACHINE: RefCell<Box<Machine>> = RefCell::default();
}

/// A tile, or one for each of several slices, and where its rows go.
struct Job<'a> {
    region: Region,
    rows: Vec<&'a mut [f32]>,
}

fn jobs(region: Region, most: [usize; 3], channels: usize, values: &mut [f32]) -> Vec<Job<'_>> {
    if region.size.iter().zip(most).all(|(&side, most)| side as usize <= most) {
        return vec![Job { region, rows: values.chunks_exact_mut(region.size[0] as usize * channels).collect() }];
    }
    let job = |region: Region| Job { region, rows: Vec::with_capacity((region.size[1] * region.size[2]) as usize) };
    let mut jobs: Vec<_> = region.split(most.map(|side| side as u32)).map(job).collect();
    let [width, height, _] = region.size.map(|side| side as usize);
    let (across, down, row_len) = (width.div_ceil(most[0]), height.div_ceil(most[1]), width * channels);
    for (z, slice) in values.chunks_mut(row_len * height).enumerate() {
        for (band, jobs) in
            slice.chunks_mut(row_len * most[1]).zip(jobs[z / most[2] * down * across..].chunks_mut(across))
        {
            if let [only] = jobs {
                only.rows.extend(band.chunks_exact_mut(row_len));
                continue;
            }
            for row in band.chunks_exact_mut(row_len) {
                jobs.iter_mut().zip(row.chunks_mut(most[0] * channels)).for_each(|(job, part)| job.rows.push(part));
            }
        }
    }
    jobs
}

/// The most pixels along x, y and z in one job. That is one tile, except for a bare sum of value or Perlin noise, which
/// is faster in taller and deeper jobs. Those grow only so far that every thread still gets several.
fn job_size(direct: Option<(RowForm, &LoweredField)>, region: Region, threads: usize) -> [usize; 3] {
    let share = region.pixels() as usize / if threads == 1 { 1 } else { 4 * threads };
    let Some((RowForm::Linear(_), field)) = direct else { return [TILE_WIDTH, TILE_HEIGHT, 1] };
    // Every octave's lines should fit in the first-level cache together.
    let most_width = if field.octaves.len() > 3 { TILE_WIDTH / 2 } else { TILE_WIDTH };
    let slice = most_width.min(region.size[0] as usize) * lattice::HEIGHT.min(region.size[1] as usize);
    [most_width, if share < slice { TILE_HEIGHT } else { lattice::HEIGHT }, (share.min(1 << 18) / slice).max(1)]
}

/// Renders a region into `values`, on `threads`. It uses the calling thread if there are none, or if there is only one
/// job, since handing that over would take longer than doing it.
pub(crate) fn render(
    level: Level,
    program: &BoundProgram,
    region: Region,
    values: &mut [f32],
    threads: Option<&Threads>,
) {
    let direct = program.bare().and_then(|field| Some((RowForm::of(field)?, field)));
    let schedule = if direct.is_some() { Schedule::default() } else { Schedule::new(program, Some(region)) };
    let mut jobs =
        jobs(region, job_size(direct, region, threads.map_or(1, Threads::count)), program.channels(), values);
    let run = |job: &mut Job| {
        MACHINE.with_borrow_mut(|machine| match direct {
            Some((form, field)) => {
                with_simd!(level, simd => form.draw(simd, field, job.region, &mut machine.workspace, &mut job.rows))
            }
            None => with_simd!(level, simd => render_job(simd, program, &schedule, job, machine)),
        })
    };
    match threads.filter(|_| jobs.len() > 1) {
        Some(threads) => threads.run(|| jobs.par_iter_mut().for_each(run)),
        None => jobs.iter_mut().for_each(run),
    }
}

/// Evaluates up to `BATCH` positions on this thread. The schedule must not be one for tiles.
pub(crate) fn sample(
    level: Level,
    program: &BoundProgram,
    schedule: &Schedule,
    points: &[[Fixed; 3]],
    values: &mut [f32],
) {
    MACHINE.with_borrow_mut(
        |machine| with_simd!(level, simd => machine.run_row(simd, program, schedule, Places::Points(points), 0, values)),
    );
}

/// Stores a constant, on the same threads: what no kernel can beat.
pub(crate) fn store_constant(level: Level, values: &mut [f32]) {
    values.par_chunks_mut(1 << 16).for_each(|chunk| with_simd!(level, _simd => chunk.fill(0.5)));
}

#[inline(always)]
fn render_job<S: Simd>(simd: S, program: &BoundProgram, schedule: &Schedule, job: &mut Job, machine: &mut Machine) {
    let height = schedule.tile_height();
    for (tile, rows) in job.region.split([TILE_WIDTH as u32, height as u32, 1]).zip(job.rows.chunks_mut(height)) {
        machine.draw_grids(simd, program, schedule, tile);
        for (y, row) in rows.iter_mut().enumerate() {
            let first = [tile.corner[0], tile.corner[1] + y as i64, tile.corner[2]];
            machine.run_row(simd, program, schedule, Places::Row { first, len: tile.size[0] as usize }, y, row);
        }
    }
}
