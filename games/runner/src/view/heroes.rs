use callboard::prelude::*;

use super::{BEHIND_SPRITES, PARTICLES, TEAL, badge, label, wave};
use crate::hero::{Hero, Invincible};

/// A shield flickers when it has this long left.
const WARNING: Time = secs(1.5);

/// Draws what goes around a hero's sprite: its shield, and in a race its name.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeroMarks;

impl System for HeroMarks {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Hero>()).render_members(Self::shield).render_members(Self::name);
    }
}

impl HeroMarks {
    fn shield(&self, cx: &mut RenderCx) -> Result {
        let Ok(invincible) = cx.state::<Invincible>(cx.me()) else { return Ok(()) };
        let strength = if invincible.left(cx.time()) < WARNING { 0.55 + 0.45 * wave(cx, 3.0) } else { 1.0 };
        let feet = cx.drawn_pose(cx.me())?.position;
        let bubble = Draw::circle(20.0 + wave(cx, 2.0)).at(feet - Vec2::Y * 14.0).layer(BEHIND_SPRITES);
        cx.draw(bubble.clone().color(TEAL.faded(0.22 * strength)));
        cx.draw(bubble.outline(1.0).color(TEAL.faded(strength)));
        Ok(())
    }

    fn name(&self, cx: &mut RenderCx) -> Result {
        let Some(player) = cx.authority(cx.me()).filter(|_| cx.players().count() > 1) else { return Ok(()) };
        let (feet, (name, color)) = (cx.drawn_pose(cx.me())?.position, badge(player));
        let (name, height) = if cx.local_player() == Some(player) { ("YOU".into(), 46.0) } else { (name, 37.0) };
        cx.draw(label(name, 9.0).color(color).at(feet - Vec2::Y * height).layer(PARTICLES));
        Ok(())
    }
}
