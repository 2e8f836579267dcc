//! Dust, sparks and the shake of a crash. They live on the host, so they cost snapshots and servers nothing.

use std::f32::consts::{PI, TAU};

use callboard::{Rng, prelude::*};

use super::{CREAM, GOLD, ORANGE, PARTICLES, TEAL};
use crate::{
    cue::{Cue, Moment},
    hero::{Invincible, Slide, runners},
};

/// How many particles a second a hero leaves behind while it slides or is invincible.
const TRAIL_RATE: f32 = 45.0;

/// One kind of particle, and how it is thrown.
#[derive(Clone, Copy)]
struct Spray {
    color: Color,
    /// How far above the hero's feet it begins.
    height: f32,
    speed: f32,
    /// How wide it fans out around straight up, in radians.
    fan: f32,
    gravity: f32,
    seconds: f32,
}

const DUST: Spray = Spray { color: CREAM, height: 1.0, speed: 45.0, fan: PI, gravity: 60.0, seconds: 0.35 };
const SPARK: Spray = Spray { color: GOLD, height: 16.0, speed: 90.0, fan: TAU, gravity: 120.0, seconds: 0.4 };
const GLITTER: Spray = Spray { color: TEAL, speed: 50.0, gravity: 0.0, ..SPARK };
const FUR: Spray = Spray { color: ORANGE, speed: 170.0, gravity: 400.0, seconds: 0.8, ..SPARK };

#[derive(Clone, Serialize, Deserialize)]
pub struct Particles;

impl System for Particles {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(Camera::ORDER + 1).render(Self::emit).render(Self::draw);
    }
}

impl Particles {
    fn emit(&self, cx: &mut FrameCx) -> Result {
        for cue in cx.effects::<Cue>() {
            let (spray, count) = match cue.moment {
                Moment::Jump | Moment::Slide => (DUST, 5),
                Moment::Land => (DUST, 9),
                Moment::DoubleJump => (Spray { fan: TAU, speed: 70.0, ..DUST }, 12),
                Moment::Coin => (SPARK, 8),
                Moment::Star => (Spray { speed: 150.0, ..GLITTER }, 30),
                Moment::Death => (FUR, 36),
                Moment::Finish => (Spray { color: GOLD, seconds: 1.4, ..FUR }, 70),
            };
            let shakes = cue.moment == Moment::Death && cue.player == cx.local_player();
            let air = cx.local::<Air>();
            (0..count).for_each(|_| air.throw(spray, cue.at));
            if shakes {
                air.shake = 5.0;
            }
        }

        let chance = TRAIL_RATE * seconds(cx);
        for (hero, _) in runners(cx).collect::<Vec<_>>() {
            let feet = cx.drawn_pose(hero)?.position;
            for (spray, on) in [(DUST, cx.is_in::<Slide>(hero)), (GLITTER, cx.is_in::<Invincible>(hero))] {
                let air = cx.local::<Air>();
                if on && air.dice.chance(chance) {
                    air.throw(spray, feet);
                }
            }
        }
        Ok(())
    }

    fn draw(&self, cx: &mut FrameCx) -> Result {
        let dt = seconds(cx);
        let mut air = std::mem::take(cx.local::<Air>());
        air.shake = math::approach(air.shake, 0.0, 16.0 * dt);
        cx.local::<Viewport>().view.center.x += air.dice.float(-1.0..1.0) * air.shake;

        air.particles.retain(|particle| particle.left > dt);
        for Particle { spray, at, velocity, left } in &mut air.particles {
            velocity.y += spray.gravity * dt;
            *at += *velocity * dt;
            *left -= dt;
            let size = Vec2::splat(0.5 + 3.0 * *left / spray.seconds);
            cx.draw(Draw::rect(size).at(*at).color(spray.color).layer(PARTICLES));
        }
        *cx.local() = air;
        Ok(())
    }
}

fn seconds(cx: &FrameCx) -> f32 {
    if cx.is_paused() { 0.0 } else { cx.dt() }
}

struct Particle {
    spray: Spray,
    at: Vec2,
    velocity: Vec2,
    left: f32,
}

/// All that is in the air on this host.
struct Air {
    particles: Vec<Particle>,
    /// How far the view trembles, in pixels.
    shake: f32,
    dice: Rng,
}

impl Default for Air {
    fn default() -> Self {
        Self { particles: Vec::new(), shake: 0.0, dice: Rng::new(0, 0) }
    }
}

impl Air {
    fn throw(&mut self, spray: Spray, feet: Vec2) {
        let heading = math::rotate(Vec2::NEG_Y, spray.fan * self.dice.float(-0.5..0.5));
        let velocity = heading * spray.speed * self.dice.float(0.4..1.0);
        let (at, left) = (feet - Vec2::Y * spray.height, spray.seconds * self.dice.float(0.6..1.0));
        self.particles.push(Particle { spray, at, velocity, left });
    }
}
