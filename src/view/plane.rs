//! The two axes of a volume that a 2D pattern lies along.

use super::{Projection, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Plane {
    Xy,
    /// In a 2D view, which has no z, this is the same as the other: the view looks down on it.
    Xz,
}

impl Plane {
    /// The scene's axes that are the plane's x and y, and then the one across it.
    pub fn axes(self, scene: &Scene) -> [usize; 3] {
        if self == Self::Xz && scene.dims == 3 && scene.projection == Projection::Flat { [0, 2, 1] } else { [0, 1, 2] }
    }
}

impl Scene {
    /// The same as a 2D view of a plane in it.
    pub fn seen_on(&self, plane: Plane) -> Self {
        let (axes, mut flat) = (plane.axes(self), *self);
        (flat.dims, flat.is_volume) = (2, false);
        (flat.size, flat.origin) = (axes.map(|n| self.size[n]), axes.map(|n| self.origin[n]));
        flat.seamless = [self.seamless[0], self.seamless[axes[1]], false];
        flat.grid.mapping.axes = axes.map(|n| self.grid.mapping.axes[n]);
        (flat.grid.extent, flat.grid.reach) = (axes.map(|n| self.grid.extent[n]), axes.map(|n| self.grid.reach[n]));
        flat
    }
}
