use callboard_core::{Actor, WorldCx};
use glam::Vec2;

use super::{
    Class,
    scene::{Item, Scene},
    slide::{Obstacles, blocks},
};
use crate::{ColliderKind, Layer, Mask, Pose, Shape};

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

    fn select(self, scene: &Scene) -> impl Obstacles<Owner = super::scene::Owner> {
        let wanted = move |item: &Item| self.except.is_none_or(|node| node != item.node && node != item.actor);
        scene.among(move |class: Class| self.mask.contains(class.layer), wanted)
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
pub trait Collide: crate::Sealed {
    /// Replaces the contents of `found` with the nodes that a shape overlaps, in order. To adjoin is not to overlap,
    /// but a point finds what it lies on the edge of.
    fn overlaps(&mut self, shape: Shape, at: impl Into<Pose>, filter: impl Into<Filter>, found: &mut Vec<Actor>);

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
    fn overlaps(&mut self, shape: Shape, at: impl Into<Pose>, filter: impl Into<Filter>, found: &mut Vec<Actor>) {
        let (form, filter) = (shape.form(Vec2::ZERO, &at.into()), filter.into());
        found.clear();
        ask(self, form.is_finite(), |scene| {
            filter.select(scene).near(form.bounds(), &mut |obstacle| {
                if (!filter.solid || obstacle.kind == ColliderKind::Solid)
                    && found.last() != Some(&obstacle.owner.0)
                    && form.penetration(&obstacle.form).depth >= form.slack()
                {
                    found.push(obstacle.owner.0);
                }
            });
        });
        found.sort_unstable();
        found.dedup();
    }

    fn cast_shape(
        &mut self,
        shape: Shape,
        from: impl Into<Pose>,
        motion: Vec2,
        filter: impl Into<Filter>,
    ) -> Option<Hit> {
        let (form, filter) = (shape.form(Vec2::ZERO, &from.into()), filter.into());
        let (impact, obstacle) = ask(self, form.is_finite() && motion.length().is_finite(), |scene| {
            filter.select(scene).cast(&form, motion, |kind, normal| !filter.solid || blocks(kind, normal))
        })??;
        let (node, actor, _) = obstacle.owner;
        let point = form.translated(motion * impact.fraction).touch_point(&obstacle.form, impact.normal);
        Some(Hit { actor, node, point, normal: impact.normal, fraction: impact.fraction })
    }
}

fn ask<R>(cx: &mut WorldCx, finite: bool, question: impl FnOnce(&Scene) -> R) -> Option<R> {
    let answer = match finite {
        true => Scene::with(cx, |scene, _| question(scene)).map_err(|_| "a collision query needs `.plugin(Plugin2d)`"),
        false => Err("a collision query needs a finite shape, position and length"),
    };
    answer.map_err(|cause| cx.report(callboard_core::Error::msg(cause))).ok()
}
