//! Runs `shaders/lit.wgsl`, which draws a material's maps under light.

use bytemuck::{Pod, Zeroable};
use wgpu::util::DeviceExt;

use super::Gpu;
use super::staging::Staging;
use crate::error::{Error, Result};
use crate::image::Image;
use crate::view::Region;

/// The side of a piece: few enough pixels for any GPU to march well within its time limit. A software adapter takes half.
const PIECE: u32 = 256;

/// As the shader has it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LitScene {
    pub eye: [f32; 3],
    pub shape: u32,
    pub forward: [f32; 3],
    pub spread: f32,
    pub sun: [f32; 3],
    pub is_endless: u32,
    pub size: [f32; 2],
    pub corner: [u32; 2],
    pub extent: [f32; 2],
    pub repeats: [f32; 2],
    pub lift: [f32; 2],
    pub depth: f32,
    pub sea: f32,
    pub samples: u32,
    pub haze: f32,
    pub padding: [u32; 2],
}

/// The shader, on a device of its own.
pub(crate) struct Lighting {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    maps: Vec<wgpu::TextureView>,
}

impl Lighting {
    pub fn new(gpu: Gpu) -> Self {
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("noisekiln lit"),
            layout: Some(&layout(&gpu.device)),
            module: &gpu.device.create_shader_module(wgpu::include_wgsl!("../../shaders/lit.wgsl")),
            entry_point: Some("draw"),
            compilation_options: Default::default(),
            cache: None,
        });
        Self { gpu, pipeline, maps: Vec::new() }
    }

    /// Takes the shader's five textures, each of one channel or four.
    pub fn load(&mut self, maps: &[Image; 5]) {
        self.maps = maps.iter().map(|map| self.upload(map)).collect();
    }

    /// The result is sRGB with an alpha of 1. It is cancelled if, between two pieces, it is no longer wanted.
    pub fn draw(&self, scene: LitScene, is_wanted: &dyn Fn() -> bool) -> Result<Vec<f32>> {
        let Self { gpu, pipeline, maps } = self;
        let (device, side) = (&gpu.device, PIECE >> u32::from(gpu.info.is_software));
        let whole = Region { corner: [0; 3], size: [scene.size[0] as u32, scene.size[1] as u32, 1] };
        let mut values = vec![0.0; 4 * whole.pixels() as usize];
        for piece in whole.split([side, side, 1]) {
            if !is_wanted() {
                return Err(Error::Cancelled);
            }
            let block = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("noisekiln lit"),
                contents: bytemuck::bytes_of(&LitScene { corner: [0, 1].map(|n| piece.corner[n] as u32), ..scene }),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            let staging = Staging::new(device, piece, 4);
            let textures = [&staging.view].into_iter().chain(maps).map(wgpu::BindingResource::TextureView);
            let resources = [block.as_entire_binding()].into_iter().chain(textures).zip(0..);
            let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("noisekiln lit"),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &Vec::from_iter(
                    resources.map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }),
                ),
            });
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(piece.size[0].div_ceil(8), piece.size[1].div_ceil(8), 1);
            drop(pass);
            staging.record_copy(&mut encoder, piece, 4);
            gpu.failure.check()?;
            gpu.wait(Some(gpu.queue.submit([encoder.finish()])))?;
            staging.read(piece, whole, 4, &mut values)?;
        }
        // Each texture starts clear, so the alpha serves as a stamp.
        if values.iter().skip(3).step_by(4).any(|&alpha| alpha != 1.0) {
            return Err(Error::Gpu("it dropped part of the work".into()));
        }
        Ok(values)
    }

    fn upload(&self, map: &Image) -> wgpu::TextureView {
        let [width, height, _] = map.size();
        let descriptor = wgpu::TextureDescriptor {
            label: Some("noisekiln lit"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: if map.channels() == 1 { wgpu::TextureFormat::R32Float } else { wgpu::TextureFormat::Rgba32Float },
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let bytes = bytemuck::cast_slice(map.values());
        (self.gpu.device)
            .create_texture_with_data(&self.gpu.queue, &descriptor, Default::default(), bytes)
            .create_view(&Default::default())
    }
}

fn layout(device: &wgpu::Device) -> wgpu::PipelineLayout {
    let (view_dimension, sample_type) =
        (wgpu::TextureViewDimension::D2, wgpu::TextureSampleType::Float { filterable: false });
    let block = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let picture = wgpu::BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format: wgpu::TextureFormat::Rgba32Float,
        view_dimension,
    };
    let maps = [wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }; 5];
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    let entries: Vec<_> = [block, picture].into_iter().chain(maps).zip(0..).map(entry).collect();
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group)],
        ..Default::default()
    })
}
