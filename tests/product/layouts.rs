//! Tiles, frames, sheets, engines' conventions, and the recipe inside an image.

use std::fs::{self, File};
use std::io::BufReader;
use std::ops::ControlFlow;

use noisekiln::{Backend, Error, Export, Renderer, View};

use crate::files::{read_npy, read_png};
use crate::run::*;
use crate::support::*;

const MOVING: &str = "perlin --set evolve=1 --size 6x4 --pixel u8";

fn levels(ran: &Ran, name: &str) -> Vec<u16> {
    read_png(&ran.path(name)).1
}

fn raw(ran: &Ran, name: &str) -> Vec<u16> {
    fs::read(ran.path(name)).unwrap().as_chunks().0.iter().map(|&level| u16::from_le_bytes(level)).collect()
}

fn cut<T: Copy>(image: &[T], width: usize, [x, y]: [usize; 2], [across, down]: [usize; 2]) -> Vec<T> {
    image.chunks(width).skip(y).take(down).flat_map(|row| row[x..x + across].to_vec()).collect()
}

fn frame_at(seconds: f64, options: &str) -> Vec<u16> {
    levels(&run(&format!("render {MOVING} {options} --time {seconds} -o a.png")).ok(), "a.png")
}

#[test]
fn tiles_are_the_whole_images_pixels_and_share_their_edges_on_corners() {
    for (options, [width, height], tile, overlap) in
        [("", [12, 10], [4, 5], 0), (" --align corner", [13, 11], [5, 6], 1), (" --overlap 3", [15, 11], [7, 7], 3)]
    {
        let line = format!("render fbm --origin 1e9,0 --size {width}x{height}");
        let whole =
            read_npy(&run(&format!("{line}{} -o a.npy", options.replace(" --overlap 3", ""))).ok().path("a.npy")).1;
        let ran = run(&format!("{line}{options} --split 3x2 -o t_{{x}}_{{y:02}}.npy")).ok();
        assert_eq!(ran.files(), 6);
        for [x, y, _] in pixels([3, 2, 1]) {
            let corner = [x as usize * (tile[0] - overlap), y as usize * (tile[1] - overlap)];
            assert_eq!(
                read_npy(&ran.path(&format!("t_{x}_0{y}.npy"))).1,
                cut(&whole, width, corner, tile),
                "{options}"
            );
        }
    }
}

#[test]
fn frames_cover_the_loop_in_every_container() {
    let want: Vec<_> = [1.0, 1.5, 2.0, 2.5].map(|seconds| frame_at(seconds, "--loop 2")).into();
    let line = format!("render {MOVING} --loop 2 --time 1");
    let ran =
        run(&format!("{line} --frames 4 -o f{{frame:03}}.png")).ok().then(&format!("{line} --fps 2 -o a.png")).ok();
    let ran = ran
        .then(&format!("{line} --frames 4 -o a.gif"))
        .ok()
        .then(&format!("{line} --frames 4 --sheet 3x2 -o s.png"))
        .ok();
    let mut apng = png::Decoder::new(BufReader::new(File::open(ran.path("a.png")).unwrap())).read_info().unwrap();
    let mut gif = gif::Decoder::new(File::open(ran.path("a.gif")).unwrap()).unwrap();
    assert_eq!((apng.info().animation_control.unwrap().num_frames, gif.repeat()), (4, gif::Repeat::Infinite));
    for (n, want) in want.iter().enumerate() {
        assert_eq!(&levels(&ran, &format!("f00{n}.png")), want);
        assert_eq!(&cut(&levels(&ran, "s.png"), 18, [n % 3 * 6, n / 3 * 4], [6, 4]), want);
        let mut bytes = [0; 24];
        apng.next_frame(&mut bytes).unwrap();
        let (control, frame) = (apng.info().frame_control.unwrap(), gif.read_next_frame().unwrap().unwrap());
        assert_eq!((&bytes.map(u16::from)[..], control.delay_num, control.delay_den), (&want[..], 1, 2));
        assert_eq!((&frame.buffer[..], frame.delay), (&bytes[..], 50));
    }
    assert_eq!(cut(&levels(&ran, "s.png"), 18, [6, 4], [12, 4]), [0; 48]);
    assert!(want[0] != want[1] && gif.read_next_frame().unwrap().is_none());

    let ran = run(&format!("render {MOVING} --frames 3 --fps 4 -o {{frame}}.png")).ok();
    assert_eq!(levels(&ran, "2.png"), frame_at(0.5, "--seed 0"));
}

#[test]
fn a_sheet_lays_out_a_volumes_slices() {
    let ran =
        run("render worley --size 5x3x4 -o v.npy").ok().then("render worley --size 5x3x4 --sheet 2x2 -o s.npy").ok();
    let ((_, volume), (shape, sheet)) = (read_npy(&ran.path("v.npy")), read_npy(&ran.path("s.npy")));
    assert_eq!(shape, [6, 10]);
    assert_eq!((0..4).flat_map(|n| cut(&sheet, 10, [n % 2 * 5, n / 2 * 3], [5, 3])).collect::<Vec<_>>(), volume);
}

#[test]
fn each_engine_gets_its_conventions() {
    let ran = run("render fbm --size 65 --align corner --pixel u16 -o plain.png").ok();
    let ran = ran.then("render fbm --size 65 --for unity --split 2x2 -o unity_{x}_{y}.raw").ok();
    let plain = levels(&ran, "plain.png");
    let flipped: Vec<_> = cut(&plain, 65, [32, 0], [33, 33]).chunks(33).rev().flatten().copied().collect();
    assert!(raw(&ran, "unity_1_0.raw") == flipped && !ran.err.contains("note"), "{}", ran.err);

    let ran = ran.then("render fbm --size 65 --for unreal --split 5x1 -o unreal_x{x}_y{y}.png").ok();
    assert_eq!(levels(&ran, "unreal_x1_y0.png"), cut(&plain, 65, [13, 0], [13, 65]));
    let ran = ran.then("render fbm --size 65 --for godot -o godot.r16").ok();
    assert_eq!(raw(&ran, "godot.r16"), plain);
    let ran = ran.then("render fbm --size 1000x2 --for unreal -o a.png").ok();
    assert!(ran.err.contains("fits no landscape"), "{}", ran.err);

    // Tall enough for several strips.
    let ran = ran
        .then("render fbm --size 1100 --align corner -o a.raw")
        .ok()
        .then("render fbm --size 1100 --for unity -o b.raw")
        .ok();
    assert!(raw(&ran, "a.raw").chunks(1100).rev().eq(raw(&ran, "b.raw").chunks(1100)));

    // A terrain's other maps share its height's grid and tiles, and a map's name can make it the height.
    let own = [("own.toml", "version = 2\nmaps = { height = 'u * v', other = 'u * v' }")];
    let tiles =
        crate::run::run_among(&own, "render own.toml --size 9 --for unity --any-format --split 2x2 -o {map}{x}{y}.npy")
            .ok();
    let [height, other] = ["height11.npy", "other11.npy"].map(|name| read_npy(&tiles.path(name)).1);
    assert!(height == other && height.len() == 25 && height[24] == 1.0);

    // A tiling material's maps all stay on the pixels' centres.
    let ran = ran.then("render cobblestone --size 16 --for unreal -o u_{map}.png").ok();
    assert!(!ran.err.contains("note"), "{}", ran.err);
    let ran = ran.then("render cobblestone --size 16 --green down -o p_{map}.png").ok();
    for map in ["color", "height", "normal", "roughness", "occlusion"] {
        assert_eq!(levels(&ran, &format!("u_{map}.png")), levels(&ran, &format!("p_{map}.png")), "{map}");
    }
}

#[test]
fn tiles_that_do_not_overlap_never_repeat_a_row() {
    for (options, repeats) in [
        ("--for godot", false),
        ("--for unreal", false),
        ("--for unreal --seamless=y", false),
        ("--for unity --overlap 0", false),
        ("--for unity", true),
        ("--for godot --overlap 1", true),
    ] {
        let ran =
            run(&format!("render perlin --seamless --size 4 --scale 3 --split 1x1 {options} --any-format -o a.npy"))
                .ok();
        let values = read_npy(&ran.path("a.npy")).1;
        assert_eq!(rms_difference(&values[..4], &values[12..]) < 1e-6, repeats, "{options}");
    }
}

#[test]
fn the_maps_of_one_source_share_a_grid() {
    let own = [("own.toml", "version = 2\nmaps = { mask = 'u', other = 'u' }")];
    let ran = run_among(&own, "render own.toml --size 4 --for unreal --any-format -o {map}.npy").ok();
    assert_eq!(ran.read("mask.npy"), ran.read("other.npy"));

    for view in ["--for unreal", "--for unity", "--for godot --seamless", "--for unity --seamless"] {
        let values = |options: &str| {
            run(&format!("render perlin --size 5 --scale 3 {options} --any-format -o a.npy")).ok().read("a.npy")
        };
        let on = |align: &str| format!("{view} --align {align}");
        let align = ["center", "corner"].into_iter().find(|align| values(&on(align)) == values(view)).unwrap();
        for derived in ["--normal-map 1", "--colormap fire"] {
            assert!(
                values(&format!("{derived} {view}")) == values(&format!("{derived} {}", on(align))),
                "{derived} {view}"
            );
        }
    }
}

#[test]
fn only_a_built_in_recipe_goes_into_an_image_unasked() {
    let own = "version = 2 # secret\nnodes.a = { type = 'fbm' }\n";
    for extension in ["png", "exr"] {
        let mut ran = run_among(&[("own.toml", own)], "new marble -o copy.toml").ok();
        for (source, name, is_carried) in [
            ("own.toml", "plain", false),
            ("copy.toml", "copy", false),
            ("own.toml --embed-recipe", "embedded", true),
            ("embedded.EXT", "second", false),
            ("marble --set veins=1 --map veins --colormap fire", "bundled", true),
            ("bundled.EXT", "again", true),
        ] {
            let (source, name) = (source.replace("EXT", extension), format!("{name}.{extension}"));
            ran = ran.then(&format!("render {source} --size 4 -o {name}")).ok();
            let bytes = String::from_utf8_lossy(&ran.read(&name)).into_owned();
            assert_eq!(
                (bytes.contains("nodes"), bytes.contains("secret")),
                (is_carried, name.starts_with("embedded")),
                "{name}"
            );
        }
        // What is copied out of an image is the user's own from then on.
        let ran = ran.then(&format!("new again.{extension}")).ok().then("render again.toml -o a.png").ok();
        ran.then("render a.png -o b.png").refused("--embed-recipe");
    }
}

#[test]
fn a_recipe_at_the_size_limit_opens_again_from_its_image() {
    let start = "version = 2\nnodes.a = { type = 'fbm' }\n#";
    let own = start.to_owned() + &"x".repeat((1 << 20) - start.len());
    for extension in ["png", "exr"] {
        let line = format!("render own.toml --size 4 --seed 5 --set octaves=2 --embed-recipe -o a.{extension}");
        let ran = run_among(&[("own.toml", &own)], &line).ok();
        let ran = ran.then(&format!("render a.{extension} --embed-recipe -o b.{extension}")).ok();
        assert!(ran.read(&format!("a.{extension}")) == ran.read(&format!("b.{extension}")));
    }
}

#[test]
fn an_image_carries_what_made_it() {
    let own = "version = 2 # mine\n[nodes.\"岩\"]\ntype = 'fbm'\n[maps.a]\nnode = '岩'\n[maps.b]\nnode = '1 - 岩'\nRange = [0, 2]\n";
    for options in [
        "worley --set output=border --seed -7 --origin 1000000000.1,-0.3 --range 0,0.4 --pixel u16",
        "perlin --colormap terrain --range 0.2,0.8 --time 0.1 --set evolve=1 --loop 3 --seamless=x",
        "cobblestone --map normal --for unreal --set gap=0.1",
        "mountains --map height --for unreal",
        "simplex --normal-map 0.3 --crop 2,4,6x8",
        "own.toml --map b --range 0,1 --embed-recipe",
    ] {
        let ran = run_among(&[("own.toml", own)], &format!("render {options} --size 16 -o old.png")).ok();
        let ran = ran.then("render old.png -o same.png").ok().then("render old.png --size 32 -o large.png").ok();
        let ran = ran.then(&format!("render {} --size 32 -o want.png", options.replace("2,4,6x8", "4,8,12x16"))).ok();
        assert_eq!(levels(&ran, "same.png"), levels(&ran, "old.png"), "{options}");
        assert_eq!(levels(&ran, "large.png"), levels(&ran, "want.png"), "{options}");
        let bytes = fs::read(ran.path("old.png")).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("own.toml"));
        assert_eq!(
            fs::read(ran.then(&format!("render {options} --size 16 -o again.png")).ok().path("again.png")).unwrap(),
            bytes
        );
    }
    let ran = run_among(
        &[("own.toml", own)],
        "render own.toml --size 8 --set evolve=1 --split 2x2 --frames 2 --embed-recipe -o {x}{y}{frame}.exr",
    )
    .ok();
    let ran = ran.then("render 101.exr --embed-recipe -o again.exr").ok();
    assert_eq!(fs::read(ran.path("again.exr")).unwrap(), fs::read(ran.path("101.exr")).unwrap());
    let ran = ran.then("verify fbm --size 4 --diff foreign.png").ok().then("render foreign.png -o a.png");
    assert!(ran.code == 2 && ran.err.contains("carries no recipe"), "{}", ran.err);
}

#[test]
fn what_a_format_cannot_hold_is_refused_naming_one_that_can() {
    for (options, says) in [
        ("fbm --pixel u16 -o a.exr", ".png"),
        ("fbm --pixel f16 -o a.png", ".exr"),
        ("fbm --pixel u8 -o a.r16", ".png"),
        ("fbm --range 0,2 -o a.exr", ".png"),
        ("fbm --mips -o a.png", ".ktx2"),
        ("fbm --size 4x4x4 -o a.tif", "--sheet"),
        ("fbm --frames 4 -o a.exr", "{frame}"),
        ("fbm --frames 4 --size 4x4x4 -o a.ktx2", "{frame}"),
        ("fbm --frames 100 --loop 1 -o a.gif", ".png"),
        ("fbm --frames 10 --sheet 3x3 -o a.png", "4x3"),
        ("fbm --frames 0 -o a.png", "from 1 to"),
        ("fbm --sheet 0x2 -o a.png", "at least one"),
        ("fbm -o a{frame}.png", "--frames"),
        ("fbm --compression small -o a.dds", ".png"),
        ("fbm --size 20000 -o a.ktx2", "--split"),
        ("fbm --size 1048576 -o a.png", "2^36"),
        ("fbm --split 2x2 -o a.png", "{x}"),
        ("fbm --size 1000 --split 3x3 -o {x}_{y}.png", "999 or 1002"),
        ("fbm --size 4 --split 4000000000x4000000000 --overlap 4000000000 -o {x}_{y}.png", "does not split"),
        ("fbm -o {x}.png", "--split"),
        ("fbm -o a_{seed}.png", "`{seed}` cannot be filled"),
        ("fbm --for source -o a.png", "unreal, unity, godot, three"),
        ("voronoi -o a.raw", ".png"),
        ("cloud-shape --size 4 -o a.jpg", ".png"),
    ] {
        let ran = run(&format!("render {options}"));
        assert!(ran.code == 2 && ran.err.contains(says) && ran.files() == 0, "{options}: {}", ran.err);
    }
}

on_backends!(strips_join_up: gpu, cpu);
fn strips_join_up(renderer: &mut Renderer) {
    let (folder, plan) = (tempfile::tempdir().unwrap(), plan(&field("perlin"), &View::new(4100, 700)));
    Export::new(folder.path().join("a.npy")).write(renderer, &plan).unwrap();
    assert!(read_npy(&folder.path().join("a.npy")).1 == renderer.render(&plan).unwrap().values());
}

#[test]
fn a_cancelled_export_leaves_nothing_in_any_format() {
    let (folder, plan) = (tempfile::tempdir().unwrap(), plan(&field("perlin"), &View::new(2048, 1100)));
    for extension in Export::EXTENSIONS {
        let export = Export::new(folder.path().join("a").with_extension(extension));
        let outcome =
            export.write_with_progress(&mut Renderer::new(Backend::Cpu).unwrap(), &plan, |_| ControlFlow::Break(()));
        assert!(matches!(outcome, Err(Error::Cancelled)), "{extension}: {outcome:?}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_tile_widened_to_the_whole_image_carries_no_crop() {
    let ran = run("render fbm --size 16 --split 2x2 -o {a}/t{x}{y}.png").ok();
    let ran = ran.then("render {a}/t11.png --crop 0,0,16x16 -o whole.png").ok().then("render whole.png -o a.npy").ok();
    assert_eq!(read_npy(&ran.path("a.npy")).1.len(), 16 * 16);
}
