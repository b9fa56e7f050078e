//! `render --lit`: a recipe's maps together, on a shape under light. `gpu/lit.rs` draws it, for a file or for the window.

mod material;
mod stage;

use std::path::Path;

use self::material::Material;
pub(crate) use self::stage::{Pose, Shape};
use crate::error::{Error, Result, check_range, refuse};
use crate::export::write_rgb;
use crate::gpu::{Gpu, Lighting, LitScene};
use crate::plan::Plan;
use crate::raster::extremes;
use crate::render::Renderer;
use crate::request::Request;
use crate::view::{Projection, View};

/// Of the picture, and of the maps, which every device can hold.
const MAX_SIDE: u32 = 8192;
const MAX_MAP_SIDE: u32 = 2048;
const MAX_REPEAT: u32 = 16;

/// A lit picture that has been checked.
pub(crate) struct Lit {
    shape: Shape,
    /// Copies of the maps across it.
    repeat: u32,
    size: [u32; 2],
    material: Material,
    /// The least and the greatest height, once the maps are loaded.
    heights: [f32; 2],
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
        let material = Material::new(&Request { view, ..request.clone() }.plans()?)?;
        Ok(Self { shape, repeat, size, material, heights: [0.0; 2] })
    }

    pub fn plans(&self) -> &[Plan] {
        self.material.plans()
    }

    /// The renderer draws the maps, and the adapter of this name lights them.
    pub fn write(&mut self, path: &Path, renderer: &mut Renderer, adapter: Option<&str>) -> Result<()> {
        let gpu = Gpu::open(adapter, false).map_err(|error| match error {
            Error::NoAdapter(_) if adapter.is_none() => Error::NoAdapter(
                "--lit needs a GPU adapter, and none was found. A software one will do, such as Mesa's lavapipe".into(),
            ),
            other => other,
        })?;
        let mut lighting = Lighting::new(gpu);
        self.load(renderer, &mut lighting)?;
        let picture = lighting.draw(self.scene(self.size, &Pose::default()), &|| true)?;
        let rgb = |row: &[f32]| row.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
        write_rgb(path, self.size, picture.chunks(4 * self.size[0] as usize).map(rgb))
    }

    /// Draws the maps, and hands them to the shader.
    pub fn load(&mut self, renderer: &mut Renderer, lighting: &mut Lighting) -> Result<()> {
        let maps = self.material.render(renderer)?;
        let [.., heights, _metalness] = &maps;
        self.heights = extremes(heights.values());
        lighting.load(&maps);
        Ok(())
    }

    pub fn scene(&self, size: [u32; 2], pose: &Pose) -> LitScene {
        stage::scene(&self.material, self.heights, (self.shape, self.repeat), size, pose)
    }
}
