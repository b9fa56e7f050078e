//! Places each octave's lattice in the world at the view's moment.
//! Tiling, loops and band-limiting are all decided here, the same way for every field.

use crate::error::{Result, refuse};
use crate::fixed::{Factor, Fixed};
use crate::view::{Length, MAX_POSITION_CELLS, Mapping, Scene};

pub(crate) const SQRT_3: f64 = 1.732_050_807_568_877_2;
pub(crate) const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];
/// A warp moves a position by at most this many of an octave's cells. An f32 has no use for more.
pub(crate) const MAX_WARP_CELLS: f32 = 500_000.0;
/// Rounding that changes a size or a speed by more than this is worth telling the user.
pub(crate) const NOTABLE_CHANGE: f64 = 0.05;

/// One octave's lattice: a position p is at p · factor + shift on it.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub factor: [Factor; 3],
    pub shift: [Fixed; 3],
    /// What each second adds to `shift`.
    pub velocity: [Fixed; 3],
    /// Lattice cells until the hashes repeat; 0 for never.
    pub period: [u64; 3],
    /// How much finer than the view's cells the pattern is. It is `factor` without a tall lattice's √3.
    pub frequency: [f64; 3],
    /// The moment, in keyframes, if the field evolves.
    pub clock: Option<Clock>,
    /// What band-limiting leaves of the octave, from 0 to 1.
    pub visibility: f64,
}

/// What band-limiting leaves of an octave, for pixels that are so many cells wide.
pub(crate) fn visibility(step_cells: f64, frequency: f64) -> f64 {
    let pixels_a_cell = 1.0 / (step_cells * frequency);
    (libm::log2(4.0 * pixels_a_cell) / 3.0).clamp(0.0, 1.0)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub keyframes: Fixed,
    /// Keyframes a second.
    pub rate: Fixed,
    /// Keyframes until they repeat; 0 for never.
    pub period: u64,
    /// A loop has at least two keyframes. Where that would be too fast, each cell goes only this share of the way from
    /// the one with the lower key to the other, and back.
    pub sweep: f64,
}

impl Layer {
    /// The view's pixels as positions on this lattice.
    pub fn place(&self, mapping: &Mapping) -> Mapping {
        mapping.scaled(self.factor, self.shift)
    }

    /// Refuses positions, up to this far from zero along each axis, that are too far out for this lattice.
    pub fn check_reach(&self, reach: &[f64]) -> Result<()> {
        let on_lattice = |axis: usize| reach[axis] * self.factor[axis].to_f64() + self.shift[axis].to_f64().abs();
        (0..reach.len()).try_for_each(|axis| check_position(on_lattice(axis).max(reach[axis])))
    }
}

fn check_position(cells: f64) -> Result<()> {
    if cells.abs() > MAX_POSITION_CELLS {
        refuse!(
            "an octave would reach {:.1e} cells, and the limit is 2^62 (4.6e18): \
             use fewer octaves, a lower lacunarity, or a place and time nearer to zero",
            cells.abs()
        );
    }
    Ok(())
}

/// What a field asks of its octaves.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    pub octaves: f64,
    pub lacunarity: f64,
    /// The axis along which the lattice's cells are √3 long, if any.
    pub tall_axis: Option<usize>,
    pub period: [f64; 3],
    pub offset: [f64; 3],
    /// Cells a second, and the parameter that sets it.
    pub drift: ([f64; 3], &'static str),
    pub evolve: f64,
    /// Octave k is moved by (k + `first_stagger`) · `stagger` of its own cells, so that the lattices do not line up.
    pub stagger: [f64; 3],
    pub first_stagger: i64,
}

impl Stack {
    /// One octave that stands still.
    pub const PLAIN: Self = Self {
        octaves: 1.0,
        lacunarity: 2.0,
        tall_axis: None,
        period: [0.0; 3],
        offset: [0.0; 3],
        drift: ([0.0; 3], "drift"),
        evolve: 0.0,
        stagger: [0.0; 3],
        first_stagger: 0,
    };

    fn unit(&self, axis: usize) -> f64 {
        if self.tall_axis == Some(axis) { SQRT_3 } else { 1.0 }
    }
}

/// The stretch of a lattice that is seen at once.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub extent: [Length; 3],
    pub seamless: [bool; 3],
    /// As in [`Scene::band_limit_cells`].
    pub band_limit_cells: Option<f64>,
}

/// How one axis repeats.
#[derive(Clone, Copy, Default)]
struct Repeat {
    length: Option<Length>,
    /// The whole lengths that a drift covers in one loop, if time loops.
    laps: Option<i64>,
}

/// What a field is checked against: the view as its node sees it. It collects what the user should be told.
pub(crate) struct FitContext {
    pub view: Scene,
    pub notes: Vec<String>,
    /// Whether any motion has been fitted to the loop.
    pub moves: bool,
}

/// The nearest whole number of at least `least`, with the sign of `value`.
fn whole(value: f64, least: f64) -> Result<i64> {
    check_position(value)?;
    Ok(value.abs().round().max(least).copysign(value) as i64)
}

impl FitContext {
    pub fn new(view: Scene) -> Self {
        Self { view, notes: Vec::new(), moves: false }
    }

    pub fn dims(&self) -> usize {
        self.view.dims
    }

    /// The layers of a field that fills the view.
    pub fn layers(&mut self, stack: Stack) -> Result<Vec<Layer>> {
        let window = Window {
            extent: self.view.grid.extent,
            seamless: self.view.seamless,
            band_limit_cells: self.view.band_limit_cells(),
        };
        let layers = self.layers_in(window, stack)?;
        layers.iter().try_for_each(|layer| layer.check_reach(&self.view.grid.reach[..self.dims()]))?;
        Ok(layers)
    }

    pub fn layers_in(&mut self, window: Window, stack: Stack) -> Result<Vec<Layer>> {
        if self.dims() == 2 && (stack.offset[2] != 0.0 || stack.drift.0[2] != 0.0) {
            self.notes.push("a z in offset or drift is not used in 2D: give the origin a z".into());
        }
        let mut repeats = [Repeat::default(); 3];
        for (axis, repeat) in repeats.iter_mut().enumerate().take(self.dims()) {
            *repeat = self.repeat(&window, &stack, axis)?;
        }
        let frequencies = std::iter::successors(Some(1.0), |frequency| Some(frequency * stack.lacunarity));
        let layers = (0..stack.octaves.ceil() as i64)
            .zip(frequencies)
            .map(|(k, frequency)| self.layer(&window, &stack, &repeats, k, frequency))
            .collect::<Result<Vec<_>>>()?;

        let stretches: Vec<_> = (0..self.dims())
            .map(|axis| (AXIS_NAMES[axis], 1.0 / layers[0].frequency[axis] - 1.0))
            .filter(|(_, stretch)| stretch.abs() > NOTABLE_CHANGE)
            .map(|(axis, stretch)| format!("{:+.0}% along {axis}", 100.0 * stretch))
            .collect();
        if !stretches.is_empty() {
            self.notes.push(format!(
                "to fit a whole number of cells, the first octave is stretched by {}",
                stretches.join(" and ")
            ));
        }
        if let Some(clock) = layers[0].clock {
            self.note_speed("evolve", stack.evolve, (clock.period as f64 * clock.sweep).copysign(stack.evolve));
        }
        Ok(layers)
    }

    fn repeat(&mut self, window: &Window, stack: &Stack, axis: usize) -> Result<Repeat> {
        let (extent, period) = (window.extent[axis], stack.period[axis]);
        let length = match (window.seamless[axis], period > 0.0) {
            (true, true) => {
                Some(Length { parts: extent.parts * whole(extent.to_f64() / period, 1.0)? as u64, ..extent })
            }
            (true, false) => Some(extent),
            (false, true) => Some(Length::from_f64(period)),
            (false, false) => None,
        };
        let fitted = length.map_or(0.0, Length::to_f64);
        if period > 0.0 && (fitted / period - 1.0).abs() > NOTABLE_CHANGE {
            self.notes.push(format!(
                "to fit the image, period along {} is {fitted:.3} instead of {period}",
                AXIS_NAMES[axis]
            ));
        }
        let (drift, name) = (stack.drift.0[axis], stack.drift.1);
        let Some(seconds) = self.view.loop_seconds.filter(|_| drift != 0.0) else {
            return Ok(Repeat { length, laps: None });
        };
        // The lattice must wrap for the loop to close: no sooner than the window ends, so that no frame repeats itself.
        let travel = drift * seconds;
        let length = length.unwrap_or_else(|| {
            let unit = stack.unit(axis);
            Length::from_f64((travel.abs() / unit).round().max((extent.to_f64() / unit).ceil()).max(2.0) * unit)
        });
        let laps = whole(travel / length.to_f64(), 1.0)?;
        self.note_speed(&format!("{name} along {}", AXIS_NAMES[axis]), drift, laps as f64 * length.to_f64());
        Ok(Repeat { length: Some(length), laps: Some(laps) })
    }

    fn layer(&self, window: &Window, stack: &Stack, repeats: &[Repeat; 3], k: i64, frequency: f64) -> Result<Layer> {
        let mut layer = Layer {
            factor: [Factor::ONE; 3],
            shift: [Fixed::ZERO; 3],
            velocity: [Fixed::ZERO; 3],
            period: [0; 3],
            frequency: [frequency; 3],
            clock: self.clock(stack.evolve, frequency)?,
            visibility: 1.0,
        };
        for (axis, repeat) in repeats.iter().enumerate().take(self.dims()) {
            let unit = stack.unit(axis);
            let factor = if let Some(length) = repeat.length {
                layer.period[axis] = whole(length.to_f64() * frequency / unit, 1.0)? as u64;
                layer.frequency[axis] = layer.period[axis] as f64 * unit / length.to_f64();
                Factor::ratio(layer.period[axis], length.parts, length.cells)
            } else {
                let per_cell = if stack.tall_axis == Some(axis) { Factor::INVERSE_SQRT_3 } else { Factor::ONE };
                per_cell.times(Fixed::from_f64(frequency))
            };
            let mut offset = Fixed::from_f64(stack.offset[axis]);
            let mut shift = Fixed::from_f64(stack.stagger[axis]).times(k + stack.first_stagger);
            match repeat.laps {
                Some(laps) => shift = shift + self.round_the_loop(laps).times(layer.period[axis] as i64),
                None => offset = offset + Fixed::product(self.view.time, stack.drift.0[axis]),
            }
            layer.velocity[axis] = match repeat.laps {
                Some(laps) => self.a_second(laps).times(layer.period[axis] as i64),
                None => Fixed::from_f64(stack.drift.0[axis]).scaled(factor),
            };
            check_position(offset.to_f64() * factor.to_f64())?;
            layer.factor[axis] = factor;
            layer.shift[axis] = shift + offset.scaled(factor);
        }
        if let Some(cells) = window.band_limit_cells {
            layer.visibility = visibility(cells, frequency);
        }
        Ok(layer)
    }

    fn clock(&self, evolve: f64, frequency: f64) -> Result<Option<Clock>> {
        if evolve == 0.0 {
            return Ok(None);
        }
        Ok(Some(if let Some(seconds) = self.view.loop_seconds {
            // A loop of one keyframe would stand still.
            let count = whole(evolve * frequency * seconds, 2.0)?;
            let sweep = ((evolve * frequency * seconds).abs() / 2.0).min(1.0);
            let keyframes = self.round_the_loop(count.signum()).times(count.abs());
            Clock { keyframes, rate: self.a_second(count), period: count.unsigned_abs(), sweep }
        } else {
            check_position(self.view.time * evolve * frequency)?;
            let factor = Factor::from_f64(frequency);
            let [keyframes, rate] = [self.view.time, 1.0].map(|seconds| Fixed::product(seconds, evolve).scaled(factor));
            Clock { keyframes, rate, period: 0, sweep: 1.0 }
        }))
    }

    /// How far round its current lap, from 0 to 1, a motion is that makes `laps` of them in each loop.
    fn round_the_loop(&self, laps: i64) -> Fixed {
        Fixed::new(0, self.view.phase().times(laps).frac())
    }

    /// The speed of what happens this many times in each loop.
    fn a_second(&self, count: i64) -> Fixed {
        Fixed::whole(count).scaled(self.view.loops_a_second())
    }

    /// The angle by now of a rotation, in radians from 0 to 2π, and its turns a second.
    pub fn angle(&mut self, name: &str, radians_a_second: f64) -> Result<(f64, Fixed)> {
        use std::f64::consts::TAU;
        let [turns, spin] = match self.view.loop_seconds {
            Some(seconds) if radians_a_second != 0.0 => {
                let laps = whole(radians_a_second * seconds / TAU, 1.0)?;
                self.note_speed(name, radians_a_second, laps as f64 * TAU);
                [self.round_the_loop(laps), self.a_second(laps)]
            }
            _ => [self.view.time, 1.0].map(|time| Fixed::product(time, radians_a_second).scaled(Factor::INVERSE_TAU)),
        };
        Ok((turns.frac_f64() * TAU, spin))
    }

    fn note_speed(&mut self, name: &str, asked: f64, per_loop: f64) {
        self.moves |= asked != 0.0;
        let Some(speed) = self.view.loop_seconds.map(|seconds| per_loop / seconds) else { return };
        if (speed / asked - 1.0).abs() > NOTABLE_CHANGE {
            self.notes.push(format!("to close the loop, {name} is {speed:.3} instead of {asked}"));
        }
    }
}
