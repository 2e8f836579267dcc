//! How the game looks. None of this can change how it plays.

pub(crate) mod camera;
mod cut_in;
mod ghost;
mod heroes;
mod hud;
mod menus;
mod particles;
mod scenery;

use callboard::{SharedStr, host::WindowOptions, menu::Skin, prelude::*};

use crate::hero::hero_of;

/// Draw layers. Ground is on 0, and `content/prefabs.ron` puts the sprites from 100 to 120.
const BACKDROP: i32 = -1000;
const BEHIND_SPRITES: i32 = 99;
const PARTICLES: i32 = 200;
const HUD: i32 = 1000;

const INK: Color = Color::hex(0x241430);
const CREAM: Color = Color::hex(0xfff0d4);
const GOLD: Color = Color::hex(0xffc933);
const TEAL: Color = Color::hex(0x43e0d0);
const ORANGE: Color = Color::hex(0xf5812f);

pub fn plugin(app: &mut AppBuilder) {
    let mut skin = Skin::default();
    (skin.text, skin.accent, skin.on_accent, skin.panel) = (CREAM, GOLD, INK, INK.faded(0.92));
    let window = WindowOptions::new().icon("finish").touch_button("Jump", "PadSouth").touch_button("Slide", "PadWest");
    app.plugin(skin).plugin(window.touch_button("Pause", "PadStart"));
    app.controller::<camera::Chase>("Chase")
        .controller::<cut_in::CutIn>("CutIn")
        .chart_action("vanish", cut_in::vanish)
        .bind_system("Announcer", |_| Ok(cut_in::Announcer))
        .bind_system("Scenery", |_| Ok(scenery::Scenery))
        .bind_system("GhostHero", |_| Ok(ghost::GhostHero))
        .bind_system("HeroMarks", |_| Ok(heroes::HeroMarks))
        .bind_system("Particles", |_| Ok(particles::Particles))
        .bind_system("Hud", |_| Ok(hud::Hud))
        .bind_system("Menus", |_| Ok(menus::Menus));
    // Until version 2, the game moved its cameras and played its sounds by itself.
    app.save_version(2, |changes| changes.removed_type("Foley").removed_field("Chase", "height").edit(camera::upgrade));
}

/// The hero of whoever is watching.
fn local_hero(cx: &FrameCx) -> Option<Actor> {
    hero_of(cx, cx.local_player()?)
}

/// Text that reads on any background.
fn label(text: impl Into<SharedStr>, height: f32) -> Draw {
    Draw::text(text, height).color(CREAM).halo(1.0, INK).layer(HUD)
}

/// A player's name and colour.
fn badge(player: Player) -> (String, Color) {
    const COLORS: [u32; 8] = [0xffad54, 0x43e0d0, 0xff8fc8, 0xc8f07a, 0x8fb8ff, 0xfff3a6, 0xc9a0ff, 0xff7a6b];
    let seat = usize::from(player.seat());
    (format!("P{}", seat + 1), Color::hex(COLORS[seat % COLORS.len()]))
}

/// Swings between -1 and 1, `hertz` times a second.
fn wave(cx: &FrameCx, hertz: f64) -> f32 {
    math::sin((cx.clock() * hertz).fract() as f32 * std::f32::consts::TAU)
}
