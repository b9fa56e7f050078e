//! How much of the sky each place on a height sees.

use std::f64::consts::TAU;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::progress::Stretch;
use super::texels::Domain;
use crate::error::Result;

const DIRECTIONS: usize = 16;
/// Each place that is looked at along a direction is this many times as far as the last.
const STRIDE: f64 = 1.3;

/// A place to look at, counted from the texel.
struct Tap {
    whole: [isize; 2],
    fraction: [f32; 2],
    /// From the difference in height to a slope.
    per_run: f32,
}

/// The mean over the directions of 1 − sin(the horizon's angle), which is the open share of the hemisphere above.
pub(super) fn sky(domain: Domain, heights: &[f32], relief: f64, radius: f64, progress: Stretch) -> Result<Vec<f32>> {
    let nearer = |&run: &f64| Some(run / STRIDE).filter(|&run| run >= 0.9 * domain.spacing[0]);
    let runs: Vec<_> = std::iter::successors(Some(radius.max(domain.spacing[0])), nearer).collect();
    let directions: [Vec<Tap>; DIRECTIONS] = std::array::from_fn(|n| {
        let (sin, cos) = libm::sincos(TAU * (n as f64 + 0.5) / DIRECTIONS as f64);
        let tap = |&run: &f64| {
            let at = [run * cos / domain.spacing[0], run * sin / domain.spacing[1]];
            let (whole, fraction) = (at.map(|at| at.floor() as isize), at.map(|at| (at - at.floor()) as f32));
            Tap { whole, fraction, per_run: (relief / run) as f32 }
        };
        runs.iter().map(tap).collect()
    });
    let ([width, height], mut seen) = (domain.size, vec![0.0; heights.len()]);
    let rows_done = AtomicUsize::new(0);
    let scratch = || [width, width + 1].map(|len| vec![0.0f32; len]);
    seen.par_chunks_mut(width).enumerate().try_for_each_init(scratch, |[horizons, line], (y, seen)| {
        let own = &heights[y * width..][..width];
        for taps in &directions {
            horizons.fill(0.0);
            for &Tap { whole: [dx, dy], fraction: [s, t], per_run } in taps {
                let rows = [dy, dy + 1].map(|dy| &heights[domain.held(1, y as isize + dy) * width..][..width]);
                blend_shifted(domain, rows, t, dx, line);
                for (((horizon, own), left), right) in horizons.iter_mut().zip(own).zip(&*line).zip(&line[1..]) {
                    let slope = (left - own + s * (right - left)) * per_run;
                    *horizon = if slope > *horizon { slope } else { *horizon };
                }
            }
            for (seen, &slope) in seen.iter_mut().zip(&*horizons) {
                let slope = if slope < 1e6 { slope } else { 1e6 };
                *seen += (1.0 - slope / (1.0 + slope * slope).sqrt()) / DIRECTIONS as f32;
            }
        }
        progress.reach(rows_done.fetch_add(1, Ordering::Relaxed) as f64 / height as f64)
    })?;
    Ok(seen)
}

/// Fills a line with a blend of two rows, from their texel `start` on.
fn blend_shifted(domain: Domain, [upper, lower]: [&[f32]; 2], t: f32, mut start: isize, mut line: &mut [f32]) {
    while !line.is_empty() {
        let (x, is_inside) = (domain.held(0, start), domain.inside(0, start).is_some());
        let run = if is_inside {
            upper.len() - x
        } else if start < 0 {
            start.unsigned_abs()
        } else {
            line.len()
        };
        let part = line.split_off_mut(..run.min(line.len())).expect("it is no longer than the line");
        if is_inside {
            part.iter_mut().zip(&upper[x..]).zip(&lower[x..]).for_each(|((out, a), b)| *out = a + t * (b - a));
        } else {
            part.fill(upper[x] + t * (lower[x] - upper[x]));
        }
        start += run as isize;
    }
}
