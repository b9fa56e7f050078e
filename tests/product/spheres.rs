//! `--projection`: equirects and cubemaps.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use noisekiln::{Align, Plan, Projection, Recipe, Renderer, View};

use crate::run::*;
use crate::support::*;

/// On a sphere of radius 1, the direction as a cubemap is looked up by it, with y up.
const DIRECTION: &str = "view.scale = 6.283185307179586\nmaps.m = { node = 'vec(x, -y, z)', range = [-1, 1] }";

fn cube(side: u32) -> View {
    View::new(side, side).projection(Projection::Cubemap)
}

/// The face and the place on it that a direction picks, as the Vulkan specification's table has them.
fn looked_up([x, y, z]: [f32; 3]) -> (u32, [f32; 2]) {
    let major = x.abs().max(y.abs()).max(z.abs());
    let faces = [(x, -z, -y), (-x, z, -y), (y, x, z), (-y, x, -z), (z, x, -y), (-z, -x, -y)];
    let (face, (_, s, t)) = (0..).zip(faces).find(|(_, (along, ..))| *along == major).unwrap();
    (face, [s, t].map(|part| 0.5 * (part / major + 1.0)))
}

on_backends!(each_texel_is_where_a_gpu_looks_for_its_direction: cpu, gpu);
fn each_texel_is_where_a_gpu_looks_for_its_direction(renderer: &mut Renderer) {
    let image = renderer.render(&plan_of(DIRECTION, &cube(5))).unwrap();
    assert_eq!(image.size(), [5, 5, 6]);
    for at @ [x, y, z] in pixels(image.size()) {
        let direction: [f32; 3] = pixel(&image, at).try_into().unwrap();
        let (face, place) = looked_up(direction);
        assert!(face == z && most_apart(&place, &[x, y].map(|n| (n as f32 + 0.5) / 5.0)) < 1e-5, "{at:?}");
        assert!((direction.iter().map(|part| part * part).sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn an_equirect_has_plus_z_in_its_middle_and_u_and_v_are_the_same_on_a_cube() {
    let view = View::new(5, 3).align(Align::Corner).projection(Projection::Equirect);
    let image = render(&plan_of(DIRECTION, &view));
    for (at, want) in [([2, 1, 0], [0.0, 0.0, 1.0]), ([3, 1, 0], [1.0, 0.0, 0.0]), ([1, 0, 0], [0.0, 1.0, 0.0])] {
        assert!(most_apart(pixel(&image, at), &want) < 1e-5, "{at:?}");
    }
    assert!(most_apart(&values_of("maps.m = ['u', 'v']", &cube(1))[..2], &[0.75, 0.5]) < 1e-5);
    assert_eq!(plan_of(DIRECTION, &View::default().projection(Projection::Equirect)).size(), [1024, 512, 1]);
}

/// A normal in the tangent frame at this longitude and this angle from the north pole, in the world.
fn in_world(normal: &[f32], longitude: f64, down: f64) -> [f32; 3] {
    let east = [longitude.cos(), 0.0, -longitude.sin()];
    let north = [-down.cos() * longitude.sin(), down.sin(), -down.cos() * longitude.cos()];
    let up = [down.sin() * longitude.sin(), down.cos(), down.sin() * longitude.cos()];
    [0, 1, 2].map(|n| [east, north, up].iter().zip(normal).map(|(axis, &part)| axis[n] as f32 * part).sum())
}

/// The planet's height and its normal in the world, for each group of pixels that show one point.
fn meetings(view: &View, place: impl Fn([u32; 3], &[f32]) -> [f64; 2]) -> Vec<Vec<[f32; 4]>> {
    let (planet, directions) = (Recipe::open("planet").unwrap(), render(&plan_of(DIRECTION, view)));
    let [heights, normals] = ["height", "normal"].map(|map| render(&Plan::of_map(&planet, map, view).unwrap()));
    let mut groups = HashMap::<_, Vec<_>>::new();
    for at in pixels(directions.size()) {
        let direction = pixel(&directions, at);
        let [longitude, down] = place(at, direction);
        let [x, y, z] = in_world(pixel(&normals, at), longitude, down);
        let point: Vec<_> = direction.iter().map(|part| (part * 997.0).round() as i32).collect();
        groups.entry(point).or_default().push([pixel(&heights, at)[0], x, y, z]);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

#[test]
fn the_planet_has_no_seam() {
    let on_cube = meetings(&cube(34).align(Align::Corner), |_, to| [to[0].atan2(to[2]).into(), to[1].acos().into()]);
    assert_eq!(on_cube.len(), 12 * 32 + 8);
    let equirect = View::new(65, 33).align(Align::Corner).projection(Projection::Equirect);
    let on_equirect = meetings(&equirect, |[x, y, _], _| [(f64::from(x) / 64.0 - 0.5) * TAU, f64::from(y) / 32.0 * PI]);
    assert_eq!(on_equirect.len(), 31 + 2);
    for group in on_cube.iter().chain(&on_equirect) {
        let is_same = |other: &[f32; 4]| (other[0] - group[0][0]).abs() < 1e-5 && most_apart(other, &group[0]) < 1e-3;
        assert!(group.iter().all(is_same), "{group:?}");
    }
}

#[test]
fn normals_and_slopes_are_in_the_tangent_frame() {
    // This height rises along the world's +x, by 1 for each cell.
    let text =
        "nodes.n = { type = 'normal', input = 'x' }\nnodes.s = { type = 'slope', input = 'x' }\nmaps.m = ['n', 's']";
    let (image, directions) = (render(&plan_of(text, &cube(3))), render(&plan_of(DIRECTION, &cube(3))));
    for at in pixels(image.size()).filter(|&[x, y, z]| [x, y, z / 2] != [1; 3]) {
        let (to, got) = (pixel(&directions, at), pixel(&image, at));
        let along = [1.0 - to[0] * to[0], -to[0] * to[1], -to[0] * to[2]];
        let slope = along[0].max(0.0).sqrt();
        let want = [0, 1, 2].map(|n| (to[n] - along[n]) / (1.0 + slope * slope).sqrt());
        assert!(most_apart(&in_world(got, to[0].atan2(to[2]).into(), to[1].acos().into()), &want) < 1e-5, "{at:?}");
        assert!((got[3] - slope).abs() < 1e-3, "{at:?}");
    }
}

#[test]
fn a_cubemap_is_one_texture_or_six_files() {
    let line = "render planet --map land --projection cubemap --size 12 --pixel u8";
    let mut ran = run(&format!("{line} -o {{face}}.ktx2 --mips")).ok();
    for name in ["cube.ktx2", "cube.dds"] {
        ran = ran.then(&format!("{line} -o {name} --mips")).ok();
    }
    let levels = |name: &str| {
        let reader = ktx2::Reader::new(ran.read(name)).unwrap();
        (
            reader.header().face_count,
            reader.header().pixel_depth,
            Vec::from_iter(reader.levels().map(|it| it.data.to_vec())),
        )
    };
    let (faces, cube) =
        (["px", "nx", "py", "ny", "pz", "nz"].map(|face| levels(&format!("{face}.ktx2")).2), levels("cube.ktx2"));
    let by_level = (0..4).map(|level| faces.iter().flat_map(|face| face[level].clone()).collect());
    assert_eq!(cube, (6, 0, by_level.collect()));
    assert!(faces[0] != faces[1]);

    let dds = ddsfile::Dds::read(&ran.read("cube.dds")[..]).unwrap();
    assert!(dds.header.caps2.contains(ddsfile::Caps2::CUBEMAP | ddsfile::Caps2::CUBEMAP_ALLFACES));
    assert_eq!(dds.data, faces.concat().concat());

    let ran = ran
        .then(&format!("{line} -o cross.png --sheet 3x2"))
        .ok()
        .then(&format!("{line} -o a.png"))
        .refused("put {face} in the name");
    ran.then("render planet -o {face}.png")
        .refused("give --projection cubemap")
        .then("render planet --size 8x8x8 -o a.npy")
        .refused("no volume");
}

#[test]
fn an_npy_has_all_six_faces() {
    let ran = run("render planet --size 8 --projection cubemap -o a.npy").ok();
    assert_eq!(crate::files::read_npy(&ran.path("a.npy")).0, [6, 8, 8, 3]);
}
