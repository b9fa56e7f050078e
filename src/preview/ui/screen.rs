//! Hands the canvas's texture to egui, on the device that they share.

use std::sync::Arc;

use eframe::egui::{self, Rect, TextureId, pos2};
use eframe::egui_wgpu::RenderState;

use crate::AdapterInfo;
use crate::error::Result;
use crate::preview::canvas::{Canvas, Gpu, Progress};
use crate::preview::jobs::difference::Difference;
use crate::preview::state::Session;

pub struct Screen {
    state: RenderState,
    canvas: Canvas,
    registered: Option<(wgpu::Texture, TextureId)>,
    pub adapter: String,
    pub progress: Progress,
    pub difference: Option<Difference>,
    /// Where on the canvas the picture last was. It stays there while the next one's kernel compiles.
    pub places: Vec<Rect>,
}

impl Screen {
    pub fn new(state: RenderState) -> Self {
        Self {
            canvas: Canvas::new(Gpu { device: state.device.clone(), queue: state.queue.clone() }),
            registered: None,
            adapter: AdapterInfo::of(&state.adapter).to_string(),
            progress: Progress::Compiling,
            difference: None,
            places: Vec::new(),
            state,
        }
    }

    pub fn draw(&mut self, session: &Session, ctx: &egui::Context) -> Result<()> {
        let shot = session.shot();
        self.difference.take_if(|difference| !session.look.shows_difference || !Arc::ptr_eq(&difference.shot, shot));
        self.progress = self.canvas.draw(shot, &session.shading(), ctx)?;
        let Some(picture) = self.canvas.picture() else { return Ok(()) };
        if self.registered.as_ref().is_none_or(|(texture, _)| *texture != picture.colors) {
            let (view, mut renderer) = (picture.colors.create_view(&Default::default()), self.state.renderer.write());
            self.registered.iter().for_each(|(_, id)| renderer.free_texture(id));
            let filter =
                if self.progress == Progress::Done { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
            let id = renderer.register_native_texture(&self.state.device, &view, filter);
            self.registered = Some((picture.colors.clone(), id));
        }
        let is_still = self.progress == Progress::Done && !session.is_playing && ctx.dragged_id().is_none();
        if session.look.shows_difference && is_still && self.difference.is_none() {
            self.difference = Some(Difference::start(shot, self.canvas.read(picture)?, ctx));
        }
        self.difference.iter_mut().for_each(Difference::update);
        Ok(())
    }

    /// The picture, and the part of it to draw.
    pub fn texture(&self) -> Option<(TextureId, Rect)> {
        let [left, top, right, bottom] = self.canvas.picture()?.part;
        Some((self.registered.as_ref()?.1, Rect::from_min_max(pos2(left, top), pos2(right, bottom))))
    }

    /// The last picture's size, and the milliseconds that it took.
    fn measures(&self) -> ([u32; 2], f64) {
        self.canvas.picture().map_or(([0; 2], 0.0), |picture| (picture.size(), picture.took.as_secs_f64() * 1e3))
    }

    pub fn frame_time(&self) -> String {
        let ([width, height], milliseconds) = self.measures();
        format!("{width}×{height} in {milliseconds:.1} ms")
    }

    pub fn log_line(&self) -> String {
        let ([width, height], milliseconds) = self.measures();
        format!("{} {width}x{height} {milliseconds:.1}", format!("{:?}", self.progress).to_lowercase())
    }
}
