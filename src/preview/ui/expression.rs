//! A box for an expression, with completion and its error marked.

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::{self, Button, Id, Key, Modifiers, Rect, RichText, Stroke, TextEdit, TextFormat, Ui};

use super::{controls, style};
use crate::recipe::editing::{CardId, Completion, Sketch};

const MOST_OFFERED: usize = 8;

pub struct Expression<'a> {
    pub sketch: &'a Sketch,
    pub card: &'a CardId,
    pub key: &'a str,
    pub wants_focus: bool,
}

impl Expression<'_> {
    /// As [`controls::text`].
    pub fn show(&self, ui: &mut Ui, name: &str, before: &str) -> Option<String> {
        let problem = self.sketch.problem(self.card).filter(|problem| problem.key.as_deref() == Some(self.key));
        controls::typing(ui, name, before, |ui, text, id| {
            let is_as_written = text == before;
            let marked = problem
                .filter(|_| is_as_written)
                .map(|it| it.within.clone().filter(|part| !part.is_empty()).unwrap_or(0..text.len()));
            let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, width: f32| {
                let (text, error, mut job) = (text.as_str(), style::palette(ui).error, LayoutJob::default());
                let plain =
                    TextFormat::simple(egui::TextStyle::Monospace.resolve(ui.style()), ui.visuals().text_color());
                let part = marked.clone().filter(|part| text.get(part.clone()).is_some()).unwrap_or(0..0);
                job.append(&text[..part.start], 0.0, plain.clone());
                job.append(
                    &text[part.clone()],
                    0.0,
                    TextFormat { color: error, underline: Stroke::new(1.5, error), ..plain.clone() },
                );
                job.append(&text[part.end..], 0.0, plain);
                job.wrap.max_width = width;
                ui.painter().layout_job(job)
            };
            let offers = if ui.memory(|memory| memory.has_focus(id)) { self.offers(ui, text, id) } else { Vec::new() };
            let (chosen, is_taken) = steer(ui, id, offers.len());
            let edit = controls::editor(ui, text, id, "none").lock_focus(!offers.is_empty()).layouter(&mut layouter);
            let response = ui.add(edit);
            if self.wants_focus && !response.has_focus() && !response.lost_focus() {
                response.request_focus();
            }
            let taken = list(ui, id, response.rect, &offers, chosen)
                .or(is_taken.then_some(chosen))
                .filter(|_| !response.changed());
            taken.into_iter().for_each(|n| take(ui, id, text, &offers[n]));
            if response.changed() {
                ui.ctx().request_repaint();
            }
            (response, taken.is_some())
        })
    }

    fn offers(&self, ui: &Ui, text: &str, id: Id) -> Vec<Completion> {
        let cursor = TextEdit::load_state(ui.ctx(), id).and_then(|state| state.cursor.char_range()?.single());
        let typed = cursor.map(|cursor| String::from_iter(text.chars().take(cursor.index.0))).unwrap_or_default();
        let is_within_a_word =
            text[typed.len()..].starts_with(|letter: char| letter.is_alphanumeric() || letter == '(');
        self.sketch
            .completions(self.card, &typed)
            .into_iter()
            .take(if is_within_a_word { 0 } else { MOST_OFFERED })
            .collect()
    }
}

/// The offer that the arrow keys have come to, and whether Tab took it.
fn steer(ui: &Ui, id: Id, count: usize) -> (usize, bool) {
    let pressed =
        |key| if count == 0 { 0 } else { ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) };
    let [up, down, tab] = [Key::ArrowUp, Key::ArrowDown, Key::Tab].map(pressed);
    let chosen = ui.data_mut(|data| {
        let chosen = data.get_temp_mut_or_default::<usize>(id.with("offer"));
        *chosen = (*chosen + down).saturating_sub(up).min(count.saturating_sub(1));
        *chosen
    });
    (chosen, tab > 0)
}

/// Returns the offer that was clicked.
fn list(ui: &Ui, id: Id, under: Rect, offers: &[Completion], chosen: usize) -> Option<usize> {
    let popup =
        egui::Popup::new(id.with("offers"), ui.ctx().clone(), under, ui.layer_id()).kind(egui::PopupKind::Tooltip);
    let popup = popup.open(!offers.is_empty()).layout(egui::Layout::top_down_justified(egui::Align::Min)).show(|ui| {
        let is_clicked = |(n, offer): &(usize, &Completion)| {
            let words = (RichText::new(&offer.text).monospace(), RichText::new(&offer.hint).weak());
            let row = Button::selectable(*n == chosen, words).wrap_mode(egui::TextWrapMode::Extend);
            ui.add(row).accessible_name(format!("complete {}", offer.text)).clicked()
        };
        let clicked = offers.iter().enumerate().filter(is_clicked).last().map(|(n, _)| n);
        ui.weak("Tab completes");
        clicked
    });
    popup?.inner
}

fn take(ui: &Ui, id: Id, text: &mut String, offer: &Completion) {
    text.replace_range(offer.replaces.clone(), &offer.text);
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let cursor = CCursor::new(text[..offer.replaces.start + offer.text.len()].chars().count());
    state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
    ui.ctx().request_repaint();
}
