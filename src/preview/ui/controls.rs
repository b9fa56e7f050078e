//! The inspector's rows, and the widgets in them. Each returns the new value on the frame that the user changes it.

use std::ops::RangeInclusive;

use eframe::egui::{
    self, Align, Button, Color32, ComboBox, DragValue, Id, Label, Layout, Response, RichText, Sense, Slider, TextEdit,
    Ui, vec2,
};

use super::style;
use crate::preview::state::changes::{from_hex, hex};
use crate::{Bounds, Value};

const LABEL_WIDTH: f32 = 92.0;
pub const NUMBER_WIDTH: f32 = 54.0;
const BUTTON_WIDTH: f32 = 18.0;

/// A name, a control, and a button that takes the value back to the saved one.
pub struct Row<'a> {
    pub label: &'a str,
    /// As `--set` has it. Screen readers get this, since labels recur from node to node.
    pub name: &'a str,
    pub help: &'a str,
    /// The saved value, if that differs.
    pub saved: Option<String>,
}

impl Row<'_> {
    pub fn show(self, ui: &mut Ui, control: impl FnOnce(&mut Ui) -> Option<String>) -> Option<String> {
        self.show_with_label(ui, control).0
    }

    pub fn show_with_label(
        self,
        ui: &mut Ui,
        control: impl FnOnce(&mut Ui) -> Option<String>,
    ) -> (Option<String>, Response) {
        let row = ui.push_id(self.name, |ui| {
            ui.horizontal_top(|ui| {
                let text = RichText::new(self.label);
                let text = if self.saved.is_some() { text.color(style::palette(ui).accent) } else { text };
                let label = cell(ui, LABEL_WIDTH, |ui| ui.add(Label::new(text).truncate().sense(Sense::CLICK)));
                let width = ui.available_width() - BUTTON_WIDTH - ui.spacing().item_spacing.x;
                let edited = ui.allocate_ui_with_layout(vec2(width, 20.0), Layout::top_down(Align::Min), |ui| {
                    ui.set_width(width);
                    control(ui)
                });
                let restored =
                    self.saved.filter(|_| icon(ui, "↺", &format!("reset {}", self.name), "Go back to the saved value"));
                let label = if self.help.is_empty() { label } else { label.on_hover_text(self.help) };
                if !self.help.is_empty() {
                    edited.response.on_hover_text(self.help);
                }
                (edited.inner.or(restored), label)
            })
        });
        row.inner.inner
    }
}

fn cell<T>(ui: &mut Ui, width: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let layout = Layout::left_to_right(Align::Center);
    let cell = ui.allocate_ui_with_layout(vec2(width, 20.0), layout, |ui| {
        ui.set_width(width);
        add(ui)
    });
    cell.inner
}

pub fn icon(ui: &mut Ui, glyph: &str, name: &str, help: &str) -> bool {
    ui.add_sized([BUTTON_WIDTH, 20.0], Button::new(RichText::new(glyph).monospace().size(17.0)).frame(false))
        .accessible_name(name)
        .on_hover_text(help)
        .clicked()
}

/// What a number may be, and the useful part of that, which a slider covers.
#[derive(Clone, Debug)]
pub struct Scale {
    pub bounds: Bounds,
    pub useful: RangeInclusive<f64>,
    pub is_logarithmic: bool,
    pub is_whole: bool,
}

impl Scale {
    /// `usual` is a value that stays put during a drag: the saved one, or the default.
    pub fn new(bounds: Bounds, usual: f64, is_whole: bool) -> Self {
        let Bounds { min, max, .. } = bounds;
        let reach = if is_whole { 100.0 } else { 2.0 * usual.abs().log2().ceil().exp2().max(1.0) };
        let is_logarithmic = min > 0.0 && max > 32.0 * min && max > 1.0 && !is_whole;
        let useful = match () {
            () if is_logarithmic => min.max(0.125f64.min(usual / 2.0).max(1e-3))..=max.min(64f64.max(2.0 * usual)),
            () if max - min <= 16.0 => min..=max,
            () => min.max(if is_whole { 0.0 } else { -reach })..=max.min(reach),
        };
        Self { bounds, useful, is_logarithmic, is_whole }
    }

    /// For a number with no bounds of its own.
    pub fn around(usual: f64) -> Self {
        let scale = Self::new(Bounds::new(-1e18, 1e18), usual, false);
        let reach = if usual.abs() <= 1.0 { 1.0 } else { *scale.useful.end() };
        Self { useful: if usual < 0.0 { -reach } else { 0.0 }..=reach, ..scale }
    }

    fn allowed(&self, number: f64) -> f64 {
        let Bounds { min, max, or_zero } = self.bounds;
        let number = if self.is_whole { number.round() } else { number };
        if or_zero && number <= 0.0 { 0.0 } else { number.clamp(min, max) }
    }
}

/// A number to drag or type.
pub fn number(ui: &mut Ui, name: &str, before: f64, scale: &Scale, width: f32) -> Option<f64> {
    let span =
        if scale.is_logarithmic { before.abs().max(0.01) * 2.0 } else { scale.useful.end() - scale.useful.start() };
    let mut value = before;
    let drag = DragValue::new(&mut value).speed(span / 300.0).update_while_editing(false).clip_text(true);
    let drag =
        drag.max_decimals(if scale.is_whole { 0 } else { 6 }).custom_formatter(|number, _| crate::error::show(number));
    ui.add_sized([width, 20.0], drag).accessible_name(format!("{name} value"));
    (value != before && value.is_finite()).then(|| scale.allowed(value))
}

/// A slider and its number, across what is left of the row.
pub fn slider(ui: &mut Ui, name: &str, before: f64, scale: &Scale) -> Option<f64> {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x).max(16.0);
        let mut value = before;
        let slider = Slider::new(&mut value, scale.useful.clone()).logarithmic(scale.is_logarithmic).show_value(false);
        let slider = slider.clamping(egui::SliderClamping::Never).max_decimals(4);
        ui.add(if scale.is_whole { slider.step_by(1.0) } else { slider }).accessible_name(name);
        let slid = (value != before).then(|| scale.allowed(value.min(*scale.useful.end()).max(*scale.useful.start())));
        number(ui, name, before, scale, NUMBER_WIDTH).or(slid)
    });
    row.inner
}

pub fn switch(ui: &mut Ui, name: &str, mut is_on: bool) -> Option<bool> {
    ui.add(egui::Checkbox::without_text(&mut is_on)).accessible_name(name).changed().then_some(is_on)
}

pub fn choice(ui: &mut Ui, name: &str, shown: &str, choices: &[&str]) -> Option<String> {
    let list = ComboBox::from_id_salt(name).width(ui.available_width()).selected_text(shown);
    let list = list.show_ui(ui, |ui| {
        choices.iter().filter(|&&choice| ui.selectable_label(choice == shown, choice).clicked()).last()
    });
    list.response.accessible_name(name);
    list.inner.flatten().map(|&choice| choice.into())
}

/// Text that counts once the user presses Enter or leaves it. What was refused stays, to be put right.
pub fn text(ui: &mut Ui, name: &str, before: &str, hint: &str) -> Option<String> {
    typing(ui, name, before, |ui, text, id| {
        let is_refused = text != before && !ui.memory(|memory| memory.has_focus(id));
        let edit = editor(ui, text, id, hint).text_color_opt(is_refused.then_some(style::palette(ui).error));
        (ui.add(edit), false)
    })
}

pub fn editor<'a>(ui: &Ui, text: &'a mut String, id: Id, hint: &str) -> TextEdit<'a> {
    let edit = TextEdit::multiline(text).id(id).desired_rows(1).return_key(None).hint_text(hint.to_owned());
    edit.font(egui::TextStyle::Monospace).desired_width(ui.available_width())
}

/// The same with a box that `show` adds. That also says whether the typing goes on, though the box has lost the focus.
pub fn typing(
    ui: &mut Ui,
    name: &str,
    before: &str,
    show: impl FnOnce(&mut Ui, &mut String, Id) -> (Response, bool),
) -> Option<String> {
    let id = ui.scope_id().with(name);
    // What is being typed, and the value that it was typed over.
    let typed = ui.data(|data| data.get_temp::<(String, String)>(id)).filter(|(_, over)| over == before);
    let mut text = typed.map_or(before.into(), |(text, _)| text);
    let (response, goes_on) = show(ui, &mut text, id);
    let response = response.accessible_name(name);
    let is_entered = response.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    let is_dropped = response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape));
    if is_entered {
        response.surrender_focus();
    }
    if is_dropped || text == before {
        ui.data_mut(|data| data.remove::<(String, String)>(id));
        return None;
    }
    ui.data_mut(|data| data.insert_temp(id, (text.clone(), before.to_owned())));
    (is_entered || response.lost_focus() && !goes_on).then(|| text.trim().into())
}

/// The bytes of a colour that is written as one: in hex, or as 3 or 4 numbers from 0 to 1.
pub fn as_color(value: &Value) -> Option<Vec<u8>> {
    let byte = |part: f64| (0.0..=1.0).contains(&part).then(|| (part * 255.0).round() as u8);
    let bytes: Vec<u8> = match value {
        Value::Text(text) => from_hex(text)?,
        _ => numbers(value)?.into_iter().map(byte).collect::<Option<_>>()?,
    };
    matches!(bytes.len(), 3 | 4).then_some(bytes)
}

/// The numbers of a value that has nothing else.
pub fn numbers(value: &Value) -> Option<Vec<f64>> {
    match value {
        &Value::Number(number) => Some(vec![number]),
        Value::Vector(numbers) => Some(numbers.clone()),
        Value::List(items) => {
            items.iter().map(|item| if let &Value::Number(number) = item { Some(number) } else { None }).collect()
        }
        _ => None,
    }
}

/// A swatch that opens a picker, and alpha if the colour has it.
pub fn color(ui: &mut Ui, name: &str, before: &[u8]) -> Option<String> {
    let (mut rgb, mut alpha) = ([before[0], before[1], before[2]], before.get(3).copied());
    ui.color_edit_button_srgb(&mut rgb).accessible_name(format!("{name} picker"));
    if let Some(alpha) = &mut alpha {
        ui.add(DragValue::new(alpha)).accessible_name(format!("{name} alpha")).on_hover_text("Alpha, from 0 to 255");
    }
    let after: Vec<_> = rgb.into_iter().chain(alpha).collect();
    (after != before).then(|| hex(after))
}

pub fn color32(bytes: &[u8]) -> Color32 {
    Color32::from_rgba_unmultiplied(bytes[0], bytes[1], bytes[2], bytes.get(3).copied().unwrap_or(255))
}

/// To three decimal places.
pub fn rounded(number: f64) -> f64 {
    (number * 1e3).round() / 1e3
}
