//! Building in the node editor.

use std::fs;
use std::sync::Arc;

use eframe::egui::{self, Key, Modifiers, Pos2, pos2, vec2};

use super::Window;
use super::files::Dropped;
use crate::preview::state::{Document, Message};
use crate::{Recipe, Value};

impl Window {
    fn empty() -> Self {
        Self::of(Document::empty(), None)
    }

    /// At a share of the way across the graph and down it.
    fn add(&mut self, search: &str, at: [f32; 2]) {
        self.0.hover_at(self.control("graph").rect().lerp_inside(at));
        self.press(Modifiers::NONE, Key::A);
        self.choose(search);
    }

    fn choose(&mut self, search: &str) {
        self.0.event(egui::Event::Text(search.into()));
        self.settle();
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn card(&self, name: &str) -> egui::Rect {
        self.control(&format!("node card {name}")).rect()
    }

    /// A node's port, at full size. Its own outlet has no row.
    fn port(&self, name: &str, is_outlet: bool, row: Option<u8>) -> Pos2 {
        let (card, down) = (self.card(name), row.map_or(11.0, |row| 112.0 + 16.0 * f32::from(row)));
        pos2(if is_outlet { card.right() } else { card.left() }, card.top() + down)
    }

    fn pull(&mut self, from: Pos2, to: Pos2) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        self.0.hover_at(from.lerp(to, 0.5));
        self.0.hover_at(to);
        self.settle();
        self.0.event(egui::Event::PointerButton {
            pos: to,
            button: egui::PointerButton::Primary,
            pressed: false,
            modifiers: Modifiers::NONE,
        });
        self.settle();
    }

    fn key(&self, node: &str, key: &str) -> Option<&Value> {
        self.session().sketch().outline.card(&crate::recipe::editing::Role::Node.named(node))?.get(key)
    }

    fn thumbnails_drawn(&mut self) -> usize {
        let graph = |window: &Self| {
            window.0.state().as_ref().map(|app| (app.graph.thumbnails.is_busy(), app.graph.thumbnails.count))
        };
        self.until(|window| graph(window).is_some_and(|(is_busy, _)| !is_busy));
        graph(self).unwrap().1
    }
}

#[test]
fn wires_are_dragged_from_any_output_refused_with_a_reason_and_pulled_out() {
    let mut window = Window::empty();
    assert!(window.has("open cobblestone"), "an empty graph offers the library");
    window.add("worl", [0.1, 0.2]);
    window.add("ramp", [0.6, 0.2]);
    assert!(window.has("a ramp node needs `input`") && window.session().shown().unwrap().name == "worley");

    let (outputs, input) = (window.port("worley", true, Some(0)), window.port("ramp", false, Some(0)));
    window.pull(outputs, input);
    window.click("to_point");
    assert!(matches!(&window.session().message, Some(Message::Refused(why)) if why.contains("one channel")));
    window.pull(outputs, input);
    window.click("border");
    assert_eq!(window.key("ramp", "input"), Some(&"worley.border".into()));
    assert!(window.text().parse::<Recipe>().is_ok());

    window.pull(window.port("ramp", true, None), window.port("worley", false, Some(0)));
    assert!(matches!(&window.session().message, Some(Message::Refused(why)) if why.contains("loop")));
    window.pull(input, input + vec2(-40.0, 200.0));
    assert_eq!(window.key("ramp", "input"), None);

    window.pull(window.port("worley", true, None), input + vec2(0.0, 400.0));
    window.choose("normal");
    assert_eq!(window.key("normal", "input"), Some(&"worley".into()));
    window.add("hex", [0.99, 0.99]);
    assert_eq!(window.card("hex").width(), window.card("normal").width(), "a new card is wholly in sight");
}

#[test]
fn a_half_built_graph_is_saved_and_opens_again_with_its_places() {
    let (mut window, folder) = (Window::empty(), tempfile::tempdir().unwrap());
    window.add("perlin", [0.1, 0.2]);
    window.add("blend", [0.5, 0.2]);
    let corner = window.card("blend").min;
    window.pull(corner + vec2(40.0, 40.0), corner + vec2(70.0, 340.0));
    let apart = window.card("blend").min - window.card("perlin").min;
    assert_eq!(window.card("blend").min - corner, vec2(30.0, 300.0));
    window.click("Save");
    window.enter("file", folder.path().join("half").to_str().unwrap());

    let window = Window::open(folder.path().join("half.toml"));
    assert!(window.has("a blend node needs") && !window.has("not saved"));
    assert_eq!(window.card("blend").min - window.card("perlin").min, apart);
}

#[test]
fn an_expression_is_completed_and_its_error_keeps_the_last_picture() {
    let mut window = Window::open("marble");
    window.add("math", [0.5, 0.9]);
    window.fill("math.expr", "1 - swirl_");
    window.press(Modifiers::NONE, Key::ArrowDown);
    window.press(Modifiers::NONE, Key::Tab);
    window.0.event(egui::Event::Text(" * smoo".into()));
    window.settle();
    window.click("complete smoothstep(");
    window.choose("0, 1, web)");
    assert_eq!(window.key("math", "expr"), Some(&"1 - swirl_y * smoothstep(0, 1, web)".into()));

    let before = window.session().canvas_plan().read_pixel([9, 9]).unwrap();
    window.enter("math.expr", "wob * 2");
    assert!(window.has("unknown node or knob `wob`") && window.session().is_stale);
    assert_eq!(window.session().canvas_plan().read_pixel([9, 9]).unwrap(), before);
}

#[test]
fn cards_are_renamed_duplicated_pasted_made_maps_and_deleted_and_all_of_it_is_undone() {
    let mut window = Window::open("marble");
    let untouched = window.text().to_owned();
    window.click("node card web");
    assert_eq!(window.session().map().node, "web");
    window.enter("name", "net");
    window.press(Modifiers::COMMAND, Key::D);
    window.click("Make it a map");
    window.click("as map roughness");
    assert_eq!(window.recipe().map("roughness").unwrap().node, "net2");
    window.0.event(egui::Event::Paste("[nodes.more]\r\ntype = 'math'\r\nexpr = 'net + net2'".into()));
    window.settle();
    assert!(window.session().sketch().whole().is_ok() && window.session().command().is_err());
    window.press(Modifiers::NONE, Key::Delete);
    assert_eq!(window.key("more", "type"), None);
    (0..5).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert!(window.text() == untouched && !window.session().document.can_undo());
}

#[test]
fn an_edit_redraws_only_the_thumbnails_after_it() {
    let (folder, text) = (
        tempfile::tempdir().unwrap(),
        "nodes.a.type = 'perlin'\nnodes.b.type = 'worley'\nmaps = { m = 'a + b', n = 'a' }",
    );
    fs::write(folder.path().join("a.toml"), format!("version = 2\n{text}")).unwrap();
    let mut window = Window::open(folder.path().join("a.toml"));
    assert_eq!(window.thumbnails_drawn(), 4);
    window.click("node card b");
    window.enter("b.jitter value", "0.5");
    assert_eq!(window.thumbnails_drawn(), 6);
    let middle = window.card("a").center();
    window.pull(middle, middle + vec2(0.0, -60.0));
    assert!(window.thumbnails_drawn() == 6 && window.text().contains("[layout]"));
}

#[test]
fn a_ramps_stop_drags() {
    let mut window = Window::empty();
    window.add("perlin", [0.1, 0.2]);
    window.pull(window.port("perlin", true, None), window.port("perlin", true, None) + vec2(200.0, 0.0));
    window.choose("ramp");
    let [first, last] = [1, 2].map(|n| window.control(&format!("ramp.stops handle {n}")).rect().center());
    window.pull(first, first.lerp(last, 0.25));
    assert!(window.text().contains(r##"stops = [[0.25, "#000000"], [1, "#ffffff"]]"##), "{}", window.text());
}

#[test]
fn a_dropped_image_becomes_a_node_that_is_found_from_where_the_recipe_is_saved() {
    let (mut window, folder) = (Window::empty(), tempfile::tempdir().unwrap());
    let mask = folder.path().join("my \"mask\".png".replace('"', if cfg!(windows) { "'" } else { "\"" }));
    image::GrayImage::from_pixel(2, 2, [51].into()).save(&mask).unwrap();
    window.0.input_mut().dropped_files.push(Arc::new(Dropped(mask)));
    window.settle();
    window.click("Save");
    window.enter("file", folder.path().join("deeper/a").to_str().unwrap());
    assert!(window.key("my__mask_", "file").unwrap().to_string().starts_with("../my "), "{}", window.text());
    assert_eq!(window.session().canvas_plan().read_pixel([0, 0]).unwrap().1, [0.2]);
}

#[test]
fn a_recipe_node_opens_and_leads_back() {
    let mut window = Window::open("brick-wall");
    window.enter("seed", "9");
    window.click("node card soot");
    window.press(Modifiers::NONE, Key::E);
    assert_eq!(window.session().document.stem(), "dirt");
    window.click("‹ brick-wall");
    assert!(window.session().view().seed == Some(9) && window.session().document.can_undo());
    window.press(Modifiers::NONE, Key::E);
    window.press(Modifiers::COMMAND, Key::Q);
    assert!(window.has("Save your changes to brick-wall?"));
}

#[test]
fn no_two_cards_of_a_bundled_recipe_overlap() {
    for name in Recipe::bundled() {
        let window = Window::open(name);
        let cards = window.session().sketch().outline.cards.iter();
        let rects = Vec::from_iter(
            cards.map(|card| window.control(&format!("{} card {}", card.id.role.word(), card.id.name)).rect()),
        );
        assert!((0..rects.len()).all(|n| rects[..n].iter().all(|other| !other.intersects(rects[n]))), "{name}");
    }
}

#[test]
fn a_flight_moves_the_patch_of_the_world_under_the_camera() {
    let mut window = Window::open("mountains");
    window.click("Lit");
    window.click("Fly");
    let mut session = window.session().clone();
    let mut place = |seconds: f64| {
        session.studio.fly(seconds);
        let shot = session.shot().unwrap();
        let ((cell, frac), width) = (shot.scenery.view.origin.unwrap().to_cell(), shot.scenery.view.scale.unwrap());
        (cell[1] as f64 + frac[1] + (0.5 + shot.pose.flight.unwrap()[1]) * width, shot.pose.flight.unwrap()[1])
    };
    let [(start, _), (near, _), (far, within)] = [0.0, 1.0, 999.0].map(&mut place);
    assert!(near < start && ((far - start) / (near - start) - 1000.0).abs() < 1e-2 && within.abs() <= 0.0625);
}
