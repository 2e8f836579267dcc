//! Blows, and what foes' charts can do. The colliders' masks in `content/prefabs.ron` say who can hit whom.

use callboard::{
    Animator, ClipEvent, Shake, Sound,
    navigation::{Agent, Goal},
    prelude::*,
};

use crate::hero::{Hero, standing};

/// How quickly a knock-back dies away, in pixels a second each second.
const FRICTION: f32 = 900.0;
const HIT_STOP: Time = secs(0.05);

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Health>("Health")
        .controller::<Hurts>("Hurts")
        .controller::<Leaves>("Leaves")
        .controller::<Foe>("Foe")
        .controller::<Bolt>("Bolt")
        .event::<Volley>("Volley")
        .chart_guard("near", |cx| {
            let reach = cx.var::<f32>(cx.me(), "reach")?;
            Ok(prey(cx).is_some_and(|(_, way)| way.length() < reach))
        })
        .chart_action("vary_pace", |cx| {
            let pace = cx.rng().float(0.8..1.2);
            Ok(cx.set_time_scale(cx.me(), pace)?)
        })
        .chart_action("chase", chase)
        .chart_action("halt", |cx| Ok(cx.get_mut::<Agent>().map(|agent| agent.goal = Goal::None)?))
        .chart_action("gauge", |cx| Ok(cx.set_var(cx.me(), "health", cx.get::<Health>()?.share())?))
        .chart_action("vanish", |cx| Ok(_ = cx.destroy(cx.me())));
}

/// What can be hit: a hero, a foe, a pot or a cracked wall.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    /// The damage that it can take. A hero's is in half hearts.
    pub most: u32,
    /// What it has taken. Saves hold this and not what is left, so that they follow a patch to `most`.
    pub lost: u32,
    /// When it was last hit.
    pub hit_at: Time,
    /// The seconds after a hit in which it takes no other.
    grace: f32,
    /// The speed at which a hit throws it back.
    recoil: f32,
    /// Whether it stays when it has nothing left.
    lingers: bool,
    knock: Vec2,
}

impl Health {
    /// The damage that it can still take.
    pub fn left(&self) -> u32 {
        self.most.saturating_sub(self.lost)
    }

    /// The same, from 1 down to 0.
    pub fn share(&self) -> f32 {
        self.left() as f32 / self.most.max(1) as f32
    }

    pub(crate) fn is_safe(&self, now: Time) -> bool {
        self.lost > 0 && now < self.hit_at + secs(self.grace.into())
    }

    pub(crate) fn take(&mut self, damage: u32, push: Vec2, cx: &mut Cx) -> Result {
        let is_hero = cx.has::<Hero>(cx.me());
        self.lost = (self.lost + damage).min(self.most);
        (self.hit_at, self.knock) = (cx.time(), push.normalize_or_zero() * self.recoil);
        cx.get_mut::<Sprite>()?.flash_until = cx.time() + secs(0.08);
        cx.effect(Sound::new(if is_hero { "ouch" } else { "hit" }));
        cx.effect(Shake::new(if is_hero { 3.0 } else { 1.0 }, 0.2));
        if self.left() == 0 && !self.lingers {
            cx.destroy(cx.me());
        }
        Ok(cx.slow_time(0.0, HIT_STOP)?)
    }
}

impl Controller for Health {
    fn describe(this: &mut Describe<Self>) {
        // A knock-back overrules whoever has steered the body.
        this.order(Agent::ORDER + 1);
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let blow = |touch: callboard::Contact| Some((cx.of::<Hurts>(touch.other_part).ok()?.damage, touch.other));
        let is_harmless = |from| cx.of::<Self>(from).is_ok_and(|health| health.left() == 0);
        if let Some((damage, from)) = cx.contacts(cx.me()).filter_map(blow).filter(|it| !is_harmless(it.1)).max()
            && self.left() > 0
            && !self.is_safe(cx.time())
        {
            self.take(damage, cx.world_position(cx.me())? - cx.world_position(from)?, cx)?;
        }
        if self.knock != Vec2::ZERO {
            self.knock = self.knock.move_towards(Vec2::ZERO, FRICTION * cx.dt());
            cx.get_mut::<Body>()?.velocity = self.knock;
        }
        Ok(())
    }
}

/// Damages what its node's collider touches.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Hurts {
    pub damage: u32,
}

impl Controller for Hurts {}

/// What an actor leaves when it is destroyed, or its time runs out.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Leaves {
    /// A prefab.
    trace: String,
    /// Prefabs, of which it also leaves one with this `chance`.
    loot: Vec<String>,
    chance: f32,
    shake: f32,
}

impl Controller for Leaves {
    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        if matches!(reason, EndReason::Destroyed | EndReason::LifeSpanExpired) {
            let loot = if cx.rng().chance(self.chance) { cx.rng().pick(&self.loot) } else { None };
            for prefab in [&self.trace].into_iter().chain(loot) {
                cx.spawn(Spawn::prefab(prefab).with(Transform::at(cx.world_position(cx.me())?)))?;
            }
            cx.effect(Shake::new(self.shake, 0.4));
        }
        Ok(())
    }
}

/// It stands still unless the party is in its room. The signal `clip.NAME` from its chart plays that clip.
#[derive(Clone, Serialize, Deserialize)]
pub struct Foe;

/// A step of a sequence, which spawns a fan of a prefab around the way to the nearest hero.
#[derive(Clone, Serialize, Deserialize)]
struct Volley {
    prefab: String,
    count: u32,
    /// From one to the next, in degrees.
    spread: f32,
    speed: f32,
}

impl Controller for Foe {
    fn describe(this: &mut Describe<Self>) {
        this.on(Self::fire).on(|_, signal: &Signal, cx| {
            if let Some(clip) = signal.name().strip_prefix("clip.") {
                cx.get_mut::<Animator>()?.play(clip.to_owned());
            }
            Ok(())
        });
        this.on(|_, event: &ClipEvent, cx| {
            cx.effect(Sound::new(&event.name));
            Ok(())
        });
    }
}

impl Foe {
    fn fire(&mut self, volley: &Volley, cx: &mut Cx) -> Result {
        let (at, aim) = (cx.world_position(cx.me())?, prey(cx).map_or(Vec2::Y, |(_, way)| way.normalize_or(Vec2::Y)));
        for number in 0..volley.count {
            let way =
                math::rotate(aim, ((number as f32 - (volley.count - 1) as f32 / 2.0) * volley.spread).to_radians());
            let shot = cx.spawn(Spawn::prefab(&volley.prefab).with(Transform::at(at + 4.0 * way)))?;
            cx.of_mut::<Body>(shot)?.velocity = way * volley.speed;
        }
        Ok(())
    }
}

fn prey(cx: &Cx) -> Option<(Actor, Vec2)> {
    cx.nearest(cx.me(), standing(cx))
}

fn chase(cx: &mut Cx) -> Result {
    let prey = prey(cx);
    cx.get_mut::<Agent>()?.goal = prey.map_or(Goal::None, |(hero, _)| Goal::Actor(hero));
    cx.get_mut::<Sprite>()?.flip.x = prey.is_some_and(|(_, way)| way.x < 0.0);
    Ok(())
}

/// It ends at a wall.
#[derive(Clone, Serialize, Deserialize)]
struct Bolt;

impl Controller for Bolt {
    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        let body = cx.get::<Body>()?;
        if body.on_wall() || body.on_ceiling() || body.on_ground() {
            cx.destroy(cx.me());
        }
        Ok(())
    }
}
