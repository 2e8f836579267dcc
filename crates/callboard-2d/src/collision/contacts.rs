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
            /// The node with this side's collider or tile map.
            pub part: Actor,
        }

        impl From<&ContactSide> for $name {
            fn from(side: &ContactSide) -> Self {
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
pub(super) struct ContactSide {
    pub part: Actor,
    pub other_part: Actor,
    actor: Actor,
    other: Actor,
    pub stay: bool,
    /// Whether this side has been sent its exit. It then stays listed until the next pass, so that ending many is not
    /// quadratic.
    over: bool,
}

impl ContactSide {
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

    /// Sends a stay or an exit to the actor that received the enter. If the part has moved to another actor since, the
    /// part gets the event too.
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
    sides: Vec<ContactSide>,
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
    pub(super) fn open_sides(&self) -> impl Iterator<Item = &ContactSide> {
        self.sides.iter().filter(|side| !side.over)
    }

    /// Marks a side as over, and gives it unless it was so already.
    fn close(&mut self, key: (Actor, Actor)) -> Option<ContactSide> {
        let at = self.sides.binary_search_by_key(&key, ContactSide::key).ok()?;
        (!std::mem::replace(&mut self.sides[at].over, true)).then_some(self.sides[at])
    }

    pub(super) fn has(&self, key: (Actor, Actor)) -> bool {
        self.sides.binary_search_by_key(&key, ContactSide::key).is_ok_and(|at| !self.sides[at].over)
    }
}

/// Ends the contacts of a node whose collider or tile map ends, without waiting for the next pass.
pub(crate) fn end_all(cx: &mut WorldCx, node: Actor) -> Result {
    // A node that had both a collider and a tile map may still touch with the other, which only the pass can tell.
    if cx.is_alive(node) && (cx.is_enabled::<Collider>(node) || cx.is_enabled::<TileMap>(node)) {
        return Ok(());
    }
    for at in cx.resource::<Contacts>()?.range_of(node) {
        let contacts = cx.resource_mut::<Contacts>()?;
        let other = contacts.sides[at].other_part;
        let closed = [(node, other), (other, node)].map(|key| contacts.close(key));
        for side in closed.into_iter().flatten() {
            side.send_exit(cx);
        }
    }
    Ok(())
}

/// Sends contact events. It holds only buffers, which it keeps from one tick to the next.
#[derive(Default)]
pub(super) struct ContactEventSender {
    /// The sides that are new, as indices into the list of what was found.
    entered: Vec<usize>,
    earlier: Vec<ContactSide>,
    stayed: Vec<ContactSide>,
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
            let announced = search.run(scene, cx).and_then(|found| scene.event_sender.send_events(found, cx));
            scene.contact_search = search;
            sweeps::restart(scene, cx, true);
            scene.grid.clear_dirty();
            announced
        })?
    }
}

impl ContactEventSender {
    /// Stores what was found, and sends all exits, then all enters, then all stays.
    ///
    /// Enters and exits are sent as paired events, which the core never drops. The limit of contacts bounds them.
    fn send_events(&mut self, found: &Vec<(ContactSide, f32)>, cx: &mut WorldCx) -> Result {
        let sides = &mut cx.resource_mut::<Contacts>()?.sides;
        self.earlier.clear();
        self.earlier.extend(sides.drain(..).filter(|side| !side.over));
        // A restored list has no room to spare, and would otherwise grow again step by step.
        sides.reserve(found.capacity());
        let mut earlier = self.earlier.iter_mut().peekable();
        for (at, &(side, _)) in found.iter().enumerate() {
            while earlier.next_if(|old| old.key() < side.key()).is_some() {}
            if let Some(old) = earlier.next_if(|old| old.key() == side.key()) {
                let side = ContactSide { stay: side.stay, ..*old };
                // In the old list, `over` marks a side that continues, and so has no exit to send.
                old.over = true;
                sides.push(side);
                if side.stay {
                    self.stayed.push(side);
                }
            } else {
                sides.push(side);
                self.entered.push(at);
            }
        }
        for side in self.earlier.iter().filter(|side| !side.over) {
            side.send_exit(cx);
        }
        let pair = |side: &ContactSide| (side.part.min(side.other_part), side.part.max(side.other_part), side.part);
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
