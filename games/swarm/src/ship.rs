//! The players' ships, and their shots.

use callboard::{Sound, prelude::*};

use crate::{
    ARENA, BOMB, FIRE, FOCUS, MOVE_X, MOVE_Y,
    bullet::blast,
    fight::{Fight, Impact},
};

/// In pixels a second.
pub const SPEED: f32 = 280.0;
/// The same, with [`FOCUS`] held.
pub const FOCUSED_SPEED: f32 = 120.0;
/// How near to the middle of the arena a ship can get.
pub const KEEP_OUT: f32 = 180.0;
/// How long a new ship, or one that was hit, cannot be hurt.
pub const GRACE: Time = secs(2.5);
const RELOAD: Time = secs(0.1);

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Ship>("Ship").controller::<Shot>("Shot");
}

/// A player's ship. It always faces the boss. With no lives left it stays, as a wreck.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ship {
    /// How many more hits wreck it.
    pub lives: u32,
    /// How many bombs it has.
    pub bombs: u32,
    /// Until this game time, bullets do not hurt it.
    pub safe_until: Time,
    loaded_at: Time,
}

impl Script for Ship {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>().requires::<Collider>().on(Self::hit);
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        self.safe_until = cx.time() + GRACE;
        Ok(())
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if self.lives == 0 {
            return Ok(());
        }
        let input = cx.input();
        let (fires, bombs) = (input.held(FIRE), input.pressed(BOMB));
        let speed = if input.held(FOCUS) { FOCUSED_SPEED } else { SPEED };
        let step = vec2(input.axis(MOVE_X), input.axis(MOVE_Y)).clamp_length_max(1.0) * speed * cx.dt();

        let transform = cx.get_mut::<Transform>()?;
        transform.position = within_reach(transform.position + step);
        transform.rotation = (-transform.position).to_angle();
        let muzzle = *transform;

        if fires && cx.time() >= self.loaded_at {
            self.loaded_at = cx.time() + RELOAD;
            cx.spawn(Spawn::prefab("shot").with(muzzle))?;
            cx.effect(Sound::new("shot").at(muzzle.position));
        }
        if bombs && self.bombs > 0 && matches!(cx.resource()?, Fight::On { .. }) {
            self.bombs -= 1;
            blast("blast", cx)?;
        }
        Ok(())
    }
}

impl Ship {
    fn hit(&mut self, touch: &ContactEnter, cx: &mut Cx) -> Result {
        let hurts = cx.destroy(touch.other) && cx.time() >= self.safe_until;
        if hurts && self.lives > 0 && matches!(cx.resource()?, Fight::On { .. }) {
            (self.lives, self.safe_until) = (self.lives - 1, cx.time() + GRACE);
            cx.broadcast(Impact { at: cx.world_position(cx.me())?, force: 2.0 });
            cx.set_enabled::<Collider>(cx.me(), self.lives > 0)?;
            blast("blast", cx)?;
        }
        Ok(())
    }
}

/// The nearest place to this one where a ship can be.
pub(crate) fn within_reach(position: Vec2) -> Vec2 {
    let Rect { min, max } = ARENA.grown(Vec2::splat(-16.0));
    if position.length() < KEEP_OUT { position.normalize_or(Vec2::Y) * KEEP_OUT } else { position.clamp(min, max) }
}

/// A player's ship, if they have one.
pub fn ship_of(cx: &impl Inspect, player: Player) -> Option<Actor> {
    cx.possessed(player).next()
}

/// The ships that have lives left.
pub fn flying(cx: &impl Inspect) -> impl Iterator<Item = Actor> {
    cx.actors::<Ship>().filter(|&ship| cx.of::<Ship>(ship).is_ok_and(|ship| ship.lives > 0))
}

/// Flies straight ahead, until it hits the boss or its life span is over.
#[derive(Clone, Serialize, Deserialize)]
struct Shot {
    speed: f32,
}

impl Controller for Shot {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let step = self.speed * cx.dt();
        let transform = cx.get_mut::<Transform>()?;
        transform.position += math::direction(transform.rotation) * step;
        Ok(())
    }
}
