//! The progress bar: only on a terminal, and only once the work has proved slow.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const STEPS: u64 = 100_000;

/// It is cleared when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {percent}%, {msg}{eta} left").expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
        Self(bar.with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// `done` is from 0 to 1.
    pub fn show(&self, done: f64) {
        if self.0.is_hidden() && self.0.elapsed() > Duration::from_millis(500) {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.set_position((done * STEPS as f64) as u64);
    }

    pub fn count(&self, done: usize, of: usize) {
        self.0.set_message(format!("{done} of {of} files, "));
    }

    pub fn say(&self, message: impl std::fmt::Display) {
        self.0.suspend(|| super::say(message));
    }
}
