//! A program's steps as one flat list, in the order that a shader has them.

use crate::graph::{Id, Loop, Program, Step};

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Term(Id),
    /// Before a loop's head.
    Start(&'a Loop),
    /// Between its head and its body.
    Guard(&'a Loop),
    /// After its body.
    End(&'a Loop),
}

pub(super) fn lines(program: &Program) -> Vec<Line<'_>> {
    let mut lines = Vec::with_capacity(program.terms.len());
    add(&program.steps, &mut lines);
    lines
}

fn add<'a>(steps: &'a [Step], lines: &mut Vec<Line<'a>>) {
    for step in steps {
        match step {
            &Step::Term(id) => lines.push(Line::Term(id)),
            Step::Loop(inner) => {
                lines.push(Line::Start(inner));
                add(&inner.head, lines);
                lines.push(Line::Guard(inner));
                add(&inner.body, lines);
                lines.push(Line::End(inner));
            }
        }
    }
}

/// For each term, how many lines that are not terms come before it. Those with one number form a **run**. A lap and a fold
/// have none.
pub(super) fn runs(program: &Program) -> Vec<Option<usize>> {
    let (mut runs, mut run) = (vec![None; program.terms.len()], 0);
    for line in lines(program) {
        match line {
            Line::Term(id) => runs[id] = Some(run),
            _ => run += 1,
        }
    }
    runs
}
