//! What a key or a button can do. One table gives the keys, the list of them in the window, and the tooltips.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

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
