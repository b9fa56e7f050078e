//! The value of a node or an expression: a term for each channel, and what they mean.

use crate::graph::{Graph, Id, Number, Placement};
use crate::names::named_enum;

named_enum! {
    /// What a map's values mean. It decides a file's colour tags.
    #[non_exhaustive]
    pub enum Kind as "kind" {
        /// One channel: an elevation.
        Height = "height",
        /// One channel: how much of something there is, from 0 to 1.
        Mask = "mask",
        /// sRGB-encoded red, green and blue, and perhaps a straight alpha.
        Color = "color",
        /// A signed unit vector: x to the right, y up the image and z out of it.
        Normal = "normal",
        /// Anything else. A fourth channel is not alpha.
        Data = "data",
        /// Two to four shares that sum to 1, such as how much of each of a terrain's layers there is.
        Weights = "weights",
        /// A signed direction, x to the right and y down. In an image file, green points as a normal's does.
        Flow = "flow",
        /// One channel of whole numbers, such as biomes. A file stores them as they are, and they are never averaged.
        Id = "id",
    }
}

impl Kind {
    /// Whether it runs from −1 to 1, and has a green that points up or down.
    pub(crate) fn is_direction(self) -> bool {
        matches!(self, Self::Normal | Self::Flow)
    }

    /// Whether a range that names no map could be meant for one of this kind.
    pub(crate) fn takes_a_range(self) -> bool {
        matches!(self, Self::Height | Self::Mask | Self::Data)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Signal {
    /// From 1 to 4.
    pub channels: Vec<Id>,
    pub kind: Kind,
    /// Whether it has a channel for each axis, and so is written without its third in 2D.
    pub is_spatial: bool,
    /// What an integer file shows as black and white.
    pub range: [Number; 2],
}

impl Signal {
    pub fn new(channels: Vec<Id>, kind: Kind) -> Self {
        let low = if kind.is_direction() { -1.0 } else { 0.0 };
        Self { channels, kind, is_spatial: false, range: [low, 1.0].map(Number::Constant) }
    }

    pub fn scalar(id: Id) -> Self {
        Self::new(vec![id], Kind::Data)
    }

    /// The same value at another position.
    pub fn placed(&self, graph: &mut Graph, placement: &mut Placement) -> Self {
        Self {
            channels: self.channels.iter().map(|&id| placement.term(graph, id)).collect(),
            range: self.range.map(|end| placement.number(graph, end)),
            ..*self
        }
    }

    /// The channels of a value stretched to this many: one number stands for all, a colour is opaque, and a vector in
    /// space loses its z.
    pub fn widened(&self, width: usize, graph: &mut Graph) -> Option<Vec<Id>> {
        match self.channels[..] {
            _ if self.channels.len() == width => Some(self.channels.clone()),
            [all] => Some(vec![all; width]),
            [x, y, _] if width == 2 && self.is_spatial => Some(vec![x, y]),
            [r, g, b] if width == 4 && self.kind == Kind::Color => Some(vec![r, g, b, graph.constant(1.0)]),
            _ => None,
        }
    }

    /// Red, green, blue and perhaps alpha. One number is a grey.
    pub fn as_color(&self) -> Option<Vec<Id>> {
        match self.channels[..] {
            [grey] => Some(vec![grey; 3]),
            [_, _] => None,
            _ => Some(self.channels.clone()),
        }
    }

    /// Whether a word could pick channels. No output's name could.
    pub fn is_selection(word: &str) -> bool {
        word.chars().all(|letter| "rgbaxyzw".contains(letter))
    }

    /// The channels that letters such as `rgb` or `x` pick.
    pub fn select(&self, letters: &str) -> Result<Self, String> {
        let count = self.channels.len();
        let pick = |letter| self.channels.get("rgba".find(letter).or("xyzw".find(letter))?).copied();
        let Some(channels) = letters.chars().map(pick).collect::<Option<Vec<_>>>().filter(|picked| picked.len() <= 4)
        else {
            let (plural, colors, axes) = (if count > 1 { "s" } else { "" }, &"rgba"[..count], &"xyzw"[..count]);
            return Err(format!("this has {count} channel{plural}: pick up to four from `{colors}` or `{axes}`"));
        };
        let kind = if self.kind == Kind::Color && channels.len() >= 3 { Kind::Color } else { Kind::Data };
        Ok(Self { channels, kind, is_spatial: false, range: self.range })
    }
}
