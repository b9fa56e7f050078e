//! Holds the very values on the canvas to the reference, a band of rows at a time, and paints the errors.

use std::sync::Arc;

use eframe::egui::{self, Color32, ColorImage, TextureHandle, TextureOptions};

use super::Job;
use crate::preview::state::{CanvasPlan, strip};
use crate::{PixelError, Verdict};

const BAND_PIXELS: u32 = 1 << 14;
/// From no error to the tolerance. Red is kept for what is beyond it.
const HEAT: [[u8; 3]; 5] = [[0, 0, 0], [40, 30, 120], [30, 140, 150], [150, 215, 80], [255, 255, 220]];

pub struct Difference {
    pub canvas_plan: Arc<CanvasPlan>,
    /// Clear where the reference has not yet been.
    pub heat_map: TextureHandle,
    pub rows_done: u32,
    /// The pixel that used the largest share of its tolerance.
    pub worst: Option<PixelError>,
    pub failures: u64,
    pub undecided: usize,
    job: Job<Verdict>,
}

/// The colour of an error that is this share of its tolerance, or of an undecided pixel for NaN.
pub fn heat(share: f32) -> Color32 {
    if share > 1.0 || share.is_nan() {
        return if share.is_nan() { Color32::MAGENTA } else { Color32::RED };
    }
    // Most errors are a hundredth of the tolerance or less.
    let along = share.cbrt() * (HEAT.len() - 1) as f32;
    let stop = (along as usize).min(HEAT.len() - 2);
    let [from, to] = [HEAT[stop], HEAT[stop + 1]].map(|[r, g, b]| Color32::from_rgb(r, g, b));
    from.lerp_to_gamma(to, along - stop as f32)
}

impl Difference {
    pub fn start(canvas_plan: &Arc<CanvasPlan>, values: Vec<f32>, window: &egui::Context) -> Self {
        let (plan, [width, height, _]) = (canvas_plan.plan.clone(), canvas_plan.plan.size());
        let rows = (BAND_PIXELS / width).max(1);
        let job = Job::spawn(window, move |give| {
            let bands =
                values.chunks((rows * width) as usize * plan.channels()).zip((0..height).step_by(rows as usize));
            let mut verdicts =
                bands.map(|(values, start)| strip(&plan, start, height.min(start + rows)).verify(values));
            verdicts.all(|verdict| verdict.is_ok_and(give));
        });
        let clear = ColorImage::filled([width, height].map(|side| side as usize), Color32::TRANSPARENT);
        let heat_map = window.load_texture("difference", clear, TextureOptions::NEAREST);
        Self {
            canvas_plan: Arc::clone(canvas_plan),
            heat_map,
            rows_done: 0,
            worst: None,
            failures: 0,
            undecided: 0,
            job,
        }
    }

    /// Takes in the bands that are ready.
    pub fn update(&mut self) {
        while let Some(verdict) = self.job.take() {
            let width = self.canvas_plan.plan.size()[0] as usize;
            let rows = verdict.shares.len() / width;
            let band = ColorImage::new([width, rows], verdict.shares.iter().copied().map(heat).collect());
            self.heat_map.set_partial([0, self.rows_done as usize], band, TextureOptions::NEAREST);
            self.rows_done += rows as u32;
            self.failures += verdict.failures;
            self.undecided += verdict.shares.iter().filter(|share| share.is_nan()).count();
            self.worst = self.worst.filter(|worst| worst.share() >= verdict.worst.share()).or(Some(verdict.worst));
        }
    }
}
