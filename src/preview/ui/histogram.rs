//! The histogram of what the canvas shows, with what an integer file would clip marked at its ends.

use eframe::egui::{Color32, Mesh, Rect, Sense, Sides, Ui, pos2, vec2};

use super::{App, style};
use crate::preview::jobs::histogram::{BINS, Histogram};

const MARK_WIDTH: f32 = 6.0;

impl App {
    pub(super) fn histogram(&mut self, ui: &mut Ui) {
        let shading = self.session.shading();
        let values = self.samples.of(self.session.canvas_plan(), ui.ctx()).filter(|_| self.session.shown().is_some());
        let histogram = values.map(|values| Histogram::new(values, shading.channels, shading.channel, shading.range));
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 36.0), Sense::hover());
        // Its bars add up as light does, so it is dark in either theme.
        ui.painter().rect_filled(rect, 2, Color32::from_gray(18));
        if let Some(histogram) = &histogram {
            ui.painter().add(bars(histogram, rect, style::palette(ui).error));
            let [least, most] = histogram.extremes;
            response.on_hover_text(format!("A sample of the canvas's values runs from {least:.4} to {most:.4}"));
        }
        let clipped = histogram.map_or([0.0; 2], |histogram| histogram.clipped);
        let end = |ui: &mut Ui, end: usize| {
            let (value, side) = (super::controls::rounded(shading.range[end]), ["below", "above"][end]);
            match 100.0 * clipped[end] {
                0.0 => ui.weak(value.to_string()),
                percent => ui.colored_label(
                    style::palette(ui).error,
                    format!("{:.1}% clipped {side} {value}", percent.max(0.1)),
                ),
            }
        };
        Sides::new().show(ui, |ui| end(ui, 0), |ui| end(ui, 1));
    }
}

fn bars(histogram: &Histogram, rect: Rect, warning: Color32) -> Mesh {
    // With no alpha these add, so where the channels overlap they make grey.
    let colors = [[170, 35, 35], [25, 140, 35], [15, 35, 150], [45, 45, 45]];
    let colors = if histogram.bins.len() == 1 { &[[150; 3]][..] } else { &colors };
    let (plot, mut mesh) = (rect.shrink2(vec2(MARK_WIDTH + 2.0, 2.0)), Mesh::default());
    let tallest = histogram.bins.iter().flatten().copied().fold(1e-6, f32::max);
    for (bins, &[r, g, b]) in histogram.bins.iter().zip(colors) {
        for (n, share) in bins.iter().enumerate() {
            let [left, right] = [n, n + 1].map(|n| plot.left() + plot.width() * n as f32 / BINS as f32);
            let top = plot.bottom() - plot.height() * (share / tallest).sqrt();
            mesh.add_colored_rect(
                Rect::from_min_max(pos2(left, top), pos2(right, plot.bottom())),
                Color32::from_rgb_additive(r, g, b),
            );
        }
    }
    for (clipped, left) in histogram.clipped.into_iter().zip([rect.left(), rect.right() - MARK_WIDTH]) {
        if clipped > 0.0 {
            let top = rect.bottom() - rect.height() * (clipped / tallest).sqrt().clamp(0.1, 1.0);
            mesh.add_colored_rect(Rect::from_x_y_ranges(left..=left + MARK_WIDTH, top..=rect.bottom()), warning);
        }
    }
    mesh
}
