//! Many files at once: workers take the next one as they come free, and the calling thread hears how they get on.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use crate::error::Result;

pub(crate) enum News<T> {
    /// By this share of the one task.
    Advanced(f64),
    Done(T),
}

/// How many tasks to run at once, if each may take this much memory.
pub(crate) fn count(cores: usize, task_bytes: u64) -> usize {
    let memory = (cores as u64 * (64 << 20)).max(512 << 20);
    // More than there are cores, since some spend their time waiting for the disk.
    (memory / task_bytes.max(1)).clamp(1, cores as u64 + 4) as usize
}

/// Runs tasks `0..count`. An error from `hear` stops them all: their calls to advance then break.
pub(crate) fn run<T: Send>(
    count: usize,
    workers: usize,
    work: impl Fn(usize, &mut dyn FnMut(f64) -> ControlFlow<()>) -> T + Sync,
    mut hear: impl FnMut(usize, News<T>) -> Result<()>,
) -> Result<()> {
    let (workers, next) = (workers.min(count), AtomicUsize::new(0));
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(4 * workers);
        for _ in 0..workers {
            let (sender, next, work) = (sender.clone(), &next, &work);
            scope.spawn(move || {
                for n in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&n| n < count) {
                    let tell = |news| sender.send((n, news)).map_or(ControlFlow::Break(()), ControlFlow::Continue);
                    tell(News::Done(work(n, &mut |share| tell(News::Advanced(share)))))?;
                }
                ControlFlow::Continue(())
            });
        }
        drop(sender);
        receiver.into_iter().try_for_each(|(n, news)| hear(n, news))
    })
}
