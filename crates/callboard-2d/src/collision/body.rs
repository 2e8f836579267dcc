use callboard_core::{Actor, Controller, Cx, Describe, Error, FieldHint, Inspect, Result, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    carry,
    item::Item,
    push::{Crusher, Crushers},
    scene::Scene,
    slide::Slide,
    solver::{Shove, shove},
    stacks::can_be_lifted,
};
use crate::{
    Collider, ColliderKind, Place, Transform,
    geometry::Primitive,
    math,
    transform::{pose_of, self_and_ancestors},
};

/// Moves its node by a velocity, sliding along the tiles, solids and one-way platforms that its [`Collider`] meets.
///
/// It moves in `simulate` at [`Body::ORDER`], after the hooks and states that steer it. What it stands on carries
/// it, and a solid that moves into it pushes it, but never through another: it then hears [`BodyCrushed`]. It does not
/// bounce. While its collider is disabled it passes through everything.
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
    /// How hard it pushes rigid bodies, and how much it weighs on them; 1 unless set.
    pub mass: f32,
    ground: Option<(Actor, Vec2)>,
    wall: Option<(Actor, Vec2)>,
    ceiling: Option<(Actor, Vec2)>,
    crushers: Crushers,
}

/// Sent to a body's actor when the body comes to be inside a solid and has no room to get out.
///
/// The body stays where it is. It is not sent again until the body has been free.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyCrushed {
    /// The actor that crushes it.
    pub other: Actor,
    /// The node with the solid collider or the tile map: that actor, or one of its parts.
    pub other_part: Actor,
    /// The node with the body.
    pub part: Actor,
    /// The unit direction in which it is pushed.
    pub normal: Vec2,
}

impl Default for Body {
    fn default() -> Self {
        let (ground, wall, ceiling, crushers) = (None, None, None, Crushers::default());
        Self {
            velocity: Vec2::ZERO,
            gravity: 0.0,
            max_slope: 0.8,
            drop_through: false,
            mass: 1.0,
            ground,
            wall,
            ceiling,
            crushers,
        }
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

    /// Whether it is inside a solid, with no room to get out.
    pub fn is_crushed(&self) -> bool {
        self.crusher().is_some()
    }

    /// The node that crushes it, and the direction in which that pushes.
    pub fn crusher(&self) -> Option<(Actor, Vec2)> {
        self.crushers[0].map(|crusher| (crusher.node, crusher.normal))
    }

    /// False in a game that is seen from above, where what lies below a body on the screen is a wall like any other.
    pub(super) fn has_floors(&self) -> bool {
        self.max_slope != 0.0 || self.gravity > 0.0
    }

    /// Begins a move, with what the last one has left to it.
    pub(super) fn slide(&self, collider: &Collider, primitive: Primitive, velocity: Vec2) -> Slide {
        let mut slide = Slide::new(primitive, velocity, self.max_slope);
        (slide.drop_through, slide.floor, slide.crushers) = (self.drop_through, self.ground, self.crushers);
        slide.is_solid = collider.kind == ColliderKind::Solid;
        slide
    }

    /// Passes on to the dynamic rigid bodies that a move has met the `velocity` that it has lost on them.
    fn shove_rigid_bodies(
        &self,
        me: Actor,
        velocity: Vec2,
        slide: &mut Slide,
        scene: &Scene,
        cx: &mut WorldCx,
    ) -> Result {
        for (surface, is_floor) in [(slide.floor, self.has_floors()), (slide.wall, false), (slide.ceiling, false)] {
            let Some((node, normal)) = surface else { continue };
            let (here, mut point) = (slide.here(), None);
            for item in scene.items_of(node).filter(|item| item.is_solved) {
                item.obstacles_near(here.bounds().grown(Vec2::splat(slide.skin)), &mut |obstacle| {
                    point.get_or_insert_with(|| here.touch_point(&obstacle.primitive, normal));
                });
            }
            let Some(point) = point else { continue };
            let is_riding = is_floor && self.ground.is_some_and(|(ground, _)| ground == node);
            let direction = if is_floor { Vec2::Y } else { -normal };
            let speed =
                shove(cx, &Shove { nodes: (me, node), mass: self.mass, velocity, is_riding, point, direction })?;
            if !is_floor {
                slide.velocity += direction * math::max(speed - slide.velocity.dot(direction), 0.0);
            }
        }
        Ok(())
    }

    /// Keeps the floor and the crushers that a move has ended with, and tells the actor if it is newly crushed.
    pub(super) fn keep(&mut self, slide: &Slide, part: Actor, cx: &mut WorldCx) {
        if !self.is_crushed()
            && let Some(Crusher { node, actor, normal, .. }) = slide.crushers[0]
            && let Some(owner) = cx.actor_of(part)
        {
            // It is sent only once, so no limit may drop it.
            cx.send_paired(owner, BodyCrushed { other: actor, other_part: node, part, normal });
        }
        (self.ground, self.crushers) = (slide.floor, slide.crushers);
    }
}

impl Controller for Body {
    fn describe(this: &mut Describe<Self>) {
        this.hint("max_slope", FieldHint::Angle)
            .hint("ground", FieldHint::Internal)
            .hint("wall", FieldHint::Internal)
            .hint("ceiling", FieldHint::Internal)
            .hint("crushers", FieldHint::Internal);
        this.requires::<Transform>().requires::<Collider>().order(Self::ORDER);
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let (me, actor, dt) = (cx.me(), cx.actor(), cx.dt());
        let velocity = self.velocity + Vec2::Y * (self.gravity * dt);
        if !(velocity.length().is_finite() && self.max_slope.is_finite()) {
            return Err(Error::msg("a body's velocity, gravity and max_slope must be finite numbers"));
        }
        if !(self.mass > 0.0 && self.mass.is_finite()) {
            return Err(Error::msg(format_args!("a body's mass must be above zero, not {}", self.mass)));
        }
        if dt == 0.0 {
            return Ok(());
        }
        let (&collider, pose) = (cx.get::<Collider>()?, pose_of(cx, me));
        let mut slide = self.slide(&collider, collider.shape.primitive(collider.offset, &pose), velocity);
        let enabled = cx.is_enabled::<Collider>(me);
        Scene::with(cx, |scene, cx| -> Result {
            let meets = |class| enabled && collider.class().meets(class);
            scene.grid.prepare_search(meets);
            let rise = (math::max(-velocity.y, 0.0) + slide.steepest_drop(velocity.x.abs())) * dt;
            let lifts = |item: &Item| can_be_lifted(item, me, rise, scene, cx);
            slide.run(&scene.obstacles(meets, |item| is_in_the_way(item, me, actor, cx) && !lifts(item)), dt);
            self.shove_rigid_bodies(me, velocity, &mut slide, scene, cx)
        })??;
        (self.velocity, self.wall, self.ceiling) = (slide.velocity, slide.wall, slide.ceiling);
        self.keep(&slide, me, cx);
        if slide.moved != Vec2::ZERO {
            cx.set_world_position(me, pose.position + slide.moved)?;
            carry::run(cx, Some(me))?;
        }
        Ok(())
    }
}

/// Whether an item can stop the body on this node of this actor. What is below the body moves with it, and so could
/// never be got out of the way of.
pub(super) fn is_in_the_way(item: &Item, body: Actor, actor: Actor, cx: &WorldCx) -> bool {
    item.blocks() && item.actor != actor && self_and_ancestors(cx, item.node).all(|above| above != body)
}
