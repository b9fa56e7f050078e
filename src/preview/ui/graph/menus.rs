//! What pops up over the graph: the nodes to add, a card's menu, and the questions that finish a wire.

use eframe::egui::{self, Button, Key, Modifiers, Pos2, Rect, RichText, TextEdit, Ui, pos2};

use super::board::Outlet;
use crate::preview::state::Session;
use crate::preview::ui::expression::Expression;
use crate::preview::ui::keys::Action;
use crate::recipe::editing::{CardId, Inlet, Place, Role, Sketch, written};
use crate::recipe::{BUILT_IN_PREFIX, BUNDLED};
use crate::{NodeInfo, node_types};

/// The names that materials and the lit view know.
const USUAL_MAPS: [&str; 7] = ["color", "height", "normal", "roughness", "metalness", "occlusion", "emission"];

/// A wire whose two cards are known.
#[derive(Clone)]
pub struct Link {
    pub from: (CardId, Outlet),
    pub to: CardId,
    pub inlet: Option<Inlet>,
    /// Where it was plugged in before.
    pub lifted: Option<Inlet>,
}

pub enum Menu {
    /// `from` is a wire that the new node is to take.
    Add {
        search: String,
        chosen: usize,
        place: Place,
        from: Option<(CardId, Outlet)>,
    },
    Card(CardId),
    Link(Box<Link>),
    Rename(CardId, String),
    Expression(CardId),
}

/// What a menu leads to.
pub enum Next {
    Stay,
    Close,
    Menu(Menu),
    Act(Action),
}

impl Link {
    /// Makes the wire, or gives the menu that must be answered first.
    pub fn finish(mut self, session: &mut Session) -> Next {
        let keys =
            session.sketch().outline.card(&self.to).map(|card| card.keys_for(self.from.0.role)).unwrap_or_default();
        if let (None, [key] | [key @ "node", ..]) = (&self.inlet, &keys[..]) {
            self.inlet = Some(Inlet { card: self.to.clone(), key: (*key).into(), reference: None });
        }
        let (reference, inlet) = match (&self.from, &self.inlet) {
            (_, None) if keys.is_empty() => return Next::Close,
            ((_, Outlet::Others), _) | (_, None) => return Next::Menu(Menu::Link(self.into())),
            ((from, Outlet::Own), Some(inlet)) => (from.name.clone(), inlet),
            ((from, Outlet::Output(output)), Some(inlet)) => (format!("{}.{output}", from.name), inlet),
        };
        session.rewrite(|sketch| match &self.lifted {
            Some(lifted) if lifted == inlet => Ok(sketch.text().into()),
            Some(lifted) => sketch.with_text(sketch.outline.disconnect(lifted)?)?.connect(&reference, inlet),
            None => sketch.connect(&reference, inlet),
        });
        Next::Close
    }

    fn ask(&mut self, ui: &mut Ui, session: &mut Session) -> Next {
        let (sketch, (from, outlet)) = (session.sketch().clone(), &mut self.from);
        let pick = |ui: &mut Ui, question: String, words: Vec<&str>| {
            ui.weak(question);
            let list = egui::ScrollArea::vertical().max_height(320.0);
            list.show(ui, |ui| words.into_iter().filter(|word| ui.button(*word).clicked()).last().map(String::from))
                .inner
        };
        if *outlet == Outlet::Others {
            let outputs = sketch.outputs(&from.name).collect();
            let Some(output) = pick(ui, format!("Which output of {}?", from.name), outputs) else { return Next::Stay };
            *outlet = Outlet::Output(output);
        } else {
            let keys = sketch.outline.card(&self.to).map(|card| card.keys_for(from.role)).unwrap_or_default();
            let Some(key) = pick(ui, format!("Into which key of {}?", self.to.name), keys) else { return Next::Stay };
            self.inlet = Some(Inlet { card: self.to.clone(), key, reference: None });
        }
        self.clone().finish(session)
    }
}

/// A line of the menu of things to add.
#[derive(Clone, Copy)]
enum Addition {
    Node(&'static NodeInfo),
    Knob,
    /// A bundled recipe's name and group.
    Recipe(&'static str, &'static str),
}

impl Addition {
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Node(info) => [info.name, info.summary],
            Self::Knob => ["knob", "a number that the recipe offers to be set"],
            Self::Recipe(name, group) => [name, group],
        }
    }

    fn matching(search: &str) -> Vec<Self> {
        let (search, nodes) = (search.trim().to_lowercase(), node_types().iter().map(Self::Node));
        let all = nodes.chain([Self::Knob]).chain(BUNDLED.iter().map(|recipe| Self::Recipe(recipe.name, recipe.group)));
        let rank = |it: &Self| {
            let [name, help] = it.words();
            let has_key = matches!(it, Self::Node(info) if info.params.iter().any(|param| param.name == search));
            let in_name = [name == search, name.starts_with(&search), name.contains(&search)];
            in_name.into_iter().chain([help.to_lowercase().contains(&search), has_key]).position(|is_so| is_so)
        };
        let mut found: Vec<_> = all.filter(|it| rank(it).is_some()).collect();
        found.sort_by_key(rank);
        found
    }

    fn to(self, sketch: &Sketch, place: Place) -> (String, CardId) {
        match self {
            Self::Node(info) => sketch.outline.add_node(info, info.name, &[], Some(place)),
            Self::Knob => sketch.outline.add_knob(Some(place)),
            Self::Recipe(name, _) => {
                let source = [("source", format!("{BUILT_IN_PREFIX}{name}").into())];
                sketch.outline.add_node(NodeInfo::named("recipe"), name, &source, Some(place))
            }
        }
    }
}

/// A box that has the keyboard. Returns whether Enter was pressed.
fn prompt(ui: &mut Ui, text: &mut String, hint: &'static str) -> bool {
    let is_entered = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
    let edit = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY)).accessible_name(hint);
    if !edit.has_focus() {
        edit.request_focus();
    }
    is_entered
}

fn search(ui: &mut Ui, text: &mut String, chosen: &mut usize) -> Option<Addition> {
    let [up, down] =
        [Key::ArrowUp, Key::ArrowDown].map(|key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key)));
    let before = text.clone();
    let (is_entered, found) = (prompt(ui, text, "Search for a node"), Addition::matching(text));
    *chosen = if *text == before { (*chosen + down).saturating_sub(up).min(found.len().saturating_sub(1)) } else { 0 };
    let mut picked = found.get(*chosen).copied().filter(|_| is_entered);
    egui::ScrollArea::vertical().max_height(300.0).min_scrolled_height(300.0).auto_shrink(false).show(ui, |ui| {
        for (n, &addition) in found.iter().enumerate() {
            let [name, help] = addition.words();
            let help = if let Addition::Recipe(..) = addition {
                format!("· a bundled recipe: {}", help.to_lowercase())
            } else {
                format!("· {help}")
            };
            let help = egui::AtomExt::atom_shrink(
                if n == *chosen { RichText::new(help) } else { RichText::new(help).weak() },
                true,
            );
            let row = ui
                .add(Button::selectable(n == *chosen, (name, help)).truncate())
                .accessible_name(format!("add {name}"));
            if n == *chosen && (up + down > 0 || *text != before) {
                row.scroll_to_me(None);
            }
            picked = picked.or(row.clicked().then_some(addition));
        }
    });
    picked
}

/// The buttons that make a node a map. Returns whether one was pressed.
pub fn map_buttons(ui: &mut Ui, session: &mut Session, node: &str) -> bool {
    let own = Some(node).filter(|name| !USUAL_MAPS.contains(name));
    let is_pressed = |name: &&str| ui.button(*name).accessible_name(format!("as map {name}")).clicked();
    let Some(name) = USUAL_MAPS.into_iter().chain(own).filter(is_pressed).last() else { return false };
    session.rewrite(|sketch| Ok(sketch.outline.make_map(name, node).0));
    true
}

fn card_menu(ui: &mut Ui, session: &mut Session, id: &CardId) -> Next {
    let opens = session.sketch().inner_source(id).map(|_| ("Open its recipe", Action::OpenInner));
    let items = [
        ("Rename", Action::Rename),
        ("Duplicate", Action::Duplicate),
        ("Copy", Action::Copy),
        ("Delete", Action::Delete),
    ];
    let is_pressed =
        |(text, action): &(&str, Action)| ui.add(Button::new(*text).shortcut_text(action.keys(ui.ctx()))).clicked();
    let action = opens.into_iter().chain(items).filter(is_pressed).last();
    if id.role == Role::Node {
        ui.separator();
        ui.weak("Make it the map");
        if map_buttons(ui, session, &id.name) {
            return Next::Close;
        }
    }
    action.map_or(Next::Stay, |(_, action)| Next::Act(action))
}

impl Menu {
    pub fn show(&mut self, ui: &Ui, at: Pos2, graph: Rect, session: &mut Session) -> Next {
        let (mut is_open, kind) = (true, std::mem::discriminant(self));
        let width = if matches!(self, Self::Add { .. } | Self::Expression(_)) { 380.0 } else { 170.0 };
        let at = pos2(at.x.min(graph.right() - width - 16.0).max(graph.left()), at.y);
        let popup = egui::Popup::new(ui.scope_id().with(("menu", kind)), ui.ctx().clone(), at, ui.layer_id())
            .open_bool(&mut is_open)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .layout(egui::Layout::top_down_justified(egui::Align::Min))
            .style(egui::containers::menu::menu_style);
        let next = popup.show(|ui| {
            ui.set_width(width);
            self.contents(ui, session)
        });
        match next.map(|next| next.inner) {
            Some(Next::Stay) | None if !is_open => Next::Close,
            next => next.unwrap_or(Next::Stay),
        }
    }

    fn contents(&mut self, ui: &mut Ui, session: &mut Session) -> Next {
        match self {
            Self::Card(id) => card_menu(ui, session, id),
            Self::Link(link) => link.ask(ui, session),
            Self::Rename(id, name) => {
                let is_done = prompt(ui, name, "New name") && (name.is_empty() || session.rename(id, name.trim()));
                if is_done { Next::Close } else { Next::Stay }
            }
            Self::Expression(id) => {
                let (sketch, key) = (session.sketch().clone(), if id.role == Role::Map { "node" } else { "expr" });
                let before = sketch.outline.card(id).and_then(|card| card.get(key)).map(written).unwrap_or_default();
                let editor = Expression { sketch: &sketch, card: id, key, wants_focus: true };
                let typed = editor.show(ui, "expression", &before);
                if let Some(problem) = sketch.problem(id) {
                    ui.colored_label(ui.visuals().error_fg_color, &problem.message);
                }
                if let Some(text) = typed {
                    session.set(id, &[(key.into(), text)]);
                }
                let is_done = ui.input(|input| input.key_pressed(Key::Enter)) && session.sketch().problem(id).is_none();
                if is_done { Next::Close } else { Next::Stay }
            }
            Self::Add { search: text, chosen, place, from } => {
                let Some(addition) = search(ui, text, chosen) else { return Next::Stay };
                let is_added = session.add(|sketch| Ok(addition.to(sketch, *place)).map(|(text, id)| (text, vec![id])));
                let (Some(from), Some(to), true) = (from.take(), session.selection.first().cloned(), is_added) else {
                    return Next::Close;
                };
                let key =
                    session.sketch().outline.card(&to).and_then(|card| card.keys_for(Role::Node).first().copied());
                let inlet = key.filter(|_| from.0.role == Role::Node).map(|key| Inlet {
                    card: to.clone(),
                    key: key.into(),
                    reference: None,
                });
                Link { from, to, inlet, lifted: None }.finish(session)
            }
        }
    }
}
