//! Casting and sliding a form through obstacles, wherever those come from.

use glam::Vec2;

use crate::{
    ColliderKind, Rect,
    geometry::{Form, Impact},
    math,
};

/// How often one move may be deflected, and how often a body is pushed to free it.
const MAX_STEPS: usize = 6;
/// A long cast looks this far at first and twice as far each time, so that a near hit ends it early.
const FIRST_STRETCH: f32 = 64.0;
/// How far a body's feet may be below the top of a one-way platform and still be lifted onto it, as by a lift.
const ONE_WAY_DEPTH: f32 = 2.0;
/// A normal with more than this of up or down in it belongs to a floor or a ceiling, whatever the slope allowed.
const LEVEL: f32 = 0.9999;

/// One form that is in the way. `K` says whose it is, and breaks ties.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle<K> {
    pub owner: K,
    pub form: Form,
    pub kind: ColliderKind,
}

pub(crate) trait Obstacles {
    type Owner: Copy + Ord;

    /// Visits at least everything that intersects `area`: owners in any order, one owner's forms in a fixed one.
    fn near(&self, area: Rect, visit: &mut impl FnMut(Obstacle<Self::Owner>));

    /// The first obstacle that a moving form meets and `accept` agrees to.
    fn cast(
        &self,
        form: &Form,
        motion: Vec2,
        accept: impl Fn(ColliderKind, Vec2) -> bool,
    ) -> Option<(Impact, Obstacle<Self::Owner>)> {
        let length = motion.length();
        if !(length > 0.0 && length.is_finite() && form.is_finite()) {
            return None;
        }
        let (slack, bounds) = (form.slack(), form.bounds().grown(Vec2::splat(form.tolerance())));
        let mut first: Option<(Impact, Obstacle<Self::Owner>)> = None;
        let (mut from, mut stretch) = (0.0, FIRST_STRETCH / length);
        while from < 1.0 && first.is_none_or(|(impact, _)| impact.rank > from) {
            let to = math::min(from + stretch, 1.0);
            self.near(bounds.translated(motion * from).union(&bounds.translated(motion * to)), &mut |obstacle| {
                if let Some(impact) = form.sweep(motion, &obstacle.form, slack)
                    && accept(obstacle.kind, impact.normal)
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

/// One move of a body: what goes in, and after [`Self::run`] what came of it.
pub(crate) struct Slide<K> {
    pub form: Form,
    pub velocity: Vec2,
    /// The cosine of the steepest slope that is still a floor.
    pub floor_cosine: f32,
    pub drop_through: bool,
    pub moved: Vec2,
    /// Going in, the floor of the move before.
    pub floor: Option<(K, Vec2)>,
    pub wall: Option<(K, Vec2)>,
    pub ceiling: Option<(K, Vec2)>,
}

impl<K: Copy + Ord> Slide<K> {
    pub fn new(form: Form, velocity: Vec2, max_slope: f32) -> Self {
        let floor_cosine = math::cos(max_slope).clamp(0.1, LEVEL);
        let moved = Vec2::ZERO;
        Self { form, velocity, floor_cosine, drop_through: false, moved, floor: None, wall: None, ceiling: None }
    }

    pub fn run(&mut self, obstacles: &impl Obstacles<Owner = K>, dt: f32) {
        let (earlier_floor, rising) = (self.floor.take(), self.velocity.y < 0.0);
        self.push_out(obstacles, rising);
        let wanted = self.velocity * dt;
        let mut motion = wanted;
        let mut last_normal = None;
        for _ in 0..MAX_STEPS {
            let Some((impact, obstacle)) = self.cast(obstacles, motion) else {
                self.moved += motion;
                break;
            };
            let normal = impact.normal;
            self.moved += motion * impact.fraction;
            motion *= 1.0 - impact.fraction;
            let on_floor = self.floor.is_some();
            self.touch(obstacle.owner, normal);
            if self.is_floor(normal) {
                // Keeping the horizontal part alone is what stops a body from creeping down a slope.
                motion.y = -motion.x * normal.x / normal.y;
                self.velocity.y = if rising { self.velocity.y } else { 0.0 };
            } else if on_floor && !rising {
                (motion, self.velocity.x) = (Vec2::ZERO, 0.0);
            } else if normal.y < 0.0 && self.floor_cosine < LEVEL {
                // Keeping the vertical part alone is what stops a body from pushing its way up a steep one.
                motion.x = -motion.y * normal.y / normal.x;
                self.velocity.x = if self.velocity.x * normal.x < 0.0 { 0.0 } else { self.velocity.x };
            } else {
                motion -= normal * motion.dot(normal);
                self.velocity -= normal * math::min(self.velocity.dot(normal), 0.0);
            }
            let wedged = last_normal.is_some_and(|last: Vec2| motion.dot(last) < -self.form.slack());
            if wedged && !self.is_floor(normal) {
                self.velocity = Vec2::ZERO;
                break;
            }
            last_normal = Some(normal);
        }
        if !rising {
            self.find_floor(obstacles, earlier_floor.map(|(_, normal)| normal), wanted.x.abs());
        }
    }

    fn here(&self) -> Form {
        self.form.translated(self.moved)
    }

    fn cast(&self, obstacles: &impl Obstacles<Owner = K>, motion: Vec2) -> Option<(Impact, Obstacle<K>)> {
        obstacles.cast(&self.here(), motion, |kind, normal| self.is_stopped_by(kind, normal))
    }

    fn is_stopped_by(&self, kind: ColliderKind, normal: Vec2) -> bool {
        blocks(kind, normal) && !(self.drop_through && kind == ColliderKind::OneWay)
    }

    fn is_floor(&self, normal: Vec2) -> bool {
        -normal.y >= self.floor_cosine
    }

    fn touch(&mut self, owner: K, normal: Vec2) {
        let side = match (self.is_floor(normal), self.is_floor(-normal)) {
            (true, _) => &mut self.floor,
            (_, true) => &mut self.ceiling,
            _ => &mut self.wall,
        };
        *side = Some((owner, normal));
    }

    /// Frees the body from what has moved into it, and from what rounding has let it sink into. Deepest first, since
    /// the shallow way out of a tile may lead into its neighbour. A body that cannot be freed is left where it was.
    fn push_out(&mut self, obstacles: &impl Obstacles<Owner = K>, rising: bool) {
        for step in 0..=MAX_STEPS {
            let (form, mut deepest) = (self.here(), None);
            obstacles.near(form.bounds(), &mut |obstacle| {
                let found = form.penetration(&obstacle.form);
                let lifts = !rising && found.depth <= ONE_WAY_DEPTH;
                if found.depth > form.slack() / 4.0
                    && self.is_stopped_by(obstacle.kind, found.normal)
                    && (obstacle.kind == ColliderKind::Solid || lifts)
                    && deepest.is_none_or(|(depth, owner, _)| (found.depth, obstacle.owner) > (depth, owner))
                {
                    deepest = Some((found.depth, obstacle.owner, found.normal));
                }
            });
            match deepest {
                None => return,
                Some((depth, ..)) if step == MAX_STEPS && depth > form.slack() => self.moved = Vec2::ZERO,
                Some((depth, _, normal)) => self.moved += normal * depth,
            }
        }
    }

    /// Settles on the floor beneath, if any. A body that walked onto or along a downward slope follows it.
    fn find_floor(&mut self, obstacles: &impl Obstacles<Owner = K>, earlier: Option<Vec2>, run: f32) {
        let near = self.form.tolerance() * 2.0;
        let cosine = self.floor_cosine;
        let drop = if earlier.is_some() { run * (1.0 - cosine * cosine).sqrt() / cosine } else { 0.0 };
        let reach = near + drop;
        let hit = self.cast(obstacles, Vec2::Y * reach).filter(|(impact, _)| {
            let sloped = [earlier, Some(impact.normal)].into_iter().flatten().any(|normal| -normal.y < LEVEL);
            self.is_floor(impact.normal) && (sloped || impact.fraction * reach <= near)
        });
        self.floor = hit.map(|(impact, obstacle)| (obstacle.owner, impact.normal));
        if let Some((impact, _)) = hit {
            self.moved.y += impact.fraction * reach;
            self.velocity.y = 0.0;
        }
    }
}

#[cfg(test)]
#[path = "slide_tests.rs"]
mod tests;
