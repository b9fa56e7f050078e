//! Wires, which are names in expressions: making them, cutting them, and refusing those that cannot work.

use super::edits::written;
use super::outline::{Card, CardId, Key, Outline, Piece, Role};
use super::sketch::Sketch;
use crate::error::{Error, Result, refuse};
use crate::fields::param::{ParamKind, Value};
use crate::recipe::builder::UNSET;

/// Where a wire ends.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Inlet {
    pub card: CardId,
    pub key: String,
    /// The name in that key that the wire is, or is to replace. With none, it is a new one.
    pub reference: Option<String>,
}

impl Inlet {
    fn pieces<'a>(&self, key: &'a Key) -> Vec<&'a Piece> {
        key.uses.iter().map(|used| &used.reference).filter(|it| Some(it.text()) == self.reference.as_deref()).collect()
    }
}

impl Card {
    /// The keys that a node's wire could end at or, for a knob's, those that take a constant too.
    pub fn keys_for(&self, source: Role) -> Vec<&'static str> {
        let takes_it = |kind: ParamKind| match kind {
            ParamKind::Input | ParamKind::Inputs => true,
            ParamKind::Choice(_) | ParamKind::Flag => source == Role::Knob,
            _ => source == Role::Knob && kind.takes_one_number(),
        };
        let params = self.info.into_iter().flat_map(|info| &info.params).filter(|param| takes_it(param.kind));
        let of_a_map = ["node", "alpha", "intensity"].into_iter().filter(|_| self.id.role == Role::Map);
        params.map(|param| param.name).chain(of_a_map).collect()
    }

    /// Whether a key has a value for each axis, or each of a biome's inputs.
    pub fn takes_a_list(&self, key: &str) -> bool {
        key == "inputs" || self.param(key).is_some_and(|param| param.kind == ParamKind::Inputs)
    }
}

impl Outline {
    /// The texts that a wire could give, the likeliest first.
    fn wired(&self, reference: &str, to: &Inlet) -> Result<Vec<String>> {
        let card = self.find(&to.card)?;
        let key = card.key(&to.key);
        if let Some(pieces) = key.map(|key| to.pieces(key)).filter(|pieces| !pieces.is_empty()) {
            return Ok(vec![self.spliced(pieces.into_iter().map(|piece| (piece, reference)))]);
        }
        let (wire, is_wired) = (Value::from(reference), key.is_some_and(|key| !key.uses.is_empty()));
        let is_one_wire = key.is_some_and(|key| key.uses.iter().any(|used| key.is_just(used)));
        let values = match key.map(|key| &key.value) {
            Some(Value::List(items)) if card.takes_a_list(&to.key) => {
                let mut items = items.clone();
                match items.iter_mut().find(|item| matches!(item, Value::Number(_))) {
                    Some(idle) => *idle = wire,
                    None => items.push(wire),
                }
                vec![Value::List(items)]
            }
            Some(old @ Value::Text(_)) if card.takes_a_list(&to.key) && is_wired => {
                vec![format!("{old}, {reference}").into()]
            }
            // A warp of a half moves nothing.
            _ if card.takes_a_list(&to.key) => vec![wire.clone(), Value::List(vec![wire, 0.5.into()])],
            Some(Value::Text(old)) if is_wired && (to.key == "expr" || !is_one_wire) => {
                vec![format!("{old} + {reference}").into()]
            }
            _ => vec![wire],
        };
        let rivals = card.param(&to.key).into_iter().flat_map(|param| param.editing.replaces);
        let rivals: Vec<_> = rivals.map(|&rival| (rival.into(), UNSET.into())).collect();
        values
            .iter()
            .map(|value| self.set(&to.card, &[&rivals[..], &[(to.key.clone(), written(value))]].concat()))
            .collect()
    }

    /// Cuts a wire. A key that was nothing else goes, and in an expression the name becomes a number.
    pub fn disconnect(&self, at: &Inlet) -> Result<String> {
        let card = self.find(&at.card)?;
        let Some(key) = card.key(&at.key) else { return Ok(self.text().into()) };
        let others = key.uses.iter().any(|used| Some(used.reference.text()) != at.reference.as_deref());
        let is_all = key.uses.iter().any(|used| key.is_just(used)) || card.takes_a_list(&at.key) && !others;
        if is_all && !["node", "expr"].contains(&at.key.as_str()) {
            return self.set(&at.card, &[(at.key.clone(), UNSET.into())]);
        }
        let idle = if at.key == "warp" { "0.5" } else { "0" };
        Ok(self.spliced(at.pieces(key).into_iter().map(|piece| (piece, idle))))
    }
}

impl Sketch {
    /// Wires a knob, a node or a node's output to an inlet, unless that would make a loop or break a card.
    pub fn connect(&self, reference: &str, to: &Inlet) -> Result<String> {
        let (outline, name) = (&self.outline, reference.split('.').next().unwrap_or_default());
        let (Some(source), Some(target)) = (outline.source(name), outline.index(&to.card)) else {
            refuse!("that wire has lost one of its ends");
        };
        if source == target {
            refuse!("that would make a loop: `{name}` cannot use its own value");
        }
        if outline.after([target])[source] {
            refuse!("that would make a loop: `{name}` already depends on `{}`", to.card.name);
        }
        let mut refusal = None;
        for text in outline.wired(reference, to)? {
            let wired = self.with_text(text.clone())?;
            let broken = wired.problems.iter().find(|problem| {
                let is_here = problem.card == to.card && problem.key.as_ref() == Some(&to.key);
                self.digest(&problem.card).is_some()
                    || is_here && self.problem(&to.card).is_none_or(|old| old.message != problem.message)
            });
            let Some(problem) = broken else { return Ok(text) };
            refusal = refusal
                .or(Some(format!("`{reference}` does not fit there. In `{}`, {}", problem.card.name, problem.message)));
        }
        Err(Error::invalid(refusal.unwrap_or_default()))
    }
}
