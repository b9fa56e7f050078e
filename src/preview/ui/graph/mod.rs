//! The node editor. `board` has the cards' shapes, `arrange` their places, and `paint` their looks. `pointer` and `menus` turn
//! what the user does into the edits of `recipe/editing/`.

mod arrange;
mod board;
mod menus;
mod paint;
mod pointer;

use std::path::Path;
use std::sync::Arc;

use eframe::egui::emath::TSTransform;
use eframe::egui::{self, Pos2, Rect, Response, Sense, StrokeKind, Ui, vec2};

use self::board::{Board, HEADER, WIDTH};
pub use self::menus::map_buttons;
use self::menus::{Menu, Next};
use self::paint::{Brush, Marks};
use self::pointer::Drag;
use super::keys::Action;
use crate::NodeInfo;
use crate::preview::jobs::thumbnails::Thumbnails;
use crate::preview::state::Session;
use crate::recipe::editing::{CardId, Place, Role};

const ZOOMS: [f32; 2] = [0.08, 2.0];
/// Points of scrolling that double the size.
const SCROLL_PER_DOUBLING: f32 = 240.0;

pub struct Graph {
    board: Option<Board>,
    /// From the graph's units to points from its middle. With none, it is to fit the cards.
    camera: Option<TSTransform>,
    /// Where on the screen it last was.
    pub rect: Rect,
    drag: Option<Drag>,
    /// With where it is on the screen.
    menu: Option<(Menu, Pos2)>,
    pub thumbnails: Thumbnails,
}

impl Default for Graph {
    fn default() -> Self {
        Self { board: None, camera: None, rect: Rect::ZERO, drag: None, menu: None, thumbnails: Thumbnails::default() }
    }
}

impl Graph {
    fn to_screen(&self) -> TSTransform {
        TSTransform::from_translation(self.rect.center().to_vec2()) * self.camera.unwrap_or_default()
    }

    /// The pointer if it is over the graph, and otherwise the middle.
    fn spot(&self, ctx: &egui::Context) -> Pos2 {
        ctx.pointer_latest_pos()
            .filter(|at| self.rect.contains(*at))
            .unwrap_or(self.rect.center() - vec2(WIDTH, WIDTH) / 2.0)
    }

    fn place_at(&self, on_screen: Pos2) -> Place {
        (self.to_screen().inverse() * on_screen).into()
    }

    pub fn has_menu(&self) -> bool {
        self.menu.is_some()
    }

    pub fn close_menu(&mut self) {
        self.menu = None;
    }

    pub fn fit(&mut self) {
        self.camera = None;
    }

    /// Pans as little as brings some cards into sight.
    fn reveal(&mut self, cards: Rect) {
        let (cards, room) = (self.to_screen() * cards, self.rect.shrink(12.0));
        if let Some(camera) = self.camera.as_mut().filter(|_| cards.is_finite()) {
            camera.translation += (room.max - cards.max).min(egui::Vec2::ZERO).max(room.min - cards.min);
        }
    }

    pub fn tidy(&mut self, session: &mut Session) {
        session.rewrite(|sketch| Ok(sketch.outline.tidy()));
        (self.board, self.camera) = (None, None);
    }

    pub fn ask_to_add(&mut self, ctx: &egui::Context) {
        let at = self.spot(ctx);
        self.menu = Some((Menu::Add { search: String::new(), chosen: 0, place: self.place_at(at), from: None }, at));
    }

    pub fn ask_to_rename(&mut self, id: &CardId) {
        let tile = self.board.as_ref().and_then(|board| board.tile(id));
        self.menu = tile
            .map(|tile| (Menu::Rename(id.clone(), String::new()), self.rect.clamp(self.to_screen() * tile.rect.min)));
    }

    /// The selection as TOML, and its top left corner.
    pub fn copy(&self, session: &Session) -> (String, Pos2) {
        let corner = |id: &CardId| Some(self.board.as_ref()?.tile(id)?.rect.min);
        let cards: Vec<_> = session.selection.iter().map(|id| (id.clone(), corner(id).map(Into::into))).collect();
        (
            session.sketch().copy(&cards),
            session.selection.iter().filter_map(corner).reduce(Pos2::min).unwrap_or_default(),
        )
    }

    pub fn duplicate(&self, session: &mut Session) {
        let (text, corner) = self.copy(session);
        session.add(|sketch| sketch.paste(&text, (corner + vec2(HEADER, 2.0 * HEADER)).into()));
    }

    pub fn paste(&self, text: &str, session: &mut Session, ctx: &egui::Context) {
        let text = crate::recipe::editing::plain_text(text);
        session.add(|sketch| sketch.paste(&text, self.place_at(self.spot(ctx))));
    }

    pub fn add_image(&self, file: &Path, session: &mut Session, ctx: &egui::Context) {
        let (stem, at) = (file.file_stem().unwrap_or_default().to_string_lossy(), self.place_at(self.spot(ctx)));
        session.add(|sketch| {
            let keys = [("file", sketch.path_to(file).into())];
            let (text, id) = sketch.outline.add_node(NodeInfo::named("image"), &stem, &keys, Some(at));
            Ok((text, vec![id]))
        });
    }

    /// Returns what the user asked for that is not the graph's own to do.
    pub fn ui(&mut self, ui: &mut Ui, session: &mut Session) -> Option<Action> {
        let (old, rect) = (self.rect, ui.available_rect_before_wrap());
        if self.board.as_ref().is_some_and(|board| rect != old && self.camera == Some(fitting(board.bounds(), old))) {
            self.fit();
        }
        self.rect = rect;
        let mut board = match self.board.take() {
            Some(board) if Arc::ptr_eq(&board.sketch, session.sketch()) => board,
            last => {
                let old = last.as_ref().map(|last| Arc::clone(&last.sketch));
                let board = Board::new(session.sketch(), last);
                if let Some(old) = old.filter(|old| old.outline.cards.len() < board.tiles.len()) {
                    let added = board.tiles.iter().filter(|tile| old.outline.card(&tile.id).is_none());
                    self.reveal(added.fold(Rect::NOTHING, |all, tile| all.union(tile.rect)));
                }
                board
            }
        };
        if self.camera.is_none() {
            self.camera = Some(fitting(board.bounds(), self.rect));
        }
        let response = ui.allocate_rect(self.rect, Sense::click_and_drag()).accessible_name("graph");
        let mut next = self.steer(ui, &response, &board, session);
        self.paint(ui, &mut board, session, &mut next);
        let in_sight = self.to_screen().inverse() * self.rect;
        let in_sight = board.tiles.iter().filter(|tile| tile.id.role != Role::Knob && tile.rect.intersects(in_sight));
        self.thumbnails.update(
            session.sketch(),
            &session.document.draft().view,
            in_sight.map(|tile| &tile.id),
            ui.ctx(),
        );

        if let (Next::Stay, Some((menu, at))) = (&next, &mut self.menu) {
            next = menu.show(ui, *at, self.rect, session);
        }
        if !Arc::ptr_eq(&board.sketch, session.sketch()) || !matches!(next, Next::Stay) {
            ui.ctx().request_repaint();
        }
        self.board = Some(board);
        match next {
            Next::Stay => {}
            Next::Close => self.menu = None,
            Next::Menu(menu) => self.menu = Some((menu, self.spot(ui.ctx()))),
            Next::Act(action) => {
                self.menu = None;
                return Some(action);
            }
        }
        None
    }

    fn steer(&mut self, ui: &Ui, response: &Response, board: &Board, session: &mut Session) -> Next {
        let (to_graph, camera) = (self.to_screen().inverse(), self.camera.get_or_insert_default());
        let (reach, pointer) = ((9.0 / camera.scaling).min(14.0), ui.ctx().pointer_latest_pos().unwrap_or_default());
        if ui.rect_contains_pointer(self.rect) {
            let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta()));
            let zoom = (camera.scaling * (scroll / SCROLL_PER_DOUBLING).exp2() * pinch).clamp(ZOOMS[0], ZOOMS[1]);
            camera.translation -= (to_graph * pointer).to_vec2() * (zoom - camera.scaling);
            camera.scaling = zoom;
        }
        if let (true, Some(pressed)) = (response.drag_started(), ui.input(|input| input.pointer.press_origin())) {
            let (at, hit) = (to_graph * pressed, board.hit(to_graph * pressed, reach, false));
            (self.drag, self.menu) = (Some(Drag::start(board, hit, at, ui, response, session)), None);
        }
        if let Some(Drag::Pan) = self.drag {
            camera.translation += response.drag_delta();
        }
        if let Some(drag) = self.drag.take_if(|_| !response.dragged()).filter(|_| response.drag_stopped()) {
            return drag.end(board, board.hit(to_graph * pointer, reach, true), to_graph * pointer, session);
        }
        if response.secondary_clicked() || response.double_clicked() {
            return Next::Act(Action::AddNode);
        }
        if response.clicked() && self.menu.is_none() {
            session.select(Vec::new());
            ui.ctx().request_repaint();
        }
        Next::Stay
    }

    /// Draws it, and takes the clicks on its cards.
    fn paint(&self, ui: &Ui, board: &mut Board, session: &mut Session, next: &mut Next) {
        let (to_screen, pointer) = (self.to_screen(), ui.ctx().pointer_latest_pos().unwrap_or_default());
        let (brush, sketch) = (Brush::new(ui, self.rect, to_screen), Arc::clone(&board.sketch));
        let mut is_selected = vec![false; board.tiles.len()];
        let selected: Vec<_> = session.selection.iter().filter_map(|id| sketch.outline.index(id)).collect();
        selected.iter().for_each(|&n| is_selected[n] = true);
        // Cards move only here while they are dragged, and in the text once they are let go.
        let (rests, shift) = (
            Vec::from_iter(selected.iter().map(|&n| board.tiles[n].rect)),
            self.drag.as_ref().map(|drag| drag.shift(to_screen.inverse() * pointer)),
        );
        selected.iter().for_each(|&n| board.tiles[n].rect = board.tiles[n].rect.translate(shift.unwrap_or_default()));

        let lifted = if let Some(Drag::From { lifted, .. }) = &self.drag { lifted.as_ref() } else { None };
        for wire in &board.wires {
            let [from, to] = [wire.from.0, wire.to.0].map(|n| &board.tiles[n]);
            let (color, width) = match from.id.role {
                _ if lifted == Some(&to.ports[wire.to.1].inlet) => continue,
                _ if is_selected[wire.from.0] || is_selected[wire.to.0] => (brush.palette.accent, 1.8),
                Role::Knob => (brush.palette.wire.gamma_multiply(0.35), 1.0),
                _ => (brush.palette.wire.gamma_multiply(0.8), (1.5 * to_screen.scaling).max(1.0)),
            };
            brush.wire(to_screen * from.outlet_at(wire.from.1), to_screen * to.port_at(wire.to.1), color, width);
        }
        for n in (0..board.tiles.len()).filter(|&n| !is_selected[n]).chain(selected.iter().copied()) {
            let (tile, rect) = (&board.tiles[n], to_screen * board.tiles[n].rect);
            if !rect.expand(8.0).intersects(self.rect) {
                continue;
            }
            let trouble = session.trouble.as_ref().filter(|trouble| trouble.card.as_ref() == Some(&tile.id));
            let fault =
                sketch.problem(&tile.id).map(|problem| &problem.message).or(trouble.map(|it| &it.message)).cloned();
            let marks = Marks {
                is_field: sketch.outline.cards[n].info.is_some_and(NodeInfo::is_field),
                is_selected: is_selected[n],
                is_shown: session.shown() == Some(&tile.id) && !session.look.is_lit,
                is_at_fault: fault.is_some(),
                works: sketch.digest(&tile.id).is_some(),
                picture: self.thumbnails.get(&tile.id),
            };
            brush.card(tile, marks);
            let card = ui.interact(rect.intersect(self.rect), ui.scope_id().with(&tile.id), Sense::CLICK);
            card.widget_info(|| {
                egui::WidgetInfo::labeled(
                    egui::Role::Button,
                    true,
                    format!("{} card {}", tile.id.role.word(), tile.id.name),
                )
            });
            if let Some(asked) = clicked(&card, &tile.id, session) {
                *next = asked;
            }
            if let Some(fault) = fault {
                card.on_hover_text(fault);
            }
        }
        match self.drag {
            Some(Drag::From { anchor, .. }) => brush.wire(to_screen * anchor, pointer, brush.palette.accent, 2.0),
            Some(Drag::To { anchor, .. }) => brush.wire(pointer, to_screen * anchor, brush.palette.accent, 2.0),
            Some(Drag::Box(corner)) => {
                let rect = Rect::from_two_pos(to_screen * corner, pointer);
                brush.painter.rect_stroke(rect, 0, (1.0, brush.palette.accent), StrokeKind::Inside);
            }
            _ => {}
        }
        selected.iter().zip(rests).for_each(|(&n, rect)| board.tiles[n].rect = rect);
    }
}

fn clicked(card: &Response, id: &CardId, session: &mut Session) -> Option<Next> {
    let is_selected = session.selection.contains(id);
    if card.clicked() && card.ctx.input(|input| input.modifiers.shift || input.modifiers.command) {
        session.selection.retain(|own| own != id);
        session.selection.extend((!is_selected).then(|| id.clone()));
    } else if card.clicked() || card.secondary_clicked() && !is_selected {
        session.select(vec![id.clone()]);
    }
    let has_expression =
        || id.role == Role::Map || session.sketch().outline.card(id).is_some_and(|it| it.param("expr").is_some());
    Some(match () {
        () if card.secondary_clicked() => Next::Menu(Menu::Card(id.clone())),
        () if card.double_clicked() && has_expression() => Next::Menu(Menu::Expression(id.clone())),
        () if card.double_clicked() && session.sketch().inner_source(id).is_some() => Next::Act(Action::OpenInner),
        () if card.double_clicked() => Next::Act(Action::Rename),
        () if card.clicked() => Next::Close,
        () => return None,
    })
}

/// The camera that shows all of some cards, at no more than their own size.
fn fitting(cards: Rect, screen: Rect) -> TSTransform {
    if !cards.is_positive() {
        return TSTransform::IDENTITY;
    }
    let zoom = ((screen.size() - vec2(24.0, 24.0)) / cards.size()).min_elem().clamp(ZOOMS[0], 1.0);
    TSTransform::new(-cards.center().to_vec2() * zoom, zoom)
}
