//! The geometry of a sphere about the origin. Its north pole is up the view, along −y, and longitude runs from +z toward +x.

use std::f64::consts::{PI, TAU};

use crate::graph::{Expr, Math, Number, Space};
use crate::view::Projection;

/// `u` or `v`. On a sphere they are its longitude and latitude, as in an equirect picture.
pub(super) fn share(math: Math<'_>, axis: usize) -> Expr<'_> {
    let [x, y, z] = [0, 1, 2].map(|n| math.coordinate(n));
    let on_sphere = if axis == 0 { x.atan2(z) / TAU + 0.5 } else { Expr::length(&[x, z]).atan2(-y) / PI };
    math.in_space(Space::Sphere, on_sphere, math.coordinate(3 + axis))
}

/// A gradient along the picture's x and y. On a sphere those are east and south.
pub(super) fn along_surface<'m>(math: Math<'m>, gradient: [Expr<'m>; 3]) -> [Expr<'m>; 2] {
    let [x, y, z] = [0, 1, 2].map(|n| math.coordinate(n));
    let (from_axis, radius) = (Expr::length(&[x, z]), Expr::length(&[x, y, z]));
    // At a pole, east is +x.
    let [cos, sin] = [from_axis.pick(z / from_axis, 1.0), x / from_axis];
    let east = gradient[0] * cos - gradient[2] * sin;
    let south = (gradient[1] * from_axis - (gradient[0] * sin + gradient[2] * cos) * y) / radius;
    [math.in_space(Space::Sphere, east, gradient[0]), math.in_space(Space::Sphere, south, gradient[1])]
}

/// The point on the sphere that a pixel shows.
pub(super) fn point(math: Math<'_>, projection: Projection) -> Vec<Expr<'_>> {
    let [u, v, w] = [3, 4, 5].map(|n| math.coordinate(n));
    let direction = if projection == Projection::Cubemap { on_cube(u, v, w) } else { on_equirect(u, v) };
    let radius = 1.0 / (math.number(Number::Cell { axis: 0 }) * TAU);
    direction.into_iter().map(|part| part * radius).collect()
}

fn on_equirect<'m>(u: Expr<'m>, v: Expr<'m>) -> Vec<Expr<'m>> {
    // A row of pixels on a pole keeps its longitudes, which its normals are measured by.
    let (longitude, from_axis) = ((u - 0.5) * TAU, (v * PI).sin().max(1e-6));
    vec![longitude.sin() * from_axis, -(v * PI).cos(), longitude.cos() * from_axis]
}

/// The faces are those of Vulkan and Direct3D, whose y is up.
fn on_cube<'m>(u: Expr<'m>, v: Expr<'m>, w: Expr<'m>) -> Vec<Expr<'m>> {
    // This tells the six slices apart whether they lie on centres or on corners.
    let face = (w * 5.9).floor();
    let (s, t, sign) = (u * 2.0 - 1.0, v * 2.0 - 1.0, 1.0 - face.modulo(2.0) * 2.0);
    let faces = [[sign, t, -sign * s], [s, -sign, sign * t], [sign * s, t, sign]];
    let [is_x, is_y] = [2.0, 4.0].map(|end| face.less(end));
    Expr::normalised(&[0, 1, 2].map(|n| is_x.pick(faces[0][n], is_y.pick(faces[1][n], faces[2][n]))))
}
