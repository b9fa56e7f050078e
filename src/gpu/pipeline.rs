//! A compiled kernel, and the recording of its dispatches.

use wgpu::BufferBindingType::Storage;

use crate::error::{Error, Result};
use crate::shader::{Blueprint, Entry, Format, Splitter, Target};

#[derive(Clone, Debug)]
pub(super) struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    block_usage: wgpu::BufferUsages,
}

/// One run of a kernel, ready to be put in a pass.
pub(super) struct BoundDispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 3],
}

/// Records the dispatches in one compute pass, if there are any.
pub(super) fn record_pass(
    encoder: &mut wgpu::CommandEncoder,
    dispatches: &[BoundDispatch],
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
) {
    if dispatches.is_empty() {
        return;
    }
    let mut pass =
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("noisekiln"), timestamp_writes });
    for BoundDispatch { pipeline, bindings, workgroups: [x, y, z] } in dispatches {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.dispatch_workgroups(*x, *y, *z);
    }
}

impl From<Format> for wgpu::TextureFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::R32Float => Self::R32Float,
            Format::Rgba32Float => Self::Rgba32Float,
            Format::Rgba16Float => Self::Rgba16Float,
            Format::Rgba8Unorm => Self::Rgba8Unorm,
        }
    }
}

impl Pipeline {
    pub fn new(device: &wgpu::Device, blueprint: &Blueprint, entry: Entry) -> Self {
        let further = [(blueprint.has_rasters(), true), (blueprint.stamps, false)];
        let further = further.into_iter().filter_map(|(is_there, read_only)| is_there.then_some(Storage { read_only }));
        let is_uniform = blueprint.uniform_octaves.is_some();
        Self::compile(device, (blueprint.source(entry), entry.name()), is_uniform, blueprint.target, further)
    }

    pub fn of_splitter(device: &wgpu::Device, splitter: &Splitter) -> Self {
        let drawn = Storage { read_only: true };
        Self::compile(device, (splitter.source(), Splitter::ENTRY), true, splitter.target, [drawn])
    }

    /// The bindings are the block, the target, and any further buffers.
    fn compile(
        device: &wgpu::Device,
        (source, entry): (String, &str),
        block_is_uniform: bool,
        target: Target,
        further: impl IntoIterator<Item = wgpu::BufferBindingType>,
    ) -> Self {
        let label = Some("noisekiln");
        let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |format: Format, view_dimension| wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: format.into(),
            view_dimension,
        };
        let (block, block_usage) = match block_is_uniform {
            true => (wgpu::BufferBindingType::Uniform, wgpu::BufferUsages::UNIFORM),
            false => (Storage { read_only: true }, wgpu::BufferUsages::STORAGE),
        };
        let image = match target {
            Target::Texture2d(format) => texture(format, wgpu::TextureViewDimension::D2),
            Target::Texture3d(format) => texture(format, wgpu::TextureViewDimension::D3),
            Target::Buffer => buffer(Storage { read_only: false }),
        };
        let entry_of = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries = &Vec::from_iter(
            (0..).zip([buffer(block), image].into_iter().chain(further.into_iter().map(buffer))).map(entry_of),
        );
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            })),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: Some(entry),
            // The kernels write every word that they read, and zeroing takes llvmpipe's OpenGL many seconds.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Self { pipeline, layout, block_usage }
    }

    /// Each dispatch gets a buffer of its own: `Queue::write_buffer` would land before the whole submission.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        block: &[u8],
        image: wgpu::BindingResource,
        further: &[Option<&wgpu::Buffer>],
        workgroups: [u32; 3],
    ) -> Result<BoundDispatch> {
        let label = Some("noisekiln");
        // Not `create_buffer_init`, which panics on a lost device.
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size: block.len() as u64,
            usage: self.block_usage,
            mapped_at_creation: true,
        });
        buffer.get_mapped_range_mut(..).map_err(|error| Error::Gpu(error.to_string()))?.copy_from_slice(block);
        buffer.unmap();
        let resources = [buffer.as_entire_binding(), image]
            .into_iter()
            .chain(further.iter().flatten().map(|buffer| buffer.as_entire_binding()));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let bindings =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &self.layout, entries: &entries });
        Ok(BoundDispatch { pipeline: self.pipeline.clone(), bindings, workgroups })
    }
}
