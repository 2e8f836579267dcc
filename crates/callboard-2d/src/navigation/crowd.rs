//! Keeping agents clear of each other.
//!
//! In a tick each may close half of its gap to a neighbour, so two never overlap, whatever the other does. What that
//! takes from its step it spends on going round. All read where the others were, so their order does not matter.

use glam::{IVec2, Vec2, ivec2};

use super::steering::Mover;
use crate::math;

/// How many others one agent looks at, which bounds the work when all are put on one spot.
const MOST_CANDIDATES: usize = 48;
/// How many of those can hold it back at once.
const MOST_NEIGHBORS: usize = 10;

/// The agents, sorted into cells so wide that only those in neighbouring cells can meet in a tick.
#[derive(Default)]
pub(super) struct Crowd {
    per_unit: f32,
    /// The buckets are a square table with this side, which the plane is wrapped around.
    side: i32,
    /// By bucket, where its members begin; and where the last one's end.
    starts: Vec<u32>,
    members: Vec<Member>,
}

#[derive(Clone, Copy, Default)]
struct Member {
    position: Vec2,
    radius: f32,
    index: u32,
}

impl Crowd {
    pub fn sort(&mut self, movers: &[Mover]) {
        let avoiders = || movers.iter().filter(|mover| mover.avoids);
        let widest = avoiders().fold(1e-3, |widest, it| math::max(widest, 2.0 * (it.walker.radius + it.stride)));
        self.per_unit = 1.0 / widest;
        self.side = (2 * movers.len().isqrt()).next_power_of_two().max(4) as i32;
        self.starts.clear();
        self.starts.resize((self.side * self.side) as usize + 1, 0);
        for mover in avoiders() {
            let bucket = self.bucket(self.cell(mover.position));
            self.starts[bucket] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.members.resize(end as usize, Member::default());
        for mover in avoiders() {
            let bucket = self.bucket(self.cell(mover.position));
            self.starts[bucket] -= 1;
            let member = Member { position: mover.position, radius: mover.walker.radius, index: mover.node.index() };
            self.members[self.starts[bucket] as usize] = member;
        }
    }

    fn cell(&self, position: Vec2) -> IVec2 {
        (position * self.per_unit).floor().as_ivec2() & (self.side - 1)
    }

    fn bucket(&self, cell: IVec2) -> usize {
        let cell = cell & (self.side - 1);
        (cell.y * self.side + cell.x) as usize
    }

    /// The step that an agent takes in place of the one that it wants.
    pub fn avoid(&self, mover: &Mover, wanted: Vec2) -> Vec2 {
        // Each is a direction, and how far the agent may go in it.
        let (mut limits, mut count, mut looked_at) = ([(Vec2::ZERO, 0.0); MOST_NEIGHBORS], 0, 0);
        let (cell, me, target) =
            (self.cell(mover.position), mover.node.index(), mover.target.map(|it| it.node.index()));
        let mut push = Vec2::ZERO;
        const AROUND: [(i32, i32); 9] = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
        'search: for (x, y) in AROUND {
            let bucket = self.bucket(cell + ivec2(x, y));
            for other in &self.members[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                let (offset, touching) = (other.position - mover.position, other.radius + mover.walker.radius);
                let range = touching + 2.0 * mover.stride;
                if offset.length_squared() < range * range && other.index != me && Some(other.index) != target {
                    let distance = offset.length();
                    let direction = if distance > 1e-3 { offset / distance } else { parting(me, other.index) };
                    push += direction * math::min(distance - touching, 0.0) / 2.0;
                    // Those that were put deep into each other would leave no direction open.
                    if distance > 0.75 * touching {
                        limits[count] = (direction, math::max(distance - touching, 0.0) / 2.0);
                        count += 1;
                    }
                }
                looked_at += 1;
                if count == MOST_NEIGHBORS || looked_at == MOST_CANDIDATES {
                    break 'search;
                }
            }
        }
        let limits = &limits[..count];
        let step = nearest_allowed(wanted + push, limits);
        let held_back = (wanted + push).distance(step);
        if held_back == 0.0 || wanted == Vec2::ZERO {
            return step.clamp_length_max(mover.stride);
        }
        // It goes on round the way that it is deflected. Head on or in a jam all turn to their right, and so come free.
        let side = if wanted.perp_dot(step) < -0.25 * wanted.length_squared() { -1.0 } else { 1.0 };
        let aside = wanted.perp().normalize_or_zero() * (side * held_back);
        let is_jammed = step.length_squared() < wanted.length_squared() / 16.0;
        let detour = if is_jammed { aside - wanted / 4.0 } else { wanted + aside / 2.0 };
        nearest_allowed(detour + push, limits).clamp_length_max(mover.stride)
    }
}

/// The step nearest to `wanted` that keeps within every limit. Standing still always does.
fn nearest_allowed(wanted: Vec2, limits: &[(Vec2, f32)]) -> Vec2 {
    let mut step = wanted;
    for (nth, &(direction, most)) in limits.iter().enumerate() {
        if step.dot(direction) <= most {
            continue;
        }
        // The answer is on this limit's line, in the stretch that the earlier ones leave of it.
        let (point, along) = (direction * most, direction.perp());
        let (mut least, mut furthest) = (f32::NEG_INFINITY, f32::INFINITY);
        for &(other, most) in &limits[..nth] {
            let (slope, room) = (along.dot(other), most - point.dot(other));
            if slope > 1e-4 {
                furthest = math::min(furthest, room / slope);
            } else if slope < -1e-4 {
                least = math::max(least, room / slope);
            }
        }
        step = point + along * math::min(math::max(wanted.dot(along), least), furthest);
    }
    step
}

/// For two on one spot, a direction that is the opposite for the other.
fn parting(ours: u32, theirs: u32) -> Vec2 {
    let direction = math::direction(((ours ^ theirs) % 1024) as f32);
    if ours < theirs { direction } else { -direction }
}
