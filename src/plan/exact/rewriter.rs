//! Rewrites a program term by term, following each as a form plus a rest.

use std::collections::HashMap;
use std::f64::consts::TAU;

use super::linear::{FormId, Forms};
use super::ratio::Ratio;
use crate::graph::{Func, Id, Number, Read, Term};
use crate::plan::BoundProgram;
use crate::raster::Shape;

/// A value as a form plus a term of the new program. It has at least one of them.
#[derive(Clone, Copy)]
struct Split {
    form: Option<FormId>,
    rest: Option<Id>,
}

/// What is known of a term of the old program.
#[derive(Clone, Copy)]
pub(super) struct Known {
    /// The new term for its value.
    pub id: Id,
    /// Its value, if that is the same everywhere and always.
    constant: Option<f64>,
    /// Only if it has a form that varies.
    split: Option<Split>,
}

/// What a rule makes of a call.
#[derive(Default)]
struct Rewritten {
    /// A more exact term than the plain call.
    better: Option<Id>,
    split: Option<Split>,
}

impl Rewritten {
    /// A value that has been brought near zero, and is an f32 from here on.
    fn reduced(id: Id) -> Self {
        Self { better: Some(id), split: None }
    }
}

pub(super) struct Rewriter<'a> {
    pub forms: Forms<'a>,
    /// With many that nothing needs. Until those are dropped, a `Term::Coordinate` holds a `FormId`.
    pub terms: Vec<Term>,
    pub numbers: Vec<(Number, f64)>,
    rasters: Vec<Shape>,
    loop_seconds: Option<f64>,
    keeps_differences: bool,
    /// For each angle, the same in turns from −½ to ½.
    turns: HashMap<FormId, FormId>,
}

impl<'a> Rewriter<'a> {
    pub fn new(program: &'a BoundProgram, keeps_differences: bool) -> Self {
        Self {
            forms: Forms::new(&program.coordinates, &program.view),
            terms: Vec::new(),
            numbers: program.numbers.clone(),
            rasters: program.rasters.iter().map(|raster| raster.shape).collect(),
            loop_seconds: program.view.loop_seconds,
            keeps_differences,
            turns: HashMap::new(),
        }
    }

    /// `known` has the terms before this one.
    pub fn rewrite(&mut self, term: Term, known: &[Known]) -> Known {
        let (constant, form) = match term {
            Term::Call(func, ids) => return self.call(func, ids.map(|id| known[id])),
            Term::Read(read) => {
                let at = [0, 1].map(|axis| {
                    let (known, period) = (known[read.at[axis]], self.rasters[read.raster].period(axis));
                    known.split.and_then(|split| self.texel(split, period)).unwrap_or(known.id)
                });
                return Known { id: self.push(Term::Read(Read { at, ..read })), constant: None, split: None };
            }
            Term::Coordinate(n) => (None, Some(n)),
            Term::Field { .. } | Term::Lap { .. } | Term::Fold(_) => (None, None),
            Term::Number(index) => match (self.numbers[index], self.loop_seconds) {
                ((Number::Time, _), seconds) => (None, self.forms.moment_times(seconds.unwrap_or(1.0))),
                ((Number::Phase, _), Some(_)) => (None, self.forms.moment_times(1.0)),
                ((Number::Knob { .. } | Number::Seed(_), _), _) => (None, None),
                ((_, value), _) => (Some(value), None),
            },
        };
        let id = self.push(term.renumbered(|id| known[id].id));
        Known { id, constant, split: form.map(|form| Split { form: Some(form), rest: None }) }
    }

    fn push(&mut self, term: Term) -> Id {
        self.terms.push(term);
        self.terms.len() - 1
    }

    fn number(&mut self, value: f64) -> Id {
        self.numbers.push((Number::Constant(value), value));
        self.push(Term::Number(self.numbers.len() - 1))
    }

    fn plain_call(&mut self, func: Func, arguments: &[Id]) -> Id {
        self.push(Term::Call(func, [0, 1, 2].map(|n| arguments[if n < func.arity() { n } else { 0 }])))
    }

    /// The term for a form, plus any rest.
    fn joined(&mut self, form: FormId, rest: Option<Id>) -> Id {
        let exact = self.push(Term::Coordinate(form));
        rest.map_or(exact, |rest| self.plain_call(Func::Add, &[exact, rest]))
    }

    fn call(&mut self, func: Func, arguments: [Known; 3]) -> Known {
        if let [Some(a), Some(b), Some(c)] = arguments.map(|it| it.constant) {
            let value = func.apply([a, b, c]);
            return Known { id: self.number(value), constant: Some(value), split: None };
        }
        let plain = self.plain_call(func, &arguments.map(|it| it.id));
        let has_form = arguments.iter().any(|it| it.split.is_some());
        let Rewritten { better, split } = has_form.then(|| self.by_rule(func, arguments)).flatten().unwrap_or_default();
        let varies = |split: &Split| split.form.is_some_and(|form| !self.forms.is_constant(form));
        Known { id: better.unwrap_or(plain), constant: None, split: split.filter(varies) }
    }

    /// `None` leaves the call in f32.
    fn by_rule(&mut self, func: Func, [a, b, c]: [Known; 3]) -> Option<Rewritten> {
        let only_split = |split| Some(Rewritten { better: None, split: Some(split) });
        match func {
            Func::Mul => only_split(self.product(a, b)),
            Func::Div => only_split(self.scaled(a.split?, Ratio::of(b.constant?).inverse(), (Func::Div, b.id))?),
            Func::Add | Func::Sub => {
                let parts = [self.split(a), self.split(b)];
                self.sum(parts, func == Func::Sub)
            }
            Func::MulAdd => {
                let parts = [self.product(a, b), self.split(c)];
                self.sum(parts, false)
            }
            Func::Mix => {
                let remaining = 1.0 - c.constant?;
                let remaining = Known { id: self.number(remaining), constant: Some(remaining), split: None };
                let parts = [self.product(a, remaining), self.product(b, c)];
                self.sum(parts, false)
            }
            // Each of these starts by comparing its first two arguments.
            Func::Less | Func::AtMost | Func::Equal | Func::Rise | Func::SmoothRise => {
                let parts = [self.split(a), self.split(b)];
                let arguments = [self.sum(parts, true)?.better?, self.number(0.0), c.id];
                Some(Rewritten::reduced(self.plain_call(func, &arguments)))
            }
            Func::Floor => self.floor(a.split?),
            Func::Fract => self.fract(a.split?).map(Rewritten::reduced),
            Func::Mod => self.modulo(a.split?, b).map(Rewritten::reduced),
            Func::Sin | Func::Cos => self.wave(func, a.split?).map(Rewritten::reduced),
            _ => None,
        }
    }

    fn split(&mut self, known: Known) -> Split {
        let form = known.constant.and_then(|value| self.forms.constant(value));
        known.split.unwrap_or(Split { form, rest: form.is_none().then_some(known.id) })
    }

    /// `plain` is the function and the term that do the same to the rest.
    fn scaled(&mut self, split: Split, by: Ratio, plain: (Func, Id)) -> Option<Split> {
        let form = self.forms.scaled(split.form?, by)?;
        Some(Split { form: Some(form), rest: split.rest.map(|rest| self.plain_call(plain.0, &[rest, plain.1])) })
    }

    fn product(&mut self, a: Known, b: Known) -> Split {
        let mut scaled = |a: Known, b: Known| {
            let (by, split) = (Ratio::of(b.constant?), self.split(a));
            self.scaled(split, by, (Func::Mul, b.id))
        };
        let exact = scaled(a, b).or_else(|| scaled(b, a));
        exact.unwrap_or_else(|| Split { form: None, rest: Some(self.plain_call(Func::Mul, &[a.id, b.id])) })
    }

    /// a + b or a − b. It gets a coordinate only where two forms meet that may be far from zero, and so cancel.
    fn sum(&mut self, [a, b]: [Split; 2], subtracts: bool) -> Option<Rewritten> {
        let form = match (a.form, b.form) {
            (Some(a), Some(b)) if subtracts => self.forms.difference(a, b)?,
            (Some(a), Some(b)) => self.forms.sum(a, b)?,
            (None, Some(b)) if subtracts => self.forms.scaled(b, Ratio::MINUS_ONE)?,
            (a, b) => a.or(b)?,
        };
        let rest = match (a.rest, b.rest) {
            (first, Some(second)) if subtracts => {
                let first = first.unwrap_or_else(|| self.number(0.0));
                Some(self.plain_call(Func::Sub, &[first, second]))
            }
            (Some(first), Some(second)) => Some(self.plain_call(Func::Add, &[first, second])),
            (first, second) => first.or(second),
        };
        let can_cancel = a.form.is_some() && b.form.is_some() && self.forms.is_endless(form) && self.keeps_differences;
        Some(Rewritten {
            better: can_cancel.then(|| self.joined(form, rest)),
            split: Some(Split { form: Some(form), rest }),
        })
    }

    /// floor(form + rest) is floor(form) + floor(fract(form) + rest).
    fn floor(&mut self, Split { form, rest }: Split) -> Option<Rewritten> {
        let (whole, fraction) = (self.forms.floor(form?)?, self.forms.fraction(form?)?);
        let rest = rest.map(|rest| {
            let within = self.joined(fraction, Some(rest));
            self.plain_call(Func::Floor, &[within])
        });
        Some(Rewritten { better: Some(self.joined(whole, rest)), split: Some(Split { form: Some(whole), rest }) })
    }

    fn fract(&mut self, Split { form, rest }: Split) -> Option<Id> {
        let fraction = self.forms.fraction(form?)?;
        let reduced = self.joined(fraction, rest);
        Some(if rest.is_some() {
            self.plain_call(Func::Fract, &[reduced])
        } else {
            self.held(reduced, 1f32.next_down().into())
        })
    }

    fn modulo(&mut self, Split { form, rest }: Split, divisor: Known) -> Option<Id> {
        let ratio = Ratio::of(divisor.constant?);
        let quotient = self.forms.scaled(form?, ratio.inverse())?;
        // Before a rest is added, a small negative form must stay small.
        let whole = if rest.is_some() { self.forms.round(quotient)? } else { self.forms.floor(quotient)? };
        let taken = self.forms.scaled(whole, ratio)?;
        let remainder = self.forms.difference(form?, taken)?;
        let reduced = self.joined(remainder, rest);
        Some(if rest.is_some() {
            self.plain_call(Func::Mod, &[reduced, divisor.id])
        } else {
            self.held(reduced, divisor.constant?)
        })
    }

    /// A position in a raster, rounded only once, so that a pixel on a texel's centre gets that texel. Where the raster
    /// repeats, it is first brought within a period.
    fn texel(&mut self, Split { mut form, rest }: Split, period: Option<usize>) -> Option<Id> {
        if let Some(period) = period.map(|period| Ratio::of(period as f64)) {
            let periods = self.forms.scaled(form?, period.inverse())?;
            let whole = self.forms.floor(periods)?;
            let taken = self.forms.scaled(whole, period)?;
            form = self.forms.difference(form?, taken);
        }
        Some(self.joined(form?, rest))
    }

    /// Between 0 and `end`, which a nudged floor can leave a remainder just outside.
    fn held(&mut self, id: Id, end: f64) -> Id {
        let [low, high] = [end.min(0.0), end.max(0.0)].map(|end| self.number(end));
        self.plain_call(Func::Clamp, &[id, low, high])
    }

    fn wave(&mut self, func: Func, Split { form, rest }: Split) -> Option<Id> {
        if !self.turns.contains_key(&form?) {
            let turns = self.forms.scaled(form?, Ratio::TURN.inverse())?;
            let whole = self.forms.round(turns)?;
            self.turns.insert(form?, self.forms.difference(turns, whole)?);
        }
        let [turns, turn] = [self.joined(self.turns[&form?], None), self.number(TAU)];
        let angle = match rest {
            Some(rest) => self.plain_call(Func::MulAdd, &[turns, turn, rest]),
            None => self.plain_call(Func::Mul, &[turns, turn]),
        };
        Some(self.plain_call(func, &[angle]))
    }
}
