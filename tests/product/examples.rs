//! The examples, run as their headers say, and what each set of features makes a user build.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use noisekiln::{Backend, Plan, Recipe, Renderer, View};
use serde_json::Value;

use crate::display::Display;
use crate::files::read_png;
use crate::run::{Running, tool};

fn cargo(line: &str) -> String {
    tool(Command::new(env!("CARGO")).args(line.split(' ')).arg("--locked").current_dir(env!("CARGO_MANIFEST_DIR")))
}

/// A whole `cargo test` has built it already, but one of this target alone has not.
fn example(name: &str) -> Command {
    let messages = cargo(&format!("build --workspace --message-format json --example {name}"));
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    Command::new(messages.find_map(|message| message["executable"].as_str().map(str::to_owned)).unwrap())
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn fill_texture_saves_the_reference() {
    let folder = tempfile::tempdir().unwrap();
    tool(example("fill_texture").current_dir(&folder));
    let (info, levels) = read_png(&folder.path().join("marble.png"));
    assert_eq!(info.size(), (256, 256));

    let plan = Plan::new(Recipe::open("marble").unwrap(), &View::new(256, 256).seed(7)).unwrap();
    let reference = Renderer::new(Backend::Reference).unwrap().render(&plan).unwrap();
    for (got, want) in levels.chunks(4).zip(reference.values().chunks(plan.channels())) {
        // Direct3D lets rounding to 8 bits be off by 0.6 of a level.
        let is_near = |(&got, want): (&u16, &f32)| (f32::from(got) - 255.0 * want).abs() <= 0.6;
        assert!(got.iter().zip(want).all(is_near) && got[3] == 255, "{got:?}, not {want:?}");
    }
}

/// The size of the terrain's window, which then fills the screen.
const SCREEN: [usize; 2] = [960, 540];

#[test]
#[ignore = "needs a GPU adapter and Xvfb: tests/run provides them"]
fn terrain_makes_chunks_as_it_flies_and_compiles_nothing_for_them() {
    // That is one cell and a bit, so the 13 by 13 chunks gain a column.
    let summary = tool(Display::new(SCREEN).showing(example("terrain")).arg("12"));
    let numbers: Vec<f64> = summary.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let [frames, chunks, pipelines, x, y] = numbers[..] else { panic!("{summary}") };
    assert!(frames == 12.0 && (182.0..=195.0).contains(&chunks), "{summary}");
    assert_eq!(pipelines, 3.0, "one for each map");
    assert!((1.0..1.3).contains(&(x - 1e9)) && (y + 1e9).abs() < 1.0, "{summary}");
}

#[test]
#[ignore = "needs a GPU adapter and Xvfb: tests/run provides them"]
fn terrain_shows_ground_moving_under_a_sky() {
    let display = Display::new(SCREEN);
    let mut terrain = Running::start(&mut display.showing(example("terrain")));
    let mut pictures = Vec::new();
    // The bound is only so that a hang fails the test.
    for _ in 0..3000 {
        assert!(terrain.is_running());
        let screen = display.screen();
        if !screen.contains(&[0; 3]) && pictures.last() != Some(&screen) {
            pictures.push(screen);
        }
        if pictures.len() == 3 {
            break;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    assert_eq!(pictures.len(), 3, "different pictures");

    // The sky is a smooth gradient, and so is the lake that an unfilled texture would make of the land.
    let edges = |pixels: &[[u8; 3]]| {
        let pairs = pixels.chunks(SCREEN[0]).flat_map(|row| row.windows(2));
        pairs.filter(|pair| pair[0][1].abs_diff(pair[1][1]) > 3).count() as f64 / pixels.len() as f64
    };
    for picture in &pictures {
        let (top, bottom) = (&picture[..10 * SCREEN[0]], &picture[picture.len() / 2..]);
        assert!(edges(top) == 0.0 && top.iter().all(|&[red, _, blue]| red <= blue && blue > 128), "sky at the top");
        assert!(edges(bottom) > 0.05, "rough ground below: {}", edges(bottom));
    }
}

/// The crates that a user of these features builds.
fn dependencies(features: &str) -> BTreeSet<String> {
    let tree = cargo(&format!("tree --edges normal --prefix none --no-default-features --features={features}"));
    tree.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn features_bring_only_their_own_dependencies() {
    const GPU: &[&str] = &["wgpu", "naga"];
    const WINDOW: &[&str] = &["winit", "eframe", "egui", "rfd", "notify"];
    const IMAGE: &[&str] = &["png", "image", "exr", "tiff", "ktx2"];
    const COMMAND: &[&str] = &["clap", "indicatif"];
    let families = [("GPU", GPU), ("window", WINDOW), ("image", IMAGE), ("command", COMMAND)];
    for (features, expected) in
        [("", &[][..]), ("gpu", &["GPU"]), ("export", &["image"]), ("default", &["GPU", "window", "image", "command"])]
    {
        let crates = dependencies(features);
        let has = |stems: &[&str]| crates.iter().any(|name| stems.contains(&name.split(['-', '_']).next().unwrap()));
        let found: Vec<_> = families.iter().filter(|(_, stems)| has(stems)).map(|(family, _)| *family).collect();
        assert_eq!(found, expected, "with features `{features}`: {crates:?}");
    }
}
