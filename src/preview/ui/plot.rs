//! A ramp as a bar of colour, or a curve as a line, with handles that drag.

use std::sync::Arc;

use eframe::egui::{self, Color32, Mesh, Pos2, Rect, Sense, Shape, StrokeKind, Ui, pos2, vec2};

use super::controls::{as_color, color32, rounded};
use super::style;
use crate::preview::state::changes::hex;
use crate::recipe::editing::{CardId, Sketch};
use crate::{Align, Backend, Image, Plan, Renderer, Value, View};

const SAMPLES: u32 = 129;
const HANDLE: f32 = 6.0;

pub struct Plot {
    /// The positions at its two ends.
    span: [f64; 2],
    has_colors: bool,
    /// What the node itself gives across that, unless it needs other nodes.
    image: Option<Arc<Image>>,
}

impl Plot {
    pub fn new(ui: &Ui, (sketch, id): (&Sketch, &CardId), span: [f64; 2], has_colors: bool) -> Self {
        let (key, text) = (ui.scope_id().with("plot"), (sketch.outline.meaning, span));
        let known = ui.data(|data| data.get_temp::<((u128, [f64; 2]), Option<Arc<Image>>)>(key));
        let image = known.filter(|(of, _)| *of == text).map(|(_, image)| image).unwrap_or_else(|| {
            let plan = Plan::new(sketch.sweep(id, span).ok()?, &View::new(SAMPLES, 1).align(Align::Corner)).ok()?;
            Some(Renderer::builder().backend(Backend::Cpu).threads(1).build().ok()?.render(&plan).ok()?.into())
        });
        ui.data_mut(|data| data.insert_temp(key, (text, image.clone())));
        Self { span, has_colors, image }
    }

    /// The node's value at a share of the way across.
    fn value_at(&self, share: f32) -> Option<&[f32]> {
        let image = self.image.as_ref()?;
        image.values().chunks(image.channels()).nth((share.clamp(0.0, 1.0) * (SAMPLES - 1) as f32).round() as usize)
    }

    fn color_at(&self, share: f32) -> Option<Vec<u8>> {
        Some(self.value_at(share)?.iter().map(|part| (part * 255.0).round() as u8).collect())
    }

    /// A handle is dragged to move it. A double click adds one.
    pub fn show(&self, ui: &mut Ui, name: &str, pairs: &mut Vec<(f64, Value)>) {
        let height = if self.has_colors { 46.0 } else { 170.0 };
        let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
        let (response, [low, high]) = (response.on_hover_text("Drag a handle, or double-click to add one"), self.span);
        let (rect, palette) = (whole.shrink(HANDLE + 1.0), style::palette(ui));
        let results =
            pairs.iter().filter_map(|(_, what)| if let Value::Number(result) = what { Some(*result) } else { None });
        let now = results.fold([0.0, 1.0], |[least, most]: [f64; 2], result| [least.min(result), most.max(result)]);
        // The scale stands still during a drag.
        let [least, most] = ui.data_mut(|data| *data.get_temp_mut_or(response.id, now));
        if ui.ctx().dragged_id().is_none() {
            ui.data_mut(|data| data.insert_temp(response.id, now));
        }
        let place =
            |share: f32, result: f64| rect.lerp_inside([share, 1.0 - ((result - least) / (most - least)) as f32]);
        let read = |at: Pos2| {
            let shares = (rect.clamp(at) - rect.min) / rect.size();
            (
                shares.x,
                rounded(low + f64::from(shares.x) * (high - low)),
                rounded(most - f64::from(shares.y) * (most - least)),
            )
        };
        let shares = (0..SAMPLES).map(|n| n as f32 / (SAMPLES - 1) as f32);
        if self.has_colors {
            let colors = shares.filter_map(|share| Some((share, color32(&self.color_at(share)?))));
            gradient(ui, rect.with_max_y(rect.bottom() - HANDLE), colors);
        } else {
            ui.painter().rect_filled(whole, 3, palette.well);
            let line = shares.filter_map(|share| Some(place(share, self.value_at(share)?[0].into())));
            ui.painter_at(whole).add(Shape::line(line.collect(), (1.5, palette.accent)));
        }

        for (n, (at, what)) in pairs.iter_mut().enumerate() {
            let share = ((*at - low) / (high - low)).clamp(0.0, 1.0) as f32;
            let middle = place(share, if let Value::Number(result) = what { *result } else { least });
            let middle = if self.has_colors { pos2(middle.x, rect.bottom() - 1.0) } else { middle };
            let handle = Rect::from_center_size(middle, vec2(2.0, 2.0) * HANDLE);
            let grip = ui.interact(handle.expand(2.0), response.id.with(n), Sense::DRAG);
            grip.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{name} handle {}", n + 1))
            });
            if let (true, Some((_, position, result))) =
                (grip.drag_delta() != egui::Vec2::ZERO, grip.interact_pointer_pos().map(read))
            {
                *at = position;
                if let (Value::Number(own), false) = (&mut *what, self.has_colors) {
                    *own = result;
                }
            }
            let fill = as_color(what)
                .or_else(|| self.color_at(share).filter(|_| self.has_colors))
                .map_or(palette.card, |it| color32(&it));
            let ink = if grip.hovered() || grip.dragged() { palette.accent } else { ui.visuals().text_color() };
            ui.painter().rect(handle, if self.has_colors { 2.0 } else { HANDLE }, fill, (1.5, ink), StrokeKind::Middle);
        }
        if let (true, Some((share, position, result))) =
            (response.double_clicked(), response.interact_pointer_pos().map(read))
        {
            let color = || self.color_at(share).map_or("#808080".into(), hex).into();
            let index = pairs.iter().position(|(at, _)| *at > position).unwrap_or(pairs.len());
            pairs.insert(index, (position, if self.has_colors { color() } else { result.into() }));
        }
    }
}

/// Colours at rising shares of the width. The ends carry on.
pub fn gradient(ui: &Ui, rect: Rect, stops: impl Iterator<Item = (f32, Color32)>) {
    let (stops, mut mesh): (Vec<_>, _) = (stops.collect(), Mesh::default());
    let (Some(&(_, first)), Some(&(_, last))) = (stops.first(), stops.last()) else { return };
    for (index, (along, color)) in (0..).zip([(0.0, first)].into_iter().chain(stops).chain([(1.0, last)])) {
        let x = rect.left() + rect.width() * along.clamp(0.0, 1.0);
        [rect.top(), rect.bottom()].into_iter().for_each(|y| mesh.colored_vertex(pos2(x, y), color));
        if index > 0 {
            mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            mesh.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
        }
    }
    ui.painter().add(mesh);
}
