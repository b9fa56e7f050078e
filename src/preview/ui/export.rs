//! The export dialog.

use std::path::Path;

use eframe::egui::{self, Ui};

use super::dialogs::answer;
use super::{App, controls, style};
use crate::disk::Paths;
use crate::export::Files;
use crate::preview::jobs::export::{Exporting, Order};
use crate::{Engine, Export, Green, Pixel, Plan};

const WIDTHS: [u32; 4] = [512, 1024, 2048, 4096];

/// How many of an export's files exist. It looks on every frame, so at no more than its first thousand.
fn existing(export: &Export, plan: &Plan) -> usize {
    Files::new(export, plan)
        .map_or(0, |files| (0..files.count().min(1000)).filter(|&n| files.places.path(n).exists()).count())
}

impl App {
    /// The last export's answers, if that was of this recipe.
    pub(super) fn new_order(&self) -> Order {
        let (stem, view) = (self.session.document.stem(), self.session.view());
        let own_size = view.settings().find(|(name, _)| *name == "size").map(|(_, size)| size);
        let fresh = || Order {
            path: format!("{stem}.{}", if view.depth.is_some() { "ktx2" } else { "png" }),
            size: own_size.unwrap_or_else(|| self.size_at(1024)),
            options: self.session.look.green.into_iter().fold(self.export.clone(), Export::green),
        };
        let last = self.last_order.as_ref().filter(|(recipe, _)| *recipe == stem);
        last.map_or_else(fresh, |(_, order)| order.clone())
    }

    /// A size with the picture's proportions, if it has any of its own.
    fn size_at(&self, width: u32) -> String {
        if self.session.view().size.is_none() {
            return format!("{width}x{width}");
        }
        let layout = self.session.layout();
        let sides = layout.size_px.into_iter().chain(layout.slices.map(|[depth, _]| depth));
        let scaled = |side: u32| (f64::from(side) * f64::from(width) / f64::from(layout.size_px[0])).round().max(1.0);
        sides.map(|side| scaled(side).to_string()).collect::<Vec<_>>().join("x")
    }

    /// Returns whether it is finished with.
    pub(super) fn export(&mut self, ui: &mut Ui, order: &mut Order) -> bool {
        ui.label(style::heading("Export"));
        let is_entered = self.path_row(ui, &mut order.path, true);
        egui::Grid::new("export").spacing([16.0, 6.0]).show(ui, |ui| self.order_rows(ui, order));

        let resolved = Order { path: Paths::typed(&order.path).display().to_string(), ..order.clone() };
        let files = resolved.files(&self.session);
        let existing: usize = files.iter().flatten().map(|(export, plan)| existing(export, plan)).sum();
        match (&files, existing) {
            (Err(error), _) => ui.colored_label(style::ERROR, error.to_string()),
            (Ok(files), 0) => {
                let name = |export: &Export| Some(export.path().file_name()?.to_string_lossy().into_owned());
                let names: Vec<_> = files.iter().filter_map(|(export, _)| name(export)).collect();
                ui.weak(format!("Writes {}", names.join(", ")))
            }
            (_, 1) => ui.colored_label(style::ACCENT, "This replaces a file that exists."),
            (_, count) => ui.colored_label(style::ACCENT, format!("This replaces {count} files that exist.")),
        };
        let notes = files.iter().flatten().find_map(|(export, plan)| export.notes(plan).ok()?.pop());
        notes.into_iter().for_each(|note| _ = ui.colored_label(style::ACCENT, note));
        let choices = [if existing > 0 { "Replace" } else { "Export" }, "Copy its command"];
        let entered = (is_entered && files.is_ok() && existing == 0).then_some(Some(0));
        let Some(answer) = answer(ui, choices, files.is_ok()).or(entered) else { return false };
        match (answer, files) {
            (Some(0), Ok(files)) => self.exporting = Some(Exporting::start(files, &self.open_renderer, ui.ctx())),
            (Some(_), _) => self.copy(resolved.command(&self.session), ui.ctx()),
            (None, _) => return true,
        }
        self.last_order = Some((self.session.document.stem(), order.clone()));
        true
    }

    fn order_rows(&self, ui: &mut Ui, order: &mut Order) {
        let row = |ui: &mut Ui, label: &str, add: &mut dyn FnMut(&mut Ui)| {
            ui.label(label);
            ui.horizontal(add);
            ui.end_row();
        };
        let list = |ui: &mut Ui, name: &str, shown: &str, choices: &[&str]| {
            ui.allocate_ui(egui::vec2(120.0, 20.0), |ui| controls::choice(ui, name, shown, choices)).inner
        };
        let maps = self.session.recipe().maps();
        if maps.len() > 1 {
            row(ui, "maps", &mut |ui| {
                for (is_every, text) in
                    [(false, format!("only {}", self.session.map().name)), (true, format!("all {}", maps.len()))]
                {
                    if ui.radio(order.has_every_map() == is_every, text).clicked() {
                        order.set_every_map(is_every);
                    }
                }
            });
        }
        row(ui, "size", &mut |ui| {
            ui.add(egui::TextEdit::singleline(&mut order.size).desired_width(120.0)).accessible_name("export size");
            for width in WIDTHS.map(|width| if self.session.view().depth.is_some() { width / 16 } else { width }) {
                if ui.selectable_label(order.size == self.size_at(width), width.to_string()).clicked() {
                    order.size = self.size_at(width);
                }
            }
        });
        row(ui, "format", &mut |ui| {
            let extension = Path::new(&order.path).extension().unwrap_or_default().to_string_lossy().into_owned();
            if let Some(extension) = list(ui, "format", &extension, Export::EXTENSIONS) {
                order.path = Path::new(&order.path).with_extension(extension).display().to_string();
            }
        });
        row(ui, "pixel", &mut |ui| {
            let shown = order.options.pixel.map_or("auto".into(), |pixel| pixel.to_string());
            let picked = list(ui, "pixel", &shown, &[&["auto"], Pixel::NAMES].concat());
            picked.into_iter().for_each(|name| order.options.pixel = name.parse().ok());
        });
        row(ui, "for", &mut |ui| {
            let shown = order.options.engine.map_or("any engine".into(), |engine| engine.to_string());
            let picked = list(ui, "engine", &shown, &[&["any engine"], Engine::NAMES].concat());
            picked.into_iter().for_each(|name| order.options.engine = name.parse().ok());
        });
        if !self.session.recipe().is_built_in() {
            row(ui, "recipe", &mut |ui| {
                ui.checkbox(&mut order.options.embeds_recipe, "put it in the image, comments and all");
            });
        }
        let has_normal = self.session.canvas_plan().plan.kind().is_direction()
            || order.has_every_map() && maps.iter().any(|map| map.kind.is_direction());
        if has_normal && order.options.engine.is_none() {
            row(ui, "normal's green", &mut |ui| {
                ui.radio_value(&mut order.options.green, None, "up (OpenGL)");
                ui.radio_value(&mut order.options.green, Some(Green::Down), "down (DirectX)");
            });
        }
    }
}
