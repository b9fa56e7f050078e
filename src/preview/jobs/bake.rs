//! Bakes the canvas's rasters, while the window goes on drawing the last picture.

use std::ops::ControlFlow;
use std::sync::Arc;

use eframe::egui;

use super::Job;
use crate::error::Result;
use crate::preview::state::CanvasPlan;
use crate::threads::Threads;

enum News {
    Advanced(f64),
    Ended(Result<()>),
}

/// Dropping it cancels the bake.
pub struct Bake {
    pub canvas_plan: Arc<CanvasPlan>,
    /// From 0 to 1.
    pub share: f64,
    pub has_failed: bool,
    job: Job<News>,
}

impl Bake {
    pub fn start(canvas_plan: &Arc<CanvasPlan>, window: &egui::Context) -> Self {
        let plan = canvas_plan.plan.clone();
        let job = Job::spawn(window, move |give| {
            let mut tell = |_: &str, share| {
                if give(News::Advanced(share)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            give(News::Ended(crate::bake::bake(&plan.program, Threads::SHARED.count(), &mut tell)));
        });
        Self { canvas_plan: Arc::clone(canvas_plan), share: 0.0, has_failed: false, job }
    }

    /// Whether it is worth going on with, now that this is wanted. While only the time changes, each bake is let finish, or
    /// none ever would.
    pub fn serves(&self, canvas_plan: &Arc<CanvasPlan>, is_playing: bool) -> bool {
        if self.has_failed {
            return Arc::ptr_eq(&self.canvas_plan, canvas_plan);
        }
        let keys = |it: &CanvasPlan| Vec::from_iter(it.plan.program.rasters.iter().map(|raster| raster.slot.key));
        keys(&self.canvas_plan) == keys(canvas_plan) || is_playing && self.canvas_plan.differs_only_in_time(canvas_plan)
    }

    /// Its outcome, once it has ended.
    pub fn poll(&mut self) -> Option<Result<()>> {
        loop {
            match self.job.take()? {
                News::Advanced(share) => self.share = share,
                News::Ended(outcome) => {
                    self.has_failed = outcome.is_err();
                    return Some(outcome);
                }
            }
        }
    }
}
