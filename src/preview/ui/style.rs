//! Colours and spacing, light and dark: neutral greys, so that the surroundings do not tint the picture.

use eframe::egui::{self, Color32, Frame, Margin, RichText, Theme, Ui, vec2};

pub struct Palette {
    /// Panels have no fill of their own, which a software adapter would pay for on each frame.
    pub background: Color32,
    pub well: Color32,
    pub card: Color32,
    pub accent: Color32,
    /// Behind text.
    pub primary: Color32,
    pub error: Color32,
    pub error_fill: Color32,
    pub wire: Color32,
    /// Behind the name of a knob, a field, any other node, and a map.
    pub headers: [Color32; 4],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Palette = Palette {
    background: rgb(0x202020),
    well: rgb(0x121212),
    card: rgb(0x333333),
    accent: rgb(0xffb05c),
    primary: rgb(0x8c5420),
    error: rgb(0xff786e),
    error_fill: rgb(0x481414),
    wire: rgb(0x8e959e),
    headers: [rgb(0x4a4160), rgb(0x2c5468), rgb(0x4b4b4f), rgb(0x36603f)],
};

const LIGHT: Palette = Palette {
    background: rgb(0xececec),
    well: rgb(0xffffff),
    card: rgb(0xfcfcfc),
    accent: rgb(0xb05400),
    primary: rgb(0xffcf9a),
    error: rgb(0xc02418),
    error_fill: rgb(0xffe0dc),
    wire: rgb(0x7a828c),
    headers: [rgb(0xd9cff2), rgb(0xb4daee), rgb(0xd2d2d6), rgb(0xbce2c2)],
};

pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub fn install(ctx: &egui::Context) {
    // The greys of a dialog, of a label, of a button's text, of weak text and of a button.
    for (theme, palette, greys) in
        [(Theme::Dark, DARK, [40, 190, 215, 140, 60]), (Theme::Light, LIGHT, [246, 50, 30, 105, 214])]
    {
        ctx.style_mut_of(theme, |style| {
            style.spacing.item_spacing = vec2(6.0, 4.0);
            style.spacing.button_padding = vec2(6.0, 2.0);
            style.spacing.interact_size.y = 20.0;
            style.spacing.slider_rail_height = 4.0;
            style.spacing.indent = 14.0;
            style.spacing.tooltip_width = 360.0;
            style.spacing.combo_height = 320.0;
            style.spacing.scroll = egui::style::ScrollStyle { bar_width: 5.0, ..egui::style::ScrollStyle::solid() };
            style.interaction.selectable_labels = false;
            let (visuals, [dialog, label, button_text, weak, button]) =
                (&mut style.visuals, greys.map(Color32::from_gray));
            (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
                (palette.background, dialog, palette.well);
            (visuals.selection.bg_fill, visuals.selection.stroke.color) =
                (palette.primary, visuals.strong_text_color());
            visuals.widgets.noninteractive.fg_stroke.color = label;
            visuals.widgets.inactive.fg_stroke.color = button_text;
            (visuals.widgets.inactive.bg_fill, visuals.widgets.inactive.weak_bg_fill) = (button, button);
            visuals.weak_text_color = Some(weak);
            visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
            (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
            (visuals.error_fg_color, visuals.warn_fg_color) = (palette.error, palette.accent);
            // A blinking cursor would keep an idle window drawing.
            visuals.text_cursor.blink = false;
        });
    }
}

pub fn panel() -> Frame {
    Frame::NONE.inner_margin(Margin::symmetric(8, 5))
}

/// For words over the picture.
pub fn card(fill: Color32) -> Frame {
    Frame::NONE.fill(fill).corner_radius(4).inner_margin(8)
}

pub fn heading(text: &str) -> RichText {
    RichText::new(text).size(14.0).strong()
}
