use callboard::prelude::*;

use crate::{
    hero::{Hero, leader},
    race::Race,
};

/// From a hero that is level with the start to the middle of the view.
const FRAMING: Vec2 = vec2(130.0, -81.0);
/// How far the middle of the view may be above a hero's feet, and how far below.
const SLACK: (f32, f32) = (90.0, 50.0);
/// How much of the way to its right height the view goes in a second.
const EAGERNESS: f32 = 8.0;
/// How long a player who is out sees their own hero, before they watch the others.
const LINGER: Time = secs(1.5);

/// Keeps a camera on the hero that it is a child of. One with no parent is for spectators, and follows the leader.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Chase {
    /// Its height in the world, which lags so that a jump does not jerk the view.
    height: f32,
}

impl Controller for Chase {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>().requires::<Camera>();
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        let feet = match cx.parent(cx.me()) {
            Some(hero) => cx.world_position(hero)?,
            None => cx.resource::<Race>()?.start.unwrap_or_default(),
        };
        self.follow(feet, 1.0, cx)
    }

    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        let feet = match (cx.parent(cx.me()), leader(cx)) {
            (Some(hero), Some(_)) if cx.of::<Hero>(hero)?.time_out(cx.time()) > Some(LINGER) => {
                cx.destroy(cx.me());
                return Ok(());
            }
            (Some(hero), _) => cx.world_position(hero)?,
            (None, Some((_, front))) => front,
            (None, None) => return Ok(()),
        };
        self.follow(feet, math::min(EAGERNESS * cx.dt(), 1.0), cx)
    }
}

impl Chase {
    fn follow(&mut self, feet: Vec2, fraction: f32, cx: &mut Cx) -> Result {
        let (race, view) = (cx.resource::<Race>()?, cx.get::<Camera>()?.size.unwrap_or_default());
        let resting = race.start.unwrap_or(feet).y + FRAMING.y;
        let wanted = math::min(resting.clamp(feet.y - SLACK.0, feet.y + SLACK.1), race.bottom - view.y / 2.0);
        self.height = math::lerp(self.height, wanted, fraction);
        Ok(cx.set_world_position(cx.me(), vec2(feet.x + FRAMING.x, self.height))?)
    }
}
