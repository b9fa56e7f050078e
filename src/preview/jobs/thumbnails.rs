//! A small picture of each field and bundled recipe. The CPU draws them, since each would cost the GPU a kernel.

use eframe::egui::{self, Color32, ColorImage};

use super::Job;
use crate::error::Result;
use crate::{Backend, NodeInfo, Plan, Recipe, Renderer, View};

const SIDE_PX: u32 = 128;

/// They come in the order of the names.
pub fn start(names: Vec<&'static str>, window: &egui::Context) -> Job<ColorImage> {
    Job::spawn(window, move |give| {
        let blank = |_| ColorImage::filled([1; 2], Color32::BLACK);
        names.into_iter().all(|name| give(thumbnail(name).unwrap_or_else(blank)));
    })
}

fn thumbnail(name: &str) -> Result<ColorImage> {
    let (recipe, view) = (Recipe::open(name)?, View::new(SIDE_PX, SIDE_PX));
    let view = if recipe.view().depth.is_some() { view.depth(SIDE_PX).crop_slices(0, 1) } else { view };
    let is_filter = |info: &NodeInfo| !info.is_field() && info.params.iter().any(|param| param.name == "resolution");
    let keys = recipe.nodes().filter(|(_, info)| is_filter(info)).map(|(node, _)| format!("{node}.resolution"));
    let keys: Vec<_> = keys.collect();
    let plan = Plan::new(recipe.set_all(keys.iter().map(|key| (key.as_str(), (2 * SIDE_PX).into())))?, &view)?;
    let (image, [low, high]) = (Renderer::new(Backend::Cpu)?.render(&plan)?, plan.range());
    let color = |pixel: &[f32]| {
        let [r, g, b] = [0, 1, 2].map(|n| ((f64::from(pixel[n % pixel.len()]) - low) / (high - low) * 255.0) as u8);
        Color32::from_rgb(r, g, b)
    };
    Ok(ColorImage::new([SIDE_PX as usize; 2], image.values().chunks(plan.channels()).map(color).collect()))
}
