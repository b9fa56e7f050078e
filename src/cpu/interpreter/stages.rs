//! Decides in which stage of a schedule each of some steps is taken.

use std::collections::HashMap;

use crate::graph::{Id, Program, Step, Term};

/// When a step is taken, and when its value is last read. Stages count from 0.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub stage: usize,
    pub last_read: usize,
}

/// The steps of a program or of a part of a loop, sorted by stage. `results` are read in the last.
///
/// A field is drawn as soon as its warp is known, and a loop runs as soon as its inputs are. Any other term waits for the
/// first stage that reads it, so that few have to be kept from one stage to the next. A step that nothing needs is left out.
pub(super) fn lives<'a>(program: &Program, steps: &'a [Step], results: &[Id]) -> Vec<(&'a Step, Life)> {
    let places = steps.iter().enumerate().flat_map(|(n, step)| step.results().into_iter().map(move |id| (id, n)));
    let places: HashMap<_, _> = places.collect();
    let place = |id: Id| places.get(&id).copied();
    let inputs = |n: usize| steps[n].inputs(program).into_iter().filter_map(place);
    let is_field = |n: usize| matches!(steps[n], Step::Term(id) if matches!(program.terms[id], Term::Field { .. }));
    // These work on the whole tile, so their inputs must be whole first.
    let is_whole = |n: usize| is_field(n) || matches!(steps[n], Step::Loop(_));
    let mut earliest: Vec<usize> = Vec::with_capacity(steps.len());
    for n in 0..steps.len() {
        earliest.push(inputs(n).map(|input| earliest[input] + usize::from(is_whole(n))).max().unwrap_or(0));
    }

    let results: Vec<_> = results.iter().copied().filter_map(place).collect();
    let (last, mut lives) = (results.iter().map(|&n| earliest[n]).max().unwrap_or(0), vec![None; steps.len()]);
    let read = |life: &mut Option<Life>, n: usize, [needed, last_read]: [usize; 2]| {
        let life = life.get_or_insert(Life { stage: needed, last_read });
        life.stage = if is_whole(n) { earliest[n] } else { life.stage.min(needed) };
        life.last_read = life.last_read.max(last_read);
    };
    results.iter().for_each(|&n| read(&mut lives[n], n, [last; 2]));
    for n in (0..steps.len()).rev() {
        let Some(Life { stage, .. }) = lives[n] else { continue };
        for input in inputs(n) {
            read(&mut lives[input], input, [stage - usize::from(is_whole(n)), stage]);
        }
    }
    let mut alive: Vec<_> = steps.iter().zip(lives).filter_map(|(step, life)| Some((step, life?))).collect();
    // A stage's loops come first, since each has stages of its own.
    alive.sort_by_key(|(step, life)| (life.stage, matches!(step, Step::Term(_))));
    alive
}
