//! Who touches whom: the state, its events, and the pass that brings it up to date.

use callboard_core::{Actor, DescribeSystem, Inspect, Phase, Result, System, WorldCx};
use serde::{Deserialize, Serialize};

use super::{item::Item, scene::Scene, sweeps};
use crate::{Collider, TileMap};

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
    pub part: Actor,
    pub other_part: Actor,
    actor: Actor,
    other: Actor,
    pub stay: bool,
    /// It has had its exit. It stays listed until the next pass, so that ending many is not quadratic.
    over: bool,
}

impl Side {
    pub fn of(ours: &Item, theirs: &Item) -> Self {
        let (part, other_part) = (ours.node, theirs.node);
        Self { part, other_part, actor: ours.actor, other: theirs.actor, stay: ours.stay, over: false }
    }

    pub fn key(&self) -> (Actor, Actor) {
        (self.part, self.other_part)
    }

    fn send_exit(&self, cx: &mut WorldCx) {
        self.send(cx, |cx, to| cx.send_paired(to, ContactExit::from(self)));
    }

    /// What follows an enter goes to the actor that heard it, and after a part that has since moved to another.
    fn send(&self, cx: &mut WorldCx, send: impl Fn(&mut WorldCx, Actor)) {
        let moved = cx.actor_of(self.part).is_some_and(|actor| actor != self.actor);
        for to in [Some(self.actor), moved.then_some(self.part)].into_iter().flatten() {
            if cx.is_alive(to) {
                send(cx, to);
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

    /// The sides that have not had their exit.
    pub(super) fn open_sides(&self) -> impl Iterator<Item = &Side> {
        self.sides.iter().filter(|side| !side.over)
    }

    /// Marks a side as over, and gives it unless it was so already.
    fn close(&mut self, key: (Actor, Actor)) -> Option<Side> {
        let at = self.sides.binary_search_by_key(&key, Side::key).ok()?;
        (!std::mem::replace(&mut self.sides[at].over, true)).then_some(self.sides[at])
    }

    pub(super) fn has(&self, key: (Actor, Actor)) -> bool {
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

/// Buffers that one announcement keeps for the next.
#[derive(Default)]
pub(super) struct Announcer {
    /// Places in the list of what was found.
    entered: Vec<usize>,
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
            let mut search = std::mem::take(&mut scene.contact_search);
            let announced = search.run(scene, cx).and_then(|found| scene.announcer.announce(found, cx));
            scene.contact_search = search;
            sweeps::restart(scene, cx, true);
            scene.grid.forget_touches();
            announced
        })?
    }
}

impl Announcer {
    /// Stores what was found, and sends all exits, then all enters, then all stays.
    ///
    /// Enters and exits are sent as paired events, which the core never drops. The limit of contacts bounds them.
    fn announce(&mut self, found: &Vec<(Side, f32)>, cx: &mut WorldCx) -> Result {
        let sides = &mut cx.resource_mut::<Contacts>()?.sides;
        self.earlier.clear();
        self.earlier.extend(sides.drain(..).filter(|side| !side.over));
        // A restored list has no room to spare, and would otherwise grow again step by step.
        sides.reserve(found.capacity());
        let mut earlier = self.earlier.iter_mut().peekable();
        for (at, &(side, _)) in found.iter().enumerate() {
            while earlier.next_if(|old| old.key() < side.key()).is_some() {}
            if let Some(old) = earlier.next_if(|old| old.key() == side.key()) {
                let side = Side { stay: side.stay, ..*old };
                // Here this marks it as having no exit to send.
                old.over = true;
                sides.push(side);
                self.stayed.extend(side.stay.then_some(side));
            } else {
                sides.push(side);
                self.entered.push(at);
            }
        }
        self.earlier.iter().filter(|side| !side.over).for_each(|side| side.send_exit(cx));
        let pair = |side: &Side| (side.part.min(side.other_part), side.part.max(side.other_part), side.part);
        self.entered.sort_unstable_by_key(|&at| (found[at].1.to_bits(), pair(&found[at].0)));
        for (side, _) in self.entered.drain(..).map(|at| &found[at]) {
            cx.send_paired(side.actor, ContactEnter::from(side));
        }
        for side in self.stayed.drain(..) {
            if !cx.is_paused() || cx.runs_while_paused(side.part) {
                side.send(cx, |cx, to| cx.send(to, ContactStay::from(&side)));
            }
        }
        Ok(())
    }
}
