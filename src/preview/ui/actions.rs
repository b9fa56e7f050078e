//! What a key or a button can do. One table gives the keys, the list of them in the window, and the tooltips.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::App;
use super::dialogs::{Dialog, Leaving};
use crate::preview::state::Message;
use crate::preview::state::camera::Camera;
use crate::recipe::COLORMAPS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Play,
    Shuffle,
    NextMap,
    NextChannel,
    NextColormap,
    Repeat,
    Relief,
    Difference,
    ZoomIn,
    ZoomOut,
    Home,
    Panels,
    Undo,
    Redo,
    Open,
    Reload,
    Save,
    SaveAs,
    Export,
    Copy,
    Keys,
    Quit,
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const KEYS: [(Action, Modifiers, Key, &str); 22] = [
    (Action::Play, PLAIN, Key::Space, "play or pause"),
    (Action::Shuffle, PLAIN, Key::S, "shuffle the seed"),
    (Action::NextMap, PLAIN, Key::M, "show the next map"),
    (Action::NextChannel, PLAIN, Key::C, "show the next channel"),
    (Action::NextColormap, PLAIN, Key::G, "try the next colour map"),
    (Action::Repeat, PLAIN, Key::T, "repeat the picture 3×3, to judge its seams"),
    (Action::Relief, PLAIN, Key::L, "light one channel as a height"),
    (Action::Difference, PLAIN, Key::D, "show the difference from the reference"),
    (Action::ZoomIn, PLAIN, Key::I, "zoom in"),
    (Action::ZoomOut, PLAIN, Key::O, "zoom out"),
    (Action::Home, PLAIN, Key::H, "undo all panning and zooming"),
    (Action::Panels, PLAIN, Key::F, "hide or show the panels"),
    (Action::Undo, CTRL, Key::Z, "undo"),
    (Action::Redo, CTRL_SHIFT, Key::Z, "redo"),
    (Action::Open, CTRL, Key::O, "open a recipe, or an image that carries one"),
    (Action::Reload, PLAIN, Key::F5, "read the file again"),
    (Action::Save, CTRL, Key::S, "save the recipe"),
    (Action::SaveAs, CTRL_SHIFT, Key::S, "save the recipe under another name"),
    (Action::Export, CTRL, Key::E, "export images"),
    (Action::Copy, CTRL, Key::C, "copy the command that renders the canvas"),
    (Action::Keys, PLAIN, Key::F1, "list the keys"),
    (Action::Quit, CTRL, Key::Q, "close the window"),
];

impl Action {
    pub fn pressed(ctx: &egui::Context) -> Vec<Self> {
        let is_typing = ctx.text_edit_focused();
        let of_event = |event: &egui::Event| match *event {
            // The platform turns Ctrl+C into this.
            egui::Event::Copy => Some(Self::Copy),
            egui::Event::Key { key, modifiers, pressed: true, .. } => {
                let row = KEYS.iter().find(|row| row.2 == key && modifiers.matches_exact(row.1));
                row.map(|row| row.0)
            }
            _ => None,
        };
        let is_meant = |action: &Self| !is_typing || matches!(action, Self::Save | Self::Export | Self::Quit);
        let mut actions = Vec::new();
        // They are taken, so that Space does not also press the button that has the focus.
        ctx.input_mut(|input| {
            input.events.retain(|event| of_event(event).filter(is_meant).map(|action| actions.push(action)).is_none())
        });
        actions
    }

    pub fn tooltip(self, ctx: &egui::Context) -> String {
        let (_, modifiers, key, help) = KEYS.into_iter().find(|row| row.0 == self).expect("each action has a key");
        let keys = ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key));
        format!("{}{} ({keys})", help[..1].to_uppercase(), &help[1..])
    }
}

/// Each colour map once.
pub fn colormaps() -> impl Iterator<Item = &'static str> + Clone {
    COLORMAPS.iter().map(|(name, _)| *name).filter(|name| !matches!(*name, "grey" | "gray"))
}

impl App {
    /// A button that acts. With `is_on`, it shows a state too.
    pub(super) fn button(&mut self, ui: &mut egui::Ui, text: &str, action: Action, is_on: Option<bool>) {
        let is_enabled = match action {
            Action::Undo => self.session.document.can_undo(),
            Action::Redo => self.session.document.can_redo(),
            Action::Export => self.exporting.is_none(),
            _ => true,
        };
        let button = is_on.into_iter().fold(egui::Button::new(text), egui::Button::selected);
        if ui.add_enabled(is_enabled, button).on_hover_text(action.tooltip(ui.ctx())).clicked() {
            self.act(action, &ui.ctx().clone());
        }
    }

    pub(super) fn act(&mut self, action: Action, ctx: &egui::Context) {
        let session = &mut self.session;
        let (channels, is_single) = (session.shot().plan.channels(), session.shading().channel.is_some());
        match action {
            Action::Play => session.is_playing ^= true,
            Action::Shuffle => session.shuffle(),
            Action::NextMap => {
                let maps = session.recipe().maps();
                let next = maps.iter().skip_while(|map| map.name != session.map().name).nth(1).unwrap_or(&maps[0]);
                session.show_map(&next.name.clone());
            }
            Action::NextChannel => {
                session.look.channel = Some(session.look.channel.map_or(0, |n| n + 1)).filter(|&n| n < channels);
            }
            Action::NextColormap if is_single => {
                let now = colormaps().position(|name| Some(name) == session.look.colormap.as_deref());
                session.look.colormap = colormaps().nth(now.map_or(0, |n| n + 1)).map(Into::into);
            }
            Action::NextColormap => {
                session.message =
                    Some(Message::Refused("a colour map needs one channel: pick one, or another map".into()));
            }
            Action::Repeat => session.adjust(|session| {
                session.look.repeats ^= true;
                session.camera.fit();
            }),
            Action::Relief => session.toggle_relief(),
            Action::Difference => session.look.shows_difference ^= true,
            Action::ZoomIn | Action::ZoomOut => session.move_camera(|camera, stage| {
                let factor = if action == Action::ZoomIn { 2.0 } else { 0.5 };
                camera.zoom(stage, factor, stage.canvas_px.map(|side| f64::from(side) / 2.0));
            }),
            Action::Home => session.move_camera(|camera, _| {
                let time = camera.view.time;
                *camera = Camera::default();
                camera.view.time = time;
            }),
            Action::Panels => self.shows_panels ^= true,
            Action::Undo => session.adjust(|session| session.document.undo()),
            Action::Redo => session.adjust(|session| session.document.redo()),
            Action::Open => self.dialog = Some(Dialog::Open { path: String::new() }),
            Action::Reload => session.reload(),
            Action::Save => self.save(None, ctx),
            Action::SaveAs => self.ask_for_name(None),
            Action::Export if self.exporting.is_some() => {}
            Action::Export => self.dialog = Some(Dialog::Export(self.new_order())),
            Action::Copy => self.copy(self.session.command(), ctx),
            Action::Keys => self.dialog = Some(Dialog::Keys),
            Action::Quit => self.leave(Leaving::Close, ctx),
        }
        // Whatever was drawn earlier in this frame is now out of date.
        ctx.request_repaint();
    }

    pub(super) fn copy(&mut self, command: crate::Result<String>, ctx: &egui::Context) {
        self.session.message = Some(match command {
            Ok(command) => {
                ctx.copy_text(command.clone());
                Message::Done(format!("Copied: {command}"))
            }
            Err(error) => Message::Refused(error.to_string()),
        });
    }
}
