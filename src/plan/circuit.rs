//! One map of a recipe with everything bound to a view: what the backends run.

use std::sync::Arc;

use super::tap::{Fitted, Tap};
use crate::error::Result;
use crate::fixed::{Axis, Factor, Fixed};
use crate::graph::{Number, Program};
use crate::view::{Mapping, Scene};

/// x, y, z, u, v or w: a position along one axis, times a factor, plus a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coordinate {
    pub factor: Factor,
    pub shift: Fixed,
    /// Its value at each pixel.
    pub pixels: Axis,
}

#[derive(Clone, Debug)]
pub(crate) struct Circuit {
    pub program: Arc<Program>,
    /// Where each number comes from, and what it is.
    pub numbers: Vec<(Number, f64)>,
    pub taps: Vec<Tap>,
    pub coordinates: [Coordinate; 6],
    pub view: Scene,
}

impl Circuit {
    pub(super) fn new(program: Program, numbers: Vec<(Number, f64)>, taps: Vec<Tap>, view: Scene) -> Self {
        let coordinate = |n: usize| {
            let (axis, extent) = (view.grid.mapping.axes[n % 3], view.grid.extent[n % 3]);
            if n < 3 {
                return Coordinate { factor: Factor::ONE, shift: Fixed::ZERO, pixels: axis };
            }
            let (factor, origin) = (Factor::ratio(1, extent.parts, extent.cells), view.origin[n % 3]);
            Coordinate {
                factor,
                shift: Fixed::ZERO - origin.scaled(factor),
                pixels: axis.shifted(Fixed::ZERO - origin).scaled(factor),
            }
        };
        Self { program: program.into(), numbers, taps, coordinates: std::array::from_fn(coordinate), view }
    }

    pub fn channels(&self) -> usize {
        self.program.outputs.len()
    }

    /// Its one tap, if the result is that as it stands.
    pub fn bare(&self) -> Option<&Tap> {
        self.taps.first().filter(|tap| self.program.is_bare() && tap.tape.structure.channels == self.channels())
    }

    /// Roughly what a pixel costs the CPU, in octaves of a 2D grid.
    #[cfg(feature = "export")]
    pub fn effort(&self) -> f64 {
        let of_tap = |(tap, warp): (&Tap, &Option<_>)| {
            let form = if warp.is_some() || tap.tape.is_turned { 8 } else { 1 };
            tap.tape.octaves.len() * form * (tap.tape.structure.dims - 1)
        };
        (self.taps.iter().zip(&self.program.warps).map(of_tap).sum::<usize>() + self.program.terms.len() / 8) as f64
    }

    /// Refuses positions, up to this far from zero, that are too far out for one of the fields.
    pub fn check_reach(&self, reach: [f64; 3]) -> Result<()> {
        self.taps.iter().try_for_each(|tap| tap.fitted.check_reach(reach))
    }

    /// The same with its first pixel at exactly this position.
    pub fn moved_to(&self, position: [Fixed; 3]) -> Self {
        let mapping: Mapping = self.view.grid.mapping.moved_to(position);
        let mut moved =
            Self { taps: Vec::new(), numbers: self.numbers.clone(), program: Arc::clone(&self.program), ..*self };
        moved.view.grid.mapping = mapping;
        moved
            .taps
            .extend(self.taps.iter().map(|tap| Tap::placed(Arc::<Fitted>::clone(&tap.fitted), &mapping, tap.offset)));
        for (n, coordinate) in moved.coordinates.iter_mut().enumerate() {
            coordinate.pixels.start = position[n % 3].scaled(coordinate.factor) + coordinate.shift;
        }
        moved
    }
}
