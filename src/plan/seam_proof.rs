//! Shows, without evaluating any field, that a term is the same at two places across a seam.
//!
//! It follows how each term's value at the second place relates to its value at the first. `u` grows by 1, so
//! `2 * pi * u + noise` grows by 2π, and the sine of that stays the same.

use std::f64::consts::PI;

use super::BoundProgram;
use super::raster::Job;
use crate::graph::{Func, Number, Term};

/// The loop, as an axis after the three of space.
pub(super) const TIME: usize = 3;
/// More than f64 loses, and than a term changes by between an edge and just inside it.
const NEGLIGIBLE: f64 = 1e-7;

#[derive(Clone, Copy)]
enum Relation {
    /// These are its two values, wherever along the seam it is.
    Values([f64; 2]),
    /// The second value is the first plus this.
    Shifted(f64),
    /// The second value is minus the first.
    Negated,
    Unknown,
}

const SAME: Relation = Relation::Shifted(0.0);

impl Relation {
    fn shift(self) -> Option<f64> {
        match self {
            Self::Values([first, second]) => Some(second - first),
            Self::Shifted(by) => Some(by),
            Self::Negated | Self::Unknown => None,
        }
    }

    fn constant(self) -> Option<f64> {
        if let Self::Values([first, second]) = self { (first == second).then_some(first) } else { None }
    }

    fn is_same(self) -> bool {
        self.shift().is_some_and(|by| by.abs() < NEGLIGIBLE)
    }

    fn is_negated(self) -> bool {
        match self {
            Self::Values([first, second]) => (first + second).abs() < NEGLIGIBLE,
            other => matches!(other, Self::Negated),
        }
    }

    /// The whole number of periods that it is shifted by, if it is.
    fn periods(self, period: f64) -> Option<f64> {
        let count = (self.shift()? / period).round();
        ((self.shift()? - count * period).abs() < NEGLIGIBLE).then_some(count)
    }

    fn of_call(func: Func, arguments @ [a, b, c]: [Self; 3]) -> Self {
        if let [Self::Values(a), Self::Values(b), Self::Values(c)] = arguments {
            return Self::Values([0, 1].map(|side| func.apply([a[side], b[side], c[side]])));
        }
        let shifts = a.shift().zip(b.shift());
        let scaled = |term: Self, factor: Self| Some(Self::Shifted(term.shift()? * factor.constant()?));
        let negated = |term: Self, factor: Self| (term.is_negated() && factor.is_same()).then_some(Self::Negated);
        let by_rule = match func {
            Func::Add => shifts.map(|(a, b)| Self::Shifted(a + b)),
            Func::Sub => shifts.map(|(a, b)| Self::Shifted(a - b)),
            Func::Mul if a.is_negated() && b.is_negated() => Some(SAME),
            Func::Mul => scaled(a, b).or(scaled(b, a)).or(negated(a, b)).or(negated(b, a)),
            Func::Div => a.shift().zip(b.constant()).map(|(by, over)| Self::Shifted(func.apply([by, over, 0.0]))),
            Func::MulAdd => {
                let product = Self::of_call(Func::Mul, [a, b, a]);
                Some(Self::of_call(Func::Add, [product, c, product]))
            }
            Func::Abs => a.is_negated().then_some(SAME),
            Func::Floor => a.periods(1.0).map(Self::Shifted),
            Func::Fract => a.periods(1.0).map(|_| SAME),
            Func::Mod => b.constant().and_then(|divisor| a.periods(divisor)).map(|_| SAME),
            Func::Sin | Func::Cos => a.periods(PI).map(|count| if count % 2.0 == 0.0 { SAME } else { Self::Negated }),
            _ => None,
        };
        by_rule.unwrap_or(if arguments.into_iter().all(Self::is_same) { SAME } else { Self::Unknown })
    }
}

/// For each term, whether it is sure to be the same at these two shares of the way across the image or the loop.
pub(super) fn agreeing_terms(program: &BoundProgram, axis: usize, shares: [f64; 2]) -> Vec<bool> {
    let (view, shape) = (&program.view, &program.shape);
    let across = |start: f64, length: f64| Relation::Values(shares.map(|share| start + share * length));
    let mut relations: Vec<Relation> = Vec::with_capacity(shape.terms.len());
    for &term in &shape.terms {
        relations.push(match term {
            Term::Number(index) => match program.numbers[index] {
                (Number::Time, _) if axis == TIME => across(0.0, view.loop_seconds.unwrap_or(0.0)),
                (Number::Phase, _) if axis == TIME => across(0.0, 1.0),
                (_, value) => Relation::Values([value; 2]),
            },
            Term::Coordinate(n) if n % 3 != axis => SAME,
            Term::Coordinate(n) if n == axis => across(view.origin[n].to_f64(), view.grid.extent[n].to_f64()),
            Term::Coordinate(_) => across(0.0, 1.0),
            Term::Field { evaluation, .. }
                if shape.warps[evaluation].iter().flatten().all(|&id| relations[id].is_same()) =>
            {
                SAME
            }
            Term::Read(read) => {
                let repeats = |axis: usize| {
                    let (at, period) = (relations[read.at[axis]], program.rasters[read.raster].shape.period(axis));
                    at.is_same() || period.and_then(|period| at.periods(period as f64)).is_some()
                };
                // A dither has no seam to see, wherever it is cut.
                let is_dither = matches!(program.rasters[read.raster].job, Some(Job::BlueNoise { .. }));
                if is_dither || repeats(0) && repeats(1) { SAME } else { Relation::Unknown }
            }
            Term::Lap { .. } => SAME,
            Term::Fold(_) if shape.inputs(term).all(|id| relations[id].is_same()) => SAME,
            Term::Field { .. } | Term::Fold(_) => Relation::Unknown,
            Term::Call(func, ids) => Relation::of_call(func, ids.map(|id| relations[id])),
        });
    }
    relations.into_iter().map(Relation::is_same).collect()
}
