//! The positions at which a graph evaluates its fields. Each is made from an earlier one, back to the view's or
//! to the origin of a [`World`].
//!
//! Moving, turning and scaling are exact, in fixed point, which is what keeps a field right far from the origin. A
//! displacement is made of f32 terms. The graph keeps it as the last step, so that it rounds nothing but itself.

use super::{Func, Graph, Id, Space};
use crate::view::Plane;

/// A position's place in its list.
pub(crate) type PositionId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    /// That of the pixel, or of the point that is sampled.
    View,
    /// Zero in this one of the graph's worlds. Only a displacement takes it anywhere.
    Origin(usize),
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

/// A space whose positions are f32 terms alone, such as the inside of a scattered copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct World {
    pub dims: usize,
    /// Whether its fields repeat as the view's do.
    pub tiles: bool,
    pub is_sphere: bool,
    /// Roughly how many of its cells lie in one of the view's.
    pub zoom: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ExactStep {
    Shift(Shift),
    /// Applies this one of the graph's transforms.
    Transform(usize),
    /// Keeps two axes, so that a field takes its 2D form. A position has at most one, and a sphere's has none.
    Flatten(Plane),
}

/// A move along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shift {
    pub axis: usize,
    /// The number that says how far.
    pub by: usize,
    pub is_backward: bool,
}

/// A move, a rotation about the origin, and then a scale along each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub offset: [f64; 3],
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

    /// What it does to a vector, which its offset does not move.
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
        if let Position::Exact { step: ExactStep::Flatten(_), .. } = position
            && (self.own_dims(from) == Some(2) || self.world_of(from).is_some_and(|world| world.is_sphere))
        {
            return from;
        }
        let Position::Displaced { from, by: earlier } = self.positions[from] else {
            return self.positions.insert(position);
        };
        let (from, by) = match position {
            Position::View | Position::Origin(_) => unreachable!("it comes from no other"),
            Position::Exact { step, .. } => {
                let by = match step {
                    ExactStep::Shift(_) | ExactStep::Flatten(Plane::Xy) => earlier,
                    ExactStep::Flatten(Plane::Xz) if self.world_of(from).is_some() => [0, 2, 1].map(|n| earlier[n]),
                    ExactStep::Flatten(Plane::Xz) => [earlier[0], self.along_xz(earlier[1], earlier[2]), earlier[2]],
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

    /// Of two values that are along the view's y and z, the one that is along the second axis of [`Plane::Xz`].
    pub(super) fn along_xz(&mut self, of_y: Id, of_z: Id) -> Id {
        let unless_sphere = self.in_space(Space::ThreeD, of_z, of_y);
        self.in_space(Space::Sphere, of_y, unless_sphere)
    }

    /// The plane that a position has been flattened to, if any.
    pub fn plane_of(&self, position: PositionId) -> Option<Plane> {
        self.ancestry(position).find_map(|position| match position {
            Position::Exact { step: ExactStep::Flatten(plane), .. } => Some(plane),
            _ => None,
        })
    }

    /// 2 or 3, or `None` for a position that has as many axes as the view.
    pub fn own_dims(&self, position: PositionId) -> Option<usize> {
        self.plane_of(position).map(|_| 2).or(self.world_of(position).map(|world| world.dims))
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

    /// This position and those that it comes from, in turn.
    fn ancestry(&self, position: PositionId) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(self.positions[position]), |position| match *position {
            Position::View | Position::Origin(_) => None,
            Position::Exact { from, .. } | Position::Displaced { from, .. } => Some(self.positions[from]),
        })
    }

    /// `None` for a position that comes from the view's.
    pub fn world_of(&self, position: PositionId) -> Option<World> {
        self.world_index(position).map(|index| self.worlds[index])
    }

    pub fn world_index(&self, position: PositionId) -> Option<usize> {
        if let Position::Origin(index) = self.ancestry(position).last()? { Some(index) } else { None }
    }

    /// The exact steps that lead to this position, in order.
    pub fn exact_steps(&self, position: PositionId) -> Vec<ExactStep> {
        let step = |position| if let Position::Exact { step, .. } = position { Some(step) } else { None };
        let mut steps: Vec<_> = self.ancestry(position).filter_map(step).collect();
        steps.reverse();
        steps
    }

    /// The same without the shifts, which change no field's lattices.
    pub fn shaping_steps(&self, position: PositionId) -> Vec<ExactStep> {
        Vec::from_iter(self.exact_steps(position).into_iter().filter(|step| !matches!(step, ExactStep::Shift(_))))
    }

    /// The most exact steps that lead to any position from the `first`th on.
    pub fn most_steps(&self, first: PositionId) -> usize {
        (first..self.positions.len()).map(|position| self.exact_steps(position).len()).max().unwrap_or(0)
    }

    pub fn position_count(&self) -> usize {
        self.positions.len()
    }

    /// The position before any displacement.
    pub fn exact_part(&self, position: PositionId) -> PositionId {
        if let Position::Displaced { from, .. } = self.positions[position] { from } else { position }
    }

    /// The indices of the transforms that lead to this position, in order.
    pub fn transforms_to(&self, position: PositionId) -> impl Iterator<Item = usize> + use<> {
        self.exact_steps(position).into_iter().filter_map(|step| match step {
            ExactStep::Transform(index) => Some(index),
            ExactStep::Shift(_) | ExactStep::Flatten(_) => None,
        })
    }

    /// What displaces the position after those steps, if anything does.
    pub fn displacement(&self, position: PositionId) -> Option<[Id; 3]> {
        if let Position::Displaced { by, .. } = self.positions[position] { Some(by) } else { None }
    }
}
