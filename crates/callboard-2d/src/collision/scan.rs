//! Queries for code that can only read, and so cannot bring the scene's grid up to date.

use std::fmt;

use callboard_core::{Actors, Inspect, Refusal};
use glam::Vec2;

use super::{
    item::{LocatedItem, Placed},
    obstacles::{Obstacle, Obstacles},
    queries::query_primitive,
};
use crate::{Collider, Filter, Hit, Pose, Rect, Shape, TileMap};

/// All that collided at one moment, from [`Spatial::scan`](crate::Spatial::scan).
///
/// It gives the answers of [`Collide`](crate::Collide) to guards, render hooks and hosts, which can only read. Taking
/// it and each query visit every collider, so a hook that may write should ask its context instead. A query with a
/// number that is not finite is refused.
pub struct Scan(Vec<LocatedItem>);

impl Scan {
    pub(crate) fn of(cx: &(impl Inspect + ?Sized)) -> Self {
        let colliders = cx.actors::<Collider>().filter_map(|node| LocatedItem::collider(cx, node, cx.of(node).ok()?));
        // What cannot collide is left out in silence, since the simulation reports it.
        let maps = cx.actors::<TileMap>().filter_map(|node| LocatedItem::tiles(cx, node).ok()?);
        Self(colliders.chain(maps).filter(|found| found.bounds.is_some()).collect())
    }

    /// The nodes that a shape overlaps, in order.
    pub fn overlaps(&self, shape: Shape, at: impl Into<Pose>, filter: impl Into<Filter>) -> Result<Actors, Refusal> {
        let (primitive, filter) = (query_primitive(shape, at.into(), Vec2::ZERO)?, filter.into());
        Ok(Actors::filled(|found| filter.overlaps(&Filtered(self, filter), &primitive, found)))
    }

    /// The first thing that a shape would meet on its way.
    pub fn cast_shape(
        &self,
        shape: Shape,
        from: impl Into<Pose>,
        motion: Vec2,
        filter: impl Into<Filter>,
    ) -> Result<Option<Hit>, Refusal> {
        let (primitive, filter) = (query_primitive(shape, from.into(), motion)?, filter.into());
        Ok(filter.cast(&Filtered(self, filter), &primitive, motion))
    }

    /// The first thing on the line from `from` to `from + motion`.
    pub fn cast_ray(&self, from: Vec2, motion: Vec2, filter: impl Into<Filter>) -> Result<Option<Hit>, Refusal> {
        self.cast_shape(Shape::POINT, from, motion, filter)
    }
}

impl fmt::Debug for Scan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|found| found.item.node)).finish()
    }
}

struct Filtered<'a>(&'a Scan, Filter);

impl Obstacles for Filtered<'_> {
    fn near(&self, area: Rect, visit: &mut impl FnMut(Obstacle)) {
        let Self(Scan(items), filter) = self;
        let wanted = items
            .iter()
            .map(|found| Placed(&found.item, found.pose.position))
            .filter(|item| filter.has_class(item.class) && filter.has_item(item));
        for item in wanted {
            item.obstacles_near(area, visit);
        }
    }
}
