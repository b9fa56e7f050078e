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
mod points;
mod simd;
mod smooth;
#[cfg(test)]
mod tests;

pub(crate) use fearless_simd::Level;
use rayon::prelude::*;

use self::cells::places::Places;
use self::fields::RowForm;
use self::interpreter::flat::FlatPart;
use self::interpreter::machine::{Destination, MACHINE, Machine};
use self::interpreter::schedule::{Part, Schedule};
pub(crate) use self::points::PointSchedule;
use self::simd::tile::{TILE_HEIGHT, TILE_WIDTH};
use self::simd::with_simd;
use self::smooth::lattice;
use crate::plan::BoundProgram;
use crate::plan::lower::LoweredField;
use crate::threads::Threads;
use crate::view::Region;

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
fn job_size(form: RowForm, field: &LoweredField, region: Region, threads: usize) -> [usize; 3] {
    let share = region.pixels() as usize / if threads == 1 { 1 } else { 4 * threads };
    let RowForm::Linear(_) = form else { return [TILE_WIDTH, TILE_HEIGHT, 1] };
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
    let Some((form, field)) = program.bare().and_then(|field| Some((RowForm::of(field)?, field))) else {
        return render_maps(level, program, region, vec![(values, program.channels())], threads);
    };
    let mut jobs = jobs(region, job_size(form, field, region, threads.map_or(1, Threads::count)), 1, values);
    run_all(&mut jobs, threads, |job, machine| {
        with_simd!(level, simd => form.draw(simd, field, job.region, &mut machine.workspace, &mut job.rows));
    });
}

/// The same into a slice for each map, which is given with how many of the program's channels it takes.
pub(crate) fn render_maps(
    level: Level,
    program: &BoundProgram,
    region: Region,
    maps: Vec<(&mut [f32], usize)>,
    threads: Option<&Threads>,
) {
    let Some(flat) = FlatPart::of(program, region) else {
        return run_schedule(level, (program, &Schedule::new(program, Some(region))), region, maps, threads, None);
    };
    let mut layer = region;
    layer.size[flat.axis] = 1;
    let mut planes = vec![vec![0.0; layer.pixels() as usize]; flat.results.len()];
    let first = Schedule::of_part(
        program,
        Some(layer),
        Part { steps: &program.shape.steps, results: &flat.results, given: &[] },
    );
    run_schedule(
        level,
        (program, &first),
        layer,
        planes.iter_mut().map(|plane| (&mut plane[..], 1)).collect(),
        threads,
        None,
    );

    let bound = |plane: &Vec<f32>| f64::from(plane.iter().fold(0.0, |most, value| value.abs().max(most)));
    let given = &Vec::from_iter(flat.results.into_iter().zip(planes.iter().map(bound)));
    let rest =
        Schedule::of_part(program, Some(region), Part { steps: &flat.rest, results: &program.shape.outputs, given });
    run_schedule(
        level,
        (program, &rest),
        region,
        maps,
        threads,
        Some(&Layer { region: layer, axis: flat.axis, planes }),
    );
}

/// The values of a program's [`FlatPart`], over one layer of a volume.
struct Layer {
    region: Region,
    axis: usize,
    planes: Vec<Vec<f32>>,
}

impl Layer {
    /// Fills a machine's first planes for a tile.
    fn give(&self, machine: &mut Machine, schedule: &Schedule, tile: Region) {
        machine.memory.reserve(schedule.registers, schedule.planes, schedule.tile_height);
        let [left, top, z] = [0, 1, 2].map(|axis| (tile.corner[axis] - self.region.corner[axis]) as usize);
        for (plane, values) in machine.memory.planes.iter_mut().zip(&self.planes) {
            for (y, row) in plane.rows(0..tile.size[1] as usize).iter_mut().enumerate() {
                let line = if self.axis == 2 { top + y } else { z };
                let from = &values[line * self.region.size[0] as usize + left..][..tile.size[0] as usize];
                row.0[..from.len()].copy_from_slice(from);
            }
            plane.repeat_last(tile);
        }
    }
}

fn run_schedule(
    level: Level,
    (program, schedule): (&BoundProgram, &Schedule),
    region: Region,
    maps: Vec<(&mut [f32], usize)>,
    threads: Option<&Threads>,
    layer: Option<&Layer>,
) {
    let channels = Vec::from_iter(maps.iter().map(|map| map.1));
    let mut each =
        maps.into_iter().map(|(values, channels)| jobs(region, [TILE_WIDTH, TILE_HEIGHT, 1], channels, values));
    // A job has all of one map's rows, and then the next's.
    let mut jobs = each.next().expect("there is a map");
    each.for_each(|more| jobs.iter_mut().zip(more).for_each(|(job, more)| job.rows.extend(more.rows)));
    run_all(&mut jobs, threads, |job, machine| {
        for tile in job.region.split([schedule.tile_width as u32, schedule.tile_height as u32, 1]) {
            layer.into_iter().for_each(|layer| layer.give(machine, schedule, tile));
            let out = &mut TileOfJob { job, tile, channels: &channels };
            with_simd!(level, simd => machine.run(simd, program, schedule, Places::pixels(tile), &channels, out));
        }
    });
}

fn run_all(jobs: &mut [Job], threads: Option<&Threads>, run: impl Fn(&mut Job, &mut Machine) + Sync) {
    let run = |job: &mut Job| MACHINE.with_borrow_mut(|machine| run(job, machine));
    match threads.filter(|_| jobs.len() > 1) {
        Some(threads) => threads.run(|| jobs.par_iter_mut().for_each(run)),
        None => jobs.iter_mut().for_each(run),
    }
}

struct TileOfJob<'a, 'b> {
    job: &'a mut Job<'b>,
    tile: Region,
    /// Of each map.
    channels: &'a [usize],
}

impl Destination for TileOfJob<'_, '_> {
    fn row(&mut self, map: usize, y: usize) -> &mut [f32] {
        let Job { region, rows } = self.job;
        let [left, top] = [0, 1].map(|axis| (self.tile.corner[axis] - region.corner[axis]) as usize);
        let row = &mut rows[map * region.size[1] as usize + top + y];
        &mut row[left * self.channels[map]..][..self.tile.size[0] as usize * self.channels[map]]
    }
}

/// Stores a constant, on the same threads: what no kernel can beat.
pub(crate) fn store_constant(level: Level, values: &mut [f32]) {
    values.par_chunks_mut(1 << 16).for_each(|chunk| with_simd!(level, _simd => chunk.fill(0.5)));
}
