//! Finding the pairs that touch, within the limit of contacts.
//!
//! While more pairs touch than the limit allows, no contact begins; those that there are go on and end as usual. That
//! rule depends on the state alone, whereas "the first million" would depend on the order in which the grid finds them.

use std::ops::ControlFlow;

use callboard_core::{Actor, Inspect, Limits, Result, WorldCx};
use glam::Vec2;

use super::{
    contacts::{Contacts, Key, rank},
    item::{Geometry, Placed},
    scene::Scene,
    solver::solved_pairs,
};
use crate::{ColliderKind, geometry::Primitive, math};

/// Two nodes that each have a collider and a tile map can be found to touch in this many ways.
const MAX_TESTS_PER_PAIR: usize = 3;

/// What one search keeps for the next. It is a part of the cache, and changes no answer.
#[derive(Default)]
pub(super) struct ContactSearch {
    found: Found,
    /// Set if the last search was past the limit.
    overflow: Option<OverflowProof>,
}

/// What a search has found of the pairs that are not at rest. Both lists are in order, and have each pair's lower node first.
#[derive(Default)]
pub(super) struct Found {
    /// Those that have a contact.
    pub earlier: Vec<Key>,
    /// Those that are to have one.
    pub pairs: Vec<Pair>,
    pub overflowed: bool,
}

/// Two nodes that touch.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub nodes: Key,
    actors: [Actor; 2],
    /// Whether each asks for stay events.
    stay: [bool; 2],
    /// How far into the tick they began to.
    pub when: f32,
}

impl Pair {
    /// The key and the actors of each side, and whether it asks for stay events.
    pub fn sides(self) -> [(Key, [Actor; 2], bool); 2] {
        let Self { nodes: (a, b), actors: [ours, theirs], stay, .. } = self;
        [((a, b), [ours, theirs], stay[0]), ((b, a), [theirs, ours], stay[1])]
    }
}

/// Proof that too many pairs touch, so that a pile of colliders at rest need not be counted again in each tick.
struct OverflowProof {
    /// At least this many pairs touch among the nodes.
    pairs: usize,
    /// Each node, with at least the number of those pairs that it is in.
    nodes: Vec<(Actor, usize)>,
}

impl ContactSearch {
    pub fn has_overflowed(&self) -> bool {
        self.overflow.is_some()
    }

    /// Passing the limit is a fault.
    pub fn run(&mut self, scene: &mut Scene, cx: &mut WorldCx) -> Result<&Found> {
        let limit = cx.limits().contacts;
        if self.overflow.take_if(|overflow| overflow.recount(scene) <= limit).is_some() {
            // Pairs at rest have been passed over meanwhile, so all must be tested again.
            scene.rebuild(cx);
        }
        let contacts = cx.resource()?;
        self.list_earlier(scene, contacts);
        if self.overflow.is_none() {
            let pairs = self.find_all(scene, contacts, solved_pairs(cx), limit);
            if pairs > limit {
                let found = std::mem::take(&mut self.found.pairs).into_iter().map(|pair| pair.nodes);
                let resting = contacts.pairs().filter(|&pair| is_at_rest(scene, pair));
                self.overflow = Some(OverflowProof::of(pairs, found.chain(resting)));
            }
        }
        self.found.overflowed = self.overflow.is_some();
        if let Some(overflow) = &self.overflow
            && let Err(refusal) = Limits::check(overflow.pairs, limit, "contacts")
        {
            self.find_continuing(scene, contacts, solved_pairs(cx));
            cx.report(refusal);
        }
        Ok(&self.found)
    }

    /// Starts afresh, with the contacts of which a side was written to.
    fn list_earlier(&mut self, scene: &Scene, contacts: &Contacts) {
        /// Looking a node's contacts up costs about as much as asking of this many whether they are at rest.
        const LOOK_UP: usize = 4;
        let Found { earlier, pairs, .. } = &mut self.found;
        earlier.clear();
        pairs.clear();
        let Some(nodes) = scene.restless(contacts.pair_count() / LOOK_UP) else {
            let all_moved = scene.grid.is_all_dirty();
            return contacts
                .pairs()
                .filter(|&pair| all_moved || !is_at_rest(scene, pair))
                .for_each(|pair| earlier.push(pair));
        };
        earlier.extend(nodes.flat_map(|node| contacts.keys_at_index(node.index())).map(|(a, b)| (a.min(b), a.max(b))));
        earlier.retain(|&pair| !is_at_rest(scene, pair));
        earlier.sort_unstable_by_key(|&pair| rank(pair));
        earlier.dedup();
    }

    /// Finds the pairs that touch, and gives their number. Well past the limit it breaks off, and gives a lower bound.
    ///
    /// Only pairs with a side that was written to are tested. Testing the others would give what it gave before, which
    /// is why a new cache, in which everything counts as written, gives the same answer.
    fn find_all(
        &mut self,
        scene: &mut Scene,
        contacts: &Contacts,
        solved: impl Iterator<Item = Key>,
        limit: usize,
    ) -> usize {
        let resting = contacts.pair_count().saturating_sub(self.found.earlier.len());
        // The margin lets the proof outlast the moves of a few of its nodes.
        let enough = limit.saturating_add(limit / 32);
        let (mut distinct, mut with_tiles) = (resting, 0);
        let at_least = |distinct: usize, with_tiles: usize| distinct.max((distinct + with_tiles) / MAX_TESTS_PER_PAIR);
        let flow = scene.dirty_pairs(|a, b| {
            if !self.test(a, b, contacts) {
                return ControlFlow::Continue(());
            }
            match (&a.geometry, &b.geometry) {
                (Geometry::Primitive(..), Geometry::Primitive(..)) => distinct += 1,
                _ => with_tiles += 1,
            }
            if at_least(distinct, with_tiles) > enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if flow.is_break() || distinct > limit {
            return at_least(distinct, with_tiles);
        }
        let all_moved = scene.grid.is_all_dirty();
        self.add_solved(scene, solved.filter(|&pair| all_moved || !is_at_rest(scene, pair)));
        self.sort();
        resting + self.found.pairs.len()
    }

    /// Finds which of the contacts that there are still touch.
    fn find_continuing(&mut self, scene: &Scene, contacts: &Contacts, solved: impl Iterator<Item = Key>) {
        self.found.pairs.clear();
        self.add_solved(scene, solved.filter(|&pair| !is_at_rest(scene, pair) && contacts.has(pair)));
        for nth in 0..self.found.earlier.len() {
            let (a, b) = self.found.earlier[nth];
            for ours in scene.items_of(a) {
                for theirs in scene.items_of(b).filter(|theirs| theirs.class.meets(ours.class)) {
                    self.test(ours, theirs, contacts);
                }
            }
        }
        self.sort();
    }

    /// Adds the pairs that the solver has found to touch. Their shapes may have bounced apart within the tick.
    fn add_solved(&mut self, scene: &Scene, solved: impl Iterator<Item = Key>) {
        for nodes in solved {
            if let (Some(a), Some(b)) = (scene.items_of(nodes.0).next(), scene.items_of(nodes.1).next()) {
                self.found.pairs.push(Pair { nodes, actors: [a.actor, b.actor], stay: [a.stay, b.stay], when: 1.0 });
            }
        }
    }

    /// Adds a pair if it touches, and says whether it does.
    #[inline]
    fn test(&mut self, a: Placed, b: Placed, contacts: &Contacts) -> bool {
        // Rounding depends on which comes first, so history must not choose.
        let (a, b) = if a.node < b.node { (a, b) } else { (b, a) };
        let touched_before = || contacts.has((a.node, b.node));
        // A part that is picked up by the actor that it touches keeps that contact, as reparenting ends none.
        let may_meet = a.playing && b.playing && (a.actor != b.actor || touched_before());
        let Some(when) = may_meet.then(|| time_of_contact(a, b, touched_before)).flatten() else { return false };
        self.found.pairs.push(Pair {
            nodes: (a.node, b.node),
            actors: [a.actor, b.actor],
            stay: [a.stay, b.stay],
            when,
        });
        true
    }

    fn sort(&mut self) {
        let pairs = &mut self.found.pairs;
        pairs.sort_unstable_by_key(|pair| rank(pair.nodes));
        pairs.dedup_by(|again, kept| {
            let is_same = again.nodes == kept.nodes;
            if is_same {
                (kept.stay, kept.when) =
                    ([0, 1].map(|side| kept.stay[side] || again.stay[side]), math::min(kept.when, again.when));
            }
            is_same
        });
    }
}

fn is_at_rest(scene: &Scene, (a, b): Key) -> bool {
    scene.is_at_rest(a) && scene.is_at_rest(b)
}

impl OverflowProof {
    fn of(pairs: usize, found: impl Iterator<Item = Key>) -> Self {
        let mut by_index: Vec<Option<(Actor, usize)>> = Vec::new();
        for node in found.flat_map(<[Actor; 2]>::from) {
            let index = node.index() as usize;
            if by_index.len() <= index {
                by_index.resize(index + 1, None);
            }
            by_index[index].get_or_insert((node, 0)).1 += 1;
        }
        Self { pairs, nodes: by_index.into_iter().flatten().collect() }
    }

    /// Leaves out the nodes that have been written to, and gives how many pairs are still sure to touch.
    fn recount(&mut self, scene: &Scene) -> usize {
        for (_, pairs) in self.nodes.extract_if(.., |(node, _)| !scene.is_at_rest(*node)) {
            self.pairs = self.pairs.saturating_sub(pairs);
        }
        self.pairs
    }
}

/// How far into the tick two items touch, from 0 to 1, if they do. Two tile maps never do.
fn time_of_contact(a: Placed, b: Placed, touched_before: impl Fn() -> bool) -> Option<f32> {
    let (ours, theirs) = if matches!(a.geometry, Geometry::Primitive(..)) { (a, b) } else { (b, a) };
    let Geometry::Primitive(our_kind, primitive) = ours.geometry else { return None };
    // The solver says when a dynamic body touches what can stop it. A `Body` moves after that, and so is tested here too.
    let is_left_to_solver = |their_kind| {
        let stops = |kind, is_body: bool| kind != ColliderKind::Trigger && !is_body;
        ours.is_solved && stops(their_kind, theirs.is_body) || theirs.is_solved && stops(our_kind, ours.is_body)
    };
    if (ours.is_solved || theirs.is_solved) && theirs.kind().is_some_and(is_left_to_solver) {
        return None;
    }
    let primitive = primitive.translated(ours.1);
    let (tolerance, motion) = (primitive.tolerance(), ours.motion - theirs.motion);
    let start = primitive.translated(-motion);
    let mut first = None;
    theirs.primitives_near(
        primitive.bounds().union(&start.bounds()).grown(Vec2::splat(tolerance)),
        |their_kind, other| {
            if is_left_to_solver(their_kind) {
                return;
            }
            // A body stops at the very surface of a solid, which must count. Triggers that merely adjoin must not.
            let triggers = our_kind == ColliderKind::Trigger && their_kind == ColliderKind::Trigger;
            let touches = |primitive: &Primitive| {
                primitive.penetration(&other).depth > if triggers { tolerance } else { -tolerance }
            };
            let on_the_way = match motion {
                Vec2::ZERO => None,
                _ if touches(&start) && !touched_before() => Some(0.0),
                _ => {
                    start.sweep(motion, &other, start.slack()).map(|impact| impact.fraction).filter(|&when| when < 1.0)
                }
            };
            if let Some(when) = on_the_way.or_else(|| touches(&primitive).then_some(1.0)) {
                first = Some(math::min(first.unwrap_or(1.0), when));
            }
        },
    );
    first
}
