//! The export dialog.

use std::path::Path;

use eframe::egui::{self, Ui};

use super::dialogs::answer;
use super::{App, controls, style};
use crate::disk::Paths;
use crate::export::Files;
use crate::preview::jobs::export::{Exporting, Order};
use crate::{Compression, Engine, Export, Green, Pixel, Plan, Projection, View};

const WIDTHS: [u32; 4] = [512, 1024, 2048, 4096];

/// How many of an export's files exist. It looks on every frame, so at no more than its first thousand.
fn existing(export: &Export, plan: &Plan) -> usize {
    Files::new(export, plan)
        .map_or(0, |files| (0..files.count().min(1000)).filter(|&n| files.places.path(n).exists()).count())
}

fn count(ui: &mut Ui, name: &str, count: &mut u32) {
    ui.add(egui::DragValue::new(count).range(1..=4096).speed(0.1)).accessible_name(name);
}

fn tiles(ui: &mut Ui, order: &mut Order) {
    if let Some(is_on) = controls::switch(ui, "use tiles", order.options.split.is_some()) {
        order.options.split = is_on.then_some([2; 2]);
        ["x", "y"].into_iter().for_each(|axis| order.set_placeholder(axis, is_on));
    }
    if let Some([columns, rows]) = &mut order.options.split {
        count(ui, "columns", columns);
        ui.label("×");
        count(ui, "rows", rows);
    }
}

fn frames(ui: &mut Ui, order: &mut Order) {
    if let Some(is_on) = controls::switch(ui, "use frames", order.options.frames.is_some()) {
        (order.options.frames, order.options.sheet) = (is_on.then_some(16), None);
        order.set_placeholder("frame", false);
    }
    let Some(before) = order.options.frames else { return };
    order.options.frames.iter_mut().for_each(|frames| count(ui, "frames", frames));
    let own = if order.options.sheet.is_some() { 2 } else { usize::from(order.has("frame")) };
    let is_clicked = |(n, text): &(usize, &str)| ui.radio(*n == own, *text).clicked();
    let chosen = ["one file", "a file each", "a sheet"].into_iter().enumerate().filter(is_clicked).last();
    let frames = order.options.frames.unwrap_or(before);
    if let Some(layout) = chosen.map(|(n, _)| n).or((frames != before).then_some(own)) {
        let rows = (1..=frames.isqrt()).rfind(|&rows| frames.is_multiple_of(rows)).unwrap_or(1);
        order.options.sheet = (layout == 2).then_some([frames / rows, rows]);
        order.set_placeholder("frame", layout == 1);
    }
}

impl App {
    /// The last export's answers, if that was of this recipe.
    pub(super) fn new_order(&self) -> Order {
        let (stem, view) = (self.session.document.stem(), self.session.view());
        let own_size = view.settings().find(|(name, _)| *name == "size").map(|(_, size)| size);
        let fresh = || Order {
            path: format!("{stem}.{}", if view.depth.is_some() { "ktx2" } else { "png" }),
            size: own_size.unwrap_or_else(|| self.size_at(1024)),
            projection: None,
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
            (Err(error), _) => ui.colored_label(style::palette(ui).error, error.to_string()),
            (Ok(files), 0) => {
                let name = |export: &Export| Some(export.path().file_name()?.to_string_lossy().into_owned());
                let names: Vec<_> = files.iter().filter_map(|(export, _)| name(export)).collect();
                ui.weak(format!("Writes {}", names.join(", ")))
            }
            (_, 1) => ui.colored_label(style::palette(ui).accent, "This replaces a file that exists."),
            (_, count) => {
                ui.colored_label(style::palette(ui).accent, format!("This replaces {count} files that exist."))
            }
        };
        let notes = files.iter().flatten().find_map(|(export, plan)| export.notes(plan).ok()?.pop());
        notes.into_iter().for_each(|note| _ = ui.colored_label(style::palette(ui).accent, note));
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
        let maps = self.session.sketch().maps();
        if maps.len() > 1 {
            row(ui, "maps", &mut |ui| {
                for (is_every, text) in
                    [(false, format!("only {}", self.session.map().name)), (true, format!("all {}", maps.len()))]
                {
                    if ui.radio(order.has("map") == is_every, text).clicked() {
                        order.set_placeholder("map", is_every);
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
        row(ui, "compression", &mut |ui| {
            let shown = order.options.compression.map_or("auto".into(), |it| it.to_string());
            let picked = list(ui, "compression", &shown, &[&["auto"], Compression::NAMES].concat());
            picked.into_iter().for_each(|name| order.options.compression = name.parse().ok());
            ui.checkbox(&mut order.options.mips, "mips");
        });
        row(ui, "projection", &mut |ui| {
            let shown = order.projection.or(self.session.view().projection).unwrap_or(Projection::Flat);
            if let Some(name) = list(ui, "projection", shown.name(), Projection::NAMES) {
                let side = View::default()
                    .set("size", &order.size)
                    .ok()
                    .and_then(|view| view.size)
                    .map_or(1024, |size| size[1]);
                order.size = format!("{}x{side}", if name == "equirect" { 2 * side } else { side });
                order.projection = name.parse().ok();
                order.set_placeholder(
                    "face",
                    name == "cubemap" && !order.path.ends_with(".ktx2") && !order.path.ends_with(".dds"),
                );
            }
        });
        row(ui, "tiles", &mut |ui| tiles(ui, order));
        row(ui, "frames", &mut |ui| frames(ui, order));
        row(ui, "for", &mut |ui| {
            let shown = order.options.engine.map_or("any engine".into(), |engine| engine.to_string());
            let picked = list(ui, "engine", &shown, &[&["any engine"], Engine::NAMES].concat());
            picked.into_iter().for_each(|name| order.options.engine = name.parse().ok());
        });
        if !self.session.request(self.session.view()).is_ok_and(|(request, _)| request.recipe.is_built_in()) {
            row(ui, "recipe", &mut |ui| {
                ui.checkbox(&mut order.options.embeds_recipe, "put it in the image, comments and all");
            });
        }
        let has_normal = self.session.canvas_plan().plan.kind().is_direction()
            || order.has("map") && maps.iter().any(|map| map.kind.is_direction());
        if has_normal && order.options.engine.is_none() {
            row(ui, "normal's green", &mut |ui| {
                ui.radio_value(&mut order.options.green, None, "up (OpenGL)");
                ui.radio_value(&mut order.options.green, Some(Green::Down), "down (DirectX)");
            });
        }
    }
}
