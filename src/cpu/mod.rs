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
mod hex;
mod nearest;
mod prune;
mod simplex;
mod stream;
mod tile;
mod voronoi;
mod worley;
mod worley_q10;

use std::cell::RefCell;

pub(crate) use fearless_simd::Level;
use fearless_simd::{Simd, SimdBase, dispatch};
use rayon::prelude::*;

use self::cells::{Cells, Line, Scratch, Source};
use self::tile::{Plane, TILE_HEIGHT, TILE_WIDTH};
use crate::tape::{Kernel, Tape};
use crate::view::Region;

/// A job is at most this many pixels wide, so that a few very long rows still reach every core.
const JOB_WIDTH: usize = 4 * TILE_WIDTH;

/// A thread's working memory.
#[derive(Default)]
struct Workspace {
    /// The tile being summed, a plane for each channel.
    sum: [Plane; 3],
    /// An octave on its way into the sum.
    octave: [Plane; 2],
    scratch: Scratch,
    /// For cells beyond the 3×3 that an exact search must look at.
    outer: (Cells, Line),
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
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
pub(crate) fn render(level: Level, tape: &Tape, region: Region, values: &mut [f32]) {
    jobs(region, tape.structure.channels, values).into_par_iter().for_each(|mut job| {
        WORKSPACE.with_borrow_mut(|workspace| dispatch!(level, simd => render_job(simd, tape, &mut job, workspace)));
    });
}

/// Stores a constant, on the same threads: what no kernel can beat.
pub(crate) fn store_constant(level: Level, values: &mut [f32]) {
    values.par_chunks_mut(1 << 16).for_each(|chunk| dispatch!(level, _simd => chunk.fill(0.5)));
}

#[inline(always)]
fn render_job<S: Simd>(simd: S, tape: &Tape, job: &mut Job, workspace: &mut Workspace) {
    let channels = tape.structure.channels;
    let mut candidates = nearest::Candidates::default();
    for mut tile in job.region.split([TILE_WIDTH as u32, TILE_HEIGHT as u32, 1]) {
        let part = |tile: Region| {
            let start = (tile.corner[0] - job.region.corner[0]) as usize * channels;
            start..start + tile.size[0] as usize * channels
        };
        let whole = tile.size[0] - tile.size[0] % S::f32s::LEN as u32;
        if stream::suits(tape) && whole > 0 {
            let streamed = Region { size: [whole, tile.size[1], 1], ..tile };
            let mut rows: Vec<_> = job.rows.iter_mut().map(|row| &mut row[part(streamed)]).collect();
            stream::render(simd, tape, streamed, &mut workspace.scratch, &mut candidates, &mut rows);
            // Any columns left over go through the planes, which gives the same bytes.
            (tile.corner[0], tile.size[0]) = (tile.corner[0] + whole, tile.size[0] - whole);
            if tile.size[0] == 0 {
                continue;
            }
        }
        for (plane, bias) in workspace.sum[..channels].iter_mut().zip(tape.numbers.bias) {
            plane.fill(tile, bias);
        }
        for octave in &tape.octaves {
            match tape.structure.kernel {
                Kernel::Worley | Kernel::Voronoi | Kernel::WorleyQ10 => {
                    cellular::add_octave(simd, &Source::new(tape, octave), tile, workspace, &mut candidates);
                }
                Kernel::Fbm(basis) => fbm::add_octave(simd, basis, tape, octave, tile, workspace),
                Kernel::Hex => hex::add_octave(simd, tape, octave, tile, workspace),
            }
        }
        for (y, row) in job.rows.iter_mut().enumerate() {
            let out = &mut row[part(tile)];
            match channels {
                1 if tape.structure.is_clamped() => {
                    out.iter_mut().zip(&workspace.sum[0][y].0).for_each(|(out, value)| *out = value.clamp(0.0, 1.0));
                }
                1 => out.copy_from_slice(&workspace.sum[0][y].0[..out.len()]),
                2 => interleave::<2>(&workspace.sum, y, out),
                _ => interleave::<3>(&workspace.sum, y, out),
            }
        }
    }
}

#[inline(always)]
fn interleave<const CHANNELS: usize>(planes: &[Plane; 3], y: usize, out: &mut [f32]) {
    let rows = [&planes[0][y].0, &planes[1][y].0, &planes[2][y].0];
    for (x, pixel) in (0..TILE_WIDTH).zip(out.as_chunks_mut::<CHANNELS>().0) {
        *pixel = std::array::from_fn(|channel| rows[channel][x]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Plan;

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
        for (field, view) in crate::verify_suite() {
            let plan = Plan::new(&field, &view).unwrap();
            let bits = |level: Level| {
                let mut values = vec![0.0; plan.grid.region.pixels() as usize * plan.channels()];
                render(level, &plan.tape, plan.grid.region, &mut values);
                values.into_iter().map(f32::to_bits).collect::<Vec<_>>()
            };
            let want = bits(Level::new());
            for level in levels() {
                assert!(bits(level) == want, "{field} differs on {level:?}");
            }
        }
    }
}
