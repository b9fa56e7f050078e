//! Flies over an endless world, a billion cells from the origin, making chunks on the GPU as it goes.
//!
//!     cargo run --release --example terrain [RECIPE] [FRAMES]
//!
//! The recipe is `world` unless another is named, such as `alps`. `land.rs` has all the noise. The rest is plain wgpu and winit.

mod land;
mod scene;

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use noisekiln::wgpu::{self, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::land::Land;
use crate::scene::{Camera, Scene};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const START: [f64; 2] = [1e9, -1e9];
const CELLS_A_SECOND: f64 = 0.4;
/// The most time that one frame can stand for.
const LONGEST_STEP: f64 = 0.25;

struct Flight {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    land: Land,
    scene: Scene,
    camera: Camera,
    last_frame: Instant,
    seconds: f64,
    frames: u64,
}

impl Flight {
    fn new(events: &ActiveEventLoop, recipe: &str) -> Result<Self> {
        let window = Window::default_attributes().with_title("terrain").with_inner_size(LogicalSize::new(960, 540));
        let window = Arc::new(events.create_window(window)?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(Arc::clone(&window))?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let mut config = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw to this window")?;
        // The shader encodes its own colours.
        config.format = config.format.remove_srgb_suffix();
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let land = Land::new(&device, recipe)?;
        let scene = Scene::new(&device, &land.texture, config.format);
        let camera = Camera { at: START, altitude: land.height(START)?.max(0.5) + 0.4, heading: 0.0 };
        let (last_frame, seconds, frames) = (Instant::now(), 0.0, 0);
        let mut flight =
            Self { window, surface, config, device, queue, land, scene, camera, last_frame, seconds, frames };
        flight.fit_window();
        Ok(flight)
    }

    fn fit_window(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.config);
        self.scene.resize(&self.device, self.config.width, self.config.height);
    }

    /// Weaves gently, and climbs in time to clear the ground ahead.
    fn fly(&mut self, step: f64) -> Result<()> {
        self.seconds += step;
        self.camera.heading = 0.6 * (self.seconds / 9.0).sin();
        self.camera.at = self.camera.ahead(CELLS_A_SECOND * step);
        let mut highest = 0.5_f64;
        for n in 0..20 {
            highest = highest.max(self.land.height(self.camera.ahead(0.07 * f64::from(n)))?);
        }
        self.camera.altitude += (highest + 0.4 - self.camera.altitude) * (1.0 - (-0.6 * step).exp());
        Ok(())
    }

    fn frame(&mut self, step: f64) -> Result<()> {
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => frame,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            CurrentSurfaceTexture::Outdated => {
                self.fit_window();
                return Ok(());
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Err("the window's surface was lost")?,
        };
        self.fly(step)?;
        // New chunks are made in the same submission that first draws them.
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.land.surround(&self.queue, &mut encoder, self.camera.centre())?;
        self.scene.draw(&self.queue, &mut encoder, &frame.texture, &self.land, &self.camera);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        self.frames += 1;
        Ok(())
    }
}

struct App {
    flight: Result<Flight>,
    recipe: String,
    frame_limit: Option<u64>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.flight = Flight::new(events, &self.recipe);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(flight) = &mut self.flight else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => flight.fit_window(),
            WindowEvent::RedrawRequested if Some(flight.frames) != self.frame_limit => {
                let elapsed = std::mem::replace(&mut flight.last_frame, Instant::now()).elapsed().as_secs_f64();
                // A counted flight is the same on every machine.
                let step = if self.frame_limit.is_some() { LONGEST_STEP } else { elapsed.min(LONGEST_STEP) };
                if let Err(error) = flight.frame(step) {
                    self.flight = Err(error);
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        match &self.flight {
            Ok(flight) if Some(flight.frames) != self.frame_limit => flight.window.request_redraw(),
            _ => events.exit(),
        }
    }
}

fn main() -> Result<()> {
    let frame_limit = std::env::args().find_map(|frames| frames.parse().ok());
    let recipe = std::env::args().skip(1).find(|word| word.parse::<u64>().is_err()).unwrap_or("world".into());
    let mut app = App { flight: Err("no window was opened".into()), recipe, frame_limit };
    EventLoop::new()?.run_app(&mut app)?;
    let Flight { frames, land, camera: Camera { at: [x, y], .. }, .. } = &app.flight?;
    let (chunks, pipelines) = (land.chunks_made, land.recorder.pipeline_count());
    println!("{frames} frames, {chunks} chunks and {pipelines} pipelines, ending at {x:.2} {y:.2}");
    Ok(())
}
