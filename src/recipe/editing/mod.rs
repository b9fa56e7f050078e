//! Editing a recipe's text, for the window. Nothing here draws.
//!
//! An [`Outline`] is what the text says, right or wrong, as **cards**: its knobs, nodes and maps. Each edit is a function from an
//! outline to a new text, and touches only the lines that it must. A [`Sketch`] is an outline with as much of its recipe
//! as works.

mod clipboard;
mod completion;
mod edits;
mod files;
mod merge;
mod outline;
mod sketch;
mod tables;
#[cfg(test)]
mod tests;
mod wires;

pub(crate) use self::completion::Completion;
pub(crate) use self::edits::{Place, written};
pub(crate) use self::merge::merge;
pub(crate) use self::outline::{Card, CardId, Outline, Role};
pub(crate) use self::sketch::{Sketch, plain_text};
pub(crate) use self::wires::Inlet;
