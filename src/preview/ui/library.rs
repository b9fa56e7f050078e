//! The fields and bundled recipes, as thumbnails to pick from.

use eframe::egui::{self, Align2, Color32, ColorImage, FontId, Rect, Sense, StrokeKind, TextureHandle, Ui, pos2, vec2};

use super::style;
use crate::Recipe;
use crate::preview::jobs::{Job, thumbnails};
use crate::preview::state::Session;
use crate::recipe::{BUNDLED, field_types};

pub const WIDTH: f32 = 186.0;
const THUMBNAIL: egui::Vec2 = vec2(77.0, 44.0);

pub struct Library {
    thumbnails: Vec<TextureHandle>,
    job: Job<ColorImage>,
}

pub fn names() -> impl Iterator<Item = &'static str> {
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
    pub fn new(ctx: &egui::Context) -> Self {
        Self { thumbnails: Vec::new(), job: thumbnails::start(names().collect(), ctx) }
    }

    /// Returns the name that was clicked.
    pub fn ui(&mut self, ui: &mut Ui, session: &Session) -> Option<&'static str> {
        while let Some(image) = self.job.take() {
            self.thumbnails.push(ui.ctx().load_texture("thumbnail", image, egui::TextureOptions::LINEAR));
        }
        let entries: Vec<_> = names().enumerate().collect();
        let group = |&(index, _): &(usize, _)| BUNDLED.get(index).map_or("Fields", |recipe| recipe.group);
        let (open, mut picked) = (session.document.base().recipe.name(), None);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for entries in entries.chunk_by(|a, b| group(a) == group(b)) {
                ui.label(style::heading(group(&entries[0])));
                for row in entries.chunks(2) {
                    ui.horizontal(|ui| {
                        for &(index, name) in row {
                            picked =
                                picked.or(tile(ui, name, self.thumbnails.get(index), name == open).then_some(name));
                        }
                    });
                }
            }
        });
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
        None => painter.rect_filled(picture, 0, style::WELL),
    };
    let marked =
        is_open.then_some(style::ACCENT).or((response.hovered() || response.has_focus()).then_some(Color32::WHITE));
    marked.into_iter().for_each(|color| _ = painter.rect_stroke(picture, 0, (2.0, color), StrokeKind::Inside));
    let color = marked.unwrap_or(ui.visuals().text_color());
    painter.text(rect.center_bottom(), Align2::CENTER_BOTTOM, name, FontId::proportional(12.0), color);
    response.on_hover_ui(|ui| Recipe::open(name).iter().for_each(|recipe| _ = ui.label(summary(recipe)))).clicked()
}
