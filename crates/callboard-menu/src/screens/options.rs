//! Volumes, the language and the window.

use callboard_2d::Render2d;
use callboard_core::Result;
use callboard_host::HostAccess;

use crate::Ui;

const VOLUMES: [(&str, &str); 3] = [
    ("master", "callboard-volume-master"),
    ("music", "callboard-volume-music"),
    ("effects", "callboard-volume-effects"),
];

/// The volumes, the language, the window, and the way to the [`controls`](super::controls).
pub fn options(ui: &mut Ui) -> Result {
    ui.title("callboard-options");
    option_rows(ui);
    ui.back_button();
    Ok(())
}

/// The rows of [`options`] between its title and its last button, for a screen that has the game's own settings too.
pub fn option_rows(ui: &mut Ui) {
    for (group, words) in VOLUMES {
        let mut volume = ui.settings().volume(group);
        if ui.slider(words, &mut volume, 0.0..=1.0, 0.05) {
            ui.settings().set_volume(group, volume);
        }
    }
    let (languages, shown) = (ui.languages(), ui.language());
    let mut chosen = languages.iter().position(|language| Some(&language.tag) == shown.as_ref()).unwrap_or(0);
    if languages.len() > 1
        && ui.choice("callboard-language", &mut chosen, languages.iter().map(|it| it.name.to_string()))
    {
        ui.settings().set_language(&languages[chosen].tag);
    }
    let mut is_fullscreen = ui.settings().is_fullscreen();
    if ui.toggle("callboard-fullscreen", &mut is_fullscreen) {
        ui.settings().set_fullscreen(is_fullscreen);
    }
    let mut has_integer_scaling = ui.settings().has_integer_scaling();
    if ui.viewport().view.size.is_some() && ui.toggle("callboard-integer-scaling", &mut has_integer_scaling) {
        ui.settings().set_integer_scaling(has_integer_scaling);
    }
    ui.link("callboard-controls", super::controls);
}
