//! Block compression, decoded by OpenImageIO.

use std::fs::File;
use std::path::Path;

use ddsfile::{AlphaMode, D3D10ResourceDimension, D3DFormat, Dds, DxgiFormat, NewD3dParams, NewDxgiParams};
use noisekiln::{Compression, Pixel, Plan, Recipe, View};

use crate::formats::{decode, read_images, read_texture, write};
use crate::run::run;
use crate::support::*;

/// One slice's blocks as a file of its own, which is all that OpenImageIO reads of every format.
fn save_slice(path: &Path, format: DxgiFormat, [width, height]: [u32; 2], blocks: &[u8]) {
    let params = NewDxgiParams {
        height,
        width,
        depth: None,
        format,
        mipmap_levels: None,
        array_layers: None,
        caps2: None,
        is_cubemap: false,
        resource_dimension: D3D10ResourceDimension::Texture2D,
        alpha_mode: AlphaMode::Straight,
    };
    // It knows BC1 only by the legacy header.
    let legacy = NewD3dParams { height, width, depth: None, format: D3DFormat::DXT1, mipmap_levels: None, caps2: None };
    let mut dds = if format == DxgiFormat::BC1_UNorm { Dds::new_d3d(legacy) } else { Dds::new_dxgi(params) }.unwrap();
    dds.data = blocks.into();
    dds.write(&mut File::create(path).unwrap()).unwrap();
}

/// Each map's channels follow one ramp, which every format can come near, and no two corners of a volume are alike.
fn map(name: &str, view: &View) -> Plan {
    let text = "
        nodes.t = { type = 'math', expr = '0.1 + 0.45 * u + 0.25 * v + 0.15 * w' }
        maps.height = 't'
        maps.flow = ['t', '1 - t']
        maps.normal = ['t - 0.5', '0.5 * t', '0.5']
        maps.color = ['t', '0.5 * t', '0.3']
        maps.glass = { node = ['t', '0.5 * t', '0.3'], alpha = '1 - t' }
        maps.packed = ['t', '1 - t', '0.5', '0.5 * t']";
    Plan::of_map(&recipe(text), name, view).unwrap()
}

/// For each level, the rms difference from the texture with no compression, in 255ths.
fn errors(plan: &Plan, compression: Compression, name: &str, mips: bool) -> Vec<f64> {
    let folder = tempfile::tempdir().unwrap();
    let (format, held, pixel) = match &name[..3] {
        "BC1" => (DxgiFormat::BC1_UNorm, 3, Pixel::U8),
        "BC4" => (DxgiFormat::BC4_UNorm, 1, Pixel::U8),
        "BC5" => (DxgiFormat::BC5_UNorm, 2, Pixel::U8),
        "BC6" => (DxgiFormat::BC6H_UF16, 3, Pixel::F16),
        _ => (DxgiFormat::BC7_UNorm, 4, Pixel::U8),
    };
    let texture = |file: &str, compression| {
        read_texture(&write(folder.path().join(file), plan, |export| {
            export.pixel(pixel).compression(compression).mips(mips)
        }))
    };
    let (ktx2, dds, (.., plain)) =
        (texture("a.ktx2", compression), texture("a.dds", compression), texture("b.ktx2", Compression::None));
    assert!(
        ktx2.0.replace("_RGB_", "_") == format!("{name}_BLOCK") && dds.0.replace("UF16", "UFLOAT") == name,
        "{} {}",
        ktx2.0,
        dds.0
    );
    assert!((ktx2.1, &ktx2.2) == (dds.1, &dds.2) && plain.len() == dds.2.len());

    let error = |(n, (blocks, plain)): (usize, (&Vec<u8>, &Vec<u8>))| {
        let [width, height, depth] = plan.size().map(|side| (side >> n).max(1));
        let paths: Vec<_> = (0..depth).map(|z| folder.path().join(format!("{n}-{z}.dds"))).collect();
        for (path, blocks) in paths.iter().zip(blocks.chunks(blocks.len() / depth as usize)) {
            save_slice(path, format, [width, height], blocks);
        }
        let got: Vec<_> = read_images(&paths).into_iter().flat_map(|(_, values)| values).collect();
        let (want, count) = (decode(plain, pixel), (width * height * depth) as usize);
        let pairs = got.chunks(got.len() / count).zip(want.chunks(want.len() / count));
        let squares = pairs
            .flat_map(|(got, want)| got.iter().zip(want).take(plan.channels().min(held)).map(|(a, b)| (a - b).powi(2)));
        255.0 * mean(squares).sqrt()
    };
    dds.2.iter().zip(&plain).enumerate().map(error).collect()
}

#[test]
#[ignore = "needs OpenImageIO: tests/run installs it"]
fn every_level_and_slice_of_any_size_is_near() {
    use Compression::{Bc, Bc1, Bc6h, Bc7};
    for (name, compression, format) in [
        ("height", Bc, "BC4_UNORM"),
        ("flow", Bc, "BC5_UNORM"),
        ("normal", Bc, "BC5_UNORM"),
        ("glass", Bc, "BC7_SRGB"),
        ("packed", Bc7, "BC7_UNORM"),
        ("color", Bc1, "BC1_SRGB"),
        ("height", Bc1, "BC1_UNORM"),
        ("color", Bc6h, "BC6H_UFLOAT"),
    ] {
        for view in [View::new(21, 6), View::new(7, 9).depth(5)] {
            let errors = errors(&map(name, &view), compression, format, true);
            assert!(errors.iter().all(|&error| error < 9.0), "{name} {format}: {errors:?}");
        }
    }
    // Several strips, of which the first level's last block row is short.
    assert!(errors(&map("height", &View::new(2050, 1027)), Bc, "BC4_UNORM", false)[0] < 0.5);
}

/// The manual's table has these figures, and `--nocapture` shows them.
#[test]
#[ignore = "needs OpenImageIO: tests/run installs it"]
fn a_material_loses_no_more_than_the_manual_says() {
    let mut wrong = Vec::new();
    for (map, compression, format) in [
        ("color", Compression::Bc1, "BC1_SRGB"),
        ("roughness", Compression::Bc4, "BC4_UNORM"),
        ("normal", Compression::Bc5, "BC5_UNORM"),
        ("color", Compression::Bc6h, "BC6H_UFLOAT"),
        ("color", Compression::Bc7, "BC7_SRGB"),
    ] {
        let plan = Plan::of_map(&Recipe::open("cobblestone").unwrap(), map, &View::new(512, 512)).unwrap();
        let error = errors(&plan, compression, format, false)[0];
        println!("{compression} of {map}: {error:.2}");
        let manual = include_str!("../../docs/export.md");
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{compression}` |"))).unwrap();
        let stated: f64 = row.rsplit('|').nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
        wrong.extend(((error - stated).abs() >= 0.06).then_some((compression, error)));
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn blocks_that_would_drop_values_are_refused() {
    for (line, says) in [
        ("voronoi --compression bc4 -o a.dds", "bc7"),
        ("cloud-shape --size 4 --compression bc1 -o a.ktx2", "bc7"),
        ("fbm --compression bc4 --pixel u16 -o a.dds", "made from u8"),
        ("fbm --compression bc -o a.png", ".ktx2"),
    ] {
        assert_eq!(run(&format!("render {line}")).refused(says).files(), 0);
    }
    let ran = run("render perlin --set output=sum --size 16 --compression bc6h -o a.dds");
    assert!(ran.code == 1 && ran.err.contains("clipped") && ran.files() == 0, "{}", ran.err);
}
