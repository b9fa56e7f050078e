//! Decides in which stage of a schedule each term is computed.

use crate::graph::{Id, Program, Term};

/// When a term is computed, and when it is last read. Stages count from 0.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub stage: usize,
    pub last_read: usize,
    /// Whether it moves a field.
    pub is_warp: bool,
}

/// A field is drawn as soon as its warp is known. Any other term waits for the first stage that reads it, so that few
/// have to be kept from one stage to the next. A term that nothing needs has no life.
pub(super) fn lives(program: &Program) -> Vec<Option<Life>> {
    let inputs = |term: Term| match term {
        Term::Call(_, arguments) => Some(arguments),
        Term::Field { evaluation, .. } => program.warps[evaluation],
        Term::Number(_) | Term::Coordinate(_) => None,
    };
    let is_field = |id: Id| matches!(program.terms[id], Term::Field { .. });
    let mut earliest: Vec<usize> = Vec::with_capacity(program.terms.len());
    for (id, &term) in program.terms.iter().enumerate() {
        let after = |ids: [Id; 3]| ids.map(|input| earliest[input] + usize::from(is_field(id)));
        earliest.push(inputs(term).into_iter().flat_map(after).max().unwrap_or(0));
    }

    let last = program.outputs.iter().map(|&id| earliest[id]).max().unwrap_or(0);
    let mut lives = vec![None; program.terms.len()];
    let read = |life: &mut Option<Life>, id: Id, stage: usize, is_warp: bool| {
        let life = life.get_or_insert(Life { stage, last_read: stage, is_warp });
        life.stage = if is_field(id) { earliest[id] } else { life.stage.min(stage) };
        (life.last_read, life.is_warp) = (life.last_read.max(stage), life.is_warp || is_warp);
    };
    program.outputs.iter().for_each(|&id| read(&mut lives[id], id, last, false));
    for (id, &term) in program.terms.iter().enumerate().rev() {
        if let (Some(Life { stage, .. }), Some(inputs)) = (lives[id], inputs(term)) {
            for input in inputs {
                read(&mut lives[input], input, stage - usize::from(is_field(id)), is_field(id));
            }
        }
    }
    lives
}
