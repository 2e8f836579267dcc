//! How the game looks, beyond its sprites. None of this can change how it plays.

mod hud;
mod menus;

use callboard::{
    SharedStr,
    host::WindowOptions,
    menu::{PauseMenu, Skin},
    prelude::*,
};

use crate::PAUSE;

const HUD: i32 = 1000;
/// The height of a line of the pixel font, at its own size.
const LINE: f32 = 12.0;

const INK: Color = Color::hex(0x17121f);
const CREAM: Color = Color::hex(0xf6ecd4);
const GOLD: Color = Color::hex(0xffc247);

pub(crate) fn plugin(app: &mut AppBuilder) {
    let window = WindowOptions::new().icon("icon").size([1152.0, 672.0]).notices(false).touch_stick();
    app.plugin(
        window.touch_button("Sword", "PadSouth").touch_button("Bomb", "PadWest").touch_button("Menu", "PadStart"),
    )
    .plugin(skin())
    .plugin(PauseMenu::new(PAUSE).rows(menus::pause_rows))
    .controller::<hud::Sign>("Sign")
    .system("Hud", hud::Hud)
    .system("Menus", menus::Menus);
}

fn skin() -> Skin {
    let mut skin = Skin::default();
    (skin.text, skin.accent, skin.on_accent, skin.panel) = (CREAM, GOLD, INK, INK.faded(0.94));
    (skin.text_height, skin.move_sound, skin.accept_sound) = (Some(LINE), Some("tick".into()), Some("accept".into()));
    skin
}

/// Text that reads on any background.
fn label(text: impl Into<SharedStr>) -> Draw {
    Draw::text(text, LINE).color(CREAM).halo(1.0, INK).layer(HUD)
}

/// Puts an item on the screen, this far from one of its anchors.
fn pinned(item: Draw, anchor: Anchor, x: f32, y: f32) -> Draw {
    item.screen(anchor).align(anchor).at(vec2(x, y)).layer(HUD)
}
