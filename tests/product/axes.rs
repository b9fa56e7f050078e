//! `axes`: a 2D pattern in a volume is the 2D pattern.

use noisekiln::{Plan, Recipe, Renderer, Sampler, View};

use crate::files::read_npy;
use crate::run::*;
use crate::support::*;

const BEND: &str = "nodes.a = { type = 'perlin', seed = 1 }\nnodes.b = { type = 'simplex', seed = 2 }\n";
/// Each is a node `n`, whose last key will be its axes.
const NODES: &[&str] = &[
    "nodes.n = { type = 'perlin', octaves = 3",
    "nodes.n = { type = 'worley', output = 'border', rotation = 20",
    "nodes.n = { type = 'simplex', warp = ['a', 'b'], frequency = [2, 0.5]",
    "nodes.n = { type = 'hex', output = 'edge'",
    "nodes.n = { type = 'gabor'",
    "nodes.n = { type = 'points', density = 'a'",
    "nodes.s = { type = 'normal', input = 'a * v' }\nnodes.n = { type = 'transform', input = 's.y + fract(y + z)', offset = [1, 2]",
    "nodes.s = { type = 'blur', input = 'a', radius = 0.2, resolution = 32 }\nnodes.n = { type = 'transform', input = 's'",
    "nodes.n = { type = 'recipe', source = 'alps'",
];

fn with_axes(node: &str, axes: &str, map: &str) -> Recipe {
    recipe(&format!(
        "{BEND}{node}, axes = '{axes}' }}\nnodes.g = {{ type = 'gradient', input = 'n.x' }}\nmaps.m = '{map}'"
    ))
}

fn views(axes: &str) -> [View; 2] {
    let (flat, origin) = (View::new(16, 8).scale(4.0), if axes == "xy" { [1e9, -7.5, 3.0] } else { [1e9, 3.0, -7.5] });
    let volume = if axes == "xy" { flat.clone().depth(3) } else { flat.clone().size(16, 3).depth(8) };
    [flat.origin([1e9, -7.5]), volume.origin(origin)]
}

#[test]
fn every_layer_has_the_bits_of_the_2d_form() {
    for (node, axes) in NODES.iter().flat_map(|node| [(node, "xy"), (node, "xz")]) {
        let ([flat, volume], recipe) = (views(axes), with_axes(node, axes, "n"));
        let want = render(&Plan::new(with_axes(node, "xyz", "n"), &flat).unwrap());
        assert!(contrast(want.values()) > 0.01 && render(&Plan::new(&recipe, &flat).unwrap()) == want, "{node} {axes}");
        let plan = Plan::new(&recipe, &volume).unwrap();
        let (got, sampler) = (render(&plan), Sampler::new(&plan));
        // With one layer, nothing is kept for a column.
        let layer = if axes == "xy" { volume.crop_slices(1, 1) } else { volume.crop(0, 1, 16, 1) };
        assert_eq!(render(&Plan::new(&recipe, &layer).unwrap()).values(), want.values(), "{node} {axes}");
        for at @ [x, y, z] in pixels(plan.size()) {
            assert_eq!(pixel(&got, at), pixel(&want, [x, if axes == "xy" { y } else { z }, 0]), "{node} {axes} {at:?}");
            assert!(most_apart(&sampler.sample(plan.position(at)).unwrap()[..plan.channels()], pixel(&got, at)) < 1e-3);
        }
    }
}

#[test]
fn its_gradient_lies_in_its_plane() {
    for node in &NODES[..3] {
        let [flat, volume] = views("xz");
        let [want, got] = [flat, volume].map(|view| render(&Plan::new(with_axes(node, "xz", "g"), &view).unwrap()));
        for at @ [x, _, z] in pixels([16, 3, 8]) {
            let &[across, down] = pixel(&want, [x, z, 0]) else { panic!() };
            assert!(most_apart(pixel(&got, at), &[across, 0.0, down]) < 1e-4, "{node} {at:?}");
        }
    }
}

on_backends!(a_volume_can_bend_a_flat_field_and_mix_it_with_its_own: cpu, gpu);
fn a_volume_can_bend_a_flat_field_and_mix_it_with_its_own(renderer: &mut Renderer) {
    let text = "nodes.h = { type = 'perlin', axes = 'xz', rotation = 30 }
        nodes.f = { type = 'worley', axes = 'xy' }
        nodes.t = { type = 'transform', input = 'h', warp = ['a', 'b', 'a * b'], frequency = [1, 3, 2] }
        nodes.g = { type = 'gradient', input = 't' }
        maps.m = 'vec(h - v + f, t * a, g.y, g.z)'";
    let plan = plan_of(&format!("{BEND}{text}"), &View::new(37, 9).depth(5).scale(3.0).origin([1e9, 0.3, -1e9]));
    assert_right(&plan, renderer.render(&plan).unwrap().values(), "axes");
}

#[test]
fn it_tiles_along_its_own_axes_and_a_sphere_ignores_it() {
    let (view, recipe) = (View::new(16, 2).depth(8).scale(4.0).seamless([true; 3]), with_axes(NODES[2], "xz", "n"));
    let plan = Plan::new(&recipe, &view).unwrap();
    assert!(most_apart(render(&plan).values(), render(&plan.chunk([16, 0, 8]).unwrap()).values()) < 1e-5);

    let sphere = View::new(16, 8).projection(noisekiln::Projection::Equirect);
    let [with, without] =
        ["xz", "xyz"].map(|axes| render(&Plan::new(with_axes(NODES[2], axes, "g"), &sphere).unwrap()));
    assert_eq!(with, without);
    let turned =
        "nodes.h = { type = 'perlin', axes = 'xz' }\nnodes.t = { type = 'transform', input = 'h', rotation = 9 }";
    assert!(refusal(turned, &View::new(2, 2).depth(2)).contains("turn this node itself"));
}

#[test]
fn a_bundled_terrain_has_one_height_at_any_depth() {
    for name in ["mountains", "island", "alps", "dunes", "world"] {
        let [flat, deep] = ["1,1", "1,1,5"].map(|at| run(&format!("sample {name} --map height --at {at}")).ok().out);
        assert_eq!(flat, deep, "{name}");
    }
}

#[test]
fn a_volume_splits_into_chunks() {
    let ran = run("render perlin --size 5x3x7 --align corner --split 2x1x3 -o c{x}{z}.npy").ok();
    assert_eq!(ran.files(), 6);
    let ran = ran.then("render perlin --size 5x3x7 --align corner --crop 2,0,4,3x3x3 -o want.npy").ok();
    assert_eq!(read_npy(&ran.path("c12.npy")), read_npy(&ran.path("want.npy")));
    run("render perlin --size 4x4x4 --split 1x1x2 -o c.npy").refused("put {z} in it");
    run("render perlin --size 4 --split 1x1x2 -o c{z}.npy").refused("only a volume");
    run("render perlin --size 4x4x5 --split 1x1x2 -o c{z}.npy").refused("use 4 or 6");
}
