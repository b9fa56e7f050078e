//! A graph's rasters. Each is a grid of values that terms read by position, so the graph stays a function of position alone.

use std::sync::Arc;

use crate::raster::{Edge, Filter, Picture, Reader};

/// One channel of a raster at a position, or a derivative of that. Its numbers are the ids of terms and of rasters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Read {
    /// Among the graph's rasters or, in a [`Program`](super::Program), among those that it reads.
    pub raster: usize,
    pub channel: usize,
    pub reader: Reader,
    /// The terms for x and y, in texels.
    pub at: [usize; 2],
}

#[derive(Clone, Debug)]
pub(crate) enum RasterSource {
    /// With no edge, it repeats where the view is seamless, and is clamped elsewhere.
    Image {
        picture: Arc<Picture>,
        edge: Option<Edge>,
    },
    BlueNoise {
        side: usize,
        seed: i64,
    },
    Filtered(Filtered),
}

/// Some terms, rendered over the whole image and then filtered.
#[derive(Clone, Debug)]
pub(crate) struct Filtered {
    pub inputs: Vec<usize>,
    /// The rasters that those read.
    pub reads: Vec<usize>,
    pub filter: Filter,
    /// Texels across the image.
    pub resolution: usize,
    pub seed: i64,
    /// Whether its image is not the view's, but the square of a scattered copy.
    pub is_in_copy: bool,
}
