//! How the game looks, beyond its sprites. None of this can change how it plays.

mod explosions;
mod hud;
mod menus;

use callboard::prelude::*;

use crate::{boss::Hull, ship::Ship};

/// Draw layers. The boss's sprites are on 30 and 31, and bullets below them.
const ACTORS: i32 = 40;
const HUD: i32 = 100;

const INK: Color = Color::hex(0x070716);
const PALE: Color = Color::hex(0xeef0ff);
const GOLD: Color = Color::hex(0xffc94a);
const ROSE: Color = Color::hex(0xff4f8b);

pub fn plugin(app: &mut AppBuilder) {
    app.system("Ships", Ships)
        .system("Hulls", Hulls)
        .system("Explosions", explosions::Explosions)
        .system("Hud", hud::Hud)
        .system("Menus", menus::Menus)
        .plugin(
            callboard::host::WindowOptions::new()
                .icon("ship")
                .touch_stick()
                .touch_button("Fire", "PadSouth")
                .touch_button("Bomb", "PadEast")
                .touch_button("Pause", "PadStart"),
        );
}

#[derive(Clone, Serialize, Deserialize)]
struct Ships;

impl System for Ships {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Ship>()).render_members(Self::draw);
    }
}

impl Ships {
    fn draw(&self, cx: &mut RenderCx) -> Result {
        let (pose, color) = (cx.drawn_pose(cx.me())?, color_of(cx.authority(cx.me())));
        let &Ship { lives, safe_until, .. } = cx.of(cx.me())?;
        let mut draw = |item: Draw| cx.draw(item.posed(&pose, Vec2::ZERO).layer(ACTORS));
        if lives == 0 {
            draw(Draw::image("ship").color(color.faded(0.25)));
            return Ok(());
        }
        draw(Draw::image("glow").size(Vec2::splat(110.0)).color(color.faded(0.45)));
        draw(Draw::image("ship").color(color));
        // Only this dot can be hit.
        draw(Draw::circle(3.5));
        if cx.time() < safe_until {
            let strength = math::min((safe_until - cx.time()).as_secs_f32(), 1.0);
            cx.draw(Draw::circle(32.0).outline(2.5).at(pose.position).color(color.faded(strength)).layer(ACTORS));
        }
        Ok(())
    }
}

/// Gives each hull an eye, which shrinks with the damage.
#[derive(Clone, Serialize, Deserialize)]
struct Hulls;

impl System for Hulls {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Hull>()).render_members(Self::draw);
    }
}

impl Hulls {
    fn draw(&self, cx: &mut RenderCx) -> Result {
        let (pose, hull) = (cx.drawn_pose(cx.me())?, cx.of::<Hull>(cx.me())?);
        let radius = (0.3 + 0.7 * hull.left()) * if cx.is_part(cx.me()) { 11.0 } else { 26.0 };
        for item in [Draw::image("glow").size(Vec2::splat(radius * 7.0)), Draw::circle(radius)] {
            cx.draw(item.posed(&pose, Vec2::ZERO).color(ROSE).layer(ACTORS));
        }
        Ok(())
    }
}

fn color_of(player: Option<Player>) -> Color {
    Color::hex(if player.is_some_and(|player| player.seat().is_multiple_of(2)) { 0x5dffb0 } else { 0xfff06a })
}
