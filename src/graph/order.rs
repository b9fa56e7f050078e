//! Sorts a program's terms into its loops, and into the order in which they are worked out.

use std::collections::{HashMap, HashSet};

use super::{Fold, Id, Loop, Program, Step, Term};

impl Step {
    /// The terms that it reads. For a loop, those from further out than its own home are left out.
    pub fn inputs(&self, program: &Program) -> Vec<Id> {
        match self {
            &Self::Term(id) => program.inputs(program.terms[id]).collect(),
            Self::Loop(inner) => inner.inputs.clone(),
        }
    }

    /// The terms that it gives their values.
    pub fn results(&self) -> Vec<Id> {
        match self {
            &Self::Term(id) => vec![id],
            Self::Loop(inner) => inner.folds.iter().map(|&(id, _)| id).collect(),
        }
    }
}

impl Loop {
    /// The terms of its head that are read afterwards.
    pub fn read_from_head(&self, program: &Program) -> Vec<Id> {
        let read: HashSet<_> = self.body.iter().flat_map(|step| step.inputs(program)).chain(self.results()).collect();
        self.head.iter().flat_map(Step::results).filter(|id| read.contains(id)).collect()
    }
}

impl Program {
    /// For each term, the lap of the innermost loop that it is in.
    pub fn homes(&self) -> Vec<Option<Id>> {
        let mut homes: Vec<Option<Id>> = Vec::with_capacity(self.terms.len());
        for (id, &term) in self.terms.iter().enumerate() {
            homes.push(match term {
                Term::Lap { .. } => Some(id),
                Term::Fold(fold) => self.around(fold.lap),
                // An inner loop's lap comes after the outer one's.
                _ => self.inputs(term).filter_map(|input| homes[input]).max(),
            });
        }
        homes
    }

    /// The lap of the loop that holds this one's.
    fn around(&self, lap: Id) -> Option<Id> {
        if let Term::Lap { within, .. } = self.terms[lap] { within } else { None }
    }

    /// Every term, each after its inputs and in its own loop. With no loops, that is their own order.
    pub(super) fn ordered(&self) -> Vec<Step> {
        let homes = self.homes();
        let mut sorter = Sorter {
            program: self,
            members: HashMap::new(),
            folds: HashMap::new(),
            inputs: HashMap::new(),
            is_placed: vec![false; homes.len()],
            homes: &homes,
        };
        for (id, &term) in self.terms.iter().enumerate() {
            sorter.members.entry(homes[id]).or_default().push(id);
            let mut reader = homes[id];
            if let Term::Fold(fold) = term {
                sorter.folds.entry(fold.lap).or_default().push((id, fold));
                reader = Some(fold.lap);
            }
            for input in self.inputs(term).filter(|&input| homes[input] != reader) {
                let mut outward = std::iter::successors(reader, |&lap| self.around(lap));
                let lap = outward.find(|&lap| self.around(lap) == homes[input]).expect("only a fold leaves a loop");
                sorter.inputs.entry(lap).or_default().push(input);
            }
        }
        let outermost = sorter.members.remove(&None).unwrap_or_default();
        sorter.steps(None, outermost)
    }
}

/// Each map's key is a loop's lap.
struct Sorter<'a> {
    program: &'a Program,
    homes: &'a [Option<Id>],
    members: HashMap<Option<Id>, Vec<Id>>,
    folds: HashMap<Id, Vec<(Id, Fold)>>,
    inputs: HashMap<Id, Vec<Id>>,
    is_placed: Vec<bool>,
}

impl Sorter<'_> {
    /// These terms and what they need, as far as those have this home and are not yet placed.
    fn steps(&mut self, home: Option<Id>, wanted: Vec<Id>) -> Vec<Step> {
        let (mut steps, mut stack) = (Vec::new(), Vec::from_iter(wanted.into_iter().rev().map(|id| (id, false))));
        while let Some((id, is_ready)) = stack.pop() {
            let term = self.program.terms[id];
            if self.is_placed[id] || self.homes[id] != home || Some(id) == home {
                continue;
            }
            match (term, is_ready) {
                (Term::Fold(fold), true) => steps.push(Step::Loop(self.whole_loop(fold).into())),
                (_, true) => {
                    self.is_placed[id] = true;
                    steps.push(Step::Term(id));
                }
                (Term::Fold(fold), false) => {
                    stack.push((id, true));
                    stack.extend(self.inputs[&fold.lap].iter().map(|&input| (input, false)));
                }
                (_, false) => {
                    stack.push((id, true));
                    stack.extend(self.program.inputs(term).map(|input| (input, false)));
                }
            }
        }
        steps
    }

    fn whole_loop(&mut self, Fold { lap, guard, .. }: Fold) -> Loop {
        let Term::Lap { count, .. } = self.program.terms[lap] else { unreachable!("a fold names its loop's lap") };
        let (folds, members) = (self.folds[&lap].clone(), self.members[&Some(lap)].clone());
        folds.iter().for_each(|&(id, _)| self.is_placed[id] = true);
        let [keys, inputs] = [folds.iter().filter_map(|(_, fold)| fold.key).collect(), self.inputs[&lap].clone()].map(
            |mut ids: Vec<Id>| {
                ids.sort_unstable();
                ids.dedup();
                ids
            },
        );
        let head = self.steps(Some(lap), vec![guard]);
        Loop { lap, count, head, guard, body: self.steps(Some(lap), members), folds, keys, inputs }
    }
}
