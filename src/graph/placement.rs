//! Copies part of a graph to another position. Transforms, scattered copies, spheres, a pixel's samples and central
//! differences are all this.

use std::collections::HashMap;

use super::{
    Evaluation, ExactStep, Func, Graph, Id, Number, Position, PositionId, RasterSource, Read, Shift, Space, Term, World,
};
use crate::view::Plane;

/// What takes the place of the view's position, and what has been copied there so far.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    position: PositionId,
    /// x, y, z, u, v and w.
    coordinates: [Id; 6],
    /// Roughly how many of the new cells lie in an old one.
    zoom: f64,
    /// The lap of the loop that the position changes in.
    within: Option<Id>,
    /// For a scattered copy, its `id`. One cell is then its whole image.
    copy_id: Option<Id>,
    terms: HashMap<Id, Id>,
    /// By the old position and the one that stands for the view's.
    positions: HashMap<[PositionId; 2], PositionId>,
    numbers: HashMap<usize, usize>,
    worlds: HashMap<usize, usize>,
    rasters: HashMap<usize, usize>,
}

impl Placement {
    /// `xyz` are the position's coordinates as terms.
    pub fn new(graph: &mut Graph, position: PositionId, xyz: [Id; 3], zoom: f64) -> Self {
        let [u, v, w] = [0, 1, 2].map(|axis| {
            let [old, share] = [axis, 3 + axis].map(|n| graph.term(Term::Coordinate(n)));
            if xyz[axis] == old {
                return share;
            }
            let (moved, cell) = (graph.call(Func::Sub, &[xyz[axis], old]), graph.number(Number::Cell { axis }));
            graph.call(Func::MulAdd, &[moved, cell, share])
        });
        Self {
            position,
            coordinates: [xyz[0], xyz[1], xyz[2], u, v, w],
            zoom,
            within: None,
            copy_id: None,
            terms: HashMap::new(),
            positions: HashMap::new(),
            numbers: HashMap::new(),
            worlds: HashMap::new(),
            rasters: HashMap::new(),
        }
    }

    /// At a position that is these terms alone, one for each of the world's axes.
    pub fn in_world(graph: &mut Graph, world: World, at: &[Id]) -> Self {
        let zero = graph.shared(0.0);
        let by = [0, 1, 2].map(|axis| at.get(axis).copied().unwrap_or(zero));
        graph.worlds.push(world);
        let from = graph.position(Position::Origin(graph.worlds.len() - 1));
        let position = graph.position(Position::Displaced { from, by });
        Self::new(graph, position, by, world.zoom)
    }

    /// At the view's position, moved along x and y.
    pub fn moved(graph: &mut Graph, [right, down]: [Id; 2]) -> Self {
        let (from, zero) = (graph.position(Position::View), graph.shared(0.0));
        let position = graph.position(Position::Displaced { from, by: [right, down, zero] });
        let [x, y, z] = [0, 1, 2].map(|n| graph.term(Term::Coordinate(n)));
        let xyz = [graph.call(Func::Add, &[x, right]), graph.call(Func::Add, &[y, down]), z];
        Self::new(graph, position, xyz, 1.0)
    }

    /// On a plane of the view, where everything takes its 2D form. A sphere has no such plane, and stays as it is.
    pub fn flat(graph: &mut Graph, plane: Plane) -> Self {
        let (from, zero) = (graph.position(Position::View), graph.shared(0.0));
        let position = graph.position(Position::Exact { from, step: ExactStep::Flatten(plane) });
        let old = [0, 1, 2, 3, 4, 5].map(|n| graph.term(Term::Coordinate(n)));
        let coordinates = std::array::from_fn(|n| match n % 3 {
            1 if plane == Plane::Xz => graph.along_xz(old[n], old[n + 1]),
            2 => graph.in_space(Space::Sphere, old[n], zero),
            _ => old[n],
        });
        Self { coordinates, ..Self::new(graph, position, [old[0], old[1], old[2]], 1.0) }
    }

    /// For a position that changes from one lap of a loop to the next.
    pub fn within(self, lap: Id) -> Self {
        Self { within: Some(lap), ..self }
    }

    /// For a scattered copy, whose u and v are given.
    pub fn of_copy(mut self, id: Id, uv: [Id; 2]) -> Self {
        let [x, y, z, ..] = self.coordinates;
        self.coordinates = [x, y, z, uv[0], uv[1], z];
        Self { copy_id: Some(id), ..self }
    }

    /// A stand-in for a term, which copying turns back into the term as it is, at the old position.
    pub fn leaving(&mut self, graph: &mut Graph, id: Id) -> Id {
        let stand_in = graph.number(Number::StandIn);
        self.terms.insert(stand_in, id);
        stand_in
    }

    /// The same term at the new position.
    pub fn term(&mut self, graph: &mut Graph, root: Id) -> Id {
        let (world, plane) = (graph.world_of(self.position), graph.plane_of(self.position));
        for id in graph.sources(root, |id| self.terms.contains_key(&id)) {
            let copy = match graph.terms[id] {
                Term::Coordinate(n) => self.coordinates[n],
                Term::Number(index) => match (graph.numbers[index], self.copy_id) {
                    (Number::CopyId, Some(own)) => own,
                    (Number::Cell { .. }, Some(_)) => graph.shared(1.0),
                    (Number::Cell { axis: 1 }, _) if plane == Some(Plane::Xz) => {
                        let of_z = graph.number(Number::Cell { axis: 2 });
                        graph.along_xz(id, of_z)
                    }
                    _ => {
                        let index = self.number_at(graph, index);
                        graph.term(Term::Number(index))
                    }
                },
                Term::Call(Func::If, [a, b, c]) if let Some((space, world)) = graph.asked_space(a).zip(world) => {
                    let holds = space == Space::ThreeD && world.dims == 3 || space == Space::Sphere && world.is_sphere;
                    self.terms[&if holds { b } else { c }]
                }
                Term::Call(Func::If, [a, b, c])
                    if let Some(space) = graph.asked_space(a).filter(|_| plane.is_some()) =>
                {
                    let [inside, outside] = [b, c].map(|id| self.terms[&id]);
                    match space {
                        Space::Volume => outside,
                        Space::Sphere => graph.call(Func::If, &[a, inside, outside]),
                        Space::ThreeD => graph.in_space(Space::Sphere, inside, outside),
                    }
                }
                term @ (Term::Call(..) | Term::Fold(_)) => graph.term(term.renumbered(|id| self.terms[&id])),
                Term::Read(read) => {
                    let raster = self.raster(graph, read.raster);
                    graph.term(Term::Read(Read { raster, ..read }).renumbered(|id| self.terms[&id]))
                }
                Term::Lap { count, within, .. } => graph.term(Term::Lap {
                    serial: graph.terms.len(),
                    count: self.terms[&count],
                    within: within.map(|lap| self.terms[&lap]).or(self.within),
                }),
                Term::Field { evaluation, output, channel } => {
                    let Evaluation { node, position } = graph.evaluations[evaluation];
                    let position = self.position_on(graph, position, self.position);
                    let evaluation = graph.evaluations.insert(Evaluation { node, position });
                    graph.term(Term::Field { evaluation, output, channel })
                }
            };
            graph.mark_as(copy, id);
            self.terms.insert(id, copy);
            // What is flat stays as it is, so nodes that are made of each other still share their terms.
            self.terms.extend(plane.map(|_| (copy, copy)));
        }
        self.terms[&root]
    }

    /// The same for a number, which may depend on the lattice that a field has at its position.
    pub fn number(&mut self, graph: &mut Graph, mut number: Number) -> Number {
        match &mut number {
            Number::Pixels(scale) | Number::Visibility(scale) => *scale *= self.zoom,
            Number::Texels { raster, .. } | Number::FirstTexel { raster, .. } => *raster = self.raster(graph, *raster),
            Number::Tile { position, .. } | Number::PointCells { position, .. } => {
                *position = self.exact_position(graph, *position)
            }
            Number::Probe { evaluation, .. }
            | Number::ToPointSlope { evaluation, .. }
            | Number::RangeEnd { evaluation, .. } => {
                let Evaluation { node, position } = graph.evaluations[*evaluation];
                let position = self.exact_position(graph, position);
                *evaluation = graph.evaluations.insert(Evaluation { node, position });
            }
            _ => {}
        }
        number
    }

    /// The same for one in the graph's list.
    fn number_at(&mut self, graph: &mut Graph, index: usize) -> usize {
        if let Some(&known) = self.numbers.get(&index) {
            return known;
        }
        let (old, mut copy) = (graph.numbers[index], index);
        let new = self.number(graph, old);
        // Whether a length is copied must not depend on the zoom, which a user can change.
        if new != old || matches!(old, Number::Pixels(_) | Number::Visibility(_)) {
            copy = graph.numbers.len();
            graph.numbers.push(new);
        }
        *self.numbers.entry(index).or_insert(copy)
    }

    /// The same for a raster. A filter in a scattered copy is baked again, over the copy's own square, and any raster on a
    /// plane is laid out on that.
    fn raster(&mut self, graph: &mut Graph, index: usize) -> usize {
        let (mut node, plane) = (graph.rasters[index].clone(), graph.plane_of(self.position));
        match &mut node.source {
            RasterSource::Filtered(filtered) if self.copy_id.is_some() && !filtered.is_in_copy => {
                filtered.is_in_copy = true
            }
            _ if plane.is_some() && node.plane.is_none() => node.plane = plane,
            _ => return index,
        }
        *self.rasters.entry(index).or_insert_with(|| {
            graph.rasters.push(node);
            graph.rasters.len() - 1
        })
    }

    /// The same for a world, whose fields now see other pixels, and tile only if those around it do.
    fn world(&mut self, graph: &mut Graph, index: usize) -> usize {
        *self.worlds.entry(index).or_insert_with(|| {
            let (old, tiles) = (graph.worlds[index], graph.world_of(self.position).is_none_or(|around| around.tiles));
            graph.worlds.push(World { zoom: old.zoom * self.zoom, tiles: old.tiles && tiles, ..old });
            graph.worlds.len() - 1
        })
    }

    fn exact_position(&mut self, graph: &mut Graph, position: PositionId) -> PositionId {
        self.position_on(graph, graph.exact_part(position), graph.exact_part(self.position))
    }

    /// The position with `base` for the view's. The terms that displace it must have been copied.
    fn position_on(&mut self, graph: &mut Graph, position: PositionId, base: PositionId) -> PositionId {
        if let Some(&known) = self.positions.get(&[position, base]) {
            return known;
        }
        let copy = match graph.positions[position] {
            Position::View => return base,
            Position::Origin(index) => Position::Origin(self.world(graph, index)),
            Position::Exact { from, mut step } => {
                if let ExactStep::Shift(shift) = &mut step {
                    shift.by = self.number_at(graph, shift.by);
                }
                Position::Exact { from: self.position_on(graph, from, base), step }
            }
            Position::Displaced { from, by } => {
                Position::Displaced { from: self.position_on(graph, from, base), by: by.map(|id| self.terms[&id]) }
            }
        };
        *self.positions.entry([position, base]).or_insert(graph.position(copy))
    }
}

impl Graph {
    /// A term's central difference along each of the view's axes, over `radius` cells each way.
    pub fn central_differences(&mut self, root: Id, radius: Number) -> [Id; 3] {
        let (by, radius, half) = (self.numbers.len(), self.number(radius), self.constant(0.5));
        let (per_run, view) = (self.call(Func::Div, &[half, radius]), self.position(Position::View));
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let ends = [false, true].map(|is_backward| {
                let step = ExactStep::Shift(Shift { axis, by, is_backward });
                let position = self.position(Position::Exact { from: view, step });
                let mut xyz = [0, 1, 2].map(|n| self.term(Term::Coordinate(n)));
                xyz[axis] = self.call(if is_backward { Func::Sub } else { Func::Add }, &[xyz[axis], radius]);
                Placement::new(self, position, xyz, 1.0).term(self, root)
            });
            let rise = self.call(Func::Sub, &ends);
            self.call(Func::Mul, &[rise, per_run])
        });
        let zero = self.constant(0.0);
        [x, y, self.in_space(Space::ThreeD, z, zero)]
    }
}
