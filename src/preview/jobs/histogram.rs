//! How a canvas plan's values spread over their range, from a sample of its pixels taken on the CPU.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui;

use super::Job;
use crate::preview::state::CanvasPlan;

pub const BINS: usize = 64;
const SAMPLES: u32 = 8192;
/// So that a moving picture keeps the processor.
const REST: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// For each channel, the share of its values in each bin.
    pub bins: Vec<[f32; BINS]>,
    /// The shares of all the values that lie below the range, and above it.
    pub clipped: [f32; 2],
    pub extremes: [f32; 2],
}

impl Histogram {
    /// Of one channel of the values, or of all.
    pub fn new(values: &[f32], channels: usize, only: Option<usize>, [low, high]: [f64; 2]) -> Self {
        let chosen = only.map_or(0..channels, |channel| channel..channel + 1);
        let each = channels as f32 / values.len() as f32;
        let mut histogram = Self { bins: Vec::new(), clipped: [0.0; 2], extremes: [f32::INFINITY, f32::NEG_INFINITY] };
        for channel in chosen.clone() {
            let mut bins = [0.0; BINS];
            for &value in values.iter().skip(channel).step_by(channels) {
                histogram.extremes = [histogram.extremes[0].min(value), histogram.extremes[1].max(value)];
                if value < low as f32 || value > high as f32 {
                    histogram.clipped[usize::from(value > high as f32)] += each / chosen.len() as f32;
                } else {
                    bins[(((f64::from(value) - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += each;
                }
            }
            histogram.bins.push(bins);
        }
        histogram
    }
}

/// Follows the canvas, a little behind.
#[derive(Default)]
pub struct Samples {
    asked: Option<(Arc<CanvasPlan>, Instant)>,
    job: Option<Job<(Vec<f32>, usize)>>,
    latest: Option<(Vec<f32>, usize)>,
}

impl Samples {
    /// The latest values that have as many channels as the canvas plan.
    pub fn of(&mut self, canvas_plan: &Arc<CanvasPlan>, window: &egui::Context) -> Option<&[f32]> {
        if let Some(found) = self.job.as_ref().and_then(Job::take) {
            (self.job, self.latest) = (None, Some(found));
        }
        match &self.asked {
            Some((asked, _)) if Arc::ptr_eq(asked, canvas_plan) || self.job.is_some() => {}
            _ if !canvas_plan.plan.program.is_baked() => {}
            Some((_, when)) if when.elapsed() < REST => {
                window.request_repaint_after(REST.saturating_sub(when.elapsed()))
            }
            _ => {
                self.asked = Some((Arc::clone(canvas_plan), Instant::now()));
                let canvas_plan = Arc::clone(canvas_plan);
                self.job = Some(Job::once(window, move || (sample(&canvas_plan), canvas_plan.plan.channels())));
            }
        }
        let (values, channels) = self.latest.as_ref()?;
        (*channels == canvas_plan.plan.channels() && !values.is_empty()).then_some(values)
    }
}

/// A grid of samples could fall in step with a lattice, so each row's are shifted by the golden ratio.
fn sample(canvas_plan: &CanvasPlan) -> Vec<f32> {
    let ([width, height, _], per_row) = (canvas_plan.plan.size(), 64);
    let point = |n: u32| {
        let (column, row) = (f64::from(n % per_row), f64::from(n / per_row));
        let across = (column + (row * 0.618_033_988_7).fract()) / f64::from(per_row);
        let down = (row + (column * 0.618_033_988_7).fract()) / f64::from(SAMPLES / per_row);
        canvas_plan.plan.position([(across * f64::from(width)) as u32, (down * f64::from(height)) as u32, 0])
    };
    let points: Vec<_> = (0..SAMPLES).map(point).collect();
    let mut values = vec![0.0; points.len() * canvas_plan.plan.channels()];
    canvas_plan.sampler().and_then(|sampler| sampler.sample_into(&points, &mut values)).map_or(Vec::new(), |()| values)
}
