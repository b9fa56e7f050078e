//! What dragging does in the graph: panning, selecting, moving cards, and pulling wires.

use eframe::egui::{PointerButton, Pos2, Rect, Response, Ui, Vec2};

use super::board::{Board, HEADER, Hit, Outlet, PICTURE, ROW};
use super::menus::{Link, Menu, Next};
use crate::preview::state::Session;
use crate::recipe::editing::{CardId, Inlet};

/// Places are in the graph's units.
pub enum Drag {
    Pan,
    /// From this corner.
    Box(Pos2),
    /// The selection, which was taken hold of here.
    Cards(Pos2),
    /// A wire that starts at `anchor`, and may have been pulled out of an inlet.
    From {
        from: (CardId, Outlet),
        anchor: Pos2,
        lifted: Option<Inlet>,
    },
    /// A wire that ends at `anchor`.
    To {
        inlet: Inlet,
        anchor: Pos2,
    },
}

impl Drag {
    pub fn start(
        board: &Board,
        hit: Option<Hit>,
        at: Pos2,
        ui: &Ui,
        response: &Response,
        session: &mut Session,
    ) -> Self {
        let from = |n: usize, row: Option<usize>, lifted| {
            let (tile, outlet) = (&board.tiles[n], row.map_or(Outlet::Own, |row| board.tiles[n].outlets[row].clone()));
            Self::From { from: (tile.id.clone(), outlet), anchor: tile.outlet_at(row), lifted }
        };
        match hit {
            _ if !response.dragged_by(PointerButton::Primary) => Self::Pan,
            None if ui.input(|input| input.modifiers.shift) => Self::Box(at),
            None => Self::Pan,
            Some(Hit::Outlet(n, outlet)) => from(n, board.tiles[n].outlets.iter().position(|own| *own == outlet), None),
            Some(Hit::Port(n, row)) => {
                let inlet = board.tiles[n].ports[row].inlet.clone();
                match board.wires.iter().find(|wire| wire.to == (n, row)) {
                    Some(wire) => from(wire.from.0, wire.from.1, Some(inlet)),
                    None => Self::To { inlet, anchor: board.tiles[n].port_at(row) },
                }
            }
            Some(Hit::Tile(n)) => {
                if !session.selection.contains(&board.tiles[n].id) {
                    session.selection = vec![board.tiles[n].id.clone()];
                }
                Self::Cards(at)
            }
        }
    }

    /// How far the selection has been moved.
    pub fn shift(&self, pointer: Pos2) -> Vec2 {
        if let Self::Cards(start) = self { pointer - *start } else { Vec2::ZERO }
    }

    pub fn end(self, board: &Board, hit: Option<Hit>, at: Pos2, session: &mut Session) -> Next {
        let id = |n: usize| board.tiles[n].id.clone();
        let (from, to, inlet, lifted) = match (self, hit) {
            (Self::From { from, lifted, .. }, Some(Hit::Port(n, row))) => {
                (from, id(n), Some(board.tiles[n].ports[row].inlet.clone()), lifted)
            }
            (Self::From { lifted: Some(inlet), .. }, Some(Hit::Tile(n) | Hit::Outlet(n, _))) if id(n) == inlet.card => {
                return Next::Close;
            }
            (Self::From { from, lifted, .. }, Some(Hit::Tile(n) | Hit::Outlet(n, _))) if id(n) != from.0 => {
                (from, id(n), None, lifted)
            }
            (Self::To { inlet, .. }, Some(Hit::Outlet(n, outlet))) => {
                ((id(n), outlet), inlet.card.clone(), Some(inlet), None)
            }
            (Self::To { inlet, .. }, Some(Hit::Tile(n) | Hit::Port(n, _))) if id(n) != inlet.card => {
                ((id(n), Outlet::Own), inlet.card.clone(), Some(inlet), None)
            }
            (Self::From { from, lifted: None, .. }, None) => {
                // The new node's first port comes where the wire ends.
                let place = [at.x, at.y - HEADER - PICTURE - 1.5 * ROW];
                return Next::Menu(Menu::Add { search: String::new(), chosen: 0, place, from: Some(from) });
            }
            (other, hit) => return other.let_go(board, hit.is_none(), at, session),
        };
        Link { from, to, inlet, lifted }.finish(session)
    }

    /// For any drag that makes no wire.
    fn let_go(self, board: &Board, is_on_nothing: bool, at: Pos2, session: &mut Session) -> Next {
        match &self {
            Self::From { lifted: Some(inlet), .. } if is_on_nothing => {
                _ = session.rewrite(|it| it.outline.disconnect(inlet))
            }
            Self::Box(corner) => {
                let caught = board.tiles.iter().filter(|tile| tile.rect.intersects(Rect::from_two_pos(*corner, at)));
                session.select(caught.map(|tile| tile.id.clone()).collect());
            }
            Self::Cards(_) => {
                let place = |id: &CardId| Some((id.clone(), (board.tile(id)?.rect.min + self.shift(at)).into()));
                let places: Vec<_> = session.selection.iter().filter_map(place).collect();
                session.rewrite(|sketch| Ok(sketch.outline.place(&places)));
            }
            _ => {}
        }
        Next::Close
    }
}
