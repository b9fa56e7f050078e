//! Draws a board's cards and wires.

use eframe::egui::emath::TSTransform;
use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Shape, StrokeKind, TextureHandle, Ui, pos2, vec2,
};

use super::board::{HEADER, Outlet, PICTURE, ROW, Tile, WIDTH};
use crate::preview::ui::style::{self, Palette};
use crate::recipe::editing::Role;

/// Below this zoom, a card has only its name and its picture.
const DETAILED: f32 = 0.46;
const NAMED: f32 = 0.27;
const PORT_RADIUS: f32 = 4.0;

/// How a card stands out.
#[derive(Clone, Copy)]
pub struct Marks<'a> {
    pub is_field: bool,
    pub is_selected: bool,
    pub is_shown: bool,
    pub is_at_fault: bool,
    /// Whether it and all before it work.
    pub works: bool,
    pub picture: Option<&'a TextureHandle>,
}

pub struct Brush {
    pub painter: Painter,
    pub to_screen: TSTransform,
    pub palette: &'static Palette,
    /// Strong, plain and weak.
    inks: [Color32; 3],
}

impl Brush {
    pub fn new(ui: &Ui, rect: Rect, to_screen: TSTransform) -> Self {
        let inks = [ui.visuals().strong_text_color(), ui.visuals().text_color(), ui.visuals().weak_text_color()];
        Self { painter: ui.painter_at(rect), to_screen, palette: style::palette(ui), inks }
    }

    /// Both ends are on the screen.
    pub fn wire(&self, from: Pos2, to: Pos2, color: Color32, width: f32) {
        let bend = vec2(((to.x - from.x).abs() * 0.45).clamp(24.0 * self.to_screen.scaling, 160.0), 0.0);
        let handles = [from, from + bend, to - bend, to];
        if !Rect::from_points(&handles).intersects(self.painter.clip_rect()) {
            return;
        }
        let steps = ((to.y - from.y).abs().max(from.x - to.x).sqrt() * 1.2).clamp(1.0, 24.0) as u8;
        let point = |step: u8| {
            let t = f32::from(step) / f32::from(steps);
            let [a, b, c] = [0, 1, 2].map(|n| handles[n].lerp(handles[n + 1], t));
            a.lerp(b, t).lerp(b.lerp(c, t), t)
        };
        self.painter.add(Shape::line((0..=steps).map(point).collect(), (width, color)));
    }

    /// Returns how wide it came out, in the graph's units.
    fn text(&self, text: &str, at: Pos2, align: Align2, [size, width]: [f32; 2], color: Color32) -> f32 {
        // Each size of letter is drawn into the font's texture once, so there are only a few.
        let (zoom, font) =
            (self.to_screen.scaling, FontId::proportional((size * self.to_screen.scaling).round().max(7.0)));
        let mut job = LayoutJob::simple_singleline(text.into(), font, color);
        job.wrap = TextWrapping::truncate_at_width(width * zoom);
        let galley = self.painter.layout_job(job);
        let rect = align.anchor_size(self.to_screen * at, galley.size());
        self.painter.galley(rect.min, galley, color);
        rect.width() / zoom
    }

    fn port(&self, at: Pos2, is_wired: bool) {
        let (radius, fill) =
            (PORT_RADIUS * self.to_screen.scaling, if is_wired { self.palette.wire } else { self.palette.well });
        self.painter.circle(self.to_screen * at, radius, fill, (1.0, self.palette.wire));
    }

    pub fn card(&self, tile: &Tile, marks: Marks) {
        let (zoom, palette, [strong, plain, weak]) = (self.to_screen.scaling, self.palette, self.inks);
        let (rect, is_knob) = (self.to_screen * tile.rect, tile.id.role == Role::Knob);
        let band = |top: f32, height: f32| {
            self.to_screen * Rect::from_min_size(tile.rect.min + vec2(0.0, top), vec2(WIDTH, height))
        };
        let round = if zoom < DETAILED { 0 } else { (4.0 * zoom) as u8 };
        let kind = [0, 2 - usize::from(marks.is_field), 3][tile.id.role as usize];
        if is_knob {
            self.painter.rect_filled(rect, round, palette.headers[kind]);
        } else {
            let below = band(HEADER + PICTURE, tile.rect.height() - HEADER - PICTURE);
            self.painter.rect_filled(below, CornerRadius { sw: round, se: round, ..CornerRadius::ZERO }, palette.card);
            self.painter.rect_filled(
                band(0.0, HEADER),
                CornerRadius { nw: round, ne: round, ..CornerRadius::ZERO },
                palette.headers[kind],
            );
            self.picture(band(HEADER, PICTURE), marks);
        }
        let outline = [
            (marks.is_at_fault, 2.0, palette.error),
            (marks.is_selected, 2.0, palette.accent),
            (marks.is_shown, 1.0, palette.accent),
        ];
        if let Some((_, width, color)) = outline.into_iter().find(|(is_so, ..)| *is_so) {
            self.painter.rect_stroke(rect, round, (width, color), StrokeKind::Outside);
        }
        if zoom < NAMED {
            return;
        }
        let (left, right, middle) = (tile.rect.left() + 8.0, tile.rect.right() - 8.0, tile.rect.top() + HEADER / 2.0);
        let ink = if marks.is_at_fault { palette.error } else { strong };
        let name = self.text(&tile.id.name, pos2(left, middle), Align2::LEFT_CENTER, [13.0, WIDTH - 14.0], ink);
        if zoom < DETAILED {
            return;
        }
        if !is_knob {
            let at = pos2(left, tile.rect.top() + HEADER + PICTURE + ROW / 2.0 + 1.0);
            self.text(&tile.caption, at, Align2::LEFT_CENTER, [11.0, WIDTH - 14.0], weak);
        } else if name < WIDTH - 48.0 {
            self.text(&tile.caption, pos2(right, middle), Align2::RIGHT_CENTER, [11.0, WIDTH - 20.0 - name], plain);
        }
        if tile.id.role != Role::Map {
            self.port(tile.outlet_at(None), true);
        }
        for row in 0..tile.ports.len().max(tile.outlets.len()) {
            let (y, mut room) = (tile.port_at(row).y, WIDTH - 16.0);
            if let Some(outlet) = tile.outlets.get(row) {
                let (text, ink) =
                    if let Outlet::Output(name) = outlet { (name.as_str(), plain) } else { ("outputs", weak) };
                room -= 4.0 + self.text(text, pos2(right, y), Align2::RIGHT_CENTER, [11.0, 0.6 * room], ink);
                self.port(tile.outlet_at(Some(row)), *outlet != Outlet::Others);
            }
            if let Some(port) = tile.ports.get(row) {
                let is_wired = port.inlet.reference.is_some();
                self.text(
                    &port.label,
                    pos2(left, y),
                    Align2::LEFT_CENTER,
                    [11.0, room],
                    if is_wired { plain } else { weak },
                );
                self.port(tile.port_at(row), is_wired);
            }
        }
    }

    /// The middle of the thumbnail, or a dim one if it is out of date for good.
    fn picture(&self, rect: Rect, marks: Marks) {
        let Some(texture) = marks.picture else {
            self.painter.rect_filled(rect, 0, self.palette.well);
            return;
        };
        let wider = texture.aspect_ratio() / rect.aspect_ratio();
        let part = Rect::from_center_size(pos2(0.5, 0.5), vec2(wider.recip().min(1.0), wider.min(1.0)));
        self.painter.image(texture.id(), rect, part, Color32::from_white_alpha(if marks.works { 255 } else { 60 }));
    }
}
