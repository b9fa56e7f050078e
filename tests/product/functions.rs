//! Exported WGSL functions, run from a fragment shader; and the command that writes them.

use noisekiln::wgpu;
use noisekiln::{Format, Function, Kernel, Plan, Recipe, Target, View};

use crate::device::Device;
use crate::run::*;
use crate::support::*;

pub const TIME: f64 = 1000.25;
pub const FAR: f64 = 1_000_000_000.0;

/// Pixels are 5/32 of a cell, so that every position is an f32.
fn view(dims: usize, far: f64) -> View {
    let view = View::new(32, 16).scale(5.0).time(TIME).seed(-7);
    if dims == 3 { view.origin([-2.0 - far, far, 3.0]) } else { view.origin([-2.0 - far, far]) }
}

/// Every field, every kind of motion, exact expressions, slopes, and each bundled recipe's first map.
pub fn cases(far: f64) -> Vec<(String, Plan)> {
    let lines = [
        ("worley output=border evolve=0.7 period=5,3 octaves=2", view(2, far).looping(7.5)),
        ("worley output=to_point evolve=-2", view(3, far)),
        ("voronoi rotate_speed=-3 search=exact", view(2, far).looping(3.0).seamless([true; 3])),
        ("perlin octaves=3 lacunarity=1.9 drift=0.3,-1 evolve=0.3", view(2, far).looping(7.0).seamless([true; 3])),
        ("simplex output=gradient octaves=2 drift=1,2,3", view(3, far).band_limit(true)),
        ("hex orientation=flat vary=true speed=-3", view(2, far).looping(2.0)),
    ];
    let lines = lines.into_iter().map(|(line, view)| (field(line), view));
    let fields = each_field().map(|field| (field, view(2, far))).chain(lines);
    let own = [
        "view.loop = 3\nnodes.a = { type = 'fbm', rotation = 33, frequency = [2, 0.3], drift = [0, 1] }\n\
         maps.a = ['a', 'u + v', 'sin(2 * pi * phase)', 'cos(2 * pi * time)']",
        "maps.a = ['fract(x / 3 + time)', 'mod(floor(x) + floor(y), 3)', 'sin(y - 5 * time + a)']\nnodes.a.type = 'fbm'",
        "nodes.a = { type = 'worley', output = 'smooth' }\nnodes.b = { type = 'hex', output = 'noise' }\n\
         nodes.p.type = 'simplex'\nnodes.s = { type = 'slope', input = 'p' }\n\
         nodes.n = { type = 'normal', input = 'a + b + s', relief = 0.1 }",
    ];
    let recipes = Recipe::bundled().filter(|name| !has_rasters(name)).map(bundled).chain(own.map(recipe));
    let recipes = recipes
        .map(|recipe| (recipe.name().into(), Plan::new(&recipe, &view(recipe.view().dimensions(), far)).unwrap()));
    fields.map(|(field, view)| (field.to_string(), plan(&field, &view))).chain(recipes).collect()
}

/// Without the bundled recipes, which are slow to compile.
pub fn short_cases(far: f64) -> impl Iterator<Item = (String, Plan)> {
    cases(far).into_iter().filter(|(name, _)| Recipe::bundled().all(|bundled| bundled != name))
}

/// Draws the plan's pixels with a fragment shader, through `at` or `at_cell`.
fn draw(gpu: &Device, plan: &Plan, by_cell: bool) -> Vec<f32> {
    let ((cell, frac), dims) = (plan.position([0; 3]).to_cell(), plan.position([0; 3]).dimensions());
    let (cell, frac) = (
        format!("vec3({}, {}, {})", cell[0], cell[1], cell[2]),
        format!("vec3<f32>({}, {}, {})", frac[0], frac[1], frac[2]),
    );
    let (axes, padding) = (&"xyz"[..dims], ", 0.0".repeat(4 - plan.channels()));
    let call = if by_cell {
        format!("a_at_cell({cell}.{axes}, p.{axes}")
    } else {
        format!("a_at((vec3<f32>({cell}) + p).{axes}")
    };
    // A second export shares the module.
    let source = format!(
        "{}{}@vertex fn corner(@builtin(vertex_index) n: u32) -> @builtin(position) vec4<f32> {{
            return vec4(f32(n & 1u) * 4.0 - 1.0, f32(n & 2u) * 2.0 - 1.0, 0.0, 1.0);
        }}
        @fragment fn paint(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {{
            let p = {frac} + vec3(floor(pixel.xy) * (5.0 / 32.0), 0.0);
            return vec4({call}, {TIME}){padding});
        }}",
        Function::new(plan, "a").unwrap().wgsl(),
        Function::new(plan, "b2").unwrap().wgsl(),
    );
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let format = wgpu::TextureFormat::Rgba32Float;
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let texture =
        gpu.texture(format, wgpu::TextureDimension::D2, plan.size(), 1, wgpu::TextureUsages::RENDER_ATTACHMENT);
    gpu.run(|encoder| {
        let view = &texture.create_view(&Default::default());
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    });
    let read = gpu.read(&texture, 0);
    pixels(plan.size()).flat_map(|at| read(at)[..plan.channels()].to_vec()).collect()
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_function_called_from_a_fragment_shader_matches_the_reference() {
    let gpu = Device::open(wgpu::Backends::PRIMARY);
    cases(0.0).iter().for_each(|(name, plan)| assert_right_in_linear_light(plan, &draw(&gpu, plan, false), name));
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_function_of_cell_and_fraction_matches_it_a_billion_cells_out() {
    let gpu = Device::open(wgpu::Backends::PRIMARY);
    short_cases(FAR).for_each(|(name, plan)| assert_right_in_linear_light(&plan, &draw(&gpu, &plan, true), name));
}

#[test]
fn a_function_holds_only_what_it_needs_and_a_prefix_stays_a_name() {
    let plan = plan(&field("perlin"), &View::default());
    let wgsl = Function::new(&plan, "p").unwrap().wgsl();
    assert!(
        ["@", "var<", "p_sine", "p_park_miller", "p_op_", "p_keyframes_at"].iter().all(|part| !wgsl.contains(part))
    );
    for prefix in ["", "2d", "a b", "a;b", "é", "a__b", "a_", "_a", "gl"] {
        assert!(Function::new(&plan, prefix).is_err(), "{prefix}");
    }
}

#[test]
fn the_command_writes_a_function_or_a_kernel_with_its_block() {
    let read = |ran: &Ran, name: &str| std::fs::read_to_string(ran.path(name)).unwrap();
    let ran = run("shader cracked-mud --map height -o a.glsl").ok();
    assert!(read(&ran, "a.glsl").contains("float cracked_mud_at(vec2 "));

    let ran = ran.then("shader worley --size 70x40 --seed 3 --kind kernel -o k/a.wgsl").ok();
    let plan = plan(&field("worley"), &View::new(70, 40).seed(3));
    let kernel = Kernel::new(&plan, Target::Texture2d(Format::R32Float)).unwrap();
    let (dispatch, json) =
        (kernel.dispatch(&plan, [0; 3]).unwrap(), read(&ran, "k/a.json").parse::<serde_json::Value>().unwrap());
    assert_eq!(read(&ran, "k/a.wgsl"), kernel.wgsl());
    assert_eq!(json["block"], serde_json::json!(bytemuck::pod_collect_to_vec::<_, u32>(&dispatch.block)));
    assert_eq!(json["workgroups"], serde_json::json!(dispatch.workgroups));

    let line = "shader worley --kind kernel --format rgba8unorm -o k/a.wgsl --range";
    let ran = ran.then(&format!("{line} 0,0.5")).ok();
    let narrow = read(&ran, "k/a.json").parse::<serde_json::Value>().unwrap();
    let wide = read(&ran.then(&format!("{line} 0,2")).ok(), "k/a.json").parse::<serde_json::Value>().unwrap();
    assert!(narrow["range"][1] == 0.5 && narrow["block"] != wide["block"]);

    let own = [("own.toml", "version = 2\nmaps.a = 'u'"), ("own.json", "{}")];
    for line in [
        "worley -o a.spv",
        "worley --prefix a-b -o a.wgsl",
        "worley --range 0,2 -o a.wgsl",
        "voronoi --kind kernel --format r32float -o a.wgsl",
        "own.toml -o ./own.toml",
        "own.toml --kind kernel -o own.wgsl",
    ] {
        let ran = crate::run::run_among(&own, &format!("shader {line}"));
        assert_eq!((ran.code, ran.files()), (2, 2), "{}", ran.err);
        assert!(own.iter().all(|(name, text)| read(&ran, name) == *text));
    }
}
