//! The boss. It is one actor, whose turrets and shield are parts. Its chart decides what it does.

use callboard::prelude::*;

use crate::{
    bullet::blast,
    fight::{Fight, Impact},
};

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Boss>("Boss")
        .controller::<Hull>("Hull")
        // The core is the one hull that is no turret.
        .chart_guard("has_turrets", |cx| Ok(cx.parts_with::<Hull>(cx.me()).len() > 1))
        .chart_action("drop_shield", drop_shield)
        .chart_action("sweep", |cx| blast("last_blast", cx))
        .chart_action("vanish", vanish);
}

/// The script of the boss.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Boss {
    /// Scales the number of bullets in each flock. At 1, its storm has more than 20,000 in the air.
    pub density: f32,
}

/// What can be shot to pieces: a turret, or the core.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hull {
    /// How many shots break it.
    pub strength: u32,
    /// How many it has taken.
    #[serde(default)]
    pub damage: u32,
}

impl Controller for Hull {}

impl Hull {
    /// What is left of it, from 1 down to 0.
    pub fn left(&self) -> f32 {
        self.strength.saturating_sub(self.damage) as f32 / self.strength.max(1) as f32
    }
}

impl Script for Boss {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Hull>().requires::<Statechart>().on(Self::shot_at);
    }
}

impl Boss {
    /// Contacts go to the actor, and name the part that was touched.
    fn shot_at(&mut self, touch: &ContactEnter, cx: &mut Cx) -> Result {
        // A shot that touches two parts at once counts for the first. The shield has no hull.
        let counts = cx.destroy(touch.other) && cx.is_alive(touch.part) && matches!(cx.resource()?, Fight::On { .. });
        let Some(hull) = cx.of_mut::<Hull>(touch.part).ok().filter(|_| counts) else { return Ok(()) };
        hull.damage += 1;
        if hull.damage < hull.strength {
            cx.of_mut::<Sprite>(touch.part)?.flash_until = cx.time() + secs(0.03);
            return Ok(());
        }
        let at = cx.world_position(touch.part)?;
        if touch.part == cx.me() {
            cx.broadcast(Impact { at, force: 4.0 });
            Fight::end(true, cx)
        } else {
            cx.broadcast(Impact { at, force: 1.0 });
            cx.destroy(touch.part);
            cx.send(cx.me(), Signal::new("turret_lost"));
            Ok(())
        }
    }
}

fn drop_shield(cx: &mut Cx) -> Result {
    cx.destroy(cx.find("shield")?);
    Ok(())
}

fn vanish(cx: &mut Cx) -> Result {
    cx.destroy(cx.me());
    Ok(())
}
