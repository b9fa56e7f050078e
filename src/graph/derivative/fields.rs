//! A field's derivative: its slopes along its own axes, times how its position moves with the view's.

use super::Slopes;
use crate::fields::common::Output;
use crate::fields::part::Part;
use crate::graph::{
    Evaluation, ExactStep, Func, Graph, Id, Number, Position, PositionId, Reading, Shift, Space, Term, find_or_push,
};
use crate::view::Plane;

impl Graph {
    /// The terms that displace its position must have been differentiated.
    pub(super) fn slopes_of_field(&mut self, evaluation: usize, reading: usize, channel: usize) -> Slopes {
        let mut own = self.own_slopes(evaluation, self.readings[reading], channel);
        let (zero, position) = (self.shared(0.0), self.evaluations[evaluation].position);
        own[2] = match (self.world_of(position), self.own_dims(position)) {
            (Some(_), dims) => own[2].filter(|_| dims == Some(3)),
            (None, Some(_)) => own[2].map(|slope| self.in_space(Space::Sphere, slope, zero)),
            (None, None) => own[2].map(|slope| self.in_space(Space::ThreeD, slope, zero)),
        };
        let moves = self.jacobian(position);
        (0..3).fold([None; 3], |sum, axis| own[axis].map_or(sum, |slope| self.add_scaled(sum, slope, moves[axis])))
    }

    /// Along the node's axes, per cell of the node.
    fn own_slopes(&mut self, evaluation: usize, reading: Reading, channel: usize) -> Slopes {
        let (info, output) = (self.field_of(evaluation).info(), reading.output);
        let part = match (reading.part, info.output(output)) {
            (_, stepped) if stepped.is_stepped() => return [None; 3],
            (_, Output::ToPoint) => {
                let slope = self.number(Number::ToPointSlope { evaluation, output, axis: channel });
                return [0, 1, 2].map(|axis| (axis == channel).then_some(slope));
            }
            (Part::Values, _) if info.derivatives >= 1 => Part::Sloped(channel),
            (Part::Sloped(_), _) if info.derivatives >= 2 => Part::Curved(channel - 1),
            (Part::Curved(_), _) => return [Some(self.number(Number::ThirdDerivative)); 3],
            _ => return self.differences(evaluation, reading, channel),
        };
        [1, 2, 3].map(|channel| Some(self.field(evaluation, Reading { output, part }, channel)))
    }

    /// For what the kernels do not compute. Where the differences forward and back disagree, the larger has
    /// probably crossed a crease.
    fn differences(&mut self, evaluation: usize, reading: Reading, channel: usize) -> Slopes {
        let Evaluation { node, position } = self.evaluations[evaluation];
        let is_probe =
            |step| matches!(step, ExactStep::Shift(shift) if matches!(self.numbers[shift.by], Number::Probe { .. }));
        if self.exact_steps(position).into_iter().any(is_probe) {
            return [Some(self.number(Number::ThirdDerivative)); 3];
        }
        // Each channel's differences must use one number, or they would not share their evaluations.
        let probe = Number::Probe { evaluation, output: reading.output };
        let by = find_or_push(&mut self.numbers, probe);
        let (run, here) = (self.term(Term::Number(by)), self.field(evaluation, reading, channel));
        [0, 1, 2].map(|axis| {
            let [ahead, behind] = [false, true].map(|is_backward| {
                let step = ExactStep::Shift(Shift { axis, by, is_backward });
                let position = self.position(Position::Exact { from: position, step });
                let beside = self.evaluations.insert(Evaluation { node, position });
                self.field(beside, reading, channel)
            });
            let rises = [[ahead, here], [here, behind]].map(|ends| self.call(Func::Sub, &ends));
            let rise = self.mean_or_smaller(rises);
            Some(self.call(Func::Div, &[rise, run]))
        })
    }

    /// The mean of two values if they are within an eighth of each other, and otherwise the smaller.
    fn mean_or_smaller(&mut self, values @ [a, b]: [Id; 2]) -> Id {
        let sizes = values.map(|value| self.call(Func::Abs, &[value]));
        let is_first = self.less(sizes[0], sizes[1]);
        let smaller = self.call(Func::If, &[is_first, a, b]);
        let [half, eighth] = [0.5, 0.125].map(|number| self.shared(number));
        let (mean, gap) = (self.call(Func::Mix, &[a, b, half]), self.call(Func::Sub, &values));
        let [gap, allowed] = [self.call(Func::Abs, &[gap]), self.call(Func::Mul, &[sizes[0], eighth])];
        let agree = self.less(gap, allowed);
        self.call(Func::If, &[agree, mean, smaller])
    }

    /// For each of the node's axes, how far the position moves along it for a cell along each of the view's.
    fn jacobian(&mut self, position: PositionId) -> [Slopes; 3] {
        if let Some(&known) = self.derivatives.of_positions.get(&position) {
            return known;
        }
        let exact = match (self.world_of(position), self.plane_of(position)) {
            (Some(_), _) => [[None; 3]; 3],
            (None, Some(Plane::Xz)) => {
                let [of_y, of_z] = [false, true].map(|swaps| self.exact_jacobian(position, swaps));
                let zero = self.shared(0.0);
                [0, 1, 2].map(|axis| {
                    [0, 1, 2].map(|along| {
                        let (of_y, of_z) = (of_y[axis][along], of_z[axis][along]);
                        of_y.or(of_z).map(|_| self.along_xz(of_y.unwrap_or(zero), of_z.unwrap_or(zero)))
                    })
                })
            }
            (None, _) => self.exact_jacobian(position, false),
        };
        let (warp, one): (Option<[Id; 3]>, _) = (self.displacement(position), self.shared(1.0));
        let rows = [0, 1, 2]
            .map(|axis| warp.map_or(exact[axis], |warp| self.add_scaled(exact[axis], one, self.slopes(warp[axis]))));
        *self.derivatives.of_positions.entry(position).or_insert(rows)
    }

    /// The same before any warp. `swaps` says whether flattening it puts z in place of y.
    fn exact_jacobian(&mut self, position: PositionId, swaps: bool) -> [Slopes; 3] {
        let columns = [0, 1, 2].map(|along| {
            // Whether a part can be other than 0 must not depend on the numbers.
            let mut is_used = [0, 1, 2].map(|axis| axis == along);
            let mut vector = is_used.map(f64::from);
            for step in self.exact_steps(position) {
                match step {
                    ExactStep::Transform(index) => {
                        vector = self.transforms[index].apply(vector);
                        if self.transforms[index].rotation.is_some() && is_used[..2].contains(&true) {
                            is_used[..2].fill(true);
                        }
                    }
                    ExactStep::Flatten(_) if swaps => {
                        vector.swap(1, 2);
                        is_used.swap(1, 2);
                    }
                    ExactStep::Flatten(_) | ExactStep::Shift(_) => {}
                }
            }
            [0, 1, 2].map(|axis| is_used[axis].then_some(vector[axis]))
        });
        [0, 1, 2].map(|axis| [0, 1, 2].map(|along| columns[along][axis].map(|part| self.constant(part))))
    }
}
