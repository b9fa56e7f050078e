//! Draws the land's texture as a grid of triangles, under a sky.

use noisekiln::wgpu;

use crate::land::{CHUNKS, RELIEF};

/// Squares of the grid along a cell.
const SQUARES: u32 = 40;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// In cells, and radians from the x axis.
pub struct Camera {
    pub at: [f64; 2],
    pub altitude: f64,
    pub heading: f64,
}

impl Camera {
    pub fn ahead(&self, cells: f64) -> [f64; 2] {
        [self.at[0] + cells * self.heading.cos(), self.at[1] + cells * self.heading.sin()]
    }

    /// The middle of the land that is drawn. Little is needed behind.
    pub fn centre(&self) -> [f64; 2] {
        self.ahead(4.0)
    }
}

pub struct Scene {
    uniforms: wgpu::Buffer,
    ground: (wgpu::RenderPipeline, wgpu::BindGroup),
    sky: (wgpu::RenderPipeline, wgpu::BindGroup),
    depth: wgpu::TextureView,
}

impl Scene {
    pub fn new(device: &wgpu::Device, land: &wgpu::Texture, format: wgpu::TextureFormat) -> Self {
        let constants = format!("const CHUNKS = {CHUNKS}.0; const SQUARES = {SQUARES}.0; const RELIEF = {RELIEF:?};");
        let source = wgpu::ShaderSource::Wgsl((include_str!("scene.wgsl").to_owned() + &constants).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let uniforms = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<[f32; 8]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let land = land.create_view(&Default::default());
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&land) },
            wgpu::BindGroupEntry { binding: 2, resource: wgpu::BindingResource::Sampler(&sampler) },
        ];
        let stage = |vertex, fragment, entries| {
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
            let layout = &pipeline.get_bind_group_layout(0);
            (pipeline, device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
        };
        let ground = stage("ground_vertex", "ground_fragment", &entries[..]);
        let sky = stage("sky_vertex", "sky_fragment", &entries[..1]);
        Self { uniforms, ground, sky, depth: depth(device, 1, 1) }
    }

    pub fn resize(&mut self, device: &wgpu::Device, width: u32, height: u32) {
        self.depth = depth(device, width, height);
    }

    pub fn draw(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, to: &wgpu::Texture, camera: &Camera) {
        // Out here an f32 is good to 64 cells, so the shader counts from the last place where the texture wrapped.
        let centre = camera.centre();
        let wrapped = centre.map(|cells| cells.rem_euclid(CHUNKS as f64));
        let [x, y] = [0, 1].map(|axis| camera.at[axis] - centre[axis] + wrapped[axis]);
        let aspect = f64::from(to.width()) / f64::from(to.height());
        let uniforms =
            [x, y, camera.altitude, aspect, wrapped[0], wrapped[1], camera.heading.cos(), camera.heading.sin()];
        queue.write_buffer(&self.uniforms, 0, uniforms.map(|number| (number as f32).to_le_bytes()).as_flattened());

        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &to.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let side = CHUNKS as u32 * SQUARES;
        for ((pipeline, bindings), vertices, strips) in [(&self.ground, 2 * (side + 1), side), (&self.sky, 4, 1)] {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.draw(0..vertices, 0..strips);
        }
    }
}

fn depth(device: &wgpu::Device, width: u32, height: u32) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("depth"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: DEPTH,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
