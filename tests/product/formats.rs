//! Every format, read back by a reader that someone else wrote: OpenImageIO for images, and the `ktx2` and `ddsfile`
//! crates and NVIDIA's `nvddsinfo` for textures.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use ddsfile::{D3DFormat, DataFormat, DxgiFormat};
use half::f16;
use noisekiln::{Backend, Compression, Export, Kind, Pixel, Plan, Renderer, View};
use tiff::decoder::{Decoder, DecodingResult};

use crate::files::read_npy;
use crate::run::tool;
use crate::support::*;

/// No two corners of these are alike, so a flip shows.
const MAPS: &str = "
nodes.ground = { type = 'perlin', octaves = 2 }
nodes.paint = { type = 'ramp', input = '0.7 * ground + 0.3 * v', colormap = 'viridis' }
nodes.bumps = { type = 'normal', input = 'ground', relief = 0.5 }
maps.height = { node = '0.6 * ground + 0.3 * v + 0.1 * u', kind = 'height' }
maps.color = 'paint'
maps.glass = { node = 'paint', alpha = '0.25 + 0.5 * u' }
maps.normal = 'bumps'
maps.flow = ['ground', 'v']
maps.packed = ['ground', 'u', 'v', '0.5 * u']
";

pub fn map(name: &str, view: &View) -> Plan {
    Plan::of_map(&recipe(MAPS), name, view).unwrap()
}

pub fn write(path: PathBuf, plan: &Plan, options: impl FnOnce(Export) -> Export) -> PathBuf {
    options(Export::new(&path)).write(&mut Renderer::new(Backend::Cpu).unwrap(), plan).unwrap();
    path
}

fn linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

/// What a file should hold for one pixel, with integers as shares of their top.
pub fn stored(plan: &Plan, values: &[f64], pixel: Pixel, channels: usize, is_linear: bool) -> Vec<f64> {
    let [low, high] =
        if matches!(pixel, Pixel::U8 | Pixel::U16) || plan.kind() == Kind::Normal { plan.range() } else { [0.0, 1.0] };
    let one = |n: usize| match (values.get(n).copied().unwrap_or(if n == 3 { high } else { 0.0 }) - low) / (high - low)
    {
        value if is_linear && plan.kind() == Kind::Color && n < 3 => linear(value),
        value => value,
    };
    (0..channels).map(one).collect()
}

pub fn pixels_of(plan: &Plan) -> Vec<Vec<f64>> {
    render(plan).values().chunks(plan.channels()).map(|pixel| widen(pixel).collect()).collect()
}

/// Half a level, and what f32 arithmetic adds to that.
fn rounding(pixel: Pixel) -> f64 {
    2e-6 + match pixel {
        Pixel::U8 => 0.5 / 255.0,
        Pixel::U16 => 0.5 / 65535.0,
        Pixel::F16 => 2f64.powi(-12),
        _ => 0.0,
    }
}

#[track_caller]
fn assert_near(got: &[f64], want: &[f64], tolerance: f64, what: &str) {
    assert_eq!(got.len(), want.len(), "{what}");
    let worst = got.iter().zip(want).position(|(got, want)| (got - want).abs() > tolerance || got.is_nan());
    assert!(worst.is_none(), "{what}: {:?}", worst.map(|at| (at, got[at], want[at])));
}

/// Each file's size and values, as OpenImageIO reads them with no change to colour or alpha.
pub fn read_images(paths: &[PathBuf]) -> Vec<([u32; 2], Vec<f64>)> {
    let copy = |path: &Path| path.with_added_extension("floats.tif");
    let mut command = Command::new("oiiotool");
    command.args(["--no-autopremult", "--threads", "1"]);
    for path in paths {
        // The copy's reader drops a fourth channel that is not called alpha.
        command
            .arg(path)
            .args(["--chnames", "R,G,B,A"])
            .args(["--eraseattrib", ".*", "--compression", "none", "-d", "float", "-o"])
            .arg(copy(path));
    }
    tool(&mut command);
    let read = |path: &PathBuf| {
        let mut decoder = Decoder::new(File::open(copy(path)).unwrap()).unwrap();
        let DecodingResult::F32(values) = decoder.read_image().unwrap() else { panic!("{path:?}") };
        (decoder.dimensions().unwrap().into(), widen(&values).collect())
    };
    paths.iter().map(read).collect()
}

#[test]
#[ignore = "needs OpenImageIO: tests/run installs it"]
fn images_hold_the_right_values_the_right_way_up() {
    use Pixel::{F16, F32, U8, U16};
    let (folder, mut cases) = (tempfile::tempdir().unwrap(), Vec::new());
    let kinds =
        [("png", U8), ("png", U16), ("tif", U8), ("tif", U16), ("tiff", F16), ("tif", F32), ("exr", F16), ("exr", F32)];
    let every = ["height", "color", "glass", "normal", "flow", "packed"];
    let compressions = [Compression::Fast, Compression::None, Compression::Small];
    for ([width, height], names, compressions) in [
        ([1, 1], &every[..], &compressions[..1]),
        ([37, 19], &every, &compressions),
        ([1009, 505], &["height", "glass"], &compressions[..1]),
    ] {
        for (name, (extension, pixel)) in names.iter().flat_map(|name| kinds.map(|kind| (name, kind))) {
            for &compression in compressions {
                let (plan, path) =
                    (map(name, &View::new(width, height)), format!("{width}-{name}-{pixel}-{compression}.{extension}"));
                let path =
                    write(folder.path().join(path), &plan, |export| export.pixel(pixel).compression(compression));
                cases.push((path, plan, pixel, extension));
            }
        }
    }
    let paths: Vec<_> = cases.iter().map(|case| case.0.clone()).collect();
    for ((path, plan, pixel, extension), (size, got)) in cases.iter().zip(read_images(&paths)) {
        let channels = if plan.channels() == 2 { 3 } else { plan.channels() };
        let want = pixels_of(plan).into_iter().flat_map(|values| {
            let mut want = stored(plan, &values, *pixel, channels, matches!(pixel, F16 | F32));
            if *extension == "exr" && plan.kind() == Kind::Color && channels == 4 {
                want[..3].iter_mut().for_each(|value| *value *= values[3]);
            }
            want
        });
        assert_eq!(size, plan.size()[..2]);
        assert_near(&got, &want.collect::<Vec<_>>(), rounding(*pixel), &path.to_string_lossy());
    }
    tool(Command::new("pngcheck").args(paths.iter().filter(|path| path.extension().unwrap() == "png")));
}

#[test]
#[ignore = "needs OpenImageIO: tests/run installs it"]
fn only_colour_is_tagged_as_colour() {
    let folder = tempfile::tempdir().unwrap();
    let about = |name: &str, extension: &str| {
        let path =
            write(folder.path().join(format!("{name}.{extension}")), &map(name, &View::new(4, 4)), |export| export);
        let program = if extension == "png" { ["pngcheck", "-v"] } else { ["iinfo", "-v"] };
        tool(Command::new(program[0]).arg(program[1]).arg(path))
    };
    for (extension, tag) in [("png", "chunk sRGB"), ("exr", "chromaticities: 0.64, 0.33"), ("tif", "UnassociatedAlpha")]
    {
        assert!(about("glass", extension).contains(tag), "{}", about("glass", extension));
        for text in ["height", "normal", "packed"].map(|name| about(name, extension)) {
            assert!([tag, "gAMA", "iCCP", "cHRM", "ICCProfile"].iter().all(|tag| !text.contains(tag)), "{text}");
        }
    }
}

#[test]
#[ignore = "needs OpenImageIO: tests/run installs it"]
fn previews_are_near_and_a_grey_gif_is_exact() {
    let folder = tempfile::tempdir().unwrap();
    for [width, height] in [[1, 1], [1009, 505]] {
        for (name, extension, levels) in
            [("height", "gif", 0.51), ("color", "gif", 6.0), ("height", "jpg", 2.0), ("color", "jpeg", 3.0)]
        {
            let plan = map(name, &View::new(width, height));
            let path = write(folder.path().join(format!("{name}.{extension}")), &plan, |export| export);
            let ((size, got), want) = (read_images(&[path]).remove(0), pixels_of(&plan));
            // OpenImageIO gives every GIF four channels.
            let errors = got
                .chunks(got.len() / want.len())
                .zip(&want)
                .flat_map(|(got, want)| got.iter().zip(want).map(|(a, b)| (a - b).powi(2)));
            let error = 255.0 * mean(errors).sqrt();
            assert!(size == [width, height] && error < levels, "{name}.{extension} {width}: {error}");
        }
    }
}

pub fn decode(bytes: &[u8], pixel: Pixel) -> Vec<f64> {
    match pixel {
        Pixel::U8 => bytes.iter().map(|&level| f64::from(level) / 255.0).collect(),
        Pixel::U16 => bytes.as_chunks().0.iter().map(|&level| f64::from(u16::from_le_bytes(level)) / 65535.0).collect(),
        Pixel::F16 => bytes.as_chunks().0.iter().map(|&half| f16::from_le_bytes(half).into()).collect(),
        _ => bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float).into()).collect(),
    }
}

#[test]
#[ignore = "needs libtiff's raw2tiff: tests/run installs it"]
fn raw_files_and_npy_hold_rows_from_the_top() {
    let folder = tempfile::tempdir().unwrap();
    for [width, height] in [[1, 1], [1009, 505]] {
        let plan = map("height", &View::new(width, height));
        let want = pixels_of(&plan).concat();
        for (extension, pixel, depth) in
            [("r16", Pixel::U16, "16"), ("raw", Pixel::U16, "16"), ("r32", Pixel::F32, "32")]
        {
            let path = write(folder.path().join("a").with_extension(extension), &plan, |export| export);
            assert_near(&decode(&fs::read(&path).unwrap(), pixel), &want, rounding(pixel), extension);
            let (kind, copy) = (if depth == "16" { "short" } else { "float" }, folder.path().join("copy.tif"));
            let size = ["-w".into(), width.to_string(), "-l".into(), height.to_string()];
            tool(Command::new("raw2tiff").args(size).args(["-d", kind, "-c", "none", "-M"]).arg(&path).arg(&copy));
            assert_near(&read_images(&[copy])[0].1, &want, rounding(pixel), extension);
        }
        let (shape, values) = read_npy(&write(folder.path().join("a.npy"), &plan, |export| export));
        assert!(shape == [height, width].map(u64::from) && widen(&values).eq(want));
    }
}

/// The format's name, the size, and each level's bytes.
pub fn read_texture(path: &Path) -> (String, [u32; 3], Vec<Vec<u8>>) {
    let bytes = fs::read(path).unwrap();
    if path.extension().unwrap() == "ktx2" {
        let reader = ktx2::Reader::new(&bytes[..]).unwrap();
        let (header, name) = (reader.header(), format!("{:?}", reader.header().format.unwrap()));
        assert_eq!(reader.transfer_function() == Some(ktx2::TransferFunction::SRGB), name.contains("SRGB"));
        let starts: Vec<_> =
            reader.levels().map(|level| level.data.as_ptr() as usize - bytes.as_ptr() as usize).collect();
        assert!(starts.is_sorted_by(|a, b| a > b) && starts.iter().all(|start| start % 4 == 0));
        let size = [header.pixel_width, header.pixel_height, header.pixel_depth];
        return (name, size, reader.levels().map(|level| level.data.to_vec()).collect());
    }
    let dds = ddsfile::Dds::read(&bytes[..]).unwrap();
    let size = [dds.get_width(), dds.get_height(), dds.header.depth.unwrap_or(0)];
    // The legacy formats, as DirectXTex reads them.
    let format = match dds.get_d3d_format().filter(|_| dds.header10.is_none()) {
        Some(D3DFormat::A8R8G8B8) => DxgiFormat::R8G8B8A8_UNorm,
        Some(D3DFormat::A16B16G16R16) => DxgiFormat::R16G16B16A16_UNorm,
        Some(D3DFormat::R16F) => DxgiFormat::R16_Float,
        Some(D3DFormat::G16R16F) => DxgiFormat::R16G16_Float,
        Some(D3DFormat::A16B16G16R16F) => DxgiFormat::R16G16B16A16_Float,
        Some(D3DFormat::R32F) => DxgiFormat::R32_Float,
        Some(D3DFormat::G32R32F) => DxgiFormat::R32G32_Float,
        Some(D3DFormat::A32B32G32R32F) => DxgiFormat::R32G32B32A32_Float,
        Some(D3DFormat::DXT1) => DxgiFormat::BC1_UNorm,
        _ => dds.get_dxgi_format().unwrap(),
    };
    let mut data = dds.data.clone();
    if dds.header.spf.r_bit_mask == Some(0xFF_0000) {
        data.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
    }
    let (mut rest, side) = (&data[..], format.get_pitch_height());
    let level = |n: u32| {
        let [width, height, depth] = size.map(|side| (side >> n).max(1));
        rest.split_off(..(format.get_pitch(width).unwrap() * height.div_ceil(side) * depth) as usize).unwrap().to_vec()
    };
    let levels = (0..dds.get_num_mipmap_levels()).map(level).collect();
    assert!(rest.is_empty());
    let said = tool(Command::new("nvddsinfo").arg(path));
    assert!(
        said.contains(&format!("Width: {}", size[0])) && said.contains("DDSCAPS2_VOLUME") == (size[2] > 0),
        "{said}"
    );
    (format!("{format:?}").to_uppercase().replace("UNORM_SRGB", "SRGB").replace("FLOAT", "SFLOAT"), size, levels)
}

/// The area average along one axis, by cutting each pixel into as many pieces as the result has pixels.
fn halve(values: &[Vec<f64>], size: &mut [usize; 3], axis: usize) -> Vec<Vec<f64>> {
    let old = *size;
    size[axis] = (old[axis] / 2).max(1);
    let average = |at: [u32; 3]| {
        let piece = |piece: usize| {
            let mut from = at.map(|n| n as usize);
            from[axis] = (from[axis] * old[axis] + piece) / size[axis];
            &values[(from[2] * old[1] + from[1]) * old[0] + from[0]]
        };
        (0..values[0].len()).map(|channel| mean((0..old[axis]).map(|n| piece(n)[channel]))).collect()
    };
    pixels(size.map(|side| side as u32)).map(average).collect()
}

#[test]
#[ignore = "needs nvddsinfo: tests/run installs it"]
fn textures_hold_every_level() {
    let folder = tempfile::tempdir().unwrap();
    let formats = [
        ("height", Pixel::U8, "R8_UNORM"),
        ("height", Pixel::U16, "R16_UNORM"),
        ("height", Pixel::F16, "R16_SFLOAT"),
        ("height", Pixel::F32, "R32_SFLOAT"),
        ("flow", Pixel::U8, "R8G8_UNORM"),
        ("flow", Pixel::U16, "R16G16_UNORM"),
        ("flow", Pixel::F16, "R16G16_SFLOAT"),
        ("flow", Pixel::F32, "R32G32_SFLOAT"),
        ("normal", Pixel::U8, "R8G8B8A8_UNORM"),
        ("packed", Pixel::U8, "R8G8B8A8_UNORM"),
        ("glass", Pixel::U8, "R8G8B8A8_SRGB"),
        ("color", Pixel::U16, "R16G16B16A16_UNORM"),
        ("glass", Pixel::F16, "R16G16B16A16_SFLOAT"),
        ("normal", Pixel::F32, "R32G32B32A32_SFLOAT"),
    ];
    let views = [
        (View::new(1, 1), true),
        (View::new(21, 6), true),
        (View::new(7, 2).depth(5), true),
        (View::new(1009, 505), false),
    ];
    for ((view, has_mips), (n, (name, pixel, format))) in
        views.iter().flat_map(|view| formats.into_iter().enumerate().map(move |format| (view, format)))
    {
        if !has_mips && n % 10 != 0 {
            continue;
        }
        let plan = map(name, view);
        let (is_color, channels) = (plan.kind() == Kind::Color, plan.channels().next_power_of_two());
        for extension in ["ktx2", "dds"] {
            let (what, path) =
                (format!("{view} {format} {extension}"), folder.path().join("a").with_extension(extension));
            let (got_format, got_size, levels) =
                read_texture(&write(path, &plan, |export| export.pixel(pixel).mips(*has_mips)));
            let [width, height, depth] = plan.size();
            assert_eq!((&*got_format, got_size), (format, [width, height, if plan.is_volume() { depth } else { 0 }]));
            assert_eq!(levels.len() as u32, if *has_mips { width.max(depth).ilog2() + 1 } else { 1 }, "{what}");

            let (mut light, mut size) = (pixels_of(&plan), plan.size().map(|side| side as usize));
            light
                .iter_mut()
                .filter(|_| is_color)
                .flat_map(|pixel| &mut pixel[..3])
                .for_each(|value| *value = linear(*value));
            for level in levels {
                let shown = |(n, &value): (usize, &f64)| match value {
                    _ if !is_color || n == 3 || pixel != Pixel::U8 => value,
                    ..0.003_130_8 => 12.92 * value,
                    _ => 1.055 * value.powf(1.0 / 2.4) - 0.055,
                };
                let want = light.iter().flat_map(|values| {
                    stored(&plan, &values.iter().enumerate().map(shown).collect::<Vec<_>>(), pixel, channels, false)
                });
                assert_near(
                    &decode(&level, pixel),
                    &want.collect::<Vec<_>>(),
                    rounding(pixel),
                    &format!("{what} {size:?}"),
                );
                let weigh = |light: &mut [Vec<f64>], power: i32| {
                    for pixel in light.iter_mut().filter(|pixel| is_color && pixel.len() == 4) {
                        let weight = pixel[3].powi(power);
                        pixel[..3].iter_mut().for_each(|value| *value *= weight);
                    }
                };
                weigh(&mut light, 1);
                (0..3).filter(|_| *has_mips).for_each(|axis| light = halve(&light, &mut size, axis));
                weigh(&mut light, -1);
                for normal in light.iter_mut().filter(|_| plan.kind() == Kind::Normal) {
                    let length = normal.iter().map(|part| part * part).sum::<f64>().sqrt();
                    normal.iter_mut().for_each(|part| *part /= length);
                }
            }
        }
    }
}

/// The levels of a map's KTX2 file.
fn mips(text: &str, view: &View, options: impl FnOnce(Export) -> Export) -> Vec<Vec<u8>> {
    let (folder, plan) = (tempfile::tempdir().unwrap(), Plan::new(recipe(text), view).unwrap());
    read_texture(&write(folder.path().join("a.ktx2"), &plan, |export| options(export.mips(true)))).2
}

#[test]
fn a_transparent_colour_has_no_say_in_a_mip() {
    let text = "maps.color = { node = 'step(0.5, u)', alpha = 'step(0.5, u)' }";
    assert_eq!(mips(text, &View::new(2, 2), |export| export)[1], [255, 255, 255, 128]);
    let text = "maps.color = { node = '#ff8000', alpha = 0 }";
    assert_eq!(mips(text, &View::new(2, 2), |export| export)[1], [255, 128, 0, 0]);
}

/// These take several strips, and the levels are written as their rows are finished.
#[test]
fn the_mips_of_a_large_texture_join_up() {
    for (view, size) in [(View::new(2051, 1027), [2051, 1027, 1]), (View::new(700, 701).depth(5), [700, 701, 5])] {
        let text = "maps.a = '0.5 * v + 0.25 * w + 0.2 * u * u'";
        let (mut want, mut size) = (pixels_of(&Plan::new(recipe(text), &view).unwrap()), size);
        for level in mips(text, &view, |export| export.pixel(Pixel::F32)) {
            assert_near(&decode(&level, Pixel::F32), &want.concat(), 2e-6, &format!("{size:?}"));
            (0..3).for_each(|axis| want = halve(&want, &mut size, axis));
        }
    }
}

#[test]
fn an_alpha_cutoff_keeps_the_coverage_of_every_level() {
    for alpha in ["step(0.58, n)", "smoothstep(0.3, 0.5, n)", "mod(floor(64 * u), 2)"] {
        let text =
            format!("nodes.n = {{ type = 'perlin', frequency = 3 }}\nmaps.a = {{ node = '#4a2', alpha = '{alpha}' }}");
        for (pixel, cutoff) in [(Pixel::U8, 0.5), (Pixel::U8, 0.8), (Pixel::U16, 0.3), (Pixel::F16, 0.5)] {
            let passing = |level: &Vec<u8>| {
                let alphas: Vec<_> = decode(level, pixel).into_iter().skip(3).step_by(4).collect();
                (alphas.iter().filter(|&&alpha| alpha >= cutoff).count() as f64, alphas.len() as f64)
            };
            let levels = mips(&text, &View::new(64, 48), |export| export.pixel(pixel).alpha_cutoff(cutoff));
            let (passed, all) = passing(&levels[0]);
            for (got, count) in levels.iter().map(passing) {
                assert!(
                    (got - count * passed / all).abs() <= 1.0,
                    "{alpha} {pixel}: {got} of {count}, from {passed} of {all}"
                );
            }
            assert_eq!(levels[0], mips(&text, &View::new(64, 48), |export| export.pixel(pixel))[0]);
        }
    }
}

#[test]
fn a_half_float_saturates_a_colour_and_refuses_data() {
    let folder = tempfile::tempdir().unwrap();
    let export = Export::new(folder.path().join("a.ktx2")).pixel(Pixel::F16);
    let write = |kind: &str| {
        let text = format!("maps.a = {{ node = '1e7 * (u - 0.5)', kind = '{kind}', range = [-1e7, 1e7] }}");
        export.write(&mut Renderer::new(Backend::Cpu).unwrap(), &Plan::new(recipe(&text), &View::new(2, 1)).unwrap())
    };
    for kind in ["data", "height"] {
        let message = write(kind).unwrap_err().to_string();
        assert!(
            message.contains("--pixel f32") && message.contains("-2500000,2500000") && !export.path().exists(),
            "{message}"
        );
    }
    write("color").unwrap();
    assert_eq!(
        decode(&read_texture(&export.path()).2[0], Pixel::F16).into_iter().step_by(4).collect::<Vec<_>>(),
        [-65504.0, 65504.0]
    );
}
