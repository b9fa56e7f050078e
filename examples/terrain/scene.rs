//! Draws the land's texture as triangles, with fewer in the distance, and its trees, under a sky.

use noisekiln::wgpu;

use crate::land::{CHUNKS, Land, RELIEF, TREE_BYTES, chunks_around};

/// Squares of the grid along a chunk, at the finest level. Each level after that has half as many.
const SQUARES: u32 = 64;
/// The next level starts after so many chunks from the camera's.
const CHUNKS_A_LEVEL: u32 = 3;
const COARSEST: u32 = 2;
/// Six triangles.
const TREE_VERTICES: u32 = 18;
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
    trees: (wgpu::RenderPipeline, wgpu::BindGroup),
    sky: (wgpu::RenderPipeline, wgpu::BindGroup),
    depth: wgpu::TextureView,
}

impl Scene {
    pub fn new(device: &wgpu::Device, land: &wgpu::Texture, format: wgpu::TextureFormat) -> Self {
        let constants = format!(
            "const CHUNKS = {CHUNKS}.0; const RELIEF = {RELIEF:?}; const SQUARES = {SQUARES}u; \
             const CHUNKS_A_LEVEL = {CHUNKS_A_LEVEL}u; const COARSEST = {COARSEST}u;"
        );
        let source = wgpu::ShaderSource::Wgsl((include_str!("scene.wgsl").to_owned() + &constants).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let uniforms = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<[f32; 12]>() as u64,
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
        let stage = |vertex, fragment, entries, buffers| {
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                primitive: Default::default(),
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
        let ground = stage("ground_vertex", "ground_fragment", &entries[..], &[]);
        let each_tree = [Some(wgpu::VertexBufferLayout {
            array_stride: TREE_BYTES,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3],
        })];
        let trees = stage("tree_vertex", "tree_fragment", &entries[..], &each_tree);
        let sky = stage("sky_vertex", "sky_fragment", &entries[..1], &[]);
        Self { uniforms, ground, trees, sky, depth: depth(device, 1, 1) }
    }

    pub fn resize(&mut self, device: &wgpu::Device, width: u32, height: u32) {
        self.depth = depth(device, width, height);
    }

    pub fn draw(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        to: &wgpu::Texture,
        land: &Land,
        camera: &Camera,
    ) {
        // Out here an f32 is good to 64 cells, so the shader counts from the last place where the texture wrapped.
        let centre = camera.centre();
        let wrapped = centre.map(|cells| cells.rem_euclid(CHUNKS as f64));
        let [x, y] = [0, 1].map(|axis| camera.at[axis] - centre[axis] + wrapped[axis]);
        let aspect = f64::from(to.width()) / f64::from(to.height());
        // Whole numbers, so that the shader's chunks are the host's however the rest is rounded.
        let middle = wrapped.map(f64::floor);
        let under = [0, 1].map(|axis| camera.at[axis].floor() - centre[axis].floor() + middle[axis]);
        let (sin, cos) = camera.heading.sin_cos();
        let uniforms =
            [x, y, camera.altitude, aspect, wrapped[0], wrapped[1], cos, sin, middle[0], middle[1], under[0], under[1]];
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
        // As `level_of` in the shader.
        let level = |chunk: [i64; 2]| {
            let [x, y] = [0, 1].map(|axis| chunk[axis].abs_diff(camera.at[axis].floor() as i64) as u32);
            (x.max(y) / CHUNKS_A_LEVEL).min(COARSEST)
        };
        let start = |pass: &mut wgpu::RenderPass, (pipeline, bindings): &(_, wgpu::BindGroup)| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
        };
        start(&mut pass, &self.ground);
        for (n, chunk) in (0..).zip(chunks_around(centre)) {
            pass.draw(0..6 * (SQUARES >> level(chunk)).pow(2), n..n + 1);
        }
        start(&mut pass, &self.trees);
        pass.set_vertex_buffer(0, land.trees.slice(..));
        chunks_around(centre).for_each(|chunk| pass.draw(0..TREE_VERTICES, land.trees_in(chunk)));
        start(&mut pass, &self.sky);
        pass.draw(0..3, 0..1);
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
