//! A hero walks, swings, throws bombs, rides rafts and falls into water.

use callboard::{
    Animator, ClipEvent, Sound,
    navigation::{Navigate, Walker},
    physics::RigidBody,
    prelude::*,
};

use crate::{
    BOMB, FOLLOW, MOVE_X, MOVE_Y, SWORD,
    fight::{Health, Hurts},
    items::{Bag, total},
    party::{Quest, send_back},
    rooms::{drift_at, is_water},
    talk,
};

/// How long a hero may be over water without falling in, in seconds. It forgives a late step onto a raft.
const WADING: f32 = 0.2;
const BETWEEN_BOMBS: Time = secs(1.2);
/// In pixels a second.
const THROW: f32 = 190.0;

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Hero>("Hero");
}

/// How strong and fast a hero is follows from the party's [`Bag`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hero {
    facing: Vec2,
    next_bomb: Time,
    /// The seconds for which it has been over water.
    wading: f32,
}

impl Controller for Hero {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Health>().requires::<Body>().requires::<Animator>().on(|_, event: &ClipEvent, cx| {
            cx.effect(Sound::new(&event.name));
            Ok(())
        });
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let (me, at, now) = (cx.me(), cx.world_position(cx.me())?, cx.time());
        cx.get_mut::<Health>()?.most = total(cx, |item| item.health)?;
        for blade in cx.parts_with::<Hurts>(me) {
            cx.of_mut::<Hurts>(blade)?.damage = total(cx, |item| item.damage)?;
        }
        let (is_down, is_safe) = cx.get::<Health>().map(|health| (health.left() == 0, health.is_safe(now)))?;
        let is_swinging = cx.get::<Animator>().map(|animator| animator.once && !animator.has_ended())?;
        let may_act = !is_down && matches!(cx.resource()?, Quest::Begun(_)) && talk::line(cx).is_none();

        let way = if may_act { Self::way(at, cx) } else { Vec2::ZERO };
        if way != Vec2::ZERO && !is_swinging {
            self.facing = way.normalize();
        }
        let speed = total(cx, |item| item.speed)? as f32 * if is_swinging { 0.3 } else { 1.0 };
        cx.get_mut::<Body>()?.velocity = way * speed + drift_at(at, cx);

        let Vec2 { x, y } = self.facing;
        let side = if x.abs() > y.abs() - 0.01 && x != 0.0 {
            "side"
        } else if y < 0.0 {
            "up"
        } else {
            "down"
        };
        let sprite = cx.get_mut::<Sprite>()?;
        (sprite.flip.x, sprite.color.a) = (side == "side" && x < 0.0, if is_safe && !is_down { 150 } else { 255 });
        if is_down {
            cx.get_mut::<Animator>()?.play("fallen");
        } else if may_act && !is_swinging && cx.input().pressed(SWORD) && !talk::begin(cx) {
            cx.get_mut::<Animator>()?.play_once(format!("swing_{side}"));
        } else if !is_swinging {
            cx.get_mut::<Animator>()?.play(format!("{}_{side}", if way == Vec2::ZERO { "stand" } else { "walk" }));
        }

        if may_act && cx.input().pressed(BOMB) && now >= self.next_bomb && cx.resource::<Bag>()?.has("bombs") {
            let bomb = cx.spawn(Spawn::prefab("bomb").with(Transform::at(at)))?;
            // Nobody should have to walk at the water to throw over it.
            let throws = way != Vec2::ZERO || is_water(at + 24.0 * self.facing, cx);
            cx.of_mut::<RigidBody>(bomb)?.velocity = self.facing * if throws { THROW } else { 0.0 };
            self.next_bomb = now + BETWEEN_BOMBS;
        }

        self.wading = if is_water(at, cx) { self.wading + cx.dt() } else { 0.0 };
        if self.wading > WADING {
            cx.spawn(Spawn::prefab("splash").with(Transform::at(at)))?;
            // One who has been knocked in has paid already.
            cx.call(me, |health: &mut Health, cx| health.take((!is_safe).into(), Vec2::ZERO, cx))??;
            send_back(me, cx)?;
        }
        Ok(())
    }
}

impl Hero {
    /// Where its player wants to go. The pointer leads round walls, and never into water.
    fn way(at: Vec2, cx: &mut Cx) -> Vec2 {
        let input = cx.input();
        let stick = vec2(input.axis(MOVE_X), input.axis(MOVE_Y)).clamp_length_max(1.0);
        let goal = input.pointer().map(Vec2::from).filter(|goal| input.held(FOLLOW) && goal.distance(at) > 2.0);
        let Some(goal) = goal else { return stick };
        let way = cx.flow_direction(at, goal, Walker::new(5.0)).unwrap_or_else(|_| (goal - at).normalize());
        if is_water(at + 6.0 * way, cx) && !is_water(at, cx) { Vec2::ZERO } else { way }
    }
}

/// The heroes who have not fallen.
pub fn standing(cx: &impl Inspect) -> impl Iterator<Item = Actor> {
    cx.actors::<Hero>().filter(|&hero| cx.of::<Health>(hero).is_ok_and(|health| health.left() > 0))
}
