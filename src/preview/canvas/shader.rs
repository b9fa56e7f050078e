//! The pass that turns a picture's values into its colours, with `shaders/window/preview.wgsl`.

use super::Picture;
use crate::preview::state::Shading;
use crate::preview::state::changes::from_hex;
use crate::recipe::COLORMAPS;

/// What the relief view is made of when there is no colour map: paler where it is higher.
const CLAY: &str = "#8c8882 #d9d4cb";
const CHECKER_PX: f32 = 10.0;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Block {
    stops: [[f32; 4]; 16],
    low: f32,
    per_value: f32,
    relief_px: f32,
    stop_count: u32,
    channel: u32,
    has_alpha: u32,
    green_sign: f32,
    checker_px: f32,
}

pub struct Shader {
    layout: wgpu::BindGroupLayout,
    /// `plain`, `grey` and `painted`. A software adapter runs both sides of a branch, so each has a pipeline.
    pipelines: [wgpu::ComputePipeline; 3],
    block: wgpu::Buffer,
}

impl Shader {
    pub fn new(device: &wgpu::Device) -> Self {
        let (label, view_dimension) = (Some("preview"), wgpu::TextureViewDimension::D2);
        let ty = wgpu::BufferBindingType::Uniform;
        let sample_type = wgpu::TextureSampleType::Float { filterable: false };
        let (access, format) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureFormat::Rgba8Unorm);
        let entries = [
            (0, wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }),
            (1, wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }),
            (2, wgpu::BindingType::StorageTexture { access, format, view_dimension }),
        ];
        let visibility = wgpu::ShaderStages::COMPUTE;
        let entries = entries.map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let groups = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::include_wgsl!("../../../shaders/window/preview.wgsl"));
        let pipelines = ["plain", "grey", "painted"].map(|entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&groups),
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let block = device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size: size_of::<Block>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { layout, pipelines, block }
    }

    /// There is one block, so a submission can hold only one of these.
    pub fn record(&self, gpu: &super::Gpu, encoder: &mut wgpu::CommandEncoder, picture: &Picture) {
        let shading = &picture.shading;
        gpu.queue.write_buffer(&self.block, 0, bytemuck::bytes_of(&block(shading, picture)));
        let [values, colors] =
            [&picture.values, &picture.colors].map(|texture| texture.create_view(&Default::default()));
        let entries = [
            (0, self.block.as_entire_binding()),
            (1, wgpu::BindingResource::TextureView(&values)),
            (2, wgpu::BindingResource::TextureView(&colors)),
        ];
        let entries = entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let bindings = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        let is_painted = shading.colormap.is_some() || shading.relief.is_some();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipelines[usize::from(shading.channel.is_some()) + usize::from(is_painted)]);
        pass.set_bind_group(0, &gpu.device.create_bind_group(&bindings), &[]);
        pass.dispatch_workgroups(picture.values.width().div_ceil(16), picture.values.height().div_ceil(8), 1);
    }
}

fn block(shading: &Shading, picture: &Picture) -> Block {
    let named = COLORMAPS.iter().find(|(name, _)| Some(*name) == shading.colormap.as_deref());
    let colors: Vec<_> = named.map_or(CLAY, |(_, colors)| colors).split(' ').filter_map(from_hex).collect();
    let stop = |n: usize| colors.get(n).map_or([0; 4], |color| [color[0], color[1], color[2], 255]);
    let [low, high] = shading.range;
    Block {
        stops: std::array::from_fn(|n| stop(n).map(|byte| f32::from(byte) / 255.0)),
        low: low as f32,
        per_value: (high - low).recip() as f32,
        relief_px: (shading.relief.unwrap_or(0.0) / picture.plan.program.view.grid.step_cells) as f32,
        stop_count: colors.len() as u32,
        channel: shading.channel.unwrap_or(0) as u32,
        has_alpha: shading.has_alpha.into(),
        green_sign: if shading.flips_green { -1.0 } else { 1.0 },
        checker_px: CHECKER_PX * picture.plan.size()[0] as f32 / picture.canvas_plan.plan.size()[0] as f32,
    }
}
