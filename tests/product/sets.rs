//! Several maps drawn together, into memory and on the caller's device.

use noisekiln::wgpu::{Backends, BufferUsages, TextureDimension, TextureFormat, TextureUsages};
use noisekiln::{Backend, Destination, Error, Format, Plan, PlanSet, Recipe, Recorder, Renderer, Target, View};

use crate::device::Device;
use crate::support::*;

const STORAGE: TextureUsages = TextureUsages::STORAGE_BINDING;
/// Five maps that share a field, with 3, 1, 2 or 3, 4 and 1 channels.
const FIVE: &str = "nodes.n = { type = 'perlin', evolve = 1 }
    maps = { color = 'n * #f84', height = 'n', slope = 'n.gradient', data = ['n', 'u', 'v', '1 - n'], mask = 'n * n' }";

fn all_maps(recipe: &Recipe, view: &View) -> PlanSet {
    PlanSet::of_maps(recipe, recipe.maps().iter().map(|map| &map.name), view).unwrap()
}

/// The indices of the maps whose bits are not those of their own plans.
fn differing(set: &PlanSet) -> Vec<usize> {
    let bits = |image: &noisekiln::Image| Vec::from_iter(image.values().iter().map(|value| value.to_bits()));
    let images = Renderer::new(Backend::Cpu).unwrap().render_set(set).unwrap();
    assert_eq!(images.len(), set.plans().len());
    (0..images.len()).filter(|&n| bits(&images[n]) != bits(&render(&set.plans()[n]))).collect()
}

#[test]
fn on_the_cpu_each_bundled_map_has_the_bits_that_it_has_alone() {
    for recipe in Recipe::bundled().map(bundled).filter(|recipe| recipe.maps().len() > 1) {
        assert_eq!(differing(&all_maps(&recipe, &View::new(531, 140))), [0; 0], "{recipe:?}");
    }
}

/// Alone, a bare field takes a path of its own, and a value is computed without its slopes.
#[test]
fn on_the_cpu_each_output_has_the_same_bits_beside_its_slopes_and_the_other_outputs() {
    let mut faults = Vec::new();
    for info in noisekiln::fields() {
        let octaves = if info.params.iter().any(|param| param.name == "octaves") { "octaves = 3" } else { "" };
        let mut nodes = String::new();
        let mut maps = String::from("[maps]\n");
        for output in info.outputs() {
            maps += &format!("{output} = 'n.{output}'\n");
            nodes += &format!("nodes.of_{output} = {{ type = 'gradient', input = 'n.{output}.x' }}\n");
            maps += &format!("of_{output} = 'of_{output}'\n");
        }
        for placement in ["", "warp = ['u * v', 'v']", "fractal = 'ridged'", "evolve = 1"] {
            let text = format!("version = 2\n{nodes}[nodes.n]\ntype = '{}'\n{octaves}\n{placement}\n{maps}", info.name);
            let Ok(recipe) = text.parse::<Recipe>() else {
                assert!(placement.contains("fractal") || placement.contains("evolve"), "{text}");
                continue;
            };
            for view in each_form(&info.into(), &View::new(70, 20).scale(3.0).time(0.3), 2) {
                let names = Vec::from_iter(recipe.maps().iter().map(|map| &map.name));
                let plan = |name: &&String| Some(((*name).clone(), Plan::of_map(&recipe, name, &view).ok()?));
                let (names, plans): (Vec<_>, Vec<_>) = names.iter().filter_map(plan).unzip();
                let set = PlanSet::new(plans).unwrap();
                faults
                    .extend(differing(&set).iter().map(|&n| format!("{} {} {placement} {view}", info.name, names[n])));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn strips_chunks_times_and_volumes_keep_each_maps_bits() {
    let recipe = recipe(FIVE);
    for view in [View::new(300, 700), View::new(33, 21).depth(150)] {
        let set = all_maps(&recipe, &view).chunk([-7, 1 << 30, 0]).unwrap().at_time(0.7).unwrap();
        let height = Plan::of_map(&recipe, "height", &view.time(0.7)).unwrap().chunk([-7, 1 << 30, 0]).unwrap();
        assert!(differing(&set).is_empty() && render(&set.plans()[1]) == render(&height));
    }
}

fn each_map_of_a_set_is_right(renderer: &mut Renderer) {
    // Past 64 channels, a GPU draws the maps one by one.
    let many: String = (0..22).map(|n| format!("maps.m{n} = 'n * #{n:02}8040'\n")).collect();
    for recipe in [Recipe::open("cobblestone").unwrap(), recipe(&format!("nodes.n.type = 'perlin'\n{many}"))] {
        let set = all_maps(&recipe, &View::new(50, 37));
        for (plan, image) in set.plans().iter().zip(renderer.render_set(&set).unwrap()) {
            assert_right(plan, image.values(), recipe.name());
        }
    }
}
on_backends!(each_map_of_a_set_is_right: reference, gpu);

#[test]
fn what_does_not_make_a_set_or_fit_one_is_refused() {
    let (five, view) = (recipe(FIVE), View::new(4, 4));
    let plan = |recipe: &Recipe, view: &View| Plan::of_map(recipe, "height", view).unwrap();
    let first = plan(&five, &view);
    let others = [plan(&five, &view.clone().seed(1)), plan(&recipe(FIVE), &view), first.chunk([4, 0, 0]).unwrap()];
    for other in others {
        assert!(PlanSet::new([first.clone(), other]).unwrap_err().to_string().contains("one recipe, view and chunk"));
    }
    assert!(PlanSet::new([]).is_err());
    let (set, mut cpu) =
        (PlanSet::of_maps(&five, ["color", "mask"], &view).unwrap(), Renderer::new(Backend::Cpu).unwrap());
    let mut refusal = |slices: &mut [Vec<f32>]| cpu.render_set_into(&set, slices).unwrap_err().to_string();
    assert!(refusal(&mut [vec![0.0; 48]]).contains("as many slices, not 1"));
    assert!(refusal(&mut [vec![0.0; 48], vec![0.0; 48]]).contains("must hold 16 values"));
}

fn devices() -> impl Iterator<Item = Device> {
    [Backends::PRIMARY].into_iter().chain(cfg!(target_os = "linux").then_some(Backends::GL)).map(Device::open)
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn each_destination_gets_what_its_maps_own_kernel_would_give_it() {
    use TextureDimension::{D2, D3};
    use TextureFormat::{R32Float, Rgba8Unorm, Rgba16Float, Rgba32Float};
    let (recipe, view) = (recipe(FIVE), View::new(37, 19).depth(2));
    // More textures than one kernel can bind.
    let maps = [
        ("color", Rgba32Float, D2, 1e-5),
        ("color", Rgba8Unorm, D3, 1.01 / 255.0),
        ("height", R32Float, D3, 1e-5),
        ("height", Rgba8Unorm, D2, 1.01 / 255.0),
        ("slope", Rgba16Float, D2, 4e-3),
        ("data", Rgba32Float, D2, 1e-5),
    ];
    let mut plans = maps.map(|(name, ..)| Plan::of_map(&recipe, name, &view).unwrap());
    plans[3] = plans[3].with_range(0.25, 0.5).unwrap();
    let set = PlanSet::new(plans).unwrap();
    for gpu in devices() {
        let mut recorder = Recorder::new(&gpu.device);
        let [together, apart] = [0, 1]
            .map(|_| maps.map(|(_, format, dimension, _)| gpu.texture(format, dimension, [90, 50, 8], 2, STORAGE)));
        let to = |texture| Destination::texture(texture, 1, [5, 3, 1]);
        gpu.run(|encoder| recorder.record_set(encoder, &set, together.iter().map(to))).unwrap();
        gpu.run(|encoder| recorder.record_all(encoder, set.plans().iter().zip(apart.iter().map(to)))).unwrap();
        for ((together, apart), map @ (.., step)) in together.iter().zip(&apart).zip(maps) {
            let (got, want) = (gpu.read(together, 1), gpu.read(apart, 1));
            for at in pixels([45, 25, 4]) {
                assert!(got(at).iter().zip(want(at)).all(|(got, want)| (got - want).abs() <= step), "{map:?} {at:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_large_set_goes_into_parts_of_one_texture_and_a_buffer_or_nowhere() {
    // Its 8 channels take two strips.
    let (recipe, [width, height]) = (recipe(FIVE), [1100, 1000]);
    let set = PlanSet::of_maps(&recipe, ["height", "data", "mask", "slope"], &View::new(width, height)).unwrap();
    let gpu = Device::open(Backends::PRIMARY);
    let mut recorder = Recorder::new(&gpu.device);
    let atlas = gpu.texture(TextureFormat::R32Float, TextureDimension::D2, [2 * width, height, 1], 1, STORAGE);
    let bytes = |channels: u64| 4 * channels * u64::from(width * height);
    let buffer = gpu.buffer(12 + bytes(6), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let half = |n: u32| Destination::texture(&atlas, 0, [n * width, 0, 0]);
    let to = [half(0), Destination::buffer(&buffer, 12), half(1), Destination::buffer(&buffer, 12 + bytes(4))];

    let wrong = gpu.run(|encoder| recorder.record_set(encoder, &set, [to[0], to[1], to[2], half(0)]));
    assert!(matches!(wrong, Err(Error::Target(_))));
    assert!(gpu.run(|encoder| recorder.record_set(encoder, &set, [to[0]])).is_err());
    assert_eq!(gpu.read(&atlas, 0)([9, 9, 0]), [0.0]);

    let flat = Target::Texture2d(Format::R32Float);
    recorder.prepare_set(&set, &[flat, Target::Buffer, flat, Target::Buffer]).unwrap();
    // One draws, and the two heights share a splitter.
    assert_eq!(recorder.pipeline_count(), 4);
    let set = set.at_time(0.4).unwrap().chunk([5, -5, 0]).unwrap();
    gpu.run(|encoder| recorder.record_set(encoder, &set, to)).unwrap();
    assert_eq!(recorder.pipeline_count(), 4);

    let read = gpu.read(&atlas, 0);
    let half = |n: u32| Vec::from_iter(pixels([width, height, 1]).map(|[x, y, _]| read([n * width + x, y, 0])[0]));
    let stored = gpu.download(bytes(6), |encoder, to| encoder.copy_buffer_to_buffer(&buffer, 12, to, 0, bytes(6)));
    let (data, slope) = stored.split_at(bytes(4) as usize);
    let got = [half(0), bytemuck::pod_collect_to_vec(data), half(1), bytemuck::pod_collect_to_vec(slope)];
    for (n, (plan, got)) in set.plans().iter().zip(got).enumerate() {
        assert!(got.iter().zip(render(plan).values()).all(|(got, want)| (got - want).abs() < 1e-4), "map {n}");
    }
}
