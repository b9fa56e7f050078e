//! What a half-typed word in an expression could become.

use std::ops::Range;

use super::outline::{CardId, Role, built_in_names};
use super::sketch::Sketch;
use crate::recipe::functions::signatures;
use crate::recipe::syntax::is_name_letter;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Completion {
    /// The bytes of the word so far.
    pub replaces: Range<usize>,
    pub text: String,
    /// What it is, or a function's arguments.
    pub hint: String,
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_name_letter).len()..]
}

impl Sketch {
    /// For an expression of this card, as far as the cursor. Nothing that would make a loop is offered.
    pub fn completions(&self, id: &CardId, typed: &str) -> Vec<Completion> {
        let word = last_word(typed);
        let before = &typed[..typed.len() - word.len()];
        let known: Vec<(String, String)> = match before.strip_suffix('.') {
            Some(owner) => self.outputs(last_word(owner)).map(|output| (output.into(), "output".into())).collect(),
            None if word.is_empty() || before.ends_with('#') => Vec::new(),
            None => {
                let cards = self.outline.cards.iter().zip(self.outline.after(self.outline.index(id)));
                let cards = cards.filter(|(card, is_after)| card.id.role != Role::Map && !is_after);
                let cards =
                    cards.map(|(card, _)| (card.id.name.clone(), card.info.map_or("knob", |info| info.name).into()));
                let functions = signatures().map(|(name, arguments)| (format!("{name}("), arguments));
                cards.chain(functions).chain(built_in_names().map(|name| (name.into(), "built in".into()))).collect()
            }
        };
        let is_finished = known.iter().any(|(text, _)| text == word);
        let fitting = known.into_iter().filter(|(text, _)| text.starts_with(word) && !is_finished);
        fitting.map(|(text, hint)| Completion { replaces: before.len()..typed.len(), text, hint }).collect()
    }
}
