//! Bakes a program's rasters: the CPU backend draws a filter's inputs, and the filter makes the raster. So every backend reads
//! the same values, even after erosion, which would magnify any difference between two GPUs.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use crate::cpu;
use crate::error::{Error, Result};
use crate::image::allocate;
use crate::plan::{BoundProgram, BoundRaster, Job};
use crate::raster::{Filter, Progress, Raster, Stretch, blue_noise};
use crate::threads::Threads;

/// How often whoever waits is told of the progress.
const TICK: Duration = Duration::from_millis(30);
/// Bakes of more texels take turns, so that a batch's workers do not hold the memory of many at once.
const LARGE: usize = 1 << 23;
const STRIP_PIXELS: u32 = 1 << 20;

type Bound = BoundRaster<BoundProgram>;

/// Bakes whatever the program lacks, however long that takes, and makes the checks that had to wait for it.
pub(crate) fn finish(program: &BoundProgram) -> Result<()> {
    if program.is_baked() {
        Ok(())
    } else {
        bake(program, Threads::SHARED.count(), &mut |_, _| ControlFlow::Continue(()))
    }
}

/// The same on so many threads. `watch` is told now and then which node is being baked and what share of the whole is done.
pub(crate) fn bake(
    program: &BoundProgram,
    threads: usize,
    watch: &mut dyn FnMut(&str, f64) -> ControlFlow<()>,
) -> Result<()> {
    fill_slots(program, threads, watch)?;
    for check in program.late_checks.iter().filter(|check| check.has_passed.get().is_none()) {
        fill_slots(&check.program, threads, watch)?;
        (check.run)(&check.program)?;
        check.has_passed.get_or_init(|| ());
    }
    Ok(())
}

fn fill_slots(
    program: &BoundProgram,
    threads: usize,
    watch: &mut dyn FnMut(&str, f64) -> ControlFlow<()>,
) -> Result<()> {
    let mut missing = Vec::new();
    find_missing(program, &mut missing);
    if missing.is_empty() {
        return Ok(());
    }
    let (progress, node) = (Progress::default(), Mutex::new(""));
    let bake_all = || {
        let (total, mut done) = (missing.iter().map(|raster| effort(raster)).sum::<f64>(), 0.0);
        missing.iter().try_for_each(|raster| {
            *node.lock().unwrap_or_else(PoisonError::into_inner) = &raster.label.name;
            let start = done;
            done += effort(raster) / total;
            bake_one(raster, progress.whole().part(start, done))
        })
    };
    // The pool is its own. A thread of a shared one could, while it waited, take up other work that needs this raster.
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(threads).build() else { return bake_all() };
    let (sender, outcome) = mpsc::channel();
    pool.in_place_scope(|scope| {
        scope.spawn(move |_| _ = sender.send(bake_all()));
        loop {
            match outcome.recv_timeout(TICK) {
                Ok(outcome) => return outcome,
                // The scope goes on to pass the panic up.
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                Err(RecvTimeoutError::Timeout) => {
                    let node = *node.lock().unwrap_or_else(PoisonError::into_inner);
                    if watch(node, progress.share()).is_break() {
                        progress.cancel();
                        return Err(Error::Cancelled);
                    }
                }
            }
        }
    })
}

/// Lists each raster that is not baked, after those that it needs.
fn find_missing<'a>(program: &'a BoundProgram, missing: &mut Vec<&'a Bound>) {
    for raster in &program.rasters {
        if !raster.is_baked() && missing.iter().all(|other| other.slot.key != raster.slot.key) {
            if let Some(Job::Filter { inputs, .. }) = &raster.job {
                find_missing(inputs, missing);
            }
            missing.push(raster);
        }
    }
}

fn effort(raster: &Bound) -> f64 {
    match &raster.job {
        Some(Job::Filter { inputs, filter, domain, .. }) => {
            domain.len() as f64 * (filter.effort() + drawing_effort(inputs))
        }
        _ => 100.0 * (raster.shape.size[0] * raster.shape.size[1]) as f64,
    }
}

/// In the units of [`Filter::effort`].
fn drawing_effort(inputs: &BoundProgram) -> f64 {
    inputs.effort() / 50.0
}

/// Waits for a lock, unless the work is cancelled meanwhile.
fn turn<'a>(lock: &'a Mutex<()>, progress: Stretch) -> Result<MutexGuard<'a, ()>> {
    loop {
        match lock.try_lock() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => progress.reach(0.0).map(|()| std::thread::sleep(TICK / 8))?,
        }
    }
}

fn bake_one(raster: &Bound, progress: Stretch) -> Result<()> {
    static LARGE_BAKE: Mutex<()> = Mutex::new(());
    let _turn = turn(&raster.slot.baking, progress)?;
    let channels = match &raster.job {
        _ if raster.is_baked() => return Ok(()),
        None => unreachable!("an image is filled as it is read"),
        &Some(Job::BlueNoise { seed }) => vec![blue_noise(raster.shape.size[0], seed, progress)?],
        Some(Job::Filter { inputs, filter, domain, margin }) => {
            let _turn = (domain.len() > LARGE).then(|| turn(&LARGE_BAKE, progress)).transpose()?;
            let drawn = drawing_effort(inputs) / (drawing_effort(inputs) + filter.effort());
            let inputs = draw(inputs, progress.part(0.0, drawn))?;
            let mut channels = filter.apply(*domain, *margin, inputs, progress.part(drawn, 1.0))?;
            if *filter != Filter::Extremes && domain.size != raster.shape.size {
                let unused = [0, 1].map(|axis| (domain.size[axis] - raster.shape.size[axis]) / 2);
                channels.iter_mut().for_each(|values| *values = domain.cropped(values, unused));
            }
            channels
        }
    };
    raster.slot.raster.get_or_init(|| Raster::new(channels));
    progress.reach(1.0)
}

/// Each channel of a program's whole image, on the current pool.
fn draw(program: &BoundProgram, progress: Stretch) -> Result<Vec<Vec<f32>>> {
    let region = program.view.region;
    let mut channels = (0..program.channels()).map(|_| allocate(region, 1)).collect::<Result<Vec<_>>>()?;
    let mut done = 0;
    for strip in region.strips(STRIP_PIXELS) {
        progress.reach(done as f64 / region.pixels() as f64)?;
        let maps = channels.iter_mut().map(|values| (&mut values[done..][..strip.pixels() as usize], 1)).collect();
        cpu::render_maps(cpu::Level::new(), program, strip, maps, Some(&Threads::SHARED));
        done += strip.pixels() as usize;
    }
    Ok(channels)
}
