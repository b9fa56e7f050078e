//! Saving, reloading, opening and exporting.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Key, Modifiers};
use tempfile::TempDir;

use super::Window;
use crate::Export;
use crate::preview::state::{Document, Message};

const RECIPE: &str =
    "# My stone\r\nversion = 2\r\n\r\n[nodes.cells]\r\njitter = 0.5 # not too wild\r\ntype = \"worley\"\r\n";

fn on_a_file() -> (Window, PathBuf, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stone.toml");
    fs::write(&path, RECIPE).unwrap();
    (Window::open(&path), path, folder)
}

#[test]
fn saving_changes_only_what_was_changed() {
    let (mut window, path, _folder) = on_a_file();
    window.enter("cells.jitter value", "0.75");
    window.click("Save");
    assert_eq!(fs::read_to_string(path).unwrap(), RECIPE.replace("0.5", "0.75"));
    assert!(!window.has("not saved"));
}

#[test]
fn a_newer_edit_is_overwritten_only_on_request() {
    let (mut window, path, _folder) = on_a_file();
    window.enter("cells.jitter value", "0.75");
    // It is broken, so the window cannot take it in.
    fs::write(&path, "half an edit").unwrap();
    window.until(|window| window.has("The file has an error"));
    window.click("Save");
    assert!(window.has("The file has a newer edit"));
    window.click("Cancel");
    assert_eq!(fs::read_to_string(&path).unwrap(), "half an edit");
    window.click("Save");
    window.click("Overwrite");
    assert_eq!(fs::read_to_string(&path).unwrap(), RECIPE.replace("0.5", "0.75"));
}

#[test]
fn a_reload_keeps_the_changes_that_it_does_not_touch() {
    let (mut window, path, _folder) = on_a_file();
    window.enter("cells.octaves value", "2");
    fs::write(&path, RECIPE.replace("0.5", "0.25")).unwrap();
    window.until(|window| window.recipe().get("cells", "jitter") == Some(&0.25.into()));
    assert_eq!(window.recipe().get("cells", "octaves"), Some(&2.into()));
}

#[test]
fn leaving_asks_first_and_can_save_under_a_new_name() {
    let (mut window, folder) = (Window::open("marble"), tempfile::tempdir().unwrap());
    window.enter("seed", "9");
    window.press(Modifiers::COMMAND, Key::Q);
    assert!(window.has("Save your changes to marble?"));
    window.click("Cancel");
    window.click("Library");
    window.click("open wood");
    window.click("Save changes");
    window.enter("file", folder.path().join("mine").to_str().unwrap());
    assert_eq!(crate::Recipe::load(folder.path().join("mine.toml")).unwrap().view().seed, Some(9));
    assert_eq!(window.session().document.stem(), "wood");
}

#[derive(Debug)]
pub struct Dropped(pub PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn export(window: &mut Window, path: &Path, size: &str) {
    window.click("Export…");
    window.fill("export size", size);
    window.fill("file", path.to_str().unwrap());
    window.click("Export");
}

#[test]
fn every_map_is_exported_and_a_dropped_one_opens() {
    let (mut window, folder) = (Window::open("cobblestone"), tempfile::tempdir().unwrap());
    window.enter("seed", "9");
    export(&mut window, &folder.path().join("{map}.png"), "24");
    window.until(|window| window.has("Exported"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), window.recipe().maps().len());

    let mut window = Window::open("worley");
    window.0.input_mut().dropped_files.push(Arc::new(Dropped(folder.path().join("normal.png"))));
    window.settle();
    let (session, view) = (window.session(), window.session().view());
    assert_eq!((&*session.map().name, view.seed, view.size), ("normal", Some(9), Some([24; 2])));
}

#[test]
fn discarding_changes_does_not_stop_an_export_unasked() {
    let (mut window, folder) = (Window::open("cobblestone"), tempfile::tempdir().unwrap());
    window.enter("seed", "9");
    export(&mut window, &folder.path().join("huge.png"), "60000");
    window.press(Modifiers::COMMAND, Key::Q);
    window.click("Discard");
    assert!(window.has("when the export is finished"));
    window.click("Stop it and close");
    assert!(!window.has("Cancel export") && fs::read_dir(&folder).unwrap().count() == 0);
}

#[test]
fn the_dialog_warns_of_tiles_that_exist() {
    let (mut window, folder) = (Window::open("worley"), tempfile::tempdir().unwrap());
    window.0.state_mut().as_mut().unwrap().export = Export::default().split(2, 1);
    fs::write(folder.path().join("1.png"), "mine").unwrap();
    window.click("Export…");
    window.enter("file", folder.path().join("{x}.png").to_str().unwrap());
    assert!(window.has("This replaces a file that exists"));
    assert_eq!(fs::read(folder.path().join("1.png")).unwrap(), b"mine");
}

#[test]
fn a_cancelled_export_leaves_nothing() {
    let (mut window, folder) = (Window::open("cobblestone"), tempfile::tempdir().unwrap());
    export(&mut window, &folder.path().join("huge.png"), "60000");
    window.click("Cancel export");
    window.until(|window| window.session().message == Some(Message::Done("Export cancelled".into())));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn an_inner_recipes_file_is_watched_too() {
    let folder = tempfile::tempdir().unwrap();
    let (outer, inner) = (folder.path().join("outer.toml"), folder.path().join("parts/inner.toml"));
    fs::create_dir(folder.path().join("parts")).unwrap();
    fs::write(&inner, "version = 2\nmaps.m = '0.25'").unwrap();
    fs::write(&outer, "version = 2\nnodes.n = { type = 'recipe', source = 'parts/inner.toml' }").unwrap();
    let (mut window, shown) =
        (Window::open(&outer), |window: &Window| window.session().canvas_plan().read_pixel([0, 0]).unwrap().1);
    window.enter("n.seed value", "3");
    assert_eq!(shown(&window), [0.25]);
    fs::write(&inner, "version = 2\nmaps.m = 'typo'").unwrap();
    window.until(|window| window.has("typo"));
    fs::write(&inner, "version = 2\nmaps.m = '0.75'").unwrap();
    window.until(|window| shown(window) == [0.75]);
    assert_eq!(window.recipe().get("n", "seed"), Some(&3.into()));
}

#[test]
fn an_image_is_watched_too() {
    let folder = tempfile::tempdir().unwrap();
    let (recipe, mask) = (folder.path().join("a.toml"), folder.path().join("mask.png"));
    let paint = |side: u32, level: u8| image::GrayImage::from_pixel(side, side, [level].into()).save(&mask).unwrap();
    paint(1, 0);
    fs::write(&recipe, "version = 2\nnodes.n = { type = 'image', file = 'mask.png' }").unwrap();
    let (mut window, shown) =
        (Window::open(&recipe), |window: &Window| window.session().canvas_plan().read_pixel([0, 0]).unwrap().1);
    assert_eq!(shown(&window), [0.0]);
    paint(40, 255);
    window.until(|window| shown(window) == [1.0]);
}

#[test]
fn the_dialog_writes_tiles_frames_and_cube_faces() {
    let written = |clicks: &[&str]| {
        let (mut window, folder) = (Window::open("caustics"), tempfile::tempdir().unwrap());
        window.click("Export…");
        window.fill("export size", "16");
        window.fill("file", folder.path().join("a.png").to_str().unwrap());
        clicks.iter().chain(&["Export"]).for_each(|name| window.click(name));
        window.until(|window| window.has("Exported"));
        let mut names = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()));
        names.sort();
        (
            names.len(),
            names[0].to_str().unwrap().to_owned(),
            image::image_dimensions(folder.path().join(&names[0])).unwrap(),
        )
    };
    assert_eq!(written(&["use tiles", "compression", "small"]), (4, "a_0_0.png".into(), (8, 8)));
    assert_eq!(written(&["use frames", "a sheet"]), (1, "a.png".into(), (64, 64)));
    assert_eq!(written(&["use frames", "a file each"]).0, 16);
    assert_eq!(written(&["projection", "cubemap"]), (6, "a_nx.png".into(), (16, 16)));
}

#[test]
fn a_saved_colour_map_renders_as_it_was_shown() {
    let (mut window, path, _folder) = on_a_file();
    window.press(Modifiers::NONE, Key::G);
    let shown = window.session().request(window.session().view().size(8, 8)).unwrap().0.plan().unwrap();
    window.click("Save");
    let saved = crate::Plan::new(crate::Recipe::load(path).unwrap(), &crate::View::new(8, 8)).unwrap();
    let [shown, saved] =
        [shown, saved].map(|plan| crate::Renderer::new(crate::Backend::Cpu).unwrap().render(&plan).unwrap());
    assert!(shown == saved && saved.channels() == 3);
}

#[test]
fn unsaved_work_is_offered_after_a_crash_but_not_while_its_window_runs_nor_after_it_is_discarded() {
    let (_, path, folder) = on_a_file();
    let kept = &folder.path().join("kept");
    let start = || Window::of(Document::empty(), Some(kept));
    let mut first = Window::of(Document::open(&path).unwrap(), Some(kept));
    first.enter("cells.octaves value", "3");
    first.until(|_| fs::read_dir(kept).is_ok_and(|files| files.count() == 2));
    assert!(!start().has("Recover"));
    drop(first);

    fs::write(&path, RECIPE.replace("0.5", "0.25")).unwrap();
    let mut second = start();
    assert!(second.has("Recover your unsaved work on stone?"));
    second.click("Recover");
    assert_eq!(
        ["octaves", "jitter"].map(|key| second.recipe().get("cells", key)),
        [Some(&3.into()), Some(&0.25.into())]
    );
    second.press(Modifiers::COMMAND, Key::Q);
    second.click("Discard");
    drop(second);
    assert_eq!(fs::read_dir(kept).unwrap().count(), 0);
}

#[test]
fn saving_takes_what_is_still_being_typed() {
    let (mut window, path, _folder) = on_a_file();
    window.fill("seed", "9");
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(crate::Recipe::load(path).unwrap().view().seed, Some(9));
}

#[test]
fn a_knob_slides_in_short_steps_from_a_bound_above_its_saved_value() {
    let (mut window, path, _folder) = on_a_file();
    fs::write(&path, format!("{RECIPE}[params]\r\nk = 0.5\r\n")).unwrap();
    window.until(|window| window.has("knob card k"));
    window.click("knob card k");
    [("k.default", "10"), ("k.min", "5"), ("k.step", "0.1")]
        .into_iter()
        .for_each(|(key, text)| window.enter(key, text));
    window.drag(window.control("k").rect(), &[0.1, 0.2, 0.3, 0.4, 0.5], |window| {
        assert!(window.recipe().knobs()[0].value.to_string().len() <= 3, "{}", window.text());
    });
    assert!(!window.text().contains("default = 10"));
}
