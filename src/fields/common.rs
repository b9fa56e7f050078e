//! The parameters that several fields share.

use super::param::{Bounds, Param, ParamKind, number};
use crate::names::named_enum;

pub(crate) const MAX_OCTAVES: usize = 16;

named_enum! {
    /// Every field's outputs. A field declares the ones that it has.
    pub(crate) enum Output as "output" {
        F1 = "f1",
        F2 = "f2",
        F3 = "f3",
        Edge = "edge",
        Gap = "gap",
        Border = "border",
        Smooth = "smooth",
        Cell = "cell",
        ToPoint = "to_point",
        Gradient = "gradient",
        Color = "color",
        Band = "band",
        Value = "value",
        Sum = "sum",
        Noise = "noise",
    }
}

impl Output {
    /// No kernel computes `gradient`. A recipe's graph makes it, as the slope of whichever of these the field has.
    pub const WITH_GRADIENT: [Self; 2] = [Self::Sum, Self::F1];

    /// For a distance to one of the nearest points: which, counting from 0.
    pub fn rank(self) -> Option<usize> {
        [Self::F1, Self::F2, Self::F3].iter().position(|&output| output == self)
    }

    /// Whether it is constant between its jumps.
    pub fn is_stepped(self) -> bool {
        matches!(self, Self::Cell | Self::Band)
    }

    pub fn channels(self, dims: usize) -> usize {
        match self {
            Self::Color => 3,
            Self::ToPoint | Self::Gradient => dims,
            Self::F1 | Self::F2 | Self::F3 | Self::Edge | Self::Gap | Self::Border | Self::Smooth => 1,
            Self::Cell | Self::Band | Self::Value | Self::Sum | Self::Noise => 1,
        }
    }
}

named_enum! {
    pub(crate) enum Hash as "hash" {
        Classic = "classic",
        Modern = "modern",
    }
}

named_enum! {
    pub(crate) enum Search as "search" {
        Classic = "classic",
        Exact = "exact",
    }
}

named_enum! {
    pub(crate) enum Metric as "metric" {
        Euclidean = "euclidean",
        Manhattan = "manhattan",
        Chebyshev = "chebyshev",
    }
}

impl Metric {
    pub fn length(self, vector: [f64; 3]) -> f64 {
        match self {
            Self::Euclidean => vector.iter().map(|part| part * part).sum::<f64>().sqrt(),
            Self::Manhattan => vector.iter().map(|part| part.abs()).sum(),
            Self::Chebyshev => vector.iter().fold(0.0, |most, part| part.abs().max(most)),
        }
    }
}

named_enum! {
    pub(crate) enum Fractal as "fractal" {
        Plain = "plain",
        Ridged = "ridged",
        Billow = "billow",
    }
}

named_enum! {
    pub(crate) enum Fade as "fade" {
        Cubic = "cubic",
        Quintic = "quintic",
    }
}

/// A field's first parameter: these variants of `Output`, the default first, and then its help.
macro_rules! output {
    ([$($variant:ident),+], $help:expr $(,)?) => {{
        use $crate::fields::param::{Param, ParamKind};
        const NAMES: &[&str] = &[$($crate::fields::common::Output::$variant.name()),+];
        Param::new("output", NAMES[0], ParamKind::Choice(NAMES), $help)
    }};
}
pub(super) use output;

pub(super) const HASH: Param = Param::new(
    "hash",
    "modern",
    ParamKind::Choice(Hash::NAMES),
    "classic is the well-known formula's, whose seeds give related pictures; 3D and evolve always use modern",
);
pub(super) const SEARCH: Param = Param::new(
    "search",
    "exact",
    ParamKind::Choice(Search::NAMES),
    "exact finds the true nearest points; classic looks at 3x3 cells, and is now and then wrong",
);
pub(super) const JITTER: Param =
    Param::new("jitter", "1", number(0.0, 1.0), "how far points stray from their cells' centres");
pub(super) const OCTAVES: Param = Param::new(
    "octaves",
    "1",
    number(1.0, MAX_OCTAVES as f64),
    "layers of finer detail; a fraction fades the last one in",
);
pub(super) const LACUNARITY: Param =
    Param::new("lacunarity", "2", number(1.0, 4.0), "each octave's frequency over the one before");
pub(super) const GAIN: Param = Param::new("gain", "0.5", number(0.0, 1.0), "each octave's weight over the one before");
pub(super) const FRACTAL: Param = Param::new(
    "fractal",
    "plain",
    ParamKind::Choice(Fractal::NAMES),
    "folds each octave at its middle value: ridged makes crests, billow makes creases",
);
pub(super) const EVOLVE: Param =
    Param::new("evolve", "0", SPEED, "changes the pattern in place as time passes, in keyframes a second")
        .switched_on_at("0.5")
        .off_at_zero();
pub(super) const PERIOD: Param = Param::new(
    "period",
    "0",
    ParamKind::Vector { bounds: Bounds::new(1.0, 1e12).or_zero(), min_len: 1 },
    "repeats after this many cells, on all axes or on each; 0 never repeats",
)
.switched_on_at("4")
.off_at_zero();
pub(super) const SPEED: ParamKind = number(-1000.0, 1000.0);

/// A fractal's octave count and the fall of their weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Octaves {
    pub count: f64,
    pub gain: f64,
    /// If only one is wanted, which. Its weight is then 1.
    pub only: Option<usize>,
}

impl Octaves {
    pub const ONE: Self = Self::new(1.0, 1.0);

    pub const fn new(count: f64, gain: f64) -> Self {
        Self { count, gain, only: None }
    }

    /// gainᵏ for each octave, with a fractional last one faded in.
    pub fn weights(self) -> impl Iterator<Item = f64> {
        let powers = std::iter::successors(Some(1.0), move |weight| Some(weight * self.gain));
        (0..self.count.ceil() as usize).zip(powers).map(move |(k, weight)| match self.only {
            Some(only) => f64::from(k == only),
            None => weight * (self.count - k as f64).min(1.0),
        })
    }

    /// The number and the weight of each one that has any.
    pub fn counted(self) -> impl Iterator<Item = (usize, f64)> {
        self.weights().enumerate().filter(|(_, weight)| *weight != 0.0)
    }

    pub fn total(self) -> f64 {
        self.weights().sum()
    }
}
