//! One map of a recipe with everything bound to a view: what the backends run.

use std::sync::Arc;

use super::tap::{Fitted, Tap};
use crate::error::Result;
use crate::fixed::{Axis, Factor, Fixed};
use crate::graph::{Number, PROBE_CELLS, Program};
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

/// What a number is in a view. `range` gives a source's.
pub(super) fn resolve(number: Number, view: &Scene, range: impl FnOnce(usize) -> Result<[f64; 2]>) -> Result<f64> {
    Ok(match number {
        Number::Constant(value) => value,
        Number::Time => view.loop_seconds.map_or(view.time, |seconds| view.phase().frac_f64() * seconds),
        Number::Phase => view.phase().frac_f64(),
        Number::Probe { axis } => PROBE_CELLS / view.grid.extent[axis].to_f64(),
        Number::RangeEnd { source, end } => range(source)?[end],
    })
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

    /// What moves a tap along each of the view's axes, if anything does. Only the CPU can render these.
    pub fn warp_of(&self, tap: usize) -> Vec<Self> {
        let along =
            |id| Self { program: Program { outputs: vec![id], ..(*self.program).clone() }.into(), ..self.clone() };
        self.program.warps[tap].into_iter().flatten().take(self.view.dims).map(along).collect()
    }

    /// Each tap by itself, in the form that it takes here. A warped one is moved by nothing.
    pub fn parts(&self) -> impl Iterator<Item = Self> {
        self.taps.iter().zip(&self.program.warps).map(|(tap, warp)| Self {
            program: Program::of_one_tap(tap.tape.structure.channels, warp.is_some()).into(),
            numbers: vec![(Number::Constant(0.0), 0.0)],
            taps: vec![tap.clone()],
            ..*self
        })
    }
}
