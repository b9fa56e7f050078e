//! How far a filter has come, for another thread to watch and to stop.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::error::{Error, Result};

#[derive(Debug, Default)]
pub(crate) struct Progress {
    /// An f32's bits.
    share: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// From 0 to 1.
    pub fn share(&self) -> f64 {
        f32::from_bits(self.share.load(Ordering::Relaxed)).into()
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn whole(&self) -> Stretch<'_> {
        Stretch { progress: self, start: 0.0, length: 1.0 }
    }
}

/// The part of the progress that one step of the work stands for.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    progress: &'a Progress,
    start: f64,
    length: f64,
}

impl Stretch<'_> {
    /// From one share of it to another.
    pub fn part(self, from: f64, to: f64) -> Self {
        Self { start: self.start + from * self.length, length: (to - from) * self.length, ..self }
    }

    /// Says that this share of the step is done, and fails if the work is to stop.
    pub fn reach(self, share: f64) -> Result<()> {
        // Positive floats are ordered as their bits are.
        self.progress.share.fetch_max(((self.start + share * self.length) as f32).to_bits(), Ordering::Relaxed);
        if self.progress.is_cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
