//! The shapes of a sketch's cards, their ports, and the wires between them, in the graph's own units.

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};

use super::arrange;
use crate::ParamKind;
use crate::recipe::editing::{Card, CardId, Inlet, Role, Sketch, written};

pub const WIDTH: f32 = 124.0;
pub const HEADER: f32 = 22.0;
pub const PICTURE: f32 = 66.0;
pub const ROW: f32 = 16.0;

/// Where a wire starts.
#[derive(Clone, Debug, PartialEq)]
pub enum Outlet {
    Own,
    Output(String),
    /// Any output that has no port of its own. The user is asked which.
    Others,
}

pub struct Port {
    pub inlet: Inlet,
    pub label: String,
}

/// A card on the board.
pub struct Tile {
    pub id: CardId,
    /// A node's type or expression, or a knob's value.
    pub caption: String,
    /// The rows under its picture. Its own outlet is beside its name.
    pub ports: Vec<Port>,
    pub outlets: Vec<Outlet>,
    pub rect: Rect,
}

/// Each end is a tile and a row.
pub struct Wire {
    pub from: (usize, Option<usize>),
    pub to: (usize, usize),
}

pub enum Hit {
    Outlet(usize, Outlet),
    Port(usize, usize),
    Tile(usize),
}

/// Its tiles are in the order of the sketch's cards.
pub struct Board {
    pub sketch: Arc<Sketch>,
    pub tiles: Vec<Tile>,
    pub wires: Vec<Wire>,
    /// Where cards last lay by themselves, so that an edit does not shuffle them.
    homes: HashMap<CardId, Pos2>,
}

fn ports(card: &Card, sketch: &Sketch) -> Vec<Port> {
    let port = |key: &str, reference: Option<&str>, label: String| Port {
        inlet: Inlet { card: card.id.clone(), key: key.into(), reference: reference.map(Into::into) },
        label,
    };
    let is_needed = |key: &&str| {
        card.param(key).map_or(*key == "node", |it| it.default_value().is_none() && *key != "at" || *key == "mask")
    };
    let needed: Vec<_> = card.keys_for(Role::Node).into_iter().filter(is_needed).collect();
    let others = card.keys.iter().map(|key| key.name.as_str()).filter(|key| !needed.contains(key));
    let mut ports = Vec::<Port>::new();
    for name in needed.iter().copied().chain(others) {
        let (first, key) = (ports.len(), card.key(name));
        for (key, used) in key.into_iter().flat_map(|key| key.uses.iter().map(move |used| (key, used))) {
            let text = used.reference.text();
            let is_new = ports[first..].iter().all(|port| port.inlet.reference.as_deref() != Some(text));
            let is_table = card.param(name).is_some_and(|it| matches!(it.kind, ParamKind::Settings | ParamKind::Sites));
            let label = match name {
                _ if is_table => text.into(),
                "expr" | "node" => text.into(),
                _ if key.is_just(used) => name.into(),
                _ => format!("{name}: {text}"),
            };
            ports.extend((is_new && sketch.outline.is_wire(used.name.text())).then(|| port(name, Some(text), label)));
        }
        match ports.len() - first {
            0 if needed.contains(&name) => ports.push(port(name, None, name.into())),
            1.. if name == "expr" => ports.push(port(name, None, "+".into())),
            1 if card.takes_a_list(name) => {
                ports.push(port(name, None, format!("{name} {}", if name == "inputs" { "+" } else { "y" })));
            }
            _ => {}
        }
    }
    ports
}

fn caption(card: &Card) -> String {
    let said = ["default", "expr", "source", "file"].into_iter().find_map(|key| card.get(key)).map(written);
    let said = said.map(|text| Vec::from_iter(text.split_whitespace().take(24)).join(" "));
    said.unwrap_or_else(|| card.get("type").map_or("map".into(), written))
}

impl Tile {
    fn row_middle(&self, row: usize) -> f32 {
        self.rect.top() + HEADER + PICTURE + ROW * (row as f32 + 1.5)
    }

    pub fn port_at(&self, row: usize) -> Pos2 {
        pos2(self.rect.left(), self.row_middle(row))
    }

    pub fn outlet_at(&self, row: Option<usize>) -> Pos2 {
        pos2(self.rect.right(), row.map_or(self.rect.top() + HEADER / 2.0, |row| self.row_middle(row)))
    }
}

impl Board {
    /// Cards that the user has not placed stay where they were on the last board.
    pub fn new(sketch: &Arc<Sketch>, last: Option<Self>) -> Self {
        let (cards, mut wires) = (&sketch.outline.cards, Vec::new());
        let tile = |card: &Card| Tile {
            id: card.id.clone(),
            caption: caption(card),
            ports: ports(card, sketch),
            outlets: Vec::new(),
            rect: Rect::ZERO,
        };
        let mut tiles: Vec<_> = cards.iter().map(tile).collect();
        for to in (0..tiles.len()).flat_map(|n| (0..tiles[n].ports.len()).map(move |row| (n, row))).collect::<Vec<_>>()
        {
            let Some(reference) = tiles[to.0].ports[to.1].inlet.reference.clone() else { continue };
            let (name, word) = reference.split_once('.').unwrap_or((&reference, ""));
            let Some(source) = sketch.outline.source(name) else { continue };
            let is_output = cards[source].id.role == Role::Node && sketch.outputs(name).any(|output| output == word);
            let (outlets, outlet) = (&mut tiles[source].outlets, Outlet::Output(word.into()));
            outlets.extend((is_output && !outlets.contains(&outlet)).then(|| outlet.clone()));
            wires.push(Wire { from: (source, outlets.iter().position(|own| *own == outlet)), to });
        }
        for tile in &mut tiles {
            let has_others = sketch.outputs(&tile.id.name).count() > tile.outlets.len().max(1);
            tile.outlets.extend((tile.id.role == Role::Node && has_others).then_some(Outlet::Others));
            let below = PICTURE + ROW * (1 + tile.ports.len().max(tile.outlets.len())) as f32 + 3.0;
            tile.rect.max = pos2(WIDTH, HEADER + if tile.id.role == Role::Knob { 0.0 } else { below });
        }

        let mut homes = last.map(|last| last.homes_for(&tiles)).unwrap_or_default();
        let sizes: Vec<Vec2> = tiles.iter().map(|tile| tile.rect.size()).collect();
        let links: Vec<_> = wires.iter().map(|wire| [wire.from.0, wire.to.0]).collect();
        let known = |card: &Card| card.place.map(|at| (at.into(), true)).or(homes.get(&card.id).map(|&at| (at, false)));
        let is_map = Vec::from_iter(cards.iter().map(|card| card.id.role == Role::Map));
        let corners = arrange::corners(&sizes, &links, &is_map, &Vec::from_iter(cards.iter().map(known)));
        for ((tile, card), corner) in tiles.iter_mut().zip(cards).zip(corners) {
            tile.rect = tile.rect.translate(corner.to_vec2());
            // One that has given way goes back when it can.
            if card.place.is_none() {
                homes.entry(card.id.clone()).or_insert(corner);
            }
        }
        Self { sketch: Arc::clone(sketch), tiles, wires, homes }
    }

    /// A card that has been renamed keeps its home.
    fn homes_for(mut self, tiles: &[Tile]) -> HashMap<CardId, Pos2> {
        for (old, new) in self.tiles.iter().zip(tiles).filter(|_| self.tiles.len() == tiles.len()) {
            if let (Some(&home), false) = (self.homes.get(&old.id), self.homes.contains_key(&new.id)) {
                self.homes.insert(new.id.clone(), home);
            }
        }
        self.homes
    }

    pub fn tile(&self, id: &CardId) -> Option<&Tile> {
        self.sketch.outline.index(id).map(|n| &self.tiles[n])
    }

    pub fn bounds(&self) -> Rect {
        self.tiles.iter().fold(Rect::NOTHING, |all, tile| all.union(tile.rect))
    }

    /// What is at a place. A port is caught from `reach` away, or with `takes_rows`, from anywhere on its row.
    pub fn hit(&self, at: Pos2, reach: f32, takes_rows: bool) -> Option<Hit> {
        let is_near = |port: Pos2, across: f32| (port.x - at.x).abs() <= across && (port.y - at.y).abs() <= ROW / 2.0;
        let mut near =
            self.tiles.iter().enumerate().rev().filter(|(_, tile)| tile.rect.expand2(vec2(reach, 0.0)).contains(at));
        near.find_map(|(n, tile)| {
            let own = (tile.id.role != Role::Map).then_some((None, &Outlet::Own));
            let mut outlets = own.into_iter().chain((0..).map(Some).zip(&tile.outlets));
            let outlet = outlets.find(|(row, _)| is_near(tile.outlet_at(*row), reach));
            let port =
                (0..tile.ports.len()).find(|&row| is_near(tile.port_at(row), if takes_rows { WIDTH } else { reach }));
            let outlet = outlet.map(|(_, outlet)| Hit::Outlet(n, outlet.clone()));
            outlet.or(port.map(|row| Hit::Port(n, row))).or(tile.rect.contains(at).then_some(Hit::Tile(n)))
        })
    }
}
