//! What the rooms are furnished with: gates, crates, water and rafts.

use callboard::{physics::RigidBody, prelude::*};

use crate::{hero::standing, items::Bag, party::RoomChanged};

const WALLS: Layer = Layer::new(0);
const RAFTS: Layer = Layer::new(9);
/// How near a hero must bring a key to its lock, and a crate to a socket, in pixels.
const KEY_REACH: f32 = 36.0;
const SOCKET_REACH: f32 = 7.0;

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Gate>("Gate").controller::<Crate>("Crate").controller::<Raft>("Raft");
}

/// It bars the way until it has what it needs.
#[derive(Clone, Serialize, Deserialize)]
struct Gate {
    needs: Need,
}

#[derive(Clone, Serialize, Deserialize)]
enum Need {
    /// Nothing with this tag is left in its room.
    NoneLeft(String),
    /// A hero brings this item.
    Key(String),
}

impl Controller for Gate {
    fn describe(this: &mut Describe<Self>) {
        this.every(10);
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let opens = match &self.needs {
            Need::NoneLeft(tag) => cx.tagged(tag).all(|other| cx.level_of(other) != cx.level_of(cx.me())),
            Need::Key(key) => {
                let hero = cx.nearest(cx.me(), standing(cx));
                cx.resource::<Bag>()?.has(key) && hero.is_some_and(|(_, way)| way.length() < KEY_REACH)
            }
        };
        if opens {
            cx.destroy(cx.me());
        }
        Ok(())
    }
}

/// It fills a socket that it is pushed onto. One that is stuck in a corner is put back when the party leaves.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Crate {
    home: Vec2,
}

impl Controller for Crate {
    fn describe(this: &mut Describe<Self>) {
        this.every(3).on(|it, _: &RoomChanged, cx| {
            cx.get_mut::<Transform>()?.teleport(it.home);
            cx.get_mut::<RigidBody>()?.velocity = Vec2::ZERO;
            Ok(())
        });
    }

    fn awake(&mut self, cx: &mut Cx) -> Result {
        self.home = cx.get::<Transform>()?.position;
        Ok(())
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if let Some((socket, way)) = cx.nearest(cx.me(), cx.tagged("socket"))
            && way.abs().max_element() < SOCKET_REACH
        {
            cx.destroy(socket);
            cx.destroy(cx.me());
        }
        Ok(())
    }
}

/// It goes to and fro, and rests at each end.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Raft {
    /// Its far end, in the world.
    to: Vec2,
    /// The seconds that it takes there and back.
    period: f32,
    from: Vec2,
    /// How much of that it has done, from 0 to 1.
    phase: f32,
    velocity: Vec2,
}

impl Controller for Raft {
    fn describe(this: &mut Describe<Self>) {
        // Heroes add its velocity to their own.
        this.order(-1);
    }

    fn awake(&mut self, cx: &mut Cx) -> Result {
        self.from = cx.get::<Transform>()?.position;
        Ok(())
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let (dt, was) = (cx.dt(), cx.get::<Transform>()?.position);
        self.phase = (self.phase + dt / self.period).fract();
        let share = 0.5 - 0.6 * math::cos(self.phase * std::f32::consts::TAU);
        let at = self.from.lerp(self.to, share.clamp(0.0, 1.0));
        self.velocity = if dt > 0.0 { (at - was) / dt } else { Vec2::ZERO };
        cx.get_mut::<Transform>()?.position = at;
        Ok(())
    }
}

/// The velocity of the raft at a point, or else zero.
pub(crate) fn drift_at(point: Vec2, cx: &mut Cx) -> Vec2 {
    cx.overlaps(Shape::POINT, point, RAFTS)
        .find_map(|raft| cx.of::<Raft>(raft).ok())
        .map_or(Vec2::ZERO, |it| it.velocity)
}

/// Whether a point is over water with no raft on it. Water is all that the rooms' tiles have besides solids.
pub(crate) fn is_water(point: Vec2, cx: &mut Cx) -> bool {
    let mut is_in = |filter: Filter| cx.overlaps(Shape::POINT, point, filter).next().is_some();
    is_in(WALLS.into()) && !is_in(Filter::from(WALLS).solid()) && !is_in(RAFTS.into())
}
