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
    Lit,
    Graph,
    AddNode,
    Rename,
    Duplicate,
    Delete,
    OpenInner,
    New,
    Library,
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

pub const KEYS: [(Action, Modifiers, Key, &str); 31] = [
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
    (Action::Lit, PLAIN, Key::V, "show the maps together, lit"),
    (Action::Graph, PLAIN, Key::N, "hide or show the graph"),
    (Action::AddNode, PLAIN, Key::A, "add a node"),
    (Action::Rename, PLAIN, Key::F2, "rename the selected card"),
    (Action::Duplicate, CTRL, Key::D, "duplicate the selection"),
    (Action::Delete, PLAIN, Key::Delete, "delete the selection"),
    (Action::OpenInner, PLAIN, Key::E, "open the recipe that the selected node uses"),
    (Action::New, CTRL, Key::N, "start an empty graph"),
    (Action::Library, PLAIN, Key::B, "pick from the library"),
    (Action::Undo, CTRL, Key::Z, "undo"),
    (Action::Redo, CTRL_SHIFT, Key::Z, "redo"),
    (Action::Open, CTRL, Key::O, "open a recipe, or an image that carries one"),
    (Action::Reload, PLAIN, Key::F5, "read the file again"),
    (Action::Save, CTRL, Key::S, "save the recipe"),
    (Action::SaveAs, CTRL_SHIFT, Key::S, "save the recipe under another name"),
    (Action::Export, CTRL, Key::E, "export images"),
    (Action::Copy, CTRL, Key::C, "copy the selection or, with none, the command that renders the canvas"),
    (Action::Keys, PLAIN, Key::F1, "list the keys"),
    (Action::Quit, CTRL, Key::Q, "close the window"),
];

impl Action {
    pub fn pressed(ctx: &egui::Context) -> Vec<Self> {
        let is_typing = ctx.text_edit_focused();
        let of_event = |event: &egui::Event| match *event {
            // The platform turns Ctrl+C into this.
            egui::Event::Copy => Some(Self::Copy),
            // A Mac's delete key.
            egui::Event::Key { key: Key::Backspace, pressed: true, .. } => Some(Self::Delete),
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

    fn row(self) -> (Self, Modifiers, Key, &'static str) {
        KEYS.into_iter().find(|row| row.0 == self).expect("each action has a key")
    }

    pub fn keys(self, ctx: &egui::Context) -> String {
        ctx.format_shortcut(&KeyboardShortcut::new(self.row().1, self.row().2))
    }

    pub fn tooltip(self, ctx: &egui::Context) -> String {
        let help = self.row().3;
        format!("{}{} ({})", help[..1].to_uppercase(), &help[1..], self.keys(ctx))
    }
}
