//! The progress bar: only on a terminal, and only once the work has proved slow.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const STEPS: u64 = 100_000;

/// While rasters are being baked, their bar stands in for any other.
static BAKING: Mutex<Option<Bar>> = Mutex::new(None);

/// Shows which node is being baked and what share of the baking is done, or else clears that.
pub fn show_bake(news: Option<(&str, f64)>) {
    let mut baking = BAKING.lock().unwrap_or_else(PoisonError::into_inner);
    let Some((node, done)) = news else { return *baking = None };
    let bar = baking.get_or_insert_with(Bar::new);
    bar.0.set_message(format!("baking `{}`, ", crate::names::brief(node)));
    bar.advance(done);
}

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
        if BAKING.lock().unwrap_or_else(PoisonError::into_inner).is_none() {
            self.advance(done);
        }
    }

    fn advance(&self, done: f64) {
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
