//! Colours and spacing: neutral greys, so that the surroundings do not tint the picture.

use eframe::egui::{self, Color32, Frame, Margin, RichText, vec2};

/// Panels have no fill of their own, which a software adapter would pay for on each frame.
pub const BACKGROUND: Color32 = Color32::from_gray(32);
pub const WELL: Color32 = Color32::from_gray(18);
pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 92);
pub const PRIMARY: Color32 = Color32::from_rgb(140, 84, 32);
pub const ERROR: Color32 = Color32::from_rgb(255, 120, 110);
pub const ERROR_FILL: Color32 = Color32::from_rgb(72, 20, 20);

pub fn install(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
    ctx.global_style_mut(|style| {
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.indent = 14.0;
        style.spacing.tooltip_width = 360.0;
        style.spacing.combo_height = 320.0;
        style.spacing.scroll = egui::style::ScrollStyle { bar_width: 5.0, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (BACKGROUND, Color32::from_gray(40), WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (PRIMARY, Color32::WHITE);
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        visuals.weak_text_color = Some(Color32::from_gray(140));
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
        (visuals.error_fg_color, visuals.warn_fg_color) = (ERROR, ACCENT);
        // A blinking cursor would keep an idle window drawing.
        visuals.text_cursor.blink = false;
    });
}

pub fn panel() -> Frame {
    Frame::NONE.inner_margin(Margin::symmetric(8, 5))
}

/// For a panel within a panel.
pub fn strip() -> Frame {
    Frame::NONE.inner_margin(Margin { top: 6, ..Margin::ZERO })
}

/// For words over the picture.
pub fn card(fill: Color32) -> Frame {
    Frame::NONE.fill(fill).corner_radius(4).inner_margin(8)
}

pub fn heading(text: &str) -> RichText {
    RichText::new(text).size(14.0).color(Color32::WHITE)
}
