//! The canvas on the device that it shares with egui.

use std::sync::Arc;

use eframe::egui::{self, Painter, Rect};
use eframe::egui_wgpu::{Callback, RenderState};

use super::present::Presenter;
use crate::AdapterInfo;
use crate::error::Result;
use crate::preview::canvas::{Canvas, Gpu, Progress};
use crate::preview::jobs::bake::Bake;
use crate::preview::jobs::difference::Difference;
use crate::preview::jobs::lit::LitView;
use crate::preview::state::{CanvasPlan, Session};

pub struct Screen {
    canvas: Canvas,
    presenter: Presenter,
    bake: Option<Bake>,
    /// Once it has been shown.
    pub lit: Option<LitView>,
    pub adapter: String,
    pub progress: Progress,
    pub difference: Option<Difference>,
    /// Where on the canvas the picture last was. It stays there while the next one's kernel compiles.
    pub places: Vec<Rect>,
}

impl Screen {
    pub fn new(state: RenderState) -> Self {
        Self {
            canvas: Canvas::new(Gpu { device: state.device.clone(), queue: state.queue.clone() }, &state.adapter),
            presenter: Presenter::new(&state),
            bake: None,
            lit: None,
            adapter: AdapterInfo::of(&state.adapter).to_string(),
            progress: Progress::Compiling,
            difference: None,
            places: Vec::new(),
        }
    }

    /// What can be drawn now, if anything new can.
    fn baked(&mut self, session: &Session, ctx: &egui::Context) -> Result<Option<Arc<CanvasPlan>>> {
        let wanted = session.canvas_plan();
        if wanted.plan.program.is_baked() {
            self.bake = None;
            return Ok(Some(Arc::clone(wanted)));
        }
        let bake = self.bake.take().filter(|bake| bake.serves(wanted, session.is_playing));
        let bake = self.bake.insert(bake.unwrap_or_else(|| Bake::start(wanted, ctx)));
        let outcome = bake.poll();
        self.progress = if bake.has_failed { Progress::Stopped } else { Progress::Baking((100.0 * bake.share) as u8) };
        // It may have been started for another plan with the same rasters, whose picture is not wanted.
        let ended = outcome.transpose()?.and_then(|()| self.bake.take()).map(|bake| bake.canvas_plan);
        ended.iter().for_each(|_| ctx.request_repaint());
        Ok(ended.filter(|ended| ended.differs_only_in_time(wanted)))
    }

    pub fn draw(&mut self, session: &Session, ctx: &egui::Context) -> Result<()> {
        let Some(canvas_plan) = &self.baked(session, ctx)? else { return Ok(()) };
        self.difference
            .take_if(|difference| !session.look.shows_difference || !Arc::ptr_eq(&difference.canvas_plan, canvas_plan));
        self.progress = self.canvas.draw(canvas_plan, &session.shading(), ctx)?;
        let Some(picture) = self.canvas.picture() else { return Ok(()) };
        let is_still = self.progress == Progress::Done && !session.is_playing && ctx.dragged_id().is_none();
        if session.look.shows_difference && is_still && self.difference.is_none() {
            self.difference = Some(Difference::start(canvas_plan, self.canvas.read(picture)?, ctx));
        }
        self.difference.iter_mut().for_each(Difference::update);
        Ok(())
    }

    /// Paints the picture over a place that is given in points.
    pub fn paint(&self, painter: &Painter, place: Rect) {
        let seen = place.intersect(painter.clip_rect());
        if let Some(picture) = self.canvas.picture().filter(|_| seen.is_positive()) {
            let draw = self.presenter.draw(picture, place * painter.pixels_per_point(), !picture.is_full());
            painter.add(Callback::new_paint_callback(seen, draw));
        }
    }

    pub fn paint_lit(&mut self, session: &Session, ui: &egui::Ui, rect: Rect) {
        let lit = self.lit.get_or_insert_with(|| LitView::start(self.adapter.clone(), ui.ctx()));
        lit.update(session.shot(), ui.ctx());
        if let Some(picture) = lit.picture.as_ref().filter(|_| session.shown().is_some()) {
            egui::Image::new(picture).paint_at(ui, rect);
        }
    }

    /// The last picture's size, and the milliseconds that it took.
    fn measures(&self) -> ([u32; 2], f64) {
        self.canvas.picture().map_or(([0; 2], 0.0), |picture| (picture.size(), picture.took.as_secs_f64() * 1e3))
    }

    pub fn frame_time(&self) -> String {
        let ([width, height], milliseconds) = self.measures();
        format!("{width}×{height} in {milliseconds:.1} ms")
    }

    pub fn log_line(&self, is_lit: bool) -> String {
        if let Some(lit) = self.lit.as_ref().filter(|_| is_lit) {
            let [width, height] = lit.picture.as_ref().map_or([0; 2], egui::TextureHandle::resolution);
            return format!("{} {width}x{height} lit", if lit.is_done { "done" } else { "coarse" });
        }
        let ([width, height], milliseconds) = self.measures();
        format!("{} {width}x{height} {milliseconds:.1}", format!("{:?}", self.progress).to_lowercase())
    }
}
