//! Formulas over a graph's terms, written as Rust expressions. It is how a node that is made of smaller ones is built.

use std::cell::RefCell;
use std::f64::consts::PI;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Fold, Func, Graph, Id, Number, Space, Term};

/// A graph that formulas are being added to.
#[derive(Clone, Copy)]
pub(crate) struct Math<'m>(&'m RefCell<Graph>);

/// A term of that graph.
#[derive(Clone, Copy)]
pub(crate) struct Expr<'m> {
    math: Math<'m>,
    pub id: Id,
}

/// An `Expr`, or one of a formula's own numbers. Equal ones of those are shared, so a number that a user can change must
/// go through [`Math::constant`] instead.
pub(crate) trait Operand: Copy {
    fn id(self, math: Math) -> Id;
}

impl Operand for Expr<'_> {
    fn id(self, _: Math) -> Id {
        self.id
    }
}

impl Operand for f64 {
    fn id(self, math: Math) -> Id {
        math.with(|graph| graph.shared(self))
    }
}

impl Graph {
    pub fn math<T>(&mut self, build: impl FnOnce(Math) -> T) -> T {
        let graph = RefCell::new(std::mem::take(self));
        let built = build(Math(&graph));
        *self = graph.into_inner();
        built
    }
}

impl<'m> Math<'m> {
    /// `change` must not use an `Expr`'s methods.
    pub fn with<T>(self, change: impl FnOnce(&mut Graph) -> T) -> T {
        change(&mut self.0.borrow_mut())
    }

    pub fn of(self, id: Id) -> Expr<'m> {
        Expr { math: self, id }
    }

    pub fn literal(self, value: f64) -> Expr<'m> {
        self.of(value.id(self))
    }

    pub fn constant(self, value: f64) -> Expr<'m> {
        self.number(Number::Constant(value))
    }

    pub fn number(self, number: Number) -> Expr<'m> {
        self.of(self.with(|graph| graph.number(number)))
    }

    pub fn coordinate(self, n: usize) -> Expr<'m> {
        self.of(self.with(|graph| graph.term(Term::Coordinate(n))))
    }

    pub fn in_space(self, space: Space, inside: impl Operand, outside: impl Operand) -> Expr<'m> {
        let [inside, outside] = [inside.id(self), outside.id(self)];
        self.of(self.with(|graph| graph.in_space(space, inside, outside)))
    }

    fn call(self, func: Func, arguments: &[Id]) -> Expr<'m> {
        self.of(self.with(|graph| graph.call(func, arguments)))
    }
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) = $func:ident,)+) => {
        impl Expr<'_> {
            $($(#[$doc])* pub fn $name(self, $($argument: impl Operand),*) -> Self {
                self.math.call(Func::$func, &[self.id, $($argument.id(self.math)),*])
            })+
        }
    };
}

functions! {
    abs() = Abs,
    floor() = Floor,
    fract() = Fract,
    sqrt() = Sqrt,
    exp() = Exp,
    sin() = Sin,
    cos() = Cos,
    min(other) = Min,
    max(other) = Max,
    modulo(divisor) = Mod,
    pow(exponent) = Pow,
    atan2(x) = Atan2,
    less(other) = Less,
    at_most(other) = AtMost,
    hash(other) = Hash,
    stays(row, seed) = Stays,
    equal(other) = Equal,
    smooth_rise(start, steepness) = SmoothRise,
    clamp(low, high) = Clamp,
    mix(other, share) = Mix,
    steepness() = Steepness,
    rise(start, steepness) = Rise,
    /// The first where this is not 0, and otherwise the second.
    pick(if_true, if_false) = If,
}

impl Expr<'_> {
    pub fn round(self) -> Self {
        (self + 0.5).floor()
    }

    pub fn radians(self) -> Self {
        self * (PI / 180.0)
    }

    /// Marks a jump that what follows makes up for.
    pub fn hidden_step(self) -> Self {
        self.math.with(|graph| graph.hide_step(self.id));
        self
    }

    /// Marks a value that is constant between jumps, though the steps that it comes from are hidden.
    pub fn shown_step(self) -> Self {
        self.math.with(|graph| graph.show_step(self.id));
        self
    }

    /// One channel of a colour, from sRGB to linear light.
    pub fn linear_light(self) -> Self {
        self.at_most(0.04045).hidden_step().pick(self / 12.92, ((self + 0.055) / 1.055).pow(2.4))
    }

    /// The other way.
    pub fn srgb(self) -> Self {
        self.at_most(0.003_130_8).hidden_step().pick(self * 12.92, self.pow(1.0 / 2.4) * 1.055 - 0.055)
    }

    /// Starts a loop of this many laps, and returns its lap.
    pub fn laps(self) -> Self {
        self.math.of(self.math.with(|graph| graph.lap(self.id)))
    }

    /// For a whole number: how many whole times the divisor goes into it, and what is left.
    pub fn div_rem(self, divisor: impl Operand) -> [Self; 2] {
        let quotient = (self / divisor).floor();
        [quotient, self - quotient * divisor]
    }

    /// As [`Fold`] has it.
    pub fn fold(self, [lap, guard]: [Self; 2], key: Option<Self>) -> Self {
        let fold = Fold { lap: lap.id, guard: guard.id, key: key.map(|key| key.id), value: self.id };
        self.math.of(self.math.with(|graph| graph.term(Term::Fold(fold))))
    }

    pub fn dot(a: &[Self], b: &[Self]) -> Self {
        a.iter().zip(b).map(|(&a, &b)| a * b).reduce(Add::add).expect("a vector has a part")
    }

    pub fn length(vector: &[Self]) -> Self {
        Self::dot(vector, vector).sqrt()
    }

    /// Zero stays zero.
    pub fn normalised(vector: &[Self]) -> Vec<Self> {
        let per_length = 1.0 / Self::length(vector);
        vector.iter().map(|&part| part * per_length).collect()
    }

    /// Clockwise as seen, with y down. A position that is turned so shows its pattern turned anticlockwise.
    pub fn turned([x, y]: [Self; 2], [cos, sin]: [Self; 2]) -> [Self; 2] {
        [x * cos - y * sin, x * sin + y * cos]
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident),+) => {$(
        impl<T: Operand> $operator<T> for Expr<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.math.call(Func::$operator, &[self.id, other.id(self.math)])
            }
        }

        impl<'m> $operator<Expr<'m>> for f64 {
            type Output = Expr<'m>;

            fn $method(self, other: Expr<'m>) -> Expr<'m> {
                other.math.literal(self).$method(other)
            }
        }
    )+};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

impl Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}
