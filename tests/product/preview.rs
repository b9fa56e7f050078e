//! The real window, under Xvfb, worked with xdotool. Its controls are tested in `src/preview/tests`.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::display::Display;
use crate::files::read_png;
use crate::run::{BINARY, NO_ADAPTER, Ran, Running, tool};

/// The window's own size, so it fills the screen.
const SCREEN: [usize; 2] = [1280, 720];
const RECIPE: &str = "version = 2\n[nodes.cells]\ntype = \"worley\"\n\
    [nodes.paint]\ntype = \"ramp\"\ninput = \"cells\"\ncolormap = \"viridis\"\n";

type Picture = Vec<[u8; 3]>;

struct Window {
    process: Running,
    display: Display,
    folder: TempDir,
}

/// The bound is only so that a hang fails the test.
fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let attempt = |_| {
        std::thread::sleep(Duration::from_millis(100));
        attempt()
    };
    (0..1500).find_map(attempt).unwrap_or_else(|| panic!("never saw {what}"))
}

/// Whether the first rows of two pictures are within one level of each other.
fn agree(a: &Picture, b: &Picture, rows: usize) -> bool {
    a[..rows * SCREEN[0]].as_flattened().iter().zip(b.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 1)
}

impl Window {
    /// With its panels hidden, so that the canvas is the whole screen.
    fn open(arguments: &[&str]) -> Self {
        let (display, folder) = (Display::new(SCREEN), tempfile::tempdir().unwrap());
        fs::write(folder.path().join("it's mine.toml"), RECIPE).unwrap();
        let mut command = display.showing(Command::new(BINARY));
        command.args(["preview", "--log-frames"]).args(arguments).current_dir(&folder);
        let process = Running::start(command.stdout(File::create(folder.path().join("frames")).unwrap()));
        let mut window = Self { process, display, folder };
        until("a whole picture", || window.last_frame().contains("done").then_some(()));
        window.xdotool("search --onlyvisible --name noisekiln windowfocus --sync key f");
        window
    }

    fn xdotool(&self, line: &str) {
        tool(self.display.showing(Command::new("xdotool")).args(line.split(' ')));
    }

    fn last_frame(&mut self) -> String {
        assert!(self.process.is_running());
        fs::read_to_string(self.folder.path().join("frames")).unwrap().lines().last().unwrap_or_default().into()
    }

    /// What Ctrl+C copies, once that has this text in it.
    fn command(&self, with: &str) -> String {
        until(&format!("a command with {with}"), || {
            self.xdotool("key ctrl+c");
            let pasted = self.display.showing(Command::new("xclip")).args(["-o", "-selection", "clipboard"]).output();
            String::from_utf8(pasted.unwrap().stdout).ok().filter(|command| command.contains(with))
        })
    }

    /// What a shell makes of the command.
    fn rendered(&self, command: &str) -> Picture {
        let (line, _) = command.strip_prefix("noisekiln").unwrap().rsplit_once(" -o ").unwrap();
        let script = format!("\"$0\"{line} --backend cpu --pixel u8 -o shown.png");
        tool(Command::new("sh").args(["-c", &script, BINARY]).current_dir(&self.folder));
        let (info, levels) = read_png(&self.folder.path().join("shown.png"));
        assert_eq!([info.width, info.height].map(|side| side as usize), SCREEN, "{command}");
        let channels = levels.len() / (SCREEN[0] * SCREEN[1]);
        levels.chunks(channels).map(|pixel| [0, 1, 2].map(|channel| pixel[channel % channels] as u8)).collect()
    }

    /// Waits until the screen is what the copied command renders.
    fn shows_its_command(&self, with: &str) -> Picture {
        let command = self.command(with);
        let want = self.rendered(&command);
        until(&format!("the pixels of {command}"), || agree(&self.display.screen(), &want, SCREEN[1]).then_some(()));
        want
    }

    /// As editors that save through a rename do.
    fn rewrite(&self, text: &str) {
        fs::write(self.folder.path().join("new"), text).unwrap();
        fs::rename(self.folder.path().join("new"), self.folder.path().join("it's mine.toml")).unwrap();
    }
}

#[test]
#[ignore = "needs a GPU adapter and Xvfb: tests/run provides them"]
fn the_canvas_follows_a_pan_a_seed_and_the_file_and_outlives_a_broken_one() {
    let mut window = Window::open(&["it's mine.toml", "--origin", "1000000000,-1000000000"]);
    let first = window.shows_its_command("--size 1280x720");

    // A cell is 160 pixels.
    window.xdotool("mousemove 600 400 sleep 0.3 mousedown 1 sleep 0.3 mousemove 520 360 sleep 0.3 mouseup 1");
    let panned = window.shows_its_command("--origin 1000000000.5,-999999999.75");
    assert!((0..680).all(|y| panned[y * 1280..][..1200] == first[(y + 40) * 1280 + 80..][..1200]));

    window.xdotool("key s");
    let shuffled = window.shows_its_command("--seed");
    assert!(!agree(&shuffled, &panned, 1));

    window.rewrite(&RECIPE.replace("viridis", "fire"));
    let rewritten = window.shows_its_command("--seed");
    assert!(!agree(&rewritten, &shuffled, 1));

    window.rewrite(&RECIPE.replace("\"cells\"", "\"sells\""));
    let with_error = until("the error", || Some(window.display.screen()).filter(|now| !agree(now, &rewritten, 720)));
    assert!(agree(&with_error, &rewritten, 500), "the last good picture stays");

    window.rewrite(RECIPE);
    until("the mended file", || agree(&window.display.screen(), &shuffled, SCREEN[1]).then_some(()));

    // A window that never stopped drawing would log ten frames in this time, however busy the machine.
    until("an end to the frames", || {
        let before = window.last_frame();
        std::thread::sleep(Duration::from_secs(2));
        (window.last_frame() == before).then_some(())
    });

    for size in ["900 500", "1280 720"] {
        window.xdotool(&format!("search --onlyvisible --name noisekiln windowsize --sync {size}"));
        let frame = format!("done {}", size.replace(' ', "x"));
        until(&frame, || window.last_frame().contains(&frame).then_some(()));
    }
    window.xdotool("search --onlyvisible --name noisekiln windowunmap --sync windowmap --sync");
    until("the picture again", || agree(&window.display.screen(), &shuffled, SCREEN[1]).then_some(()));
}

#[test]
#[ignore = "needs a GPU adapter and Xvfb: tests/run provides them"]
fn the_canvas_is_what_render_writes_for_greys_colour_maps_and_normals() {
    let mut window = Window::open(&["fbm", "--set", "octaves=3", "--range", "0.2,0.9"]);
    window.shows_its_command("--size 1280x720");
    window.xdotool("key g");
    window.shows_its_command("--colormap");
    window.xdotool("key ctrl+q");
    until("the window close", || (!window.process.is_running()).then_some(()));
    assert!(window.process.0.wait().unwrap().success());

    Window::open(&["perlin", "--normal-map", "1", "--green", "down"]).shows_its_command("--size 1280x720");
}

#[test]
#[ignore = "needs Xvfb: tests/run provides it"]
fn with_no_display_or_no_adapter_it_points_to_render() {
    let display = Display::new([64, 64]);
    let (mut blind, mut bare) = (Command::new(BINARY), display.showing(Command::new(BINARY)));
    for command in [blind.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), bare.envs(NO_ADAPTER)] {
        let ran = Ran::of(command.arg("preview"), tempfile::tempdir().unwrap());
        assert!(ran.code == 1 && ran.err.contains("`noisekiln render`"), "{}: {}", ran.code, ran.err);
    }
}
