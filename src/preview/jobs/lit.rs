//! Draws the lit view on a thread and a device of its own: coarsely while it moves, and then as `render --lit` does.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use eframe::egui::{self, Color32, ColorImage, TextureHandle, TextureOptions};

use super::Job;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Lighting, LitScene};
use crate::lit::Lit;
use crate::preview::state::lit::{Scenery, Shot};
use crate::{Backend, Renderer, Request, View};

/// For a picture that moves.
const BUDGET: Duration = Duration::from_millis(40);
/// How long it must stand still before it is refined.
const SETTLING: Duration = Duration::from_millis(150);
/// The size of picture whose maps serve while they change, and in flight.
const DRAFT_SIZE: [u32; 2] = [170; 2];
const FLYING_SIZE: [u32; 2] = [680; 2];

/// A picture, and whether it is the last of its shot.
type Drawn = Result<(ColorImage, bool)>;

pub struct LitView {
    shots: Sender<Shot>,
    job: Job<Drawn>,
    asked: Option<Shot>,
    pub picture: Option<TextureHandle>,
    pub is_done: bool,
    pub error: Option<String>,
}

impl LitView {
    pub fn start(adapter: String, window: &egui::Context) -> Self {
        let (shots, orders) = channel();
        let job = Job::spawn(window, move |give| {
            let open = || Ok((Lighting::new(Gpu::open(Some(&adapter), false)?), Renderer::new(Backend::Cpu)?));
            match open() {
                Ok((lighting, renderer)) => {
                    let inbox = &Inbox { orders, next: RefCell::new(None) };
                    Painter { lighting, renderer, loaded: None, divisor: 4.0 }.serve(inbox, give);
                }
                Err(error) => _ = give(Err(error)),
            }
        });
        Self { shots, job, asked: None, picture: None, is_done: false, error: None }
    }

    /// Takes in what has been drawn, and asks for this shot if it is a new one.
    pub fn update(&mut self, shot: Option<Shot>, window: &egui::Context) {
        match std::iter::from_fn(|| self.job.take()).last() {
            Some(Ok((image, is_done))) => {
                self.picture = Some(window.load_texture("lit", image, TextureOptions::LINEAR));
                (self.is_done, self.error) = (is_done, None);
            }
            Some(Err(error)) => (self.is_done, self.error) = (true, Some(error.to_string())),
            None => {}
        }
        if let Some(shot) = shot.filter(|shot| self.asked.as_ref() != Some(shot)) {
            self.is_done = self.shots.send(self.asked.insert(shot).clone()).is_err();
        }
    }
}

struct Inbox {
    orders: Receiver<Shot>,
    next: RefCell<Option<Shot>>,
}

impl Inbox {
    /// The newest shot that has been asked for, after waiting so long for one.
    fn peek(&self, wait: Duration) -> Option<Shot> {
        let mut next = self.next.borrow_mut();
        let first = next.take().or_else(|| self.orders.recv_timeout(wait).ok());
        *next = self.orders.try_iter().last().or(first);
        next.clone()
    }
}

struct Painter {
    lighting: Lighting,
    renderer: Renderer,
    /// The maps that the shader has, and the size of picture that they are for.
    loaded: Option<(Scenery, [u32; 2], Lit)>,
    /// Of each side of a moving picture.
    divisor: f64,
}

impl Painter {
    fn serve(&mut self, inbox: &Inbox, give: &dyn Fn(Drawn) -> bool) {
        while let Some(shot) = inbox.peek(Duration::MAX) {
            inbox.next.take();
            match self.paint(&shot, inbox, give) {
                Ok(()) | Err(Error::Cancelled) => {}
                Err(error) => _ = give(Err(error)),
            }
        }
    }

    fn paint(&mut self, shot: &Shot, inbox: &Inbox, give: &dyn Fn(Drawn) -> bool) -> Result<()> {
        let is_flying = shot.pose.flight.is_some();
        if self.loaded.as_ref().is_none_or(|(scenery, ..)| *scenery != shot.scenery) {
            self.load(shot, if is_flying { FLYING_SIZE } else { DRAFT_SIZE }, inbox)?;
        }
        let (started, size) = (Instant::now(), shot.size.map(|side| (f64::from(side) / self.divisor).ceil() as u32));
        give(Ok((self.draw(shot, size, 1, &|| true)?, false)));
        self.divisor =
            (self.divisor * started.elapsed().div_duration_f64(BUDGET).clamp(0.5, 2.0).sqrt()).clamp(1.0, 8.0);

        if inbox.peek(SETTLING).is_some() {
            return Ok(());
        }
        if !is_flying && self.loaded.as_ref().is_some_and(|(_, size, _)| *size != shot.size) {
            self.load(shot, shot.size, inbox)?;
        }
        for samples in [1, 4] {
            give(Ok((self.draw(shot, shot.size, samples, &|| inbox.peek(Duration::ZERO).is_none())?, samples == 4)));
        }
        Ok(())
    }

    fn load(&mut self, Shot { scenery, .. }: &Shot, size: [u32; 2], inbox: &Inbox) -> Result<()> {
        let view = View { size: Some(size), ..scenery.view.clone() };
        let mut lit = Lit::new(&Request { view, ..Request::new(&scenery.recipe) }, scenery.shape, scenery.repeat)?;
        let is_outdated = || inbox.peek(Duration::ZERO).is_some_and(|next| next.scenery != *scenery);
        let progress = |_| if is_outdated() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        lit.plans().iter().try_for_each(|plan| self.renderer.bake(plan, progress))?;
        lit.load(&mut self.renderer, &mut self.lighting)?;
        self.loaded = Some((scenery.clone(), size, lit));
        Ok(())
    }

    fn draw(&self, shot: &Shot, size: [u32; 2], samples: u32, is_wanted: &dyn Fn() -> bool) -> Result<ColorImage> {
        let (.., lit) = self.loaded.as_ref().expect("the maps come first");
        let values = self.lighting.draw(LitScene { samples, ..lit.scene(size, &shot.pose) }, is_wanted)?;
        let color = |pixel: &[f32]| {
            let [r, g, b] = [0, 1, 2].map(|n| (pixel[n] * 255.0).round() as u8);
            Color32::from_rgb(r, g, b)
        };
        Ok(ColorImage::new(size.map(|side| side as usize), values.chunks(4).map(color).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Recipe;
    use crate::lit::{Pose, Shape};

    #[test]
    #[ignore = "needs a GPU adapter: tests/run provides one"]
    fn the_last_picture_is_what_render_writes() {
        let (recipe, view, folder) =
            (Recipe::open("cobblestone").unwrap(), View::new(60, 40), tempfile::tempdir().unwrap());
        let (path, mut renderer) = (folder.path().join("a.png"), Renderer::new(Backend::Cpu).unwrap());
        let request = Request { view: view.clone(), ..Request::new(&recipe) };
        Lit::new(&request, Shape::Cube, 1).unwrap().write(&path, &mut renderer, None).unwrap();

        let ((shots, orders), last) = (channel(), RefCell::new(None));
        let scenery = Scenery { recipe, view, shape: Shape::Cube, repeat: 1 };
        shots.send(Shot { scenery, pose: Pose::default(), size: [60, 40] }).unwrap();
        drop(shots);
        let mut painter =
            Painter { lighting: Lighting::new(Gpu::open(None, false).unwrap()), renderer, loaded: None, divisor: 4.0 };
        painter.serve(&Inbox { orders, next: RefCell::new(None) }, &|drawn| (last.replace(drawn.ok()), true).1);
        let (picture, is_done) = last.take().unwrap();
        let shown = Vec::from_iter(picture.pixels().iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]));
        assert!(is_done && shown == image::open(path).unwrap().into_rgb8().into_raw());
    }
}
