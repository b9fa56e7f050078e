//! Exports in GLSL, HLSL, MSL and SPIR-V: put through other people's compilers, and run as those compile them.

use std::fs;
use std::process::Command;

use noisekiln::wgpu::{self, BufferUsages};
use noisekiln::{Format, Function, Kernel, Language, Plan, Target, View};
use rayon::prelude::*;

use crate::device::Device;
use crate::functions::{FAR, TIME, cases, short_cases};
use crate::run::tool;
use crate::support::*;

/// Runs a compiler on the code, and gives the SPIR-V that it wrote, if any.
pub fn compile(line: &str, extension: &str, code: impl AsRef<[u8]>) -> Vec<u8> {
    let (folder, mut words) = (tempfile::tempdir().unwrap(), line.split(' '));
    let path = folder.path().join("a").with_extension(extension);
    fs::write(&path, code).unwrap();
    tool(Command::new(words.next().unwrap()).args(words).arg(path).current_dir(&folder));
    fs::read(folder.path().join(extension).with_extension("spv")).unwrap_or_default()
}

#[test]
#[ignore = "needs glslangValidator and spirv-val: tests/run provides them"]
fn other_peoples_compilers_accept_every_field_and_recipe() {
    cases(0.0).into_par_iter().enumerate().for_each(|(n, (name, plan))| {
        let dims = plan.position([0; 3]).dimensions();
        let both = |language| {
            ["rock2", "b"].map(|prefix| Function::new(&plan, prefix).unwrap().translate(language).unwrap()).concat()
        };
        let calls = |vector: &str, whole: &str, zero: &str| {
            format!(
                "rock2_at({vector}{dims}({zero}), 0.0) + b_at_cell({whole}{dims}({zero}), {vector}{dims}({zero}), 0.0)"
            )
        };
        let glsl = format!("{}void main() {{ {}; }}", both(Language::Glsl), calls("vec", "ivec", "0"));
        for version in ["330 core", "300 es\nprecision highp float;\nprecision highp int;"] {
            compile("glslangValidator", "frag", format!("#version {version}\n{glsl}"));
        }
        let calls = calls("float", "int", &"0, 0, 0"[..3 * dims - 2]);
        let main = format!("float4 main() : SV_Target {{ return ({calls}).xxxx; }}");
        compile("glslangValidator -D -V -Od -e main", "frag", both(Language::Hlsl) + &main);
        let msl = both(Language::Msl);
        assert!(msl.contains(" rock2_at(") && msl.contains(" b_at_cell("), "{name}");

        let target =
            [Target::Texture2d(Format::Rgba8Unorm), Target::Texture3d(Format::Rgba16Float), Target::Buffer][n % 3];
        let kernel = |language| Kernel::new(&plan, target).unwrap().translate(language).unwrap();
        compile("glslangValidator", "comp", kernel(Language::Glsl));
        compile("glslangValidator -D -V -Od -e tile", "comp", kernel(Language::Hlsl));
        compile("spirv-val --target-env vulkan1.0", "spv", kernel(Language::Spirv));
        assert!(String::from_utf8(kernel(Language::Msl)).unwrap().contains("kernel void tile("), "{name}");
    });
}

pub fn value_count(plan: &Plan) -> usize {
    pixels(plan.size()).count() * plan.channels()
}

pub fn vulkan() -> Device {
    Device::with_features(wgpu::Backends::VULKAN, wgpu::Features::PASSTHROUGH_SHADERS)
}

/// Hands SPIR-V straight to the driver, with a block at binding 0, and gives the `count` f32s of binding 1.
pub fn run(gpu: &Device, count: usize, spirv: &[u8], entry: &str, block: &[u8], workgroups: [u32; 3]) -> Vec<f32> {
    run_with_rasters(gpu, count, (spirv, entry), [block, &[0; 4]], workgroups)
}

fn run_with_rasters(
    gpu: &Device,
    count: usize,
    (spirv, entry): (&[u8], &str),
    [block, rasters]: [&[u8]; 2],
    [x, y, z]: [u32; 3],
) -> Vec<f32> {
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        spirv: Some(bytemuck::pod_collect_to_vec(spirv).into()),
        entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: entry.into(), workgroup_size: (0, 0, 0) }].into(),
        ..Default::default()
    };
    // SAFETY: the module's bindings are among those below, and it writes only the plan's pixels.
    #[allow(unsafe_code)]
    let (device, module) = (&gpu.device, unsafe { gpu.device.create_shader_module_passthrough(descriptor) });
    let storage = |read_only| wgpu::BufferBindingType::Storage { read_only };
    let types = [(0, wgpu::BufferBindingType::Uniform), (1, storage(false)), (2, storage(true))];
    let entries = &types.map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    });
    let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let layouts = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..Default::default() };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layouts)),
        module: &module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        cache: None,
    });

    let size = 4 * count as u64;
    let uniforms = gpu.buffer(block.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
    let image = gpu.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    gpu.queue.write_buffer(&uniforms, 0, block);
    let extra = gpu.buffer(rasters.len() as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
    gpu.queue.write_buffer(&extra, 0, rasters);
    let entries = &[(0, &uniforms), (1, &image), (2, &extra)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    bytemuck::pod_collect_to_vec(&gpu.download(size, |encoder, to| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        encoder.copy_buffer_to_buffer(&image, 0, to, 0, size);
    }))
}

#[test]
#[ignore = "needs a Vulkan adapter and glslangValidator: tests/run provides them"]
fn functions_in_glsl_and_hlsl_match_the_reference() {
    let gpu = vulkan();
    for (name, plan) in short_cases(FAR) {
        let (([x, y, z], [u, v, w]), channels) = (plan.position([0; 3]).to_cell(), plan.channels());
        let (axes, padding) = (&"xyz"[..plan.position([0; 3]).dimensions()], ", 0.0".repeat(4 - channels));
        // The time comes from the block, or the compiler would work out everything that depends on it.
        let body = |float: &str, int: &str| {
            format!(
                "{float}3 p = {float}3({u:?}, {v:?}, {w:?}) + {float}3(id) * (5.0 / 32.0);
                {float}4 value = {float}4(a_at_cell({int}3({x}, {y}, {z}).{axes}, p.{axes}, time){padding});
                for (uint c = 0u; c < {channels}u; c++) image[(id.y * 32u + id.x) * {channels}u + c] = value[c];"
            )
        };
        let function = |language| Function::new(&plan, "a").unwrap().translate(language).unwrap();
        let glsl = format!(
            "#version 430
            {}layout(binding = 0) uniform Block {{ float time; }};
            layout(binding = 1) buffer Image {{ float image[]; }};
            layout(local_size_x = 32) in;
            void main() {{ uvec3 id = gl_GlobalInvocationID; {} }}",
            function(Language::Glsl),
            body("vec", "ivec")
        );
        let hlsl = format!(
            "{}cbuffer Block : register(b0) {{ float time; }};
            RWStructuredBuffer<float> image : register(u1);
            [numthreads(32, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{ {} }}",
            function(Language::Hlsl),
            body("float", "int")
        );
        for (line, code) in [("glslangValidator -V", glsl), ("glslangValidator -D -V -e main", hlsl)] {
            let (spirv, block) = (compile(line, "comp", code), [TIME as f32; 4]);
            let values = run(&gpu, value_count(&plan), &spirv, "main", bytemuck::bytes_of(&block), [1, 16, 1]);
            assert_right_in_linear_light(&plan, &values, format!("{name} through {line}"));
        }
    }
}

#[test]
#[ignore = "needs a Vulkan adapter and glslangValidator: tests/run provides them"]
fn kernels_in_spirv_glsl_and_hlsl_match_the_reference() {
    let gpu = vulkan();
    for (n, (name, plan)) in short_cases(FAR).enumerate() {
        let kernel = Kernel::new(&plan, Target::Buffer).unwrap();
        let (dispatch, code) =
            (kernel.dispatch(&plan, [0; 3]).unwrap(), |language| kernel.translate(language).unwrap());
        let languages = [
            ("SPIR-V", code(Language::Spirv), "tile"),
            ("GLSL", compile("glslangValidator -V", "comp", code(Language::Glsl)), "main"),
            ("HLSL", compile("glslangValidator -D -V -e tile", "comp", code(Language::Hlsl)), "tile"),
        ];
        // The cases take turns with the languages. A soak runs each in all three.
        for (language, spirv, entry) in languages.into_iter().cycle().skip(n).take(crate::random::soak().min(3)) {
            let values = run(&gpu, value_count(&plan), &spirv, entry, &dispatch.block, dispatch.workgroups);
            assert_right(&plan, &values, format!("{name} in {language}"));
        }
    }
}

#[test]
#[ignore = "needs a Vulkan adapter and glslangValidator: tests/run provides them"]
fn a_kernel_reads_its_rasters_in_every_language() {
    let plan = Plan::of_map(&bundled("eroded-island"), "normal", &View::new(32, 32)).unwrap();
    let (gpu, kernel) = (vulkan(), Kernel::new(&plan, Target::Buffer).unwrap());
    let (dispatch, code) = (kernel.dispatch(&plan, [0; 3]).unwrap(), |language| kernel.translate(language).unwrap());
    let [rasters] = &kernel.extra_bindings(&plan).unwrap()[..] else { panic!() };
    assert!(rasters.binding == 2 && String::from_utf8(code(Language::Msl)).unwrap().contains("rasters [[buffer(3)]]"));
    for (spirv, entry) in [
        (code(Language::Spirv), "tile"),
        (compile("glslangValidator -V", "comp", code(Language::Glsl)), "main"),
        (compile("glslangValidator -D -V -e tile", "comp", code(Language::Hlsl)), "tile"),
    ] {
        let bytes = [&dispatch.block[..], &rasters.contents];
        assert_right(
            &plan,
            &run_with_rasters(&gpu, value_count(&plan), (&spirv, entry), bytes, dispatch.workgroups),
            entry,
        );
    }
}

#[test]
fn metal_gets_each_binding_where_the_manual_says() {
    let plan = plan(&field("worley"), &View::default());
    for (target, bindings) in [
        (Target::Texture2d(Format::R32Float), &["buffer(0)", "texture(1)"][..]),
        (Target::Texture3d(Format::Rgba16Float), &["buffer(0)", "texture(1)"]),
        (Target::Buffer, &["buffer(0)", "buffer(1)", "buffer(2)"]),
    ] {
        let text =
            |language| String::from_utf8(Kernel::new(&plan, target).unwrap().translate(language).unwrap()).unwrap();
        let (msl, hlsl, glsl) = (text(Language::Msl), text(Language::Hlsl), text(Language::Glsl));
        let attributes = msl.split("[[").skip(1).map(|rest| rest.split("]]").next().unwrap());
        assert_eq!(attributes.filter(|attribute| attribute.contains('(')).collect::<Vec<_>>(), bindings);
        let all_after =
            |text: &str, start: &str| text.split(start).skip(1).map(|rest| rest[..2].to_owned()).collect::<Vec<_>>();
        assert_eq!(all_after(&hlsl, "register("), ["b0", "u1"]);
        assert_eq!(all_after(&glsl, "binding = ").iter().map(|number| &number[..1]).collect::<Vec<_>>(), ["0", "1"]);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter and glslangValidator: tests/run provides them"]
fn quotients_of_whole_numbers_are_exact_however_a_gpu_rounds() {
    let text = "nodes.a = { type = 'math', expr = 'floor(64 * u) - 32' }\nnodes.b = { type = 'math', expr = 'floor(64 * v) - 21' }\n\
                maps.a = ['floor(a * b / b)', 'floor((a * 9973 - 1) / b)', 'mod(a * 9973, b)', 'floor(a / b)']";
    let (gpu, plan) = (vulkan(), Plan::new(recipe(text), &View::new(64, 64)).unwrap());
    let kernel = Kernel::new(&plan, Target::Buffer).unwrap();
    let (dispatch, glsl) = (
        kernel.dispatch(&plan, [0; 3]).unwrap(),
        String::from_utf8(kernel.translate(Language::Glsl).unwrap()).unwrap(),
    );
    let draw = |glsl: &str| {
        let spirv = compile("glslangValidator -V", "comp", glsl);
        run(&gpu, value_count(&plan), &spirv, "main", &dispatch.block, dispatch.workgroups)
    };
    let (before, after) = glsl.split_once("float rough_quotient(").unwrap();
    for error in ["0.99999976", "1.0000002"] {
        let rough =
            format!("{before}float rough_quotient({}", after.replacen("return ", &format!("return {error} * "), 1));
        let values = draw(&rough);
        assert!(values == render(&plan).values(), "{error}");
        assert_no_pixel_fails(&plan, &values, error);
    }
    // Without the correction it is wrong, and `verify` says so.
    let (before, after) = glsl.split_once("float quotient_of(").unwrap();
    let (_, after) = after.split_once("\n}").unwrap();
    let plain = format!("{before}float quotient_of(float p, float q) {{ return 0.99999976 * (p / q); }}{after}");
    assert!(plan.verify(&draw(&plain)).unwrap().failures > 0);
}
