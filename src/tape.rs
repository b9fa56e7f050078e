//! A checked field lowered for the fast backends: a structure, which picks the code, and numbers, which do not.
//! Every field comes to the same thing: bias + Σ weight · octave, clamped or not.

use bytemuck::{Pod, Zeroable};

use crate::fields::common::{Fade, Fractal, Hash, Metric, Output, Search};
use crate::fields::fbm::{Basis, Fbm};
use crate::fields::hex::{FILL, Hex, Orientation};
use crate::fields::layers::{Clock, Layer, SQRT_3};
use crate::fields::node::{Node, Spec};
use crate::fields::voronoi::Voronoi;
use crate::fields::worley::{OCTAVE_SEED_STEP, SMOOTH_POINTS};
use crate::fixed::{Axis, Factor, Fixed, wrap};
use crate::hash::modern;
use crate::view::Mapping;

/// A warp moves a position by at most this many of an octave's cells. An f32 has no use for more.
pub(crate) const MAX_WARP_CELLS: f32 = 500_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Worley,
    Voronoi,
    WorleyQ10,
    Fbm(Basis),
    Hex,
}

/// Everything that decides which code runs. Two tapes with one structure share a GPU pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Structure {
    pub family: Family,
    pub output: Output,
    pub dims: usize,
    pub channels: usize,
    pub hash: Hash,
    pub evolves: bool,
    pub wraps: bool,
    /// Whether the node has a rotation, even of 0.
    pub turns: bool,
    pub search: Search,
    pub metric: Metric,
    pub fractal: Fractal,
    pub fade: Fade,
    pub orientation: Orientation,
}

impl Structure {
    pub fn is_clamped(&self) -> bool {
        self.output == Output::Value
    }

    /// How many of the nearest distances a cellular search must keep.
    pub fn distances_kept(&self) -> usize {
        match self.output {
            Output::F2 | Output::Edge | Output::Gap | Output::Color => 2,
            Output::F3 => 3,
            Output::Smooth => SMOOTH_POINTS,
            _ => 1,
        }
    }

    /// Whether each cell has a random value, besides its point, that the output shows.
    pub fn is_tagged(&self) -> bool {
        matches!(self.output, Output::Cell | Output::Color)
    }

    /// Which of the top 32 bits of a position's fraction count.
    pub fn position_mask(&self) -> u32 {
        if self.family == Family::WorleyQ10 { !0 << 22 } else { !0 }
    }

    /// The most that a distance in the metric changes for a Euclidean step of 1.
    pub fn metric_stretch(&self) -> f32 {
        if self.metric == Metric::Manhattan { (self.dims as f32).sqrt() } else { 1.0 }
    }
}

/// The numbers that are the same for every octave; `Numbers` in `shaders/types.wgsl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Numbers {
    pub bias: [f32; 3],
    pub octaves: u32,
    /// a, b, c, and d with the palette's offset folded in. The fourth of each is padding.
    pub palette: [[f32; 4]; 4],
    /// jitter · (cos, sin) of voronoi's angle.
    pub turn: [f32; 2],
    pub jitter: f32,
    /// The farthest that a point can be from its cell's centre along an axis.
    pub spread: f32,
    pub smoothness: f32,
    /// Worley folds about half of this, and voronoi's edge stops at it.
    pub top: f32,
    pub variant: u32,
    /// What brings one octave of smooth noise to ±½.
    pub amplitude: f32,
    /// 1 / edge_width for voronoi, or 0 for no edge; 1 / step for hex.
    pub sharpness: f32,
    pub half_line_width: f32,
    pub vary: u32,
    /// For the GPU: where its octaves start in the block, and how many of them take the grid form.
    pub first: u32,
    pub cached: u32,
    pub padding: u32,
    /// Used only inside an exported function.
    pub time: [u32; 2],
}

/// The three keyframes that a cell can be between, and how far time is past the first.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Keyframes {
    pub keys: [u32; 3],
    pub frac: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Octave {
    /// The whole image's pixels on this octave's lattice.
    pub mapping: Mapping,
    /// For a position that is not a pixel: the lattice's place is position · factor + shift.
    pub factor: [Factor; 3],
    pub shift: [Fixed; 3],
    /// The lattice cells that a warp of one of the node's own cells moves by.
    pub pull: [f32; 3],
    pub period: [u64; 3],
    pub classic_seed: i64,
    pub modern_seed: i64,
    pub keyframes: Keyframes,
    /// For code that is given the time: lattice cells a second, and how the keyframes pass.
    pub velocity: [Fixed; 3],
    pub clock: Option<Clock>,
    /// For each channel.
    pub weight: [f32; 3],
}

#[derive(Clone, Debug)]
pub(crate) struct Tape {
    pub structure: Structure,
    pub numbers: Numbers,
    /// Octaves that would add nothing are left out.
    pub octaves: Vec<Octave>,
    /// The noise inside hex's hexagons, in screen axes. An `Axis` here maps the fraction of a hexagon's lattice
    /// cell, from 0 to 1, to the fill's lattice.
    pub fill: Vec<Octave>,
    /// Whether the lattices lie at an angle to the pixels, which rules out the grid form.
    pub is_turned: bool,
}

impl Tape {
    /// `mapping` is the image's pixels as the node sees them.
    pub fn lower(node: &Node, mapping: &Mapping) -> Self {
        let mut tape = Self {
            structure: Structure {
                family: Family::Worley,
                output: node.output,
                dims: node.dims,
                channels: node.channels(),
                hash: node.hash,
                evolves: node.layers[0].clock.is_some(),
                wraps: node.layers[0].period != [0; 3],
                turns: false,
                search: Search::Classic,
                metric: Metric::Euclidean,
                fractal: Fractal::Plain,
                fade: Fade::Cubic,
                orientation: Orientation::Pointy,
            },
            numbers: Numbers { top: node.range[1] as f32, spread: 0.5, ..Numbers::default() },
            octaves: Vec::with_capacity(node.layers.len()),
            fill: Vec::new(),
            is_turned: false,
        };
        let (mut bias, mut scale, mut seed_step) = ([0.0; 3], 1.0 / node.octaves.total(), 0);
        let (structure, numbers) = (&mut tape.structure, &mut tape.numbers);
        match &node.spec {
            Spec::Worley(worley) => {
                (structure.search, structure.metric, structure.fractal) =
                    (worley.search, worley.metric, worley.fractal);
                (numbers.jitter, numbers.spread) = (worley.jitter as f32, worley.jitter as f32 / 2.0);
                (numbers.smoothness, numbers.variant) = (worley.smoothness as f32, worley.variant);
                numbers.top = node.classic_range[1] as f32;
                seed_step = OCTAVE_SEED_STEP;
            }
            Spec::Voronoi(voronoi) => tape.lower_voronoi(voronoi),
            Spec::WorleyQ10(q10) => (structure.family, structure.search) = (Family::WorleyQ10, q10.search),
            Spec::Fbm(fbm) => (bias, scale) = tape.lower_fbm(node, fbm),
            Spec::Hex(hex) => tape.lower_hex(node, hex),
        }

        for (k, (weight, layer)) in node.octaves.weights().zip(&node.layers).enumerate() {
            let shown = scale * weight * layer.visibility;
            (0..3).for_each(|c| bias[c] += (scale * weight - shown) * node.mean[c]);
            if shown != 0.0 {
                let per_channel = if node.output == Output::Gradient { layer.frequency } else { [1.0; 3] };
                let seeds = (node.seed.wrapping_add(seed_step * k as i64), modern::octave_seed(node.seed, k));
                tape.octaves.push(Octave::new(layer, layer.place(mapping), seeds, per_channel.map(|by| by * shown)));
            }
        }
        tape.numbers.bias = bias.map(|bias| bias as f32);
        tape.numbers.octaves = tape.octaves.len() as u32;
        tape
    }

    fn lower_voronoi(&mut self, voronoi: &Voronoi) {
        (self.structure.family, self.structure.search) = (Family::Voronoi, voronoi.search);
        let (sin, cos) = libm::sincos(voronoi.angle);
        let [a, b, c, d] = voronoi.palette;
        let phase = [0, 1, 2].map(|channel| (c[channel] * voronoi.palette_offset + d[channel]).rem_euclid(1.0));
        self.numbers.palette = [a, b, c, phase].map(|[r, g, b]| [r as f32, g as f32, b as f32, 0.0]);
        self.numbers.turn = [cos, sin].map(|part| (voronoi.jitter * part) as f32);
        self.numbers.spread = (voronoi.jitter * (sin.abs() + cos.abs()) / 2.0) as f32;
        self.numbers.sharpness = if voronoi.edge_width == 0.0 { 0.0 } else { (1.0 / voronoi.edge_width) as f32 };
    }

    /// Returns the bias, and what multiplies every weight.
    fn lower_fbm(&mut self, node: &Node, fbm: &Fbm) -> ([f64; 3], f64) {
        self.structure =
            Structure { family: Family::Fbm(fbm.basis), fade: fbm.fade, fractal: fbm.fractal, ..self.structure };
        self.numbers.amplitude = (0.5 / fbm.basis.bound(node.dims)) as f32;
        let middle = [(node.range[0] + node.range[1]) / 2.0; 3];
        match (node.output, fbm.basis) {
            (Output::Value, _) => (middle, fbm.contrast / node.octaves.total()),
            (_, Basis::Value) => (middle, 1.0),
            _ => (middle, 2.0),
        }
    }

    fn lower_hex(&mut self, node: &Node, hex: &Hex) {
        (self.structure.family, self.structure.orientation) = (Family::Hex, hex.orientation);
        self.numbers.sharpness = (1.0 / hex.step_cells) as f32;
        self.numbers.half_line_width = (hex.line_width / 2.0) as f32;
        self.numbers.vary = hex.vary.into();
        for (k, (weight, layer)) in FILL.weights().zip(&hex.fill).enumerate() {
            let axis = |axis: usize| {
                let step = Fixed::product(hex.noise_scale, [1.0, SQRT_3][axis]).scaled(layer.factor[axis]);
                Axis { start: layer.shift[axis] - step.scaled(Factor::ONE.times(Fixed::HALF)), step }
            };
            let [x, y] = hex.orientation.swap([axis(0), axis(1)]);
            let seeds = (node.seed.wrapping_add(k as i64), modern::octave_seed(node.seed, k + 1));
            let weight = weight * layer.visibility / FILL.total();
            self.fill.push(Octave::new(
                layer,
                Mapping { axes: [x, y, Axis::default()], ..Mapping::default() },
                seeds,
                [weight; 3],
            ));
            self.structure.wraps |= layer.period != [0; 3];
        }
    }
}

impl Octave {
    fn new(layer: &Layer, mapping: Mapping, (classic_seed, modern_seed): (i64, i64), weight: [f64; 3]) -> Self {
        let keyframes = layer.clock.map_or(Keyframes::default(), |clock| {
            let key =
                |n| modern::axis_key(modern::TIME_AXIS, wrap(clock.keyframes.cell() + n, clock.period), modern_seed);
            Keyframes { keys: [0, 1, 2].map(key), frac: (clock.keyframes.frac() >> 32) as u32 }
        });
        Self {
            mapping,
            factor: layer.factor,
            shift: layer.shift,
            pull: layer.factor.map(|factor| factor.to_f64() as f32),
            period: layer.period,
            classic_seed,
            modern_seed,
            keyframes,
            velocity: layer.velocity,
            clock: layer.clock,
            weight: weight.map(|w| w as f32),
        }
    }
}
