//! The swarm itself: bullets, the guns that fire them and the blasts that sweep them away.

use std::f32::consts::TAU;

use callboard::prelude::*;

use crate::{ARENA, boss::Boss, ship::flying};

/// Turning by this again and again never lines two things up, so they spread evenly, as the seeds of a sunflower do.
const GOLDEN_ANGLE: f32 = 2.399_963;
const DRAW_LAYER: i32 = 20;

pub(crate) fn plugin(app: &mut AppBuilder) {
    for (number, name) in [(1, "ships"), (2, "bullets"), (3, "shots"), (4, "boss")] {
        app.service_mut::<LayerNames>().set(Layer::new(number), name);
    }
    app.controller::<Bullet>("Bullet").controller::<Gun>("Gun").controller::<Blast>("Blast").event::<Volley>("Volley");
}

/// Flies until it leaves the arena. Each is an actor with a collider, and its prefab has a pool.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bullet {
    /// In pixels a second.
    pub velocity: Vec2,
    /// How fast its path bends, in radians a second.
    pub curl: f32,
    /// Its tint.
    pub color: Color,
}

impl Controller for Bullet {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>().hint("curl", FieldHint::Angle);
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let dt = cx.dt();
        self.velocity += self.velocity.perp() * (self.curl * dt);
        let position = &mut cx.get_mut::<Transform>()?.position;
        *position += self.velocity * dt;
        if !ARENA.contains(*position) {
            cx.destroy(cx.me());
        }
        Ok(())
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let position = cx.drawn_pose(cx.me())?.position;
        cx.draw(Draw::image("bullet").size(Vec2::splat(6.0)).at(position).color(self.color).layer(DRAW_LAYER));
        Ok(())
    }
}

/// Which guns a [`Volley`] is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bank {
    /// The one in the middle of the boss.
    #[default]
    Core,
    /// Those on the turrets that are left.
    Turrets,
}

/// The event with which the boss's sequences fire its guns. An actor's parts hear its events, so one reaches them all.
///
/// It fits in 32 bytes, so that sending it allocates nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Volley {
    /// Who fires.
    pub from: Bank,
    /// How many flocks each gun fires, evenly around it.
    pub flocks: u8,
    /// How many bullets a flock has, at a [density](Boss::density) of 1.
    pub size: u8,
    /// How fast a flock grows along its way and across it, in pixels a second.
    pub spread: Vec2,
    /// Whether the first flock goes for a ship.
    pub aimed: bool,
    /// If not, how far the gun turns before it fires, in radians.
    pub turn: f32,
    /// In pixels a second.
    pub speed: f32,
    /// The [`Bullet::curl`].
    pub curl: f32,
    /// The colours at the middle of a flock and at its rim.
    pub colors: (Color, Color),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Gun {
    bank: Bank,
    angle: f32,
}

impl Controller for Gun {
    fn describe(this: &mut Describe<Self>) {
        this.on(Self::fire).hint("angle", FieldHint::Angle);
    }
}

impl Gun {
    fn fire(&mut self, volley: &Volley, cx: &mut Cx) -> Result {
        if volley.from != self.bank {
            return Ok(());
        }
        let muzzle = cx.world_pose(cx.me())?;
        let ships = flying(cx).filter_map(|ship| cx.world_position(ship).ok());
        let nearest = ships.map(|at| at - muzzle.position).min_by(|a, b| a.length().total_cmp(&b.length()));
        let first = match nearest.filter(|_| volley.aimed) {
            Some(way) => way.to_angle(),
            None => {
                self.angle = math::wrap_angle(self.angle + volley.turn);
                muzzle.rotation + self.angle
            }
        };
        let size = (f32::from(volley.size) * cx.of::<Boss>(cx.actor())?.density).ceil() as u16;
        for seed in (0..size).map(f32::from) {
            let outwards = (seed / f32::from(size)).sqrt();
            let drift = math::direction(seed * GOLDEN_ANGLE) * volley.spread * outwards;
            let color = volley.colors.0.mix(volley.colors.1, outwards);
            for flock in (0..volley.flocks).map(f32::from) {
                let heading = first + TAU * flock / f32::from(volley.flocks);
                let velocity = math::rotate(Vec2::X * volley.speed + drift, heading);
                let bullet = Bullet { velocity, curl: volley.curl, color };
                cx.spawn(Spawn::prefab("bullet").with((Transform::at(muzzle.position), bullet)))?;
            }
        }
        Ok(())
    }
}

/// A ring that grows for its life span, and ends every bullet that it reaches.
#[derive(Clone, Serialize, Deserialize)]
struct Blast {
    speed: f32,
}

impl Controller for Blast {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>().on(|_, touch: &ContactEnter, cx| {
            cx.destroy(touch.other);
            Ok(())
        });
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let growth = self.speed * cx.dt();
        cx.get_mut::<Transform>()?.scale += growth;
        Ok(())
    }
}

/// Sets off a blast where the hook's node is.
pub(crate) fn blast(prefab: &str, cx: &mut Cx) -> Result {
    let at = cx.world_position(cx.me())?;
    cx.spawn(Spawn::prefab(prefab).with(Transform::at(at)))?;
    Ok(())
}
