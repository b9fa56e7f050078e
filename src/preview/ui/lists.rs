//! Controls for values with several parts: vectors, a ramp's stops and a curve's points.

use eframe::egui::{Ui, vec2};

use super::controls::{self, NUMBER_WIDTH, Scale, as_color, icon};
use super::plot::Plot;
use crate::Value;
use crate::preview::state::changes::hex;
use crate::recipe::editing::{CardId, Sketch, written};

/// A slider for each of the numbers, and a button for having more or fewer of them.
pub fn vector(ui: &mut Ui, name: &str, before: &[f64], scale: &Scale, lengths: [usize; 2]) -> Option<String> {
    let mut after = before.to_vec();
    for (axis, &value) in before.iter().enumerate() {
        ui.horizontal(|ui| {
            let (glyph, help) = match before.len() {
                length if axis + 1 < length || lengths[0] == lengths[1] => ("", ""),
                1 => ("+", "Give each axis its own"),
                length if length < lengths[1] => ("+", "Give z its own too"),
                _ => ("−", "Go back to fewer numbers"),
            };
            if lengths[0] < lengths[1]
                && ui
                    .add_enabled_ui(!glyph.is_empty(), |ui| icon(ui, glyph, &format!("axes of {name} {axis}"), help))
                    .inner
            {
                // What a missing number means: one stands for all, and a missing z is the first or nothing.
                let next = if lengths[0] == 1 { before[0] } else { 0.0 };
                after.resize(if before.len() < lengths[1] { before.len() + 1 } else { lengths[0] }, next);
            }
            let name =
                if before.len() == 1 { name.into() } else { format!("{name} {}", ["x", "y", "z", "w"][axis.min(3)]) };
            if let (Some(value), Some(part)) = (controls::slider(ui, &name, value, scale), after.get_mut(axis)) {
                *part = value;
            }
        });
    }
    (after != before).then(|| written(&if let [only] = after[..] { only.into() } else { Value::Vector(after) }))
}

/// The pairs of a list, if each starts with a plain number.
pub fn as_pairs(value: &Value) -> Option<Vec<(f64, Value)>> {
    let pair = |item: &Value| match item {
        Value::List(pair) => {
            if let [Value::Number(at), what] = &pair[..] {
                Some((*at, what.clone()))
            } else {
                None
            }
        }
        _ => None,
    };
    if let Value::List(items) = value { items.iter().map(pair).collect() } else { None }
}

/// A ramp's stops or a curve's points. They keep their order as they are dragged past each other, since the node
/// sorts them. `saved` gives the sliders their reach.
pub fn pairs(
    ui: &mut Ui,
    name: &str,
    before: &[(f64, Value)],
    saved: &[(f64, Value)],
    node: (&Sketch, &CardId),
    has_colors: bool,
) -> Option<String> {
    let [low, high] = saved.iter().fold([0.0, 1.0], |[low, high]: [f64; 2], (at, _)| [low.min(*at), high.max(*at)]);
    let (scale, mut after) = (Scale { useful: low..=high, ..Scale::around(1.0) }, before.to_vec());
    let mut sorted = before.to_vec();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    Plot::new(ui, node, [low, high], has_colors).show(ui, name, &mut after);
    let mut removed = None;
    for (index, (at, what)) in after.iter_mut().enumerate() {
        let name = &format!("{name} {}", index + 1);
        ui.horizontal(|ui| {
            if ui
                .add_enabled_ui(before.len() > 2, |ui| icon(ui, "×", &format!("remove {name}"), "Remove this one"))
                .inner
            {
                removed = Some(index);
            }
            let room = ui.available_width() - if has_colors { 2.3 * NUMBER_WIDTH } else { 1.5 * NUMBER_WIDTH };
            *at = ui.allocate_ui(vec2(room, 20.0), |ui| controls::slider(ui, name, *at, &scale)).inner.unwrap_or(*at);
            let typed = |ui: &mut Ui| {
                let text = |ui: &mut Ui| controls::text(ui, &format!("{name} result"), &what.to_string(), "");
                ui.allocate_ui(vec2(ui.available_width(), 20.0), text).inner
            };
            let result = match (as_color(what), &*what) {
                (Some(color), _) => controls::color(ui, name, &color).or(typed(ui)).map(Value::from),
                (_, &Value::Number(number)) => {
                    controls::number(ui, &format!("{name} result"), number, &Scale::around(1.0), NUMBER_WIDTH)
                        .map(Value::from)
                }
                _ => typed(ui).map(Value::from),
            };
            result.into_iter().for_each(|result| *what = result);
        });
    }
    removed.into_iter().for_each(|index| drop(after.remove(index)));
    let add = ui.small_button(if has_colors { "Add a stop" } else { "Add a point" });
    if add.accessible_name(format!("add to {name}")).clicked() {
        after = sorted;
        let gap = |index: &usize| after[*index].0 - after[index - 1].0;
        let widest = (1..after.len()).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        after.insert(widest, between(&after[widest - 1], &after[widest]));
    }
    let pair = |(at, what): (f64, Value)| Value::List(vec![at.into(), what]);
    (after != before).then(|| written(&Value::List(after.into_iter().map(pair).collect())))
}

/// A pair that leaves a linear ramp or curve as it was.
fn between((from, a): &(f64, Value), (to, b): &(f64, Value)) -> (f64, Value) {
    let middle = |a: f64, b: f64| ((a + b) * 5e3).round() / 1e4;
    let what = match (as_color(a).zip(as_color(b)), a, b) {
        (Some((a, b)), ..) => hex(a.iter().zip(b).map(|(a, b)| a.midpoint(b))).into(),
        (_, &Value::Number(a), &Value::Number(b)) => middle(a, b).into(),
        _ => a.clone(),
    };
    (middle(*from, *to), what)
}
