//! The questions that the window asks before it opens, saves, overwrites or closes, and the list of keys.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Key, KeyboardShortcut, Ui};

use super::keys::KEYS;
use super::{App, style};
use crate::disk::Paths;
use crate::preview::jobs::Job;
use crate::preview::jobs::export::Order;
use crate::preview::state::recovery::Abandoned;
use crate::preview::state::{Message, Saved};
use crate::recipe::BUILT_IN_PREFIX;

/// What ends the work on a document.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    Close,
    New,
    Open(PathBuf),
    /// To the recipe that uses this one.
    Back,
}

impl Leaving {
    /// For one of the library's entries, whatever files have its name.
    pub fn for_built_in(name: &str) -> Self {
        Self::Open(format!("{BUILT_IN_PREFIX}{name}").into())
    }
}

/// `then` is what the saving is for.
#[derive(Debug)]
pub enum Dialog {
    Recover(Option<Abandoned>),
    Library,
    Unsaved(Leaving),
    /// It is to close once the export is finished.
    Closing,
    Open {
        path: String,
    },
    SaveAs {
        path: String,
        then: Option<Leaving>,
    },
    Overwrite {
        path: PathBuf,
        then: Option<Leaving>,
    },
    Export(Order),
    Keys,
}

const POINTER: [(&str, &str); 11] = [
    ("Drag", "pan; in the lit view, turn"),
    ("Shift+drag", "slide the noise within a tile; move the light; select cards"),
    ("Scroll", "zoom about the cursor"),
    ("Drag a port", "make a wire, or pull one out"),
    ("Shift+click a card", "add it to the selection"),
    ("Double-click a card", "edit its expression, open its recipe, or rename it"),
    ("Right-click a card", "make it a map, and more"),
    ("Right-click a name", "type an expression, make a knob, or use the default"),
    ("Drop a file", "open a recipe, or make an image a node"),
    ("Ctrl+X, Ctrl+V", "cut the selection; paste cards, or any TOML that has some"),
    ("Ctrl+Plus, Ctrl+Minus", "make the controls larger or smaller"),
];

impl App {
    pub(super) fn save(&mut self, then: Option<Leaving>, ctx: &egui::Context) {
        match self.session.document.path().map(PathBuf::from) {
            Some(path) => self.save_to(path, false, then, ctx),
            None => self.ask_for_name(then),
        }
    }

    pub(super) fn ask_for_name(&mut self, then: Option<Leaving>) {
        let document = &self.session.document;
        let path =
            document.path().map_or(format!("my-{}.toml", document.stem().replace("untitled", "recipe")), |path| {
                path.display().to_string()
            });
        self.dialog = Some(Dialog::SaveAs { path, then });
    }

    fn save_to(&mut self, path: PathBuf, overwrite: bool, then: Option<Leaving>, ctx: &egui::Context) {
        match self.session.save(&path, overwrite) {
            Ok(Saved::Written) => then.into_iter().for_each(|leaving| self.leave(leaving, ctx)),
            Ok(Saved::Conflict) => self.dialog = Some(Dialog::Overwrite { path, then }),
            Err(error) => self.session.message = Some(Message::Refused(error.to_string())),
        }
    }

    pub(super) fn dialogs(&mut self, ctx: &egui::Context) {
        let Some(mut dialog) = self.dialog.take() else { return self.browsing = None };
        let modal = egui::Modal::new(egui::Id::unique("dialog"))
            .frame(egui::Frame::popup(&ctx.global_style()).inner_margin(16));
        let modal = modal.show(ctx, |ui| {
            ui.set_width(if matches!(dialog, Dialog::Library | Dialog::Keys) { 600.0 } else { 480.0 });
            ui.spacing_mut().item_spacing.y = 8.0;
            match &mut dialog {
                Dialog::Unsaved(leaving) => self.unsaved(ui, leaving),
                Dialog::Recover(work) => self.recover(ui, work),
                Dialog::Library => self.pick(ui),
                Dialog::Closing => self.closing(ui),
                Dialog::Open { path } => self.open(ui, path),
                Dialog::SaveAs { path, then } => self.save_as(ui, path, then),
                Dialog::Overwrite { path, then } => self.overwrite(ui, path, then),
                Dialog::Export(order) => self.export(ui, order),
                Dialog::Keys => keys(ui),
            }
        });
        if modal.inner || modal.should_close() {
            ctx.request_repaint();
        } else {
            self.dialog = Some(dialog);
        }
    }

    // Each of these returns whether it is finished with.

    fn recover(&mut self, ui: &mut Ui, abandoned: &mut Option<Abandoned>) -> bool {
        let Some(work) = abandoned else { return true };
        ui.label(style::heading(&format!("Recover your unsaved work on {}?", work.name())));
        ui.label("The window ended before it was saved. Cancel keeps it for the next start.");
        let Some(answer) = answer(ui, ["Recover", "Discard"], true) else { return false };
        if answer == Some(1) || answer == Some(0) && self.resume(work) {
            abandoned.take().into_iter().for_each(Abandoned::remove);
        }
        true
    }

    fn pick(&mut self, ui: &mut Ui) -> bool {
        let height = ui.ctx().content_rect().height() - 120.0;
        let scroll =
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
        let picked = scroll.show(ui, |ui| self.library.ui(ui, self.session.document.name())).inner;
        picked.into_iter().for_each(|name| self.leave(Leaving::for_built_in(name), &ui.ctx().clone()));
        picked.is_some() || ui.button("Close").clicked()
    }

    fn unsaved(&mut self, ui: &mut Ui, leaving: &Leaving) -> bool {
        let ctx = &ui.ctx().clone();
        ui.label(style::heading(&format!("Save your changes to {}?", self.session.document.stem())));
        let Some(answer) = answer(ui, ["Save changes", "Discard"], true) else { return false };
        match answer {
            Some(0) => self.save(Some(leaving.clone()), ctx),
            Some(_) => self.go(leaving.clone(), ctx),
            None => {}
        }
        true
    }

    fn closing(&mut self, ui: &mut Ui) -> bool {
        if self.exporting.is_none() {
            // A failed export's message must be seen.
            if !matches!(self.session.message, Some(Message::Refused(_))) {
                self.go(Leaving::Close, &ui.ctx().clone());
            }
            return true;
        }
        ui.label(style::heading("The window will close when the export is finished"));
        let answer = answer(ui, ["Stop it and close"], true);
        if answer.flatten().is_some() {
            self.exporting = None;
            self.go(Leaving::Close, &ui.ctx().clone());
        }
        answer.is_some()
    }

    fn open(&mut self, ui: &mut Ui, path: &mut String) -> bool {
        ui.label(style::heading("Open a recipe, or an image that carries one"));
        let is_entered = self.path_row(ui, path, false);
        let Some(answer) = is_entered.then_some(Some(0)).or(answer(ui, ["Open"], !path.is_empty())) else {
            return false;
        };
        answer.into_iter().for_each(|_| self.leave(Leaving::Open(Paths::typed(&*path)), &ui.ctx().clone()));
        true
    }

    fn save_as(&mut self, ui: &mut Ui, path: &mut String, then: &Option<Leaving>) -> bool {
        ui.label(style::heading("Save the recipe"));
        let is_entered = self.path_row(ui, path, true);
        let Some(answer) = is_entered.then_some(Some(0)).or(answer(ui, ["Save recipe"], !path.is_empty())) else {
            return false;
        };
        // Without it, the name could be taken for a bundled recipe's or an image's.
        let ending = if path.to_lowercase().ends_with(".toml") { "" } else { ".toml" };
        answer.into_iter().for_each(|_| {
            self.save_to(Paths::typed(format!("{path}{ending}")), false, then.clone(), &ui.ctx().clone())
        });
        true
    }

    fn overwrite(&mut self, ui: &mut Ui, path: &Path, then: &Option<Leaving>) -> bool {
        let is_own = self.session.document.path() == Some(path);
        ui.label(style::heading(if is_own { "The file has a newer edit" } else { "That file exists" }));
        ui.label(format!("Saving would replace what is now in {}.", path.display()));
        let Some(answer) = answer(ui, ["Save elsewhere…", "Overwrite"], true) else { return false };
        match answer {
            Some(0) => self.ask_for_name(then.clone()),
            Some(_) => self.save_to(path.into(), true, then.clone(), &ui.ctx().clone()),
            None => {}
        }
        true
    }

    /// A path can always be typed, since not every desktop has a file dialog. Returns whether Enter was pressed.
    pub(super) fn path_row(&mut self, ui: &mut Ui, path: &mut String, is_to_write: bool) -> bool {
        if let Some(picked) = self.browsing.as_ref().and_then(Job::take) {
            self.browsing = None;
            picked.into_iter().for_each(|picked| *path = picked.display().to_string());
        }
        let full = std::path::absolute(Paths::typed(if path.is_empty() { "_" } else { &**path })).unwrap_or_default();
        let folder = full.parent().unwrap_or(&full);
        let row = ui.horizontal(|ui| {
            let edit = ui
                .add(egui::TextEdit::singleline(path).desired_width(ui.available_width() - 80.0))
                .accessible_name("file");
            let is_entered = edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if ui.memory(|memory| memory.focused().is_none()) && !is_entered && !ui.ctx().any_popup_open() {
                edit.request_focus();
            }
            if ui.add_enabled(self.browsing.is_none(), egui::Button::new("Browse…")).clicked() {
                let dialog = rfd::AsyncFileDialog::new().set_directory(folder);
                // macOS starts a dialog only from the main thread. Any thread can wait for it.
                let picking: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = if is_to_write {
                    Box::pin(dialog.set_file_name(full.file_name().unwrap_or_default().to_string_lossy()).save_file())
                } else {
                    Box::pin(dialog.pick_file())
                };
                self.browsing =
                    Some(Job::once(ui.ctx(), || pollster::block_on(picking).map(|file| file.path().into())));
            }
            is_entered
        });
        ui.add(egui::Label::new(egui::RichText::new(format!("in {}", folder.display())).weak()).truncate());
        row.inner && !path.is_empty()
    }
}

/// A row of buttons and Cancel. `Some(None)` is Cancel.
pub fn answer<const N: usize>(ui: &mut Ui, choices: [&str; N], is_enabled: bool) -> Option<Option<usize>> {
    ui.add_space(4.0);
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(12.0, 4.0);
        let (primary, button) = (style::palette(ui).primary, |n: usize| egui::Button::new(choices[n]));
        let button = |n: usize| if n == 0 { button(n).fill(primary) } else { button(n) };
        let chosen = (0..N).filter(|&n| ui.add_enabled(is_enabled, button(n)).clicked()).last();
        ui.button("Cancel").clicked().then_some(None).or(chosen.map(Some))
    });
    row.inner
}

fn keys(ui: &mut Ui) -> bool {
    ui.label(style::heading("Keys"));
    let keys =
        KEYS.map(|(_, modifiers, key, help)| (ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)), help));
    let height = ui.ctx().content_rect().height() - 120.0;
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
        ui,
        |ui| {
            egui::Grid::new("keys").min_row_height(16.0).spacing([24.0, 3.0]).show(ui, |ui| {
                for (key, help) in POINTER.map(|(gesture, help)| (gesture.into(), help)).into_iter().chain(keys) {
                    ui.colored_label(style::palette(ui).accent, key);
                    ui.label(help);
                    ui.end_row();
                }
            });
        },
    );
    ui.button("Close").clicked()
}
