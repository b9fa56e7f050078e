//! Where the shape, the camera and the sun stand.

use std::f64::consts::TAU;

use super::material::Material;
use crate::gpu::LitScene;
use crate::names::named_enum;
use crate::view::Projection;

/// The tangent of half the angle that the picture's shorter side spans: from afar, and in flight.
const SPREAD: f64 = 0.25;
const FLYING_SPREAD: f64 = 0.4;
/// How far a flying camera sees, as a share of the maps' width.
const HAZE: f64 = 0.43;
/// The shader's shape for a sphere that is a whole world.
const GLOBE: u32 = 5;
/// Of the shader's cube, and the height of its cylinder.
const SIDE: f64 = 1.2;

named_enum! {
    /// In the order of the shader's constants.
    pub(crate) enum Shape as "shape" {
        Plane = "plane",
        Sphere = "sphere",
        Terrain = "terrain",
        Cube = "cube",
        Cylinder = "cylinder",
    }
}

/// How the camera and the sun have moved from their usual places.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    /// Degrees round to the right, and up.
    pub camera: [f64; 2],
    pub sun: [f64; 2],
    /// Each 1 makes the shape twice as large, or in flight, the ground twice as near.
    pub zoom: f64,
    /// For a camera that flies over a terrain: where it is, in shares of the maps from their middle.
    pub flight: Option<[f64; 2]>,
}

/// The unit vector that is so many degrees round from the camera's side toward its right, and so many up.
fn direction(usual: [f64; 2], moved: [f64; 2], lowest: f64) -> [f64; 3] {
    let (round, up) = (usual[0] + moved[0], (usual[1] + moved[1]).clamp(lowest, 89.0));
    let ((sin, cos), (rise, run)) = (round.to_radians().sin_cos(), up.to_radians().sin_cos());
    [sin * run, rise, cos * run]
}

/// `heights` are the least and the greatest.
pub(super) fn scene(
    material: &Material,
    heights: [f32; 2],
    (shape, repeat): (Shape, u32),
    size: [u32; 2],
    pose: &Pose,
) -> LitScene {
    let (view, [width, height, _]) = (&material.plans()[0].program.view, material.plans()[0].size());
    let (aspect, repeat) = (f64::from(height) / f64::from(width), f64::from(repeat));
    let is_globe = view.projection != Projection::Flat;
    let is_endless = shape == Shape::Plane && view.seamless[..2] == [true; 2];
    // Across the shape: the copies each way, and the length of the row that they make. A sphere's radius is 1.
    let (repeats, length) = match shape {
        Shape::Sphere if is_globe => ([1.0; 2], TAU),
        Shape::Sphere => ([3.0 * repeat, 1.5 * repeat / aspect], TAU),
        Shape::Cube | Shape::Cylinder => ([repeat, repeat / aspect], SIDE),
        Shape::Plane | Shape::Terrain => ([repeat; 2], 1.0 / aspect.max(1.0)),
    };
    let per_value = material.relief * length / (repeats[0] * f64::from(width) * material.step_cells);
    let ([one, other], sea) =
        (heights.map(|at| f64::from(at) * per_value), material.sea_level.map(|at| at * per_value));
    let high = one.max(other).max(sea.unwrap_or(f64::MIN));
    let depth = high - one.min(other);

    let wideness = (f64::from(size[0]) / f64::from(size[1])).max(1.0);
    // From where the camera looks, how much it takes in, and where the sun is.
    let (from, half_seen, sun) = match shape {
        _ if pose.flight.is_some() => ([0.0, 17.0], 1.0, [-75.0, 27.0]),
        Shape::Plane => ([0.0, 62.0], if is_endless { 0.46 } else { 0.58 }, [-115.0, 38.0]),
        Shape::Sphere => ([0.0, 12.0], 1.09, [-48.0, 34.0]),
        Shape::Cube => ([32.0, 24.0], 1.08, [-28.0, 40.0]),
        Shape::Cylinder => ([0.0, 22.0], 0.92, [-48.0, 34.0]),
        // The block is wider than it is high, so a wide picture can come closer.
        Shape::Terrain => ([20.0, 44.0], (0.74 / wideness).max(0.5) + 0.2 * depth, [-75.0, 27.0]),
    };
    let (below, lowest) = match shape {
        Shape::Sphere | Shape::Cube | Shape::Cylinder => (0.0, -89.0),
        Shape::Plane => (0.6 * depth + if is_endless { 0.0 } else { 0.04 }, if is_endless { 22.0 } else { 4.0 }),
        Shape::Terrain => (0.7 * depth + 0.14, 4.0),
    };
    let (from, farness) = (direction(from, pose.camera, lowest), (-pose.zoom).exp2());
    let (eye, spread) = match pose.flight {
        // It keeps to the top of the height's range, so that it does not jump from one patch of the world to the next.
        Some([x, z]) => ([x, (material.top * per_value - high).max(0.0) + 0.02 * farness, z], FLYING_SPREAD),
        None => ([0, 1, 2].map(|n| from[n] * half_seen / SPREAD - if n == 1 { below } else { 0.0 }), SPREAD * farness),
    };
    LitScene {
        eye: eye.map(|part| part as f32),
        shape: if shape == Shape::Sphere && is_globe { GLOBE } else { shape as u32 },
        forward: from.map(|part| -part as f32),
        spread: spread as f32,
        sun: direction(sun, pose.sun, lowest.min(4.0)).map(|part| part as f32),
        is_endless: is_endless.into(),
        size: size.map(|side| side as f32),
        corner: [0; 2],
        extent: [length, length * aspect].map(|side| side as f32),
        repeats: repeats.map(|count| count as f32),
        lift: [per_value as f32, -high as f32],
        depth: depth as f32,
        sea: sea.map_or(depth + 1.0, |level| high - level) as f32,
        samples: 4,
        haze: pose.flight.map_or(0.0, |_| HAZE as f32),
        padding: [0; 2],
    }
}
