//! What the raster nodes share: adding a raster to the graph, and reading it at the pixel's u and v.

use super::Args;
use crate::document::{Checked, fault};
use crate::fields::param::{Bounds, Param, ParamKind};
use crate::graph::{Filtered, Id, Number, RasterNode, RasterSource, Read, Term};
use crate::raster::{Filter, Interpolation, Reader};
use crate::recipe::sphere;

/// Binding a filter binds those before it, each inside the last.
const MAX_RASTERS: usize = 128;

pub(super) const RESOLUTION: Param = Param::new(
    "resolution",
    "1024",
    ParamKind::Integer(Bounds::new(2.0, 8192.0)),
    "the texels across the image that it is baked at, whatever the size",
);

/// A raster of the graph, and the terms for a position in it.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub raster: usize,
    pub at: [Id; 2],
}

impl Args<'_> {
    /// Adds a raster that lies over the image.
    pub(super) fn raster(&mut self, source: RasterSource) -> Checked<Placed> {
        let (label, raster) = (self.scope.label(self.node.entry), self.scope.graph.rasters.len());
        if raster >= MAX_RASTERS {
            fault!(label.span, "a recipe can have at most {MAX_RASTERS} rasters");
        }
        // A dither goes by the pixels, wherever the image's edges are.
        if !matches!(source, RasterSource::BlueNoise { .. }) {
            (3..5).for_each(|variable| self.scope.name_variable(variable, &label.span));
        }
        self.scope.graph.rasters.push(RasterNode { label, source, plane: None });
        let at = self.scope.graph.math(|math| {
            [0, 1].map(|axis| {
                let [texels, first] = [Number::Texels { raster, axis }, Number::FirstTexel { raster, axis }];
                (sphere::share(math, axis) * math.number(texels) + math.number(first)).id
            })
        });
        Ok(Placed { raster, at })
    }

    /// Adds a filter of some terms, at the node's `resolution`.
    pub(super) fn filtered(&mut self, inputs: Vec<Id>, filter: Filter, seed: i64) -> Checked<Placed> {
        let (resolution, reads) = (self.number("resolution")? as usize, self.scope.graph.rasters_read_by(&inputs));
        self.raster(RasterSource::Filtered(Filtered { inputs, reads, filter, resolution, seed, is_in_copy: false }))
    }

    pub(super) fn read(&mut self, Placed { raster, at }: Placed, channel: usize, interpolation: Interpolation) -> Id {
        self.scope.graph.term(Term::Read(Read {
            raster,
            channel,
            reader: Reader { interpolation, orders: [0; 2] },
            at,
        }))
    }
}
