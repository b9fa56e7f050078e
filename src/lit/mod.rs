//! `render --lit`: a recipe's maps together, on a shape under light. This sets the stage, and `gpu/lit.rs` draws it.

mod material;

use std::f64::consts::TAU;
use std::path::Path;

use self::material::Material;
use crate::error::{Error, Result, check_range, refuse};
use crate::export::write_rgb;
use crate::gpu::{Gpu, LitScene};
use crate::names::named_enum;
use crate::plan::Plan;
use crate::render::Renderer;
use crate::request::Request;
use crate::view::{Projection, View};

/// Of the picture, and of the maps, which every device can hold.
const MAX_SIDE: u32 = 8192;
const MAX_MAP_SIDE: u32 = 2048;
const MAX_REPEAT: u32 = 16;
/// The tangent of half the angle that the picture's shorter side spans.
const SPREAD: f64 = 0.25;

/// The shader's shape for a sphere that is a whole world.
const GLOBE: u32 = 3;

named_enum! {
    /// In the order of the shader's constants.
    pub(crate) enum Shape as "shape" {
        Plane = "plane",
        Sphere = "sphere",
        Terrain = "terrain",
    }
}

/// A lit picture that has been checked.
pub(crate) struct Lit {
    shape: Shape,
    /// Copies of the maps across it.
    repeat: u32,
    size: [u32; 2],
    material: Material,
}

/// The unit vector that is so many degrees round from the camera's side toward its right, and so many up.
fn direction(round: f64, up: f64) -> [f64; 3] {
    let ((sin, cos), (rise, run)) = (round.to_radians().sin_cos(), up.to_radians().sin_cos());
    [sin * run, rise, cos * run]
}

impl Lit {
    /// The request's size is the picture's. The maps keep their recipe's proportions.
    pub fn new(request: &Request, shape: Shape, repeat: u32) -> Result<Self> {
        check_range("repeat", repeat.into(), 1.0, MAX_REPEAT.into())?;
        let whole = request.view.or(request.recipe.view());
        if request.map.is_some() || request.colormap.is_some() || request.normal_map.is_some() {
            refuse!("--lit draws all the maps together: leave out --map, --colormap and --normal-map");
        }
        if whole.depth.is_some() || request.view.crop.is_some() {
            refuse!("--lit draws a whole flat image: give a size with no depth, and no crop");
        }
        let size = request.view.whole_size();
        size.iter().try_for_each(|&side| check_range("with --lit, a side", side.into(), 1.0, MAX_SIDE.into()))?;

        let is_globe = whole.projection.is_some_and(|projection| projection != Projection::Flat);
        let [width, height] = if is_globe { [2, 1] } else { request.recipe.view().whole_size() }.map(f64::from);
        // About one and a half of the maps' pixels to one of the picture's. A sphere shows under half of its girth.
        let across = if shape == Shape::Sphere && is_globe { 4.0 } else { 1.5 / f64::from(repeat) };
        let longest = (f64::from(size[0].max(size[1])) * across).clamp(256.0, MAX_MAP_SIDE.into());
        let [width, height] = [width, height].map(|side| (side * longest / width.max(height)).round().max(1.0) as u32);
        let view =
            View { projection: is_globe.then_some(Projection::Equirect), ..request.view.clone().size(width, height) };
        Ok(Self { shape, repeat, size, material: Material::new(&Request { view, ..request.clone() }.plans()?)? })
    }

    pub fn plans(&self) -> &[Plan] {
        self.material.plans()
    }

    /// The renderer draws the maps, and the adapter of this name lights them.
    pub fn write(&self, path: &Path, renderer: &mut Renderer, adapter: Option<&str>) -> Result<()> {
        let gpu = Gpu::open(adapter, false).map_err(|error| match error {
            Error::NoAdapter(_) if adapter.is_none() => Error::NoAdapter(
                "--lit needs a GPU adapter, and none was found. A software one will do, such as Mesa's lavapipe".into(),
            ),
            other => other,
        })?;
        let maps = self.material.render(renderer)?;
        let [.., heights, _metalness] = &maps;
        let picture = gpu.draw_lit(self.scene(heights.values()), &maps)?;
        let rgb = |row: &[f32]| row.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
        write_rgb(path, self.size, picture.chunks(4 * self.size[0] as usize).map(rgb))
    }

    fn scene(&self, heights: &[f32]) -> LitScene {
        let (view, [width, height, _]) = (&self.plans()[0].program.view, self.plans()[0].size());
        let (aspect, repeat) = (f64::from(height) / f64::from(width), f64::from(self.repeat));
        let is_globe = view.projection != Projection::Flat;
        let is_endless = self.shape == Shape::Plane && view.seamless[..2] == [true; 2];
        // Across the shape: the copies each way, and the length of the row that they make. A sphere's radius is 1.
        let (repeats, length) = match self.shape {
            Shape::Sphere if is_globe => ([1.0; 2], TAU),
            Shape::Sphere => ([3.0 * repeat, 1.5 * repeat / aspect], TAU),
            _ => ([repeat; 2], 1.0 / aspect.max(1.0)),
        };
        let per_value = self.material.relief * length / (repeats[0] * f64::from(width) * self.material.step_cells);
        let lifted = heights.iter().map(|&value| f64::from(value) * per_value);
        let sea = self.material.sea_level.map(|level| level * per_value);
        let [low, high] =
            lifted.fold([f64::MAX, sea.unwrap_or(f64::MIN)], |[low, high], at| [low.min(at), high.max(at)]);
        let depth = high - low;

        let wideness = (f64::from(self.size[0]) / f64::from(self.size[1])).max(1.0);
        // From where the camera looks, how much it takes in, and where the sun is.
        let (from, half_seen, sun) = match self.shape {
            Shape::Plane if is_endless => (direction(0.0, 62.0), 0.46, direction(-115.0, 38.0)),
            Shape::Plane => (direction(0.0, 62.0), 0.58, direction(-115.0, 38.0)),
            Shape::Sphere => (direction(0.0, 12.0), 1.09, direction(-48.0, 34.0)),
            // The block is wider than it is high, so a wide picture can come closer.
            Shape::Terrain => (direction(20.0, 44.0), (0.74 / wideness).max(0.5) + 0.2 * depth, direction(-75.0, 27.0)),
        };
        let below = match self.shape {
            Shape::Sphere => 0.0,
            Shape::Plane => 0.6 * depth + if is_endless { 0.0 } else { 0.04 },
            Shape::Terrain => 0.7 * depth + 0.14,
        };
        let eye = [0, 1, 2].map(|axis| from[axis] * half_seen / SPREAD - if axis == 1 { below } else { 0.0 });
        LitScene {
            eye: eye.map(|part| part as f32),
            shape: if self.shape == Shape::Sphere && is_globe { GLOBE } else { self.shape as u32 },
            forward: from.map(|part| -part as f32),
            spread: SPREAD as f32,
            sun: sun.map(|part| part as f32),
            is_endless: is_endless.into(),
            size: self.size.map(|side| side as f32),
            corner: [0; 2],
            extent: [length, length * aspect].map(|side| side as f32),
            repeats: repeats.map(|count| count as f32),
            lift: [per_value as f32, -high as f32],
            depth: depth as f32,
            sea: sea.map_or(depth + 1.0, |level| high - level) as f32,
        }
    }
}
