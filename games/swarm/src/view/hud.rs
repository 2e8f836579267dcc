//! Lives, bombs and the boss's health.

use callboard::{SharedStr, prelude::*};

use super::{HUD, INK, PALE, ROSE, color_of};
use crate::{
    boss::{Boss, Hull},
    bullet::Bullet,
    fight::Fight,
    ship::{Ship, ship_of},
};

const BAR: Vec2 = vec2(600.0, 10.0);

#[derive(Clone, Serialize, Deserialize)]
pub struct Hud;

impl System for Hud {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::ships).render(Self::boss);
    }
}

impl Hud {
    fn ships(&self, cx: &mut FrameCx) -> Result {
        let crew: Vec<_> = cx.players().filter_map(|player| Some((player, ship_of(cx, player)?))).collect();
        for (&(player, ship), corner) in crew.iter().zip([Anchor::BottomLeft, Anchor::BottomRight]) {
            let &Ship { lives, bombs, .. } = cx.of(ship)?;
            let is_alone_here = cx.devices().seats().iter().filter(|seat| seat.is_taken()).count() <= 1;
            let name = if is_alone_here && cx.local_player() == Some(player) {
                cx.translate("you", &[])
            } else {
                format!("P{}", player.seat() + 1)
            };
            let text = label(
                cx.translate("ship", &[("name", name.into()), ("lives", lives.into()), ("bombs", bombs.into())]),
                32.0,
            )
            .color(color_of(Some(player)));
            cx.draw(text.screen(corner).align(corner).at((0.5 - corner.fraction()) * 36.0));
        }
        Ok(())
    }

    fn boss(&self, cx: &mut FrameCx) -> Result {
        let (Fight::On { .. }, Some(boss)) = (cx.resource()?, cx.actors::<Boss>().next()) else { return Ok(()) };
        let left = cx.of::<Hull>(boss)?.left();
        let color = if cx.of::<Statechart>(boss)?.is_in("exposed") { ROSE } else { Color::hex(0x6f8cff) };
        for (size, color) in [(BAR + 8.0, INK), (BAR * vec2(left, 1.0), color)] {
            cx.draw(Draw::rect(size).rounded(5.0).screen(Anchor::Top).at(Vec2::Y * 32.0).color(color).layer(HUD));
        }
        let count = cx.actors::<Bullet>().len();
        let count = label(cx.translate("bullets", &[("count", count.into())]), 32.0);
        cx.draw(count.screen(Anchor::TopRight).align(Anchor::TopRight).at(vec2(-18.0, 16.0)));
        Ok(())
    }
}

/// Text that reads on any background.
pub(super) fn label(text: impl Into<SharedStr>, height: f32) -> Draw {
    Draw::text(text, height).color(PALE).halo(3.0, INK).layer(HUD)
}
