//! `--for`: what each engine is given, and what is refused. The engines that can run here are in `platforms/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use noisekiln::{Backend, Compression, Engine, Export, Pixel, Plan, Renderer, View};
use serde_json::{Value, json};

use crate::files::read_png;
use crate::formats::{map, read_texture};
use crate::run::{run, run_among, tool, tree};

/// A file for an engine, which was written whether or not `--for` takes it.
pub struct Case {
    pub path: PathBuf,
    pub plan: Plan,
    pub pixel: Pixel,
    pub compression: Option<Compression>,
    pub levels: usize,
    pub is_refused: bool,
}

/// Each kind of map in each way that these formats can hold it.
pub fn every_file(engine: Engine, folder: &Path, extensions: &[&str]) -> Vec<Case> {
    use Compression::{Bc1, Bc4, Bc5, Bc6h, Bc7};
    let plain = [Pixel::U8, Pixel::U16, Pixel::F16, Pixel::F32].map(|pixel| (pixel, None));
    let blocks =
        [Bc1, Bc4, Bc5, Bc6h, Bc7].map(|blocks| (if blocks == Bc6h { Pixel::F16 } else { Pixel::U8 }, Some(blocks)));
    let (mut cases, mut renderer) = (Vec::new(), Renderer::new(Backend::Cpu).unwrap());
    for name in ["height", "flow", "normal", "glass", "color", "packed"] {
        for (shape, view, mips) in [
            ("flat", View::new(32, 16), false),
            ("mips", View::new(32, 16), true),
            ("odd", View::new(30, 14), true),
            ("deep", View::new(32, 16).depth(4), false),
            ("deepmips", View::new(32, 16).depth(4), true),
        ] {
            let plan = map(name, &view.scale(1.0).align(noisekiln::Align::Center));
            for (extension, &(pixel, compression)) in
                extensions.iter().flat_map(|extension| plain.iter().chain(&blocks).map(move |way| (extension, way)))
            {
                let path = folder
                    .join(format!("{name}-{shape}-{pixel}-{}.{extension}", compression.unwrap_or(Compression::None)));
                let export = compression
                    .into_iter()
                    .fold(Export::new(&path).engine(engine).pixel(pixel).mips(mips), Export::compression);
                let is_refused = export.check(&plan).is_err();
                if export.any_format(is_refused).write(&mut renderer, &plan).is_ok() {
                    let levels = if mips { plan.size()[0].ilog2() as usize + 1 } else { 1 };
                    cases.push(Case { path, plan: plan.clone(), pixel, compression, levels, is_refused });
                }
            }
        }
    }
    cases
}

/// Fails with each file that `--for` takes and the engine does not, or the other way round.
pub fn assert_agrees(cases: &[Case], mut flaw: impl FnMut(usize, &Case) -> Option<String>) {
    let disagreement = |(n, case): (usize, &Case)| match (flaw(n, case), case.is_refused) {
        (Some(flaw), false) => Some(format!("{:?} is written, but: {flaw}", case.path.file_name()?)),
        (None, true) => Some(format!("{:?} is refused, but is read whole", case.path.file_name()?)),
        _ => None,
    };
    let found: Vec<_> = cases.iter().enumerate().filter_map(disagreement).collect();
    assert!(found.is_empty() && cases.iter().any(|case| !case.is_refused), "{}", found.join("\n"));
}

fn read_in_node<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Vec<Value> {
    serde_json::from_str(&tool(
        Command::new("node").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/read.js")).args(paths),
    ))
    .unwrap()
}

#[test]
#[ignore = "needs three.js and nvddsinfo: tests/run installs them"]
fn three_js_reads_just_the_textures_that_are_written_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let cases = every_file(Engine::Three, folder.path(), &["dds", "ktx2", "exr"]);
    let found = read_in_node(cases.iter().map(|case| &case.path));
    let flaw = |n: usize, case: &Case| {
        if found[n] != json!({ "size": case.plan.size(), "levels": case.levels }) {
            return Some(found[n].to_string());
        }
        let is_same = || fs::read(case.path.with_added_extension("bin")).unwrap() == read_texture(&case.path).2[0];
        (case.path.extension().unwrap() != "exr" && !is_same()).then(|| "its bytes differ".into())
    };
    assert_agrees(&cases, flaw);
}

#[test]
#[ignore = "needs the Khronos validator: tests/run installs it"]
fn the_khronos_validator_passes_every_material() {
    let sources =
        ["cobblestone", "cracked-mud", "dissolve", "mountains --seamless=false", "worley", "perlin --normal-map 1"];
    let rans = sources.map(|source| run(&format!("render {source} --size 33x20 -o a.glb")).ok());
    for (source, issues) in sources.iter().zip(read_in_node(rans.each_ref().map(|ran| ran.path("a.glb")).iter())) {
        assert!(issues["numErrors"] == 0 && issues["numWarnings"] == 0, "{source}: {issues}");
    }
}

#[test]
fn a_glb_holds_every_map_and_packs_occlusion_and_roughness() {
    let ran = run("render cobblestone --size 24 -o {map}.png")
        .ok()
        .then("render cobblestone --size 24 --for unreal -o a.glb")
        .ok();
    let glb = ran.read("a.glb");
    let (text, binary) = glb[20..].split_at(u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize);
    let gltf: Value = serde_json::from_slice(text).unwrap();
    let levels = |name: &str| read_png(&ran.path(name)).1;
    let texture = |index: &Value| {
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let view = &gltf["bufferViews"]
            [number(&gltf["images"][number(&gltf["textures"][number(index)]["source"])]["bufferView"])];
        fs::write(ran.path("inner.png"), &binary[8 + number(&view["byteOffset"])..][..number(&view["byteLength"])])
            .unwrap();
        levels("inner.png")
    };
    let (material, metal) = (&gltf["materials"][0], &gltf["materials"][0]["pbrMetallicRoughness"]);
    assert_eq!(texture(&metal["baseColorTexture"]["index"]), levels("color.png"));
    assert_eq!(texture(&material["normalTexture"]["index"]), levels("normal.png"));
    assert_eq!(texture(&material["extras"]["textures"]["height"]), levels("height.png"));
    assert_eq!(material["occlusionTexture"], metal["metallicRoughnessTexture"]);
    let want =
        levels("occlusion.png").into_iter().zip(levels("roughness.png")).flat_map(|(red, green)| [red, green, 0]);
    assert_eq!(texture(&material["occlusionTexture"]["index"]), want.collect::<Vec<_>>());
}

#[test]
fn a_file_that_the_user_did_not_name_replaces_only_its_own_kind() {
    for (line, companion) in [
        ("cobblestone --size 8 -o a.tres", "a_color.png"),
        ("fbm --size 8 --for unreal -o a.raw", "a.json"),
        ("fbm --size 8x15 --for unreal -o a.r16", "a.json"),
        ("cloud-shape --size 4x4x4 --sheet 2x2 --for godot -o a.png", "a.png.import"),
    ] {
        let (line, mine) = (format!("render {line}"), [(companion, "{ \"mine\": 1 }")]);
        let ran = run(&line).ok();
        let first = tree(ran.folder.path());
        assert!(
            first.contains_key(Path::new(companion)) && first == tree(ran.then(&line).ok().folder.path()),
            "{line}"
        );
        let ran = run_among(&mine, &line).refused("already exists");
        assert_eq!((ran.files(), ran.read(companion)), (1, mine[0].1.into()));
    }
    let ran = run("render fbm --size 8x15 --for unreal -o a.raw").ok();
    assert_eq!(
        serde_json::from_slice::<Value>(&ran.read("a.json")).unwrap(),
        json!({ "width": 8, "height": 15, "bpp": 16 })
    );
}

#[test]
fn what_is_left_from_an_earlier_render_neither_misleads_an_engine_nor_is_lost() {
    let ran = run("render fbm --size 8x15 --for unreal -o a.r16")
        .ok()
        .then("render fbm --size 15 --for unreal -o a.r16")
        .ok();
    assert_eq!(serde_json::from_slice::<Value>(&ran.read("a.json")).unwrap()["width"], 15);
    let ran = ran.then("render cloud-shape --size 4x4x4 --sheet 2x2 --for godot -o a.png").ok();
    let ran = ran.then("render marble --size 4 --for godot -o a.png").refused("Texture2D");

    let ran = ran.then("render marble --size 8 -o m.tres").ok();
    let (mut edited, own) = (ran.read("m_color.png"), ran.read("m_color.png"));
    assert_eq!(read_png(&ran.path("m_color.png")).1.len(), 8 * 8 * 3);
    edited[60] ^= 1;
    let ran = [edited, ran.read("m_veins.png")].into_iter().fold(ran, |ran, bytes| {
        fs::write(ran.path("m_color.png"), bytes).unwrap();
        ran.then("render marble --size 8 -o m.tres").refused("m_color.png")
    });
    // The material's own text changes with its textures, so that a batch notices.
    fs::write(ran.path("m_color.png"), own).unwrap();
    let before = ran.read("m.tres");
    assert_ne!(ran.then("render marble --size 8 --seed 1 -o m.tres").ok().read("m.tres"), before);

    let jobs =
        ["n.tres", "n_perlin.png"].map(|name| format!("[[job]]\nsource = 'perlin'\noutput = '{name}'\n")).concat();
    run_among(&[("b.toml", &format!("version = 2\n{jobs}"))], "batch b.toml").refused("n_perlin.png");
}

#[test]
fn a_material_clips_no_map() {
    for (maps, options) in [
        ("color = '#fff', height = '5 * u'", ""),
        ("roughness = '5 * u'", ""),
        ("height = '5 * u'", " --colormap fire"),
    ] {
        for name in ["a.glb", "a.tres"] {
            let own = format!("version = 2\nmaps = {{ {maps} }}");
            let ran = run_among(&[("own.toml", &own)], &format!("render own.toml --size 8 -o {name}{options}"));
            assert!(ran.code == 1 && ran.err.contains("range") && ran.files() == 1, "{maps} {name}: {}", ran.err);
        }
    }
}

#[test]
fn a_batch_makes_materials_and_notices_a_missing_texture() {
    let batch = "version = 2\n[[job]]\nsource = 'marble'\nsize = 8\nseeds = [1, 2]\noutput = 'm{seed}.tres'";
    let ran = run_among(&[("b.toml", batch)], "batch b.toml").ok();
    assert!(String::from_utf8(ran.read("m2.tres")).unwrap().contains("path=\"m2_color.png\""));
    assert_ne!(ran.read("m1_color.png"), ran.read("m2_color.png"));
    fs::remove_file(ran.path("m2_roughness.png")).unwrap();
    assert!(ran.then("batch b.toml").ok().err.contains("1 written, 1 up to date"));
}

#[test]
fn a_stored_batch_keeps_a_format_that_its_engine_does_not_read() {
    let batch =
        |version| format!("version = {version}\n[[job]]\nsource = 'fbm'\nsize = 8\nfor = 'unity'\noutput = 'a.npy'");
    assert!(run_among(&[("b.toml", &batch(1))], "batch b.toml").ok().path("a.npy").exists());
    run_among(&[("b.toml", &batch(2))], "batch b.toml").refused(".raw");
}

#[test]
fn what_an_engine_would_not_read_is_refused_naming_what_it_would() {
    for (line, says) in [
        ("mountains --map height --for godot -o a.png", ".exr"),
        ("cloud-shape --for godot -o a.ktx2", "--sheet"),
        ("cloud-shape --size 4x4x3 --sheet 2x2 --for godot -o a.png", "spare cells"),
        ("cloud-shape -o a.glb", "is flat"),
        ("fbm --for unity -o a.r16", ".raw"),
        ("fbm --for unreal -o a.ktx2", ".png"),
        ("fbm --for unreal --split 2x2 -o a_{x}_{y}.png", "_x{x}_y{y}.png"),
        ("caustics --for unity --frames 4 -o a.gif", "--sheet"),
        ("marble --for unity -o a.tres", ".glb"),
        ("marble --map veins -o a.glb", "--map"),
        ("marble --mips -o a.glb", "--mips"),
    ] {
        assert_eq!(run(&format!("render {line}")).refused(says).files(), 0, "{line}");
    }
}

#[test]
fn a_terrain_comes_with_its_scale_and_unreals_size_is_that_of_the_whole() {
    let notes = |engine, name: &str, side, tiles| {
        let plan =
            Plan::of_map(&noisekiln::Recipe::open("mountains").unwrap(), "height", &View::new(side, side)).unwrap();
        Export::new(name).engine(engine).split(tiles, tiles).notes(&plan).unwrap().join("\n")
    };
    let unreal = |side, tiles| notes(Engine::Unreal, "a_x{x}_y{y}.png", side, tiles);
    assert!(unreal(2018, 2).contains("try --size 1954 or 2080"), "{}", unreal(2018, 2));
    assert!([unreal(1954, 2), unreal(511, 1), unreal(1009, 1)].iter().all(|notes| !notes.contains("try")));
    // 0.6 cells of the 5 across, which are 1000 pixels from the first corner to the last.
    assert!(unreal(1001, 1).contains("Z scale of 23.44"));
    assert!(notes(Engine::Unity, "a.raw", 1001, 1).contains("height of 120"));
    assert!(notes(Engine::Godot, "a.exr", 1001, 1).contains("import scale of 120"));
    assert!(notes(Engine::Godot, "a.r16", 1001, 1).contains("range of 0 to 120"));
}
