use callboard::prelude::*;

use super::{PARTICLES, TEAL, badge, label, local_hero, wave};
use crate::hero::{Hero, Invincible};

/// A shield flickers when it has this long left.
const WARNING: Time = secs(1.5);

/// Draws what goes around a hero's sprite: its shield, and in a race its name.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeroMarks;

impl System for HeroMarks {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(|_, cx| {
            let heroes = cx.actors::<Hero>();
            let racing = heroes.len() > 1;
            for hero in heroes {
                let feet = cx.drawn_pose(hero)?.position;
                shield(hero, feet, cx);
                if racing {
                    name(hero, feet, cx);
                }
            }
            Ok(())
        });
    }
}

fn shield(hero: Actor, feet: Vec2, cx: &mut FrameCx) {
    let Ok(left) = cx.state::<Invincible>(hero).map(|invincible| invincible.left(cx.time())) else { return };
    let strength = if left < WARNING { 0.55 + 0.45 * wave(cx, 3.0) } else { 1.0 };
    let bubble = Draw::circle(20.0 + wave(cx, 2.0)).at(feet - Vec2::Y * 14.0).layer(PARTICLES);
    cx.draw(bubble.clone().color(TEAL.faded(0.22 * strength)));
    cx.draw(bubble.outline(1.0).color(TEAL.faded(strength)));
}

fn name(hero: Actor, feet: Vec2, cx: &mut FrameCx) {
    let Some((name, color)) = cx.authority(hero).map(badge) else { return };
    let (name, height) = if local_hero(cx) == Some(hero) { ("YOU".into(), 44.0) } else { (name, 35.0) };
    cx.draw(label(name, 9.0).color(color).at(feet - Vec2::Y * height).layer(PARTICLES));
}
