//! Rendering on the caller's device.

use std::sync::{Arc, mpsc};

use noisekiln::wgpu::{self, Backends, BufferUsages, TextureDimension, TextureFormat, TextureUsages};
use noisekiln::{Align, Destination, Error, Format, Kernel, Plan, Recipe, Recorder, Target, TargetError, View};

use crate::device::Device;
use crate::support::*;

const STORAGE: TextureUsages = TextureUsages::STORAGE_BINDING;

fn values_at(read: &impl Fn([u32; 3]) -> Vec<f32>, plan: &Plan, corner: [u32; 3]) -> Vec<f32> {
    pixels(plan.size()).flat_map(|at| read([0, 1, 2].map(|n| at[n] + corner[n]))[..plan.channels()].to_vec()).collect()
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_box_of_any_format_dimension_and_mip_gets_the_plan_and_nothing_else_does() {
    let backends =
        if cfg!(target_os = "linux") { &[Backends::PRIMARY, Backends::GL][..] } else { &[Backends::PRIMARY] };
    for gpu in backends.iter().map(|&backends| Device::open(backends)) {
        let mut recorder = Recorder::new(&gpu.device);
        for (format, line, step) in [
            (TextureFormat::R32Float, "worley", 0.0),
            (TextureFormat::Rgba32Float, "perlin output=gradient", 0.0),
            (TextureFormat::Rgba16Float, "worley output=to_point", 1.0 / 1024.0),
            (TextureFormat::Rgba8Unorm, "worley output=to_point", 1.0 / 255.0),
        ] {
            let (plan, corner) = (plan(&field(line), &View::new(37, 19).depth(2).origin([1e9, 0.0, -4.0])), [5, 3, 1]);
            for dimension in [TextureDimension::D2, TextureDimension::D3] {
                let texture = gpu.texture(format, dimension, [90, 50, 8], 2, STORAGE);
                gpu.run(|encoder| recorder.record(encoder, &plan, Destination::texture(&texture, 1, corner))).unwrap();
                let (read, what) = (
                    gpu.read(&texture, 1),
                    format!("{format:?} {dimension:?} {:?}", gpu.device.adapter_info().backend),
                );
                let got = values_at(&read, &plan, corner);
                if step == 0.0 {
                    assert_right_in_linear_light(&plan, &got, &what);
                } else {
                    let stored = |value: f32| {
                        let [low, high] = plan.range().map(|end| end as f32);
                        if format == TextureFormat::Rgba8Unorm { (value - low) / (high - low) } else { value }
                    };
                    let want = noisekiln::Renderer::new(noisekiln::Backend::Reference).unwrap().render(&plan).unwrap();
                    assert!(
                        got.iter().zip(want.values()).all(|(got, &want)| (got - stored(want)).abs() <= step),
                        "{what}"
                    );
                }
                for at in pixels([45, 25, 4]) {
                    let is_inside = (0..3).all(|n| (corner[n]..corner[n] + plan.size()[n]).contains(&at[n]));
                    let texel = read(at);
                    assert!(
                        if is_inside {
                            texel.get(3).is_none_or(|&alpha| alpha == 1.0)
                        } else {
                            texel.iter().all(|&value| value == 0.0)
                        },
                        "{what} {at:?}"
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_hundred_chunks_in_one_encoder_are_right_and_share_their_edges() {
    let (gpu, view) = (Device::open(Backends::PRIMARY), View::new(17, 17).scale(0.7).align(Align::Corner));
    let (mut recorder, plan) =
        (Recorder::new(&gpu.device), Plan::of_map(&Recipe::open("island").unwrap(), "height", &view).unwrap());
    for (plan, first) in [(plan, [-5, -5]), (crate::support::plan(&field("fbm"), &view), [1 << 40, -(1 << 55)])] {
        let texture = gpu.texture(TextureFormat::R32Float, TextureDimension::D2, [170, 17, 10], 1, STORAGE);
        let chunk = |[x, y, _]: [u32; 3]| {
            (plan.chunk([16 * (first[0] + i64::from(x)), 16 * (first[1] + i64::from(y)), 0]).unwrap(), [17 * x, 0, y])
        };
        let chunks: Vec<_> = pixels([10, 10, 1]).map(chunk).collect();
        gpu.run(|encoder| {
            chunks.iter().try_for_each(|(plan, corner)| {
                recorder.record(encoder, plan, Destination::texture(&texture, 0, *corner))
            })
        })
        .unwrap();
        let read = gpu.read(&texture, 0);
        chunks.iter().for_each(|(plan, corner)| {
            assert_right_in_linear_light(plan, &values_at(&read, plan, *corner), format!("{corner:?}"))
        });
        for [x, y, n] in pixels([9, 9, 17]) {
            assert_eq!(read([17 * x + 16, n, y]), read([17 * x + 17, n, y]));
            assert_eq!(read([17 * x + n, 16, y]), read([17 * x + n, 0, y + 1]));
        }
    }
    assert_eq!(recorder.pipeline_count(), 2);
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn thousands_of_chunks_in_one_pass_land_in_order_or_not_at_all() {
    let (gpu, whole) = (Device::open(Backends::PRIMARY), plan(&field("perlin"), &View::new(64, 48)));
    let (mut recorder, texture) = (
        Recorder::new(&gpu.device),
        gpu.texture(TextureFormat::R32Float, TextureDimension::D2, [64, 48, 1], 1, STORAGE),
    );
    let one = plan(&field("perlin"), &View::new(64, 48).set("crop", "0,0,1x1").unwrap());
    let chunk = |at: [u32; 3]| (one.chunk(at.map(i64::from)).unwrap(), Destination::texture(&texture, 0, at));

    assert!(gpu.run(|encoder| recorder.record_all(encoder, [[0; 3], [64, 0, 0]].map(chunk))).is_err());
    assert_eq!(gpu.read(&texture, 0)([0; 3]), [0.0]);

    let overwritten = (plan(&field("worley"), &View::new(64, 48)), Destination::from(&texture));
    let all = [overwritten].into_iter().chain(pixels([64, 48, 1]).map(chunk));
    gpu.run(|encoder| recorder.record_all(encoder, all)).unwrap();
    assert_right(&whole, &values_at(&gpu.read(&texture, 0), &whole, [0; 3]), "a pixel at a time");
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_buffer_is_written_from_any_offset_and_a_readback_waits_for_the_caller() {
    let (gpu, plan) =
        (Device::open(Backends::PRIMARY), plan(&field("perlin output=gradient"), &View::new(9, 7).depth(3)));
    let (mut recorder, size) = (Recorder::new(&gpu.device), 300 + 4 * 9 * 7 * 3 * 3 + 8);
    recorder.prepare(&plan, Target::Buffer).unwrap();
    let buffer = gpu.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let readback = gpu.run(|encoder| {
        recorder.record(encoder, &plan, Destination::buffer(&buffer, 300)).unwrap();
        let readback = recorder.read(encoder, &plan.at_time(2.0).unwrap()).unwrap();
        assert_eq!(readback.image().unwrap(), None);
        readback
    });
    let image = readback.image().unwrap().unwrap();
    assert_right(&plan, image.values(), "readback");
    let bytes = gpu.download(size, |encoder, to| encoder.copy_buffer_to_buffer(&buffer, 0, to, 0, size));
    assert_eq!(bytemuck::pod_collect_to_vec::<_, f32>(&bytes), [&[0.0; 75], image.values(), &[0.0; 2]].concat());
    assert_eq!(recorder.pipeline_count(), 1);
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_graph_too_large_for_a_uniform_block_still_runs() {
    let nodes: String =
        (0..20).map(|n| format!("nodes.n{n} = {{ type = 'perlin', octaves = 16, seed = {n} }}\n")).collect();
    let sum = (0..20).map(|n| format!("n{n}")).collect::<Vec<_>>().join("+");
    let (gpu, plan) = (
        Device::open(Backends::PRIMARY),
        Plan::new(recipe(&format!("{nodes}maps.sum = '{sum}'")), &View::new(9, 9)).unwrap(),
    );
    assert!(!Kernel::new(&plan, Target::Buffer).unwrap().block_is_uniform());
    let readback = gpu.run(|encoder| Recorder::new(&gpu.device).read(encoder, &plan)).unwrap();
    assert_right(&plan, readback.image().unwrap().unwrap().values(), "a storage block");
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_wrong_target_is_a_typed_error_that_says_what_is_needed() {
    let (gpu, plan) = (Device::open(Backends::PRIMARY), plan(&field("voronoi"), &View::new(8, 8)));
    let mut recorder = Recorder::new(&gpu.device);
    let texture = |format, usage| gpu.texture(format, TextureDimension::D2, [8, 8, 1], 2, usage);
    let (good, srgb) =
        (texture(TextureFormat::Rgba8Unorm, STORAGE), texture(TextureFormat::Rgba8UnormSrgb, TextureUsages::empty()));
    let (narrow, plain) =
        (texture(TextureFormat::R32Float, STORAGE), texture(TextureFormat::Rgba8Unorm, TextureUsages::empty()));
    let (short, vertices) = (gpu.buffer(768, BufferUsages::STORAGE), gpu.buffer(768, BufferUsages::VERTEX));
    let mut refusal = |to: Destination| match gpu.run(|encoder| recorder.record(encoder, &plan, to)) {
        Err(Error::Target(error)) => error,
        other => panic!("{other:?}"),
    };
    assert!(matches!(refusal((&srgb).into()), TargetError::Format { found, .. } if found == "Rgba8UnormSrgb"));
    assert!(matches!(refusal((&narrow).into()), TargetError::Channels { needed: 3, .. }));
    assert!(refusal((&plain).into()).to_string().contains("STORAGE_BINDING"));
    assert!(refusal((&vertices).into()).to_string().contains("BufferUsages::STORAGE"));
    assert!(matches!(refusal(Destination::texture(&good, 2, [0; 3])), TargetError::Mip { found: 2, .. }));
    assert!(matches!(refusal(Destination::texture(&good, 1, [0; 3])), TargetError::Size { found: [4, 4, 1], .. }));
    assert!(matches!(
        refusal(Destination::texture(&good, 0, [0, u32::MAX, 1])),
        TargetError::Size { needed: [8, _, 2], .. }
    ));
    assert!(matches!(refusal(Destination::buffer(&short, 4)), TargetError::Bytes { needed: 772, .. }));
    let long = gpu.buffer(1024, BufferUsages::STORAGE);
    assert!(matches!(refusal(Destination::buffer(&long, 2)), TargetError::Offset { found: 2, .. }));
    let huge = crate::support::plan(&field("fbm"), &View::new(1 << 20, 1 << 20).depth(1 << 20));
    assert!(matches!(gpu.run(|encoder| recorder.read(encoder, &huge)), Err(Error::Target(TargetError::Bytes { .. }))));
    assert_eq!(recorder.pipeline_count(), 0);
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_kernel_runs_on_a_host_that_knows_only_its_text_and_bytes() {
    let (gpu, first) = (Device::open(Backends::PRIMARY), plan(&field("hex"), &View::new(50, 40)));
    let kernel = Kernel::new(&first, Target::Texture2d(Format::Rgba32Float)).unwrap();
    let plan = plan(&field("hex line_width=0.2"), &View::new(41, 33).seed(3)).chunk([-7, 1 << 33, 0]).unwrap();
    let (dispatch, device) = (kernel.dispatch(&plan, [2, 1, 0]).unwrap(), &gpu.device);
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(kernel.wgsl().into()),
        }),
        entry_point: Some(kernel.entry_point()),
        compilation_options: Default::default(),
        cache: None,
    });
    let block = gpu.buffer(dispatch.block.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
    gpu.queue.write_buffer(&block, 0, &dispatch.block);
    let texture = gpu.texture(TextureFormat::Rgba32Float, TextureDimension::D2, [50, 40, 1], 1, STORAGE);
    let view = texture.create_view(&Default::default());
    let entries = [(0, block.as_entire_binding()), (1, wgpu::BindingResource::TextureView(&view))]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    gpu.run(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(dispatch.workgroups[0], dispatch.workgroups[1], dispatch.workgroups[2]);
    });
    assert_right_in_linear_light(&plan, &values_at(&gpu.read(&texture, 0), &plan, [2, 1, 0]), "hex");
    assert!(kernel.dispatch(&crate::support::plan(&field("voronoi"), &View::new(4, 4)), [0; 3]).is_err());
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn nothing_is_submitted_for_the_caller_whose_error_handler_stays() {
    let (gpu, (sender, errors)) = (Device::open(Backends::PRIMARY), mpsc::channel());
    gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| sender.send(error.to_string()).unwrap()));
    let (mut recorder, plan) = (Recorder::new(&gpu.device), plan(&field("worley output=f2"), &View::new(1, 1)));
    let texture = gpu.texture(TextureFormat::Rgba32Float, TextureDimension::D2, [1; 3], 1, STORAGE);
    recorder.record(&mut gpu.device.create_command_encoder(&Default::default()), &plan, &texture).unwrap();
    assert_eq!(gpu.read(&texture, 0)([0; 3]), [0.0; 4]);

    gpu.run(|encoder| recorder.record(encoder, &plan, &texture)).unwrap();
    let grey = gpu.read(&texture, 0)([0; 3]);
    assert_right(&plan, &grey[..1], "red");
    assert_eq!(grey, [grey[0], grey[0], grey[0], 1.0]);

    assert_eq!(errors.try_recv().ok(), None);
    gpu.buffer(4, BufferUsages::empty());
    assert!(errors.try_recv().is_ok());
}

#[test]
fn a_chunk_out_of_reach_is_refused() {
    let plan = plan(&field("fbm"), &View::new(4, 4));
    assert!(plan.chunk([1 << 55, 0, 0]).is_ok());
    assert!([[1 << 60, 0, 0], [0, i64::MIN, 0], [0, 0, 1]].into_iter().all(|offset| plan.chunk(offset).is_err()));
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_colour_is_linear_in_a_float_texture_and_as_computed_elsewhere() {
    let gpu = Device::open(Backends::PRIMARY);
    let mut recorder = Recorder::new(&gpu.device);
    let plan = Plan::new(recipe("maps.color = [0.5, 0.02, 1, 0.5]"), &View::new(1, 1)).unwrap();
    let (encoded, linear) = ([0.5, 0.02, 1.0, 0.5], [0.214_041_14, 0.02 / 12.92, 1.0, 0.5]);
    for (format, want, tolerance) in [
        (TextureFormat::Rgba32Float, linear, 1e-6),
        (TextureFormat::Rgba16Float, linear, 5e-4),
        (TextureFormat::Rgba8Unorm, encoded, 0.51 / 255.0),
    ] {
        let texture = gpu.texture(format, TextureDimension::D2, [1; 3], 1, STORAGE);
        gpu.run(|encoder| recorder.record(encoder, &plan, &texture)).unwrap();
        let got = gpu.read(&texture, 0)([0; 3]);
        assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance), "{format:?}: {got:?}");
    }
    let readback = gpu.run(|encoder| recorder.read(encoder, &plan)).unwrap();
    assert_eq!(readback.image().unwrap().unwrap().values(), encoded);
    assert!(plan.verify_linear(&linear).unwrap().passed() && !plan.verify_linear(&encoded).unwrap().passed());
}
