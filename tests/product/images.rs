//! The `image` node: the files that people have, and what becomes of a bad one.

use std::fs;
use std::path::Path;
use std::process::Command;

use noisekiln::{Align, Plan, Recipe, Renderer, View};

use crate::files::read_npy;
use crate::run::*;
use crate::support::*;

fn open(file: &Path, keys: &str) -> noisekiln::Result<Recipe> {
    let path = file.with_file_name("opens.toml");
    let name = file.file_name().unwrap().to_string_lossy();
    fs::write(&path, format!("version = 2\nnodes.i = {{ type = 'image', file = '{name}', {keys} }}")).unwrap();
    Recipe::load(path)
}

/// At this size.
fn read(file: &Path, keys: &str, view: &View) -> Vec<f32> {
    render(&Plan::new(open(file, keys).unwrap_or_else(|error| panic!("{error}")), view).unwrap()).into_values()
}

fn write_png(path: &Path, width: u32, (color, depth): (png::ColorType, png::BitDepth), palette: &[u8], data: &[u8]) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.set_source_gamma(png::ScaledFloat::new(0.45455));
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
}

fn write_npy(path: &Path, shape: &[u64], values: &[f32]) {
    use npyz::WriterBuilder;
    let options = npyz::WriteOptions::new().default_dtype().shape(shape);
    let mut writer = options.writer(fs::File::create(path).unwrap()).begin_nd().unwrap();
    writer.extend(values.iter().copied()).unwrap();
    writer.finish().unwrap();
}

#[test]
fn a_grey_mask_is_the_same_however_a_paint_program_saved_it() {
    use png::BitDepth::{Eight, Sixteen, Two};
    use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
    let folder = tempfile::tempdir().unwrap();
    // The name does not say what it is.
    let (path, view) = (folder.path().join("mask.jpg"), View::new(3, 1));
    for (format, palette, data) in [
        ((Grayscale, Eight), &[][..], &[0, 85, 255][..]),
        ((Grayscale, Two), &[], &[0b0001_1100]),
        ((Grayscale, Sixteen), &[], &[0, 0, 85, 85, 255, 255]),
        ((GrayscaleAlpha, Eight), &[], &[0, 255, 85, 255, 255, 255]),
        ((Rgb, Eight), &[], &[0, 0, 0, 85, 85, 85, 255, 255, 255]),
        ((Rgba, Eight), &[], &[0, 0, 0, 255, 85, 85, 85, 255, 255, 255, 255, 255]),
        ((Indexed, Eight), &[255, 255, 255, 0, 0, 0, 85, 85, 85], &[1, 2, 0]),
    ] {
        write_png(&path, 3, format, palette, data);
        assert!(most_apart(&read(&path, "", &view), &[0.0, 1.0 / 3.0, 1.0]) < 1e-7, "{format:?}");
    }
    write_png(&path.with_extension("png"), 2, (GrayscaleAlpha, Eight), &[], &[51, 255, 255, 255]);
    assert_eq!(read(&path.with_extension("png"), "no_data = 255", &View::new(2, 1)), [0.2; 2]);
    let channels = open(&path, "").unwrap().edit().map("m", "vec(i.g, i.a)").build().unwrap();
    assert!(most_apart(&render(&Plan::new(channels, &view).unwrap()).values()[2..4], &[1.0 / 3.0, 1.0]) < 1e-7);
    write_png(&path, 1, (GrayscaleAlpha, Eight), &[], &[51, 102]);
    assert_eq!(read(&path, "", &View::new(1, 1)), [0.2, 0.2, 0.2, 0.4]);
}

#[test]
fn what_noisekiln_writes_comes_back_as_it_was() {
    for (source, file, step) in [
        ("worley --set output=cell", "a.png", 1.0 / 65535.0),
        ("worley --set output=cell --pixel u16", "a.tif", 1.0 / 65535.0),
        ("perlin --set output=sum", "a.exr", 0.0),
        ("perlin --set output=sum --pixel f32", "a.tif", 0.0),
        ("perlin --set output=gradient", "a.npy", 0.0),
        ("perlin --set output=gradient --origin 0,0,0", "a.exr", 0.0),
        ("voronoi", "a.png", 1.0 / 255.0),
        ("perlin --scale 2", "a.jpg", 0.05),
    ] {
        let plain = source.split(" --pixel").next().unwrap();
        let ran = run(&format!("render {source} --size 1000x30 -o {file}"))
            .ok()
            .then(&format!("render {plain} --size 1000x30 -o want.npy"))
            .ok();
        for align in [Align::Center, Align::Corner] {
            let got = read(&ran.path(file), "", &View::new(1000, 30).align(align));
            let apart = most_apart(&got, &read_npy(&ran.path("want.npy")).1);
            assert!(apart <= 0.51 * step + 1e-9, "{source} {file} {align}: {apart}");
        }
    }
}

#[test]
#[ignore = "needs OpenImageIO and libtiff's tools: tests/run installs them"]
fn other_programs_tiffs_and_exrs_are_read() {
    let ran = run("render perlin --set output=sum --size 40x20 -o a.exr").ok();
    let (view, want) = (View::new(40, 20), read(&ran.path("a.exr"), "", &View::new(40, 20)));
    for (line, file, step) in [
        ("oiiotool a.exr --compression lzw --tile 16 16 -o b.tif", "b.tif", 0.0),
        ("oiiotool a.exr -d double --compression zip -o b.tif", "b.tif", 0.0),
        ("tiffcp -8 -B -c none b.tif c.tif", "c.tif", 0.0),
        ("oiiotool a.exr --ch 0,0,0 --chnames R,G,B --planarconfig separate -o b.tif", "b.tif", 0.0),
        ("oiiotool a.exr --ch 0,0,0,A=1.0 --chnames R,G,B,A --compression piz --tile 16 16 -o b.exr", "b.exr", 0.0),
        ("oiiotool a.exr --chnames Z -d half -o b.exr", "b.exr", 1e-3),
    ] {
        let (program, arguments) = line.split_once(' ').unwrap();
        tool(Command::new(program).args(arguments.split(' ')).current_dir(&ran.folder));
        assert!(most_apart(&read(&ran.path(file), "", &view), &want) <= step, "{line}");
    }
}

#[test]
fn an_elevation_model_keeps_its_metres_and_has_its_gaps_filled() {
    let folder = tempfile::tempdir().unwrap();
    let (npy, tif, view) = (folder.path().join("a.npy"), folder.path().join("a.tif"), View::new(5, 1));
    let assert_filled = |file: &Path, keys: &str| {
        let plan = Plan::new(open(file, keys).unwrap(), &view).unwrap();
        assert!(most_apart(render(&plan).values(), &[-20.0, 990.0, 2000.0, 3000.0, 3000.0]) < 1e-6);
        assert!(plan.range() == [-20.0, 3000.0] && plan.notes()[0].contains("2 pixels are NaN or no-data"));
    };
    for (gap, keys) in [(f32::NAN, ""), (f32::INFINITY, ""), (f32::MIN, ""), (-9999.0, ""), (-1.0, "no_data = -1")] {
        write_npy(&npy, &[1, 5], &[-20.0, gap, 2000.0, 3000.0, gap]);
        assert_filled(&npy, keys);
    }
    let mut encoder = tiff::encoder::TiffEncoder::new(fs::File::create(&tif).unwrap()).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::GrayI16>(5, 1).unwrap();
    image.encoder().write_tag(tiff::tags::Tag::GdalNodata, "-9999").unwrap();
    image.write_data(&[-20, -9999, 2000, 3000, i16::MIN]).unwrap();
    assert_filled(&tif, "");
    let trench = [-9998.0, -9999.0, -10_000.0];
    write_npy(&npy, &[1, 3], &trench);
    assert_eq!(read(&npy, "", &View::new(3, 1)), trench);
}

on_backends!(each_wrap_and_filter_reads_as_it_says: cpu, gpu);
fn each_wrap_and_filter_reads_as_it_says(renderer: &mut Renderer) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    write_npy(&path, &[1, 3], &[1.0, 2.0, 4.0]);
    let mut row = |keys: &str, width: u32| {
        let plan = Plan::new(open(&path, keys).unwrap(), &View::new(width, 1)).unwrap();
        let chunks = [-1, 0, 1].map(|n| renderer.render(&plan.chunk([n * i64::from(width), 0, 0]).unwrap()).unwrap());
        chunks.map(|image| image.into_values()).concat()
    };
    for (keys, width, want) in [
        ("wrap = 'clamp'", 3, &[1.0, 1.0, 1.0, 1.0, 2.0, 4.0, 4.0, 4.0, 4.0][..]),
        ("wrap = 'repeat'", 3, &[1.0, 2.0, 4.0, 1.0, 2.0, 4.0, 1.0, 2.0, 4.0]),
        ("wrap = 'mirror'", 3, &[4.0, 2.0, 1.0, 1.0, 2.0, 4.0, 4.0, 2.0, 1.0]),
        ("filter = 'nearest'", 2, &[1.0, 1.0, 1.0, 4.0, 4.0, 4.0]),
        ("filter = 'linear'", 2, &[1.0, 1.0, 1.25, 3.5, 4.0, 4.0]),
        ("filter = 'cubic'", 2, &[1.0, 1.0, 1.15625, 3.617_187_5, 4.0, 4.0]),
    ] {
        assert!(most_apart(&row(keys, width), want) < 1e-5, "{keys}: {:?}", row(keys, width));
    }
    let seamless = View::new(30, 2).seamless([true; 3]);
    assert_repeats(&Plan::new(open(&path, "").unwrap(), &seamless).unwrap(), "by default");
    assert!(Plan::new(open(&path, "wrap = 'clamp'").unwrap(), &seamless).is_err());
}

#[test]
fn a_bad_file_is_refused_with_its_name_and_line() {
    let mut ran = run("list");
    let refused = |path: &Path, says: &str| {
        let error = open(path, "").map(drop).expect_err(&path.to_string_lossy());
        let text = error.to_string();
        assert!(
            error.location().unwrap().line == 2 && text.contains(says) && text.contains(path.to_str().unwrap()),
            "{text}"
        );
    };
    for name in ["a.png", "a.exr", "a.tif", "a.jpg", "a.npy"] {
        ran = ran.then(&format!("render perlin --size 200 -o {name}")).ok();
        let whole = ran.read(name);
        for len in [0, 9, whole.len() / 2, whole.len() * 9 / 10] {
            fs::write(ran.path(name), &whole[..len]).unwrap();
            refused(&ran.path(name), "cannot be read as an image");
        }
    }
    refused(&ran.path("missing.png"), "there is no file");
    write_npy(&ran.path("a.npy"), &[1, 2], &[f32::NAN; 2]);
    refused(&ran.path("a.npy"), "no values but NaN");
    write_npy(&ran.path("a.npy"), &[1, 1, 5], &[0.0; 5]);
    refused(&ran.path("a.npy"), "5 channels");

    let encoder = png::Encoder::new(fs::File::create(ran.path("huge.png")).unwrap(), 60_000, 60_000);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    refused(&ran.path("huge.png"), "60000x60000");
}

const USES_MASK: &str = "version = 2\nview.size = 8\nnodes.i = { type = 'image', file = 'mask.png' }";

#[test]
fn a_batch_notices_a_changed_image_and_nothing_overwrites_one() {
    let files = [("r.toml", USES_MASK), ("b.toml", "version = 2\n[[job]]\nsource = 'r.toml'\noutput = 'out.png'")];
    let ran = run_among(&files, "render perlin --size 8 -o mask.png").ok().then("batch b.toml").ok();
    let ran = ran.then("render perlin --size 8 -o mask.png").ok().then("batch b.toml").ok();
    assert!(ran.err.contains("0 written"), "{}", ran.err);
    let ran = ran.then("render worley --size 8 -o mask.png").ok().then("batch b.toml").ok();
    assert!(ran.err.contains("1 written"), "{}", ran.err);
    ran.then("render r.toml -o mask.png").refused("mask.png");
}

#[test]
fn a_carried_recipe_says_which_file_it_needs_and_reads_none_by_itself() {
    let ran = run_among(&[("r.toml", USES_MASK)], "render perlin --size 8 -o mask.png").ok();
    let ran = ran
        .then("render r.toml --embed-recipe -o a.png")
        .ok()
        .then("render a.png -o b.png")
        .refused("needs the file `mask.png`");
    let ran = ran.then("new a.png").ok().then("new a.toml -o deep/c.toml").ok();
    let ran = ran.then("render r.toml -o r.npy").ok().then("render deep/c.toml -o c.npy").ok();
    assert!(ran.read("r.npy") == ran.read("c.npy"));
}

/// The page has one recipe, and commands that each start a line.
#[test]
fn the_manuals_way_from_a_mask_to_unreal_tiles_works() {
    let page = include_str!("../../docs/terrain.md");
    let blocks = |language: &str| {
        page.split(&format!("```{language}\n"))
            .skip(1)
            .map(|block| block.split("```").next().unwrap())
            .collect::<String>()
    };
    let mut ran = run_among(&[("land.toml", &blocks("toml"))], "list");
    let folder = Path::new(BINARY).parent().unwrap();
    let path = std::env::join_paths(
        [folder.into()].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
    );
    let mut shell = Command::new("sh");
    // `--lit` needs an adapter, and has tests of its own.
    let script =
        Vec::from_iter(blocks("sh").lines().filter(|line| !line.contains("--lit")).map(str::to_owned)).join("\n");
    ran = Ran::of(shell.args(["-ec", &script]).env("PATH", path.unwrap()).envs(NO_ADAPTER), ran.folder).ok();
    assert!(ran.err.contains("Z scale") && !ran.err.contains(": try"), "{}", ran.err);

    for tile in ["x0_y0", "x1_y0", "x0_y1", "x1_y1"] {
        let [height, layers @ ..] = ["height", "grass", "rock", "silt"]
            .map(|map| crate::files::read_png(&ran.path(&format!("unreal/{map}_{tile}.png"))));
        assert!(height.0.bit_depth == png::BitDepth::Sixteen && height.0.size() == layers[0].0.size());
        assert!((0..height.1.len()).all(|n| layers.iter().map(|layer| layer.1[n]).sum::<u16>().abs_diff(255) <= 1));
        assert!(layers.iter().all(|layer| layer.1.contains(&0) && layer.1.iter().any(|&weight| weight > 200)));
    }
}
