//! How obstacles move a body: by running into it, or by being where it is.
//!
//! Each surface that presses on the body is a [`Constraint`] on its velocity. The body takes the velocity nearest to
//! the one it wants that meets them all, and is swept on until it touches another. If there is none, it is being
//! crushed: what advances on it is let in, so that what stands still is never passed.

use callboard_core::Actor;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    obstacles::{Obstacle, Obstacles, blocks},
    slide::{MAX_STEPS, PARALLEL, Slide},
};
use crate::{
    ColliderKind,
    geometry::{Penetration, Primitive},
    math,
};

/// How far a body's feet may be below the top of a one-way platform and still be lifted onto it.
const ONE_WAY_DEPTH: f32 = 2.0;
/// A wedge may squeeze a body out this many times faster than it closes. A narrower one crushes it.
const MAX_SQUEEZE: f32 = 4.0;
/// How many surfaces can press on a body at once.
const MAX_CONSTRAINTS: usize = 6;

/// A solid that a body is inside, and cannot get out of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Crusher {
    pub node: Actor,
    pub actor: Actor,
    /// The way that it pushes.
    pub normal: Vec2,
    /// Whether it goes on pushing that way. Deep in a solid, the nearest way out would be through its back. This is not
    /// set for tiles that the body was put into, since other tiles of that map may be its floor.
    keeps_normal: bool,
}

/// The solids that crush a body. There is room for two, as a body may be caught between solids that both move.
pub(super) type Crushers = [Option<Crusher>; 2];

/// A surface that presses on a body, which must therefore move along `normal` by at least `speed`.
#[derive(Clone, Copy)]
struct Constraint {
    obstacle: Obstacle,
    normal: Vec2,
    speed: f32,
}

/// A few constraints, kept on the stack.
#[derive(Clone, Copy, Default)]
struct Constraints([Option<Constraint>; MAX_CONSTRAINTS]);

impl Constraints {
    fn iter(&self) -> impl Iterator<Item = &Constraint> + Clone {
        self.0.iter().flatten()
    }

    /// Once there is no room, the new one takes the last one's place.
    fn add(&mut self, constraint: Constraint) {
        let free = self.0.iter().position(Option::is_none);
        self.0[free.unwrap_or(MAX_CONSTRAINTS - 1)] = Some(constraint);
    }

    fn take_where(&mut self, taken: impl Fn(&Constraint) -> bool) -> impl Iterator<Item = Constraint> {
        self.0.iter_mut().filter_map(move |slot| slot.take_if(|constraint| taken(constraint)))
    }
}

impl Slide {
    /// Moves the body by `carry` while the obstacles make their own motions. `at_rest` has them where those end.
    pub fn be_pushed(&mut self, moving: &impl Obstacles, at_rest: &impl Obstacles, carry: Vec2) {
        let mut let_in = Constraints::default();
        self.sweep(moving, carry, None, &mut let_in);
        let solids = let_in.iter().filter(|constraint| constraint.obstacle.kind == ColliderKind::Solid);
        for constraint in solids.clone() {
            note(&mut self.crushers, &constraint.obstacle, constraint.normal, true);
        }
        self.push_out(at_rest);
        // A fast one may have gone right through the body, and so no longer overlap it.
        for Constraint { obstacle, normal, .. } in solids {
            if self.here().depth_along(&obstacle.primitive, *normal) > self.skin {
                note(&mut self.crushers, obstacle, *normal, true);
            }
        }
    }

    /// Frees the body from what it overlaps, or else notes what crushes it.
    ///
    /// The deepest overlap comes first, since the shallow way out of a tile may lead into its neighbour.
    pub fn push_out(&mut self, obstacles: &impl Obstacles) {
        let (mut fallback, mut lifts) = (self.moved, true);
        for step in 0..=MAX_STEPS {
            let deepest = self.deepest(obstacles, |obstacle| lifts || obstacle.kind == ColliderKind::Solid);
            // In a passage of its own size, rounding may leave it a little way inside one side or the other.
            let Some((overlap, obstacle)) = deepest.filter(|(it, _)| step < MAX_STEPS || it.depth > self.slack) else {
                self.crushers = Crushers::default();
                return;
            };
            if overlap.depth <= self.slack {
                self.moved += overlap.normal * overlap.depth;
                continue;
            }
            let (before, normal) = (self.moved, overlap.normal);
            let way_out = Constraint { obstacle, normal, speed: self.here().depth_along(&obstacle.primitive, normal) };
            if step < MAX_STEPS && self.sweep(obstacles, Vec2::ZERO, Some(way_out), &mut Constraints::default()) {
                continue;
            }
            if obstacle.kind == ColliderKind::OneWay {
                (self.moved, lifts) = (before, false);
                continue;
            }
            if step == 0 && self.kept_normal(&obstacle).is_some() {
                // It stays as far out of its crusher as there is room for.
                fallback = self.moved;
            }
            break;
        }
        self.moved = fallback;
        self.crushers = self.find_crushers(obstacles);
    }

    /// How deep a primitive is in an obstacle that should push it out, and which way that pushes.
    pub fn overlap(&self, primitive: &Primitive, obstacle: &Obstacle) -> Option<Penetration> {
        let found = primitive.penetration(&obstacle.primitive);
        if obstacle.kind == ColliderKind::Solid {
            let kept = self.kept_normal(obstacle).filter(|_| found.depth > self.skin);
            return Some(Penetration { normal: kept.unwrap_or(found.normal), ..found });
        }
        let lifts = !self.rising && !self.drop_through && found.depth <= ONE_WAY_DEPTH;
        (lifts && blocks(obstacle.kind, found.normal)).then_some(found)
    }

    fn kept_normal(&self, obstacle: &Obstacle) -> Option<Vec2> {
        let crusher = self.crushers.iter().flatten().find(|crusher| crusher.node == obstacle.owner.node)?;
        crusher.keeps_normal.then_some(crusher.normal)
    }

    fn deepest(
        &self,
        obstacles: &impl Obstacles,
        counts: impl Fn(&Obstacle) -> bool,
    ) -> Option<(Penetration, Obstacle)> {
        let (primitive, mut deepest) = (self.here(), None::<(Penetration, Obstacle)>);
        obstacles.near(primitive.bounds(), &mut |obstacle| {
            if counts(&obstacle)
                && let Some(found) = self.overlap(&primitive, &obstacle).filter(|found| found.depth > self.slack / 4.0)
                && !(self.is_solid && obstacle.owner.is_solved && !self.is_floor(found.normal))
                && deepest.is_none_or(|(most, held)| (found.depth, obstacle.owner) > (most.depth, held.owner))
            {
                deepest = Some((found, obstacle));
            }
        });
        deepest
    }

    /// The solids that it is deepest inside.
    fn find_crushers(&self, obstacles: &impl Obstacles) -> Crushers {
        let mut found = Crushers::default();
        for _ in 0..found.len() {
            let is_new =
                |obstacle: &Obstacle| found.iter().flatten().all(|crusher| crusher.node != obstacle.owner.node);
            let deepest = self.deepest(obstacles, |obstacle| obstacle.kind == ColliderKind::Solid && is_new(obstacle));
            if let Some((overlap, obstacle)) = deepest.filter(|(overlap, _)| overlap.depth > self.skin) {
                let keeps_normal = !obstacle.owner.is_tile || self.kept_normal(&obstacle).is_some();
                note(&mut found, &obstacle, overlap.normal, keeps_normal);
            }
        }
        found
    }

    /// Moves the body through one unit of time, in which each obstacle makes its motion, and says whether it got to the
    /// end.
    ///
    /// With a `way_out` of an overlap, it stops where that cannot be followed. Otherwise it goes on, and whatever it
    /// has had to give up on is added to `let_in`.
    fn sweep(
        &mut self,
        obstacles: &impl Obstacles,
        wanted: Vec2,
        way_out: Option<Constraint>,
        let_in: &mut Constraints,
    ) -> bool {
        let (mut pressing, mut left) = (Constraints::default(), 1.0);
        for _ in 0..MAX_STEPS {
            let velocity = match self.solve(pressing.iter().chain(&way_out), wanted) {
                Some(velocity) => velocity,
                None if way_out.is_some() => return false,
                None => self.give_in(&mut pressing, wanted, let_in),
            };
            let here = self.here();
            let hit = obstacles.first_impact(&here, velocity * left, |obstacle| {
                let impact = self.meet(&here, (velocity - obstacle.motion) * left, &obstacle.rewound(left))?;
                let presses = velocity.dot(impact.normal) < obstacle.motion.dot(impact.normal) - self.margin(velocity);
                let is_let_in = let_in
                    .iter()
                    .any(|it| it.obstacle.owner == obstacle.owner && it.normal.dot(impact.normal) > PARALLEL);
                let is_being_left = way_out.is_some_and(|way_out| self.is_one_mass(&here, obstacle, &way_out.obstacle));
                (presses && !is_let_in && !is_being_left).then_some(impact)
            });
            let Some((impact, obstacle)) = hit else {
                self.moved += velocity * left;
                return true;
            };
            self.moved += velocity * (left * impact.fraction);
            left *= 1.0 - impact.fraction;
            let here = self.here();
            let is_apart = |it: &Constraint| here.penetration(&it.obstacle.rewound(left).primitive).depth < -self.skin;
            pressing.take_where(is_apart).for_each(drop);
            // Only what moves with the obstacle can bury one of its faces.
            let cast = |from: &Primitive, probe| {
                obstacles.first_impact(from, probe, |other| {
                    let moves_along = other.motion.distance(obstacle.motion) <= self.skin;
                    self.meet(from, probe, &other.rewound(left)).filter(|_| moves_along)
                })
            };
            let (normal, step) =
                self.true_surface(&obstacle.rewound(left), velocity - obstacle.motion, impact.normal, cast);
            self.moved += step;
            pressing.add(Constraint { obstacle, normal, speed: obstacle.motion.dot(normal) });
        }
        false
    }

    /// Whether a body that is inside an obstacle may pass through it on its way out of another, as between two tiles of
    /// a floor that it was set down in.
    fn is_one_mass(&self, here: &Primitive, obstacle: &Obstacle, left: &Obstacle) -> bool {
        here.penetration(&obstacle.primitive).depth > self.skin
            && obstacle.primitive.penetration(&left.primitive).depth > -self.skin
            && (obstacle.owner == left.owner || self.crushers[0].is_none())
    }

    /// By how much rounding may make a velocity miss a constraint.
    fn margin(&self, velocity: Vec2) -> f32 {
        self.slack / 8.0 + velocity.abs().element_sum() * 8.0 * f32::EPSILON
    }

    /// The velocity nearest to `wanted` that meets every constraint. A floor lifts a body straight up if it can.
    fn solve<'a>(&self, constraints: impl Iterator<Item = &'a Constraint> + Clone, wanted: Vec2) -> Option<Vec2> {
        let all = || constraints.clone();
        let fastest = MAX_SQUEEZE * all().fold(wanted.length(), |most, it| math::max(most, it.speed.abs()));
        let is_allowed = |velocity: &Vec2| {
            let margin = self.margin(*velocity) / 2.0;
            velocity.length() <= fastest && all().all(|it| velocity.dot(it.normal) >= it.speed - margin)
        };
        if is_allowed(&wanted) {
            return Some(wanted);
        }
        let shortfall = |it: &Constraint| it.speed - wanted.dot(it.normal);
        let lifted =
            all().filter(|it| self.is_floor(it.normal)).map(|it| wanted + Vec2::Y * (shortfall(it) / it.normal.y));
        let along_one = all().map(|it| wanted + it.normal * shortfall(it));
        let along_two = all().enumerate().flat_map(|(nth, a)| {
            all()
                .skip(nth + 1)
                .map(|b| (a.normal.perp() * b.speed - b.normal.perp() * a.speed) / a.normal.perp_dot(b.normal))
        });
        let nearer = |a: Vec2, b: Vec2| if b.distance_squared(wanted) < a.distance_squared(wanted) { b } else { a };
        lifted
            .filter(is_allowed)
            .reduce(nearer)
            .or_else(|| along_one.chain(along_two).filter(is_allowed).reduce(nearer))
    }

    /// Lets advancing surfaces in until the rest leave the body a velocity: first one-way platforms, which crush
    /// nothing, then those that oppose what carries it, and then all.
    fn give_in(&self, pressing: &mut Constraints, wanted: Vec2, let_in: &mut Constraints) -> Vec2 {
        let turns: [&dyn Fn(&Constraint) -> bool; 3] = [
            &|it| it.obstacle.kind == ColliderKind::OneWay,
            &|it| wanted.dot(it.normal) < it.speed - self.margin(wanted),
            &|_| true,
        ];
        for has_turn in turns {
            for constraint in pressing.take_where(|it| it.speed > self.margin(wanted) / 2.0 && has_turn(it)) {
                let_in.add(constraint);
            }
            if let Some(velocity) = self.solve(pressing.iter(), wanted) {
                return velocity;
            }
        }
        Vec2::ZERO
    }
}

/// Adds a crusher, unless it is there already or there is no room.
fn note(crushers: &mut Crushers, obstacle: &Obstacle, normal: Vec2, keeps_normal: bool) {
    let (node, actor) = (obstacle.owner.node, obstacle.owner.actor);
    if let Some(slot) = crushers.iter_mut().find(|slot| slot.is_none_or(|crusher| crusher.node == node)) {
        slot.get_or_insert(Crusher { node, actor, normal, keeps_normal });
    }
}
