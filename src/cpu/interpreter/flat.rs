//! Finds the part of a program that is the same all the way along one axis of a volume, so that it is worked out once for
//! each column and not for each voxel.

use crate::graph::{Id, Step, Term};
use crate::plan::BoundProgram;
use crate::view::Region;

/// A column may keep so many values for each of its voxels.
const MOST_KEPT: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    #[default]
    Nowhere,
    BetweenColumns,
    AlongColumns,
}

pub(crate) struct FlatPart {
    /// That the columns run along.
    pub axis: usize,
    /// What the rest of the program reads of it.
    pub results: Vec<Id>,
    pub rest: Vec<Step>,
}

impl FlatPart {
    /// `None` if that would save nothing much.
    pub fn of(program: &BoundProgram, region: Region) -> Option<Self> {
        [2, 1].into_iter().filter(|&axis| program.view.dims == 3 && region.size[axis] > 1).find_map(|axis| {
            Self::along(program, axis).filter(|part| part.results.len() <= MOST_KEPT * region.size[axis] as usize)
        })
    }

    fn along(program: &BoundProgram, axis: usize) -> Option<Self> {
        let (shape, changes) = (&program.shape, changes(program, axis));
        let is_flat = |step: &&Step| step.results().iter().map(|&id| changes[id]).max() == Some(Change::BetweenColumns);
        let (flat, rest): (Vec<_>, Vec<_>) = shape.steps.iter().partition(is_flat);
        let is_costly = |id: &Id| matches!(shape.terms[*id], Term::Field { .. } | Term::Fold(_) | Term::Read(_));
        let mut results: Vec<_> = flat.iter().flat_map(|step| step.results()).collect();
        results.iter().find(|id| is_costly(id))?;

        let mut is_read = vec![false; shape.terms.len()];
        rest.iter()
            .flat_map(|step| step.inputs(shape))
            .chain(shape.outputs.iter().copied())
            .for_each(|id| is_read[id] = true);
        results.retain(|&id| is_read[id]);
        Some(Self { axis, results, rest: rest.into_iter().cloned().collect() })
    }
}

/// For each term.
fn changes(program: &BoundProgram, axis: usize) -> Vec<Change> {
    let with_place = |is_along: bool| if is_along { Change::AlongColumns } else { Change::BetweenColumns };
    let mut coordinates: Vec<bool> = Vec::new();
    for shape in &program.shape.coordinates {
        coordinates.push(shape.axes[axis] || shape.floors.iter().any(|&n| coordinates[n]));
    }
    let mut changes: Vec<Change> = Vec::with_capacity(program.shape.terms.len());
    for &term in &program.shape.terms {
        let own = match term {
            Term::Coordinate(n) => with_place(coordinates[n]),
            Term::Field { evaluation, .. } => {
                let evaluation = &program.evaluations[evaluation];
                let rows = evaluation.frame.matrix();
                with_place(rows[..evaluation.outputs[0].structure.dims].iter().any(|row| row[axis] != 0.0))
            }
            _ => Change::Nowhere,
        };
        changes.push(program.shape.inputs(term).map(|id| changes[id]).fold(own, Ord::max));
    }
    changes
}
