//! A body's own move, among obstacles that stand still. How they push it is in [`push`](super::push).

use callboard_core::Actor;
use glam::Vec2;

use super::{
    obstacles::{Obstacle, Obstacles, blocks},
    push::Crushers,
};
use crate::{
    ColliderKind,
    geometry::{Impact, Primitive},
    math,
};

/// How often one move may be deflected, and how often a body is pushed to free it.
pub(super) const MAX_STEPS: usize = 12;
/// A normal with more than this of up or down in it belongs to a floor or a ceiling, whatever the slope allowed.
const LEVEL: f32 = 0.9999;
/// In radians. It keeps rounding from making a wall of a slope that is exactly as steep as a body allows.
const SLOPE_MARGIN: f32 = 0.001;
/// Unit normals with a greater dot product than this are taken to be of one surface.
pub(super) const PARALLEL: f32 = 0.9999;

/// The node that a body touches, and the normal there.
pub(super) type Surface = (Actor, Vec2);

/// One move of a body: what goes in, and afterwards what came of it.
pub(super) struct Slide {
    /// Where the body starts.
    pub primitive: Primitive,
    /// That primitive's [`Primitive::slack`].
    pub slack: f32,
    /// A gap or an overlap no wider than this is a touch.
    pub skin: f32,
    pub velocity: Vec2,
    /// Whether it starts on its way up, in which case no floor holds it.
    pub rising: bool,
    /// The cosine of the steepest slope that is still a floor.
    floor_cosine: f32,
    pub drop_through: bool,
    /// Whether it stops rigid bodies. They sink a little way into it, which must neither move it nor crush it.
    pub is_solid: bool,
    pub moved: Vec2,
    /// The floor that the move ends on. It starts as the floor of the previous move.
    pub floor: Option<Surface>,
    pub wall: Option<Surface>,
    pub ceiling: Option<Surface>,
    /// The solids that crush the body. They start as those of the previous move.
    pub crushers: Crushers,
}

impl Slide {
    pub fn new(primitive: Primitive, velocity: Vec2, max_slope: f32) -> Self {
        Self {
            primitive,
            slack: primitive.slack(),
            skin: primitive.tolerance() * 2.0,
            velocity,
            rising: velocity.y < 0.0,
            floor_cosine: math::cos(max_slope.abs() + SLOPE_MARGIN).clamp(0.1, LEVEL),
            drop_through: false,
            is_solid: false,
            moved: Vec2::ZERO,
            floor: None,
            wall: None,
            ceiling: None,
            crushers: Crushers::default(),
        }
    }

    pub fn run(&mut self, obstacles: &impl Obstacles, dt: f32) {
        let earlier_floor = self.floor.take();
        self.push_out(obstacles);
        let (start, wanted) = (self.moved, self.velocity * dt);
        let mut motion = wanted;
        let mut last_normal = None;
        let mut on_slope = earlier_floor.is_some_and(|(_, normal)| is_sloped(normal));
        for _ in 0..MAX_STEPS {
            let Some((impact, obstacle)) = self.cast(obstacles, &self.here(), motion) else {
                self.moved += motion;
                break;
            };
            self.moved += motion * impact.fraction;
            let (normal, step) =
                self.true_surface(&obstacle, motion, impact.normal, |from, probe| self.cast(obstacles, from, probe));
            self.moved += step;
            motion *= 1.0 - impact.fraction;
            let on_floor = self.floor.is_some();
            self.touch(obstacle.owner.node, normal);
            if self.is_floor(normal) {
                motion = self.along(motion, normal);
                self.velocity.y = if self.rising { self.velocity.y } else { 0.0 };
                on_slope |= is_sloped(normal);
            } else if on_floor && !self.rising {
                (motion, self.velocity.x) = (Vec2::ZERO, 0.0);
            } else if normal.y < 0.0 && self.floor_cosine < LEVEL {
                // Keeping the vertical part alone is what stops a body from pushing its way up a steep slope.
                motion.x = -motion.y * normal.y / normal.x;
                self.velocity.x = if self.velocity.x * normal.x < 0.0 { 0.0 } else { self.velocity.x };
            } else {
                motion = self.along(motion, normal);
                self.velocity -= normal * math::min(self.velocity.dot(normal), 0.0);
            }
            let wedged = last_normal.is_some_and(|last: Vec2| motion.dot(last) < -self.slack);
            if wedged && !self.is_floor(normal) {
                self.velocity = Vec2::ZERO;
                break;
            }
            last_normal = Some(normal);
        }
        if !self.rising {
            // A body that walked along a slope or over a crest follows the ground down. One that left a ledge falls.
            let drop = self.steepest_drop(wanted.x.abs()) + math::max(start.y - self.moved.y, 0.0);
            self.find_floor(obstacles, if earlier_floor.is_some() { drop } else { 0.0 }, on_slope);
            self.velocity.y = if self.floor.is_some() { 0.0 } else { self.velocity.y };
        }
    }

    pub fn here(&self) -> Primitive {
        self.primitive.translated(self.moved)
    }

    pub fn is_floor(&self, normal: Vec2) -> bool {
        -normal.y >= self.floor_cosine
    }

    /// How far a floor may fall away over a horizontal distance.
    pub fn steepest_drop(&self, run: f32) -> f32 {
        run * (1.0 - self.floor_cosine * self.floor_cosine).sqrt() / self.floor_cosine
    }

    /// Settles on the floor that it touches, or on one up to `drop` below: a sloped one, or else any if `onto_level`.
    pub fn find_floor(&mut self, obstacles: &impl Obstacles, drop: f32, onto_level: bool) {
        let reach = self.skin + drop;
        let hit = self.cast(obstacles, &self.here(), Vec2::Y * reach).filter(|(impact, _)| {
            let follows = onto_level || is_sloped(impact.normal);
            self.is_floor(impact.normal) && (follows || impact.fraction * reach <= self.skin)
        });
        self.floor = hit.map(|(impact, obstacle)| (obstacle.owner.node, impact.normal));
        if let Some((impact, _)) = hit {
            self.moved.y += impact.fraction * reach;
        }
    }

    /// Where the body, starting as `primitive`, is stopped by an obstacle. One that it is inside stops it from going deeper.
    pub fn meet(&self, primitive: &Primitive, motion: Vec2, obstacle: &Obstacle) -> Option<Impact> {
        if self.drop_through && obstacle.kind == ColliderKind::OneWay {
            return None;
        }
        let leads_into = |normal: Vec2| motion.dot(normal) < -self.slack / 8.0;
        match primitive.sweep(motion, &obstacle.primitive, self.slack) {
            Some(impact) if blocks(obstacle.kind, impact.normal) => Some(impact),
            // At the very corner of a one-way shape, a sweep may have met the side in place of the top.
            Some(impact) => {
                let mut normals =
                    primitive.translated(motion * impact.fraction).normals_at(&obstacle.primitive, self.skin);
                let normal = normals.find(|&normal| blocks(obstacle.kind, normal) && leads_into(normal))?;
                Some(Impact { normal, ..impact })
            }
            // A sweep passes over what is deeper than the slack. The threshold here is lower, lest rounding leave a
            // gap.
            None => {
                let overlap = self.overlap(primitive, obstacle).filter(|overlap| overlap.depth > self.slack * 0.9)?;
                leads_into(overlap.normal).then_some(Impact { fraction: 0.0, rank: 0.0, normal: overlap.normal })
            }
        }
    }

    fn cast(&self, obstacles: &impl Obstacles, from: &Primitive, motion: Vec2) -> Option<(Impact, Obstacle)> {
        if motion.length() == 0.0 {
            return None;
        }
        obstacles.first_impact(from, motion, |obstacle| self.meet(from, motion, obstacle))
    }

    /// What is left of a motion along a surface. On a floor that is the horizontal part, so that nothing creeps
    /// downhill.
    fn along(&self, motion: Vec2, normal: Vec2) -> Vec2 {
        match self.is_floor(normal) {
            true => Vec2::new(motion.x, -motion.x * normal.x / normal.y),
            false => motion - normal * motion.dot(normal),
        }
    }

    /// The normal of the surface that the body has run into, and the small step that puts the body on that surface.
    ///
    /// Where corner meets corner, as at the toe of a slope or between two of its tiles, a sweep may report either of
    /// two faces, and one of those may be buried in a neighbour. The true one is that along which the body can go on.
    /// `cast` finds what a primitive would meet on a short way.
    pub fn true_surface(
        &self,
        met: &Obstacle,
        motion: Vec2,
        reported: Vec2,
        cast: impl Fn(&Primitive, Vec2) -> Option<(Impact, Obstacle)>,
    ) -> (Vec2, Vec2) {
        let (here, as_reported) = (self.here(), (reported, Vec2::ZERO));
        // A body that takes a level floor for a slope meets the slope next. One that allows no slope would stop there.
        if self.is_floor(reported) && (self.floor_cosine < LEVEL || motion.x == 0.0) {
            return as_reported;
        }
        let is_open = |&(normal, step): &(Vec2, Vec2)| {
            let probe = self.along(motion, normal).try_normalize().map(|way| way * self.skin * 4.0);
            let goes_on =
                |(next, _): (Impact, _)| next.rank > 1.0 || self.is_floor(normal) && self.is_floor(next.normal);
            probe.is_some_and(|probe| cast(&here.translated(step), probe).is_none_or(goes_on))
        };
        let others = || {
            here.normals_at(&met.primitive, self.skin)
                .filter(|&other| other.dot(reported) < PARALLEL && motion.dot(other) < 0.0 && blocks(met.kind, other))
                .map(|other| (other, other * math::max(here.depth_along(&met.primitive, other), 0.0)))
        };
        if others().next().is_none() || is_open(&as_reported) {
            return as_reported;
        }
        let floor = others().find(|other| self.is_floor(other.0) && is_open(other));
        floor.or_else(|| others().find(is_open)).unwrap_or(as_reported)
    }

    fn touch(&mut self, node: Actor, normal: Vec2) {
        let side = match (self.is_floor(normal), self.is_floor(-normal)) {
            (true, _) => &mut self.floor,
            (_, true) => &mut self.ceiling,
            _ => &mut self.wall,
        };
        *side = Some((node, normal));
    }
}

/// Whether a floor is tilted by more than rounding. Even a slight tilt drops away by more than the skin in one step.
fn is_sloped(floor_normal: Vec2) -> bool {
    floor_normal.x.abs() > 1e-5
}

#[cfg(test)]
#[path = "slide_tests.rs"]
mod tests;
