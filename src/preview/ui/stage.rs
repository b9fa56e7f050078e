//! The canvas as a widget: the picture, the pointer's panning and zooming, and the words laid over them.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{self, Align, Color32, Layout, Pos2, Rect, Response, RichText, Sense, Ui, UiBuilder, pos2, vec2};

use super::{App, style};
use crate::preview::canvas::Progress;
use crate::preview::jobs::difference::{Difference, heat};
use crate::preview::state::Message;

/// Points of scrolling that double the size.
const SCROLL_PER_DOUBLING: f64 = 160.0;
/// That a drag across the lit view turns it by.
const DEGREES_ACROSS: f64 = 200.0;
const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));

impl App {
    pub(super) fn stage(&mut self, ui: &mut Ui) {
        // On whole pixels, so that each of the picture's lands on one of the display's.
        let (scale, most) = (ui.pixels_per_point(), ui.input(|input| input.max_texture_side) as u32);
        let rect = ui.available_rect_before_wrap().round_to_pixels(scale);
        let canvas_px = [rect.width(), rect.height()].map(|side| ((side * scale).round() as u32).clamp(1, most));
        if canvas_px != self.session.canvas_px {
            self.session.adjust(|session| session.canvas_px = canvas_px);
        }
        let response = ui.allocate_rect(rect, Sense::drag()).accessible_name("canvas");
        let to_px = |at: Pos2| [at.x - rect.min.x, at.y - rect.min.y].map(|points| f64::from(points * scale));
        self.steer(ui, &response, response.hover_pos().map(to_px));

        if self.session.look.is_lit {
            self.hovered_px = None;
            self.screen.iter_mut().for_each(|screen| screen.paint_lit(&self.session, ui, rect));
            return self.overlays(ui, rect);
        }
        let layout = self.session.layout();
        let corner = [0, 1].map(|axis| (layout.place_px[axis] + i64::from(layout.corner_px[axis])) as f32);
        let size = layout.shown_px.map(|side| side as f32);
        let offsets = if self.session.look.repeats { &[-1.0, 0.0, 1.0][..] } else { &[0.0] };
        let place =
            |x: f32, y: f32| Rect::from_min_size(Pos2::from(corner) + vec2(x, y) * vec2(size[0], size[1]), size.into());
        let places: Vec<_> = offsets.iter().flat_map(|&y| offsets.iter().map(move |&x| place(x, y))).collect();
        let hovered =
            response.hover_pos().filter(|_| !response.dragged()).map(|at| Pos2::from(to_px(at).map(|px| px as f32)));
        let hovered_px = hovered.and_then(|at| {
            let within = at - places.iter().find(|place| place.contains(at))?.min;
            Some([0, 1].map(|axis| (within[axis] as u32).min(layout.shown_px[axis] - 1)))
        });
        if std::mem::replace(&mut self.hovered_px, hovered_px) != hovered_px && !self.session.is_playing {
            // The status bar is already drawn.
            ui.ctx().request_repaint();
        }
        self.paint(ui, rect, places);
        self.overlays(ui, rect);
    }

    fn steer(&mut self, ui: &Ui, response: &Response, pointer_px: Option<[f64; 2]>) {
        let by = response.drag_delta() * ui.pixels_per_point();
        if response.dragged() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
        }
        if by != egui::Vec2::ZERO {
            let (by_px, slides) = ([by.x, by.y].map(f64::from), ui.input(|input| input.modifiers.shift));
            if self.session.look.is_lit {
                let is_sun = slides || response.dragged_by(egui::PointerButton::Secondary);
                let per_px = DEGREES_ACROSS / f64::from(self.session.canvas_px[0]) * if is_sun { -1.0 } else { 1.0 };
                self.session.studio.turn(is_sun, [-by_px[0] * per_px, by_px[1] * per_px]);
            } else {
                self.session.move_camera(
                    |camera, stage| if slides { camera.slide(stage, by_px) } else { camera.pan(stage, by_px) },
                );
            }
        }
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta()));
        let factor = (f64::from(scroll) / SCROLL_PER_DOUBLING).exp2() * f64::from(pinch);
        if let Some(at_px) = pointer_px.filter(|_| factor != 1.0) {
            self.session.zoom(factor, at_px);
        }
    }

    /// `places` are in the canvas's pixels.
    fn paint(&mut self, ui: &Ui, rect: Rect, places: Vec<Rect>) {
        let (Some(screen), Some(_)) = (&mut self.screen, self.session.shown()) else { return };
        if let Err(error) = screen.draw(&self.session, ui.ctx()) {
            self.session.message = Some(Message::Refused(error.to_string()));
        } else if matches!(screen.progress, Progress::Coarse | Progress::Done) {
            screen.places = places;
        }
        let painter = ui.painter_at(rect);
        for place in &screen.places {
            let place = (*place / ui.pixels_per_point()).translate(rect.min.to_vec2());
            screen.paint(&painter, place);
            if let Some(difference) = &screen.difference {
                painter.image(difference.heat_map.id(), place, WHOLE, Color32::WHITE);
            }
        }
    }

    fn overlays(&mut self, ui: &mut Ui, rect: Rect) {
        let note = |ui: &mut Ui, text: &str| _ = style::card(style::palette(ui).well).show(ui, |ui| ui.label(text));
        let (top, session) = (&mut corner(ui, rect, Layout::top_down(Align::Min)), &self.session);
        let lit = self.screen.as_ref().and_then(|screen| screen.lit.as_ref()).filter(|_| session.look.is_lit);
        match self.screen.as_ref().map(|screen| screen.progress) {
            _ if ui.input(|input| !input.raw.hovered_files.is_empty()) => {
                note(top, "Drop a recipe to open it, or an image to make it a node");
            }
            _ if session.shown().is_none() => note(top, "There is nothing to show yet"),
            _ if let Some(error) = lit.and_then(|lit| lit.error.as_ref()) => note(top, error),
            _ if lit.is_some_and(|lit| lit.picture.is_none()) => note(top, "Lighting…"),
            _ if session.look.is_lit => {}
            Some(Progress::Baking(percent)) => note(top, &format!("Baking… {percent}%")),
            Some(Progress::Compiling) => note(top, "Compiling…"),
            Some(Progress::Held) => note(top, "This needs a new kernel: let go to compile it"),
            _ => {}
        }
        if session.look.shows_difference && !session.look.is_lit {
            let difference = self.screen.as_ref().and_then(|screen| screen.difference.as_ref());
            style::card(style::palette(ui).well).show(top, |ui| legend(ui, difference));
        }

        let bottom = &mut corner(ui, rect, Layout::bottom_up(Align::Min));
        if !self.has_graph() {
            self.faults(bottom);
        } else if self.session.is_stale && self.session.shown().is_some() {
            note(bottom, "This is the last picture that worked");
        }
    }

    /// What is wrong, in a layout that runs upward: over the graph if that is shown, and otherwise over the canvas.
    pub(super) fn faults(&mut self, ui: &mut Ui) {
        let (has_graph, session) = (self.has_graph(), &mut self.session);
        if let Some(error) = &session.file_error {
            fault(ui, "The file has an error. This is its last good version.", error, false);
        }
        if let Some(trouble) = &session.trouble {
            fault(ui, "This cannot be drawn.", &trouble.message, false);
        } else if let (Err(why), true) = (session.sketch().whole(), !session.sketch().problems.is_empty() && !has_graph)
        {
            fault(ui, "The recipe has an error.", &why.to_string(), false);
        }
        if let Some(Message::Refused(why)) = &session.message
            && fault(ui, "That could not be done.", why, true)
        {
            session.message = None;
        }
    }
}

/// A place for words over a picture.
pub(super) fn corner(ui: &mut Ui, rect: Rect, layout: Layout) -> Ui {
    ui.new_child(UiBuilder::new().max_rect(rect.shrink(10.0)).layout(layout))
}

/// Returns whether it was dismissed. It is in a layout that runs upward.
fn fault(ui: &mut Ui, title: &str, detail: &str, can_dismiss: bool) -> bool {
    let card = style::card(style::palette(ui).error_fill).show(ui, |ui| {
        // An error's carets point into the line above them.
        ui.label(RichText::new(detail).monospace().strong());
        let row = ui.horizontal(|ui| {
            ui.colored_label(style::palette(ui).error, title);
            can_dismiss && ui.small_button("Dismiss").clicked()
        });
        row.inner
    });
    card.inner
}

fn legend(ui: &mut Ui, difference: Option<&Difference>) {
    ui.label(style::heading("Difference from the reference"));
    let Some(difference) = difference else { return drop(ui.label("Waiting for the picture to stand still")) };
    ui.horizontal(|ui| {
        ui.weak("none");
        let (bar, _) = ui.allocate_exact_size(vec2(140.0, 10.0), Sense::hover());
        super::plot::gradient(ui, bar, (0..=16).map(|n| n as f32 / 16.0).map(|along| (along, heat(along.powi(3)))));
        ui.weak("the tolerance");
    });
    if let Some(worst) = difference.worst {
        ui.label(format!("Largest error {:.1e}, where the tolerance is {:.1e}", worst.error, worst.tolerance));
    }
    match (difference.failures, difference.rows_done * 100 / difference.canvas_plan.plan.size()[1]) {
        (0, 100) if difference.undecided > 0 => ui.label(format!(
            "No pixel is beyond its tolerance, but {} magenta ones are undecided",
            difference.undecided
        )),
        (0, 100) => ui.label("Every pixel is within its tolerance"),
        (0, percent) => ui.label(format!("Checking: {percent}%")),
        (count, percent) => ui.colored_label(
            style::palette(ui).error,
            format!("{count} red pixels are beyond it, in {percent}% of the picture"),
        ),
    };
}
