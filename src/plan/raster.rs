//! A raster that a program reads, with what it takes to bake it.

use std::sync::Arc;

use crate::graph::Label;
use crate::raster::{Channel, Domain, Filter, Reader, Shape, Slot};

/// `P` is the program of a filter's inputs.
#[derive(Clone, Debug)]
pub(crate) struct BoundRaster<P> {
    pub label: Label,
    pub shape: Shape,
    pub slot: Arc<Slot>,
    /// An image has none.
    pub job: Option<Job<P>>,
    /// Along each axis, whether it has values only over the image.
    pub is_bounded: [bool; 3],
}

#[derive(Clone, Debug)]
pub(crate) enum Job<P> {
    BlueNoise {
        seed: u32,
    },
    /// The program has a pixel for each of the domain's texels, of which `margin` on each side lie outside the image.
    Filter {
        inputs: Arc<P>,
        filter: Filter,
        domain: Domain,
        margin: [usize; 2],
    },
}

impl<P> BoundRaster<P> {
    pub fn is_baked(&self) -> bool {
        self.slot.raster.get().is_some()
    }

    pub fn channel(&self, channel: usize) -> &Channel {
        &self.slot.raster.get().expect("a raster is baked before it is read").0[channel]
    }

    /// As [`Reader::define`], with a value held within its extremes.
    pub fn define(&self, channel: usize, reader: Reader, at: [f64; 2]) -> (f64, f64) {
        let channel = self.channel(channel);
        let (value, spread) = reader.define(self.shape, |texel| channel.values[texel].into(), at);
        let [least, most] = channel.extremes.map(f64::from);
        (if reader.is_value() { value.clamp(least, most) } else { value }, spread)
    }
}
