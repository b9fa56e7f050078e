//! What is computed of one of a field's outputs: its channels, or one of them with its slopes.

/// Slopes are per cell of the node, along its own axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// The output's own channels.
    Values,
    /// This one of those, and then its slope along each axis.
    Sloped(usize),
    /// The output's one channel, and then the slopes of its slope along this axis: a row of its Hessian.
    Curved(usize),
}

impl Part {
    pub fn has_slopes(self) -> bool {
        self != Self::Values
    }

    /// The output's channel that comes first.
    pub fn first_channel(self) -> usize {
        if let Self::Sloped(channel) = self { channel } else { 0 }
    }

    /// How many times one of its channels is differentiated along each axis.
    pub fn orders(self, channel: usize) -> [u8; 3] {
        let is_slope = self.has_slopes() && channel > 0;
        [0, 1, 2]
            .map(|axis| if is_slope { u8::from(channel == 1 + axis) + u8::from(self == Self::Curved(axis)) } else { 0 })
    }
}
