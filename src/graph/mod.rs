//! What a recipe's nodes come down to: a list of scalar terms, each made from earlier ones.
//! It knows nothing of a view or of TOML. Equal terms are shared, and calls on constants are worked out at once.

mod func;
mod program;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

pub(crate) use self::func::{Func, HUGE, TINY};
pub(crate) use self::program::Program;
use crate::fields::Field;

/// How far away, in cells, `normal` and `slope` look.
pub(crate) const PROBE_CELLS: f64 = 1.0 / 1024.0;

/// A term's place in its list.
pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// An entry in the list of numbers, which are the same for every pixel.
    Number(usize),
    /// x, y, z, u, v or w.
    Coordinate(usize),
    Field {
        tap: usize,
        channel: usize,
    },
    /// Arguments past the function's arity repeat the first.
    Call(Func, [Id; 3]),
}

/// Where a number comes from. All but the first wait for the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Constant(f64),
    Time,
    Phase,
    /// `PROBE_CELLS` as a share of the image's width or height.
    Probe {
        axis: usize,
    },
    /// The low or the high end of a source's range.
    RangeEnd {
        source: usize,
        end: usize,
    },
    /// The same of its classic range.
    ClassicRangeEnd {
        source: usize,
        end: usize,
    },
}

impl Number {
    /// For an end of a source's range, that of its classic range. Any other number stays as it is.
    pub fn classic(self) -> Self {
        if let Self::RangeEnd { source, end } = self { Self::ClassicRangeEnd { source, end } } else { self }
    }
}

/// A node's name, and where the recipe's text has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub name: String,
    pub span: Option<Range<usize>>,
}

/// A field node.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub label: Label,
    pub field: Field,
    pub frequency: [f64; 3],
    /// In degrees, if the node has the setting.
    pub rotation: Option<f64>,
    pub seed: i64,
}

impl Source {
    /// The cosine and sine of the rotation: exact at right angles.
    pub fn turn(&self) -> [f64; 2] {
        let degrees = self.rotation.unwrap_or(0.0).rem_euclid(360.0);
        let (sin, cos) = libm::sincos(degrees.to_radians());
        if degrees % 90.0 == 0.0 { [cos.round(), sin.round()] } else { [cos, sin] }
    }
}

/// One evaluation of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tap {
    pub source: usize,
    /// How many probes from the pixel it is, along x and y.
    pub probes: [u32; 2],
    /// What moves the position along each of the node's own axes, in its own cells.
    pub warp: Option<[Id; 3]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub terms: Vec<Term>,
    pub numbers: Vec<Number>,
    pub taps: Vec<Tap>,
    pub sources: Vec<Source>,
    known_terms: HashMap<Term, Id>,
    known_taps: HashMap<Tap, usize>,
    /// Each term's twin a probe further along x, and along y.
    probed: [HashMap<Id, Id>; 2],
    probe_steps: [Option<Id>; 4],
}

impl Graph {
    pub fn term(&mut self, term: Term) -> Id {
        *self.known_terms.entry(term).or_insert_with(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }

    /// Equal numbers are never merged: the terms must stay the same when one of them changes.
    pub fn number(&mut self, number: Number) -> Id {
        self.numbers.push(number);
        self.term(Term::Number(self.numbers.len() - 1))
    }

    pub fn constant(&mut self, value: f64) -> Id {
        self.number(Number::Constant(value))
    }

    /// The value of a term that depends on neither the position nor the view.
    pub fn value(&self, id: Id) -> Option<f64> {
        let Term::Number(index) = self.terms[id] else { return None };
        if let Number::Constant(value) = self.numbers[index] { Some(value) } else { None }
    }

    pub fn call(&mut self, func: Func, arguments: &[Id]) -> Id {
        assert_eq!(arguments.len(), func.arity());
        let arguments = [0, 1, 2].map(|n| *arguments.get(n).unwrap_or(&arguments[0]));
        match arguments.map(|id| self.value(id)) {
            [Some(a), Some(b), Some(c)] => self.constant(func.apply([a, b, c])),
            _ => self.term(self.fused(func, arguments)),
        }
    }

    /// A sum with a product becomes one term, which saves the CPU a pass.
    fn fused(&self, func: Func, arguments @ [a, b, _]: [Id; 3]) -> Term {
        match (func, self.terms[a], self.terms[b]) {
            (Func::Add, _, Term::Call(Func::Mul, [x, y, _])) => Term::Call(Func::MulAdd, [x, y, a]),
            (Func::Add, Term::Call(Func::Mul, [x, y, _]), _) => Term::Call(Func::MulAdd, [x, y, b]),
            _ => Term::Call(func, arguments),
        }
    }

    pub fn field(&mut self, tap: Tap, channel: usize) -> Id {
        let tap = *self.known_taps.entry(tap).or_insert_with(|| {
            self.taps.push(tap);
            self.taps.len() - 1
        });
        self.term(Term::Field { tap, channel })
    }

    /// The terms that one is made from.
    pub fn inputs(&self, id: Id) -> impl Iterator<Item = Id> + use<> {
        let inputs = match self.terms[id] {
            Term::Call(_, arguments) => Some(arguments),
            Term::Field { tap, .. } => self.taps[tap].warp,
            Term::Number(_) | Term::Coordinate(_) => None,
        };
        inputs.into_iter().flatten()
    }

    /// The same term, evaluated `PROBE_CELLS` further along x or y.
    pub fn probe(&mut self, root: Id, axis: usize) -> Id {
        let (mut needed, mut unseen) = (BTreeSet::new(), vec![root]);
        while let Some(id) = unseen.pop() {
            if !self.probed[axis].contains_key(&id) && needed.insert(id) {
                unseen.extend(self.inputs(id));
            }
        }
        for id in needed {
            let twins = |graph: &Self, ids: [Id; 3]| ids.map(|id| graph.probed[axis][&id]);
            let twin = match self.terms[id] {
                Term::Coordinate(n) if n % 3 == axis => {
                    let step = self.probe_step(n);
                    self.call(Func::Add, &[id, step])
                }
                Term::Number(_) | Term::Coordinate(_) => id,
                Term::Call(func, arguments) => self.term(Term::Call(func, twins(self, arguments))),
                Term::Field { tap, channel } => {
                    let mut tap = self.taps[tap];
                    tap.probes[axis] += 1;
                    tap.warp = tap.warp.map(|warp| twins(self, warp));
                    self.field(tap, channel)
                }
            };
            self.probed[axis].insert(id, twin);
        }
        self.probed[axis][&root]
    }

    /// What a probe adds to x, y, u or v.
    fn probe_step(&mut self, coordinate: usize) -> Id {
        let (axis, is_share) = (coordinate % 3, coordinate >= 3);
        let slot = axis + 2 * usize::from(is_share);
        let step = self.probe_steps[slot].unwrap_or_else(|| {
            self.number(if is_share { Number::Probe { axis } } else { Number::Constant(PROBE_CELLS) })
        });
        *self.probe_steps[slot].insert(step)
    }
}
