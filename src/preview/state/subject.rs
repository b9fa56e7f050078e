//! Which card the canvas shows.

use crate::error::Result;
use crate::recipe::editing::{CardId, Role, Sketch};
use crate::{Map, Recipe};

/// A card, as a map that can be planned.
#[derive(Clone, Debug)]
pub struct Subject {
    /// `None` while there has been nothing to show.
    pub card: Option<CardId>,
    /// The sketch's.
    source: Recipe,
    /// The same with a map added for a node.
    pub recipe: Recipe,
    map: String,
}

/// Whether it is in the graph, and whether it works. A node's output counts as the node.
fn state_of(sketch: &Sketch, id: &CardId) -> (bool, bool) {
    let is_implied = id.role == Role::Map && sketch.maps().iter().any(|map| map.name == id.name);
    let id = id.role.named(id.name.split('.').next().unwrap_or_default());
    (is_implied || sketch.outline.card(&id).is_some(), is_implied || sketch.digest(&id).is_some())
}

impl Subject {
    pub fn blank() -> Self {
        let recipe = Sketch::empty().recipe;
        Self { card: None, source: recipe.clone(), map: recipe.maps()[0].name.clone(), recipe }
    }

    /// The card that is asked for, if that is still there; or the first map; or, with no map, the last node.
    pub fn wanted(sketch: &Sketch, asked: Option<&CardId>) -> Option<CardId> {
        let cards = sketch.outline.cards.iter().map(|card| &card.id);
        let first_map = cards.clone().find(|id| id.role == Role::Map).cloned();
        let implied = || sketch.maps().first().map(|map| Role::Map.named(&map.name));
        let last_node =
            || cards.clone().rfind(|id| id.role == Role::Node).filter(|_| sketch.problems.is_empty()).cloned();
        asked.filter(|id| state_of(sketch, id).0).cloned().or(first_map).or_else(implied).or_else(last_node)
    }

    /// The subject for that card now, unless it does not work.
    pub fn next(&self, sketch: &Sketch, card: CardId) -> Result<Option<Self>> {
        if self.card.as_ref() == Some(&card) && std::ptr::eq(self.source.contents(), sketch.recipe.contents()) {
            return Ok(Some(self.clone()));
        }
        let shown = state_of(sketch, &card).1.then(|| sketch.showing(&card)).transpose()?;
        Ok(shown.map(|(recipe, map)| Self { card: Some(card), source: sketch.recipe.clone(), recipe, map }))
    }

    pub fn map(&self) -> &Map {
        self.recipe.map(&self.map).expect("it was made with that map")
    }

    /// Whether it is a node that is no map of the recipe.
    pub fn is_added(&self) -> bool {
        !std::ptr::eq(self.source.contents(), self.recipe.contents())
    }
}
