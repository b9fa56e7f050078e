//! Prints the tables that compare noisekiln with its peers in `docs/performance.md`. An argument keeps only the rows
//! that contain it; `png` prints the table that compares an export with its encoder instead, and `worlds` that of voxels and points.

mod case;
mod encoder;
mod fast;
mod ours;
mod quick;
mod timing;
mod worlds;

use std::sync::mpsc::channel;

use case::{Case, Form, GRIDS};
use noisekiln::Result;
use timing::speeds;

/// Fills the buffer. The number counts chunks from the origin.
type Run = Box<dyn FnMut(i32, &mut [f32])>;

/// Prints a row, and returns our speed over the faster peer's and over FastNoise2's.
fn compare(case: Case) -> Result<[f64; 2]> {
    let mut runs: Vec<_> = [ours::run(case, 1)?, fast::run(case)].into_iter().chain(quick::runs(case)).collect();
    let speeds = speeds(case, &mut runs);
    let (ours, fast, quick) = (speeds[0], speeds[1], speeds[2..].iter().copied().fold(0.0, f64::max));
    let ratios = [ours / quick.max(fast), ours / fast];
    println!("| {case} | {ours:.0} | {quick:.0} | {fast:.0} | {:.2} | {:.1} |", ratios[0], ratios[1]);
    Ok(ratios)
}

fn print_means(name: &str, ratios: &[[f64; 2]]) {
    let mean = |n: usize| (ratios.iter().map(|row| row[n].ln()).sum::<f64>() / ratios.len() as f64).exp();
    if !ratios.is_empty() {
        println!("| **{name}: geometric mean** | | | | | | | **{:.2}** | **{:.1}** |", mean(0), mean(1));
    }
}

/// Renders twice at once, on threads that share nothing. That is all that the machine's second core can give.
fn twins(case: Case) -> Result<Run> {
    let ((start, started), (finish, finished)) = (channel(), channel());
    std::thread::spawn(move || {
        let (mut run, mut out) = (ours::run(case, 1).expect("its twin was made"), vec![0.0; case.len()]);
        started.iter().try_for_each(|n| {
            run(n, &mut out);
            finish.send(())
        })
    });
    let mut run = ours::run(case, 1)?;
    Ok(Box::new(move |n, out| {
        start.send(n).expect("the twin is waiting");
        run(n, out);
        finished.recv().expect("the twin finishes");
    }))
}

/// Prints how the speed changes with a second thread, and with ten times the pixels.
fn scale(case: Case) -> Result<()> {
    let both = speeds(case, &mut [ours::run(case, 1)?, ours::run(case, 2)?, twins(case)?]);
    let dimensions = if case.form == Form::Volume { 3.0 } else { 2.0 };
    let side = (case.side as f64 * 10f64.powf(1.0 / dimensions)).round() as usize;
    let large = Case { side, height: side, ..case };
    let larger = speeds(large, &mut [ours::run(large, 1)?]);
    println!("| {case} | {:.2} | {:.2} | {:.2} |", both[1] / both[0], 2.0 * both[2] / both[0], larger[0] / both[0]);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const CASE: &str = "| field | size | px a cell | octaves |";
    // Once glibc has freed a block this large, it reuses smaller ones. Until then quick-noise's warps pay for fresh pages.
    drop(std::hint::black_box(vec![0u8; 30 << 20]));
    let wanted = std::env::args().nth(1).unwrap_or_default();
    if wanted == "png" {
        println!("| 8192² 16-bit PNG | export | encoder alone | ratio |\n|---|---|---|---|");
        return ["fbm", "worley"].into_iter().try_for_each(encoder::compare);
    }

    if wanted == "worlds" {
        return Ok(worlds::compare()?);
    }

    println!("{CASE} noisekiln | quick-noise | FastNoise2 | × faster peer | × FastNoise2 |\n{}|", "|---".repeat(9));
    let mut all = Vec::new();
    for (name, cases) in case::groups() {
        let chosen = cases.into_iter().filter(|case| format!("{name} {case}").contains(&wanted));
        let ratios = chosen.map(compare).collect::<Result<Vec<_>>>()?;
        print_means(name, &ratios);
        all.extend(ratios);
    }
    print_means("every row", &all);

    if !wanted.is_empty() {
        return Ok(());
    }
    println!("\n{CASE} two threads | two separate renders | at 10× the pixels |\n{}|", "|---".repeat(7));
    Ok(GRIDS.into_iter().filter(|case| case.octaves == 6 || case.form == Form::Volume).try_for_each(scale)?)
}
