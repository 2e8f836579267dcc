//! Who touches whom: the state, its events, and the pass that brings it up to date.

use callboard_core::{Actor, Data, DescribeSystem, Inspect, Phase, Result, System, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    item::{Geometry, Item, Placed},
    scene::Scene,
    sweeps,
};
use crate::{Collider, ColliderKind, TileMap, geometry::Form, math};

macro_rules! contact_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $name {
            /// The other actor.
            pub other: Actor,
            /// The node with the other's collider or tile map: that actor, or one of its parts.
            pub other_part: Actor,
            /// The node with this side's.
            pub part: Actor,
        }

        impl From<&Side> for $name {
            fn from(side: &Side) -> Self {
                Self { other: side.other, other_part: side.other_part, part: side.part }
            }
        }
    )*};
}

contact_types! {
    /// One thing that a node touches.
    Contact;
    /// Sent to both actors when their colliders begin to touch.
    ContactEnter;
    /// Sent in each later tick of a contact, to the side whose collider asks for it.
    ContactStay;
    /// Sent to both actors, as far as they live, when a contact is over. The other may be gone already.
    ContactExit;
}

/// One side's record of a contact.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Side {
    part: Actor,
    other_part: Actor,
    actor: Actor,
    other: Actor,
    stay: bool,
    /// It has had its exit. It stays listed until the next pass, so that ending many is not quadratic.
    over: bool,
}

impl Side {
    fn of(ours: &Item, theirs: &Item) -> Self {
        let (part, other_part) = (ours.node, theirs.node);
        Self { part, other_part, actor: ours.actor, other: theirs.actor, stay: ours.stay, over: false }
    }

    fn key(&self) -> (Actor, Actor) {
        (self.part, self.other_part)
    }

    fn send_exit(&self, cx: &mut WorldCx) {
        self.send::<ContactExit>(cx);
    }

    /// What follows an enter goes to the actor that heard it, and after a part that has since moved to another.
    fn send<E: Data + for<'a> From<&'a Self>>(&self, cx: &mut WorldCx) {
        let moved = cx.actor_of(self.part).is_some_and(|actor| actor != self.actor);
        for to in [Some(self.actor), moved.then_some(self.part)].into_iter().flatten() {
            if cx.is_alive(to) {
                cx.send(to, E::from(self));
            }
        }
    }
}

/// The resource that holds both sides of every contact, sorted by key.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contacts {
    sides: Vec<Side>,
}

impl Clone for Contacts {
    fn clone(&self) -> Self {
        Self { sides: self.sides.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.sides.clone_from(&source.sides);
    }
}

impl Contacts {
    fn range_of(&self, node: Actor) -> std::ops::Range<usize> {
        let start = self.sides.partition_point(|side| side.part < node);
        start..start + self.sides[start..].partition_point(|side| side.part == node)
    }

    pub(crate) fn of(&self, node: Actor) -> impl Iterator<Item = Contact> + use<'_> {
        self.sides[self.range_of(node)].iter().filter(|side| !side.over).map(Contact::from)
    }

    /// Marks a side as over, and gives it unless it was so already.
    fn close(&mut self, key: (Actor, Actor)) -> Option<Side> {
        let at = self.sides.binary_search_by_key(&key, Side::key).ok()?;
        (!std::mem::replace(&mut self.sides[at].over, true)).then_some(self.sides[at])
    }

    fn has(&self, key: (Actor, Actor)) -> bool {
        self.sides.binary_search_by_key(&key, Side::key).is_ok_and(|at| !self.sides[at].over)
    }
}

/// Ends the contacts of a node whose collider or tile map ends, without waiting for the next pass.
pub(crate) fn end_all(cx: &mut WorldCx, node: Actor) -> Result {
    // A node that had both may still touch with the other, which only the pass can tell.
    if cx.is_alive(node) && (cx.is_enabled::<Collider>(node) || cx.is_enabled::<TileMap>(node)) {
        return Ok(());
    }
    for at in cx.resource::<Contacts>()?.range_of(node) {
        let contacts = cx.resource_mut::<Contacts>()?;
        let other = contacts.sides[at].other_part;
        let closed = [(node, other), (other, node)].map(|key| contacts.close(key));
        closed.into_iter().flatten().for_each(|side| side.send_exit(cx));
    }
    Ok(())
}

/// Buffers that a pass keeps for the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// Each side that touches now, and how far into the tick it began to.
    found: Vec<(Side, f32)>,
    entered: Vec<(Side, f32)>,
    earlier: Vec<Side>,
    stayed: Vec<Side>,
}

/// The system that finds contacts, last in `simulate`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FindContacts;

impl System for FindContacts {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MAX).while_paused().in_phase(Phase::Simulate, Self::run);
    }
}

impl FindContacts {
    fn run(&mut self, cx: &mut WorldCx) -> Result {
        Scene::with(cx, |scene, cx| {
            let mut scratch = std::mem::take(&mut scene.scratch);
            scratch.find(scene, cx.resource()?);
            scratch.announce(cx)?;
            scene.scratch = scratch;
            sweeps::restart(scene, cx, true);
            scene.grid.forget_touches();
            Ok(())
        })?
    }
}

impl Scratch {
    /// Only pairs with a side that was written to are tested. Testing the others would give what it gave before, which
    /// is why a new cache, in which everything counts as written, gives the same answer.
    fn find(&mut self, scene: &mut Scene, contacts: &Contacts) {
        self.found.clear();
        let at_rest = |side: &&Side| !side.over && scene.is_at_rest(side.part) && scene.is_at_rest(side.other_part);
        self.found.extend(contacts.sides.iter().filter(at_rest).map(|&side| (side, 0.0)));
        scene.touched_pairs(|a, b| {
            // Rounding depends on which comes first, so history must not choose.
            let (a, b) = if a.node < b.node { (a, b) } else { (b, a) };
            let touched_before = || contacts.has((a.node, b.node));
            // A part that is picked up by the actor that it touches keeps that contact, as reparenting ends none.
            if a.playing
                && b.playing
                && (a.actor != b.actor || touched_before())
                && let Some(when) = meeting(a, b, touched_before)
            {
                self.found.extend([(Side::of(&a, &b), when), (Side::of(&b, &a), when)]);
            }
        });
        self.found.sort_unstable_by_key(|(side, when)| (side.key(), !side.stay, when.to_bits()));
        self.found.dedup_by_key(|(side, _)| side.key());
    }

    /// Stores what was found, and sends all exits, then all enters, then all stays.
    fn announce(&mut self, cx: &mut WorldCx) -> Result {
        let sides = &mut cx.resource_mut::<Contacts>()?.sides;
        self.earlier.clear();
        self.earlier.extend(sides.drain(..).filter(|side| !side.over));
        // A restored list has no room to spare, and would otherwise grow again step by step.
        sides.reserve(self.found.capacity());
        let mut earlier = self.earlier.iter_mut().peekable();
        for &(side, when) in &self.found {
            while earlier.next_if(|old| old.key() < side.key()).is_some() {}
            if let Some(old) = earlier.next_if(|old| old.key() == side.key()) {
                let side = Side { stay: side.stay, ..*old };
                // Here this marks it as having no exit to send.
                old.over = true;
                sides.push(side);
                self.stayed.extend(side.stay.then_some(side));
            } else {
                sides.push(side);
                self.entered.push((side, when));
            }
        }
        self.earlier.iter().filter(|side| !side.over).for_each(|side| side.send_exit(cx));
        let pair = |side: &Side| (side.part.min(side.other_part), side.part.max(side.other_part), side.part);
        self.entered.sort_unstable_by_key(|(side, when)| (when.to_bits(), pair(side)));
        self.entered.drain(..).for_each(|(side, _)| cx.send(side.actor, ContactEnter::from(&side)));
        for side in self.stayed.drain(..) {
            if !cx.is_paused() || cx.runs_while_paused(side.part) {
                side.send::<ContactStay>(cx);
            }
        }
        Ok(())
    }
}

/// How far into the tick two items touch, from 0 to 1, if they do. Two tile maps never do.
fn meeting(a: Placed, b: Placed, touched_before: impl Fn() -> bool) -> Option<f32> {
    let (ours, theirs) = if matches!(a.geometry, Geometry::Form(..)) { (a, b) } else { (b, a) };
    let Geometry::Form(our_kind, form) = ours.geometry else { return None };
    let form = form.translated(ours.1);
    let (tolerance, motion) = (form.tolerance(), ours.motion - theirs.motion);
    let start = form.translated(-motion);
    let mut first = None;
    theirs.forms_near(form.bounds().union(&start.bounds()).grown(Vec2::splat(tolerance)), |their_kind, other| {
        // A body stops at the very surface of a solid, which must count. Triggers that merely adjoin must not.
        let triggers = our_kind == ColliderKind::Trigger && their_kind == ColliderKind::Trigger;
        let touches = |form: &Form| form.penetration(&other).depth > if triggers { tolerance } else { -tolerance };
        let on_the_way = match motion {
            Vec2::ZERO => None,
            _ if touches(&start) && !touched_before() => Some(0.0),
            _ => start.sweep(motion, &other, start.slack()).map(|impact| impact.fraction).filter(|&when| when < 1.0),
        };
        if let Some(when) = on_the_way.or_else(|| touches(&form).then_some(1.0)) {
            first = Some(math::min(first.unwrap_or(1.0), when));
        }
    });
    first
}
