//! Lives, bombs and the boss's health, and the words before and after a fight.

use callboard::{SharedStr, prelude::*};

use super::{GOLD, HUD, INK, PALE, ROSE, color_of};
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
        this.render(Self::ships).render(Self::boss).render(Self::words);
    }
}

impl Hud {
    fn ships(&self, cx: &mut FrameCx) -> Result {
        let crew: Vec<_> = cx.players().filter_map(|player| Some((player, ship_of(cx, player)?))).collect();
        for (&(player, ship), corner) in crew.iter().zip([Anchor::BottomLeft, Anchor::BottomRight]) {
            let Ship { lives, bombs, .. } = cx.of(ship)?;
            let name = if cx.local_player() == Some(player) { "YOU".into() } else { format!("P{}", player.seat() + 1) };
            let text = label(format!("{name}  LIVES {lives}  BOMBS {bombs}"), 32.0).color(color_of(Some(player)));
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
        let count = label(format!("{} BULLETS", cx.actors::<Bullet>().len()), 32.0);
        cx.draw(count.screen(Anchor::TopRight).align(Anchor::TopRight).at(vec2(-18.0, 16.0)));
        Ok(())
    }

    fn words(&self, cx: &mut FrameCx) -> Result {
        let (heading, color, advice) = match cx.resource()? {
            Fight::Title => {
                let keys = label("Arrows: fly    Z: fire    X: bomb    Shift: slow    P: pause", 28.0);
                cx.draw(keys.screen(Anchor::Center).at(Vec2::Y * 310.0));
                ("S W A R M", GOLD, "Press Z. Break the turrets, then the core".into())
            }
            Fight::On { .. } if cx.is_paused() => ("PAUSED", PALE, "P to go on, Enter to give up".into()),
            Fight::On { .. } => return Ok(()),
            Fight::Over { won: true, took } => {
                ("VICTORY", GOLD, format!("{:.1} s. Enter to play again", took.as_secs_f32()))
            }
            Fight::Over { won: false, .. } => ("SWARMED", ROSE, "Enter to try again".into()),
        };
        cx.draw(label(heading, 150.0).color(color).screen(Anchor::Center).at(Vec2::Y * -270.0));
        cx.draw(label(advice, 40.0).screen(Anchor::Center).at(Vec2::Y * 240.0));
        Ok(())
    }
}

/// Text that reads on any background.
fn label(text: impl Into<SharedStr>, height: f32) -> Draw {
    Draw::text(text, height).color(PALE).halo(3.0, INK).layer(HUD)
}
