//! A square lattice as terms, for the nodes that are made of those. A position's cell and fraction are linear in it, so
//! `plan/exact` keeps them exact far out.

use crate::graph::{Expr, Math, Number, Position};
use crate::hash::poisson;

/// The cells after which a lattice that does not tile repeats. An f32 holds such an index exactly.
const ENDLESS_PERIOD: f64 = poisson::ENDLESS_PERIOD as f64;

/// One axis of a lattice, fitted to a seamless image.
#[derive(Clone, Copy)]
pub(super) struct Axis<'m> {
    /// In the lattice's cells.
    pub position: Expr<'m>,
    /// The lattice's cells in one of the view's.
    pub frequency: Expr<'m>,
    /// Cells until it repeats.
    pub period: Expr<'m>,
}

impl<'m> Axis<'m> {
    /// A seamless image gets a whole number of groups of `group` cells.
    pub fn new(math: Math<'m>, axis: usize, frequency: f64, group: f64) -> Self {
        let position = math.with(|graph| graph.position(Position::View));
        let tile = math.number(Number::Tile { position, axis, repeat: group / frequency });
        let fitted = (tile * math.constant(frequency / group)).round().max(1.0) * math.constant(group);
        let frequency = tile.pick(fitted / tile, math.constant(frequency));
        let period = tile.pick(fitted, math.constant((ENDLESS_PERIOD / group).floor() * group));
        Self { position: math.coordinate(axis) * frequency, frequency, period }
    }

    pub fn moved(self, cells: Expr<'m>) -> Self {
        Self { position: self.position + cells, ..self }
    }

    /// The index of the position's cell, however large.
    pub fn whole(self) -> Expr<'m> {
        self.position.floor().hidden_step()
    }

    /// The same from 0 to the period, by which the cell is hashed.
    pub fn cell(self) -> Expr<'m> {
        self.whole().modulo(self.period)
    }

    /// That of the cell so many further on.
    pub fn beside(self, cells: Expr<'m>) -> Expr<'m> {
        (self.cell() + cells).modulo(self.period)
    }

    /// Where the position is in its cell, from 0 to 1.
    pub fn fraction(self) -> Expr<'m> {
        self.position.fract()
    }
}

/// Points strewn over a lattice.
#[derive(Clone, Copy)]
pub(super) struct Points {
    pub seed: i64,
    /// In each cell.
    pub count: f64,
    pub jitter: f64,
    /// How far one has any effect, in cells.
    pub reach: f64,
}

/// One lap of a loop over the points that could reach a position.
pub(super) struct Neighbour<'m> {
    pub lap: Expr<'m>,
    /// What its random numbers are drawn from. The first two have placed it.
    key: Expr<'m>,
    /// From the point to the position, in the lattice's cells.
    pub offset: [Expr<'m>; 2],
}

impl<'m> Neighbour<'m> {
    pub fn new(math: Math<'m>, axes: [Axis<'m>; 2], Points { seed, count, jitter, reach }: Points) -> Self {
        // The cells whose middles lie within this of the position, along an axis, are so many at most.
        let farthest = reach + jitter / 2.0;
        let side = (2.0 * farthest).ceil().max(1.0);
        let lap = math.constant(side * side * count).laps();
        let [cell, nth] = lap.div_rem(math.constant(count));
        let [row, column] = cell.div_rem(math.constant(side));

        let (axes, steps) = (axes.map(|axis| axis.moved(math.constant(0.5 - farthest))), [column, row]);
        let key = math.number(Number::Seed(seed)).hash(nth).hash(axes[0].beside(column)).hash(axes[1].beside(row));
        let offset = [0, 1].map(|n| {
            let strayed = (key.hash(n as f64) - 0.5) * math.constant(jitter);
            axes[n].fraction() + (math.constant(farthest - 1.0) - steps[n]) - strayed
        });
        Self { lap, key, offset }
    }

    /// More random numbers from 0 to 1 that are the point's own.
    pub fn randoms<const N: usize>(&self) -> [Expr<'m>; N] {
        std::array::from_fn(|n| self.key.hash((2 + n) as f64))
    }
}
