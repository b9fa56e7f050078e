//! The fields and bundled recipes, as thumbnails to pick from.

use eframe::egui::{self, Align2, Color32, ColorImage, FontId, Rect, Sense, StrokeKind, TextureHandle, Ui, pos2, vec2};

use super::style;
use crate::Recipe;
use crate::preview::jobs::{Job, thumbnails};
use crate::recipe::{BUNDLED, field_types};

const THUMBNAIL: egui::Vec2 = vec2(92.0, 60.0);

/// Its pictures are drawn when it is first seen.
#[derive(Default)]
pub struct Library {
    thumbnails: Vec<TextureHandle>,
    job: Option<Job<ColorImage>>,
}

fn names() -> impl Iterator<Item = &'static str> {
    Recipe::bundled().chain(field_types().map(|info| info.name))
}

/// What a recipe says it is, or its one node's type does.
pub fn summary(recipe: &Recipe) -> &str {
    match (recipe.description(), &recipe.nodes().collect::<Vec<_>>()[..]) {
        ("", [(_, only)]) => only.summary,
        (description, _) => description,
    }
}

impl Library {
    /// Returns the name that was clicked. `open` is that of the recipe in the window.
    pub fn ui(&mut self, ui: &mut Ui, open: &str) -> Option<&'static str> {
        let job = self.job.get_or_insert_with(|| thumbnails::of_library(names().collect(), ui.ctx()));
        while let Some(image) = job.take() {
            self.thumbnails.push(ui.ctx().load_texture("thumbnail", image, egui::TextureOptions::LINEAR));
        }
        let (entries, mut picked): (Vec<_>, _) = (names().enumerate().collect(), None);
        let group = |&(index, _): &(usize, _)| BUNDLED.get(index).map_or("Fields", |recipe| recipe.group);
        for entries in entries.chunk_by(|a, b| group(a) == group(b)) {
            ui.label(style::heading(group(&entries[0])));
            ui.horizontal_wrapped(|ui| {
                for &(index, name) in entries {
                    picked = picked.or(tile(ui, name, self.thumbnails.get(index), name == open).then_some(name));
                }
            });
        }
        picked
    }
}

fn tile(ui: &mut Ui, name: &str, thumbnail: Option<&TextureHandle>, is_open: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(THUMBNAIL + vec2(0.0, 16.0), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("open {name}")));
    let (picture, painter) = (Rect::from_min_size(rect.min, THUMBNAIL), ui.painter());
    let middle = Rect::from_center_size(pos2(0.5, 0.5), THUMBNAIL / THUMBNAIL.x);
    match thumbnail {
        Some(texture) => painter.image(texture.id(), picture, middle, Color32::WHITE),
        None => painter.rect_filled(picture, 0, style::palette(ui).well),
    };
    let marked = is_open
        .then_some(style::palette(ui).accent)
        .or((response.hovered() || response.has_focus()).then_some(ui.visuals().strong_text_color()));
    marked.into_iter().for_each(|color| _ = painter.rect_stroke(picture, 0, (2.0, color), StrokeKind::Inside));
    let color = marked.unwrap_or(ui.visuals().text_color());
    painter.text(rect.center_bottom(), Align2::CENTER_BOTTOM, name, FontId::proportional(12.0), color);
    response.on_hover_ui(|ui| Recipe::open(name).iter().for_each(|recipe| _ = ui.label(summary(recipe)))).clicked()
}
