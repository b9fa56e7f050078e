//! Each function's derivative.

use super::{Link, Slopes};
use crate::graph::{Func, Graph, Id};

const FLAT: Slopes = [None; 3];

impl Graph {
    /// `value` is the call itself.
    pub(super) fn slopes_of_call(&mut self, value: Id, func: Func, arguments @ [a, b, c]: [Id; 3]) -> Slopes {
        let slopes @ [da, db, dc] = [0, 1, 2].map(|n| if n < func.arity() { self.slopes(arguments[n]) } else { FLAT });
        // Those that pick one of their arguments pick its slopes, which keeps the other's errors out of them.
        match func {
            _ if slopes == [FLAT; 3] => FLAT,
            Func::Min | Func::Max => {
                // In a tie the two pick opposite sides, so that min + max has the slope of a + b.
                let is_less = self.less(a, b);
                if func == Func::Min { self.either(is_less, da, db) } else { self.either(is_less, db, da) }
            }
            Func::Clamp => {
                let raised = self.call(Func::Max, &[a, b]);
                let [is_low, is_high] = [self.less(a, b), self.less(c, raised)];
                let of_raised = self.either(is_low, db, da);
                self.either(is_high, dc, of_raised)
            }
            Func::If => self.either(a, db, dc),
            _ => {
                // The derivative by each term that an argument's chain starts from.
                let mut links: Vec<Link> = Vec::new();
                for n in (0..3).filter(|&n| slopes[n] != FLAT) {
                    let Some(partial) = self.partial(value, func, arguments, n) else { continue };
                    let Link { base, by_base } = self.link(arguments[n]);
                    let so_far =
                        links.iter().position(|link| link.base == base).map(|index| links.remove(index).by_base);
                    links.push(Link { base, by_base: self.add_product(so_far, by_base, partial) });
                }
                if let [only] = links[..] {
                    self.derivatives.chains.insert(value, only);
                }
                links.into_iter().fold(FLAT, |sum, link| self.add_scaled(sum, link.by_base, self.slopes(link.base)))
            }
        }
    }

    fn either(&mut self, condition: Id, if_true: Slopes, if_false: Slopes) -> Slopes {
        let zero = self.shared(0.0);
        [0, 1, 2].map(|axis| match [if_true[axis], if_false[axis]] {
            [a, b] if a == b => a,
            [a, b] => Some(self.call(Func::If, &[condition, a.unwrap_or(zero), b.unwrap_or(zero)])),
        })
    }

    /// The call's derivative by its `n`th argument. Where a function is defined as 0, so is this.
    fn partial(&mut self, value: Id, func: Func, [a, b, c]: [Id; 3], n: usize) -> Option<Id> {
        use Func::*;
        let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|number| self.shared(number));
        let negated = |graph: &mut Self, id: Id| graph.call(Mul, &[id, minus_one]);
        Some(match (func, n) {
            (Floor | Less | AtMost | Equal | Hash | Stays, _) => return None,
            (Min | Max | Clamp | If, _) => unreachable!("they pick an argument's slopes"),
            (Add | Fract, _) | (Sub, 0) | (MulAdd, 2) => one,
            (Sub, _) => minus_one,
            (Mul | MulAdd, _) => [b, a][n],
            (Div, 0) => self.call(Div, &[one, b]),
            (Div | Steepness, _) => {
                let numerator = negated(self, value);
                self.call(Div, &[numerator, if func == Div { b } else { a }])
            }
            (Abs, _) => {
                let is_negative = self.less(a, zero);
                self.call(If, &[is_negative, minus_one, one])
            }
            (Mod, 0) => self.call(If, &[b, one, zero]),
            (Mod, _) => {
                let taken = self.call(Sub, &[value, a]);
                self.call(Div, &[taken, b])
            }
            (Sqrt, _) => {
                let half = self.shared(0.5);
                self.call(Div, &[half, value])
            }
            (Pow, 0) => {
                let lowered = self.call(Sub, &[b, one]);
                let power = self.call(Pow, &[a, lowered]);
                self.call(Mul, &[b, power])
            }
            (Pow, _) => {
                let logarithm = self.call(Log, &[a]);
                self.call(Mul, &[value, logarithm])
            }
            (Exp, _) => value,
            (Log, _) => {
                let positive = self.call(Max, &[a, zero]);
                self.call(Div, &[one, positive])
            }
            (Sin, _) => self.call(Cos, &[a]),
            (Cos, _) => {
                let sine = self.call(Sin, &[a]);
                negated(self, sine)
            }
            (Atan2, _) => {
                let square = self.call(Mul, &[a, a]);
                let [numerator, squares] =
                    [if n == 0 { b } else { negated(self, a) }, self.call(MulAdd, &[b, b, square])];
                self.call(Div, &[numerator, squares])
            }
            (Mix, 0) => self.call(Sub, &[one, c]),
            (Mix, 1) => c,
            (Mix, _) => self.call(Sub, &[b, a]),
            (Rise | SmoothRise, _) => {
                let (rate, along) = (self.rate_of_rise(func, [a, b, c]), self.call(Sub, &[a, b]));
                let inner = [c, negated(self, c), along][n];
                self.call(Mul, &[rate, inner])
            }
        })
    }

    /// The derivative of a rise by (a − b) · c.
    fn rate_of_rise(&mut self, func: Func, arguments @ [a, b, c]: [Id; 3]) -> Id {
        let [zero, one, six, minus_six] = [0.0, 1.0, 6.0, -6.0].map(|number| self.shared(number));
        if func == Func::SmoothRise {
            let t = self.call(Func::Rise, &arguments);
            let rest = self.call(Func::MulAdd, &[t, minus_six, six]);
            return self.call(Func::Mul, &[t, rest]);
        }
        // It counts its end and not its start, so that a ramp's spans leave no gap, and one of no width has no slope.
        let along = self.call(Func::Sub, &[a, b]);
        let t = self.call(Func::Mul, &[along, c]);
        let [has_started, has_ended] = [self.less(zero, t), self.less(one, t)];
        self.call(Func::Sub, &[has_started, has_ended])
    }
}
