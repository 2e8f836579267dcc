//! A list to choose from, which typing narrows down.

use eframe::egui::{
    Align, Key, Modifiers, Popup, PopupCloseBehavior, Rect, Response, Role, ScrollArea, Sense, TextEdit, Ui,
    WidgetInfo, vec2,
};

use super::theme::{self, ROW};

const WIDTH: f32 = 240.0;
const MAX_HEIGHT: f32 = 280.0;
const PICTURE: f32 = 36.0;

/// Paints the picture of a choice in a square.
pub(super) type Picture<'a, T> = &'a mut dyn FnMut(&Ui, Rect, &T);

#[derive(Clone, Default)]
struct Search {
    text: String,
    /// The line that Enter takes.
    line: usize,
    is_in_sight: bool,
}

/// Shows the list below a button once that is clicked. `choices` gives each with its text, and `what` says in the plural
/// what they are. The list opens at the one whose text is `present`.
pub(super) fn show<T>(
    button: &Response,
    what: &str,
    present: &str,
    choices: impl FnOnce() -> Vec<(String, T)>,
    mut picture: Option<Picture<T>>,
) -> Option<T> {
    let popup = Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_width(WIDTH);
        let id = button.id.with("search");
        let mut search: Search = ui.data(|data| data.get_temp(id)).filter(|_| !button.clicked()).unwrap_or_default();
        let [up, down] =
            [Key::ArrowUp, Key::ArrowDown].map(|key| ui.input_mut(|it| it.consume_key(Modifiers::NONE, key)));
        let name = format!("Search {what}");
        let field = ui.add(TextEdit::singleline(&mut search.text).hint_text(name.clone()).desired_width(WIDTH));
        field.request_focus();
        if field.accessible_name(name).changed() {
            (search.line, search.is_in_sight) = (0, false);
        }
        let (mut choices, typed) = (choices(), search.text.to_lowercase());
        choices.retain(|(text, _)| typed.split_whitespace().all(|word| text.to_lowercase().contains(word)));
        choices.sort_by_cached_key(|(text, _)| text.to_lowercase() != typed);
        if button.clicked() {
            search.line = choices.iter().position(|(text, _)| text == present).unwrap_or(0);
        }
        search.line = (search.line + usize::from(down)).saturating_sub(up.into()).min(choices.len().saturating_sub(1));
        let mut chosen = (ui.input(|it| it.key_pressed(Key::Enter)) && !button.clicked()).then_some(search.line);
        if choices.is_empty() {
            theme::hint(ui, &format!("There are no {}{what}.", if typed.is_empty() { "" } else { "such " }));
        }
        let height = if picture.is_some() { PICTURE } else { ROW };
        let all = (choices.len() as f32 * height).min(MAX_HEIGHT);
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ScrollArea::vertical().max_height(all).min_scrolled_height(all).animated(false);
        list.show_rows(ui, height, choices.len(), |ui, range| {
            // A menu is laid out unseen in its first frame, when it cannot scroll yet.
            search.is_in_sight &= !(up || down);
            if !std::mem::replace(&mut search.is_in_sight, !ui.is_sizing_pass()) {
                let top = ui.cursor().top() + (search.line as f32 - range.start as f32) * height;
                ui.scroll_to_rect(Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + height), None);
            }
            for at in range {
                let (mut area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &choices[at].0));
                if at == search.line || response.hovered() {
                    ui.painter().rect_filled(
                        area,
                        2.0,
                        if at == search.line { theme::SELECTED } else { theme::RAISED },
                    );
                }
                if let Some(picture) = &mut picture {
                    picture(ui, area.with_max_x(area.left() + height).shrink(2.0), &choices[at].1);
                    area.min.x += height;
                }
                theme::paint_text(ui, area.shrink2(vec2(4.0, 0.0)), Align::Min, &choices[at].0, theme::TEXT);
                chosen = chosen.or(response.clicked().then_some(at));
            }
        });
        ui.data_mut(|data| data.insert_temp(id, search));
        let chosen = chosen.filter(|&at| at < choices.len())?;
        ui.close();
        Some(choices.swap_remove(chosen).1)
    });
    popup?.inner
}
