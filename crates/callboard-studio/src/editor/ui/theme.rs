//! The editor's colours, and the few widgets that all panels share.

use eframe::egui::{
    self, Align, Button, Color32, Id, Key, Label, Layout, Rect, Response, RichText, Role, Sense, Shape, Stroke,
    TextEdit, TextStyle, Ui, Vec2, WidgetInfo, vec2,
};

pub(crate) const ACCENT: Color32 = Color32::from_rgb(0x5c, 0xa8, 0xff);
pub(crate) const ACTIVE: Color32 = Color32::from_rgb(0x62, 0xd2, 0x8a);
pub(crate) const TUNED: Color32 = Color32::from_rgb(0xff, 0xb8, 0x4d);
pub(crate) const FAULT: Color32 = Color32::from_rgb(0xff, 0x70, 0x70);
pub(crate) const TEXT: Color32 = Color32::from_rgb(0xdc, 0xdf, 0xe6);
pub(crate) const FAINT: Color32 = Color32::from_rgb(0x96, 0x9d, 0xab);
pub(crate) const PANEL: Color32 = Color32::from_rgb(0x26, 0x29, 0x31);
pub(crate) const RAISED: Color32 = Color32::from_rgb(0x36, 0x3b, 0x46);
pub(crate) const SUNKEN: Color32 = Color32::from_rgb(0x1a, 0x1c, 0x22);
pub(crate) const SELECTED: Color32 = Color32::from_rgb(0x2c, 0x55, 0x8c);
pub(crate) const PREFAB: Color32 = Color32::from_rgb(0xa9, 0xcf, 0xff);
pub(crate) const LINK: Color32 = Color32::from_rgb(0xd0, 0x9a, 0xff);
/// What a field shows when the selected actors differ in it.
pub(crate) const MIXED: &str = "—";
/// The height of a line in a list or a form.
pub(crate) const ROW: f32 = 20.0;

pub(crate) fn apply(egui: &egui::Context) {
    egui.set_theme(egui::Theme::Dark);
    egui.style_mut_of(egui::Theme::Dark, |style| {
        style.spacing.item_spacing = vec2(6.0, 3.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = ROW;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, SUNKEN);
        (visuals.hyperlink_color, visuals.weak_text_color) = (ACCENT, Some(FAINT));
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (SELECTED, Color32::WHITE);
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (RAISED, RAISED);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(0x42, 0x47, 0x53);
    });
}

/// The play buttons' icons. They are drawn as shapes, as the fonts have no such signs.
#[derive(Clone, Copy)]
pub(crate) enum Icon {
    Play,
    Pause,
    Stop,
    Step,
    StepBack,
}

pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, name: &str, enabled: bool, lit: bool) -> Response {
    let response = ui.add_enabled(enabled, Button::new("").min_size(vec2(32.0, 22.0)).selected(lit));
    let (middle, color) = (response.rect.center(), if enabled { TEXT } else { FAINT.gamma_multiply(0.5) });
    let bar = |x: f32, width: f32| {
        Shape::rect_filled(Rect::from_center_size(middle + vec2(x, 0.0), vec2(width, 11.0)), 0.0, color)
    };
    let arrow = |back: f32, tip: f32| {
        let corners = [vec2(back, -6.0), vec2(tip, 0.0), vec2(back, 6.0)].map(|corner| middle + corner);
        Shape::convex_polygon(corners.into(), color, Stroke::NONE)
    };
    ui.painter().extend(match icon {
        Icon::Play => vec![arrow(-4.0, 6.0)],
        Icon::Pause => vec![bar(-3.0, 3.5), bar(3.0, 3.5)],
        Icon::Stop => vec![bar(0.0, 11.0)],
        Icon::Step => vec![arrow(-5.0, 3.0), bar(4.5, 2.0)],
        Icon::StepBack => vec![arrow(5.0, -3.0), bar(-4.5, 2.0)],
    });
    response.accessible_name(name)
}

/// The triangle that folds and unfolds. It says whether it was clicked.
pub(crate) fn fold(ui: &Ui, area: Rect, id: Id, open: bool, name: &str) -> bool {
    let response = ui.interact(area, id, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::DisclosureTriangle, true, open, format!("Unfold {name}")));
    let corners = [vec2(-2.5, -4.0), vec2(3.5, 0.0), vec2(-2.5, 4.0)];
    let corners = corners.map(|corner| area.center() + if open { vec2(-corner.y, corner.x) } else { corner });
    let color = if response.hovered() { TEXT } else { FAINT };
    ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
    response.clicked()
}

/// One line of text in `area`, cut short to fit.
pub(crate) fn paint_text(ui: &Ui, area: Rect, align: Align, text: &str, color: Color32) -> Rect {
    let text = egui::WidgetText::from(RichText::new(callboard_core::tools::printable(text)).color(color));
    let galley = text.into_galley(ui, Some(egui::TextWrapMode::Truncate), area.width().max(0.0), TextStyle::Body);
    let place = egui::Align2([align, Align::Center]).align_size_within_rect(galley.size(), area);
    ui.painter().galley(place.min, galley, color);
    place
}

/// A label of a fixed width, for a table.
pub(crate) fn cell(ui: &mut Ui, width: f32, text: impl Into<egui::WidgetText>) -> Response {
    let add = |ui: &mut Ui| {
        ui.set_width(width);
        ui.add(Label::new(text).truncate())
    };
    ui.allocate_ui_with_layout(vec2(width, ROW), Layout::left_to_right(Align::Center), add).inner
}

/// What a panel says when it has nothing to show.
pub(crate) fn hint(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// A text box that gives its text when it is left with a change. Escape gives the change up.
pub(crate) fn text_field(ui: &mut Ui, id: Id, text: &str, hint: &str, name: &str) -> Option<String> {
    let mut draft = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| text.into());
    let edit = TextEdit::singleline(&mut draft).id(id).hint_text(hint.to_owned());
    let response = ui.add_sized(Vec2::new(ui.available_width(), ROW), edit).accessible_name(name);
    let is_open = ui.memory(|memory| memory.has_focus(id));
    ui.data_mut(|data| match is_open {
        true => _ = data.insert_temp(id, draft.clone()),
        false => data.remove::<String>(id),
    });
    Some(draft).filter(|draft| response.lost_focus() && draft != text && !ui.input(|it| it.key_pressed(Key::Escape)))
}

/// Gives a text box the keyboard, with its text selected from this character on.
pub(crate) fn focus(egui: &egui::Context, id: Id, first: usize) {
    let mut state = TextEdit::load_state(egui, id).unwrap_or_default();
    let [start, end] = [first, usize::MAX / 2].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    TextEdit::store_state(egui, id, state);
    egui.memory_mut(|memory| memory.request_focus(id));
}
