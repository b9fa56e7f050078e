//! Small pictures of the library's recipes and of the graph's cards. The CPU draws them, since each would cost the GPU a kernel.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use eframe::egui::{self, Color32, ColorImage, TextureHandle, TextureOptions};

use super::Job;
use crate::error::{Error, Result};
use crate::raster::extremes;
use crate::recipe::editing::{CardId, Sketch};
use crate::{Backend, Kind, NodeInfo, Plan, Recipe, Renderer, View};

const SIDE_PX: u32 = 128;

/// Of fields and bundled recipes. They come in the order of the names.
pub fn of_library(names: Vec<&'static str>, window: &egui::Context) -> Job<ColorImage> {
    Job::spawn(window, move |give| {
        let draw = |name: &str| {
            let recipe = Recipe::open(name)?;
            image(&plan(&recipe, &recipe.maps()[0].name, recipe.view())?, &|| true)
        };
        names.into_iter().all(|name| give(draw(name).unwrap_or_else(|_| ColorImage::filled([1; 2], Color32::BLACK))));
    })
}

fn plan(recipe: &Recipe, map: &str, view: &View) -> Result<Plan> {
    let [width, height] = view.clone().fitted_to_projection().size.unwrap_or([1; 2]).map(f64::from);
    let height = (f64::from(SIDE_PX) * height / width).round().clamp(1.0, (4 * SIDE_PX).into()) as u32;
    let small = View { size: Some([SIDE_PX, height]), crop: None, samples: Some(1), ..view.clone() };
    let small = if view.depth.is_some() { small.depth(SIDE_PX).crop_slices(0, 1) } else { small };
    let is_filter = |info: &NodeInfo| !info.is_field() && info.params.iter().any(|param| param.name == "resolution");
    let keys = recipe.nodes().filter(|(_, info)| is_filter(info)).map(|(node, _)| format!("{node}.resolution"));
    let keys: Vec<_> = keys.collect();
    Plan::checking_seams(
        &recipe.set_all(keys.iter().map(|key| (key.as_str(), (2 * SIDE_PX).into())))?,
        map,
        &small,
        false,
    )
}

fn image(plan: &Plan, is_wanted: &dyn Fn() -> bool) -> Result<ColorImage> {
    let mut renderer = Renderer::builder().backend(Backend::Cpu).threads(1).build()?;
    renderer.bake(plan, |_| if is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })?;
    let (image, [width, height, _], channels) = (renderer.render(plan)?, plan.size(), plan.channels());
    let values = &image.values()[..(width * height) as usize * channels];
    let [least, most] = extremes(values);
    let range = plan.range().map(|end| end as f32);
    // A value on its way to a map often has a range of its own.
    let is_outside = least < most && (least < range[0] || most > range[1]) && plan.kind() != Kind::Color;
    let [low, high] = if is_outside { [least, most] } else { range };
    let color = |pixel: &[f32]| {
        let level = |n: usize| ((pixel[n % channels] - low) / (high - low) * 255.0) as u8;
        let alpha = if channels == 4 && plan.kind() == Kind::Color { level(3) } else { 255 };
        Color32::from_rgba_unmultiplied(level(0), level(1), if channels == 2 { 128 } else { level(2) }, alpha)
    };
    Ok(ColorImage::new([width as usize, height as usize], values.chunks(channels).map(color).collect()))
}

struct Thumbnail {
    digest: u128,
    view: Arc<View>,
    /// With its plan, which keeps its rasters baked for the cards after it. `None` if it cannot be drawn.
    picture: Option<(TextureHandle, Plan)>,
}

enum News {
    /// The work goes on. That nobody hears this is how the thread learns to stop.
    Busy,
    Drawn(CardId, u128, Option<(ColorImage, Plan)>),
}

/// The cards that a job has yet to draw, with their digests.
type Left = Vec<(CardId, u128)>;

/// Those of the graph. A card keeps its old one until the new one is ready.
#[derive(Default)]
pub struct Thumbnails {
    known: HashMap<CardId, Thumbnail>,
    view: Arc<View>,
    job: Option<(Job<News>, Left)>,
    /// A job waits for one that is no longer wanted to notice that.
    turn: Arc<Mutex<()>>,
    /// How many have been drawn in all.
    pub count: usize,
}

impl Thumbnails {
    pub fn get(&self, id: &CardId) -> Option<&TextureHandle> {
        self.known.get(id)?.picture.as_ref().map(|(texture, _)| texture)
    }

    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Takes in those that are ready, and starts on any of the cards in sight that have changed.
    pub fn update<'a>(
        &mut self,
        sketch: &Arc<Sketch>,
        view: &View,
        in_sight: impl Iterator<Item = &'a CardId>,
        window: &egui::Context,
    ) {
        if *self.view != *view {
            (self.view, self.job) = (view.clone().into(), None);
        }
        if let Some((job, left)) = &mut self.job {
            for news in std::iter::from_fn(|| job.take()) {
                let News::Drawn(id, digest, drawn) = news else { continue };
                let picture =
                    drawn.map(|(image, plan)| (window.load_texture("card", image, TextureOptions::LINEAR), plan));
                left.retain(|(card, _)| *card != id);
                self.known.insert(id, Thumbnail { digest, view: Arc::clone(&self.view), picture });
                self.count += 1;
            }
        }
        self.job.take_if(|(_, left)| left.first().is_none_or(|(id, digest)| sketch.digest(id) != Some(*digest)));
        if self.job.is_some() {
            return;
        }
        let is_stale = |(id, digest): &(&CardId, u128)| {
            self.known.get(id).is_none_or(|old| old.digest != *digest || !Arc::ptr_eq(&old.view, &self.view))
        };
        let stale = in_sight.filter_map(|id| Some((id, sketch.digest(id)?))).filter(is_stale);
        let stale: Vec<_> = stale.map(|(id, digest)| (id.clone(), digest)).collect();
        if stale.is_empty() {
            return;
        }
        self.known.retain(|id, _| sketch.outline.card(id).is_some());
        let (sketch, view, cards) = (Arc::clone(sketch), view.clone(), stale.clone());
        let turn = Arc::clone(&self.turn);
        let job = Job::spawn(window, move |give| {
            let _turn = turn.lock();
            let draw = |id: &CardId| {
                let plan = sketch.showing(id).and_then(|(recipe, map)| plan(&recipe, &map, &view))?;
                Ok::<_, Error>((image(&plan, &|| give(News::Busy))?, plan))
            };
            cards
                .into_iter()
                .all(|(id, digest)| give(News::Busy) && give(News::Drawn(id.clone(), digest, draw(&id).ok())));
        });
        self.job = Some((job, stale));
    }
}
