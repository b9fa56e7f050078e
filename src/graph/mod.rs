//! What a recipe's nodes come down to: a list of scalar terms, each made from earlier ones, and the positions at which
//! they evaluate fields. It knows nothing of a view. Equal terms are shared, and calls on constants are worked out at once.

mod derivative;
mod extract;
mod func;
mod loops;
mod math;
mod order;
mod placement;
mod position;
mod program;
mod raster;

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

pub(crate) use self::extract::Extract;
pub(crate) use self::func::{Func, HUGE, TINY};
pub(crate) use self::loops::{Fold, Loop, Step};
pub(crate) use self::math::{Expr, Math};
pub(crate) use self::placement::Placement;
pub(crate) use self::position::{ExactStep, Position, PositionId, Shift, Transform, World};
pub(crate) use self::program::{CoordinateShape, PLAIN_COORDINATES, Program};
pub(crate) use self::raster::{Filtered, RasterSource, Read};
use crate::document::Span;
use crate::fields::Field;
use crate::fields::common::Output;
use crate::fields::part::Part;
use crate::view::{Plane, Scene};

/// Numbers, arithmetic and field channels, in a whole recipe.
pub(crate) const MAX_TERMS: usize = 100_000;

/// A term's place in its list.
pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// An entry in the list of numbers, which are the same for every pixel.
    Number(usize),
    /// 0 to 2 are x, y and z, in the view's cells. 3 to 5 are u, v and w, which run from 0 to 1 across the image. A
    /// [`Program`] may have more.
    Coordinate(usize),
    /// One channel of one output of an evaluation. In a graph, `output` is one of its readings. In a [`Program`], it
    /// counts among those that are read from the evaluation.
    Field {
        evaluation: usize,
        output: usize,
        channel: usize,
    },
    /// Arguments past the function's arity repeat the first.
    Call(Func, [Id; 3]),
    /// Which lap of a loop it is, from 0. Whatever depends on this is worked out again in each lap.
    Lap {
        /// Tells the loop from others.
        serial: usize,
        /// A number.
        count: Id,
        /// The lap of the loop that this one is inside.
        within: Option<Id>,
    },
    /// What a loop makes of a term that is inside it.
    Fold(Fold),
    Read(Read),
}

type Inputs = std::iter::Flatten<std::array::IntoIter<Option<Id>, 4>>;

impl Term {
    /// The terms that it is made from. `warp` gives those that displace an evaluation.
    fn inputs(self, warp: impl FnOnce(usize) -> Option<[Id; 3]>) -> Inputs {
        let three = |[a, b, c]: [Id; 3]| [Some(a), Some(b), Some(c), None];
        let inputs = match self {
            Self::Call(_, arguments) => three(arguments),
            Self::Field { evaluation, .. } => warp(evaluation).map_or([None; 4], three),
            Self::Lap { count, within, .. } => [Some(count), within, None, None],
            Self::Fold(Fold { lap, guard, key, value }) => [Some(lap), Some(guard), key, Some(value)],
            Self::Read(Read { at: [x, y], .. }) => [Some(x), Some(y), None, None],
            Self::Number(_) | Self::Coordinate(_) => [None; 4],
        };
        inputs.into_iter().flatten()
    }

    /// The same with another id for each term that it names.
    pub fn renumbered(self, new: impl Fn(Id) -> Id) -> Self {
        match self {
            Self::Call(func, arguments) => Self::Call(func, arguments.map(new)),
            Self::Lap { serial, count, within } => Self::Lap { serial, count: new(count), within: within.map(new) },
            Self::Fold(Fold { lap, guard, key, value }) => {
                Self::Fold(Fold { lap: new(lap), guard: new(guard), key: key.map(&new), value: new(value) })
            }
            Self::Read(read) => Self::Read(Read { at: read.at.map(new), ..read }),
            Self::Number(_) | Self::Coordinate(_) | Self::Field { .. } => self,
        }
    }
}

/// Where a number comes from. Only a constant is known before the program is bound to a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Constant(f64),
    /// One channel of a knob that an exported function takes as an argument, and the value that it has until then.
    Knob {
        argument: usize,
        channel: usize,
        value: f64,
    },
    Time,
    Phase,
    /// So many pixels, in cells.
    Pixels(f64),
    /// One cell, as a share of the image along an axis.
    Cell {
        axis: usize,
    },
    /// The image's length along an axis, in the cells of a position, if it tiles along that axis. Otherwise 0.
    Tile {
        position: PositionId,
        axis: usize,
        /// The cells of the pattern that is fitted to it a whole number of times.
        repeat: f64,
    },
    /// The same for the lattice of a `points` node, as a whole number of its cells.
    PointCells {
        position: PositionId,
        axis: usize,
        spacing: f64,
    },
    /// What band-limiting leaves of detail of this frequency, from 0 to 1.
    Visibility(f64),
    /// How many of a raster's texels lie across the image, along an axis.
    Texels {
        raster: usize,
        axis: usize,
    },
    /// Where among those texels the image starts.
    FirstTexel {
        raster: usize,
        axis: usize,
    },
    /// The view's seed mixed with this one, as a whole number of 24 bits.
    Seed(i64),
    /// `id`, until a `scatter` puts a copy's own in its place.
    CopyId,
    /// What [`Placement::leaving`] gives. No map keeps one.
    StandIn,
    /// The samples along a side of a pixel, to this power.
    Samples(u32),
    /// Whether the view is of this sort. A program has only the side of an `If` that this picks.
    Is(Space),
    /// A small share of a cell of an output's finest octave, in the node's cells, to take a difference over.
    Probe {
        evaluation: usize,
        output: usize,
    },
    /// Stands for a field's third derivative, which nothing computes. A map that needs it is refused.
    ThirdDerivative,
    /// The slope of one channel of `to_point`, along that axis of the node.
    ToPointSlope {
        evaluation: usize,
        output: usize,
        axis: usize,
    },
    /// The low or the high end of the range of one of an evaluation's outputs, or of its classic range.
    RangeEnd {
        evaluation: usize,
        output: usize,
        end: usize,
        is_classic: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Space {
    /// A volume, or a slice of one.
    ThreeD,
    Volume,
    /// Only a [`World`] can be one.
    Sphere,
}

impl Space {
    pub fn holds(self, view: &Scene) -> bool {
        match self {
            Self::ThreeD => view.dims == 3,
            Self::Volume => view.is_volume,
            Self::Sphere => false,
        }
    }
}

impl Number {
    /// For an end of an output's range, that of its classic range. Any other number stays as it is.
    pub fn classic(mut self) -> Self {
        if let Self::RangeEnd { is_classic, .. } = &mut self {
            *is_classic = true;
        }
        self
    }
}

/// A node's name, and where the recipe's text has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub name: String,
    pub span: Span,
}

/// A node of a recipe that is a field.
#[derive(Clone, Debug)]
pub(crate) struct FieldNode {
    pub label: Label,
    pub field: Field,
    pub seed: i64,
    /// Its own output, and each that the recipe reads as `NAME.OUTPUT`.
    pub named_outputs: Vec<Output>,
    /// If the node is made of its octaves one by one, which of them this is.
    pub only_octave: Option<usize>,
}

/// A node of a recipe that is a raster.
#[derive(Clone, Debug)]
pub(crate) struct RasterNode {
    pub label: Label,
    pub source: RasterSource,
    /// The plane of the view that it lies on, if it is under `axes`.
    pub plane: Option<Plane>,
}

/// A field node at one position. Any of its outputs can be read from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Evaluation {
    pub node: usize,
    pub position: PositionId,
}

/// A part of one of a field's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    /// Its index among the field's outputs.
    pub output: usize,
    pub part: Part,
}

/// A list that holds equal items once.
#[derive(Clone, Debug)]
pub(crate) struct Interned<T> {
    items: Vec<T>,
    indices: HashMap<T, usize>,
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Interned<T> {
    /// The item's index, having added it if it is new.
    pub fn insert(&mut self, item: T) -> usize {
        *self.indices.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

impl<T> std::ops::Deref for Interned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub terms: Interned<Term>,
    pub numbers: Vec<Number>,
    pub field_nodes: Vec<FieldNode>,
    pub rasters: Vec<RasterNode>,
    pub transforms: Vec<Transform>,
    pub worlds: Vec<World>,
    positions: Interned<Position>,
    pub evaluations: Interned<Evaluation>,
    pub readings: Interned<Reading>,
    derivatives: derivative::Derivatives,
}

impl Graph {
    pub fn term(&mut self, term: Term) -> Id {
        self.terms.insert(term)
    }

    /// Adds a number. Equal ones are never merged: if they were, changing one would change the list of terms, and the
    /// GPU would compile a new pipeline.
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

    pub fn field(&mut self, evaluation: usize, reading: Reading, channel: usize) -> Id {
        let output = self.readings.insert(reading);
        self.term(Term::Field { evaluation, output, channel })
    }

    /// The field that an evaluation is of.
    pub fn field_of(&self, evaluation: usize) -> &Field {
        &self.field_nodes[self.evaluations[evaluation].node].field
    }

    /// `inside` in a view of that sort, and otherwise `outside`. A plan computes only one of them.
    pub fn in_space(&mut self, space: Space, inside: Id, outside: Id) -> Id {
        let is_inside = self.number(Number::Is(space));
        self.call(Func::If, &[is_inside, inside, outside])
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

    /// The terms that one is made from.
    pub fn inputs(&self, id: Id) -> Inputs {
        self.terms[id].inputs(|evaluation| self.displacement(self.evaluations[evaluation].position))
    }

    /// The rasters that some terms read, without those that the rasters' own inputs do.
    pub fn rasters_read_by(&self, roots: &[Id]) -> Vec<usize> {
        let raster = |id: Id| if let Term::Read(read) = self.terms[id] { Some(read.raster) } else { None };
        let sources = roots.iter().flat_map(|&root| self.sources(root, |_| false));
        sources.filter_map(raster).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The sort of view that a term asks about, if it does.
    fn asked_space(&self, id: Id) -> Option<Space> {
        let Term::Number(index) = self.terms[id] else { return None };
        if let Number::Is(space) = self.numbers[index] { Some(space) } else { None }
    }

    /// A term and all that it comes from, inputs first, but for those that are `known` and what only they come from.
    fn sources(&self, root: Id, known: impl Fn(Id) -> bool) -> BTreeSet<Id> {
        let (mut found, mut unseen) = (BTreeSet::new(), vec![root]);
        while let Some(id) = unseen.pop() {
            if !known(id) && found.insert(id) {
                unseen.extend(self.inputs(id));
            }
        }
        found
    }
}

/// An item's place in a list, having added it if it is new.
fn find_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
