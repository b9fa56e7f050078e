//! Opens the window, on an adapter and a device that can run the kernels.

use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use eframe::{egui, egui_wgpu};

use super::Preview;
use super::state::Session;
use super::ui::{App, Screen};
use crate::AdapterInfo;
use crate::error::{Error, Result};
use crate::gpu::Failure;

struct Window {
    app: App,
    failure: Failure,
    /// Gets the lines that tell the user how to carry on if the device has failed.
    last_shown: Arc<OnceLock<String>>,
    frame_log: Option<(Box<dyn Write>, Instant)>,
}

pub fn run(session: Session, preview: Preview) -> Result<()> {
    let Preview { adapter, export, open_renderer, frame_log, recovery_folder, .. } = preview;
    let mut options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_title("noisekiln")
            .with_app_id("noisekiln")
            .with_inner_size([1280.0, 720.0])
            .with_min_inner_size([800.0, 480.0]),
        // It would move the canvas's pixels away from those of a file.
        dithering: false,
        ..Default::default()
    };
    options.wgpu_options.wgpu_setup = setup(adapter).into();
    // The default menu's Quit ends the process without asking about unsaved work. Without it, Cmd+Q reaches the app.
    #[cfg(target_os = "macos")]
    {
        use winit::platform::macos::EventLoopBuilderExtMacOS;
        options.event_loop_builder = Some(Box::new(|builder| _ = builder.with_default_menu(false)));
    }

    let (failure, last_shown) = (Failure::default(), Arc::new(OnceLock::new()));
    let create = |context: &eframe::CreationContext| {
        let state = context.wgpu_render_state.clone().ok_or("there is no wgpu device")?;
        failure.watch(&state.device);
        let app =
            App::new(session, Some(Screen::new(state)), export, open_renderer, recovery_folder, &context.egui_ctx);
        let frame_log = frame_log.map(|log| (log, Instant::now()));
        let window = Window { app, failure: failure.clone(), last_shown: Arc::clone(&last_shown), frame_log };
        Ok(Box::new(window) as Box<dyn eframe::App>)
    };
    let ran = failure.guard(|| eframe::run_native("noisekiln", options, Box::new(create)));
    let ran = ran.map_err(|error| match (error, last_shown.get()) {
        (Error::Gpu(why), Some(advice)) => Error::Gpu(format!("{why}{advice}")),
        (error, _) => error,
    });
    ran?.map_err(|error| {
        let why = match error {
            eframe::Error::Wgpu(egui_wgpu::WgpuError::CustomNativeAdapterSelectionError(why)) => why,
            eframe::Error::Wgpu(egui_wgpu::WgpuError::CreateSurfaceError(_)) => NO_ADAPTER.into(),
            eframe::Error::WinitEventLoop(_) => "no display could be reached".into(),
            other => other.to_string(),
        };
        Error::NoAdapter(format!("cannot open a window: {why}. `noisekiln render` writes images without one"))
    })
}

const NO_ADAPTER: &str = "no GPU adapter with compute shaders can draw on this display";

fn setup(adapter: Option<String>) -> egui_wgpu::WgpuSetupCreateNew {
    let name = adapter.or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok()).unwrap_or_default();
    let choose = move |adapters: &[wgpu::Adapter], surface: Option<&wgpu::Surface>| {
        let mut usable = crate::gpu::best_first(adapters.into());
        usable.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        let lines: Vec<_> = usable.iter().map(|adapter| AdapterInfo::of(adapter).to_string()).collect();
        match lines.iter().position(|line| line.to_lowercase().contains(&name.to_lowercase())) {
            Some(index) => Ok(usable.swap_remove(index)),
            None if lines.is_empty() => Err(NO_ADAPTER.into()),
            None => Err(format!("no GPU adapter matches `{}`; there are: {}", name.escape_debug(), lines.join("; "))),
        }
    };
    egui_wgpu::WgpuSetupCreateNew {
        native_adapter_selector: Some(Arc::new(choose)),
        // On OpenGL eframe would ask for WebGL's limits, which have no compute.
        device_descriptor: Arc::new(|adapter| wgpu::DeviceDescriptor {
            label: Some("noisekiln"),
            required_limits: adapter.limits(),
            ..Default::default()
        }),
        ..egui_wgpu::WgpuSetupCreateNew::without_display_handle()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let session = &self.app.session;
        let command =
            session.command().map(|command| format!("\nWhat the window showed: {command}")).unwrap_or_default();
        let unsaved =
            if session.document.is_unsaved() { "\n`noisekiln preview` will offer your unsaved work" } else { "" };
        _ = self.last_shown.set(command + unsaved);
    }
}

impl eframe::App for Window {
    /// This runs while the window is minimised too.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        match self.failure.check() {
            Ok(()) => self.app.logic(ctx),
            Err(_) => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.app.ui(ui);
        if let (Some((log, started)), Some(screen)) = (&mut self.frame_log, &self.app.screen) {
            _ = writeln!(
                log,
                "{:.1} {}",
                started.elapsed().as_secs_f64() * 1e3,
                screen.log_line(self.app.session.look.is_lit)
            );
        }
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}
