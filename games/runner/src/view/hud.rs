use callboard::prelude::*;

use super::{CREAM, GOLD, HUD, badge, label, local_hero};
use crate::{
    hero::Hero,
    race::Race,
    score::{HighScores, Score, Standings},
};

/// The local player's score, and in a race everyone's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hud;

impl System for Hud {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::score).render(Self::standings);
    }
}

impl Hud {
    fn score(&self, cx: &mut FrameCx) -> Result {
        let Some((player, hero)) = cx.local_player().zip(local_hero(cx)) else { return Ok(()) };
        let (score, best) = (cx.of::<Score>(hero)?, cx.resource::<HighScores>()?.of(player));
        let corner = |item: Draw, anchor, at| item.screen(anchor).align(anchor).at(at).layer(HUD);

        if best > 0 {
            let color = if score.points() >= best { GOLD } else { CREAM };
            let text = label(cx.translate("best", &[("points", best.max(score.points()).into())]), 12.0).color(color);
            cx.draw(corner(text, Anchor::TopRight, vec2(-10.0, 8.0)));
        }
        if cx.resource::<Race>()?.begun {
            let coin = Draw::image("pickups").region(Rect::new(0.0, 0.0, 16.0, 16.0));
            cx.draw(corner(label(format!("{:05}", score.points()), 22.0), Anchor::TopLeft, vec2(10.0, 5.0)));
            cx.draw(corner(coin, Anchor::TopLeft, vec2(8.0, 27.0)));
            cx.draw(corner(label(score.coins.to_string(), 12.0).color(GOLD), Anchor::TopLeft, vec2(26.0, 29.0)));
        }
        Ok(())
    }

    fn standings(&self, cx: &mut FrameCx) -> Result {
        let heroes = cx.computed::<Standings>()?.0;
        if heroes[1].is_none() {
            return Ok(());
        }
        for (row, hero) in heroes.into_iter().flatten().enumerate() {
            let Some(player) = cx.authority(hero) else { continue };
            let (points, out) = (cx.of::<Score>(hero)?.points(), cx.of::<Hero>(hero)?.time_out(cx.time()).is_some());
            let (name, color) = badge(player);
            let mark = if cx.local_player() == Some(player) { "> " } else { "" };
            let text = label(format!("{mark}{name} {points:5}"), 10.0).color(color.faded(if out { 0.5 } else { 1.0 }));
            cx.draw(text.screen(Anchor::TopRight).align(Anchor::TopRight).at(vec2(-10.0, 24.0 + 11.0 * row as f32)));
        }
        Ok(())
    }
}
