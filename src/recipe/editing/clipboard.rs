//! Copying cards as TOML text, and pasting such a text.

use std::collections::HashMap;

use super::edits::{Place, fresh_name, set_place};
use super::outline::{Card, CardId, Outline, Role};
use super::tables::Tables;
use crate::error::{Result, refuse};
use crate::recipe::Recipe;

impl Outline {
    /// These cards, with the knobs that they use, so that they work in another recipe too.
    pub fn copy(&self, cards: &[(CardId, Option<Place>)]) -> String {
        let chosen: HashMap<_, _> = cards.iter().filter_map(|(id, place)| Some((self.index(id)?, *place))).collect();
        let is_knob = |n: &usize| self.cards[*n].id.role == Role::Knob;
        let knobs: Vec<_> = chosen.keys().flat_map(|&n| self.sources(&self.cards[n])).filter(is_knob).collect();
        let (mut own, mut copy) = (Tables::of(self.text()), Tables::of(""));
        for (n, Card { id, .. }) in self.cards.iter().enumerate() {
            if let Some((key, item)) = own.card(id).filter(|_| chosen.contains_key(&n) || knobs.contains(&n)) {
                copy.put_card(id.role, &key, Some(item));
                set_place(&mut copy, id, chosen.get(&n).copied().flatten());
            }
        }
        copy.text().trim_start().into()
    }

    /// Adds the cards of a copy, or of a whole recipe, and returns them too. Those whose names are taken get others. Any that have
    /// places keep them, moved so that the top left is `at`.
    pub fn paste(&self, text: &str, at: Place) -> Result<(String, Vec<CardId>)> {
        // An older version's nodes have other defaults.
        let text = text.parse::<Recipe>().map_or(text.into(), |recipe| recipe.to_string());
        let Some(copy) = Self::new(&text).ok().filter(|copy| !copy.cards.is_empty()) else {
            refuse!("there are no nodes to paste: copy some, or TOML such as [nodes.ground] with its keys");
        };
        let is_here = |card: &&Card| {
            let is_same = self.card(&card.id).is_some_and(|own| own.meaning() == card.meaning());
            card.id.role == Role::Knob && card.place.is_none() && is_same
        };
        let (mut names, mut cards) = (HashMap::new(), Vec::new());
        let own = [Role::Node, Role::Map].map(|role| self.taken_names(role));
        let mut theirs = [Role::Node, Role::Map].map(|role| copy.taken_names(role));
        for Card { id, place, .. } in copy.cards.iter().filter(|card| !is_here(card)) {
            let (side, key) = (usize::from(id.role == Role::Map), |name: &str| Self::counts_as(id.role, name));
            // A node that is used and missing is mended by one of that name.
            let is_free = id.role != Role::Map && self.source(&id.name).is_none() && self.is_wire(&id.name);
            if own[side].contains(&key(&id.name)) && !is_free {
                let new = fresh_name(&id.name, |name| [&own, &theirs].iter().any(|it| it[side].contains(&key(name))));
                theirs[side].insert(key(&new));
                names.insert(id.clone(), new);
            }
            cards.push((id.role.named(names.get(id).unwrap_or(&id.name)), *place));
        }
        let mut renamed = Tables::of(&copy.rename_all(&names)?);
        let least = |axis: usize| cards.iter().filter_map(|(_, place)| Some((*place)?[axis])).fold(f32::MAX, f32::min);
        let corner = [least(0), least(1)];
        let text = self.edited(|tables| {
            for (id, place) in &cards {
                let Some((key, mut item)) = renamed.card(id) else { continue };
                if let Some(decor) = item.as_table_mut().map(toml_edit::Table::decor_mut) {
                    let above = decor.prefix().and_then(|above| above.as_str()).unwrap_or_default().trim_start();
                    decor.set_prefix(format!("\n{above}"));
                }
                tables.put_card(id.role, &key, Some(item));
                set_place(tables, id, place.map(|place| [0, 1].map(|axis| place[axis] - corner[axis] + at[axis])));
            }
        });
        Ok((text, cards.into_iter().map(|(id, _)| id).collect()))
    }
}
