//! Keeps an `Image` filled from a plan, on Bevy's own device and its own version of wgpu.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::asset::{AssetEventSystems, RenderAssetUsages};
use bevy::prelude::*;
use bevy::render::extract_component::{ExtractComponent, ExtractComponentPlugin};
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use noisekiln::{Dispatch, Format, Kernel, Plan, Target};

/// Fills the image of each [`Noise`], before anything is drawn. Add it after `DefaultPlugins`.
pub struct NoisePlugin;

impl Plugin for NoisePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(ExtractComponentPlugin::<Noise>::default())
            .add_systems(PostUpdate, shape_images.before(AssetEventSystems));
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render_app
                .init_gpu_resource::<Filler>()
                .add_systems(Render, fill_images.in_set(RenderSystems::PrepareResources));
        }
    }
}

/// An image, and what it is to hold. Insert another with the same handle to change that.
#[derive(Component, ExtractComponent, Clone)]
pub struct Noise {
    image: Handle<Image>,
    job: Arc<Job>,
}

#[derive(PartialEq)]
struct Job {
    kernel: Kernel,
    dispatch: Dispatch,
    shape: Shape,
}

type Shape = (Extent3d, TextureDimension, TextureFormat);

impl Noise {
    /// The plugin makes the image, so the handle can come from `Assets::reserve_handle`.
    pub fn new(image: Handle<Image>, plan: &Plan, format: Format) -> Result<Self> {
        let (target, dimension) = match plan.is_volume() {
            true => (Target::Texture3d(format), TextureDimension::D3),
            false => (Target::Texture2d(format), TextureDimension::D2),
        };
        let format = match format {
            Format::R32Float => TextureFormat::R32Float,
            Format::Rgba32Float => TextureFormat::Rgba32Float,
            Format::Rgba16Float => TextureFormat::Rgba16Float,
            Format::Rgba8Unorm => TextureFormat::Rgba8Unorm,
            _ => return Err(format!("the plugin does not know {format}").into()),
        };
        let [width, height, depth_or_array_layers] = plan.size();
        let shape = (Extent3d { width, height, depth_or_array_layers }, dimension, format);
        let kernel = Kernel::new(plan, target)?;
        Ok(Self { image, job: Arc::new(Job { dispatch: kernel.dispatch(plan, [0; 3])?, kernel, shape }) })
    }
}

fn shape_of(texture: &TextureDescriptor) -> Shape {
    (texture.size, texture.dimension, texture.format)
}

/// Makes each image that is missing, or has the wrong size, format or usage.
fn shape_images(noises: Query<&Noise, Changed<Noise>>, mut images: ResMut<Assets<Image>>) -> Result {
    for Noise { image, job } in &noises {
        let fits = |texture: &TextureDescriptor| {
            shape_of(texture) == job.shape && texture.usage.contains(TextureUsages::STORAGE_BINDING)
        };
        if !images.get(image).is_some_and(|image| fits(&image.texture_descriptor)) {
            let (size, dimension, format) = job.shape;
            let mut blank = Image::new_uninit(size, dimension, format, RenderAssetUsages::default());
            blank.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
            images.insert(image, blank)?;
        }
    }
    Ok(())
}

/// The plugin's state, in the render world.
#[derive(Resource, Default)]
pub struct Filler {
    /// Plans that differ only in numbers share a kernel, so moving or animating one compiles nothing.
    pub pipelines: HashMap<Kernel, ComputePipeline>,
    /// How many times an image has been filled.
    pub fills: usize,
    /// What each texture holds now.
    held: HashMap<TextureId, Arc<Job>>,
}

fn fill_images(
    noises: Query<&Noise>,
    images: Res<RenderAssets<GpuImage>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut filler: ResMut<Filler>,
) {
    let (held, mut encoder) = (std::mem::take(&mut filler.held), None);
    for Noise { image, job } in &noises {
        // A new texture can take some frames to arrive.
        let Some(image) = images.get(image).filter(|image| shape_of(&image.texture_descriptor) == job.shape) else {
            continue;
        };
        filler.held.insert(image.texture.id(), Arc::clone(job));
        if held.get(&image.texture.id()) == Some(job) {
            continue;
        }
        filler.fills += 1;
        let pipeline = filler.pipelines.entry(job.kernel.clone()).or_insert_with(|| compile(&device, &job.kernel));
        let usage = if job.kernel.block_is_uniform() { BufferUsages::UNIFORM } else { BufferUsages::STORAGE };
        let block =
            device.create_buffer_with_data(&BufferInitDescriptor { label: None, contents: &job.dispatch.block, usage });
        let entries = BindGroupEntries::sequential((block.as_entire_binding(), &image.texture_view));
        let bindings = device.create_bind_group(None, &pipeline.get_bind_group_layout(0).into(), &entries);

        let encoder = encoder.get_or_insert_with(|| device.create_command_encoder(&default()));
        let mut pass = encoder.begin_compute_pass(&default());
        let [x, y, z] = job.dispatch.workgroups;
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(x, y, z);
    }
    if let Some(encoder) = encoder {
        queue.submit([encoder.finish()]);
    }
}

fn compile(device: &RenderDevice, kernel: &Kernel) -> ComputePipeline {
    let (label, source) = (Some("noisekiln"), ShaderSource::Wgsl(kernel.wgsl().into()));
    device.create_compute_pipeline(&RawComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_and_validate_shader_module(ShaderModuleDescriptor { label, source }),
        entry_point: Some(kernel.entry_point()),
        // The kernel writes all that it reads.
        compilation_options: PipelineCompilationOptions { zero_initialize_workgroup_memory: false, ..default() },
        cache: None,
    })
}
