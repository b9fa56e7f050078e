//! The command, run as a script would run it.

#[cfg(unix)]
use std::{fs, process::Command};

use noisekiln::{Align, View};
use serde_json::Value;

use crate::files::{read_npy, read_png};
use crate::run::*;
use crate::support::*;

#[test]
fn render_needs_no_driver_and_prints_one_line() {
    let ran = run("render voronoi -o out/voronoi.png").ok();
    assert!(ran.out.is_empty() && ran.err.lines().count() == 1, "{}", ran.err);
    assert!(ran.err.starts_with("out/voronoi.png: 512x512 on cpu in "), "{}", ran.err);
    assert_eq!(read_png(&ran.folder.path().join("out/voronoi.png")).0.size(), (512, 512));
}

#[test]
fn every_option_reaches_the_picture() {
    let flat =
        View::new(40, 30).scale(5.5).origin([-3.0, -4.0]).align(Align::Corner).crop(3, 2, 20, 10).seed(-5).time(-1.5);
    let solid =
        View::new(9, 8).depth(7).scale(20.0).origin([1.0, 2.0, -3.5]).crop(1, 2, 3, 4).crop_slices(2, 5).time(1.0);
    for (line, field, view) in [
        (
            "Worley_Q10 --set OUTPUT=F2 --size 40x30 --scale 5.5 --origin -3,-4 --align CORNER --crop 3,2,20x10 --seed -5 --time -1.5",
            field("worley-q10 output=f2"),
            flat,
        ),
        (
            "voronoi --size 9 --time 2 --set Rotate-Speed=-2 --threads 1",
            field("voronoi rotate_speed=-2"),
            View::new(9, 9).time(2.0),
        ),
        (
            "fbm --set drift=1.5,-2 --size 9x8x7 --scale 20 --origin 1,2,-3.5 --crop 1,2,2,3x4x5 --time 1 --seamless=x,z --loop 3 --band-limit",
            field("fbm drift=1.5,-2"),
            solid.seamless([true, false, true]).looping(3.0).band_limit(true),
        ),
    ] {
        // A view prints as the options that make it.
        for line in [line.to_owned(), format!("{} {view}", field.to_string().replace(' ', " --set "))] {
            let ran = run(&format!("render {line} --output a.npy")).ok();
            assert_eq!(read_npy(&ran.folder.path().join("a.npy")).1, on_cpu(&field, &view).values(), "{line}");
        }
    }
}

#[test]
fn render_reports_clipping_stretching_and_changed_speeds() {
    let ran = run("render fbm --set drift=0.25,0 --size 64 --scale 2.4 --seamless --loop 1 --range 0.45,0.55 --pixel u16 -o a.png").ok();
    assert!(
        ["clipped; --range", "stretched by +20%", "drift along x"].iter().all(|note| ran.err.contains(note)),
        "{}",
        ran.err
    );
}

#[test]
fn a_setting_that_is_changed_or_unused_gets_a_note() {
    for (options, says) in [
        ("perlin --set drift=0,0,1", "not used in 2D"),
        ("perlin --seamless=z", "only a volume"),
        ("perlin --loop 4", "nothing here moves"),
        ("perlin --seamless --set period=5,0", "period along x is 4.000 instead of 5"),
        ("perlin --set output=sum --set contrast=2", "for output=value"),
        ("perlin --green down", "--green has no effect"),
        ("fbm --embed-recipe", "only .png and .exr"),
        ("cobblestone --map occlusion --set speckle.octaves=1", "map `occlusion` does not use `speckle`"),
        ("cobblestone --map height --set tint=#fff", "does not use `tint`"),
        ("cobblestone --map color --range height=0,2", "that map is not being made"),
        ("cobblestone --scale 1", "node `stones`: the field repeats after one cell"),
        ("worley --set variant=2", "for output=cell"),
        ("worley --set smoothness=1", "for output=smooth"),
        ("worley --set hash=classic --set evolve=1", "always take the modern hash"),
    ] {
        let ran = run(&format!("render {options} --size 8 -o a.npy")).ok();
        assert!(
            ran.err.starts_with("note: ") && ran.err.contains(says) && ran.err.lines().count() == 2,
            "{options}: {}",
            ran.err
        );
    }
}

#[test]
fn a_setting_that_one_of_the_maps_uses_gets_no_note() {
    let ran = run("render cobblestone --size 8 --set speckle.octaves=1 --set tint=#777 --green down -o {map}.png").ok();
    assert!(!ran.err.contains("note"), "{}", ran.err);
}

#[test]
fn a_sampled_point_does_not_move_with_the_view() {
    let want = run("sample island --map height --at 2,2").ok().out;
    for options in ["--origin 1,0.5", "--origin -1e9,3", "--crop 8,8,4x4"] {
        assert_eq!(run(&format!("sample island --map height --at 2,2 {options}")).ok().out, want, "{options}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_render_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "render hex --size 100000 --backend reference -o a.png".split(' ');
    let mut child = Command::new(BINARY).args(arguments).current_dir(&folder).spawn().unwrap();
    let in_folder = |file: fs::DirEntry| fs::read_link(file.path()).is_ok_and(|to| to.parent() == Some(folder.path()));
    while !fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten().any(in_folder) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn sample_prints_a_line_of_numbers_for_each_point() {
    assert_eq!(
        run("sample worley-q10 --set hash=classic --seed 42 --at 0.5,0.5 --at -0.5,-0.5").ok().out,
        format!("{}\n{}\n", 453f32 / 1024.0, 593f32 / 1024.0)
    );
    for line in ["sample voronoi --at 1,2", "sample perlin --set output=gradient --at 1,2,-3"] {
        assert_eq!(run(line).ok().out.trim().split(' ').filter(|word| word.parse::<f32>().is_ok()).count(), 3);
    }
}

#[test]
fn bad_input_exits_2_naming_the_cause_and_what_is_allowed() {
    for (line, says) in [
        ("render worly -o a.png", "did you mean `worley`"),
        ("render fbm --set octave=3 -o a.png", "did you mean `octaves`"),
        ("render worley --set output=egde -o a.png", "did you mean `edge`"),
        ("render fbm --octaves 3 -o a.png", "--set octaves=VALUE"),
        ("render fbm --set scale=3 -o a.png", "--scale"),
        ("render cobblestone --set seed=3 -o a.png", "use --seed"),
        ("render cobblestone --range heigth=0,1 -o {map}.png", "did you mean `height`"),
        ("render dissolve --map burn --alpha-cutoff 0.5 -o a.dds", "--mips"),
        ("render dissolve --map burn --alpha-cutoff 1.5 --mips -o a.dds", "alpha-cutoff must be"),
        ("render fbm --seamless x -o a.png", "--seamless=x"),
        ("render fbm --tile -o a.png", "use '--seamless'"),
        ("render fbm --scale 4,8 -o a.png", "one number"),
        ("render worley --set octaves -o a.png", "NAME=VALUE"),
        ("render worley --set octaves=0 -o a.png", "from 1 to 16"),
        ("render worley --set octaves=1e6 -o a.png", "from 1 to 16"),
        ("render worley --set jitter=nan -o a.png", "from 0 to 1"),
        ("render worley --set variant=1.5 -o a.png", "whole number"),
        ("render worley --set output=to_point --set fractal=ridged -o a.png", "fractal=plain"),
        ("render voronoi --set palette_a=1,2 -o a.png", "3 numbers"),
        ("render voronoi --set edge_width=0.0001 -o a.png", "or 0"),
        ("render hex --set vary=maybe -o a.png", "true or false"),
        ("render fbm --set gain=0.5 --set hurst=1 -o a.png", "only one"),
        ("render fbm --set octaves=16 --set lacunarity=4 --origin 1e12,0 -o a.png", "2^62"),
        ("render simplex --set fractal=ridged --set contrast=17 -o a.png", "from 0 to 16"),
        ("render hex --size 4x4x4 -o a.npy", "no 3D form"),
        ("render fbm --size 4x4x4 -o a.png", ".npy"),
        ("render fbm --size 0 -o a.png", "from 1 to 1048576"),
        ("render fbm --size -4 -o a.png", "whole numbers"),
        ("render fbm --size 1048577x1 -o a.png", "from 1 to 1048576"),
        ("render fbm --size 1048576 -o a.png", "2^36"),
        ("render fbm --scale 0 -o a.png", "scale must be"),
        ("render fbm --scale inf -o a.png", "scale must be"),
        ("render fbm --origin 1e13,0 -o a.png", "1e12"),
        ("render fbm --origin nan,0 -o a.png", "origin must be"),
        ("render fbm --origin 5 -o a.png", "X,Y"),
        ("render fbm --time 2e9 -o a.png", "1e9"),
        ("render fbm --loop 0 -o a.png", "loop must be"),
        ("render fbm --seamless=w -o a.png", "x, y and z"),
        ("render fbm --seed 1.5 -o a.png", "whole number"),
        ("render fbm --crop 500,0,13x1 -o a.png", "inside the image"),
        ("render fbm --crop 4294967295,0,2x1 -o a.png", "inside the image"),
        ("render fbm --crop 0,0,0x1 -o a.png", "at least 1"),
        ("render fbm --threads 0 -o a.png", "from 1 to 1024"),
        ("render fbm --backend gpuu -o a.png", "did you mean `gpu`"),
        ("render fbm --backend cpu --adapter any -o a.png", "gpu backend"),
        ("render fbm --range 1,1 -o a.png", "the lower first"),
        ("render fbm --range 0,inf -o a.png", "finite"),
        ("render fbm --pixel f32 -o a.png", ".npy"),
        ("render fbm --pixel u8 -o a.npy", ".png"),
        ("render fbm --backend gpu -o new/a.bmp", "png, exr"),
        ("render fbm -o new/a", "png, exr"),
        ("sample fbm --at 1,2 --at 1e30,0", "a point must be"),
        ("sample fbm --at 1,2 --at 1,2,3", "2 coordinates"),
        ("sample voronoi --at 1,2,3", "no 3D form"),
        ("verify --set octaves=2", "needs a field"),
        ("verify fbm --diff d.jpg", ".png"),
        ("verify fbm --size 100000", "2^28"),
        ("bench fbm --size 100000", "2^30"),
        ("describe perlim", "did you mean `perlin`"),
    ] {
        let ran = run(line);
        assert!(
            ran.code == 2 && ran.err.contains(says) && ran.out.is_empty() && ran.files() == 0,
            "{line}: {}",
            ran.err
        );
    }
}

#[test]
fn the_gpu_backend_never_falls_back() {
    for line in ["render fbm --backend gpu -o a.png", "render fbm --adapter any -o a.png", "verify fbm --backend gpu"] {
        let ran = run(line);
        assert!(ran.code == 1 && ran.err.contains("no GPU adapter") && ran.files() == 0, "{line}: {}", ran.err);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_partway_leaves_the_old_file() {
    for name in noisekiln::Export::EXTENSIONS.iter().map(|extension| format!("a.{extension}")) {
        // A material's textures come before it.
        let (name, failed) = (&name, if name == "a.tres" { "a_fbm.png" } else { &name });
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "old").unwrap();
        let script = format!("trap '' XFSZ; ulimit -f 64; exec \"$0\" render fbm --size 2000 --backend cpu -o {name}");
        let ran = Ran::of(Command::new("sh").args(["-c", &script, BINARY]), folder);
        assert!(ran.code == 1 && ran.err.contains(&format!("cannot write {failed}")), "{}", ran.err);
        assert_eq!((ran.files(), fs::read(ran.folder.path().join(name)).unwrap()), (1, b"old".to_vec()));
    }
}

#[test]
fn verify_says_when_there_was_no_adapter_to_check() {
    let ran = run("verify hex --size 32 --diff d.png").ok();
    assert!(ran.out.contains("tolerance") && ran.out.contains("no GPU adapter was checked"), "{}", ran.out);
    assert_eq!(read_png(&ran.folder.path().join("d.png")).0.size(), (32, 32));

    let report = run("verify worley --size 32 --json").json();
    assert_eq!((&report["passed"], &report["adapter"]), (&Value::Bool(true), &Value::Null));
    let case = &report["cases"][0];
    assert!(
        case["tolerance"] == 1e-5
            && case["max_error"].as_f64() > Some(0.0)
            && case["at"].as_array().unwrap().len() == 2
    );
}

#[test]
fn bench_gives_the_floor() {
    let report = run("bench perlin --size 64 --json").json();
    assert!(
        report["mpx_per_s"].is_f64()
            && report["floor_mpx_per_s"].is_f64()
            && report.get("baseline_mpx_per_s").is_none()
    );
}

#[test]
fn list_describe_and_completions_cover_the_registry() {
    let listed = run("list").ok().out;
    for info in noisekiln::fields() {
        assert!(listed.lines().any(|line| line.trim().starts_with(info.name)));
        let (text, json) =
            (run(&format!("describe {}", info.name)).ok().out, run(&format!("describe {} --json", info.name)).json());
        for (n, param) in info.params.iter().enumerate() {
            assert!(
                text.contains(&format!("{}={}", param.name, param.default_value().unwrap()))
                    && json["parameters"][n]["name"] == param.name
            );
        }
    }
    assert!(run("completions bash").ok().out.contains("--band-limit"));
    assert!(run("adapters").ok().err.contains("no GPU adapter"));
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn an_adapter_is_chosen_by_name() {
    let listed = run_with(&[], "adapters").ok().out;
    let name = listed.split(' ').next().unwrap().to_uppercase();
    let ran = run_with(&[], &format!("render perlin --size 8 --adapter {name} -o a.png")).ok();
    assert!(ran.err.lines().count() == 1 && ran.err.to_uppercase().contains(&name), "{}", ran.err);
    for ran in [
        run_with(&[], "render perlin --adapter absent -o a.png"),
        run_with(&[("WGPU_ADAPTER_NAME", "absent")], "render perlin --backend gpu -o a.png"),
    ] {
        assert!(ran.code == 1 && ran.err.contains("no GPU adapter matches `absent`"), "{}", ran.err);
    }
    let has_hardware = listed.lines().any(|line| !line.contains("software"));
    assert_eq!(run_with(&[], "bench perlin --size 8 --json").json()["backend"] == "gpu", has_hardware);
    assert!(run_with(&[], "bench perlin --size 64 --backend gpu --json").json()["baseline_mpx_per_s"].is_f64());
}

#[test]
fn auto_opens_no_gpu_for_a_small_render() {
    // Only opening a GPU reads this, and refuses it.
    let tripwire = [("NOISEKILN_TILE", "none")];
    assert!(run_with(&tripwire, "render worley -o a.png").ok().err.contains(" on cpu "));
    run_with(&tripwire, "sample worley --at 1,2").ok();
    for large in ["--size 30000", "--size 1024 --set octaves=8 --frames 100", "--backend gpu"] {
        let ran = run_with(&tripwire, &format!("render worley {large} --threads 1 -o a.png"));
        assert!(ran.code == 2 && ran.err.contains("NOISEKILN_TILE must be"), "{large}: {}", ran.err);
    }
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_trial_tile_shape_draws_the_same_field() {
    run_with(&[("NOISEKILN_TILE", "16x8x2")], "verify worley --set octaves=3 --size 70x50 --backend gpu").ok();
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Vulkan and OpenGL adapters: tests/run provides them"]
fn the_suite_passes_on_vulkan_and_opengl() {
    let cases = |api: &str, source: &str| {
        let report = run_with(&[("WGPU_BACKEND", api)], &format!("verify{source} --json")).json();
        assert!(report["adapter"].as_str().unwrap().contains(&format!("[{api}")));
        report["cases"].as_array().unwrap().len()
    };
    assert_eq!(cases("vulkan", ""), 2 * noisekiln::verify_suite().len());
    // OpenGL compiles the same kernels again, so only a soak gives it them all.
    if crate::random::soak() > 1 {
        assert_eq!(cases("gl", ""), 2 * noisekiln::verify_suite().len());
    }
    for source in [" voronoi --size 40", " perlin --size 12x12x3", " marble --size 40 --map color"] {
        assert_eq!(cases("gl", source), 2);
    }
}
