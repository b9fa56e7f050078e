//! Paints the picture in egui's pass, with `shaders/window/present.wgsl`. egui's own shader has branches, and a software adapter
//! runs all of them for every pixel.

use eframe::egui::{PaintCallbackInfo, Rect};
use eframe::egui_wgpu::{CallbackResources, CallbackTrait, RenderState};
use wgpu::util::DeviceExt;

use crate::preview::canvas::Picture;

pub struct Presenter {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    /// Nearest, then linear.
    samplers: [wgpu::Sampler; 2],
}

struct Draw(wgpu::RenderPipeline, wgpu::BindGroup);

impl Presenter {
    pub fn new(RenderState { device, target_format, .. }: &RenderState) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("../../../shaders/window/present.wgsl"));
        let constants = &[("encodes", f64::from(target_format.is_srgb()))];
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("preview"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options,
                targets: &[Some((*target_format).into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let samplers = [wgpu::FilterMode::Nearest, wgpu::FilterMode::Linear].map(|filter| {
            let descriptor = wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
            device.create_sampler(&descriptor)
        });
        Self { device: device.clone(), pipeline, samplers }
    }

    /// What stretches the picture over these pixels of the window.
    pub fn draw(&self, picture: &Picture, place_px: Rect, is_smoothed: bool) -> impl CallbackTrait + use<> {
        let [left, top, right, bottom] = picture.part;
        let scale = [(right - left) / place_px.width(), (bottom - top) / place_px.height()];
        let shift = [left - place_px.min.x * scale[0], top - place_px.min.y * scale[1]];
        let placement = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("preview"),
            contents: bytemuck::cast_slice(&[scale, shift]),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let view = picture.colors.create_view(&Default::default());
        let entries = [
            (0, placement.as_entire_binding()),
            (1, wgpu::BindingResource::TextureView(&view)),
            (2, wgpu::BindingResource::Sampler(&self.samplers[usize::from(is_smoothed)])),
        ];
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("preview"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        });
        Draw(self.pipeline.clone(), group)
    }
}

impl CallbackTrait for Draw {
    fn paint(&self, _: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
        pass.draw(0..3, 0..1);
    }
}
