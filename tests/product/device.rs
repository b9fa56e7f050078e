//! A device as an engine would open it, and its textures read back.

use noisekiln::wgpu;

pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Device {
    /// With WebGPU's default limits and no features. A validation error panics, as it does unless handled.
    pub fn open(backends: wgpu::Backends) -> Self {
        Self::with_features(backends, wgpu::Features::empty())
    }

    pub fn with_features(backends: wgpu::Backends, required_features: wgpu::Features) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let required_limits =
            if backends == wgpu::Backends::GL { wgpu::Limits::downlevel_defaults() } else { wgpu::Limits::default() };
        let required_limits = wgpu::Limits { max_compute_workgroup_storage_size: 16384, ..required_limits };
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        }))
        .unwrap();
        Self { device, queue }
    }

    pub fn texture(
        &self,
        format: wgpu::TextureFormat,
        dimension: wgpu::TextureDimension,
        [width, height, depth_or_array_layers]: [u32; 3],
        mip_level_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count,
            sample_count: 1,
            dimension,
            format,
            usage: usage | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        })
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Records, submits and waits.
    pub fn run<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        result
    }

    pub fn download(&self, size: u64, copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Vec<u8> {
        let buffer = self.buffer(size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        self.run(|encoder| {
            copy(encoder, &buffer);
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        });
        buffer.get_mapped_range(..).unwrap().to_vec()
    }

    /// A function from a texel's place in a mip level to its channels.
    pub fn read(&self, texture: &wgpu::Texture, mip_level: u32) -> impl Fn([u32; 3]) -> Vec<f32> + use<> {
        let (size, format) = (texture.size().mip_level_size(mip_level, texture.dimension()), texture.format());
        let texel = format.block_copy_size(None).unwrap();
        let row = (size.width * texel).next_multiple_of(256);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: Some(size.height) };
        let bytes = self.download((row * size.height * size.depth_or_array_layers).into(), |encoder, buffer| {
            let from = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            encoder.copy_texture_to_buffer(from, wgpu::TexelCopyBufferInfo { buffer, layout }, size);
        });
        move |[x, y, z]| {
            let bytes = &bytes[((z * size.height + y) * row + x * texel) as usize..][..texel as usize];
            match format {
                wgpu::TextureFormat::Rgba8Unorm => bytes.iter().map(|&level| f32::from(level) / 255.0).collect(),
                wgpu::TextureFormat::Rgba16Float => {
                    bytes.as_chunks().0.iter().map(|&bits| half::f16::from_le_bytes(bits).into()).collect()
                }
                _ => bytemuck::pod_collect_to_vec(bytes),
            }
        }
    }
}
