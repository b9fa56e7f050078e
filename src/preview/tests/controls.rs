//! Tuning, looking, and undo.

use eframe::egui::{self, Key, Modifiers, Role};
use egui_kittest::kittest::{NodeT, Queryable};

use super::Window;
use crate::preview::canvas::kernels::key;
use crate::preview::state::Message;
use crate::preview::ui::KEYS;

#[test]
fn a_drag_is_one_step_of_undo_and_so_is_a_reset() {
    let mut window = Window::open("worley");
    let untouched = window.command();
    window.drag(window.control("worley.jitter").rect(), &[0.9, 0.6, 0.3], |_| {});
    let dragged = window.command();
    assert!(dragged.contains("--set jitter=0."), "{dragged}");
    assert!(window.has("not saved"));

    window.click("Undo");
    assert_eq!(window.command(), untouched);
    assert!(!window.has("not saved") && !window.session().document.can_undo());
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(window.command(), dragged);
    window.click("Reset");
    assert_eq!(window.command(), untouched);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.command(), dragged);
}

#[test]
fn choices_numbers_seeds_and_maps_reach_the_command() {
    let mut window = Window::open("worley");
    window.click("worley.output");
    window.click("edge");
    window.enter("worley.octaves value", "3");
    window.enter("seed", "-42");
    let command = window.command();
    assert!(["output=edge", "octaves=3", "--seed -42"].iter().all(|part| command.contains(part)), "{command}");
    window.click("Shuffle");
    assert_ne!(window.session().view().seed, Some(-42));

    window.click("Library");
    window.click("open cobblestone");
    window.click("Discard");
    window.click("map normal");
    assert!(window.command().starts_with("noisekiln render cobblestone --map normal"), "{}", window.command());
}

#[test]
fn a_refused_change_says_why_and_changes_nothing() {
    let mut window = Window::open("worley");
    let untouched = window.command();
    window.enter("seed", "lucky");
    let message = &window.session().message;
    assert!(matches!(message, Some(Message::Refused(why)) if why.contains("lucky")), "{message:?}");
    assert_eq!(window.command(), untouched);
}

#[test]
fn every_parameter_of_every_field_has_a_row() {
    for info in crate::fields() {
        let window = Window::open(info.name);
        let (_, node) = window.recipe().nodes().next().unwrap();
        node.params.iter().for_each(|param| assert!(window.has(param.name), "{} of {}", param.name, info.name));
    }
}

#[test]
fn a_parameter_is_enabled_if_anything_reads_its_output() {
    let mut window = Window::open("caustics");
    window.click("node card near");
    let is_disabled = |name: &str| window.control(name).accesskit_node().is_disabled();
    assert!(!is_disabled("near.smoothness value") && is_disabled("near.variant value"));
}

#[test]
fn no_slider_of_a_field_or_a_bundled_recipe_changes_the_kernel() {
    let mut changes = 0;
    for name in crate::fields().iter().map(|info| info.name).chain(crate::Recipe::bundled()) {
        let mut window = Window::open(name);
        let sliders: Vec<_> =
            window.0.get_all_by_role(Role::Slider).map(|node| (node.accesskit_node().label(), node.rect())).collect();
        for (label, rect) in sliders {
            let (kernel, command) = (key(&window.session().canvas_plan().plan).unwrap(), window.command());
            window.drag(rect, &[0.01, 0.99, 0.4], |window| {
                assert!(key(&window.session().canvas_plan().plan).unwrap() == kernel, "{label:?} of {name}");
            });
            changes += usize::from(window.command() != command);
        }
    }
    assert!(changes > 80, "only {changes} sliders did anything");
}

#[test]
fn zooming_keeps_what_is_under_the_cursor_even_a_billion_cells_out() {
    let mut window = Window::open("worley");
    window.click("More");
    window.0.run_steps(30);
    window.enter("origin", "1000000000.25,-1000000000");
    let under = |window: &Window| window.session().canvas_plan().plan.position([100, 200, 0]).to_cell();
    let ((cell, frac), corner) = (under(&window), window.control("canvas").rect().min);
    window.0.hover_at(corner + egui::vec2(100.5, 200.5));
    window.0.event(egui::Event::Zoom(1000.0));
    window.settle();
    assert_eq!(window.session().view().scale, Some(0.008));
    let (cell_after, frac_after) = under(&window);
    assert_eq!(cell_after, cell);
    assert!((0..2).all(|axis| (frac_after[axis] - frac[axis]).abs() < 1e-5), "{frac:?} became {frac_after:?}");
}

#[test]
fn time_passes_only_while_playing() {
    let mut window = Window::open("caustics");
    window.click("Play");
    window.click("Pause");
    let paused = window.session().view().time;
    assert!(paused > Some(0.0));
    window.settle();
    assert_eq!(window.session().view().time, paused);
}

#[test]
fn the_window_and_the_manual_list_every_key() {
    let mut window = Window::open("worley");
    window.press(Modifiers::NONE, Key::F1);
    for (.., help) in KEYS {
        assert!(window.has(help) && include_str!("../../../docs/preview.md").contains(help), "{help}");
    }
}

#[test]
fn the_relief_view_follows_a_relief_knob() {
    let mut window = Window::open("mountains");
    window.click("Relief");
    window.enter("relief value", "1.5");
    assert_eq!(window.session().shading().relief, Some(1.5));
}
