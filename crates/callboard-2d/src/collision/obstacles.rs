//! Casting a primitive through obstacles, wherever those come from.

use callboard_core::Actor;
use glam::Vec2;

use crate::{
    ColliderKind, Rect,
    geometry::{Impact, Primitive},
    math,
};

/// A long cast looks this far at first and twice as far each time, so that a near hit ends it early.
const FIRST_STRETCH: f32 = 64.0;

/// The node that a primitive belongs to. The order of owners breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Owner {
    pub node: Actor,
    pub actor: Actor,
    /// Whether it is one of the shapes of the node's tile map.
    pub is_tile: bool,
    /// Whether it is a part of a dynamic rigid body.
    pub is_solved: bool,
}

/// One primitive that is in the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Obstacle {
    pub owner: Owner,
    pub primitive: Primitive,
    pub kind: ColliderKind,
    /// How far it has just moved to be where it is. This is zero except while solids carry and push bodies.
    pub motion: Vec2,
}

impl Obstacle {
    /// The obstacle as it was with this fraction of its motion still to make.
    pub fn rewound(&self, left: f32) -> Self {
        Self { primitive: self.primitive.translated(self.motion * -left), ..*self }
    }
}

pub(super) trait Obstacles {
    /// Visits at least everything that intersects `area`: owners in any order, one owner's primitives in a fixed one.
    fn near(&self, area: Rect, visit: &mut impl FnMut(Obstacle));

    /// The earliest of the impacts that `meet` finds with the obstacles along a primitive's way.
    fn first_impact(
        &self,
        primitive: &Primitive,
        motion: Vec2,
        meet: impl Fn(&Obstacle) -> Option<Impact>,
    ) -> Option<(Impact, Obstacle)> {
        let length = motion.length();
        if !(length.is_finite() && primitive.is_finite()) {
            return None;
        }
        let bounds = primitive.bounds().grown(Vec2::splat(primitive.tolerance()));
        let mut first: Option<(Impact, Obstacle)> = None;
        let (mut from, mut stretch) = (0.0, FIRST_STRETCH / length);
        while from < 1.0 && first.is_none_or(|(impact, _)| impact.rank > from) {
            let to = math::min(from + stretch, 1.0);
            self.near(bounds.translated(motion * from).union(&bounds.translated(motion * to)), &mut |obstacle| {
                if let Some(impact) = meet(&obstacle)
                    && first.is_none_or(|(best, held)| (impact.rank, obstacle.owner) < (best.rank, held.owner))
                {
                    first = Some((impact, obstacle));
                }
            });
            (from, stretch) = (to, stretch * 2.0);
        }
        first
    }
}

/// Whether a surface with this normal stops a body.
pub(crate) fn blocks(kind: ColliderKind, normal: Vec2) -> bool {
    kind == ColliderKind::Solid || (kind == ColliderKind::OneWay && normal.y < -0.5)
}
