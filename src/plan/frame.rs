//! A field's coordinate frame: the rotations and scales from the view's cells to the field's, done in fixed point.

use crate::fixed::{Axis, Factor, Fixed};
use crate::graph::{ExactStep, Shift, Transform};
use crate::view::{Mapping, Plane};

/// A position's exact steps, in fixed point. Those that would change nothing are left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame(Vec<Step>);

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Along an axis.
    Shift(usize, Fixed),
    /// The cosine and the sine.
    Turn([Factor; 2]),
    Scale([Factor; 3]),
    /// Exchanges y and z. No turn comes before it.
    Swap,
}

impl Frame {
    /// The [`matrix`](Self::matrix) of no steps.
    pub const IDENTITY: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

    /// `transforms` are the graph's, and `number` gives the value of one of its numbers. The steps start from zero if the
    /// position is in a world of its own. `dims` are the view's.
    pub(super) fn new(
        (starts_at_zero, dims): (bool, usize),
        steps: impl IntoIterator<Item = ExactStep>,
        transforms: &[Transform],
        number: impl Fn(usize) -> f64,
    ) -> Self {
        let in_fixed_point = |step| match step {
            ExactStep::Shift(Shift { axis, by, is_backward }) => {
                vec![Step::Shift(axis, Fixed::from_f64(if is_backward { -number(by) } else { number(by) }))]
            }
            ExactStep::Flatten(Plane::Xz) if dims == 3 && !starts_at_zero => vec![Step::Swap],
            ExactStep::Flatten(_) => Vec::new(),
            ExactStep::Transform(index) => {
                let (Transform { offset, frequency, .. }, turn) = (transforms[index], transforms[index].turn());
                let moves = (0..3).filter(|&axis| offset[axis] != 0.0);
                moves
                    .map(|axis| Step::Shift(axis, Fixed::from_f64(offset[axis])))
                    .chain((turn != [1.0, 0.0]).then(|| Step::Turn(turn.map(Factor::from_f64))))
                    .chain((frequency != [1.0; 3]).then(|| Step::Scale(frequency.map(Factor::from_f64))))
                    .collect()
            }
        };
        let zero = starts_at_zero.then_some(Step::Scale([Factor::ZERO; 3]));
        Self(zero.into_iter().chain(steps.into_iter().flat_map(in_fixed_point)).collect())
    }

    pub fn is_turned(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Step::Turn(_)))
    }

    /// Whether the field's y runs along the view's z.
    pub fn is_swapped(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Step::Swap))
    }

    /// Changes positions in place.
    #[inline(always)]
    pub fn apply(&self, positions: &mut [[Fixed; 3]]) {
        self.0.iter().for_each(|step| step.apply(positions));
    }

    /// What it does to a short vector, by rows.
    pub fn matrix(&self) -> [[f64; 3]; 3] {
        self.0.iter().fold(Self::IDENTITY, |rows @ [x, y, z], step| match step {
            Step::Shift(..) => rows,
            Step::Swap => [x, z, y],
            Step::Turn(turn) => {
                let [cos, sin] = turn.map(Factor::to_f64);
                [[0, 1, 2].map(|n| x[n] * cos - y[n] * sin), [0, 1, 2].map(|n| x[n] * sin + y[n] * cos), z]
            }
            Step::Scale(by) => [0, 1, 2].map(|axis| {
                let by = by[axis].to_f64();
                rows[axis].map(|part| part * by)
            }),
        })
    }

    /// Given the largest magnitude of each coordinate in the view's cells, returns a bound on each in the field's.
    pub fn reach(&self, reach: [f64; 3]) -> [f64; 3] {
        self.0.iter().fold(reach, |reach, step| step.reach(reach))
    }

    /// The most that any of those bounds is on the way.
    pub fn farthest(&self, mut reach: [f64; 3]) -> f64 {
        let bounds = self.0.iter().flat_map(|step| {
            reach = step.reach(reach);
            reach
        });
        bounds.fold(0.0, f64::max)
    }

    /// A bound on the field's cells, along each of its axes, that a cell along every axis of the view crosses.
    pub fn stretch(&self) -> [f64; 3] {
        let steps = self.0.iter().filter(|step| !matches!(step, Step::Shift(..)));
        steps.fold([1.0; 3], |reach, step| step.reach(reach))
    }

    /// The view's pixels as the field sees them. `view` has no skew of its own. If the frame is swapped, so must be a pixel's
    /// row and slice.
    pub fn mapping(&self, view: &Mapping) -> Mapping {
        let mut start = [view.axes.map(|axis| axis.start)];
        self.apply(&mut start);
        // From one pixel to the next along each axis, which a shift does not change.
        let mut strides =
            [0, 1, 2].map(|along| [0, 1, 2].map(|axis| if axis == along { view.axes[axis].step } else { Fixed::ZERO }));
        self.0.iter().filter(|step| !matches!(step, Step::Shift(..))).for_each(|step| step.apply(&mut strides));
        if self.is_swapped() {
            strides.swap(1, 2);
        }
        Mapping {
            axes: [0, 1, 2].map(|axis| Axis { start: start[0][axis], step: strides[axis][axis] }),
            skew: [strides[1][0], strides[0][1]],
        }
    }
}

impl Step {
    fn reach(self, mut reach @ [x, y, z]: [f64; 3]) -> [f64; 3] {
        match self {
            Self::Shift(axis, by) => reach[axis] += by.to_f64().abs(),
            Self::Turn(turn) => {
                let [cos, sin] = turn.map(|by| by.to_f64().abs());
                reach = [x * cos + y * sin, x * sin + y * cos, z];
            }
            Self::Swap => reach.swap(1, 2),
            Self::Scale(by) => reach = [0, 1, 2].map(|axis| reach[axis] * by[axis].to_f64()),
        }
        reach
    }

    #[inline(always)]
    fn apply(self, positions: &mut [[Fixed; 3]]) {
        match self {
            Self::Shift(axis, by) => {
                positions.iter_mut().for_each(|position| position[axis] = position[axis] + by);
            }
            Self::Swap => positions.iter_mut().for_each(|position| position.swap(1, 2)),
            // y runs down, so this turns the pattern anticlockwise.
            Self::Turn([cos, sin]) => {
                for [x, y, _] in positions {
                    (*x, *y) = (x.scaled(cos) - y.scaled(sin), x.scaled(sin) + y.scaled(cos));
                }
            }
            Self::Scale(by) => {
                for position in positions {
                    *position = [0, 1, 2].map(|axis| position[axis].scaled(by[axis]));
                }
            }
        }
    }
}
