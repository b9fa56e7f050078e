//! The positions at which a graph evaluates its fields. Each is made from an earlier one, back to the view's.
//!
//! Moving, turning and scaling are exact, in fixed point, which is what keeps a field right far from the origin. A
//! displacement is made of f32 terms. The graph keeps it as the last step, so that it rounds nothing but itself.

use super::{Func, Graph, Id};

/// A position's place in its list.
pub(crate) type PositionId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    /// That of the pixel, or of the point that is sampled.
    View,
    Exact {
        from: PositionId,
        step: ExactStep,
    },
    /// Moved by a term along each axis. This is a warp.
    Displaced {
        from: PositionId,
        by: [Id; 3],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExactStep {
    Shift(Shift),
    /// Applies this one of the graph's transforms.
    Transform(usize),
}

/// A move along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shift {
    pub axis: usize,
    /// The number that says how far.
    pub by: usize,
    pub is_backward: bool,
}

/// A rotation about the origin, and then a scale along each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    /// In degrees. Even a rotation of 0 gets the code for one, so that changing it compiles nothing.
    pub rotation: Option<f64>,
    pub frequency: [f64; 3],
}

impl Transform {
    /// The cosine and sine of the rotation: exact at right angles.
    pub fn turn(&self) -> [f64; 2] {
        let degrees = self.rotation.unwrap_or(0.0).rem_euclid(360.0);
        let (sin, cos) = libm::sincos(degrees.to_radians());
        if degrees % 90.0 == 0.0 { [cos.round(), sin.round()] } else { [cos, sin] }
    }

    pub fn apply(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let ([cos, sin], by) = (self.turn(), self.frequency);
        [(x * cos - y * sin) * by[0], (x * sin + y * cos) * by[1], z * by[2]]
    }
}

impl Graph {
    /// Adds a position, rewritten so that it has at most one displacement, which comes last. An exact step after a
    /// displacement moves in front of it, and the offset is transformed to match. Two displacements are added together.
    pub fn position(&mut self, position: Position) -> PositionId {
        let (Position::Exact { from, .. } | Position::Displaced { from, .. }) = position else {
            return self.positions.insert(position);
        };
        let Position::Displaced { from, by: earlier } = self.positions[from] else {
            return self.positions.insert(position);
        };
        let (from, by) = match position {
            Position::View => unreachable!("it comes from no other"),
            Position::Exact { step, .. } => {
                let by = match step {
                    ExactStep::Shift(_) => earlier,
                    ExactStep::Transform(transform) => {
                        let one = self.constant(1.0);
                        self.transform_vector(transform, earlier, one)
                    }
                };
                (self.positions.insert(Position::Exact { from, step }), by)
            }
            Position::Displaced { by, .. } => {
                (from, [0, 1, 2].map(|axis| self.call(Func::Add, &[earlier[axis], by[axis]])))
            }
        };
        self.positions.insert(Position::Displaced { from, by })
    }

    /// `vector` times `strength`, as it is seen after one of the graph's transforms.
    pub fn transform_vector(&mut self, transform: usize, mut vector: [Id; 3], strength: Id) -> [Id; 3] {
        let transform = self.transforms[transform];
        if transform.rotation.is_some() {
            let ([cos, sin], [x, y, _]) = (transform.turn(), vector);
            for (axis, row) in [[cos, -sin], [sin, cos]].into_iter().enumerate() {
                let [by_x, by_y] = row.map(|by| self.constant(by));
                let part = self.call(Func::Mul, &[x, by_x]);
                vector[axis] = self.call(Func::MulAdd, &[y, by_y, part]);
            }
        }
        [0, 1, 2].map(|axis| {
            let frequency = self.constant(transform.frequency[axis]);
            let cells = self.call(Func::Mul, &[strength, frequency]);
            self.call(Func::Mul, &[vector[axis], cells])
        })
    }

    /// The exact steps that lead from the view's position to this one, in order.
    pub fn exact_steps(&self, position: PositionId) -> Vec<ExactStep> {
        match self.positions[position] {
            Position::View => Vec::new(),
            Position::Exact { from, step } => [self.exact_steps(from), vec![step]].concat(),
            Position::Displaced { from, .. } => self.exact_steps(from),
        }
    }

    /// The indices of the transforms that lead from the view's position to this one, in order.
    pub fn transforms_to(&self, position: PositionId) -> impl Iterator<Item = usize> + use<> {
        self.exact_steps(position).into_iter().filter_map(|step| match step {
            ExactStep::Transform(index) => Some(index),
            ExactStep::Shift(_) => None,
        })
    }

    /// What displaces the position after those steps, if anything does.
    pub fn displacement(&self, position: PositionId) -> Option<[Id; 3]> {
        if let Position::Displaced { by, .. } = self.positions[position] { Some(by) } else { None }
    }
}
