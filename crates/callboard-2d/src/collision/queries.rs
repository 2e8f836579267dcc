use callboard_core::{Actor, Actors, Refusal, WorldCx};
use glam::Vec2;

use super::{
    Class,
    item::Item,
    obstacles::{Obstacles, Owner, blocks},
    scene::Scene,
};
use crate::{ColliderKind, Layer, Mask, Pose, Shape, geometry::Primitive};

/// What a query may find. A [`Layer`] or a [`Mask`] converts to one. The masks of what is found play no part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Filter {
    mask: Mask,
    except: Option<Actor>,
    solid: bool,
}

impl Filter {
    /// Finds everything.
    pub const ALL: Self = Self { mask: Mask::ALL, except: None, solid: false };

    /// Passes over an actor with its parts, or over one part.
    pub fn except(self, node: Actor) -> Self {
        Self { except: Some(node), ..self }
    }

    /// Finds only what would stop a body: solids, and for a cast the tops of one-way platforms.
    pub fn solid(self) -> Self {
        Self { solid: true, ..self }
    }

    pub(super) fn has_class(self, class: Class) -> bool {
        self.mask.contains(class.layer)
    }

    pub(super) fn has_item(self, item: &Item) -> bool {
        self.except.is_none_or(|node| node != item.node && node != item.actor)
    }

    fn select(self, scene: &mut Scene) -> impl Obstacles {
        scene.grid.prepare_search(|class| self.has_class(class));
        scene.obstacles(move |class| self.has_class(class), move |item: &Item| self.has_item(item))
    }

    /// Fills an empty list with the nodes that a primitive overlaps, in order.
    pub(super) fn overlaps(self, obstacles: &impl Obstacles, primitive: &Primitive, found: &mut Vec<Actor>) {
        obstacles.near(primitive.bounds(), &mut |obstacle| {
            if (!self.solid || obstacle.kind == ColliderKind::Solid)
                && found.last() != Some(&obstacle.owner.node)
                && primitive.penetration(&obstacle.primitive).depth >= primitive.slack()
            {
                found.push(obstacle.owner.node);
            }
        });
        found.sort_unstable();
        found.dedup();
    }

    pub(super) fn cast(self, obstacles: &impl Obstacles, primitive: &Primitive, motion: Vec2) -> Option<Hit> {
        if motion.length() == 0.0 {
            return None;
        }
        let slack = primitive.slack();
        let (impact, obstacle) = obstacles.first_impact(primitive, motion, |obstacle| {
            primitive
                .sweep(motion, &obstacle.primitive, slack)
                .filter(|impact| !self.solid || blocks(obstacle.kind, impact.normal))
        })?;
        let Owner { node, actor, .. } = obstacle.owner;
        let point = primitive.translated(motion * impact.fraction).touch_point(&obstacle.primitive, impact.normal);
        Some(Hit { actor, node, point, normal: impact.normal, fraction: impact.fraction })
    }
}

impl From<Mask> for Filter {
    fn from(mask: Mask) -> Self {
        Self { mask, ..Self::ALL }
    }
}

impl From<Layer> for Filter {
    fn from(layer: Layer) -> Self {
        Mask::from(layer).into()
    }
}

/// The first thing that a cast met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The actor that was met.
    pub actor: Actor,
    /// The node with the collider or tile map: that actor, or one of its parts.
    pub node: Actor,
    /// Where they touch, in the world.
    pub point: Vec2,
    /// The unit normal of the surface that was met.
    pub normal: Vec2,
    /// How much of the motion was made, from 0 to 1.
    pub fraction: f32,
}

/// Asking what is where. Answers reflect every write so far, even one made a line earlier, and ties go by handle.
///
/// A query with a number that is not finite, or in an app without the plugin, is a fault and finds nothing.
/// Code that can only read asks a [`Scan`](crate::Scan) instead.
pub trait Collide: crate::Sealed {
    /// The nodes that a shape overlaps, in order. To adjoin is not to overlap, but a point finds what it lies on the
    /// edge of.
    fn overlaps(&mut self, shape: Shape, at: impl Into<Pose>, filter: impl Into<Filter>) -> Actors;

    /// The first thing that a shape would meet on its way. It passes over what it starts in or merely slides along.
    fn cast_shape(
        &mut self,
        shape: Shape,
        from: impl Into<Pose>,
        motion: Vec2,
        filter: impl Into<Filter>,
    ) -> Option<Hit>;

    /// The first thing on the line from `from` to `from + motion`. It passes over what it starts in.
    fn cast_ray(&mut self, from: Vec2, motion: Vec2, filter: impl Into<Filter>) -> Option<Hit> {
        self.cast_shape(Shape::POINT, from, motion, filter)
    }
}

impl Collide for WorldCx<'_> {
    fn overlaps(&mut self, shape: Shape, at: impl Into<Pose>, filter: impl Into<Filter>) -> Actors {
        let filter = filter.into();
        let primitive = query_primitive(shape, at.into(), Vec2::ZERO);
        Actors::filled(|found| {
            _ = run_query(self, primitive, |scene, primitive| filter.overlaps(&filter.select(scene), primitive, found))
        })
    }

    fn cast_shape(
        &mut self,
        shape: Shape,
        from: impl Into<Pose>,
        motion: Vec2,
        filter: impl Into<Filter>,
    ) -> Option<Hit> {
        let filter = filter.into();
        run_query(self, query_primitive(shape, from.into(), motion), |scene, primitive| {
            filter.cast(&filter.select(scene), primitive, motion)
        })?
    }
}

/// The primitive that a query asks about, unless it or its motion is not finite.
pub(super) fn query_primitive(shape: Shape, pose: Pose, motion: Vec2) -> Result<Primitive, Refusal> {
    let primitive = Some(shape.primitive(Vec2::ZERO, &pose))
        .filter(|primitive| primitive.is_finite() && motion.length().is_finite());
    primitive.ok_or_else(|| Refusal::Invalid("a collision query needs a finite shape, position and length".into()))
}

fn run_query<R>(
    cx: &mut WorldCx,
    primitive: Result<Primitive, Refusal>,
    query: impl FnOnce(&mut Scene, &Primitive) -> R,
) -> Option<R> {
    let no_plugin = |_| Refusal::Invalid("a collision query needs `.plugin(Plugin2d)`".into());
    let answer =
        primitive.and_then(|primitive| Scene::with(cx, |scene, _| query(scene, &primitive)).map_err(no_plugin));
    answer.map_err(|cause| cx.report(cause)).ok()
}
