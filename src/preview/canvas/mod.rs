//! Draws the canvas's plan into textures on the window's own device. It draws coarsely while the plan is changing, and
//! then at full resolution, one strip of rows in each frame.
//!
//! Only the window's thread submits, since wgpu cannot resize a surface while another does.

pub mod kernels;
mod pace;
mod rehearsal;
mod shader;

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui;

use self::kernels::Kernels;
use self::shader::Shader;
use super::state::{CanvasPlan, Shading, strip};
use crate::error::{Error, Result};
use crate::{Destination, Plan};

/// How long a picture must stand still before it is refined.
const SETTLING: Duration = Duration::from_millis(120);
const WHOLE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

pub struct Picture {
    pub canvas_plan: Arc<CanvasPlan>,
    /// The canvas plan's own, or a coarser one.
    plan: Plan,
    /// The part of the textures that the canvas plan covers.
    pub part: [f32; 4],
    shading: Shading,
    values: wgpu::Texture,
    pub colors: wgpu::Texture,
    /// What the adapter spent on it.
    pub took: Duration,
}

/// How far the canvas has come with a canvas plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// It needs a new kernel, and that waits for the end of the drag.
    Held,
    /// Its rasters are this many hundredths done.
    Baking(u8),
    /// Its bake failed.
    Stopped,
    Compiling,
    Coarse,
    Done,
}

pub struct Canvas {
    gpu: Gpu,
    pub kernels: Kernels,
    shader: Shader,
    shown: Option<Picture>,
    moved_at: Instant,
    /// The full picture, and how many of its rows are drawn.
    refining: Option<(Picture, u32)>,
}

impl Picture {
    pub fn size(&self) -> [u32; 2] {
        [self.values.width(), self.values.height()]
    }

    pub fn is_full(&self) -> bool {
        self.plan.size() == self.canvas_plan.plan.size()
    }
}

impl Canvas {
    pub fn new(gpu: Gpu, adapter: &wgpu::Adapter) -> Self {
        let shader = Shader::new(&gpu.device);
        Self { gpu, kernels: Kernels::new(adapter), shader, shown: None, moved_at: Instant::now(), refining: None }
    }

    /// The latest that is fit to be seen.
    pub fn picture(&self) -> Option<&Picture> {
        self.shown.as_ref()
    }

    /// Does one frame's share of the work, and asks `window` for another frame if there is more.
    pub fn draw(
        &mut self,
        canvas_plan: &Arc<CanvasPlan>,
        shading: &Shading,
        window: &egui::Context,
    ) -> Result<Progress> {
        if !self.kernels.select(&canvas_plan.plan)? {
            if window.dragged_id().is_some() {
                return Ok(Progress::Held);
            }
            self.kernels.compile(&canvas_plan.plan, &self.gpu.device, window)?;
            return Ok(Progress::Compiling);
        }
        match &self.shown {
            Some(shown) if Arc::ptr_eq(&shown.canvas_plan, canvas_plan) && shown.shading != *shading => {
                let picture = self.shown.take().map(|shown| Picture { shading: shading.clone(), ..shown });
                picture.iter().try_for_each(|picture| self.run(picture, None, true).map(drop))?;
                self.shown = picture;
            }
            Some(shown) if Arc::ptr_eq(&shown.canvas_plan, canvas_plan) => {
                if !shown.is_full() && self.moved_at.elapsed() >= SETTLING {
                    self.refine(canvas_plan, shading)?;
                }
            }
            _ => self.sketch(canvas_plan, shading)?,
        }
        if self.shown.as_ref().is_some_and(Picture::is_full) {
            return Ok(Progress::Done);
        }
        window.request_repaint_after(SETTLING.saturating_sub(self.moved_at.elapsed()));
        Ok(Progress::Coarse)
    }

    /// Draws a new canvas plan at once, with as many pixels as there is time for.
    fn sketch(&mut self, canvas_plan: &Arc<CanvasPlan>, shading: &Shading) -> Result<()> {
        let divisor = self.kernels.current().pace.divisor();
        // Near the limit of zooming out, a coarser view is refused.
        let coarse = (divisor > 1.0).then(|| canvas_plan.coarser(divisor).ok()).flatten();
        let (plan, part) = coarse.unwrap_or_else(|| (canvas_plan.plan.clone(), WHOLE));
        let spare = self.shown.take();
        let mut picture = self.blank(canvas_plan, plan, part, shading, spare);
        picture.took = self.run(&picture, Some([0, picture.size()[1]]), true)?;
        let kernel = self.kernels.current();
        if std::mem::replace(&mut kernel.has_run, true) {
            kernel.pace.moved(picture.took);
        }
        (self.shown, self.refining, self.moved_at) = (Some(picture), None, Instant::now());
        Ok(())
    }

    fn refine(&mut self, canvas_plan: &Arc<CanvasPlan>, shading: &Shading) -> Result<()> {
        let refining = self.refining.take();
        let (mut picture, start) =
            refining.unwrap_or_else(|| (self.blank(canvas_plan, canvas_plan.plan.clone(), WHOLE, shading, None), 0));
        let height = picture.size()[1];
        let end = height.min(start + self.kernels.current().pace.rows(height));
        picture.shading = shading.clone();
        picture.took += self.run(&picture, Some([start, end]), end == height)?;
        if end == height {
            self.kernels.current().pace.refined(picture.took);
            self.shown = Some(picture);
        } else {
            self.refining = Some((picture, end));
        }
        Ok(())
    }

    fn blank(
        &self,
        canvas_plan: &Arc<CanvasPlan>,
        plan: Plan,
        part: [f32; 4],
        shading: &Shading,
        spare: Option<Picture>,
    ) -> Picture {
        let ([width, height, _], format) = (plan.size(), kernels::format(&plan).into());
        let texture = |format| {
            self.gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("preview"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::STORAGE_BINDING
                    | wgpu::TextureUsages::TEXTURE_BINDING
                    | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        };
        let (values, colors) = match spare {
            Some(spare) if spare.size() == [width, height] && spare.values.format() == format => {
                (spare.values, spare.colors)
            }
            _ => (texture(format), texture(wgpu::TextureFormat::Rgba8Unorm)),
        };
        Picture {
            canvas_plan: Arc::clone(canvas_plan),
            plan,
            part,
            shading: shading.clone(),
            values,
            colors,
            took: Duration::ZERO,
        }
    }

    /// Runs the kernel from one row to another, then perhaps the colouring, and says how long the adapter took.
    fn run(&mut self, picture: &Picture, rows: Option<[u32; 2]>, shades: bool) -> Result<Duration> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        if let Some([start, end]) = rows {
            let to = Destination::texture(&picture.values, 0, [0, start, 0]);
            self.kernels.current().recorder.record(&mut encoder, &strip(&picture.plan, start, end).as_data(), to)?;
        }
        if shades {
            self.shader.record(&self.gpu, &mut encoder, picture);
        }
        let commands = encoder.finish();
        // The last frame's controls are not to be counted.
        self.wait()?;
        let started = Instant::now();
        self.gpu.queue.submit([commands]);
        self.wait().map(|()| started.elapsed())
    }

    fn wait(&self) -> Result<()> {
        let polled = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
        polled.map(drop).map_err(|error| Error::Gpu(error.to_string()))
    }

    /// A picture's values, for holding them to the reference. Showing them never needs this.
    pub fn read(&self, picture: &Picture) -> Result<Vec<f32>> {
        let ([width, height], channels) = (picture.size(), picture.plan.channels());
        let stored = if channels == 1 { 1 } else { 4 };
        let row_bytes = (4 * stored * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = &self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("preview"),
            size: u64::from(row_bytes) * u64::from(height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(picture.values.as_image_copy(), to, picture.values.size());
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        self.gpu.queue.submit([encoder.finish()]);
        self.wait()?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        let rows = bytemuck::cast_slice::<u8, f32>(&bytes).chunks(row_bytes as usize / 4);
        let texels = rows.flat_map(|row| row.chunks(stored as usize).take(width as usize));
        Ok(texels.flat_map(|texel| &texel[..channels]).copied().collect())
    }
}
