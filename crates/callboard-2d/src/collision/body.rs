use callboard_core::{Actor, Controller, Cx, Describe, Error, Inspect, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    item::{Geometry, Item},
    scene::Scene,
    slide::Slide,
};
use crate::{
    Collider, ColliderKind, Place, Transform,
    transform::{lineage, pose_of},
};

/// Moves its node by a velocity, sliding along the tiles, solids and one-way platforms that its [`Collider`] meets.
///
/// It moves in `simulate` at [`Body::ORDER`], after the hooks and states that steer it. It pushes nothing, and does
/// not bounce. While its collider is disabled it passes through everything.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    /// In world units a second. What points into a surface is lost on meeting it.
    pub velocity: Vec2,
    /// Added to the velocity's y each second.
    pub gravity: f32,
    /// The steepest slope that it stands on and walks up, in radians; a little over 45 degrees unless set.
    /// Seen from above there are no floors: set it to 0, and the body slides along every wall alike.
    pub max_slope: f32,
    /// While set, it falls through one-way platforms.
    pub drop_through: bool,
    ground: Option<(Actor, Vec2)>,
    wall: Option<(Actor, Vec2)>,
    ceiling: Option<(Actor, Vec2)>,
}

impl Default for Body {
    fn default() -> Self {
        let (ground, wall, ceiling) = (None, None, None);
        Self { velocity: Vec2::ZERO, gravity: 0.0, max_slope: 0.8, drop_through: false, ground, wall, ceiling }
    }
}

impl Body {
    /// Its order within `simulate`. A controller with a higher one sees where bodies have come to.
    pub const ORDER: i32 = 1000;

    /// The same, with a velocity.
    #[must_use]
    pub fn velocity(self, velocity: Vec2) -> Self {
        Self { velocity, ..self }
    }

    /// The same, with another steepest slope. A game that is seen from above wants 0.
    #[must_use]
    pub fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// The same, with gravity.
    #[must_use]
    pub fn gravity(self, gravity: f32) -> Self {
        Self { gravity, ..self }
    }

    /// Whether its last move left it standing.
    pub fn on_ground(&self) -> bool {
        self.ground.is_some()
    }

    /// Whether its last move ran into a wall.
    pub fn on_wall(&self) -> bool {
        self.wall.is_some()
    }

    /// Whether its last move ran into a ceiling.
    pub fn on_ceiling(&self) -> bool {
        self.ceiling.is_some()
    }

    /// The node that it stands on, and the normal there.
    pub fn ground(&self) -> Option<(Actor, Vec2)> {
        self.ground
    }

    /// The node whose wall it ran into, and the normal there.
    pub fn wall(&self) -> Option<(Actor, Vec2)> {
        self.wall
    }

    /// The node whose ceiling it ran into, and the normal there.
    pub fn ceiling(&self) -> Option<(Actor, Vec2)> {
        self.ceiling
    }
}

impl Controller for Body {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>().requires::<Collider>().order(Self::ORDER);
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let (me, actor, dt) = (cx.me(), cx.actor(), cx.dt());
        let velocity = self.velocity + Vec2::Y * (self.gravity * dt);
        if !(velocity.length().is_finite() && self.max_slope.is_finite()) {
            return Err(Error::msg("a body's velocity, gravity and max_slope must be finite numbers"));
        }
        if dt == 0.0 {
            return Ok(());
        }
        let (&collider, pose) = (cx.get::<Collider>()?, pose_of(cx, me));
        let mut slide = Slide::new(collider.shape.form(collider.offset, &pose), velocity, self.max_slope);
        slide.drop_through = self.drop_through;
        slide.floor = self.ground.map(|(node, normal)| ((node, node, false), normal));
        let enabled = cx.is_enabled::<Collider>(me);
        Scene::with(cx, |scene, cx| {
            // What it carries moves with it, and so could never be got out of the way of.
            let in_the_way = |item: &Item| {
                !matches!(item.geometry, Geometry::Form(ColliderKind::Trigger, _))
                    && item.actor != actor
                    && lineage(cx, item.node).all(|above| above != me)
            };
            slide.run(&scene.among(|class| enabled && collider.class().meets(class), in_the_way), dt);
        })?;
        self.velocity = slide.velocity;
        [self.ground, self.wall, self.ceiling] =
            [slide.floor, slide.wall, slide.ceiling].map(|side| side.map(|((node, ..), normal)| (node, normal)));
        if slide.moved != Vec2::ZERO {
            cx.set_world_position(me, pose.position + slide.moved)?;
        }
        Ok(())
    }
}
